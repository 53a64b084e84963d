/* The integration goes in segments, in each of which the force has a fixed direction. The velocity is linear there and
   the work quadratic, so the ends of the compression and of the expansion are found exactly. A slip that keeps its
   direction, as in any planar impact, is one segment, and so is all that follows once the slip has stopped. */
#include "restitution/routh.h"
#include "sys/sys.h"

/* A slip that turns is followed by the midpoint rule, in segments that change it by at most this fraction. */
static const double slip_change = 0.02;

/* The segments shrink with the slip. It counts as stopped below this fraction of the first speed, or after so many. */
static const double stopped_slip = 1e-9;
enum { MAX_SEGMENTS = 20000 };

/* A mobility may come from an iterative solve, so what is below this fraction of it counts as zero. */
static const double mobility_error = 1e-8;

/* A contact that friction has locked is at rest if it approaches at less than this fraction of the first speed. */
static const double locked_speed = 1e-6;

enum { BISECTIONS = 60 };

typedef struct {
  const RoughImpact *impact;
  double             velocity[3], impulse[3];
  double             stored; /* the work that the normal force has yet to give back */
  bool               ended;
} Integration;

/* The change of the velocity for a unit normal impulse with this friction. */
static void RateOf(const RoughImpact *impact, const double friction[2], double rate[3])
{
  for (int k = 0; k < 3; k++) rate[k] = Dot(impact->mobility[k], (double[3]){1, friction[0], friction[1]});
}

/* Adds a normal impulse of up to `length`. Returns false if that is infinite and does not end the impact. */
static bool Advance(Integration *s, const double friction[2], double length)
{
  const double share = s->impact->restitution * s->impact->restitution;
  double       rate[3];

  RateOf(s->impact, friction, rate);
  while (length > 0 && !s->ended) {
    const double speed = s->velocity[0], a = rate[0];
    const bool   compressing = speed < 0 || (speed == 0 && a <= 0);
    const double to_reversal = speed * a < 0 ? -speed / a : INFINITY, square = speed * speed + 2 * a * s->stored;
    const double to_end = compressing || square < 0 ? INFINITY
                          : s->stored > 0           ? 2 * s->stored / (speed + sqrt(square))
                                                    : 0;
    const double part = Min(length, Min(to_reversal, to_end));

    if (!isfinite(part)) return false;
    s->stored -= (compressing ? share : 1) * part * (speed + a * part / 2);
    AddScaled(s->velocity, part, rate, s->velocity);
    AddScaled(s->impulse, part, (double[3]){1, friction[0], friction[1]}, s->impulse);
    if (part == to_reversal) s->velocity[0] = 0;
    s->ended = part == to_end;
    length -= part;
  }
  return true;
}

/* The friction for which the slip grows at -growth times that friction. Returns its magnitude. */
static double FrictionForGrowth(const RoughImpact *impact, double growth, double friction[2])
{
  const double(*K)[3] = impact->mobility;
  const double a = K[1][1] + growth, b = K[1][2], c = K[2][2] + growth, determinant = a * c - b * b;

  friction[0] = (b * K[2][0] - c * K[1][0]) / determinant;
  friction[1] = (b * K[1][0] - a * K[2][0]) / determinant;
  return hypot(friction[0], friction[1]);
}

/* Without slip, the contact sticks if the cone allows. Otherwise it slips in the one direction that friction keeps. */
static void FrictionFromRest(const RoughImpact *impact, double size, double friction[2])
{
  double low = mobility_error * size, high = size / impact->friction;

  if (FrictionForGrowth(impact, low, friction) <= impact->friction) return;
  for (int k = 0; k < BISECTIONS; k++) {
    const double middle = sqrt(low * high);

    *(FrictionForGrowth(impact, middle, friction) > impact->friction ? &low : &high) = middle;
  }
  FrictionForGrowth(impact, high, friction);
}

static void FrictionAgainst(const RoughImpact *impact, const double velocity[3], double friction[2])
{
  const double slip = hypot(velocity[1], velocity[2]);

  for (int k = 0; k < 2; k++) friction[k] = -impact->friction * velocity[1 + k] / slip;
}

/* One segment of slip. `size` is the trace of the mobility. */
static bool Slip(Integration *s, double size)
{
  const RoughImpact *impact = s->impact;
  const double(*K)[3] = impact->mobility, *v = s->velocity, slip = hypot(v[1], v[2]);
  double friction[2], rate[3], middle[3];

  FrictionAgainst(impact, v, friction);
  RateOf(impact, friction, rate);
  const double along = (rate[1] * v[1] + rate[2] * v[2]) / slip, across = (rate[2] * v[1] - rate[1] * v[2]) / slip;

  if (fabs(across) <= mobility_error * size) return Advance(s, friction, along < 0 ? -slip / along : INFINITY);
  const double length = slip_change * slip / (hypot(K[1][0], K[2][0]) + impact->friction * (K[1][1] + K[2][2]));

  AddScaled(v, length / 2, rate, middle);
  FrictionAgainst(impact, middle, friction);
  return Advance(s, friction, length);
}

bool RouthIntegrate(const RoughImpact *impact, double impulse[3])
{
  const double size = impact->mobility[0][0] + impact->mobility[1][1] + impact->mobility[2][2];
  const double speed = Norm(impact->velocity);
  Integration  s = {.impact = impact};
  double       friction[2], rate[3];

  if (!(impact->mobility[0][0] > mobility_error * size)) return false;
  Copy(impact->velocity, s.velocity);
  for (int k = 0; k < MAX_SEGMENTS && !s.ended && hypot(s.velocity[1], s.velocity[2]) > stopped_slip * speed; k++)
    if (!Slip(&s, size)) return false;
  if (!s.ended) {
    FrictionFromRest(impact, size, friction);
    RateOf(impact, friction, rate);
    /* A hinged body that sticks cannot move at all. */
    if (rate[0] <= locked_speed * impact->mobility[0][0]) s.ended = s.velocity[0] > -locked_speed * speed;
    else Advance(&s, friction, INFINITY);
  }
  Copy(s.impulse, impulse);
  return s.ended;
}
