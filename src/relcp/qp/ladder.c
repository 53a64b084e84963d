/* The automatic choice among the solvers for bounds. It counts operations and never reads a clock, so that runs repeat.
 */
#include <relcp/private/qp.h>

enum { PROJCG_SHARE = 40, LONGEST_WAIT = 63 };

/* Measured costs in nanoseconds, of which only the ratios matter. Rows cost that much for each node of a body. */
static const double step_per_row = 3, iteration_per_row = 150, per_flop = 0.06, solves_per_entry = 5;
static const double least_iterations = 15; /* of an interior-point solve; the last one's count is the better guess */

void QpLadderBegin(Qp *qp, PetscInt64 rows)
{
  Ladder    *l = &qp->ladder;
  const bool later = l->epoch == qp->jacobian.rows.epoch;

  l->epoch = qp->jacobian.rows.epoch;
  l->habit = !qp->tao_type && !qp->has_cones && !qp->has_objective && DelassusIsPacked(&qp->hessian, rows)
                 ? &l->habits[later]
                 : NULL;
  if (!l->habit) return;
  l->rung = l->habit->rung - (l->habit->rung > 0 && l->habit->wait-- <= 0);
  l->final = false;
}

TaoType QpLadderType(const Qp *qp)
{
  return ((TaoType[RUNGS]){TAOPROJCG, TAOAPGD, TAOINTERIOR})[qp->ladder.rung];
}

/* The slowest rank sets the pace. */
static PetscErrorCode PriceInterior(Qp *qp, PetscInt64 rows)
{
  const BodySpace *space = &qp->hessian.space;

  PetscFunctionBegin;
  PetscCall(BodySpaceAnalyse(&qp->hessian));
  double most[2] = {qp->jacobian.rows.count,
                    per_flop * space->cholesky.flops + solves_per_entry * space->cholesky.size};

  PetscCall(Reduce(qp->jacobian.comm, MPI_MAX, 2, most));
  qp->ladder.price = (iteration_per_row * space->parts + most[1] / most[0]) / (step_per_row * sqrt(space->parts));
  qp->ladder.priced_rows = rows;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode QpLadderSpent(Qp *qp, PetscInt64 rows, PetscInt iterations, bool *spent)
{
  Ladder *l = &qp->ladder;

  PetscFunctionBegin;
  *spent = l->habit && l->rung == RUNG_PROJCG && iterations >= PROJCG_SHARE;
  if (!l->habit || l->rung != RUNG_APGD || l->final) PetscFunctionReturn(PETSC_SUCCESS);
  /* Finding the price costs some hundred steps itself, and outside a plane it is rarely low. */
  if (iterations < (qp->jacobian.bodies->planar ? 1000 : 3000)) PetscFunctionReturn(PETSC_SUCCESS);
  if (fabs((double)(rows - l->priced_rows)) > 0.25 * (double)rows) PetscCall(PriceInterior(qp, rows));
  *spent = iterations >= l->price * Max(least_iterations, l->habit->iterations);
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool QpLadderMove(Qp *qp, TaoConvergedReason reason, PetscInt iterations)
{
  Ladder *l = &qp->ladder;
  Habit  *habit = l->habit;

  if (!habit || l->final) return false;
  if (reason == TAO_DIVERGED_SPENT) {
    if (++l->rung > habit->rung) habit->rung = l->rung, habit->interval = 0;
    habit->wait = habit->interval = PetscMin(2 * habit->interval + 1, LONGEST_WAIT);
    return true;
  }
  if (l->rung == RUNG_INTERIOR && iterations > 0) habit->iterations = (int)iterations;
  /* An interior-point method can stall on rounding where patience still succeeds. */
  l->final = l->rung == RUNG_INTERIOR && reason < 0 && reason != TAO_DIVERGED_UNBOUNDED;
  l->rung -= l->final;
  if (l->rung < habit->rung) *habit = (Habit){.rung = l->rung, .wait = 8, .iterations = habit->iterations};
  return l->final;
}
