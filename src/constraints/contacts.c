/* Which rows each pair needs: at the start pose, and after each trial motion. */
#include <relcp/private/contacts.h>

/* Shares of the smaller body's inner radius. */
static const double first_row_reach = 0.5; /* a start-pose row across a wider gap would deflect bodies that miss */
static const double graze_depth = 0.1;     /* an overlap that comes and goes within a step counts from here on */
static const double untangle_depth = 0.25; /* a deeper initial overlap is removed in several passes */

/* One thread's search. */
typedef struct {
  const Contacts *contacts;
  const Bodies   *bodies;
  List           *findings;
  double          tolerance, squares;
  Overlap         worst;
} Finder;

typedef struct {
  Contacts *contacts;
  double    tolerance;
  void (*look)(Finder *, Pair *);
  Overlap worst[MAX_CHUNKS];
  double  squares[MAX_CHUNKS];
} Survey;

static double SmallerRadius(const Bodies *bodies, const Pair *pair)
{
  const double own = SolidInnerRadius(&bodies->body[pair->i].solid);

  return pair->j < 0 ? own : Min(own, SolidInnerRadius(&bodies->body[pair->j].solid));
}

static void NoteOverlap(Finder *finder, const Pair *pair, double gap)
{
  const Body *body = finder->bodies->body;

  if (-gap > finder->worst.depth)
    finder->worst =
        (Overlap){-gap, {body[pair->i].id, pair->j < 0 ? 0 : body[pair->j].id}, pair->j < 0 ? -1 - pair->j : -1};
}

/* The row of a touch at the given time within the bodies' trial motion. */
static Finding Linearise(const Finder *finder, const Pair *pair, int slot, const Touch *touch, double time)
{
  const Bodies *bodies = finder->bodies;
  Finding finding = {.contact = {.pair = (int)(pair - (const Pair *)finder->contacts->pairs.list.items), .slot = slot}};

  Copy(touch->normal, finding.row.n);
  memcpy(finding.contact.arm, touch->arm, sizeof(touch->arm));
  AddScaled(bodies->body[pair->i].solid.x, 1, touch->arm[0], finding.contact.point);
  if (time > 0) AddScaled(finding.contact.point, time, bodies->motion[pair->i], finding.contact.point);
  for (int side = 0; side < (pair->j < 0 ? 1 : 2); side++) {
    const int body = side ? pair->j : pair->i;
    double    back[3];

    if (bodies->body[body].solid.shape == RELCP_SPHERE) continue;
    Cross(touch->arm[side], touch->normal, finding.row.torque[side]);
    if (time == 0 || !finder->contacts->rules.body_frame) continue;
    /* W holds the inertia of the start pose. A torque left in the later frame would spin a rod about its axis. */
    Scale(-time, bodies->motion[body] + 3, back);
    Rotate(back, finding.row.torque[side], finding.row.torque[side]);
  }
  /* Planar bodies that lie on each other get a row that nothing can move, not one that rounding has tilted. */
  if (bodies->planar && fabs(touch->normal[0]) + fabs(touch->normal[1]) < 1e-8)
    finding.row = (PairRow){.n = {0, 0, touch->normal[2]}};
  return finding;
}

/* How much of an existing overlap may stay. A step may always remove what is small beside its own motion. */
static double Allowance(const Finder *finder, const Pair *pair, double gap)
{
  const Body  *body = finder->bodies->body;
  const double travel = body[pair->i].travel + (pair->j < 0 ? 0 : body[pair->j].travel);

  return Max(0, Min(-gap * (1 - finder->contacts->rules.relaxation), -gap - 0.02 * travel));
}

static void AddFirstRow(Finder *finder, const Pair *pair, int slot, const Touch *touch, double force)
{
  const ContactRules *rules = &finder->contacts->rules;
  Finding             finding = Linearise(finder, pair, slot, touch, 0);

  finding.offset = touch->gap + Allowance(finder, pair, touch->gap);
  if (rules->untangling)
    finding.offset = Max(finding.offset, Min(-untangle_depth * SmallerRadius(finder->bodies, pair), touch->gap / 2));
  finding.force = rules->warm && !rules->untangling ? force : 0;
  ListAppend(finder->findings, &finding, sizeof(finding));
}

static void AddLaterRow(Finder *finder, const Pair *pair, int slot, const Touch *touch, double time)
{
  Finding       finding = Linearise(finder, pair, slot, touch, time);
  const double *own = finder->bodies->motion[pair->i];
  double        opening = -Dot(finding.row.n, own) - Dot(finding.row.torque[0], own + 3);

  if (pair->j >= 0) {
    const double *other = finder->bodies->motion[pair->j];

    opening += Dot(finding.row.n, other) + Dot(finding.row.torque[1], other + 3);
  }
  /* A pair that is already parting again still has to give way, or the row would change nothing. */
  finding.offset = touch->gap - (opening > 0 ? 1 : time) * opening;
  finding.offset += Allowance(finder, pair, pair->gap);
  finding.depth = Max(0, -finding.offset - opening);
  ListAppend(finder->findings, &finding, sizeof(finding));
}

static void LookAtWallAfterMotion(Finder *finder, Pair *pair)
{
  Wall  wall;
  Touch touches[2];

  BoxWall(&finder->bodies->box, -1 - pair->j, &wall);
  const int count = SeparationFromWall(&finder->bodies->trial[pair->i], &wall, touches);

  NoteOverlap(finder, pair, touches[0].gap);
  for (int k = 0; k < count; k++)
    if (touches[k].gap < -finder->tolerance) AddLaterRow(finder, pair, SLOT_NEAREST, &touches[k], 1);
}

static void LookAfterMotion(Finder *finder, Pair *pair)
{
  if (pair->j < 0) {
    LookAtWallAfterMotion(finder, pair);
    return;
  }
  const Bodies *bodies = finder->bodies;
  Sweep         sweep = {{&bodies->body[pair->i].solid, &bodies->body[pair->j].solid},
                         {bodies->motion[pair->i], bodies->motion[pair->j]},
                         {0}};
  double        d[3], time;

  AddScaled(sweep.motion[1], -1, sweep.motion[0], d);
  const double closing =
      Norm(d) + SolidSwing(sweep.start[0], sweep.motion[0] + 3) + SolidSwing(sweep.start[1], sweep.motion[1] + 3);

  if (pair->gap > closing) return;
  Touch first = {.gap = pair->gap, .normal = {pair->normal[0], pair->normal[1], pair->normal[2]}}, last = first, impact;

  PairOffset(bodies, pair, &bodies->trial[pair->i], &bodies->trial[pair->j], d);
  Separation(&bodies->trial[pair->i], &bodies->trial[pair->j], d, 0, &last);
  const double depth = Max(graze_depth * SmallerRadius(bodies, pair), 2 * finder->contacts->rules.tolerance);

  if (pair->gap > -depth && Min(last.gap, (pair->gap + last.gap - closing) / 2) < -depth) {
    PairOffset(bodies, pair, sweep.start[0], sweep.start[1], sweep.d);
    Separation(sweep.start[0], sweep.start[1], sweep.d, INFINITY, &first);
    if (SweepFindImpact(&sweep, &first, &last, depth, &time, &impact)) {
      NoteOverlap(finder, pair, Min(impact.gap, last.gap));
      AddLaterRow(finder, pair, SLOT_NEAREST, &impact, time);
      return;
    }
  }
  Copy(last.normal, pair->normal);
  NoteOverlap(finder, pair, last.gap);
  if (last.gap < -finder->tolerance) AddLaterRow(finder, pair, SLOT_NEAREST, &last, 1);
}

/* Rows at both ends of a line of contact. The force that the pair carried goes to whichever rows it has now. */
static void AddEndRows(Finder *finder, const Pair *pair, const Touch *nearest, const Touch ends[2], double reach)
{
  const double lowest = Min(ends[0].gap, ends[1].gap);
  const bool   crossing = nearest->gap < lowest - 0.1 * finder->contacts->rules.tolerance;
  const bool   used[SLOTS] = {crossing, ends[0].gap <= reach, ends[1].gap <= reach};
  const int    heir = crossing ? SLOT_NEAREST : SLOT_SPAN_END + (ends[1].gap < ends[0].gap);
  double       orphaned = 0;

  for (int slot = 0; slot < SLOTS; slot++) orphaned += used[slot] ? 0 : pair->force[slot];
  for (int slot = 0; slot < SLOTS; slot++)
    if (used[slot])
      AddFirstRow(finder, pair, slot, slot ? &ends[slot - SLOT_SPAN_END] : nearest,
                  pair->force[slot] + (slot == heir ? orphaned : 0));
}

static void NoteStartGap(Finder *finder, Pair *pair, double gap)
{
  pair->gap = gap;
  NoteOverlap(finder, pair, gap);
  finder->squares += gap < 0 ? gap * gap : 0;
}

static void LookAtWallFirst(Finder *finder, Pair *pair)
{
  const Body *body = &finder->bodies->body[pair->i];
  Wall        wall;
  Touch       touches[2];

  BoxWall(&finder->bodies->box, -1 - pair->j, &wall);
  const int count = SeparationFromWall(&body->solid, &wall, touches);

  NoteStartGap(finder, pair, touches[0].gap);
  if (pair->gap > body->pace) return;
  if (count == 2 && finder->contacts->rules.warm) {
    const bool reversed = Dot(wall.normal, body->solid.axis) > 0;

    AddEndRows(finder, pair, &touches[0], (Touch[2]){touches[reversed], touches[!reversed]}, body->pace);
  } else AddFirstRow(finder, pair, SLOT_NEAREST, &touches[0], pair->force[SLOT_NEAREST]);
}

static void LookFirst(Finder *finder, Pair *pair)
{
  pair->last_row = -1;
  if (pair->j < 0) {
    LookAtWallFirst(finder, pair);
    return;
  }
  const ContactRules *rules = &finder->contacts->rules;
  const Body         *a = &finder->bodies->body[pair->i], *b = &finder->bodies->body[pair->j];
  double              d[3], reach = a->pace + b->pace;
  Touch               touch, ends[2];

  if (!rules->last_solve && !rules->untangling)
    reach = Min(reach, first_row_reach * SmallerRadius(finder->bodies, pair));
  PairOffset(finder->bodies, pair, &a->solid, &b->solid, d);
  Copy(pair->normal, touch.normal);
  Separation(&a->solid, &b->solid, d, reach, &touch);
  Copy(touch.normal, pair->normal);
  NoteStartGap(finder, pair, touch.gap);
  if (touch.gap > reach) {
    /* An impact that the free motion shows is no overlap of the start pose. */
    const Overlap worst = finder->worst;

    if (!rules->untangling) LookAfterMotion(finder, pair);
    finder->worst = worst;
    return;
  }
  const bool stacked = finder->bodies->planar && touch.gap < -rules->tolerance && fabs(touch.normal[2]) > 0.99;

  if (stacked) SeparationInPlane(&a->solid, &b->solid, d, &touch);
  ends[0] = ends[1] = touch;
  /* Where the axes are close, the two ends would be pushed in opposite directions. */
  if (rules->warm && touch.gap > -graze_depth * SmallerRadius(finder->bodies, pair) &&
      SeparationAtSpanEnds(&a->solid, &b->solid, d, ends))
    AddEndRows(finder, pair, &touch, ends, reach);
  else AddFirstRow(finder, pair, SLOT_NEAREST, &touch, pair->force[0] + pair->force[1] + pair->force[2]);
}

static void SurveyChunk(Chunk chunk, void *context)
{
  Survey   *survey = context;
  Contacts *contacts = survey->contacts;
  List      findings = contacts->findings[chunk.index]; /* a copy, because neighbouring lists share a cache line */
  Finder    finder = {
         .contacts = contacts, .bodies = contacts->bodies, .findings = &findings, .tolerance = survey->tolerance};

  for (int p = chunk.begin; p < chunk.end; p++) survey->look(&finder, (Pair *)contacts->pairs.list.items + p);
  contacts->findings[chunk.index] = findings;
  survey->worst[chunk.index] = finder.worst;
  survey->squares[chunk.index] = finder.squares;
}

static PetscErrorCode SurveyPairs(Contacts *contacts, void (*look)(Finder *, Pair *), double tolerance)
{
  Survey    survey = {.contacts = contacts, .tolerance = tolerance, .look = look};
  const int count = contacts->pairs.list.count, chunks = ChunkCount(count, GRAIN_GEOMETRY);

  PetscFunctionBegin;
  PetscCall(PetscLogEventBegin(relcp_events.contacts, 0, 0, 0, 0));
  for (int c = 0; c < MAX_CHUNKS; c++) contacts->findings[c].count = 0;
  ForChunks(count, chunks, SurveyChunk, &survey);
  contacts->worst = (Overlap){0};
  contacts->squares = 0;
  for (int c = 0; c < chunks; c++) {
    PetscCall(ListCheck(&contacts->findings[c]));
    if (survey.worst[c].depth > contacts->worst.depth) contacts->worst = survey.worst[c];
    contacts->squares += survey.squares[c];
  }
  PetscCall(PetscLogEventEnd(relcp_events.contacts, 0, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ContactsFindFirst(Contacts *contacts)
{
  PetscFunctionBegin;
  contacts->rows.count = 0;
  PetscCall(SurveyPairs(contacts, LookFirst, contacts->rules.tolerance));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ContactsFindMore(Contacts *contacts, double tolerance)
{
  PetscFunctionBegin;
  PetscCall(SurveyPairs(contacts, LookAfterMotion, tolerance));
  PetscFunctionReturn(PETSC_SUCCESS);
}
