/* Contacts of the multi-sphere baseline: a row for each nearby pair of spheres. The pairs of whole bodies in its list
   get no rows; they measure the true overlap that the spheres leave. */
#include "relcp/impls/multisphere.h"

/* a and b are the poses of i and j, at the start or after the trial motion. b is not used at a wall. */
static ContactPoint CollideProxies(const Bodies *bodies, const Pair *pair, const Solid *a, const Solid *b)
{
  ContactPoint point = {.normal = {pair->normal[0], pair->normal[1], pair->normal[2]}};
  const double radius = ProxySphere(a, pair->part[0], point.arm[0]);
  double       d[3];

  if (pair->j < 0) {
    const Wall *wall = WallOf(bodies, pair->j);

    AddScaled(a->x, 1, point.arm[0], d);
    point.gap = SurfaceDistance(a == &bodies->trial[pair->i] ? &wall->trial : &wall->surface, d, point.normal) - radius;
  } else {
    const double other = ProxySphere(b, pair->part[1], point.arm[1]);

    PairOffset(bodies, pair, a, b, a == &bodies->trial[pair->i], d);
    for (int k = 0; k < 3; k++) d[k] += point.arm[1][k] - point.arm[0][k];
    point.gap = Normalize(d) - radius - other;
    if (Dot(d, d) > 0) Copy(d, point.normal);
    AddScaled(point.arm[1], -other, point.normal, point.arm[1]);
  }
  AddScaled(point.arm[0], radius, point.normal, point.arm[0]);
  return point;
}

void ProxiesAddPairs(const Bodies *bodies, const Pair *whole, PairList *found)
{
  const Body *a = &bodies->body[whole->i], *b = whole->j < 0 ? a : &bodies->body[whole->j];
  Pair        pair = *whole;

  for (pair.part[0] = 0; pair.part[0] < ProxyCount(&a->solid); pair.part[0]++) {
    for (pair.part[1] = 0; pair.part[1] < (whole->j < 0 ? 1 : ProxyCount(&b->solid)); pair.part[1]++) {
      pair.gap = CollideProxies(bodies, &pair, &a->solid, &b->solid).gap;
      if (pair.gap <= a->skin + (whole->j >= 0 ? b->skin : WallOf(bodies, whole->j)->prescribed.moves ? INFINITY : 0))
        ListPush(found, &pair);
    }
  }
}

static void TestProxiesAtStart(NarrowPhase *phase, Pair *pair, PETSC_UNUSED const Query *query)
{
  const Body *a = &phase->bodies->body[pair->i], *b = pair->j < 0 ? a : &phase->bodies->body[pair->j];

  pair->last_row = -1;
  if (pair->part[0] == WHOLE_BODY) return;
  const ContactPoint point = CollideProxies(phase->bodies, pair, &a->solid, &b->solid);

  NoteStartGap(phase, pair, point.gap);
  if (point.gap <= a->contact_margin + (pair->j < 0 ? WallDisplacement(WallOf(phase->bodies, pair->j), a->solid.x,
                                                                       SolidOuterRadius(&a->solid))
                                                    : b->contact_margin))
    AddFirstRow(phase, pair, POINT_NEAREST, &point, pair->force[POINT_NEAREST]);
}

static void TestProxiesAfterMotion(NarrowPhase *phase, Pair *pair, PETSC_UNUSED const Query *query)
{
  const Bodies *bodies = phase->bodies;
  const Solid  *a = &bodies->trial[pair->i], *b = pair->j < 0 ? a : &bodies->trial[pair->j];
  ContactPoint  points[MAX_CONTACT_POINTS];
  double        d[3];

  if (pair->part[0] != WHOLE_BODY) {
    NoteOverlap(phase, pair, CollideProxies(bodies, pair, a, b).gap);
    return;
  }
  NoteClosing(phase, pair);
  if (pair->j < 0) SeparationFromSurface(a, &WallOf(bodies, pair->j)->trial, 0, points);
  else {
    PairOffset(bodies, pair, a, b, 1, d);
    Copy(pair->normal, points[0].normal);
    Separation(a, b, d, 0, points);
    Copy(points[0].normal, pair->normal);
  }
  phase->overlaps.true_depth = Max(phase->overlaps.true_depth, -points[0].gap);
}

const PairTests proxy_tests = {.at_start.test = TestProxiesAtStart, .after_motion.test = TestProxiesAfterMotion};
