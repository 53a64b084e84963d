/* Sparse Cholesky factorisation of a matrix of 3 x 3 blocks, by the multifrontal method on a nested dissection.

   Each rank holds a summand of the matrix. It eliminates its private nodes, and the Schur complements are merged
   between ranks in pairs, then fours, and so on. No rank sees the whole matrix, and every sum has a fixed order.

   A front has pivots, which it eliminates, and a boundary: the later nodes that they are coupled to. Its columns of the
   factor are its panel. The Schur complement on its boundary is its update matrix, which its parent adds in. */
#ifndef RELCP_CHOLESKY_CHOLESKY_H
#define RELCP_CHOLESKY_CHOLESKY_H

#include "sys/sys.h"

enum { NODE = 3 }; /* unknowns in a node */

typedef double NodeBlock[NODE][NODE];

/* A shared node's label is (level << LEVEL_SHIFT) + a number on which its ranks agree. Those ranks differ only in their
   lowest `level` bits, so it can be eliminated at that level of merging. */
enum { NODE_UNUSED = -1, NODE_PRIVATE = 0, LEVEL_SHIFT = 48 };

typedef struct {
  int         nodes, edges;
  PetscInt64 *label;
  double (*x)[3]; /* positions, which guide the dissection */
  int (*ends)[2]; /* two different nodes; a pair may have several edges */
} Graph;

/* The neighbours of node v are other[start[v]] to other[start[v + 1] - 1]. */
typedef struct {
  int *start, *other;
  int *end; /* 2 * edge, plus 1 if v is its second end */
} Adjacency;

/* A tree of separators, with children before their parents. An edge joins nodes only along a path to the root. */
typedef struct {
  IntList parents;      /* of each separator; -1 for the root */
  IntList separator_of; /* each node, or -1 */
} Dissection;

/* The first dissects the private nodes. The second adapts the last dissection, which must have had all of them, to new
   edges. */
PetscErrorCode DissectionCreate(Dissection *dissection, const Graph *graph, const Adjacency *adjacency);
void           DissectionUpdate(Dissection *dissection, const Graph *graph);

/* Dense matrices are stored in strips of STRIP rows, each in column-major order. The kernels work on tiles of one strip
   by GROUP columns, which fill 12 of AVX2's 16 registers. */
enum { STRIP = 12, STRIP_NODES = STRIP / NODE, GROUP = 4 };

/* The columns of the factor that belong to a front's pivots. Its rows are the pivots, padded to whole strips, and then
   the boundary. The diagonal blocks of each GROUP of columns are kept apart, inverted, after the last strip. */
typedef struct {
  double *values;
  int     columns, pivot_strips, strips;
} Panel;

static inline double *PanelStrip(const Panel *panel, int strip)
{
  return panel->values + (size_t)strip * STRIP * (size_t)panel->columns;
}

static inline size_t PanelSize(const Panel *panel)
{
  return (size_t)panel->columns * (size_t)(STRIP * panel->strips + GROUP);
}

/* Where a strip starts in a lower triangular matrix, in which each strip ends with its square diagonal block. */
static inline size_t TriangleStrip(int strip)
{
  return (size_t)(STRIP * STRIP / 2) * (size_t)strip * (size_t)(strip + 1);
}

/* Factors one strip, after all pivot strips before it. Pivots are at least `floor`. */
void PanelFactorStrip(const Panel *panel, int strip, double floor);

/* Sets one strip of the update matrix to -L21 L21', where L21 is the boundary's rows of the panel. */
void PanelUpdateStrip(const Panel *panel, int boundary_strip, double update[]);

/* Forward and backward substitution, on a vector with an entry for each row. */
void PanelForward(const Panel *panel, double v[]);
void PanelBackward(const Panel *panel, double v[]);

/* A block of the matrix, and its place among the nodes of a front. */
typedef struct {
  int row, column;
  int end; /* as in Adjacency, for the row; or -1 - the node, for a diagonal block */
} FrontEntry;

typedef struct {
  int     pivots, boundary;  /* counts of nodes */
  int     child, sibling;    /* or -1 */
  int     source;            /* the rank whose update matrix it receives, or -1 */
  int     thread;            /* or -1 if all work on it together */
  int     first_node, nodes; /* the graph's nodes that enter and leave a solve here */
  int     first_place;       /* in `places` */
  int     first_entry, entries;
  Panel   panel;
  double *update, *vector;
} Front;

typedef struct {
  MPI_Comm           comm;
  int                tag;
  int                target;  /* the rank that gets the last front's update matrix, or -1 */
  int                threads; /* that have fronts of their own */
  Dissection         dissection;
  ListOf(Front)      fronts; /* with children before their parents */
  IntList            nodes;  /* sorted by front */
  IntList            places; /* for each boundary node of each front, its row of nodes in the parent */
  ListOf(FrontEntry) entries;
  double             flops, size; /* on this rank: of one factorisation; and the doubles in the factor */
  double            *memory;
  size_t             capacity;
} Cholesky;

/* The symbolic factorisation: finds the fronts, their flops and their size. `reuse` adapts the last dissection. */
PetscErrorCode CholeskyAnalyse(Cholesky *cholesky, const Graph *graph, bool reuse);

/* Gives the fronts their threads and their memory. */
PetscErrorCode CholeskyAllocate(Cholesky *cholesky);

/* The rows of an edge's block are those of its first end. No eigenvalue of the sum may be below `floor`. */
PetscErrorCode CholeskyFactor(const Cholesky *cholesky, NodeBlock diagonal[], NodeBlock edges[], double floor);

/* Replaces each rank's summand of the right-hand side by the solution, on all nodes that it uses. */
PetscErrorCode CholeskySolve(const Cholesky *cholesky, double (*v)[NODE]);
PetscErrorCode CholeskyDestroy(Cholesky *cholesky);

static inline const int *FrontNodes(const Cholesky *cholesky, const Front *front)
{
  return cholesky->nodes.items + front->first_node;
}

static inline int *FrontPlaces(const Cholesky *cholesky, const Front *front)
{
  return cholesky->places.items + front->first_place;
}

static inline int StripsOf(int nodes)
{
  return (nodes + STRIP_NODES - 1) / STRIP_NODES;
}

static inline double FrontFlops(const Front *front)
{
  const double p = NODE * front->pivots, b = NODE * front->boundary;

  return p * (p * p / 3 + p * b + b * b);
}

#endif
