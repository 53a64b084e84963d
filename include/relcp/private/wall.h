/* The surface of a wall at one pose, and its separation from a solid. Plain C. */
#ifndef RELCP_WALL_H
#define RELCP_WALL_H

#include <relcp/private/separation.h>

typedef struct {
  ReLCPWallShape shape;
  bool           outside; /* bodies stay outside a sphere, a cylinder or a cone; a funnel has two sides anyway */
  double         point[3], axis[3], radius;
  double         sine, cosine; /* of a cone's or a funnel's angle, which is above 0 and at most a right angle */
} Surface;

/* The distance of a point from the surface, negative within the wall. It changes no faster than the point moves.
   `normal` is a unit vector into the wall. */
double SurfaceDistance(const Surface *surface, const double x[3], double normal[3]);

/* Sets the touches that can carry the solid, deepest first, and returns their number, which is at least 1. A touch's
   normal points into the wall, and its second arm is zero. If the gap exceeds the cutoff, the first touch may hold
   nothing but a lower bound on it, above the cutoff. */
int SeparationFromSurface(const Solid *solid, const Surface *surface, double cutoff, Touch touches[MAX_TOUCHES]);

/* The kernel behind it for a curved surface and any solid but a sphere. */
int SeparateFromCurvedSurface(const Solid *solid, const Surface *surface, double cutoff, Touch touches[MAX_TOUCHES]);

#endif
