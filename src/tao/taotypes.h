/* What our Tao types share: the feasible set, reductions and convergence reports. They know nothing of bodies.

   Their residual is the largest entry of the projected gradient. The three optional Vecs below may be composed on a
   Tao. */
#ifndef RELCP_TAO_TAOTYPES_H
#define RELCP_TAO_TAOTYPES_H

#include "sys/sys.h"
#include <petsc/private/taoimpl.h>
#include <relcp/tao.h>

/* Each entry of the projected gradient is multiplied by its weight before the largest is taken. */
#define TAO_WEIGHTS "ReLCP_weights"

/* An entry mu >= 0 makes that unknown and the next two a cone, norm(x[1], x[2]) <= mu x[0]. Their bounds are open. */
#define TAO_CONES "ReLCP_cones"

/* A cone whose first entry here is not zero obeys Coulomb's law: mu norm(g[1], g[2]) is added to its gradient g[0].
   If its mu is 0, its second entry here is a fixed limit on norm(x[1], x[2]), which is Tresca's law. That entry is 0 in
   all other cones. */
#define TAO_COULOMB "ReLCP_coulomb"

/* Caps a step length that keeps growing where the objective has no curvature, so that it stays finite. */
#define MAX_STEP_LENGTH 1e30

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

/* PETSc's line search raises an error, on all ranks alike, when rounding has spoilt its bracket. This treats that as a
   failure to converge, and sets `broken`: the Tao must then not be used for another solve. */
PetscErrorCode TaoSolveGuarded(Tao tao, bool *broken);

/* A finite stand-in for open bounds. BQPIP starts midway between its bounds and takes 1e20 for an open one, so it is
   faster and far more reliable within this box. A solution that touches the box is rejected, and the problem is
   rescaled and solved again. */
#define INTERIOR_BOX 1e3

enum { FEASIBLE_LOWER, FEASIBLE_UPPER, FEASIBLE_WEIGHTS, FEASIBLE_CONES, FEASIBLE_COULOMB, FEASIBLE_VECS };

/* This rank's part of the feasible set, and the weights of the residual. Only TaoCallUpdate() changes them during a
 * solve. */
typedef struct {
  int           count, chunks;
  bool          inner;  /* the Tao is ReLCP's own, which is recognised by its weights */
  bool          capped; /* some upper bound is finite, on any rank */
  const double *lower, *upper, *weight, *cones, *coulomb; /* the last two may be NULL, and all are on an empty rank */
  Vec           vecs[FEASIBLE_VECS];
} Feasible;

/* Also moves the Tao's solution inside its bounds, though not into its cones. */
PetscErrorCode FeasibleGet(Tao tao, Feasible *feasible);
PetscErrorCode FeasibleRestore(Feasible *feasible);

/* Partial sums and maxima, which a single MPI_Allreduce() combines. */
typedef struct {
  double sum[6], max[2];
} Totals;

/* Combines the chunks' parts in a fixed order, and then the ranks' results. */
PetscErrorCode TotalsReduce(MPI_Comm comm, int chunks, const Totals parts[], Totals *totals);

/* Wrappers of TaoComputeObjectiveAndGradient() and TaoComputeHessian(), which read options and allocate in every call.
   They bypass those for ReLCP's inner Tao, which is recognised by its weights and has a constant Hessian. */
PetscErrorCode TaoEvaluate(Tao tao, Vec x, double *objective, Vec gradient);
PetscErrorCode TaoPrepareHessian(Tao tao);

/* The Hessian's largest diagonal entry, or 0 if it has no MatGetDiagonal(). */
PetscErrorCode TaoEstimateStiffness(Tao tao, Vec work, double *stiffness);

/* Records an iteration and runs the convergence test. */
PetscErrorCode TaoReportIteration(Tao tao, double objective, double residual, double step);

/* Refuses constraints and norms that our types would ignore, and bounds that leave no feasible point. */
PetscErrorCode TaoCheckProblem(Tao tao, Feasible *feasible);

/* Calls the application's update function, if there is one, at the start of an iteration. It may change the problem or
   the solution, so the feasible set, the gradient and `objective` are then found again. `changed` says whether the
   objective or the gradient differs from that of the last report. The function may also have set a reason to stop. */
PetscErrorCode TaoCallUpdate(Tao tao, Feasible *feasible, double *objective, bool *changed);

/* Whether the application expects to see every iteration, so that a type must not take several between two reports. */
bool TaoIsWatched(Tao tao, const Feasible *feasible);

/* For monitors: sets tao->stepdirection to the last change of the solution, unless the type uses that Vec itself. */
PetscErrorCode TaoTrackStep(Tao tao);

/* The multipliers of the bounds: the gradient where it presses on a lower one, and where it presses on an upper one. */
PetscErrorCode TaoComputeBoundMultipliers(Tao tao, Vec of_lower, Vec of_upper);

/* Nesterov's extrapolation factor, k / (k + 3) after k steps without a restart. */
static inline double NesterovMomentum(double steps)
{
  return steps / (steps + 3);
}

/* The gradient, or 0 where a descent step would leave the bounds. */
static inline double ProjectedGradient(double x, double gradient, double lower, double upper)
{
  const double pushed_down = x > lower ? gradient : 0, pushed_up = x < upper ? gradient : 0;

  return gradient > 0 ? pushed_down : pushed_up;
}

static inline int FeasibleBlockSize(const Feasible *feasible, int i)
{
  return feasible->cones && feasible->cones[i] >= 0 ? 3 : 1;
}

/* Moves the ends of a chunk so that they split no cone. */
Chunk FeasibleAlign(const Feasible *feasible, Chunk chunk);

PetscErrorCode FeasibleProjectCones(const Feasible *feasible, Vec x);

/* The largest residual over all ranks, or infinity if anything is not finite. */
PetscErrorCode FeasibleResidual(const Feasible *feasible, Vec solution, Vec gradient, double *residual);

/* The Euclidean projection on the cone norm(x[1], x[2]) <= friction x[0]. */
static inline void ConeProject(double friction, double x[3])
{
  const double slip = sqrt(x[1] * x[1] + x[2] * x[2]);

  if (x[0] >= 0 && slip <= friction * x[0]) return;
  x[0] = Max(0, (x[0] + friction * slip) / (1 + friction * friction));
  for (int k = 1; k < 3; k++) x[k] *= slip > 0 ? friction * x[0] / slip : 0;
}

/* The Euclidean projection on a disc about the origin. */
static inline void DiscProject(double radius, double x[2])
{
  const double shrink = Min(1, radius / sqrt(x[0] * x[0] + x[1] * x[1] + DBL_MIN));

  x[0] *= shrink, x[1] *= shrink;
}

/* The fixed limit of the cone that starts at i, or 0. */
static inline double FeasibleFixedLimit(const Feasible *feasible, int i)
{
  return feasible->coulomb ? feasible->coulomb[i + 1] : 0;
}

/* The Euclidean projection on the cone that starts at i, or on the cylinder of its fixed limit. */
static inline void FeasibleProjectCone(const Feasible *feasible, int i, double x[3])
{
  const double limit = FeasibleFixedLimit(feasible, i);

  if (limit > 0) x[0] = Max(x[0], 0), DiscProject(limit, x + 1);
  else ConeProject(feasible->cones[i], x);
}

/* How far a projected step along the gradient would move the cone that starts at i, weighted. It is zero only at a
   solution. */
double ConeResidual(const Feasible *feasible, int i, const double x[3], const double gradient[3]);

/* The number of cones under Coulomb's law that follow each other from i on, before `end`; or 0 if they are too few to
   fill SIMD lanes. A run is short enough to search again for its worst cone. */
static inline int FeasibleCoulombRun(const Feasible *feasible, int i, int end)
{
  enum { MIN_RUN = 8, MAX_RUN = 64 };
  int count = 0;

  while (feasible->coulomb && count < MAX_RUN && i < end && feasible->cones[i] >= 0 && feasible->coulomb[i] != 0)
    count++, i += 3;
  return count < MIN_RUN ? 0 : count;
}

/* The largest ConeResidual() of such a run, or infinity if anything is not finite. */
double CoulombConesResidual(const Feasible *feasible, int first, int count, const double solution[],
                            const double gradient[]);

/* The set-up of a type that needs no other vector. */
PetscErrorCode TaoSetUpGradient(Tao tao);

/* Newer PETScs run VecMDot() and VecMAXPY() through GEMV if the Vecs happen to be evenly spaced in memory, so the
   rounding would differ between runs. That is off for Vecs created between these calls, unless the user's options turn
   it on. */
enum { GEMV_OPTIONS = 2 };

PetscErrorCode RepeatableSumsBegin(PetscBool given[GEMV_OPTIONS]);
PetscErrorCode RepeatableSumsEnd(const PetscBool given[GEMV_OPTIONS]);

#endif
