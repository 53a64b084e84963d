/* Keeps the working copy, the partition and the neighbour list in step with the swarm, and offers the contacts to
   the recursion as a source. */
#include <relcp/private/relcpimpl.h>

static PetscErrorCode Adopt(ReLCP lcp)
{
  PetscFunctionBegin;
  /* The flag outlives a refusal, so that a second call refuses too. */
  lcp->unchecked = true;
  PetscCall(BodiesAdopt(&lcp->bodies, lcp->dynamics.density, &lcp->diameter, &lcp->statistics.bodies));
  if (!lcp->tolerance_set && isfinite(lcp->diameter)) lcp->tolerance = 1e-5 * lcp->diameter;
  lcp->unchecked = false;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Rebuild(ReLCP lcp)
{
  int *ranks;

  PetscFunctionBegin;
  PetscCall(PetscLogEventBegin(relcp_events.migrate, 0, 0, 0, 0));
  PetscCall(BodiesAssignRanks(&lcp->bodies, &ranks));
  PetscCall(PairsRetire(&lcp->contacts.pairs, &lcp->bodies, ranks));
  PetscCall(BodiesMigrate(&lcp->bodies, ranks));
  PetscCall(PetscFree(ranks));
  PetscCall(DynamicsResize(&lcp->dynamics, &lcp->bodies));
  PetscCall(PetscLogEventEnd(relcp_events.migrate, 0, 0, 0, 0));
  lcp->unchecked = true;
  PetscCall(JointsFollowBodies(&lcp->joints, lcp->statistics.time));
  lcp->unchecked = false;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPNoteSceneChange(ReLCP lcp)
{
  PetscFunctionBegin;
  PetscCall(PairsRemember(&lcp->contacts.pairs, &lcp->bodies));
  lcp->unchecked = lcp->unsettled = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool OutgrowsPeriod(const Bodies *bodies)
{
  for (int k = 0; k < (bodies->planar ? 2 : 3); k++)
    for (int i = 0; bodies->box.period[k] > 0 && i < bodies->owned; i++)
      if (!bodies->body[i].fixed && 2 * SolidOuterRadius(&bodies->body[i].solid) > bodies->box.period[k]) return true;
  return false;
}

PetscErrorCode ReLCPRefreshBodies(ReLCP lcp, bool new_step)
{
  Bodies      *bodies = &lcp->bodies;
  BodiesChange change;
  PetscInt64   divisions = 0;
  bool         flowed = false;

  PetscFunctionBegin;
  lcp->contacts.rows.count = lcp->contacts.blows.count = 0;
  PetscCall(BodiesLoad(bodies, &change));
  if ((ReLCPGrows(lcp) || BoxShrinks(&bodies->box, bodies->planar)) && OutgrowsPeriod(bodies)) change = BODIES_CHANGED;
  double anywhere[2] = {change, change != BODIES_CHANGED && PairsExpired(&lcp->contacts.pairs, bodies)};

  PetscCall(Reduce(ReLCPComm(lcp), MPI_MAX, 2, anywhere));
  lcp->unsettled = lcp->unsettled || anywhere[0] != BODIES_SAME;
  const bool changed = anywhere[0] == BODIES_CHANGED || lcp->unchecked;

  if (changed) {
    PetscCall(Adopt(lcp));
    PetscCall(Rebuild(lcp));
  }
  if (new_step) {
    PetscCall(GrowthDivide(&lcp->growth, lcp, bodies, &divisions));
    PetscCall(FlowAdvance(&lcp->flow, bodies, lcp->statistics.dt, &flowed));
  }
  lcp->statistics.bodies += divisions;
  lcp->divided = lcp->divided || divisions;
  if (flowed || (divisions && lcp->growth.division)) PetscCall(Adopt(lcp));
  if (!flowed && !divisions && (changed || anywhere[1] == 0)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PairsRemember(&lcp->contacts.pairs, bodies));
  PetscCall(Rebuild(lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPCoverMotion(ReLCP lcp, Vec motion)
{
  char       detail[MESSAGE_SIZE];
  bool       too_fast;
  PetscInt64 id = 0;

  PetscFunctionBegin;
  PetscCall(PairsCover(&lcp->contacts.pairs, &lcp->bodies, motion, &too_fast, &id));
  if (!too_fast) {
    if (motion) PetscCall(BodiesTry(&lcp->bodies, motion));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  snprintf(detail, sizeof(detail), "body %lld would pass too many others in one step", (long long)id);
  PetscCall(ReLCPFail(lcp, RELCP_DIVERGED_TOO_FAST, detail));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Sets `needed` if the trial motion calls for another solve. */
static PetscErrorCode FindMore(ReLCP lcp, bool *needed)
{
  /* The margin covers the rounding in any other program's measure of the same overlap. */
  const double limit = lcp->tolerance * (1 - 1e-7);
  /* Friction leaves some overlap in place, beside the error of the solve. */
  const double nearly = lcp->contacts.rules.friction ? 0.8 : lcp->problem.loose ? 0.3 : 0.6;

  PetscFunctionBegin;
  /* The error of another solve would push pairs that are nearly over the limit beyond it, so they get rows now. */
  lcp->contacts.loose = lcp->problem.loose ? &lcp->qp.jacobian.rows : NULL;
  PetscCall(ContactsFindMore(&lcp->contacts, (lcp->warm ? nearly : 1) * limit));
  lcp->contacts.loose = NULL;
  *needed = lcp->problem.loose || lcp->contacts.survey.worst.depth > limit;
  PetscCall(Anywhere(ReLCPComm(lcp), needed));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The step has found the first rows already, because it had to know the initial overlap. */
PetscErrorCode ReLCPInspectContacts(ReLCPSource source, const ReLCPTrial *trial, PetscReal *violation, void *context)
{
  ReLCP lcp = context;
  bool  needed = true;

  PetscFunctionBegin;
  if (!lcp->problem.bodies) PetscFunctionReturn(PETSC_SUCCESS);
  if (trial->solves > 0) {
    if (lcp->contacts.rules.stressed_growth)
      PetscCall(StressedGrowthApply(&lcp->contacts, lcp->growth.sensitivity, lcp->qp.forces));
    PetscCall(ReLCPCoverMotion(lcp, trial->motion));
    if (lcp->reason < 0) PetscFunctionReturn(PETSC_SUCCESS);
    PetscCall(FindMore(lcp, &needed));
  }
  if (needed && source->state == SOURCE_APPENDING) PetscCall(ContactsAppend(&lcp->contacts, source->rows));
  *violation = lcp->contacts.survey.worst.depth;
  PetscFunctionReturn(PETSC_SUCCESS);
}
