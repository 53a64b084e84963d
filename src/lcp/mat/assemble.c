/* The entries of D: as AIJ matrices, and as the diagonal of D'WD. */
#include "lcp/mat/operators.h"

/* `starts` holds the first global unknown of each body, or is NULL to leave the pair rows out. */
static PetscErrorCode AssembleRows(const Jacobian *J, PetscInt unknowns, const PetscInt starts[], Mat *transpose)
{
  const Rows     *rows = &J->rows;
  const RowEntry *entries = rows->entries.items;
  PetscInt       *diagonal_counts, *off_diagonal_counts, first;

  PetscFunctionBegin;
  PetscCall(PetscCalloc2(rows->count + 1, &diagonal_counts, rows->count + 1, &off_diagonal_counts));
  for (int e = 0; e < rows->entries.count; e++) diagonal_counts[entries[e].row]++;
  for (int r = 0; r < rows->count; r++) {
    const PetscInt length = diagonal_counts[r] + (starts ? 2 * MOTION : 0);

    diagonal_counts[r] = PetscMin(length, unknowns);
    off_diagonal_counts[r] = PetscMin(length, rows->unknowns - unknowns);
  }
  PetscCall(MatCreateAIJ(J->comm, rows->count, unknowns, PETSC_DETERMINE, PETSC_DETERMINE, 0, diagonal_counts, 0,
                         off_diagonal_counts, transpose));
  PetscCall(PetscFree2(diagonal_counts, off_diagonal_counts));
  PetscCall(MatGetOwnershipRange(*transpose, &first, NULL));
  for (int e = 0; e < rows->entries.count; e++)
    PetscCall(MatSetValue(*transpose, first + entries[e].row, entries[e].column, entries[e].value, ADD_VALUES));
  for (int r = 0; starts && r < rows->count; r++) {
    for (int side = 0; side < 2; side++) {
      const int      body = side ? rows->link[r].b : rows->link[r].a;
      const PetscInt row = first + r;
      PetscInt       columns[MOTION];
      double         values[MOTION];

      if (body < 0) continue;
      for (int k = 0; k < MOTION; k++) columns[k] = starts[body] + k;
      Scale(side ? 1 : -1, rows->pair[r].n, values);
      Scale(side ? 1 : -1, rows->pair[r].torque[side], values + 3);
      PetscCall(MatSetValues(*transpose, 1, &row, MOTION, columns, values, ADD_VALUES));
    }
  }
  PetscCall(MatAssemblyBegin(*transpose, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(*transpose, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode JacobianAssembleEntries(const Jacobian *J, PetscInt local_unknowns, Mat *transpose)
{
  PetscFunctionBegin;
  PetscCall(AssembleRows(J, local_unknowns, NULL, transpose));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode JacobianAssembleTranspose(const Jacobian *J, Mat *transpose)
{
  PetscInt first, end, *starts = NULL;

  PetscFunctionBegin;
  PetscCall(MatGetOwnershipRange(J->D, &first, &end));
  if (J->bodies) {
    PetscCall(PetscMalloc1(J->bodies->total + 1, &starts));
    for (int i = 0; i < J->bodies->owned; i++) starts[i] = first + MOTION * i;
    PetscCall(HaloBroadcast(J->bodies, HALO_INDEX, starts));
  }
  PetscCall(AssembleRows(J, end - first, starts, transpose));
  PetscCall(PetscFree(starts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode JacobianShareMobility(const Jacobian *J, Mat W, const Mobility **blocks, Mobility **copy)
{
  Mat local;

  PetscFunctionBegin;
  *copy = NULL;
  PetscCall(PetscObjectQuery((PetscObject)W, MOBILITY_BLOCKS, (PetscObject *)&local));
  PetscCall(MobilityGetBlocks(local ? local : W, blocks));
  PetscCheck(*blocks, J->comm, PETSC_ERR_SUP, "Contact rows need the block-diagonal mobility");
  if (!J->bodies->halo.sf) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscMalloc1(J->bodies->total + 1, copy));
  PetscCall(PetscArraycpy(*copy, *blocks, J->bodies->owned));
  PetscCall(HaloBroadcast(J->bodies, HALO_MOBILITY, *copy));
  *blocks = *copy;
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  const Rows     *rows;
  const Mobility *blocks;
  double         *values;
} Diagonal;

RELCP_CLONES
static void DiagonalChunk(Chunk chunk, void *context)
{
  const Diagonal *d = context;

  for (int r = chunk.begin; r < chunk.end; r++)
    d->values[r] += PairRowMobility(d->blocks, d->rows->link[r], &d->rows->pair[r]);
}

static PetscErrorCode AddPairDiagonal(const Jacobian *J, Mat W, Vec diagonal)
{
  Diagonal  d = {.rows = &J->rows};
  Mobility *copy;

  PetscFunctionBegin;
  PetscCall(JacobianShareMobility(J, W, &d.blocks, &copy));
  PetscCall(VecGetArray(diagonal, &d.values));
  ForChunks(J->rows.count, ChunkCount(J->rows.count, GRAIN_ARITHMETIC), DiagonalChunk, &d);
  PetscCall(VecRestoreArray(diagonal, &d.values));
  PetscCall(PetscFree(copy));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Uses only the diagonal of W, or the identity if W cannot give that. */
static PetscErrorCode SparseDiagonal(const Jacobian *J, Mat W, Vec diagonal)
{
  Mat       squares;
  Vec       mobility;
  PetscBool has_diagonal;
  PetscInt  unknowns;
  Jacobian  squared = {.comm = J->comm, .rows = J->rows};
  RowEntry *entries;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(J->rows.entries.count + 1, &entries));
  for (int e = 0; e < J->rows.entries.count; e++) {
    entries[e] = J->rows.entries.items[e];
    entries[e].value *= entries[e].value;
  }
  squared.rows.entries.items = entries;
  PetscCall(MatGetLocalSize(W, &unknowns, NULL));
  PetscCall(JacobianAssembleEntries(&squared, unknowns, &squares));
  PetscCall(MatCreateVecs(W, NULL, &mobility));
  PetscCall(MatHasOperation(W, MATOP_GET_DIAGONAL, &has_diagonal));
  if (has_diagonal) PetscCall(MatGetDiagonal(W, mobility));
  else PetscCall(VecSet(mobility, 1));
  PetscCall(MatMult(squares, mobility, diagonal));
  PetscCall(VecDestroy(&mobility));
  PetscCall(MatDestroy(&squares));
  PetscCall(PetscFree(entries));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode JacobianDiagonal(const Jacobian *J, Mat W, Vec diagonal)
{
  PetscFunctionBegin;
  if (J->sparse) PetscCall(SparseDiagonal(J, W, diagonal));
  else PetscCall(VecSet(diagonal, 0));
  if (J->bodies) PetscCall(AddPairDiagonal(J, W, diagonal));
  PetscFunctionReturn(PETSC_SUCCESS);
}
