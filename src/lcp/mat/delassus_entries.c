/* The entries of D'WD for pair rows on one rank, straight from the rows of each body. Products of sparse matrices give
   the same at twenty times the cost. */
#include "lcp/mat/operators.h"

/* A row's column of D on one body. Each body's are in the order of the rows, and end with the row INT_MAX. */
typedef struct {
  double push[3], torque[3];
  int    row;
} BodyColumn;

static BodyColumn ColumnOf(const Rows *rows, int r, int side)
{
  BodyColumn column = {.row = r};

  Scale(side ? 1 : -1, rows->pair[r].n, column.push);
  Scale(side ? 1 : -1, rows->pair[r].torque[side], column.torque);
  return column;
}

static int BodyOf(const Rows *rows, int r, int side)
{
  return side ? rows->link[r].b : rows->link[r].a;
}

/* A wall or a fixed body couples no rows. */
static bool Moves(const Mobility blocks[], int body)
{
  const Mobility *m = body < 0 ? &(Mobility){0} : &blocks[body];

  return m->translation[0] + m->translation[1] + m->translation[2] + m->rotation[0] + m->rotation[1] + m->rotation[2] !=
         0;
}

/* Sets start[i] to the first column of body i, and returns a bound on the number of entries. */
static size_t ListColumns(const Jacobian *J, const Mobility blocks[], int start[], BodyColumn columns[])
{
  const Rows *rows = &J->rows;
  size_t      entries = (size_t)rows->count;

  for (int k = 0; k < 2 * rows->count; k++)
    if (Moves(blocks, BodyOf(rows, k / 2, k % 2))) start[BodyOf(rows, k / 2, k % 2)]++;
  for (int i = 0, end = 0; i < J->bodies->total; i++) {
    if (!start[i]) continue;
    entries += (size_t)start[i] * (size_t)start[i];
    start[i] = end += start[i] + 1;
    columns[end].row = INT_MAX;
  }
  for (int k = 2 * rows->count - 1; k >= 0; k--)
    if (Moves(blocks, BodyOf(rows, k / 2, k % 2)))
      columns[--start[BodyOf(rows, k / 2, k % 2)]] = ColumnOf(rows, k / 2, k % 2);
  return entries;
}

/* Merges the columns of a row's two bodies. Returns the number of its entries, of which one is on the diagonal. */
RELCP_CLONES
static int FillRow(const Rows *rows, int r, const Mobility blocks[], const int start[], const BodyColumn columns[],
                   PetscInt indices[], double values[])
{
  static const BodyColumn none = {.row = INT_MAX};
  const BodyColumn       *next[2] = {&none, &none};
  double                  move[2][3], turn[2][3];
  int                     count = 0;

  for (int side = 0; side < 2; side++) {
    const int        body = BodyOf(rows, r, side);
    const BodyColumn own = ColumnOf(rows, r, side);

    if (!Moves(blocks, body)) continue;
    MobilityApply(&blocks[body], own.push, own.torque, move[side], turn[side]);
    next[side] = columns + start[body];
  }
  while (next[0]->row != INT_MAX || next[1]->row != INT_MAX) {
    const int         side = next[1]->row < next[0]->row;
    const BodyColumn *other = next[side]++;
    const double      value = Dot(other->push, move[side]) + Dot(other->torque, turn[side]);

    if (count > 0 && indices[count - 1] == other->row) values[count - 1] += value;
    else indices[count] = other->row, values[count++] = value;
  }
  if (!count) indices[count] = r, values[count++] = 0;
  return count;
}

PetscErrorCode JacobianAssembleDelassus(const Jacobian *J, Mat W, List *memory, Mat *A)
{
  const int       count = J->rows.count;
  const Mobility *blocks;
  BodyColumn     *columns;
  PetscInt       *row_start, *indices;
  double         *values;
  int            *start, ranks;

  PetscFunctionBegin;
  *A = NULL;
  PetscCallMPI(MPI_Comm_size(J->comm, &ranks));
  PetscCall(MobilityGetBlocks(W, &blocks));
  if (ranks > 1 || !blocks || !J->bodies || J->sparse) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscCalloc1(J->bodies->total + 1, &start));
  PetscCall(PetscMalloc1(4 * (size_t)count + 1, &columns));
  const size_t entries = ListColumns(J, blocks, start, columns);

  PetscCheck(entries < (size_t)(INT_MAX - count), J->comm, PETSC_ERR_MEM,
             "The rows of an impact are coupled in %zu ways", entries);
  ListResize(memory, (int)entries + count + 1, sizeof(double) + sizeof(PetscInt));
  PetscCall(ListCheck(memory));
  values = memory->items, indices = (PetscInt *)(values + entries), row_start = indices + entries;
  row_start[0] = 0;
  for (int r = 0; r < count; r++)
    row_start[r + 1] =
        row_start[r] + FillRow(&J->rows, r, blocks, start, columns, indices + row_start[r], values + row_start[r]);
  PetscCall(MatCreateSeqAIJWithArrays(J->comm, count, count, row_start, indices, values, A));
  PetscCall(PetscFree(columns));
  PetscCall(PetscFree(start));
  PetscFunctionReturn(PETSC_SUCCESS);
}
