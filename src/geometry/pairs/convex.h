/* Signed separation of any two convex sets, from their support points alone. Plain C. */
#ifndef RELCP_GEOMETRY_PAIRS_CONVEX_H
#define RELCP_GEOMETRY_PAIRS_CONVEX_H

#include "geometry/pairs/separation.h"

/* A convex core with a margin: the points within `radius` of the core. */
typedef struct {
  void (*support)(const void *core, const double n[3], double point[3]);
  const void *core;
  double      radius;
  double      inner, outer; /* the radii of the core, roughly */
  double      q[4];         /* its axes give the starting directions for a deep overlap */
} Convex;

/* The solid has to outlast the result. It must be convex. */
Convex ConvexOfSolid(const Solid *solid);

/* As Separation(). */
void SeparateConvex(const Convex *a, const Convex *b, const double d[3], double cutoff, ContactPoint *contact);

/* The same for two sets that are apart, with an error of up to `accuracy` in their gap. */
void NearestPointsRoughly(const Convex *a, const Convex *b, const double d[3], double accuracy, ContactPoint *contact);

#endif
