/* How the ranks of a node share its CPUs. */
#ifndef RELCP_SYS_CORES_H
#define RELCP_SYS_CORES_H

#include "sys/sys.h"

enum { MAX_CPUS = 8192 }; /* the most that Linux supports */

/* `own` is 1 for each CPU that this rank may use, and otherwise 0. Each CPU is split evenly among the ranks that may
   use it. The result is this rank's share, rounded down, but at least 1. */
PetscErrorCode CoresShare(MPI_Comm node, const int own[MAX_CPUS], int *cores);

#endif
