/* Our Tao types on their own, on a QP whose solution is chosen first. */
#include "../support/harness.h"
#include <petsc/private/taoimpl.h>

#if PETSC_VERSION_LT(3, 21, 0)
#define TaoMonitorSet TaoSetMonitor
#endif

typedef struct {
  Mat A;
  Vec linear, lower, upper, solution;
} Quadratic;

static PetscErrorCode Evaluate(PETSC_UNUSED Tao tao, Vec x, PetscReal *value, Vec gradient, void *context)
{
  const Quadratic *q = context;
  double           energy, work;

  PetscFunctionBeginUser;
  PetscCall(MatMult(q->A, x, gradient));
  PetscCall(VecDot(x, gradient, &energy));
  PetscCall(VecDot(x, q->linear, &work));
  PetscCall(VecAXPY(gradient, 1, q->linear));
  *value = energy / 2 + work;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Hessian(PETSC_UNUSED Tao tao, PETSC_UNUSED Vec x, PETSC_UNUSED Mat A, PETSC_UNUSED Mat P,
                              PETSC_UNUSED void *context)
{
  return PETSC_SUCCESS;
}

/* A chain of springs whose smallest eigenvalue is above 30. With bounds, a third of the unknowns press on each. */
static PetscErrorCode CreateQuadratic(MPI_Comm comm, PetscInt size, bool bounded, Quadratic *q)
{
  PetscInt first, end;
  Vec      pressure;

  PetscFunctionBeginUser;
  PetscCall(MatCreateAIJ(comm, PETSC_DECIDE, PETSC_DECIDE, size, size, 3, NULL, 2, NULL, &q->A));
  PetscCall(MatCreateVecs(q->A, &q->solution, &pressure));
  PetscCall(MatGetOwnershipRange(q->A, &first, &end));
  for (PetscInt i = first; i < end; i++) {
    const PetscInt columns[3] = {i - 1, i, i + 1 < size ? i + 1 : -1};
    const double   wanted = 2 * sin(0.05 * i + 1), held = bounded ? Clamp(wanted, -1, 1) : wanted;

    PetscCall(MatSetValues(q->A, 1, &i, 3, columns, (double[3]){-1000, 2030, -1000}, INSERT_VALUES));
    PetscCall(VecSetValue(q->solution, i, held, INSERT_VALUES));
    PetscCall(VecSetValue(pressure, i, 100 * (held - wanted), INSERT_VALUES));
  }
  PetscCall(MatAssemblyBegin(q->A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(q->A, MAT_FINAL_ASSEMBLY));
  for (int k = 0; k < 2; k++) {
    PetscCall(VecAssemblyBegin(k ? pressure : q->solution));
    PetscCall(VecAssemblyEnd(k ? pressure : q->solution));
    PetscCall(VecDuplicate(pressure, k ? &q->upper : &q->lower));
    PetscCall(VecSet(k ? q->upper : q->lower, k ? 1 : -1));
  }
  PetscCall(VecDuplicate(pressure, &q->linear));
  PetscCall(MatMult(q->A, q->solution, q->linear));
  PetscCall(VecAYPX(q->linear, -1, pressure));
  PetscCall(VecDestroy(&pressure));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateTao(MPI_Comm comm, TaoType type, Quadratic *q, bool bounded, Tao *tao)
{
  Vec x;

  PetscFunctionBeginUser;
  PetscCall(VecDuplicate(q->solution, &x));
  PetscCall(VecSet(x, 5));
  PetscCall(TaoCreate(comm, tao));
  PetscCall(TaoSetType(*tao, type));
  PetscCall(TaoSetSolution(*tao, x));
  PetscCall(VecDestroy(&x));
  if (bounded) PetscCall(TaoSetVariableBounds(*tao, q->lower, q->upper));
  PetscCall(TaoSetObjectiveAndGradient(*tao, NULL, Evaluate, q));
  PetscCall(TaoSetHessian(*tao, q->A, q->A, Hessian, NULL));
  PetscCall(TaoSetTolerances(*tao, 1e-8, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Gives the largest error of the solution, and destroys everything. */
static PetscErrorCode Finish(Tao tao, Quadratic *q, double *error)
{
  Vec *vecs[] = {&q->linear, &q->lower, &q->upper, &q->solution};

  PetscFunctionBeginUser;
  PetscCall(VecAXPY(q->solution, -1, tao->solution));
  PetscCall(VecNorm(q->solution, NORM_INFINITY, error));
  PetscCall(TaoDestroy(&tao));
  PetscCall(MatDestroy(&q->A));
  for (int k = 0; k < 4; k++) PetscCall(VecDestroy(vecs[k]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Gives the reason and the largest error. */
static PetscErrorCode Solve(MPI_Comm comm, TaoType type, PetscInt size, bool bounded, bool flat,
                            TaoConvergedReason *reason, double *error)
{
  Quadratic q;
  Tao       tao;

  PetscFunctionBeginUser;
  PetscCall(CreateQuadratic(comm, size, bounded, &q));
  if (flat) PetscCall(MatZeroEntries(q.A));
  PetscCall(CreateTao(comm, type, &q, bounded, &tao));
  PetscCall(TaoSolve(tao));
  PetscCall(TaoGetConvergedReason(tao, reason));
  PetscCall(Finish(tao, &q, error));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReachTheChosenSolution(MPI_Comm comm)
{
  static const PetscInt sizes[] = {0, 2, 4500};
  static const TaoType  types[] = {TAOPROJCG, TAOBBPGD, TAOINTERIOR};
  TaoConvergedReason    reason;
  double                error;

  PetscFunctionBeginUser;
  for (int k = 0; k < 18; k++) {
    PetscCall(Solve(comm, types[k % 3], sizes[k / 6], k / 3 % 2, false, &reason, &error));
    Expect(reason > 0);
    /* A is diagonally dominant by 30, so the error is at most the residual over 30. */
    ExpectNear(error, 0, 1e-8 / 30);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UnboundedObjectiveIsNotConverged(MPI_Comm comm)
{
  TaoConvergedReason reason;
  double             error;

  PetscFunctionBeginUser;
  PetscCall(Solve(comm, TAOPROJCG, 10, false, true, &reason, &error));
  Expect(reason == TAO_DIVERGED_UNBOUNDED);
  PetscCall(Solve(comm, TAOBBPGD, 10, false, true, &reason, &error));
  Expect(reason < 0);
  PetscCall(Solve(comm, TAOINTERIOR, 10, false, true, &reason, &error));
  Expect(reason < 0);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const TaoType all_types[] = {TAOPROJCG, TAOBBPGD, TAOINTERIOR, TAOPGS, TAOAPGD};
enum { TYPES = 5, SIZE = 90, HISTORY = 2000 };

typedef struct {
  Quadratic *q;
  PetscInt   updates, reports;
  PetscInt   change_at, stop_at; /* iterations, or -1 */
  double     sum;                /* of the solution at the last report */
} Watcher;

/* It can multiply the Hessian by 4 and the linear term by -4, which mirrors the solution. */
static PetscErrorCode Update(Tao tao, PetscInt iteration, void *context)
{
  Watcher *w = context;

  PetscFunctionBeginUser;
  Expect(iteration == w->updates++);
  if (iteration == w->stop_at) PetscCall(TaoSetConvergedReason(tao, TAO_CONVERGED_USER));
  if (iteration != w->change_at) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatScale(w->q->A, 4));
  PetscCall(VecScale(w->q->linear, -4));
  PetscCall(VecScale(w->q->solution, -1));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UpdateComesOnceInEachIteration(MPI_Comm comm)
{
  Quadratic q;
  Tao       tao;
  double    error;

  PetscFunctionBeginUser;
  for (int k = 0; k < 3 * TYPES; k++) {
    Watcher w = {&q, .change_at = k / TYPES == 1 ? 3 : -1, .stop_at = k / TYPES == 2 ? 2 : -1};

    PetscCall(CreateQuadratic(comm, SIZE, true, &q));
    PetscCall(CreateTao(comm, all_types[k % TYPES], &q, true, &tao));
    PetscCall(TaoSetUpdate(tao, Update, &w));
    PetscCall(TaoSolve(tao));
    if (w.stop_at < 0) Expect(tao->reason == TAO_CONVERGED_GATOL && w.updates == tao->niter && w.updates > 3);
    else Expect(tao->reason == TAO_CONVERGED_USER && tao->niter == w.stop_at);
    PetscCall(Finish(tao, &q, &error));
    if (w.stop_at < 0) ExpectNear(error, 0, 1e-8 / 30);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CountUpdates(PETSC_UNUSED Tao tao, PETSC_UNUSED PetscInt iteration, void *context)
{
  ++*(PetscInt64 *)context;
  return PETSC_SUCCESS;
}

static PetscErrorCode GiveUpdate(PETSC_UNUSED ReLCP lcp, Tao tao, void *context)
{
  return TaoSetUpdate(tao, CountUpdates, context);
}

/* The scene has enough rows for the single-precision kernels. */
static PetscErrorCode InnerTaosCallTheUpdate(MPI_Comm comm)
{
  static const char *const solvers[] = {"apgd", "pgs -relcp_friction 0.3"};
  char                     options[256];
  ReLCP                    lcp;

  PetscFunctionBeginUser;
  for (int k = 0; k < 2; k++) {
    static ReLCPBody spheres[1000];
    PetscInt64       updates = 0;

    for (int i = 0; i < 1000; i++) spheres[i] = Sphere(i, 0.5 + i % 10, 0.5 + i / 10 % 10, 0.5 + (int)(i / 100));
    snprintf(options, sizeof(options),
             "-relcp_box 0,10,0,10,0,11 -relcp_boundary wall,wall,wall -relcp_gravity 0,0,-1 -relcp_tol 1e-3 "
             "-relcp_tao_type %s",
             solvers[k]);
    PetscCall(CreateScene(comm, options, 1000, spheres, &lcp));
    PetscCall(ReLCPSetTaoConfigure(lcp, GiveUpdate, &updates));
    PetscCall(Run(lcp, 1, 0.01));
    Expect(updates > 0 && updates == lcp->statistics.qp_iterations && lcp->statistics.max_overlap <= 1e-3);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Monitor(Tao tao, void *context)
{
  Watcher *w = context;
  double   sum, step;

  PetscFunctionBeginUser;
  Expect(tao->niter == w->reports++);
  PetscCall(VecSum(tao->solution, &sum));
  PetscCall(VecSum(tao->stepdirection, &step));
  /* projcg shows its direction, which is not scaled. */
  if (tao->niter && strcmp(((PetscObject)tao)->type_name, TAOPROJCG) != 0) ExpectNear(step, sum - w->sum, 1e-10);
  w->sum = sum;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MonitorsSeeEachIterationAndMultipliersBalanceTheGradient(MPI_Comm comm)
{
  double    residuals[HISTORY], multipliers[2][SIZE], error;
  PetscInt  length;
  Quadratic q;
  Tao       tao;
  Vec       duals[2];

  PetscFunctionBeginUser;
  for (int k = 0; k < TYPES; k++) {
    Watcher w = {0};

    PetscCall(CreateQuadratic(comm, SIZE, true, &q));
    PetscCall(CreateTao(comm, all_types[k], &q, true, &tao));
    PetscCall(TaoMonitorSet(tao, Monitor, &w, NULL));
    PetscCall(TaoSetConvergenceHistory(tao, NULL, residuals, NULL, NULL, HISTORY, PETSC_TRUE));
    for (int solve = 0; solve < 2; solve++) {
      w.reports = 0;
      PetscCall(VecSet(tao->solution, 5));
      PetscCall(TaoSolve(tao));
      PetscCall(TaoGetConvergenceHistory(tao, NULL, NULL, NULL, NULL, &length));
      Expect(w.reports == tao->niter + 1 && length == w.reports && residuals[length - 1] <= 1e-8);
    }
    if (tao->ksp) Expect(tao->ksp_tot_its >= tao->niter);
    for (int side = 0; side < 2; side++) PetscCall(VecDuplicate(q.solution, &duals[side]));
    PetscCall(TaoComputeDualVariables(tao, duals[0], duals[1]));
    for (int side = 0; side < 2; side++) {
      PetscCall(GatherVec(duals[side], SIZE, multipliers[side]));
      PetscCall(VecDestroy(&duals[side]));
    }
    for (int i = 0; i < SIZE; i++) {
      const double wanted = 2 * sin(0.05 * i + 1), pressure = 100 * (Clamp(wanted, -1, 1) - wanted);

      ExpectNear(multipliers[0][i], Max(pressure, 0), 1e-5);
      ExpectNear(multipliers[1][i], Min(pressure, 0), 1e-5);
    }
    PetscCall(Finish(tao, &q, &error));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode LimitsEndASolve(MPI_Comm comm)
{
  static const TaoConvergedReason reasons[] = {TAO_DIVERGED_MAXITS, TAO_CONVERGED_MINF, TAO_CONVERGED_GTTOL,
                                               TAO_DIVERGED_MAXFCN};
  Quadratic                       q;
  Tao                             tao;
  double                          error;

  PetscFunctionBeginUser;
  /* projcg evaluates the function only once. */
  for (int k = 0; k < 4 * TYPES; k += k == 3 * TYPES - 1 ? 2 : 1) {
    const TaoConvergedReason reason = reasons[k / TYPES];

    PetscCall(CreateQuadratic(comm, SIZE, true, &q));
    PetscCall(CreateTao(comm, all_types[k % TYPES], &q, true, &tao));
    if (reason == TAO_DIVERGED_MAXITS) PetscCall(TaoSetMaximumIterations(tao, 3));
    if (reason == TAO_CONVERGED_MINF) PetscCall(TaoSetFunctionLowerBound(tao, 0));
    if (reason == TAO_CONVERGED_GTTOL) PetscCall(TaoSetTolerances(tao, 0, 0, 1e-2));
    if (reason == TAO_DIVERGED_MAXFCN) PetscCall(TaoSetMaximumFunctionEvaluations(tao, 2));
    PetscCall(TaoSolve(tao));
    Expect(tao->reason == reason);
    if (reason == TAO_DIVERGED_MAXITS) Expect(tao->niter == 3);
    PetscCall(Finish(tao, &q, &error));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Constraints(PETSC_UNUSED Tao tao, Vec x, Vec values, PETSC_UNUSED void *context)
{
  return VecCopy(x, values);
}

static PetscErrorCode WhatWouldBeIgnoredIsRefused(MPI_Comm comm)
{
  static const char *const messages[] = {"TaoSetEqualityConstraintsRoutine()", "TaoSetInequalityConstraintsRoutine()",
                                         "TaoSetGradientNorm()", "no value lies between", "cone must be open"};
  Quadratic                q;
  Tao                      tao;
  Vec                      friction;
  double                   error, *mu;

  PetscFunctionBeginUser;
  for (int k = 0; k < 5 * TYPES; k++) {
    const int fault = k / TYPES;

    PetscCall(CreateQuadratic(comm, SIZE, true, &q));
    PetscCall(CreateTao(comm, all_types[k % TYPES], &q, true, &tao));
    if (fault == 0) PetscCall(TaoSetEqualityConstraintsRoutine(tao, q.linear, Constraints, NULL));
    if (fault == 1) PetscCall(TaoSetInequalityConstraintsRoutine(tao, q.linear, Constraints, NULL));
    if (fault == 2) PetscCall(TaoSetGradientNorm(tao, q.A));
    if (fault == 3) PetscCall(VecSet(q.lower, 2));
    if (fault == 4) {
      PetscCall(VecDuplicate(q.solution, &friction));
      PetscCall(VecSet(friction, -1));
      PetscCall(VecGetArray(friction, &mu));
      mu[0] = 0.5;
      PetscCall(VecRestoreArray(friction, &mu));
      PetscCall(ReLCPTaoSetCones(tao, friction, PETSC_FALSE));
      PetscCall(VecDestroy(&friction));
    }
    ExpectRefusal(TaoSolve(tao), messages[fault]);
    PetscCall(Finish(tao, &q, &error));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(ReachTheChosenSolution),
                      TEST(UnboundedObjectiveIsNotConverged),
                      TEST(UpdateComesOnceInEachIteration),
                      TEST(InnerTaosCallTheUpdate),
                      TEST(MonitorsSeeEachIterationAndMultipliersBalanceTheGradient),
                      TEST(LimitsEndASolve),
                      TEST(WhatWouldBeIgnoredIsRefused),
                      {0}};
