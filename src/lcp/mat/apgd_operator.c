/* Converts pair rows to apgd's SIMD layout, divides them among the threads, and finds their step lengths. */
#include "lcp/mat/apgd_operator.h"
#include "sys/simd.h"

/* A row's step is this share of the longest stable one. The summed stiffnesses of its bodies bound the eigenvalue. */
static const double step_factor = 0.975;
static const double min_stiffness = 1e-6; /* keeps the step finite for a row that moves nothing */

/* The difference of two parallel rows is scaled as if it had at least this norm, so that rounding is not magnified. Two
   rows whose normals have a smaller cosine than this are not treated as parallel. */
static const double min_difference = 1e-3, min_cosine = 0.5;

/* A body's "place" is its index among the bodies that have rows. */
typedef struct {
  ApgdSimdOperator *op;
  const Delassus   *delassus;
  const Jacobian   *J;
  const double     *weights, *shift, *scale;
  const Stretches  *stretches;
  const Mobility   *blocks;
  int               third;                 /* of a narrow body: the index of z, or of the rotation about z */
  int               first[MAX_CHUNKS + 1]; /* each thread's range of places */
  int              *place;                 /* of each body, or -1 */
  int               first_export[MAX_CHUNKS + 1];
  int              *copy_of; /* each thread's copy of each export, counted from 1 */
  /* Of each place. */
  int          *body_at, *rows_before, *export_of;
  WideMobility *roots;
  float        *stiffness;
} Builder;

static bool Owns(const Builder *d, int chunk, int body)
{
  return body >= 0 && d->place[body] >= d->first[chunk] && d->place[body] < d->first[chunk + 1];
}

static int OwnerOf(const Builder *d, int body)
{
  int chunk = 0;

  while (!Owns(d, chunk, body)) chunk++;
  return chunk;
}

static void Locate(const Builder *d, int body, float *motions[2])
{
  const int chunk = OwnerOf(d, body);

  for (int phase = 0; phase < 2; phase++)
    motions[phase] =
        d->op->threads[chunk].motions[phase] + (size_t)d->op->width * (size_t)(d->place[body] - d->first[chunk]);
}

/* Numbers the bodies that have rows on this or another rank, and splits them so that each thread has about as many ends
   of rows. */
static PetscErrorCode PlaceBodies(Builder *d)
{
  const Rows            *rows = &d->J->rows;
  const GhostScatterEnd *sent = &d->op->scatter.ends[SCATTER_OWNERS];
  const int              total = d->J->bodies->total;
  int                    places = 0, *ends;
  bool                   rotates = false;

  PetscFunctionBegin;
  PetscCall(
      PetscCalloc4(total + 1, &d->place, total + 1, &d->body_at, total + 1, &d->rows_before, total + 1, &d->export_of));
  ends = d->place;
  for (int r = 0; r < rows->count; r++) {
    ends[rows->link[r].a]++;
    if (rows->link[r].b >= 0) ends[rows->link[r].b]++;
  }
  for (int r = 0; r < rows->count && !rotates; r++)
    rotates = Norm(rows->pair[r].torque[0]) + Norm(rows->pair[r].torque[1]) > 0;
  PetscCall(AllreduceOr(d->J->comm, &rotates));
  d->op->width = rotates && !d->J->bodies->planar ? WIDE : NARROW;
  d->op->column_length = d->op->width == WIDE && !d->stretches ? MOTION : d->op->width;
  d->third = rotates ? 5 : 2;
  PetscCall(GhostScatterCreate(d->J->bodies, ends, d->op->width * (int)sizeof(float), &d->op->scatter));
  for (int k = 0; k < sent->count; k++) ends[sent->bodies[k]]++;
  for (int i = 0; i < total; i++) {
    const int count = ends[i];

    d->place[i] = count ? places : -1;
    if (count) d->body_at[places] = i, d->rows_before[places + 1] = d->rows_before[places] + count, places++;
  }
  d->op->chunks = ChunkCount(rows->count, GRAIN_ARITHMETIC);
  for (int c = 1, p = 0; c <= d->op->chunks; d->first[c++] = p)
    while (p < places && d->rows_before[p] < ChunkOf(d->rows_before[places], d->op->chunks, c).begin) p++;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The row with which r is updated as a pair, or -1. */
static int ParallelRowOf(const Builder *d, int r)
{
  const Rows *rows = &d->J->rows;
  const int   parallel_row = rows->parallel_row[r];

  if (parallel_row < 0 || d->shift[r] + d->shift[parallel_row] > 0) return -1;
  return Dot(rows->pair[r].n, rows->pair[parallel_row].n) > min_cosine ? parallel_row : -1;
}

static void CountChunk(Chunk chunk, void *context)
{
  Builder    *d = context;
  const Rows *rows = &d->J->rows;
  int         singles = 0, parallel = 0, copies = 0, exports = 0;

  for (const Link *link = rows->link; link < rows->link + rows->count; link++) {
    const bool a = Owns(d, chunk.index, link->a), b = Owns(d, chunk.index, link->b);

    if (a || b) ++*(ParallelRowOf(d, link->row) < 0 ? &singles : &parallel);
    if (a != b && link->b >= 0) copies++, d->export_of[d->place[a ? link->a : link->b]] = 1;
  }
  for (int p = d->first[chunk.index]; p < d->first[chunk.index + 1]; p++)
    d->export_of[p] = d->export_of[p] ? exports++ : -1;
  const int parallel_groups = (parallel / 2 + LANES - 1) / LANES * 2;

  d->op->threads[chunk.index] = (ApgdSimdRows){.width = d->op->width,
                                               .column_length = d->op->column_length,
                                               .groups = parallel_groups + (singles + LANES - 1) / LANES,
                                               .parallel_groups = parallel_groups,
                                               .own = d->first[chunk.index + 1] - d->first[chunk.index],
                                               .copies = copies,
                                               .exports = exports};
  for (int p = d->first[chunk.index]; p < d->first[chunk.index + 1]; p++) {
    const WideMobility wide = MobilityWiden(&d->blocks[d->body_at[p]], 1);

    MobilityFactor(&wide, &d->roots[p]);
  }
}

/* One allocation for all of a thread's arrays. The motions first serve as the work array of ApgdSimdStiffness(). */
static PetscErrorCode Allocate(ApgdSimdRows *simd)
{
  enum { PARTS = 9 };
  const size_t slots = (size_t)(simd->own + simd->copies) / 4 * 4 + 4, lanes = LANES * (size_t)simd->groups;
  const size_t buffer = sizeof(float) * (size_t)simd->width * (size_t)simd->exports;
  const struct {
    void  *pointer;
    size_t size;
  } parts[PARTS] = {{&simd->motions[0], sizeof(float) * WIDE * (size_t)simd->column_length * slots},
                    {&simd->first_group, RowGroupSize(simd->column_length) * (size_t)simd->groups + CACHE_LINE},
                    {&simd->weights, sizeof(float) * lanes},
                    {&simd->norms, sizeof(float) * LANES * (size_t)simd->parallel_groups},
                    {&simd->rows, sizeof(int) * lanes},
                    {&simd->originals, sizeof(*simd->originals) * (size_t)simd->copies},
                    {&simd->exported, sizeof(int) * (size_t)simd->exports},
                    {&simd->buffers[0], buffer},
                    {&simd->buffers[1], buffer}};
  size_t size = CACHE_LINE;

  PetscFunctionBegin;
  for (int k = 0; k < PARTS; k++) size += parts[k].size + CACHE_LINE;
  PetscCall(PetscMalloc(size, &simd->memory));
  AdviseLargePages(simd->memory, size);
  char *next = simd->memory;

  for (int k = 0; k < PARTS; next += parts[k++].size) {
    next = NextAligned(next, CACHE_LINE);
    memcpy(parts[k].pointer, &next, sizeof(next));
  }
  simd->motions[1] = simd->motions[0] + (size_t)simd->width * slots;
  memset(RowGroupAt(simd, simd->groups), 0, CACHE_LINE);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The slot of a thread's copy of another's body. */
static int CopyOf(const Builder *d, int chunk, int body, int *copies)
{
  const ApgdSimdRows *simd = &d->op->threads[chunk];
  const int           owner = OwnerOf(d, body), index = d->export_of[d->place[body]];
  int                *copy =
      &d->copy_of[(size_t)chunk * (size_t)d->first_export[d->op->chunks] + (size_t)(d->first_export[owner] + index)];

  for (int phase = 0; phase < 2 && !*copy; phase++)
    simd->originals[*copies][phase] = d->op->threads[owner].buffers[phase] + d->op->width * index;
  if (!*copy) *copy = ++*copies;
  return simd->own + *copy - 1;
}

/* A row's column in the coordinates of its bodies, with the stretch last. A wall's side is zero. */
enum { UNKNOWNS = MOTION + 1 };

typedef struct {
  double z[2][UNKNOWNS];
} Column;

static inline Column ColumnOf(const Builder *d, Link link)
{
  Column column = {0};

  PairRowReduce(&d->delassus->scaled[link.row], 0, &d->roots[d->place[link.a]], column.z[0]);
  if (link.b >= 0) PairRowReduce(&d->delassus->scaled[link.row], 1, &d->roots[d->place[link.b]], column.z[1]);
  for (int side = 0; d->stretches && side < (link.b < 0 ? 1 : 2); side++)
    column.z[side][MOTION] = d->scale[link.row] * d->stretches->levers[link.row][side] *
                             sqrt(d->stretches->greatest_mobility[side ? link.b : link.a]);
  return column;
}

/* A wall has no slot, so its zero column is pointed at the other body's. */
static inline void FillLane(const Builder *d, int chunk, Link link, const Column *column, int index, int *copies)
{
  const ApgdSimdRows *simd = &d->op->threads[chunk];
  RowGroup           *group = RowGroupAt(simd, index / LANES);
  const int           lane = index % LANES;

  for (int side = 0; side < 2; side++) {
    const int     body = side && link.b >= 0 ? link.b : link.a;
    const double *z = column->z[side];
    float        *values = group->columns + d->op->column_length * (2 * lane + side);
    int           slot = d->place[body] - d->first[chunk];

    if (!Owns(d, chunk, body)) slot = CopyOf(d, chunk, body, copies);
    group->offset[lane][side] = d->op->width * slot;
    if (d->op->width == NARROW) values[0] = (float)z[0], values[1] = (float)z[1], values[2] = (float)z[d->third];
    else
      for (int k = 0; k < MOTION; k++) values[k] = (float)z[k];
    if (d->stretches) values[StretchIndex(d->op->width)] = (float)z[MOTION];
  }
  group->shift[lane] = (float)d->shift[link.row];
  simd->weights[index] = (float)(d->weights[link.row] / d->delassus->resolution);
  simd->rows[index] = link.row;
}

static inline void FillParallelRows(const Builder *d, int chunk, const Link links[2], int index, int *copies)
{
  const ApgdSimdRows *simd = &d->op->threads[chunk];
  const Column        parallel[2] = {ColumnOf(d, links[0]), ColumnOf(d, links[1])};
  float              *norms = simd->norms + index;

  for (int k = 0; k < 2; k++) {
    Column mixed;
    double square = 0;

    for (int e = 0; e < 2 * UNKNOWNS; e++) {
      const double value =
          parallel[0].z[e / UNKNOWNS][e % UNKNOWNS] + (k ? -1 : 1) * parallel[1].z[e / UNKNOWNS][e % UNKNOWNS];

      mixed.z[e / UNKNOWNS][e % UNKNOWNS] = value, square += value * value;
    }
    norms[LANES * k] = (float)Max(sqrt(square), min_difference);
    for (int e = 0; e < 2 * UNKNOWNS; e++) mixed.z[e / UNKNOWNS][e % UNKNOWNS] /= norms[LANES * k];
    FillLane(d, chunk, links[k], &mixed, index + LANES * k, copies);
    simd->weights[index + LANES * k] *= norms[LANES * k] / 2;
  }
  RowGroupAt(simd, index / LANES)->shift[index % LANES] = norms[LANES] / norms[0];
  RowGroupAt(simd, index / LANES + 1)->shift[index % LANES] = norms[0] / norms[LANES] / 2;
}

/* Rows in sequence share a body, and each would wait for the last one's sum into its motion. So rows are dealt out
   with a stride, within windows whose bodies fit the first-level cache. A last, partial window stays in order. */
static inline int InterleavedLane(const ApgdSimdRows *simd, int single)
{
  enum { WINDOW = 512, STRIDE = 73 }; /* coprime */
  const int first = LANES * simd->parallel_groups, start = first + single / WINDOW * WINDOW;

  return start + WINDOW <= LANES * simd->groups ? start + single % WINDOW * STRIDE % WINDOW : first + single;
}

RELCP_CLONES
static void FillChunk(Chunk chunk, void *context)
{
  Builder      *d = context;
  ApgdSimdRows *simd = &d->op->threads[chunk.index];
  const Rows   *rows = &d->J->rows;
  int           single = 0, parallel = 0, copies = 0;

  memset(simd->first_group, 0, RowGroupSize(d->op->column_length) * (size_t)simd->groups);
  for (int k = 0; k < LANES * simd->groups; k++) simd->rows[k] = -1, simd->weights[k] = 0;
  for (const Link *link = rows->link; link < rows->link + rows->count; link++) {
    if (!Owns(d, chunk.index, link->a) && !Owns(d, chunk.index, link->b)) continue;
    const int parallel_row = ParallelRowOf(d, link->row);

    if (parallel_row < 0) {
      const Column column = ColumnOf(d, *link);

      FillLane(d, chunk.index, *link, &column, InterleavedLane(simd, single++), &copies);
    } else if (parallel_row > link->row) {
      FillParallelRows(d, chunk.index, (Link[2]){*link, rows->link[parallel_row]}, parallel + parallel / LANES * LANES,
                       &copies);
      parallel++;
    }
  }
  simd->copies = copies;
  for (int slot = 0; slot < simd->own; slot++)
    if (d->export_of[d->first[chunk.index] + slot] >= 0)
      simd->exported[d->export_of[d->first[chunk.index] + slot]] = d->op->width * slot;
  ApgdSimdStiffness(simd, simd->motions[0], d->stiffness + d->first[chunk.index]);
}

static void LengthChunk(Chunk chunk, void *context)
{
  const Builder      *d = context;
  const ApgdSimdRows *simd = &d->op->threads[chunk.index];

  for (int k = 0; k < LANES * simd->groups; k++) {
    const int r = simd->rows[k];
    double    stiffness = 1;

    if (r >= 0) {
      const Link link = d->J->rows.link[r];

      stiffness = d->shift[r] + d->stiffness[d->place[link.a]] + (link.b < 0 ? 0 : d->stiffness[d->place[link.b]]);
    }
    RowGroupAt(simd, k / LANES)->length[k % LANES] = (float)(step_factor / Max(stiffness, min_stiffness));
  }
}

static void ExportChunk(Chunk chunk, void *context)
{
  const ApgdSimdOperator *op = context;

  ApgdSimdExport(&op->threads[chunk.index], op->phase);
}

PetscErrorCode ApgdSimdOperatorCombine(ApgdSimdOperator *op)
{
  PetscFunctionBegin;
  for (int from = SCATTER_GHOSTS; from <= SCATTER_OWNERS; from++) {
    const GhostScatterEnd *out = &op->scatter.ends[from], *in = &op->scatter.ends[!from];

    ApgdSimdCopyOut(out->count, op->scattered[from], op->phase, op->width, (float *)out->buffer);
    PetscCall(GhostScatterSend(&op->scatter, from));
    ApgdSimdCopyIn(in->count, op->scattered[!from], op->phase, op->width, from == SCATTER_GHOSTS,
                   (const float *)in->buffer);
  }
  if (op->scatter.ends[0].count + op->scatter.ends[1].count > 0) ForChunks(0, op->chunks, ExportChunk, op);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Sums each shared body's stiffness over the ranks, which still bounds its largest eigenvalue (Weyl's inequality). The
   values are sent in place of the motions. */
static PetscErrorCode ShareStiffness(Builder *d)
{
  PetscFunctionBegin;
  for (int end = 0; end < 2; end++) {
    const GhostScatterEnd *e = &d->op->scatter.ends[end];

    PetscCall(PetscMalloc1(e->count + 1, &d->op->scattered[end]));
    for (int k = 0; k < e->count; k++) {
      Locate(d, e->bodies[k], d->op->scattered[end][k]);
      d->op->scattered[end][k][0][0] = d->stiffness[d->place[e->bodies[k]]];
    }
  }
  PetscCall(ApgdSimdOperatorCombine(d->op));
  for (int end = 0; end < 2; end++)
    for (int k = 0; k < d->op->scatter.ends[end].count; k++)
      d->stiffness[d->place[d->op->scatter.ends[end].bodies[k]]] = d->op->scattered[end][k][0][0];
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ApgdSimdOperatorCreate(const Delassus *delassus, const double weights[], const Stretches *stretches,
                                      ApgdSimdOperator *op)
{
  Builder builder = {
      .op = op, .delassus = delassus, .J = delassus->jacobian, .weights = weights, .stretches = stretches};
  Builder  *d = &builder;
  Mobility *shared;

  PetscFunctionBegin;
  *op = (ApgdSimdOperator){0};
  PetscCall(PlaceBodies(d));
  PetscCall(JacobianShareMobility(d->J, d->delassus->W, &d->blocks, &shared));
  PetscCall(PetscMalloc2(d->first[op->chunks] + 1, &d->roots, d->first[op->chunks] + 1, &d->stiffness));
  PetscCall(VecGetArrayRead(d->delassus->shift, &d->shift));
  PetscCall(VecGetArrayRead(d->delassus->scale, &d->scale));
  ForChunks(0, op->chunks, CountChunk, d);
  for (int c = 0; c < op->chunks; c++) {
    PetscCall(Allocate(&op->threads[c]));
    d->first_export[c + 1] = d->first_export[c] + op->threads[c].exports;
  }
  PetscCall(PetscCalloc1((size_t)op->chunks * (size_t)d->first_export[op->chunks] + 1, &d->copy_of));
  ForChunks(0, op->chunks, FillChunk, d);
  PetscCall(ShareStiffness(d));
  ForChunks(0, op->chunks, LengthChunk, d);
  PetscCall(VecRestoreArrayRead(d->delassus->shift, &d->shift));
  PetscCall(VecRestoreArrayRead(d->delassus->scale, &d->scale));
  PetscCall(PetscFree2(d->roots, d->stiffness));
  PetscCall(PetscFree(d->copy_of));
  PetscCall(PetscFree(shared));
  PetscCall(PetscFree4(d->place, d->body_at, d->rows_before, d->export_of));
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  const ApgdSimdOperator *op;
  const Link             *links;
  const float            *factors;
} StretchScaling;

static void ScaleStretchChunk(Chunk chunk, void *context)
{
  const StretchScaling *s = context;
  const ApgdSimdRows   *simd = &s->op->threads[chunk.index];

  for (int k = 0; k < LANES * simd->groups; k++) {
    if (simd->rows[k] < 0) continue;
    const Link link = s->links[simd->rows[k]];
    float     *stretch =
        RowGroupAt(simd, k / LANES)->columns + 2 * simd->column_length * (k % LANES) + StretchIndex(simd->width);

    stretch[0] *= s->factors[link.a];
    if (link.b >= 0) stretch[simd->column_length] *= s->factors[link.b];
  }
}

void ApgdSimdOperatorScaleStretches(ApgdSimdOperator *op, const Rows *rows, const float factors[])
{
  ForChunks(0, op->chunks, ScaleStretchChunk, &(StretchScaling){op, rows->link, factors});
}

PetscErrorCode ApgdSimdOperatorDestroy(ApgdSimdOperator *op)
{
  PetscFunctionBegin;
  for (int c = 0; c < op->chunks; c++) PetscCall(PetscFree(op->threads[c].memory));
  for (int end = 0; end < 2; end++) PetscCall(PetscFree(op->scattered[end]));
  PetscCall(GhostScatterDestroy(&op->scatter));
  PetscFunctionReturn(PETSC_SUCCESS);
}
