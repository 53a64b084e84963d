/* Each rank's lists as they lie in memory. Only the same release, on as many ranks, can use them. */
#include <relcp/private/random.h>
#include <relcp/private/relcpimpl.h>

/* What decides whether the lists are still valid. */
typedef struct {
  PetscInt64 fingerprint;
  int        proxies, sources;
  PetscBool  planar;
  double     shear_rate, shrink_rate[3];
} Conditions;

static const Datum condition_data[] = {WHOLE_OF("fingerprint", Conditions, fingerprint),
                                       WHOLE_OF("multisphere_count", Conditions, proxies),
                                       WHOLE_OF("sources", Conditions, sources),
                                       WHOLE_OF("planar", Conditions, planar),
                                       REALS("shear_rate", Conditions, shear_rate),
                                       REALS("shrink_rate", Conditions, shrink_rate),
                                       {0}};

typedef struct {
  Box        anchored;
  Habit      habits[2];
  double     price, stride, imbalance;
  PetscInt64 priced_rows;
  bool       built, extended, has_pins, connected, unchecked;
} Details;

typedef struct {
  int    axis;
  double cut;
} Cut;

static const Datum cut_data[] = {WHOLE_OF("axis", Cut, axis), REALS("cut", Cut, cut), {0}},
                   ghost_data[] = {WHOLE_OF("rank", PetscSFNode, rank), WHOLE_OF("index", PetscSFNode, index), {0}};
static const Table condition_table = {"Layout", sizeof(Conditions), condition_data},
                   detail_table = {"LayoutDetails", sizeof(Details), NULL},
                   cut_table = {"LayoutCuts", sizeof(Cut), cut_data}, body_table = {"LayoutBodies", sizeof(Body), NULL},
                   anchor_table = {"LayoutAnchors", sizeof(Anchor), NULL};

/* The fingerprint is 0 after a step that failed, whose lists may be half made. */
static Conditions ConditionsOf(ReLCP lcp)
{
  static const size_t sizes[] = {sizeof(Details), sizeof(Body),   sizeof(Anchor),
                                 sizeof(Pair),    sizeof(Memory), sizeof(KeyedRow)};
  const Bodies       *bodies = &lcp->bodies;
  Conditions conditions = {.proxies = bodies->proxies, .planar = bodies->planar, .shear_rate = bodies->box.shear_rate};
  uint64_t   hash = (uint64_t)TextHash(RELCP_VERSION);

  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(sizes); k++) hash = RandomKey(hash, sizes[k]);
  conditions.fingerprint = lcp->reason < 0 ? 0 : (PetscInt64)(hash | 1);
  for (ReLCPSource source = lcp->sources; source; source = source->next) conditions.sources++;
  Copy(bodies->box.shrink_rate, conditions.shrink_rate);
  return conditions;
}

static PetscErrorCode Transfer(Archive *archive, bool writing, Table table, List *list)
{
  if (writing) return ArchiveWrite(archive, table, list->count, list->items);
  ListFree(list);
  return ArchiveRead(archive, table, READ_SHARE, list);
}

static PetscErrorCode TransferLists(Archive *archive, bool writing, ReLCP lcp, int sources)
{
  Pairs *pairs = &lcp->contacts.pairs;
  Halo  *halo = &lcp->bodies.halo;
  const struct {
    Table table;
    List *list;
  } lists[] = {{{"LayoutPairs", sizeof(Pair), NULL}, &pairs->list},
               {{"LayoutTractions", sizeof(Traction), NULL}, &pairs->tractions},
               {{"LayoutMemories", MemorySize(pairs), NULL}, &pairs->memories},
               {{"LayoutMemoryIndex", sizeof(int), NULL}, &pairs->memory_index},
               {{"LayoutLent", sizeof(Loan), NULL}, &halo->lent},
               {{"LayoutPinned", sizeof(Loan), NULL}, &halo->pinned},
               {{"LayoutGhosts", sizeof(PetscSFNode), ghost_data}, &halo->borrowed},
               {{"LayoutExempt", sizeof(IdPair), NULL}, &lcp->bodies.exempt}};
  char name[32];
  int  index = 0;

  PetscFunctionBegin;
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(lists); k++)
    PetscCall(Transfer(archive, writing, lists[k].table, lists[k].list));
  for (ReLCPSource source = lcp->sources; source && index < sources; source = source->next, index++) {
    snprintf(name, sizeof(name), "LayoutSource%d", index);
    if (!source->built_in)
      PetscCall(Transfer(archive, writing, (Table){name, sizeof(KeyedRow), NULL}, &source->memory));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode LayoutWrite(Archive *archive, ReLCP lcp)
{
  const Conditions conditions = ConditionsOf(lcp);
  const Bodies    *bodies = &lcp->bodies;
  const Pairs     *pairs = &lcp->contacts.pairs;
  const Ladder    *ladder = &lcp->qp.ladder;
  List             cuts = {0};
  Details          details = {.anchored = pairs->anchored,
                              .habits = {ladder->habits[0], ladder->habits[1]},
                              .price = ladder->price,
                              .priced_rows = ladder->priced_rows,
                              .stride = bodies->stride,
                              .imbalance = bodies->partition.imbalance,
                              .built = pairs->built,
                              .extended = pairs->extended,
                              .has_pins = bodies->halo.has_pins,
                              .connected = bodies->halo.sf,
                              .unchecked = lcp->unchecked};

  PetscFunctionBegin;
  PetscCall(ArchiveWriteOnce(archive, condition_table, 1, &conditions));
  if (!conditions.fingerprint) PetscFunctionReturn(PETSC_SUCCESS);
  for (int r = 0; bodies->partition.axis && r < archive->size; r++)
    ListAppend(&cuts, &(Cut){bodies->partition.axis[r], bodies->partition.cut[r]}, sizeof(Cut));
  PetscCall(ArchiveWriteOnce(archive, cut_table, cuts.count, cuts.items));
  ListFree(&cuts);
  PetscCall(ArchiveWrite(archive, detail_table, 1, &details));
  PetscCall(ArchiveWrite(archive, body_table, bodies->owned, bodies->body));
  PetscCall(ArchiveWrite(archive, anchor_table, pairs->built ? bodies->owned : 0, pairs->anchors));
  PetscCall(TransferLists(archive, true, lcp, conditions.sources));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadCuts(Archive *archive, Partition *partition)
{
  List cuts = {0};

  PetscFunctionBegin;
  PetscCall(ArchiveRead(archive, cut_table, READ_ALL, &cuts));
  PetscCall(PartitionDestroy(partition));
  if (cuts.count) PetscCall(PetscCalloc2(cuts.count, &partition->axis, cuts.count, &partition->cut));
  for (int r = 0; r < cuts.count; r++)
    partition->axis[r] = ((const Cut *)cuts.items)[r].axis, partition->cut[r] = ((const Cut *)cuts.items)[r].cut;
  ListFree(&cuts);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadWorkingCopy(Archive *archive, Bodies *bodies, Pairs *pairs)
{
  List read = {0};

  PetscFunctionBegin;
  PetscCall(ArchiveRead(archive, body_table, READ_SHARE, &read));
  bodies->total = 0;
  PetscCall(BodiesReserve(bodies, bodies->owned = read.count));
  PetscCall(PetscArraycpy(bodies->body, (Body *)read.items, read.count));
  ListFree(&read);
  PetscCall(ArchiveRead(archive, anchor_table, READ_SHARE, &read));
  PetscCall(Resize(&pairs->anchors, sizeof(Anchor), 0, read.count));
  PetscCall(PetscArraycpy(pairs->anchors, (Anchor *)read.items, read.count));
  ListFree(&read);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Threads may ask only for hulls that have been measured. */
static void MeasureHulls(const Bodies *bodies)
{
  for (int i = 0; i < bodies->total; i++) {
    const Solid *solid = &bodies->body[i].solid;

    if (SolidIsHull(solid)) SolidMake(solid->shape, solid->size, solid->hull.parameters);
  }
}

PetscErrorCode LayoutRead(Archive *archive, ReLCP lcp, bool *restored)
{
  const Conditions now = ConditionsOf(lcp);
  Conditions       then = {0};
  Bodies          *bodies = &lcp->bodies;
  Pairs           *pairs = &lcp->contacts.pairs;
  Ladder          *ladder = &lcp->qp.ladder;
  Details          details = {0};

  PetscFunctionBegin;
  PetscCall(ArchiveReadOne(archive, condition_table, READ_ALL, &then));
  *restored = archive->writers == archive->size && then.fingerprint == now.fingerprint && then.proxies == now.proxies &&
              then.planar == now.planar && then.shear_rate == now.shear_rate;
  for (int k = 0; k < 3; k++) *restored = *restored && then.shrink_rate[k] == now.shrink_rate[k];
  if (!*restored) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ArchiveReadOne(archive, detail_table, READ_SHARE, &details));
  PetscCall(ReadCuts(archive, &bodies->partition));
  PetscCall(ReadWorkingCopy(archive, bodies, pairs));
  PetscCall(TransferLists(archive, false, lcp, then.sources));
  *ladder = (Ladder){
      .habits = {details.habits[0], details.habits[1]}, .price = details.price, .priced_rows = details.priced_rows};
  pairs->anchored = details.anchored, pairs->built = details.built, pairs->extended = details.extended;
  bodies->stride = details.stride, bodies->partition.imbalance = details.imbalance,
  bodies->halo.has_pins = details.has_pins;
  lcp->unchecked = details.unchecked;
  if (details.connected) PetscCall(HaloConnect(bodies));
  MeasureHulls(bodies);
  PetscCall(DynamicsResize(&lcp->dynamics, bodies));
  PetscFunctionReturn(PETSC_SUCCESS);
}
