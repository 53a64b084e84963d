/* Solids with flat faces. The general kernel finds their nearest points and normal. Their other contact points are the
   corners of what their nearest faces or edges share, found by Sutherland and Hodgman's clipping. */
#include "geometry/pairs/convex.h"
#include "geometry/pairs/kernels.h"
#include "geometry/pairs/manifold.h"

/* A point whose gap rises more steeply than this from the nearest is not about to touch, and the common normal would be
   too far from its own. */
static const double most_slope = 0.2;

/* A face that is steeper against the normal than this cosine has only its nearest edge to offer. */
static const double least_facing = 0.1;

/* In inner radii: a point this far outside a face is on it, so that faces and edges that coincide are shared. */
static const double edge_rounding = 1e-7;

/* In inner radii: two edges lie along each other where they are no further apart, across the normal. */
static const double edge_width = 0.02;

/* In inner radii: the error of the general kernel. */
static const double gap_rounding = 1e-11;

enum { MAX_CORNERS = 2 * MAX_FEATURE_POINTS + 2 }; /* each cut adds one to a convex polygon */

typedef struct {
  int    count;
  double points[MAX_CORNERS][3];
} Polygon;

/* Keeps the part with inward . x >= bound. Two points are a segment. */
static void Cut(Polygon *polygon, const double inward[3], double bound)
{
  const int count = polygon->count;
  double    heights[MAX_CORNERS], points[MAX_CORNERS][3], along[3];
  bool      whole = true;

  for (int k = 0; k < count; k++)
    heights[k] = Dot(inward, polygon->points[k]) - bound, whole = whole && heights[k] >= 0;
  if (whole) return;
  for (int k = 0; k < count; k++) Copy(polygon->points[k], points[k]);
  polygon->count = 0;
  for (int k = 0; k < count && polygon->count < MAX_CORNERS - 1; k++) {
    const int next = (k + 1) % count;

    if (heights[k] >= 0) Copy(points[k], polygon->points[polygon->count++]);
    if ((heights[k] >= 0) == (heights[next] >= 0) || (count == 2 && k == 1)) continue;
    AddScaled(points[next], -1, points[k], along);
    AddScaled(points[k], heights[k] / (heights[k] - heights[next]), along, polygon->points[polygon->count++]);
  }
}

static void CutToFace(Polygon *polygon, const FlatFeature *face, const double n[3], double slack)
{
  double centre[3] = {0}, along[3], inward[3];

  for (int k = 0; k < face->count; k++) AddScaled(centre, 1.0 / face->count, face->points[k], centre);
  for (int k = 0; k < face->count && polygon->count; k++) {
    AddScaled(face->points[(k + 1) % face->count], -1, face->points[k], along);
    Cross(n, along, inward);
    if (Dot(inward, centre) < Dot(inward, face->points[k])) Scale(-1, inward, inward);
    /* A face that rounding has shrunk to a line or a point shares nothing. */
    if (Dot(inward, centre) == Dot(inward, face->points[k])) polygon->count = 0;
    Cut(polygon, inward, Dot(inward, face->points[k]) - slack * Norm(inward));
  }
}

/* An edge stands for the face that holds it and lies most nearly across n, cut off at the edge's ends. */
static void CutToEdge(Polygon *polygon, const FlatFeature *edge, const double n[3], double width, double normal[3])
{
  double along[3], across[3];
  int    kept = 0;

  AddScaled(edge->points[1], -1, edge->points[0], along);
  Cross(n, along, across);
  Normalize(across);
  Cross(along, across, normal);
  Normalize(normal);
  for (int end = 0; end < 2; end++, Scale(-1, along, along)) Cut(polygon, along, Dot(along, edge->points[end]));
  for (int k = 0; k < polygon->count; k++)
    if (fabs(Dot(across, polygon->points[k]) - Dot(across, edge->points[0])) <= width)
      Copy(polygon->points[k], polygon->points[kept++]);
  polygon->count = kept;
}

/* How well a feature serves as the one that the other is cut to. */
static double Facing(const FlatFeature *feature, const double n[3])
{
  return feature->count > 2 ? fabs(Dot(feature->normal, n)) : 0;
}

void CandidatesAddShared(Candidates *candidates, const FlatFeature features[2], const double d[3],
                         const ContactPoint *nearest)
{
  const double      *n = nearest->normal;
  const int          side = Facing(&features[1], n) > Facing(&features[0], n);
  const FlatFeature *reference = &features[side], *incident = &features[!side];
  const double       sign = side ? -1 : 1; /* from the reference to the other, along n and along d */
  Polygon            polygon;
  double             normal[3], apart[3];

  if (reference->count < 2 || incident->count < 2) return;
  polygon.count = incident->count;
  for (int k = 0; k < polygon.count; k++) AddScaled(incident->points[k], sign, d, polygon.points[k]);
  if (reference->count == 2) CutToEdge(&polygon, reference, n, edge_width * candidates->inner, normal);
  else Copy(reference->normal, normal), CutToFace(&polygon, reference, n, edge_rounding * candidates->inner);
  for (int k = 0; k < polygon.count && fabs(Dot(normal, n)) > least_facing; k++) {
    ContactPoint point = *nearest;

    AddScaled(polygon.points[k], -1, reference->points[0], apart);
    const double distance = sign * Dot(normal, apart) / Dot(normal, n);

    point.gap = Max(distance - reference->rounding - incident->rounding, nearest->gap);
    AddScaled(polygon.points[k], sign * (reference->rounding - distance), n, point.arm[side]);
    AddScaled(polygon.points[k], -sign * incident->rounding, n, point.arm[!side]);
    AddScaled(point.arm[!side], -sign, d, point.arm[!side]);
    AddScaled(point.arm[0], -1, nearest->arm[0], apart);
    if (point.gap - nearest->gap <= most_slope * Norm(apart) + candidates->level) CandidatesAdd(candidates, &point);
  }
}

void CandidatesAddNearest(Candidates *candidates, const ContactPoint *nearest)
{
  const double rounding = Max(candidates->level, gap_rounding * candidates->inner);

  for (ContactPoint *point = candidates->points; point < candidates->points + candidates->count; point++) {
    if (point->gap > nearest->gap + rounding || Dot(point->normal, nearest->normal) < 1 - edge_rounding) continue;
    if (candidates->level == 0) point->gap = Min(point->gap, nearest->gap);
    return;
  }
  CandidatesAdd(candidates, nearest);
}

void FlatManifold(const Solid *a, const Solid *b, const double d[3], const ContactPoint *nearest, double cutoff,
                  double level, Manifold *manifold)
{
  const double *n = nearest->normal;
  FlatFeature   features[2];
  Candidates    candidates;

  CandidatesBegin(&candidates, a, Min(SolidInnerRadius(a), SolidInnerRadius(b)), cutoff, level);
  SolidFlatFeature(a, n, &features[0]);
  SolidFlatFeature(b, (double[3]){-n[0], -n[1], -n[2]}, &features[1]);
  CandidatesAddShared(&candidates, features, d, nearest);
  CandidatesAddNearest(&candidates, nearest);
  CandidatesChoose(&candidates, manifold);
}

int SeparateFlats(const Solid *a, const Solid *b, const double d[3], double cutoff, bool all, ContactPoint contacts[])
{
  Manifold manifold;

  SeparateConvexSolids(a, b, d, cutoff, false, contacts);
  if (!all || !(contacts[0].gap <= cutoff) || !PairHasFlatFeatures(a, b)) return 1;
  FlatManifold(a, b, d, contacts, cutoff, 0, &manifold);
  for (int k = 0; k < manifold.count; k++) contacts[k] = manifold.points[k];
  return manifold.count;
}
