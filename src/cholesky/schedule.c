/* Which thread works on each front, and where its numbers are kept. */
#include <relcp/private/cholesky.h>

static const double least_threaded = 2e6; /* flops */
static const double overhead = 4e3;       /* of a front, in flops */

typedef struct {
  int    parent, depth;
  double work; /* of its subtree */
  size_t triangle;
} Branch;

/* Gives each subtree of at most `limit` to the thread with the least work, largest first. The fronts above them are for
   all threads together. Returns the time that this would take. */
static double Deal(Cholesky *c, const Branch branches[], int local, double limit)
{
  Front *fronts = c->fronts.items;
  double loads[MAX_CHUNKS] = {0}, together = branches[c->fronts.count - 1].work, longest = 0;

  for (int f = 0; f < c->fronts.count; f++) fronts[f].thread = -1;
  for (;;) {
    int next = -1, idlest = 0;

    for (int f = 0; f < local; f++)
      if (fronts[f].thread < 0 && branches[f].work <= limit && (next < 0 || branches[f].work > branches[next].work))
        next = f;
    if (next < 0) break;
    for (int t = 1; t < c->threads; t++)
      if (loads[t] < loads[idlest]) idlest = t;
    longest = Max(longest, loads[idlest] += branches[next].work);
    together -= branches[next].work;
    fronts[next].thread = idlest;
    for (int f = next - 1; f >= 0 && branches[f].parent <= next; f--) fronts[f].thread = idlest;
  }
  return longest + together * (0.3 + 0.7 / c->threads);
}

static void ChooseThreads(Cholesky *c, const Branch branches[])
{
  const int    local = c->dissection.parents.count;
  const double work = branches[local - 1].work;
  double       best = INFINITY, chosen = work;

  c->threads = work < least_threaded ? 1 : ThreadsGet();
  for (int parts = 1; c->threads > 1 && parts <= 4; parts++) {
    const double limit = 1.2 * work / (parts * c->threads), time = Deal(c, branches, local, limit);

    if (time < best) best = time, chosen = limit;
  }
  Deal(c, branches, local, chosen);
}

/* A triangle lives until its parent is done. Parents and children take turns between two stacks of their thread, so
   that none has to be moved. Sets the start of each stack, and returns the size of all. */
static size_t StackTriangles(const Cholesky *c, Branch branches[], size_t starts[MAX_CHUNKS + 1][2])
{
  const Front *fronts = c->fronts.items;
  size_t       tops[MAX_CHUNKS + 1][2] = {0}, peaks[MAX_CHUNKS + 1][2] = {0}, total = 0;

  for (int f = 0; f < c->fronts.count; f++) {
    const int stack = fronts[f].thread + 1, turn = branches[f].depth % 2;

    branches[f].triangle = tops[stack][turn];
    tops[stack][turn] += TriangleStrip(StripsOf(fronts[f].boundary));
    peaks[stack][turn] = PetscMax(peaks[stack][turn], tops[stack][turn]);
    for (int child = fronts[f].child; child >= 0; child = fronts[child].sibling)
      if (fronts[child].thread == fronts[f].thread)
        tops[stack][!turn] = PetscMin(tops[stack][!turn], branches[child].triangle);
  }
  for (int k = 0; k < 2 * (c->threads + 1); k++) starts[k / 2][k % 2] = total, total += peaks[k / 2][k % 2];
  return total;
}

PetscErrorCode CholeskyAllocate(Cholesky *c)
{
  enum { LINE = 64 };
  Front  *fronts = c->fronts.items;
  Branch *branches;
  size_t  starts[MAX_CHUNKS + 1][2], size = 0;

  PetscFunctionBegin;
  PetscCall(PetscCalloc1(c->fronts.count, &branches));
  for (int f = 0; f < c->fronts.count; f++) {
    branches[f].work = overhead + FrontFlops(&fronts[f]);
    for (int child = fronts[f].child; child >= 0; child = fronts[child].sibling)
      branches[child].parent = f, branches[f].work += branches[child].work;
    size += PanelSize(&fronts[f].panel) + (size_t)STRIP * (size_t)fronts[f].panel.strips;
  }
  for (int f = c->fronts.count - 2; f >= 0; f--) branches[f].depth = branches[branches[f].parent].depth + 1;
  ChooseThreads(c, branches);
  const size_t stacks = StackTriangles(c, branches, starts);

  if (size + stacks + LINE > c->capacity) {
    PetscCall(PetscFree(c->memory));
    c->capacity = (size + stacks) / 8 * 9 + 2 * (size_t)LINE;
    PetscCall(PetscMalloc1(c->capacity, &c->memory));
    AdviseLargePages(c->memory, sizeof(double) * c->capacity);
  }
  double *first = (double *)((char *)c->memory + LINE - (uintptr_t)c->memory % LINE), *next = first + stacks;

  for (int f = 0; f < c->fronts.count; f++) {
    fronts[f].triangle = first + starts[fronts[f].thread + 1][branches[f].depth % 2] + branches[f].triangle;
    fronts[f].panel.values = next;
    next += PanelSize(&fronts[f].panel);
  }
  for (int f = 0; f < c->fronts.count; f++)
    fronts[f].vector = next, next += (size_t)STRIP * (size_t)fronts[f].panel.strips;
  PetscCall(PetscFree(branches));
  PetscFunctionReturn(PETSC_SUCCESS);
}
