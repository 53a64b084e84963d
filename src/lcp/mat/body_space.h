/* Systems with A + a diagonal, reduced to the bodies' unknowns by the Woodbury identity.

   With W = L L' and B = L' D, A is B'B, and the inverse of B'B + 1/S is S - S B' (I + B S B')^-1 B S. The matrix in
   brackets is W^-1 + D S D' in coordinates in which fixed and planar unknowns need no special care. */
#ifndef RELCP_LCP_MAT_BODY_SPACE_H
#define RELCP_LCP_MAT_BODY_SPACE_H

#include "cholesky/cholesky.h"

/* The part of a column of B that lies on one node. */
typedef struct {
  double value[NODE];
  int    node, row;
} Term;

/* A body is one node in planar mode, and otherwise two: its translation and its rotation. */
typedef struct {
  int                  parts;  /* nodes in a body */
  ListOf(Term)         terms;  /* sorted by row; an edge joins every two of a row */
  ListOf(PetscInt64)   labels; /* this and the next two hold the graph's arrays */
  ListOf(double[3])    x;
  ListOf(int[2])       ends;
  ListOf(NodeBlock)    diagonal, edges; /* the matrix */
  ListOf(double[NODE]) values;          /* a work vector */
  Graph                graph;
  Cholesky             cholesky;
  bool                 analysed; /* for the present rows */
  int                  epoch;    /* of the rows that the dissection was made for */
} BodySpace;

#endif
