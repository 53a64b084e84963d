/* The contact points of nearly flat faces, from support points alone.

   On such a face a tiny tilt moves the nearest point far, so a body cannot rest on that point. The points that would be
   nearest after small tilts lie on both true surfaces, and span the part of the face that they share. Those of the
   patch are all but touching, and count as level with the nearest point. The outer ones
   keep their true gaps, and stop a body that is turning onto its face. */
#include "geometry/pairs/faces.h"
#include "geometry/shapes/hull.h"

/* The depth of a patch is the tolerance. Under a load, the flattest parts of a face would rock faster than the step can
   follow, and the patch has to cover those: so it is at least this share of the fall, up to a share of the inner
   radius. */
static const double depth_per_fall = 0.01, most_depth = 1e-3;

/* In depths: how far the gap should rise towards the rim of the patch, and the most that counts as level. */
static const double patch_rise = 0.15, level_rise = 0.5;

/* A surface is flat along a direction if its radius of curvature exceeds this many outer radii of the smaller solid.
   Rounder ones roll on one point, since a patch would brake them. */
static const double flat_radius = 4;

/* In inner radii: the least half-width of a patch. A narrower one would hold next to nothing. */
static const double least_patch = 0.01;

/* In depths times the load: a pair that turns with more kinetic energy gets no patch, and so is not braked. */
static const double braked_energy = 10;

/* A patch's tilt is at least this multiple of the expected turn. Otherwise a body could swing between two narrow
   patches for ever, on overlaps within the tolerance. */
static const double patch_turns = 2;

/* Each halves the logarithm of the error of a patch's tilt. */
enum { TILT_CORRECTIONS = 3 };

/* The outer points are those of this multiple of the expected turn, up to an angle. They are kept if a lesser multiple
   closes their gap, which on a surface of constant curvature it does not. */
static const double outer_turns = 4, most_outer_tilt = 0.1, closing_turns = 1.5;

/* In inner radii: an outer point that is nearer to another point adds nothing. */
static const double outer_spacing = 0.25;

/* Two edges share a line only if the cosine of their angle exceeds this. */
static const double parallel_cosine = 0.95;

/* Keys change where a direction crosses a boundary. This slope keeps those off the axes and diagonals of a body. */
static const double key_skew = 0.3;

/* A normal whose cross product with a body's diagonal is shorter than this takes its tangents from an axis instead. */
static const double least_off_diagonal = 0.5;

/* The error of the search for a tilted point, relative to what the tilt closes. Any point is valid, but one of a patch
   that wandered from step to step would spoil the warm start. */
static const double patch_accuracy = 1e-6, outer_accuracy = 1e-3;

typedef struct {
  const FaceQuery *query;
  int              smaller; /* the side */
  double           inner, outer;
  double           tangents[2][3];
} Search;

/* The directions along which both surfaces are flat: none, the two of a line, or four. */
typedef struct {
  int    count;
  double along[TILTS][3];
} Directions;

void BodyTangents(const Solid *solid, const double n[3], double tangents[2][3])
{
  double axes[3][3], diagonal[3];

  QuatAxes(solid->q, axes);
  AddScaled(axes[0], 1, axes[1], diagonal);
  AddScaled(diagonal, 1, axes[2], diagonal);
  Cross(n, diagonal, tangents[0]);
  if (Normalize(tangents[0]) < least_off_diagonal) {
    Cross(n, axes[0], tangents[0]);
    Normalize(tangents[0]);
  }
  Cross(n, tangents[0], tangents[1]);
}

/* Which of tangents[0], tangents[1] and their opposites a vector is nearest to. */
static int Quadrant(const double tangents[2][3], const double v[3])
{
  const double a = Dot(v, tangents[0]), b = Dot(v, tangents[1]), x = a + key_skew * b, y = b - key_skew * a;

  return fabs(x) >= fabs(y) ? 2 * (x < 0) : 1 + 2 * (y < 0);
}

/* How one side's support point moves from the nearest point under each tilt: within the tangent plane, and away from
   it. */
static void SupportShifts(const Search *s, int side, int count, const Tilt tilts[], double shifts[][3], double rises[])
{
  const ContactPoint *nearest = s->query->nearest;
  double              outward[3], directions[TILTS][3] = {{0}};

  Scale(side ? -1 : 1, nearest->normal, outward);
  for (int k = 0; k < count; k++) AddScaled(outward, tilts[k].angle, tilts[k].towards, directions[k]);
  SolidSupportPoints(s->query->solid[side], count, (const double(*)[3])directions, shifts);
  for (int k = 0; k < count; k++) {
    AddScaled(shifts[k], -1, nearest->arm[side], shifts[k]);
    rises[k] = -Dot(shifts[k], outward);
    AddScaled(shifts[k], rises[k], outward, shifts[k]);
  }
}

/* In how many dimensions a tilt moves one side's support point by `reach`. Sets the direction in which it
   moves most. */
static int FlatDimensions(const Search *s, int side, double tilt, double reach, double line[3])
{
  const Tilt tilts[TILTS] = {{s->tangents[0], tilt, 0, 0},
                             {s->tangents[0], -tilt, 0, 0},
                             {s->tangents[1], tilt, 0, 0},
                             {s->tangents[1], -tilt, 0, 0}};
  double     shifts[TILTS][3] = {{0}}, spans[2][3], area[3];

  SupportShifts(s, side, s->query->rules->planar ? 2 : TILTS, tilts, shifts, (double[TILTS]){0});
  AddScaled(shifts[0], -1, shifts[1], spans[0]);
  AddScaled(shifts[2], -1, shifts[3], spans[1]);
  Cross(spans[0], spans[1], area);
  /* The sum cancels what a round direction adds to each. */
  AddScaled(spans[0], copysign(1, Dot(spans[0], spans[1])), spans[1], line);
  Normalize(line);
  const double length = Max(Norm(spans[0]), Norm(spans[1]));

  return length < 2 * reach ? 0 : Norm(area) < 2 * reach * length ? 1 : 2;
}

static Directions FlatDirections(const Search *s, double tilt, double reach)
{
  Directions flat = {.count = TILTS};
  double     line[3];

  for (int k = 0; k < (s->query->solid[1] ? 2 : 1); k++) {
    const int dimensions = FlatDimensions(s, k ^ s->smaller, tilt, reach, line);

    if (dimensions == 2 && s->query->room >= TILTS) continue;
    if (dimensions == 0 || (flat.count == 2 && fabs(Dot(line, flat.along[0])) < parallel_cosine))
      return (Directions){0};
    if (flat.count == TILTS) flat.count = 2, Copy(line, flat.along[0]);
  }
  if (flat.count == TILTS || s->query->rules->planar) Copy(s->tangents[0], flat.along[0]);
  else if (Quadrant(s->tangents, flat.along[0]) >= 2) Scale(-1, flat.along[0], flat.along[0]);
  Copy(s->tangents[1], flat.along[1]);
  for (int k = 0; k < flat.count / 2; k++) Scale(-1, flat.along[k], flat.along[k + flat.count / 2]);
  return flat;
}

/* Estimates how far each tilt moves the nearest point, from the side whose support point moves less. Sets the rise of
   the gap there. */
static void Reaches(const Search *s, int count, Tilt tilts[], double reaches[], double rises[])
{
  double shifts[TILTS][3], own[TILTS];

  for (int side = 0; side < (s->query->solid[1] ? 2 : 1); side++) {
    SupportShifts(s, side, count, tilts, shifts, own);
    for (int k = 0; k < count; k++)
      if (side == 0 || Norm(shifts[k]) < reaches[k])
        reaches[k] = Norm(shifts[k]), rises[k] = own[k], tilts[k].rounder = side;
  }
}

/* Lowers each tilt until the gap rises by about `rise` at its point, as it does on a parabola if tilt * reach = 2 rise.
 */
static void LowerTilts(const Search *s, int count, Tilt tilts[], double rise)
{
  double reaches[TILTS], rises[TILTS];
  bool   settled[TILTS] = {false};

  Reaches(s, count, tilts, reaches, rises);
  for (int correction = 0; correction < TILT_CORRECTIONS; correction++) {
    Tilt lower[TILTS];
    int  open = 0;

    for (int k = 0; k < count; k++) {
      lower[k] = tilts[k];
      settled[k] |= tilts[k].angle * reaches[k] <= 2 * rise;
      if (!settled[k]) lower[k].angle = sqrt(2 * rise * tilts[k].angle / reaches[k]), open++;
    }
    if (!open) break;
    Reaches(s, count, lower, reaches, rises);
    for (int k = 0; k < count; k++) {
      /* The point has jumped back across a face that is itself tilted. */
      settled[k] |= lower[k].angle * reaches[k] < rise / 2;
      if (!settled[k]) tilts[k] = lower[k];
    }
  }
}

static double Distance(const ContactPoint *a, const ContactPoint *b)
{
  double apart[3];

  AddScaled(a->arm[0], -1, b->arm[0], apart);
  return Norm(apart);
}

static bool HasPointNear(const Manifold *manifold, const ContactPoint *point, double distance)
{
  for (int k = 0; k < manifold->count; k++)
    if (Distance(&manifold->points[k], point) < distance) return true;
  return false;
}

/* The first key from `wanted` on, cyclically, that the first `count` points do not have. */
static int FreeKey(const Manifold *manifold, int count, int wanted)
{
  unsigned taken = 0;

  for (int k = 0; k < count; k++) taken |= 1U << manifold->keys[k];
  while (taken >> wanted & 1) wanted = (wanted + 1) % MAX_CONTACT_POINTS;
  return wanted;
}

static void AddPoint(Manifold *manifold, const ContactPoint *point, int key)
{
  manifold->keys[manifold->count] = FreeKey(manifold, manifold->count, key);
  manifold->points[manifold->count++] = *point;
}

/* The largest angle by which the expected turn tilts any of the directions. */
static double ExpectedTilt(const Search *s, const Directions *directions)
{
  double slope[3];

  Cross(s->query->rules->turn, s->query->nearest->normal, slope);
  return directions && directions->count == 2 ? fabs(Dot(slope, directions->along[0])) : Norm(slope);
}

/* Adds the rim of the patch, unless the pair is about to turn beyond it. Returns whether that leaves no need for the
   nearest point. */
static bool AddPatch(const Search *s, Manifold *manifold)
{
  const ContactPoint *nearest = s->query->nearest;
  const double        fall = s->query->rules->fall;
  const double        depth = Max(s->query->rules->tolerance, Min(depth_per_fall * fall, most_depth * s->inner));
  const double        rise = patch_rise * depth;
  const double reach = Max(least_patch * s->inner, sqrt(2 * rise * flat_radius * s->outer)), tilt = 2 * rise / reach;
  const Directions flat = FlatDirections(s, tilt, reach);
  const double     turn = ExpectedTilt(s, &flat), travel = turn * s->outer;
  bool             level = true;
  Tilt             tilts[TILTS];
  ContactPoint     points[TILTS];

  if (flat.count == 0 || turn > tilt || (fall > 0 && travel * travel > 2 * braked_energy * depth * fall)) return false;
  for (int k = 0; k < flat.count; k++) tilts[k] = (Tilt){flat.along[k], tilt, patch_accuracy, 0};
  LowerTilts(s, flat.count, tilts, rise);
  for (int k = 0; k < flat.count; k++) tilts[k].angle = Max(tilts[k].angle, patch_turns * turn);
  s->query->tilted(s->query, flat.count, tilts, points);
  for (int k = 0; k < flat.count; k++) {
    if (points[k].gap <= nearest->gap + level_rise * depth) points[k].gap = nearest->gap;
    else level = false;
    if (!HasPointNear(manifold, &points[k], reach / 2)) AddPoint(manifold, &points[k], k * TILTS / flat.count);
  }
  if (manifold->count == 1) manifold->count = 0;
  manifold->patch_points = manifold->count;
  return level && manifold->count > 0;
}

/* Adds the nearest point, in place of the point that is nearest to it if there is no room. */
static void AddNearest(const Search *s, Manifold *manifold)
{
  const ContactPoint *nearest = s->query->nearest;
  int                 closest = 0;

  for (int k = 1; k < manifold->count; k++)
    if (Distance(&manifold->points[k], nearest) < Distance(&manifold->points[closest], nearest)) closest = k;
  if (manifold->count >= s->query->room || HasPointNear(manifold, nearest, least_patch * s->inner))
    manifold->points[closest] = *nearest;
  else AddPoint(manifold, nearest, 0);
}

static void AddOuterPoints(const Search *s, Manifold *manifold)
{
  const ContactPoint *nearest = s->query->nearest;
  const double        turn = ExpectedTilt(s, NULL), tilt = Min(outer_turns * turn, most_outer_tilt);
  const double        spacing = outer_spacing * s->inner, slope = tilt * closing_turns / outer_turns;

  if (manifold->count >= s->query->room || turn * s->outer < patch_rise * s->query->rules->tolerance) return;
  const Directions flat = FlatDirections(s, tilt, Max(spacing / 2, flat_radius * s->outer * tilt));
  Tilt             tilts[TILTS];
  ContactPoint     points[TILTS];
  double           reaches[TILTS], rises[TILTS];
  int              keys[TILTS], count = 0;

  if (flat.count == 0 || (flat.count == 2 && manifold->count > 1)) return;
  for (int k = 0; k < flat.count; k++) tilts[k] = (Tilt){flat.along[k], tilt, outer_accuracy, 0};
  Reaches(s, flat.count, tilts, reaches, rises);
  for (int k = 0; k < flat.count; k++)
    if (reaches[k] >= spacing && rises[k] <= slope * reaches[k])
      keys[count] = k * TILTS / flat.count, tilts[count++] = tilts[k];
  s->query->tilted(s->query, count, tilts, points);
  for (int k = 0; k < count && manifold->count < s->query->room; k++)
    if (points[k].gap - nearest->gap <= slope * Distance(&points[k], nearest) &&
        !HasPointNear(manifold, &points[k], spacing))
      AddPoint(manifold, &points[k], keys[k]);
}

void FaceManifold(const FaceQuery *query, Manifold *manifold)
{
  const double *n = query->nearest->normal;
  const int     smaller = query->solid[1] && SolidOuterRadius(query->solid[1]) < SolidOuterRadius(query->solid[0]);
  const Solid  *solid = query->solid[smaller];
  Search        s = {query, smaller, SolidInnerRadius(solid), SolidOuterRadius(solid), {{-n[1], n[0], 0}}};

  manifold->count = manifold->patch_points = 0;
  if (query->rules->planar) Normalize(s.tangents[0]);
  else BodyTangents(solid, n, s.tangents);
  if (!AddPatch(&s, manifold)) AddNearest(&s, manifold);
  AddOuterPoints(&s, manifold);
}

void ManifoldSetKeys(const Solid *solid, Manifold *manifold)
{
  double centroid[3] = {0}, n[3] = {0}, tangents[2][3], from[3];

  for (int k = 0; k < manifold->count; k++) {
    AddScaled(centroid, 1.0 / manifold->count, manifold->points[k].arm[0], centroid);
    AddScaled(n, 1, manifold->points[k].normal, n);
  }
  Normalize(n);
  BodyTangents(solid, n, tangents);
  for (int k = 0; k < manifold->count; k++) {
    AddScaled(manifold->points[k].arm[0], -1, centroid, from);
    manifold->keys[k] = FreeKey(manifold, k, Quadrant((const double(*)[3])tangents, from));
  }
}
