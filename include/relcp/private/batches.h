/* Gauss-Seidel on eight blocks at once, in single precision.

   A body's motion is kept in coordinates in which its mobility is the identity, so the rows alone say what a force
   does. Both are counted from the last rebase, which keeps rounding small beside what is left to correct. */
#ifndef RELCP_BATCHES_H
#define RELCP_BATCHES_H

#include <relcp/private/kernels.h>

enum { LANES = 8 };

/* Blocks that share no body. One of a single row has two more of zeros, and an empty lane has three. */
typedef struct {
  int   slot[2][LANES];
  float row[3][2][MOTION][LANES];
  float base[3][LANES], x[3][LANES], step_taken[3][LANES]; /* the last is how far the last sweep moved x */
  float step[2][LANES], coupling[2][LANES], weight[2][LANES];
  float friction[LANES], lower[LANES], shift[LANES];
} Batch;

typedef struct {
  float z[LANES]; /* the first MOTION count */
} NarrowSlot;

typedef struct {
  Batch *batch;
  int (*rows)[LANES]; /* the first of each block, or -1 */
  NarrowSlot *slots, *last_slots;
  int         first_batch[MAX_CHUNKS + 1];
  bool        relaxed;    /* the cones do not obey Coulomb's law */
  double      resolution; /* the unit of the weights */
  void       *memory;
} Batches;

/* Packs blocks that are ready for a sweep in double precision. Free batches->memory afterwards. */
PetscErrorCode BatchesMake(Batches *batches, int chunks, const int first_block[], const int first_slot[],
                           const PairBlock blocks[], const PairSweep *sweep, const Relaxation *relaxation);

/* Each of these is for one chunk, whose slots run from `slots.begin` to `slots.end`. */
Totals BatchesSweep(const Batches *batches, Chunk slots, const Relaxation *relaxation);
void   BatchesRebase(const Batches *batches, Chunk slots, const Feasible *feasible, const double gradient[]);
void   BatchesStore(const Batches *batches, int chunk, const Relaxation *relaxation);

#endif
