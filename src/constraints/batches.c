/* Into batches and out of them. */
#include <relcp/private/batches.h>

/* Puts each block into the first batch with room that comes after those of its bodies' earlier blocks, so the sweep is
   the same as one in order. A chunk's first slot, which stands for walls, may be shared. Returns the end of its
   batches. */
static int Schedule(int count, const PairBlock blocks[], int first_batch, int wall, int next_of_slot[], int filled[],
                    int place[])
{
  int open = first_batch, end = first_batch;

  for (int k = 0; k < count; k++) {
    int batch = PetscMax(open, PetscMax(next_of_slot[blocks[k].a], next_of_slot[blocks[k].b]));

    while (filled[batch] == LANES) batch++;
    place[k] = batch * LANES + filled[batch]++;
    next_of_slot[blocks[k].a] = next_of_slot[blocks[k].b] = batch + 1;
    next_of_slot[wall] = 0;
    while (filled[open] == LANES) open++;
    end = PetscMax(end, batch + 1);
  }
  return end;
}

static void Pack(const PairBlock *pair, const WideMobility roots[], const PairSweep *sweep, const Relaxation *r,
                 Batch *batch, int lane)
{
  const SweepBlock *block = &pair->block;
  const int         first = block->row;

  for (int side = 0; side < 2; side++) {
    const int slot = batch->slot[side][lane] = side ? pair->b : pair->a;

    for (int k = 0; k < block->size; k++) {
      double z[MOTION];

      PairRowReduce(&sweep->rows[first + k], side, &roots[slot], z);
      for (int c = 0; c < MOTION; c++) batch->row[k][side][c][lane] = (float)z[c];
    }
    batch->step[side][lane] = (float)(r->omega * block->step[side]);
    batch->coupling[side][lane] = block->coulomb ? (float)block->coupling[side] : 0;
    batch->weight[side][lane] = (float)(side < block->size ? r->feasible.weight[first + side] / sweep->resolution : 0);
  }
  for (int k = 0; k < block->size; k++) batch->x[k][lane] = (float)r->x[first + k];
  batch->friction[lane] = block->size == 3 ? (float)r->feasible.cones[first] : 0;
  batch->lower[lane] = block->size == 3 ? 0 : (float)Max(r->feasible.lower[first], -FLT_MAX);
  batch->shift[lane] = (float)sweep->shift[first];
}

typedef struct {
  const Batches      *batches;
  const int          *first_block, *place;
  const PairBlock    *blocks;
  const WideMobility *roots;
  const PairSweep    *sweep;
  const Relaxation   *relaxation;
  const int          *first_slot;
} Packing;

static void PackChunk(Chunk chunk, void *context)
{
  const Packing *p = context;
  const Batches *batches = p->batches;

  for (int b = batches->first_batch[chunk.index]; b < batches->first_batch[chunk.index + 1]; b++) {
    memset(&batches->batch[b], 0, sizeof(Batch));
    for (int lane = 0; lane < LANES; lane++) {
      batches->rows[b][lane] = -1;
      batches->batch[b].slot[0][lane] = batches->batch[b].slot[1][lane] = p->first_slot[chunk.index];
    }
  }
  for (int k = p->first_block[chunk.index]; k < p->first_block[chunk.index + 1]; k++) {
    batches->rows[p->place[k] / LANES][p->place[k] % LANES] = p->blocks[k].block.row;
    Pack(&p->blocks[k], p->roots, p->sweep, p->relaxation, &batches->batch[p->place[k] / LANES], p->place[k] % LANES);
  }
}

PetscErrorCode BatchesMake(Batches *batches, int chunks, const int first_block[], const int first_slot[],
                           const PairBlock blocks[], const PairSweep *sweep, const Relaxation *relaxation)
{
  const int     count = first_block[chunks], slots = first_slot[chunks];
  WideMobility *roots;
  int          *next_of_slot, *filled, *place;

  PetscFunctionBegin;
  PetscCall(PetscCalloc4(slots, &roots, slots, &next_of_slot, count + 1, &filled, count + 1, &place));
  *batches = (Batches){.resolution = sweep->resolution};
  for (int c = 0; c < chunks; c++)
    batches->first_batch[c + 1] =
        Schedule(first_block[c + 1] - first_block[c], blocks + first_block[c], batches->first_batch[c], first_slot[c],
                 next_of_slot, filled, place + first_block[c]);
  const size_t total = (size_t)batches->first_batch[chunks];

  PetscCall(PetscMalloc(total * (sizeof(Batch) + sizeof(*batches->rows)) + (2 * (size_t)slots + 1) * sizeof(NarrowSlot),
                        &batches->memory));
  batches->slots =
      (NarrowSlot *)((char *)batches->memory + sizeof(NarrowSlot) - (uintptr_t)batches->memory % sizeof(NarrowSlot));
  batches->last_slots = batches->slots + slots;
  batches->batch = (Batch *)(batches->last_slots + slots);
  batches->rows = (int(*)[LANES])(batches->batch + total);
  memset(batches->slots, 0, 2 * (size_t)slots * sizeof(NarrowSlot));
  for (int slot = 0; slot < slots; slot++) MobilityRoot(&sweep->mobility[slot], &roots[slot]);
  for (int k = 0; k < count; k++)
    batches->relaxed = batches->relaxed || (blocks[k].block.size == 3 && !blocks[k].block.coulomb);
  ForChunks(0, chunks, PackChunk,
            &(Packing){batches, first_block, place, blocks, roots, sweep, relaxation, first_slot});
  PetscCall(PetscFree4(roots, next_of_slot, filled, place));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void BatchesRebase(const Batches *batches, Chunk slots, const Feasible *feasible, const double gradient[])
{
  for (int b = batches->first_batch[slots.index]; b < batches->first_batch[slots.index + 1]; b++) {
    Batch *batch = &batches->batch[b];

    for (int lane = 0; lane < LANES && batches->rows[b][lane] >= 0; lane++) {
      const int first = batches->rows[b][lane];

      for (int k = 0; k < FeasibleBlockSize(feasible, first); k++) batch->base[k][lane] = (float)gradient[first + k];
      batch->base[0][lane] -= batch->shift[lane] * batch->x[0][lane];
    }
  }
  for (int slot = slots.begin; slot < slots.end; slot++) {
    for (int k = 0; k < LANES; k++) batches->last_slots[slot].z[k] -= batches->slots[slot].z[k];
    batches->slots[slot] = (NarrowSlot){0};
  }
}

void BatchesStore(const Batches *batches, int chunk, const Relaxation *relaxation)
{
  for (int b = batches->first_batch[chunk]; b < batches->first_batch[chunk + 1]; b++) {
    for (int lane = 0; lane < LANES && batches->rows[b][lane] >= 0; lane++) {
      const int first = batches->rows[b][lane], size = FeasibleBlockSize(&relaxation->feasible, first);
      double   *x = relaxation->x + first;

      for (int k = 0; k < size; k++) x[k] = batches->batch[b].x[k][lane];
      if (size == 3) DiscProject(relaxation->feasible.cones[first] * x[0], x + 1);
    }
  }
}
