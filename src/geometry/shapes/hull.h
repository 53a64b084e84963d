/* Hulls: convex shapes that are defined by a support function at unit size, and scaled along their axes. Plain C. */
#ifndef RELCP_GEOMETRY_SHAPES_HULL_H
#define RELCP_GEOMETRY_SHAPES_HULL_H

#include "geometry/shapes/solid.h"

/* The mass properties and the bounds of a hull with sizes of 1. */
struct Hull {
  double volume, squares[3]; /* the means of x^2, y^2 and z^2 over the volume */
  double inner, outer;       /* radii; the second is an upper bound */
  double extent[3];          /* half-widths of a bounding box about the centre */
};

/* They need only the `support` and `mass_properties` of the ShapeKind. */
extern const ShapeOps hull_ops;

/* Computes the properties once for each shape and parameters. Threads may ask only for those already in the cache. */
bool HullFind(ReLCPShape shape, const double parameters[2], Hull *hull, char why[WHY_SIZE]);

/* The `mass_properties` of a shape that has no closed form: integrates its support function. */
bool HullMassProperties(const ShapeKind *kind, const double parameters[2], Hull *hull, char why[WHY_SIZE]);

/* A second exponent of 0 means the same as the first. */
static inline double SuperellipsoidExponent(const double parameters[2], int k)
{
  return parameters[k] == 0 ? parameters[0] : parameters[k];
}

static inline bool SolidHasTwoExponents(const Solid *solid)
{
  return solid->shape == RELCP_SUPERELLIPSOID &&
         SuperellipsoidExponent(solid->hull.parameters, 1) != solid->hull.parameters[0];
}

ReLCPSupportFn SuperellipsoidSupport;

/* The support points of any solid along several directions, which need not be unit vectors. Those of a superellipsoid
   are found in SIMD lanes. */
enum { MAX_SUPPORT_POINTS = 8 };
void SolidSupportPoints(const Solid *solid, int count, const double directions[][3], double arms[][3]);

#endif
