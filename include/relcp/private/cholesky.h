/* Sparse Cholesky factorisation of a matrix of 3 x 3 blocks, by the multifrontal method on a nested dissection.

   Each rank holds a summand of the matrix. It eliminates its private nodes, and what remains is merged between ranks
   in pairs, then fours, and so on. No rank sees the whole matrix, and every sum has a fixed order. */
#ifndef RELCP_CHOLESKY_H
#define RELCP_CHOLESKY_H

#include <relcp/private/sys.h>

enum { NODE = 3 }; /* unknowns */

typedef double NodeBlock[NODE][NODE];

/* The label of a node that several ranks use is its level, and then a number that they agree on. Those ranks differ
   only in their lowest `level` bits. */
enum { NODE_UNUSED = -1, NODE_PRIVATE = 0, LEVEL_SHIFT = 48 };

typedef struct {
  int         nodes, edges;
  PetscInt64 *label;
  double (*x)[3]; /* where each node is */
  int (*ends)[2]; /* two different nodes; a pair may have several edges */
} Graph;

/* The neighbours of node v are other[start[v]] to other[start[v + 1] - 1]. */
typedef struct {
  int *start, *other;
  int *end; /* twice the edge, and 1 more if v is its second end */
} Adjacency;

/* A tree of separators, with children before their parents. An edge joins nodes only along a path to the root. */
typedef struct {
  List parents; /* int, of each separator; -1 for the root */
  List homes;   /* int: each node's separator, or -1 */
} Dissection;

/* Dissects the private nodes; or adapts the last dissection, which must have had all of them, to new edges. */
PetscErrorCode DissectionMake(Dissection *dissection, const Graph *graph, const Adjacency *adjacency);
void           DissectionMend(Dissection *dissection, const Graph *graph);

/* Dense matrices are kept in strips of rows, each of which holds its columns one after the other. */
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

/* Where a strip starts in a lower triangle, whose strips end with their diagonal tiles. */
static inline size_t TriangleStrip(int strip)
{
  return (size_t)(STRIP * STRIP / 2) * (size_t)strip * (size_t)(strip + 1);
}

/* Factors one strip, after all pivot strips before it. Pivots are at least `floor`. */
void PanelFactorStrip(const Panel *panel, int strip, double floor);

/* Sets one strip of the boundary's triangle to what the elimination adds to it. */
void PanelUpdateStrip(const Panel *panel, int boundary_strip, double triangle[]);

/* The two halves of a solve, on a vector with an entry for each row. */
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
  int     source;            /* the rank whose remainder it stands for, or -1 */
  int     thread;            /* or -1 if all work on it together */
  int     first_node, nodes; /* the graph's nodes that enter and leave a solve here */
  int     first_place;       /* where its boundary lies in its parent */
  int     first_entry, entries;
  Panel   panel;
  double *triangle, *vector;
} Front;

typedef struct {
  MPI_Comm   comm;
  int        tag;
  int        target;  /* the rank that gets the remainder of the last front, or -1 */
  int        threads; /* that have fronts of their own */
  Dissection dissection;
  List       fronts;        /* Front, with children before their parents */
  List       nodes, places; /* int */
  List       entries;       /* FrontEntry */
  double     flops, size;   /* on this rank: of one factorisation; and the doubles that it needs */
  double    *memory;
  size_t     capacity;
} Cholesky;

/* Finds the fronts, their flops and their size. With `reuse`, the last dissection is mended instead of replaced. */
PetscErrorCode CholeskyAnalyse(Cholesky *cholesky, const Graph *graph, bool reuse);

/* Gives the fronts their threads and their memory. */
PetscErrorCode CholeskyAllocate(Cholesky *cholesky);

/* The rows of an edge's block are those of its first end. No eigenvalue of the sum may be below `floor`. */
PetscErrorCode CholeskyFactor(const Cholesky *cholesky, NodeBlock diagonal[], NodeBlock edges[], double floor);

/* Replaces each rank's summand of the right-hand side by the solution, on all nodes that it uses. */
PetscErrorCode CholeskySolve(const Cholesky *cholesky, double (*v)[NODE]);
PetscErrorCode CholeskyDestroy(Cholesky *cholesky);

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
