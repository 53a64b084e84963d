/* Signed separation of two solids, at one pose and along a motion. Plain C.

   The functions ignore the solids' positions and take d, the centre of b less the centre of a, so that the caller
   can choose the periodic image. */
#ifndef RELCP_GEOMETRY_PAIRS_SEPARATION_H
#define RELCP_GEOMETRY_PAIRS_SEPARATION_H

#include "geometry/shapes/solid.h"

typedef struct {
  double gap;       /* negative in overlap */
  double normal[3]; /* unit, from a to b */
  double arm[2][3]; /* the nearest surface points of a and b, each from its own centre */
} ContactPoint;

/* On entry contact->normal is a unit guess; it also decides cases that have no preferred direction. Once the gap is
   known to exceed cutoff the search may stop: then gap is a lower bound above cutoff, and the arms are not set.
   An overlap is never underestimated. */
void Separation(const Solid *a, const Solid *b, const double d[3], double cutoff, ContactPoint *contact);

/* A cheaper form that only decides whether the gap exceeds the cutoff. The gap is a lower bound, the normal a guess. */
void SeparationRoughly(const Solid *a, const Solid *b, const double d[3], double cutoff, ContactPoint *contact);

/* As Separation(), but finds every local minimum up to the cutoff, deepest first, and returns their number. Only a
   torus has more than one. Faces and edges that are flat give the corners of what they share. */
enum { MAX_CONTACT_POINTS = 4 };
int SeparationAll(const Solid *a, const Solid *b, const double d[3], double cutoff,
                  ContactPoint contacts[MAX_CONTACT_POINTS]);

/* The arguments and the result of one call of Separation(), for use in batches. */
typedef struct {
  const Solid *solid[2]; /* the first is NULL if there is nothing to find */
  double       d[3], cutoff;
  ContactPoint point;
  bool         answered;
  double       closing; /* for the caller's own use */
} Query;

/* The SIMD kernel. It answers most queries about two ellipsoids, and leaves the others to Separation(). */
void SeparateEllipsoidLanes(int count, Query queries[]);

/* Ends a search early, once it has two surface points whose distance is within `gap` of the least, or is below
   `distance`. Zeros ask for the full accuracy. */
typedef struct {
  double gap, distance;
} Precision;

/* The SIMD kernel for a superellipsoid and a built-in convex shape. It skips queries that are marked as answered. One
   that it leaves open has a better guess. */
void SeparateSuperellipsoidLanes(int count, Query queries[], Precision precision);

/* The gap between the two supporting planes of a given normal: a lower bound on the separation. */
double SeparationAlong(const Solid *a, const Solid *b, const double d[3], const double normal[3]);

/* The shortest translation within the xy plane that separates the two outlines. The arms are zero. */
void SeparationInPlane(const Solid *a, const Solid *b, const double d[3], ContactPoint *contact);

/* For spherocylinders that lie nearly side by side, sets the contact points at both ends of their shared span.
   Returns false for any other pair. */
bool SeparationAtSpanEnds(const Solid *a, const Solid *b, const double d[3], ContactPoint ends[2]);

/* Two solids that move at constant rates from time 0 to time 1. */
typedef struct {
  const Solid  *start[2];
  const double *motion[2];
  double        d[3];    /* at time 0 */
  int           part[2]; /* of a compound */
} MovingPair;

/* Finds the first time at which the overlap grows to about `depth`, given the contact points at times 0 and 1
   (lower bounds will do). Arms are from the centres of the parts. Returns false if it never exceeds depth. */
bool TimeOfImpact(const MovingPair *pair, const ContactPoint *first, const ContactPoint *last, double depth,
                  double *time, ContactPoint *contact);

#endif
