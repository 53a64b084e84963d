/* Projected gradient descent with the two Barzilai-Borwein step lengths in turn, and no line search. */
#include <relcp/private/taotypes.h>

enum { STEP_STEP, STEP_CHANGE, CHANGE_CHANGE };

typedef struct {
  Feasible      feasible;
  double        length, *x, *last_gradient, *step;
  const double *gradient;
  Totals        parts[MAX_CHUNKS];
} Descent;

RELCP_CLONES
static void StepChunk(Chunk chunk, void *context)
{
  const Descent *d = context;
  const double  *lower = d->feasible.lower, *upper = d->feasible.upper, *gradient = d->gradient, length = d->length;
  double        *x = d->x, *step = d->step, *last_gradient = d->last_gradient;

#pragma omp simd
  for (int i = chunk.begin; i < chunk.end; i++) {
    const double moved = Clamp(x[i] - length * gradient[i], lower[i], upper[i]);

    step[i] = moved - x[i];
    x[i] = moved;
    last_gradient[i] = gradient[i];
  }
}

static void ProjectCones(const Descent *d)
{
  for (int i = 0; d->feasible.cones && i < d->feasible.count; i++) {
    if (d->feasible.cones[i] < 0) continue;
    AddScaled(d->step + i, -1, d->x + i, d->step + i);
    ConeProject(d->feasible.cones[i], d->x + i);
    AddScaled(d->step + i, 1, d->x + i, d->step + i);
  }
}

RELCP_CLONES
static void MeasureChunk(Chunk chunk, void *context)
{
  Descent      *d = context;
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

static PetscErrorCode Pass(Tao tao, Descent *d, bool stepping)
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

static double NextLength(const Totals *totals, PetscInt iteration, double length)
{
  const double *sum = totals->sum;

  if (iteration == 0) return 1 / Max(totals->max[0], 2);
  /* No curvature along the step: go further until a bound is met. */
  if (!(sum[STEP_CHANGE] > 0)) return Min(2 * length, 1e30);
  return iteration % 2 ? sum[STEP_STEP] / sum[STEP_CHANGE] : sum[STEP_CHANGE] / sum[CHANGE_CHANGE];
}

static PetscErrorCode TaoSolve_BBPGD(Tao tao)
{
  Descent d = {0};
  Totals  totals;
  double  objective;

  PetscFunctionBegin;
  PetscCall(FeasibleGet(tao, &d.feasible));
  PetscCheck(!d.feasible.vecs[FEASIBLE_COULOMB], PetscObjectComm((PetscObject)tao), PETSC_ERR_SUP,
             TAOBBPGD " cannot solve Coulomb's law; use " TAOPGS " or " TAOAPGD);
  PetscCall(PetscCalloc2(d.feasible.count, &d.step, d.feasible.count, &d.last_gradient));
  /* A step of no length puts the start inside the cones. */
  PetscCall(VecSet(tao->gradient, 0));
  PetscCall(Pass(tao, &d, true));
  for (;; tao->niter++) {
    PetscCall(TaoEvaluate(tao, tao->solution, &objective, tao->gradient));
    PetscCall(Pass(tao, &d, false));
    PetscCall(TotalsReduce(PetscObjectComm((PetscObject)tao), d.feasible.chunks, d.parts, &totals));
    /* The residual that MeasureChunk() finds for the open bounds of cones does not apply. */
    if (d.feasible.vecs[FEASIBLE_CONES])
      PetscCall(FeasibleResidual(&d.feasible, tao->solution, tao->gradient, &totals.max[0]));
    d.length = NextLength(&totals, tao->niter, d.length);
    PetscCall(TaoReportIteration(tao, objective, totals.max[0], d.length));
    if (tao->reason != TAO_CONTINUE_ITERATING) break;
    PetscCall(Pass(tao, &d, true));
  }
  PetscCall(PetscFree2(d.step, d.last_gradient));
  PetscCall(FeasibleRestore(&d.feasible));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TaoCreate_BBPGD(Tao tao)
{
  PetscFunctionBegin;
  tao->ops->setup = TaoSetUpGradient;
  tao->ops->solve = TaoSolve_BBPGD;
  PetscFunctionReturn(PETSC_SUCCESS);
}
