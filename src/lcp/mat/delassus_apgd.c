/* The fused steps of apgd for the Delassus operator, across threads and ranks. */
#include "lcp/mat/apgd_operator.h"

/* A parallel row's force is rebuilt from a sum and a difference. Below this fraction of them it is rounding error. */
static const float cancellation = 4 * FLT_EPSILON;

/* A stretch keeps at least this share of its greatest mobility, so that its columns can be scaled up again. */
static const double least_mobility_share = 1e-12;

typedef struct {
  FusedApgdOps     base;
  const Delassus  *delassus;
  const Feasible  *feasible;
  ApgdSimdOperator op;
  /* Only with an objective term. */
  StretchesFn *get_stretches;
  void        *context;
  Stretches    stretches;
  float *roots, *factors; /* by body: the root of the share of the greatest mobility in the columns; a work array */
  /* The arguments of the threaded loops. */
  const double *x, *gradient;
  double       *out;
  ApgdSimdWork  work;
  ApgdSimdStep  step;
  Totals        parts[MAX_CHUNKS];
} PairApgd;

static void PassChunk(Chunk chunk, void *context)
{
  PairApgd *d = context;

  d->parts[chunk.index] = ApgdSimdPass(&d->op.threads[chunk.index], d->op.phase, d->work, d->step);
  ApgdSimdExport(&d->op.threads[chunk.index], !d->op.phase);
}

static void RebaseChunk(Chunk chunk, void *context)
{
  const PairApgd     *d = context;
  const ApgdSimdRows *simd = &d->op.threads[chunk.index];

  for (int k = 0; k < LANES * simd->groups; k++) {
    RowGroup *group = RowGroupAt(simd, k / LANES);
    const int l = k % LANES, r = simd->rows[k];

    if (r < 0) continue;
    if (k < LANES * simd->parallel_groups) {
      const int    sum = k & ~LANES, difference = k | LANES;
      const double first = d->gradient[simd->rows[sum]], second = d->gradient[simd->rows[difference]];

      group->gradient[l] = (float)((k == sum ? first + second : first - second) / simd->norms[k]);
      group->lower[l] = (float)(d->x[r] * simd->norms[difference]);
    } else {
      group->gradient[l] = (float)d->gradient[r];
      group->lower[l] = (float)Max(d->feasible->lower[r] - d->x[r], -FLT_MAX);
    }
    group->extrapolated[l] -= group->x[l];
    group->x[l] = 0;
  }
  ApgdSimdPass(simd, d->op.phase, APGD_SCATTER, d->step);
  ApgdSimdExport(simd, !d->op.phase);
}

static PetscErrorCode UpdateStretches(PairApgd *d)
{
  const Jacobian  *J = d->delassus->jacobian;
  const Stretches *s = &d->stretches;

  PetscFunctionBegin;
  PetscCall(d->get_stretches(d->context, false, &d->stretches));
  for (int i = 0; i < J->bodies->total; i++) {
    const double share = s->greatest_mobility[i] > 0 ? s->mobility[i] / s->greatest_mobility[i] : 1;
    const float  root = (float)sqrt(Clamp(share, least_mobility_share, 1));

    d->factors[i] = root / d->roots[i];
    d->roots[i] = root;
  }
  ApgdSimdOperatorScaleStretches(&d->op, &J->rows, d->factors);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Rebase(FusedApgdOps *base, const double x[], const double gradient[])
{
  PairApgd *d = (PairApgd *)base;

  PetscFunctionBegin;
  d->x = x, d->gradient = gradient;
  if (d->get_stretches) PetscCall(UpdateStretches(d));
  ForChunks(0, d->op.chunks, RebaseChunk, d);
  d->op.phase = !d->op.phase;
  PetscCall(ApgdSimdOperatorCombine(&d->op));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Step(FusedApgdOps *base, double momentum, Totals *totals)
{
  PairApgd *d = (PairApgd *)base;

  PetscFunctionBegin;
  d->work = totals ? APGD_STEP_AND_MEASURE : APGD_STEP;
  d->step = (ApgdSimdStep){.gain = (float)ApgdStableLength(d->step.momentum), .momentum = (float)momentum};
  ForChunks(0, d->op.chunks, PassChunk, d);
  d->op.phase = !d->op.phase;
  PetscCall(ApgdSimdOperatorCombine(&d->op));
  PetscCall(PetscLogFlops((d->op.width == NARROW ? 32.0 : 56.0) * d->feasible->count));
  if (!totals) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(TotalsReduce(d->delassus->jacobian->comm, d->op.chunks, d->parts, totals));
  totals->max[0] *= d->delassus->resolution;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void StoreChunk(Chunk chunk, void *context)
{
  const PairApgd     *d = context;
  const ApgdSimdRows *simd = &d->op.threads[chunk.index];
  const double       *lower = d->feasible->lower;

  for (int k = 0; k < LANES * simd->groups; k++) {
    const RowGroup *group = RowGroupAt(simd, k / LANES);
    const int       l = k % LANES, r = simd->rows[k];

    if (r < 0 || group->offset[l][0] >= d->op.width * simd->own) continue;
    if (k < LANES * simd->parallel_groups) {
      const int    sum = k & ~LANES, difference = k | LANES;
      const double from_sum = (double)RowGroupAt(simd, sum / LANES)->x[l] / simd->norms[sum];
      const double from_difference = (double)RowGroupAt(simd, difference / LANES)->x[l] / simd->norms[difference];
      const double x = d->out[r] + from_sum + (k == sum ? from_difference : -from_difference);

      d->out[r] = x > cancellation * (fabs(from_sum) + fabs(from_difference)) ? x : 0;
    } else d->out[r] = group->x[l] <= group->lower[l] ? lower[r] : Max(lower[r], d->out[r] + group->x[l]);
  }
}

static void Store(FusedApgdOps *base, double x[])
{
  ((PairApgd *)base)->out = x;
  ForChunks(0, ((PairApgd *)base)->op.chunks, StoreChunk, base);
}

static PetscErrorCode Destroy(FusedApgdOps *base)
{
  PetscFunctionBegin;
  PetscCall(ApgdSimdOperatorDestroy(&((PairApgd *)base)->op));
  PetscCall(PetscFree2(((PairApgd *)base)->roots, ((PairApgd *)base)->factors));
  PetscCall(PetscFree(base));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DelassusCreateStretchingApgd(const Delassus *delassus, StretchesFn *stretches, void *context,
                                            const Feasible *feasible, FusedApgdOps **fused)
{
  const int total = delassus->jacobian->bodies->total;
  PairApgd *d;

  PetscFunctionBegin;
  PetscCall(PetscNew(&d));
  *d = (PairApgd){.base = {Rebase, Step, Store, Destroy},
                  .delassus = delassus,
                  .feasible = feasible,
                  .get_stretches = stretches,
                  .context = context};
  if (stretches) {
    PetscCall(stretches(context, true, &d->stretches));
    PetscCall(PetscMalloc2(total + 1, &d->roots, total + 1, &d->factors));
    for (int i = 0; i < total; i++) d->roots[i] = 1;
  }
  PetscCall(ApgdSimdOperatorCreate(delassus, feasible->weight, stretches ? &d->stretches : NULL, &d->op));
  *fused = &d->base;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DelassusCreateFusedApgd(Mat A, const Feasible *feasible, FusedApgdOps **fused)
{
  const Delassus *delassus;

  PetscFunctionBegin;
  PetscCall(MatShellGetContext(A, &delassus));
  PetscCall(DelassusCreateStretchingApgd(delassus, NULL, NULL, feasible, fused));
  PetscFunctionReturn(PETSC_SUCCESS);
}
