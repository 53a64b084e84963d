/* Projected conjugate gradients for a convex quadratic, at one product with the Hessian per iteration.

   The usual methods project after the step, and then pay a second product for the new gradient and restart. This one
   predicts the step length from the last one, and bends the direction beforehand so that such a step ends on the
   bounds. Many unknowns can so reach their bounds at once, the gradient follows by recurrence, and the conjugacy of the
   rest is kept. Unknowns leave their bounds only when their gradients matter beside those of the free ones. */
#include <relcp/private/taotypes.h>

static const double release_ratio = 0.3; /* of the gradient's norm on the bounds to that on the free unknowns */
static const double flat = 1e-15;        /* curvature below this share of the largest is rounding */
enum { REFRESH_INTERVAL = 1000 };        /* iterations between gradients from the callback */

enum { SLOPE, LENGTH, CURVATURE };                           /* sums along a direction */
enum { FREE_SQUARE, BOUND_SQUARE, FREE_IMAGE, BOUND_IMAGE }; /* sums after a step */

typedef struct {
  Feasible feasible;
  double  *x, *gradient, *direction, *image; /* image = Hessian * direction */
  double   release, momentum, predicted, step;
  Totals   parts[MAX_CHUNKS];
} Search;

/* max[0] is the inverse of the longest feasible step. */
RELCP_CLONES
static void DirectionChunk(Chunk chunk, void *context)
{
  Search       *s = context;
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
    /* The cap keeps an open bound from giving subnormal numbers, which are slow. */
    blocking = Max(blocking, fabs(p) / Clamp(p < 0 ? below : above, DBL_MIN, 1e200));
  }
  s->parts[chunk.index] = (Totals){{slope, length}, {blocking}};
}

RELCP_CLONES
static void CurvatureChunk(Chunk chunk, void *context)
{
  Search       *s = context;
  const double *direction = s->direction, *image = s->image;
  double        curvature = 0;

#pragma omp simd reduction(+ : curvature)
  for (int i = chunk.begin; i < chunk.end; i++) curvature += direction[i] * image[i];
  s->parts[chunk.index].sum[CURVATURE] = curvature;
}

/* max[0] is the residual. */
RELCP_CLONES
static void StepChunk(Chunk chunk, void *context)
{
  Search       *s = context;
  const double *direction = s->direction, *image = s->image, step = s->step;
  const double *lower = s->feasible.lower, *upper = s->feasible.upper, *weight = s->feasible.weight;
  double       *x = s->x, *gradient = s->gradient, ff = 0, bb = 0, fq = 0, bq = 0, residual = 0;

#pragma omp simd reduction(+ : ff, bb, fq, bq) reduction(max : residual)
  for (int i = chunk.begin; i < chunk.end; i++) {
    const double move = step * direction[i], moved = x[i] + move, g = gradient[i] + step * image[i];
    /* A step that was meant to end on a bound may miss it by rounding. */
    const double past = moved + 1e-12 * move, snapped = past >= upper[i] ? upper[i] : moved,
                 y = past <= lower[i] ? lower[i] : snapped;
    const double projected = ProjectedGradient(y, g, lower[i], upper[i]);
    const double free = Min(y - lower[i], upper[i] - y) > 0 ? g : 0, bound = projected - free;

    x[i] = y, gradient[i] = g;
    ff += free * free, bb += bound * bound, fq += free * image[i], bq += bound * image[i];
    residual = Max(residual, weight[i] * fabs(projected));
  }
  s->parts[chunk.index] = (Totals){{ff, bb, fq, bq}, {residual}};
}

static PetscErrorCode Pass(Tao tao, Search *s, ChunkFn *work)
{
  Vec      vecs[] = {tao->solution, tao->gradient, tao->stepdirection, tao->data};
  double **arrays[] = {&s->x, &s->gradient, &s->direction, &s->image};

  PetscFunctionBegin;
  for (int k = 0; k < 4; k++) PetscCall(VecGetArray(vecs[k], arrays[k]));
  ForChunks(s->feasible.count, s->feasible.chunks, work, s);
  for (int k = 0; k < 4; k++) PetscCall(VecRestoreArray(vecs[k], arrays[k]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Takes the best feasible step along a new direction. Sets `curvature` to 0 if the next direction has to start afresh.
 */
static PetscErrorCode Advance(Tao tao, Search *s, double *stiffest, double *objective, double *curvature)
{
  Totals along;

  PetscFunctionBegin;
  PetscCall(Pass(tao, s, DirectionChunk));
  PetscCall(MatMult(tao->hessian, tao->stepdirection, tao->data));
  PetscCall(Pass(tao, s, CurvatureChunk));
  PetscCall(TotalsReduce(PetscObjectComm((PetscObject)tao), s->feasible.chunks, s->parts, &along));
  PetscCall(PetscLogFlops(28.0 * s->feasible.count));
  const double slope = along.sum[SLOPE], longest = along.max[0] > 1e-100 ? 1 / along.max[0] : INFINITY;

  *curvature = s->step = 0;
  if (!(slope < 0)) {
    if (s->momentum == 0) tao->reason = TAO_DIVERGED_LS_FAILURE;
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  *stiffest = Max(*stiffest, along.sum[CURVATURE] / along.sum[LENGTH]);
  if (along.sum[CURVATURE] > flat * *stiffest * along.sum[LENGTH]) *curvature = along.sum[CURVATURE];
  const double best = *curvature > 0 ? -slope / *curvature : INFINITY;

  if (Min(best, longest) == INFINITY) tao->reason = TAO_DIVERGED_UNBOUNDED;
  else s->step = Min(best, longest);
  s->predicted = Min(best, 2 * s->predicted);
  *objective += s->step * (slope + s->step * *curvature / 2);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TaoSolve_ProjCG(Tao tao)
{
  Search s = {0};
  Totals after;
  double objective = 0, curvature = 0, stiffest;

  PetscFunctionBegin;
  PetscCall(FeasibleGet(tao, &s.feasible));
  PetscCheck(tao->hessian && !s.feasible.vecs[FEASIBLE_CONES], PetscObjectComm((PetscObject)tao), PETSC_ERR_SUP,
             TAOPROJCG " needs a Hessian, and takes no cones");
  PetscCall(TaoPrepareHessian(tao));
  PetscCall(TaoEstimateStiffness(tao, tao->data, &stiffest));
  PetscCall(VecSet(tao->stepdirection, 0));
  PetscCall(VecSet(tao->data, 0));
  s.predicted = stiffest > 0 ? 0.5 / stiffest : 1;
  PetscCall(TaoEvaluate(tao, tao->solution, &objective, tao->gradient));
  for (;;) {
    PetscCall(Pass(tao, &s, StepChunk));
    PetscCall(TotalsReduce(PetscObjectComm((PetscObject)tao), s.feasible.chunks, s.parts, &after));
    PetscCall(TaoReportIteration(tao, objective, isnan(after.sum[FREE_SQUARE]) ? NAN : after.max[0], s.step));
    if (tao->reason != TAO_CONTINUE_ITERATING) break;
    if (++tao->niter % REFRESH_INTERVAL == 0) PetscCall(TaoEvaluate(tao, tao->solution, &objective, tao->gradient));
    s.release = after.sum[BOUND_SQUARE] >= release_ratio * release_ratio * after.sum[FREE_SQUARE];
    s.momentum = curvature > 0 ? Max(0, after.sum[FREE_IMAGE] + s.release * after.sum[BOUND_IMAGE]) / curvature : 0;
    PetscCall(Advance(tao, &s, &stiffest, &objective, &curvature));
    if (tao->reason != TAO_CONTINUE_ITERATING) break;
  }
  PetscCall(FeasibleRestore(&s.feasible));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The type's only data is the Vec for the Hessian's image of the direction. */
static PetscErrorCode TaoSetUp_ProjCG(Tao tao)
{
  PetscFunctionBegin;
  if (!tao->gradient) PetscCall(VecDuplicate(tao->solution, &tao->gradient));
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

PetscErrorCode TaoCreate_ProjCG(Tao tao)
{
  PetscFunctionBegin;
  tao->data = NULL;
  tao->ops->setup = TaoSetUp_ProjCG;
  tao->ops->solve = TaoSolve_ProjCG;
  tao->ops->destroy = TaoDestroy_ProjCG;
  PetscFunctionReturn(PETSC_SUCCESS);
}
