/* Finding ids, and whether they are unique, without gathering them on one rank. */
#include <relcp/private/random.h>
#include <relcp/private/swarm.h>

static int ComparePlacedIds(const void *left, const void *right)
{
  const PlacedId *a = left, *b = right;

  if (a->id != b->id) return a->id < b->id ? -1 : 1;
  return (a->place > b->place) - (a->place < b->place);
}

int IdHome(PetscInt64 id, int ranks)
{
  return (int)(RandomKey(0, (uint64_t)id) % (uint64_t)ranks);
}

void SortIds(int count, PlacedId ids[])
{
  if (count) qsort(ids, (size_t)count, sizeof(PlacedId), ComparePlacedIds);
}

PetscErrorCode SwarmSortedIds(DM swarm, int *count, PlacedId **ids)
{
  Fields fields;

  PetscFunctionBegin;
  PetscCall(FieldsGet(swarm, &fields));
  *count = fields.count;
  PetscCall(PetscMalloc1(*count + 1, ids));
  for (int i = 0; i < *count; i++) (*ids)[i] = (PlacedId){fields.id[i], i};
  PetscCall(FieldsRestore(swarm, &fields));
  SortIds(*count, *ids);
  PetscFunctionReturn(PETSC_SUCCESS);
}

const PlacedId *FindId(int count, const PlacedId sorted[], PetscInt64 id)
{
  int low = 0;

  for (int high = count; low < high;) {
    const int middle = low + (high - low) / 2;

    if (sorted[middle].id < id) low = middle + 1;
    else high = middle;
  }
  return low < count && sorted[low].id == id ? &sorted[low] : NULL;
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
  for (int i = 0; i < count; i++) homes[i] = IdHome(ids[i].id, size);
  PetscCall(Exchange(comm, count, homes, sizeof(PlacedId), ids, &held, &mine, NULL));
  PetscCall(PetscFree(homes));
  SortIds(held, mine);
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
