/* A Hessian plus a diagonal, handed to the KSP as it is: as a copy if it has entries, and otherwise matrix-free. */
#include <relcp/private/shifted.h>

typedef struct {
  Shifted base;
  KSP     ksp;
  Mat     hessian, sum;
  Vec     diagonal, work; /* only if it is matrix-free */
} Plain;

static PetscErrorCode MatMult_Sum(Mat sum, Vec x, Vec y)
{
  const Plain *p;

  PetscFunctionBegin;
  PetscCall(MatShellGetContext(sum, &p));
  PetscCall(MatMult(p->hessian, x, y));
  PetscCall(VecPointwiseMult(p->work, p->diagonal, x));
  PetscCall(VecAXPY(y, 1, p->work));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatGetDiagonal_Sum(Mat sum, Vec diagonal)
{
  const Plain *p;
  PetscBool    has_diagonal;

  PetscFunctionBegin;
  PetscCall(MatShellGetContext(sum, &p));
  PetscCall(MatHasOperation(p->hessian, MATOP_GET_DIAGONAL, &has_diagonal));
  PetscCall(has_diagonal ? MatGetDiagonal(p->hessian, diagonal) : VecSet(diagonal, 1));
  PetscCall(VecAXPY(diagonal, 1, p->diagonal));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Factor(Shifted *base, Vec diagonal)
{
  Plain *p = (Plain *)base;

  PetscFunctionBegin;
  if (p->work) {
    p->diagonal = diagonal;
    PetscCall(PetscObjectStateIncrease((PetscObject)p->sum));
  } else {
    PetscCall(MatCopy(p->hessian, p->sum, SUBSET_NONZERO_PATTERN));
    PetscCall(MatDiagonalSet(p->sum, diagonal, ADD_VALUES));
  }
  PetscCall(KSPSetOperators(p->ksp, p->sum, p->sum));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Solve(Shifted *base, Vec rhs, Vec x)
{
  return KSPSolve(((Plain *)base)->ksp, rhs, x);
}

static PetscErrorCode Destroy(Shifted *base)
{
  Plain *p = (Plain *)base;

  PetscFunctionBegin;
  PetscCall(KSPReset(p->ksp));
  PetscCall(MatDestroy(&p->sum));
  PetscCall(VecDestroy(&p->work));
  PetscCall(PetscFree(p));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ShiftedCreatePlain(Mat hessian, KSP ksp, Shifted **shifted)
{
  Plain    *p;
  PetscBool serial, parallel;
  PetscInt  rows, all_rows;
  PC        pc;

  PetscFunctionBegin;
  PetscCall(PetscNew(&p));
  *p = (Plain){.base = {Factor, Solve, Destroy}, .ksp = ksp, .hessian = hessian};
  PetscCall(PetscObjectTypeCompare((PetscObject)hessian, MATSEQAIJ, &serial));
  PetscCall(PetscObjectTypeCompare((PetscObject)hessian, MATMPIAIJ, &parallel));
  PetscCall(MatGetLocalSize(hessian, &rows, NULL));
  PetscCall(MatGetSize(hessian, &all_rows, NULL));
  if (serial || parallel) {
    PetscCall(MatDuplicate(hessian, MAT_COPY_VALUES, &p->sum));
    PetscCall(MatSetOption(p->sum, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  } else {
    PetscCall(MatCreateShell(PetscObjectComm((PetscObject)hessian), rows, rows, all_rows, all_rows, p, &p->sum));
    PetscCall(MatShellSetOperation(p->sum, MATOP_MULT, (MatOperationFn)MatMult_Sum));
    PetscCall(MatShellSetOperation(p->sum, MATOP_GET_DIAGONAL, (MatOperationFn)MatGetDiagonal_Sum));
    PetscCall(MatCreateVecs(p->sum, &p->work, NULL));
  }
  const bool direct = serial && rows > 0;

  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(KSPSetType(ksp, direct ? KSPPREONLY : KSPCG));
  PetscCall(PCSetType(pc, direct ? PCCHOLESKY : PCJACOBI));
  if (direct) PetscCall(PCFactorSetMatOrderingType(pc, MATORDERINGND));
  PetscCall(KSPSetTolerances(ksp, 1e-8, 0, PETSC_MAX_REAL, PetscMin(100 + 10 * all_rows, 100000)));
  PetscCall(KSPSetFromOptions(ksp));
  *shifted = &p->base;
  PetscFunctionReturn(PETSC_SUCCESS);
}
