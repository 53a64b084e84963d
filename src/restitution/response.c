/* Impact response: its stages, from top to bottom. */
#include "restitution/response.h"

/* Whether the operator has anything to do: a contact approaches, or joints have to react to a contact's impulse. */
static PetscErrorCode NeedsOperator(const Response *response, bool *needed)
{
  PetscFunctionBegin;
  *needed = false;
  for (int k = 0; k < response->count; k++) {
    const Group group = response->responses[k].group;

    *needed = *needed || ResponseApproaches(response, k) || group.kind == GROUP_PHASED || (group.hit && group.jointed);
  }
  PetscCall(AllreduceOr(ReLCPComm(response->lcp), needed));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RespondWithFriction(Response *response, Vec incoming)
{
  ReLCP lcp = response->lcp;
  bool  needed, solved = true;

  PetscFunctionBegin;
  PetscCall(VecCopy(lcp->restitution->velocity, incoming));
  PetscCall(ResponseCompress(response));
  if (lcp->reason > 0) PetscCall(ResponseIntegrateSingles(response));
  PetscCall(NeedsOperator(response, &needed));
  if (lcp->reason < 0 || !needed) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ResponseAssembleNormals(response));
  PetscCall(ResponseApplyOperator(response, false));
  if (lcp->reason > 0) PetscCall(ResponseSolveFriction(response, &solved));
  if (lcp->reason > 0) PetscCall(ResponseLimitEnergy(response, incoming, !solved));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Without warm starts this is the published method, which has no groups. */
static PetscErrorCode Respond(Response *response)
{
  ReLCP      lcp = response->lcp;
  const bool rough = lcp->contacts->rules.friction;
  Vec        incoming;

  PetscFunctionBegin;
  PetscCall(ResponseFindCoupledRows(response));
  if (rough) ResponsePrepareFriction(response);
  if (lcp->warm) {
    PetscCall(ResponseClassifyGroups(response, rough && lcp->restitution->coupled_friction));
    PetscCall(ResponseTransportJoints(response));
    if (lcp->reason < 0) PetscFunctionReturn(PETSC_SUCCESS);
  }
  if (rough) {
    PetscCall(VecDuplicate(lcp->restitution->velocity, &incoming));
    PetscCall(RespondWithFriction(response, incoming));
    PetscCall(VecDestroy(&incoming));
  } else {
    PetscCall(ResponseAssembleNormals(response));
    PetscCall(ResponseApplyOperator(response, false));
  }
  ResponseReportCoupledRows(response);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ResolveImpacts(ReLCP lcp)
{
  Response response = {.lcp = lcp,
                       .count = lcp->contacts->impact_contacts.count,
                       .contacts = lcp->contacts->impact_contacts.items,
                       .rows = &lcp->restitution->qp.jacobian.rows};
  bool     needed;
  int      kept = 0;

  PetscFunctionBegin;
  PetscCall(PetscCalloc1(response.count + 1, &response.responses));
  PetscCall(NeedsOperator(&response, &needed));
  if (needed) PetscCall(Respond(&response));
  for (int k = 0; k < response.count; k++)
    if (response.contacts[k].force > 0) response.contacts[kept++] = response.contacts[k];
  lcp->contacts->impact_contacts.count = kept;
  if (response.groups) PetscCall(ClustersDestroy(response.groups));
  PetscCall(PetscFree(response.groups));
  PetscCall(PetscFree(response.responses));
  ListFree(&response.coupled.untyped);
  PetscFunctionReturn(PETSC_SUCCESS);
}
