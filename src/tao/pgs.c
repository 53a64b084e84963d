/* Anitescu and Tasora's projected block Gauss-Seidel iteration, with optional momentum.

   A sweep does not give the gradient at its end, and finding that costs another product. So the residual is measured,
   and the convergence test called, only when the sweep's own changes suggest that it is under -tao_gatol, and at
   growing intervals besides. */
#include <relcp/private/options.h>
#include <relcp/private/sweeper.h>

enum { FORWARD, SYMMETRIC, JACOBI };
static const char *const order_names[] = {"forward", "symmetric", "jacobi", NULL};

enum { LEAST_INTERVAL = 10, MOST_INTERVAL = 100, FIRST_RENEWAL = 1000 };

typedef struct {
  double    omega, lambda;
  int       order;
  PetscBool momentum;
  List      last, last_image; /* an iteration's memory */
} Settings;

typedef struct {
  double *values, *last, momentum;
} Extrapolation;

RELCP_CLONES
static void ExtrapolateChunk(Chunk chunk, void *context)
{
  const Extrapolation *e = context;
  double              *values = e->values, *last = e->last;
  const double         momentum = e->momentum;

#pragma omp simd
  for (int i = chunk.begin; i < chunk.end; i++) {
    const double value = values[i];

    values[i] += momentum * (value - last[i]);
    last[i] = value;
  }
}

static void Extrapolate(int count, Extrapolation extrapolation)
{
  ForChunks(count, ChunkCount(count, 4 * GRAIN_ARITHMETIC), ExtrapolateChunk, &extrapolation);
}

/* Nesterov's momentum, and what decides when it starts again from nothing. Sizes are squares of a sweep's change. */
typedef struct {
  int    run;      /* sweeps since it did */
  double smallest; /* within this run */
  double record;   /* at the last clear progress */
  int    idle;     /* sweeps since then */
  int    stalls;
} Momentum;

typedef struct {
  Relaxation relaxation;
  Sweeper   *sweeper;
  Totals     parts[MAX_CHUNKS];
  double    *last, *last_image;
  bool       accelerated;
  Momentum   momentum;
  double     estimate; /* of the residual */
} Iteration;

static PetscErrorCode DestroySweeper(const Iteration *it)
{
  return it->sweeper ? it->sweeper->destroy(it->sweeper) : PETSC_SUCCESS;
}

static PetscErrorCode CreateSweeper(Tao tao, Iteration *it)
{
  Settings        *settings = tao->data;
  SweeperCreateFn *create = NULL;
  PetscBool        has_entries;

  PetscFunctionBegin;
  PetscCall(DestroySweeper(it));
  it->momentum.run = 0;
  PetscCall(PetscObjectQueryFunction((PetscObject)tao->hessian, MAT_CREATE_SWEEPER, &create));
  PetscCall(PetscObjectTypeCompareAny((PetscObject)tao->hessian, &has_entries, MATSEQAIJ, MATMPIAIJ, MATSEQBAIJ,
                                      MATMPIBAIJ, MATSEQDENSE, MATMPIDENSE, ""));
  if (!create && has_entries) create = SweeperCreateFromEntries;
  if (!create || settings->order == JACOBI) create = SweeperCreateJacobi;
  /* With lambda below 1, an unknown that momentum has carried out of bounds would stay there. */
  it->accelerated = settings->momentum && create != SweeperCreateJacobi && settings->lambda == 1;
  PetscCall(VecGetArray(tao->solution, &it->relaxation.x));
  PetscCall(create(tao->hessian, &it->relaxation, tao->gradient, &it->sweeper));
  PetscCall(VecRestoreArray(tao->solution, &it->relaxation.x));
  PetscCall(ListZeroed(&settings->last, it->relaxation.feasible.count, sizeof(double), &it->last));
  PetscCall(ListZeroed(&settings->last_image, it->sweeper->image_count, sizeof(double), &it->last_image));
  it->relaxation.last = it->last;
  it->relaxation.parts = it->parts;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Changes that grow may be an oscillation that the momentum feeds, or the way out of a state that Coulomb's law makes
   unstable. So they may grow a little; but after every other stall, not at all. */
static void UpdateMomentum(Momentum *m, const Totals *totals)
{
  enum { STALL = 100 };
  const double size = totals->sum[CHANGE_SQUARE];
  const bool   overshot = totals->sum[CHANGE_ALONG] < 0 || size > (m->stalls % 2 ? 1 : 2) * m->smallest;

  m->run = overshot ? 0 : m->run + 1;
  m->smallest = overshot ? size : Min(m->smallest, size);
  if (size < 0.7 * m->record) m->record = size, m->idle = 0;
  else if (++m->idle > STALL + m->stalls * STALL / 4) m->stalls++, m->idle = 0;
}

static PetscErrorCode SweepOnce(Tao tao, Iteration *it)
{
  Relaxation  *r = &it->relaxation;
  const double momentum = it->accelerated ? it->momentum.run / (it->momentum.run + 3.0) : 0;
  Totals       totals;

  PetscFunctionBegin;
  PetscCall(PetscLogEventBegin(relcp_events.sweep, 0, 0, 0, 0));
  PetscCall(VecGetArray(tao->solution, &r->x));
  if (it->accelerated && !it->sweeper->store) {
    Extrapolate(r->feasible.count, (Extrapolation){r->x, it->last, momentum});
    Extrapolate(it->sweeper->image_count, (Extrapolation){it->sweeper->image, it->last_image, momentum});
  }
  for (int pass = 0; pass <= r->symmetric; pass++) {
    r->backward = pass;
    r->momentum = momentum;
    PetscCall(it->sweeper->sweep(it->sweeper, r));
  }
  PetscCall(VecRestoreArray(tao->solution, &r->x));
  PetscCall(TotalsReduce(PetscObjectComm((PetscObject)tao), it->sweeper->chunks, r->parts, &totals));
  UpdateMomentum(&it->momentum, &totals);
  it->estimate = totals.max[0];
  PetscCall(PetscLogEventEnd(relcp_events.sweep, 0, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Sweeps until the residual is worth measuring again. */
static PetscErrorCode SweepSome(Tao tao, Iteration *it, double residual)
{
  const double   ratio = it->estimate > 0 ? residual / it->estimate : 1;
  const PetscInt due = tao->niter + PetscMin(PetscMax(tao->niter / 2, LEAST_INTERVAL), MOST_INTERVAL);
  const double  *gradient;

  PetscFunctionBegin;
  PetscCall(VecGetArrayRead(tao->gradient, &gradient));
  if (it->sweeper->rebase) it->sweeper->rebase(it->sweeper, gradient);
  PetscCall(VecRestoreArrayRead(tao->gradient, &gradient));
  do PetscCall(SweepOnce(tao, it));
  while (++tao->niter < PetscMin(due, tao->max_it) && ratio * it->estimate > tao->gatol);
  PetscCall(VecGetArray(tao->solution, &it->relaxation.x));
  if (it->sweeper->store) it->sweeper->store(it->sweeper);
  PetscCall(VecRestoreArray(tao->solution, &it->relaxation.x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ProjectStart(Tao tao, const Feasible *feasible)
{
  double *x;

  PetscFunctionBegin;
  PetscCall(VecGetArray(tao->solution, &x));
  for (int i = 0; feasible->cones && i < feasible->count; i++)
    if (feasible->cones[i] >= 0) ConeProject(feasible->cones[i], x + i);
  PetscCall(VecRestoreArray(tao->solution, &x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TaoSolve_PGS(Tao tao)
{
  const Settings *settings = tao->data;
  Iteration       it = {
            .relaxation = {.omega = settings->omega, .lambda = settings->lambda, .symmetric = settings->order == SYMMETRIC},
            .momentum = {.smallest = INFINITY, .record = INFINITY}};
  Feasible *feasible = &it.relaxation.feasible;
  double    objective, residual;

  PetscFunctionBegin;
  PetscCheck(tao->hessian, PetscObjectComm((PetscObject)tao), PETSC_ERR_SUP, TAOPGS " needs a Hessian");
  PetscCall(FeasibleGet(tao, feasible));
  PetscCall(ProjectStart(tao, feasible));
  PetscCall(TaoPrepareHessian(tao));
  for (PetscInt renewal = 0;;) {
    PetscCall(TaoEvaluate(tao, tao->solution, &objective, tao->gradient));
    PetscCall(FeasibleResidual(feasible, tao->solution, tao->gradient, &residual));
    PetscCall(TaoReportIteration(tao, objective, residual, settings->omega));
    if (tao->reason != TAO_CONTINUE_ITERATING) break;
    /* Momentum adds up the rounding errors between x and the sweeper's image of it, so that is made afresh at times. */
    if (tao->niter >= renewal) {
      PetscCall(CreateSweeper(tao, &it));
      renewal = 2 * tao->niter + FIRST_RENEWAL;
    }
    PetscCall(SweepSome(tao, &it, residual));
  }
  PetscCall(DestroySweeper(&it));
  PetscCall(FeasibleRestore(feasible));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TaoSetFromOptions_PGS(Tao tao, OptionItems items)
{
  const Options o = {.object = (PetscObject)tao, .items = items};
  const char   *prefix = o.object->prefix ? o.object->prefix : "";
  Settings     *settings = tao->data;

  PetscFunctionBegin;
  PetscCall(OptionReals(o, "-tao_pgs_omega", "Length of each step, below 2", 1, POSITIVE, &settings->omega, NULL));
  PetscCall(OptionReals(o, "-tao_pgs_lambda", "Share of each projected step that is taken", 1, POSITIVE,
                        &settings->lambda, NULL));
  PetscCall(OptionChoices(o, "-tao_pgs_sweep", "Order of the updates", order_names, 1, &settings->order));
  PetscCall(OptionBool(o, "-tao_pgs_momentum", "Extrapolate between sweeps", &settings->momentum));
  PetscCheck(settings->omega < 2, o.object->comm, PETSC_ERR_USER_INPUT, "-%stao_pgs_omega: %.7g is not below 2", prefix,
             settings->omega);
  PetscCheck(settings->lambda <= 1, o.object->comm, PETSC_ERR_USER_INPUT, "-%stao_pgs_lambda: %.7g is above 1", prefix,
             settings->lambda);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TaoView_PGS(Tao tao, PetscViewer viewer)
{
  const Settings *settings = tao->data;
  PetscBool       ascii;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &ascii));
  if (ascii)
    PetscCall(PetscViewerASCIIPrintf(viewer, "%s sweeps, omega %.7g, lambda %.7g, momentum %s\n",
                                     order_names[settings->order], settings->omega, settings->lambda,
                                     settings->momentum ? "on" : "off"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TaoDestroy_PGS(Tao tao)
{
  PetscFunctionBegin;
  ListFree(&((Settings *)tao->data)->last);
  ListFree(&((Settings *)tao->data)->last_image);
  PetscCall(PetscFree(tao->data));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TaoCreate_PGS(Tao tao)
{
  Settings *settings;

  PetscFunctionBegin;
  PetscCall(PetscNew(&settings));
  *settings = (Settings){.omega = 1, .lambda = 1, .momentum = PETSC_TRUE};
  tao->data = settings;
  tao->ops->setup = TaoSetUpGradient;
  tao->ops->setfromoptions = TaoSetFromOptions_PGS;
  tao->ops->view = TaoView_PGS;
  tao->ops->solve = TaoSolve_PGS;
  tao->ops->destroy = TaoDestroy_PGS;
  PetscFunctionReturn(PETSC_SUCCESS);
}
