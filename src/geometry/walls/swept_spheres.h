/* Rods and tori against walls. Each is a sphere swept along a path, a segment or a circle. Plain C. */
#ifndef RELCP_GEOMETRY_WALLS_SWEPT_SPHERES_H
#define RELCP_GEOMETRY_WALLS_SWEPT_SPHERES_H

#include "geometry/walls/gap_function.h"
#include "geometry/walls/revolution.h"
#include "geometry/walls/wall_query.h"

/* The segment centre + at e1, for `at` from -1 to 1, or the circle centre + cos(at) e1 + sin(at) e2. */
typedef struct {
  const WallQuery   *query;
  SurfaceDistanceFn *distance; /* from the wall, or from a part of it */
  bool               circle;
  double             centre[3], e1[3], e2[3];
} SweptPath;

/* The sphere at one place on the path. The distance and the normal are those of its centre. */
typedef struct {
  double x[3], velocity[3], distance, normal[3]; /* the velocity is the derivative of x by `at` */
} SweptSphere;

/* The kernels for the sphere, the cylinder and the cone. */
WallKernel CollideWallRod, CollideWallTorus;

/* Their parts, which the funnel's kernels use too. */
SweptPath    RodPath(const WallQuery *query);
SweptPath    TorusPath(const WallQuery *query);
SweptSphere  SweptSphereAt(const SweptPath *path, double at);
GapFunction  PathGapFunction(const SweptPath *path);
ContactPoint SweptSphereContact(const WallQuery *query, const SweptSphere *sphere);

/* Keeps a rod's contact points at its caps, and at `count` places between them that may be minima. */
enum { MAX_INNER_PLACES = 3 };
void KeepRodContacts(WallQuery *query, const SweptPath *path, int count, const double inner[]);

/* The local minima of the distance along a torus's circle, and the contact points that follow from them. */
int  FindTorusMinima(const SweptPath *path, GapSample minima[MAX_MINIMA]);
void KeepTorusContacts(WallQuery *query, const SweptPath *path, int count, const GapSample minima[]);

#endif
