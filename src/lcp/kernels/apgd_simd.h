/* The accelerated projected gradient on pair rows in single precision, with one pass over the rows per step.

   A body's motion is kept in coordinates in which its mobility is the identity. Forces and motions are corrections to a
   reference point whose gradient is known in double precision, as in iterative refinement. That keeps rounding small
   beside the remaining error. Each thread owns a range of bodies, and has every row that touches one of them. So a row
   between two threads is updated by both, and neither waits.

   Nesterov's method takes the gradient where the whole momentum leads, which keeps its steps under 4 / (3 L) for a
   largest eigenvalue L. Polyak's heavy ball takes it at the iterate, and allows 4 / L, but never damps the stiff modes.
   Here it is taken a small share of the way, so that steps are long and those modes still die out.

   Parallel rows are two rows between the same bodies whose columns are nearly equal. The objective is almost flat along
   their difference, so force would take thousands of steps to move from one to the other. They are therefore replaced
   by their sum and their difference, each scaled to unit length. In those variables, the bounds on the two forces form
   a wedge: the magnitude of the difference is at most a slope times the sum. */
#ifndef RELCP_LCP_KERNELS_APGD_SIMD_H
#define RELCP_LCP_KERNELS_APGD_SIMD_H

#include "lcp/kernels/pgs_simd.h"

/* Floats for each body. A narrow one has three unknowns, as in a plane or among smooth spheres, and a wide one six. A
   rod that grows under stress has its stretch as one more. */
enum { NARROW = 4, WIDE = 8 };

/* That share. From 1/16 to 1/4, dense packings take a fifth to a third fewer steps than with 1. */
static const float look_ahead = 0.125F;

/* One row in each SIMD lane. Their columns follow, row after row, with `column_length` floats for each body. */
typedef struct {
  float gradient[LANES], lower[LANES]; /* at the reference point, and relative to it */
  float length[LANES], shift[LANES];   /* the step length, and the term on the diagonal of A */
  float x[LANES], extrapolated[LANES]; /* the iterate, and the point of the next gradient */
  int   offset[LANES][2];              /* of their bodies among the motions */
  float columns[];
} RowGroup;

/* The first groups come in pairs: the sums of parallel rows, and then their differences. There `lower` holds each
   original row's force at the reference point, times the norm of the difference. `shift` holds the wedge's slope in the
   first group, and half its inverse in the second. */

/* One thread's rows. Its motions are those of its own bodies, followed by copies of the other bodies that its rows
   touch. The copies come through compact buffers, to limit the cache lines that two cores share. */
typedef struct {
  int    width;                   /* NARROW or WIDE */
  int    column_length;           /* the same, or MOTION for wide bodies without a stretch */
  int    groups, parallel_groups; /* all, and those of parallel rows */
  int    own, copies, exports;    /* counts of bodies */
  char  *memory, *first_group;
  float *motions[2];            /* due to `extrapolated`; a step reads one and fills the other */
  float *weights;               /* of each row, in the residual */
  float *norms;                 /* of the sum or difference in each lane of parallel rows */
  int   *rows;                  /* which each lane holds, or -1 */
  int   *exported;              /* the offsets of the own bodies that other threads copy */
  float *buffers[2];            /* those bodies' motions */
  const float *(*originals)[2]; /* of the copies, in other threads' buffers */
} ApgdSimdRows;

/* The place of the stretch among a body's unknowns. */
static inline int StretchIndex(int width)
{
  return width == NARROW ? NARROW - 1 : MOTION;
}

static inline size_t RowGroupSize(int column_length)
{
  return sizeof(RowGroup) + sizeof(float) * 2 * LANES * (size_t)column_length;
}

static inline RowGroup *RowGroupAt(const ApgdSimdRows *simd, int index)
{
  return (RowGroup *)(simd->first_group + RowGroupSize(simd->column_length) * (size_t)index);
}

typedef enum { APGD_SCATTER, APGD_STEP, APGD_STEP_AND_MEASURE } ApgdSimdWork;

typedef struct {
  float gain;     /* multiplies the rows' step lengths */
  float momentum; /* of the next step */
} ApgdSimdStep;

/* A step with this momentum is stable if its length is under the result divided by L. */
static inline double ApgdStableLength(double momentum)
{
  return 2 * (1 + momentum) / (1 + 2 * look_ahead * momentum);
}

/* Fills motions[!phase] from `extrapolated`: as it is, or after a step from motions[phase]. The totals are those of
   FusedApgdOps.step(). */
Totals ApgdSimdPass(const ApgdSimdRows *simd, int phase, ApgdSimdWork work, ApgdSimdStep step);

/* Copies the motions that other threads need to buffers[phase]. */
void ApgdSimdExport(const ApgdSimdRows *simd, int phase);

/* Copy some bodies' motions[phase] to a message, and from one. */
void ApgdSimdCopyOut(int count, float *(*motions)[2], int phase, int width, float message[]);
void ApgdSimdCopyIn(int count, float *(*motions)[2], int phase, int width, bool add, const float message[]);

/* For each own body, a close upper bound on the largest eigenvalue of the sum of z z' over its columns z. `work` has
   room for column_length * WIDE floats for each body and copy. */
void ApgdSimdStiffness(const ApgdSimdRows *simd, float work[], float stiffness[]);

#endif
