/* The block-diagonal mobility as a Mat. */
#include <relcp/private/dynamics.h>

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

static PetscErrorCode MatConvert_Mobility(Mat W, MatType type, MatReuse reuse, Mat *converted)
{
  static const int entry[3][3] = {{0, 3, 4}, {3, 1, 5}, {4, 5, 2}};
  const Mobility  *blocks;
  PetscInt         first, end;

  PetscFunctionBegin;
  PetscCheck(reuse == MAT_INITIAL_MATRIX, PetscObjectComm((PetscObject)W), PETSC_ERR_SUP,
             "W converts only to a new matrix");
  PetscCall(MatShellGetContext(W, &blocks));
  PetscCall(MatGetOwnershipRange(W, &first, &end));
  PetscCall(MatCreateAIJ(PetscObjectComm((PetscObject)W), end - first, end - first, PETSC_DETERMINE, PETSC_DETERMINE, 3,
                         NULL, 0, NULL, converted));
  PetscCall(MatSetOption(*converted, MAT_IGNORE_ZERO_ENTRIES, PETSC_TRUE));
  for (PetscInt row = first; row < end; row += MOTION, blocks++) {
    for (int i = 0; i < 3; i++) {
      PetscCall(MatSetValue(*converted, row + i, row + i, blocks->translation[i], INSERT_VALUES));
      for (int j = 0; j < 3; j++)
        PetscCall(MatSetValue(*converted, row + 3 + i, row + 3 + j, blocks->rotation[entry[i][j]], INSERT_VALUES));
    }
  }
  PetscCall(MatAssemblyBegin(*converted, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(*converted, MAT_FINAL_ASSEMBLY));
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
