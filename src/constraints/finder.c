/* From touches to rows. */
#include <relcp/private/finder.h>

/* An initial overlap beyond this share of the smaller inner radius is removed in several passes. */
static const double untangle_depth = 0.25;

double SmallerRadius(const Bodies *bodies, const Pair *pair)
{
  const double own = SolidInnerRadius(&bodies->body[pair->i].solid);

  return pair->j < 0 ? own : Min(own, SolidInnerRadius(&bodies->body[pair->j].solid));
}

void NoteOverlap(Finder *finder, const Pair *pair, double gap)
{
  const Body *body = finder->bodies->body;

  if (-gap > finder->survey.worst.depth)
    finder->survey.worst =
        (Overlap){-gap, {body[pair->i].id, pair->j < 0 ? 0 : body[pair->j].id}, pair->j < 0 ? -1 - pair->j : -1};
}

void NoteStartGap(Finder *finder, Pair *pair, double gap)
{
  pair->gap = gap;
  NoteOverlap(finder, pair, gap);
  finder->survey.squares += gap < 0 ? gap * gap : 0;
}

double NoteClosing(Finder *finder, const Pair *pair)
{
  const Bodies *bodies = finder->bodies;
  const double *own = bodies->motion[pair->i], *other = pair->j < 0 ? (double[MOTION]){0} : bodies->motion[pair->j];
  double        d[3];

  AddScaled(other, -1, own, d);
  const double closing = Norm(d) + SolidSwing(&bodies->body[pair->i].solid, own + 3) +
                         (pair->j < 0 ? 0 : SolidSwing(&bodies->body[pair->j].solid, other + 3));

  finder->survey.relative_motion = Max(finder->survey.relative_motion, closing / SmallerRadius(bodies, pair));
  return closing;
}

/* How fast the gap closes as a rod gets longer. `outward` is the normal out of its surface at `arm`. */
static double GrowthLever(const Solid *rod, const double turn[3], double time, const double arm[3],
                          const double outward[3])
{
  const double half = SolidHalfCylinder(rod) + time * rod->stretch / 2;
  double       axis[3];

  Rotate(turn, rod->axis, axis);
  const double slant = Dot(axis, outward), along = Dot(axis, arm) - rod->size[0] * slant;

  return half > 1e-9 * rod->size[0] ? slant * Clamp(along / half, -1, 1) / 2 : fabs(slant) / 2;
}

/* The row of a touch at the given time within the bodies' trial motion. Gives the gap that the trial growth closes. */
static Finding Linearise(const Finder *finder, const Pair *pair, int slot, const Touch *touch, double time,
                         double *grown)
{
  const Bodies *bodies = finder->bodies;
  Finding finding = {.contact = {.pair = (int)(pair - (const Pair *)finder->contacts->pairs.list.items), .slot = slot}};

  *grown = 0;
  Copy(touch->normal, finding.row.n);
  memcpy(finding.contact.arm, touch->arm, sizeof(touch->arm));
  AddScaled(bodies->body[pair->i].solid.x, 1, touch->arm[0], finding.contact.point);
  if (time > 0) AddScaled(finding.contact.point, time, bodies->motion[pair->i], finding.contact.point);
  for (int side = 0; side < (pair->j < 0 ? 1 : 2); side++) {
    const Body *body = &bodies->body[side ? pair->j : pair->i];
    double      turn[3] = {0}, outward[3];

    if (body->solid.shape == RELCP_SPHERE) continue;
    if (time > 0) Scale(time, bodies->motion[body - bodies->body] + 3, turn);
    Cross(touch->arm[side], touch->normal, finding.row.torque[side]);
    if (body->free_stretch != 0) {
      Scale(side ? -1 : 1, touch->normal, outward);
      finding.lever[side] = GrowthLever(&body->solid, turn, time, touch->arm[side], outward);
      *grown += finding.lever[side] * body->solid.stretch;
    }
    if (time == 0 || !finder->contacts->rules.body_frame) continue;
    /* W holds the inertia of the start pose. A torque left in the later frame would spin a rod about its axis. */
    Scale(-1, turn, turn);
    Rotate(turn, finding.row.torque[side], finding.row.torque[side]);
  }
  /* Planar bodies that lie on each other get a row that nothing can move, not one that rounding has tilted. */
  if (bodies->planar && fabs(touch->normal[0]) + fabs(touch->normal[1]) < 1e-8)
    finding.row = (PairRow){.n = {0, 0, touch->normal[2]}};
  return finding;
}

/* How much of an existing overlap may stay. A step may always remove what is small beside its own motion. */
static double Allowance(const Finder *finder, const Pair *pair, double gap)
{
  const ContactRules *rules = &finder->contacts->rules;
  const Body         *body = finder->bodies->body;
  const double        travel = body[pair->i].travel + (pair->j < 0 ? 0 : body[pair->j].travel);
  const double        depth = rules->last_solve ? -gap : Min(-gap, rules->tolerance);

  return Max(0, Min(depth * (1 - rules->relaxation), depth - 0.02 * travel));
}

/* Growth that depends on the stress enters through the objective. Otherwise it is part of the offset. */
static void AddRow(Finder *finder, Finding *finding, double grown)
{
  if (!finder->contacts->rules.stressed_growth) finding->offset -= grown;
  ListAppend(finder->findings, finding, sizeof(*finding));
}

void AddFirstRow(Finder *finder, const Pair *pair, int slot, const Touch *touch, double force)
{
  const ContactRules *rules = &finder->contacts->rules;
  double              grown;
  Finding             finding = Linearise(finder, pair, slot, touch, 0, &grown);

  finding.offset = touch->gap + Allowance(finder, pair, touch->gap);
  if (rules->untangling)
    finding.offset = Max(finding.offset, Min(-untangle_depth * SmallerRadius(finder->bodies, pair), touch->gap / 2));
  finding.force = rules->warm && !rules->untangling ? force : 0;
  AddRow(finder, &finding, grown);
}

void AddLaterRow(Finder *finder, const Pair *pair, const Touch *touch, double time)
{
  const double *own = finder->bodies->motion[pair->i];
  double        grown;
  Finding       finding = Linearise(finder, pair, SLOT_NEAREST, touch, time, &grown);
  double        opening = -Dot(finding.row.n, own) - Dot(finding.row.torque[0], own + 3) - grown;

  if (pair->j >= 0) {
    const double *other = finder->bodies->motion[pair->j];

    opening += Dot(finding.row.n, other) + Dot(finding.row.torque[1], other + 3);
  }
  /* A pair that is already parting again still has to give way, or the row would change nothing. */
  finding.offset = touch->gap - (opening > 0 ? 1 : time) * opening + Allowance(finder, pair, pair->gap);
  finding.depth = Max(0, -finding.offset - opening);
  AddRow(finder, &finding, grown);
}

typedef struct {
  Contacts *contacts;
  double    tolerance;
  LookFn   *look;
  Survey    parts[MAX_CHUNKS];
} Team;

static void SurveyChunk(Chunk chunk, void *context)
{
  Team     *team = context;
  Contacts *contacts = team->contacts;
  List      findings = contacts->findings[chunk.index]; /* a copy, because neighbouring lists share a cache line */
  Finder    finder = {
         .contacts = contacts, .bodies = contacts->bodies, .findings = &findings, .tolerance = team->tolerance};

  for (int p = chunk.begin; p < chunk.end; p++) team->look(&finder, (Pair *)contacts->pairs.list.items + p);
  contacts->findings[chunk.index] = findings;
  team->parts[chunk.index] = finder.survey;
}

PetscErrorCode SurveyPairs(Contacts *contacts, LookFn *look, double tolerance)
{
  Team      team = {.contacts = contacts, .tolerance = tolerance, .look = look};
  Survey   *all = &contacts->survey;
  const int count = contacts->pairs.list.count, chunks = ChunkCount(count, GRAIN_GEOMETRY);

  PetscFunctionBegin;
  PetscCall(PetscLogEventBegin(relcp_events.contacts, 0, 0, 0, 0));
  for (int c = 0; c < MAX_CHUNKS; c++) contacts->findings[c].count = 0;
  ForChunks(count, chunks, SurveyChunk, &team);
  *all = (Survey){0};
  for (int c = 0; c < chunks; c++) {
    const Survey *part = &team.parts[c];

    PetscCall(ListCheck(&contacts->findings[c]));
    if (part->worst.depth > all->worst.depth) all->worst = part->worst;
    all->squares += part->squares;
    all->true_depth = Max(all->true_depth, part->true_depth);
    all->relative_motion = Max(all->relative_motion, part->relative_motion);
  }
  PetscCall(PetscLogEventEnd(relcp_events.contacts, 0, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}
