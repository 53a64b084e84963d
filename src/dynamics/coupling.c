/* The W of a mobility or a resistance that is a Mat. */
#include <relcp/private/mobility.h>
#include <relcp/private/random.h>

static PetscErrorCode MatMult_Coupled(Mat W, Vec force, Vec motion)
{
  const Coupling *coupling;

  PetscFunctionBegin;
  PetscCall(MatShellGetContext(W, &coupling));
  PetscCall(VecPointwiseMult(coupling->work, coupling->free, force));
  if (coupling->resists) PetscCall(KSPSolve(coupling->ksp, coupling->work, motion));
  else PetscCall(MatMult(coupling->matrix, coupling->work, motion));
  PetscCall(VecPointwiseMult(motion, coupling->free, motion));
  PetscCall(VecScale(motion, coupling->dt));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatMult_Held(Mat held, Vec motion, Vec force)
{
  const Coupling *coupling;

  PetscFunctionBegin;
  PetscCall(MatShellGetContext(held, &coupling));
  PetscCall(VecPointwiseMult(coupling->masked, coupling->free, motion));
  PetscCall(MatMult(coupling->matrix, coupling->masked, force));
  PetscCall(VecPointwiseMult(force, coupling->free, force));
  PetscCall(VecAYPX(coupling->masked, -1, motion));
  PetscCall(VecAXPY(force, 1, coupling->masked));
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

static PetscErrorCode CheckSizes(const Coupling *coupling, const Bodies *bodies)
{
  const char *what = coupling->resists ? "resistance" : "mobility";
  char        message[MESSAGE_SIZE] = "";
  PetscInt    rows = 0, columns = 0;

  PetscFunctionBegin;
  if (coupling->matrix) PetscCall(MatGetLocalSize(coupling->matrix, &rows, &columns));
  if (!coupling->matrix) snprintf(message, sizeof(message), "The function for the %s gave no matrix", what);
  else if (rows != MOTION * bodies->owned || columns != rows)
    snprintf(message, sizeof(message),
             "The %s has %lld rows and %lld columns on a rank whose %d bodies need %d of each", what, (long long)rows,
             (long long)columns, bodies->owned, MOTION * bodies->owned);
  PetscCall(MessageRaise(bodies->comm, PETSC_ERR_ARG_SIZ, message));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateShell(Coupling *coupling, const Bodies *bodies, Mat local)
{
  const PetscInt size = MOTION * bodies->owned;

  PetscFunctionBegin;
  PetscCall(MatCreateShell(bodies->comm, size, size, PETSC_DETERMINE, PETSC_DETERMINE, coupling, &coupling->W));
  PetscCall(MatShellSetOperation(coupling->W, MATOP_MULT, (MatOperationFn)MatMult_Coupled));
  PetscCall(MatShellSetOperation(coupling->W, MATOP_GET_DIAGONAL, (MatOperationFn)MatGetDiagonal_Coupled));
  PetscCall(MatSetOption(coupling->W, MAT_SYMMETRIC, PETSC_TRUE));
  PetscCall(PetscObjectCompose((PetscObject)coupling->W, MOBILITY_BLOCKS, (PetscObject)local));
  PetscCall(MatCreateVecs(coupling->W, &coupling->free, &coupling->work));
  if (!coupling->resists) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatCreateShell(bodies->comm, size, size, PETSC_DETERMINE, PETSC_DETERMINE, coupling, &coupling->held));
  PetscCall(MatShellSetOperation(coupling->held, MATOP_MULT, (MatOperationFn)MatMult_Held));
  PetscCall(VecDuplicate(coupling->work, &coupling->masked));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A fixed body has to stay at rest within the solve, or it would exert no drag. The whole resistance is then only a
 * preconditioner. */
static PetscErrorCode PrepareSolver(const Coupling *coupling, bool has_diagonal, bool first)
{
  PCType    type;
  PC        pc;
  PetscBool direct;
  double    least_freedom;

  PetscFunctionBegin;
  PetscCall(KSPGetPC(coupling->ksp, &pc));
  PetscCall(PCGetType(pc, &type));
  if (!type) PetscCall(PCSetType(pc, has_diagonal ? PCJACOBI : PCNONE));
  PetscCall(VecMin(coupling->free, NULL, &least_freedom));
  PetscCall(KSPSetOperators(coupling->ksp, least_freedom == 0 ? coupling->held : coupling->matrix, coupling->matrix));
  if (first) PetscCall(KSPSetFromOptions(coupling->ksp));
  PetscCall(PetscObjectTypeCompare((PetscObject)coupling->ksp, KSPPREONLY, &direct));
  if (direct && least_freedom == 0) PetscCall(KSPSetType(coupling->ksp, KSPCG));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MarkFreeMotions(const Coupling *coupling, const Bodies *bodies)
{
  double(*free)[MOTION];

  PetscFunctionBegin;
  PetscCall(VecGetArrayWrite(coupling->free, (double **)&free));
  for (int i = 0; i < bodies->owned; i++)
    for (int k = 0; k < MOTION; k++) free[i][k] = !bodies->body[i].fixed && !(bodies->planar && k >= 2 && k <= 4);
  PetscCall(VecRestoreArrayWrite(coupling->free, (double **)&free));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode BlocksFromDiagonal(const Coupling *coupling, const Bodies *bodies, Mobility blocks[])
{
  const double(*diagonal)[MOTION], (*free)[MOTION];
  char message[MESSAGE_SIZE] = "";

  PetscFunctionBegin;
  PetscCall(MatGetDiagonal(coupling->matrix, coupling->work));
  PetscCall(VecGetArrayRead(coupling->work, (const double **)&diagonal));
  PetscCall(VecGetArrayRead(coupling->free, (const double **)&free));
  for (int i = 0; i < bodies->owned; i++) {
    blocks[i] = (Mobility){0};
    for (int k = 0; k < MOTION; k++) {
      const double entry = diagonal[i][k], mobility = coupling->resists ? 1 / entry : entry;

      if (!(mobility >= 0 && isfinite(mobility)))
        snprintf(message, sizeof(message), "Body %lld: the %s has %.7g on its diagonal, so it is not positive definite",
                 (long long)bodies->body[i].id, coupling->resists ? "resistance" : "mobility", entry);
      (k < 3 ? blocks[i].translation : blocks[i].rotation)[k % 3] = free[i][k] * coupling->dt * mobility;
    }
  }
  PetscCall(VecRestoreArrayRead(coupling->free, (const double **)&free));
  PetscCall(VecRestoreArrayRead(coupling->work, (const double **)&diagonal));
  PetscCall(MessageRaise(bodies->comm, PETSC_ERR_USER_INPUT, message));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Scales one part of the blocks so that random pushes do as much work on them as on W. */
static PetscErrorCode FitPart(const Coupling *coupling, const Bodies *bodies, int first, Mobility blocks[])
{
  Vec pushes, motion;
  double(*push)[MOTION], on_blocks = 0, on_W;

  PetscFunctionBegin;
  PetscCall(MatCreateVecs(coupling->W, &pushes, &motion));
  PetscCall(VecGetArray(pushes, (double **)&push));
  for (int i = 0; i < bodies->owned; i++) {
    for (int k = 0; k < MOTION; k++)
      push[i][k] = k / 3 != first / 3 ? 0 : RandomKey((uint64_t)bodies->body[i].id, (uint64_t)k) % 2 ? 1 : -1;
    on_blocks += SymForm(first ? blocks[i].rotation : blocks[i].translation, push[i] + first);
  }
  PetscCall(VecRestoreArray(pushes, (double **)&push));
  PetscCall(Reduce(bodies->comm, MPI_SUM, 1, &on_blocks));
  PetscCall(MatMult(coupling->W, pushes, motion));
  PetscCall(VecDot(pushes, motion, &on_W));
  PetscCall(VecDestroy(&pushes));
  PetscCall(VecDestroy(&motion));
  PetscCheck(on_W >= 0, bodies->comm, PETSC_ERR_USER_INPUT,
             "The %s is not positive definite: some forces do the work %.7g",
             coupling->resists ? "resistance" : "mobility", on_W);
  for (int i = 0; i < bodies->owned && on_blocks > 0; i++)
    for (int e = 0; e < 6; e++) (first ? blocks[i].rotation : blocks[i].translation)[e] *= on_W / on_blocks;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CouplingUpdate(Coupling *coupling, const Bodies *bodies, double dt, Mat local, Mobility blocks[])
{
  const bool first = !coupling->W;
  PetscBool  has_diagonal;

  PetscFunctionBegin;
  PetscCall(CheckSizes(coupling, bodies));
  PetscCall(MatHasOperation(coupling->matrix, MATOP_GET_DIAGONAL, &has_diagonal));
  PetscCall(PetscObjectStateIncrease((PetscObject)coupling->matrix));
  if (first) PetscCall(CreateShell(coupling, bodies, local));
  PetscCall(PetscObjectStateIncrease((PetscObject)coupling->W));
  coupling->dt = dt;
  PetscCall(MarkFreeMotions(coupling, bodies));
  if (coupling->resists) PetscCall(PrepareSolver(coupling, has_diagonal, first));
  if (has_diagonal) PetscCall(BlocksFromDiagonal(coupling, bodies, blocks));
  for (int i = 0; i < bodies->owned && !has_diagonal; i++)
    blocks[i] = MobilityOfLength(&bodies->body[i].solid, !bodies->body[i].fixed, bodies->planar);
  for (int part = 0; part < MOTION && !has_diagonal; part += 3) PetscCall(FitPart(coupling, bodies, part, blocks));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CouplingReset(Coupling *coupling)
{
  PetscFunctionBegin;
  if (coupling->ksp) PetscCall(KSPReset(coupling->ksp));
  PetscCall(MatDestroy(&coupling->matrix));
  PetscCall(MatDestroy(&coupling->W));
  PetscCall(VecDestroy(&coupling->free));
  PetscCall(VecDestroy(&coupling->work));
  PetscCall(MatDestroy(&coupling->held));
  PetscCall(VecDestroy(&coupling->masked));
  PetscFunctionReturn(PETSC_SUCCESS);
}
