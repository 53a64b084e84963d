/* A solver's restitution. The operator behind it has its calls in src/impact. */
#include "relcp/interface/access.h"
#include "restitution/restitution.h"

/*@
  ReLCPSetRestitution - Makes inertial bodies bounce

  Logically Collective

  Input Parameters:
+ lcp         - the contact solver
- restitution - the coefficient of restitution

  Options Database Key:
. -relcp_restitution <e> - from 0, the default, to 1, which keeps the energy

  Level: beginner

.seealso: `ReLCPGetRestitution()`, `ReLCPGetImpact()`
@*/
PetscErrorCode ReLCPSetRestitution(ReLCP lcp, PetscReal restitution)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  PetscCall(ReLCPImpactSetRestitution(lcp->restitution->impact, restitution));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetRestitution - Gets the coefficient of restitution

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. restitution - the coefficient of restitution

  Level: beginner

.seealso: `ReLCPSetRestitution()`
@*/
PetscErrorCode ReLCPGetRestitution(ReLCP lcp, PetscReal *restitution)
{
  return GetSetting(lcp, "-relcp_restitution", restitution);
}

/*@
  ReLCPGetImpact - Gets the solver's impact operator, borrowed for as long as the solver exists

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. impact - the impact operator

  Level: advanced

  Note:
  It takes the solver's options prefix and seed.

.seealso: `ReLCPSetRestitution()`, `ReLCPImpactSetType()`
@*/
PetscErrorCode ReLCPGetImpact(ReLCP lcp, ReLCPImpact *impact)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(impact);
  *impact = lcp->restitution->impact;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetImpactFrictionTaoType - Sets the solver of the friction impulses of impacts

  Logically Collective

  Input Parameters:
+ lcp  - the contact solver
- type - `TAOPGS` or `TAOAPGD`, or NULL for the default

  Options Database Key:
. -relcp_impact_friction_tao_type <type> - the default is pgs

  Level: advanced

  Note:
  The Tao's other options have the prefix `-relcp_impact_friction_`.

.seealso: `ReLCPGetImpactFrictionTaoType()`
@*/
PetscErrorCode ReLCPSetImpactFrictionTaoType(ReLCP lcp, TaoType type)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  PetscCall(RestitutionCheckTaoType(lcp, type));
  PetscCall(SetText(lcp, "-relcp_impact_friction_tao_type", type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetImpactFrictionTaoType - Gets the solver of the friction impulses of impacts

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. type - `TAOPGS` or `TAOAPGD`, or NULL for the default

  Level: advanced

.seealso: `ReLCPSetImpactFrictionTaoType()`
@*/
PetscErrorCode ReLCPGetImpactFrictionTaoType(ReLCP lcp, TaoType *type)
{
  return GetSetting(lcp, "-relcp_impact_friction_tao_type", type);
}

/*@
  ReLCPSetImpactCoupledFriction - Sets whether friction acts during an impact, or only after a frictionless one

  Logically Collective

  Input Parameters:
+ lcp     - the contact solver
- coupled - `PETSC_FALSE` gives the order of Vouga et al., which is right only for spheres without joints

  Options Database Key:
. -relcp_impact_coupled_friction <bool> - the default is true

  Level: advanced

  Note:
  Without warm starts, which is the published method, friction always comes afterwards.

.seealso: `ReLCPGetImpactCoupledFriction()`, `ReLCPSetRestitution()`, `ReLCPSetWarmStart()`
@*/
PetscErrorCode ReLCPSetImpactCoupledFriction(ReLCP lcp, PetscBool coupled)
{
  return SetInteger(lcp, "-relcp_impact_coupled_friction", coupled);
}

/*@
  ReLCPGetImpactCoupledFriction - Gets whether friction acts during an impact

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. coupled - `PETSC_FALSE` if it acts only after a frictionless impact

  Level: advanced

.seealso: `ReLCPSetImpactCoupledFriction()`
@*/
PetscErrorCode ReLCPGetImpactCoupledFriction(ReLCP lcp, PetscBool *coupled)
{
  return GetSetting(lcp, "-relcp_impact_coupled_friction", coupled);
}
