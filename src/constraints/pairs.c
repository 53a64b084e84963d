/* The neighbour list. It holds the pairs whose true gap is within their two skins, so it stays valid until some
   body's surface has advanced by more than its skin. In a box that deforms, a body counts as at rest if it follows
   the deformation, which instead wears on every skin by a share of the body's reach. */
#include <relcp/private/contacts.h>
#include <relcp/private/grid.h>
#include <relcp/private/random.h>

PetscErrorCode PairsRetire(Pairs *pairs, Bodies *bodies, const int ranks[])
{
  PetscFunctionBegin;
  if (ranks) PetscCall(PairsForwardMemories(pairs, bodies, ranks));
  else pairs->memories.count = 0;
  pairs->list.count = pairs->tractions.count = 0;
  pairs->built = pairs->extended = false;
  PetscCall(HaloClear(bodies));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static double Drift(const Pairs *pairs, const Bodies *bodies, const Deformation *since, int i)
{
  const Body  *body = &bodies->body[i];
  const double radius = SolidOuterRadius(&body->solid);
  double       x[3], carried[3] = {0};

  BodyUnwrap(bodies, body, x);
  if (since->size > 0) BoxCarry(&bodies->box, since, pairs->anchors[i].x, carried);
  for (int k = 0; k < 3; k++) x[k] -= pairs->anchors[i].x[k] + carried[k];
  return Norm(x) + SolidTurnedSince(&body->solid, pairs->anchors[i].q) + radius - pairs->anchors[i].radius +
         since->size * (radius + body->skin);
}

static double Need(const Bodies *bodies, const double *motions, int i)
{
  const Body *body = &bodies->body[i];

  return motions ? Max(body->pace, BodyTravel(bodies, &body->solid, motions + (size_t)MOTION * i)) : body->pace;
}

typedef struct {
  const Pairs  *pairs;
  const Bodies *bodies;
  const double *motions;
  double        margin;
  bool          exceeded[MAX_CHUNKS];
} SkinCheck;

static void CheckSkins(Chunk chunk, void *context)
{
  SkinCheck        *c = context;
  const Body       *body = c->bodies->body;
  const Deformation since = BoxDeformedSince(&c->bodies->box, &c->pairs->anchored);
  const double      wear = c->bodies->box.frame.size;
  int               i = chunk.begin;

  while (i < chunk.end &&
         (1 + wear) * Drift(c->pairs, c->bodies, &since, i) + c->margin * Need(c->bodies, c->motions, i) <=
             (1 - wear) * body[i].skin)
    i++;
  c->exceeded[chunk.index] = i < chunk.end;
}

static bool Exceeded(const Pairs *pairs, const Bodies *bodies, const double *motions, double margin)
{
  SkinCheck check = {pairs, bodies, motions, margin, {!pairs->built}};

  if (pairs->built) ForChunks(bodies->owned, ChunkCount(bodies->owned, 2 * GRAIN_GEOMETRY), CheckSkins, &check);
  return memchr(check.exceeded, true, sizeof(check.exceeded));
}

/* An extended list is out of order and longer than it need be, so it is not kept either. */
bool PairsExpired(const Pairs *pairs, const Bodies *bodies)
{
  return pairs->extended || Exceeded(pairs, bodies, NULL, 1.3);
}

/* A skin lasts about eight steps, unless that would make it thicker than the body. Returns the fastest body. */
static int SetSkins(Pairs *pairs, Bodies *bodies, const double *motions)
{
  int fastest = 0;

  pairs->anchored = bodies->box;
  for (int i = 0; i < bodies->owned; i++) {
    Body        *body = &bodies->body[i];
    const double need = Need(bodies, motions, i);

    body->skin =
        Max(1.5 * need, Clamp(8 * need, 0.25 * SolidInnerRadius(&body->solid), SolidOuterRadius(&body->solid)));
    BodyUnwrap(bodies, body, pairs->anchors[i].x);
    memcpy(pairs->anchors[i].q, body->solid.q, sizeof(body->solid.q));
    pairs->anchors[i].radius = SolidOuterRadius(&body->solid);
    if (body->skin > bodies->body[fastest].skin) fastest = i;
  }
  return fastest;
}

typedef struct {
  const Bodies *bodies;
  int           limit; /* for each chunk */
  List          found[MAX_CHUNKS];
} Search;

static void AddPair(const Bodies *bodies, const Pair *pair, List *found)
{
  ListAppend(found, pair, sizeof(*pair));
  if (bodies->proxies) ProxiesAddPairs(bodies, pair, found);
}

static bool VisitPair(int i, int j, const int shift[3], int chunk, void *context)
{
  Search       *search = context;
  const Bodies *bodies = search->bodies;
  const int     sign = BodyHoldsPair(&bodies->body[i], &bodies->body[j]) ? 1 : -1;
  Pair pair = {.i = sign > 0 ? i : j, .j = sign > 0 ? j : i, .part = {WHOLE, WHOLE}, .last_row = -1, .traction = -1};
  const Body *a = &bodies->body[pair.i], *b = &bodies->body[pair.j];
  Touch       touch;
  double      d[3];

  if (pair.i >= bodies->owned || (a->fixed && b->fixed)) return true;
  const IdPair ids = IdPairOf(a->id, b->id);

  if (bodies->exempt.count &&
      bsearch(&ids, bodies->exempt.items, (size_t)bodies->exempt.count, sizeof(ids), CompareIdPairs))
    return true;
  for (int k = 0; k < 3; k++) pair.image[k] = sign * shift[k] - b->image[k] + a->image[k];
  PairOffset(bodies, &pair, &a->solid, &b->solid, 0, d);
  Copy(d, touch.normal);
  /* Bodies that share a centre part in a direction that their ids choose. */
  if (Normalize(touch.normal) == 0)
    RandomDirection(RandomKey((uint64_t)a->id, (uint64_t)b->id), bodies->planar, touch.normal);
  SeparationRoughly(&a->solid, &b->solid, d, a->skin + b->skin, &touch);
  if (touch.gap > a->skin + b->skin) return true;
  pair.gap = touch.gap;
  Copy(touch.normal, pair.normal);
  AddPair(bodies, &pair, &search->found[chunk]);
  return search->found[chunk].count <= search->limit;
}

/* A wall that moves may come near any body, so it is paired with all. */
static void FindWalls(const Bodies *bodies, List *found)
{
  for (int j = -1; j >= -bodies->walls.count; j--) {
    const Wall *wall = WallOf(bodies, j);

    for (int i = 0; wall->present && i < bodies->owned; i++) {
      const Body *body = &bodies->body[i];
      Touch       touches[MAX_TOUCHES];

      if (body->fixed) continue;
      SeparationFromSurface(&body->solid, &wall->surface, body->skin, touches);
      if (touches[0].gap <= body->skin || wall->course.moves)
        AddPair(bodies,
                &(Pair){.i = i, .j = j, .part = {WHOLE, WHOLE}, .last_row = -1, .traction = -1, .gap = touches[0].gap},
                found);
    }
  }
}

/* Appends the new pairs in the order of their first body, which keeps the kernels' accesses local. */
static PetscErrorCode Merge(Pairs *pairs, const Bodies *bodies, const List found[MAX_CHUNKS])
{
  List         existing = {0}, index = {0};
  const Pair **sorted;
  int         *next, count = 0;

  PetscFunctionBegin;
  for (int p = 0; p < pairs->list.count; p++) {
    const PairKey key = PairKeyOf(bodies, (const Pair *)pairs->list.items + p);

    ListAppend(&existing, &key, sizeof(key));
  }
  PetscCall(PairKeysIndex(&existing, sizeof(PairKey), &index));
  for (int c = 0; c < MAX_CHUNKS; c++) {
    PetscCall(ListCheck(&found[c]));
    count += found[c].count;
  }
  PetscCall(PetscCalloc2(count + 1, &sorted, bodies->owned + 1, &next));
  for (int c = 0; c < MAX_CHUNKS; c++)
    for (int p = 0; p < found[c].count; p++) next[((const Pair *)found[c].items)[p].i + 1]++;
  for (int i = 0; i < bodies->owned; i++) next[i + 1] += next[i];
  for (int c = 0; c < MAX_CHUNKS; c++)
    for (int p = 0; p < found[c].count; p++)
      sorted[next[((const Pair *)found[c].items)[p].i]++] = (const Pair *)found[c].items + p;
  for (int p = 0; p < count; p++) {
    Pair pair = *sorted[p];

    if (PairKeysFind(&existing, sizeof(PairKey), &index, bodies, &pair)) continue;
    PairRecall(pairs, bodies, &pair);
    ListAppend(&pairs->list, &pair, sizeof(pair));
  }
  pairs->memories.count = 0;
  ListFree(&existing);
  ListFree(&index);
  PetscCall(PetscFree2(sorted, next));
  PetscCall(ListCheck(&pairs->list));
  PetscCall(ListCheck(&pairs->tractions));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Extend(Pairs *pairs, Bodies *bodies, bool *overflow)
{
  Search search = {.bodies = bodies};
  Ball  *balls;

  PetscFunctionBegin;
  PetscCall(HaloExtend(bodies));
  PetscCall(PetscMalloc1(bodies->total + 1, &balls));
  for (int i = 0; i < bodies->total; i++) {
    Copy(bodies->body[i].solid.x, balls[i].x);
    balls[i].radius = SolidOuterRadius(&bodies->body[i].solid) + bodies->body[i].skin;
  }
  GridSearch grid = {bodies->total, balls, {0}, VisitPair, &search, 0, bodies->box.shift};

  Copy(bodies->box.period, grid.period);
  search.limit =
      (int)Min(4e6 + 200.0 * (1 + bodies->proxies) * bodies->total / ChunkCount(bodies->total, GRAIN_GEOMETRY), 1e9);
  PetscCheck(GridFindPairs(&grid), PETSC_COMM_SELF, PETSC_ERR_MEM, "Out of memory in the neighbour search");
  PetscCall(PetscFree(balls));
  *overflow = false;
  for (int c = 0; c < MAX_CHUNKS; c++) *overflow = *overflow || search.found[c].count > search.limit;
  PetscCall(Anywhere(bodies->comm, overflow));
  FindWalls(bodies, &search.found[MAX_CHUNKS - 1]);
  if (!*overflow) PetscCall(Merge(pairs, bodies, search.found));
  for (int c = 0; c < MAX_CHUNKS; c++) ListFree(&search.found[c]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PairsCover(Pairs *pairs, Bodies *bodies, Vec motion, bool *too_fast, PetscInt64 *id)
{
  const double *motions = NULL;
  struct {
    double skin;
    int    rank;
  } thickest = {0};

  PetscFunctionBegin;
  *too_fast = false;
  if (motion) PetscCall(VecGetArrayRead(motion, &motions));
  bool exceeded = Exceeded(pairs, bodies, motions, 1);

  PetscCall(Anywhere(bodies->comm, &exceeded));
  if (exceeded) {
    if (!pairs->built) PetscCall(Resize(&pairs->anchors, sizeof(Anchor), 0, bodies->owned));
    const int fastest = SetSkins(pairs, bodies, motions);

    if (bodies->owned) thickest.skin = bodies->body[fastest].skin, *id = bodies->body[fastest].id;
  }
  if (motion) PetscCall(VecRestoreArrayRead(motion, &motions));
  if (!exceeded) PetscFunctionReturn(PETSC_SUCCESS);

  PetscCall(PetscLogEventBegin(relcp_events.neighbours, 0, 0, 0, 0));
  PetscCallMPI(MPI_Comm_rank(bodies->comm, &thickest.rank));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &thickest, 1, MPI_DOUBLE_INT, MPI_MAXLOC, bodies->comm));
  double images = 1;

  for (int k = 0; k < 3; k++)
    if (bodies->box.period[k] > 0) images *= 1 + 4 * thickest.skin / bodies->box.period[k];
  *too_fast = images > 5000 || !isfinite(thickest.skin);
  if (!*too_fast) PetscCall(Extend(pairs, bodies, too_fast));
  if (*too_fast) PetscCallMPI(MPI_Bcast(id, 1, MPIU_INT64, thickest.rank, bodies->comm));
  pairs->extended = pairs->built || *too_fast;
  pairs->built = true;
  PetscCall(PetscLogEventEnd(relcp_events.neighbours, 0, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PairsDestroy(Pairs *pairs)
{
  PetscFunctionBegin;
  ListFree(&pairs->list);
  ListFree(&pairs->memories);
  ListFree(&pairs->memory_index);
  ListFree(&pairs->tractions);
  PetscCall(PetscFree(pairs->anchors));
  PetscFunctionReturn(PETSC_SUCCESS);
}
