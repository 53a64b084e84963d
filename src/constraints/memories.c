/* The forces that pairs carry from one neighbour list to the next, by the ids of their bodies. */
#include <relcp/private/contacts.h>

/* Without friction it ends before the traction. */
typedef struct {
  PairKey  key;
  double   force[SLOTS];
  Traction traction;
} Memory;

static size_t MemorySize(const Pairs *pairs)
{
  return pairs->with_tractions ? sizeof(Memory) : offsetof(Memory, traction);
}

static int CompareKeys(const void *left, const void *right)
{
  return memcmp(left, right, sizeof(PairKey));
}

PairKey PairKeyOf(const Bodies *bodies, const Pair *pair)
{
  return (PairKey){{bodies->body[pair->i].id, pair->j >= 0 ? bodies->body[pair->j].id : 0},
                   {pair->image[0], pair->image[1], pair->image[2]},
                   PetscMin(pair->j, 0),
                   {pair->part[0], pair->part[1]}};
}

PetscErrorCode PairKeysSort(List *keyed, size_t size)
{
  PetscFunctionBegin;
  PetscCall(ListCheck(keyed));
  if (keyed->count) qsort(keyed->items, (size_t)keyed->count, size, CompareKeys);
  PetscFunctionReturn(PETSC_SUCCESS);
}

const void *PairKeysFind(const List *keyed, size_t size, const Bodies *bodies, const Pair *pair)
{
  const PairKey key = PairKeyOf(bodies, pair);

  return keyed->count ? bsearch(&key, keyed->items, (size_t)keyed->count, size, CompareKeys) : NULL;
}

PetscErrorCode PairsRemember(Pairs *pairs, const Bodies *bodies)
{
  PetscFunctionBegin;
  if (!pairs->list.count) PetscFunctionReturn(PETSC_SUCCESS);
  ListFree(&pairs->memories);
  for (const Pair *pair = pairs->list.items; pair < (const Pair *)pairs->list.items + pairs->list.count; pair++) {
    if (pair->force[0] + pair->force[1] + pair->force[2] + pair->force[3] == 0) continue;
    Memory memory = {.key = PairKeyOf(bodies, pair)};

    memcpy(memory.force, pair->force, sizeof(memory.force));
    if (pair->traction >= 0) memory.traction = ((const Traction *)pairs->tractions.items)[pair->traction];
    ListAppend(&pairs->memories, &memory, MemorySize(pairs));
  }
  PetscCall(ListCheck(&pairs->memories));
  pairs->memories_sorted = false;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SendMemories(Pairs *pairs, const Bodies *bodies, const int ranks[])
{
  const size_t size = MemorySize(pairs);
  List        *memories = &pairs->memories;
  PlacedId    *ids;
  char        *arrived;
  int         *destinations, id_count, rank, count;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(bodies->comm, &rank));
  PetscCall(SwarmSortedIds(bodies->swarm, &id_count, &ids));
  PetscCall(PetscMalloc1(memories->count + 1, &destinations));
  for (int k = 0; k < memories->count; k++) {
    const PlacedId *holder =
        FindId(id_count, ids, ((const PairKey *)((char *)memories->items + size * (size_t)k))->id[0]);

    destinations[k] = holder ? ranks[holder->place] : rank;
  }
  PetscCall(Exchange(bodies->comm, memories->count, destinations, size, memories->items, &count, &arrived, NULL));
  ListFree(memories);
  for (int k = 0; k < count; k++) ListAppend(memories, arrived + size * (size_t)k, size);
  PetscCall(PetscFree(ids));
  PetscCall(PetscFree(destinations));
  PetscCall(PetscFree(arrived));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PairsForwardMemories(Pairs *pairs, const Bodies *bodies, const int ranks[])
{
  int size;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(bodies->comm, &size));
  if (size > 1) PetscCall(SendMemories(pairs, bodies, ranks));
  PetscCall(PairKeysSort(&pairs->memories, MemorySize(pairs)));
  pairs->memories_sorted = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

void PairRecall(Pairs *pairs, const Bodies *bodies, Pair *pair)
{
  const Memory *memory =
      pairs->memories_sorted ? PairKeysFind(&pairs->memories, MemorySize(pairs), bodies, pair) : NULL;

  if (!memory) return;
  memcpy(pair->force, memory->force, sizeof(pair->force));
  if (!pairs->with_tractions) return;
  pair->traction = pairs->tractions.count;
  ListAppend(&pairs->tractions, &memory->traction, sizeof(Traction));
}
