/* Keeps the working copy, the partition and the neighbour list in step with the swarm. */
#include "bodies/cell_dm.h"
#include "component/rollback.h"
#include "contact/contacts.h"
#include "relcp/step/step.h"
#include "relcp/step/tuning.h"

static PetscErrorCode Validate(ReLCP lcp)
{
  Bodies *bodies = lcp->bodies;

  PetscFunctionBegin;
  /* The flag outlives a refusal, so that a second call refuses too. */
  bodies->needs_validation = true;
  PetscCall(BodiesValidate(bodies, &lcp->statistics.bodies));
  if (!lcp->tolerance_given && isfinite(bodies->min_diameter))
    lcp->tolerance = default_tolerance * bodies->min_diameter;
  bodies->needs_validation = false;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Sends the bodies to their ranks, with their pairs' forces, and leaves the neighbour list empty. */
static PetscErrorCode Redistribute(ReLCP lcp)
{
  Bodies *bodies = lcp->bodies;
  int    *ranks;

  PetscFunctionBegin;
  PetscCall(PetscInfo(lcp, "Redistributing %lld bodies at time %g\n", (long long)lcp->statistics.bodies,
                      lcp->statistics.time));
  PetscCall(PetscLogEventBegin(relcp_events.migrate, 0, 0, 0, 0));
  PetscCall(BodiesAssignRanks(bodies, &ranks));
  PetscCall(NeighbourListClear(&lcp->contacts->neighbours, bodies, ranks));
  PetscCall(BodiesMigrate(bodies, ranks));
  PetscCall(PetscFree(ranks));
  PetscCall(PetscLogEventEnd(relcp_events.migrate, 0, 0, 0, 0));
  bodies->needs_validation = true;
  ComponentsCall(followbodies, lcp);
  bodies->needs_validation = false;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool OutgrowsPeriod(const Bodies *bodies)
{
  for (int k = 0; k < (bodies->planar ? 2 : 3); k++)
    for (int i = 0; bodies->box.period[k] > 0 && i < bodies->owned; i++)
      if (!bodies->body[i].fixed && 2 * SolidOuterRadius(&bodies->body[i].solid) > bodies->box.period[k]) return true;
  return false;
}

/* Caches the pairs' forces while the working copy can still name them, on the ranks where their bodies now are. */
static PetscErrorCode KeepForces(ReLCP lcp, IdsChange ids)
{
  Bodies        *bodies = lcp->bodies;
  NeighbourList *neighbours = &lcp->contacts->neighbours;
  int            size;

  PetscFunctionBegin;
  if (ids == IDS_CHANGED) PetscCall(BodiesForgetReplaced(lcp));
  if (bodies->edited || ids != IDS_SAME) PetscCall(CacheStore(neighbours, bodies));
  bodies->edited = false;
  if (ids == IDS_SAME) PetscFunctionReturn(PETSC_SUCCESS);
  neighbours->list.count = 0;
  PetscCallMPI(MPI_Comm_size(bodies->comm, &size));
  if (size > 1) PetscCall(SendToBodies(bodies->swarm, CachedForceSize(neighbours), &neighbours->contact_cache));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode StepRefreshBodies(ReLCP lcp, bool new_step)
{
  enum { CHANGE, EXPIRED, REDUCED };
  Bodies        *bodies = lcp->bodies;
  NeighbourList *neighbours = &lcp->contacts->neighbours;
  BodiesChange   change;
  IdsChange      ids;
  SwarmChange    by_step = {0};

  PetscFunctionBegin;
  lcp->contacts->rows.count = lcp->contacts->impact_contacts.count = 0;
  PetscCall(BodiesCompareIds(bodies, &ids));
  PetscCall(KeepForces(lcp, ids));
  PetscCall(BodiesLoad(bodies, &change));
  /* A mere migration has made no overlap, and leaves nothing to check. */
  if (ids == IDS_REORDERED) change = BODIES_SAME;
  if ((bodies->growing || BoxResizes(&bodies->box, bodies->planar)) && OutgrowsPeriod(bodies)) change = BODIES_CHANGED;
  double largest[REDUCED] = {change, ids == IDS_SAME && change != BODIES_CHANGED &&
                                         (bodies->partition.balance.due || NeighbourListExpired(neighbours, bodies))};

  PetscCall(Reduce(ReLCPComm(lcp), MPI_MAX, REDUCED, largest));
  bodies->may_overlap = bodies->may_overlap || largest[CHANGE] != BODIES_SAME;
  const bool unchecked = largest[CHANGE] == BODIES_CHANGED || bodies->needs_validation;
  bool       changed = unchecked || ids != IDS_SAME;

  if (unchecked) PetscCall(Validate(lcp));
  if (!changed) {
    PetscCall(SwarmNeedsMigration(bodies->swarm, &changed));
    if (changed) PetscCall(CacheStore(neighbours, bodies));
  }
  if (changed) PetscCall(Redistribute(lcp));
  /* What the application has changed is now part of the state that a failed step goes back to. */
  if (new_step) PetscCall(RollbackBegin(lcp, lcp->stepper->interruptible || lcp->stepper->undoable));
  if (new_step && lcp->stepper->undoable) PetscCall(RollbackSaveState(lcp));
  if (new_step) ComponentsCall(beginstep, lcp, &by_step);
  if (by_step.needs_validation) PetscCall(Validate(lcp));
  if (!by_step.resized && (changed || largest[EXPIRED] == 0)) PetscFunctionReturn(PETSC_SUCCESS);
  /* Lists that have been saved already go with the present order of the swarm. */
  if (lcp->rollback->exact) PetscCall(RollbackSaveState(lcp));
  PetscCall(CacheStore(neighbours, bodies));
  PetscCall(Redistribute(lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}
