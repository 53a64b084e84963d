/* Signed separation of any two convex sets, from their support points alone. Plain C. */
#ifndef RELCP_GEOMETRY_PAIRS_CONVEX_H
#define RELCP_GEOMETRY_PAIRS_CONVEX_H

#include "geometry/pairs/separation.h"

/* The accuracy asked of a gap, relative to the size of the pair. */
static const double convex_noise = 1e-12;

/* A convex core with a margin: the points within `radius` of the core. */
typedef struct {
  void (*support)(const void *core, const double n[3], double point[3]);
  const void *core;
  double      radius;
  double      inner, outer;  /* the radii of the core, roughly */
  double      q[4];          /* its axes give the starting directions for a deep overlap */
  bool        in_body_frame; /* `support` works in the frame of q, and not in the world's */
} Convex;

/* The solid has to outlast the result. It must be convex. */
Convex ConvexOfSolid(const Solid *solid);

/* As Separation(). */
void SeparateConvex(const Convex *a, const Convex *b, const double d[3], double cutoff, ContactPoint *contact);

/* The same where the normal is only the line of centres. Near a sharp edge even a shallow overlap has several ways out,
   and this looks for the shortest. */
void SeparateConvexWithoutGuess(const Solid *a, const Solid *b, const double d[3], double cutoff,
                                ContactPoint *contact);

/* As SeparationAll(), for a torus and any convex set. */
int SeparateTorusFromConvex(const Solid *torus, const Convex *other, const double d[3], double cutoff,
                            ContactPoint contacts[MAX_CONTACT_POINTS]);

/* As SeparateConvex(), for two sets that are apart, with an error of up to `accuracy` in their gap. */
void NearestPointsRoughly(const Convex *a, const Convex *b, const double d[3], double accuracy, ContactPoint *contact);

#endif
