/* Points and planes, for which the separation from a wall has a closed form. */
#include <relcp/private/wall.h>

/* In the half-plane through the axis, a cone or a funnel is a ray from (start, 0) along (sine, cosine). Sets the
   direction towards the ray, and returns the distance from it, which is negative below it if `sided` is set. */
static double RayDistance(const Surface *surface, double start, bool sided, double across, double up, double toward[2])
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

void LevelTangent(const double axis[3], double tangent[3])
{
  tangent[0] = axis[1], tangent[1] = -axis[0], tangent[2] = 0;
  if (Normalize(tangent) < 1e-100) tangent[0] = 1, tangent[1] = 0;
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
  if (point.across <= 1e-14 * fabs(point.up)) LevelTangent(surface->axis, point.outward);
  return point;
}

double SurfaceDistance(const Surface *surface, const double x[3], double normal[3])
{
  const bool   funnel = surface->shape == RELCP_WALL_FUNNEL;
  const double side = surface->outside && !funnel ? -1 : 1;
  double       d[3], toward[2] = {1, 0};

  AddScaled(x, -1, surface->point, d);
  if (surface->shape == RELCP_WALL_PLANE) {
    Scale(-1, surface->axis, normal);
    return Dot(d, surface->axis);
  }
  if (surface->shape == RELCP_WALL_SPHERE) {
    const double length = Normalize(d);

    if (length == 0) d[0] = 1;
    Scale(side, d, normal);
    return side * (surface->radius - length);
  }
  const Meridian point = SurfaceMeridian(surface, x);
  const double   distance = surface->shape == RELCP_WALL_CYLINDER ? surface->radius - point.across
                                                                  : RayDistance(surface, funnel ? surface->radius : 0,
                                                                                !funnel, point.across, point.up, toward);

  for (int k = 0; k < 3; k++) normal[k] = side * (toward[0] * point.outward[k] + toward[1] * surface->axis[k]);
  return side * distance;
}

/* After the nearest touch comes that of a spherocylinder's other cap, or three more around a torus. */
static int SeparateFromPlane(const Solid *solid, double room, Touch touches[MAX_TOUCHES])
{
  const double *normal = touches[0].normal, half = SolidHalfCylinder(solid);
  const int     count = solid->shape == RELCP_TORUS ? 4 : half > 0 ? 2 : 1;
  double        centre[3];

  touches[0].gap = room - SolidSupport(solid, normal, touches[0].arm[0]);
  if (count == 1) return 1;
  /* Each touch is that of a sphere on the rod's axis or the torus's circle. */
  if (half > 0) Scale(copysign(half, Dot(normal, solid->axis)), solid->axis, centre);
  else AddScaled(touches[0].arm[0], -solid->size[0], normal, centre);
  for (int k = 0; k < count; k++) {
    touches[k] = touches[0];
    AddScaled(centre, solid->size[0], normal, touches[k].arm[0]);
    if (k) touches[k].gap = room - Dot(normal, touches[k].arm[0]);
    if (half > 0) Scale(-1, centre, centre);
    else Cross(solid->axis, centre, centre);
  }
  if (count == 4) {
    const Touch highest = touches[2];

    touches[2] = touches[3];
    touches[3] = highest;
  }
  return count;
}

int SeparationFromSurface(const Solid *solid, const Surface *surface, double cutoff, Touch touches[MAX_TOUCHES])
{
  touches[0] = (Touch){0};
  const double room = SurfaceDistance(surface, solid->x, touches[0].normal);

  touches[0].gap = room - SolidOuterRadius(solid);
  if (touches[0].gap > cutoff) return 1;
  if (surface->shape == RELCP_WALL_PLANE && !SolidIsHull(solid)) return SeparateFromPlane(solid, room, touches);
  return SeparateFromCurvedSurface(solid, surface, cutoff, touches);
}
