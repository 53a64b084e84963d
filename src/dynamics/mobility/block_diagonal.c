/* The block-diagonal mobility as a Mat. */
#include "dynamics/mobility/mobility.h"

static PetscErrorCode MatMult_Mobility(Mat W, Vec force, Vec motion)
{
  const Mobility *blocks;
  const double   *f;
  double         *u;
  PetscInt        size;

  PetscFunctionBegin;
  PetscCall(MatShellGetContext(W, &blocks));
  PetscCall(VecGetLocalSize(force, &size));
  PetscCall(VecGetArrayRead(force, &f));
  PetscCall(VecGetArrayWrite(motion, &u));
  for (PetscInt k = 0; k < size; k += MOTION) MobilityApply(&blocks[k / MOTION], f + k, f + k + 3, u + k, u + k + 3);
  PetscCall(VecRestoreArrayWrite(motion, &u));
  PetscCall(VecRestoreArrayRead(force, &f));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatGetDiagonal_Mobility(Mat W, Vec diagonal)
{
  const Mobility *blocks;
  double         *d;
  PetscInt        size;

  PetscFunctionBegin;
  PetscCall(MatShellGetContext(W, &blocks));
  PetscCall(VecGetLocalSize(diagonal, &size));
  PetscCall(VecGetArrayWrite(diagonal, &d));
  for (PetscInt k = 0; k < size; k += MOTION) {
    Copy(blocks[k / MOTION].translation, d + k);
    Copy(blocks[k / MOTION].rotation, d + k + 3);
  }
  PetscCall(VecRestoreArrayWrite(diagonal, &d));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetBlock(Mat W, PetscInt first, const Mobility *block)
{
  PetscFunctionBegin;
  for (int part = 0; part < 2; part++, first += 3) {
    const double  *s = part ? block->rotation : block->translation;
    const double   values[9] = {s[0], s[3], s[4], s[3], s[1], s[5], s[4], s[5], s[2]};
    const PetscInt rows[3] = {first, first + 1, first + 2};

    PetscCall(MatSetValues(W, 3, rows, 3, rows, values, INSERT_VALUES));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MobilityAssemble(Mat W, const List *spans, Mat *assembled)
{
  const Mobility *blocks;
  PetscInt        first, end;

  PetscFunctionBegin;
  PetscCall(MatShellGetContext(W, &blocks));
  PetscCall(MatGetOwnershipRange(W, &first, &end));
  PetscCall(MatCreateAIJ(PetscObjectComm((PetscObject)W), end - first, end - first, PETSC_DETERMINE, PETSC_DETERMINE, 3,
                         NULL, 0, NULL, assembled));
  PetscCall(MatSetOption(*assembled, MAT_IGNORE_ZERO_ENTRIES, PETSC_TRUE));
  PetscCall(MatSetOption(*assembled, MAT_USE_INODES, PETSC_FALSE));
  for (int k = 0; k < (spans ? spans->count : 1); k++) {
    const Span span = spans ? ((const Span *)spans->items)[k] : (Span){0, INT_MAX};

    for (int i = span.begin; i < span.end && first + MOTION * i < end; i++)
      PetscCall(SetBlock(*assembled, first + MOTION * i, &blocks[i]));
  }
  PetscCall(MatAssemblyBegin(*assembled, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(*assembled, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatConvert_Mobility(Mat W, MatType type, MatReuse reuse, Mat *converted)
{
  PetscFunctionBegin;
  PetscCheck(reuse == MAT_INITIAL_MATRIX, PetscObjectComm((PetscObject)W), PETSC_ERR_SUP,
             "W converts only to a new matrix");
  PetscCall(MobilityAssemble(W, NULL, converted));
  PetscCall(MatConvert(*converted, type, MAT_INPLACE_MATRIX, converted));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MobilityCreateMat(MPI_Comm comm, int count, const Mobility blocks[], Mat *W)
{
  PetscFunctionBegin;
  PetscCall(MatCreateShell(comm, MOTION * count, MOTION * count, PETSC_DETERMINE, PETSC_DETERMINE, (void *)blocks, W));
  PetscCall(MatShellSetOperation(*W, MATOP_MULT, (MatOperationFn)MatMult_Mobility));
  PetscCall(MatShellSetOperation(*W, MATOP_GET_DIAGONAL, (MatOperationFn)MatGetDiagonal_Mobility));
  PetscCall(MatShellSetOperation(*W, MATOP_CONVERT, (MatOperationFn)MatConvert_Mobility));
  PetscCall(MatSetOption(*W, MAT_SYMMETRIC, PETSC_TRUE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MobilityGetBlocks(Mat W, const Mobility **blocks)
{
  MatOperationFn multiply = NULL;
  PetscBool      shell;

  PetscFunctionBegin;
  *blocks = NULL;
  PetscCall(PetscObjectTypeCompare((PetscObject)W, MATSHELL, &shell));
  if (shell) PetscCall(MatShellGetOperation(W, MATOP_MULT, &multiply));
  if (multiply == (MatOperationFn)MatMult_Mobility) PetscCall(MatShellGetContext(W, blocks));
  PetscFunctionReturn(PETSC_SUCCESS);
}
