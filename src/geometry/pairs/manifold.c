/* The choice of a contact's points. */
#include "geometry/pairs/manifold.h"

/* Two points are one if they are within so many inner radii, and their normals within so many radians. */
static const double same_point = 5e-3;

/* Turns the directions of the choice off the axes and diagonals of a body, where the corners of a face would tie. */
static const double direction_skew = 0.3;

/* In levels: points within this of the deepest bear the pair's load together. */
static const double resting_levels = 4;

static double ApartSquared(const ContactPoint *a, const ContactPoint *b)
{
  double apart[3];

  AddScaled(a->arm[0], -1, b->arm[0], apart);
  return Dot(apart, apart);
}

static int Deepest(int count, const ContactPoint points[])
{
  int deepest = 0;

  for (int k = 1; k < count; k++)
    if (points[k].gap < points[deepest].gap) deepest = k;
  return deepest;
}

/* Keeps the outermost along four directions that turn with the solid. */
static void KeepOutermost(const Candidates *c, const double n[3], Manifold *manifold)
{
  double tangents[2][3], direction[3];
  int    chosen[MAX_CONTACT_POINTS] = {0};

  BodyTangents(c->solid, n, tangents);
  for (int side = 0; side < MAX_CONTACT_POINTS; side++) {
    int  best = 0;
    bool known = false;

    AddScaled(tangents[side % 2], side % 2 ? -direction_skew : direction_skew, tangents[!(side % 2)], direction);
    Scale(side < 2 ? 1 : -1, direction, direction);
    for (int k = 1; k < c->count; k++)
      if (Dot(direction, c->points[k].arm[0]) > Dot(direction, c->points[best].arm[0])) best = k;
    for (int k = 0; k < manifold->count; k++) known = known || chosen[k] == best;
    if (!known) chosen[manifold->count] = best, manifold->points[manifold->count++] = c->points[best];
  }
}

static void Reduce(const Candidates *c, Manifold *manifold)
{
  const ContactPoint *deepest = &c->points[Deepest(c->count, c->points)];
  int                 place = 0;

  manifold->count = 0;
  if (c->count <= MAX_CONTACT_POINTS) {
    for (int k = 0; k < c->count; k++) manifold->points[manifold->count++] = c->points[k];
    return;
  }
  KeepOutermost(c, deepest->normal, manifold);
  if (manifold->points[Deepest(manifold->count, manifold->points)].gap <= deepest->gap + c->level) return;
  for (int k = 1; k < manifold->count; k++)
    if (ApartSquared(&manifold->points[k], deepest) < ApartSquared(&manifold->points[place], deepest)) place = k;
  manifold->points[manifold->count < MAX_CONTACT_POINTS ? manifold->count++ : place] = *deepest;
}

void CandidatesAdd(Candidates *c, const ContactPoint *point)
{
  const double distance = same_point * c->inner;
  Manifold     kept;

  if (!(point->gap <= c->cutoff)) return;
  for (ContactPoint *other = c->points; other < c->points + c->count; other++) {
    if (ApartSquared(point, other) > distance * distance ||
        Dot(point->normal, other->normal) < 1 - same_point * same_point / 2)
      continue;
    if (point->gap < other->gap) *other = *point;
    return;
  }
  c->points[c->count++] = *point;
  if (c->count < MAX_CANDIDATES) return;
  const ContactPoint deepest = c->points[Deepest(c->count, c->points)];

  Reduce(c, &kept);
  c->points[0] = deepest, c->count = 1;
  for (int k = 0; k < kept.count; k++) CandidatesAdd(c, &kept.points[k]);
}

void CandidatesChoose(Candidates *c, Manifold *manifold)
{
  ContactPoint *points = manifold->points;
  int           kept = 0, resting = 0;

  /* The cutoff may have fallen. */
  for (int k = 0; k < c->count; k++)
    if (c->points[k].gap <= c->cutoff) c->points[kept++] = c->points[k];
  c->count = kept;
  Reduce(c, manifold);
  for (int k = 0; k < manifold->count; k++) {
    const int          deepest = k + Deepest(manifold->count - k, points + k);
    const ContactPoint point = points[deepest];

    points[deepest] = points[k], points[k] = point;
    resting += point.gap <= points[0].gap + resting_levels * c->level;
  }
  manifold->patch_points = resting > 1 ? resting : 0;
  manifold->keys[0] = 0;
  if (manifold->count > 1) ManifoldSetKeys(c->solid, manifold);
}
