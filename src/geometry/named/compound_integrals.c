/* The integrals over a union of convex parts: each part's own, less what it shares with the parts before it. */
#include "geometry/named/mass_properties.h"
#include "geometry/pairs/convex.h"

/* Each part that overlaps an earlier one gets an equal share of these, in eights, and at least the second number. */
enum { ALL_SAMPLES = 1 << 20, LEAST_SAMPLES = 1 << 16 };

/* In inner radii: parts that overlap by less only touch. It is also the error allowed in the test of a point. */
static const double touching_depth = 1e-6;

/* The steps of an additive sequence that fills a cube evenly: the inverse powers of the root of x^4 = x + 1. */
static const double sequence_steps[3] = {0.81917251339616437, 0.67104360670378904, 0.54970047790197008};

static void AddPart(Integrals *sum, const Solid *part)
{
  Integrals own = {.volume = SolidVolume(part)};
  double    moments[3], q[4], axes[3][3];

  SolidInertia(part, own.volume, moments);
  SolidPrincipalFrame(part, q);
  QuatAxes(q, axes);
  for (int k = 0; k < 3; k++)
    IntegralsAddOuter(&own, (moments[(k + 1) % 3] + moments[(k + 2) % 3] - moments[k]) / 2, axes[k], axes[k]);
  IntegralsAdd(sum, &own, part->x);
}

static bool Contains(const Solid *part, const double x[3])
{
  ContactPoint nearest = {.normal = {0, 0, 1}};
  double       d[3];

  AddScaled(x, -1, part->x, d);
  if (Norm(d) > SolidOuterRadius(part) || Norm(d) < SolidInnerRadius(part)) return Norm(d) < SolidInnerRadius(part);
  const Solid  point = {.shape = RELCP_SPHERE, .axis = {0, 0, 1}, .q = {1}};
  const Convex convex[2] = {ConvexOfSolid(part), ConvexOfSolid(&point)};

  Scale(1 / Norm(d), d, nearest.normal);
  NearestPointsRoughly(&convex[0], &convex[1], d, touching_depth * SolidInnerRadius(part), &nearest);
  return nearest.gap <= 0;
}

static double Bound(const Solid *part, int axis, double side)
{
  return part->x[axis] + side * SolidExtent(part, axis, side);
}

/* Lists the earlier parts that the last overlaps, and bounds what it shares with them. */
static int FindOverlaps(int last, const Solid parts[], int overlapped[], double low[3], double high[3])
{
  const Solid *part = &parts[last];
  int          count = 0;

  for (int k = 0; k < 3; k++) low[k] = INFINITY, high[k] = -INFINITY;
  for (int other = 0; other < last; other++) {
    ContactPoint nearest = {.normal = {0, 0, 1}};
    double       d[3];

    AddScaled(parts[other].x, -1, part->x, d);
    SeparationRoughly(part, &parts[other], d, 0, &nearest);
    if (nearest.gap >= -touching_depth * SolidInnerRadius(part)) continue;
    overlapped[count++] = other;
    for (int k = 0; k < 3; k++) {
      low[k] = Min(low[k], Max(Bound(part, k, -1), Bound(&parts[other], k, -1)));
      high[k] = Max(high[k], Min(Bound(part, k, 1), Bound(&parts[other], k, 1)));
    }
  }
  return count;
}

/* Each point is mirrored in the three planes of the box, so that a symmetric shape keeps its centroid and its axes. */
static void SubtractShared(Integrals *sum, int last, const Solid parts[], int samples)
{
  int       overlapped[MAX_PARTS];
  double    low[3], high[3], x[3];
  const int count = FindOverlaps(last, parts, overlapped, low, high);

  for (int sample = 0; count && sample < samples; sample++) {
    const int number = 1 + sample / 8;
    Integrals point = {.volume = -1.0 / samples};
    int       other = 0;

    for (int k = 0; k < 3; k++) {
      const double share = fmod(number * sequence_steps[k], 1);

      x[k] = (low[k] + high[k] + (sample >> k & 1 ? share : -share) * (high[k] - low[k])) / 2;
      point.volume *= high[k] - low[k];
    }
    if (!Contains(&parts[last], x)) continue;
    while (other < count && !Contains(&parts[overlapped[other]], x)) other++;
    if (other < count) IntegralsAdd(sum, &point, x);
  }
}

Integrals CompoundIntegrals(int count, const Solid parts[])
{
  Integrals sum = {0};

  for (int k = 0; k < count; k++) {
    AddPart(&sum, &parts[k]);
    SubtractShared(&sum, k, parts, (int)Max(LEAST_SAMPLES, 8 * floor(ALL_SAMPLES / 8.0 / count)));
  }
  return sum;
}
