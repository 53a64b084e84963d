/* The table of wall shapes, and the calls that go through it. */
#include "geometry/walls/flats.h"
#include "geometry/walls/mesh.h"
#include "geometry/walls/wall_query.h"
#include <stdio.h>

/* One line for each shape of wall: its number and its name. Its file defines the WallOps <name>_wall. */
#define WALL_SHAPES(X)                                                                                                 \
  X(RELCP_WALL_PLANE, plane)                                                                                           \
  X(RELCP_WALL_SPHERE, sphere)                                                                                         \
  X(RELCP_WALL_CYLINDER, cylinder)                                                                                     \
  X(RELCP_WALL_CONE, cone)                                                                                             \
  X(RELCP_WALL_FUNNEL, funnel)                                                                                         \
  X(RELCP_WALL_MESH, mesh)

#define DECLARE(number, name) extern const WallOps name##_wall;
#define OPS(number, name) [number] = &name##_wall,
#define NAME(number, name) [number] = #name,

WALL_SHAPES(DECLARE)

const WallOps *const wall_ops[] = {WALL_SHAPES(OPS)};
const char *const    wall_shape_names[] = {WALL_SHAPES(NAME) NULL};

/* The rounding error of a gap, relative to the lengths that it is computed from: about 20 units in the last place. */
static const double relative_noise = 4e-15;

bool SurfaceCheck(const Surface *surface, double angle, char *why, size_t size)
{
  if ((unsigned)surface->shape >= sizeof(wall_ops) / sizeof(wall_ops[0])) {
    snprintf(why, size, "shape: %d is not a ReLCPWallShape", (int)surface->shape);
    return false;
  }
  const WallOps *ops = WallOpsOf(surface);
  const char    *name = wall_shape_names[surface->shape];
  const double   radius = surface->radius;

  if (!isfinite(Norm(surface->point) + Norm(surface->axis))) snprintf(why, size, "its point or its axis is not finite");
  else if (ops->has_radius && !(radius > 0 && isfinite(radius)))
    snprintf(why, size, "radius: it is %.7g, but a %s needs a positive one", radius, name);
  else if (!ops->has_radius && radius != 0)
    snprintf(why, size, "radius: it is %.7g, but a %s has none%s", radius, name,
             ops->radius_advice ? ops->radius_advice : "");
  else if (ops->has_angle && !(angle > 0 && angle <= 90))
    snprintf(why, size, "angle: it is %.7g, but a %s needs one above 0 and at most 90 degrees", angle, name);
  else if (!ops->has_angle && angle != 0)
    snprintf(why, size, "angle: it is %.7g, but a %s has none; the axis gives its direction", angle, name);
  else if (surface->outside && !ops->has_inside) snprintf(why, size, "outside: it is 1, but a %s has no inside", name);
  else return true;
  return false;
}

bool SurfaceIsUniformAlong(const Surface *surface, int axis)
{
  const WallOps *ops = WallOpsOf(surface);

  return ops->is_uniform_along && ops->is_uniform_along(surface, axis);
}

static int FindMinima(const Solid *solid, const Surface *surface, double cutoff,
                      ContactPoint contacts[MAX_CONTACT_POINTS])
{
  const WallOps *ops = WallOpsOf(surface);

  contacts[0] = (ContactPoint){0};
  const double distance = ops->distance(surface, solid->x, contacts[0].normal), radius = SolidOuterRadius(solid);

  contacts[0].gap = distance - radius;
  if (contacts[0].gap > cutoff) return 1;
  WallQuery query = {
      .solid = solid, .surface = *surface, .centre_distance = distance, .cutoff = cutoff, .contacts = contacts};
  Surface    *local = &query.surface;
  WallKernel *kernel = ops->collide[ShapeOpsOf(solid->shape)->family];

  AddScaled(surface->point, -1, solid->x, local->point);
  if (!ops->has_radius) local->radius = 0;
  if (!ops->has_angle) local->sine = 0, local->cosine = 1;
  if (!ops->has_inside) local->outside = false;
  query.noise = relative_noise * (radius + Norm(local->point) + local->radius);
  (kernel ? kernel : ops->collide[FAMILY_CONVEX])(&query);
  return query.count;
}

bool SurfaceHasManifold(const Solid *solid, const Surface *surface)
{
  return surface->mesh || (SolidIsFlat(solid) && !SurfaceIsObstacle(surface));
}

double SurfaceManifold(const Solid *solid, const Surface *surface, double cutoff, double level, Manifold *manifold)
{
  ContactPoint minima[MAX_CONTACT_POINTS];

  if (surface->mesh) return MeshWallCollide(solid, surface, (MeshQuery){.cutoff = cutoff, .level = level}, manifold);
  const double bound = SurfaceDistance(surface, solid->x, minima[0].normal) - SolidOuterRadius(solid);

  manifold->count = manifold->patch_points = 0;
  if (bound > cutoff) return bound;
  const int count = FlatsNeedNoSearch(solid, surface) ? 0 : FindMinima(solid, surface, cutoff, minima);

  return FlatsOnSurface(solid, surface, count, minima, cutoff, level, manifold);
}

int SeparationFromSurface(const Solid *solid, const Surface *surface, double cutoff,
                          ContactPoint contacts[MAX_CONTACT_POINTS])
{
  Manifold manifold;

  if (!SurfaceHasManifold(solid, surface)) return FindMinima(solid, surface, cutoff, contacts);
  contacts[0] = (ContactPoint){.gap = SurfaceManifold(solid, surface, cutoff, 0, &manifold)};
  for (int k = 0; k < manifold.count; k++) contacts[k] = manifold.points[k];
  return manifold.count ? manifold.count : 1;
}

void NearestOnSurface(const Solid *solid, const Surface *surface, double cutoff, ContactPoint *contact)
{
  Manifold found = {0};

  if (SolidIsCompound(solid)) {
    Solid  part;
    double offset[3];

    contact->gap = INFINITY;
    for (int k = 0; k < CompoundPartCount(solid); k++) {
      CompoundPart(solid, k, &part, offset);
      NearestOnSurface(&part, surface, cutoff, found.points);
      AddScaled(found.points->arm[0], 1, offset, found.points->arm[0]);
      if (found.points->gap < contact->gap) *contact = *found.points;
    }
    return;
  }
  if (!surface->mesh) SeparationFromSurface(solid, surface, cutoff, found.points);
  else found.points->gap = MeshWallCollide(solid, surface, (MeshQuery){.cutoff = cutoff, .nearest_only = true}, &found);
  *contact = *found.points;
}
