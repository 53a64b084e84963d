/* A plain PETSc program, which neither includes nor links ReLCP: it finds the spikes behind a blurred signal, as the
   least-squares fit that is nowhere negative. The plugin gives it our Tao types.

     build/plugin/deblur -dll_append build/lib/librelcp.so -tao_type interior */
#include <petsctao.h>

typedef struct {
  Mat hessian; /* B'B, for the blur B */
  Vec linear;  /* -B' signal */
} Fit;

static PetscErrorCode Misfit(PETSC_UNUSED Tao tao, Vec x, PetscReal *value, Vec gradient, void *context)
{
  const Fit *fit = context;
  PetscReal  terms[2];

  PetscFunctionBeginUser;
  PetscCall(MatMultAdd(fit->hessian, x, fit->linear, gradient));
  PetscCall(VecMDot(x, 2, (Vec[2]){gradient, fit->linear}, terms));
  *value = (terms[0] + terms[1]) / 2;
  PetscFunctionReturn(0);
}

static PetscErrorCode KeepHessian(PETSC_UNUSED Tao tao, PETSC_UNUSED Vec x, PETSC_UNUSED Mat hessian,
                                  PETSC_UNUSED Mat preconditioner, PETSC_UNUSED void *context)
{
  return 0;
}

/* Every tenth unknown is a spike. The signal is spoilt so that a fit without bounds would be negative between them. */
static PetscErrorCode CreateFit(PetscInt size, Fit *fit, Vec *spikes)
{
  Mat      blur;
  PetscInt first, end;

  PetscFunctionBeginUser;
  PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, size, size, 3, NULL, 2, NULL, &blur));
  PetscCall(MatCreateVecs(blur, spikes, &fit->linear));
  PetscCall(MatGetOwnershipRange(blur, &first, &end));
  for (PetscInt i = first; i < end; i++) {
    PetscCall(MatSetValues(blur, 1, &i, i < size - 1 ? 3 : 2, (PetscInt[3]){i - 1, i, i + 1},
                           (PetscReal[3]){0.4, 1, 0.4}, INSERT_VALUES));
    PetscCall(VecSetValue(*spikes, i, i % 10 ? 0 : -1 - i % 7, INSERT_VALUES));
    PetscCall(VecSetValue(fit->linear, i, i % 10 ? 0.1 : 0, INSERT_VALUES));
  }
  PetscCall(MatAssemblyBegin(blur, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(blur, MAT_FINAL_ASSEMBLY));
  for (int k = 0; k < 2; k++) {
    PetscCall(VecAssemblyBegin(k ? *spikes : fit->linear));
    PetscCall(VecAssemblyEnd(k ? *spikes : fit->linear));
  }
  PetscCall(MatMatMult(blur, blur, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &fit->hessian));
  PetscCall(MatMultAdd(fit->hessian, *spikes, fit->linear, fit->linear));
  PetscCall(VecScale(*spikes, -1));
  PetscCall(MatDestroy(&blur));
  PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
  Fit       fit;
  Tao       tao;
  TaoType   type;
  Vec       x, spikes, lower, upper;
  PetscReal error;

  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(CreateFit(500, &fit, &spikes));
  PetscCall(MatCreateVecs(fit.hessian, &lower, &upper));
  PetscCall(VecDuplicate(spikes, &x));
  PetscCall(VecSet(x, 1));
  PetscCall(VecSet(lower, 0));
  PetscCall(VecSet(upper, PETSC_INFINITY));

  PetscCall(TaoCreate(PETSC_COMM_WORLD, &tao));
  PetscCall(TaoSetType(tao, TAOBLMVM));
  PetscCall(TaoSetSolution(tao, x));
  PetscCall(TaoSetVariableBounds(tao, lower, upper));
  PetscCall(TaoSetObjectiveAndGradient(tao, NULL, Misfit, &fit));
  PetscCall(TaoSetHessian(tao, fit.hessian, fit.hessian, KeepHessian, NULL));
  PetscCall(TaoSetTolerances(tao, 1e-7, 0, 0));
  PetscCall(TaoSetFromOptions(tao));
  PetscCall(TaoSolve(tao));

  PetscCall(VecAXPY(x, -1, spikes));
  PetscCall(VecNorm(x, NORM_INFINITY, &error));
  PetscCall(TaoGetType(tao, &type));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%s found the spikes within %.1e\n", type, error));
  PetscCall(TaoDestroy(&tao));
  PetscCall(MatDestroy(&fit.hessian));
  for (int k = 0; k < 5; k++) PetscCall(VecDestroy(&(Vec[5]){x, spikes, lower, upper, fit.linear}[k]));
  PetscCall(PetscFinalize());
  return 0;
}
