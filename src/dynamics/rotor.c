/* Free rotation by the implicit midpoint rule on the rotation group.

   The turn t solves I t = dt (P + P') / 2, where P' = exp(-t) P is the angular momentum seen from the turned body.
   So the angular momentum in the world is kept. The energy is too, because P' - P is perpendicular to t. */
#include "dynamics/dynamics.h"

/* Newton's method converges in a few iterations unless the turn is too large. It is quadratic, so a relative change
   below the tolerance leaves only rounding. */
enum { MAX_NEWTON_ITERATIONS = 20 };
static const double newton_tolerance = 1e-7;

/* Below this angle, (1 - sin(a) / a) / a^2 loses digits and is replaced by its limit. */
static const double small_angle = 1e-3;

/* Stands in for an angle of 0, by which the coefficients cannot be divided. */
static const double tiny_angle = 1e-100;

/* out = v - a (t x v) + b t x (t x v) */
static void Twist(const double turn[3], double a, double b, const double v[3], double out[3])
{
  double once[3], twice[3];

  Cross(turn, v, once);
  Cross(turn, once, twice);
  for (int k = 0; k < 3; k++) out[k] = v[k] - a * once[k] + b * twice[k];
}

/* In the body's frame. On entry `turn` is a guess, and `spin` is dt times the angular velocity. On return that is the
   one in the turned frame. */
static bool Advance(const double moments[3], double spin[3], double turn[3])
{
  double momentum[3], half_inverse[3], turned[3];

  for (int k = 0; k < 3; k++) momentum[k] = moments[k] * spin[k], half_inverse[k] = 0.5 / moments[k];
  for (int iteration = 0; iteration < MAX_NEWTON_ITERATIONS; iteration++) {
    const double angle = Max(Norm(turn), tiny_angle), half = sin(angle / 2) / angle, sine = 2 * half * cos(angle / 2);
    const double versine = 2 * half * half, third = angle > small_angle ? (1 - sine) / (angle * angle) : 1.0 / 6;
    double       jacobian[3][3], residual[3], step[3], body_step[3], change[3];

    Twist(turn, sine, versine, momentum, turned);
    for (int k = 0; k < 3; k++) {
      const double unit[3] = {k == 0, k == 1, k == 2};

      Twist(turn, versine, third, unit, jacobian[k]);
      Cross(turned, jacobian[k], jacobian[k]);
      for (int i = 0; i < 3; i++) jacobian[k][i] = unit[i] - half_inverse[i] * jacobian[k][i];
      residual[k] = turn[k] - half_inverse[k] * (momentum[k] + turned[k]);
    }
    Solve3(jacobian[0], jacobian[1], jacobian[2], residual, step);
    Twist(turn, versine, third, step, body_step);
    AddScaled(turn, -1, step, turn);
    if (!(Dot(step, step) <= newton_tolerance * newton_tolerance * Dot(spin, spin))) continue;
    /* So small a step turns the momentum linearly. */
    Cross(turned, body_step, change);
    for (int k = 0; k < 3; k++) spin[k] = 2 * half_inverse[k] * (turned[k] - change[k]);
    return true;
  }
  return false;
}

bool RotorTurn(const Solid *solid, const double moments[3], double dt, const double linear_turn[3], double turn[3],
               double gain[3])
{
  double principal[4], axes[3][3], spin[3], own_turn[3];

  if (Dot(linear_turn, linear_turn) == 0 || (moments[0] == moments[1] && moments[1] == moments[2])) {
    for (int k = 0; k < 3; k++) turn[k] = linear_turn[k], gain[k] = 0;
    return true;
  }
  SolidPrincipalFrame(solid, principal);
  QuatAxes(principal, axes);
  for (int k = 0; k < 3; k++) spin[k] = Dot(axes[k], linear_turn), own_turn[k] = Dot(axes[k], turn);
  if (!Advance(moments, spin, own_turn)) return false;
  for (int k = 0; k < 3; k++) turn[k] = gain[k] = 0;
  for (int k = 0; k < 3; k++) {
    AddScaled(turn, own_turn[k], axes[k], turn);
    AddScaled(gain, (spin[k] - own_turn[k]) / dt, axes[k], gain);
  }
  return true;
}
