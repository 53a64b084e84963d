/* Adaptive steps. */
#include "relcp/interface/access.h"
#include "relcp/step/step.h"

/*@
  ReLCPGetNextTimeStep - Gets the size that the next step should have

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. dt - the size of the next step

  Level: intermediate

  Note:
  `TSRELCP` follows it by itself. An application's own loop may pass it to `ReLCPStep()`.

.seealso: `ReLCPSetAdaptive()`, `ReLCPStep()`
@*/
PetscErrorCode ReLCPGetNextTimeStep(ReLCP lcp, PetscReal *dt)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(dt);
  PetscCheck(lcp->adapt->next > 0, PETSC_COMM_SELF, PETSC_ERR_ORDER, "This needs a step that has succeeded");
  *dt = lcp->adapt->next;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetAdaptive - Sets whether the size of the step follows the motion and the recursions

  Logically Collective

  Input Parameters:
+ lcp      - the contact solver
- adaptive - whether steps adapt

  Options Database Key:
. -relcp_adapt <bool> - the default is false

  Level: intermediate

  Note:
  `TSRELCP` follows it by itself. An application's own loop asks `ReLCPGetNextTimeStep()`.

.seealso: `ReLCPGetAdaptive()`
@*/
PetscErrorCode ReLCPSetAdaptive(ReLCP lcp, PetscBool adaptive)
{
  return SetInteger(lcp, "-relcp_adapt", adaptive);
}

/*@
  ReLCPGetAdaptive - Gets whether the size of the step follows the motion and the recursions

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. adaptive - whether steps adapt

  Level: intermediate

.seealso: `ReLCPSetAdaptive()`
@*/
PetscErrorCode ReLCPGetAdaptive(ReLCP lcp, PetscBool *adaptive)
{
  return GetSetting(lcp, "-relcp_adapt", adaptive);
}

/*@
  ReLCPSetAdaptTargets - Sets what adaptive steps aim for

  Logically Collective

  Input Parameters:
+ lcp        - the contact solver
. motion     - the relative motion of neighbours in one step, in units of the smaller radius
- recursions - LCPs in one step

  Options Database Keys:
+ -relcp_adapt_motion <motion> - the default is 0.1
- -relcp_adapt_recursions <n>  - the default is 6

  Level: intermediate

.seealso: `ReLCPGetAdaptTargets()`
@*/
PetscErrorCode ReLCPSetAdaptTargets(ReLCP lcp, PetscReal motion, PetscInt recursions)
{
  PetscFunctionBegin;
  PetscCall(CheckInteger(lcp, "-relcp_adapt_recursions", recursions));
  PetscCall(SetReals(lcp, "-relcp_adapt_motion", &motion));
  PetscCall(SetInteger(lcp, "-relcp_adapt_recursions", recursions));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetAdaptTargets - Gets what adaptive steps aim for

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameters:
+ motion     - optional: the relative motion of neighbours in one step, in units of the smaller radius
- recursions - optional: LCPs in one step

  Level: intermediate

.seealso: `ReLCPSetAdaptTargets()`
@*/
PetscErrorCode ReLCPGetAdaptTargets(ReLCP lcp, PetscReal *motion, PetscInt *recursions)
{
  PetscFunctionBegin;
  PetscCall(GetOptional(lcp, "-relcp_adapt_motion", motion));
  PetscCall(GetOptional(lcp, "-relcp_adapt_recursions", recursions));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetAdaptStepLimits - Sets the range of adaptive steps

  Logically Collective

  Input Parameters:
+ lcp    - the contact solver
. dt_min - the shortest step; 0 means 1e-3 of the first
- dt_max - the longest step; 0 means 100 times the first

  Options Database Keys:
+ -relcp_adapt_dt_min <dt> - the shortest step
- -relcp_adapt_dt_max <dt> - the longest step

  Level: intermediate

.seealso: `ReLCPGetAdaptStepLimits()`
@*/
PetscErrorCode ReLCPSetAdaptStepLimits(ReLCP lcp, PetscReal dt_min, PetscReal dt_max)
{
  PetscFunctionBegin;
  PetscCall(CheckReals(lcp, "-relcp_adapt_dt_max", &dt_max));
  PetscCheck(dt_max == 0 || !(dt_min > dt_max), ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE,
             "The shortest step, %.7g, is above the longest, %.7g", dt_min, dt_max);
  PetscCall(SetReals(lcp, "-relcp_adapt_dt_min", &dt_min));
  PetscCall(SetReals(lcp, "-relcp_adapt_dt_max", &dt_max));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetAdaptStepLimits - Gets the range of adaptive steps

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameters:
+ dt_min - optional: the shortest step; 0 means 1e-3 of the first
- dt_max - optional: the longest step; 0 means 100 times the first

  Level: intermediate

.seealso: `ReLCPSetAdaptStepLimits()`
@*/
PetscErrorCode ReLCPGetAdaptStepLimits(ReLCP lcp, PetscReal *dt_min, PetscReal *dt_max)
{
  PetscFunctionBegin;
  PetscCall(GetOptional(lcp, "-relcp_adapt_dt_min", dt_min));
  PetscCall(GetOptional(lcp, "-relcp_adapt_dt_max", dt_max));
  PetscFunctionReturn(PETSC_SUCCESS);
}
