#include <relcp/private/clusters.h>

/* Smaller entries are what rounding leaves of a zero. */
static const double least_coupling = 1e-14;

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
    for (PetscInt k = 0; k < length; k++)
      if (indices[k] != c->first + r && fabs(values[k]) > least_coupling)
        ListAppend(columns, &indices[k], sizeof(PetscInt));
    PetscCall(MatRestoreRow(A, c->first + r, &length, &indices, &values));
    c->start[r + 1] = columns->count;
  }
  PetscCall(ListCheck(columns));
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
    PetscCall(PetscFindInt(columns[k], ghosts, c->ghost_index, &place));
    c->neighbour[k] = (int)(place >= 0 ? c->rows + place : columns[k] - c->first);
  }
  ListFree(&list);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Connect(Mat A, PetscInt count, PetscInt rows[], PetscSF *sf)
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

/* Numbers the clusters that this rank's rows form by themselves. */
static PetscErrorCode JoinOwnRows(Clusters *c)
{
  int *parent;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(c->rows + 1, &parent));
  for (int r = 0; r < c->rows; r++) parent[r] = r;
  for (int r = 0; r < c->rows; r++)
    for (int k = c->start[r]; k < c->start[r + 1]; k++) {
      if (c->neighbour[k] >= c->rows) continue;
      const int a = Root(parent, r), b = Root(parent, c->neighbour[k]);

      parent[PetscMax(a, b)] = PetscMin(a, b);
    }
  for (int r = 0; r < c->rows; r++) c->of[r] = parent[r] == r ? c->count++ : c->of[Root(parent, r)];
  PetscCall(PetscFree(parent));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Each part of a cluster takes the lowest row index that it sees, until none changes. */
static PetscErrorCode JoinRanks(Mat A, Clusters *c)
{
  PetscInt *leader;
  double   *seen;

  PetscFunctionBegin;
  PetscCall(Connect(A, c->ghosts, c->ghost_index, &c->to_ghosts));
  PetscCall(PetscCalloc2(c->count + 1, &leader, c->rows + c->ghosts + 1, &seen));
  for (int r = c->rows - 1; r >= 0; r--) leader[c->of[r]] = c->first + r;
  for (bool changed = true; changed;) {
    for (int r = 0; r < c->rows; r++) seen[r] = (double)leader[c->of[r]];
    PetscCall(ClustersShare(c, seen));
    changed = false;
    for (int r = 0; r < c->rows; r++)
      for (int k = c->start[r]; k < c->start[r + 1]; k++)
        if (seen[c->neighbour[k]] < (double)leader[c->of[r]])
          leader[c->of[r]] = (PetscInt)seen[c->neighbour[k]], changed = true;
    PetscCall(Anywhere(c->comm, &changed));
  }
  PetscCall(Connect(A, c->count, leader, &c->to_leaders));
  PetscCall(PetscFree2(leader, seen));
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
  PetscCall(PetscCalloc3(c->rows + 1, &c->of, c->rows + 1, &c->parts, c->rows + 1, &c->wholes));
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
  PetscCall(PetscFree3(c->of, c->parts, c->wholes));
  PetscCall(PetscSFDestroy(&c->to_ghosts));
  PetscCall(PetscSFDestroy(&c->to_leaders));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ClustersReduce(const Clusters *c, MPI_Op op, double values[])
{
  const bool   sums = op == MPI_SUM, largest = op == MPI_MAX;
  const double neutral = sums ? 0 : largest ? -INFINITY : INFINITY;

  PetscFunctionBegin;
  for (int k = 0; k < c->count; k++) c->parts[k] = neutral;
  for (int r = 0; r < c->rows; r++) {
    double *part = &c->parts[c->of[r]];

    *part = sums ? *part + values[r] : largest ? Max(*part, values[r]) : Min(*part, values[r]);
  }
  if (c->to_leaders) {
    for (int r = 0; r < c->rows; r++) c->wholes[r] = neutral;
    PetscCall(PetscSFReduceBegin(c->to_leaders, MPIU_REAL, c->parts, c->wholes, op));
    PetscCall(PetscSFReduceEnd(c->to_leaders, MPIU_REAL, c->parts, c->wholes, op));
    PetscCall(PetscSFBcastBegin(c->to_leaders, MPIU_REAL, c->wholes, c->parts, MPI_REPLACE));
    PetscCall(PetscSFBcastEnd(c->to_leaders, MPIU_REAL, c->wholes, c->parts, MPI_REPLACE));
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
