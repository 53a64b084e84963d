/* The automatic choice among the solvers for bound constraints, and of direct solves for joints among cones. It counts
   operations and never reads a clock, so that runs are reproducible. */
#include "lcp/qp/qp.h"
#include "lcp/qp/tuning.h"

/* Joints pass a load along their whole chain, so the iterations of a gradient method grow with its length and with the
   ratio of its masses, while its factor has next to no fill. So apgd is left out if this share of the rows are
   equalities, and the factorisation costs at most so many times the rest of an interior-point iteration. */
static const double jointed_share = 0.5, cheap_factorisation = 4;

/* Equalities alone take one factorisation, which costs about so many iterations of projcg: in a small problem, where
   both are mostly overhead, and in a large one. */
enum { SMALL_DIRECT_BUDGET = 25, LARGE_DIRECT_BUDGET = 60 };

/* Forces of so many times the scaled violations mark a heavy load on light links. The errors that projcg leaves in the
   gaps would be large ones in the load's acceleration, so it is not tried. */
static const double heavy_load = 100;

/* With cones, pgs is interrupted for direct solves if this share of the rows are equalities: first after as many sweeps
   as one costs, and then after enough to show which contacts have changed. That ends once so many in a row have not
   lowered the residual to a share of its record. */
static const double corrected_share = 0.2, correction_progress = 0.7;
enum { FIRST_SWEEPS = 100, LATER_SWEEPS = 20, MAX_IDLE_CORRECTIONS = 8 };

TaoType SelectorType(const Qp *qp)
{
  return ((TaoType[LEVELS]){TAOPROJCG, TAOAPGD, TAOINTERIOR})[qp->selector.level];
}

/* In iterations of apgd: an interior-point iteration whose factorisation takes so long for each row. */
static double InteriorCost(const Qp *qp, double factorisation)
{
  const int parts = qp->jacobian.bodies->planar ? 1 : 2;

  return (interior_row_cost * parts + factorisation) / (apgd_row_cost * sqrt(parts));
}

static bool IsCheap(const Qp *qp, double cost)
{
  return cost <= (1 + cheap_factorisation) * InteriorCost(qp, 0);
}

/* The rank with the most work decides the cost. */
static PetscErrorCode MeasureInteriorCost(Qp *qp, double *cost)
{
  const BodySpace *space = &qp->hessian.space;

  PetscFunctionBegin;
  PetscCall(BodySpaceAnalyse(&qp->hessian));
  double most[2] = {qp->jacobian.rows.count,
                    flop_cost * space->cholesky.flops + factor_entry_cost * space->cholesky.size};

  PetscCall(Reduce(qp->jacobian.comm, MPI_MAX, 2, most));
  *cost = InteriorCost(qp, most[1] / most[0]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode EstimateInteriorCost(Qp *qp, PetscInt64 rows)
{
  SolverRecord *record = &qp->selector.record;

  PetscFunctionBegin;
  if (fabs((double)(rows - record->cost_rows)) <= stale_estimate * (double)rows) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MeasureInteriorCost(qp, &record->cost));
  record->cost_rows = rows;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CountEqualities(const Qp *qp, double *equalities)
{
  const Rows *rows = &qp->jacobian.rows;
  int         own = 0;

  PetscFunctionBegin;
  for (int r = 0; r < rows->count; r++) own += rows->kind[r] == RELCP_BLOCK_FREE;
  *equalities = own;
  PetscCall(Reduce(qp->jacobian.comm, MPI_SUM, 1, equalities));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WeighJoints(Qp *qp, PetscInt64 rows, double equalities)
{
  SolverSelector *selector = &qp->selector;

  PetscFunctionBegin;
  selector->jointed = equalities > 0;
  selector->skips_apgd = selector->small = !DelassusUsesApgdSimd(&qp->hessian, rows);
  if (!selector->skips_apgd && !qp->has_objective && equalities >= jointed_share * (double)rows) {
    PetscCall(EstimateInteriorCost(qp, rows));
    selector->skips_apgd = IsCheap(qp, selector->record.cost);
  }
  selector->direct = selector->skips_apgd && equalities == (double)rows;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The level that is `step` away, or the one beyond it if that is left out. */
static int Neighbour(const SolverSelector *selector, int level, int step)
{
  return level + (level + step == LEVEL_APGD && selector->skips_apgd ? 2 * step : step);
}

PetscErrorCode SelectorBegin(Qp *qp, PetscInt64 rows)
{
  SolverSelector *selector = &qp->selector;
  SolverHistory  *history = &selector->record.histories[selector->epoch == qp->jacobian.rows.epoch];
  double          equalities, force, violation;

  PetscFunctionBegin;
  selector->epoch = qp->jacobian.rows.epoch;
  selector->history = NULL;
  selector->direct = false;
  selector->corrections = (Corrections){.record = INFINITY};
  if (qp->tao_type || qp->assembled || !qp->hessian.blocks) PetscFunctionReturn(PETSC_SUCCESS);
  if (qp->has_objective && (!qp->problem->stretches || qp->has_cones || !DelassusUsesApgdSimd(&qp->hessian, rows)))
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(CountEqualities(qp, &equalities));
  if (qp->has_cones) {
    selector->corrections.on =
        equalities > 0 && (rows < MIN_APGD_SIMD_ROWS || equalities >= corrected_share * (double)rows);
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(WeighJoints(qp, rows, equalities));
  if (!selector->jointed && selector->small) PetscFunctionReturn(PETSC_SUCCESS);
  if (history->level == LEVEL_APGD && selector->skips_apgd) history->level = LEVEL_INTERIOR;
  /* The factorisation has no room for the stretches. */
  if (qp->has_objective) history->level = PetscMin(history->level, LEVEL_APGD);
  selector->history = history;
  selector->level =
      history->level > 0 && history->wait-- <= 0 ? Neighbour(selector, history->level, -1) : history->level;
  selector->final = false;
  if (!selector->direct) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecNorm(qp->x, NORM_INFINITY, &force));
  PetscCall(VecNorm(qp->linear, NORM_INFINITY, &violation));
  if (force > heavy_load * violation) selector->level = LEVEL_INTERIOR;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CorrectionIsDue(Qp *qp, PetscInt iterations, bool *due)
{
  Corrections *corrections = &qp->selector.corrections;
  double       cost;

  PetscFunctionBegin;
  *due = iterations >= (corrections->count ? LATER_SWEEPS : FIRST_SWEEPS) && qp->best_residual > qp->target;
  if (!*due) PetscFunctionReturn(PETSC_SUCCESS);
  if (!corrections->count) {
    PetscCall(MeasureInteriorCost(qp, &cost));
    corrections->on = IsCheap(qp, cost);
  }
  if (qp->tao->residual < correction_progress * corrections->record)
    corrections->record = qp->tao->residual, corrections->idle = 0;
  else if (++corrections->idle == MAX_IDLE_CORRECTIONS) corrections->on = false;
  *due = corrections->on;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SelectorBudgetSpent(Qp *qp, PetscInt64 rows, PetscInt iterations, bool *spent)
{
  SolverSelector *selector = &qp->selector;
  const int       projcg_budget = !selector->direct ? PROJCG_BUDGET
                                  : selector->small ? SMALL_DIRECT_BUDGET
                                                    : LARGE_DIRECT_BUDGET;

  PetscFunctionBegin;
  *spent = selector->history && selector->level == LEVEL_PROJCG && !selector->final && iterations >= projcg_budget;
  if (selector->corrections.on) PetscCall(CorrectionIsDue(qp, iterations, spent));
  if (!selector->history || selector->level != LEVEL_APGD || selector->final || qp->has_objective)
    PetscFunctionReturn(PETSC_SUCCESS);
  if (iterations < (qp->jacobian.bodies->planar || selector->jointed ? PLANAR_ESTIMATE_AFTER : SPATIAL_ESTIMATE_AFTER))
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(EstimateInteriorCost(qp, rows));
  *spent = iterations >= selector->record.cost * Max(min_interior_iterations, selector->history->iterations);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool ChangeLevel(Qp *qp, TaoConvergedReason reason, PetscInt iterations)
{
  SolverSelector *selector = &qp->selector;
  SolverHistory  *history = selector->history;

  if (!history || selector->final) return false;
  if (reason == TAO_DIVERGED_BUDGET) {
    selector->level = Neighbour(selector, selector->level, 1);
    if (selector->level > history->level) history->level = selector->level, history->interval = 0;
    history->wait = history->interval = PetscMin(2 * history->interval + 1, MAX_WAIT);
    return true;
  }
  if (selector->level == LEVEL_INTERIOR && iterations > 0) history->iterations = (int)iterations;
  /* If the interior-point method stalls on rounding error, a gradient method finishes the solve without a budget. */
  selector->final = selector->level == LEVEL_INTERIOR && reason < 0 && reason != TAO_DIVERGED_UNBOUNDED;
  if (selector->final) selector->level = selector->small ? LEVEL_PROJCG : LEVEL_APGD;
  if (selector->level < history->level)
    *history = (SolverHistory){.level = selector->level, .wait = WAIT_AFTER_DESCENT, .iterations = history->iterations};
  return selector->final;
}

PetscErrorCode SelectorAdvance(Qp *qp, TaoConvergedReason reason, PetscInt iterations, bool *again)
{
  PetscFunctionBegin;
  *again = !qp->interrupted && ChangeLevel(qp, reason, iterations);
  if (!qp->selector.corrections.on || reason != TAO_DIVERGED_BUDGET) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(QpSolveActiveRows(qp));
  qp->selector.corrections.count++;
  *again = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}
