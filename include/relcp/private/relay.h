/* Messages between owners and just those ghosts that are in use, for exchanges that are repeated very often. */
#ifndef RELCP_RELAY_H
#define RELCP_RELAY_H

#include <relcp/private/bodies.h>

enum { RELAY_GHOSTS, RELAY_OWNERS };

/* One end of the messages. An own body is listed once for each rank that uses it. */
typedef struct {
  int   count, *bodies; /* in the order of the other end's ranks */
  int   partners, *ranks, *starts;
  char *buffer; /* a unit for each of the bodies */
} RelayEnd;

typedef struct {
  MPI_Comm     comm;
  int          tag, unit;
  RelayEnd     ends[2];
  MPI_Request *requests;
} Relay;

/* `used` has an entry for each body, of which those of the ghosts count. A unit has that many bytes. */
PetscErrorCode RelayCreate(const Bodies *bodies, const int used[], int unit, Relay *relay);

/* Sends the buffer of one end to that of the other. */
PetscErrorCode RelayPass(const Relay *relay, int from);
PetscErrorCode RelayDestroy(Relay *relay);

#endif
