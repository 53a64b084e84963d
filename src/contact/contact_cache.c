/* The contact cache: keeps each pair's forces, keyed by the ids of its bodies, while the neighbour list is rebuilt. */
#include "contact/neighbour_list.h"

PairKey PairKeyOf(const Bodies *bodies, const Pair *pair)
{
  return (PairKey){{bodies->body[pair->i].id, pair->j >= 0 ? bodies->body[pair->j].id : 0},
                   {pair->image[0], pair->image[1], pair->image[2]},
                   PetscMin(pair->j, 0),
                   {pair->part[0], pair->part[1]}};
}

/* A multiplicative hash, for a table with linear probing whose size is a power of two. */
static int HomeBucket(const PairKey *key, const List *index)
{
  const uint64_t rest = (uint64_t)key->id[1] + ((uint64_t)(key->wall + 1024 * key->part[0] + key->part[1]) << 32);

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
  int *buckets = index->items;

  for (int s = 0; s < index->count; s++) buckets[s] = -1;
  for (int k = 0; k < keyed->count; k++) {
    int s = HomeBucket(KeyAt(keyed, size, k), index);

    while (buckets[s] >= 0) s = (s + 1) & (count - 1);
    buckets[s] = k;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

const void *PairKeysFind(const List *keyed, size_t size, const List *index, const Bodies *bodies, const Pair *pair)
{
  if (!keyed->count || !index->count) return NULL;
  const PairKey key = PairKeyOf(bodies, pair);
  const int    *buckets = index->items;

  for (int s = HomeBucket(&key, index); buckets[s] >= 0; s = (s + 1) & (index->count - 1))
    if (!memcmp(KeyAt(keyed, size, buckets[s]), &key, sizeof(key))) return KeyAt(keyed, size, buckets[s]);
  return NULL;
}

PetscErrorCode CacheList(const NeighbourList *neighbours, const Bodies *bodies, List *contact_cache)
{
  const Pair *all = neighbours->list.items;

  PetscFunctionBegin;
  for (int p = 0; p < neighbours->list.count; p++) {
    if (PairLoad(&all[p]) == 0) continue;
    CachedForce cached = {.key = PairKeyOf(bodies, &all[p])};

    memcpy(cached.force, all[p].force, sizeof(cached.force));
    if (all[p].history >= 0) cached.history = neighbours->histories.items[all[p].history];
    ListAppend(contact_cache, &cached, CachedForceSize(neighbours));
  }
  PetscCall(ListCheck(contact_cache));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CacheStore(NeighbourList *neighbours, const Bodies *bodies)
{
  PetscFunctionBegin;
  if (!neighbours->list.count) PetscFunctionReturn(PETSC_SUCCESS);
  ListFree(&neighbours->contact_cache);
  PetscCall(CacheList(neighbours, bodies, &neighbours->contact_cache));
  neighbours->cache_index.count = 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SendCache(NeighbourList *neighbours, const Bodies *bodies, const int ranks[])
{
  const size_t size = CachedForceSize(neighbours);
  List        *contact_cache = &neighbours->contact_cache;
  IdLocation  *ids;
  char        *arrived;
  int         *destinations, id_count, rank, count;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(bodies->comm, &rank));
  PetscCall(SwarmSortedIds(bodies->swarm, &id_count, &ids));
  PetscCall(PetscMalloc1(contact_cache->count + 1, &destinations));
  for (int k = 0; k < contact_cache->count; k++) {
    const IdLocation *first_body = FindId(id_count, ids, KeyAt(contact_cache, size, k)->id[0]);

    destinations[k] = first_body ? ranks[first_body->place] : rank;
  }
  PetscCall(
      Exchange(bodies->comm, contact_cache->count, destinations, size, contact_cache->items, &count, &arrived, NULL));
  ListFree(contact_cache);
  for (int k = 0; k < count; k++) ListAppend(contact_cache, arrived + size * (size_t)k, size);
  PetscCall(PetscFree(ids));
  PetscCall(PetscFree(destinations));
  PetscCall(PetscFree(arrived));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CacheMigrate(NeighbourList *neighbours, const Bodies *bodies, const int ranks[])
{
  int size;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(bodies->comm, &size));
  if (size > 1) PetscCall(SendCache(neighbours, bodies, ranks));
  PetscCall(PairKeysIndex(&neighbours->contact_cache, CachedForceSize(neighbours), &neighbours->cache_index));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const CachedForce *CacheLoad(const NeighbourList *neighbours, const Bodies *bodies, Pair *pair)
{
  const CachedForce *cached =
      PairKeysFind(&neighbours->contact_cache, CachedForceSize(neighbours), &neighbours->cache_index, bodies, pair);

  if (cached) memcpy(pair->force, cached->force, sizeof(pair->force));
  return cached;
}
