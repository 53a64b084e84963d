/* Signed separation of any two convex sets, from their support points alone. Plain C. */
#ifndef RELCP_CONVEX_H
#define RELCP_CONVEX_H

#include <relcp/private/separation.h>

/* The points within `radius` of a core. */
typedef struct {
  void (*support)(const void *core, const double n[3], double point[3]);
  const void *core;
  double      radius;
  double      inner, outer; /* the radii of the core, roughly */
  double      q[4];         /* a deep overlap is left along one of these axes, or across two */
} Convex;

/* The solid has to outlast the result. It must not be a torus. */
Convex ConvexOfSolid(const Solid *solid);

/* As Separation(). */
void SeparateConvex(const Convex *a, const Convex *b, const double d[3], double cutoff, Touch *touch);

#endif
