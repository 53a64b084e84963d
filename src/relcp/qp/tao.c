/* The Tao of the scaled QP: its callbacks, and when it may stop. */
#include <relcp/private/qp.h>

/* Small problems reach rounding within a few iterations, so every solve that is not there yet gets that many.
   The solvers for cones take longer, and get up to POLISH_ROWS updates of a row. Accuracy beyond the promised one is
   worth only so much more. */
enum { POLISH_ITERATIONS = 10, POLISH_ROWS = 6000, PATIENCE = 1000, INFEASIBILITY_INTERVAL = 256 };

PetscErrorCode QpLocalResidual(const Qp *qp, Vec solution, Vec gradient, double *residual, int *row)
{
  const Rows    *rows = &qp->jacobian.rows;
  const double  *x, *g, *weight, *cones;
  Vec            vecs[] = {solution, gradient, qp->weight, qp->cones};
  const double **arrays[] = {&x, &g, &weight, &cones};

  PetscFunctionBegin;
  *residual = 0;
  *row = -1;
  for (int k = 0; k < 4; k++) PetscCall(VecGetArrayRead(vecs[k], arrays[k]));
  for (int r = 0; r < rows->count; r += cones[r] < 0 ? 1 : 3) {
    const bool resting = rows->kind[r] == RELCP_BLOCK_UNILATERAL && x[r] <= 0;
    double     own = cones[r] >= 0         ? ConeResidual(cones[r], rows->coulomb[r], x + r, g + r, weight + r)
                     : resting && g[r] > 0 ? 0
                                           : fabs(g[r]) * weight[r];

    if (!isfinite(own + x[r])) own = INFINITY;
    if (own > *residual) *residual = own, *row = r;
  }
  for (int k = 0; k < 4; k++) PetscCall(VecRestoreArrayRead(vecs[k], arrays[k]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  const double *x, *linear, *anchor, *anchor_gradient;
  double       *gradient;
  Totals        parts[MAX_CHUNKS];
} Completion;

/* Turns A x into the gradient. Between two points, a quadratic changes by the step times the mean gradient. */
RELCP_CLONES
static void CompleteChunk(Chunk chunk, void *context)
{
  Completion   *c = context;
  const double *x = c->x, *linear = c->linear, *anchor = c->anchor, *anchor_gradient = c->anchor_gradient;
  double       *gradient = c->gradient, change = 0;

#pragma omp simd reduction(+ : change)
  for (int i = chunk.begin; i < chunk.end; i++) {
    gradient[i] += linear[i];
    change += (x[i] - anchor[i]) * (gradient[i] + anchor_gradient[i]);
  }
  c->parts[chunk.index] = (Totals){.sum = {change / 2}};
}

static PetscErrorCode Quadratic(Qp *qp, Vec x, double *value, Vec gradient)
{
  const int      count = qp->jacobian.rows.count, chunks = ChunkCount(count, GRAIN_ARITHMETIC);
  Completion     c;
  Totals         totals;
  Vec            vecs[] = {x, qp->linear, qp->anchor, qp->anchor_gradient};
  const double **arrays[] = {&c.x, &c.linear, &c.anchor, &c.anchor_gradient};

  PetscFunctionBegin;
  PetscCall(MatMult(qp->hessian.A, x, gradient));
  if (!qp->anchored) {
    PetscCall(VecAXPY(gradient, 1, qp->linear));
    PetscCall(VecCopy(x, qp->anchor));
    PetscCall(VecCopy(gradient, qp->anchor_gradient));
    qp->anchored = true;
    *value = 0;
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  for (int k = 0; k < 4; k++) PetscCall(VecGetArrayRead(vecs[k], arrays[k]));
  PetscCall(VecGetArray(gradient, &c.gradient));
  ForChunks(count, chunks, CompleteChunk, &c);
  PetscCall(VecRestoreArray(gradient, &c.gradient));
  for (int k = 0; k < 4; k++) PetscCall(VecRestoreArrayRead(vecs[k], arrays[k]));
  PetscCall(TotalsReduce(qp->jacobian.comm, chunks, c.parts, &totals));
  *value = totals.sum[0];
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Evaluate(Qp *qp, Vec x, double *value, Vec gradient)
{
  double terms = 0;

  PetscFunctionBegin;
  PetscCall(Quadratic(qp, x, value, gradient));
  if (!qp->has_objective) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(QpUnscale(qp, x));
  PetscCall(VecSet(qp->gaps, 0));
  PetscCall(QpAddObjectives(qp, &terms, qp->gaps));
  PetscCall(VecPointwiseMult(qp->gaps, qp->scale, qp->gaps));
  PetscCall(VecAXPY(gradient, 1 / qp->unit, qp->gaps));
  *value += terms / (qp->unit * qp->unit);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Residual(Qp *qp, Vec x, Vec gradient, double *residual)
{
  int row;

  PetscFunctionBegin;
  PetscCall(QpLocalResidual(qp, x, gradient, residual, &row));
  PetscCall(Reduce(qp->jacobian.comm, MPI_MAX, 1, residual));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ObjectiveAndGradient(PETSC_UNUSED Tao tao, Vec x, PetscReal *value, Vec gradient, void *context)
{
  Qp *qp = context;

  PetscFunctionBegin;
  PetscCall(Evaluate(qp, x, value, gradient));
  if (!qp->own_type) PetscCall(Residual(qp, x, gradient, &qp->latest_residual));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatMult_Newton(Mat newton, Vec x, Vec y)
{
  Qp *qp;

  PetscFunctionBegin;
  PetscCall(MatShellGetContext(newton, &qp));
  PetscCall(VecPointwiseMult(qp->forces, qp->scale, x));
  PetscCall(VecSet(qp->gaps, 0));
  for (ReLCPSource source = qp->problem->sources; source; source = source->next)
    if (source->objective && source->curvature) PetscCall(source->curvature(qp->forces, qp->gaps, source->context));
  PetscCall(VecPointwiseMult(qp->gaps, qp->scale, qp->gaps));
  PetscCall(MatMult(qp->hessian.A, x, y));
  PetscCall(VecAXPY(y, 1, qp->gaps));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* An interior-point method never reaches a bound. Puts into qp->candidate the point where each row that has more gap
   than force has no force, if that is better than x itself, and gives the candidate's residual. */
static PetscErrorCode SnapToBounds(Qp *qp, double *residual)
{
  const Rows   *rows = &qp->jacobian.rows;
  const double *gradient;
  double       *x, value, snapped;

  PetscFunctionBegin;
  PetscCall(Evaluate(qp, qp->x, &value, qp->gradient));
  PetscCall(Residual(qp, qp->x, qp->gradient, residual));
  PetscCall(VecCopy(qp->x, qp->candidate));
  PetscCall(VecGetArray(qp->candidate, &x));
  PetscCall(VecGetArrayRead(qp->gradient, &gradient));
  for (int r = 0; r < rows->count; r++)
    if (rows->kind[r] == RELCP_BLOCK_UNILATERAL && x[r] < Max(gradient[r], 0)) x[r] = 0;
  PetscCall(VecRestoreArrayRead(qp->gradient, &gradient));
  PetscCall(VecRestoreArray(qp->candidate, &x));
  PetscCall(Evaluate(qp, qp->candidate, &value, qp->gradient));
  PetscCall(Residual(qp, qp->candidate, qp->gradient, &snapped));
  if (snapped < *residual) *residual = snapped;
  else PetscCall(VecCopy(qp->x, qp->candidate));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* For a feasible correction v and forces x, -x.linear <= x.D'v <= norm(v) sqrt(x.Ax), with v in W's inverse norm. */
PetscErrorCode QpLooksInfeasible(Qp *qp, double factor, bool *infeasible)
{
  double energy, work;

  PetscFunctionBegin;
  PetscCall(MatMult(qp->hessian.A, qp->x, qp->gradient));
  PetscCall(VecDot(qp->x, qp->gradient, &energy));
  PetscCall(VecDot(qp->x, qp->linear, &work));
  *infeasible = !qp->has_objective && -work > factor * qp->violation_norm * sqrt(Max(energy, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Under Coulomb's law an iteration may go round in circles for ever, and a shorter step is the better hope. One that is
   only slow, as under a heavy load, lowers the objective all the while. */
static bool IsCycling(Qp *qp, PetscInt iteration, double residual, double objective)
{
  Watch *watch = &qp->watch;

  if (residual < 0.8 * watch->record) *watch = (Watch){.record = residual, .iteration = iteration};
  else watch->rises += objective > watch->objective;
  watch->objective = objective;
  return qp->has_coulomb && watch->rises >= 3 &&
         (double)(iteration - watch->iteration) > Max(qp->problem->patience, 2.0 * (double)watch->iteration);
}

/* Iterations beyond the promised accuracy can run away, as when bodies fit a little too tightly. So the best iterate
   that keeps the promise is saved. */
static PetscErrorCode ConvergenceTest(Tao tao, void *context)
{
  Qp            *qp = context;
  const PetscInt iteration = tao->niter;
  const double   enough = iteration < qp->polish ? qp->polished : iteration < PATIENCE ? qp->target : qp->acceptable;
  double         residual = qp->own_type ? tao->residual : qp->latest_residual, largest = 0;
  bool           infeasible = false, spent;
  PetscInt       rows;

  PetscFunctionBegin;
  /* The last gradient may belong to a point that the line search rejected, or the Tao may not ask for any. */
  if (!qp->own_type && residual <= qp->acceptable) PetscCall(SnapToBounds(qp, &residual));
  qp->latest_residual = 0;
  if (residual <= Min(qp->acceptable, qp->best_residual)) {
    qp->best_residual = residual;
    PetscCall(VecCopy(qp->own_type ? qp->x : qp->candidate, qp->best));
  }
  if (iteration >= qp->next_check) {
    PetscCall(QpLooksInfeasible(qp, 1e6, &infeasible));
    qp->next_check = iteration + (tao->ksp && qp->own_type ? 1 : INFEASIBILITY_INTERVAL);
  }
  /* This tells pgs when to ask again. */
  if (qp->own_type) tao->gatol = enough;
  if (qp->box < PETSC_INFINITY && iteration >= POLISH_ITERATIONS) PetscCall(VecNorm(qp->x, NORM_INFINITY, &largest));
  PetscCall(VecGetSize(qp->x, &rows));
  PetscCall(QpLadderSpent(qp, rows, iteration, &spent));
  if (qp->best_residual <= enough) tao->reason = TAO_CONVERGED_USER;
  else if (largest > 0.999 * qp->box) tao->reason = TAO_DIVERGED_TR_REDUCTION;
  else if (!isfinite(residual)) tao->reason = TAO_DIVERGED_NAN;
  else if (infeasible) tao->reason = TAO_DIVERGED_UNBOUNDED;
  else if (iteration >= tao->max_it || IsCycling(qp, iteration, residual, tao->fc)) tao->reason = TAO_DIVERGED_MAXITS;
  else if (spent) tao->reason = TAO_DIVERGED_SPENT;
  else tao->reason = TAO_CONTINUE_ITERATING;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode EnsureTao(Qp *qp, PetscInt64 rows)
{
  TaoType   type;
  PetscBool same;

  PetscFunctionBegin;
  PetscCall(QpChooseTaoType(qp, qp->has_cones, qp->problem->sources, &type));
  if (qp->ladder.habit) type = QpLadderType(qp);
  PetscCall(PetscObjectTypeCompare((PetscObject)qp->tao, type, &same));
  /* One of PETSc's may remember its last solve, which no checkpoint could hold. */
  if (!same || qp->assembled || !TaoTypeIsOurs(type)) {
    PetscCall(TaoDestroy(&qp->tao));
    PetscCall(QpCreateTao(qp, type, rows, &qp->tao));
    PetscCall(TaoSetSolution(qp->tao, qp->x));
    PetscCall(TaoSetObjectiveAndGradient(qp->tao, NULL, ObjectiveAndGradient, qp));
    PetscCall(TaoSetConvergenceTest(qp->tao, ConvergenceTest, qp));
    PetscCall(PetscObjectCompose((PetscObject)qp->tao, TAO_WEIGHTS, (PetscObject)qp->weight));
  }
  qp->own_type = TaoTypeIsOurs(((PetscObject)qp->tao)->type_name);
  if (qp->has_objective && !qp->newton) {
    const PetscInt count = qp->jacobian.rows.count;

    PetscCall(MatCreateShell(qp->jacobian.comm, count, count, PETSC_DETERMINE, PETSC_DETERMINE, qp, &qp->newton));
    PetscCall(MatShellSetOperation(qp->newton, MATOP_MULT, (MatOperationFn)MatMult_Newton));
  }
  Mat hessian = qp->has_objective ? qp->newton : qp->hessian.A;

  PetscCall(TaoSetConstantHessian(qp->tao, hessian));
  PetscCall(PetscObjectCompose((PetscObject)qp->tao, TAO_CONES, qp->has_cones ? (PetscObject)qp->cones : NULL));
  PetscCall(PetscObjectCompose((PetscObject)qp->tao, TAO_COULOMB, qp->has_coulomb ? (PetscObject)qp->coulomb : NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetBounds(Qp *qp)
{
  const Rows *rows = &qp->jacobian.rows;
  PetscBool   interior;
  double     *lower;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)qp->tao, TAOBQPIP, &interior));
  qp->box = interior ? INTERIOR_BOX : PETSC_INFINITY;
  PetscCall(VecSet(qp->upper, qp->box));
  PetscCall(VecGetArrayWrite(qp->lower, &lower));
  for (int r = 0; r < rows->count; r++) lower[r] = rows->kind[r] == RELCP_BLOCK_UNILATERAL ? 0 : -qp->box;
  PetscCall(VecRestoreArrayWrite(qp->lower, &lower));
  PetscCall(TaoSetVariableBounds(qp->tao, qp->lower, qp->upper));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The iterations in which a solve aims for rounding. The two solvers with a dear start get none, unless it is small. */
static PetscInt PolishOf(const Qp *qp, PetscInt64 rows)
{
  const char *type = ((PetscObject)qp->tao)->type_name;

  if (qp->has_cones) return (PetscInt)Clamp(POLISH_ROWS / (double)rows, POLISH_ITERATIONS, 10 * POLISH_ITERATIONS);
  if (!strcmp(type, TAOINTERIOR)) return rows < LEAST_PACKED ? 2 * POLISH_ITERATIONS : 0;
  return !strcmp(type, TAOAPGD) && DelassusIsPacked(&qp->hessian, rows) ? 0 : POLISH_ITERATIONS;
}

static PetscErrorCode RunOnce(Qp *qp, PetscInt64 rows, PetscInt *iterations, TaoConvergedReason *reason)
{
  double residual;
  bool   broken = false;

  PetscFunctionBegin;
  PetscCall(EnsureTao(qp, rows));
  PetscCall(SetBounds(qp));
  qp->latest_residual = 0;
  qp->watch.record = INFINITY;
  qp->next_check = qp->tao->ksp && qp->own_type ? POLISH_ITERATIONS : INFEASIBILITY_INTERVAL - 1;
  qp->polish = PolishOf(qp, rows);
  PetscCall(TaoSolveGuarded(qp->tao, &broken));
  if (qp->best_residual <= qp->acceptable) PetscCall(VecCopy(qp->best, qp->x));
  else if (!qp->own_type) {
    PetscCall(SnapToBounds(qp, &residual));
    PetscCall(VecCopy(qp->candidate, qp->x));
  }
  *iterations = qp->tao->niter;
  *reason = qp->tao->reason;
  if (broken) PetscCall(TaoDestroy(&qp->tao));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode QpRunTao(Qp *qp, PetscInt64 rows, PetscInt *iterations, bool *unbounded, bool *out_of_iterations)
{
  TaoConvergedReason reason = TAO_CONTINUE_ITERATING;
  PetscInt           count = 0;

  PetscFunctionBegin;
  qp->anchored = false;
  qp->best_residual = INFINITY;
  qp->hessian.resolution = qp->target;
  *iterations = 0;
  QpLadderBegin(qp, rows);
  do {
    PetscCall(RunOnce(qp, rows, &count, &reason));
    *iterations += count;
  } while (QpLadderMove(qp, reason, count));
  *unbounded = reason == TAO_DIVERGED_UNBOUNDED;
  *out_of_iterations = reason == TAO_DIVERGED_MAXITS;
  PetscFunctionReturn(PETSC_SUCCESS);
}
