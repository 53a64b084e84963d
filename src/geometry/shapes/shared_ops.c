/* The parts of ShapeOps that belong to no single shape. */
#include "geometry/shapes/shared_ops.h"

/* Of the polygon that gives the projected area. It is computed once, so it can be fine. */
enum { OUTLINE_CORNERS = 256 };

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

void EllipsoidOfInertia(const Solid *solid, double semi_axes[3])
{
  double moments[3];

  SolidInertia(solid, 1, moments);
  for (int k = 0; k < 3; k++) semi_axes[k] = sqrt(2.5 * (moments[(k + 1) % 3] + moments[(k + 2) % 3] - moments[k]));
}

/* The area of the polygon through the support points along evenly spaced directions in the xy plane. */
static double PolygonArea(const Solid *solid, int corners)
{
  double area = 0, last[3] = {0}, point[3];

  for (int k = 0; k <= corners; k++, Copy(point, last)) {
    const double angle = 2 * RELCP_PI * (k % corners) / corners;

    SolidSupport(solid, (double[3]){cos(angle), sin(angle), 0}, point);
    area += (last[0] * point[1] - last[1] * point[0]) / 2;
  }
  return area;
}

/* Richardson extrapolation: the error goes with the square of the spacing. */
double OutlineArea(const Solid *solid)
{
  return (4 * PolygonArea(solid, OUTLINE_CORNERS) - PolygonArea(solid, OUTLINE_CORNERS / 2)) / 3;
}
