/* Continuous collision detection: the first time at which two moving solids overlap, by bisection. */
#include "geometry/pairs/separation.h"

enum { LEVELS = 50 }; /* halvings, after which an interval is as short as the rounding error of a time */

/* Multiples of the given depth. An interval is clear if its overlap provably stays below the first. An impact is
   reported before the overlap passes the second. The slack above 1 lets the bisection end early. */
static const double clear_depth = 1.25, impact_depth = 1.5;

typedef struct {
  double       time, d[3];
  Solid        solid[2];
  ContactPoint contact;
} Instant;

static void Pose(const MovingPair *pair, double time, Instant *instant)
{
  instant->time = time;
  for (int k = 0; k < 2; k++) SolidMove(pair->start[k], pair->motion[k], time, &instant->solid[k]);
  for (int k = 0; k < 3; k++) instant->d[k] = pair->d[k] + time * (pair->motion[1][k] - pair->motion[0][k]);
  for (int k = 0; k < 2; k++) {
    if (!SolidIsCompound(pair->start[k])) continue;
    const Solid whole = instant->solid[k];
    double      offset[3];

    CompoundPart(&whole, pair->part[k], &instant->solid[k], offset);
    AddScaled(instant->d, k ? 1 : -1, offset, instant->d);
  }
}

static Instant Midpoint(const MovingPair *pair, const Instant *early, const Instant *late)
{
  Instant middle = {.contact = early->contact};

  Pose(pair, (early->time + late->time) / 2, &middle);
  Separation(&middle.solid[0], &middle.solid[1], middle.d, INFINITY, &middle.contact);
  return middle;
}

/* A lower bound on the gap between two instants. On straight paths the gap along a fixed normal is concave in time, so
   its end values bound it. `deviation` allows for the curved paths of rotating points. */
static double PlaneBound(const Instant *from, const Instant *to, double deviation)
{
  const double *n = from->contact.normal;

  return Min(SeparationAlong(&from->solid[0], &from->solid[1], from->d, n),
             SeparationAlong(&to->solid[0], &to->solid[1], to->d, n)) -
         deviation;
}

/* Whether the gap provably stays above a value between two instants. */
static bool StaysAbove(const MovingPair *pair, const Instant *early, const Instant *late, double least_gap)
{
  const double span = late->time - early->time;
  double       closing[3], deviation = 0;

  AddScaled(pair->motion[1], -1, pair->motion[0], closing);
  double speed = Norm(closing);

  for (int k = 0; k < 2; k++) {
    speed += SolidRotationBound(pair->start[k], pair->motion[k] + 3);
    deviation += SolidChordDeviation(pair->start[k], pair->motion[k] + 3) * span * span;
  }
  return (early->contact.gap + late->contact.gap - speed * span) / 2 >= least_gap ||
         PlaneBound(early, late, deviation) >= least_gap || PlaneBound(late, early, deviation) >= least_gap;
}

bool TimeOfImpact(const MovingPair *pair, const ContactPoint *first, const ContactPoint *last, double depth,
                  double *time, ContactPoint *contact)
{
  Instant early = {.contact = *first}, pending[LEVELS];
  int     top = 0;

  pending[0].contact = *last;
  Pose(pair, 0, &early);
  Pose(pair, 1, &pending[0]);
  /* Everything before `early` is clear. Halve the next interval until it is clear too, or ends at the impact. */
  while (top >= 0) {
    const Instant *late = &pending[top];
    const bool     deep = late->contact.gap < -depth;

    if (deep && (top == LEVELS - 1 || StaysAbove(pair, &early, late, -impact_depth * depth))) {
      *time = late->time;
      *contact = late->contact;
      return true;
    }
    if (!deep && (top == LEVELS - 1 || StaysAbove(pair, &early, late, -clear_depth * depth))) early = pending[top--];
    else {
      pending[top + 1] = Midpoint(pair, &early, late);
      top++;
    }
  }
  return false;
}
