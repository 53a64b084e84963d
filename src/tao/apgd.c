/* The Tao type apgd: Nesterov's accelerated projected gradient, with backtracking and adaptive restarts.

   The gradient of a quadratic is linear, so at the extrapolated point it is a combination of the last two. A step thus
   costs one evaluation, two passes over the vectors and one reduction. The objective's value is never used.

   Coulomb's law is the cone problem with mu times the slip added to each normal gradient (De Saxce's term). The slip is
   an exponential moving average over the iterates, because momentum makes the latest one oscillate, and the iteration
   may then never converge. */
#include "tao/fused_apgd.h"

static const double initial_length = 0.5;   /* suits a Hessian with a unit diagonal */
static const double length_growth = 1.02;   /* per step; faster growth costs more in backtracking than it gains */
static const double backtrack_factor = 0.8; /* a margin below the longest step that the measured curvature allows */
static const double slip_smoothing = 0.3;   /* the weight of the latest slip in its moving average */

/* Until the first backtrack, the length doubles while it is this many times shorter than the curvature allows, since a
   Hessian of another scale may need a far longer step than the initial one. */
static const double too_short_ratio = 10;

/* Dot products of the step from the extrapolated point: with itself, with the gradient's change, and with the move from
   the last iterate. */
enum { STEP_STEP, STEP_CHANGE, STEP_MOVE };

typedef struct {
  double *x, *gradient;
} Point;

/* The last two iterates. Each chunk copies this, so that the compiler knows that its stores cannot alias it. */
typedef struct {
  Point  last, previous;
  double length, momentum;
} History;

typedef struct {
  Feasible feasible;
  History  history;
  Point    trial;       /* the Tao's vectors */
  bool     retry;       /* the trial point was rejected, so the next step does not make it the last iterate */
  double  *slips;       /* the averaged slip of the cone that starts at i is at i / 3 */
  double   slip_weight; /* of the last iterate in that average */
  bool     backtracked; /* in any step so far */
  Totals   parts[MAX_CHUNKS];
} Apgd;

static inline double Extrapolate(double last, double previous, double momentum)
{
  return last + momentum * (last - previous);
}

/* Saves an entry of the last iterate, and returns the gradient step from the extrapolated point, unprojected. */
static inline double GradientStep(const History *s, Point from, int i)
{
  const double x = from.x[i], gradient = from.gradient[i];

  s->last.x[i] = x, s->last.gradient[i] = gradient;
  return Extrapolate(x, s->previous.x[i], s->momentum) -
         s->length * Extrapolate(gradient, s->previous.gradient[i], s->momentum);
}

RELCP_CLONES
static void StepChunk(Chunk range, void *context)
{
  const Apgd    *d = context;
  const Feasible f = d->feasible;
  const Chunk    chunk = FeasibleAlign(&d->feasible, range);
  const History  s = d->history;
  const Point    from = d->retry ? s.last : d->trial;
  const double   slip_weight = d->retry ? 0 : d->slip_weight;
  double        *x = d->trial.x;

  if (!f.cones) {
#pragma omp simd
    for (int i = chunk.begin; i < chunk.end; i++) x[i] = Clamp(GradientStep(&s, from, i), f.lower[i], f.upper[i]);
    return;
  }
  for (int i = chunk.begin; i < chunk.end; i += FeasibleBlockSize(&f, i)) {
    if (FeasibleBlockSize(&f, i) == 1) {
      x[i] = Clamp(GradientStep(&s, from, i), f.lower[i], f.upper[i]);
      continue;
    }
    double moved[3] = {GradientStep(&s, from, i), GradientStep(&s, from, i + 1), GradientStep(&s, from, i + 2)};

    if (f.coulomb && f.coulomb[i] != 0) {
      const double *g = from.gradient + i;
      double       *slip = &d->slips[i / 3];

      *slip += slip_weight * (sqrt(g[1] * g[1] + g[2] * g[2]) - *slip);
      moved[0] -= s.length * f.cones[i] * *slip;
    }
    FeasibleProjectCone(&f, i, moved);
    Copy(moved, x + i);
  }
}

static inline void AccumulateDots(const History *s, Point trial, int i, double *ss, double *sc, double *sm)
{
  const double step = trial.x[i] - Extrapolate(s->last.x[i], s->previous.x[i], s->momentum);

  *ss += step * step;
  *sc += step * (trial.gradient[i] - Extrapolate(s->last.gradient[i], s->previous.gradient[i], s->momentum));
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
  Apgd          *d = context;
  const Feasible f = d->feasible;
  const Chunk    chunk = FeasibleAlign(&d->feasible, range);
  const History  s = d->history;
  const Point    trial = d->trial;
  double         ss = 0, sc = 0, sm = 0, residual = 0;

  if (!f.cones) {
#pragma omp simd reduction(+ : ss, sc, sm) reduction(max : residual)
    for (int i = chunk.begin; i < chunk.end; i++) {
      AccumulateDots(&s, trial, i, &ss, &sc, &sm);
      residual = Max(residual, BoundResidual(&f, trial, i));
    }
  }
  for (int i = chunk.begin; f.cones && i < chunk.end; i += FeasibleBlockSize(&f, i)) {
    const bool cone = FeasibleBlockSize(&f, i) == 3;

    for (int k = 0; k < (cone ? 3 : 1); k++) AccumulateDots(&s, trial, i + k, &ss, &sc, &sm);
    residual = Max(residual, cone ? ConeResidual(&f, i, trial.x + i, trial.gradient + i) : BoundResidual(&f, trial, i));
  }
  d->parts[chunk.index] = (Totals){{ss, sc, sm}, {isfinite(ss + sc) ? residual : INFINITY}};
}

static PetscErrorCode Pass(Tao tao, Apgd *d, ChunkFn *work)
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
static PetscErrorCode Step(Tao tao, Apgd *d, double *objective, Totals *totals)
{
  History      *s = &d->history;
  const Point   spare = s->previous;
  const double *sum = totals->sum;

  PetscFunctionBegin;
  s->previous = s->last, s->last = spare;
  do {
    PetscCall(Pass(tao, d, StepChunk));
    PetscCall(TaoEvaluate(tao, tao->solution, objective, tao->gradient));
    PetscCall(Pass(tao, d, MeasureChunk));
    PetscCall(PetscLogFlops(26.0 * d->feasible.count));
    PetscCall(TotalsReduce(PetscObjectComm((PetscObject)tao), d->feasible.chunks, d->parts, totals));
    d->retry = isfinite(totals->max[0]) && s->length * sum[STEP_CHANGE] > sum[STEP_STEP];
    if (d->retry) s->length = backtrack_factor * sum[STEP_STEP] / sum[STEP_CHANGE], d->backtracked = true;
  } while (d->retry);
  const bool too_short = !d->backtracked && too_short_ratio * s->length * sum[STEP_CHANGE] < sum[STEP_STEP];

  s->length = Min((too_short ? 2 : length_growth) * s->length, MAX_STEP_LENGTH);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Iterate(Tao tao, Apgd *d)
{
  const int count = d->feasible.count;
  Totals    totals;
  Point     a, b;
  double    objective, since_restart = 0; /* in steps */
  bool      changed;

  PetscFunctionBegin;
  PetscCall(PetscCalloc5(count, &a.x, count, &a.gradient, count, &b.x, count, &b.gradient, count / 3, &d->slips));
  d->history = (History){.last = a, .previous = b, .length = initial_length};
  while (tao->reason == TAO_CONTINUE_ITERATING) {
    PetscCall(TaoCallUpdate(tao, &d->feasible, &objective, &changed));
    if (tao->reason != TAO_CONTINUE_ITERATING) break;
    if (changed) since_restart = 0;
    d->history.momentum = NesterovMomentum(since_restart);
    PetscCall(Step(tao, d, &objective, &totals));
    /* The gradient restart test: the momentum points uphill if the step opposes the move from the last iterate. */
    since_restart = totals.sum[STEP_MOVE] < 0 ? 0 : since_restart + 1;
    d->slip_weight = slip_smoothing;
    tao->niter++;
    PetscCall(TaoReportIteration(tao, objective, totals.max[0], d->history.length));
  }
  PetscCall(PetscFree5(a.x, a.gradient, b.x, b.gradient, d->slips));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TaoSolve_APGD(Tao tao)
{
  Apgd               d = {.slip_weight = 1};
  FusedApgdCreateFn *create = NULL;
  double             objective, residual;

  PetscFunctionBegin;
  PetscCall(FeasibleGet(tao, &d.feasible));
  PetscCall(FeasibleProjectCones(&d.feasible, tao->solution));
  PetscCall(TaoEvaluate(tao, tao->solution, &objective, tao->gradient));
  PetscCall(FeasibleResidual(&d.feasible, tao->solution, tao->gradient, &residual));
  PetscCall(TaoReportIteration(tao, objective, residual, initial_length));
  if (tao->hessian && !d.feasible.vecs[FEASIBLE_CONES] && !d.feasible.capped && !TaoIsWatched(tao, &d.feasible))
    PetscCall(PetscObjectQueryFunction((PetscObject)tao->hessian, MAT_CREATE_FUSED_APGD, &create));
  if (tao->reason == TAO_CONTINUE_ITERATING)
    PetscCall(create ? TaoSolveFusedApgd(tao, &d.feasible, create) : Iterate(tao, &d));
  PetscCall(FeasibleRestore(&d.feasible));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*MC
  TAOAPGD - Nesterov's accelerated projected gradient method, with backtracking and adaptive restarts

  Minimises a convex quadratic subject to bounds and friction cones, and also solves Coulomb's law on those cones. It
  needs the objective and its gradient, but no Hessian.

  Options Database Keys:
+ -tao_type apgd   - selects this type
. -tao_gatol <tol> - the tolerance on the residual, which is the largest entry of the projected gradient
- -tao_max_it <n>  - the largest number of steps

  Level: intermediate

  Note:
  On ReLCP's own Hessian, with many rows and no cones, the steps run in single precision. The residual is then
  measured, and monitors are called, only every 256 steps and when convergence is expected. With an update function all
  steps are plain ones.

.seealso: `Tao`, `TaoSetType()`, `ReLCPInitializePackage()`, `ReLCPTaoSetCones()`, `TAOPGS`, `TAOPROJCG`, `TAOBBPGD`
M*/
PetscErrorCode TaoCreate_APGD(Tao tao)
{
  PetscFunctionBegin;
  tao->ops->setup = TaoSetUpGradient;
  tao->ops->solve = TaoSolve_APGD;
  tao->ops->computedual = TaoComputeBoundMultipliers;
  PetscFunctionReturn(PETSC_SUCCESS);
}
