/* Rods and tori against walls: the gap is the least distance of the path from the wall, less the swept radius. */
#include "geometry/walls/swept_spheres.h"
#include "geometry/pairs/kernels.h"

/* The distance is stationary where the path is within this angle of perpendicular to the normal. */
static const double stationary_angle = 1e-6;
/* A sphere whose centre is within this share of its radius from the wall's axis gets a ring of contact points. */
static const double ring_offset = 0.05;

SweptPath RodPath(const WallQuery *query)
{
  SweptPath path = {.query = query, .distance = WallOpsOf(&query->surface)->distance};

  Scale(SolidHalfCylinder(query->solid), query->solid->axis, path.e1);
  return path;
}

SweptPath TorusPath(const WallQuery *query)
{
  const Solid *torus = query->solid;
  SweptPath    path = {.query = query, .distance = WallOpsOf(&query->surface)->distance, .circle = true};

  InPlaneTangent(torus->axis, path.e1);
  Scale(torus->size[1], path.e1, path.e1);
  Cross(torus->axis, path.e1, path.e2);
  return path;
}

SweptSphere SweptSphereAt(const SweptPath *path, double at)
{
  const double c = path->circle ? cos(at) : at, s = path->circle ? sin(at) : 0;
  SweptSphere  sphere;

  for (int k = 0; k < 3; k++) {
    sphere.x[k] = path->centre[k] + c * path->e1[k] + s * path->e2[k];
    sphere.velocity[k] = path->circle ? c * path->e2[k] - s * path->e1[k] : path->e1[k];
  }
  sphere.distance = path->distance(&path->query->surface, sphere.x, sphere.normal);
  return sphere;
}

static GapSample SampleDistance(const void *path, double at)
{
  const SweptSphere sphere = SweptSphereAt(path, at);

  return (GapSample){at, sphere.distance, -Dot(sphere.normal, sphere.velocity), 0};
}

/* The normal turns quickly where the circle passes close to the wall's axis, so the sample says how quickly. */
static GapSample SampleCircle(const void *context, double at)
{
  const SweptPath  *path = context;
  const Surface    *surface = &path->query->surface;
  const SweptSphere sphere = SweptSphereAt(path, at);
  double            offset[3], drift[3];

  AddScaled(sphere.x, -1, surface->point, offset);
  Cross(offset, surface->axis, offset);
  Cross(sphere.velocity, surface->axis, drift);
  const bool has_axis = WallOpsOf(surface)->has_axis && Dot(offset, offset) > 0;

  return (GapSample){at, sphere.distance, -Dot(sphere.normal, sphere.velocity),
                     has_axis ? sqrt(Dot(drift, drift) / Dot(offset, offset)) : 0};
}

GapFunction PathGapFunction(const SweptPath *path)
{
  return (GapFunction){SampleDistance, path, path->query->noise};
}

ContactPoint SweptSphereContact(const WallQuery *query, const SweptSphere *sphere)
{
  const double radius = query->solid->size[0];
  ContactPoint contact = {.gap = sphere->distance - radius};

  Copy(sphere->normal, contact.normal);
  AddScaled(sphere->x, radius, sphere->normal, contact.arm[0]);
  return contact;
}

static bool IsStationary(const SweptSphere *sphere)
{
  return fabs(Dot(sphere->normal, sphere->velocity)) <= stationary_angle * Norm(sphere->velocity);
}

/* A minimum between the ends. If the path hits the centre or the axis of an obstacle, the distance gives no normal
   there, and one perpendicular to the path is taken. */
static void KeepInnerMinimum(WallQuery *query, SweptSphere sphere)
{
  const Surface *surface = &query->surface;

  if (surface->outside && sphere.distance <= query->noise && !IsStationary(&sphere)) {
    Normalize(sphere.velocity);
    if (surface->shape == RELCP_WALL_CYLINDER) Cross(sphere.velocity, surface->axis, sphere.normal);
    else AddScaled(sphere.normal, -Dot(sphere.normal, sphere.velocity), sphere.velocity, sphere.normal);
    if (Normalize(sphere.normal) < degenerate_length) InPlaneTangent(sphere.velocity, sphere.normal);
  }
  const ContactPoint contact = SweptSphereContact(query, &sphere);

  WallQueryKeepMinimum(query, &contact);
}

/* A sphere near the axis of a cylinder, a cone or a funnel is in contact nearly all round. */
static void KeepRingPoints(WallQuery *query, const SweptSphere spheres[], int count)
{
  const Surface *surface = &query->surface;

  if (surface->outside || !WallOpsOf(surface)->has_axis) return;
  for (int index = 0; index < RING_POINTS; index++) {
    bool near_axis = false;

    for (int k = 0; k < count; k++) {
      Meridian    point = SurfaceMeridian(surface, spheres[k].x);
      SweptSphere sphere = spheres[k];
      double      turn[3], to[3];

      if (point.across > ring_offset * query->solid->size[0]) continue;
      near_axis = true;
      Scale(RingAngle(index), surface->axis, turn);
      Rotate(turn, point.outward, point.outward);
      const Generator generator = GeneratorTowards(surface, point.outward);

      AddScaled(generator.start, -1, sphere.x, to);
      if (WallOpsOf(surface)->two_sided) {
        AddScaled(to, Max(0, -Dot(to, generator.direction)), generator.direction, sphere.normal);
        sphere.distance = Normalize(sphere.normal);
        if (sphere.distance == 0) continue;
      } else {
        Copy(generator.normal, sphere.normal);
        sphere.distance = Dot(to, generator.normal);
      }
      const ContactPoint contact = SweptSphereContact(query, &sphere);

      WallQueryKeepExtra(query, &contact);
    }
    if (!near_axis) return;
  }
}

void KeepRodContacts(WallQuery *query, const SweptPath *path, int count, const double inner[])
{
  const int   caps = SolidHalfCylinder(query->solid) > 0 ? 2 : 1, total = caps + count;
  const bool  obstacle = SurfaceIsObstacle(&query->surface);
  SweptSphere spheres[2 + MAX_INNER_PLACES];
  bool        minimum[2 + MAX_INNER_PLACES];

  for (int k = 0; k < total; k++) {
    const double at = k >= caps ? inner[k - caps] : k ? 1 : -1;

    spheres[k] = SweptSphereAt(path, at);
    if (k >= caps) minimum[k] = IsStationary(&spheres[k]);
    else minimum[k] = !obstacle || at * Dot(spheres[k].normal, path->e1) >= 0;
    const ContactPoint contact = SweptSphereContact(query, &spheres[k]);

    if (minimum[k]) WallQueryKeepMinimum(query, &contact);
  }
  for (int k = 0; k < total; k++) {
    const ContactPoint contact = SweptSphereContact(query, &spheres[k]);

    if (!minimum[k]) WallQueryKeepExtra(query, &contact);
  }
  KeepRingPoints(query, spheres, total);
}

/* Inside a wall the distance is concave along the rod, so only the caps count. Outside it is convex. */
void CollideWallRod(WallQuery *query)
{
  const SweptPath path = RodPath(query);

  if (SolidHalfCylinder(query->solid) > 0 && query->surface.outside) {
    const GapFunction function = PathGapFunction(&path);
    const double      at = GapFunctionMinimum(&function, -1, 1).at;

    if (fabs(at) < 1) KeepInnerMinimum(query, SweptSphereAt(&path, at));
  }
  KeepRodContacts(query, &path, 0, NULL);
}

int FindTorusMinima(const SweptPath *path, GapSample minima[MAX_MINIMA])
{
  const WallQuery  *query = path->query;
  const double     *size = query->solid->size;
  const GapFunction function = {SampleCircle, path, query->noise};

  return GapFunctionMinima(&function, RELCP_PI, size[1], Max(0, query->cutoff + size[0]), minima);
}

void KeepTorusContacts(WallQuery *query, const SweptPath *path, int count, const GapSample minima[])
{
  for (int k = 0; k < count; k++) KeepInnerMinimum(query, SweptSphereAt(path, minima[k].at));
  for (int k = 0; k < RING_POINTS; k++) {
    const SweptSphere  sphere = SweptSphereAt(path, minima[0].at + RingAngle(k));
    const ContactPoint contact = SweptSphereContact(query, &sphere);

    WallQueryKeepExtra(query, &contact);
  }
}

void CollideWallTorus(WallQuery *query)
{
  const SweptPath path = TorusPath(query);
  GapSample       minima[MAX_MINIMA];
  const int       count = FindTorusMinima(&path, minima);

  KeepTorusContacts(query, &path, count, minima);
}
