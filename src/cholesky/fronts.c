/* From a graph to its fronts. A node's position is its turn in the elimination. */
#include <relcp/private/cholesky.h>

enum { MOST_LEVELS = 32 };

typedef struct {
  Cholesky    *cholesky;
  const Graph *graph;
  Adjacency    adjacency;
  int         *position;             /* of each node */
  int         *slot;                 /* of each position in the present front, or -1 */
  int          privates;             /* they have the first positions */
  List         labels;               /* of the other positions, sorted: ours, and those that other ranks pass on */
  List         arrived[MOST_LEVELS]; /* the labels that are passed on at each level */
  int          sources[MOST_LEVELS];
  int          levels; /* the first at which this rank has no more to do */
} Analysis;

static PetscErrorCode MakeAdjacency(const Graph *graph, Adjacency *a)
{
  PetscFunctionBegin;
  PetscCall(PetscCalloc3(graph->nodes + 2, &a->start, 2 * graph->edges + 1, &a->other, 2 * graph->edges + 1, &a->end));
  for (int end = 0; end < 2 * graph->edges; end++) a->start[graph->ends[end / 2][end % 2] + 2]++;
  for (int v = 0; v < graph->nodes; v++) a->start[v + 2] += a->start[v + 1];
  for (int end = 0; end < 2 * graph->edges; end++) {
    const int k = a->start[graph->ends[end / 2][end % 2] + 1]++;

    a->other[k] = graph->ends[end / 2][1 - end % 2];
    a->end[k] = end;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static int CompareLabels(const void *left, const void *right)
{
  const PetscInt64 a = *(const PetscInt64 *)left, b = *(const PetscInt64 *)right;

  return (a > b) - (a < b);
}

static void SortLabels(List *list)
{
  PetscInt64 *labels = list->items;
  const int   count = list->count;

  if (count) qsort(labels, (size_t)count, sizeof(*labels), CompareLabels);
  list->count = 0;
  for (int k = 0; k < count; k++)
    if (!k || labels[k] != labels[k - 1]) labels[list->count++] = labels[k];
}

/* The first position whose label is at least the given one. */
static int PositionOf(const Analysis *a, PetscInt64 label)
{
  int low = 0, high = a->labels.count;

  while (low < high)
    if (((const PetscInt64 *)a->labels.items)[(low + high) / 2] < label) low = (low + high) / 2 + 1;
    else high = (low + high) / 2;
  return a->privates + low;
}

static int LevelStart(const Analysis *a, int level)
{
  return PositionOf(a, (PetscInt64)level << LEVEL_SHIFT);
}

/* At each level, the upper half of a group of ranks passes what it has left to the first rank of the lower half. */
static PetscErrorCode PassLabels(Analysis *a)
{
  Cholesky *c = a->cholesky;
  int       rank, size, count;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(c->comm, &rank));
  PetscCallMPI(MPI_Comm_size(c->comm, &size));
  for (int v = 0; v < a->graph->nodes; v++)
    if (a->graph->label[v] > NODE_PRIVATE) ListAppend(&a->labels, &a->graph->label[v], sizeof(PetscInt64));
  SortLabels(&a->labels);
  c->target = -1;
  for (a->levels = 1; 1 << (a->levels - 1) < size; a->levels++) {
    const int  half = 1 << (a->levels - 1), done = LevelStart(a, a->levels) - a->privates;
    List      *arrived = &a->arrived[a->levels];
    MPI_Status status;

    if (rank & half) {
      c->target = rank - half;
      PetscCallMPI(MPI_Send(a->labels.count ? (PetscInt64 *)a->labels.items + done : NULL, a->labels.count - done,
                            MPIU_INT64, c->target, c->tag, c->comm));
      break;
    }
    a->sources[a->levels] = rank + half < size ? rank + half : -1;
    if (rank + half >= size) continue;
    PetscCallMPI(MPI_Probe(rank + half, c->tag, c->comm, &status));
    PetscCallMPI(MPI_Get_count(&status, MPIU_INT64, &count));
    ListResize(arrived, count, sizeof(PetscInt64));
    PetscCall(ListCheck(arrived));
    PetscCallMPI(MPI_Recv(arrived->items, count, MPIU_INT64, rank + half, c->tag, c->comm, MPI_STATUS_IGNORE));
    for (int k = 0; k < count; k++) ListAppend(&a->labels, (PetscInt64 *)arrived->items + k, sizeof(PetscInt64));
    SortLabels(&a->labels);
  }
  PetscCall(ListCheck(&a->labels));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static Front *FrontAt(const Cholesky *c, int index)
{
  return (Front *)c->fronts.items + index;
}

static void Adopt(Cholesky *c, int parent, int child)
{
  FrontAt(c, child)->sibling = FrontAt(c, parent)->child;
  FrontAt(c, parent)->child = child;
}

/* Makes a front for each separator, one for this rank's shared nodes, and two for each level. Sorts the nodes by front.
 */
static PetscErrorCode PlaceNodes(Analysis *a)
{
  Cholesky  *c = a->cholesky;
  const int *homes = c->dissection.homes.items, *parents = c->dissection.parents.items;
  const int  rim = c->dissection.parents.count;
  int        placed = 0;

  PetscFunctionBegin;
  ListResize(&c->fronts, rim + 2 * a->levels - 1, sizeof(Front));
  ListResize(&c->nodes, a->graph->nodes, sizeof(int));
  PetscCall(ListCheck(&c->fronts));
  PetscCall(ListCheck(&c->nodes));
  for (int f = 0; f < c->fronts.count; f++) *FrontAt(c, f) = (Front){.child = -1, .sibling = -1, .source = -1};
  for (int f = 0; f < rim; f++) Adopt(c, parents[f] < 0 ? rim : parents[f], f);
  for (int v = 0; v < a->graph->nodes; v++)
    if (a->graph->label[v] != NODE_UNUSED) FrontAt(c, a->graph->label[v] == NODE_PRIVATE ? homes[v] : rim)->nodes++;
  for (Front *front = c->fronts.items; front <= FrontAt(c, rim); front++)
    front->first_node = placed, placed += front->nodes, front->nodes = 0;
  for (int v = 0; v < a->graph->nodes; v++) {
    const PetscInt64 label = a->graph->label[v];

    if (label == NODE_UNUSED) continue;
    Front    *front = FrontAt(c, label == NODE_PRIVATE ? homes[v] : rim);
    const int index = front->first_node + front->nodes++;

    ((int *)c->nodes.items)[index] = v;
    a->position[v] = label == NODE_PRIVATE ? index : PositionOf(a, label);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static inline void Include(Analysis *a, int position)
{
  if (a->slot[position] < 0) ListAppend(&a->cholesky->places, &position, sizeof(int));
  a->slot[position] = 0;
}

/* The blocks in the columns of a front's nodes. */
static void ListEntries(Analysis *a, Front *front)
{
  Cholesky *c = a->cholesky;

  front->first_entry = c->entries.count;
  for (int k = 0; k < front->nodes; k++) {
    const int v = ((const int *)c->nodes.items)[front->first_node + k], column = a->slot[a->position[v]];

    ListAppend(&c->entries, &(FrontEntry){column, column, -1 - v}, sizeof(FrontEntry));
    for (int e = a->adjacency.start[v]; e < a->adjacency.start[v + 1]; e++)
      if (a->position[a->adjacency.other[e]] > a->position[v])
        ListAppend(&c->entries,
                   &(FrontEntry){a->slot[a->position[a->adjacency.other[e]]], column, a->adjacency.end[e] ^ 1},
                   sizeof(FrontEntry));
  }
  front->entries = c->entries.count - front->first_entry;
}

/* Finds the boundary of a front that eliminates the positions from `begin` to `end`. That is listed by position at
   first, until its parent turns those into places. */
static PetscErrorCode Complete(Analysis *a, Front *front, int begin, int end, const List *arrived)
{
  Cholesky *c = a->cholesky;

  PetscFunctionBegin;
  front->pivots = end - begin;
  front->first_place = c->places.count;
  for (int p = begin; p < end; p++) a->slot[p] = p - begin;
  for (int k = 0; arrived && k < arrived->count; k++)
    Include(a, PositionOf(a, ((const PetscInt64 *)arrived->items)[k]));
  for (int k = 0; k < front->nodes; k++) {
    const int v = ((const int *)c->nodes.items)[front->first_node + k];

    if (a->position[v] >= end) Include(a, a->position[v]);
    for (int e = a->adjacency.start[v]; e < a->adjacency.start[v + 1]; e++)
      if (a->position[a->adjacency.other[e]] >= end) Include(a, a->position[a->adjacency.other[e]]);
  }
  for (int child = front->child; child >= 0; child = FrontAt(c, child)->sibling) {
    for (int k = 0; k < FrontAt(c, child)->boundary; k++) {
      const int position = ((const int *)c->places.items)[FrontAt(c, child)->first_place + k];

      if (position >= end) Include(a, position);
    }
  }
  ListReserve(&c->places, 1, sizeof(int));
  PetscCall(ListCheck(&c->places));
  int *places = c->places.items, *boundary = places + front->first_place;

  front->boundary = c->places.count - front->first_place;
  PetscCall(PetscSortMPIInt(front->boundary, boundary));
  for (int k = 0; k < front->boundary; k++) a->slot[boundary[k]] = STRIP_NODES * StripsOf(front->pivots) + k;
  ListEntries(a, front);
  for (int child = front->child; child >= 0; child = FrontAt(c, child)->sibling)
    for (int k = FrontAt(c, child)->first_place; k < FrontAt(c, child)->first_place + FrontAt(c, child)->boundary; k++)
      places[k] = a->slot[places[k]];
  for (int k = 0; k < front->boundary; k++) a->slot[boundary[k]] = -1;
  front->panel = (Panel){.columns = (NODE * front->pivots + GROUP - 1) / GROUP * GROUP,
                         .pivot_strips = StripsOf(front->pivots),
                         .strips = StripsOf(front->pivots) + StripsOf(front->boundary)};
  c->flops += FrontFlops(front);
  c->size += (double)PanelSize(&front->panel);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The front of the shared nodes eliminates none, so they have to be listed in the order of its boundary. */
static PetscErrorCode SortShared(const Analysis *a, const Front *rim)
{
  int *nodes = (int *)a->cholesky->nodes.items + rim->first_node, *positions;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(rim->nodes + 1, &positions));
  for (int k = 0; k < rim->nodes; k++) positions[k] = a->position[nodes[k]];
  PetscCall(PetscSortMPIIntWithArray(rim->nodes, positions, nodes));
  PetscCall(PetscFree(positions));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CompleteAll(Analysis *a)
{
  Cholesky *c = a->cholesky;
  const int rim = c->dissection.parents.count;

  PetscFunctionBegin;
  c->places.count = c->entries.count = 0;
  c->flops = c->size = 0;
  for (Front *front = c->fronts.items; front < FrontAt(c, rim); front++)
    PetscCall(Complete(a, front, front->first_node, front->first_node + front->nodes, NULL));
  if (FrontAt(c, rim)->nodes) PetscCall(SortShared(a, FrontAt(c, rim)));
  PetscCall(Complete(a, FrontAt(c, rim), a->privates, a->privates, NULL));
  for (int level = 1; level < a->levels; level++) {
    const int merged = rim + 2 * level;

    FrontAt(c, merged - 1)->source = a->sources[level];
    PetscCall(Complete(a, FrontAt(c, merged - 1), 0, 0, &a->arrived[level]));
    Adopt(c, merged, merged - 2);
    Adopt(c, merged, merged - 1);
    PetscCall(Complete(a, FrontAt(c, merged), LevelStart(a, level), LevelStart(a, level + 1), NULL));
  }
  PetscCall(ListCheck(&c->entries));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CholeskyAnalyse(Cholesky *c, const Graph *graph, bool reuse)
{
  Analysis a = {.cholesky = c, .graph = graph};

  PetscFunctionBegin;
  PetscCall(MakeAdjacency(graph, &a.adjacency));
  for (int v = 0; v < graph->nodes; v++) {
    if (graph->label[v] != NODE_PRIVATE) continue;
    a.privates++;
    reuse = reuse && v < c->dissection.homes.count && ((const int *)c->dissection.homes.items)[v] >= 0;
  }
  if (reuse && a.privates) DissectionMend(&c->dissection, graph);
  else PetscCall(DissectionMake(&c->dissection, graph, &a.adjacency));
  PetscCall(PassLabels(&a));
  PetscCall(PetscMalloc2(graph->nodes + 1, &a.position, a.privates + a.labels.count + 1, &a.slot));
  for (int p = 0; p < a.privates + a.labels.count; p++) a.slot[p] = -1;
  PetscCall(PlaceNodes(&a));
  PetscCall(CompleteAll(&a));
  PetscCall(PetscFree2(a.position, a.slot));
  PetscCall(PetscFree3(a.adjacency.start, a.adjacency.other, a.adjacency.end));
  ListFree(&a.labels);
  for (int level = 0; level < MOST_LEVELS; level++) ListFree(&a.arrived[level]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CholeskyDestroy(Cholesky *c)
{
  List *lists[] = {&c->dissection.parents, &c->dissection.homes, &c->fronts, &c->nodes, &c->places, &c->entries};

  PetscFunctionBegin;
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(lists); k++) ListFree(lists[k]);
  PetscCall(PetscFree(c->memory));
  c->capacity = 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}
