/* Systems with A + a diagonal, reduced to the bodies' unknowns.

   With W = L L' and B = L' D, A is B'B, and the inverse of B'B + 1/S is S - S B' (I + B S B')^-1 B S. The matrix in
   brackets is W^-1 + D S D' in coordinates in which fixed and planar unknowns need no special care. */
#ifndef RELCP_BODY_SPACE_H
#define RELCP_BODY_SPACE_H

#include <relcp/private/cholesky.h>

/* The part of a column of B that lies on one node. */
typedef struct {
  double value[NODE];
  int    node, row;
} Term;

/* A body is one node in planar mode, and otherwise two: its translation and its rotation. */
typedef struct {
  int      parts;
  List     terms;           /* Term, by rows; an edge joins every two of a row */
  List     labels, x, ends; /* of the graph */
  List     diagonal, edges; /* NodeBlock */
  List     values;          /* NODE for each node */
  Graph    graph;
  Cholesky cholesky;
  bool     analysed; /* for the present rows */
  int      epoch;    /* of the rows that the dissection was made for */
} BodySpace;

#endif
