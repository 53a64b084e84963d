/* The forces that pairs carry from one neighbour list to the next, by the ids of their bodies. */
#include <relcp/private/contacts.h>

PairKey PairKeyOf(const Bodies *bodies, const Pair *pair)
{
  return (PairKey){{bodies->body[pair->i].id, pair->j >= 0 ? bodies->body[pair->j].id : 0},
                   {pair->image[0], pair->image[1], pair->image[2]},
                   PetscMin(pair->j, 0),
                   {pair->part[0], pair->part[1]}};
}

static int FirstSlot(const PairKey *key, const List *index)
{
  const uint64_t rest = (uint64_t)key->id[1] + ((uint64_t)(key->wall + 1024 * key->part[0] + key->part[1]) << 40);

  return (int)(((uint64_t)key->id[0] * 0x9e3779b97f4a7c15ULL + rest) * 0xc2b2ae3d27d4eb4fULL >> 32) &
         (index->count - 1);
}

static const PairKey *KeyAt(const List *keyed, size_t size, int k)
{
  return (const PairKey *)((const char *)keyed->items + size * (size_t)k);
}

PetscErrorCode PairKeysIndex(const List *keyed, size_t size, List *index)
{
  int count = 1;

  PetscFunctionBegin;
  PetscCall(ListCheck(keyed));
  while (count / 2 < keyed->count) count *= 2;
  ListResize(index, keyed->count ? count : 0, sizeof(int));
  PetscCall(ListCheck(index));
  int *slots = index->items;

  for (int s = 0; s < index->count; s++) slots[s] = -1;
  for (int k = 0; k < keyed->count; k++) {
    int s = FirstSlot(KeyAt(keyed, size, k), index);

    while (slots[s] >= 0) s = (s + 1) & (count - 1);
    slots[s] = k;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

const void *PairKeysFind(const List *keyed, size_t size, const List *index, const Bodies *bodies, const Pair *pair)
{
  if (!keyed->count || !index->count) return NULL;
  const PairKey key = PairKeyOf(bodies, pair);
  const int    *slots = index->items;

  for (int s = FirstSlot(&key, index); slots[s] >= 0; s = (s + 1) & (index->count - 1))
    if (!memcmp(KeyAt(keyed, size, slots[s]), &key, sizeof(key))) return KeyAt(keyed, size, slots[s]);
  return NULL;
}

PetscErrorCode PairsListMemories(const Pairs *pairs, const Bodies *bodies, List *memories)
{
  const Pair *all = pairs->list.items;

  PetscFunctionBegin;
  for (int p = 0; p < pairs->list.count; p++) {
    if (all[p].force[0] + all[p].force[1] + all[p].force[2] + all[p].force[3] == 0) continue;
    Memory memory = {.key = PairKeyOf(bodies, &all[p])};

    memcpy(memory.force, all[p].force, sizeof(memory.force));
    if (all[p].traction >= 0) memory.traction = ((const Traction *)pairs->tractions.items)[all[p].traction];
    ListAppend(memories, &memory, MemorySize(pairs));
  }
  PetscCall(ListCheck(memories));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PairsRemember(Pairs *pairs, const Bodies *bodies)
{
  PetscFunctionBegin;
  if (!pairs->list.count) PetscFunctionReturn(PETSC_SUCCESS);
  ListFree(&pairs->memories);
  PetscCall(PairsListMemories(pairs, bodies, &pairs->memories));
  pairs->memory_index.count = 0;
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
    const PlacedId *holder = FindId(id_count, ids, KeyAt(memories, size, k)->id[0]);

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
  PetscCall(PairKeysIndex(&pairs->memories, MemorySize(pairs), &pairs->memory_index));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void PairRecall(Pairs *pairs, const Bodies *bodies, Pair *pair)
{
  const Memory *memory = PairKeysFind(&pairs->memories, MemorySize(pairs), &pairs->memory_index, bodies, pair);

  if (!memory) return;
  memcpy(pair->force, memory->force, sizeof(pair->force));
  if (!pairs->with_tractions) return;
  pair->traction = pairs->tractions.count;
  ListAppend(&pairs->tractions, &memory->traction, sizeof(Traction));
}
