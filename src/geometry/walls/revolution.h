/* Coordinates for the cylinder, the cone and the funnel. Plain C.

   Each is made by revolving a straight generator about its axis. The generator starts at the surface's radius, which
   is 0 for a cone, and leans by its angle, which is 0 for a cylinder. */
#ifndef RELCP_GEOMETRY_WALLS_REVOLUTION_H
#define RELCP_GEOMETRY_WALLS_REVOLUTION_H

#include "geometry/walls/surface.h"

/* A unit vector across the axis that lies in the xy plane, so that a free choice keeps a planar scene planar. */
void InPlaneTangent(const double axis[3], double tangent[3]);

/* Cylindrical coordinates: the radial unit vector, and the radial and axial distances from the surface's point. */
typedef struct {
  double outward[3], across, up;
} Meridian;

Meridian SurfaceMeridian(const Surface *surface, const double x[3]);

/* The unit normal that has these radial and axial components at a point, times `side`. */
static inline void MeridianNormal(const Surface *surface, const Meridian *point, double side, const double toward[2],
                                  double normal[3])
{
  for (int k = 0; k < 3; k++) normal[k] = side * (toward[0] * point->outward[k] + toward[1] * surface->axis[k]);
}

/* In the half-plane through the axis, a cone or a funnel is a ray from (start, 0) along (sine, cosine). Sets the
   direction towards the ray, and returns the distance from it, which is negative below it if `sided` is set. */
double RayDistance(const Surface *surface, double start, bool sided, double across, double up, double toward[2]);

/* The half-angle about the axis within which a bounding sphere lies; pi if it is near enough to face all generators. */
double AngularWindow(const Meridian *centre, double radius);

/* How far a point lies along the generator from its start, and how far above it, on the side of the axis. */
static inline double AlongGenerator(const Surface *surface, const Meridian *point)
{
  return (point->across - surface->radius) * surface->sine + point->up * surface->cosine;
}

static inline double AboveGenerator(const Surface *surface, const Meridian *point)
{
  return point->up * surface->sine - (point->across - surface->radius) * surface->cosine;
}

/* The generator on the side of a unit vector across the axis. The normal points away from the axis. */
typedef struct {
  double start[3], direction[3], normal[3];
} Generator;

static inline Generator GeneratorTowards(const Surface *surface, const double outward[3])
{
  Generator generator;

  for (int k = 0; k < 3; k++) {
    generator.start[k] = surface->point[k] + surface->radius * outward[k];
    generator.direction[k] = surface->sine * outward[k] + surface->cosine * surface->axis[k];
    generator.normal[k] = surface->cosine * outward[k] - surface->sine * surface->axis[k];
  }
  return generator;
}

#endif
