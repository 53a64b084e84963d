/* Places the sides of a pair, and splits a pair of whole bodies into pairs of their parts. */
#include "contact/sides.h"
#include "geometry/walls/mesh.h"

/* A mesh repeats with the box's periods. The pair's image counts from the body's unwrapped position. */
static void PlacePatch(const Bodies *bodies, const Pair *pair, Sides *sides)
{
  sides->placed = *sides->surface;
  sides->placed.patch = pair->part[1];
  Copy(bodies->box.period, sides->placed.period);
  for (int k = 0; k < 3; k++)
    sides->placed.point[k] += bodies->box.period[k] * (pair->image[k] - bodies->body[pair->i].image[k]);
  sides->surface = &sides->placed;
}

static void Place(const Bodies *bodies, const Pair *pair, const Solid *a, const Solid *b, const Surface *surface,
                  double time, Sides *sides)
{
  sides->solid[0] = a, sides->solid[1] = b, sides->surface = surface;
  if (pair->j >= 0) PairOffset(bodies, pair, a, b, time, sides->d);
  else if (surface->mesh) PlacePatch(bodies, pair, sides);
  sides->has_parts = PairHasParts(bodies, pair);
  for (int side = 0; sides->has_parts && side < 2; side++) {
    Copy((double[3]){0}, sides->offset[side]);
    if (!sides->solid[side] || !SolidIsCompound(sides->solid[side])) continue;
    CompoundPart(sides->solid[side], pair->part[side], &sides->parts[side], sides->offset[side]);
    sides->solid[side] = &sides->parts[side];
    if (pair->j >= 0) AddScaled(sides->d, side ? 1 : -1, sides->offset[side], sides->d);
  }
}

void SidesAtStart(const Bodies *bodies, const Pair *pair, Sides *sides)
{
  if (pair->j < 0) Place(bodies, pair, &bodies->body[pair->i].solid, NULL, &WallOf(bodies, pair->j)->surface, 0, sides);
  else Place(bodies, pair, &bodies->body[pair->i].solid, &bodies->body[pair->j].solid, NULL, 0, sides);
}

void SidesAtTrial(const Bodies *bodies, const Pair *pair, Sides *sides)
{
  if (pair->j < 0) Place(bodies, pair, &bodies->trial[pair->i], NULL, &WallOf(bodies, pair->j)->trial, 1, sides);
  else Place(bodies, pair, &bodies->trial[pair->i], &bodies->trial[pair->j], NULL, 1, sides);
}

void SidesAt(const Bodies *bodies, const Pair *pair, double time, Sides *sides)
{
  SolidMove(&bodies->body[pair->i].solid, bodies->motion[pair->i], time, &sides->moved[0]);
  if (pair->j < 0) {
    sides->placed = WallAt(WallOf(bodies, pair->j), time);
    Place(bodies, pair, &sides->moved[0], NULL, &sides->placed, time, sides);
    return;
  }
  SolidMove(&bodies->body[pair->j].solid, bodies->motion[pair->j], time, &sides->moved[1]);
  Place(bodies, pair, &sides->moved[0], &sides->moved[1], NULL, time, sides);
}

int SidesSeparation(const Sides *sides, double cutoff, ContactPoint points[MAX_CONTACT_POINTS])
{
  return sides->surface ? SeparationFromSurface(sides->solid[0], sides->surface, cutoff, points)
                        : SeparationAll(sides->solid[0], sides->solid[1], sides->d, cutoff, points);
}

/* The range of Pair.part for a body: its parts, or WHOLE_BODY alone. */
static int FirstPart(const Solid *solid)
{
  return solid && SolidIsCompound(solid) ? 0 : WHOLE_BODY;
}

static int EndOfParts(const Solid *solid)
{
  return solid && SolidIsCompound(solid) ? CompoundPartCount(solid) : WHOLE_BODY + 1;
}

static void KeepIfNear(const Bodies *bodies, Pair *pair, double reach, PairList *found)
{
  ContactPoint point = {0};
  Sides        sides;

  SidesAtStart(bodies, pair, &sides);
  if (sides.surface) NearestOnSurface(sides.solid[0], sides.surface, reach, &point);
  else {
    Copy(sides.d, point.normal);
    point.gap = Normalize(point.normal) - SolidOuterRadius(sides.solid[0]) - SolidOuterRadius(sides.solid[1]);
    if (Norm(point.normal) == 0) Copy(pair->normal, point.normal);
    if (point.gap <= reach) SeparationRoughly(sides.solid[0], sides.solid[1], sides.d, reach, &point);
  }
  if (point.gap > reach) return;
  ListPush(found, pair);
  if (found->untyped.failed) return;
  found->items[found->count - 1].gap = point.gap;
  Copy(point.normal, found->items[found->count - 1].normal);
}

void PairsOfParts(const Bodies *bodies, const Pair *whole, double reach, PairList *found)
{
  const Solid *a = &bodies->body[whole->i].solid, *b = whole->j < 0 ? NULL : &bodies->body[whole->j].solid;
  Pair         pair = *whole;

  for (pair.part[0] = FirstPart(a); pair.part[0] < EndOfParts(a); pair.part[0]++) {
    if (!b) KeepIfNear(bodies, &pair, reach, found);
    else
      for (pair.part[1] = FirstPart(b); pair.part[1] < EndOfParts(b); pair.part[1]++)
        KeepIfNear(bodies, &pair, reach, found);
  }
}

void PairsOfPatches(const Bodies *bodies, const Pair *whole, double reach, bool with_gaps, PairList *found)
{
  const Body    *body = &bodies->body[whole->i];
  const Surface *surface = &WallOf(bodies, whole->j)->surface;
  const double  *period = bodies->box.period, radius = SolidOuterRadius(&body->solid) + reach;
  Pair           pair = *whole;
  IntList        patches = {0};
  double         centre[3], half[3], x[3];
  int            low[3], counts[3];

  MeshWallBox(surface, centre, half);
  for (int k = 0; k < 3; k++) {
    const double apart = body->solid.x[k] - centre[k];

    low[k] = period[k] > 0 ? (int)ceil((apart - half[k] - radius) / period[k]) : 0;
    counts[k] = period[k] > 0 ? (int)floor((apart + half[k] + radius) / period[k]) + 1 - low[k]
                              : fabs(apart) <= half[k] + radius;
  }
  for (int image = 0; image < counts[0] * counts[1] * counts[2]; image++) {
    for (int k = 0, digits = image; k < 3; digits /= counts[k++]) {
      x[k] = body->solid.x[k] - period[k] * (low[k] + digits % counts[k]);
      pair.image[k] = period[k] > 0 ? low[k] + digits % counts[k] + body->image[k] : 0;
    }
    MeshWallLocate(surface, x, x);
    patches.count = 0;
    MeshPatchesNear(surface->mesh, x, radius, &patches);
    ListForEach(patch, &patches) {
      pair.part[1] = *patch;
      if (with_gaps || SolidIsCompound(&body->solid)) PairsOfParts(bodies, &pair, reach, found);
      else ListPush(found, &pair);
    }
  }
  found->untyped.failed = found->untyped.failed || patches.untyped.failed;
  ListFree(&patches.untyped);
}
