/* Whether ids are unique, without gathering them on one rank. */
#include <relcp/private/random.h>
#include <relcp/private/swarm.h>

static int ComparePlacedIds(const void *left, const void *right)
{
  const PlacedId *a = left, *b = right;

  if (a->id != b->id) return a->id < b->id ? -1 : 1;
  return (a->place > b->place) - (a->place < b->place);
}

PetscErrorCode FindRepeatedId(MPI_Comm comm, int count, const PlacedId ids[], PetscBool *found, PlacedId *first,
                              PlacedId *repeat)
{
  int       size, rank, held, *homes;
  PlacedId *mine, pair[2] = {{0, 0}, {0, INT64_MAX}};

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(comm, &size));
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCall(PetscMalloc1(count + 1, &homes));
  for (int i = 0; i < count; i++) homes[i] = (int)(RandomKey(0, (uint64_t)ids[i].id) % (uint64_t)size);
  PetscCall(Exchange(comm, count, homes, sizeof(PlacedId), ids, &held, &mine, NULL));
  PetscCall(PetscFree(homes));
  qsort(mine, (size_t)held, sizeof(PlacedId), ComparePlacedIds);
  for (int i = 1; i < held; i++)
    if (mine[i].id == mine[i - 1].id && mine[i].place < pair[1].place) pair[0] = mine[i - 1], pair[1] = mine[i];
  PetscCall(PetscFree(mine));
  struct {
    double place;
    int    rank;
  } earliest = {(double)pair[1].place, rank};

  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &earliest, 1, MPI_DOUBLE_INT, MPI_MINLOC, comm));
  PetscCallMPI(MPI_Bcast(pair, sizeof(pair), MPI_BYTE, earliest.rank, comm));
  *found = pair[1].place != INT64_MAX ? PETSC_TRUE : PETSC_FALSE;
  *first = pair[0];
  *repeat = pair[1];
  PetscFunctionReturn(PETSC_SUCCESS);
}
