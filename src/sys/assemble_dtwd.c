/* The assembled product D'WD. */
#include "sys/sys.h"

static PetscErrorCode AsAij(Mat given, Mat *aij)
{
  PetscBool already;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)given, &already, MATSEQAIJ, MATMPIAIJ, ""));
  if (already) PetscCall(PetscObjectReference((PetscObject)(*aij = given)));
  else PetscCall(MatConvert(given, MATAIJ, MAT_INITIAL_MATRIX, aij));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* MatPtAP() adds the parts of other ranks in the order in which they arrive, so its bits depend on timing. */
PetscErrorCode AssembleDtWD(Mat D, Mat W, Mat *A)
{
  Mat right, left;

  PetscFunctionBegin;
  PetscCall(AsAij(D, &right));
  PetscCall(MatTranspose(right, MAT_INITIAL_MATRIX, &left));
  if (W) {
    Mat middle, product;

    PetscCall(AsAij(W, &middle));
    PetscCall(MatMatMult(middle, right, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &product));
    PetscCall(MatDestroy(&middle));
    PetscCall(MatDestroy(&right));
    right = product;
  }
  PetscCall(MatMatMult(left, right, MAT_INITIAL_MATRIX, PETSC_DEFAULT, A));
  PetscCall(MatProductClear(*A));
  PetscCall(MatDestroy(&left));
  PetscCall(MatDestroy(&right));
  PetscFunctionReturn(PETSC_SUCCESS);
}
