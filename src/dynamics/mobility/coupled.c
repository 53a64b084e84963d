/* The W of a mobility or a resistance that is a Mat. */
#include "dynamics/mobility/mobility.h"
#include "sys/random.h"

static PetscErrorCode MatMult_Coupled(Mat W, Vec force, Vec motion)
{
  const CoupledMobility *coupled;

  PetscFunctionBegin;
  PetscCall(MatShellGetContext(W, &coupled));
  PetscCall(VecPointwiseMult(coupled->work, coupled->free, force));
  if (coupled->resists) PetscCall(KSPSolve(coupled->ksp, coupled->work, motion));
  else PetscCall(MatMult(coupled->matrix, coupled->work, motion));
  PetscCall(VecPointwiseMult(motion, coupled->free, motion));
  PetscCall(VecScale(motion, coupled->dt));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatMult_Constrained(Mat constrained, Vec motion, Vec force)
{
  const CoupledMobility *coupled;

  PetscFunctionBegin;
  PetscCall(MatShellGetContext(constrained, &coupled));
  PetscCall(VecPointwiseMult(coupled->masked, coupled->free, motion));
  PetscCall(MatMult(coupled->matrix, coupled->masked, force));
  PetscCall(VecPointwiseMult(force, coupled->free, force));
  PetscCall(VecAYPX(coupled->masked, -1, motion));
  PetscCall(VecAXPY(force, 1, coupled->masked));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatGetDiagonal_Coupled(Mat W, Vec diagonal)
{
  Mat local;

  PetscFunctionBegin;
  PetscCall(PetscObjectQuery((PetscObject)W, MOBILITY_BLOCKS, (PetscObject *)&local));
  PetscCall(MatGetDiagonal(local, diagonal));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckSizes(const CoupledMobility *coupled, const Bodies *bodies)
{
  const char *what = coupled->resists ? "resistance" : "mobility";
  char        message[MESSAGE_SIZE] = "";
  PetscInt    rows = 0, columns = 0;

  PetscFunctionBegin;
  if (coupled->matrix) PetscCall(MatGetLocalSize(coupled->matrix, &rows, &columns));
  if (!coupled->matrix) snprintf(message, sizeof(message), "The function for the %s gave no matrix", what);
  else if (rows != MOTION * bodies->owned || columns != rows)
    snprintf(message, sizeof(message),
             "The %s has %lld rows and %lld columns on a rank whose %d bodies need %d of each", what, (long long)rows,
             (long long)columns, bodies->owned, MOTION * bodies->owned);
  PetscCall(MessageRaise(bodies->comm, PETSC_ERR_ARG_SIZ, message));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateShell(CoupledMobility *coupled, const Bodies *bodies, Mat local)
{
  const PetscInt size = MOTION * bodies->owned;

  PetscFunctionBegin;
  PetscCall(MatCreateShell(bodies->comm, size, size, PETSC_DETERMINE, PETSC_DETERMINE, coupled, &coupled->W));
  PetscCall(MatShellSetOperation(coupled->W, MATOP_MULT, (MatOperationFn)MatMult_Coupled));
  PetscCall(MatShellSetOperation(coupled->W, MATOP_GET_DIAGONAL, (MatOperationFn)MatGetDiagonal_Coupled));
  PetscCall(MatSetOption(coupled->W, MAT_SYMMETRIC, PETSC_TRUE));
  PetscCall(PetscObjectCompose((PetscObject)coupled->W, MOBILITY_BLOCKS, (PetscObject)local));
  PetscCall(MatCreateVecs(coupled->W, &coupled->free, &coupled->work));
  if (!coupled->resists) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatCreateShell(bodies->comm, size, size, PETSC_DETERMINE, PETSC_DETERMINE, coupled, &coupled->constrained));
  PetscCall(MatShellSetOperation(coupled->constrained, MATOP_MULT, (MatOperationFn)MatMult_Constrained));
  PetscCall(VecDuplicate(coupled->work, &coupled->masked));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A fixed body has to stay at rest within the solve, or it would exert no drag. The whole resistance is then only a
   preconditioner. */
static PetscErrorCode PrepareSolver(const CoupledMobility *coupled, bool has_diagonal, bool first)
{
  PCType    type;
  PC        pc;
  PetscBool direct;
  double    least_freedom;

  PetscFunctionBegin;
  PetscCall(KSPGetPC(coupled->ksp, &pc));
  PetscCall(PCGetType(pc, &type));
  if (!type) PetscCall(PCSetType(pc, has_diagonal ? PCJACOBI : PCNONE));
  PetscCall(VecMin(coupled->free, NULL, &least_freedom));
  PetscCall(
      KSPSetOperators(coupled->ksp, least_freedom == 0 ? coupled->constrained : coupled->matrix, coupled->matrix));
  if (first) PetscCall(KSPSetFromOptions(coupled->ksp));
  PetscCall(PetscObjectTypeCompare((PetscObject)coupled->ksp, KSPPREONLY, &direct));
  if (direct && least_freedom == 0) PetscCall(KSPSetType(coupled->ksp, KSPCG));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MarkFreeMotions(const CoupledMobility *coupled, const Bodies *bodies)
{
  double(*free)[MOTION];

  PetscFunctionBegin;
  PetscCall(VecGetArrayWrite(coupled->free, (double **)&free));
  for (int i = 0; i < bodies->owned; i++)
    for (int k = 0; k < MOTION; k++) free[i][k] = !bodies->body[i].fixed && !(bodies->planar && k >= 2 && k <= 4);
  PetscCall(VecRestoreArrayWrite(coupled->free, (double **)&free));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode BlocksFromDiagonal(const CoupledMobility *coupled, const Bodies *bodies, Mobility blocks[])
{
  const double(*diagonal)[MOTION], (*free)[MOTION];
  char message[MESSAGE_SIZE] = "";

  PetscFunctionBegin;
  PetscCall(MatGetDiagonal(coupled->matrix, coupled->work));
  PetscCall(VecGetArrayRead(coupled->work, (const double **)&diagonal));
  PetscCall(VecGetArrayRead(coupled->free, (const double **)&free));
  for (int i = 0; i < bodies->owned; i++) {
    blocks[i] = (Mobility){0};
    for (int k = 0; k < MOTION; k++) {
      const double entry = diagonal[i][k], mobility = coupled->resists ? 1 / entry : entry;

      if (!(mobility >= 0 && isfinite(mobility)))
        snprintf(message, sizeof(message), "Body %lld: the %s has %.7g on its diagonal, so it is not positive definite",
                 (long long)bodies->body[i].id, coupled->resists ? "resistance" : "mobility", entry);
      (k < 3 ? blocks[i].translation : blocks[i].rotation)[k % 3] = free[i][k] * coupled->dt * mobility;
    }
  }
  PetscCall(VecRestoreArrayRead(coupled->free, (const double **)&free));
  PetscCall(VecRestoreArrayRead(coupled->work, (const double **)&diagonal));
  PetscCall(MessageRaise(bodies->comm, PETSC_ERR_USER_INPUT, message));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Scales the translational or the rotational part of the blocks, so that random forces do as much work on them as on W.
   This is Hutchinson's estimate of the trace. */
static PetscErrorCode ScaleBlocksToW(const CoupledMobility *coupled, const Bodies *bodies, int first, Mobility blocks[])
{
  Vec forces, motion;
  double(*force)[MOTION], on_blocks = 0, on_W;

  PetscFunctionBegin;
  PetscCall(MatCreateVecs(coupled->W, &forces, &motion));
  PetscCall(VecGetArray(forces, (double **)&force));
  for (int i = 0; i < bodies->owned; i++) {
    for (int k = 0; k < MOTION; k++)
      force[i][k] = k / 3 != first / 3 ? 0 : RandomKey((uint64_t)bodies->body[i].id, (uint64_t)k) % 2 ? 1 : -1;
    on_blocks += SymForm(first ? blocks[i].rotation : blocks[i].translation, force[i] + first);
  }
  PetscCall(VecRestoreArray(forces, (double **)&force));
  PetscCall(Reduce(bodies->comm, MPI_SUM, 1, &on_blocks));
  PetscCall(MatMult(coupled->W, forces, motion));
  PetscCall(VecDot(forces, motion, &on_W));
  PetscCall(VecDestroy(&forces));
  PetscCall(VecDestroy(&motion));
  PetscCheck(on_W >= 0, bodies->comm, PETSC_ERR_USER_INPUT,
             "The %s is not positive definite: some forces do the work %.7g",
             coupled->resists ? "resistance" : "mobility", on_W);
  for (int i = 0; i < bodies->owned && on_blocks > 0; i++)
    for (int e = 0; e < 6; e++) (first ? blocks[i].rotation : blocks[i].translation)[e] *= on_W / on_blocks;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CoupledMobilityUpdate(CoupledMobility *coupled, const Bodies *bodies, double dt, Mat local,
                                     Mobility blocks[])
{
  const bool first = !coupled->W;
  PetscBool  has_diagonal;

  PetscFunctionBegin;
  PetscCall(CheckSizes(coupled, bodies));
  PetscCall(MatHasOperation(coupled->matrix, MATOP_GET_DIAGONAL, &has_diagonal));
  PetscCall(PetscObjectStateIncrease((PetscObject)coupled->matrix));
  if (first) PetscCall(CreateShell(coupled, bodies, local));
  PetscCall(PetscObjectStateIncrease((PetscObject)coupled->W));
  coupled->dt = dt;
  PetscCall(MarkFreeMotions(coupled, bodies));
  if (coupled->resists) PetscCall(PrepareSolver(coupled, has_diagonal, first));
  if (has_diagonal) PetscCall(BlocksFromDiagonal(coupled, bodies, blocks));
  for (int i = 0; i < bodies->owned && !has_diagonal; i++)
    blocks[i] = MobilityOfLength(&bodies->body[i].solid, !bodies->body[i].fixed, bodies->planar);
  for (int part = 0; part < MOTION && !has_diagonal; part += 3)
    PetscCall(ScaleBlocksToW(coupled, bodies, part, blocks));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CoupledMobilityReset(CoupledMobility *coupled)
{
  PetscFunctionBegin;
  if (coupled->ksp) PetscCall(KSPReset(coupled->ksp));
  PetscCall(MatDestroy(&coupled->matrix));
  PetscCall(MatDestroy(&coupled->W));
  PetscCall(VecDestroy(&coupled->free));
  PetscCall(VecDestroy(&coupled->work));
  PetscCall(MatDestroy(&coupled->constrained));
  PetscCall(VecDestroy(&coupled->masked));
  PetscFunctionReturn(PETSC_SUCCESS);
}
