/* The Tao type bbpgd: projected gradient descent with alternating Barzilai-Borwein steps, and no line search. */
#include "tao/taotypes.h"

/* The dot products s's, s'y and y'y of the step s and the gradient's change y. */
enum { STEP_STEP, STEP_CHANGE, CHANGE_CHANGE };

typedef struct {
  Feasible      feasible;
  double        length, *x, *last_gradient, *step;
  const double *gradient;
  Totals        parts[MAX_CHUNKS];
} Bbpgd;

RELCP_CLONES
static void StepChunk(Chunk chunk, void *context)
{
  const Bbpgd  *d = context;
  const double *lower = d->feasible.lower, *upper = d->feasible.upper, *gradient = d->gradient, length = d->length;
  double       *x = d->x, *step = d->step, *last_gradient = d->last_gradient;

#pragma omp simd
  for (int i = chunk.begin; i < chunk.end; i++) {
    const double moved = Clamp(x[i] - length * gradient[i], lower[i], upper[i]);

    step[i] = moved - x[i];
    x[i] = moved;
    last_gradient[i] = gradient[i];
  }
}

/* Projects x on the cones, and corrects the step to match. */
static void ProjectCones(const Bbpgd *d)
{
  for (int i = 0; d->feasible.cones && i < d->feasible.count; i++) {
    if (d->feasible.cones[i] < 0) continue;
    AddScaled(d->step + i, -1, d->x + i, d->step + i);
    FeasibleProjectCone(&d->feasible, i, d->x + i);
    AddScaled(d->step + i, 1, d->x + i, d->step + i);
  }
}

RELCP_CLONES
static void MeasureChunk(Chunk chunk, void *context)
{
  Bbpgd        *d = context;
  const double *lower = d->feasible.lower, *upper = d->feasible.upper, *weight = d->feasible.weight;
  const double *x = d->x, *step = d->step, *gradient = d->gradient, *last_gradient = d->last_gradient;
  double        ss = 0, sy = 0, yy = 0, residual = 0;

#pragma omp simd reduction(+ : ss, sy, yy) reduction(max : residual)
  for (int i = chunk.begin; i < chunk.end; i++) {
    const double change = step[i] != 0 ? gradient[i] - last_gradient[i] : 0;

    ss += step[i] * step[i], sy += step[i] * change, yy += change * change;
    residual = Max(residual, weight[i] * fabs(ProjectedGradient(x[i], gradient[i], lower[i], upper[i])));
  }
  d->parts[chunk.index] = (Totals){{ss, sy, yy}, {residual}};
}

static PetscErrorCode Pass(Tao tao, Bbpgd *d, bool stepping)
{
  PetscFunctionBegin;
  PetscCall(VecGetArray(tao->solution, &d->x));
  PetscCall(VecGetArrayRead(tao->gradient, &d->gradient));
  ForChunks(d->feasible.count, d->feasible.chunks, stepping ? StepChunk : MeasureChunk, d);
  if (stepping) ProjectCones(d);

  PetscCall(VecRestoreArrayRead(tao->gradient, &d->gradient));
  PetscCall(VecRestoreArray(tao->solution, &d->x));
  PetscCall(PetscLogFlops((stepping ? 3.0 : 8.0) * d->feasible.count));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The first step has no curvature to go by. It moves no unknown by much more than 1, and its length is at most 1/2,
   which suits a unit diagonal. */
static double NextLength(const Totals *totals, PetscInt iteration, double length)
{
  const double *sum = totals->sum;

  if (iteration == 0) return 1 / Max(totals->max[0], 2);
  /* No curvature along the step: go further until a bound is met. */
  if (!(sum[STEP_CHANGE] > 0)) return Min(2 * length, MAX_STEP_LENGTH);
  return iteration % 2 ? sum[STEP_STEP] / sum[STEP_CHANGE] : sum[STEP_CHANGE] / sum[CHANGE_CHANGE];
}

/* Fixed limits make a convex problem, which this type can solve. */
static PetscErrorCode RefuseCoulomb(Tao tao, const Feasible *feasible)
{
  const MPI_Comm comm = PetscObjectComm((PetscObject)tao);
  bool           coulomb = false;

  PetscFunctionBegin;
  if (!feasible->vecs[FEASIBLE_COULOMB]) PetscFunctionReturn(PETSC_SUCCESS);
  for (int i = 0; i < feasible->count; i++) coulomb = coulomb || (feasible->cones[i] > 0 && feasible->coulomb[i] != 0);
  PetscCall(AllreduceOr(comm, &coulomb));
  PetscCheck(!coulomb, comm, PETSC_ERR_SUP, TAOBBPGD " cannot solve Coulomb's law; use " TAOPGS " or " TAOAPGD);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TaoSolve_BBPGD(Tao tao)
{
  Bbpgd  d = {0};
  Totals totals;
  double objective;

  PetscFunctionBegin;
  PetscCall(FeasibleGet(tao, &d.feasible));
  PetscCall(RefuseCoulomb(tao, &d.feasible));
  PetscCall(PetscCalloc2(d.feasible.count, &d.step, d.feasible.count, &d.last_gradient));
  /* A step along a zero gradient only projects the initial guess on the cones. */
  PetscCall(VecSet(tao->gradient, 0));
  PetscCall(Pass(tao, &d, true));
  for (;; tao->niter++) {
    PetscCall(TaoEvaluate(tao, tao->solution, &objective, tao->gradient));
    PetscCall(Pass(tao, &d, false));
    PetscCall(TotalsReduce(PetscObjectComm((PetscObject)tao), d.feasible.chunks, d.parts, &totals));
    /* MeasureChunk() knows only bounds, so its residual is wrong for cones. */
    if (d.feasible.vecs[FEASIBLE_CONES])
      PetscCall(FeasibleResidual(&d.feasible, tao->solution, tao->gradient, &totals.max[0]));
    d.length = NextLength(&totals, tao->niter, d.length);
    PetscCall(TaoReportIteration(tao, objective, totals.max[0], d.length));
    PetscCall(TaoCallUpdate(tao, &d.feasible, &objective, &(bool){false}));
    if (tao->reason != TAO_CONTINUE_ITERATING) break;
    PetscCall(Pass(tao, &d, true));
  }
  PetscCall(PetscFree2(d.step, d.last_gradient));
  PetscCall(FeasibleRestore(&d.feasible));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*MC
  TAOBBPGD - Projected gradient descent with the two Barzilai-Borwein step lengths in turn

  Minimises a smooth convex function subject to bounds and friction cones, but cannot solve Coulomb's law. It needs the
  objective and its gradient. There is no line search, so the objective may rise in some iterations.

  Options Database Keys:
+ -tao_type bbpgd  - selects this type
. -tao_gatol <tol> - the tolerance on the residual, which is the largest entry of the projected gradient
- -tao_max_it <n>  - the largest number of steps

  Level: intermediate

.seealso: `Tao`, `TaoSetType()`, `ReLCPInitializePackage()`, `ReLCPTaoSetCones()`, `TAOAPGD`, `TAOPROJCG`
M*/
PetscErrorCode TaoCreate_BBPGD(Tao tao)
{
  PetscFunctionBegin;
  tao->ops->setup = TaoSetUpGradient;
  tao->ops->solve = TaoSolve_BBPGD;
  tao->ops->computedual = TaoComputeBoundMultipliers;
  PetscFunctionReturn(PETSC_SUCCESS);
}
