/* Free rotation by the implicit midpoint rule on the rotation group.

   The turn t solves I t = dt (P + P') / 2, where P' = exp(-t) P is the angular momentum seen from the turned body.
   So the angular momentum in the world is kept. The energy is too, because P' - P is perpendicular to t. */
#include <relcp/private/dynamics.h>

/* out = v - a (t x v) + b t x (t x v) */
static void Twist(const double turn[3], double a, double b, const double v[3], double out[3])
{
  double once[3], twice[3];

  Cross(turn, v, once);
  Cross(turn, once, twice);
  for (int k = 0; k < 3; k++) out[k] = v[k] - a * once[k] + b * twice[k];
}

bool RotorAdvance(const double moments[3], double dt, double spin[3], double turn[3])
{
  double momentum[3], turned[3], change = INFINITY;

  Scale(dt, spin, turn);
  if (Dot(turn, turn) == 0 || (moments[0] == moments[1] && moments[1] == moments[2])) return true;
  for (int k = 0; k < 3; k++) momentum[k] = moments[k] * spin[k];
  for (int iteration = 0; iteration < 20; iteration++) {
    const double angle = Norm(turn), half = sin(angle / 2) / angle, sine = sin(angle) / angle,
                 versine = 2 * half * half;
    const double third = angle > 1e-3 ? (1 - sine) / (angle * angle) : 1.0 / 6;
    double       jacobian[3][3], residual[3], step[3];

    Twist(turn, sine, versine, momentum, turned);
    if (change <= 1e-10 * angle) {
      for (int k = 0; k < 3; k++) spin[k] = turned[k] / moments[k];
      return true;
    }
    for (int k = 0; k < 3; k++) {
      const double unit[3] = {k == 0, k == 1, k == 2};

      Twist(turn, versine, third, unit, jacobian[k]);
      Cross(turned, jacobian[k], jacobian[k]);
      for (int i = 0; i < 3; i++) jacobian[k][i] = unit[i] - dt / 2 * jacobian[k][i] / moments[i];
      residual[k] = turn[k] - dt / 2 * (momentum[k] + turned[k]) / moments[k];
    }
    Solve3(jacobian[0], jacobian[1], jacobian[2], residual, step);
    AddScaled(turn, -1, step, turn);
    change = Norm(step);
  }
  return false;
}
