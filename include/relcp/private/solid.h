/* A shape at a pose, and what follows from it alone. Plain C. */
#ifndef RELCP_SOLID_H
#define RELCP_SOLID_H

#include <relcp/private/shapes.h>
#include <relcp/private/vec3.h>

typedef struct {
  ReLCPShape shape;
  int        proxies; /* if not 0, so many spheres stand in for it */
  double     size[3], x[3], q[4];
  double     stretch; /* what a spherocylinder gains in length during a motion */
  union {             /* kept up to date by SolidPrepare() */
    double form[6];   /* ellipsoid: R diag(a^2, b^2, c^2) R' */
    double axis[3];   /* the other analytic shapes: the body z axis */
    struct {
      double parameters[2], inner, outer;
    } hull; /* set by SolidMake() */
  };
} Solid;

/* A motion is six numbers: a translation, then a world-frame rotation vector. */
enum { MOTION = 6 };

/* At the origin and not turned. Threads must not call it. */
Solid SolidMake(ReLCPShape shape, const double size[3], const double parameters[2]);

void   SolidPrepare(Solid *solid);
void   SolidMove(const Solid *from, const double motion[MOTION], double fraction, Solid *to);
double SolidVolume(const Solid *solid);
void   SolidInertia(const Solid *solid, double mass, double moments[3]);
double SolidShadow(const Solid *solid); /* the area that it covers, seen along z; a torus must lie flat */

/* The semi-axes of the ellipsoid that stands for it in a fluid. */
void SolidLikeness(const Solid *solid, double semi_axes[3]);

/* The support function along a unit vector; a torus has that of its convex hull. arm gets a point that attains it, from
 * the centre. */
double SolidSupport(const Solid *solid, const double n[3], double arm[3]);
double SolidExtent(const Solid *solid, int axis, double side); /* from the centre, along -1 or 1 times that axis */

/* Bounds on what a turn and the stretch do: how fast the surface advances, and how far the support function rises
   above its chord. */
double SolidSwing(const Solid *solid, const double turn[3]);
double SolidBulge(const Solid *solid, const double turn[3]);

/* A bound on how far the surface has moved since the solid had orientation q. */
double SolidTurnedSince(const Solid *solid, const double q[4]);

/* The spheres of the multi-sphere baseline: their number, the distance of the furthest centre, and the radius and
   centre of one. */
int    ProxyCount(const Solid *solid);
double ProxyReach(const Solid *solid);
double ProxySphere(const Solid *solid, int index, double arm[3]);

static inline bool SolidIsHull(const Solid *solid)
{
  return solid->shape >= RELCP_SUPERELLIPSOID;
}

/* Half the distance between the cap centres. A sphere is a spherocylinder without a cylinder. */
static inline double SolidHalfCylinder(const Solid *solid)
{
  return solid->shape == RELCP_SPHEROCYLINDER ? solid->size[1] / 2 - solid->size[0] : 0;
}

static inline double SolidInnerRadius(const Solid *solid)
{
  if (SolidIsHull(solid)) return solid->hull.inner;
  return solid->shape == RELCP_ELLIPSOID ? Min(solid->size[0], Min(solid->size[1], solid->size[2])) : solid->size[0];
}

static inline double SolidOuterRadius(const Solid *solid)
{
  if (SolidIsHull(solid)) return solid->hull.outer;
  if (solid->shape == RELCP_ELLIPSOID) return Max(solid->size[0], Max(solid->size[1], solid->size[2]));
  if (solid->shape == RELCP_TORUS) return solid->size[0] + solid->size[1];
  return solid->shape == RELCP_SPHEROCYLINDER ? solid->size[1] / 2 : solid->size[0];
}

/* A bound on how far any part of the surface advances along its normal during a motion. */
static inline double SolidTravel(const Solid *solid, const double motion[MOTION])
{
  return Norm(motion) + Min(SolidSwing(solid, motion + 3), 2 * SolidOuterRadius(solid) + solid->stretch);
}

#endif
