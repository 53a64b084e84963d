/* The Verlet neighbour list. It holds the pairs whose true gap comes within the sum of their skins as they go through
   their sweeps, so it stays valid until some body has left its skin. */
#include "contact/neighbour_list.h"
#include "contact/sides.h"
#include "geometry/grid.h"
#include "sys/random.h"

/* The list is rebuilt once a skin has less than this many expected displacements left. Extending it within a step would
   cost more. */
static const double expiry_margin = 1.3;

/* A step fails as too fast before it exhausts the memory: if a thread finds more pairs than a base number plus so many
   for each of its bodies and proxies, or than an int can safely count; or if a skin spans too many periodic images. */
static const double base_pair_limit = 4e6, max_pairs_per_body = 200, max_pairs = 1e9, max_images = 5000;

PetscErrorCode NeighbourListClear(NeighbourList *neighbours, Bodies *bodies, const int ranks[])
{
  PetscFunctionBegin;
  if (ranks) PetscCall(CacheMigrate(neighbours, bodies, ranks));
  else neighbours->contact_cache.count = 0;
  neighbours->list.count = neighbours->histories.count = 0;
  neighbours->built = neighbours->extended = false;
  PetscCall(HaloClear(bodies));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* An extended list is out of order and longer than it need be, so it is not kept either. */
bool NeighbourListExpired(const NeighbourList *neighbours, const Bodies *bodies)
{
  return !neighbours->built || neighbours->extended || SkinsExceeded(&neighbours->skins, bodies, NULL, expiry_margin);
}

/* What a sphere about the middle of a body's sweep adds to its radius, to hold its skin all along. */
static double SweptSkin(const Body *body)
{
  return body->skin + Norm(body->sweep) / 2;
}

typedef struct {
  const NeighbourList *neighbours;
  bool                 within_solve; /* no narrow phase at the start poses will follow, so new pairs need their gaps */
  const Bodies        *bodies;
  int                  limit;           /* for each chunk */
  List                 existing, index; /* the keys of the pairs that the list has already, and their hash table */
  PairList             found[MAX_CHUNKS];
} Search;

static bool IsListed(const Search *search, const Pair *pair)
{
  return PairKeysFind(&search->existing, sizeof(PairKey), &search->index, search->bodies, pair);
}

static bool HasCompound(const Bodies *bodies, const Pair *pair)
{
  return SolidIsCompound(&bodies->body[pair->i].solid) ||
         (pair->j >= 0 && SolidIsCompound(&bodies->body[pair->j].solid));
}

/* A pair with a compound or a mesh is replaced by the pairs of its parts that are within the reach. */
static void AddPair(const Search *search, const Pair *pair, double reach, PairList *found)
{
  const Bodies *bodies = search->bodies;
  int           kept = found->count;

  if (pair->j < 0 && WallOf(bodies, pair->j)->surface.mesh)
    PairsOfPatches(bodies, pair, reach, search->within_solve, found);
  else if (HasCompound(bodies, pair)) PairsOfParts(bodies, pair, reach, found);
  else ListPush(found, pair);
  if (bodies->proxies) search->neighbours->addparts(bodies, pair, found);
  if (!search->existing.count) return;
  for (int p = kept; p < found->count; p++)
    if (!IsListed(search, &found->items[p])) found->items[kept++] = found->items[p];
  found->count = kept;
}

/* Whether their bounding spheres, whose centres are d apart, come within their skins as they go through their sweeps.
   `sweep` is that of b less that of a. */
static bool SpheresMeet(const Body *a, const Body *b, const double d[3], const double sweep[3])
{
  const double square = Dot(sweep, sweep);
  const double reach = SolidOuterRadius(&a->solid) + a->skin + SolidOuterRadius(&b->solid) + b->skin;
  double       nearest[3];

  AddScaled(d, square > 0 ? Clamp(-Dot(d, sweep) / square, 0, 1) : 0, sweep, nearest);
  return Dot(nearest, nearest) <= reach * reach;
}

static bool VisitPair(int i, int j, const int shift[3], int chunk, void *context)
{
  Search       *search = context;
  const Bodies *bodies = search->bodies;
  double        d[3], sweep[3];

  BoxImage(&bodies->box, shift, 0, d);
  for (int k = 0; k < 3; k++) d[k] += bodies->body[j].solid.x[k] - bodies->body[i].solid.x[k];
  AddScaled(bodies->body[j].sweep, -1, bodies->body[i].sweep, sweep);
  if (!SpheresMeet(&bodies->body[i], &bodies->body[j], d, sweep)) return true;
  const int sign = BodyHoldsPair(&bodies->body[i], &bodies->body[j]) ? 1 : -1;
  const int first = sign > 0 ? i : j, second = sign > 0 ? j : i;
  Pair pair = {.i = first, .j = second, .part = {WHOLE_BODY, WHOLE_BODY}, .last_row = -1, .history = -1, .turning = -1};
  const Body  *a = &bodies->body[pair.i], *b = &bodies->body[pair.j];
  const double reach = a->skin + b->skin + Norm(sweep);
  ContactPoint point;

  if (pair.i >= bodies->owned || (a->fixed && b->fixed)) return true;
  const IdPair ids = IdPairOf(a->id, b->id);

  if (bodies->exempt.count &&
      bsearch(&ids, bodies->exempt.items, (size_t)bodies->exempt.count, sizeof(ids), CompareIdPairs))
    return true;
  for (int k = 0; k < 3; k++) pair.image[k] = sign * shift[k] - b->image[k] + a->image[k];
  if (!bodies->proxies && IsListed(search, &pair)) return true;
  Scale(sign, d, d);
  Copy(d, point.normal);
  /* Bodies that share a centre part in a direction that their ids choose. */
  if (Normalize(point.normal) == 0)
    RandomDirection(RandomKey((uint64_t)a->id, (uint64_t)b->id), bodies->planar, point.normal);
  if (HasCompound(bodies, &pair)) point.gap = 0;
  else SeparationRoughly(&a->solid, &b->solid, d, reach, &point);
  if (point.gap > reach) return true;
  pair.gap = point.gap;
  Copy(point.normal, pair.normal);
  AddPair(search, &pair, reach, &search->found[chunk]);
  return search->found[chunk].count <= search->limit;
}

/* A wall that moves may come near any body, so it is paired with all, unless it is a mesh. */
static void FindWalls(const Search *search, PairList *found)
{
  const Bodies *bodies = search->bodies;

  for (int j = -1; j >= -bodies->walls.count; j--) {
    const Wall *wall = WallOf(bodies, j);
    const bool  everywhere = wall->prescribed.moves && !wall->surface.mesh;

    for (int i = 0; wall->present && i < bodies->owned; i++) {
      const Body  *body = &bodies->body[i];
      ContactPoint nearest = {0};

      if (body->fixed) continue;
      const double reach = SkinsWallReach(&search->neighbours->skins, bodies, body, wall);

      if (!wall->surface.mesh) NearestOnSurface(&body->solid, &wall->surface, reach, &nearest);
      if (nearest.gap > reach && !everywhere) continue;
      AddPair(search,
              &(Pair){.i = i,
                      .j = j,
                      .part = {WHOLE_BODY, WHOLE_BODY},
                      .last_row = -1,
                      .history = -1,
                      .turning = -1,
                      .gap = nearest.gap},
              everywhere ? INFINITY : reach, found);
    }
  }
}

typedef struct {
  const NeighbourList *neighbours;
  const Bodies        *bodies;
  const Pair         **sorted;
  Pair                *added;
  const CachedForce  **cached;
} Addition;

static void AddChunk(Chunk chunk, void *context)
{
  const Addition *a = context;

  for (int p = chunk.begin; p < chunk.end; p++) {
    a->added[p] = *a->sorted[p];
    a->cached[p] = CacheLoad(a->neighbours, a->bodies, &a->added[p]);
  }
}

/* Appends the new pairs in the order of their first body, which keeps the kernels' accesses local. */
static PetscErrorCode Merge(NeighbourList *neighbours, const Bodies *bodies, const PairList found[MAX_CHUNKS])
{
  Addition a = {neighbours, bodies, NULL, NULL, NULL};
  int     *next, count = 0;

  PetscFunctionBegin;
  for (int c = 0; c < MAX_CHUNKS; c++) {
    PetscCall(ListCheck(&found[c].untyped));
    count += found[c].count;
  }
  ListSetCount(&neighbours->list, neighbours->list.count + count);
  PetscCall(ListCheck(&neighbours->list.untyped));
  PetscCall(PetscCalloc3(count + 1, &a.sorted, count + 1, &a.cached, bodies->owned + 1, &next));
  for (int c = 0; c < MAX_CHUNKS; c++)
    for (int p = 0; p < found[c].count; p++) next[found[c].items[p].i + 1]++;
  for (int i = 0; i < bodies->owned; i++) next[i + 1] += next[i];
  for (int c = 0; c < MAX_CHUNKS; c++)
    for (int p = 0; p < found[c].count; p++) a.sorted[next[found[c].items[p].i]++] = found[c].items + p;
  if (count) a.added = neighbours->list.items + (neighbours->list.count - count);
  ForChunks(count, ChunkCount(count, GRAIN_ARITHMETIC), AddChunk, &a);
  for (int p = 0; neighbours->with_history && p < count; p++) {
    if (!a.cached[p]) continue;
    a.added[p].history = neighbours->histories.count;
    ListPush(&neighbours->histories, &a.cached[p]->history);
  }
  neighbours->contact_cache.count = 0;
  PetscCall(PetscFree3(a.sorted, a.cached, next));
  PetscCall(ListCheck(&neighbours->histories.untyped));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Extend(NeighbourList *neighbours, Bodies *bodies, bool within_solve, bool *overflow)
{
  Search search = {.neighbours = neighbours, .within_solve = within_solve, .bodies = bodies};
  Ball  *balls;

  PetscFunctionBegin;
  PetscCall(HaloExtend(bodies));
  ListForEach(pair, &neighbours->list) {
    const PairKey key = PairKeyOf(bodies, pair);

    ListAppend(&search.existing, &key, sizeof(key));
  }
  PetscCall(PairKeysIndex(&search.existing, sizeof(PairKey), &search.index));
  PetscCall(PetscMalloc1(bodies->total + 1, &balls));
  for (int i = 0; i < bodies->total; i++) {
    AddScaled(bodies->body[i].solid.x, 0.5, bodies->body[i].sweep, balls[i].x);
    balls[i].radius = SolidOuterRadius(&bodies->body[i].solid) + SweptSkin(&bodies->body[i]);
  }
  GridSearch grid = {bodies->total, balls, {0}, VisitPair, &search, 0, bodies->box.shift};

  Copy(bodies->box.period, grid.period);
  search.limit = (int)Min(base_pair_limit + max_pairs_per_body * (1 + bodies->proxies) * bodies->total /
                                                ChunkCount(bodies->total, GRAIN_GEOMETRY),
                          max_pairs);
  PetscCheck(GridFindPairs(&grid), PETSC_COMM_SELF, PETSC_ERR_MEM, "Out of memory in the neighbour search");
  PetscCall(PetscFree(balls));
  *overflow = false;
  for (int c = 0; c < MAX_CHUNKS; c++) *overflow = *overflow || search.found[c].count > search.limit;
  PetscCall(AllreduceOr(bodies->comm, overflow));
  FindWalls(&search, &search.found[MAX_CHUNKS - 1]);
  if (!*overflow) PetscCall(Merge(neighbours, bodies, search.found));
  for (int c = 0; c < MAX_CHUNKS; c++) ListFree(&search.found[c].untyped);
  ListFree(&search.existing);
  ListFree(&search.index);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode NeighbourListExtend(NeighbourList *neighbours, Bodies *bodies, Vec motion, bool *too_fast,
                                   PetscInt64 *id)
{
  const double *motions = NULL;
  struct {
    double skin;
    int    rank;
  } thickest = {0};

  PetscFunctionBegin;
  *too_fast = false;
  if (motion) PetscCall(VecGetArrayRead(motion, &motions));
  bool exceeded = !neighbours->built || SkinsExceeded(&neighbours->skins, bodies, motions, 1);

  PetscCall(AllreduceOr(bodies->comm, &exceeded));
  if (exceeded) PetscCall(SkinsSet(&neighbours->skins, bodies, motions));
  if (motion) PetscCall(VecRestoreArrayRead(motion, &motions));
  if (!exceeded) PetscFunctionReturn(PETSC_SUCCESS);

  PetscCall(PetscLogEventBegin(relcp_events.neighbours, 0, 0, 0, 0));
  for (const Body *body = bodies->body; body < bodies->body + bodies->owned; body++) {
    const double skin = SweptSkin(body);

    if (!(skin <= thickest.skin)) thickest.skin = skin, *id = body->id;
  }
  PetscCallMPI(MPI_Comm_rank(bodies->comm, &thickest.rank));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &thickest, 1, MPI_DOUBLE_INT, MPI_MAXLOC, bodies->comm));
  double images = 1;

  for (int k = 0; k < 3; k++)
    if (bodies->box.period[k] > 0) images *= 1 + 4 * thickest.skin / bodies->box.period[k];
  *too_fast = images > max_images || !isfinite(thickest.skin);
  if (!*too_fast) PetscCall(Extend(neighbours, bodies, motion, too_fast));
  if (*too_fast) PetscCallMPI(MPI_Bcast(id, 1, MPIU_INT64, thickest.rank, bodies->comm));
  neighbours->extended = neighbours->built || *too_fast;
  neighbours->built = true;
  PetscCall(PetscLogEventEnd(relcp_events.neighbours, 0, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode NeighbourListDestroy(NeighbourList *neighbours)
{
  PetscFunctionBegin;
  ListFree(&neighbours->list.untyped);
  ListFree(&neighbours->contact_cache);
  ListFree(&neighbours->cache_index);
  ListFree(&neighbours->histories.untyped);
  ListFree(&neighbours->skins.poses.untyped);
  neighbours->built = neighbours->extended = false;
  PetscFunctionReturn(PETSC_SUCCESS);
}
