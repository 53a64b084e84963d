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

static void SortIds(int count, PlacedId ids[])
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

PetscErrorCode DirectoryCreate(DM swarm, Directory *d)
{
  const MPI_Comm comm = PetscObjectComm((PetscObject)swarm);
  Fields         fields;
  PlacedId      *own;
  int           *homes;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(comm, &d->rank));
  PetscCallMPI(MPI_Comm_size(comm, &d->size));
  PetscCall(FieldsGet(swarm, &fields));
  const int count = fields.count;

  PetscCall(PetscMalloc2(count + 1, &own, count + 1, &homes));
  for (int i = 0; i < count; i++) {
    own[i] = (PlacedId){fields.id[i], (PetscInt64)i * d->size + d->rank};
    homes[i] = IdHome(own[i].id, d->size);
  }
  PetscCall(FieldsRestore(swarm, &fields));
  PetscCall(Exchange(comm, count, homes, sizeof(PlacedId), own, &d->count, &d->ids, NULL));
  SortIds(d->count, d->ids);
  PetscCall(PetscFree2(own, homes));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SendToBodies(DM swarm, size_t size, List *items)
{
  Directory d;
  char     *arrived;
  int      *destinations, count;

  PetscFunctionBegin;
  PetscCall(DirectoryCreate(swarm, &d));
  for (int at_home = 0; at_home < 2; at_home++) {
    PetscCall(PetscMalloc1(items->count + 1, &destinations));
    for (int k = 0; k < items->count; k++) {
      const PetscInt64 id = *(const PetscInt64 *)((const char *)items->items + size * (size_t)k);
      const PlacedId  *found = at_home ? FindId(d.count, d.ids, id) : NULL;

      destinations[k] = found ? (int)(found->place % d.size) : IdHome(id, d.size);
    }
    PetscCall(Exchange(PetscObjectComm((PetscObject)swarm), items->count, destinations, size, items->items, &count,
                       &arrived, NULL));
    items->count = 0;
    for (int k = 0; k < count; k++) ListAppend(items, arrived + size * (size_t)k, size);
    PetscCall(PetscFree(destinations));
    PetscCall(PetscFree(arrived));
  }
  PetscCall(PetscFree(d.ids));
  PetscCall(ListCheck(items));
  PetscFunctionReturn(PETSC_SUCCESS);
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
