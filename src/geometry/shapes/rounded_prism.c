/* Integrals over a rounded prism, and the check of its rounding. */
#include "geometry/shapes/rounded_prism.h"
#include <stdio.h>

double PrismIntegral(double half, double rounding, int power, const double f[SECTION_TERMS])
{
  /* Of t^k (1 - t^2)^(m/2) from 0 to 1, by m and k. */
  static const double caps[SECTION_TERMS][3] = {{1, 1.0 / 2, 1.0 / 3},
                                                {RELCP_PI / 4, 1.0 / 3, RELCP_PI / 16},
                                                {2.0 / 3, 1.0 / 4, 2.0 / 15},
                                                {3 * RELCP_PI / 16},
                                                {8.0 / 15}};
  const double        r = rounding;
  double              sum = 0, width = 1;

  for (int m = 0; m < SECTION_TERMS; m++, width *= r) {
    const double *cap = caps[m];

    sum +=
        f[m] * width *
        (power ? half * half * (half / 3 + r * cap[0]) + r * r * (2 * half * cap[1] + r * cap[2]) : half + r * cap[0]);
  }
  return 2 * sum;
}

double PrismRounding(const Solid *solid)
{
  return solid->hull.parameters[0];
}

bool PrismCheckParameters(const Solid *solid, char why[WHY_SIZE])
{
  const char *name = ShapeKindOf(solid->shape)->name;

  if (!(solid->hull.rounding >= 0 && solid->hull.rounding <= solid->hull.inner))
    snprintf(why, WHY_SIZE, "shape_1: it is %.7g, but the radius that rounds this %s's edges must be from 0 to %.7g",
             solid->hull.rounding, name, solid->hull.inner);
  else if (solid->hull.parameters[1] != 0)
    snprintf(why, WHY_SIZE, "shape_2: it is %.7g, but a %s has no second parameter", solid->hull.parameters[1], name);
  else return true;
  return false;
}
