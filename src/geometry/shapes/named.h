/* Named shapes: the convex polyhedra and the compounds of a table. A body's one size is the radius of the sphere of its
   volume, and scales the shape. Its axes are those of the table, and its centre is the centroid. Plain C. */
#ifndef RELCP_GEOMETRY_SHAPES_NAMED_H
#define RELCP_GEOMETRY_SHAPES_NAMED_H

#include "geometry/shapes/solid.h"

enum { MAX_PARTS = 256, MAX_POLYHEDRON_VERTICES = 4096 };

/* A definition has a row for each vertex of a polyhedron, or for each part of a compound. */
typedef struct {
  char   name[SHAPE_NAME_SIZE];
  char   part[SHAPE_NAME_SIZE]; /* the shape of a part; empty for a vertex */
  int    number;                /* that the shape had in the program that stored the row */
  double x[3], q[4], size[3];   /* a vertex has only x */
  double parameters[2];         /* of a part; the first of a vertex is the polyhedron's rounding */
} ShapeRow;

typedef struct {
  double normal[3];
  int    first, count; /* among the corners, which run anticlockwise as seen from outside */
} PolyhedronFace;

typedef struct {
  int to, left, right; /* a vertex, and two faces */
} PolyhedronEdge;

typedef struct {
  int vertex_count, face_count;
  double (*vertices)[3];
  PolyhedronFace *faces;
  int            *corners;
  int            *first_edge; /* vertex v has the edges from first_edge[v] up to first_edge[v + 1] */
  PolyhedronEdge *edges;
  double          rounding; /* the shape is the points within this of the polyhedron */
} Polyhedron;

/* All at the table's own size, which is kind.default_size[0]. */
typedef struct {
  ShapeKind  kind;
  double     centroid[3];              /* in the table's coordinates */
  double     principal[4], moments[3]; /* the principal frame within the body's; and the inertia per unit of mass */
  double     inner, outer;
  Polyhedron polyhedron;
  int        part_count, row_count;
  Solid     *parts; /* from the centroid */
  ShapeRow  *rows;
} NamedShape;

extern const ShapeOps polyhedron_ops, compound_ops;

static inline const NamedShape *NamedShapeOf(ReLCPShape shape)
{
  return (const NamedShape *)shape_kinds[shape];
}

static inline double NamedScale(const Solid *solid)
{
  return solid->size[0] / shape_kinds[solid->shape]->default_size[0];
}

/* The operations that both kinds share. */
void   NamedRadii(const Solid *solid, double *inner, double *outer);
double NamedVolume(const Solid *solid);
void   NamedInertia(const Solid *solid, double mass, double moments[3]);
bool   NamedCheckParameters(const Solid *solid, char why[WHY_SIZE]);

#endif
