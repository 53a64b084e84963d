/* Running out of memory. */
#ifndef RELCP_SYS_MEMORY_H
#define RELCP_SYS_MEMORY_H

#include "sys/sys.h"

/* From the arguments of an error handler. */
bool IsOutOfMemory(PetscErrorCode code, const char *function);

/* Prints the message. It needs no other rank, and allocates nothing. */
void ReportOutOfMemory(int rank, int ranks);

#endif
