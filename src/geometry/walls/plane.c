/* The plane wall. Its axis is the normal, towards the bodies. */
#include "geometry/walls/hulls.h"

static double Distance(const Surface *surface, const double x[3], double normal[3])
{
  double d[3];

  AddScaled(x, -1, surface->point, d);
  Scale(-1, surface->axis, normal);
  return Dot(d, surface->axis);
}

static bool IsUniformAlong(const Surface *surface, int axis)
{
  return fabs(surface->axis[axis]) <= alignment_tolerance;
}

/* The one contact point of a strictly convex body. */
static void CollideSupportPoint(WallQuery *query)
{
  ContactPoint *deepest = query->contacts;

  deepest->gap = query->centre_distance - SolidSupport(query->solid, deepest->normal, deepest->arm[0]);
  query->count = 1;
}

/* Sets contact point k to that of the swept sphere with this centre. The deepest keeps its gap. */
static void SetSphereContact(WallQuery *query, int k, const double centre[3])
{
  ContactPoint *contact = &query->contacts[k];

  *contact = query->contacts[0];
  AddScaled(centre, query->solid->size[0], contact->normal, contact->arm[0]);
  if (k) contact->gap = query->centre_distance - Dot(contact->normal, contact->arm[0]);
}

/* A spherocylinder gets a point on each cap. */
static void CollideRod(WallQuery *query)
{
  const Solid *rod = query->solid;
  const double half = SolidHalfCylinder(rod);
  double       centre[3];

  CollideSupportPoint(query);
  if (!(half > 0)) return;
  Scale(copysign(half, Dot(query->contacts[0].normal, rod->axis)), rod->axis, centre);
  SetSphereContact(query, 0, centre);
  Scale(-1, centre, centre);
  SetSphereContact(query, 1, centre);
  query->count = 2;
}

/* A torus gets four points, a quarter turn apart. */
static void CollideTorus(WallQuery *query)
{
  static const int by_depth[4] = {0, 1, 3, 2}; /* the one opposite the deepest goes last */
  const Solid     *torus = query->solid;
  double           centre[3];

  CollideSupportPoint(query);
  AddScaled(query->contacts[0].arm[0], -torus->size[0], query->contacts[0].normal, centre);
  for (int k = 0; k < 4; k++) {
    SetSphereContact(query, by_depth[k], centre);
    Cross(torus->axis, centre, centre);
  }
  query->count = 4;
}

const WallOps plane_wall = {
    .has_axis = true,
    .distance = Distance,
    .is_uniform_along = IsUniformAlong,
    .collide = {[FAMILY_CONVEX] = CollideHullInsideFlat,
                [FAMILY_ELLIPSOID] = CollideSupportPoint,
                [FAMILY_ROD] = CollideRod,
                [FAMILY_TORUS] = CollideTorus},
};
