/* Assigns the fronts to threads, and lays out their memory. */
#include "cholesky/cholesky.h"
#include "sys/simd.h"

static const double min_threaded_flops = 2e6; /* a smaller factorisation does not pay for waking the threads */
static const double front_overhead = 4e3;     /* the fixed cost of a front, in flops */

/* Amdahl's law for a front that all threads share, whose pivot strips one thread factors alone. */
static const double serial_fraction = 0.3, parallel_fraction = 0.7;

/* Schedules with about 1 to MAX_SUBTREES subtrees per thread are compared. A subtree may exceed its even share by this
   factor, since the dissection's halves are not equal. */
enum { MAX_SUBTREES = 4 };
static const double subtree_slack = 1.2;

typedef struct {
  int    parent, depth;
  double work;   /* of its subtree */
  size_t update; /* the offset of its update matrix in its stack */
} Subtree;

/* Longest-processing-time scheduling: gives each subtree with at most `limit` work to the least loaded thread, largest
   first. All threads share the fronts above those. Returns the estimated time, in flops. */
static double AssignSubtrees(Cholesky *c, const Subtree subtrees[], int local, double limit)
{
  Front *fronts = c->fronts.items;
  double loads[MAX_CHUNKS] = {0}, shared_work = subtrees[c->fronts.count - 1].work, longest = 0;

  for (int f = 0; f < c->fronts.count; f++) fronts[f].thread = -1;
  for (;;) {
    int next = -1, idlest = 0;

    for (int f = 0; f < local; f++)
      if (fronts[f].thread < 0 && subtrees[f].work <= limit && (next < 0 || subtrees[f].work > subtrees[next].work))
        next = f;
    if (next < 0) break;
    for (int t = 1; t < c->threads; t++)
      if (loads[t] < loads[idlest]) idlest = t;
    longest = Max(longest, loads[idlest] += subtrees[next].work);
    shared_work -= subtrees[next].work;
    fronts[next].thread = idlest;
    for (int f = next - 1; f >= 0 && subtrees[f].parent <= next; f--) fronts[f].thread = idlest;
  }
  return longest + shared_work * (serial_fraction + parallel_fraction / c->threads);
}

static void ChooseThreads(Cholesky *c, const Subtree subtrees[])
{
  const int    local = c->dissection.parents.count;
  const double work = subtrees[local - 1].work;
  double       best = INFINITY, chosen = work;

  c->threads = work < min_threaded_flops ? 1 : ThreadsGet();
  for (int parts = 1; c->threads > 1 && parts <= MAX_SUBTREES; parts++) {
    const double limit = subtree_slack * work / (parts * c->threads), time = AssignSubtrees(c, subtrees, local, limit);

    if (time < best) best = time, chosen = limit;
  }
  AssignSubtrees(c, subtrees, local, chosen);
}

/* An update matrix lives until its parent is done. Each thread has two stacks, for even and for odd depths, so that a
   parent's never lies above its children's and none has to be moved. Sets the start of each stack, and returns their
   total size. */
static size_t StackUpdates(const Cholesky *c, Subtree subtrees[], size_t starts[MAX_CHUNKS + 1][2])
{
  const Front *fronts = c->fronts.items;
  size_t       tops[MAX_CHUNKS + 1][2] = {0}, peaks[MAX_CHUNKS + 1][2] = {0}, total = 0;

  for (int f = 0; f < c->fronts.count; f++) {
    const int stack = fronts[f].thread + 1, parity = subtrees[f].depth % 2;

    subtrees[f].update = tops[stack][parity];
    tops[stack][parity] += TriangleStrip(StripsOf(fronts[f].boundary));
    peaks[stack][parity] = PetscMax(peaks[stack][parity], tops[stack][parity]);
    for (int child = fronts[f].child; child >= 0; child = fronts[child].sibling)
      if (fronts[child].thread == fronts[f].thread)
        tops[stack][!parity] = PetscMin(tops[stack][!parity], subtrees[child].update);
  }
  for (int k = 0; k < 2 * (c->threads + 1); k++) starts[k / 2][k % 2] = total, total += peaks[k / 2][k % 2];
  return total;
}

PetscErrorCode CholeskyAllocate(Cholesky *c)
{
  Front   *fronts = c->fronts.items;
  Subtree *subtrees;
  size_t   starts[MAX_CHUNKS + 1][2], size = 0;

  PetscFunctionBegin;
  PetscCall(PetscCalloc1(c->fronts.count, &subtrees));
  for (int f = 0; f < c->fronts.count; f++) {
    subtrees[f].work = front_overhead + FrontFlops(&fronts[f]);
    for (int child = fronts[f].child; child >= 0; child = fronts[child].sibling)
      subtrees[child].parent = f, subtrees[f].work += subtrees[child].work;
    size += PanelSize(&fronts[f].panel) + (size_t)STRIP * (size_t)fronts[f].panel.strips;
  }
  for (int f = c->fronts.count - 2; f >= 0; f--) subtrees[f].depth = subtrees[subtrees[f].parent].depth + 1;
  ChooseThreads(c, subtrees);
  const size_t stacks = StackUpdates(c, subtrees, starts);

  if (size + stacks + CACHE_LINE > c->capacity) {
    PetscCall(PetscFree(c->memory));
    /* With an eighth to spare, so that a slowly growing factor is not reallocated each time. */
    c->capacity = (size + stacks) / 8 * 9 + 2 * (size_t)CACHE_LINE;
    PetscCall(PetscMalloc1(c->capacity, &c->memory));
    AdviseLargePages(c->memory, sizeof(double) * c->capacity);
  }
  double *first = NextAligned(c->memory, CACHE_LINE), *next = first + stacks;

  for (int f = 0; f < c->fronts.count; f++) {
    fronts[f].update = first + starts[fronts[f].thread + 1][subtrees[f].depth % 2] + subtrees[f].update;
    fronts[f].panel.values = next;
    next += PanelSize(&fronts[f].panel);
  }
  for (int f = 0; f < c->fronts.count; f++)
    fronts[f].vector = next, next += (size_t)STRIP * (size_t)fronts[f].panel.strips;
  PetscCall(PetscFree(subtrees));
  PetscFunctionReturn(PETSC_SUCCESS);
}
