/* Keeps the working copy, the partition and the neighbour list in step with the swarm, and offers the contacts to
   the recursion as a source. */
#include <relcp/private/relcpimpl.h>

static PetscErrorCode Adopt(ReLCP lcp)
{
  double diameter;

  PetscFunctionBegin;
  PetscCall(BodiesAdopt(&lcp->bodies, lcp->dynamics.density, &diameter, &lcp->statistics.bodies));
  if (!lcp->tolerance_set && isfinite(diameter)) lcp->tolerance = 1e-5 * diameter;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPRefreshBodies(ReLCP lcp)
{
  Bodies      *bodies = &lcp->bodies;
  Pairs       *pairs = &lcp->contacts.pairs;
  BodiesChange change;
  int         *ranks;

  PetscFunctionBegin;
  lcp->contacts.rows.count = 0;
  PetscCall(BodiesLoad(bodies, &change));
  double anywhere[2] = {change, change != BODIES_CHANGED && PairsExpired(pairs, bodies)};

  PetscCall(Reduce(ReLCPComm(lcp), MPI_MAX, 2, anywhere));
  const bool changed = anywhere[0] == BODIES_CHANGED || lcp->unchecked;

  lcp->unsettled = lcp->unsettled || anywhere[0] != BODIES_SAME;
  /* The flag outlives a refusal, so that a second call refuses too. */
  lcp->unchecked = changed;
  if (changed) PetscCall(Adopt(lcp));
  lcp->unchecked = false;
  if (!changed && anywhere[1] == 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscLogEventBegin(relcp_events.migrate, 0, 0, 0, 0));
  PetscCall(BodiesAssignRanks(bodies, &ranks));
  PetscCall(PairsRetire(pairs, bodies, changed ? NULL : ranks));
  PetscCall(BodiesMigrate(bodies, ranks));
  PetscCall(PetscFree(ranks));
  PetscCall(DynamicsResize(&lcp->dynamics, bodies));
  PetscCall(PetscLogEventEnd(relcp_events.migrate, 0, 0, 0, 0));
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

  PetscFunctionBegin;
  /* The error of another solve would push pairs that are nearly over the limit beyond it, so they get rows now. */
  PetscCall(ContactsFindMore(&lcp->contacts, lcp->warm ? 0.6 * limit : limit));
  *needed = lcp->contacts.worst.depth > limit;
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
    PetscCall(ReLCPCoverMotion(lcp, trial->motion));
    if (lcp->reason < 0) PetscFunctionReturn(PETSC_SUCCESS);
    PetscCall(FindMore(lcp, &needed));
  }
  if (needed && source->state == SOURCE_APPENDING) PetscCall(ContactsAppend(&lcp->contacts, source->rows));
  *violation = lcp->contacts.worst.depth;
  PetscFunctionReturn(PETSC_SUCCESS);
}
