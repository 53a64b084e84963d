/* The SIMD kernel for pairs of ellipsoids: Newton's method of ellipsoids.c, with one pair in each lane.

   The square roots and divisions of the lanes overlap. There is no line search and no second start: a pair that would
   need either is left to ellipsoids.c, which is also the reference for this file. */
#include "geometry/pairs/kernels.h"
#include "geometry/pairs/triple.h"
#include "sys/threads.h"

enum {
  WIDTH = 8,     /* two AVX2 vectors, so that one hides the latency of the other */
  MAX_ROUNDS = 6 /* enough from a good guess; a slower pair would hold up the other lanes */
};

typedef struct {
  double form[2][6][WIDTH], d[3][WIDTH], n[3][WIDTH], cutoff[WIDTH], size[WIDTH];
  double gap[WIDTH], support[2][3][WIDTH], inverse[2][WIDTH]; /* at n; the inverse is of each support function */
  double active[WIDTH];                                       /* 1 until the lane has converged, or passed its cutoff */
  Query *queries[WIDTH];
  int    count;
} Lanes;

#define VECTOR(array) (array)[0][l], (array)[1][l], (array)[2][l]

INLINE Triple Apply(const Lanes *s, int side, int l, Triple v)
{
  const double(*f)[WIDTH] = s->form[side];

  return (Triple){Inner((Triple){f[0][l], f[3][l], f[4][l]}, v), Inner((Triple){f[3][l], f[1][l], f[5][l]}, v),
                  Inner((Triple){f[4][l], f[5][l], f[2][l]}, v)};
}

/* Returns how many lanes are still active. */
INLINE double Evaluate(Lanes *s)
{
  double active = 0;

#pragma omp simd reduction(+ : active)
  for (int l = 0; l < WIDTH; l++) {
    const Triple n = {VECTOR(s->n)}, d = {VECTOR(s->d)}, a = Apply(s, 0, l, n), b = Apply(s, 1, l, n);
    const double first = sqrt(Inner(n, a)), second = sqrt(Inner(n, b)), both = 1 / (first * second);
    const double per_first = second * both, per_second = first * both, gap = Inner(n, d) - first - second;
    const Triple slope = Plus(Plus(Plus(d, -per_first, a), -per_second, b), -gap, n);
    const double unconverged = Inner(slope, slope) <= converged_gradient_squared * s->size[l] * s->size[l] ? 0 : 1;

    s->support[0][0][l] = per_first * a.x, s->support[0][1][l] = per_first * a.y, s->support[0][2][l] = per_first * a.z;
    s->support[1][0][l] = per_second * b.x, s->support[1][1][l] = per_second * b.y,
    s->support[1][2][l] = per_second * b.z;
    s->inverse[0][l] = per_first, s->inverse[1][l] = per_second, s->gap[l] = gap;
    active += s->active[l] = gap > s->cutoff[l] ? 0 : unconverged;
  }
  return active;
}

/* An inactive lane keeps its bits, so that no result depends on the pairs in the other lanes. */
INLINE void Step(Lanes *s)
{
#pragma omp simd
  for (int l = 0; l < WIDTH; l++) {
    const Triple n = {VECTOR(s->n)}, a = {VECTOR(s->support[0])}, b = {VECTOR(s->support[1])};
    const double sign = copysign(1, n.z), factor = -1 / (sign + n.z), across = n.x * n.y * factor;
    const Triple e1 = {1 + sign * n.x * n.x * factor, sign * across, -sign * n.x},
                 e2 = {across, sign + n.y * n.y * factor, -n.y};
    const double a1 = Inner(a, e1), a2 = Inner(a, e2), b1 = Inner(b, e1), b2 = Inner(b, e2);
    const double g1 = Inner((Triple){VECTOR(s->d)}, e1) - a1 - b1, g2 = Inner((Triple){VECTOR(s->d)}, e2) - a2 - b2;
    const double wa = s->inverse[0][l], wb = s->inverse[1][l];
    const Triple image_a = Apply(s, 0, l, e1), image_b = Apply(s, 1, l, e1);
    const double h11 = (Inner(image_a, e1) - a1 * a1) * wa + (Inner(image_b, e1) - b1 * b1) * wb + s->gap[l];
    const double h12 = (Inner(image_a, e2) - a1 * a2) * wa + (Inner(image_b, e2) - b1 * b2) * wb;
    const double h22 =
        (Inner(Apply(s, 0, l, e2), e2) - a2 * a2) * wa + (Inner(Apply(s, 1, l, e2), e2) - b2 * b2) * wb + s->gap[l];
    const double inverse = 1 / (h11 * h22 - h12 * h12);
    const Triple next = Plus(Plus(n, (h22 * g1 - h12 * g2) * inverse, e1), (h11 * g2 - h12 * g1) * inverse, e2);
    const double unit = 1 / sqrt(Inner(next, next));
    const bool   moves = s->active[l] > 0;

    s->n[0][l] = moves ? unit * next.x : n.x, s->n[1][l] = moves ? unit * next.y : n.y,
    s->n[2][l] = moves ? unit * next.z : n.z;
  }
}

INLINE void Load(Lanes *s, int l, Query *query)
{
  for (int k = 0; k < 6; k++) s->form[0][k][l] = query->solid[0]->form[k], s->form[1][k][l] = query->solid[1]->form[k];
  for (int k = 0; k < 3; k++) s->d[k][l] = query->d[k], s->n[k][l] = query->point.normal[k];
  s->cutoff[l] = query->cutoff;
  s->size[l] = SolidOuterRadius(query->solid[0]) + SolidOuterRadius(query->solid[1]);
  s->queries[l] = query;
}

INLINE void SolveLanes(Lanes *s)
{
  for (int l = s->count; l < WIDTH; l++) Load(s, l, s->queries[0]);
  for (int round = 0; Evaluate(s) > 0 && round < MAX_ROUNDS; round++) Step(s);
  for (int l = 0; l < s->count; l++) {
    Query *query = s->queries[l];

    query->answered = s->active[l] == 0 && (s->gap[l] > 0 || s->gap[l] > ShallowGap(query->solid[0], query->solid[1]));
    if (!query->answered) continue;
    query->point =
        (ContactPoint){s->gap[l],
                       {VECTOR(s->n)},
                       {{VECTOR(s->support[0])}, {-s->support[1][0][l], -s->support[1][1][l], -s->support[1][2][l]}}};
  }
  s->count = 0;
}

INLINE bool IsEllipsoidPair(const Query *query)
{
  return query->solid[0] && query->solid[0]->shape == RELCP_ELLIPSOID && query->solid[1]->shape == RELCP_ELLIPSOID;
}

RELCP_CLONES
void SeparateEllipsoidLanes(int count, Query queries[])
{
  Lanes lanes;

  lanes.count = 0;
  for (Query *query = queries; query < queries + count; query++) {
    const Solid *a = query->solid[0], *b = query->solid[1];

    query->answered = false;
    if (!IsEllipsoidPair(query)) continue;
    const double *n = query->point.normal;

    query->point.gap = Dot(n, query->d) - sqrt(SymForm(a->form, n)) - sqrt(SymForm(b->form, n));
    query->answered = query->point.gap > query->cutoff;
  }
  for (Query *query = queries; query < queries + count; query++) {
    if (query->answered || !IsEllipsoidPair(query)) continue;
    Load(&lanes, lanes.count++, query);
    if (lanes.count == WIDTH) SolveLanes(&lanes);
  }
  if (lanes.count) SolveLanes(&lanes);
}
