/* What the programs share. */
#ifndef COMMON_H
#define COMMON_H

#include <relcp.h>

#define EXPECT(value, expected, tolerance)                                                                             \
  PetscCheck(fabs((double)(value) - (expected)) <= (tolerance), PETSC_COMM_SELF, PETSC_ERR_PLIB,                       \
             "%s is %.12g, not %.12g", #value, (double)(value), (double)(expected))

static inline PetscInt OnFirstRank(PetscInt count)
{
  int rank;

  MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
  return rank == 0 ? count : 0;
}

/* The first rank holds all entries of these Vecs. */
static inline PetscErrorCode CreateVec(PetscInt count, const PetscReal values[], Vec *vec)
{
  PetscScalar *array;

  PetscFunctionBeginUser;
  PetscCall(VecCreateMPI(PETSC_COMM_WORLD, OnFirstRank(count), count, vec));
  PetscCall(VecGetArray(*vec, &array));
  PetscCall(PetscArraycpy(array, values, OnFirstRank(count)));
  PetscCall(VecRestoreArray(*vec, &array));
  PetscFunctionReturn(0);
}

static inline PetscErrorCode ExpectVec(Vec vec, PetscInt count, const PetscReal values[], PetscReal tolerance)
{
  PetscReal error;
  Vec       difference;

  PetscFunctionBeginUser;
  PetscCall(CreateVec(count, values, &difference));
  PetscCall(VecAXPY(difference, -1, vec));
  PetscCall(VecNorm(difference, NORM_INFINITY, &error));
  PetscCall(VecDestroy(&difference));
  EXPECT(error, 0, tolerance);
  PetscFunctionReturn(0);
}

/* A source that keeps two unknowns within the unit circle, by its tangents. */
static inline PetscErrorCode StayInDisc(ReLCPSource source, const ReLCPTrial *trial, PetscReal *violation,
                                        PETSC_UNUSED void *context)
{
  const PetscScalar *u;

  PetscFunctionBeginUser;
  if (!OnFirstRank(1)) PetscFunctionReturn(0);
  PetscCall(VecGetArrayRead(trial->motion, &u));
  const PetscReal  radius = hypot(u[0], u[1]), inward[2] = {-u[0] / radius, -u[1] / radius}, offset = 1;
  const PetscInt   indices[2] = {0, 1};
  const ReLCPBlock tangent = {.kind = RELCP_BLOCK_UNILATERAL,
                              .rows = 1,
                              .columns = 2,
                              .indices = indices,
                              .values = inward,
                              .offsets = &offset};

  PetscCall(VecRestoreArrayRead(trial->motion, &u));
  *violation = radius - 1;
  if (*violation > trial->tolerance) PetscCall(ReLCPSourceAppend(source, &tangent, NULL));
  PetscFunctionReturn(0);
}

/* With W = diag(1, 2), the force -(0.6, 0.8) takes (1.2, 2.4) to (0.6, 0.8), where it is normal to the circle. */
static inline PetscErrorCode ProjectOnDisc(ReLCP lcp)
{
  Vec diagonal, free_motion, motion;
  Mat W;

  PetscFunctionBeginUser;
  PetscCall(CreateVec(2, (PetscReal[]){1, 2}, &diagonal));
  PetscCall(CreateVec(2, (PetscReal[]){1.2, 2.4}, &free_motion));
  PetscCall(VecDuplicate(free_motion, &motion));
  PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, OnFirstRank(2), OnFirstRank(2), 2, 2, 1, NULL, 0, NULL, &W));
  PetscCall(MatDiagonalSet(W, diagonal, INSERT_VALUES));
  PetscCall(ReLCPAddSource(lcp, StayInDisc, NULL, NULL));
  PetscCall(ReLCPSetOverlapTolerance(lcp, 1e-8));
  PetscCall(ReLCPSolve(lcp, W, free_motion, motion));
  PetscCall(ExpectVec(motion, 2, (PetscReal[]){0.6, 0.8}, 1e-3));
  PetscCall(MatDestroy(&W));
  PetscCall(VecDestroy(&diagonal));
  PetscCall(VecDestroy(&free_motion));
  PetscCall(VecDestroy(&motion));
  PetscFunctionReturn(0);
}

/* An elastic impact of three touching unit masses in a row. Each reflection swaps two speeds, so they end sorted. */
static inline PetscErrorCode SortSpeeds(ReLCPImpact impact)
{
  const ReLCPImpactStatistics *statistics;
  Mat                          normals, inverse_mass;
  Vec                          velocity, impulses;

  PetscFunctionBeginUser;
  PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, OnFirstRank(3), OnFirstRank(2), 3, 2, 2, NULL, 0, NULL, &normals));
  for (PetscInt k = 0; k < OnFirstRank(2); k++)
    PetscCall(MatSetValues(normals, 2, (PetscInt[]){k, k + 1}, 1, &k, (PetscScalar[]){-1, 1}, INSERT_VALUES));
  PetscCall(MatAssemblyBegin(normals, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(normals, MAT_FINAL_ASSEMBLY));
  PetscCall(CreateVec(3, (PetscReal[]){1, 1, 1}, &velocity));
  PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, OnFirstRank(3), OnFirstRank(3), 3, 3, 1, NULL, 0, NULL, &inverse_mass));
  PetscCall(MatDiagonalSet(inverse_mass, velocity, INSERT_VALUES));
  PetscCall(VecDestroy(&velocity));
  PetscCall(CreateVec(3, (PetscReal[]){2, 1, 0}, &velocity));
  PetscCall(MatCreateVecs(normals, &impulses, NULL));
  PetscCall(ReLCPImpactSetRestitution(impact, 1));
  PetscCall(ReLCPImpactApply(impact, normals, inverse_mass, velocity, impulses));
  PetscCall(ReLCPImpactGetStatistics(impact, &statistics));
  EXPECT(statistics->converged, 1, 0);
  PetscCall(ExpectVec(velocity, 3, (PetscReal[]){0, 1, 2}, 1e-7));
  PetscCall(ExpectVec(impulses, 2, (PetscReal[]){2, 2}, 1e-7));
  PetscCall(MatDestroy(&normals));
  PetscCall(MatDestroy(&inverse_mass));
  PetscCall(VecDestroy(&velocity));
  PetscCall(VecDestroy(&impulses));
  PetscFunctionReturn(0);
}

#endif
