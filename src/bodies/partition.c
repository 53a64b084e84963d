/* Recursive coordinate bisection, with all cuts of one depth found together by histograms. */
#include "bodies/bodies.h"

/* Each round costs one reduction, and narrows a cut by a factor of BINS: in all to 3e-8 of its group's extent. */
enum { BINS = 32, ROUNDS = 5 };

/* New cuts can move most of the bodies, so the old ones stay until the imbalance has grown by this factor since they
   were made. Cuts that were worse than the second number from the start are judged as if they had reached it. */
static const double recut_factor = 1.05, max_accepted_imbalance = 1.2;

/* A weight below this is not worth the reductions that new cuts take. */
static const double least_excess = 16;

/* What a migration and a new neighbour list cost: this share of a rank's weight, and this much for their messages. */
static const double migration_share = 0.5, migration_overhead = 200;

/* If the number of bodies has changed by this factor since they were weighed, the weights say little. */
static const double max_count_change = 1.25;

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
  const double *weights; /* NULL if each is 1 */
  Group        *groups;
  double       *table; /* BINS + 2 numbers for each group */
} Bisection;

static int Middle(int first, int end)
{
  return (first + end) / 2;
}

static double *Row(const Bisection *b, int group)
{
  return b->table + (size_t)group * (BINS + 2);
}

static double WeightOf(const Bisection *b, int i)
{
  return b->weights ? b->weights[i] : 1;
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

    Row(b, g)[bin] += WeightOf(b, i);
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
static PetscErrorCode Descend(Bisection *b, bool recut)
{
  PetscFunctionBegin;
  b->groups[0].end = b->size;
  PetscCall(PetscArrayzero(b->group_of, b->count));
  for (int widest = b->size; widest > 1; widest = (widest + 1) / 2) {
    if (recut) PetscCall(ChooseAxes(b));
    for (int round = 0; recut && round < ROUNDS; round++) PetscCall(NarrowCuts(b));
    SplitGroups(b);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  double bodies, mean;
  double by_cuts, held; /* the weight of the fullest rank: after a migration, and now */
} Load;

static PetscErrorCode MeasureLoad(const Bisection *b, Load *load)
{
  double *by_cuts = b->table, *held = by_cuts + b->size, *bodies = held + b->size;
  int     rank;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(b->comm, &rank));
  PetscCall(PetscArrayzero(b->table, 2 * b->size));
  for (int i = 0; i < b->count; i++) by_cuts[b->group_of[i]] += WeightOf(b, i), held[rank] += WeightOf(b, i);
  *bodies = b->count;
  PetscCall(Reduce(b->comm, MPI_SUM, 2 * b->size + 1, b->table));
  *load = (Load){.bodies = *bodies};
  for (int r = 0; r < b->size; r++) {
    load->mean += held[r] / b->size;
    load->by_cuts = Max(load->by_cuts, by_cuts[r]), load->held = Max(load->held, held[r]);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Recut(Bisection *b, Load *load)
{
  PetscFunctionBegin;
  PetscCall(Descend(b, true));
  PetscCall(MeasureLoad(b, load));
  b->partition->balance.imbalance = load->mean > 0 ? load->by_cuts / load->mean : 1;
  b->partition->balance.bodies = load->bodies;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PartitionAssign(MPI_Comm comm, Partition *partition, int count, const double (*x)[3], int ranks[])
{
  Bisection b = {.comm = comm, .partition = partition, .count = count, .group_of = ranks, .x = x};
  Balance  *balance = &partition->balance;
  double    bodies = count;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(comm, &b.size));
  PetscCall(PetscCalloc2(b.size, &b.groups, (size_t)b.size * (BINS + 2), &b.table));
  PetscCall(Reduce(comm, MPI_SUM, 1, &bodies));
  const bool weighed =
      partition->axis && Max(bodies, balance->bodies) <= max_count_change * Min(bodies, balance->bodies);

  if (!partition->axis) PetscCall(PetscCalloc2(b.size, &partition->axis, b.size, &partition->cut));
  PetscCall(weighed ? Descend(&b, false) : Recut(&b, &(Load){0}));
  balance->waste = 0, balance->due = false;
  PetscCall(PetscFree2(b.groups, b.table));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PartitionBalance(MPI_Comm comm, Partition *partition, int count, const double (*x)[3],
                                const double weights[])
{
  Bisection b = {.comm = comm, .partition = partition, .count = count, .x = x, .weights = weights};
  Balance  *balance = &partition->balance;
  Load      load;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(comm, &b.size));
  PetscCall(PetscCalloc3(b.size, &b.groups, (size_t)b.size * (BINS + 2), &b.table, count + 1, &b.group_of));
  PetscCall(Descend(&b, false));
  PetscCall(MeasureLoad(&b, &load));
  if (load.by_cuts > recut_factor * Min(balance->imbalance, max_accepted_imbalance) * load.mean + least_excess)
    PetscCall(Recut(&b, &load));
  balance->bodies = load.bodies;
  balance->waste = Max(0, balance->waste + load.held - recut_factor * load.by_cuts);
  balance->due = balance->waste > migration_share * load.mean + migration_overhead;
  PetscCall(PetscFree3(b.groups, b.table, b.group_of));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PartitionDestroy(Partition *partition)
{
  PetscFunctionBegin;
  PetscCall(PetscFree2(partition->axis, partition->cut));
  partition->balance = (Balance){0};
  PetscFunctionReturn(PETSC_SUCCESS);
}
