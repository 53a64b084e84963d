/* Nested dissection. A separator is the fewest nodes that part one end of a region from the other, which a maximum flow
   finds. Among rods that is far smaller than the nodes along a straight cut. */
#include <relcp/private/cholesky.h>

enum { LEAF = 6 };
static const double band = 0.65; /* the ends start this many standard deviations from the mean */

enum { OUTSIDE, MIDDLE, SOURCE, SINK }; /* roles in a flow; sources behind the first row of them stay outside */
enum { NONE = -1, ORIGIN = -2 };
enum { LEFT, RIGHT, SEPARATOR };

/* A node carries at most one path, so the search treats its entry and its exit as two states. */
typedef struct {
  int  feeder;            /* the node before it on its path, ORIGIN or NONE */
  int  entered, left;     /* the last search that reached each state */
  int  entry_by, exit_by; /* the node whose exit led to this entry; the node whose entry led to this exit */
  int  root, served;      /* the source that its exit was reached from; the last search that gave it a path */
  char role, side;
} Vertex;

typedef struct {
  const Graph     *graph;
  const Adjacency *adjacency;
  Dissection      *dissection;
  Vertex          *vertex;
  int             *queue, *sources;
  int              search, queued;
} Cutter;

static void Augment(Vertex vertex[], int sink)
{
  for (int w = sink;; w = vertex[vertex[w].entry_by].exit_by) {
    vertex[w].feeder = vertex[w].entry_by == w ? NONE : vertex[w].entry_by;
    if (vertex[w].entry_by == ORIGIN) return;
  }
}

/* Reaches the entry of w, and the one exit that follows from it. Returns whether that completed a path. */
static inline bool Enter(Cutter *c, int w, int from, int root)
{
  Vertex   *vertex = c->vertex;
  const int next = vertex[w].feeder == NONE ? w : vertex[w].feeder;

  vertex[w].entered = c->search, vertex[w].entry_by = from;
  if (next == w && vertex[w].role == SINK) {
    Augment(vertex, w);
    vertex[root].served = c->search;
    return true;
  }
  if (next == ORIGIN || vertex[next].left == c->search) return false;
  vertex[next].left = c->search, vertex[next].exit_by = w, vertex[next].root = root;
  c->queue[c->queued++] = next;
  return false;
}

/* One breadth-first search from all sources, each of which may gain a path. Returns how many did. */
static int Search(Cutter *c, int sources)
{
  const int *start = c->adjacency->start, *other = c->adjacency->other;
  Vertex    *vertex = c->vertex;
  int        paths = 0;

  c->search++, c->queued = 0;
  for (int k = 0; k < sources; k++) Enter(c, c->sources[k], ORIGIN, c->sources[k]);
  for (int head = 0; head < c->queued; head++) {
    const int u = c->queue[head], root = vertex[u].root;

    if (vertex[root].served == c->search) continue;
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

/* The direction in which the nodes spread most, by a few steps of the power method. */
static void FindSpread(const Graph *graph, int count, const int nodes[], double mean[3], double axis[3])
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
  for (int step = 0; step < 4; step++) {
    SymApply(moments, axis, d);
    Copy(d, axis);
    Normalize(axis);
  }
  Scale(1 / sqrt(SymForm(moments, axis) + DBL_MIN), axis, axis);
}

/* Returns false if the nodes have no two ends. */
static bool AssignRoles(Cutter *c, int count, const int nodes[])
{
  double mean[3], axis[3], d[3];

  FindSpread(c->graph, count, nodes, mean, axis);
  for (int attempt = 0; attempt < 2; attempt++) {
    const double margin = attempt ? 0 : band;
    int          counts[4] = {0};

    for (int k = 0; k < count; k++) {
      Vertex *v = &c->vertex[nodes[k]];

      AddScaled(c->graph->x[nodes[k]], -1, mean, d);
      v->role = (char)(Dot(d, axis) < -margin ? SOURCE : Dot(d, axis) > margin ? SINK : MIDDLE);
      v->feeder = NONE;
      counts[(int)v->role]++;
    }
    if (counts[SOURCE] && counts[SINK]) return true;
  }
  return false;
}

/* Gives each node its side, and leaves all outside again. */
static void Cut(Cutter *c, int count, const int nodes[])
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

/* Returns the separator at the top. */
static int Dissect(Cutter *c, int count, int nodes[]) /* NOLINT(misc-no-recursion) */
{
  List *parents = &c->dissection->parents;
  int   children[2] = {-1, -1}, done = 0;

  if (count > LEAF) Cut(c, count, nodes);
  for (int side = LEFT; count > LEAF && side <= RIGHT; side++) {
    const int begin = done;

    for (int k = begin; k < count; k++) {
      const int v = nodes[k];

      if (c->vertex[v].side == side) nodes[k] = nodes[done], nodes[done++] = v;
    }
    if (done > begin) children[side] = Dissect(c, done - begin, nodes + begin);
  }
  for (int k = done; k < count; k++) ((int *)c->dissection->homes.items)[nodes[k]] = parents->count;
  for (int side = LEFT; side <= RIGHT && !parents->failed; side++)
    if (children[side] >= 0) ((int *)parents->items)[children[side]] = parents->count;
  ListAppend(parents, &(int){-1}, sizeof(int));
  return parents->count - 1;
}

PetscErrorCode DissectionMake(Dissection *dissection, const Graph *graph, const Adjacency *adjacency)
{
  Cutter c = {.graph = graph, .adjacency = adjacency, .dissection = dissection};
  int   *nodes, count = 0;

  PetscFunctionBegin;
  dissection->parents.count = dissection->homes.count = 0;
  PetscCall(PetscCalloc4(graph->nodes + 1, &c.vertex, graph->nodes + 1, &c.queue, graph->nodes + 1, &c.sources,
                         graph->nodes + 1, &nodes));
  for (int v = 0; v < graph->nodes; v++) {
    ListAppend(&dissection->homes, &(int){-1}, sizeof(int));
    if (graph->label[v] == NODE_PRIVATE) nodes[count++] = v;
  }
  PetscCall(ListCheck(&dissection->homes));
  Dissect(&c, count, nodes);
  PetscCall(PetscFree4(c.vertex, c.queue, c.sources, nodes));
  PetscCall(ListCheck(&dissection->parents));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* An edge across a separator moves one of its ends into that separator. */
void DissectionMend(Dissection *dissection, const Graph *graph)
{
  const int *parents = dissection->parents.items;
  int       *homes = dissection->homes.items;

  for (int e = 0; e < graph->edges; e++) {
    const int a = graph->ends[e][0], b = graph->ends[e][1];

    if (graph->label[a] != NODE_PRIVATE || graph->label[b] != NODE_PRIVATE) continue;
    int low = homes[a], high = homes[b];

    while (low != high)
      if (low < high) low = parents[low];
      else high = parents[high];
    if (low != homes[b]) homes[a] = low;
  }
}
