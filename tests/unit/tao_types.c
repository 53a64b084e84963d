/* Our Tao types on their own, on a QP whose solution is chosen first. */
#include "../support/harness.h"

typedef struct {
  Mat A;
  Vec linear, lower, upper, solution;
} Quadratic;

static PetscErrorCode Evaluate(PETSC_UNUSED Tao tao, Vec x, PetscReal *value, Vec gradient, void *context)
{
  const Quadratic *q = context;
  double           energy, work;

  PetscFunctionBeginUser;
  PetscCall(MatMult(q->A, x, gradient));
  PetscCall(VecDot(x, gradient, &energy));
  PetscCall(VecDot(x, q->linear, &work));
  PetscCall(VecAXPY(gradient, 1, q->linear));
  *value = energy / 2 + work;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Hessian(PETSC_UNUSED Tao tao, PETSC_UNUSED Vec x, PETSC_UNUSED Mat A, PETSC_UNUSED Mat P,
                              PETSC_UNUSED void *context)
{
  return PETSC_SUCCESS;
}

/* A chain of springs whose smallest eigenvalue is above 30. With bounds, a third of the unknowns press on each. */
static PetscErrorCode CreateQuadratic(MPI_Comm comm, PetscInt size, bool bounded, Quadratic *q)
{
  PetscInt first, end;
  Vec      pressure;

  PetscFunctionBeginUser;
  PetscCall(MatCreateAIJ(comm, PETSC_DECIDE, PETSC_DECIDE, size, size, 3, NULL, 2, NULL, &q->A));
  PetscCall(MatCreateVecs(q->A, &q->solution, &pressure));
  PetscCall(MatGetOwnershipRange(q->A, &first, &end));
  for (PetscInt i = first; i < end; i++) {
    const PetscInt columns[3] = {i - 1, i, i + 1 < size ? i + 1 : -1};
    const double   wanted = 2 * sin(0.05 * i + 1), held = bounded ? Clamp(wanted, -1, 1) : wanted;

    PetscCall(MatSetValues(q->A, 1, &i, 3, columns, (double[3]){-1000, 2030, -1000}, INSERT_VALUES));
    PetscCall(VecSetValue(q->solution, i, held, INSERT_VALUES));
    PetscCall(VecSetValue(pressure, i, 100 * (held - wanted), INSERT_VALUES));
  }
  PetscCall(MatAssemblyBegin(q->A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(q->A, MAT_FINAL_ASSEMBLY));
  for (int k = 0; k < 2; k++) {
    PetscCall(VecAssemblyBegin(k ? pressure : q->solution));
    PetscCall(VecAssemblyEnd(k ? pressure : q->solution));
    PetscCall(VecDuplicate(pressure, k ? &q->upper : &q->lower));
    PetscCall(VecSet(k ? q->upper : q->lower, k ? 1 : -1));
  }
  PetscCall(VecDuplicate(pressure, &q->linear));
  PetscCall(MatMult(q->A, q->solution, q->linear));
  PetscCall(VecAYPX(q->linear, -1, pressure));
  PetscCall(VecDestroy(&pressure));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Gives the reason and the largest error. */
static PetscErrorCode Solve(MPI_Comm comm, TaoType type, PetscInt size, bool bounded, bool flat,
                            TaoConvergedReason *reason, double *error)
{
  Quadratic q;
  Tao       tao;
  Vec       x;

  PetscFunctionBeginUser;
  PetscCall(CreateQuadratic(comm, size, bounded, &q));
  if (flat) PetscCall(MatZeroEntries(q.A));
  PetscCall(VecDuplicate(q.solution, &x));
  PetscCall(VecSet(x, 5));
  PetscCall(TaoCreate(comm, &tao));
  PetscCall(TaoSetType(tao, type));
  PetscCall(TaoSetSolution(tao, x));
  if (bounded) PetscCall(TaoSetVariableBounds(tao, q.lower, q.upper));
  PetscCall(TaoSetObjectiveAndGradient(tao, NULL, Evaluate, &q));
  PetscCall(TaoSetHessian(tao, q.A, q.A, Hessian, NULL));
  PetscCall(TaoSetTolerances(tao, 1e-8, 0, 0));
  PetscCall(TaoSolve(tao));
  PetscCall(TaoGetConvergedReason(tao, reason));
  PetscCall(VecAXPY(x, -1, q.solution));
  PetscCall(VecNorm(x, NORM_INFINITY, error));
  PetscCall(TaoDestroy(&tao));
  PetscCall(MatDestroy(&q.A));
  Vec *vecs[] = {&x, &q.linear, &q.lower, &q.upper, &q.solution};

  for (int k = 0; k < 5; k++) PetscCall(VecDestroy(vecs[k]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReachTheChosenSolution(MPI_Comm comm)
{
  static const PetscInt sizes[] = {0, 2, 4500};
  static const TaoType  types[] = {TAOPROJCG, TAOBBPGD, TAOINTERIOR};
  TaoConvergedReason    reason;
  double                error;

  PetscFunctionBeginUser;
  for (int k = 0; k < 18; k++) {
    PetscCall(Solve(comm, types[k % 3], sizes[k / 6], k / 3 % 2, false, &reason, &error));
    Expect(reason > 0);
    /* A is diagonally dominant by 30, so the error is at most the residual over 30. */
    ExpectNear(error, 0, 1e-8 / 30);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UnboundedObjectiveIsNotConverged(MPI_Comm comm)
{
  TaoConvergedReason reason;
  double             error;

  PetscFunctionBeginUser;
  PetscCall(Solve(comm, TAOPROJCG, 10, false, true, &reason, &error));
  Expect(reason == TAO_DIVERGED_UNBOUNDED);
  PetscCall(Solve(comm, TAOBBPGD, 10, false, true, &reason, &error));
  Expect(reason < 0);
  PetscCall(Solve(comm, TAOINTERIOR, 10, false, true, &reason, &error));
  Expect(reason < 0);
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(ReachTheChosenSolution), TEST(UnboundedObjectiveIsNotConverged), {0}};
