#include "lcp/mat/rows.h"

/* The arrays grow by a quarter, and by this many rows so that a small problem seldom reallocates. */
enum { SPARE_ROWS = 16 };

void RowsClear(Rows *rows, PetscInt unknowns)
{
  rows->count = rows->entries.count = rows->transferred = 0;
  rows->unknowns = unknowns;
  rows->changed = false;
  rows->epoch++;
}

PetscErrorCode RowsDestroy(Rows *rows)
{
  PetscFunctionBegin;
  PetscCall(PetscFree(rows->pair));
  PetscCall(PetscFree(rows->link));
  PetscCall(PetscFree(rows->offset));
  PetscCall(PetscFree(rows->force));
  PetscCall(PetscFree(rows->compliance));
  PetscCall(PetscFree(rows->friction));
  PetscCall(PetscFree(rows->limit));
  PetscCall(PetscFree(rows->coulomb));
  PetscCall(PetscFree(rows->disabled));
  PetscCall(PetscFree(rows->kind));
  PetscCall(PetscFree(rows->parallel_row));
  PetscCall(PetscFree(rows->transfer));
  ListFree(&rows->entries.untyped);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Reserve(Rows *rows, int capacity)
{
  PetscFunctionBegin;
  PetscCall(Resize(&rows->pair, sizeof(PairRow), rows->count, capacity + 1));
  PetscCall(Resize(&rows->link, sizeof(Link), rows->count, capacity));
  PetscCall(Resize(&rows->offset, sizeof(double), rows->count, capacity));
  PetscCall(Resize(&rows->force, sizeof(double), rows->count, capacity));
  PetscCall(Resize(&rows->compliance, sizeof(double), rows->count, capacity));
  PetscCall(Resize(&rows->friction, sizeof(double), rows->count, capacity));
  PetscCall(Resize(&rows->limit, sizeof(double), rows->count, capacity));
  PetscCall(Resize(&rows->coulomb, sizeof(bool), rows->count, capacity));
  PetscCall(Resize(&rows->disabled, sizeof(bool), rows->count, capacity));
  PetscCall(Resize(&rows->kind, sizeof(ReLCPBlockKind), rows->count, capacity));
  PetscCall(Resize(&rows->parallel_row, sizeof(int), rows->count, capacity));
  PetscCall(Resize(&rows->transfer, sizeof(ForceTransfer), rows->count, capacity));
  rows->capacity = capacity;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void ClearChunk(Chunk chunk, void *context)
{
  const Rows rows = *(const Rows *)context;

  for (int r = rows.count + chunk.begin; r < rows.count + chunk.end; r++) {
    rows.pair[r] = (PairRow){0};
    rows.link[r] = (Link){r, -1, -1};
    rows.offset[r] = rows.force[r] = rows.compliance[r] = rows.limit[r] = 0;
    rows.friction[r] = -1;
    rows.coulomb[r] = rows.disabled[r] = false;
    rows.kind[r] = RELCP_BLOCK_UNILATERAL;
    rows.parallel_row[r] = rows.transfer[r].from = -1;
  }
}

PetscErrorCode RowsGrow(Rows *rows, int count, int *first)
{
  const int total = rows->count + count;

  PetscFunctionBegin;
  if (total > rows->capacity || !rows->pair) PetscCall(Reserve(rows, total + total / 4 + SPARE_ROWS));
  ForChunks(count, ChunkCount(count, GRAIN_ARITHMETIC), ClearChunk, rows);
  rows->pair[total] = (PairRow){0};
  *first = rows->count;
  rows->count = total;
  rows->changed = rows->changed || count > 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}
