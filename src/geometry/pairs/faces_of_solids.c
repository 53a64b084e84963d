/* The tilted points of two convex solids, which faces.c makes a manifold of. */
#include "geometry/pairs/convex.h"
#include "geometry/pairs/faces.h"

/* In outer radii: tilted solids are held this far apart, where the search for their nearest points is fastest. */
static const double tilted_clearance = 0.05;

/* Turns v by the unit quaternion q if `sense` is 1, or back if it is -1. out may be v. */
static void QuatRotate(const double q[4], double sense, const double v[3], double out[3])
{
  double once[3], twice[3];

  Cross(q + 1, v, once);
  Cross(q + 1, once, twice);
  for (int k = 0; k < 3; k++) out[k] = v[k] + 2 * (sense * q[0] * once[k] + twice[k]);
}

/* Turns the second solid about its nearest point. The points keep the pair's normal, which is theirs too by the time
   that they touch, to first order in the step. */
static void TiltedPoints(const FaceQuery *query, int count, const Tilt tilts[], ContactPoint points[])
{
  const ContactPoint *nearest = query->nearest;
  const double       *n = nearest->normal, *d = query->context;
  const double        outer = Min(SolidOuterRadius(query->solid[0]), SolidOuterRadius(query->solid[1]));
  double              turns[TILTS][4], pivot[3], accuracy = INFINITY;
  Solid               turned[TILTS];
  Query               searches[TILTS];

  if (count == 0) return;
  for (int k = 0; k < count; k++) {
    Query *search = &searches[k];

    /* The half angle stands for its tangent, since the tilt is small. */
    Cross(n, tilts[k].towards, turns[k] + 1);
    Scale(tilts[k].angle / 2, turns[k] + 1, turns[k] + 1);
    turns[k][0] = 1;
    QuatNormalize(turns[k]);
    turned[k] = *query->solid[1];
    QuatMultiply(turns[k], 1, turned[k].q, turned[k].q);
    SolidPrepare(&turned[k]);
    QuatRotate(turns[k], 1, nearest->arm[1], pivot);
    *search = (Query){.solid = {query->solid[0], &turned[k]}, .cutoff = INFINITY};
    AddScaled(nearest->arm[0], -1, pivot, search->d);
    AddScaled(search->d, (tilted_clearance + 2 * tilts[k].angle) * outer, n, search->d);
    /* The common normal stays near that of the flatter side. */
    Copy(n, search->point.normal);
    if (tilts[k].rounder == 0) QuatRotate(turns[k], 1, n, search->point.normal);
    accuracy = Min(accuracy, tilts[k].accuracy * tilts[k].angle * outer);
  }
  SeparateSuperellipsoidLanes(count, searches, (Precision){.gap = accuracy});
  for (int k = 0; k < count; k++) {
    ContactPoint *point = &points[k];

    *point = searches[k].point;
    if (!searches[k].answered) {
      const Convex first = ConvexOfSolid(query->solid[0]), second = ConvexOfSolid(&turned[k]);

      NearestPointsRoughly(&first, &second, searches[k].d, tilts[k].accuracy * tilts[k].angle * outer, point);
    }
    QuatRotate(turns[k], -1, point->arm[1], point->arm[1]);
    Copy(n, point->normal);
    point->gap = Dot(n, d) + (Dot(n, point->arm[1]) - Dot(n, point->arm[0]));
  }
}

void FaceManifoldOfSolids(const Solid *a, const Solid *b, const double d[3], const ContactPoint *nearest,
                          const FaceRules *rules, Manifold *manifold)
{
  FaceManifold(&(FaceQuery){{a, b}, nearest, rules, TiltedPoints, d, MAX_CONTACT_POINTS}, manifold);
}
