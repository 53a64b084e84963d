/* The Jacobian D as a MatShell: its threaded products with forces and with motions. */
#include "lcp/mat/operators.h"
#include "sys/simd.h"

/* Slot -1 stands for walls. Each thread also has a scratch slot, two apart so that none shares a cache line. */
enum { SCRATCH_SLOTS = 2 * MAX_CHUNKS + 2 };

/* A span takes in up to this many bodies without rows, so that the kernels get fewer and longer runs. */
enum { MAX_SPAN_GAP = 4 };

typedef struct {
  const Jacobian *jacobian;
  const PairRow  *pair;
  const double   *x;
  double         *y;
  const Mobility *blocks;
} Pass;

static int ScratchSlot(int chunk)
{
  return -3 - 2 * chunk;
}

/* The part of active span k that lies from `begin` to `end`. It may be empty. */
static Span BusyWithin(const Jacobian *J, int k, int begin, int end)
{
  const Span span = ((const Span *)J->active_spans.items)[k];

  return (Span){PetscMax(span.begin, begin), PetscMin(span.end, end)};
}

static void MoveChunk(Chunk chunk, void *context)
{
  const Pass     *pass = context;
  const Jacobian *J = pass->jacobian;

  for (int k = 0; k < J->active_spans.count; k++) {
    const Span span = BusyWithin(J, k, chunk.begin, PetscMin(chunk.end, J->bodies->owned));

    if (span.end > span.begin)
      J->kernels->move(span.end - span.begin, pass->blocks + span.begin, J->slots + span.begin);
  }
}

void JacobianMove(const Jacobian *J, const Mobility blocks[])
{
  ForChunks(J->bodies->total, J->chunks, MoveChunk, &(Pass){.jacobian = J, .blocks = blocks});
}

static void ScatterChunk(Chunk chunk, void *context)
{
  const Pass     *pass = context;
  const Jacobian *J = pass->jacobian;
  const bool      split = J->chunks > 1;
  const Link     *links = split ? J->chunk_links[chunk.index].items : J->rows.link;
  const int       count = split ? J->chunk_links[chunk.index].count : J->rows.count;

  for (int k = 0; k < J->active_spans.count; k++) {
    const Span span = BusyWithin(J, k, chunk.begin, chunk.end);

    if (span.end > span.begin)
      memset(J->slots + span.begin, 0, sizeof(SpatialVector) * (size_t)(span.end - span.begin));
  }
  J->kernels->scatter(count, links, pass->pair, pass->x, J->slots);
  J->slots[split ? ScratchSlot(chunk.index) : -1] = (SpatialVector){0};
}

PetscErrorCode JacobianScatter(const Jacobian *J, const PairRow pair[], Vec x)
{
  Pass pass = {.jacobian = J, .pair = pair};

  PetscFunctionBegin;
  PetscCall(VecGetArrayRead(x, &pass.x));
  ForChunks(J->bodies->total, J->chunks, ScatterChunk, &pass);
  PetscCall(VecRestoreArrayRead(x, &pass.x));
  PetscCall(HaloAdd(J->bodies, HALO_SPATIAL_VECTOR, J->slots));
  PetscCall(PetscLogFlops(21.0 * J->rows.count));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void GatherChunk(Chunk chunk, void *context)
{
  const Pass     *pass = context;
  const Jacobian *J = pass->jacobian;

  if (chunk.end > chunk.begin)
    J->kernels->gather(chunk.end - chunk.begin, J->rows.link + chunk.begin, pass->pair + chunk.begin, J->slots,
                       pass->y + chunk.begin);
}

PetscErrorCode JacobianGather(const Jacobian *J, const PairRow pair[], Vec y)
{
  Pass pass = {.jacobian = J, .pair = pair};

  PetscFunctionBegin;
  PetscCall(HaloBroadcast(J->bodies, HALO_SPATIAL_VECTOR, J->slots));
  PetscCall(VecGetArrayWrite(y, &pass.y));
  ForChunks(J->rows.count, ChunkCount(J->rows.count, GRAIN_ARITHMETIC), GatherChunk, &pass);
  PetscCall(VecRestoreArrayWrite(y, &pass.y));
  PetscCall(PetscLogFlops(20.0 * J->rows.count));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatMult_Jacobian(Mat D, Vec forces, Vec loads)
{
  const Jacobian *J;
  double(*f)[MOTION];

  PetscFunctionBegin;
  PetscCall(MatShellGetContext(D, &J));
  PetscCall(VecSet(loads, 0));
  if (J->bodies) {
    PetscCall(JacobianScatter(J, J->rows.pair, forces));
    PetscCall(VecGetArray(loads, (double **)&f));
    for (int k = 0; k < J->active_spans.count; k++) {
      const Span span = BusyWithin(J, k, 0, J->bodies->owned);

      for (int i = span.begin; i < span.end; i++) Copy(J->slots[i].linear, f[i]), Copy(J->slots[i].angular, f[i] + 3);
    }
    PetscCall(VecRestoreArray(loads, (double **)&f));
  }
  if (J->sparse) PetscCall(MatMultTransposeAdd(J->sparse, forces, loads, loads));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatMultTranspose_Jacobian(Mat D, Vec motion, Vec gaps)
{
  const Jacobian *J;
  const double(*u)[MOTION];

  PetscFunctionBegin;
  PetscCall(MatShellGetContext(D, &J));
  if (J->bodies) {
    PetscCall(VecGetArrayRead(motion, (const double **)&u));
    for (int k = 0; k < J->active_spans.count; k++) {
      const Span span = BusyWithin(J, k, 0, J->bodies->owned);

      for (int i = span.begin; i < span.end; i++)
        J->slots[i] = (SpatialVector){{u[i][0], u[i][1], u[i][2]}, {u[i][3], u[i][4], u[i][5]}};
    }
    PetscCall(VecRestoreArrayRead(motion, (const double **)&u));
    PetscCall(JacobianGather(J, J->rows.pair, gaps));
  } else PetscCall(VecSet(gaps, 0));
  if (J->sparse) PetscCall(MatMultAdd(J->sparse, motion, gaps, gaps));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatConvert_Jacobian(Mat D, MatType type, MatReuse reuse, Mat *converted)
{
  const Jacobian *J;
  Mat             transpose;

  PetscFunctionBegin;
  PetscCheck(reuse == MAT_INITIAL_MATRIX, PetscObjectComm((PetscObject)D), PETSC_ERR_SUP,
             "D converts only to a new matrix");
  PetscCall(MatShellGetContext(D, &J));
  PetscCall(JacobianAssembleTranspose(J, &transpose));
  PetscCall(MatTranspose(transpose, MAT_INITIAL_MATRIX, converted));
  PetscCall(MatDestroy(&transpose));
  PetscCall(MatConvert(*converted, type, MAT_INPLACE_MATRIX, converted));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void SplitChunk(Chunk range, void *context)
{
  Jacobian *J = context;
  LinkList  links = J->chunk_links[range.index]; /* a copy, because neighbouring lists share a cache line */

  links.count = 0;
  for (const Link *link = J->rows.link; link < J->rows.link + J->rows.count; link++) {
    const bool has_a = link->a >= range.begin && link->a < range.end,
               has_b = link->b >= range.begin && link->b < range.end;
    const int scratch = ScratchSlot(range.index);

    if (has_a || has_b) ListPush(&links, &(Link){link->row, has_a ? link->a : scratch, has_b ? link->b : scratch});
  }
  J->chunk_links[range.index] = links;
}

/* Each body gets its terms in the order of the rows, so the sums do not depend on the thread count. */
static PetscErrorCode SplitLinks(Jacobian *J)
{
  PetscFunctionBegin;
  J->chunks = ChunkCount(J->rows.count, GRAIN_ARITHMETIC);
  if (J->chunks > 1) ForChunks(J->bodies->total, J->chunks, SplitChunk, J);
  for (int c = 0; c < J->chunks; c++) PetscCall(ListCheck(&J->chunk_links[c].untyped));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Finds the spans of the bodies that have a row here or may have one on another rank, and of the ghosts. */
static PetscErrorCode FindBusyBodies(Jacobian *J)
{
  const Bodies *bodies = J->bodies;
  bool         *active_spans;

  PetscFunctionBegin;
  PetscCall(ListZeroed(&J->marks, bodies->total + 1, sizeof(bool), &active_spans));
  for (int r = 0; r < J->rows.count; r++)
    active_spans[J->rows.link[r].a + 1] = active_spans[J->rows.link[r].b + 1] = true;
  for (int k = 0; k < bodies->halo.sent.count; k++) active_spans[bodies->halo.sent.items[k].index + 1] = true;
  J->active_spans.count = 0;
  for (int i = 0; i < bodies->total; i++) {
    Span *last = J->active_spans.count ? (Span *)J->active_spans.items + J->active_spans.count - 1 : NULL;

    if (!active_spans[i + 1] && i < bodies->owned) continue;
    if (last && i - last->end <= MAX_SPAN_GAP) last->end = i + 1;
    else ListAppend(&J->active_spans, &(Span){i, i + 1}, sizeof(Span));
  }
  PetscCall(ListCheck(&J->active_spans));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReserveSlots(Jacobian *J)
{
  PetscFunctionBegin;
  if (J->slots && J->slot_capacity >= J->bodies->total) PetscFunctionReturn(PETSC_SUCCESS);
  J->slot_capacity = J->bodies->capacity;
  PetscCall(PetscFree(J->slot_memory));
  const size_t size = (size_t)(J->slot_capacity + SCRATCH_SLOTS + 1) * sizeof(SpatialVector);

  PetscCall(PetscMalloc(size, &J->slot_memory));
  AdviseLargePages(J->slot_memory, size);
  PetscCall(PetscMemzero(J->slot_memory, size));
  /* A slot fills exactly one cache line. */
  J->slots = (SpatialVector *)NextAligned(J->slot_memory, sizeof(SpatialVector)) + SCRATCH_SLOTS;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode JacobianAssemble(Jacobian *J, const Bodies *bodies, PetscInt local_unknowns)
{
  bool has_entries = J->rows.entries.count > 0;

  PetscFunctionBegin;
  J->bodies = bodies;
  PetscCall(AllreduceOr(J->comm, &has_entries));
  if (!J->D) {
    PetscCall(MatCreateShell(J->comm, local_unknowns, J->rows.count, PETSC_DETERMINE, PETSC_DETERMINE, J, &J->D));
    PetscCall(MatShellSetOperation(J->D, MATOP_MULT, (MatOperationFn)MatMult_Jacobian));
    PetscCall(MatShellSetOperation(J->D, MATOP_MULT_TRANSPOSE, (MatOperationFn)MatMultTranspose_Jacobian));
    PetscCall(MatShellSetOperation(J->D, MATOP_CONVERT, (MatOperationFn)MatConvert_Jacobian));
  }
  PetscCall(PetscObjectStateIncrease((PetscObject)J->D));
  PetscCall(MatDestroy(&J->sparse));
  if (has_entries) PetscCall(JacobianAssembleEntries(J, local_unknowns, &J->sparse));
  if (bodies) {
    PetscCall(ReserveSlots(J));
    PetscCall(FindBusyBodies(J));
    PetscCall(SplitLinks(J));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode JacobianDestroy(Jacobian *J)
{
  PetscFunctionBegin;
  PetscCall(RowsDestroy(&J->rows));
  PetscCall(MatDestroy(&J->D));
  PetscCall(MatDestroy(&J->sparse));
  PetscCall(PetscFree(J->slot_memory));
  for (int c = 0; c < MAX_CHUNKS; c++) ListFree(&J->chunk_links[c].untyped);
  ListFree(&J->active_spans);
  ListFree(&J->marks);
  PetscFunctionReturn(PETSC_SUCCESS);
}
