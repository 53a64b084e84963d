/* The cylindrical wall about an axis, with the bodies inside or outside. */
#include "geometry/walls/ellipsoids.h"
#include "geometry/walls/hulls.h"
#include "geometry/walls/swept_spheres.h"

static double Distance(const Surface *surface, const double x[3], double normal[3])
{
  const double   side = surface->outside ? -1 : 1;
  const Meridian point = SurfaceMeridian(surface, x);

  MeridianNormal(surface, &point, side, (double[2]){1, 0}, normal);
  return side * (surface->radius - point.across);
}

static bool IsUniformAlong(const Surface *surface, int axis)
{
  return hypot(surface->axis[(axis + 1) % 3], surface->axis[(axis + 2) % 3]) <= alignment_tolerance;
}

static void CollideHull(WallQuery *query)
{
  const Surface *surface = &query->surface;

  if (!surface->outside) {
    CollideHullInsideCurved(query);
    return;
  }
  const double reach = 2 * SolidOuterRadius(query->solid);
  WallPiece    piece = {.support = SupportOfSegment, .length = 2 * reach, .radius = surface->radius};

  AddScaled(surface->point, -Dot(surface->point, surface->axis) - reach, surface->axis, piece.start);
  Copy(surface->axis, piece.direction);
  CollideHullOutside(query, &piece);
}

static void CollideEllipsoid(WallQuery *query)
{
  EllipsoidQuery body = EllipsoidQueryAboutAxis(query);

  EllipsoidKeepFace(&body, query->surface.outside ? -1 : 1);
  EllipsoidKeepRingPoints(&body);
}

const WallOps cylinder_wall = {
    .has_radius = true,
    .has_inside = true,
    .has_axis = true,
    .distance = Distance,
    .is_uniform_along = IsUniformAlong,
    .collide = {[FAMILY_CONVEX] = CollideHull,
                [FAMILY_ELLIPSOID] = CollideEllipsoid,
                [FAMILY_ROD] = CollideWallRod,
                [FAMILY_TORUS] = CollideWallTorus},
};
