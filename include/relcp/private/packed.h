/* A rank's rows in packs, and how its threads and the other ranks share their bodies. */
#ifndef RELCP_PACKED_H
#define RELCP_PACKED_H

#include <relcp/private/operators.h>
#include <relcp/private/packs.h>
#include <relcp/private/relay.h>

typedef struct {
  int   width, chunks;
  int   turn; /* which of the two motions are the latest */
  Packs packs[MAX_CHUNKS];
  Relay relay;
  float *(*relayed[2])[2]; /* the two motions of each body at each end of the relay */
} Packed;

/* `weights` are those of the residual, which the packs measure in units of delassus->resolution. */
PetscErrorCode PackedCreate(const Delassus *delassus, const double weights[], Packed *packed);

/* Adds up the ranks' parts of each shared body's latest motion, and gives all the sum. */
PetscErrorCode PackedCombine(Packed *packed);
PetscErrorCode PackedDestroy(Packed *packed);

#endif
