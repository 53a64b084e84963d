/* The spherical wall about a point, with the bodies inside or outside. */
#include "geometry/walls/ellipsoids.h"
#include "geometry/walls/hulls.h"
#include "geometry/walls/swept_spheres.h"

static double Distance(const Surface *surface, const double x[3], double normal[3])
{
  const double side = surface->outside ? -1 : 1;
  double       d[3];

  AddScaled(x, -1, surface->point, d);
  const double length = Normalize(d);

  if (length == 0) d[0] = 1;
  Scale(side, d, normal);
  return side * (surface->radius - length);
}

static void CollideHull(WallQuery *query)
{
  const Surface *surface = &query->surface;

  if (!surface->outside) {
    CollideHullInsideCurved(query);
    return;
  }
  WallPiece piece = {.support = SupportOfSegment, .length = 0, .radius = surface->radius};

  Copy(surface->point, piece.start);
  Copy(surface->axis, piece.direction);
  CollideHullOutside(query, &piece);
}

static void CollideEllipsoid(WallQuery *query)
{
  const EllipsoidQuery ellipsoid = EllipsoidQueryMake(query), *body = &ellipsoid;
  const Surface       *surface = &query->surface;
  const double        *pole = body->axes[body->shortest];
  double               normal[3], radial[3], across[3];

  if (surface->outside) {
    ContactPoint contact = EllipsoidPointContact(body, surface->point);

    contact.gap -= surface->radius;
    WallQueryKeepMinimum(query, &contact);
    return;
  }
  EllipsoidKeepFurthest(body, -INFINITY);
  /* An oblate body in a bowl is in contact nearly all round its shortest axis. */
  Cross(pole, query->contacts[0].normal, across);
  Cross(across, pole, radial);
  const double height = Dot(pole, query->contacts[0].normal);

  for (int k = 0; k < RING_POINTS; k++) {
    Scale(height, pole, normal);
    AddScaled(normal, k == 1 ? 1 : -1, k ? across : radial, normal);
    ContactPoint contact = EllipsoidPlaneContact(body, normal, surface->point);

    contact.gap += surface->radius;
    WallQueryKeepExtra(query, &contact);
  }
}

const WallOps sphere_wall = {
    .has_radius = true,
    .has_inside = true,
    .distance = Distance,
    .collide = {[FAMILY_CONVEX] = CollideHull,
                [FAMILY_ELLIPSOID] = CollideEllipsoid,
                [FAMILY_ROD] = CollideWallRod,
                [FAMILY_TORUS] = CollideWallTorus},
};
