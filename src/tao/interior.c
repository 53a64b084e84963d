/* A primal-dual interior-point method for a convex quadratic: Mehrotra's predictor and corrector, and Gondzio's
   correctors of centrality. Its iteration count hardly depends on the Hessian's condition.

   The iterate stays strictly between the bounds. What the Tao reports as its solution is that point with every unknown
   put on its bound whose multiplier matters at the accuracy -tao_gatol. */
#include <relcp/private/shifted.h>
#include <relcp/private/taotypes.h>

/* The first products are this share of a typical slack times a typical multiplier. A start nearer to the given solution
   takes such short steps that it needs more of them. */
static const double first_product = 0.5;
static const double cold_slack = 30; /* the least typical slack, over what the gradient alone suggests */
static const double to_boundary = 0.99;

enum { MOST_CORRECTORS = 2, STALL = 30 };

/* A finite bound. Its slack and its multiplier are both positive, and their product goes to zero. */
typedef struct {
  int    unknown;
  double sign; /* 1 for a lower bound */
  double slack, multiplier;
} Side;

/* A Newton step that aims at a product for each side. */
typedef struct {
  Vec     x;
  double *aim, *slack, *multiplier; /* of each side */
  double  length;                   /* the longest that keeps them positive, up to 1 */
} Direction;

enum { POINT, GRADIENT, DIAGONAL, RHS, FIRST_STEP, WORK_VECS = FIRST_STEP + 2 };

typedef struct {
  MPI_Comm  comm;
  Feasible  feasible;
  Shifted  *shifted;
  Vec      *work;
  Side     *sides;
  int       count;
  double    all_sides; /* on all ranks, or 1 */
  double    stiffness; /* the Hessian's size */
  double    mean;      /* of the products */
  Direction directions[2], *best;
} Path;

static PetscErrorCode ListSides(Path *p)
{
  const Feasible *f = &p->feasible;

  PetscFunctionBegin;
  for (int pass = 0; pass < 2; pass++) {
    if (pass) PetscCall(PetscMalloc1(p->count + 1, &p->sides));
    p->count = 0;
    for (int i = 0; i < f->count; i++) {
      for (int sign = 1; sign >= -1 && f->lower[i] < f->upper[i]; sign -= 2) {
        if (fabs(sign > 0 ? f->lower[i] : f->upper[i]) >= PETSC_INFINITY) continue;
        if (pass) p->sides[p->count] = (Side){.unknown = i, .sign = sign};
        p->count++;
      }
    }
  }
  p->all_sides = p->count;
  PetscCall(Reduce(p->comm, MPI_SUM, 1, &p->all_sides));
  p->all_sides = Max(p->all_sides, 1);
  for (Direction *d = p->directions; d < p->directions + 2; d++) {
    d->x = p->work[FIRST_STEP + (d - p->directions)];
    PetscCall(PetscMalloc3(p->count + 1, &d->aim, p->count + 1, &d->slack, p->count + 1, &d->multiplier));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static double BoundOf(const Path *p, const Side *side)
{
  return (side->sign > 0 ? p->feasible.lower : p->feasible.upper)[side->unknown];
}

/* The typical slack of the start, and the typical pull on the unknowns when all are on a bound. */
static PetscErrorCode MeasureScales(Tao tao, Path *p, double scales[2])
{
  double *x, *gradient, objective;

  PetscFunctionBegin;
  scales[0] = scales[1] = 0;
  PetscCall(VecCopy(tao->solution, p->work[POINT]));
  PetscCall(VecGetArray(p->work[POINT], &x));
  for (const Side *s = p->sides; s < p->sides + p->count; s++) scales[0] += fabs(x[s->unknown] - BoundOf(p, s));
  for (const Side *s = p->sides; s < p->sides + p->count; s++) x[s->unknown] = BoundOf(p, s);
  PetscCall(VecRestoreArray(p->work[POINT], &x));
  PetscCall(TaoEvaluate(tao, p->work[POINT], &objective, p->work[GRADIENT]));
  PetscCall(VecGetArray(p->work[GRADIENT], &gradient));
  for (const Side *s = p->sides; s < p->sides + p->count; s++) scales[1] += Max(0, -s->sign * gradient[s->unknown]);
  PetscCall(VecRestoreArray(p->work[GRADIENT], &gradient));
  PetscCall(Reduce(p->comm, MPI_SUM, 2, scales));
  scales[1] = (scales[1] > 0 ? scales[1] : tao->residual) / p->all_sides;
  scales[0] = Max(scales[0] / p->all_sides, cold_slack * scales[1] / p->stiffness);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Gives all sides the same product, and keeps as much of the given solution as that allows. */
static PetscErrorCode Start(Tao tao, Path *p)
{
  const Feasible *f = &p->feasible;
  const double   *gradient;
  double         *x, scales[2];

  PetscFunctionBegin;
  PetscCall(MeasureScales(tao, p, scales));
  const double ratio = scales[0] / scales[1];

  p->mean = first_product * scales[0] * scales[1];
  PetscCall(VecCopy(tao->solution, p->work[POINT]));
  PetscCall(VecGetArray(p->work[POINT], &x));
  PetscCall(VecGetArrayRead(tao->gradient, &gradient));
  for (const Side *s = p->sides; s < p->sides + p->count; s++) {
    const int    i = s->unknown;
    const double slack = s->sign * (x[i] - BoundOf(p, s));
    const double lead = slack > 0 ? slack : -ratio * Max(0, s->sign * gradient[i]);
    const double larger = (fabs(lead) + sqrt(lead * lead + 4 * ratio * p->mean)) / 2;
    const double wanted = lead > 0 ? larger : ratio * p->mean / larger;

    x[i] = BoundOf(p, s) + s->sign * Min(wanted, 0.9 * (f->upper[i] - f->lower[i]));
  }
  for (Side *s = p->sides; s < p->sides + p->count; s++) {
    s->slack = Max(s->sign * (x[s->unknown] - BoundOf(p, s)), 1e-12 * scales[0]);
    s->multiplier = p->mean / s->slack;
  }
  PetscCall(VecRestoreArrayRead(tao->gradient, &gradient));
  PetscCall(VecRestoreArray(p->work[POINT], &x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The Hessian may be singular. The term that is added to it changes no gradient by as much as the accuracy. */
static PetscErrorCode Factor(Tao tao, Path *p)
{
  const Feasible *f = &p->feasible;
  const double   *x;
  double         *diagonal, largest = DBL_MIN;

  PetscFunctionBegin;
  PetscCall(VecGetArrayRead(p->work[POINT], &x));
  for (int i = 0; i < f->count; i++) largest = Max(largest, fabs(x[i]) * f->weight[i]);
  PetscCall(VecRestoreArrayRead(p->work[POINT], &x));
  PetscCall(Reduce(p->comm, MPI_MAX, 1, &largest));
  const double added = Clamp(0.5 * tao->gatol / largest, 1e-12 * p->stiffness, 1e-4 * p->stiffness);

  PetscCall(VecGetArrayWrite(p->work[DIAGONAL], &diagonal));
  for (int i = 0; i < f->count; i++) diagonal[i] = f->lower[i] < f->upper[i] ? added : 1e30 * p->stiffness;
  for (const Side *s = p->sides; s < p->sides + p->count; s++) diagonal[s->unknown] += s->multiplier / s->slack;
  PetscCall(VecRestoreArrayWrite(p->work[DIAGONAL], &diagonal));
  PetscCall(p->shifted->factor(p->shifted, p->work[DIAGONAL]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FindDirection(Path *p, Direction *d)
{
  const double *step;
  double       *rhs, shrinking = 1;

  PetscFunctionBegin;
  PetscCall(VecAXPBY(p->work[RHS], -1, 0, p->work[GRADIENT]));
  PetscCall(VecGetArray(p->work[RHS], &rhs));
  for (int k = 0; k < p->count; k++) rhs[p->sides[k].unknown] += p->sides[k].sign * d->aim[k] / p->sides[k].slack;
  PetscCall(VecRestoreArray(p->work[RHS], &rhs));
  PetscCall(p->shifted->solve(p->shifted, p->work[RHS], d->x));
  PetscCall(VecGetArrayRead(d->x, &step));
  for (int k = 0; k < p->count; k++) {
    const Side  *s = &p->sides[k];
    const double inverse = 1 / (s->slack * s->multiplier);

    d->slack[k] = s->sign * step[s->unknown];
    const double slack_share = d->slack[k] * s->multiplier * inverse,
                 multiplier_share = d->aim[k] * inverse - 1 - slack_share;

    d->multiplier[k] = multiplier_share * s->multiplier;
    shrinking = Max(shrinking, -Min(slack_share, multiplier_share));
  }
  PetscCall(VecRestoreArrayRead(d->x, &step));
  PetscCall(Reduce(p->comm, MPI_MAX, 1, &shrinking));
  d->length = 1 / shrinking;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static inline double ProductAfter(const Path *p, int k, double length)
{
  return (p->sides[k].slack + length * p->best->slack[k]) * (p->sides[k].multiplier + length * p->best->multiplier[k]);
}

static PetscErrorCode MeanAfter(const Path *p, double length, double *mean)
{
  PetscFunctionBegin;
  *mean = 0;
  for (int k = 0; k < p->count; k++) *mean += ProductAfter(p, k, length);
  PetscCall(Reduce(p->comm, MPI_SUM, 1, mean));
  *mean /= p->all_sides;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Aims the products that would end a longer step back towards the goal, for as long as that lengthens the step. */
static PetscErrorCode Recentre(Path *p, double goal)
{
  PetscFunctionBegin;

  for (int round = 0; round < MOST_CORRECTORS && p->best->length < 0.9; round++) {
    Direction   *other = &p->directions[p->best == p->directions];
    const double wanted = Min(1, 1.5 * p->best->length + 0.2);

    for (int k = 0; k < p->count; k++) {
      const double product = ProductAfter(p, k, wanted);

      other->aim[k] = p->best->aim[k] + Max(Clamp(product, 0.1 * goal, 10 * goal) - product, -10 * goal);
    }
    PetscCall(FindDirection(p, other));
    if (!(other->length > 1.01 * p->best->length)) break;
    p->best = other;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Advance(Tao tao, Path *p, double *length)
{
  Direction *d = p->best = p->directions;
  double     objective, predicted;

  PetscFunctionBegin;
  PetscCall(TaoEvaluate(tao, p->work[POINT], &objective, p->work[GRADIENT]));
  PetscCall(Factor(tao, p));
  PetscCall(PetscArrayzero(d->aim, p->count));
  PetscCall(FindDirection(p, d));
  PetscCall(MeanAfter(p, d->length, &predicted));
  const double goal = p->mean > 0 ? p->mean * pow(Clamp(predicted / p->mean, 0, 1), 3) : 0;

  for (int k = 0; k < p->count; k++) d->aim[k] = goal - d->length * d->slack[k] * d->multiplier[k];
  PetscCall(FindDirection(p, d));
  PetscCall(Recentre(p, goal));
  *length = to_boundary * p->best->length;
  PetscCall(MeanAfter(p, *length, &p->mean));
  for (int k = 0; k < p->count; k++) {
    p->sides[k].slack += *length * p->best->slack[k];
    p->sides[k].multiplier += *length * p->best->multiplier[k];
  }
  PetscCall(VecAXPY(p->work[POINT], *length, p->best->x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Snap(Tao tao, const Path *p)
{
  const Feasible *f = &p->feasible;
  double         *x;

  PetscFunctionBegin;
  PetscCall(VecMedian(f->vecs[0], p->work[POINT], f->vecs[1], tao->solution));
  PetscCall(VecGetArray(tao->solution, &x));
  for (const Side *s = p->sides; s < p->sides + p->count; s++)
    if (s->multiplier > Min(p->stiffness * s->slack, 0.7 * tao->gatol / f->weight[s->unknown]))
      x[s->unknown] = BoundOf(p, s);
  PetscCall(VecRestoreArray(tao->solution, &x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Report(Tao tao, const Path *p, double length)
{
  double objective, residual;

  PetscFunctionBegin;
  PetscCall(TaoEvaluate(tao, tao->solution, &objective, tao->gradient));
  PetscCall(FeasibleResidual(&p->feasible, tao->solution, tao->gradient, &residual));
  PetscCall(TaoReportIteration(tao, objective, residual, length));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Follow(Tao tao, Path *p)
{
  ShiftedCreateFn *create = NULL;
  double           length = 0, record = INFINITY;

  PetscFunctionBegin;
  PetscCall(TaoPrepareHessian(tao));
  PetscCall(TaoEstimateStiffness(tao, p->work[DIAGONAL], &p->stiffness));
  if (p->stiffness == 0) p->stiffness = 1;
  PetscCall(PetscObjectQueryFunction((PetscObject)tao->hessian, MAT_CREATE_SHIFTED, &create));
  PetscCall((create ? create : ShiftedCreatePlain)(tao->hessian, tao->ksp, &p->shifted));
  PetscCall(ListSides(p));
  PetscCall(Start(tao, p));
  for (int idle = 0; tao->reason == TAO_CONTINUE_ITERATING; idle++) {
    PetscCall(Advance(tao, p, &length));
    PetscCall(Snap(tao, p));
    tao->niter++;
    PetscCall(Report(tao, p, length));
    if (tao->residual < 0.8 * record) record = tao->residual, idle = 0;
    if (idle == STALL && tao->reason == TAO_CONTINUE_ITERATING) tao->reason = TAO_DIVERGED_LS_FAILURE;
  }
  for (Direction *d = p->directions; d < p->directions + 2; d++) PetscCall(PetscFree3(d->aim, d->slack, d->multiplier));
  PetscCall(PetscFree(p->sides));
  PetscCall(p->shifted->destroy(p->shifted));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TaoSolve_Interior(Tao tao)
{
  Path p = {.comm = PetscObjectComm((PetscObject)tao), .work = tao->data};

  PetscFunctionBegin;
  PetscCall(FeasibleGet(tao, &p.feasible));
  PetscCheck(tao->hessian && !p.feasible.vecs[FEASIBLE_CONES], p.comm, PETSC_ERR_SUP,
             TAOINTERIOR " needs a Hessian, and takes no cones");
  PetscCall(Report(tao, &p, 0));
  if (tao->reason == TAO_CONTINUE_ITERATING) PetscCall(Follow(tao, &p));
  PetscCall(FeasibleRestore(&p.feasible));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The type's only data are its work Vecs. */
static PetscErrorCode TaoSetUp_Interior(Tao tao)
{
  PetscFunctionBegin;
  if (!tao->gradient) PetscCall(VecDuplicate(tao->solution, &tao->gradient));
  if (!tao->data) PetscCall(VecDuplicateVecs(tao->solution, WORK_VECS, (Vec **)&tao->data));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The KSP reads its options again once its matrix has chosen its defaults. */
static PetscErrorCode TaoSetFromOptions_Interior(Tao tao, PETSC_UNUSED OptionItems items)
{
  PC pc;

  PetscFunctionBegin;
  PetscCall(KSPGetPC(tao->ksp, &pc));
  PetscCall(PetscObjectSetOptions((PetscObject)pc, ((PetscObject)tao)->options));
  PetscCall(PetscObjectSetOptions((PetscObject)tao->ksp, ((PetscObject)tao)->options));
  PetscCall(KSPSetOptionsPrefix(tao->ksp, ((PetscObject)tao)->prefix));
  PetscCall(KSPAppendOptionsPrefix(tao->ksp, "tao_interior_"));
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

PetscErrorCode TaoCreate_Interior(Tao tao)
{
  PetscFunctionBegin;
  tao->data = NULL;
  tao->ops->setup = TaoSetUp_Interior;
  tao->ops->setfromoptions = TaoSetFromOptions_Interior;
  tao->ops->solve = TaoSolve_Interior;
  tao->ops->destroy = TaoDestroy_Interior;
  PetscCall(KSPCreate(PetscObjectComm((PetscObject)tao), &tao->ksp));
  PetscCall(PetscObjectIncrementTabLevel((PetscObject)tao->ksp, (PetscObject)tao, 1));
  PetscCall(KSPSetOptionsPrefix(tao->ksp, ((PetscObject)tao)->prefix));
  PetscCall(KSPAppendOptionsPrefix(tao->ksp, "tao_interior_"));
  PetscFunctionReturn(PETSC_SUCCESS);
}
