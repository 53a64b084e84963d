/* Gauss-Seidel on sixteen blocks at once, in single precision.

   A body's motion is kept in coordinates in which its mobility is the identity, so the rows alone say what a force
   does. Motions and gradients are relative to a reference point whose gradient is known in double precision, as in
   iterative refinement. That keeps rounding small beside the remaining error. A "rebase" moves that point. */
#ifndef RELCP_LCP_KERNELS_PGS_SIMD_H
#define RELCP_LCP_KERNELS_PGS_SIMD_H

#include "lcp/kernels/kernels.h"

enum { LANES = 8, GROUP_LANES = 2 * LANES };

/* Under Coulomb's law a change of a normal force changes the friction, which acts back on the normal forces around it.
   With full steps that loop oscillates. So the normal step is divided by 1 + this times the square of the friction. */
static const double normal_damping = 0.3;

/* One block in each SIMD lane. They share no body. A block of one row is padded with two rows of zeros, and an empty
   lane has three. */
typedef struct {
  unsigned slot[2][GROUP_LANES]; /* counted in floats */
  float    base[3][GROUP_LANES], x[3][GROUP_LANES];
  float    step_taken[3][GROUP_LANES]; /* how far the last sweep moved x */
  float    step[2][GROUP_LANES], weight[2][GROUP_LANES];
  float    friction[GROUP_LANES], fixed_limit[GROUP_LANES], lower[GROUP_LANES];
  float    shift[2][GROUP_LANES]; /* of the first row, and of the other two */
} BlockGroup;

/* The rows of a group, for any bodies. */
typedef struct {
  float row[3][2][MOTION][GROUP_LANES], coupling[2][GROUP_LANES];
} GeneralRows;

/* Those of spheres take a third of the memory. Row k pushes a body by `move` times axis k. The first row does not turn
   it, the second does by `turn` times the third axis, and the third by -`turn` times the second. */
typedef struct {
  float axis[3][3][GROUP_LANES], move[2][GROUP_LANES], turn[2][GROUP_LANES];
} SphereRows;

typedef struct {
  float z[LANES]; /* only the first MOTION are used */
} SpatialVectorFloat;

typedef struct {
  BlockGroup  *groups;
  GeneralRows *general; /* one of these two is set */
  SphereRows  *spheres;
  int (*rows)[GROUP_LANES]; /* the first of each block, or -1 */
  SpatialVectorFloat *slots, *last_slots;
  int                 first_group[MAX_CHUNKS + 1];
  bool                relaxed;                      /* the cones do not obey Coulomb's law */
  bool                wide;                         /* the sweep uses AVX-512 */
  double              resolution;                   /* the unit of the weights */
  List                memory, row_memory, schedule; /* kept for the next solve */
} PgsSimdBlocks;

/* The blocks of a sweep, by chunks. Only their first rows and their slots need be set. */
typedef struct {
  int               chunks;
  const int        *first_block, *first_slot;
  const PairBlock  *blocks;
  const PairSweep  *sweep;
  const Relaxation *relaxation;
} PgsSimdSource;

PetscErrorCode PgsSimdPack(PgsSimdBlocks *simd, const PgsSimdSource *source);
void           PgsSimdFree(PgsSimdBlocks *simd);

bool PgsSimdHasWideSweep(void);

/* Each of these is for one chunk, whose slots run from `slots.begin` to `slots.end`. */
Totals PgsSimdSweep(const PgsSimdBlocks *simd, Chunk slots, const Relaxation *relaxation);
void   PgsSimdRebase(const PgsSimdBlocks *simd, Chunk slots, const Feasible *feasible, const double gradient[]);
void   PgsSimdStore(const PgsSimdBlocks *simd, int chunk, const Relaxation *relaxation);

#endif
