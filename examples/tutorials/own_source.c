/* Your own constraints, with no bodies: a semi-infinite QP. Find the polynomial u0 + u1 t + u2 t^2 whose coefficients
   are nearest to given ones, and which is negative for no t from 0 to 1. Each t is a constraint, and the recursion
   takes only those that a trial violates. The answer is (t - 0.3)^2 = 0.09 - 0.6 t + t^2.

     build/examples/own_source -relcp_monitor */
#include <relcp.h>

static PetscErrorCode StayPositive(ReLCPSource source, const ReLCPTrial *trial, PetscReal *violation,
                                   PETSC_UNUSED void *context)
{
  const PetscScalar *u;
  PetscInt           count;

  PetscFunctionBeginUser;
  PetscCall(VecGetLocalSize(trial->motion, &count));
  if (count == 0) PetscFunctionReturn(0);
  PetscCall(VecGetArrayRead(trial->motion, &u));
  const PetscReal t = u[2] > 0 ? PetscClipInterval(-u[1] / (2 * u[2]), 0, 1) : u[1] + u[2] < 0; /* where it is lowest */
  const PetscReal powers[3] = {1, t, t * t}, offset = 0;
  const PetscInt  indices[3] = {0, 1, 2};

  *violation = -(u[0] + u[1] * t + u[2] * t * t);
  PetscCall(VecRestoreArrayRead(trial->motion, &u));
  if (*violation > trial->tolerance)
    PetscCall(ReLCPSourceAppend(
        source, &(ReLCPBlock){.rows = 1, .columns = 3, .indices = indices, .values = powers, .offsets = &offset},
        NULL));
  PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
  /* The answer less a multiple of the constraint at t = 0.3, which is what makes it the answer. */
  const PetscReal given[3] = {0.09 - 0.5, -0.6 - 0.5 * 0.3, 1 - 0.5 * 0.09};
  PetscMPIInt     rank;
  ReLCP           lcp;
  Mat             identity;
  Vec             wanted, found;
  PetscScalar    *u;

  PetscCall(PetscPushErrorHandler(ReLCPPlainErrorHandler, NULL));
  PetscCall(PetscInitialize(&argc, &argv, NULL, "Finds the nearest polynomial that is not negative.\n"));
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  const PetscInt count = rank == 0 ? 3 : 0;

  PetscCall(MatCreateConstantDiagonal(PETSC_COMM_WORLD, count, count, 3, 3, 1, &identity));
  PetscCall(MatCreateVecs(identity, &wanted, &found));
  PetscCall(VecGetArray(wanted, &u));
  for (PetscInt k = 0; k < count; k++) u[k] = given[k];
  PetscCall(VecRestoreArray(wanted, &u));

  PetscCall(ReLCPCreate(PETSC_COMM_WORLD, &lcp));
  PetscCall(ReLCPAddSource(lcp, StayPositive, NULL, NULL));
  PetscCall(ReLCPSetOverlapTolerance(lcp, 1e-10));
  PetscCall(ReLCPSetFromOptions(lcp));
  PetscCall(ReLCPSolve(lcp, identity, wanted, found));

  PetscCall(VecGetArray(found, &u));
  if (count) PetscCall(PetscPrintf(PETSC_COMM_SELF, "Coefficients: %.6f %.6f %.6f\n", u[0], u[1], u[2]));
  PetscCall(VecRestoreArray(found, &u));
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(VecDestroy(&wanted));
  PetscCall(VecDestroy(&found));
  PetscCall(MatDestroy(&identity));
  PetscCall(PetscFinalize());
  return 0;
}
