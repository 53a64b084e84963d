/* A scatter between owners and only those ghosts that are in use, for exchanges that are repeated very often. */
#ifndef RELCP_BODIES_GHOST_SCATTER_H
#define RELCP_BODIES_GHOST_SCATTER_H

#include "bodies/bodies.h"

enum { SCATTER_GHOSTS, SCATTER_OWNERS };

/* One end of the messages. An own body is listed once for each rank that uses it. */
typedef struct {
  int   count, *bodies; /* in the order of the other end's ranks */
  int   partners, *ranks, *starts;
  char *buffer; /* a unit for each of the bodies */
} GhostScatterEnd;

typedef struct {
  MPI_Comm        comm;
  int             tag, unit;
  GhostScatterEnd ends[2];
  MPI_Request    *requests;
} GhostScatter;

/* `used` has an entry for each body; a ghost takes part if its entry is not zero. `unit` is the bytes for each body. */
PetscErrorCode GhostScatterCreate(const Bodies *bodies, const int used[], int unit, GhostScatter *scatter);

/* Sends the buffer of one end to that of the other. */
PetscErrorCode GhostScatterSend(const GhostScatter *scatter, int from);
PetscErrorCode GhostScatterDestroy(GhostScatter *scatter);

#endif
