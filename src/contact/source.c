/* The contacts as a source of the recursion. */
#include "contact/laws/law.h"
#include "dynamics/dynamics.h"
#include "lcp/recursion.h"

/* In tolerances: the overlap from which a pair gets a row once another solve is due, since that solve's error could
   push it over the tolerance. It is higher with friction, which leaves some overlap in place, and lower after a loose
   solve, whose error is larger. */
static const double near_overlap = 0.6, near_overlap_friction = 0.8, near_overlap_loose = 0.3;

PetscErrorCode ContactsExtendNeighbours(ReLCP lcp, Vec motion)
{
  char       detail[MESSAGE_SIZE];
  bool       too_fast;
  PetscInt64 id = 0;

  PetscFunctionBegin;
  PetscCall(NeighbourListExtend(&lcp->contacts->neighbours, lcp->bodies, motion, &too_fast, &id));
  if (!too_fast) {
    if (motion) PetscCall(BodiesSetTrialPoses(lcp->bodies, motion));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  snprintf(detail, sizeof(detail), "body %lld would pass too many others in one step", (long long)id);
  PetscCall(ReLCPFail(lcp, RELCP_DIVERGED_TOO_FAST, detail));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static SourceNeeds Needs(ReLCPSource source)
{
  const Contacts *contacts = source->lcp->contacts;

  if (!MaterialsHaveFriction(&contacts->materials)) return (SourceNeeds){0};
  return (SourceNeeds){.cones = FrictionChooseLaw(source->lcp)->cones && RecursionTaoTakesCones(source->lcp),
                       .accurate = true};
}

static PetscErrorCode Start(ReLCPSource source, StartViolation *violation)
{
  ReLCP     lcp = source->lcp;
  Contacts *contacts = lcp->contacts;

  PetscFunctionBegin;
  if (lcp->attempt.depenetrating)
    contacts->rules = (ContactRules){.warm = true, .depenetrating = true, .tolerance = lcp->tolerance, .relaxation = 1};
  else
    contacts->rules = (ContactRules){.warm = lcp->warm,
                                     .last_solve = !lcp->bounds_overlap,
                                     .body_frame = lcp->dynamics->law == RELCP_INERTIAL,
                                     .friction = MaterialsHaveFriction(&contacts->materials),
                                     .turning = MaterialsResistTurning(&contacts->materials),
                                     .unstabilised = lcp->unstabilised,
                                     .dt = lcp->attempt.dt,
                                     .tolerance = lcp->tolerance,
                                     .adaptive = lcp->attempt.adaptive,
                                     .relaxation = lcp->attempt.relaxation};
  contacts->law = contacts->rules.friction ? FrictionChooseLaw(lcp) : &frictionless_law;
  contacts->flung.count = 0;
  PetscCall(ContactsFindFirst(contacts));
  if (contacts->rules.turning) TurningBegin(contacts);
  if (!lcp->attempt.depenetrating && lcp->bodies->least_margin > 0) PetscCall(ContactsApplyCohesion(lcp));
  PetscCall(ContactsPatchShare(contacts, &source->patch_share));
  *violation = (StartViolation){contacts->overlaps.worst.depth, contacts->overlaps.squares};
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetTrial(ReLCPSource source, const ReLCPTrial *trial)
{
  return ContactsExtendNeighbours(source->lcp, trial->motion);
}

/* Sets `needed` if the trial motion calls for another solve. */
static PetscErrorCode FindMore(ReLCPSource source, bool *needed)
{
  ReLCP        lcp = source->lcp;
  Contacts    *contacts = lcp->contacts;
  const double limit = lcp->tolerance * (1 - rounding_margin);
  const double share = contacts->rules.friction ? near_overlap_friction
                       : lcp->problem.loose     ? near_overlap_loose
                                                : near_overlap;

  PetscFunctionBegin;
  contacts->loose = lcp->problem.loose ? source->rows : NULL;
  PetscCall(ContactsFindMore(contacts, (lcp->warm ? share : 1) * limit));
  contacts->loose = NULL;
  *needed = lcp->problem.loose || contacts->overlaps.worst.depth > limit;
  PetscCall(AllreduceOr(ReLCPComm(lcp), needed));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Start() has found the first rows already. */
static PetscErrorCode Inspect(ReLCPSource source, const ReLCPTrial *trial, double *violation)
{
  Contacts  *contacts = source->lcp->contacts;
  const bool inertial = contacts->rules.body_frame;
  bool       needed = true;

  PetscFunctionBegin;
  if (trial->solves > 0) PetscCall(FindMore(source, &needed));
  *violation = contacts->overlaps.worst.depth;
  if (!needed) PetscCall(ContactsRelineariseFlung(source));
  if (!needed || source->state != SOURCE_APPENDING) PetscFunctionReturn(PETSC_SUCCESS);
  if (trial->solves > 0 && inertial && contacts->rules.warm && !contacts->growth_in_objective)
    ContactsCorrectLasting(contacts, source->rows);
  PetscCall(ContactsAppend(contacts, source->rows));
  PetscCall(TurningFollowForces(contacts, source->rows));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Refine(ReLCPSource source, Refinement *refinement)
{
  PetscFunctionBegin;
  PetscCall(FrictionRefine(source, refinement));
  PetscCall(TurningRefine(source, refinement));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void ContactName(const PetscInt64 id[2], int wall, char text[NAME_SIZE])
{
  if (wall < 0)
    snprintf(text, NAME_SIZE, "bodies %lld and %lld", (long long)PetscMin(id[0], id[1]),
             (long long)PetscMax(id[0], id[1]));
  else if (wall >= BOX_SIDES) snprintf(text, NAME_SIZE, "body %lld and wall %d", (long long)id[0], wall);
  else
    snprintf(text, NAME_SIZE, "body %lld and the %s %c wall", (long long)id[0], wall % 2 ? "upper" : "lower",
             "xyz"[wall / 2]);
}

static bool NameRow(ReLCPSource source, int row, char text[NAME_SIZE])
{
  const Contacts *contacts = source->lcp->contacts;
  ReLCPContact    described;

  ListForEach(turning, &contacts->friction.turning)
    for (int block = 0; block < TURNING_BLOCKS; block++)
      if (turning->row[block] >= 0 && row >= turning->row[block] && row < turning->row[block] + 3)
        row = contacts->rows.items[contacts->neighbours.list.items[turning->pair].last_row].row;
  ListForEach(contact, &contacts->rows)
    ContactForEachRow(own, contacts, contact) {
      if (own != row) continue;
      ContactsDescribe(contacts, source->rows, (int)(contact - contacts->rows.items), &described);
      ContactName(described.id, (int)described.wall, text);
      return true;
    }
  return false;
}

static void NameWorst(ReLCPSource source, char text[2 * NAME_SIZE])
{
  const Overlap *worst = &source->lcp->contacts->overlaps.worst;
  char           pair[NAME_SIZE];

  ContactName(worst->id, worst->wall, pair);
  snprintf(text, 2 * NAME_SIZE, "%s overlap by", pair);
}

const SourceOps contact_source = {
    .of_bodies = true,
    .statistic = FEEDS_OVERLAP,
    .needs = Needs,
    .start = Start,
    .settrial = SetTrial,
    .inspect = Inspect,
    .refine = Refine,
    .validate = ContactsRelineariseOpen,
    .nudge = ContactsRelineariseWedged,
    .namerow = NameRow,
    .nameworst = NameWorst,
};
