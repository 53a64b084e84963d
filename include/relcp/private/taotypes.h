/* What our Tao types share. They know nothing of bodies.

   Their residual is the largest entry of the projected gradient. Two optional Vecs may be composed on the Tao. */
#ifndef RELCP_TAOTYPES_H
#define RELCP_TAOTYPES_H

#include <petsc/private/taoimpl.h>
#include <relcp/private/sys.h>
#include <relcp/tao.h>

/* Each entry of the projected gradient is multiplied by its weight before the largest is taken. */
#define TAO_WEIGHTS "ReLCP_weights"

/* An entry mu >= 0 makes that unknown and the next two a cone, norm(x[1], x[2]) <= mu x[0]. Their bounds are open. */
#define TAO_CONES "ReLCP_cones"

/* The reason given when the objective falls without bound. */
#define TAO_DIVERGED_UNBOUNDED TAO_DIVERGED_USER

PetscErrorCode TaoCreate_BBPGD(Tao tao);
PetscErrorCode TaoCreate_ProjCG(Tao tao);

/* The local arrays that stay the same throughout a solve. */
typedef struct {
  int           count, chunks;
  const double *lower, *upper, *weight, *cones; /* only cones may be NULL */
  Vec           vecs[4];
} Feasible;

PetscErrorCode FeasibleGet(Tao tao, Feasible *feasible);
PetscErrorCode FeasibleRestore(Feasible *feasible);

/* Sums and maxima that one message reduces together. */
typedef struct {
  double sum[6], max[2];
} Totals;

PetscErrorCode TotalsReduce(MPI_Comm comm, int chunks, const Totals parts[], Totals *totals);

/* Records an iteration and runs the convergence test. */
PetscErrorCode TaoReportIteration(Tao tao, double objective, double residual, double step);

static inline double ProjectedGradient(double x, double gradient, double lower, double upper)
{
  const double pushed_down = x > lower ? gradient : 0, pushed_up = x < upper ? gradient : 0;

  return gradient > 0 ? pushed_down : pushed_up;
}

void ConeProject(double friction, double x[3]);

/* The distance between x and the projection of x - gradient, which is zero only at a solution. */
double ConeResidual(double friction, const double x[3], const double gradient[3]);

#endif
