/* Rods and tori against a funnel, whose thin sheet their path may cross. */
#include "geometry/walls/funnel.h"
#include "geometry/walls/swept_spheres.h"

/* Keeps the searches for the rim's minima off the point of closest approach, where the distance may have a kink. */
static const double inflection_margin = 1e-9;

/* The signed distance from one face, which counts as a whole cone. */
static double FaceDistance(const Surface *surface, double side, const double x[3], double normal[3])
{
  const Meridian  point = SurfaceMeridian(surface, x);
  const Generator generator = GeneratorTowards(surface, point.outward);

  Scale(side, generator.normal, normal);
  return side * AboveGenerator(surface, &point);
}

static double InnerFaceDistance(const Surface *surface, const double x[3], double normal[3])
{
  return FaceDistance(surface, 1, x, normal);
}

static double OuterFaceDistance(const Surface *surface, const double x[3], double normal[3])
{
  return FaceDistance(surface, -1, x, normal);
}

static double RimDistance(const Surface *surface, const double x[3], double normal[3])
{
  const Meridian  point = SurfaceMeridian(surface, x);
  const Generator generator = GeneratorTowards(surface, point.outward);

  AddScaled(generator.start, -1, x, normal);
  const double distance = Normalize(normal);

  if (distance == 0) Scale(-1, generator.direction, normal);
  return distance;
}

/* The same path, with its distance taken from one part of the funnel. */
static SweptPath MeasuredFrom(const SweptPath *path, SurfaceDistanceFn *distance)
{
  SweptPath measured = *path;

  measured.distance = distance;
  return measured;
}

/* Its slope is the distance, so its minimum is where the distance rises through zero. */
static GapSample SampleCrossing(const void *path, double at)
{
  return (GapSample){at, 0, SweptSphereAt(path, at).distance, 0};
}

static bool IsOverSheet(const Surface *surface, const double x[3])
{
  const Meridian point = SurfaceMeridian(surface, x);

  return AlongGenerator(surface, &point) > 0;
}

/* Where the path crosses the sheet, its distance says nothing of the depth. The penetration is the least of three:
   back through either face, or over the rim. */
static void KeepLeastPenetration(WallQuery *query, const SweptPath *path, double crossing)
{
  static SurfaceDistanceFn *const exits[3] = {InnerFaceDistance, OuterFaceDistance, RimDistance};
  SweptSphere                     best = {.distance = -INFINITY};

  for (int k = 0; k < 3; k++) {
    const SweptPath   measured = MeasuredFrom(path, exits[k]);
    const GapFunction function = PathGapFunction(&measured);
    SweptSphere       sphere =
        SweptSphereAt(&measured, GapFunctionDescend(&function, crossing, path->circle ? INFINITY : 1).at);

    if (exits[k] == RimDistance) Scale(-1, sphere.normal, sphere.normal);
    sphere.distance = -fabs(sphere.distance);
    if (sphere.distance > best.distance) best = sphere;
  }
  const ContactPoint contact = SweptSphereContact(query, &best);

  WallQueryKeepMinimum(query, &contact);
}

/* Sets where a segment crosses the sheet, and returns how often. The height above the cone is concave along it. If the
   whole segment is below the cone, `highest_at` gets its highest point. */
static int FindCrossings(const SweptPath *path, double crossings[2], double *highest_at)
{
  const SweptPath faces[2] = {MeasuredFrom(path, InnerFaceDistance), MeasuredFrom(path, OuterFaceDistance)};
  const bool      below[2] = {SweptSphereAt(faces, -1).distance < 0, SweptSphereAt(faces, 1).distance < 0};
  double          top = below[0] ? 1 : -1;
  int             count = 0;

  if (below[0] && below[1]) {
    const GapFunction depth = PathGapFunction(&faces[1]);
    const GapSample   highest = GapFunctionMinimum(&depth, -1, 1);

    top = highest.at;
    if (highest.value > 0) {
      *highest_at = top;
      return 0;
    }
  }
  for (int end = 0; end < 2; end++) {
    if (!below[end]) continue;
    const GapFunction height = {SampleCrossing, &faces[end], path->query->noise};
    const double      at = GapFunctionMinimum(&height, end ? top : -1, end ? 1 : top).at;
    const SweptSphere sphere = SweptSphereAt(faces, at);

    if (IsOverSheet(&path->query->surface, sphere.x)) crossings[count++] = at;
  }
  return count;
}

bool ArmCrossesFunnel(const WallQuery *query, const double arm[3])
{
  SweptPath path = {.query = query};
  double    crossings[2], highest_at;

  Scale(0.5, arm, path.centre);
  Scale(0.5, arm, path.e1);
  return FindCrossings(&path, crossings, &highest_at) > 0;
}

/* The squared distance of a line from the rim is convex except on one interval, about its closest approach to the axis.
   So there is at most one minimum on either side of that interval. */
static int FindRimMinima(const SweptPath *path, double minima[2])
{
  const Surface    *surface = &path->query->surface;
  const SweptPath   rim = MeasuredFrom(path, RimDistance);
  const GapFunction function = PathGapFunction(&rim);
  double            offset[3], drift[3], spans[2][2] = {{-1, 1}, {1, 1}};
  int               count = 0;

  Cross(surface->point, surface->axis, offset);
  Cross(path->e1, surface->axis, drift);
  const double rate = Dot(drift, drift), closest = rate > 0 ? Dot(offset, drift) / rate : 0;

  AddScaled(offset, -closest, drift, offset);
  const double miss = Norm(offset), concave_within = surface->radius * rate / Dot(path->e1, path->e1);

  if (miss < concave_within) {
    const double inflection = cbrt(concave_within * miss * miss);
    const double reach = sqrt(Max(0, inflection * inflection - miss * miss) / rate) + inflection_margin;

    spans[0][1] = Min(closest - reach, 1), spans[1][0] = Max(closest + reach, -1);
  }
  for (int k = 0; k < 2; k++) {
    if (spans[k][0] >= spans[k][1]) continue;
    const double at = GapFunctionMinimum(&function, spans[k][0], spans[k][1]).at;

    if (fabs(at) < 1) minima[count++] = at;
  }
  return count;
}

void CollideFunnelRod(WallQuery *query)
{
  const double    half = SolidHalfCylinder(query->solid);
  const SweptPath path = RodPath(query);
  double          inner[MAX_INNER_PLACES];
  int             count = 0;

  if (half > 0) {
    const Meridian centre = SurfaceMeridian(&query->surface, path.centre);
    double         crossings[2], highest_at = 1;
    const int      crossed = FindCrossings(&path, crossings, &highest_at);

    for (int k = 0; k < crossed; k++) KeepLeastPenetration(query, &path, crossings[k]);
    if (crossed) return;
    if (fabs(highest_at) < 1) inner[count++] = highest_at;
    if (AlongGenerator(&query->surface, &centre) <= half) count += FindRimMinima(&path, inner + count);
  }
  KeepRodContacts(query, &path, count, inner);
}

void CollideFunnelTorus(WallQuery *query)
{
  const SweptPath path = TorusPath(query);
  GapSample       minima[MAX_MINIMA];
  const int       count = FindTorusMinima(&path, minima);

  /* Where the circle crosses the sheet, the distance has a kink at zero. */
  for (int k = 0; k < count; k++)
    if (minima[k].value <= search_noise * query->noise && fabs(minima[k].slope) > slope_noise * query->noise)
      KeepLeastPenetration(query, &path, minima[k].at);
  if (!query->count) KeepTorusContacts(query, &path, count, minima);
}
