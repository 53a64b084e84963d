/* The Tao type interior: a primal-dual interior-point method for a convex quadratic with bounds.

   It takes Mehrotra's predictor and corrector, and then Gondzio's centrality correctors. A "product" below is a bound's
   slack times its multiplier, which is zero at the solution.

   The iterate stays strictly between the bounds. The solution that the Tao reports is a copy in which the unknowns of
   active bounds lie exactly on them. */
#include "tao/shifted_solve.h"
#include "tao/taotypes.h"

/* The starting point. Its products are a fraction of a typical slack times a typical multiplier. A start nearer to the
   initial guess is nearer to the bounds, and takes such short steps that it needs more of them. */
static const double initial_product = 0.5;
static const double cold_slack = 30;        /* the least typical slack, in units of the gradient over the stiffness */
static const double max_box_fraction = 0.9; /* of upper - lower, so that the opposite bound keeps some slack */
static const double min_slack = 1e-12;      /* of the typical slack, in case rounding puts an unknown on its bound */

/* The regularisation of a singular Hessian changes the gradient by at most this fraction of the goal. Relative to the
   stiffness it stays between two limits: above rounding, and small enough for the step to remain nearly Newton's. */
static const double regularisation_error = 0.5, min_regularisation = 1e-12, max_regularisation = 1e-4;
static const double fixed_penalty = 1e30; /* times the stiffness: holds an unknown whose bounds are equal */

/* Without bounds the Newton matrix changes only by its regularisation, and is factored again once that has fallen by
   this factor. */
static const double stale_regularisation = 4;

/* An exact solve gives a line search a length of at least 1, so a much shorter one shows rounding error. A longer one
   is not taken, since it may come from the null space of redundant rows. */
static const double spoilt_length = 0.9, regularisation_growth = 100;

static const double fraction_to_boundary = 0.99; /* keeps the slacks and multipliers positive */

/* Gondzio's correctors. Each costs a solve, so they are tried only for a short step, and only while they lengthen it.
   They aim at a longer trial step, and move the products that would end outside a band around the target into it. */
enum { MAX_CORRECTORS = 2 };
static const double long_step = 0.9, min_corrector_gain = 1.01;
static const double trial_factor = 1.5, trial_increment = 0.2;
static const double band_low = 0.1, band_high = 10;

/* A free unknown's gradient is its multiplier. So a bound counts as active once that exceeds this fraction of
   the goal, or the unknown could not pass the convergence test. */
static const double active_multiplier = 0.7;

/* The solve fails after this many iterations in which the residual has not fallen by this factor. */
enum { STALL_ITERATIONS = 30 };
static const double progress_factor = 0.8;

/* The method starts again if an update function raises the residual by this factor. A smaller change is within what an
   iteration removes anyway. */
static const double restart_growth = 2;

/* A finite bound. Its slack and its multiplier are both positive, and their product goes to zero. */
typedef struct {
  int    unknown;
  double sign; /* 1 for a lower bound */
  double slack, multiplier;
} Bound;

/* A Newton direction, towards a target product for each bound. */
typedef struct {
  Vec     x;
  double *target, *slack, *multiplier; /* of each bound */
  double  length;                      /* the longest that keeps them positive, up to 1 */
} Direction;

enum { POINT, GRADIENT, DIAGONAL, RHS, FIRST_STEP, WORK_VECS = FIRST_STEP + 2 };

typedef struct {
  MPI_Comm         comm;
  Feasible         feasible;
  ShiftedSolveOps *shifted;
  Vec             *work;
  Bound           *bounds;
  int              count;
  double           global_count;         /* over all ranks, and at least 1 */
  bool             bounded;              /* there is a bound, on any rank */
  double           factored;             /* the regularisation of the last factorisation, or 0 */
  double           least_regularisation; /* that rounding has called for */
  double           stiffness;            /* the Hessian's largest diagonal entry */
  double           mean;                 /* the mean product, usually called mu */
  Direction        directions[2], *best;
} InteriorPoint;

/* The residual at which the solve ends. */
static double Goal(Tao tao, const InteriorPoint *p)
{
  if (p->feasible.inner) return tao->gatol;
  return Max(tao->gatol, Max(tao->gttol * tao->gnorm0, tao->grtol * fabs(tao->fc)));
}

static PetscErrorCode ListBounds(InteriorPoint *p)
{
  const Feasible *f = &p->feasible;

  PetscFunctionBegin;
  for (int pass = 0; pass < 2; pass++) {
    if (pass) PetscCall(PetscMalloc1(p->count + 1, &p->bounds));
    p->count = 0;
    for (int i = 0; i < f->count; i++) {
      for (int sign = 1; sign >= -1 && f->lower[i] < f->upper[i]; sign -= 2) {
        if (fabs(sign > 0 ? f->lower[i] : f->upper[i]) >= PETSC_INFINITY) continue;
        if (pass) p->bounds[p->count] = (Bound){.unknown = i, .sign = sign};
        p->count++;
      }
    }
  }
  p->global_count = p->count;
  PetscCall(Reduce(p->comm, MPI_SUM, 1, &p->global_count));
  p->bounded = p->global_count > 0;
  p->global_count = Max(p->global_count, 1);
  for (Direction *d = p->directions; d < p->directions + 2; d++) {
    d->x = p->work[FIRST_STEP + (d - p->directions)];
    PetscCall(PetscMalloc3(p->count + 1, &d->target, p->count + 1, &d->slack, p->count + 1, &d->multiplier));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static double BoundValue(const InteriorPoint *p, const Bound *bound)
{
  return (bound->sign > 0 ? p->feasible.lower : p->feasible.upper)[bound->unknown];
}

/* Sets scales[0] to the typical slack of the initial guess, and scales[1] to a typical multiplier: the mean inward
   gradient when all unknowns are on a bound. */
static PetscErrorCode MeasureScales(Tao tao, InteriorPoint *p, double scales[2])
{
  double *x, *gradient, objective;

  PetscFunctionBegin;
  scales[0] = scales[1] = 0;
  PetscCall(VecCopy(tao->solution, p->work[POINT]));
  PetscCall(VecGetArray(p->work[POINT], &x));
  for (const Bound *s = p->bounds; s < p->bounds + p->count; s++) scales[0] += fabs(x[s->unknown] - BoundValue(p, s));
  for (const Bound *s = p->bounds; s < p->bounds + p->count; s++) x[s->unknown] = BoundValue(p, s);
  PetscCall(VecRestoreArray(p->work[POINT], &x));
  PetscCall(TaoEvaluate(tao, p->work[POINT], &objective, p->work[GRADIENT]));
  PetscCall(VecGetArray(p->work[GRADIENT], &gradient));
  for (const Bound *s = p->bounds; s < p->bounds + p->count; s++) scales[1] += Max(0, -s->sign * gradient[s->unknown]);
  PetscCall(VecRestoreArray(p->work[GRADIENT], &gradient));
  PetscCall(Reduce(p->comm, MPI_SUM, 2, scales));
  scales[1] = (scales[1] > 0 ? scales[1] : tao->residual) / p->global_count;
  scales[0] = Max(scales[0] / p->global_count, cold_slack * scales[1] / p->stiffness);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Starts with equal products, as near to the initial guess as that allows. */
static PetscErrorCode Start(Tao tao, InteriorPoint *p)
{
  const Feasible *f = &p->feasible;
  const double   *gradient;
  double         *x, scales[2];

  PetscFunctionBegin;
  PetscCall(MeasureScales(tao, p, scales));
  const double ratio = scales[0] / scales[1];

  p->mean = initial_product * scales[0] * scales[1];
  PetscCall(VecCopy(tao->solution, p->work[POINT]));
  PetscCall(VecGetArray(p->work[POINT], &x));
  PetscCall(VecGetArrayRead(tao->gradient, &gradient));
  for (const Bound *s = p->bounds; s < p->bounds + p->count; s++) {
    const int    i = s->unknown;
    const double slack = s->sign * (x[i] - BoundValue(p, s));
    const double signed_slack = slack > 0 ? slack : -ratio * Max(0, s->sign * gradient[i]);
    const double larger = (fabs(signed_slack) + sqrt(signed_slack * signed_slack + 4 * ratio * p->mean)) / 2;
    const double wanted = signed_slack > 0 ? larger : ratio * p->mean / larger;

    x[i] = BoundValue(p, s) + s->sign * Min(wanted, max_box_fraction * (f->upper[i] - f->lower[i]));
  }
  for (Bound *s = p->bounds; s < p->bounds + p->count; s++) {
    s->slack = Max(s->sign * (x[s->unknown] - BoundValue(p, s)), min_slack * scales[0]);
    s->multiplier = p->mean / s->slack;
  }
  PetscCall(VecRestoreArrayRead(tao->gradient, &gradient));
  PetscCall(VecRestoreArray(p->work[POINT], &x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Factors the Newton matrix: the Hessian, plus multiplier / slack and the regularisation on its diagonal. */
static PetscErrorCode Factor(Tao tao, InteriorPoint *p)
{
  const Feasible *f = &p->feasible;
  const double   *x;
  double         *diagonal, largest = DBL_MIN;

  PetscFunctionBegin;
  PetscCall(VecGetArrayRead(p->work[POINT], &x));
  for (int i = 0; i < f->count; i++) largest = Max(largest, fabs(x[i]) * f->weight[i]);
  PetscCall(VecRestoreArrayRead(p->work[POINT], &x));
  PetscCall(Reduce(p->comm, MPI_MAX, 1, &largest));
  const double regularisation = Clamp(Max(regularisation_error * Goal(tao, p) / largest, p->least_regularisation),
                                      min_regularisation * p->stiffness, max_regularisation * p->stiffness);

  if (!p->bounded && p->factored > 0 && p->factored <= stale_regularisation * regularisation)
    PetscFunctionReturn(PETSC_SUCCESS);
  p->factored = regularisation;
  PetscCall(VecGetArrayWrite(p->work[DIAGONAL], &diagonal));
  for (int i = 0; i < f->count; i++)
    diagonal[i] = f->lower[i] < f->upper[i] ? regularisation : fixed_penalty * p->stiffness;
  for (const Bound *s = p->bounds; s < p->bounds + p->count; s++) diagonal[s->unknown] += s->multiplier / s->slack;
  PetscCall(VecRestoreArrayWrite(p->work[DIAGONAL], &diagonal));
  PetscCall(p->shifted->factor(p->shifted, p->work[DIAGONAL]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FindDirection(InteriorPoint *p, Direction *d)
{
  const double *step;
  double       *rhs, inverse_length = 1;

  PetscFunctionBegin;
  PetscCall(VecAXPBY(p->work[RHS], -1, 0, p->work[GRADIENT]));
  PetscCall(VecGetArray(p->work[RHS], &rhs));
  for (int k = 0; k < p->count; k++) rhs[p->bounds[k].unknown] += p->bounds[k].sign * d->target[k] / p->bounds[k].slack;
  PetscCall(VecRestoreArray(p->work[RHS], &rhs));
  PetscCall(p->shifted->solve(p->shifted, p->work[RHS], d->x));
  PetscCall(VecGetArrayRead(d->x, &step));
  for (int k = 0; k < p->count; k++) {
    const Bound *s = &p->bounds[k];
    const double inverse = 1 / (s->slack * s->multiplier);

    d->slack[k] = s->sign * step[s->unknown];
    const double relative_slack_step = d->slack[k] * s->multiplier * inverse,
                 relative_multiplier_step = d->target[k] * inverse - 1 - relative_slack_step;

    d->multiplier[k] = relative_multiplier_step * s->multiplier;
    inverse_length = Max(inverse_length, -Min(relative_slack_step, relative_multiplier_step));
  }
  PetscCall(VecRestoreArrayRead(d->x, &step));
  PetscCall(Reduce(p->comm, MPI_MAX, 1, &inverse_length));
  d->length = 1 / inverse_length;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static inline double ProductAfter(const InteriorPoint *p, int k, double length)
{
  return (p->bounds[k].slack + length * p->best->slack[k]) *
         (p->bounds[k].multiplier + length * p->best->multiplier[k]);
}

static PetscErrorCode MeanAfter(const InteriorPoint *p, double length, double *mean)
{
  PetscFunctionBegin;
  *mean = 0;
  for (int k = 0; k < p->count; k++) *mean += ProductAfter(p, k, length);
  PetscCall(Reduce(p->comm, MPI_SUM, 1, mean));
  *mean /= p->global_count;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Applies Gondzio's centrality correctors to p->best. */
static PetscErrorCode CorrectCentrality(InteriorPoint *p, double target_product)
{
  PetscFunctionBegin;
  for (int round = 0; round < MAX_CORRECTORS && p->best->length < long_step; round++) {
    Direction   *other = &p->directions[p->best == p->directions];
    const double wanted = Min(1, trial_factor * p->best->length + trial_increment);

    for (int k = 0; k < p->count; k++) {
      const double product = ProductAfter(p, k, wanted);

      other->target[k] =
          p->best->target[k] + Max(Clamp(product, band_low * target_product, band_high * target_product) - product,
                                   -band_high * target_product);
    }
    PetscCall(FindDirection(p, other));
    if (!(other->length > min_corrector_gain * p->best->length)) break;
    p->best = other;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Without bounds: moves to the minimum along the direction. That is a full step, unless rounding has spoilt the solve,
   and the next factorisation is then regularised more. */
static PetscErrorCode SearchLine(Tao tao, InteriorPoint *p, double *length)
{
  double slope, curvature;

  PetscFunctionBegin;
  PetscCall(MatMult(tao->hessian, p->best->x, p->work[RHS]));
  PetscCall(VecDot(p->best->x, p->work[RHS], &curvature));
  PetscCall(VecDot(p->best->x, p->work[GRADIENT], &slope));
  *length = curvature > 0 ? Clamp(-slope / curvature, -1, 1) : 1;
  if (*length < spoilt_length) p->least_regularisation = regularisation_growth * p->factored, p->factored = 0;
  PetscCall(VecAXPY(p->work[POINT], *length, p->best->x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* One step: the affine predictor, Mehrotra's target mu (predicted / mu)^3, and his second-order corrector. */
static PetscErrorCode Step(Tao tao, InteriorPoint *p, double *length)
{
  Direction *d = p->best = p->directions;
  double     objective, predicted;

  PetscFunctionBegin;
  PetscCall(TaoEvaluate(tao, p->work[POINT], &objective, p->work[GRADIENT]));
  PetscCall(Factor(tao, p));
  PetscCall(PetscArrayzero(d->target, p->count));
  PetscCall(FindDirection(p, d));
  /* Without bounds the predictor solves the problem, and later steps are iterative refinement. */
  if (!p->bounded) {
    PetscCall(SearchLine(tao, p, length));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(MeanAfter(p, d->length, &predicted));
  const double target_product = p->mean > 0 ? p->mean * pow(Clamp(predicted / p->mean, 0, 1), 3) : 0;

  for (int k = 0; k < p->count; k++) d->target[k] = target_product - d->length * d->slack[k] * d->multiplier[k];
  PetscCall(FindDirection(p, d));
  PetscCall(CorrectCentrality(p, target_product));
  *length = fraction_to_boundary * p->best->length;
  PetscCall(MeanAfter(p, *length, &p->mean));
  for (int k = 0; k < p->count; k++) {
    p->bounds[k].slack += *length * p->best->slack[k];
    p->bounds[k].multiplier += *length * p->best->multiplier[k];
  }
  PetscCall(VecAXPY(p->work[POINT], *length, p->best->x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Sets the Tao's solution to the iterate, with the unknowns of active bounds put on them. */
static PetscErrorCode SnapToBounds(Tao tao, const InteriorPoint *p)
{
  const Feasible *f = &p->feasible;
  const double    active = Goal(tao, p) > 0 ? active_multiplier * Goal(tao, p) : INFINITY;
  double         *x;

  PetscFunctionBegin;
  PetscCall(VecMedian(f->vecs[0], p->work[POINT], f->vecs[1], tao->solution));
  PetscCall(VecGetArray(tao->solution, &x));
  for (const Bound *s = p->bounds; s < p->bounds + p->count; s++)
    if (s->multiplier > Min(p->stiffness * s->slack, active / f->weight[s->unknown])) x[s->unknown] = BoundValue(p, s);
  PetscCall(VecRestoreArray(tao->solution, &x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Report(Tao tao, const InteriorPoint *p, double length)
{
  double objective, residual;

  PetscFunctionBegin;
  PetscCall(TaoEvaluate(tao, tao->solution, &objective, tao->gradient));
  PetscCall(FeasibleResidual(&p->feasible, tao->solution, tao->gradient, &residual));
  PetscCall(TaoReportIteration(tao, objective, residual, length));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Starts from the Tao's solution, whose gradient and residual must be up to date. */
static PetscErrorCode Begin(Tao tao, InteriorPoint *p)
{
  ShiftedSolveCreateFn *create = NULL;

  PetscFunctionBegin;
  p->factored = 0;
  PetscCall(TaoPrepareHessian(tao));
  PetscCall(TaoEstimateStiffness(tao, p->work[DIAGONAL], &p->stiffness));
  if (p->stiffness == 0) p->stiffness = 1;
  PetscCall(PetscObjectQueryFunction((PetscObject)tao->hessian, MAT_CREATE_SHIFTED_SOLVE, &create));
  PetscCall((create ? create : ShiftedSolveCreatePlain)(tao->hessian, tao->ksp, &p->shifted));
  PetscCall(ListBounds(p));
  PetscCall(Start(tao, p));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode End(InteriorPoint *p)
{
  PetscFunctionBegin;
  for (Direction *d = p->directions; d < p->directions + 2; d++)
    PetscCall(PetscFree3(d->target, d->slack, d->multiplier));
  PetscCall(PetscFree(p->bounds));
  PetscCall(p->shifted->destroy(p->shifted));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* An iterate near its bounds cannot follow a large change of the problem, so the method then starts again. */
static PetscErrorCode Update(Tao tao, InteriorPoint *p, bool *restarted)
{
  double objective, residual;
  bool   changed;

  PetscFunctionBegin;
  *restarted = false;
  PetscCall(TaoCallUpdate(tao, &p->feasible, &objective, &changed));
  if (!changed || tao->reason != TAO_CONTINUE_ITERATING) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(FeasibleResidual(&p->feasible, tao->solution, tao->gradient, &residual));
  *restarted = residual > restart_growth * tao->residual;
  if (*restarted) {
    tao->residual = residual;
    PetscCall(End(p));
    PetscCall(Begin(tao, p));
  } else {
    p->factored = 0;
    PetscCall(TaoPrepareHessian(tao));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Iterate(Tao tao, InteriorPoint *p)
{
  double   length = 0, best_residual = INFINITY;
  PetscInt before, after;
  bool     restarted;

  PetscFunctionBegin;
  PetscCall(Begin(tao, p));
  for (int stalled = 0; tao->reason == TAO_CONTINUE_ITERATING; stalled++) {
    PetscCall(Update(tao, p, &restarted));
    if (tao->reason != TAO_CONTINUE_ITERATING) break;
    if (restarted) best_residual = INFINITY;
    PetscCall(KSPGetTotalIterations(tao->ksp, &before));
    PetscCall(Step(tao, p, &length));
    PetscCall(KSPGetTotalIterations(tao->ksp, &after));
    tao->ksp_tot_its += tao->ksp_its = after - before;
    PetscCall(SnapToBounds(tao, p));
    tao->niter++;
    PetscCall(Report(tao, p, length));
    if (tao->residual < progress_factor * best_residual) best_residual = tao->residual, stalled = 0;
    if (stalled == STALL_ITERATIONS && tao->reason == TAO_CONTINUE_ITERATING) tao->reason = TAO_DIVERGED_LS_FAILURE;
  }
  PetscCall(End(p));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TaoSolve_Interior(Tao tao)
{
  InteriorPoint p = {.comm = PetscObjectComm((PetscObject)tao), .work = tao->data};

  PetscFunctionBegin;
  PetscCall(FeasibleGet(tao, &p.feasible));
  PetscCheck(tao->hessian && !p.feasible.vecs[FEASIBLE_CONES], p.comm, PETSC_ERR_SUP,
             TAOINTERIOR " needs a Hessian, and takes no cones");
  PetscCall(Report(tao, &p, 0));
  if (tao->reason == TAO_CONTINUE_ITERATING) PetscCall(Iterate(tao, &p));
  PetscCall(FeasibleRestore(&p.feasible));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The type's only data are its work Vecs. */
static PetscErrorCode TaoSetUp_Interior(Tao tao)
{
  PetscFunctionBegin;
  PetscCall(TaoSetUpGradient(tao));
  if (!tao->data) PetscCall(VecDuplicateVecs(tao->solution, WORK_VECS, (Vec **)&tao->data));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetKspPrefix(Tao tao)
{
  PetscFunctionBegin;
  PetscCall(KSPSetOptionsPrefix(tao->ksp, ((PetscObject)tao)->prefix));
  PetscCall(KSPAppendOptionsPrefix(tao->ksp, "tao_interior_"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The KSP reads its options again in each solve, after it has been given the defaults that suit the Hessian. */
static PetscErrorCode TaoSetFromOptions_Interior(Tao tao, PETSC_UNUSED OptionItems items)
{
  PC pc;

  PetscFunctionBegin;
  PetscCall(KSPGetPC(tao->ksp, &pc));
  PetscCall(PetscObjectSetOptions((PetscObject)pc, ((PetscObject)tao)->options));
  PetscCall(PetscObjectSetOptions((PetscObject)tao->ksp, ((PetscObject)tao)->options));
  PetscCall(SetKspPrefix(tao));
  PetscCall(KSPSetFromOptions(tao->ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TaoDestroy_Interior(Tao tao)
{
  PetscFunctionBegin;
  if (tao->data) PetscCall(VecDestroyVecs(WORK_VECS, (Vec **)&tao->data));
  PetscCall(KSPDestroy(&tao->ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*MC
  TAOINTERIOR - A primal-dual interior-point method, with Mehrotra's and Gondzio's correctors

  Minimises a convex quadratic subject to bounds, and takes no cones. It needs the objective, its gradient and the
  Hessian, which may be singular. The number of iterations hardly depends on the Hessian's condition.

  Options Database Keys:
+ -tao_type interior            - selects this type
. -tao_gatol <tol>              - the tolerance on the residual, which is the largest entry of the projected gradient
. -tao_interior_ksp_type <type> - the Krylov method of the Newton systems; every `KSP` option takes this prefix
- -tao_interior_pc_type <type>  - their preconditioner

  Level: intermediate

  Note:
  `TaoGetKSP()` gives the linear solver, but choose its type by options: each solve first sets the defaults that suit
  the Hessian, and then applies the options. The default is Cholesky for a sequential AIJ matrix, a multifrontal
  Cholesky factorisation on the bodies' unknowns for ReLCP's own Hessian, and otherwise CG with Jacobi.

.seealso: `Tao`, `TaoSetType()`, `TaoGetKSP()`, `ReLCPInitializePackage()`, `TAOPROJCG`, `TAOAPGD`, `TAOBQPIP`
M*/
PetscErrorCode TaoCreate_Interior(Tao tao)
{
  PetscFunctionBegin;
  tao->data = NULL;
  tao->ops->setup = TaoSetUp_Interior;
  tao->ops->setfromoptions = TaoSetFromOptions_Interior;
  tao->ops->solve = TaoSolve_Interior;
  tao->ops->computedual = TaoComputeBoundMultipliers;
  tao->ops->destroy = TaoDestroy_Interior;
  PetscCall(KSPCreate(PetscObjectComm((PetscObject)tao), &tao->ksp));
  PetscCall(PetscObjectIncrementTabLevel((PetscObject)tao->ksp, (PetscObject)tao, 1));
  PetscCall(SetKspPrefix(tao));
  PetscFunctionReturn(PETSC_SUCCESS);
}
