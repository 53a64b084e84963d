/* Contacts of the multi-sphere baseline: a row for each nearby pair of spheres. The pairs of whole bodies in its list
   get no rows; they measure the true overlap that the spheres leave. */
#include <relcp/private/finder.h>

/* a and b are the poses of i and j, at the start or after the trial motion. b is not used at a wall. */
static Touch TouchProxies(const Bodies *bodies, const Pair *pair, const Solid *a, const Solid *b)
{
  Touch        touch = {.normal = {pair->normal[0], pair->normal[1], pair->normal[2]}};
  const double radius = ProxySphere(a, pair->part[0], touch.arm[0]);
  double       d[3];

  if (pair->j < 0) {
    const Wall *wall = WallOf(bodies, pair->j);

    AddScaled(a->x, 1, touch.arm[0], d);
    touch.gap = SurfaceDistance(a == &bodies->trial[pair->i] ? &wall->trial : &wall->surface, d, touch.normal) - radius;
  } else {
    const double other = ProxySphere(b, pair->part[1], touch.arm[1]);

    PairOffset(bodies, pair, a, b, a == &bodies->trial[pair->i], d);
    for (int k = 0; k < 3; k++) d[k] += touch.arm[1][k] - touch.arm[0][k];
    touch.gap = Normalize(d) - radius - other;
    if (Dot(d, d) > 0) Copy(d, touch.normal);
    AddScaled(touch.arm[1], -other, touch.normal, touch.arm[1]);
  }
  AddScaled(touch.arm[0], radius, touch.normal, touch.arm[0]);
  return touch;
}

void ProxiesAddPairs(const Bodies *bodies, const Pair *whole, List *found)
{
  const Body *a = &bodies->body[whole->i], *b = whole->j < 0 ? a : &bodies->body[whole->j];
  Pair        pair = *whole;

  for (pair.part[0] = 0; pair.part[0] < ProxyCount(&a->solid); pair.part[0]++) {
    for (pair.part[1] = 0; pair.part[1] < (whole->j < 0 ? 1 : ProxyCount(&b->solid)); pair.part[1]++) {
      pair.gap = TouchProxies(bodies, &pair, &a->solid, &b->solid).gap;
      if (pair.gap <= a->skin + (whole->j >= 0 ? b->skin : WallOf(bodies, whole->j)->course.moves ? INFINITY : 0))
        ListAppend(found, &pair, sizeof(pair));
    }
  }
}

void LookAtProxiesFirst(Finder *finder, Pair *pair, PETSC_UNUSED const Query *query)
{
  const Body *a = &finder->bodies->body[pair->i], *b = pair->j < 0 ? a : &finder->bodies->body[pair->j];

  pair->last_row = -1;
  if (pair->part[0] == WHOLE) return;
  const Touch touch = TouchProxies(finder->bodies, pair, &a->solid, &b->solid);

  NoteStartGap(finder, pair, touch.gap);
  if (touch.gap <= a->pace + (pair->j < 0
                                  ? WallTravel(WallOf(finder->bodies, pair->j), a->solid.x, SolidOuterRadius(&a->solid))
                                  : b->pace))
    AddFirstRow(finder, pair, SLOT_NEAREST, &touch, pair->force[SLOT_NEAREST]);
}

void LookAtProxiesAfterMotion(Finder *finder, Pair *pair, PETSC_UNUSED const Query *query)
{
  const Bodies *bodies = finder->bodies;
  const Solid  *a = &bodies->trial[pair->i], *b = pair->j < 0 ? a : &bodies->trial[pair->j];
  Touch         touches[MAX_TOUCHES];
  double        d[3];

  if (pair->part[0] != WHOLE) {
    NoteOverlap(finder, pair, TouchProxies(bodies, pair, a, b).gap);
    return;
  }
  NoteClosing(finder, pair);
  if (pair->j < 0) SeparationFromSurface(a, &WallOf(bodies, pair->j)->trial, 0, touches);
  else {
    PairOffset(bodies, pair, a, b, 1, d);
    Copy(pair->normal, touches[0].normal);
    Separation(a, b, d, 0, touches);
    Copy(touches[0].normal, pair->normal);
  }
  finder->survey.true_depth = Max(finder->survey.true_depth, -touches[0].gap);
}
