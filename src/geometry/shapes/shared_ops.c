/* The parts of ShapeOps that belong to no single shape. */
#include "geometry/shapes/shared_ops.h"

void PrepareAxis(Solid *solid)
{
  double axes[3][3];

  QuatAxes(solid->q, axes);
  Copy(axes[2], solid->axis);
}

int EndFeature(const Solid *solid, int axis, const double arm[3])
{
  double axes[3][3];

  QuatAxes(solid->q, axes);
  return 1 + (Dot(arm, axes[axis]) > 0);
}

int LongestAxisFeature(const Solid *solid, const double arm[3])
{
  int longest = 2;

  for (int k = 0; k < 2; k++)
    if (solid->size[k] > solid->size[longest]) longest = k;
  return EndFeature(solid, longest, arm);
}

void InertiaOfEllipsoid(const double semi_axes[3], double mass, double moments[3])
{
  const double *s = semi_axes;

  for (int k = 0; k < 3; k++)
    moments[k] = mass / 5 * (s[(k + 1) % 3] * s[(k + 1) % 3] + s[(k + 2) % 3] * s[(k + 2) % 3]);
}
