/* Gilbert, Johnson and Keerthi's iteration finds the distance of two cores that are apart. Cores that overlap are moved
   just apart along the best normal so far, and their nearest points then give a better normal. So the gap only ever
   rises, and it is a lower bound throughout. */
#include <relcp/private/convex.h>

enum { MOST_VERTICES = 4, MOST_ITERATIONS = 200, MOST_LIFTS = 100 };

typedef struct {
  double on[2][3]; /* a point of each core, from its own centre */
} Vertex;

typedef struct {
  const Convex *convex[2];
  const double *d;
  double        cutoff, noise;
  int           count;
  Vertex        vertices[MOST_VERTICES];
  Touch         best; /* of the cores */
} Search;

/* The point nearest to the origin in the plane, or on the line, through some of the vertices. */
typedef struct {
  double weights[MOST_VERTICES], n[3], distance;
} Foot;

/* Each foot is built from cross products, which keep its direction accurate however near to the origin it is. Returns
   whether it lies between the vertices. */
static bool FindFoot(const double (*w)[3], int count, const int chosen[3], Foot *foot)
{
  const double *first = w[chosen[0]];
  double        edges[2][3], across[3], shares[2] = {0};

  for (int k = 1; k < count; k++) AddScaled(w[chosen[k]], -1, first, edges[k - 1]);
  Copy(first, foot->n);
  if (count == 2) {
    shares[0] = -Dot(first, edges[0]) / Dot(edges[0], edges[0]);
    Cross(first, edges[0], across);
    Cross(edges[0], across, foot->n);
  } else if (count == 3) {
    Cross(edges[0], edges[1], foot->n);
    for (int k = 0; k < 2; k++) {
      Cross(edges[!k], first, across);
      shares[k] = (k ? -1 : 1) * Dot(across, foot->n) / Dot(foot->n, foot->n);
    }
  }
  if (!(shares[0] >= 0 && shares[1] >= 0 && shares[0] + shares[1] <= 1 && Normalize(foot->n) > 0)) return false;
  if (Dot(foot->n, first) < 0) Scale(-1, foot->n, foot->n);
  foot->distance = Dot(foot->n, first);
  for (int k = 0; k < count; k++) foot->weights[chosen[k]] = k ? shares[k - 1] : 1 - shares[0] - shares[1];
  return true;
}

/* Keeps the vertices that carry the point of their hull nearest to the origin. That is the foot whose plane has no
   vertex in front of it, a test which rounding upsets far less than a comparison of distances. Returns false if the
   origin is within the hull. */
static bool Reduce(Search *s, const double d[3], bool with_last, Foot *nearest)
{
  double w[MOST_VERTICES][3], least = INFINITY;
  int    kept = 0;

  for (int v = 0; v < s->count; v++)
    for (int k = 0; k < 3; k++) w[v][k] = d[k] + (s->vertices[v].on[1][k] - s->vertices[v].on[0][k]);
  for (int subset = with_last ? 1 << (s->count - 1) : 1; subset < (int)Min(1 << s->count, 15); subset++) {
    Foot   foot = {0};
    int    chosen[MOST_VERTICES] = {0}, count = 0;
    double ahead = 0;

    for (int v = 0; v < s->count; v++)
      if (subset >> v & 1) chosen[count++] = v;
    if (!FindFoot((const double(*)[3])w, count, chosen, &foot)) continue;
    for (int v = 0; v < s->count; v++)
      if (!(subset >> v & 1)) ahead = Max(ahead, foot.distance - Dot(foot.n, w[v]));
    if (ahead < least) least = ahead, *nearest = foot;
    if (ahead == 0) break;
  }
  if (least == INFINITY || least > nearest->distance) return false;
  for (int v = 0; v < s->count; v++)
    if (nearest->weights[v] > 0) nearest->weights[kept] = nearest->weights[v], s->vertices[kept++] = s->vertices[v];
  s->count = kept;
  return true;
}

/* Returns the gap along n, and leaves its vertex just beyond the others. */
static double Probe(Search *s, const double n[3])
{
  Vertex *vertex = &s->vertices[s->count];

  s->convex[0]->support(s->convex[0]->core, n, vertex->on[0]);
  s->convex[1]->support(s->convex[1]->core, (double[3]){-n[0], -n[1], -n[2]}, vertex->on[1]);
  const double gap = Dot(n, s->d) + (Dot(n, vertex->on[1]) - Dot(n, vertex->on[0]));

  if (gap > s->best.gap) s->best.gap = gap, Copy(n, s->best.normal);
  return gap;
}

/* Closes in on the cores' nearest points, with the second core lifted along the best normal. */
static void Approach(Search *s, double lift)
{
  const double before = s->best.gap;
  double       lifted[3], d[3];
  Foot         foot = {0};

  Scale(lift, s->best.normal, lifted);
  AddScaled(s->d, 1, lifted, d);
  for (int iteration = 0; iteration < MOST_ITERATIONS && s->best.gap <= s->cutoff; iteration++, s->count++) {
    if (!Reduce(s, d, iteration > 0, &foot)) break;
    for (int side = 0; side < 2; side++) {
      Scale(foot.weights[0], s->vertices[0].on[side], s->best.arm[side]);
      for (int v = 1; v < s->count; v++)
        AddScaled(s->best.arm[side], foot.weights[v], s->vertices[v].on[side], s->best.arm[side]);
    }
    const double doubt = foot.distance - Probe(s, foot.n) - Dot(foot.n, lifted);

    /* A lift that has gained much will be followed by another. */
    if (doubt <= s->noise + (lift > 0 ? 0.05 * (s->best.gap - before) : 0)) break;
  }
  if (s->count == MOST_VERTICES) s->count--;
}

static void Start(Search *s, const double n[3])
{
  s->count = 0, s->best.gap = -INFINITY;
  Probe(s, n);
  for (int side = 0; side < 2; side++) Copy(s->vertices[0].on[side], s->best.arm[side]);
  s->count = 1;
}

/* Climbs to a local maximum of the gap. One that is positive is the global one. */
static void Ascend(Search *s)
{
  const double clearance = 1e5 * s->noise;

  for (int lifts = 0; lifts < MOST_LIFTS; lifts++) {
    const double before = s->best.gap, lift = before > clearance ? 0 : Max(clearance, -0.1 * before) - before;

    Approach(s, lift);
    if (lift == 0 || s->best.gap <= before + s->noise || s->best.gap > s->cutoff) break;
  }
}

static void TryStart(Search *s, double n[3], Touch *best)
{
  if (!(Normalize(n) > 1e-6) || best->gap > 0) return;
  for (int side = 0; side < 2; side++, Scale(-1, n, n)) {
    if (Dot(n, s->d) < 0) continue;
    Start(s, n);
    Ascend(s);
    if (s->best.gap > best->gap + 10 * s->noise) *best = s->best;
  }
}

/* The plain iteration shows whether the cores are apart after all. If not, there may be several ways out. */
static void LeaveDeepOverlap(Search *s, double shallow, Touch *best)
{
  double axes[2][3][3], n[3];

  Approach(s, 0);
  Ascend(s);
  if (s->best.gap > best->gap + 10 * s->noise) *best = s->best;
  for (int side = 0; side < 2; side++) QuatAxes(s->convex[side]->q, axes[side]);
  for (int k = 0; k < 15 && best->gap < shallow; k++) {
    if (k < 6) Copy(axes[k / 3][k % 3], n);
    else Cross(axes[0][k / 3 - 2], axes[1][k % 3], n);
    TryStart(s, n, best);
  }
}

void SeparateConvex(const Convex *a, const Convex *b, const double d[3], double cutoff, Touch *touch)
{
  const double radii = a->radius + b->radius;
  const double shallow = -0.02 * (a->inner > 0 && b->inner > 0 ? Min(a->inner, b->inner) : a->inner + b->inner);
  Search       s = {.convex = {a, b}, .d = d, .cutoff = Max(cutoff + radii, 0), .noise = 1e-12 * (a->outer + b->outer)};

  Start(&s, touch->normal);
  Ascend(&s);
  *touch = s.best;
  if (touch->gap < shallow) LeaveDeepOverlap(&s, shallow, touch);
  touch->gap -= radii;
  AddScaled(touch->arm[0], a->radius, touch->normal, touch->arm[0]);
  AddScaled(touch->arm[1], -b->radius, touch->normal, touch->arm[1]);
}

static void SupportOfSolid(const void *solid, const double n[3], double point[3])
{
  SolidSupport(solid, n, point);
}

static void SupportOfAxis(const void *core, const double n[3], double point[3])
{
  const Solid *rod = core;

  Scale(copysign(SolidHalfCylinder(rod), Dot(n, rod->axis)), rod->axis, point);
}

Convex ConvexOfSolid(const Solid *solid)
{
  const double *q = solid->q;

  if (solid->shape <= RELCP_SPHEROCYLINDER)
    return (Convex){SupportOfAxis, solid, solid->size[0], 0, SolidHalfCylinder(solid), {q[0], q[1], q[2], q[3]}};
  return (Convex){SupportOfSolid, solid, 0, SolidInnerRadius(solid), SolidOuterRadius(solid), {q[0], q[1], q[2], q[3]}};
}
