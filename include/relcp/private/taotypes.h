/* What our Tao types share. They know nothing of bodies.

   Their residual is the largest entry of the projected gradient. Three optional Vecs may be composed on the Tao. */
#ifndef RELCP_TAOTYPES_H
#define RELCP_TAOTYPES_H

#include <petsc/private/taoimpl.h>
#include <relcp/private/sys.h>
#include <relcp/tao.h>

/* Each entry of the projected gradient is multiplied by its weight before the largest is taken. */
#define TAO_WEIGHTS "ReLCP_weights"

/* An entry mu >= 0 makes that unknown and the next two a cone, norm(x[1], x[2]) <= mu x[0]. Their bounds are open. */
#define TAO_CONES "ReLCP_cones"

/* A cone whose first entry here is not zero obeys Coulomb's law: mu norm(g[1], g[2]) is added to its gradient g[0]. */
#define TAO_COULOMB "ReLCP_coulomb"

/* The reason given when the objective falls without bound. */
#define TAO_DIVERGED_UNBOUNDED TAO_DIVERGED_USER

PetscErrorCode TaoCreate_BBPGD(Tao tao);
PetscErrorCode TaoCreate_ProjCG(Tao tao);
PetscErrorCode TaoCreate_PGS(Tao tao);
PetscErrorCode TaoCreate_APGD(Tao tao);
PetscErrorCode TaoCreate_Interior(Tao tao);

bool           TaoTypeIsOneOf(const char *type, const char *const names[]);
bool           TaoTypeIsOurs(TaoType type);
bool           TaoTypeTakesCones(TaoType type);
bool           TaoTypeTakesCoulomb(TaoType type);
PetscErrorCode TaoTypeCheckBounded(MPI_Comm comm, const char *option, TaoType type);

/* Creates a Tao from the owner's options, without a problem. */
PetscErrorCode TaoCreateInner(PetscObject owner, const char *prefix, TaoType type, PetscInt64 rows, bool print_help,
                              Tao *tao);
PetscErrorCode TaoSetConstantHessian(Tao tao, Mat hessian);

/* PETSc's line search raises an error, alike on all ranks, when rounding has spoilt its bracket. That is one more way
   not to converge, but it leaves the Tao `broken`: unfit for another solve. */
PetscErrorCode TaoSolveGuarded(Tao tao, bool *broken);

/* BQPIP starts midway between its bounds, and takes 1e20 for an open one. It is faster and far more reliable within
   this box. A solution on the box's side is not accepted, and the next run is scaled for it. */
#define INTERIOR_BOX 1e3

enum { FEASIBLE_CONES = 3, FEASIBLE_COULOMB };

/* The local arrays that stay the same throughout a solve. */
typedef struct {
  int           count, chunks;
  const double *lower, *upper, *weight, *cones, *coulomb; /* the last two may be NULL, and all are on an empty rank */
  Vec           vecs[5];
} Feasible;

PetscErrorCode FeasibleGet(Tao tao, Feasible *feasible);
PetscErrorCode FeasibleRestore(Feasible *feasible);

/* Sums and maxima that one message reduces together. */
typedef struct {
  double sum[6], max[2];
} Totals;

PetscErrorCode TotalsReduce(MPI_Comm comm, int chunks, const Totals parts[], Totals *totals);

/* TaoComputeObjectiveAndGradient() and TaoComputeHessian(), which read options and allocate in every call. The Tao of a
   solver of ours, which has weights and a constant Hessian, is spared that. */
PetscErrorCode TaoEvaluate(Tao tao, Vec x, double *objective, Vec gradient);
PetscErrorCode TaoPrepareHessian(Tao tao);

/* The Hessian's largest diagonal entry, or 0 if it does not tell. */
PetscErrorCode TaoEstimateStiffness(Tao tao, Vec work, double *stiffest);

/* Records an iteration and runs the convergence test. */
PetscErrorCode TaoReportIteration(Tao tao, double objective, double residual, double step);

static inline double ProjectedGradient(double x, double gradient, double lower, double upper)
{
  const double pushed_down = x > lower ? gradient : 0, pushed_up = x < upper ? gradient : 0;

  return gradient > 0 ? pushed_down : pushed_up;
}

static inline int FeasibleBlockSize(const Feasible *feasible, int i)
{
  return feasible->cones && feasible->cones[i] >= 0 ? 3 : 1;
}

/* The unknowns of a chunk, moved so that no cone is cut. */
Chunk FeasibleAlign(const Feasible *feasible, Chunk chunk);

/* The largest residual over all ranks, or infinity if anything is not finite. */
PetscErrorCode FeasibleResidual(const Feasible *feasible, Vec solution, Vec gradient, double *residual);

static inline void ConeProject(double friction, double x[3])
{
  const double slip = sqrt(x[1] * x[1] + x[2] * x[2]);

  if (x[0] >= 0 && slip <= friction * x[0]) return;
  x[0] = Max(0, (x[0] + friction * slip) / (1 + friction * friction));
  for (int k = 1; k < 3; k++) x[k] *= slip > 0 ? friction * x[0] / slip : 0;
}

static inline void DiscProject(double radius, double x[2])
{
  const double shrink = Min(1, radius / sqrt(x[0] * x[0] + x[1] * x[1] + DBL_MIN));

  x[0] *= shrink, x[1] *= shrink;
}

/* How far a projected step along the gradient would move a cone's unknowns, weighted. It is zero only at a solution. */
double ConeResidual(double friction, bool coulomb, const double x[3], const double gradient[3], const double weight[3]);

/* The set-up of a type that needs no other vector. */
PetscErrorCode TaoSetUpGradient(Tao tao);

/* Newer PETScs sum several Vecs by another kernel if they happen to lie evenly in memory, so runs would not repeat.
   Vecs that are created between these calls do not, unless the user's options say so. */
enum { SHORTCUTS = 2 };

PetscErrorCode RepeatableSumsBegin(PetscBool given[SHORTCUTS]);
PetscErrorCode RepeatableSumsEnd(const PetscBool given[SHORTCUTS]);

#endif
