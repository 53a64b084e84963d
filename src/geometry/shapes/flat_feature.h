/* The face, edge or vertex of a solid that lies furthest along a direction. Plain C. */
#ifndef RELCP_GEOMETRY_SHAPES_FLAT_FEATURE_H
#define RELCP_GEOMETRY_SHAPES_FLAT_FEATURE_H

#include "geometry/shapes/solid.h"

enum { MAX_FEATURE_POINTS = 16 }; /* a face with more corners is represented by so many of them */

/* The points are on the solid's core, from its centre. The surface lies `rounding` beyond the core. */
struct FlatFeature {
  int    count; /* 0 for a round solid, 2 for an edge, or the corners of a face in their order */
  double points[MAX_FEATURE_POINTS][3];
  double normal[3]; /* of a face */
  double rounding;
};

/* A solid of FAMILY_FLAT gives the face that is most nearly across n, however steep that is, or a cylinder's side. A
   spherocylinder gives its axis. */
void SolidFlatFeature(const Solid *solid, const double n[3], FlatFeature *feature);

static inline bool SolidIsFlat(const Solid *solid)
{
  return ShapeOpsOf(solid->shape)->family == FAMILY_FLAT;
}

/* The `support` of FAMILY_FLAT. */
double FlatSupport(const Solid *solid, const double n[3], double arm[3]);

#endif
