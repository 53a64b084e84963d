/* The SIMD kernel for a superellipsoid against another, an ellipsoid, a sphere or a rod. This file feeds the lanes of
   superellipsoid_lanes.h with pairs, and decides when each is done.

   A pair that does not converge, or overlaps deeply, is left to convex.c, which is also the reference for this file. */
#include "geometry/pairs/kernels.h"
#include "geometry/pairs/superellipsoid_lanes.h"
#include "geometry/shapes/hull.h"
#include "sys/threads.h"

enum { MAX_ROUNDS = 30 }; /* about what the general kernel costs; a good guess needs 3 to 5 */

INLINE void LoadSide(Lanes *s, int l, const Solid *solid, Triple outward)
{
  const bool   hull = solid->shape == RELCP_SUPERELLIPSOID, rod = !hull && solid->shape != RELCP_ELLIPSOID;
  const double p = hull ? solid->hull.parameters[0] : 2;
  const double r = hull ? SuperellipsoidExponent(solid->hull.parameters, 1) : 2;

  for (int k = 0; k < 4; k++) s->q[k][l] = solid->q[k];
  for (int k = 0; k < 3; k++) s->size[k][l] = solid->size[rod ? 0 : k];
  s->norms.less_one[0][SIDES + l] = p - 1, s->norms.less_one[1][SIDES + l] = r - 1;
  s->half[l] = SolidHalfCylinder(solid), s->preference[l] = s->from_rays ? INFINITY : -INFINITY;
  SET_LANE(s->outward, l, outward);
  SET_LANE(s->target, l, outward);
}

INLINE void Load(Lanes *s, int l, Query *query)
{
  const Triple n = {query->point.normal[0], query->point.normal[1], query->point.normal[2]};

  LoadSide(s, l, query->solid[0], n);
  LoadSide(s, WIDTH + l, query->solid[1], Times(-1, n));
  for (int k = 0; k < 3; k++) s->d[k][l] = query->d[k];
  s->scale[l] = SolidOuterRadius(query->solid[0]) + SolidOuterRadius(query->solid[1]);
  s->queries[l] = query, s->rounds[l] = 0;
}

/* Keeps the best normal so far, and returns whether it proves the gap to exceed the cutoff. */
INLINE bool KeepBound(const Lanes *s, int l)
{
  Query *query = s->queries[l];

  if (s->gap[l] >= query->point.gap - gap_error * s->scale[l]) {
    query->point.gap = s->gap[l];
    for (int k = 0; k < 3; k++) query->point.normal[k] = s->outward[k][l];
  }
  return query->answered = query->point.gap > query->cutoff;
}

/* Returns whether the lane's work is over. */
INLINE bool Finish(Lanes *s, int l, Precision precision)
{
  Query *query = s->queries[l];

  if (s->distance[l] < Max(precision.distance, query->point.gap + precision.gap)) query->answered = true;
  else if (s->converged[l] == 0) return ++s->rounds[l] >= MAX_ROUNDS || isnan(s->gap[l]);
  else
    query->answered =
        s->concave[l] > 0 && query->point.gap == s->gap[l] &&
        s->gap[l] > -deep_overlap * Min(SolidInnerRadius(query->solid[0]), SolidInnerRadius(query->solid[1]));
  for (int side = 0; side < 2; side++)
    for (int k = 0; k < 3; k++) query->point.arm[side][k] = s->point[k][side * WIDTH + l];
  return true;
}

/* The next query that is for these lanes. */
INLINE Query *NextOpen(const Lanes *s, Query *query, const Query *end)
{
  for (; query < end; query++) {
    if (!query->solid[0] || query->answered || !IsSuperellipsoidPair(query->solid[0], query->solid[1])) continue;
    if ((SolidHasTwoExponents(query->solid[0]) || SolidHasTwoExponents(query->solid[1])) == s->nested) break;
  }
  return query;
}

/* Answers the queries whose first normal already proves a gap above the cutoff. */
INLINE void Cull(Lanes *s, Query *next, const Query *end)
{
  while (next < end) {
    int count = 0;

    for (; count < WIDTH && next < end; next = NextOpen(s, next + 1, end)) Load(s, count++, next);
    for (int l = count; l < WIDTH; l++) Load(s, l, s->queries[0]);
    Prepare(s);
    Evaluate(s, false);
    for (int l = 0; l < count; l++)
      s->queries[l]->point.gap = s->gap[l], s->queries[l]->answered = s->gap[l] > s->queries[l]->cutoff;
  }
}

/* A lane that is done takes the next query. No result depends on the pairs in the other lanes. */
INLINE void Solve(Lanes *s, Query *next, const Query *end, Precision precision)
{
  bool busy[WIDTH] = {false};

  for (int l = 0; l < WIDTH; l++) Load(s, l, next);
  for (;;) {
    int loaded = 0, running = 0, open = 0;

    for (int l = 0; l < WIDTH; l++) {
      running += busy[l];
      if (busy[l] || next == end) continue;
      Load(s, l, next);
      next->point.gap = -INFINITY;
      next = NextOpen(s, next + 1, end), busy[l] = true, loaded++;
    }
    if (loaded + running == 0) return;
    if (loaded) Prepare(s), PrepareInverseSizes(s);
    Evaluate(s, true);
    for (int l = 0; l < WIDTH; l++) open += busy[l] = busy[l] && !KeepBound(s, l);
    if (!open) continue;
    ChoosePoints(s);
    SetCurvatures(s);
    Step(s);
    for (int l = 0; l < WIDTH; l++) busy[l] = busy[l] && !Finish(s, l, precision);
  }
}

RELCP_CLONES
void SeparateSuperellipsoidLanes(int count, Query queries[], Precision precision)
{
  const Query *end = queries + count;
  Lanes        lanes;

  /* Without a good guess, the points on the line of centres are nearer to each other than the support points. */
  lanes.from_rays = precision.distance > 0;
  for (int nested = 0; nested < 2; nested++) {
    lanes.nested = nested;
    Query *first = NextOpen(&lanes, queries, end);

    if (count > WIDTH) Cull(&lanes, first, end);
    first = NextOpen(&lanes, first, end);
    if (first < end) Solve(&lanes, first, end, precision);
  }
}

void SeparateSuperellipsoids(const Solid *a, const Solid *b, const double d[3], double cutoff, bool rough,
                             ContactPoint *contact)
{
  Query query = {.solid = {a, b}, .d = {d[0], d[1], d[2]}, .cutoff = cutoff};

  Copy(contact->normal, query.point.normal);
  SeparateSuperellipsoidLanes(1, &query, (Precision){.distance = rough ? cutoff : 0});
  *contact = query.point;
  if (!query.answered) SeparateConvexSolids(a, b, d, cutoff, false, contact);
}
