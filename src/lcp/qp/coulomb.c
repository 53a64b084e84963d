/* A solve under Coulomb's law.

   The Tao iterates on the law itself until the gaps are accurate, or the error is small beside the forces, or it makes
   no more progress. In the last two cases a problem that is easier to converge finishes the solve: the same with a
   proximal term, or else Tresca's. */
#include "lcp/qp/qp.h"
#include "lcp/qp/tuning.h"
#include <relcp/private/relcpimpl.h>

/* Closes the gaps that a run has left. Sets the share of that run's error at which another run would have to stop. */
static PetscErrorCode Finish(Qp *qp, bool proximal, double tolerance, QpResult *result, double *share)
{
  const double reached = qp->friction.run.relative;

  PetscFunctionBegin;
  *share = goal_of_tolerance;
  if (proximal) PetscCall(QpSolveProximally(qp, tolerance, result));
  if (proximal && result->outcome == QP_SOLVED)
    *share = proximal_margin * tolerance / Max(result->friction_error, tolerance);
  else if (!qp->interrupted)
    PetscCall(QpSolveTresca(qp, tresca_softness * Min(1, soft_error / reached), tolerance, result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode QpSolveCoulomb(Qp *qp, QpResult *result)
{
  const double tolerance = ((ReLCP)qp->owner)->friction_tolerance;
  TaoType      type;

  PetscFunctionBegin;
  qp->friction.driven = false;
  /* For any other type, the caller has iterated on the law already. */
  PetscCall(QpChooseTaoType(qp, true, qp->problem, &type));
  if (!TaoTypeTakesCoulomb(type)) {
    PetscCall(QpSolveTresca(qp, tresca_softness, tolerance, result));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  qp->friction.cheap_iterations =
      tolerance > 0 ? cheap_row_updates * Min(1, cheap_tolerance / tolerance) / (double)result->rows : 0;
  const bool large = tolerance > 0 && result->rows >= MIN_PROXIMAL_ROWS && qp->problem->bodies;
  const bool may_stop_short = large && qp->friction.decides_no_pose;

  /* A later solve of the recursion differs from the last by a few rows. */
  if (large && !may_stop_short && qp->friction.proximal_epoch == qp->jacobian.rows.epoch + 1) {
    PetscCall(QpResumeProximally(qp, result));
    if (qp->interrupted ||
        (result->outcome == QP_SOLVED && result->friction_error <= Max(tolerance, qp->friction.excused_error)))
      PetscFunctionReturn(PETSC_SUCCESS);
  }
  qp->friction.goal = (may_stop_short ? 1 : large ? proximal_goal : goal_of_tolerance) * tolerance;
  for (int run = 0; run < MAX_COULOMB_RUNS; run++) {
    qp->friction.proximal_epoch = 0;
    PetscCall(QpRunToAccuracy(qp, result));
    const double reached = qp->friction.run.relative;
    double       share = 0;
    bool         locked = false;

    if (may_stop_short && result->outcome == QP_UNCONVERGED && reached <= tolerance && isfinite(result->residual) &&
        !qp->interrupted)
      result->outcome = QP_SOLVED, qp->friction.stopped_short = true;
    if (result->outcome == QP_INFEASIBLE && result->residual < DBL_MAX) PetscCall(QpSlidesWhenLocked(qp, &locked));
    if (result->outcome == QP_SOLVED) PetscCall(QpMeasureFrictionError(qp, result));
    if (qp->interrupted || !isfinite(result->residual) || (result->outcome != QP_UNCONVERGED && !locked)) break;
    if (locked) PetscCall(QpRelieveLocking(qp));
    qp->friction.driven = locked && !QpIsSheared(qp);
    PetscCall(Finish(qp, large && !locked, tolerance, result, &share));
    if (result->outcome != QP_SOLVED || qp->interrupted) break;
    qp->friction.excused_error = reached > qp->friction.goal ? result->friction_error / progress_fraction : 0;
    if (result->friction_error <= tolerance || reached > qp->friction.goal || locked) break;
    qp->friction.goal = share * reached;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode QpSolveProvisionally(Qp *qp, QpResult *result)
{
  PetscFunctionBegin;
  PetscCall(QpRunToAccuracy(qp, result));
  if (qp->interrupted || !(result->residual < DBL_MAX)) PetscFunctionReturn(PETSC_SUCCESS);
  bool locked = result->outcome == QP_INFEASIBLE, slides = false;

  /* Under some types the forces grow too slowly for the test within the run. */
  if (result->outcome == QP_UNCONVERGED) PetscCall(QpLooksInfeasible(qp, sheared_locking_ratio, &locked));
  if (locked) PetscCall(QpSlidesWhenLocked(qp, &slides));
  const bool jammed = locked && !slides && ++qp->friction.locks >= PROVISIONAL_LOCKS;

  if (locked && !jammed) PetscCall(QpRelieveLocking(qp));
  if (result->outcome != QP_NOT_FINITE) result->outcome = jammed ? QP_INFEASIBLE : QP_SOLVED;
  PetscFunctionReturn(PETSC_SUCCESS);
}
