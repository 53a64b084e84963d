/* Gauss-Seidel sweeps: what the Tao type pgs asks of a Hessian, and the update of one block. */
#ifndef RELCP_SWEEPER_H
#define RELCP_SWEEPER_H

#include <relcp/private/taotypes.h>

/* One unknown, or the three of a cone. */
typedef struct {
  int    row;
  short  size, coulomb;
  double step[2];     /* the inverse stiffness of the first unknown, and of the other two */
  double coupling[2]; /* the Hessian's entries between the first and the other two */
} SweepBlock;

/* From the block of a matrix that is at least the Hessian's, as xx, yy, zz, xy, xz, yz. A single unknown uses xx. */
SweepBlock SweepBlockMake(const Feasible *feasible, int row, const double stiffness[6]);

typedef struct {
  Feasible      feasible;
  double       *x;
  const double *last; /* x before the sweep and its momentum */
  double        omega, lambda, momentum;
  bool          symmetric, backward; /* forward and backward sweeps take turns; this one is backward */
  Totals       *parts;               /* one for each chunk */
} Relaxation;

/* The sums of a sweep. Its max[0] estimates the residual. */
enum { CHANGE_SQUARE, CHANGE_ALONG };

typedef struct Sweeper Sweeper;

struct Sweeper {
  /* Updates each block once, and sets the first `chunks` parts. */
  PetscErrorCode (*sweep)(Sweeper *sweeper, Relaxation *relaxation);
  PetscErrorCode (*destroy)(Sweeper *sweeper);
  int chunks;
  /* What the sweeper keeps that is linear in x. Whoever extrapolates x does the same to this. */
  double *image;
  int     image_count;
  /* Optional, for a sweeper that works on a rough copy of x, and applies the momentum itself: the first writes x, and
     the second starts again from the gradient there. */
  void (*store)(Sweeper *sweeper);
  void (*rebase)(Sweeper *sweeper, const double gradient[]);
};

/* A Mat may offer a function of this type under this name. It gets the gradient at relaxation->x. The relaxation
 * outlasts the sweeper. */
#define MAT_CREATE_SWEEPER "ReLCPCreateSweeper_C"
typedef PetscErrorCode SweeperCreateFn(Mat hessian, const Relaxation *relaxation, Vec gradient, Sweeper **sweeper);

SweeperCreateFn SweeperCreateFromEntries, SweeperCreateJacobi;

static inline void RelaxUnknown(const Relaxation *r, int i, double projected, double *change, Totals *tally)
{
  const double x = r->lambda == 1 ? projected : r->x[i] + r->lambda * (projected - r->x[i]), rest = projected - r->x[i];

  *change = x - r->x[i];
  r->x[i] = x;
  tally->sum[CHANGE_SQUARE] += *change * *change;
  tally->sum[CHANGE_ALONG] += *change * (x - r->last[i]);
  tally->max[0] = Max(tally->max[0], fabs(rest) * r->feasible.weight[i]);
}

static inline double RelaxBound(const Relaxation *r, const SweepBlock *block, double gradient, Totals *tally)
{
  const int    i = block->row;
  const double moved = r->x[i] - r->omega * block->step[0] * gradient;
  double       change;

  RelaxUnknown(r, i, Clamp(moved, r->feasible.lower[i], r->feasible.upper[i]), &change, tally);
  return change;
}

/* Under Coulomb's law the normal force comes first, and bounds the other two. */
static inline void RelaxCone(const Relaxation *r, const SweepBlock *block, const double gradient[3], double change[3],
                             Totals *tally)
{
  const double *x = r->x + block->row, friction = r->feasible.cones[block->row];
  double        moved[3] = {x[0] - r->omega * block->step[0] * gradient[0]};

  if (block->coulomb) moved[0] = Max(moved[0], 0);
  for (int k = 1; k < 3; k++)
    moved[k] = x[k] - r->omega * block->step[1] * (gradient[k] + block->coupling[k - 1] * (moved[0] - x[0]));
  if (block->coulomb) DiscProject(friction * moved[0], moved + 1);
  else ConeProject(friction, moved);
  for (int k = 0; k < 3; k++) RelaxUnknown(r, block->row + k, moved[k], &change[k], tally);
}

#endif
