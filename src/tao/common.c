/* The feasible set, the reductions and the convergence report that all our Tao types use. */
#include "tao/taotypes.h"

/* A constant Vec that the Tao keeps, to stand in for one that the application left out. */
static PetscErrorCode GetConstant(Tao tao, const char *name, double value, Vec *vec)
{
  Vec made;

  PetscFunctionBegin;
  PetscCall(PetscObjectQuery((PetscObject)tao, name, (PetscObject *)vec));
  if (*vec) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecDuplicate(tao->solution, &made));
  PetscCall(VecSet(made, value));
  PetscCall(PetscObjectCompose((PetscObject)tao, name, (PetscObject)made));
  *vec = made;
  PetscCall(VecDestroy(&made));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The loops run over plain arrays, where PETSc cannot check the sizes. */
static PetscErrorCode CheckSizes(Tao tao)
{
  static const char *const names[] = {"gradient of the first solve", "lower bound", "upper bound", "friction"};
  Vec                      vecs[] = {tao->gradient, tao->XL, tao->XU, NULL};
  char                     message[MESSAGE_SIZE] = "";
  PetscInt                 unknowns, count;

  PetscFunctionBegin;
  PetscCall(PetscObjectQuery((PetscObject)tao, TAO_CONES, (PetscObject *)&vecs[3]));
  PetscCall(VecGetLocalSize(tao->solution, &unknowns));
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(vecs) && !message[0]; k++) {
    if (!vecs[k]) continue;
    PetscCall(VecGetLocalSize(vecs[k], &count));
    if (count != unknowns)
      snprintf(message, sizeof(message),
               "The %s has %" PetscInt_FMT " entries on a rank where the solution has %" PetscInt_FMT, names[k], count,
               unknowns);
  }
  PetscCall(MessageRaise(PetscObjectComm((PetscObject)tao), PETSC_ERR_ARG_SIZ, message));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode FeasibleGet(Tao tao, Feasible *feasible)
{
  PetscInt    count;
  PetscObject weights;

  PetscFunctionBegin;
  PetscCall(TaoComputeVariableBounds(tao));
  /* The owner of an inner Tao, which is recognised by its weights, has chosen the thread count already. */
  PetscCall(PetscObjectQuery((PetscObject)tao, TAO_WEIGHTS, &weights));
  if (!weights) PetscCall(ThreadsChoose(PetscObjectComm((PetscObject)tao)));
  PetscCall(VecGetLocalSize(tao->solution, &count));
  *feasible = (Feasible){.count = (int)count,
                         .chunks = ChunkCount((int)count, GRAIN_ARITHMETIC),
                         .inner = weights,
                         .vecs = {tao->XL, tao->XU}};
  if (!weights) PetscCall(CheckSizes(tao));
  if (!tao->XL) PetscCall(GetConstant(tao, "ReLCP_open_lower", PETSC_NINFINITY, &feasible->vecs[FEASIBLE_LOWER]));
  if (!tao->XU) PetscCall(GetConstant(tao, "ReLCP_open_upper", PETSC_INFINITY, &feasible->vecs[FEASIBLE_UPPER]));
  if (weights) feasible->vecs[FEASIBLE_WEIGHTS] = (Vec)weights;
  else PetscCall(GetConstant(tao, "ReLCP_unit_weights", 1, &feasible->vecs[FEASIBLE_WEIGHTS]));
  PetscCall(PetscObjectQuery((PetscObject)tao, TAO_CONES, (PetscObject *)&feasible->vecs[FEASIBLE_CONES]));
  PetscCall(PetscObjectQuery((PetscObject)tao, TAO_COULOMB, (PetscObject *)&feasible->vecs[FEASIBLE_COULOMB]));
  PetscCall(VecMedian(feasible->vecs[FEASIBLE_LOWER], tao->solution, feasible->vecs[FEASIBLE_UPPER], tao->solution));
  const double **arrays[] = {&feasible->lower, &feasible->upper, &feasible->weight, &feasible->cones,
                             &feasible->coulomb};

  for (int k = 0; k < FEASIBLE_VECS; k++)
    if (feasible->vecs[k]) PetscCall(VecGetArrayRead(feasible->vecs[k], arrays[k]));
  if (!weights) PetscCall(TaoCheckProblem(tao, feasible));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode FeasibleRestore(Feasible *feasible)
{
  const double **arrays[] = {&feasible->lower, &feasible->upper, &feasible->weight, &feasible->cones,
                             &feasible->coulomb};

  PetscFunctionBegin;
  for (int k = 0; k < FEASIBLE_VECS; k++)
    if (feasible->vecs[k]) PetscCall(VecRestoreArrayRead(feasible->vecs[k], arrays[k]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void Combine(const Totals *part, Totals *totals)
{
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(part->sum); k++) totals->sum[k] += part->sum[k];
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(part->max); k++) totals->max[k] = Max(totals->max[k], part->max[k]);
}

static void CombineForMpi(void *in, void *inout, int *count, PETSC_UNUSED MPI_Datatype *type)
{
  for (int k = 0; k < *count; k++) Combine((const Totals *)in + k, (Totals *)inout + k);
}

static MPI_Op       totals_op = MPI_OP_NULL;
static MPI_Datatype totals_type;

static PetscErrorCode FreeTotalsOp(void)
{
  PetscFunctionBegin;
  PetscCallMPI(MPI_Op_free(&totals_op));
  PetscCallMPI(MPI_Type_free(&totals_type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TotalsReduce(MPI_Comm comm, int chunks, const Totals parts[], Totals *totals)
{
  int size;

  PetscFunctionBegin;
  *totals = parts[0];
  for (int c = 1; c < chunks; c++) Combine(&parts[c], totals);
  PetscCallMPI(MPI_Comm_size(comm, &size));
  if (size == 1) PetscFunctionReturn(PETSC_SUCCESS);
  if (totals_op == MPI_OP_NULL) {
    PetscCallMPI(MPI_Type_contiguous(sizeof(Totals) / sizeof(double), MPI_DOUBLE, &totals_type));
    PetscCallMPI(MPI_Type_commit(&totals_type));
    PetscCallMPI(MPI_Op_create(CombineForMpi, 1, &totals_op));
    PetscCall(PetscRegisterFinalize(FreeTotalsOp));
  }
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, totals, 1, totals_type, totals_op, comm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TaoEvaluate(Tao tao, Vec x, double *objective, Vec gradient)
{
  PetscErrorCode (*evaluate)(Tao, Vec, PetscReal *, Vec, void *) = NULL;
  void       *context;
  PetscObject weights;

  PetscFunctionBegin;
  PetscCall(PetscObjectQuery((PetscObject)tao, TAO_WEIGHTS, &weights));
  if (weights) PetscCall(TaoGetObjectiveAndGradient(tao, NULL, &evaluate, &context));
  PetscCall(evaluate ? evaluate(tao, x, objective, gradient, context)
                     : TaoComputeObjectiveAndGradient(tao, x, objective, gradient));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TaoPrepareHessian(Tao tao)
{
  PetscObject weights;

  PetscFunctionBegin;
  PetscCall(PetscObjectQuery((PetscObject)tao, TAO_WEIGHTS, &weights));
  if (!weights) PetscCall(TaoComputeHessian(tao, tao->solution, tao->hessian, tao->hessian_pre));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TaoEstimateStiffness(Tao tao, Vec work, double *stiffness)
{
  PetscBool has_diagonal;

  PetscFunctionBegin;
  *stiffness = 0;
  PetscCall(MatHasOperation(tao->hessian, MATOP_GET_DIAGONAL, &has_diagonal));
  if (!has_diagonal) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatGetDiagonal(tao->hessian, work));
  PetscCall(VecNorm(work, NORM_INFINITY, stiffness));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TaoReportIteration(Tao tao, double objective, double residual, double step)
{
  PetscFunctionBegin;
  if (!isfinite(objective) || !isfinite(residual)) {
    tao->reason = TAO_DIVERGED_NAN;
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  tao->reason = TAO_CONTINUE_ITERATING;
  if (tao->numbermonitors) PetscCall(TaoTrackStep(tao));
  PetscCall(TaoLogConvergenceHistory(tao, objective, residual, 0, tao->ksp_its));
  PetscCall(TaoMonitor(tao, tao->niter, objective, residual, 0, step));
  PetscUseTypeMethod(tao, convergencetest, tao->cnvP);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TaoSetUpGradient(Tao tao)
{
  PetscFunctionBegin;
  if (!tao->gradient) PetscCall(VecDuplicate(tao->solution, &tao->gradient));
  PetscFunctionReturn(PETSC_SUCCESS);
}
