/* The contact component: the contacts' share of the statistics, and the cached forces in the checkpoint. */
#include "contact/contacts.h"
#include "lcp/recursion.h"

static void *State(ReLCP lcp)
{
  return lcp->contacts;
}

static const Datum progress[] = {INTEGER("with_tractions", Contacts, neighbours.with_history), {0}};

static PetscErrorCode Create(ReLCP lcp)
{
  PetscFunctionBegin;
  PetscCall(PetscNew(&lcp->contacts));
  lcp->contacts->bodies = lcp->bodies;
  PetscCall(RecursionAddSource(lcp, &contact_source, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Reset(ReLCP lcp)
{
  Contacts *contacts = lcp->contacts;

  PetscFunctionBegin;
  PetscCall(NeighbourListDestroy(&contacts->neighbours));
  ListFree(&contacts->rows.untyped);
  ListFree(&contacts->impact_contacts.untyped);
  ListFree(&contacts->growth_rows.untyped);
  ListFree(&contacts->scratch);
  ListFree(&contacts->flung.untyped);
  for (int c = 0; c < MAX_CHUNKS; c++) ListFree(&contacts->candidates[c].untyped);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroy(ReLCP lcp)
{
  PetscFunctionBegin;
  PetscCall(Reset(lcp));
  PetscCall(PetscFree(lcp->contacts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool PairIsRemoved(const RemovedIds *removed, const PairKey *key)
{
  return IsRemoved(removed, key->id[0]) || (!key->wall && IsRemoved(removed, key->id[1]));
}

/* A pair without force passes nothing on to the next step: no warm start, no friction and no lasting contact. */
static PetscErrorCode ForgetBodies(ReLCP lcp, const RemovedIds *removed)
{
  NeighbourList *neighbours = &lcp->contacts->neighbours;
  const size_t   size = CachedForceSize(neighbours);
  char          *cached = neighbours->contact_cache.items;
  int            kept = 0;

  ListForEach(pair, &neighbours->list) {
    const PairKey key = PairKeyOf(lcp->bodies, pair);

    if (PairIsRemoved(removed, &key)) memset(pair->force, 0, sizeof(pair->force));
  }
  for (int k = 0; k < neighbours->contact_cache.count; k++)
    if (!PairIsRemoved(removed, (const PairKey *)(cached + size * (size_t)k)))
      memmove(cached + size * (size_t)kept++, cached + size * (size_t)k, size);
  neighbours->contact_cache.count = kept;
  neighbours->cache_index.count = 0;
  return PETSC_SUCCESS;
}

/* The stress is the mean over the substeps. */
static PetscErrorCode Commit(ReLCP lcp)
{
  enum { LOADED = 9, IMPACT_CONTACTS, SUMS };
  ReLCPStatistics *statistics = &lcp->statistics;
  const Box       *box = &lcp->bodies->box;
  double           sums[SUMS] = {[IMPACT_CONTACTS] = lcp->contacts->impact_contacts.count};

  PetscFunctionBegin;
  PetscCall(ContactsReport(lcp->contacts, RecursionRows(lcp), sums, &sums[LOADED]));
  SkinsAdvance(&lcp->contacts->neighbours.skins, lcp->bodies);
  PetscCall(Reduce(ReLCPComm(lcp), MPI_SUM, SUMS, sums));
  for (int e = 0; e < 9 && BoxIsPeriodic(box); e++)
    statistics->stress[e] -= sums[e] / BoxVolume(box) * (lcp->attempt.dt / statistics->dt);
  statistics->pressure = (0 - statistics->stress[0] - statistics->stress[4] - statistics->stress[8]) / 3;
  statistics->contacts = (PetscInt64)sums[LOADED];
  statistics->impacts += (PetscInt64)sums[IMPACT_CONTACTS];
  PetscFunctionReturn(PETSC_SUCCESS);
}

static Table CacheTable(const NeighbourList *neighbours)
{
#define PAIR_FORCES                                                                                                    \
  INTEGERS("id", CachedForce, key.id, 2), INTEGERS("image", CachedForce, key.image, 3),                                \
      INTEGER("wall", CachedForce, key.wall), INTEGERS("part", CachedForce, key.part, 2),                              \
      REALS("force", CachedForce, force)
  static const Datum frictionless_data[] = {PAIR_FORCES, {0}},
                     friction_data[] = {PAIR_FORCES,
                                        REALS("friction_ratio", CachedForce, history.ratio),
                                        REALS("slip_speed", CachedForce, history.speed),
                                        REALS("friction_torque", CachedForce, history.torque),
                                        {0}};

  return (Table){"CarriedForces", CachedForceSize(neighbours),
                 neighbours->with_history ? friction_data : frictionless_data};
}

/* The forces are in the list itself, unless that has been cleared since the last step. */
static PetscErrorCode Save(ReLCP lcp, Archive *archive)
{
  const NeighbourList *neighbours = &lcp->contacts->neighbours;
  List                 listed = {0};
  const List          *cache = neighbours->list.count ? &listed : &neighbours->contact_cache;

  PetscFunctionBegin;
  PetscCall(CacheList(neighbours, lcp->bodies, &listed));
  PetscCall(ArchiveWrite(archive, CacheTable(neighbours), cache->count, cache->items));
  ListFree(&listed);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Load(ReLCP lcp, Archive *archive, PETSC_UNUSED bool *same_scene)
{
  NeighbourList *neighbours = &lcp->contacts->neighbours;

  PetscFunctionBegin;
  PetscCall(NeighbourListClear(neighbours, lcp->bodies, NULL));
  PetscCall(ArchiveTransfer(archive, CacheTable(neighbours), &neighbours->contact_cache));
  PetscCall(SendToBodies(lcp->bodies->swarm, CachedForceSize(neighbours), &neighbours->contact_cache));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TransferLists(ReLCP lcp, Archive *archive)
{
  NeighbourList *n = &lcp->contacts->neighbours;
  struct {
    SkinFrame frame;
    bool      built, extended;
  } details = {n->skins.frame, n->built, n->extended};

  PetscFunctionBegin;
  PetscCall(ArchiveTransferOne(archive, (Table){"LayoutNeighbours", sizeof(details), NULL}, &details));
  n->skins.frame = details.frame, n->built = details.built, n->extended = details.extended;
  PetscCall(
      ArchiveTransfer(archive, (Table){"LayoutReferencePoses", sizeof(ReferencePose), NULL}, &n->skins.poses.untyped));
  PetscCall(ArchiveTransfer(archive, (Table){"LayoutPairs", sizeof(Pair), NULL}, &n->list.untyped));
  PetscCall(ArchiveTransfer(archive, (Table){"LayoutHistories", sizeof(FrictionHistory), NULL}, &n->histories.untyped));
  PetscCall(ArchiveTransfer(archive, (Table){"LayoutCache", CachedForceSize(n), NULL}, &n->contact_cache));
  PetscCall(ArchiveTransfer(archive, (Table){"LayoutCacheIndex", sizeof(int), NULL}, &n->cache_index));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static uint64_t HashLists(PETSC_UNUSED ReLCP lcp)
{
  return HASH_NUMBERS(sizeof(SkinFrame), sizeof(ReferencePose), sizeof(Pair), sizeof(CachedForce));
}

const Component contact_component = {
    .state = State,
    .progress = progress,
    .create = Create,
    .reset = Reset,
    .destroy = Destroy,
    .forgetbodies = ForgetBodies,
    .commit = Commit,
    .save = Save,
    .load = Load,
    .transferlists = TransferLists,
    .hashlists = HashLists,
};
