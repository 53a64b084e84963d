/* A solve of the rows: its runs of the Tao, and the check of what comes back. */
#include "lcp/qp/qp.h"
#include "lcp/qp/tuning.h"

PetscErrorCode QpUnscale(Qp *qp, Vec x)
{
  PetscFunctionBegin;
  PetscCall(VecPointwiseMult(qp->forces, qp->scale, x));
  PetscCall(VecScale(qp->forces, qp->unit));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode QpAddObjectives(Qp *qp, double *value, Vec gaps)
{
  return qp->problem->objective(qp->problem->context, qp->forces, value, gaps);
}

PetscErrorCode QpMeasureGradient(Qp *qp)
{
  PetscFunctionBegin;
  PetscCall(QpMeasureGaps(qp, qp->problem->motion, qp->has_objective));
  PetscCall(VecPointwiseMult(qp->gradient, qp->scale, qp->gaps));
  PetscCall(VecScale(qp->gradient, 1 / qp->unit));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode QpRecoverMotion(Qp *qp)
{
  const QpProblem *problem = qp->problem;

  PetscFunctionBegin;
  PetscCall(MatMult(qp->jacobian.D, qp->forces, qp->load));
  PetscCall(MatMult(problem->W, qp->load, problem->motion));
  PetscCall(VecAXPY(problem->motion, 1, problem->free_motion));
  PetscCall(QpMeasureGradient(qp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Computes the motion from x, and the gaps from that motion, so that the check does not rely on the Tao. */
static PetscErrorCode RecoverAndCheck(Qp *qp, QpResult *result)
{
  const QpProblem *problem = qp->problem;
  Rows            *rows = &qp->jacobian.rows;
  const double    *forces, *gaps, *scale;
  struct {
    double residual;
    int    rank;
  } worst;

  PetscFunctionBegin;
  PetscCall(QpUnscale(qp, qp->x));
  PetscCall(QpRecoverMotion(qp));
  PetscCall(QpLocalResidual(qp, qp->x, qp->gradient, &worst.residual, &result->worst_row));
  PetscCall(VecGetArrayRead(qp->forces, &forces));
  PetscCall(VecGetArrayRead(qp->gaps, &gaps));
  PetscCall(VecGetArrayRead(qp->scale, &scale));
  for (int r = 0; r < rows->count; r++) {
    rows->force[r] = forces[r];
    if (scale[r] == 0 && !rows->disabled[r] && RowViolation(rows, r, gaps[r]) > problem->stuck_accuracy)
      worst.residual = DBL_MAX, result->worst_row = r;
  }
  PetscCall(VecRestoreArrayRead(qp->scale, &scale));
  PetscCall(VecRestoreArrayRead(qp->gaps, &gaps));
  PetscCall(VecRestoreArrayRead(qp->forces, &forces));
  PetscCallMPI(MPI_Comm_rank(qp->jacobian.comm, &worst.rank));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &worst, 1, MPI_DOUBLE_INT, MPI_MAXLOC, qp->jacobian.comm));
  result->residual = worst.residual;
  result->worst_rank = worst.rank;
  result->outcome = worst.residual <= problem->accuracy ? QP_SOLVED
                    : worst.residual == DBL_MAX         ? QP_INFEASIBLE
                                                        : QP_UNCONVERGED;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* One run of the Tao, scaled for the forces that the rows have now. */
static PetscErrorCode ScaleAndRun(Qp *qp, QpResult *result, bool *out_of_iterations)
{
  const double accuracy = qp->problem->accuracy;
  double       summary[SUMMARY_SIZE];
  PetscInt     iterations = 0;
  bool         infeasible = false;

  PetscFunctionBegin;
  PetscCall(QpScaleVectors(qp, summary));
  if (summary[ANY_NOT_FINITE] > 0) {
    result->outcome = QP_NOT_FINITE;
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  /* Freezing the friction changes the offsets, but not the motion that the targets are to resolve. */
  if (!qp->friction.frozen || result->violation == 0) result->violation = summary[LARGEST_VIOLATION];
  qp->acceptable = acceptable_fraction * accuracy;
  qp->target = qp->problem->loose
                   ? qp->acceptable
                   : Clamp(target_of_violation * result->violation, target_of_accuracy * accuracy, qp->acceptable);
  qp->polish_target = Min(qp->target, Max(polish_of_violation * result->violation, polish_of_accuracy * accuracy));
  if (summary[LARGEST_VIOLATION] == 0) PetscCall(VecSet(qp->x, 0));
  else PetscCall(QpRunTao(qp, result->rows, &iterations, &infeasible, out_of_iterations));
  result->iterations += iterations;
  PetscCall(RecoverAndCheck(qp, result));
  if (result->outcome != QP_UNCONVERGED) PetscFunctionReturn(PETSC_SUCCESS);
  /* A run under Coulomb's law is stopped early on purpose, and has had a test of its own. */
  if (!infeasible && (!qp->has_coulomb || qp->friction.frozen))
    PetscCall(QpLooksInfeasible(qp, *out_of_iterations ? infeasible_ratio_at_limit : infeasible_ratio, &infeasible));
  if (infeasible) result->outcome = QP_INFEASIBLE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode QpRunToAccuracy(Qp *qp, QpResult *result)
{
  bool out_of_iterations = false;

  PetscFunctionBegin;
  PetscCall(PetscLogEventBegin(relcp_events.assemble, 0, 0, 0, 0));
  PetscCall(QpChooseScales(qp));
  PetscCall(
      DelassusUpdate(&qp->hessian, &qp->jacobian, qp->problem->W, qp->scale, qp->diagonal, qp->shift, qp->assembled));
  PetscCall(PetscLogEventEnd(relcp_events.assemble, 0, 0, 0, 0));

  /* A solver that stalls on rounding error gets further after a restart that is scaled for its present forces. With an
     objective term, the runs of a quadratic solver are the steps of Newton's method. */
  PetscCall(PetscLogEventBegin(relcp_events.qp, 0, 0, 0, 0));
  for (int run = 0; run < (qp->has_objective ? MAX_NEWTON_RUNS : MAX_RUNS); run++) {
    PetscCall(ScaleAndRun(qp, result, &out_of_iterations));
    if (result->outcome != QP_UNCONVERGED || out_of_iterations || !isfinite(result->residual)) break;
  }
  PetscCall(PetscLogEventEnd(relcp_events.qp, 0, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode QpSolve(Qp *qp, const QpProblem *problem, QpResult *result)
{
  Rows    *rows = &qp->jacobian.rows;
  PetscInt size;
  bool     coulomb = rows->count > 0 && memchr(rows->coulomb, true, (size_t)rows->count);

  PetscFunctionBegin;
  qp->problem = problem;
  qp->has_objective = problem->objective;
  qp->interrupted = false;

  PetscCall(PetscLogEventBegin(relcp_events.assemble, 0, 0, 0, 0));
  PetscCall(QpFitSizes(qp, problem->bodies, problem->free_motion));
  PetscCall(VecGetSize(qp->x, &size));
  *result = (QpResult){.outcome = QP_SOLVED, .rows = size};
  if (size) PetscCall(JacobianTransferForces(&qp->jacobian, problem->W));
  else PetscCall(VecCopy(problem->free_motion, problem->motion));
  PetscCall(AllreduceOr(qp->jacobian.comm, &coulomb));
  PetscCall(PetscLogEventEnd(relcp_events.assemble, 0, 0, 0, 0));
  if (size)
    PetscCall((coulomb ? QpSolveCoulomb : QpIsProvisional(qp) ? QpSolveProvisionally : QpRunToAccuracy)(qp, result));
  qp->friction.error = result->friction_error;
  rows->changed = false;
  qp->problem = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode QpGetPlainOperator(Qp *qp, Mat W, Mat *A)
{
  const Rows *rows = &qp->jacobian.rows;
  double     *compliance;

  PetscFunctionBegin;
  PetscCall(VecSet(qp->candidate, 1));
  PetscCall(JacobianDiagonal(&qp->jacobian, W, qp->gradient));
  PetscCall(VecGetArrayWrite(qp->gaps, &compliance));
  PetscCall(PetscArraycpy(compliance, rows->compliance, rows->count));
  PetscCall(VecRestoreArrayWrite(qp->gaps, &compliance));
  /* The matrix-free diagonal of sparse rows, or under a coupling, is only an estimate. */
  PetscCall(DelassusUpdate(&qp->plain, &qp->jacobian, W, qp->candidate, qp->gradient, qp->gaps, qp->assembled));
  if (!qp->assembled && (qp->jacobian.sparse || qp->coupled))
    PetscCall(MatShellSetOperation(qp->plain.A, MATOP_GET_DIAGONAL, NULL));
  *A = qp->plain.A;
  PetscFunctionReturn(PETSC_SUCCESS);
}
