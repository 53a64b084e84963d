/* Converts Gauss-Seidel blocks to their single-precision SIMD layout, and the solution back. */
#include "lcp/kernels/pgs_simd.h"
#include "sys/simd.h"

/* Rows and mobilities count as those of spheres if they differ by less than this, which single precision cannot see. */
static const double sphere_rounding = 1e-8;

/* Level scheduling: puts each block into the first group with a free lane that comes after those of its bodies' earlier
   blocks, so the result is that of a sequential sweep. A chunk's first slot stands for walls, and may be shared within
   a group. Returns the end of the chunk's groups. */
static int Schedule(int count, const PairBlock blocks[], int first_group, int wall, int next_of_slot[], int filled[],
                    int place[])
{
  int open = first_group, end = first_group;

  for (int k = 0; k < count; k++) {
    int group = PetscMax(open, PetscMax(next_of_slot[blocks[k].a], next_of_slot[blocks[k].b]));

    while (filled[group] == GROUP_LANES) group++;
    place[k] = group * GROUP_LANES + filled[group]++;
    next_of_slot[blocks[k].a] = next_of_slot[blocks[k].b] = group + 1;
    next_of_slot[wall] = 0;
    while (filled[open] == GROUP_LANES) open++;
    end = PetscMax(end, group + 1);
  }
  return end;
}

/* The square roots of a mobility that is the same in all directions. */
typedef struct {
  double move, turn;
} SphereRoot;

typedef struct {
  PgsSimdBlocks *simd;
  PgsSimdSource  source;
  const int     *block_at; /* of each lane, plus 1 */
  SphereRoot    *sphere_roots;
  WideMobility  *roots;
  bool misfit[MAX_CHUNKS], relaxed[MAX_CHUNKS]; /* some rows are not those of spheres; some cones are relaxed */
} Packing;

static bool IsIsotropic(const double m[3][4])
{
  return fabs(m[1][1] - m[0][0]) + fabs(m[2][2] - m[0][0]) + fabs(m[0][1]) + fabs(m[0][2]) + fabs(m[1][2]) <=
         sphere_rounding * m[0][0];
}

/* These two set a lane's rows, and find the block's step lengths from its diagonal block of A. The first says whether
   the rows are those of spheres. */
INLINE bool PackSpheres(const Packing *p, const PairBlock *pair, SphereRows *rows, int lane, SweepBlock *block)
{
  const PairRow   *normal = &p->source.sweep->rows[block->row], *tangent = normal + 1;
  const SphereRoot roots[2] = {p->sphere_roots[pair->a], p->sphere_roots[pair->b]};
  const double    *shift = p->source.sweep->shift + block->row;
  const double     moves = PetscSqr(roots[0].move) + PetscSqr(roots[1].move);
  /* It keeps each factor within the range of a float, whatever the units. */
  const double unit = Max(roots[0].move, roots[1].move), per_unit = unit > 0 ? 1 / unit : 0;
  double       stiffness[2] = {moves * Dot(normal->n, normal->n) + shift[0]}, misfit = 0;

  for (int side = 0; side < 2; side++) {
    misfit += PetscSqr(roots[side].turn) * Dot(normal->torque[side], normal->torque[side]);
    rows->move[side][lane] = (float)((side ? per_unit : -per_unit) * roots[side].move);
  }
  for (int c = 0; c < 3; c++) rows->axis[0][c][lane] = (float)(unit * normal->n[c]);
  if (block->size == 3) {
    const double square = Dot(tangent[0].n, tangent[0].n), per_square = square > 0 ? 1 / square : 0;

    misfit += PetscSqr(moves) *
              (PetscSqr(Dot(normal->n, tangent[0].n)) + PetscSqr(Dot(normal->n, tangent[1].n)) +
               PetscSqr(Dot(tangent[0].n, tangent[1].n)) + PetscSqr(Dot(tangent[1].n, tangent[1].n) - square));
    stiffness[1] = moves * square + Max(shift[1], shift[2]);
    for (int side = 0; side < 2; side++) {
      const double arm = Dot(tangent[0].torque[side], tangent[1].n) * per_square;
      double       rest[2][3];

      AddScaled(tangent[0].torque[side], -arm, tangent[1].n, rest[0]);
      AddScaled(tangent[1].torque[side], arm, tangent[0].n, rest[1]);
      misfit += PetscSqr(roots[side].turn) * (Dot(rest[0], rest[0]) + Dot(rest[1], rest[1]));
      stiffness[1] += PetscSqr(arm * roots[side].turn) * square;
      rows->turn[side][lane] = (float)((side ? per_unit : -per_unit) * arm * roots[side].turn);
      for (int c = 0; c < 3; c++) rows->axis[1 + side][c][lane] = (float)(unit * tangent[side].n[c]);
    }
    if (!block->coulomb) stiffness[0] = stiffness[1] = Max(stiffness[0], stiffness[1]);
  }
  /* The block is diagonal, so SweepBlockMake() would find the same at more cost. */
  for (int k = 0; k < 2; k++) block->step[k] = stiffness[k] > 0 ? 1 / stiffness[k] : 1;
  return misfit <= PetscSqr(sphere_rounding);
}

INLINE void PackGeneral(const Packing *p, const PairBlock *pair, GeneralRows *rows, int lane, SweepBlock *block)
{
  static const int entries[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};
  const PairSweep *sweep = p->source.sweep;
  double           stiffness[6] = {0};

  for (int side = 0; side < 2; side++) {
    double z[3][MOTION] = {0};

    for (int k = 0; k < block->size; k++) {
      PairRowReduce(&sweep->rows[block->row + k], side, &p->roots[side ? pair->b : pair->a], z[k]);
      for (int c = 0; c < MOTION; c++) rows->row[k][side][c][lane] = (float)z[k][c];
    }
    for (int e = 0; e < 6; e++)
      stiffness[e] += Dot(z[entries[e][0]], z[entries[e][1]]) + Dot(z[entries[e][0]] + 3, z[entries[e][1]] + 3);
  }
  for (int k = 0; k < block->size; k++) stiffness[k] += sweep->shift[block->row + k];
  *block = SweepBlockMake(&p->source.relaxation->feasible, block->row, stiffness);
  for (int k = 0; k < 2; k++) rows->coupling[k][lane] = (float)block->coupling[k];
}

INLINE void PackLane(const Packing *p, const SweepBlock *block, BlockGroup *group, int lane)
{
  const Relaxation *r = p->source.relaxation;
  const double     *shift = p->source.sweep->shift, per_resolution = 1 / p->simd->resolution;
  const int         first = block->row;
  /* Friction acts back on a normal row only as far as that moves the bodies, and is no mere compliance. */
  const double feedback = block->coulomb ? PetscSqr(r->feasible.cones[first]) * (1 - shift[first] * block->step[0]) : 0;

  group->x[0][lane] = (float)r->x[first];
  group->step[0][lane] = (float)(r->omega * block->step[0] / (1 + normal_damping * feedback));
  group->weight[0][lane] = (float)(r->feasible.weight[first] * per_resolution);
  group->shift[0][lane] = (float)shift[first];
  if (block->size == 1) {
    group->lower[lane] = (float)Max(r->feasible.lower[first], -FLT_MAX);
    return;
  }
  for (int k = 1; k < 3; k++) group->x[k][lane] = (float)r->x[first + k];
  group->step[1][lane] = (float)(r->omega * block->step[1]);
  group->weight[1][lane] = (float)(r->feasible.weight[first + 1] * per_resolution);
  group->shift[1][lane] = (float)Min(shift[first + 1], shift[first + 2]);
  group->friction[lane] = (float)r->feasible.cones[first];
  group->fixed_limit[lane] = (float)FeasibleFixedLimit(&r->feasible, first);
}

RELCP_CLONES
static void PackChunk(Chunk chunk, void *context)
{
  Packing             *p = context;
  const PgsSimdBlocks *simd = p->simd;
  const Feasible      *f = &p->source.relaxation->feasible;
  bool                 fits = true, relaxed = false;

  for (int b = simd->first_group[chunk.index]; b < simd->first_group[chunk.index + 1] && fits; b++) {
    BlockGroup *group = &simd->groups[b];

    memset(group, 0, sizeof(*group));
    if (simd->spheres) memset(&simd->spheres[b], 0, sizeof(SphereRows));
    else memset(&simd->general[b], 0, sizeof(GeneralRows));
    for (int lane = 0; lane < GROUP_LANES; lane++) {
      const int        index = p->block_at[b * GROUP_LANES + lane] - 1, wall = p->source.first_slot[chunk.index];
      const PairBlock *pair = index < 0 ? &(PairBlock){{.row = -1}, wall, wall} : &p->source.blocks[index];
      SweepBlock       block = {.row = pair->block.row};

      simd->rows[b][lane] = block.row;
      group->slot[0][lane] = LANES * (unsigned)pair->a, group->slot[1][lane] = LANES * (unsigned)pair->b;
      if (index < 0) continue;
      const int  size = FeasibleBlockSize(f, block.row);
      const bool coulomb = size == 3 && f->coulomb && f->coulomb[block.row] != 0;

      block.size = (short)size, block.coulomb = coulomb;
      relaxed = relaxed || (size == 3 && !coulomb);
      if (simd->spheres) fits = PackSpheres(p, pair, &simd->spheres[b], lane, &block) && fits;
      else PackGeneral(p, pair, &simd->general[b], lane, &block);
      PackLane(p, &block, group, lane);
    }
  }
  p->misfit[chunk.index] = !fits, p->relaxed[chunk.index] = relaxed;
}

/* Points `aligned` at so many bytes of a list, which are not cleared. */
static PetscErrorCode Reserve(List *list, size_t bytes, void **aligned)
{
  PetscFunctionBegin;
  ListResize(list, (int)(bytes / CACHE_LINE) + 2, CACHE_LINE);
  PetscCall(ListCheck(list));
  *aligned = NextAligned(list->items, CACHE_LINE);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Packs the rows as those of spheres if they all are, and otherwise in full. */
static PetscErrorCode PackRows(Packing *p)
{
  PgsSimdBlocks      *simd = p->simd;
  const WideMobility *mobility = p->source.sweep->mobility;
  const int           chunks = p->source.chunks, slots = p->source.first_slot[chunks];
  const size_t        groups = (size_t)simd->first_group[chunks];
  bool                spheres = true;

  PetscFunctionBegin;
  simd->spheres = NULL, simd->general = NULL;
  PetscCall(PetscMalloc2(slots, &p->sphere_roots, slots, &p->roots));
  for (int s = 0; s < slots && spheres; s++) {
    spheres = IsIsotropic(mobility[s].translation) && IsIsotropic(mobility[s].rotation);
    p->sphere_roots[s] = (SphereRoot){sqrt(mobility[s].translation[0][0]), sqrt(mobility[s].rotation[0][0])};
  }
  if (spheres) {
    PetscCall(Reserve(&simd->row_memory, groups * sizeof(SphereRows), (void **)&simd->spheres));
    ForChunks(0, chunks, PackChunk, p);
  }
  for (int c = 0; c < chunks; c++) spheres = spheres && !p->misfit[c];
  /* The parts of a split body share their coordinates. For a sphere the two forms have the same. */
  if (!spheres) {
    simd->spheres = NULL;
    PetscCall(PetscArrayzero(p->roots, slots));
    for (int s = 0; s < slots; s++) MobilityFactor(&mobility[s], &p->roots[s]);
    PetscCall(Reserve(&simd->row_memory, groups * sizeof(GeneralRows), (void **)&simd->general));
    ForChunks(0, chunks, PackChunk, p);
  }
  simd->relaxed = false;
  for (int c = 0; c < chunks; c++) simd->relaxed = simd->relaxed || p->relaxed[c];
  PetscCall(PetscFree2(p->sphere_roots, p->roots));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PgsSimdPack(PgsSimdBlocks *simd, const PgsSimdSource *source)
{
  const int *first_block = source->first_block;
  const int  count = first_block[source->chunks], slots = source->first_slot[source->chunks];
  int       *next_of_slot, *filled, *place, *block_at;

  PetscFunctionBegin;
  PetscCall(PetscCalloc3(slots, &next_of_slot, count + 1, &filled, count + 1, &place));
  for (int c = 0; c < source->chunks; c++)
    simd->first_group[c + 1] =
        Schedule(first_block[c + 1] - first_block[c], source->blocks + first_block[c], simd->first_group[c],
                 source->first_slot[c], next_of_slot, filled, place + first_block[c]);
  const int    groups = simd->first_group[source->chunks];
  const size_t slot_bytes = 2 * (size_t)slots * sizeof(SpatialVectorFloat);

  PetscCall(ListZeroed(&simd->schedule, groups, sizeof(int[GROUP_LANES]), &block_at));
  for (int k = 0; k < count; k++) block_at[place[k]] = k + 1;
  PetscCall(PetscFree3(next_of_slot, filled, place));
  PetscCall(Reserve(&simd->memory, (size_t)groups * (sizeof(BlockGroup) + sizeof(*simd->rows)) + slot_bytes,
                    (void **)&simd->groups));
  simd->rows = (int(*)[GROUP_LANES])(simd->groups + groups);
  simd->slots = (SpatialVectorFloat *)(simd->rows + groups);
  simd->last_slots = simd->slots + slots;
  simd->resolution = source->sweep->resolution;
  simd->wide = PgsSimdHasWideSweep();
  memset(simd->slots, 0, slot_bytes);
  PetscCall(PackRows(&(Packing){.simd = simd, .source = *source, .block_at = block_at}));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void PgsSimdFree(PgsSimdBlocks *simd)
{
  ListFree(&simd->memory);
  ListFree(&simd->row_memory);
  ListFree(&simd->schedule);
}

void PgsSimdRebase(const PgsSimdBlocks *simd, Chunk slots, const Feasible *feasible, const double gradient[])
{
  for (int b = simd->first_group[slots.index]; b < simd->first_group[slots.index + 1]; b++) {
    BlockGroup *group = &simd->groups[b];

    for (int lane = 0; lane < GROUP_LANES && simd->rows[b][lane] >= 0; lane++) {
      const int first = simd->rows[b][lane];

      for (int k = 0; k < FeasibleBlockSize(feasible, first); k++)
        group->base[k][lane] = (float)gradient[first + k] - group->shift[k > 0][lane] * group->x[k][lane];
    }
  }
  for (int slot = slots.begin; slot < slots.end; slot++) {
    for (int k = 0; k < LANES; k++) simd->last_slots[slot].z[k] -= simd->slots[slot].z[k];
    simd->slots[slot] = (SpatialVectorFloat){0};
  }
}

RELCP_CLONES
void PgsSimdStore(const PgsSimdBlocks *simd, int chunk, const Relaxation *relaxation)
{
  const Feasible *f = &relaxation->feasible;

  for (int b = simd->first_group[chunk]; b < simd->first_group[chunk + 1]; b++) {
    const BlockGroup *group = &simd->groups[b];
    double            limit[GROUP_LANES] = {0}, friction[2][GROUP_LANES];

    for (int lane = 0; lane < GROUP_LANES && simd->rows[b][lane] >= 0; lane++) {
      const int first = simd->rows[b][lane];

      relaxation->x[first] = group->x[0][lane];
      if (FeasibleBlockSize(f, first) == 3)
        limit[lane] = f->cones[first] * group->x[0][lane] + FeasibleFixedLimit(f, first);
    }
    /* Rounding may have left the friction just outside its disc. */
#pragma omp simd
    for (int lane = 0; lane < GROUP_LANES; lane++) {
      const double y = group->x[1][lane], z = group->x[2][lane];
      const double shrink = Min(1, limit[lane] / sqrt(y * y + z * z + DBL_MIN));

      friction[0][lane] = shrink * y, friction[1][lane] = shrink * z;
    }
    for (int lane = 0; lane < GROUP_LANES && simd->rows[b][lane] >= 0; lane++)
      if (FeasibleBlockSize(f, simd->rows[b][lane]) == 3)
        for (int k = 0; k < 2; k++) relaxation->x[simd->rows[b][lane] + 1 + k] = friction[k][lane];
  }
}
