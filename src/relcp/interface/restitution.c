/* Restitution in the public interface. */
#include <relcp/private/relcpimpl.h>

/*@
  ReLCPSetRestitution - Makes inertial bodies bounce

  Logically Collective

  Options Database Key:
. -relcp_restitution <e> - from 0, the default, to 1, which keeps the energy

.seealso: `ReLCPGetImpact()`
@*/
PetscErrorCode ReLCPSetRestitution(ReLCP lcp, PetscReal restitution)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCall(ReLCPImpactSetRestitution(lcp->rebound.impact, restitution));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetImpact - Gets the solver's impact operator, borrowed for as long as the solver exists

  Not Collective

  It takes the solver's options prefix and seed.
@*/
PetscErrorCode ReLCPGetImpact(ReLCP lcp, ReLCPImpact *impact)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  *impact = lcp->rebound.impact;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPCheckRestitution(ReLCP lcp)
{
  PetscFunctionBegin;
  if (!ReLCPBounces(lcp)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCheck(lcp->dynamics.law == RELCP_INERTIAL, ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
             "-relcp_restitution: %.7g needs -relcp_dynamics inertial", lcp->rebound.impact->restitution);
  PetscCheck(lcp->growth.sensitivity == 0, ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
             "-relcp_growth_stress_sensitivity cannot be combined with -relcp_restitution");
  for (ReLCPSource source = lcp->sources; source; source = source->next)
    PetscCheck(!source->objective, ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
               "A source's objective term cannot be combined with -relcp_restitution");
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPCreateRebound(ReLCP lcp)
{
  Rebound *rebound = &lcp->rebound;

  PetscFunctionBegin;
  PetscCall(ReLCPImpactCreate(ReLCPComm(lcp), &rebound->impact));
  rebound->impact->owner = (PetscObject)lcp;
  rebound->impact->restitution = 0;
  rebound->qp = (Qp){.owner = (PetscObject)lcp,
                     .prefix = "relcp_impact_friction_",
                     .help_printed = true,
                     .jacobian.comm = ReLCPComm(lcp)};
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPDestroyRebound(ReLCP lcp)
{
  Rebound *rebound = &lcp->rebound;

  PetscFunctionBegin;
  rebound->impact->owner = (PetscObject)rebound->impact;
  PetscCall(ReLCPImpactDestroy(&rebound->impact));
  PetscCall(QpDestroy(&rebound->qp));
  PetscCall(VecDestroy(&rebound->velocity));
  ListFree(&rebound->judge.verdicts);
  ListFree(&rebound->ties);
  PetscFunctionReturn(PETSC_SUCCESS);
}
