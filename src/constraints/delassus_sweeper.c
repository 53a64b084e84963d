/* Gauss-Seidel sweeps over pair rows, which keep the bodies' motions instead of a matrix.

   Each thread of each rank sweeps its own rows on its own copies of their bodies. A body with k copies is split into k
   parts of equal mass, which are averaged after the sweep. That never overshoots, whatever the partition. */
#include <relcp/private/batches.h>
#include <relcp/private/operators.h>

/* Consecutive blocks come from this many distant stretches of a chunk, so that the processor can overlap them. */
enum { STREAMS = 4, BATCH_STREAMS = 2 * LANES };

/* Single precision is used from this many blocks on, if rounding the forces changes the gaps by far less than is
 * wanted. */
enum { LEAST_BATCHED = 128 };
static const double rounding = 1e-6;

typedef struct {
  int    slot, body;
  double share;
} Split;

enum { BLOCKS, BASE_GRADIENT, SLOT_MEMORY, COPIES, SORTED, COUNTERS, STORES };

/* It outlasts its solve, so that the next one finds its memory. */
typedef struct PairSweeper {
  Sweeper           base;
  const Delassus   *delassus;
  PairSweep         sweep;
  const Relaxation *relaxation;
  PairBlock        *blocks;
  int               first_block[MAX_CHUNKS + 1], first_slot[MAX_CHUNKS + 1];
  Batches           batches; /* if it has memory, the sweeps run there */
  const double     *gradient;
  double           *base_gradient;
  List              stores[STORES];
  WideMobility     *mobility;
  List              bodies; /* of each slot, or -1 for a chunk's walls */
  List              splits;
} PairSweeper;

static Chunk SlotsOf(const PairSweeper *s, int chunk)
{
  return (Chunk){chunk, s->first_slot[chunk], s->first_slot[chunk + 1]};
}

static void SweepChunk(Chunk chunk, void *context)
{
  const PairSweeper *s = context;
  const int          first = s->first_block[chunk.index];

  s->relaxation->parts[chunk.index] =
      s->batches.memory ? BatchesSweep(&s->batches, SlotsOf(s, chunk.index), s->relaxation)
                        : s->delassus->jacobian->kernels->sweep(s->first_block[chunk.index + 1] - first,
                                                                s->blocks + first, &s->sweep, s->relaxation);
}

static void RebaseChunk(Chunk chunk, void *context)
{
  const PairSweeper *s = context;

  BatchesRebase(&s->batches, SlotsOf(s, chunk.index), &s->relaxation->feasible, s->gradient);
}

static void Rebase(Sweeper *base, const double gradient[])
{
  ((PairSweeper *)base)->gradient = gradient;
  ForChunks(0, base->chunks, RebaseChunk, base);
}

static void StoreChunk(Chunk chunk, void *context)
{
  const PairSweeper *s = context;

  BatchesStore(&s->batches, chunk.index, s->relaxation);
}

static void Store(Sweeper *base)
{
  ForChunks(0, base->chunks, StoreChunk, base);
}

/* Copies the split bodies' slots from the batches, or to them. */
static void ConvertSplits(const PairSweeper *s, bool widen)
{
  for (int k = 0; s->batches.memory && k < s->splits.count; k++) {
    const int slot = ((const Split *)s->splits.items)[k].slot;

    for (int c = 0; c < MOTION; c++) {
      double *wide = c < 3 ? &s->sweep.slots[slot].linear[c] : &s->sweep.slots[slot].angular[c - 3];

      if (widen) *wide = s->batches.slots[slot].z[c];
      else s->batches.slots[slot].z[c] = (float)*wide;
    }
  }
}

static PetscErrorCode AverageSplits(const PairSweeper *s)
{
  const Jacobian *J = s->delassus->jacobian;
  const Bodies   *bodies = J->bodies;
  const Split    *splits = s->splits.items;

  PetscFunctionBegin;
  for (int k = 0; k < bodies->halo.lent.count; k++)
    J->slots[((const Loan *)bodies->halo.lent.items)[k].index] = (Slot){0};
  for (int i = bodies->owned; i < bodies->total; i++) J->slots[i] = (Slot){0};
  for (int k = 0; k < s->splits.count; k++) J->slots[splits[k].body] = (Slot){0};
  for (int k = 0; k < s->splits.count; k++) {
    Slot *sum = &J->slots[splits[k].body];

    AddScaled(sum->linear, splits[k].share, s->sweep.slots[splits[k].slot].linear, sum->linear);
    AddScaled(sum->angular, splits[k].share, s->sweep.slots[splits[k].slot].angular, sum->angular);
  }
  PetscCall(HaloCollect(bodies, HALO_SLOT, J->slots));
  PetscCall(HaloShare(bodies, HALO_SLOT, J->slots));
  for (int k = 0; k < s->splits.count; k++) s->sweep.slots[splits[k].slot] = J->slots[splits[k].body];
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SweepPairs(Sweeper *base, Relaxation *relaxation)
{
  PairSweeper *s = (PairSweeper *)base;

  PetscFunctionBegin;
  if (s->delassus->shifted) PetscCall(VecGetArrayRead(s->delassus->shift, &s->sweep.shift));
  ForChunks(0, base->chunks, SweepChunk, s);
  if (s->delassus->shifted) PetscCall(VecRestoreArrayRead(s->delassus->shift, &s->sweep.shift));
  ConvertSplits(s, true);
  PetscCall(AverageSplits(s));
  ConvertSplits(s, false);
  PetscCall(PetscLogFlops(60.0 * relaxation->feasible.count));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroy(Sweeper *base)
{
  PetscFunctionBegin;
  PetscCall(PetscFree(((PairSweeper *)base)->batches.memory));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DelassusFreeSweeper(Delassus *delassus)
{
  PairSweeper *s = delassus->sweeper;

  PetscFunctionBegin;
  if (!s) PetscFunctionReturn(PETSC_SUCCESS);
  for (int k = 0; k < STORES; k++) ListFree(&s->stores[k]);
  ListFree(&s->bodies);
  ListFree(&s->splits);
  PetscCall(PetscFree(delassus->sweeper));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The first row of each block, in the order of its first body, so that a chunk is a compact region. */
static PetscErrorCode SortBlocks(PairSweeper *s, const Feasible *feasible, int *count, int **sorted)
{
  const Jacobian *J = s->delassus->jacobian;
  int            *next;

  PetscFunctionBegin;
  PetscCall(ListZeroed(&s->stores[COUNTERS], J->bodies->total + 1, sizeof(int), &next));
  for (int r = 0; r < feasible->count; r += FeasibleBlockSize(feasible, r)) next[J->rows.link[r].a + 1]++;
  for (int i = 0; i < J->bodies->total; i++) next[i + 1] += next[i];
  *count = next[J->bodies->total];
  PetscCall(ListZeroed(&s->stores[SORTED], *count, sizeof(int), sorted));
  for (int r = 0; r < feasible->count; r += FeasibleBlockSize(feasible, r)) (*sorted)[next[J->rows.link[r].a]++] = r;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* `slot_of` has an entry for each body and one, at -1, for walls. Those below `first_slot` are another chunk's. */
static int ClaimSlot(PairSweeper *s, int body, int first_slot, int slot_of[], double copies[])
{
  if (slot_of[body] >= first_slot) return slot_of[body];
  ListAppend(&s->bodies, &body, sizeof(body));
  if (body >= 0) copies[body]++;
  return slot_of[body] = s->bodies.count - 1;
}

/* Gives each chunk its blocks and their slots, and counts each body's copies over all ranks. */
static PetscErrorCode DealBlocks(PairSweeper *s, const Feasible *feasible, int streams, double copies[])
{
  const Jacobian *J = s->delassus->jacobian;
  int             count = 0, *sorted = NULL, *slot_of;

  PetscFunctionBegin;
  PetscCall(SortBlocks(s, feasible, &count, &sorted));
  PetscCall(ListZeroed(&s->stores[BLOCKS], count, sizeof(PairBlock), &s->blocks));
  PetscCall(ListZeroed(&s->stores[BASE_GRADIENT], feasible->count, sizeof(double), &s->base_gradient));
  PetscCall(ListZeroed(&s->stores[COUNTERS], J->bodies->total + 1, sizeof(int), &slot_of));
  for (int i = 0; i <= J->bodies->total; i++) slot_of[i] = -1;
  s->base.chunks = ChunkCount(count, GRAIN_ARITHMETIC / 4);
  for (int c = 0; c < s->base.chunks; c++) {
    const Chunk chunk = ChunkOf(count, s->base.chunks, c);
    const int   length = (chunk.end - chunk.begin) / streams, first_slot = s->bodies.count;

    ClaimSlot(s, -1, first_slot, slot_of + 1, copies);
    for (int k = 0; k < chunk.end - chunk.begin; k++) {
      const Link link = J->rows.link[sorted[chunk.begin + k]];
      PairBlock *block = &s->blocks[chunk.begin + (k < length * streams ? k % length * streams + k / length : k)];

      block->block.row = link.row;
      block->a = ClaimSlot(s, link.a, first_slot, slot_of + 1, copies);
      block->b = ClaimSlot(s, link.b, first_slot, slot_of + 1, copies);
    }
    s->first_block[c + 1] = chunk.end;
    s->first_slot[c + 1] = s->bodies.count;
  }
  PetscCall(ListCheck(&s->bodies));
  PetscCall(HaloCollect(J->bodies, HALO_SCALAR, copies));
  PetscCall(HaloShare(J->bodies, HALO_SCALAR, copies));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MakeSlots(PairSweeper *s, const double copies[])
{
  const int       count = s->bodies.count;
  const Mobility *blocks;
  Mobility       *shared;
  char           *memory;

  PetscFunctionBegin;
  PetscCall(ListZeroed(&s->stores[SLOT_MEMORY], count, sizeof(Slot) + sizeof(WideMobility), &memory));
  s->sweep.slots = (Slot *)(memory + sizeof(Slot) - (uintptr_t)memory % sizeof(Slot));
  s->sweep.mobility = s->mobility = (WideMobility *)(s->sweep.slots + count);
  s->base.image = s->sweep.slots->linear;
  s->base.image_count = count * (int)(sizeof(Slot) / sizeof(double));
  PetscCall(JacobianShareMobility(s->delassus->jacobian, s->delassus->W, &blocks, &shared));
  for (int slot = 0; slot < count; slot++) {
    const int body = ((const int *)s->bodies.items)[slot];

    if (body < 0) continue;
    s->mobility[slot] = MobilityWiden(&blocks[body], copies[body]);
    if (copies[body] > 1) ListAppend(&s->splits, &(Split){slot, body, 1 / copies[body]}, sizeof(Split));
  }
  PetscCall(PetscFree(shared));
  PetscCall(ListCheck(&s->splits));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static double Interplay(const WideMobility *mobility, const PairRow *first, const PairRow *second, int side)
{
  double sum = 0;

  for (int k = 0; k < 3; k++)
    sum += first->n[k] * Dot(mobility->translation[k], second->n) +
           first->torque[side][k] * Dot(mobility->rotation[k], second->torque[side]);
  return sum;
}

static void MeasureChunk(Chunk chunk, void *context)
{
  static const int   entries[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};
  const PairSweeper *s = context;
  const Feasible    *feasible = &s->relaxation->feasible;

  for (PairBlock *pair = s->blocks + chunk.begin; pair < s->blocks + chunk.end; pair++) {
    const int r = pair->block.row, size = FeasibleBlockSize(feasible, r);
    double    stiffness[6] = {0};

    for (int e = 0; e < (size == 3 ? 6 : 1); e++) {
      const PairRow *first = &s->sweep.rows[r + entries[e][0]], *second = &s->sweep.rows[r + entries[e][1]];

      stiffness[e] =
          Interplay(&s->mobility[pair->a], first, second, 0) + Interplay(&s->mobility[pair->b], first, second, 1);
    }
    for (int k = 0; k < size; k++) {
      stiffness[k] += s->sweep.shift[r + k];
      s->base_gradient[r + k] -= s->sweep.shift[r + k] * s->relaxation->x[r + k];
    }
    pair->block = SweepBlockMake(feasible, r, stiffness);
  }
}

static PetscErrorCode ChooseBatches(const Delassus *delassus, const Relaxation *r, const double gradient[],
                                    bool *batched)
{
  const Feasible *f = &r->feasible;
  double          largest[2] = {0, f->count};

  PetscFunctionBegin;
  for (int i = 0; i < f->count; i++) largest[0] = Max(largest[0], f->weight[i] * Max(fabs(r->x[i]), -gradient[i]));
  PetscCall(Reduce(delassus->jacobian->comm, MPI_MAX, 2, largest));
  *batched = delassus->jacobian->kernels == &tuned_kernels && r->lambda == 1 && !r->symmetric &&
             largest[1] >= 3 * LEAST_BATCHED && rounding * largest[0] < delassus->resolution;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DelassusCreateSweeper(Mat A, const Relaxation *relaxation, Vec gradient, Sweeper **sweeper)
{
  Delassus     *delassus;
  const double *values;
  double       *copies;
  bool          batched = false;

  PetscFunctionBegin;
  PetscCall(MatShellGetContext(A, &delassus));
  if (!delassus->sweeper) PetscCall(PetscNew(&delassus->sweeper));
  PairSweeper *s = delassus->sweeper;

  s->base = (Sweeper){.sweep = SweepPairs, .destroy = Destroy};
  s->delassus = delassus, s->relaxation = relaxation;
  s->bodies.count = s->splits.count = 0;
  PetscCall(VecGetArrayRead(gradient, &values));
  PetscCall(ChooseBatches(s->delassus, relaxation, values, &batched));
  PetscCall(ListZeroed(&s->stores[COPIES], delassus->jacobian->bodies->total, sizeof(double), &copies));
  PetscCall(DealBlocks(s, &relaxation->feasible, batched ? BATCH_STREAMS : STREAMS, copies));
  PetscCall(MakeSlots(s, copies));
  PetscCall(PetscArraycpy(s->base_gradient, values, relaxation->feasible.count));
  PetscCall(VecRestoreArrayRead(gradient, &values));
  s->sweep.rows = s->delassus->scaled;
  s->sweep.base = s->base_gradient;
  s->sweep.resolution = s->delassus->resolution;
  PetscCall(VecGetArrayRead(s->delassus->shift, &s->sweep.shift));
  ForChunks(s->first_block[s->base.chunks], s->base.chunks, MeasureChunk, s);
  if (batched) {
    PetscCall(
        BatchesMake(&s->batches, s->base.chunks, s->first_block, s->first_slot, s->blocks, &s->sweep, relaxation));
    s->base.store = Store, s->base.rebase = Rebase, s->base.image_count = 0;
  }
  PetscCall(VecRestoreArrayRead(s->delassus->shift, &s->sweep.shift));
  s->sweep.shift = NULL;
  *sweeper = &s->base;
  PetscFunctionReturn(PETSC_SUCCESS);
}
