/* Recursive coordinate bisection, with all cuts of one depth found together by histograms. */
#include <relcp/private/bodies.h>

enum { BINS = 32, ROUNDS = 5 };

/* The ranks from `first` up to `end`, and the search for their cut. Groups are indexed by their first rank. */
typedef struct {
  int    end;
  double low, high; /* the interval that holds the cut */
} Group;

typedef struct {
  MPI_Comm   comm;
  Partition *partition;
  int        size, count, *group_of;
  const double (*x)[3];
  Group  *groups;
  double *table; /* BINS + 2 numbers for each group */
} Bisection;

static int Middle(int first, int end)
{
  return (first + end) / 2;
}

static double *Row(const Bisection *b, int group)
{
  return b->table + (size_t)group * (BINS + 2);
}

static bool Splits(const Bisection *b, int group)
{
  return b->groups[group].end > group + 1;
}

/* Each group is cut across the longest side of its bounding box. */
static PetscErrorCode ChooseAxes(Bisection *b)
{
  PetscFunctionBegin;
  for (int k = 0; k < b->size * (BINS + 2); k++) b->table[k] = -DBL_MAX;
  for (int i = 0; i < b->count; i++) {
    double *most = Row(b, b->group_of[i]);

    for (int k = 0; k < 3; k++) most[k] = Max(most[k], b->x[i][k]), most[3 + k] = Max(most[3 + k], -b->x[i][k]);
  }
  PetscCall(Reduce(b->comm, MPI_MAX, b->size * (BINS + 2), b->table));
  for (int g = 0; g < b->size; g = b->groups[g].end) {
    const double *most = Row(b, g);
    const bool    empty = most[0] == -DBL_MAX;
    int           axis = 0;

    if (!Splits(b, g)) continue;
    for (int k = 1; k < 3 && !empty; k++)
      if (most[k] + most[3 + k] > most[axis] + most[3 + axis]) axis = k;
    b->partition->axis[Middle(g, b->groups[g].end)] = axis;
    b->groups[g].low = empty ? 0 : -most[3 + axis];
    b->groups[g].high = empty ? 1 : nextafter(most[axis], INFINITY);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Narrows each interval to the bin that holds the cut, and puts the cut at the better edge of that bin. */
static PetscErrorCode NarrowCuts(Bisection *b)
{
  PetscFunctionBegin;
  PetscCall(PetscArrayzero(b->table, (size_t)b->size * (BINS + 2)));
  for (int i = 0; i < b->count; i++) {
    const int    g = b->group_of[i];
    const Group *group = &b->groups[g];

    if (!Splits(b, g)) continue;
    const double x = b->x[i][b->partition->axis[Middle(g, group->end)]];
    const int    bin = x < group->low     ? 0
                       : x >= group->high ? BINS + 1
                                          : 1 + (int)Min((x - group->low) / (group->high - group->low) * BINS, BINS - 1);

    Row(b, g)[bin]++;
  }
  PetscCall(Reduce(b->comm, MPI_SUM, b->size * (BINS + 2), b->table));
  for (int g = 0; g < b->size; g = b->groups[g].end) {
    Group        *group = &b->groups[g];
    const double *bins = Row(b, g), width = (group->high - group->low) / BINS;
    double        total = 0, below = bins[0];
    int           bin = 1;

    if (!Splits(b, g)) continue;
    for (int k = 0; k < BINS + 2; k++) total += bins[k];
    const double share = total * (Middle(g, group->end) - g) / (group->end - g);

    while (bin < BINS && below + bins[bin] <= share) below += bins[bin++];
    if (bin < BINS) group->high = group->low + bin * width;
    group->low += (bin - 1) * width;
    b->partition->cut[Middle(g, group->end)] = share - below <= bins[bin] / 2 ? group->low : group->high;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void SplitGroups(Bisection *b)
{
  for (int i = 0; i < b->count; i++) {
    const int g = b->group_of[i], middle = Middle(g, b->groups[g].end);

    if (Splits(b, g) && b->x[i][b->partition->axis[middle]] >= b->partition->cut[middle]) b->group_of[i] = middle;
  }
  for (int g = 0, end; g < b->size; g = end) {
    end = b->groups[g].end;
    if (!Splits(b, g)) continue;
    b->groups[Middle(g, end)].end = end;
    b->groups[g].end = Middle(g, end);
  }
}

/* Sorts the bodies down the tree of cuts, and makes the cuts on the way if asked. */
static PetscErrorCode Descend(Bisection *b, bool recut, double *imbalance)
{
  double most = 0, total = 0;

  PetscFunctionBegin;
  b->groups[0].end = b->size;
  PetscCall(PetscArrayzero(b->group_of, b->count));
  for (int widest = b->size; widest > 1; widest = (widest + 1) / 2) {
    if (recut) PetscCall(ChooseAxes(b));
    for (int round = 0; recut && round < ROUNDS; round++) PetscCall(NarrowCuts(b));
    SplitGroups(b);
  }
  PetscCall(PetscArrayzero(b->table, b->size));
  for (int i = 0; i < b->count; i++) b->table[b->group_of[i]]++;
  PetscCall(Reduce(b->comm, MPI_SUM, b->size, b->table));
  for (int r = 0; r < b->size; r++) most = Max(most, b->table[r]), total += b->table[r];
  *imbalance = total > 0 ? most * b->size / total : 1;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PartitionAssign(MPI_Comm comm, Partition *partition, int count, const double (*x)[3], int ranks[])
{
  Bisection b = {.comm = comm, .partition = partition, .count = count, .group_of = ranks, .x = x};
  double    imbalance = INFINITY;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(comm, &b.size));
  PetscCall(PetscCalloc2(b.size, &b.groups, (size_t)b.size * (BINS + 2), &b.table));
  if (partition->axis) PetscCall(Descend(&b, false, &imbalance));
  else PetscCall(PetscCalloc2(b.size, &partition->axis, b.size, &partition->cut));
  /* New cuts can move most of the bodies, so the old ones stay while they are nearly as good. */
  if (imbalance > 1.05 * Min(partition->imbalance, 1.2)) PetscCall(Descend(&b, true, &partition->imbalance));
  PetscCall(PetscFree2(b.groups, b.table));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PartitionDestroy(Partition *partition)
{
  PetscFunctionBegin;
  PetscCall(PetscFree2(partition->axis, partition->cut));
  PetscFunctionReturn(PETSC_SUCCESS);
}
