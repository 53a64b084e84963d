/* Signed separation of two solids, at one pose and along a motion. Plain C.

   The functions ignore the solids' positions and take d, the centre of b less the centre of a, so that the caller
   can choose the periodic image. */
#ifndef RELCP_SEPARATION_H
#define RELCP_SEPARATION_H

#include <relcp/private/solid.h>

typedef struct {
  double gap;       /* negative in overlap */
  double normal[3]; /* unit, from a to b */
  double arm[2][3]; /* the nearest surface points of a and b, each from its own centre */
} Touch;

/* On entry touch->normal is a unit guess; it also decides cases that have no preferred direction. Once the gap is
   known to exceed cutoff the search may stop: then gap is a lower bound above cutoff, and the arms are not set.
   An overlap is never underestimated. */
void Separation(const Solid *a, const Solid *b, const double d[3], double cutoff, Touch *touch);

/* The same, but a gap within the cutoff may be only a lower bound too, and its normal a guess. */
void SeparationRoughly(const Solid *a, const Solid *b, const double d[3], double cutoff, Touch *touch);

/* The same, but with every local minimum up to the cutoff, deepest first. Only a torus has more than one. */
enum { MAX_TOUCHES = 4 };
int SeparationAll(const Solid *a, const Solid *b, const double d[3], double cutoff, Touch touches[MAX_TOUCHES]);

/* The arguments of a call of Separation(), for many at once. */
typedef struct {
  const Solid *solid[2]; /* the first is NULL if there is nothing to find */
  double       d[3], cutoff;
  Touch        touch;
  bool         answered;
  double       closing; /* for the caller's own use */
} Query;

/* Answers most of the queries that are about two ellipsoids, and leaves the others as they are. */
void SeparateEllipsoidLanes(int count, Query queries[]);

/* The gap between the two supporting planes of a given normal: a lower bound on the separation. */
double SeparationAlong(const Solid *a, const Solid *b, const double d[3], const double normal[3]);

/* The shortest translation within the xy plane that parts the two outlines. The arms are zero. */
void SeparationInPlane(const Solid *a, const Solid *b, const double d[3], Touch *touch);

/* For spherocylinders that lie nearly side by side, sets the touches at both ends of their shared span. */
bool SeparationAtSpanEnds(const Solid *a, const Solid *b, const double d[3], Touch ends[2]);

/* Two solids that move at constant rates from time 0 to time 1. */
typedef struct {
  const Solid  *start[2];
  const double *motion[2];
  double        d[3]; /* at time 0 */
} Sweep;

/* Finds the first time at which the overlap grows to about `depth`, given the touches at times 0 and 1 (lower bounds
   will do). Returns false if it never exceeds depth. */
bool SweepFindImpact(const Sweep *sweep, const Touch *first, const Touch *last, double depth, double *time,
                     Touch *touch);

/* The kernels behind Separation(), by kind of pair. A "rod" is a sphere or a spherocylinder. */
int  SeparateRing(const Solid *torus, const Solid *other, const double d[3], double cutoff, bool all,
                  Touch touches[MAX_TOUCHES]);
void SeparateRods(const Solid *a, const Solid *b, const double d[3], Touch *touch);
void SeparateEllipsoids(const Solid *a, const Solid *b, const double d[3], double cutoff, bool rough, Touch *touch);
void SeparateRodEllipsoid(const Solid *rod, const Solid *ellipsoid, const double d[3], double cutoff, Touch *touch);

/* Above this gap, a local maximum over the normals of two ellipsoids is the global one. The first may be NULL, for a
   point. */
static inline double ShallowGap(const Solid *a, const Solid *b)
{
  const double first = a ? SolidInnerRadius(a) * SolidInnerRadius(a) / SolidOuterRadius(a) : 0;

  return -0.5 * (first + SolidInnerRadius(b) * SolidInnerRadius(b) / SolidOuterRadius(b));
}

#endif
