/* Nested dissection, with minimum vertex separators.

   A separator is the fewest nodes that part one end of a region from the other. By Menger's theorem it follows from a
   maximum flow with unit node capacities. Among rods it is far smaller than the set of nodes along a straight cut. */
#include "cholesky/cholesky.h"

enum { LEAF_NODES = 6 };       /* a region this small is one dense front */
enum { POWER_ITERATIONS = 4 }; /* a rough axis will do, since the flow finds the cut */

/* The sources and sinks lie beyond this many standard deviations from the mean. A wider band between them has smaller
   separators, but gives less even halves. */
static const double band_half_width = 0.65;

enum { OUTSIDE, MIDDLE, SOURCE, SINK }; /* roles in a flow; a source that touches only sources stays OUTSIDE */
enum { NONE = -1, ORIGIN = -2 };
enum { LEFT, RIGHT, SEPARATOR };

/* A node has unit capacity, so the search splits it into two states: its entry and its exit. */
typedef struct {
  int  predecessor;       /* the node before it on its path, ORIGIN or NONE */
  int  entered, left;     /* the last search that reached each state */
  int  entry_by, exit_by; /* the node whose exit led to this entry; the node whose entry led to this exit */
  int  root, augmented;   /* the source that its exit was reached from; the last search that gave it a path */
  char role, side;
} Vertex;

typedef struct {
  const Graph     *graph;
  const Adjacency *adjacency;
  Dissection      *dissection;
  Vertex          *vertex;
  int             *queue, *sources;
  int              search, queued;
} MinCut;

/* Adds the path that the search found to a sink, and cancels the flow that it runs against. */
static void Augment(Vertex vertex[], int sink)
{
  for (int w = sink;; w = vertex[vertex[w].entry_by].exit_by) {
    vertex[w].predecessor = vertex[w].entry_by == w ? NONE : vertex[w].entry_by;
    if (vertex[w].entry_by == ORIGIN) return;
  }
}

/* Reaches the entry of w, and the one exit that follows from it. Returns whether that completed a path. */
static inline bool Enter(MinCut *c, int w, int from, int root)
{
  Vertex   *vertex = c->vertex;
  const int next = vertex[w].predecessor == NONE ? w : vertex[w].predecessor;

  vertex[w].entered = c->search, vertex[w].entry_by = from;
  if (next == w && vertex[w].role == SINK) {
    Augment(vertex, w);
    vertex[root].augmented = c->search;
    return true;
  }
  if (next == ORIGIN || vertex[next].left == c->search) return false;
  vertex[next].left = c->search, vertex[next].exit_by = w, vertex[next].root = root;
  c->queue[c->queued++] = next;
  return false;
}

/* One breadth-first search from all sources, each of which may gain a path. Returns how many did. */
static int Search(MinCut *c, int sources)
{
  const int *start = c->adjacency->start, *other = c->adjacency->other;
  Vertex    *vertex = c->vertex;
  int        paths = 0;

  c->search++, c->queued = 0;
  for (int k = 0; k < sources; k++) Enter(c, c->sources[k], ORIGIN, c->sources[k]);
  for (int head = 0; head < c->queued; head++) {
    const int u = c->queue[head], root = vertex[u].root;

    if (vertex[root].augmented == c->search) continue;
    if (vertex[u].entered != c->search) Enter(c, u, u, root);
    for (int e = start[u]; e < start[u + 1]; e++) {
      if (vertex[other[e]].role == OUTSIDE || vertex[other[e]].entered == c->search) continue;
      if (!Enter(c, other[e], u, root)) continue;
      paths++;
      break;
    }
  }
  return paths;
}

/* The mean of the nodes' positions, and their principal axis over the standard deviation along it. */
static void PrincipalAxis(const Graph *graph, int count, const int nodes[], double mean[3], double axis[3])
{
  double moments[6] = {0}, d[3];

  mean[0] = mean[1] = mean[2] = 0;
  for (int k = 0; k < count; k++) AddScaled(mean, 1.0 / count, graph->x[nodes[k]], mean);
  for (int k = 0; k < count; k++) {
    AddScaled(graph->x[nodes[k]], -1, mean, d);
    const double products[6] = {d[0] * d[0], d[1] * d[1], d[2] * d[2], d[0] * d[1], d[0] * d[2], d[1] * d[2]};

    for (int e = 0; e < 6; e++) moments[e] += products[e] / count;
  }
  const int widest = moments[0] >= Max(moments[1], moments[2]) ? 0 : moments[1] >= moments[2] ? 1 : 2;

  for (int k = 0; k < 3; k++) axis[k] = k == widest;
  for (int step = 0; step < POWER_ITERATIONS; step++) {
    SymApply(moments, axis, d);
    Copy(d, axis);
    Normalize(axis);
  }
  Scale(1 / sqrt(SymForm(moments, axis) + DBL_MIN), axis, axis);
}

/* Marks the sources and sinks. Returns false if either is missing even without a band between them. */
static bool AssignRoles(MinCut *c, int count, const int nodes[])
{
  double mean[3], axis[3], d[3];

  PrincipalAxis(c->graph, count, nodes, mean, axis);
  for (int attempt = 0; attempt < 2; attempt++) {
    const double margin = attempt ? 0 : band_half_width;
    int          counts[4] = {0};

    for (int k = 0; k < count; k++) {
      Vertex *v = &c->vertex[nodes[k]];

      AddScaled(c->graph->x[nodes[k]], -1, mean, d);
      v->role = (char)(Dot(d, axis) < -margin ? SOURCE : Dot(d, axis) > margin ? SINK : MIDDLE);
      v->predecessor = NONE;
      counts[(int)v->role]++;
    }
    if (counts[SOURCE] && counts[SINK]) return true;
  }
  return false;
}

/* Gives each node its side of a minimum cut, and resets all roles to OUTSIDE. */
static void Cut(MinCut *c, int count, const int nodes[])
{
  const int *start = c->adjacency->start, *other = c->adjacency->other;
  Vertex    *vertex = c->vertex;
  const bool has_ends = AssignRoles(c, count, nodes);
  int        sources = 0;

  for (int k = 0; has_ends && k < count; k++) {
    const int v = nodes[k];
    bool      exposed = false;

    if (vertex[v].role != SOURCE) continue;
    for (int e = start[v]; e < start[v + 1]; e++)
      exposed = exposed || vertex[other[e]].role == MIDDLE || vertex[other[e]].role == SINK;
    if (exposed) c->sources[sources++] = v;
    else vertex[v].role = OUTSIDE;
  }
  while (Search(c, sources)) continue;
  for (int k = 0; k < count; k++) {
    Vertex *v = &vertex[nodes[k]];

    if (!has_ends) v->side = SEPARATOR;
    else
      v->side = (char)(v->role == OUTSIDE || v->left == c->search ? LEFT : v->entered == c->search ? SEPARATOR : RIGHT);
    v->role = OUTSIDE;
  }
}

/* Dissects a region recursively, and returns the index of its top separator. */
static int Dissect(MinCut *c, int count, int nodes[]) /* NOLINT(misc-no-recursion) */
{
  IntList *parents = &c->dissection->parents;
  int      children[2] = {-1, -1}, done = 0;

  if (count > LEAF_NODES) Cut(c, count, nodes);
  for (int side = LEFT; count > LEAF_NODES && side <= RIGHT; side++) {
    const int begin = done;

    for (int k = begin; k < count; k++) {
      const int v = nodes[k];

      if (c->vertex[v].side == side) nodes[k] = nodes[done], nodes[done++] = v;
    }
    if (done > begin) children[side] = Dissect(c, done - begin, nodes + begin);
  }
  for (int k = done; k < count; k++) c->dissection->separator_of.items[nodes[k]] = parents->count;
  for (int side = LEFT; side <= RIGHT && !parents->untyped.failed; side++)
    if (children[side] >= 0) parents->items[children[side]] = parents->count;
  ListPush(parents, &(int){-1});
  return parents->count - 1;
}

PetscErrorCode DissectionCreate(Dissection *dissection, const Graph *graph, const Adjacency *adjacency)
{
  MinCut c = {.graph = graph, .adjacency = adjacency, .dissection = dissection};
  int   *nodes, count = 0;

  PetscFunctionBegin;
  dissection->parents.count = dissection->separator_of.count = 0;
  PetscCall(PetscCalloc4(graph->nodes + 1, &c.vertex, graph->nodes + 1, &c.queue, graph->nodes + 1, &c.sources,
                         graph->nodes + 1, &nodes));
  for (int v = 0; v < graph->nodes; v++) {
    ListPush(&dissection->separator_of, &(int){-1});
    if (graph->label[v] == NODE_PRIVATE) nodes[count++] = v;
  }
  PetscCall(ListCheck(&dissection->separator_of.untyped));
  Dissect(&c, count, nodes);
  PetscCall(PetscFree4(c.vertex, c.queue, c.sources, nodes));
  PetscCall(ListCheck(&dissection->parents.untyped));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* If a new edge crosses a separator, one of its ends moves into that separator: the lowest common ancestor of both. */
void DissectionUpdate(Dissection *dissection, const Graph *graph)
{
  const int *parents = dissection->parents.items;
  int       *separator_of = dissection->separator_of.items;

  for (int e = 0; e < graph->edges; e++) {
    const int a = graph->ends[e][0], b = graph->ends[e][1];

    if (graph->label[a] != NODE_PRIVATE || graph->label[b] != NODE_PRIVATE) continue;
    int low = separator_of[a], high = separator_of[b];

    while (low != high)
      if (low < high) low = parents[low];
      else high = parents[high];
    if (low != separator_of[b]) separator_of[a] = low;
  }
}
