/* From rows to a scaled QP and back. */
#include <relcp/private/qp.h>

static PetscErrorCode ForEachRowVec(Qp *qp, PetscErrorCode (*act)(Qp *, Vec *))
{
  Vec *vecs[] = {&qp->forces,   &qp->gaps,      &qp->x,     &qp->lower,  &qp->upper,          &qp->linear,
                 &qp->scale,    &qp->diagonal,  &qp->shift, &qp->weight, &qp->cones,          &qp->coulomb,
                 &qp->gradient, &qp->candidate, &qp->best,  &qp->anchor, &qp->anchor_gradient};

  PetscFunctionBegin;
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(vecs); k++) PetscCall(act(qp, vecs[k]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DestroyRowVec(PETSC_UNUSED Qp *qp, Vec *vec)
{
  return VecDestroy(vec);
}

static PetscErrorCode CreateRowVec(Qp *qp, Vec *vec)
{
  return qp->forces ? VecDuplicate(qp->forces, vec) : MatCreateVecs(qp->jacobian.D, vec, NULL);
}

/* Neither a Tao nor a Vec can change its size. */
static PetscErrorCode DestroySized(Qp *qp)
{
  PetscFunctionBegin;
  PetscCall(TaoDestroy(&qp->tao));
  PetscCall(MatDestroy(&qp->newton));
  PetscCall(DelassusDestroy(&qp->hessian));
  PetscCall(DelassusDestroy(&qp->plain));
  PetscCall(ForEachRowVec(qp, DestroyRowVec));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode QpDestroy(Qp *qp)
{
  PetscFunctionBegin;
  PetscCall(DestroySized(qp));
  PetscCall(VecDestroy(&qp->push));
  PetscCall(JacobianDestroy(&qp->jacobian));
  PetscCall(BodySpaceDestroy(&qp->hessian.space));
  PetscCall(BodySpaceDestroy(&qp->plain.space));
  PetscCall(PetscFree(qp->tao_type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode QpFitSizes(Qp *qp, const Bodies *bodies, Vec motion)
{
  PetscInt unknowns;
  bool     resized;

  PetscFunctionBegin;
  PetscCall(VecGetLocalSize(motion, &unknowns));
  PetscCall(JacobianAssemble(&qp->jacobian, bodies, unknowns, &resized));
  if (!resized) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(DestroySized(qp));
  PetscCall(ForEachRowVec(qp, CreateRowVec));
  PetscCall(VecEnsure(qp->jacobian.comm, unknowns, &qp->push));
  PetscFunctionReturn(PETSC_SUCCESS);
}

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

/* qp->gaps = offset + D'u + C forces + the gradient of the objective terms */
static PetscErrorCode MeasureGaps(Qp *qp, Vec motion, bool with_objectives)
{
  const Rows   *rows = &qp->jacobian.rows;
  const double *forces;
  double       *gaps, value = 0;

  PetscFunctionBegin;
  PetscCall(MatMultTranspose(qp->jacobian.D, motion, qp->gaps));
  PetscCall(VecGetArray(qp->gaps, &gaps));
  PetscCall(VecGetArrayRead(qp->forces, &forces));
  for (int r = 0; r < rows->count; r++) gaps[r] += rows->offset[r] + rows->compliance[r] * forces[r];
  PetscCall(VecRestoreArrayRead(qp->forces, &forces));
  PetscCall(VecRestoreArray(qp->gaps, &gaps));
  if (with_objectives) PetscCall(QpAddObjectives(qp, &value, qp->gaps));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* How far a gap is from allowing zero force. */
static double Violation(const Rows *rows, int r, double gap)
{
  return rows->kind[r] == RELCP_BLOCK_UNILATERAL || rows->friction[r] >= 0 ? Max(-gap, 0) : fabs(gap);
}

/* Gives A a unit diagonal. A row that nothing can move gets a scale of zero, and stands apart with no force. */
static PetscErrorCode ChooseScales(Qp *qp)
{
  Rows   *rows = &qp->jacobian.rows;
  double *diagonal, *scale, *shift, *cones, *coulomb;

  PetscFunctionBegin;
  PetscCall(JacobianDiagonal(&qp->jacobian, qp->problem->W, qp->diagonal));
  Vec      vecs[] = {qp->diagonal, qp->scale, qp->shift, qp->cones, qp->coulomb};
  double **arrays[] = {&diagonal, &scale, &shift, &cones, &coulomb};

  for (int k = 0; k < 5; k++) PetscCall(VecGetArray(vecs[k], arrays[k]));
  for (int r = 0, size; r < rows->count; r += size) {
    double largest[2] = {0};

    /* The last two rows of a cone share one scale, or it would not stay round. */
    size = rows->friction[r] >= 0 ? 3 : 1;
    for (int k = r; k < r + size; k++) {
      rows->compliance[k] += qp->problem->softness * diagonal[k];
      largest[k > r] = Max(largest[k > r], diagonal[k] + rows->compliance[k]);
    }
    for (int k = r; k < r + size; k++) {
      const double own = largest[k > r] > 0 ? largest[k > r] : largest[k == r];

      scale[k] = own > 0 ? 1 / sqrt(own) : 0;
      diagonal[k] *= scale[k] * scale[k];
      shift[k] = own > 0 ? rows->compliance[k] / own : 1;
      cones[k] = rows->friction[k];
      coulomb[k] = rows->coulomb[k];
    }
    if (size == 3 && scale[r] > 0) cones[r] *= scale[r] / scale[r + 1];
  }
  for (int k = 0; k < 5; k++) PetscCall(VecRestoreArray(vecs[k], arrays[k]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

enum { LARGEST_VIOLATION, LARGEST_SCALED, ANY_CONE, ANY_COULOMB, ANY_NOT_FINITE, SURVEYED };

/* Chooses the unit, and sets x from the rows' forces and the linear term from the gaps of the free motion. */
static PetscErrorCode ScaleVectors(Qp *qp, double survey[SURVEYED])
{
  const Rows *rows = &qp->jacobian.rows;
  double     *gaps, *scale, *linear, *x, *weight, squares = 0;

  PetscFunctionBegin;
  PetscCall(VecSet(qp->forces, 0));
  PetscCall(MeasureGaps(qp, qp->problem->free_motion, false));
  PetscCall(VecCopy(qp->gaps, qp->linear));
  if (qp->has_objective) PetscCall(QpAddObjectives(qp, &(double){0}, qp->gaps));
  Vec      vecs[] = {qp->gaps, qp->scale, qp->linear, qp->x, qp->weight};
  double **arrays[] = {&gaps, &scale, &linear, &x, &weight};

  for (int k = 0; k < 5; k++) PetscCall(VecGetArray(vecs[k], arrays[k]));
  PetscCall(PetscArrayzero(survey, SURVEYED));
  for (int r = 0; r < rows->count; r++) {
    const double violation = scale[r] > 0 ? Violation(rows, r, gaps[r]) : 0;

    x[r] = scale[r] > 0 ? rows->force[r] / scale[r] : 0;
    survey[LARGEST_VIOLATION] = Max(survey[LARGEST_VIOLATION], violation);
    survey[LARGEST_SCALED] = Max(survey[LARGEST_SCALED], Max(violation * scale[r], fabs(x[r])));
    survey[ANY_CONE] += rows->friction[r] >= 0;
    survey[ANY_COULOMB] += rows->coulomb[r];
    survey[ANY_NOT_FINITE] += !isfinite(gaps[r] + scale[r]);
    squares += violation * violation * scale[r] * scale[r];
  }
  PetscCall(Reduce(qp->jacobian.comm, MPI_MAX, SURVEYED, survey));
  PetscCall(Reduce(qp->jacobian.comm, MPI_SUM, 1, &squares));
  qp->unit = survey[LARGEST_SCALED] > 0 ? survey[LARGEST_SCALED] : 1;
  qp->violation_norm = sqrt(squares) / qp->unit;
  qp->has_cones = survey[ANY_CONE] > 0;
  qp->has_coulomb = survey[ANY_COULOMB] > 0;
  for (int r = 0; r < rows->count; r++) {
    x[r] /= qp->unit;
    linear[r] = scale[r] > 0 ? linear[r] * scale[r] / qp->unit : rows->kind[r] == RELCP_BLOCK_UNILATERAL;
    weight[r] = scale[r] > 0 ? qp->unit / scale[r] : 0;
  }
  for (int k = 0; k < 5; k++) PetscCall(VecRestoreArray(vecs[k], arrays[k]));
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
  PetscCall(MeasureGaps(qp, problem->motion, qp->has_objective));
  PetscCall(VecPointwiseMult(qp->gradient, qp->scale, qp->gaps));
  PetscCall(VecScale(qp->gradient, 1 / qp->unit));
  PetscCall(QpLocalResidual(qp, qp->x, qp->gradient, &worst.residual, &result->worst_row));
  PetscCall(VecGetArrayRead(qp->forces, &forces));
  PetscCall(VecGetArrayRead(qp->gaps, &gaps));
  PetscCall(VecGetArrayRead(qp->scale, &scale));
  for (int r = 0; r < rows->count; r++) {
    rows->force[r] = forces[r];
    if (scale[r] == 0 && Violation(rows, r, gaps[r]) > problem->stuck_accuracy)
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
  PetscCall(ScaleVectors(qp, survey));
  if (survey[ANY_NOT_FINITE] > 0) {
    result->outcome = QP_NOT_FINITE;
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  /* At a small step the whole approach may be within the tolerance. The forces still have to mean something. */
  qp->acceptable = 0.99 * accuracy;
  qp->target = Clamp(0.1 * survey[LARGEST_VIOLATION], 1e-3 * accuracy, qp->acceptable);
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
    PetscCall(ChooseScales(qp));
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
  /* The matrix-free diagonal of sparse rows is only an estimate. */
  PetscCall(DelassusUpdate(&qp->plain, &qp->jacobian, W, qp->candidate, qp->gradient, qp->gaps, qp->assembled));
  if (!qp->assembled && qp->jacobian.sparse) PetscCall(MatShellSetOperation(qp->plain.A, MATOP_GET_DIAGONAL, NULL));
  *A = qp->plain.A;
  PetscFunctionReturn(PETSC_SUCCESS);
}
