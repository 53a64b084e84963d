/* The Tao type projcg: projected conjugate gradients, with one Hessian product per iteration.

   The usual methods project after the step, and then need a second product for the new gradient, and a restart. This
   one predicts the step length from the last one, and clips the direction beforehand so that such a step ends on the
   bounds. Many unknowns can thus become active at once, the gradient follows by recurrence, and the free unknowns stay
   conjugate. Active unknowns are released only when their gradient is large enough beside that of the free ones, as in
   Dostal's proportioning test. */
#include "tao/taotypes.h"

static const double release_ratio = 0.3; /* of the projected gradient's norm on active unknowns to that on free ones */
static const double zero_curvature = 1e-15; /* below this fraction of the largest, curvature is rounding error */
static const double max_distance = 1e200;   /* to a bound; an open one would give subnormal quotients, which are slow */
static const double unbounded_step = 1e-100; /* an inverse step length below this comes from open bounds alone */
static const double ray_length = 1e6;        /* in sizes of the solution: enough for the ray to dominate it */
static const double snap_tolerance = 1e-12;  /* of a move: one that should end on a bound may miss it by rounding */
enum { REFRESH_INTERVAL = 1000 };            /* iterations between exact gradients, since the recurrence drifts */

enum { SLOPE, LENGTH, CURVATURE };                               /* sums along a direction */
enum { FREE_SQUARE, BOUND_SQUARE, FREE_PRODUCT, BOUND_PRODUCT }; /* sums after a step */

typedef struct {
  Feasible feasible;
  double  *x, *gradient, *direction, *product; /* product = Hessian * direction */
  double   release;                            /* 1 if active unknowns may leave their bounds, or else 0 */
  double   momentum;                           /* the beta of CG */
  double   predicted, step;                    /* step lengths */
  Totals   parts[MAX_CHUNKS];
} ProjCG;

/* max[0] is the inverse of the longest feasible step. */
RELCP_CLONES
static void DirectionChunk(Chunk chunk, void *context)
{
  ProjCG       *s = context;
  const double *x = s->x, *gradient = s->gradient, *lower = s->feasible.lower, *upper = s->feasible.upper;
  const double  release = s->release, momentum = s->momentum, per_step = 1 / s->predicted;
  double       *direction = s->direction, slope = 0, length = 0, blocking = 0;

#pragma omp simd reduction(+ : slope, length) reduction(max : blocking)
  for (int i = chunk.begin; i < chunk.end; i++) {
    const double below = x[i] - lower[i], above = upper[i] - x[i];
    const double wanted = Min(below, above) > 0 ? momentum * direction[i] - gradient[i] : -release * gradient[i];
    const double p = Clamp(wanted, -below * per_step, above * per_step);

    direction[i] = p;
    slope += p * gradient[i], length += p * p;
    blocking = Max(blocking, fabs(p) / Clamp(p < 0 ? below : above, DBL_MIN, max_distance));
  }
  s->parts[chunk.index] = (Totals){{slope, length}, {blocking}};
}

RELCP_CLONES
static void CurvatureChunk(Chunk chunk, void *context)
{
  ProjCG       *s = context;
  const double *direction = s->direction, *product = s->product;
  double        curvature = 0;

#pragma omp simd reduction(+ : curvature)
  for (int i = chunk.begin; i < chunk.end; i++) curvature += direction[i] * product[i];
  s->parts[chunk.index].sum[CURVATURE] = curvature;
}

/* max[0] is the residual. */
RELCP_CLONES
static void StepChunk(Chunk chunk, void *context)
{
  ProjCG       *s = context;
  const double *direction = s->direction, *product = s->product, step = s->step;
  const double *lower = s->feasible.lower, *upper = s->feasible.upper, *weight = s->feasible.weight;
  double       *x = s->x, *gradient = s->gradient, ff = 0, bb = 0, fq = 0, bq = 0, residual = 0;

#pragma omp simd reduction(+ : ff, bb, fq, bq) reduction(max : residual)
  for (int i = chunk.begin; i < chunk.end; i++) {
    const double move = step * direction[i], moved = x[i] + move, g = gradient[i] + step * product[i];
    const double past = moved + snap_tolerance * move, snapped = past >= upper[i] ? upper[i] : moved,
                 y = past <= lower[i] ? lower[i] : snapped;
    const double projected = ProjectedGradient(y, g, lower[i], upper[i]);
    const double free = Min(y - lower[i], upper[i] - y) > 0 ? g : 0, bound = projected - free;

    x[i] = y, gradient[i] = g;
    ff += free * free, bb += bound * bound, fq += free * product[i], bq += bound * product[i];
    residual = Max(residual, weight[i] * fabs(projected));
  }
  s->parts[chunk.index] = (Totals){{ff, bb, fq, bq}, {residual}};
}

static PetscErrorCode Pass(Tao tao, ProjCG *s, ChunkFn *work)
{
  Vec      vecs[] = {tao->solution, tao->gradient, tao->stepdirection, tao->data};
  double **arrays[] = {&s->x, &s->gradient, &s->direction, &s->product};

  PetscFunctionBegin;
  for (int k = 0; k < 4; k++) PetscCall(VecGetArray(vecs[k], arrays[k]));
  ForChunks(s->feasible.count, s->feasible.chunks, work, s);
  for (int k = 0; k < 4; k++) PetscCall(VecRestoreArray(vecs[k], arrays[k]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TakeStep(Tao tao, ProjCG *s, Totals *after)
{
  PetscFunctionBegin;
  PetscCall(Pass(tao, s, StepChunk));
  PetscCall(TotalsReduce(PetscObjectComm((PetscObject)tao), s->feasible.chunks, s->parts, after));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Finds a new direction, and the best feasible step along it. Sets `curvature` to 0 if CG has to restart. */
static PetscErrorCode FindStep(Tao tao, ProjCG *s, double *max_curvature, double *objective, double *curvature)
{
  Totals along;

  PetscFunctionBegin;
  PetscCall(Pass(tao, s, DirectionChunk));
  PetscCall(MatMult(tao->hessian, tao->stepdirection, tao->data));
  PetscCall(Pass(tao, s, CurvatureChunk));
  PetscCall(TotalsReduce(PetscObjectComm((PetscObject)tao), s->feasible.chunks, s->parts, &along));
  PetscCall(PetscLogFlops(28.0 * s->feasible.count));
  const double slope = along.sum[SLOPE], longest = along.max[0] > unbounded_step ? 1 / along.max[0] : INFINITY;

  *curvature = s->step = 0;
  if (!(slope < 0)) {
    if (s->momentum == 0) tao->reason = TAO_DIVERGED_LS_FAILURE;
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  *max_curvature = Max(*max_curvature, along.sum[CURVATURE] / along.sum[LENGTH]);
  if (along.sum[CURVATURE] > zero_curvature * *max_curvature * along.sum[LENGTH]) *curvature = along.sum[CURVATURE];
  const double best = *curvature > 0 ? -slope / *curvature : INFINITY;

  if (Min(best, longest) == INFINITY) tao->reason = TAO_DIVERGED_UNBOUNDED;
  else s->step = Min(best, longest);
  s->predicted = Min(best, 2 * s->predicted);
  *objective += s->step * (slope + s->step * *curvature / 2);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Moves the solution far along a direction in which the objective has no bound, so that it shows that direction. */
static PetscErrorCode FollowRay(Tao tao)
{
  double size, length;

  PetscFunctionBegin;
  PetscCall(VecNorm(tao->solution, NORM_INFINITY, &size));
  PetscCall(VecNorm(tao->stepdirection, NORM_INFINITY, &length));
  PetscCall(VecAXPY(tao->solution, ray_length * (1 + size) / length, tao->stepdirection));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TaoSolve_ProjCG(Tao tao)
{
  ProjCG s = {0};
  Totals after;
  double objective = 0, curvature = 0, max_curvature;
  bool   changed;

  PetscFunctionBegin;
  PetscCall(FeasibleGet(tao, &s.feasible));
  PetscCheck(tao->hessian && !s.feasible.vecs[FEASIBLE_CONES], PetscObjectComm((PetscObject)tao), PETSC_ERR_SUP,
             TAOPROJCG " needs a Hessian, and takes no cones");
  PetscCall(TaoPrepareHessian(tao));
  PetscCall(TaoEstimateStiffness(tao, tao->data, &max_curvature));
  PetscCall(VecSet(tao->stepdirection, 0));
  PetscCall(VecSet(tao->data, 0));
  s.predicted = max_curvature > 0 ? 0.5 / max_curvature : 1;
  PetscCall(TaoEvaluate(tao, tao->solution, &objective, tao->gradient));
  for (;;) {
    PetscCall(TakeStep(tao, &s, &after));
    /* The rounding of the recurrences would hide whether the update function changes anything. */
    if (tao->ops->update) PetscCall(TaoEvaluate(tao, tao->solution, &objective, tao->gradient));
    PetscCall(TaoReportIteration(tao, objective, isnan(after.sum[FREE_SQUARE]) ? NAN : after.max[0], s.step));
    PetscCall(TaoCallUpdate(tao, &s.feasible, &objective, &changed));
    if (tao->reason != TAO_CONTINUE_ITERATING) break;
    if (changed) {
      PetscCall(TaoPrepareHessian(tao));
      /* A step of no length gives the sums at the present point. */
      s.step = curvature = 0;
      PetscCall(TakeStep(tao, &s, &after));
    }
    if (++tao->niter % REFRESH_INTERVAL == 0) PetscCall(TaoEvaluate(tao, tao->solution, &objective, tao->gradient));
    s.release = after.sum[BOUND_SQUARE] >= release_ratio * release_ratio * after.sum[FREE_SQUARE];
    s.momentum = curvature > 0 ? Max(0, after.sum[FREE_PRODUCT] + s.release * after.sum[BOUND_PRODUCT]) / curvature : 0;
    PetscCall(FindStep(tao, &s, &max_curvature, &objective, &curvature));
    if (tao->reason == TAO_DIVERGED_UNBOUNDED) PetscCall(FollowRay(tao));
    if (tao->reason != TAO_CONTINUE_ITERATING) break;
  }
  PetscCall(FeasibleRestore(&s.feasible));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The type's only data is the Vec for the Hessian times the direction. */
static PetscErrorCode TaoSetUp_ProjCG(Tao tao)
{
  PetscFunctionBegin;
  PetscCall(TaoSetUpGradient(tao));
  if (!tao->stepdirection) PetscCall(VecDuplicate(tao->solution, &tao->stepdirection));
  if (!tao->data) PetscCall(VecDuplicate(tao->solution, (Vec *)&tao->data));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TaoDestroy_ProjCG(Tao tao)
{
  PetscFunctionBegin;
  PetscCall(VecDestroy((Vec *)&tao->data));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*MC
  TAOPROJCG - Projected conjugate gradients, with one Hessian product per iteration

  Minimises a convex quadratic subject to bounds, and takes no cones. It needs the objective, its gradient and a Hessian
  with `MatMult()`. There is no preconditioner, so scale the problem to a roughly constant diagonal.

  Options Database Keys:
+ -tao_type projcg - selects this type
. -tao_gatol <tol> - the tolerance on the residual, which is the largest entry of the projected gradient
- -tao_max_it <n>  - the largest number of iterations

  Level: intermediate

  Note:
  If the objective is unbounded below, the solve ends with `TAO_DIVERGED_USER`.

.seealso: `Tao`, `TaoSetType()`, `ReLCPInitializePackage()`, `TAOAPGD`, `TAOINTERIOR`, `TAOGPCG`
M*/
PetscErrorCode TaoCreate_ProjCG(Tao tao)
{
  PetscFunctionBegin;
  tao->data = NULL;
  tao->ops->setup = TaoSetUp_ProjCG;
  tao->ops->solve = TaoSolve_ProjCG;
  tao->ops->computedual = TaoComputeBoundMultipliers;
  tao->ops->destroy = TaoDestroy_ProjCG;
  PetscFunctionReturn(PETSC_SUCCESS);
}
