#include "impact/clusters.h"

/* Off-diagonal entries below this are rounding errors, and couple nothing. */
static const double min_coupling = 1e-14;

/* Sets clusters->start, and appends the global index of each neighbour. */
static PetscErrorCode ReadPattern(Mat A, Clusters *c, List *columns)
{
  PetscFunctionBegin;
  PetscCall(PetscCalloc1(c->rows + 1, &c->start));
  for (int r = 0; r < c->rows; r++) {
    const PetscInt *indices;
    const double   *values;
    PetscInt        length;

    PetscCall(MatGetRow(A, c->first + r, &length, &indices, &values));
    int end = columns->count;

    ListResize(columns, end + (int)length, sizeof(PetscInt));
    PetscCall(ListCheck(columns));
    for (PetscInt k = 0; k < length; k++) {
      ((PetscInt *)columns->items)[end] = indices[k];
      end += indices[k] != c->first + r && fabs(values[k]) > min_coupling;
    }
    columns->count = end;
    PetscCall(MatRestoreRow(A, c->first + r, &length, &indices, &values));
    c->start[r + 1] = columns->count;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FindNeighbours(Mat A, Clusters *c)
{
  List     list = {0};
  PetscInt ghosts = 0, place;

  PetscFunctionBegin;
  PetscCall(ReadPattern(A, c, &list));
  const PetscInt *columns = list.items;

  PetscCall(PetscMalloc1(list.count + 1, &c->neighbour));
  PetscCall(PetscMalloc1(list.count + 1, &c->ghost_index));
  for (int k = 0; k < list.count; k++)
    if (columns[k] < c->first || columns[k] >= c->first + c->rows) c->ghost_index[ghosts++] = columns[k];
  PetscCall(PetscSortRemoveDupsInt(&ghosts, c->ghost_index));
  c->ghosts = (int)ghosts;
  for (int k = 0; k < list.count; k++) {
    place = -1;
    if (ghosts) PetscCall(PetscFindInt(columns[k], ghosts, c->ghost_index, &place));
    c->neighbour[k] = (int)(place >= 0 ? c->rows + place : columns[k] - c->first);
  }
  ListFree(&list);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateSF(Mat A, PetscInt count, PetscInt rows[], PetscSF *sf)
{
  PetscLayout layout;

  PetscFunctionBegin;
  PetscCall(MatGetLayouts(A, &layout, NULL));
  PetscCall(PetscSFCreate(PetscObjectComm((PetscObject)A), sf));
  PetscCall(PetscSFSetGraphLayout(*sf, layout, count, NULL, PETSC_COPY_VALUES, rows));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static int Root(int parent[], int r)
{
  while (parent[r] != r) r = parent[r] = parent[parent[r]];
  return r;
}

/* Numbers the connected components of this rank's rows, by union-find. */
static PetscErrorCode JoinOwnRows(Clusters *c)
{
  int *parent;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(c->rows + 1, &parent));
  for (int r = 0; r < c->rows; r++) parent[r] = r;
  for (int r = 0; r < c->rows; r++)
    for (int k = c->start[r]; k < c->start[r + 1]; k++) {
      if (c->neighbour[k] >= c->rows || parent[c->neighbour[k]] == parent[r]) continue;
      const int a = Root(parent, r), b = Root(parent, c->neighbour[k]);

      parent[PetscMax(a, b)] = PetscMin(a, b);
    }
  for (int r = 0; r < c->rows; r++) c->of[r] = parent[r] == r ? c->count++ : c->of[Root(parent, r)];
  PetscCall(PetscFree(parent));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void KeepLowerKeys(void *in, void *inout, int *count, PETSC_UNUSED MPI_Datatype *type)
{
  const OrderKey *other = in;
  OrderKey       *lowest = inout;

  for (int k = 0; k < *count; k++)
    if (KeyPrecedes(&other[k], &lowest[k])) lowest[k] = other[k];
}

/* Label propagation across ranks: each local part takes the lowest row index of its neighbours, until none changes. */
static PetscErrorCode JoinRanks(Mat A, Clusters *c)
{
  PetscInt *leader;
  double   *label;

  PetscFunctionBegin;
  PetscCall(CreateSF(A, c->ghosts, c->ghost_index, &c->to_ghosts));
  PetscCall(PetscCalloc2(c->count + 1, &leader, c->rows + c->ghosts + 1, &label));
  for (int r = c->rows - 1; r >= 0; r--) leader[c->of[r]] = c->first + r;
  for (bool changed = true; changed;) {
    for (int r = 0; r < c->rows; r++) label[r] = (double)leader[c->of[r]];
    PetscCall(ClustersShare(c, label));
    changed = false;
    for (int r = 0; r < c->rows; r++)
      for (int k = c->start[r]; k < c->start[r + 1]; k++)
        if (label[c->neighbour[k]] < (double)leader[c->of[r]])
          leader[c->of[r]] = (PetscInt)label[c->neighbour[k]], changed = true;
    PetscCall(AllreduceOr(c->comm, &changed));
  }
  PetscCall(CreateSF(A, c->count, leader, &c->to_leaders));
  PetscCall(PetscFree2(leader, label));
  PetscCallMPI(MPI_Type_contiguous(KEY_PARTS, MPIU_INT64, &c->key_type));
  PetscCallMPI(MPI_Type_commit(&c->key_type));
  PetscCallMPI(MPI_Op_create(KeepLowerKeys, true, &c->key_min));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ClustersFind(Mat A, Clusters *c)
{
  PetscInt end;
  int      size;

  PetscFunctionBegin;
  *c = (Clusters){.comm = PetscObjectComm((PetscObject)A)};
  PetscCall(MatGetOwnershipRange(A, &c->first, &end));
  c->rows = (int)(end - c->first);
  PetscCall(PetscCalloc3(c->rows + 1, &c->of, c->rows + 1, &c->parts, c->rows + 1, &c->totals));
  PetscCall(FindNeighbours(A, c));
  PetscCall(JoinOwnRows(c));
  PetscCallMPI(MPI_Comm_size(c->comm, &size));
  if (size > 1) PetscCall(JoinRanks(A, c));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ClustersDestroy(Clusters *c)
{
  PetscFunctionBegin;
  PetscCall(PetscFree(c->start));
  PetscCall(PetscFree(c->neighbour));
  PetscCall(PetscFree(c->ghost_index));
  PetscCall(PetscFree3(c->of, c->parts, c->totals));
  if (!c->to_leaders) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscSFDestroy(&c->to_ghosts));
  PetscCall(PetscSFDestroy(&c->to_leaders));
  PetscCallMPI(MPI_Type_free(&c->key_type));
  PetscCallMPI(MPI_Op_free(&c->key_min));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ClustersReduce(const Clusters *c, MPI_Op op, double values[])
{
  const bool   sums = op == MPI_SUM, largest = op == MPI_MAX;
  const double identity = sums ? 0 : largest ? -INFINITY : INFINITY;

  PetscFunctionBegin;
  for (int k = 0; k < c->count; k++) c->parts[k] = identity;
  for (int r = 0; r < c->rows; r++) {
    double *part = &c->parts[c->of[r]];

    *part = sums ? *part + values[r] : largest ? Max(*part, values[r]) : Min(*part, values[r]);
  }
  if (c->to_leaders) {
    for (int r = 0; r < c->rows; r++) c->totals[r] = identity;
    PetscCall(PetscSFReduceBegin(c->to_leaders, MPIU_REAL, c->parts, c->totals, op));
    PetscCall(PetscSFReduceEnd(c->to_leaders, MPIU_REAL, c->parts, c->totals, op));
    PetscCall(PetscSFBcastBegin(c->to_leaders, MPIU_REAL, c->totals, c->parts, MPI_REPLACE));
    PetscCall(PetscSFBcastEnd(c->to_leaders, MPIU_REAL, c->totals, c->parts, MPI_REPLACE));
  }
  for (int r = 0; r < c->rows; r++) values[r] = c->parts[c->of[r]];
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ClustersShare(const Clusters *c, double values[])
{
  PetscFunctionBegin;
  if (!c->to_ghosts) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscSFBcastBegin(c->to_ghosts, MPIU_REAL, values, values + c->rows, MPI_REPLACE));
  PetscCall(PetscSFBcastEnd(c->to_ghosts, MPIU_REAL, values, values + c->rows, MPI_REPLACE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ClustersMinKeys(const Clusters *c, OrderKey keys[])
{
  OrderKey *parts, *totals;

  PetscFunctionBegin;
  PetscCall(PetscMalloc2(c->count + 1, &parts, c->rows + 1, &totals));
  for (int k = 0; k < c->count; k++) parts[k] = last_key;
  for (int r = 0; r < c->rows; r++)
    if (KeyPrecedes(&keys[r], &parts[c->of[r]])) parts[c->of[r]] = keys[r];
  if (c->to_leaders) {
    for (int r = 0; r < c->rows; r++) totals[r] = last_key;
    PetscCall(PetscSFReduceBegin(c->to_leaders, c->key_type, parts, totals, c->key_min));
    PetscCall(PetscSFReduceEnd(c->to_leaders, c->key_type, parts, totals, c->key_min));
    PetscCall(PetscSFBcastBegin(c->to_leaders, c->key_type, totals, parts, MPI_REPLACE));
    PetscCall(PetscSFBcastEnd(c->to_leaders, c->key_type, totals, parts, MPI_REPLACE));
  }
  for (int r = 0; r < c->rows; r++) keys[r] = parts[c->of[r]];
  PetscCall(PetscFree2(parts, totals));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ClustersShareKeys(const Clusters *c, OrderKey keys[])
{
  PetscFunctionBegin;
  if (!c->to_ghosts) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscSFBcastBegin(c->to_ghosts, c->key_type, keys, keys + c->rows, MPI_REPLACE));
  PetscCall(PetscSFBcastEnd(c->to_ghosts, c->key_type, keys, keys + c->rows, MPI_REPLACE));
  PetscFunctionReturn(PETSC_SUCCESS);
}
