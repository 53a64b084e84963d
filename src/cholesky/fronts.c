/* The symbolic factorisation: from a graph to its fronts. A node's position is its index in the elimination order. */
#include "cholesky/cholesky.h"

enum { MAX_LEVELS = 32 }; /* of merging: one for each bit of a rank */

typedef ListOf(PetscInt64) LabelList;

typedef struct {
  Cholesky    *cholesky;
  const Graph *graph;
  Adjacency    adjacency;
  int         *position;             /* of each node */
  int         *row_of;               /* of each position in the present front, or -1 */
  int          privates;             /* the number of private nodes, which come first */
  LabelList    labels;               /* of the other positions, sorted: ours, and those that other ranks pass on */
  LabelList    received[MAX_LEVELS]; /* the labels that are passed on at each level */
  int          sources[MAX_LEVELS];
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

/* Also removes duplicates. */
static void SortLabels(LabelList *list)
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
    if (a->labels.items[(low + high) / 2] < label) low = (low + high) / 2 + 1;
    else high = (low + high) / 2;
  return a->privates + low;
}

static int LevelStart(const Analysis *a, int level)
{
  return PositionOf(a, (PetscInt64)level << LEVEL_SHIFT);
}

/* At each level, the first rank of a group's upper half sends the labels that it has not eliminated to the first rank
   of the lower half. */
static PetscErrorCode ExchangeLabels(Analysis *a)
{
  Cholesky *c = a->cholesky;
  int       rank, size, count;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(c->comm, &rank));
  PetscCallMPI(MPI_Comm_size(c->comm, &size));
  for (int v = 0; v < a->graph->nodes; v++)
    if (a->graph->label[v] > NODE_PRIVATE) ListPush(&a->labels, &a->graph->label[v]);
  SortLabels(&a->labels);
  c->target = -1;
  for (a->levels = 1; 1 << (a->levels - 1) < size; a->levels++) {
    const int  half = 1 << (a->levels - 1), done = LevelStart(a, a->levels) - a->privates;
    LabelList *received = &a->received[a->levels];
    MPI_Status status;

    if (rank & half) {
      c->target = rank - half;
      PetscCallMPI(MPI_Send(a->labels.count ? a->labels.items + done : NULL, a->labels.count - done, MPIU_INT64,
                            c->target, c->tag, c->comm));
      break;
    }
    a->sources[a->levels] = rank + half < size ? rank + half : -1;
    if (rank + half >= size) continue;
    PetscCallMPI(MPI_Probe(rank + half, c->tag, c->comm, &status));
    PetscCallMPI(MPI_Get_count(&status, MPIU_INT64, &count));
    ListSetCount(received, count);
    PetscCall(ListCheck(&received->untyped));
    PetscCallMPI(MPI_Recv(received->items, count, MPIU_INT64, rank + half, c->tag, c->comm, MPI_STATUS_IGNORE));
    for (int k = 0; k < count; k++) ListPush(&a->labels, received->items + k);
    SortLabels(&a->labels);
  }
  PetscCall(ListCheck(&a->labels.untyped));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static Front *FrontAt(const Cholesky *c, int index)
{
  return c->fronts.items + index;
}

static void AddChild(Cholesky *c, int parent, int child)
{
  FrontAt(c, child)->sibling = FrontAt(c, parent)->child;
  FrontAt(c, parent)->child = child;
}

/* Makes a front for each separator, one for this rank's shared nodes, and two for each level: one that receives an
   update matrix, and one that merges it. Sorts the nodes by front. */
static PetscErrorCode PlaceNodes(Analysis *a)
{
  Cholesky  *c = a->cholesky;
  const int *separator_of = c->dissection.separator_of.items, *parents = c->dissection.parents.items;
  const int  shared = c->dissection.parents.count;
  int        placed = 0;

  PetscFunctionBegin;
  ListSetCount(&c->fronts, shared + 2 * a->levels - 1);
  ListSetCount(&c->nodes, a->graph->nodes);
  PetscCall(ListCheck(&c->fronts.untyped));
  PetscCall(ListCheck(&c->nodes.untyped));
  for (int f = 0; f < c->fronts.count; f++) *FrontAt(c, f) = (Front){.child = -1, .sibling = -1, .source = -1};
  for (int f = 0; f < shared; f++) AddChild(c, parents[f] < 0 ? shared : parents[f], f);
  for (int v = 0; v < a->graph->nodes; v++)
    if (a->graph->label[v] != NODE_UNUSED)
      FrontAt(c, a->graph->label[v] == NODE_PRIVATE ? separator_of[v] : shared)->nodes++;
  for (Front *front = c->fronts.items; front <= FrontAt(c, shared); front++)
    front->first_node = placed, placed += front->nodes, front->nodes = 0;
  for (int v = 0; v < a->graph->nodes; v++) {
    const PetscInt64 label = a->graph->label[v];

    if (label == NODE_UNUSED) continue;
    Front    *front = FrontAt(c, label == NODE_PRIVATE ? separator_of[v] : shared);
    const int index = front->first_node + front->nodes++;

    c->nodes.items[index] = v;
    a->position[v] = label == NODE_PRIVATE ? index : PositionOf(a, label);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static inline void AddToBoundary(Analysis *a, int position)
{
  if (a->row_of[position] < 0) ListPush(&a->cholesky->places, &position);
  a->row_of[position] = 0;
}

/* Lists the matrix's blocks in the columns of a front's nodes. */
static void ListEntries(Analysis *a, Front *front)
{
  Cholesky *c = a->cholesky;

  front->first_entry = c->entries.count;
  for (int k = 0; k < front->nodes; k++) {
    const int v = FrontNodes(c, front)[k], column = a->row_of[a->position[v]];

    ListPush(&c->entries, &(FrontEntry){column, column, -1 - v});
    for (int e = a->adjacency.start[v]; e < a->adjacency.start[v + 1]; e++)
      if (a->position[a->adjacency.other[e]] > a->position[v])
        ListPush(&c->entries,
                 &(FrontEntry){a->row_of[a->position[a->adjacency.other[e]]], column, a->adjacency.end[e] ^ 1});
  }
  front->entries = c->entries.count - front->first_entry;
}

/* Finds the boundary of a front that eliminates the positions from `begin` to `end`. It is stored in `places` as
   positions, until the parent's call turns those into the parent's rows. */
static PetscErrorCode AnalyseFront(Analysis *a, Front *front, int begin, int end, const LabelList *received)
{
  Cholesky *c = a->cholesky;

  PetscFunctionBegin;
  front->pivots = end - begin;
  front->first_place = c->places.count;
  for (int p = begin; p < end; p++) a->row_of[p] = p - begin;
  for (int k = 0; received && k < received->count; k++) AddToBoundary(a, PositionOf(a, received->items[k]));
  for (int k = 0; k < front->nodes; k++) {
    const int v = FrontNodes(c, front)[k];

    if (a->position[v] >= end) AddToBoundary(a, a->position[v]);
    for (int e = a->adjacency.start[v]; e < a->adjacency.start[v + 1]; e++)
      if (a->position[a->adjacency.other[e]] >= end) AddToBoundary(a, a->position[a->adjacency.other[e]]);
  }
  for (int child = front->child; child >= 0; child = FrontAt(c, child)->sibling) {
    for (int k = 0; k < FrontAt(c, child)->boundary; k++) {
      const int position = FrontPlaces(c, FrontAt(c, child))[k];

      if (position >= end) AddToBoundary(a, position);
    }
  }
  ListReserve(&c->places.untyped, 1, sizeof(int));
  PetscCall(ListCheck(&c->places.untyped));
  int *places = c->places.items, *boundary = places + front->first_place;

  front->boundary = c->places.count - front->first_place;
  PetscCall(PetscSortMPIInt(front->boundary, boundary));
  for (int k = 0; k < front->boundary; k++) a->row_of[boundary[k]] = STRIP_NODES * StripsOf(front->pivots) + k;
  ListEntries(a, front);
  for (int child = front->child; child >= 0; child = FrontAt(c, child)->sibling)
    for (int k = FrontAt(c, child)->first_place; k < FrontAt(c, child)->first_place + FrontAt(c, child)->boundary; k++)
      places[k] = a->row_of[places[k]];
  for (int k = 0; k < front->boundary; k++) a->row_of[boundary[k]] = -1;
  front->panel = (Panel){.columns = (NODE * front->pivots + GROUP - 1) / GROUP * GROUP,
                         .pivot_strips = StripsOf(front->pivots),
                         .strips = StripsOf(front->pivots) + StripsOf(front->boundary)};
  c->flops += FrontFlops(front);
  c->size += (double)PanelSize(&front->panel);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The front of the shared nodes eliminates none, so they have to be listed in the order of its boundary. */
static PetscErrorCode SortShared(const Analysis *a, const Front *shared)
{
  int *nodes = a->cholesky->nodes.items + shared->first_node, *positions;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(shared->nodes + 1, &positions));
  for (int k = 0; k < shared->nodes; k++) positions[k] = a->position[nodes[k]];
  PetscCall(PetscSortMPIIntWithArray(shared->nodes, positions, nodes));
  PetscCall(PetscFree(positions));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AnalyseFronts(Analysis *a)
{
  Cholesky *c = a->cholesky;
  const int shared = c->dissection.parents.count;

  PetscFunctionBegin;
  c->places.count = c->entries.count = 0;
  c->flops = c->size = 0;
  for (Front *front = c->fronts.items; front < FrontAt(c, shared); front++)
    PetscCall(AnalyseFront(a, front, front->first_node, front->first_node + front->nodes, NULL));
  if (FrontAt(c, shared)->nodes) PetscCall(SortShared(a, FrontAt(c, shared)));
  PetscCall(AnalyseFront(a, FrontAt(c, shared), a->privates, a->privates, NULL));
  for (int level = 1; level < a->levels; level++) {
    const int merged = shared + 2 * level;

    FrontAt(c, merged - 1)->source = a->sources[level];
    PetscCall(AnalyseFront(a, FrontAt(c, merged - 1), 0, 0, &a->received[level]));
    AddChild(c, merged, merged - 2);
    AddChild(c, merged, merged - 1);
    PetscCall(AnalyseFront(a, FrontAt(c, merged), LevelStart(a, level), LevelStart(a, level + 1), NULL));
  }
  PetscCall(ListCheck(&c->entries.untyped));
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
    reuse = reuse && v < c->dissection.separator_of.count && c->dissection.separator_of.items[v] >= 0;
  }
  if (reuse && a.privates) DissectionUpdate(&c->dissection, graph);
  else PetscCall(DissectionCreate(&c->dissection, graph, &a.adjacency));
  PetscCall(ExchangeLabels(&a));
  PetscCall(PetscMalloc2(graph->nodes + 1, &a.position, a.privates + a.labels.count + 1, &a.row_of));
  for (int p = 0; p < a.privates + a.labels.count; p++) a.row_of[p] = -1;
  PetscCall(PlaceNodes(&a));
  PetscCall(AnalyseFronts(&a));
  PetscCall(PetscFree2(a.position, a.row_of));
  PetscCall(PetscFree3(a.adjacency.start, a.adjacency.other, a.adjacency.end));
  ListFree(&a.labels.untyped);
  for (int level = 0; level < MAX_LEVELS; level++) ListFree(&a.received[level].untyped);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CholeskyDestroy(Cholesky *c)
{
  List *lists[] = {&c->dissection.parents.untyped,
                   &c->dissection.separator_of.untyped,
                   &c->fronts.untyped,
                   &c->nodes.untyped,
                   &c->places.untyped,
                   &c->entries.untyped};

  PetscFunctionBegin;
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(lists); k++) ListFree(lists[k]);
  PetscCall(PetscFree(c->memory));
  c->capacity = 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}
