/* A parallel sample sort by id. */
#include "sys/sys.h"

enum { SAMPLES = 32 }; /* from each rank; they affect only the balance of the result */

static int CompareIds(const void *left, const void *right)
{
  const PetscInt64 a = *(const PetscInt64 *)left, b = *(const PetscInt64 *)right;

  return (a > b) - (a < b);
}

static PetscInt64 IdAt(const char *items, size_t size, int64_t index)
{
  return *(const PetscInt64 *)(items + size * (size_t)index);
}

PetscErrorCode SortByIdAcrossRanks(MPI_Comm comm, size_t size, int *count, void *pointer)
{
  char     **items = pointer, *arrived;
  PetscInt64 own[SAMPLES], *samples;
  int        ranks, *homes;

  PetscFunctionBegin;
  qsort(*items, (size_t)*count, size, CompareIds);
  PetscCallMPI(MPI_Comm_size(comm, &ranks));
  if (ranks == 1) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscMalloc2((size_t)ranks * SAMPLES, &samples, *count + 1, &homes));
  for (int k = 0; k < SAMPLES; k++) own[k] = *count ? IdAt(*items, size, (int64_t)*count * k / SAMPLES) : INT64_MAX;
  PetscCallMPI(MPI_Allgather(own, SAMPLES, MPIU_INT64, samples, SAMPLES, MPIU_INT64, comm));
  qsort(samples, (size_t)ranks * SAMPLES, sizeof(PetscInt64), CompareIds);
  for (int i = 0, home = 0; i < *count; homes[i++] = home)
    while (home + 1 < ranks && IdAt(*items, size, i) >= samples[(size_t)(home + 1) * SAMPLES]) home++;
  PetscCall(Exchange(comm, *count, homes, size, *items, count, &arrived, NULL));
  PetscCall(PetscFree2(samples, homes));
  PetscCall(PetscFree(*items));
  *items = arrived;
  qsort(*items, (size_t)*count, size, CompareIds);
  PetscFunctionReturn(PETSC_SUCCESS);
}
