/* The shifted solve for any Mat: the KSP gets an assembled sum if the Hessian is AIJ, and otherwise a MatShell. */
#include "tao/shifted_solve.h"

/* The defaults of CG. In exact arithmetic it ends within one iteration per row; the limit allows for rounding. */
static const double cg_rtol = 1e-8;
enum { CG_BASE_ITERATIONS = 100, CG_ITERATIONS_PER_ROW = 10, CG_MAX_ITERATIONS = 100000 };

typedef struct {
  ShiftedSolveOps base;
  KSP             ksp;
  Mat             hessian, sum;
  Vec             diagonal, work; /* only if it is matrix-free */
} PlainShiftedSolve;

static PetscErrorCode MatMult_Sum(Mat sum, Vec x, Vec y)
{
  const PlainShiftedSolve *p;

  PetscFunctionBegin;
  PetscCall(MatShellGetContext(sum, &p));
  PetscCall(MatMult(p->hessian, x, y));
  PetscCall(VecPointwiseMult(p->work, p->diagonal, x));
  PetscCall(VecAXPY(y, 1, p->work));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatGetDiagonal_Sum(Mat sum, Vec diagonal)
{
  const PlainShiftedSolve *p;
  PetscBool                has_diagonal;

  PetscFunctionBegin;
  PetscCall(MatShellGetContext(sum, &p));
  PetscCall(MatHasOperation(p->hessian, MATOP_GET_DIAGONAL, &has_diagonal));
  PetscCall(has_diagonal ? MatGetDiagonal(p->hessian, diagonal) : VecSet(diagonal, 1));
  PetscCall(VecAXPY(diagonal, 1, p->diagonal));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Factor(ShiftedSolveOps *base, Vec diagonal)
{
  PlainShiftedSolve *p = (PlainShiftedSolve *)base;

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

static PetscErrorCode Solve(ShiftedSolveOps *base, Vec rhs, Vec x)
{
  return KSPSolve(((PlainShiftedSolve *)base)->ksp, rhs, x);
}

static PetscErrorCode Destroy(ShiftedSolveOps *base)
{
  PlainShiftedSolve *p = (PlainShiftedSolve *)base;

  PetscFunctionBegin;
  PetscCall(KSPReset(p->ksp));
  PetscCall(MatDestroy(&p->sum));
  PetscCall(VecDestroy(&p->work));
  PetscCall(PetscFree(p));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ShiftedSolveCreatePlain(Mat hessian, KSP ksp, ShiftedSolveOps **shifted)
{
  PlainShiftedSolve *p;
  PetscBool          serial, parallel;
  PetscInt           rows, all_rows;
  PC                 pc;

  PetscFunctionBegin;
  PetscCall(PetscNew(&p));
  *p = (PlainShiftedSolve){.base = {Factor, Solve, Destroy}, .ksp = ksp, .hessian = hessian};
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
  PetscCall(KSPSetTolerances(ksp, cg_rtol, 0, PETSC_MAX_REAL,
                             PetscMin(CG_BASE_ITERATIONS + CG_ITERATIONS_PER_ROW * all_rows, CG_MAX_ITERATIONS)));
  PetscCall(KSPSetFromOptions(ksp));
  *shifted = &p->base;
  PetscFunctionReturn(PETSC_SUCCESS);
}
