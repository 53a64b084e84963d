/* Coordinates for the cylinder, the cone and the funnel. */
#include "geometry/walls/revolution.h"

/* A shorter vector is not normalised reliably, since its square nears underflow. */
static const double least_length = 1e-100;
/* Within this angle of the axis, a point's radial direction is rounding error. */
static const double on_axis = 1e-14;
/* A body whose centre is within this many bounding radii of the axis is searched all round. */
static const double near_axis = 1.5;

void InPlaneTangent(const double axis[3], double tangent[3])
{
  tangent[0] = axis[1], tangent[1] = -axis[0], tangent[2] = 0;
  if (Normalize(tangent) < least_length) tangent[0] = 1, tangent[1] = 0;
}

Meridian SurfaceMeridian(const Surface *surface, const double x[3])
{
  Meridian point;
  double   d[3];

  AddScaled(x, -1, surface->point, d);
  point.up = Dot(d, surface->axis);
  /* Unlike a difference, cross products stay perpendicular to the axis however near to it the point is. */
  Cross(surface->axis, d, d);
  Cross(d, surface->axis, point.outward);
  point.across = Normalize(point.outward);
  if (point.across <= on_axis * fabs(point.up)) InPlaneTangent(surface->axis, point.outward);
  return point;
}

double RayDistance(const Surface *surface, double start, bool sided, double across, double up, double toward[2])
{
  const double along = (across - start) * surface->sine + up * surface->cosine;
  const double above = up * surface->sine - (across - start) * surface->cosine;
  const double distance = along > 0 ? fabs(above) : hypot(above, along), side = above < 0 ? -1 : 1;

  if (along > 0 || distance == 0) toward[0] = side * surface->cosine, toward[1] = -side * surface->sine;
  else toward[0] = (start - across) / distance, toward[1] = -up / distance;
  if (!sided || above >= 0) return distance;
  toward[0] *= -1, toward[1] *= -1;
  return -distance;
}

double AngularWindow(const Meridian *centre, double radius)
{
  return centre->across > near_axis * radius ? asin(radius / centre->across) : RELCP_PI;
}
