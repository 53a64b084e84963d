/* Thermal noise, swimming, and the fluid's flow. */
#include "dynamics/dynamics.h"
#include "relcp/interface/access.h"

/*@
  ReLCPSetThermalEnergy - Gives overdamped bodies the Brownian motion that goes with their mobility

  Logically Collective

  Input Parameters:
+ lcp - the contact solver
- kT  - Boltzmann's constant times the temperature

  Options Database Key:
. -relcp_kt <kT> - the default is 0

  Level: intermediate

  Note:
  The noise depends on the seed, the body's id and the number of the step alone.

.seealso: `ReLCPGetThermalEnergy()`, `ReLCPSetSeed()`
@*/
PetscErrorCode ReLCPSetThermalEnergy(ReLCP lcp, PetscReal kT)
{
  return SetReals(lcp, "-relcp_kt", &kT);
}

/*@
  ReLCPGetThermalEnergy - Gets the thermal energy of Brownian motion

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. kT - Boltzmann's constant times the temperature

  Level: intermediate

.seealso: `ReLCPSetThermalEnergy()`
@*/
PetscErrorCode ReLCPGetThermalEnergy(ReLCP lcp, PetscReal *kT)
{
  return GetSetting(lcp, "-relcp_kt", kT);
}

/*@
  ReLCPSetPropulsion - Makes each overdamped body swim along its own z axis

  Logically Collective

  Input Parameters:
+ lcp   - the contact solver
- speed - the swimming speed

  Options Database Key:
. -relcp_propulsion <speed> - that of a body that nothing holds back; the default is 0

  Level: intermediate

  Note:
  For speeds that differ from body to body, use `ReLCPAddForce()`.

.seealso: `ReLCPGetPropulsion()`
@*/
PetscErrorCode ReLCPSetPropulsion(ReLCP lcp, PetscReal speed)
{
  return SetReals(lcp, "-relcp_propulsion", &speed);
}

/*@
  ReLCPGetPropulsion - Gets the speed at which overdamped bodies swim

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. speed - the swimming speed

  Level: intermediate

.seealso: `ReLCPSetPropulsion()`
@*/
PetscErrorCode ReLCPGetPropulsion(ReLCP lcp, PetscReal *speed)
{
  return GetSetting(lcp, "-relcp_propulsion", speed);
}

/*@
  ReLCPSetLinearFlow - Makes the fluid flow at velocity + gradient x, which carries and turns overdamped bodies

  Logically Collective

  Input Parameters:
+ lcp      - the contact solver
. velocity - the velocity at the origin, or NULL for zeros
- gradient - its gradient, row by row, or NULL for zeros

  Options Database Keys:
+ -relcp_flow_velocity <ux,uy,uz>  - the default is 0
- -relcp_flow_gradient <9 numbers> - row by row; the default is 0

  Level: intermediate

  Note:
  The flow cannot vary along a periodic axis, but that of `ReLCPSetShearRate()` can.

.seealso: `ReLCPGetLinearFlow()`
@*/
PetscErrorCode ReLCPSetLinearFlow(ReLCP lcp, const PetscReal velocity[3], const PetscReal gradient[9])
{
  static const PetscReal zeros[9];

  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  PetscCall(CheckReals(lcp, "-relcp_flow_gradient", gradient ? gradient : zeros));
  PetscCall(SetReals(lcp, "-relcp_flow_velocity", velocity ? velocity : zeros));
  PetscCall(SetReals(lcp, "-relcp_flow_gradient", gradient ? gradient : zeros));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetLinearFlow - Gets the fluid's linear flow

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameters:
+ velocity - optional: the velocity at the origin
- gradient - optional: its gradient, row by row

  Level: intermediate

.seealso: `ReLCPSetLinearFlow()`
@*/
PetscErrorCode ReLCPGetLinearFlow(ReLCP lcp, PetscReal velocity[3], PetscReal gradient[9])
{
  PetscFunctionBegin;
  PetscCall(GetOptional(lcp, "-relcp_flow_velocity", velocity));
  PetscCall(GetOptional(lcp, "-relcp_flow_gradient", gradient));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetFlowFunction - Adds any flow of the fluid to the linear one, or with NULL removes it

  Logically Collective

  Input Parameters:
+ lcp     - the contact solver
. flow    - the function, or NULL
- context - passed to the function; may be NULL

  Level: advanced

  Note:
  The function is called for the centre of each of this rank's bodies, at the start of each attempt at a step.

.seealso: `ReLCPGetFlowFunction()`
@*/
PetscErrorCode ReLCPSetFlowFunction(ReLCP lcp, ReLCPFlowFn *flow, void *context)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  lcp->dynamics->suspension.flow = flow;
  lcp->dynamics->suspension.flow_context = context;
  PetscCall(CallbacksReleaseUnused(lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetFlowFunction - Gets the application's function for the fluid's flow

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameters:
+ flow    - optional: the function, or NULL
- context - optional: its context

  Level: advanced

.seealso: `ReLCPSetFlowFunction()`
@*/
PetscErrorCode ReLCPGetFlowFunction(ReLCP lcp, ReLCPFlowFn **flow, void **context)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  if (flow) *flow = lcp->dynamics->suspension.flow;
  if (context) *context = lcp->dynamics->suspension.flow_context;
  PetscFunctionReturn(PETSC_SUCCESS);
}
