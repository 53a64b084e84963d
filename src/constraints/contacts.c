/* Which rows each pair of true surfaces needs: at the start pose, and after each trial motion. */
#include <relcp/private/finder.h>

/* Shares of the smaller body's inner radius. */
static const double first_row_reach = 0.5; /* a start-pose row across a wider gap would deflect bodies that miss */
static const double graze_depth = 0.1;     /* an overlap that comes and goes within a step counts from here on */

static double GrazeDepth(const Finder *finder, const Pair *pair)
{
  return Max(graze_depth * SmallerRadius(finder->bodies, pair), 2 * finder->contacts->rules.tolerance);
}

/* Whether the pair runs deep into each other on the way to `last`. If so, it gets a row at the moment of impact. */
static bool StopImpact(Finder *finder, const Pair *pair, const Touch *last, double closing)
{
  const Bodies *bodies = finder->bodies;
  const double  depth = GrazeDepth(finder, pair);
  double        motion[MOTION], time;
  Sweep sweep = {{&bodies->body[pair->i].solid, &bodies->body[pair->j].solid}, {bodies->motion[pair->i], motion}, {0}};
  Touch first, impact;

  if (pair->gap <= -depth || Min(last->gap, (pair->gap + last->gap - closing) / 2) >= -depth) return false;
  memcpy(motion, bodies->motion[pair->j], sizeof(motion));
  PairAddImageMotion(bodies, pair, motion);
  PairOffset(bodies, pair, sweep.start[0], sweep.start[1], 0, sweep.d);
  Copy(pair->normal, first.normal);
  Separation(sweep.start[0], sweep.start[1], sweep.d, INFINITY, &first);
  if (!SweepFindImpact(&sweep, &first, last, depth, &time, &impact)) return false;
  NoteOverlap(finder, pair, Min(impact.gap, last->gap));
  AddLaterRow(finder, pair, &impact, time);
  return true;
}

/* The same as StopImpact(), for a wall that a body could get past. No gap shrinks faster than `closing`, so each look
   tells how long the next one can wait. */
static bool StopWallImpact(Finder *finder, const Pair *pair, const Touch *last, double closing)
{
  const Bodies *bodies = finder->bodies;
  const Wall   *wall = WallOf(bodies, pair->j);
  const double  depth = GrazeDepth(finder, pair);
  Touch         touches[MAX_TOUCHES] = {{.gap = pair->gap}};
  Solid         solid;

  if (!WallIsObstacle(wall) || pair->gap <= -depth || Min(last->gap, (pair->gap + last->gap - closing) / 2) >= -depth)
    return false;
  for (double time = 0; (time += (touches[0].gap + 1.5 * depth) / closing) < 1;) {
    const Surface surface = WallAt(wall, time);

    SolidMove(&bodies->body[pair->i].solid, bodies->motion[pair->i], time, &solid);
    const int count = SeparationFromSurface(&solid, &surface, SolidInnerRadius(&solid), touches);
    if (touches[0].gap >= -depth) continue;
    NoteOverlap(finder, pair, Min(touches[0].gap, last->gap));
    for (int k = 0; k < count && touches[k].gap < 0; k++) AddLaterRow(finder, pair, &touches[k], time);
    return true;
  }
  return false;
}

static void Ask(const Bodies *bodies, const Pair *pair, bool trial, double cutoff, Query *query)
{
  query->solid[0] = trial ? &bodies->trial[pair->i] : &bodies->body[pair->i].solid;
  query->solid[1] = trial ? &bodies->trial[pair->j] : &bodies->body[pair->j].solid;
  query->cutoff = cutoff, query->answered = false;
  PairOffset(bodies, pair, query->solid[0], query->solid[1], trial, query->d);
  Copy(pair->normal, query->touch.normal);
}

static int Answer(const Query *query, Touch touches[MAX_TOUCHES])
{
  if (query->answered) touches[0] = query->touch;
  else Copy(query->touch.normal, touches[0].normal);
  return query->answered ? 1 : SeparationAll(query->solid[0], query->solid[1], query->d, query->cutoff, touches);
}

static inline bool AskAfterMotion(Finder *finder, const Pair *pair, Query *query)
{
  const Bodies *bodies = finder->bodies;

  if (pair->j >= 0 && pair->gap > bodies->progression[pair->i].total + bodies->progression[pair->j].total &&
      !finder->contacts->rules.adaptive)
    return false;
  query->closing = NoteClosing(finder, pair);
  if (pair->gap > query->closing) return false;
  if (pair->j >= 0) Ask(bodies, pair, true, 0, query);
  return true;
}

/* The overlap that a loose solve has left in the pair's rows, as a gap. */
static double LooseGap(const Finder *finder, const Pair *pair)
{
  const Rows       *rows = finder->contacts->loose;
  const ContactRow *all = finder->contacts->rows.items;
  double            gap = 0;

  for (int k = pair->last_row; rows && k >= 0; k = all[k].previous)
    gap = Min(gap,
              rows->offset[all[k].row] + PairRowApply(&rows->pair[all[k].row], rows->link[all[k].row], finder->bodies));
  return gap;
}

static void LookAfterMotion(Finder *finder, Pair *pair, const Query *query)
{
  const Bodies *bodies = finder->bodies;
  Touch         touches[MAX_TOUCHES];
  int           count;

  if (pair->j < 0) {
    count = SeparationFromSurface(&bodies->trial[pair->i], &WallOf(bodies, pair->j)->trial, 0, touches);
    if (StopWallImpact(finder, pair, &touches[0], query->closing)) return;
  } else {
    count = Answer(query, touches);
    if (StopImpact(finder, pair, &touches[0], query->closing)) return;
    Copy(touches[0].normal, pair->normal);
  }
  NoteOverlap(finder, pair, touches[0].gap);
  if (touches[0].gap >= -finder->tolerance) return;
  const double limit = LooseGap(finder, pair) - finder->tolerance;

  for (int k = 0; k < count; k++)
    if (touches[k].gap < limit) AddLaterRow(finder, pair, &touches[k], 1);
}

/* Gives each touch within reach a row, and the force of its slot. Force that no row claims goes to the deepest. */
static void AddRows(Finder *finder, const Pair *pair, int count, const Touch touches[], const int slots[], double reach)
{
  double unclaimed[SLOTS], forces[MAX_TOUCHES] = {0};
  int    deepest = 0;

  memcpy(unclaimed, pair->force, sizeof(unclaimed));
  for (int k = 0; k < count; k++) {
    forces[k] = touches[k].gap <= reach ? unclaimed[slots[k]] : 0;
    unclaimed[slots[k]] -= forces[k];
    if (touches[k].gap < touches[deepest].gap) deepest = k;
  }
  for (int slot = 0; slot < SLOTS; slot++) forces[deepest] += unclaimed[slot];
  for (int k = 0; k < count; k++)
    if (touches[k].gap <= reach || k == deepest) AddFirstRow(finder, pair, slots[k], &touches[k], forces[k]);
}

/* A torus's touches are told apart by the quarter of it that they lie on. */
static void AddRingRows(Finder *finder, const Pair *pair, int count, const Touch touches[], double reach)
{
  const int side = finder->bodies->body[pair->i].solid.shape != RELCP_TORUS;
  double    axes[3][3];
  int       slots[MAX_TOUCHES];

  QuatAxes(finder->bodies->body[side ? pair->j : pair->i].solid.q, axes);
  for (int k = 0; k < count; k++)
    slots[k] = (Dot(touches[k].arm[side], axes[0]) > 0) + 2 * (Dot(touches[k].arm[side], axes[1]) > 0);
  AddRows(finder, pair, count, touches, slots, reach);
}

/* An impact that the free motion shows is no overlap of the start pose. */
static void LookAhead(Finder *finder, Pair *pair)
{
  const Overlap worst = finder->survey.worst;
  Query         query;

  if (!finder->contacts->rules.untangling && !finder->contacts->rules.last_solve &&
      AskAfterMotion(finder, pair, &query))
    LookAfterMotion(finder, pair, &query);
  finder->survey.worst = worst;
}

static double LimitReach(const Finder *finder, const Pair *pair, double reach)
{
  const ContactRules *rules = &finder->contacts->rules;

  return rules->last_solve || rules->untangling ? reach
                                                : Min(reach, first_row_reach * SmallerRadius(finder->bodies, pair));
}

/* A long body's touches are told apart by the end of it that they lie on. */
static void AddEndRows(Finder *finder, const Pair *pair, int count, const Touch touches[], double reach)
{
  const Solid *solid = &finder->bodies->body[pair->i].solid;
  double       axes[3][3];
  int          slots[MAX_TOUCHES], longest = 2;

  QuatAxes(solid->q, axes);
  for (int k = 0; k < 2 && (solid->shape == RELCP_ELLIPSOID || SolidIsHull(solid)); k++)
    if (solid->size[k] > solid->size[longest]) longest = k;
  for (int k = 0; k < count; k++)
    slots[k] =
        solid->shape == RELCP_SPHERE ? SLOT_NEAREST : SLOT_SPAN_END + (Dot(touches[k].arm[0], axes[longest]) > 0);
  AddRows(finder, pair, count, touches, slots, reach);
}

static void LookAtWallFirst(Finder *finder, Pair *pair)
{
  const Body *body = &finder->bodies->body[pair->i];
  const Wall *wall = WallOf(finder->bodies, pair->j);
  double      reach = body->pace + WallTravel(wall, body->solid.x, SolidOuterRadius(&body->solid));
  Touch       touches[MAX_TOUCHES];

  if (WallIsObstacle(wall)) reach = LimitReach(finder, pair, reach);
  const int all = SeparationFromSurface(&body->solid, &wall->surface, reach, touches),
            count = finder->contacts->rules.warm ? all : 1;

  NoteStartGap(finder, pair, touches[0].gap);
  if (pair->gap > reach) {
    if (WallIsObstacle(wall)) LookAhead(finder, pair);
  } else if (body->solid.shape == RELCP_TORUS) AddRingRows(finder, pair, count, touches, reach);
  else AddEndRows(finder, pair, count, touches, reach);
}

/* Rods that lie side by side get a row at each end of their shared span, and a third if they cross between those. */
static bool AddSpanRows(Finder *finder, const Pair *pair, const double d[3], const Touch *nearest, double reach)
{
  const Body *body = finder->bodies->body;
  Touch       touches[3] = {*nearest, *nearest, *nearest};

  /* Where the axes are close, the two ends would be pushed in opposite directions. */
  if (nearest->gap <= -graze_depth * SmallerRadius(finder->bodies, pair)) return false;
  if (!SeparationAtSpanEnds(&body[pair->i].solid, &body[pair->j].solid, d, touches)) return false;
  const bool crossing = nearest->gap < Min(touches[0].gap, touches[1].gap) - 0.1 * finder->contacts->rules.tolerance;

  AddRows(finder, pair, 2 + crossing, touches, (int[3]){SLOT_SPAN_END, SLOT_SPAN_END + 1, SLOT_NEAREST}, reach);
  return true;
}

static bool AskFirst(Finder *finder, const Pair *pair, Query *query)
{
  if (pair->j < 0) return true;
  const Body *a = &finder->bodies->body[pair->i], *b = &finder->bodies->body[pair->j];

  Ask(finder->bodies, pair, false, LimitReach(finder, pair, a->pace + b->pace), query);
  return true;
}

static void LookFirst(Finder *finder, Pair *pair, const Query *query)
{
  pair->last_row = -1;
  if (pair->j < 0) {
    LookAtWallFirst(finder, pair);
    return;
  }
  const ContactRules *rules = &finder->contacts->rules;
  const Body         *a = &finder->bodies->body[pair->i], *b = &finder->bodies->body[pair->j];
  const double        reach = query->cutoff, *d = query->d;
  Touch               touches[MAX_TOUCHES];
  int                 count = Answer(query, touches);

  Copy(touches[0].normal, pair->normal);
  NoteStartGap(finder, pair, touches[0].gap);
  if (pair->gap > reach) {
    LookAhead(finder, pair);
    return;
  }
  const bool stacked = finder->bodies->planar && pair->gap < -rules->tolerance && fabs(pair->normal[2]) > 0.99;

  if (stacked) SeparationInPlane(&a->solid, &b->solid, d, touches);
  if (stacked || !rules->warm) count = 1;
  if (a->solid.shape == RELCP_TORUS || b->solid.shape == RELCP_TORUS) AddRingRows(finder, pair, count, touches, reach);
  else if (!rules->warm || !AddSpanRows(finder, pair, d, touches, reach))
    AddRows(finder, pair, 1, touches, (int[1]){SLOT_NEAREST}, reach);
}

PetscErrorCode ContactsFindFirst(Contacts *contacts)
{
  PetscFunctionBegin;
  contacts->rows.count = contacts->blows.count = contacts->levers.count = 0;
  contacts->friction.grips.count = contacts->friction.facets.count = 0;
  if (contacts->bodies->proxies) PetscCall(SurveyPairs(contacts, NULL, LookAtProxiesFirst, contacts->rules.tolerance));
  else PetscCall(SurveyPairs(contacts, AskFirst, LookFirst, contacts->rules.tolerance));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ContactsFindMore(Contacts *contacts, double tolerance)
{
  PetscFunctionBegin;
  if (contacts->bodies->proxies) PetscCall(SurveyPairs(contacts, NULL, LookAtProxiesAfterMotion, tolerance));
  else PetscCall(SurveyPairs(contacts, AskAfterMotion, LookAfterMotion, tolerance));
  PetscFunctionReturn(PETSC_SUCCESS);
}
