/* Pair rows into packs. */
#include <relcp/private/packed.h>

/* A row's step is this over the stiffnesses of its bodies. Momentum is stable up to 4/3. */
static const double boldness = 1.3;

/* Twins that differ by less are not stretched further, and those that differ by more stay single. */
static const double least_difference = 1e-3, least_cosine = 0.5;

typedef struct {
  Packed         *packed;
  const Delassus *delassus;
  const Jacobian *J;
  const double   *weights, *shift;
  const Mobility *blocks;
  int             third;                 /* the third unknown of a narrow body */
  int             first[MAX_CHUNKS + 1]; /* each thread's range of places */
  int            *place;                 /* of each body among those that have rows, or -1 */
  int             first_export[MAX_CHUNKS + 1];
  int            *copy_of; /* each thread's copy of each export, counted from 1 */
  /* Of each place. */
  int          *body_at, *rows_before, *export_of;
  WideMobility *roots;
  float        *stiffness;
} Packing;

static bool Holds(const Packing *d, int chunk, int body)
{
  return body >= 0 && d->place[body] >= d->first[chunk] && d->place[body] < d->first[chunk + 1];
}

static int HolderOf(const Packing *d, int body)
{
  int chunk = 0;

  while (!Holds(d, chunk, body)) chunk++;
  return chunk;
}

static void Locate(const Packing *d, int body, float *motions[2])
{
  const int chunk = HolderOf(d, body);

  for (int turn = 0; turn < 2; turn++)
    motions[turn] =
        d->packed->packs[chunk].motions[turn] + (size_t)d->packed->width * (size_t)(d->place[body] - d->first[chunk]);
}

/* Numbers the bodies that have rows here or elsewhere, and gives each thread as many ends of rows. */
static PetscErrorCode PlaceBodies(Packing *d)
{
  const Rows     *rows = &d->J->rows;
  const RelayEnd *lent = &d->packed->relay.ends[RELAY_OWNERS];
  const int       total = d->J->bodies->total;
  int             places = 0, *ends;
  bool            turns = false;

  PetscFunctionBegin;
  PetscCall(
      PetscCalloc4(total + 1, &d->place, total + 1, &d->body_at, total + 1, &d->rows_before, total + 1, &d->export_of));
  ends = d->place;
  for (int r = 0; r < rows->count; r++) {
    ends[rows->link[r].a]++;
    if (rows->link[r].b >= 0) ends[rows->link[r].b]++;
  }
  for (int r = 0; r < rows->count && !turns; r++)
    turns = Norm(rows->pair[r].torque[0]) + Norm(rows->pair[r].torque[1]) > 0;
  PetscCall(Anywhere(d->J->comm, &turns));
  d->packed->width = turns && !d->J->bodies->planar ? WIDE : NARROW;
  d->third = turns ? 5 : 2;
  PetscCall(RelayCreate(d->J->bodies, ends, d->packed->width * (int)sizeof(float), &d->packed->relay));
  for (int k = 0; k < lent->count; k++) ends[lent->bodies[k]]++;
  for (int i = 0; i < total; i++) {
    const int count = ends[i];

    d->place[i] = count ? places : -1;
    if (count) d->body_at[places] = i, d->rows_before[places + 1] = d->rows_before[places] + count, places++;
  }
  d->packed->chunks = ChunkCount(rows->count, GRAIN_ARITHMETIC);
  for (int c = 1, p = 0; c <= d->packed->chunks; d->first[c++] = p)
    while (p < places && d->rows_before[p] < ChunkOf(d->rows_before[places], d->packed->chunks, c).begin) p++;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static int TwinOf(const Packing *d, int r)
{
  const Rows *rows = &d->J->rows;
  const int   twin = rows->twin[r];

  if (twin < 0 || d->shift[r] + d->shift[twin] > 0) return -1;
  return Dot(rows->pair[r].n, rows->pair[twin].n) > least_cosine ? twin : -1;
}

static void CountChunk(Chunk chunk, void *context)
{
  Packing    *d = context;
  const Rows *rows = &d->J->rows;
  int         singles = 0, twins = 0, copies = 0, exports = 0;

  for (const Link *link = rows->link; link < rows->link + rows->count; link++) {
    const bool a = Holds(d, chunk.index, link->a), b = Holds(d, chunk.index, link->b);

    if (a || b) ++*(TwinOf(d, link->row) < 0 ? &singles : &twins);
    if (a != b && link->b >= 0) copies++, d->export_of[d->place[a ? link->a : link->b]] = 1;
  }
  for (int p = d->first[chunk.index]; p < d->first[chunk.index + 1]; p++)
    d->export_of[p] = d->export_of[p] ? exports++ : -1;
  const int twin_packs = (twins / 2 + LANES - 1) / LANES * 2;

  d->packed->packs[chunk.index] = (Packs){.width = d->packed->width,
                                          .packs = twin_packs + (singles + LANES - 1) / LANES,
                                          .twin_packs = twin_packs,
                                          .own = d->first[chunk.index + 1] - d->first[chunk.index],
                                          .copies = copies,
                                          .exports = exports};
  for (int p = d->first[chunk.index]; p < d->first[chunk.index + 1]; p++) {
    const WideMobility wide = MobilityWiden(&d->blocks[d->body_at[p]], 1);

    MobilityRoot(&wide, &d->roots[p]);
  }
}

/* The motions have the room that PacksStiffness() needs before they are used. */
static PetscErrorCode Allocate(Packs *packs)
{
  enum { LINE = 64, PARTS = 9 };
  const size_t slots = (size_t)(packs->own + packs->copies) / 4 * 4 + 4, lanes = LANES * (size_t)packs->packs;
  const size_t buffer = sizeof(float) * (size_t)packs->width * (size_t)packs->exports;
  const struct {
    void  *pointer;
    size_t size;
  } parts[PARTS] = {{&packs->motions[0], sizeof(float) * MOTION * WIDE * slots},
                    {&packs->first_pack, PackSize(packs->width) * (size_t)packs->packs + LINE},
                    {&packs->weights, sizeof(float) * lanes},
                    {&packs->norms, sizeof(float) * LANES * (size_t)packs->twin_packs},
                    {&packs->rows, sizeof(int) * lanes},
                    {&packs->originals, sizeof(*packs->originals) * (size_t)packs->copies},
                    {&packs->exported, sizeof(int) * (size_t)packs->exports},
                    {&packs->buffers[0], buffer},
                    {&packs->buffers[1], buffer}};
  size_t size = LINE;

  PetscFunctionBegin;
  for (int k = 0; k < PARTS; k++) size += parts[k].size + LINE;
  PetscCall(PetscMalloc(size, &packs->memory));
  AdviseLargePages(packs->memory, size);
  char *next = packs->memory;

  for (int k = 0; k < PARTS; next += parts[k++].size) {
    next += LINE - (uintptr_t)next % LINE;
    memcpy(parts[k].pointer, &next, sizeof(next));
  }
  packs->motions[1] = packs->motions[0] + (size_t)packs->width * slots;
  memset(PackAt(packs, packs->packs), 0, LINE);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The slot of a thread's copy of another's body. */
static int CopyOf(const Packing *d, int chunk, int body, int *copies)
{
  const Packs *packs = &d->packed->packs[chunk];
  const int    holder = HolderOf(d, body), index = d->export_of[d->place[body]];
  int         *copy = &d->copy_of[(size_t)chunk * (size_t)d->first_export[d->packed->chunks] +
                          (size_t)(d->first_export[holder] + index)];

  for (int turn = 0; turn < 2 && !*copy; turn++)
    packs->originals[*copies][turn] = d->packed->packs[holder].buffers[turn] + d->packed->width * index;
  if (!*copy) *copy = ++*copies;
  return packs->own + *copy - 1;
}

/* A row's column in the coordinates of its bodies. A wall's side is zero. */
typedef struct {
  double z[2][MOTION];
} Column;

static inline Column ColumnOf(const Packing *d, Link link)
{
  Column column = {0};

  PairRowReduce(&d->delassus->scaled[link.row], 0, &d->roots[d->place[link.a]], column.z[0]);
  if (link.b >= 0) PairRowReduce(&d->delassus->scaled[link.row], 1, &d->roots[d->place[link.b]], column.z[1]);
  return column;
}

/* A wall's side acts on the other side's body. */
static inline void FillLane(const Packing *d, int chunk, Link link, const Column *column, int index, int *copies)
{
  const Packs *packs = &d->packed->packs[chunk];
  Pack        *pack = PackAt(packs, index / LANES);
  const int    lane = index % LANES;

  for (int side = 0; side < 2; side++) {
    const int     body = side && link.b >= 0 ? link.b : link.a;
    const double *z = column->z[side];
    float        *values = pack->columns + PackSide(d->packed->width) * (2 * lane + side);
    int           slot = d->place[body] - d->first[chunk];

    if (!Holds(d, chunk, body)) slot = CopyOf(d, chunk, body, copies);
    pack->offset[lane][side] = d->packed->width * slot;
    if (d->packed->width == NARROW) values[0] = (float)z[0], values[1] = (float)z[1], values[2] = (float)z[d->third];
    else
      for (int k = 0; k < MOTION; k++) values[k] = (float)z[k];
  }
  pack->shift[lane] = (float)d->shift[link.row];
  packs->weights[index] = (float)(d->weights[link.row] / d->delassus->resolution);
  packs->rows[index] = link.row;
}

static inline void FillTwins(const Packing *d, int chunk, const Link links[2], int index, int *copies)
{
  const Packs *packs = &d->packed->packs[chunk];
  const Column twins[2] = {ColumnOf(d, links[0]), ColumnOf(d, links[1])};
  float       *norms = packs->norms + index;

  for (int k = 0; k < 2; k++) {
    Column mixed;
    double square = 0;

    for (int e = 0; e < 2 * MOTION; e++) {
      const double value = twins[0].z[e / MOTION][e % MOTION] + (k ? -1 : 1) * twins[1].z[e / MOTION][e % MOTION];

      mixed.z[e / MOTION][e % MOTION] = value, square += value * value;
    }
    norms[LANES * k] = (float)Max(sqrt(square), least_difference);
    for (int e = 0; e < 2 * MOTION; e++) mixed.z[e / MOTION][e % MOTION] /= norms[LANES * k];
    FillLane(d, chunk, links[k], &mixed, index + LANES * k, copies);
    packs->weights[index + LANES * k] *= norms[LANES * k] / 2;
  }
  PackAt(packs, index / LANES)->shift[index % LANES] = norms[LANES] / norms[0];
  PackAt(packs, index / LANES + 1)->shift[index % LANES] = norms[0] / norms[LANES] / 2;
}

RELCP_CLONES
static void PackChunk(Chunk chunk, void *context)
{
  Packing    *d = context;
  Packs      *packs = &d->packed->packs[chunk.index];
  const Rows *rows = &d->J->rows;
  int         single = LANES * packs->twin_packs, twins = 0, copies = 0;

  memset(packs->first_pack, 0, PackSize(d->packed->width) * (size_t)packs->packs);
  for (int k = 0; k < LANES * packs->packs; k++) packs->rows[k] = -1, packs->weights[k] = 0;
  for (const Link *link = rows->link; link < rows->link + rows->count; link++) {
    if (!Holds(d, chunk.index, link->a) && !Holds(d, chunk.index, link->b)) continue;
    const int twin = TwinOf(d, link->row);

    if (twin < 0) {
      const Column column = ColumnOf(d, *link);

      FillLane(d, chunk.index, *link, &column, single++, &copies);
    } else if (twin > link->row) {
      FillTwins(d, chunk.index, (Link[2]){*link, rows->link[twin]}, twins + twins / LANES * LANES, &copies);
      twins++;
    }
  }
  packs->copies = copies;
  for (int slot = 0; slot < packs->own; slot++)
    if (d->export_of[d->first[chunk.index] + slot] >= 0)
      packs->exported[d->export_of[d->first[chunk.index] + slot]] = d->packed->width * slot;
  PacksStiffness(packs, packs->motions[0], d->stiffness + d->first[chunk.index]);
}

static void LengthChunk(Chunk chunk, void *context)
{
  const Packing *d = context;
  const Packs   *packs = &d->packed->packs[chunk.index];

  for (int k = 0; k < LANES * packs->packs; k++) {
    const int r = packs->rows[k];
    double    stiffness = 1;

    if (r >= 0) {
      const Link link = d->J->rows.link[r];

      stiffness = d->shift[r] + d->stiffness[d->place[link.a]] + (link.b < 0 ? 0 : d->stiffness[d->place[link.b]]);
    }
    PackAt(packs, k / LANES)->length[k % LANES] = (float)(boldness / Max(stiffness, 1e-6));
  }
}

static void ExportChunk(Chunk chunk, void *context)
{
  const Packed *packed = context;

  PacksExport(&packed->packs[chunk.index], packed->turn);
}

PetscErrorCode PackedCombine(Packed *packed)
{
  PetscFunctionBegin;
  for (int from = RELAY_GHOSTS; from <= RELAY_OWNERS; from++) {
    const RelayEnd *out = &packed->relay.ends[from], *in = &packed->relay.ends[!from];

    PacksCopyOut(out->count, packed->relayed[from], packed->turn, packed->width, (float *)out->buffer);
    PetscCall(RelayPass(&packed->relay, from));
    PacksCopyIn(in->count, packed->relayed[!from], packed->turn, packed->width, from == RELAY_GHOSTS,
                (const float *)in->buffer);
  }
  if (packed->relay.ends[0].count + packed->relay.ends[1].count > 0) ForChunks(0, packed->chunks, ExportChunk, packed);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The largest eigenvalue of a sum is at most the sum of those of its parts. They travel in the motions. */
static PetscErrorCode ShareStiffness(Packing *d)
{
  PetscFunctionBegin;
  for (int end = 0; end < 2; end++) {
    const RelayEnd *e = &d->packed->relay.ends[end];

    PetscCall(PetscMalloc1(e->count + 1, &d->packed->relayed[end]));
    for (int k = 0; k < e->count; k++) {
      Locate(d, e->bodies[k], d->packed->relayed[end][k]);
      d->packed->relayed[end][k][0][0] = d->stiffness[d->place[e->bodies[k]]];
    }
  }
  PetscCall(PackedCombine(d->packed));
  for (int end = 0; end < 2; end++)
    for (int k = 0; k < d->packed->relay.ends[end].count; k++)
      d->stiffness[d->place[d->packed->relay.ends[end].bodies[k]]] = d->packed->relayed[end][k][0][0];
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PackedCreate(const Delassus *delassus, const double weights[], Packed *packed)
{
  Packing packing = {.packed = packed, .delassus = delassus, .J = delassus->jacobian, .weights = weights},
          *d = &packing;
  Mobility *shared;

  PetscFunctionBegin;
  *packed = (Packed){0};
  PetscCall(PlaceBodies(d));
  PetscCall(JacobianShareMobility(d->J, d->delassus->W, &d->blocks, &shared));
  PetscCall(PetscMalloc2(d->first[packed->chunks] + 1, &d->roots, d->first[packed->chunks] + 1, &d->stiffness));
  PetscCall(VecGetArrayRead(d->delassus->shift, &d->shift));
  ForChunks(0, packed->chunks, CountChunk, d);
  for (int c = 0; c < packed->chunks; c++) {
    PetscCall(Allocate(&packed->packs[c]));
    d->first_export[c + 1] = d->first_export[c] + packed->packs[c].exports;
  }
  PetscCall(PetscCalloc1((size_t)packed->chunks * (size_t)d->first_export[packed->chunks] + 1, &d->copy_of));
  ForChunks(0, packed->chunks, PackChunk, d);
  PetscCall(ShareStiffness(d));
  ForChunks(0, packed->chunks, LengthChunk, d);
  PetscCall(VecRestoreArrayRead(d->delassus->shift, &d->shift));
  PetscCall(PetscFree2(d->roots, d->stiffness));
  PetscCall(PetscFree(d->copy_of));
  PetscCall(PetscFree(shared));
  PetscCall(PetscFree4(d->place, d->body_at, d->rows_before, d->export_of));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PackedDestroy(Packed *packed)
{
  PetscFunctionBegin;
  for (int c = 0; c < packed->chunks; c++) PetscCall(PetscFree(packed->packs[c].memory));
  for (int end = 0; end < 2; end++) PetscCall(PetscFree(packed->relayed[end]));
  PetscCall(RelayDestroy(&packed->relay));
  PetscFunctionReturn(PETSC_SUCCESS);
}
