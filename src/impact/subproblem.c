/* Solves the QP of a subset of an impact's rows with a Tao. */
#include "impact/impact.h"
#include "tao/taotypes.h"

/* Iterative refinement. PETSc's types reach only about this relative accuracy, so each run of the Tao solves for a
   correction that is scaled to order one. A few suffice, unless there is no solution. */
static const double petsc_accuracy = 1e-6;
enum { MAX_CORRECTIONS = 12 };

/* Our types measure the weighted error, which must end below 1. They aim for this, to leave room for rounding. */
static const double weighted_accuracy = 0.5;

/* The iterations between two polls of the solver. Those of a type with a KSP cost enough to poll at each. */
enum { POLL_ITERATIONS = 256 };

/* Setting up a QP and its Tao costs about as much as this many iterations. */
enum { TAO_SETUP_ITERATIONS = 30 };

typedef struct {
  Collision *collision;
  PetscInt   next_poll;
  Mat        H;
  Vec        x, linear, bound, weight;    /* the QP; weight is the inverse of each row's accuracy */
  Vec correction, residual, lower, upper; /* the problem of a correction, whose linear term is the gradient at x */
} ReducedQp;

static PetscErrorCode ObjectiveAndGradient(PETSC_UNUSED Tao tao, Vec x, PetscReal *value, Vec gradient, void *context)
{
  const ReducedQp *q = context;
  double           dots[2];

  PetscFunctionBegin;
  PetscCall(MatMult(q->H, x, gradient));
  PetscCall(VecAXPY(gradient, 1, q->residual));
  PetscCall(VecMDot(x, 2, (Vec[2]){gradient, q->residual}, dots));
  *value = (dots[0] + dots[1]) / 2;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ConvergenceTest(Tao tao, void *context)
{
  ReducedQp                   *q = context;
  const ReLCPImpactStatistics *statistics = &q->collision->impact->statistics;

  PetscFunctionBegin;
  PetscCall(TaoDefaultConvergenceTest(tao, NULL));
  if (tao->niter < q->next_poll) PetscFunctionReturn(PETSC_SUCCESS);
  q->next_poll = tao->niter + (tao->ksp ? 1 : POLL_ITERATIONS);
  PetscCall(CollisionPoll(q->collision, (Activity){.what = "resolving an impact",
                                                   .unit = "iterations",
                                                   .count = statistics->qp_iterations + tao->niter}));
  if (!statistics->converged) tao->reason = TAO_DIVERGED_MAXITS;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateTao(ReLCPImpact impact, TaoType type, PetscInt rows, Tao *tao)
{
  PetscFunctionBegin;
  PetscCall(TaoCreateInner(impact->owner, "relcp_impact_", type, rows, false, tao));
  /* The options may choose the type of the reflections, but not that of the search for equalities. */
  PetscCall(TaoSetType(*tao, type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ImpactReadTaoOptions(ReLCPImpact impact)
{
  Tao tao;

  PetscFunctionBegin;
  PetscCall(TaoTypeCheckBounded(PetscObjectComm((PetscObject)impact), "-relcp_impact_tao_type", impact->tao_type));
  PetscCall(CreateTao(impact, impact->tao_type, 0, &tao));
  PetscCall(TaoDestroy(&tao));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExtractMatrix(const Collision *c, double shift, Mat *H)
{
  PetscInt *indices, count = 0;
  IS        rows;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(c->count + 1, &indices));
  for (int r = 0; r < c->count; r++)
    if (c->chosen[r]) indices[count++] = c->clusters->first + r;
  PetscCall(ISCreateGeneral(c->comm, count, indices, PETSC_OWN_POINTER, &rows));
  PetscCall(MatCreateSubMatrix(c->A, rows, rows, MAT_INITIAL_MATRIX, H));
  PetscCall(ISDestroy(&rows));
  PetscCall(MatShift(*H, shift));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Extract(const Collision *c, const Subproblem *subproblem, ReducedQp *q)
{
  Vec    *vecs[] = {&q->linear, &q->bound, &q->weight, &q->x, &q->correction, &q->residual, &q->lower, &q->upper};
  double *entries[4];

  PetscFunctionBegin;
  PetscCall(ExtractMatrix(c, subproblem->shift, &q->H));
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(vecs); k++) PetscCall(MatCreateVecs(q->H, vecs[k], NULL));
  for (int k = 0; k < 4; k++) PetscCall(VecGetArrayWrite(*vecs[k], &entries[k]));
  for (int r = 0, i = 0; r < c->count; r++) {
    if (!c->chosen[r]) continue;
    const bool free = c->role[r] == ROW_BILATERAL || (c->role[r] == ROW_WEDGED && subproblem->wedged_free);

    entries[0][i] = c->linear[r];
    entries[1][i] = free ? PETSC_NINFINITY : 0;
    entries[2][i] = 1 / (subproblem->accuracy > 0 ? subproblem->accuracy : slack_accuracy * c->slack[r]);
    entries[3][i++] = subproblem->warm ? c->step[r] : 0;
  }
  for (int k = 0; k < 4; k++) PetscCall(VecRestoreArrayWrite(*vecs[k], &entries[k]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroy(ReducedQp *q)
{
  Vec *vecs[] = {&q->x, &q->linear, &q->bound, &q->weight, &q->correction, &q->residual, &q->lower, &q->upper};

  PetscFunctionBegin;
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(vecs); k++) PetscCall(VecDestroy(vecs[k]));
  PetscCall(MatDestroy(&q->H));
  PetscFunctionReturn(PETSC_SUCCESS);
}

enum { ABSOLUTE, WEIGHTED };

/* Sets q->residual to the gradient at x, and measures how far a projected step along it would move x. */
static PetscErrorCode MeasureErrors(const ReducedQp *q, double errors[2])
{
  const double  *x, *gradient, *bound, *weight;
  Vec            vecs[] = {q->x, q->residual, q->bound, q->weight};
  const double **arrays[] = {&x, &gradient, &bound, &weight};
  PetscInt       count;

  PetscFunctionBegin;
  PetscCall(MatMultAdd(q->H, q->x, q->linear, q->residual));
  PetscCall(VecGetLocalSize(q->x, &count));
  for (int k = 0; k < 4; k++) PetscCall(VecGetArrayRead(vecs[k], arrays[k]));
  errors[ABSOLUTE] = errors[WEIGHTED] = 0;
  for (PetscInt i = 0; i < count; i++) {
    const double error = isfinite(gradient[i]) ? fabs(Min(x[i] - bound[i], gradient[i])) : INFINITY;

    errors[ABSOLUTE] = Max(errors[ABSOLUTE], error);
    errors[WEIGHTED] = Max(errors[WEIGHTED], error * weight[i]);
  }
  for (int k = 0; k < 4; k++) PetscCall(VecRestoreArrayRead(vecs[k], arrays[k]));
  PetscCall(Reduce(PetscObjectComm((PetscObject)q->x), MPI_MAX, 2, errors));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Correct(TaoType type, ReducedQp *q, double unit, PetscInt64 max_iterations)
{
  ReLCPImpact  impact = q->collision->impact;
  const double box = strcmp(type, TAOBQPIP) ? PETSC_INFINITY : INTERIOR_BOX;
  Tao          tao;
  PetscInt     rows;

  PetscFunctionBegin;
  PetscCall(VecScale(q->residual, 1 / unit));
  PetscCall(VecWAXPY(q->lower, -1, q->x, q->bound));
  PetscCall(VecScale(q->lower, 1 / unit));
  PetscCall(VecSet(q->upper, -box));
  PetscCall(VecPointwiseMax(q->lower, q->lower, q->upper));
  PetscCall(VecSet(q->upper, box));
  PetscCall(VecSet(q->correction, 0));
  PetscCall(VecGetSize(q->x, &rows));
  PetscCall(CreateTao(impact, type, rows, &tao));
  PetscCall(TaoSetSolution(tao, q->correction));
  PetscCall(TaoSetVariableBounds(tao, q->lower, q->upper));
  PetscCall(TaoSetObjectiveAndGradient(tao, NULL, ObjectiveAndGradient, q));
  PetscCall(TaoSetConstantHessian(tao, q->H));
  PetscCall(PetscObjectCompose((PetscObject)tao, TAO_WEIGHTS, (PetscObject)q->weight));
  PetscCall(TaoSetTolerances(tao, TaoTypeIsOurs(type) ? weighted_accuracy / unit : petsc_accuracy, 0, 0));
  PetscCall(TaoSetMaximumIterations(tao, (PetscInt)PetscMin(tao->max_it, max_iterations)));
  PetscCall(TaoSetConvergenceTest(tao, ConvergenceTest, q));
  q->next_poll = 0;
  PetscCall(TaoSolveGuarded(tao, &(bool){false}));
  q->collision->row_updates += (double)(tao->niter + TAO_SETUP_ITERATIONS) * (double)(rows + OVERHEAD_ROWS);
  impact->statistics.qp_iterations += tao->niter;
  PetscCall(TaoDestroy(&tao));
  PetscCall(VecAXPY(q->x, unit, q->correction));
  PetscCall(VecPointwiseMax(q->x, q->x, q->bound));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CollisionSolve(Collision *c, Subproblem subproblem, bool *solved)
{
  const ReLCPImpactStatistics *statistics = &c->impact->statistics;
  const PetscInt64             last = statistics->qp_iterations + subproblem.max_iterations;
  ReducedQp                    q = {.collision = c};
  double                       errors[2];
  const double                *x;

  PetscFunctionBegin;
  PetscCall(Extract(c, &subproblem, &q));
  for (int k = 0;; k++) {
    PetscCall(MeasureErrors(&q, errors));
    if (errors[WEIGHTED] <= 1 || errors[WEIGHTED] == INFINITY || k == MAX_CORRECTIONS) break;
    if (statistics->qp_iterations >= last || !statistics->converged) break;
    PetscCall(Correct(subproblem.type, &q, errors[ABSOLUTE], last - statistics->qp_iterations));
  }
  *solved = errors[WEIGHTED] <= 1;
  PetscCall(VecGetArrayRead(q.x, &x));
  for (int r = 0, i = 0; r < c->count; r++)
    if (c->chosen[r]) c->step[r] = x[i++];
  PetscCall(VecRestoreArrayRead(q.x, &x));
  PetscCall(Destroy(&q));
  PetscFunctionReturn(PETSC_SUCCESS);
}
