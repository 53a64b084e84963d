/* Nesterov's accelerated projected gradient for convex quadratics, with a backtracked step and adaptive restarts.

   The gradient is linear, so at the extrapolated point it is a combination of the last two. A step thus costs one
   evaluation, two passes over the vectors and one reduction. The objective's value decides nothing.

   Coulomb's law is the cone problem with mu times the slip added to each normal gradient. That slip is a running mean
   over the iterates, because momentum makes the latest one swing and the iteration may then never settle. */
#include <relcp/private/descender.h>

/* The first length suits a unit diagonal. Faster growth costs more in backtracking than it gains. */
static const double first_length = 0.5, growth = 1.02, backtrack = 0.8, slip_share = 0.3;

/* The step from the extrapolated point times itself, the gradient's change, and the move from the last iterate. */
enum { STEP_STEP, STEP_CHANGE, STEP_MOVE };

typedef struct {
  double *x, *gradient;
} Point;

/* The last two iterates. Chunks take a copy, which the compiler knows that their stores leave alone. */
typedef struct {
  Point  last, before;
  double length, momentum;
} Stride;

typedef struct {
  Feasible feasible;
  Stride   stride;
  Point    trial;  /* the Tao's vectors */
  bool     retry;  /* the trial point was rejected, so the next step does not make it the last iterate */
  double  *slips;  /* of the cone that starts at i, at i / 3 */
  double   share;  /* of the last iterate in them */
  bool     tested; /* some length has been too long */
  Totals   parts[MAX_CHUNKS];
} Descent;

static inline double Ahead(double last, double before, double momentum)
{
  return last + momentum * (last - before);
}

/* Saves an entry of the last iterate, and steps from it without projecting. */
static inline double Advance(const Stride *s, Point from, int i)
{
  const double x = from.x[i], gradient = from.gradient[i];

  s->last.x[i] = x, s->last.gradient[i] = gradient;
  return Ahead(x, s->before.x[i], s->momentum) - s->length * Ahead(gradient, s->before.gradient[i], s->momentum);
}

RELCP_CLONES
static void StepChunk(Chunk range, void *context)
{
  const Descent *d = context;
  const Feasible f = d->feasible;
  const Chunk    chunk = FeasibleAlign(&d->feasible, range);
  const Stride   s = d->stride;
  const Point    from = d->retry ? s.last : d->trial;
  const double   share = d->retry ? 0 : d->share;
  double        *x = d->trial.x;

  if (!f.cones) {
#pragma omp simd
    for (int i = chunk.begin; i < chunk.end; i++) x[i] = Clamp(Advance(&s, from, i), f.lower[i], f.upper[i]);
    return;
  }
  for (int i = chunk.begin; i < chunk.end; i += FeasibleBlockSize(&f, i)) {
    if (FeasibleBlockSize(&f, i) == 1) {
      x[i] = Clamp(Advance(&s, from, i), f.lower[i], f.upper[i]);
      continue;
    }
    double moved[3] = {Advance(&s, from, i), Advance(&s, from, i + 1), Advance(&s, from, i + 2)};

    if (f.coulomb && f.coulomb[i] != 0) {
      const double *g = from.gradient + i;
      double       *slip = &d->slips[i / 3];

      *slip += share * (sqrt(g[1] * g[1] + g[2] * g[2]) - *slip);
      moved[0] -= s.length * f.cones[i] * *slip;
    }
    ConeProject(f.cones[i], moved);
    Copy(moved, x + i);
  }
}

static inline void Tally(const Stride *s, Point trial, int i, double *ss, double *sc, double *sm)
{
  const double step = trial.x[i] - Ahead(s->last.x[i], s->before.x[i], s->momentum);

  *ss += step * step;
  *sc += step * (trial.gradient[i] - Ahead(s->last.gradient[i], s->before.gradient[i], s->momentum));
  *sm += step * (trial.x[i] - s->last.x[i]);
}

static inline double BoundResidual(const Feasible *f, Point trial, int i)
{
  return f->weight[i] * fabs(ProjectedGradient(trial.x[i], trial.gradient[i], f->lower[i], f->upper[i]));
}

/* Finds the residual of FeasibleResidual() in the same pass as the sums. */
RELCP_CLONES
static void MeasureChunk(Chunk range, void *context)
{
  Descent       *d = context;
  const Feasible f = d->feasible;
  const Chunk    chunk = FeasibleAlign(&d->feasible, range);
  const Stride   s = d->stride;
  const Point    trial = d->trial;
  double         ss = 0, sc = 0, sm = 0, residual = 0;

  if (!f.cones) {
#pragma omp simd reduction(+ : ss, sc, sm) reduction(max : residual)
    for (int i = chunk.begin; i < chunk.end; i++) {
      Tally(&s, trial, i, &ss, &sc, &sm);
      residual = Max(residual, BoundResidual(&f, trial, i));
    }
  }
  for (int i = chunk.begin; f.cones && i < chunk.end; i += FeasibleBlockSize(&f, i)) {
    const bool cone = FeasibleBlockSize(&f, i) == 3, coulomb = cone && f.coulomb && f.coulomb[i] != 0;

    for (int k = 0; k < (cone ? 3 : 1); k++) Tally(&s, trial, i + k, &ss, &sc, &sm);
    residual = Max(residual, cone ? ConeResidual(f.cones[i], coulomb, trial.x + i, trial.gradient + i, f.weight + i)
                                  : BoundResidual(&f, trial, i));
  }
  d->parts[chunk.index] = (Totals){{ss, sc, sm}, {isfinite(ss + sc) ? residual : INFINITY}};
}

static void ProjectChunk(Chunk range, void *context)
{
  const Descent  *d = context;
  const Feasible *f = &d->feasible;
  const Chunk     chunk = FeasibleAlign(f, range);

  for (int i = chunk.begin; f->cones && i < chunk.end; i += FeasibleBlockSize(f, i))
    if (FeasibleBlockSize(f, i) == 3) ConeProject(f->cones[i], d->trial.x + i);
}

static PetscErrorCode Pass(Tao tao, Descent *d, ChunkFn *work)
{
  PetscFunctionBegin;
  PetscCall(VecGetArray(tao->solution, &d->trial.x));
  PetscCall(VecGetArray(tao->gradient, &d->trial.gradient));
  ForChunks(d->feasible.count, d->feasible.chunks, work, d);
  PetscCall(VecRestoreArray(tao->gradient, &d->trial.gradient));
  PetscCall(VecRestoreArray(tao->solution, &d->trial.x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Shortens the step until its length is at most the inverse of the curvature along it. */
static PetscErrorCode Step(Tao tao, Descent *d, double *objective, Totals *totals)
{
  Stride       *s = &d->stride;
  const Point   spare = s->before;
  const double *sum = totals->sum;

  PetscFunctionBegin;
  s->before = s->last, s->last = spare;
  do {
    PetscCall(Pass(tao, d, StepChunk));
    PetscCall(TaoEvaluate(tao, tao->solution, objective, tao->gradient));
    PetscCall(Pass(tao, d, MeasureChunk));
    PetscCall(PetscLogFlops(26.0 * d->feasible.count));
    PetscCall(TotalsReduce(PetscObjectComm((PetscObject)tao), d->feasible.chunks, d->parts, totals));
    d->retry = isfinite(totals->max[0]) && s->length * sum[STEP_CHANGE] > sum[STEP_STEP];
    if (d->retry) s->length = backtrack * sum[STEP_STEP] / sum[STEP_CHANGE], d->tested = true;
  } while (d->retry);
  /* A Hessian of another scale may need a far longer step than the first. */
  const bool timid = !d->tested && 10 * s->length * sum[STEP_CHANGE] < sum[STEP_STEP];

  s->length = Min((timid ? 2 : growth) * s->length, 1e30);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Iterate(Tao tao, Descent *d)
{
  const int count = d->feasible.count;
  Totals    totals;
  Point     a, b;
  double    objective, run = 0; /* steps since the momentum was last dropped */

  PetscFunctionBegin;
  PetscCall(PetscCalloc5(count, &a.x, count, &a.gradient, count, &b.x, count, &b.gradient, count / 3, &d->slips));
  d->stride = (Stride){.last = a, .before = b, .length = first_length};
  while (tao->reason == TAO_CONTINUE_ITERATING) {
    d->stride.momentum = run / (run + 3);
    PetscCall(Step(tao, d, &objective, &totals));
    /* The momentum carried the iterate uphill if the step opposes the whole move. */
    run = totals.sum[STEP_MOVE] < 0 ? 0 : run + 1;
    d->share = slip_share;
    tao->niter++;
    PetscCall(TaoReportIteration(tao, objective, totals.max[0], d->stride.length));
  }
  PetscCall(PetscFree5(a.x, a.gradient, b.x, b.gradient, d->slips));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TaoSolve_APGD(Tao tao)
{
  Descent            d = {.share = 1};
  DescenderCreateFn *create = NULL;
  double             objective, residual;

  PetscFunctionBegin;
  PetscCall(FeasibleGet(tao, &d.feasible));
  PetscCall(Pass(tao, &d, ProjectChunk));
  PetscCall(TaoEvaluate(tao, tao->solution, &objective, tao->gradient));
  PetscCall(FeasibleResidual(&d.feasible, tao->solution, tao->gradient, &residual));
  PetscCall(TaoReportIteration(tao, objective, residual, first_length));
  if (tao->hessian && !d.feasible.vecs[FEASIBLE_CONES])
    PetscCall(PetscObjectQueryFunction((PetscObject)tao->hessian, MAT_CREATE_DESCENDER, &create));
  if (tao->reason == TAO_CONTINUE_ITERATING)
    PetscCall(create ? TaoDescend(tao, &d.feasible, create) : Iterate(tao, &d));
  PetscCall(FeasibleRestore(&d.feasible));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TaoCreate_APGD(Tao tao)
{
  PetscFunctionBegin;
  tao->ops->setup = TaoSetUpGradient;
  tao->ops->solve = TaoSolve_APGD;
  PetscFunctionReturn(PETSC_SUCCESS);
}
