/* The conical wall that widens along its axis from its tip, with the bodies inside or outside. */
#include "geometry/walls/ellipsoids.h"
#include "geometry/walls/hulls.h"
#include "geometry/walls/swept_spheres.h"

/* A cone whose angle has a smaller cosine is a plane, and has no tip. */
static const double flat_cosine = 1e-7;

static double Distance(const Surface *surface, const double x[3], double normal[3])
{
  const double   side = surface->outside ? -1 : 1;
  const Meridian point = SurfaceMeridian(surface, x);
  double         toward[2];
  const double   distance = RayDistance(surface, 0, true, point.across, point.up, toward);

  MeridianNormal(surface, &point, side, toward, normal);
  return side * distance;
}

/* The cone is extruded along its axis, since one of 90 degrees would otherwise have no thickness. */
static void SupportOfCone(const void *core, const double n[3], double point[3])
{
  const WallPiece *cone = core;
  const Surface   *surface = cone->surface;
  double           beyond[3];

  AddScaled(surface->point, cone->length, n, beyond);
  const Meridian  meridian = SurfaceMeridian(surface, beyond);
  const Generator generator = GeneratorTowards(surface, meridian.outward);

  AddScaled(surface->point, Dot(n, generator.direction) > 0 ? cone->length : 0, generator.direction, point);
  if (meridian.up > 0) AddScaled(point, cone->length, surface->axis, point);
}

static void CollideHull(WallQuery *query)
{
  const Surface *surface = &query->surface;

  if (!surface->outside) {
    CollideHullInsideCurved(query);
    return;
  }
  const double reach = 2 * SolidOuterRadius(query->solid);
  WallPiece    piece = {.support = SupportOfCone, .surface = surface, .length = 2 * (Norm(surface->point) + reach)};

  Copy(surface->point, piece.start);
  Copy(surface->axis, piece.direction);
  CollideHullOutside(query, &piece);
}

static void CollideEllipsoid(WallQuery *query)
{
  const Surface *surface = &query->surface;
  EllipsoidQuery body = EllipsoidQueryAboutAxis(query);

  if (surface->outside) {
    const ContactPoint tip = EllipsoidPointContact(&body, surface->point);

    if (Dot(tip.normal, surface->axis) > surface->sine && surface->cosine > flat_cosine)
      WallQueryKeepMinimum(query, &tip);
    else EllipsoidKeepFace(&body, -1);
    return;
  }
  EllipsoidKeepFace(&body, 1);
  /* A part of the body that lies behind the tip is further from the cone than from any tangent plane. */
  if (body.centre.up < body.size) EllipsoidKeepFurthest(&body, surface->sine);
  EllipsoidKeepRingPoints(&body);
}

const WallOps cone_wall = {
    .has_angle = true,
    .has_inside = true,
    .radius_advice = "; a funnel has an opening",
    .has_axis = true,
    .distance = Distance,
    .collide = {[FAMILY_CONVEX] = CollideHull,
                [FAMILY_ELLIPSOID] = CollideEllipsoid,
                [FAMILY_ROD] = CollideWallRod,
                [FAMILY_TORUS] = CollideWallTorus},
};
