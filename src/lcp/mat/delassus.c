/* The Delassus operator A, which is the Hessian of the QP: matrix-free or assembled. */
#include "lcp/mat/operators.h"

static PetscErrorCode MatMult_Delassus(Mat A, Vec x, Vec y)
{
  Delassus *delassus;

  PetscFunctionBegin;
  PetscCall(MatShellGetContext(A, &delassus));
  const Jacobian *J = delassus->jacobian;

  if (delassus->blocks) {
    PetscCall(JacobianScatter(J, delassus->scaled, x));
    JacobianMove(J, delassus->blocks);
    PetscCall(JacobianGather(J, delassus->scaled, y));
  } else {
    PetscCall(VecPointwiseMult(y, delassus->scale, x));
    PetscCall(MatMult(J->D, y, delassus->load));
    PetscCall(MatMult(delassus->W, delassus->load, delassus->motion));
    PetscCall(MatMultTranspose(J->D, delassus->motion, y));
    PetscCall(VecPointwiseMult(y, delassus->scale, y));
  }
  if (delassus->shifted) {
    PetscCall(VecPointwiseMult(delassus->work, delassus->shift, x));
    PetscCall(VecAXPY(y, 1, delassus->work));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatGetDiagonal_Delassus(Mat A, Vec diagonal)
{
  const Delassus *delassus;

  PetscFunctionBegin;
  PetscCall(MatShellGetContext(A, &delassus));
  PetscCall(VecWAXPY(diagonal, 1, delassus->diagonal, delassus->shift));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* BQPIP adds its barrier to the diagonal and then assembles, which would make a plain MatShell forget it. */
static PetscErrorCode MatDiagonalSet_Delassus(Mat A, Vec values, InsertMode mode)
{
  Delassus *delassus;

  PetscFunctionBegin;
  PetscCall(MatShellGetContext(A, &delassus));
  if (mode == ADD_VALUES) PetscCall(VecAXPY(delassus->shift, 1, values));
  else PetscCall(VecWAXPY(delassus->shift, -1, delassus->diagonal, values));
  delassus->shifted = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateShell(Delassus *delassus, Vec like)
{
  PetscInt size;

  PetscFunctionBegin;
  PetscCall(VecGetLocalSize(like, &size));
  PetscCall(
      MatCreateShell(delassus->jacobian->comm, size, size, PETSC_DETERMINE, PETSC_DETERMINE, delassus, &delassus->A));
  PetscCall(MatShellSetManageScalingShifts(delassus->A));
  PetscCall(MatShellSetOperation(delassus->A, MATOP_MULT, (MatOperationFn)MatMult_Delassus));
  PetscCall(MatShellSetOperation(delassus->A, MATOP_MULT_TRANSPOSE, (MatOperationFn)MatMult_Delassus));
  PetscCall(MatShellSetOperation(delassus->A, MATOP_GET_DIAGONAL, (MatOperationFn)MatGetDiagonal_Delassus));
  PetscCall(MatShellSetOperation(delassus->A, MATOP_DIAGONAL_SET, (MatOperationFn)MatDiagonalSet_Delassus));
  PetscCall(MatSetOption(delassus->A, MAT_SYMMETRIC, PETSC_TRUE));
  PetscCall(VecDuplicate(like, &delassus->scale));
  PetscCall(VecDuplicate(like, &delassus->shift));
  PetscCall(VecDuplicate(like, &delassus->diagonal));
  PetscCall(VecDuplicate(like, &delassus->work));
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  const PairRow *rows;
  const double  *scale;
  PairRow       *scaled;
} Scaling;

RELCP_CLONES
static void ScaleChunk(Chunk chunk, void *context)
{
  const Scaling s = *(const Scaling *)context;

  for (int r = chunk.begin; r < chunk.end; r++) {
    Scale(s.scale[r], s.rows[r].n, s.scaled[r].n);
    for (int side = 0; side < 2; side++) Scale(s.scale[r], s.rows[r].torque[side], s.scaled[r].torque[side]);
  }
}

static PetscErrorCode ScalePairRows(Delassus *delassus)
{
  const Rows   *rows = &delassus->jacobian->rows;
  const double *scale;

  PetscFunctionBegin;
  if (delassus->capacity <= rows->count) {
    delassus->capacity = rows->capacity + 1;
    PetscCall(Resize(&delassus->scaled, sizeof(PairRow), 0, delassus->capacity));
  }
  PetscCall(VecGetArrayRead(delassus->scale, &scale));
  ForChunks(rows->count, ChunkCount(rows->count, GRAIN_ARITHMETIC), ScaleChunk,
            &(Scaling){rows->pair, scale, delassus->scaled});
  delassus->scaled[rows->count] = (PairRow){0};
  PetscCall(VecRestoreArrayRead(delassus->scale, &scale));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Assemble(Delassus *delassus, Vec scale, Vec shift)
{
  PetscFunctionBegin;
  PetscCall(MatDestroy(&delassus->A));
  PetscCall(AssembleDtWD(delassus->jacobian->D, delassus->W, &delassus->A));
  PetscCall(MatDiagonalScale(delassus->A, scale, scale));
  PetscCall(MatSetOption(delassus->A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  PetscCall(MatDiagonalSet(delassus->A, shift, ADD_VALUES));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Composes or removes a function only if that is a change, because composing may allocate. */
static PetscErrorCode ComposeIf(Mat A, const char *name, bool wanted, MatOperationFn function)
{
  MatOperationFn present = NULL;

  PetscFunctionBegin;
  PetscCall(PetscObjectQueryFunction((PetscObject)A, name, &present));
  if (wanted != (present != NULL))
    PetscCall(PetscObjectComposeFunction((PetscObject)A, name, wanted ? function : NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DelassusUpdate(Delassus *delassus, const Jacobian *J, Mat W, Vec scale, Vec diagonal, Vec shift,
                              bool assembled)
{
  double   largest_shift;
  PetscInt rows;

  PetscFunctionBegin;
  delassus->jacobian = J;
  delassus->W = W;
  if (assembled) {
    PetscCall(Assemble(delassus, scale, shift));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  if (!delassus->A) PetscCall(CreateShell(delassus, scale));
  PetscCall(VecCopy(scale, delassus->scale));
  PetscCall(VecCopy(diagonal, delassus->diagonal));
  PetscCall(VecCopy(shift, delassus->shift));
  PetscCall(VecGetSize(shift, &rows));
  PetscCall(VecNorm(shift, NORM_INFINITY, &largest_shift));
  delassus->shifted = largest_shift > 0;
  delassus->blocks = NULL;
  if (J->bodies && !J->sparse) PetscCall(MobilityGetBlocks(W, &delassus->blocks));
  if (delassus->blocks) PetscCall(ScalePairRows(delassus));
  else if (!delassus->load) PetscCall(MatCreateVecs(W, &delassus->load, &delassus->motion));
  PetscCall(
      ComposeIf(delassus->A, MAT_CREATE_GAUSS_SEIDEL, delassus->blocks, (MatOperationFn)DelassusCreateGaussSeidel));
  PetscCall(
      ComposeIf(delassus->A, MAT_CREATE_SHIFTED_SOLVE, delassus->blocks, (MatOperationFn)DelassusCreateShiftedSolve));
  PetscCall(ComposeIf(delassus->A, MAT_CREATE_FUSED_APGD, DelassusUsesApgdSimd(delassus, rows),
                      (MatOperationFn)DelassusCreateFusedApgd));
  delassus->space.analysed = false;
  PetscCall(PetscObjectStateIncrease((PetscObject)delassus->A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DelassusDestroy(Delassus *delassus)
{
  PetscFunctionBegin;
  PetscCall(BodySpaceDestroy(&delassus->space));
  PetscCall(DelassusFreeGaussSeidel(delassus));
  PetscCall(PetscFree(delassus->scaled));
  PetscFunctionReturn(PETSC_SUCCESS);
}
