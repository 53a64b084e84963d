/* The kernels behind Separation(), one for each pair of shape families. Plain C. */
#ifndef RELCP_GEOMETRY_PAIRS_KERNELS_H
#define RELCP_GEOMETRY_PAIRS_KERNELS_H

#include "geometry/pairs/separation.h"

/* Acts as SeparationAll() if `all` is set. Otherwise it acts as Separation(), writes one contact point and returns 1.
   The ShapeFamily of a is not below that of b. */
typedef int PairKernel(const Solid *a, const Solid *b, const double d[3], double cutoff, bool all,
                       ContactPoint contacts[]);

PairKernel SeparateCompound; /* from any shape */
PairKernel SeparateTorus;    /* from any other */
PairKernel SeparateFlats;    /* from any convex shape */
PairKernel SeparateRods;
PairKernel SeparateRodEllipsoid;
PairKernel SeparateEllipsoids;
PairKernel SeparateConvexSolids; /* any two convex shapes */

/* As SeparationRoughly(). */
void SeparateEllipsoidsRoughly(const Solid *a, const Solid *b, const double d[3], double cutoff, ContactPoint *contact);

/* As Separation() or SeparationRoughly(), for the pairs of IsSuperellipsoidPair() in either order. */
void SeparateSuperellipsoids(const Solid *a, const Solid *b, const double d[3], double cutoff, bool rough,
                             ContactPoint *contact);

/* What remains of a unit vector after a projection or a cross product has no reliable direction below this length. */
static const double degenerate_length = 1e-6;

/* An overlap deeper than this share of the inner radius may have several local maxima of the gap. */
static const double deep_overlap = 0.02;

/* Whether one is a superellipsoid, and the other a built-in convex shape. */
static inline bool IsSuperellipsoidPair(const Solid *a, const Solid *b)
{
  return (a->shape > b->shape ? a : b)->shape == RELCP_SUPERELLIPSOID && a->shape != RELCP_TORUS &&
         b->shape != RELCP_TORUS;
}

/* Newton's method for ellipsoids has converged once the gradient of the gap over the normals is below 1e-11 of the
   pair's size. This is the square of that. */
static const double converged_gradient_squared = 1e-22;

/* Above this gap, a local maximum over the normals of two ellipsoids is the global one: it is half the sum of their
   smallest radii of curvature, negated. The first may be NULL, for a point. */
static inline double ShallowGap(const Solid *a, const Solid *b)
{
  const double first = a ? SolidInnerRadius(a) * SolidInnerRadius(a) / SolidOuterRadius(a) : 0;

  return -0.5 * (first + SolidInnerRadius(b) * SolidInnerRadius(b) / SolidOuterRadius(b));
}

#endif
