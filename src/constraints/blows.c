#include <relcp/private/blows.h>
#include <relcp/private/finder.h>

/* A contact rests unless its approach exceeds what forces change in this many steps. */
static const double resting_steps = 2;

static const ContactRow *ContactAt(const Judge *judge, int k)
{
  return (const ContactRow *)judge->contacts->rows.items + k;
}

static Verdict *VerdictAt(const Judge *judge, int k)
{
  return (Verdict *)judge->verdicts.items + k;
}

static Grip *GripOf(const Judge *judge, const ContactRow *contact)
{
  return contact->grip < 0 ? NULL : (Grip *)judge->contacts->friction.grips.items + contact->grip;
}

static const PairRow *NormalRow(const Judge *judge, const ContactRow *contact)
{
  return contact->grip < 0 ? &judge->rows->pair[contact->row] : &GripOf(judge, contact)->row[0];
}

static double NormalForce(const Judge *judge, const ContactRow *contact)
{
  return ContactForce(judge->contacts, judge->rows, contact, (double[3]){0}, (double[3]){0});
}

/* How far one body's motion opens a row. */
static double Opening(const PairRow *row, Link link, int side, const double (*motion)[MOTION])
{
  const int body = side ? link.b : link.a;

  return body < 0 ? 0 : (side ? 1 : -1) * (Dot(row->n, motion[body]) + Dot(row->torque[side], motion[body] + 3));
}

static double Travel(const Bodies *bodies, Link link, const double (*motion)[MOTION])
{
  return SolidTravel(&bodies->body[link.a].solid, motion[link.a]) +
         (link.b < 0 ? 0 : SolidTravel(&bodies->body[link.b].solid, motion[link.b]));
}

/* The two bodies count apart, since a stack falls as one. Across the forces, only the error of a solve counts. */
static double GentleApproach(const Judge *judge, const ContactRow *contact, const double (*added)[MOTION])
{
  const Pair    *pair = PairOfContact(judge->contacts, contact);
  const PairRow *row = NormalRow(judge, contact);
  const Link     link = LinkOfPair(pair, 0);
  const double   last_force = pair->force[0] + pair->force[1] + pair->force[2] + pair->force[3];
  const double   growth = judge->contacts->bodies->body[link.a].solid.stretch +
                        (link.b < 0 ? 0 : judge->contacts->bodies->body[link.b].solid.stretch);

  return resting_steps * (fabs(Opening(row, link, 0, added)) + fabs(Opening(row, link, 1, added)) +
                          last_force * PairRowMobility(judge->mobility, link, row)) +
         Clamp(Travel(judge->contacts->bodies, link, added) - growth, 0, judge->contacts->rules.tolerance);
}

/* Moves a contact's rows out of reach, or back. */
static void Park(const Judge *judge, int k, bool parked)
{
  const ContactRow *contact = ContactAt(judge, k);
  const Pair       *pair = PairOfContact(judge->contacts, contact);
  const Body       *body = judge->contacts->bodies->body;
  const Facet      *facets = judge->contacts->friction.facets.items;
  Grip             *grip = GripOf(judge, contact);
  const double      reach = body[pair->i].skin + (pair->j < 0 ? 0 : body[pair->j].skin) + fabs(contact->drift);
  const double      shift = (parked ? 100 : -100) * reach * (grip ? 1 + grip->coefficient : 1);

  VerdictAt(judge, k)->parked = parked;
  if (grip) grip->offset[0] += shift;
  for (int f = grip ? grip->last_facet : -1; f >= 0; f = facets[f].previous)
    judge->rows->offset[facets[f].row] += shift, judge->rows->force[facets[f].row] = 0;
  if (grip && grip->last_facet >= 0) return;
  judge->rows->offset[contact->row] += shift;
  for (int r = 0; r < (grip ? 3 : 1); r++) judge->rows->force[contact->row + r] = 0;
}

static double EndGap(const Judge *judge, const ContactRow *contact)
{
  return contact->gap + contact->drift +
         PairRowApply(NormalRow(judge, contact), LinkOfPair(PairOfContact(judge->contacts, contact), 0),
                      judge->contacts->bodies);
}

static double TouchingGap(const Judge *judge)
{
  return 2 * judge->contacts->rules.tolerance;
}

PetscErrorCode JudgeContacts(Judge *judge, bool *touching, bool *loaded)
{
  PetscFunctionBegin;
  *touching = *loaded = false;
  judge->verdicts.count = 0;
  for (int k = 0; k < judge->contacts->rows.count; k++) {
    const ContactRow *contact = ContactAt(judge, k);
    const PairRow    *row = NormalRow(judge, contact);
    const Link        link = LinkOfPair(PairOfContact(judge->contacts, contact), 0);
    const bool        bears = NormalForce(judge, contact) > 0;
    const Verdict     verdict = {
            .approach = fabs(Opening(row, link, 0, judge->coast) + Opening(row, link, 1, judge->coast) + contact->drift),
            .gentle = GentleApproach(judge, contact, judge->pull),
            .touching = bears || EndGap(judge, contact) <= TouchingGap(judge)};

    ListAppend(&judge->verdicts, &verdict, sizeof(verdict));
    PetscCall(ListCheck(&judge->verdicts));
    if (verdict.approach < verdict.gentle) continue;
    Park(judge, k, true);
    *touching = *touching || verdict.touching;
    *loaded = *loaded || bears;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool JudgeAgain(Judge *judge, const double (*added)[MOTION])
{
  bool changed = false;

  for (int k = 0; k < judge->verdicts.count; k++) {
    Verdict *verdict = VerdictAt(judge, k);

    verdict->gentle = Max(verdict->gentle, GentleApproach(judge, ContactAt(judge, k), added));
    if (verdict->parked && verdict->touching && verdict->approach < verdict->gentle)
      Park(judge, k, false), changed = true;
  }
  return changed;
}

/* The touches of a pair at a time within the steady motion, nearest first. */
static int TouchesAt(const Bodies *bodies, const Pair *pair, double time, double reach, Touch touches[MAX_TOUCHES])
{
  Solid  a, b;
  double d[3];

  SolidMove(&bodies->body[pair->i].solid, bodies->motion[pair->i], time, &a);
  if (pair->j < 0) {
    const Surface surface = WallAt(WallOf(bodies, pair->j), time);

    return SeparationFromSurface(&a, &surface, reach, touches);
  }
  SolidMove(&bodies->body[pair->j].solid, bodies->motion[pair->j], time, &b);
  PairOffset(bodies, pair, &a, &b, time, d);
  const int count = SeparationAll(&a, &b, d, reach, touches);
  Touch     ends[2] = {touches[0], touches[0]};

  if (!SeparationAtSpanEnds(&a, &b, d, ends)) return count;
  touches[1] = ends[0], touches[2] = ends[1];
  return 3;
}

typedef struct {
  const Judge *judge;
  const double (*held)[MOTION];
  double gentle;
} Strike;

static bool FliesFree(const Strike *strike, int body)
{
  const double *held = strike->held[body];

  return Dot(held, held) + Dot(held + 3, held + 3) == 0;
}

/* The step holds a body back from the moment of its impact on. Forces would have slowed its rebound meanwhile and
   have not, and the velocity that it arrives with is that of the step's middle. The offset makes up for both. */
static void AddBlow(const Strike *strike, const Finding *found, double moment)
{
  const Judge  *judge = strike->judge;
  const Bodies *bodies = judge->contacts->bodies;
  const Link    link = LinkOfPair(PairOfContact(judge->contacts, &found->contact), 0);
  Blow          blow = {.found = *found, .link = link};

  blow.found.offset = found->contact.drift;
  for (int side = 0; side < (link.b < 0 ? 1 : 2); side++)
    if (FliesFree(strike, side ? link.b : link.a))
      blow.found.offset += moment / 2 * Opening(&found->row, link, side, judge->pull);
  blow.slack = strike->gentle + 1e-13 * Travel(bodies, link, (const double(*)[MOTION])bodies->motion);
  ListAppend(&judge->contacts->blows, &blow, sizeof(blow));
}

/* Newton's method for the time at which the pair meets, from a guess. It may turn out that they miss each other. */
static void StrikeAtMoment(const Strike *strike, const Pair *pair, const double normal[3], double time)
{
  const Contacts *contacts = strike->judge->contacts;
  const double    reach = TouchingGap(strike->judge), far = 2 * SmallerRadius(contacts->bodies, pair) + pair->gap;
  double          apart = 0, deep = INFINITY;
  Touch           touches[MAX_TOUCHES];
  int             count;

  Copy(normal, touches[0].normal);
  for (int iteration = 0;; iteration++) {
    count = TouchesAt(contacts->bodies, pair, time, far, touches);
    if (touches[0].gap > far) return;
    const Finding nearest = FindingOfTouch(contacts, pair, &touches[0], time);
    const double  gap = touches[0].gap;
    const double  rate = PairRowApply(&nearest.row, LinkOfPair(pair, 0), contacts->bodies) + nearest.contact.drift;
    double        next = rate < 0 ? time - gap / rate : -1;

    *(gap > 0 ? &apart : &deep) = time;
    if (deep > 1) next = Min(next, 1);
    else if (!(next > apart && next < deep)) next = (apart + deep) / 2;
    if (fabs(gap) <= 1e-6 * reach || next < 0 || next == time || iteration == 30) break;
    time = next;
  }
  /* Where both ends of a shared span touch, the point between them adds nothing. */
  const bool flat = count == 3 && contacts->bodies->body[pair->i].solid.shape == RELCP_SPHEROCYLINDER && pair->j >= 0 &&
                    Max(touches[1].gap, touches[2].gap) <= reach;

  for (int k = flat; k < count; k++) {
    if (touches[k].gap > reach) continue;
    const Finding found = FindingOfTouch(contacts, pair, &touches[k], time);

    AddBlow(strike, &found, time);
  }
}

/* The time at which the steady motion closes a contact's row, or infinity. */
static double Moment(const Judge *judge, const ContactRow *contact)
{
  const double end = EndGap(judge, contact);

  if ((contact->time == 0 && contact->gap <= TouchingGap(judge)) || NormalForce(judge, contact) > 0) return 0;
  if (end > TouchingGap(judge)) return INFINITY;
  return contact->gap > end ? Clamp(contact->gap / (contact->gap - end), 0, 1) : contact->time;
}

/* A pair that only the step's own pushing brings together does not strike yet: it will in the next step. */
static void StrikePair(Strike *strike, const Pair *pair)
{
  const Judge      *judge = strike->judge;
  const ContactRow *earliest = NULL;
  double            first = INFINITY;
  bool              touching = false, from_start_pose = false;

  strike->gentle = 0;
  for (int k = pair->last_row; k >= 0; k = ContactAt(judge, k)->previous) {
    const ContactRow *contact = ContactAt(judge, k);
    const double      moment = Moment(judge, contact);

    touching = touching || VerdictAt(judge, k)->touching;
    strike->gentle = Max(strike->gentle, VerdictAt(judge, k)->gentle);
    from_start_pose = from_start_pose || (moment <= 1 && contact->time == 0);
    if (moment <= 1 && moment <= first) first = moment, earliest = contact;
  }
  if (!touching || !earliest) return;
  if (first > 0 && !judge->contacts->bodies->proxies) {
    StrikeAtMoment(strike, pair, NormalRow(judge, earliest)->n, first);
    return;
  }
  for (int k = pair->last_row; k >= 0; k = ContactAt(judge, k)->previous) {
    const ContactRow *contact = ContactAt(judge, k);
    const double      moment = Moment(judge, contact);

    if (moment <= 1 && (contact->time == 0 || !from_start_pose))
      AddBlow(strike, &(Finding){.contact = *contact, .row = *NormalRow(judge, contact)}, moment);
  }
}

PetscErrorCode JudgeFindBlows(const Judge *judge, const double (*held)[MOTION])
{
  const List *pairs = &judge->contacts->pairs.list;

  PetscFunctionBegin;
  for (int p = 0; p < pairs->count; p++) StrikePair(&(Strike){judge, held, 0}, (const Pair *)pairs->items + p);
  PetscCall(ListCheck(&judge->contacts->blows));
  PetscFunctionReturn(PETSC_SUCCESS);
}
