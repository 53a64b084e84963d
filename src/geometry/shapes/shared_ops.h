/* The parts of ShapeOps that several shapes share. Plain C. */
#ifndef RELCP_GEOMETRY_SHAPES_SHARED_OPS_H
#define RELCP_GEOMETRY_SHAPES_SHARED_OPS_H

#include "geometry/shapes/solid.h"

/* Sets Solid.axis. */
void PrepareAxis(Solid *solid);

/* The feature, 1 or 2, at the negative or the positive end of a body axis; and of the axis with the largest size. */
int EndFeature(const Solid *solid, int axis, const double arm[3]);
int LongestAxisFeature(const Solid *solid, const double arm[3]);

void InertiaOfEllipsoid(const double semi_axes[3], double mass, double moments[3]);
void EllipsoidOfInertia(const Solid *solid, double semi_axes[3]);

/* The projected area of a convex solid, from its support points. */
double OutlineArea(const Solid *solid);

/* The place, from -1 to 1, of one of `count` proxy spheres that are evenly spaced along a line. */
static inline double ProxyPlace(int index, int count)
{
  return count > 1 ? 2.0 * index / (count - 1) - 1 : 0;
}

/* The spherocylinder's, which also hold for a sphere. */
double RodVolume(const Solid *rod);
void   RodInertia(const Solid *rod, double mass, double moments[3]);
double RodProjectedArea(const Solid *rod);
void   RodEquivalentEllipsoid(const Solid *rod, double semi_axes[3]);
double RodSupport(const Solid *rod, const double n[3], double arm[3]);
double RodProxySphere(const Solid *rod, int index, double arm[3]);

#endif
