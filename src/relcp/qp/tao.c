/* The Tao of the scaled QP: its type, its callbacks, and when it may stop. */
#include <relcp/private/qp.h>

/* Small problems reach rounding within a few iterations, so every solve that is not there yet gets that many.
   Accuracy beyond the promised one is worth only so much more. */
enum { POLISH_ITERATIONS = 10, PATIENCE = 1000, INFEASIBILITY_INTERVAL = 256 };

/* BQPIP starts midway between its bounds, and takes 1e20 for an open one. It is faster and far more reliable within
   this box. A solution on the box's side is not accepted, and the next round is scaled for it. */
static const double interior_box = 1e3;

static bool IsOneOf(const char *type, const char *const names[])
{
  for (; *names; names++)
    if (!strcmp(type, *names)) return true;
  return false;
}

PetscErrorCode QpChooseTaoType(const Qp *qp, bool cones, ReLCPSource sources, TaoType *type)
{
  static const char *const unsuitable[] = {"lmvm",     "nls",   "ntr",  "ntl",   "cg",     "owlqn", "bmrm",  "nm",
                                           "pounders", "brgn",  "lcl",  "ssils", "ssfls",  "asils", "asfls", "ipm",
                                           "pdipm",    "shell", "admm", "almm",  "python", NULL};
  static const char *const first_order[] = {TAOBBPGD, TAOBLMVM, TAOBQNLS, TAOBNCG, NULL};
  const MPI_Comm           comm = PetscObjectComm(qp->owner);

  bool objective = false, curved = true;

  PetscFunctionBegin;
  for (ReLCPSource source = sources; source; source = source->next)
    if (source->objective) objective = true, curved = curved && source->curvature;
  *type = qp->tao_type ? qp->tao_type : cones || !curved ? TAOBBPGD : TAOPROJCG;
  PetscCheck(!IsOneOf(*type, unsuitable), comm, PETSC_ERR_USER_INPUT,
             "-relcp_tao_type: '%s' is not a bound-constrained minimiser; use " TAOPROJCG ", bbpgd, blmvm or bqpip",
             *type);
  PetscCheck(!cones || !strcmp(*type, TAOBBPGD), comm, PETSC_ERR_USER_INPUT,
             "-relcp_tao_type: '%s' cannot solve cones; use bbpgd", *type);
  PetscCheck(
      !objective || IsOneOf(*type, first_order) || (curved && !strcmp(*type, TAOPROJCG)), comm, PETSC_ERR_USER_INPUT,
      "-relcp_tao_type: '%s' cannot take stress-dependent growth or a source's objective term; use bbpgd or blmvm",
      *type);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode QpLocalResidual(const Qp *qp, Vec solution, Vec gradient, double *residual, int *row)
{
  const Rows   *rows = &qp->jacobian.rows;
  const double *x, *g, *weight;

  PetscFunctionBegin;
  *residual = 0;
  *row = -1;
  PetscCall(VecGetArrayRead(solution, &x));
  PetscCall(VecGetArrayRead(gradient, &g));
  PetscCall(VecGetArrayRead(qp->weight, &weight));
  for (int r = 0; r < rows->count; r += rows->friction[r] < 0 ? 1 : 3) {
    const bool resting = rows->kind[r] == RELCP_BLOCK_UNILATERAL && x[r] <= 0;
    double     own = rows->friction[r] >= 0 ? ConeResidual(rows->friction[r], false, x + r, g + r, (double[3]){1, 1, 1})
                     : resting && g[r] > 0  ? 0
                                            : fabs(g[r]);

    own = isfinite(own + x[r]) ? own * weight[r] : INFINITY;
    if (own > *residual) *residual = own, *row = r;
  }
  PetscCall(VecRestoreArrayRead(qp->weight, &weight));
  PetscCall(VecRestoreArrayRead(gradient, &g));
  PetscCall(VecRestoreArrayRead(solution, &x));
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

static PetscErrorCode ConstantHessian(PETSC_UNUSED Tao tao, PETSC_UNUSED Vec x, PETSC_UNUSED Mat A, PETSC_UNUSED Mat P,
                                      PETSC_UNUSED void *context)
{
  return PETSC_SUCCESS;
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

/* Iterations beyond the promised accuracy can run away, as when bodies fit a little too tightly. So the best iterate
   that keeps the promise is saved. */
static PetscErrorCode ConvergenceTest(Tao tao, void *context)
{
  Qp            *qp = context;
  const PetscInt iteration = tao->niter;
  const double   enough = iteration < POLISH_ITERATIONS ? qp->polished
                          : iteration < PATIENCE        ? qp->target
                                                        : qp->acceptable;
  double         residual = qp->own_type ? tao->residual : qp->latest_residual, largest = 0;
  bool           infeasible = false;

  PetscFunctionBegin;
  /* The last gradient may belong to a point that the line search rejected, or the Tao may not ask for any. */
  if (!qp->own_type && residual <= qp->acceptable) PetscCall(SnapToBounds(qp, &residual));
  qp->latest_residual = 0;
  if (residual <= Min(qp->acceptable, qp->best_residual)) {
    qp->best_residual = residual;
    PetscCall(VecCopy(qp->own_type ? qp->x : qp->candidate, qp->best));
  }
  if (iteration % INFEASIBILITY_INTERVAL == INFEASIBILITY_INTERVAL - 1)
    PetscCall(QpLooksInfeasible(qp, 1e6, &infeasible));
  if (qp->box < PETSC_INFINITY && iteration >= POLISH_ITERATIONS) PetscCall(VecNorm(qp->x, NORM_INFINITY, &largest));
  if (qp->best_residual <= enough) tao->reason = TAO_CONVERGED_USER;
  else if (largest > 0.999 * qp->box) tao->reason = TAO_DIVERGED_TR_REDUCTION;
  else if (!isfinite(residual)) tao->reason = TAO_DIVERGED_NAN;
  else if (infeasible) tao->reason = TAO_DIVERGED_UNBOUNDED;
  else if (iteration >= tao->max_it) tao->reason = TAO_DIVERGED_MAXITS;
  else tao->reason = TAO_CONTINUE_ITERATING;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Configure(Qp *qp, TaoType type, PetscInt64 rows, Tao *tao)
{
  KSP ksp;
  PC  pc;

  PetscFunctionBegin;
  PetscCall(TaoCreate(PetscObjectComm(qp->owner), tao));
  PetscCall(PetscObjectIncrementTabLevel((PetscObject)*tao, qp->owner, 1));
  PetscCall(PetscObjectSetOptions((PetscObject)*tao, qp->owner->options));
  PetscCall(TaoSetOptionsPrefix(*tao, qp->owner->prefix));
  PetscCall(TaoAppendOptionsPrefix(*tao, "relcp_"));
  PetscCall(TaoSetType(*tao, type));
  PetscCall(TaoGetKSP(*tao, &ksp));
  if (ksp) {
    /* A is singular, so the default factorisations fail. */
    PetscCall(KSPGetPC(ksp, &pc));
    PetscCall(PCSetType(pc, PCJACOBI));
  }
  /* Only a solve that is not converging gets this far. Types with a KSP take far fewer, dearer iterations. */
  PetscCall(TaoSetMaximumIterations(*tao, ksp ? 500 : (PetscInt)PetscMin(20000 + 500 * rows, 10000000)));
  ((PetscObject)*tao)->optionsprinted = qp->help_printed ? PETSC_TRUE : PETSC_FALSE;
  qp->help_printed = true;
  PetscCall(TaoSetFromOptions(*tao));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode QpCreateTao(Qp *qp, TaoType type, Tao *tao)
{
  return Configure(qp, type, 0, tao);
}

static PetscErrorCode EnsureTao(Qp *qp, PetscInt64 rows)
{
  TaoType   type;
  PetscBool same;

  PetscFunctionBegin;
  PetscCall(QpChooseTaoType(qp, qp->has_cones, qp->problem->sources, &type));
  PetscCall(PetscObjectTypeCompare((PetscObject)qp->tao, type, &same));
  if (!same || qp->assembled) {
    PetscCall(TaoDestroy(&qp->tao));
    PetscCall(Configure(qp, type, rows, &qp->tao));
    PetscCall(TaoSetSolution(qp->tao, qp->x));
    PetscCall(TaoSetObjectiveAndGradient(qp->tao, NULL, ObjectiveAndGradient, qp));

    PetscCall(TaoSetConvergenceTest(qp->tao, ConvergenceTest, qp));
    PetscCall(PetscObjectCompose((PetscObject)qp->tao, TAO_WEIGHTS, (PetscObject)qp->weight));
    qp->own_type = IsOneOf(((PetscObject)qp->tao)->type_name, (const char *const[]){TAOBBPGD, TAOPROJCG, NULL});
  }
  if (qp->has_objective && !qp->newton) {
    const PetscInt count = qp->jacobian.rows.count;

    PetscCall(MatCreateShell(qp->jacobian.comm, count, count, PETSC_DETERMINE, PETSC_DETERMINE, qp, &qp->newton));
    PetscCall(MatShellSetOperation(qp->newton, MATOP_MULT, (MatOperationFn)MatMult_Newton));
  }
  Mat hessian = qp->has_objective ? qp->newton : qp->hessian.A;

  PetscCall(TaoSetHessian(qp->tao, hessian, hessian, ConstantHessian, NULL));
  PetscCall(PetscObjectCompose((PetscObject)qp->tao, TAO_CONES, qp->has_cones ? (PetscObject)qp->cones : NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  bool in_line_search;
  char message[MESSAGE_SIZE];
} Caught;

static PetscErrorCode Catch(PETSC_UNUSED MPI_Comm comm, PETSC_UNUSED int line, PETSC_UNUSED const char *function,
                            const char *file, PetscErrorCode code, PetscErrorType type, const char *message,
                            void *context)
{
  Caught *caught = context;

  if (type != PETSC_ERROR_INITIAL) return code;
  caught->in_line_search = strstr(file, "linesearch");
  snprintf(caught->message, sizeof(caught->message), "%s", message);
  return code;
}

/* PETSc's line search raises an error, alike on all ranks, when rounding has spoilt its bracket. That is one more way
   not to converge, but it leaves the Tao unfit for another solve. */
static PetscErrorCode SolveWithPetscType(Qp *qp, bool *broken)
{
  Caught caught = {0};

  PetscFunctionBegin;
  PetscCall(PetscPushErrorHandler(Catch, &caught));
  const PetscErrorCode error = TaoSolve(qp->tao);

  PetscCall(PetscPopErrorHandler());
  PetscCheck(!error || caught.in_line_search, PETSC_COMM_SELF, error, "%s", caught.message);
  *broken = error;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetBounds(Qp *qp)
{
  const Rows *rows = &qp->jacobian.rows;
  PetscBool   interior;
  double     *lower;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)qp->tao, TAOBQPIP, &interior));
  qp->box = interior ? interior_box : PETSC_INFINITY;
  PetscCall(VecSet(qp->upper, qp->box));
  PetscCall(VecGetArrayWrite(qp->lower, &lower));
  for (int r = 0; r < rows->count; r++) lower[r] = rows->kind[r] == RELCP_BLOCK_UNILATERAL ? 0 : -qp->box;
  PetscCall(VecRestoreArrayWrite(qp->lower, &lower));
  PetscCall(TaoSetVariableBounds(qp->tao, qp->lower, qp->upper));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode QpRunTao(Qp *qp, PetscInt64 rows, PetscInt *iterations, bool *unbounded, bool *out_of_iterations)
{
  double residual;
  bool   broken = false;

  PetscFunctionBegin;
  PetscCall(EnsureTao(qp, rows));
  PetscCall(SetBounds(qp));
  PetscCall(VecCopy(qp->x, qp->anchor));
  PetscCall(MatMult(qp->hessian.A, qp->x, qp->anchor_gradient));
  PetscCall(VecAXPY(qp->anchor_gradient, 1, qp->linear));
  qp->latest_residual = 0;
  qp->best_residual = INFINITY;
  PetscCall(qp->own_type ? TaoSolve(qp->tao) : SolveWithPetscType(qp, &broken));
  if (qp->best_residual <= qp->acceptable) PetscCall(VecCopy(qp->best, qp->x));
  else if (!qp->own_type) {
    PetscCall(SnapToBounds(qp, &residual));
    PetscCall(VecCopy(qp->candidate, qp->x));
  }
  *iterations = qp->tao->niter;
  *unbounded = qp->tao->reason == TAO_DIVERGED_UNBOUNDED;
  *out_of_iterations = qp->tao->reason == TAO_DIVERGED_MAXITS;
  if (broken) PetscCall(TaoDestroy(&qp->tao));
  PetscFunctionReturn(PETSC_SUCCESS);
}
