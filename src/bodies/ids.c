/* A distributed directory of ids: finds bodies and duplicate ids without gathering them on one rank. */
#include "bodies/swarm.h"
#include "sys/random.h"

static int CompareIdLocations(const void *left, const void *right)
{
  const IdLocation *a = left, *b = right;

  if (a->id != b->id) return a->id < b->id ? -1 : 1;
  return (a->place > b->place) - (a->place < b->place);
}

int IdDirectoryRank(PetscInt64 id, int ranks)
{
  return (int)(RandomKey(0, (uint64_t)id) % (uint64_t)ranks);
}

static void SortIds(int count, IdLocation ids[])
{
  if (count) qsort(ids, (size_t)count, sizeof(IdLocation), CompareIdLocations);
}

PetscErrorCode SwarmSortedIds(DM swarm, int *count, IdLocation **ids)
{
  Fields fields;

  PetscFunctionBegin;
  PetscCall(FieldsGet(swarm, &fields));
  *count = fields.count;
  PetscCall(PetscMalloc1(*count + 1, ids));
  for (int i = 0; i < *count; i++) (*ids)[i] = (IdLocation){fields.id[i], i};
  PetscCall(FieldsRestore(swarm, &fields));
  SortIds(*count, *ids);
  PetscFunctionReturn(PETSC_SUCCESS);
}

const IdLocation *FindId(int count, const IdLocation sorted[], PetscInt64 id)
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
  IdLocation    *own;
  int           *directory_ranks;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(comm, &d->rank));
  PetscCallMPI(MPI_Comm_size(comm, &d->size));
  PetscCall(FieldsGet(swarm, &fields));
  const int count = fields.count;

  PetscCall(PetscMalloc2(count + 1, &own, count + 1, &directory_ranks));
  for (int i = 0; i < count; i++) {
    own[i] = (IdLocation){fields.id[i], (PetscInt64)i * d->size + d->rank};
    directory_ranks[i] = IdDirectoryRank(own[i].id, d->size);
  }
  PetscCall(FieldsRestore(swarm, &fields));
  PetscCall(Exchange(comm, count, directory_ranks, sizeof(IdLocation), own, &d->count, &d->ids, NULL));
  SortIds(d->count, d->ids);
  PetscCall(PetscFree2(own, directory_ranks));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SendToBodies(DM swarm, size_t size, List *items)
{
  Directory d;
  char     *arrived;
  int      *destinations, count;

  PetscFunctionBegin;
  PetscCall(DirectoryCreate(swarm, &d));
  /* Two hops: to the rank with the id's directory entry, and from there to the body's owner. */
  for (int hop = 0; hop < 2; hop++) {
    PetscCall(PetscMalloc1(items->count + 1, &destinations));
    for (int k = 0; k < items->count; k++) {
      const PetscInt64  id = *(const PetscInt64 *)((const char *)items->items + size * (size_t)k);
      const IdLocation *found = hop ? FindId(d.count, d.ids, id) : NULL;

      destinations[k] = found ? (int)(found->place % d.size) : IdDirectoryRank(id, d.size);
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

PetscErrorCode FindRepeatedId(MPI_Comm comm, int count, const IdLocation ids[], PetscBool *found, IdLocation *first,
                              IdLocation *repeat)
{
  int         size, rank, entry_count, *directory_ranks;
  IdLocation *entries, pair[2] = {{0, 0}, {0, INT64_MAX}};

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(comm, &size));
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCall(PetscMalloc1(count + 1, &directory_ranks));
  for (int i = 0; i < count; i++) directory_ranks[i] = IdDirectoryRank(ids[i].id, size);
  PetscCall(Exchange(comm, count, directory_ranks, sizeof(IdLocation), ids, &entry_count, &entries, NULL));
  PetscCall(PetscFree(directory_ranks));
  SortIds(entry_count, entries);
  for (int i = 1; i < entry_count; i++)
    if (entries[i].id == entries[i - 1].id && entries[i].place < pair[1].place)
      pair[0] = entries[i - 1], pair[1] = entries[i];
  PetscCall(PetscFree(entries));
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
