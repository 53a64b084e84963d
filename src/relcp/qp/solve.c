/* A solve of the rows: its runs of the Tao, and the check of what comes back. */
#include <relcp/private/qp.h>

PetscErrorCode QpUnscale(Qp *qp, Vec x)
{
  PetscFunctionBegin;
  PetscCall(VecPointwiseMult(qp->forces, qp->scale, x));
  PetscCall(VecScale(qp->forces, qp->unit));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode QpAddObjectives(Qp *qp, double *value, Vec gaps)
{
  PetscFunctionBegin;
  for (ReLCPSource source = qp->problem->sources; source; source = source->next) {
    double term = 0;

    if (source->objective) PetscCall(source->objective(source, qp->forces, &term, gaps, source->context));
    *value += term;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Computes the motion from x, and then the gaps from that motion: the Tao's word is not taken for them. */
static PetscErrorCode Recover(Qp *qp, QpResult *result)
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
  PetscCall(MatMult(qp->jacobian.D, qp->forces, qp->push));
  PetscCall(MatMult(problem->W, qp->push, problem->motion));
  PetscCall(VecAXPY(problem->motion, 1, problem->free_motion));
  PetscCall(QpMeasureGaps(qp, problem->motion, qp->has_objective));
  PetscCall(VecPointwiseMult(qp->gradient, qp->scale, qp->gaps));
  PetscCall(VecScale(qp->gradient, 1 / qp->unit));
  PetscCall(QpLocalResidual(qp, qp->x, qp->gradient, &worst.residual, &result->worst_row));
  PetscCall(VecGetArrayRead(qp->forces, &forces));
  PetscCall(VecGetArrayRead(qp->gaps, &gaps));
  PetscCall(VecGetArrayRead(qp->scale, &scale));
  for (int r = 0; r < rows->count; r++) {
    rows->force[r] = forces[r];
    if (scale[r] == 0 && RowViolation(rows, r, gaps[r]) > problem->stuck_accuracy)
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
static PetscErrorCode Round(Qp *qp, QpResult *result, bool *out_of_iterations)
{
  const double accuracy = qp->problem->accuracy;
  double       survey[SURVEYED];
  PetscInt     iterations = 0;
  bool         infeasible = false;

  PetscFunctionBegin;
  PetscCall(QpScaleVectors(qp, survey));
  if (survey[ANY_NOT_FINITE] > 0) {
    result->outcome = QP_NOT_FINITE;
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  /* At a small step the whole approach may be within the tolerance. The forces still have to mean something. */
  qp->acceptable = 0.99 * accuracy;
  qp->target =
      qp->problem->loose ? qp->acceptable : Clamp(0.1 * survey[LARGEST_VIOLATION], 1e-3 * accuracy, qp->acceptable);
  qp->polished = Min(qp->target, Max(1e-12 * survey[LARGEST_VIOLATION], 1e-8 * accuracy));
  if (survey[LARGEST_VIOLATION] == 0) PetscCall(VecSet(qp->x, 0));
  else PetscCall(QpRunTao(qp, result->rows, &iterations, &infeasible, out_of_iterations));
  result->iterations += iterations;
  PetscCall(Recover(qp, result));
  if (result->outcome != QP_UNCONVERGED) PetscFunctionReturn(PETSC_SUCCESS);
  if (!infeasible) PetscCall(QpLooksInfeasible(qp, *out_of_iterations ? 1e3 : 1e6, &infeasible));
  if (infeasible) result->outcome = QP_INFEASIBLE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode QpSolve(Qp *qp, const QpProblem *problem, QpResult *result)
{
  Rows    *rows = &qp->jacobian.rows;
  PetscInt size;
  bool     out_of_iterations = false;

  PetscFunctionBegin;
  qp->problem = problem;
  qp->has_objective = false;
  for (ReLCPSource source = problem->sources; source; source = source->next)
    qp->has_objective = qp->has_objective || source->objective;
  PetscCall(PetscLogEventBegin(relcp_events.assemble, 0, 0, 0, 0));
  PetscCall(QpFitSizes(qp, problem->bodies, problem->free_motion));
  PetscCall(VecGetSize(qp->x, &size));
  *result = (QpResult){.outcome = QP_SOLVED, .rows = size};
  if (size) {
    PetscCall(JacobianHandOver(&qp->jacobian, problem->W));
    PetscCall(QpChooseScales(qp));
    PetscCall(
        DelassusUpdate(&qp->hessian, &qp->jacobian, problem->W, qp->scale, qp->diagonal, qp->shift, qp->assembled));
  } else PetscCall(VecCopy(problem->free_motion, problem->motion));
  PetscCall(PetscLogEventEnd(relcp_events.assemble, 0, 0, 0, 0));

  /* A solver that stalls on rounding gets further when it starts again, scaled for where it has got to.
     With an objective term, the rounds of a quadratic solver are the steps of Newton's method. */
  PetscCall(PetscLogEventBegin(relcp_events.qp, 0, 0, 0, 0));
  for (int round = 0; size && round < (qp->has_objective ? 50 : 10); round++) {
    PetscCall(Round(qp, result, &out_of_iterations));
    if (result->outcome != QP_UNCONVERGED || out_of_iterations || !isfinite(result->residual)) break;
  }
  PetscCall(PetscLogEventEnd(relcp_events.qp, 0, 0, 0, 0));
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
