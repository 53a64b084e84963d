/* From touches to rows. */
#include <relcp/private/finder.h>

/* An initial overlap beyond this share of the smaller inner radius is removed in several passes. */
static const double untangle_depth = 0.25;

/* With friction, an overlap within this share of the tolerance stays. Wedged bodies could be parted only by sliding
   them against self-locking contacts, and a heap that tried would never come to rest. */
static const double locked_depth = 0.25;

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
  const Solid  *solid = &bodies->body[pair->i].solid;
  const double *own = bodies->motion[pair->i];
  double        d[3], closing = bodies->progression[pair->i].swing;

  if (pair->j < 0)
    closing +=
        Norm(own) + WallTravel(WallOf(bodies, pair->j), solid->x, SolidOuterRadius(solid) + solid->stretch + Norm(own));
  else {
    AddScaled(bodies->motion[pair->j], -1, own, d);
    PairAddImageMotion(bodies, pair, d);
    closing += Norm(d) + bodies->progression[pair->j].swing;
  }
  const double radius = SmallerRadius(bodies, pair);

  if (closing > finder->survey.relative_motion * radius) finder->survey.relative_motion = closing / radius;
  return closing;
}

/* How far a rod's surface at `arm` moves for each unit that the rod gets longer. `outward` is the normal there. */
static void GrowthFlow(const Solid *rod, const double turn[3], double time, const double arm[3],
                       const double outward[3], double flow[3])
{
  const double half = SolidHalfCylinder(rod) + time * rod->stretch / 2;
  double       axis[3];

  Rotate(turn, rod->axis, axis);
  const double slant = Dot(axis, outward), along = Dot(axis, arm) - rod->size[0] * slant;

  Scale((half > 1e-9 * rod->size[0] ? Clamp(along / half, -1, 1) : copysign(1, slant)) / 2, axis, flow);
}

/* W holds the inertia of the start pose. A torque left in the frame of a later one would spin a rod about its axis. */
static void TurnBack(const Contacts *contacts, const double turn[3], double torque[3])
{
  if (contacts->rules.body_frame) Rotate((double[3]){-turn[0], -turn[1], -turn[2]}, torque, torque);
}

/* How far a wall, or the box, carries the second side of a finding in one step. */
static void CarriedFlow(const Bodies *bodies, const Pair *pair, const Finding *finding, double flow[3])
{
  flow[0] = flow[1] = flow[2] = 0;
  if (pair->j >= 0) PairAddImageMotion(bodies, pair, flow);
  else if (WallOf(bodies, pair->j)->course.moves)
    ShiftVelocity(&WallOf(bodies, pair->j)->course.shift, finding->contact.time, finding->contact.point, flow);
}

void ContactsFrame(const Contacts *contacts, const Finding *found, Grip *grip)
{
  const Bodies *bodies = contacts->bodies;
  const Pair   *pair = PairOfContact(contacts, &found->contact);
  const double *n = found->row.n;
  double        slip[3];

  grip->row[0] = found->row;
  grip->offset[0] = found->offset;
  Tangents(n, grip->row[1].n, grip->row[2].n);
  if (bodies->planar) {
    Copy((double[3]){-n[1], n[0], 0}, grip->row[1].n);
    Normalize(grip->row[1].n);
    Cross(n, grip->row[1].n, grip->row[2].n);
    grip->flat = fabs(n[2]) < 1e-8;
  }
  CarriedFlow(bodies, pair, found, slip);
  for (int side = 0; side < (pair->j < 0 ? 1 : 2); side++) {
    const int   index = side ? pair->j : pair->i;
    const Body *body = &bodies->body[index];
    double      turn[3] = {0}, outward[3], flow[3];

    if (found->contact.time > 0) Scale(found->contact.time, bodies->motion[index] + 3, turn);
    for (int k = 1; k < 3; k++) {
      Cross(found->contact.arm[side], grip->row[k].n, grip->row[k].torque[side]);
      if (body->solid.shape != RELCP_SPHERE) TurnBack(contacts, turn, grip->row[k].torque[side]);
    }
    if (body->free_stretch == 0) continue;
    Scale(side ? -1 : 1, n, outward);
    GrowthFlow(&body->solid, turn, found->contact.time, found->contact.arm[side], outward, flow);
    AddScaled(slip, (side ? 1 : -1) * body->solid.stretch, flow, slip);
  }
  for (int k = 1; k < 3; k++) grip->offset[k] = Dot(grip->row[k].n, slip);
}

/* The row of a touch at the given time within the bodies' trial motion. Gives the gap that the trial growth and the
   motion of a wall or an image close. */
static Finding Linearise(const Finder *finder, const Pair *pair, int slot, const Touch *touch, double time,
                         double *closed)
{
  const Bodies *bodies = finder->bodies;
  Finding       finding = {.contact = {.pair = (int)(pair - (const Pair *)finder->contacts->pairs.list.items),
                                       .slot = slot,
                                       .grip = -1,
                                       .time = time}};
  double        carried[3];

  *closed = 0;
  Copy(touch->normal, finding.row.n);
  memcpy(finding.contact.arm, touch->arm, sizeof(touch->arm));
  AddScaled(bodies->body[pair->i].solid.x, 1, touch->arm[0], finding.contact.point);
  if (time > 0) AddScaled(finding.contact.point, time, bodies->motion[pair->i], finding.contact.point);
  for (int side = 0; side < (pair->j < 0 ? 1 : 2); side++) {
    const Body *body = &bodies->body[side ? pair->j : pair->i];
    double      turn[3] = {0}, outward[3], flow[3];

    if (body->solid.shape == RELCP_SPHERE) continue;
    if (time > 0) Scale(time, bodies->motion[body - bodies->body] + 3, turn);
    Cross(touch->arm[side], touch->normal, finding.row.torque[side]);
    if (body->free_stretch != 0) {
      Scale(side ? -1 : 1, touch->normal, outward);
      GrowthFlow(&body->solid, turn, time, touch->arm[side], outward, flow);
      finding.lever[side] = Dot(flow, outward);
      *closed += finding.lever[side] * body->solid.stretch;
    }
    if (time > 0) TurnBack(finder->contacts, turn, finding.row.torque[side]);
  }
  CarriedFlow(bodies, pair, &finding, carried);
  finding.offset = Dot(touch->normal, carried);
  *closed -= finding.offset;
  finding.contact.drift = -*closed;
  /* Planar bodies that lie on each other get a row that nothing can move, not one that rounding has tilted. */
  if (bodies->planar && fabs(touch->normal[0]) + fabs(touch->normal[1]) < 1e-8)
    finding.row = (PairRow){.n = {0, 0, touch->normal[2]}};
  return finding;
}

Finding FindingOfTouch(const Contacts *contacts, const Pair *pair, const Touch *touch, double time)
{
  return Linearise(&(Finder){.contacts = contacts, .bodies = contacts->bodies}, pair, SLOT_NEAREST, touch, time,
                   &(double){0});
}

/* How much of an existing overlap may stay. A step may always remove what is small beside its own motion. */
static double Allowance(const Finder *finder, const Pair *pair, double gap)
{
  const ContactRules *rules = &finder->contacts->rules;
  const Body         *body = finder->bodies->body;
  const double        travel = body[pair->i].travel + (pair->j < 0 ? 0 : body[pair->j].travel);
  const double        depth = rules->last_solve ? -gap : Min(-gap, rules->tolerance);

  if (rules->unstabilised) return Max(0, depth);
  return Max(rules->friction ? Clamp(depth, 0, locked_depth * rules->tolerance) : 0,
             Min(depth * (1 - rules->relaxation), depth - 0.02 * travel));
}

/* Growth that depends on the stress enters through the objective. Otherwise it is part of the offset. */
static void AddRow(Finder *finder, Finding *finding, double offset, double closed)
{
  finding->contact.gap = offset;
  finding->offset = finder->contacts->rules.stressed_growth ? finding->offset + offset : offset - closed;
  ListAppend(finder->findings, finding, sizeof(*finding));
}

void AddFirstRow(Finder *finder, const Pair *pair, int slot, const Touch *touch, double force)
{
  const ContactRules *rules = &finder->contacts->rules;
  double              closed, offset = touch->gap + Allowance(finder, pair, touch->gap);
  Finding             finding = Linearise(finder, pair, slot, touch, 0, &closed);

  if (rules->untangling)
    offset = Max(offset, Min(-untangle_depth * SmallerRadius(finder->bodies, pair), touch->gap / 2));
  finding.force = rules->warm && !rules->untangling ? force : 0;
  AddRow(finder, &finding, offset, closed);
}

void AddLaterRow(Finder *finder, const Pair *pair, const Touch *touch, double time)
{
  double       closed;
  Finding      finding = Linearise(finder, pair, SLOT_NEAREST, touch, time, &closed);
  const double opening = PairRowApply(&finding.row, (Link){0, pair->i, pair->j}, finder->bodies) - closed;
  /* A pair that is already parting again still has to give way, or the row would change nothing. */
  const double offset = touch->gap - (opening > 0 ? 1 : time) * opening + Allowance(finder, pair, pair->gap);

  finding.depth = Max(0, -offset - opening);
  AddRow(finder, &finding, offset, closed);
}

typedef struct {
  Contacts *contacts;
  double    tolerance;
  AskFn    *ask;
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

  for (Pair *pair = (Pair *)contacts->pairs.list.items + chunk.begin, *end = pair + (chunk.end - chunk.begin);
       pair < end;) {
    enum { AT_ONCE = 64 };
    Query queries[AT_ONCE];
    Pair *asked[AT_ONCE];
    int   count = 0;

    for (; pair < end && count < AT_ONCE; pair++) {
      queries[count].solid[0] = NULL;
      if (!team->ask || team->ask(&finder, pair, &queries[count])) asked[count++] = pair;
    }
    SeparateEllipsoidLanes(count, queries);
    for (int k = 0; k < count; k++) team->look(&finder, asked[k], &queries[k]);
  }
  contacts->findings[chunk.index] = findings;
  team->parts[chunk.index] = finder.survey;
}

PetscErrorCode SurveyPairs(Contacts *contacts, AskFn *ask, LookFn *look, double tolerance)
{
  Team      team = {.contacts = contacts, .tolerance = tolerance, .ask = ask, .look = look};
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
