/* The Tao of the scaled QP: its callbacks, and when it may stop. */
#include "component/component.h"
#include "lcp/qp/qp.h"
#include "lcp/qp/tuning.h"

typedef struct {
  const Rows   *rows;
  const double *x, *gradient;
  Feasible      feasible;
  double        largest[MAX_CHUNKS];
  int           row[MAX_CHUNKS];
} ResidualSearch;

static void WorstRowChunk(Chunk range, void *context)
{
  ResidualSearch *s = context;
  const Feasible *f = &s->feasible;
  const Chunk     chunk = FeasibleAlign(f, range);
  const double   *x = s->x, *g = s->gradient;
  double          largest = 0;
  int             row = -1;

  for (int r = chunk.begin, searched = 0; r < chunk.end; r += FeasibleBlockSize(f, r)) {
    const int cones = r < searched || f->cones[r] < 0 ? 0 : FeasibleCoulombRun(f, r, chunk.end);

    /* Only a run of cones that holds a new record is searched for its row. */
    if (cones) searched = r + 3 * cones;
    if (cones && CoulombConesResidual(f, r, cones, x, g) <= largest) {
      r = searched - 3;
      continue;
    }
    const bool at_bound = s->rows->kind[r] == RELCP_BLOCK_UNILATERAL && x[r] <= 0;
    double     own = f->cones[r] >= 0       ? ConeResidual(f, r, x + r, g + r)
                     : at_bound && g[r] > 0 ? 0
                                            : fabs(g[r]) * f->weight[r];

    if (!isfinite(own + x[r])) own = INFINITY;
    if (own > largest) largest = own, row = r;
  }
  s->largest[range.index] = largest, s->row[range.index] = row;
}

PetscErrorCode QpLocalResidual(const Qp *qp, Vec solution, Vec gradient, double *residual, int *row)
{
  const int      count = qp->jacobian.rows.count, chunks = ChunkCount(count, GRAIN_ARITHMETIC);
  ResidualSearch s = {.rows = &qp->jacobian.rows, .feasible.count = count};
  Vec            vecs[] = {solution, gradient, qp->weight, qp->cones, qp->coulomb};
  const double **arrays[] = {&s.x, &s.gradient, &s.feasible.weight, &s.feasible.cones, &s.feasible.coulomb};

  PetscFunctionBegin;
  *residual = 0;
  *row = -1;
  for (int k = 0; k < 5; k++) PetscCall(VecGetArrayRead(vecs[k], arrays[k]));
  ForChunks(count, chunks, WorstRowChunk, &s);
  for (int k = 0; k < 5; k++) PetscCall(VecRestoreArrayRead(vecs[k], arrays[k]));
  for (int c = 0; c < chunks; c++)
    if (s.largest[c] > *residual) *residual = s.largest[c], *row = s.row[c];
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  const double *x, *linear, *anchor, *anchor_gradient;
  double       *gradient;
  Totals        parts[MAX_CHUNKS];
} GradientContext;

/* Turns A x into the gradient. Between two points, a quadratic changes by the step times the mean gradient. */
RELCP_CLONES
static void GradientChunk(Chunk chunk, void *context)
{
  GradientContext *c = context;
  const double    *x = c->x, *linear = c->linear, *anchor = c->anchor, *anchor_gradient = c->anchor_gradient;
  double          *gradient = c->gradient, change = 0;

#pragma omp simd reduction(+ : change)
  for (int i = chunk.begin; i < chunk.end; i++) {
    gradient[i] += linear[i];
    change += (x[i] - anchor[i]) * (gradient[i] + anchor_gradient[i]);
  }
  c->parts[chunk.index] = (Totals){.sum = {change / 2}};
}

static PetscErrorCode Quadratic(Qp *qp, Vec x, double *value, Vec gradient)
{
  const int       count = qp->jacobian.rows.count, chunks = ChunkCount(count, GRAIN_ARITHMETIC);
  GradientContext c;
  Totals          totals;
  Vec             vecs[] = {x, qp->linear, qp->anchor, qp->anchor_gradient};
  const double  **arrays[] = {&c.x, &c.linear, &c.anchor, &c.anchor_gradient};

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
  ForChunks(count, chunks, GradientChunk, &c);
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
  if (qp->problem->curvature) PetscCall(qp->problem->curvature(qp->problem->context, qp->forces, qp->gaps));

  PetscCall(VecPointwiseMult(qp->gaps, qp->scale, qp->gaps));
  PetscCall(MatMult(qp->hessian.A, x, y));
  PetscCall(VecAXPY(y, 1, qp->gaps));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateFusedApgd_Newton(Mat newton, const Feasible *feasible, FusedApgdOps **fused)
{
  Qp *qp;

  PetscFunctionBegin;
  PetscCall(MatShellGetContext(newton, &qp));
  PetscCall(DelassusCreateStretchingApgd(&qp->hessian, qp->problem->stretches, qp->problem->context, feasible, fused));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* An interior-point method never reaches a bound. Sets qp->candidate to x with zero force in each row whose gap exceeds
   its force, or to x itself if that has the smaller residual. Gives the candidate's residual. */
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

/* Iterations beyond the required accuracy can diverge, as when bodies fit slightly too tightly. So the best iterate
   that has the required accuracy is saved. */
static PetscErrorCode ConvergenceTest(Tao tao, void *context)
{
  Qp            *qp = context;
  const PetscInt iteration = tao->niter;
  const double   tolerance = iteration < qp->polish_iterations ? qp->polish_target
                             : iteration < TARGET_ITERATIONS   ? qp->target
                                                               : qp->acceptable;
  double         residual = qp->own_type ? tao->residual : qp->latest_residual, largest = 0;
  bool           infeasible = false, spent, stop = false;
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
    PetscCall(QpTestFeasibility(qp, iteration, &infeasible));
    if (!infeasible) PetscCall(QpTestSelfLocking(qp, &infeasible));
    PetscCall(ComponentsPoll((ReLCP)qp->owner,
                             (Activity){"solving an LCP", "iterations", iteration, residual, qp->acceptable},
                             &qp->interrupted));
    qp->next_check = iteration + (tao->ksp && qp->own_type ? 1 : INFEASIBILITY_INTERVAL);
  }
  if (qp->has_coulomb && qp->best_residual > tolerance) PetscCall(QpCoulombTest(qp, tao, &stop));
  stop = stop || (iteration >= PROVISIONAL_ITERATIONS && QpIsProvisional(qp));
  /* pgs uses gatol to decide when to call this test again. */
  if (qp->own_type) tao->gatol = tolerance;
  if (qp->box < PETSC_INFINITY && iteration >= POLISH_ITERATIONS) PetscCall(VecNorm(qp->x, NORM_INFINITY, &largest));
  PetscCall(VecGetSize(qp->x, &rows));
  PetscCall(SelectorBudgetSpent(qp, rows, iteration, &spent));
  if (qp->best_residual <= tolerance) tao->reason = TAO_CONVERGED_USER;
  else if (largest > box_fraction * qp->box) tao->reason = TAO_DIVERGED_TR_REDUCTION;
  else if (!isfinite(residual)) tao->reason = TAO_DIVERGED_NAN;
  else if (infeasible) tao->reason = TAO_DIVERGED_UNBOUNDED;
  else if (iteration >= tao->max_it || stop) tao->reason = TAO_DIVERGED_MAXITS;
  else if (spent) tao->reason = TAO_DIVERGED_BUDGET;
  else tao->reason = TAO_CONTINUE_ITERATING;
  if (qp->interrupted) tao->reason = TAO_DIVERGED_MAXITS;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode EnsureTao(Qp *qp, PetscInt64 rows)
{
  TaoType   type;
  PetscBool same;

  PetscFunctionBegin;
  PetscCall(QpChooseTaoType(qp, qp->has_cones, qp->problem, &type));
  if (qp->selector.history) type = SelectorType(qp);
  PetscCall(PetscObjectTypeCompare((PetscObject)qp->tao, type, &same));
  /* PETSc's types may keep state from their last solve, which a checkpoint cannot hold, so they are created anew. */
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
    /* Only the selector gives apgd an objective term, and only one that has stretches. */
    PetscCall(PetscObjectComposeFunction((PetscObject)qp->newton, MAT_CREATE_FUSED_APGD, CreateFusedApgd_Newton));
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

/* The number of iterations in which a solve aims for rounding error. The interior-point method and the SIMD form of
   apgd get none, unless the problem is small. */
static PetscInt PolishIterations(const Qp *qp, PetscInt64 rows)
{
  const char *type = ((PetscObject)qp->tao)->type_name;

  if (qp->has_cones) return (PetscInt)Clamp(POLISH_ROW_UPDATES / (double)rows, POLISH_ITERATIONS, MAX_CONE_POLISH);
  if (!strcmp(type, TAOINTERIOR) && qp->selector.direct) return DIRECT_POLISH;
  if (!strcmp(type, TAOINTERIOR)) return rows < MIN_APGD_SIMD_ROWS ? INTERIOR_POLISH : 0;
  return !strcmp(type, TAOAPGD) && DelassusUsesApgdSimd(&qp->hessian, rows) ? 0 : POLISH_ITERATIONS;
}

/* The same where faces rest on each other. The interior-point method has no use for them. */
static PetscInt PatchIterations(const Qp *qp, PetscInt64 rows)
{
  const double share = qp->problem->patch_share;

  if (share == 0 || qp->tao->ksp) return 0;
  return (PetscInt)(PATCH_POLISH * Clamp(PATCH_POLISH_ROWS / (double)rows, share * share, 1));
}

/* Runs the Tao. If that is pgs by default, a long polish takes symmetric sweeps. */
static PetscErrorCode SolveAndPolish(Qp *qp, PetscInt64 rows, bool *broken)
{
  const PetscInt       iterations = PatchIterations(qp, rows);
  ReLCPTaoPGSSweepType sweep = RELCP_PGS_SWEEP_SYMMETRIC;

  PetscFunctionBegin;
  qp->polish_iterations = PetscMax(qp->polish_iterations, iterations);
  if (iterations >= SYMMETRIC_POLISH && !qp->tao_type && !strcmp(((PetscObject)qp->tao)->type_name, TAOPGS))
    PetscCall(ReLCPTaoPGSGetSweepType(qp->tao, &sweep));
  if (sweep == RELCP_PGS_SWEEP_FORWARD) PetscCall(ReLCPTaoPGSSetSweepType(qp->tao, RELCP_PGS_SWEEP_SYMMETRIC));
  PetscCall(TaoSolveGuarded(qp->tao, broken));
  if (sweep == RELCP_PGS_SWEEP_FORWARD) PetscCall(ReLCPTaoPGSSetSweepType(qp->tao, sweep));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunOnce(Qp *qp, PetscInt64 rows, PetscInt *iterations, TaoConvergedReason *reason)
{
  double residual;
  bool   broken = false;

  PetscFunctionBegin;
  PetscCall(EnsureTao(qp, rows));
  PetscCall(SetBounds(qp));
  qp->latest_residual = 0;
  QpCoulombBeginRun(qp);
  qp->next_check = qp->tao->ksp && qp->own_type ? POLISH_ITERATIONS : INFEASIBILITY_INTERVAL - 1;
  qp->polish_iterations = PolishIterations(qp, rows);
  PetscCall(SolveAndPolish(qp, rows, &broken));
  if (qp->best_residual <= qp->acceptable) PetscCall(VecCopy(qp->best, qp->x));
  else if (!qp->own_type) {
    PetscCall(SnapToBounds(qp, &residual));
    PetscCall(VecCopy(qp->candidate, qp->x));
  } else if (qp->has_coulomb && qp->tao->reason == TAO_DIVERGED_MAXITS) PetscCall(QpCoulombEndRun(qp));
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
  PetscCall(SelectorBegin(qp, rows));
  for (bool again = true; again; *iterations += count) {
    PetscCall(RunOnce(qp, rows, &count, &reason));
    PetscCall(SelectorAdvance(qp, reason, count, &again));
  }
  *unbounded = reason == TAO_DIVERGED_UNBOUNDED;
  *out_of_iterations = reason == TAO_DIVERGED_MAXITS;
  PetscFunctionReturn(PETSC_SUCCESS);
}
