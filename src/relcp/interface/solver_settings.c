/* The settings of the recursion and of the step. */
#include "relcp/impls/types.h"
#include "relcp/interface/access.h"
#include "relcp/step/step.h"

/*@
  ReLCPSetOverlapTolerance - Sets how deeply two bodies may overlap at the end of a step

  Logically Collective

  Input Parameters:
+ lcp - the contact solver
- tol - the largest overlap, a positive length

  Options Database Key:
. -relcp_tol <length> - the default is 1e-5 of the smallest diameter, or 1e-5 without bodies

  Level: beginner

.seealso: `ReLCPGetOverlapTolerance()`
@*/
PetscErrorCode ReLCPSetOverlapTolerance(ReLCP lcp, PetscReal tol)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  PetscValidLogicalCollectiveReal(lcp, tol, 2);
  PetscCall(SetReals(lcp, "-relcp_tol", &tol));
  lcp->tolerance_given = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetOverlapTolerance - Gets the tolerance; the default one is known after `ReLCPSetUp()`

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. tol - the largest overlap, a positive length

  Level: beginner

.seealso: `ReLCPSetOverlapTolerance()`
@*/
PetscErrorCode ReLCPGetOverlapTolerance(ReLCP lcp, PetscReal *tol)
{
  return GetSetting(lcp, "-relcp_tol", tol);
}

/*@
  ReLCPSetLimits - Sets how many LCPs one attempt at a step may solve, and how often a failed step is halved

  Logically Collective

  Input Parameters:
+ lcp            - the contact solver
. max_recursions - the most LCPs in one attempt at a step
- max_retries    - the most times that a failed step is halved

  Options Database Keys:
+ -relcp_max_it <n>      - 1 or more; the default is 50
- -relcp_max_retries <n> - 0 to 30; the default is 10

  Level: intermediate

.seealso: `ReLCPGetLimits()`
@*/
PetscErrorCode ReLCPSetLimits(ReLCP lcp, PetscInt max_recursions, PetscInt max_retries)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  PetscCall(CheckInteger(lcp, "-relcp_max_retries", max_retries));
  PetscCall(SetInteger(lcp, "-relcp_max_it", max_recursions));
  PetscCall(SetInteger(lcp, "-relcp_max_retries", max_retries));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetLimits - Gets the limits on the LCPs of one attempt and on the halvings of a step

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameters:
+ max_recursions - optional: the most LCPs in one attempt at a step
- max_retries    - optional: the most times that a failed step is halved

  Level: intermediate

.seealso: `ReLCPSetLimits()`
@*/
PetscErrorCode ReLCPGetLimits(ReLCP lcp, PetscInt *max_recursions, PetscInt *max_retries)
{
  PetscFunctionBegin;
  PetscCall(GetOptional(lcp, "-relcp_max_it", max_recursions));
  PetscCall(GetOptional(lcp, "-relcp_max_retries", max_retries));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetWarmStart - Sets whether solves start from earlier forces

  Logically Collective

  Input Parameters:
+ lcp  - the contact solver
- warm - whether solves start from earlier forces

  Options Database Key:
. -relcp_warm_start <bool> - the default is true; false gives the published method, with one first row per pair

  Level: advanced

  Note:
  Steps then start from the last step's forces, and new rows from those of the rows that they repeat.

.seealso: `ReLCPGetWarmStart()`
@*/
PetscErrorCode ReLCPSetWarmStart(ReLCP lcp, PetscBool warm)
{
  return SetInteger(lcp, "-relcp_warm_start", warm);
}

/*@
  ReLCPGetWarmStart - Gets whether solves start from earlier forces

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. warm - whether solves start from earlier forces

  Level: advanced

.seealso: `ReLCPSetWarmStart()`
@*/
PetscErrorCode ReLCPGetWarmStart(ReLCP lcp, PetscBool *warm)
{
  return GetSetting(lcp, "-relcp_warm_start", warm);
}

/*@
  ReLCPMultisphereSetCount - Sets how many spheres stand in for each body under `RELCPMULTISPHERE`

  Logically Collective

  Input Parameters:
+ lcp   - the contact solver
- count - spheres for each body

  Options Database Key:
. -relcp_multisphere_count <n> - from 1 to 1000; the default is 7

  Level: advanced

  Note:
  They are evenly spaced along the long axis of an ellipsoid or a spherocylinder, or around a torus. Ellipsoids need an
  odd number, so that one sphere fills their waist. Other types ignore the call.

.seealso: `ReLCPMultisphereGetCount()`
@*/
PetscErrorCode ReLCPMultisphereSetCount(ReLCP lcp, PetscInt count)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  PetscCall(MultisphereSetCount(lcp, count));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPMultisphereGetCount - Gets how many spheres stand in for each body, or 0 under another type than
  `RELCPMULTISPHERE`

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. count - spheres for each body

  Level: advanced

.seealso: `ReLCPMultisphereSetCount()`
@*/
PetscErrorCode ReLCPMultisphereGetCount(ReLCP lcp, PetscInt *count)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(count);
  *count = lcp->bodies->proxies;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSingleSetStabilised - Sets whether a step of `RELCPSINGLE` corrects the overlaps and joint errors that it finds

  Logically Collective

  Input Parameters:
+ lcp        - the contact solver
- stabilised - whether a step corrects existing errors

  Options Database Key:
. -relcp_single_stabilised <bool> - the default is true

  Level: advanced

  Note:
  Without that, the constraints bind only the velocities, and errors add up. Types that bound the overlap ignore the
  call.

.seealso: `ReLCPSingleGetStabilised()`
@*/
PetscErrorCode ReLCPSingleSetStabilised(ReLCP lcp, PetscBool stabilised)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  lcp->unstabilised = !stabilised && !lcp->bounds_overlap;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSingleGetStabilised - Gets whether a step corrects the overlaps and joint errors that it finds

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. stabilised - whether a step corrects existing errors

  Level: advanced

.seealso: `ReLCPSingleSetStabilised()`
@*/
PetscErrorCode ReLCPSingleGetStabilised(ReLCP lcp, PetscBool *stabilised)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(stabilised);
  *stabilised = lcp->unstabilised ? PETSC_FALSE : PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetErrorIfNotConverged - Sets whether a failed `ReLCPStep()` or `ReLCPSolve()` raises an error, as by default

  Logically Collective

  Input Parameters:
+ lcp   - the contact solver
- raise - whether a failure raises an error

  Level: intermediate

  Note:
  If it does not, the caller has to look at `ReLCPGetConvergedReason()`.

.seealso: `ReLCPGetErrorIfNotConverged()`, `ReLCPGetConvergedReason()`
@*/
PetscErrorCode ReLCPSetErrorIfNotConverged(ReLCP lcp, PetscBool raise)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  lcp->recursion->raise_failure = raise;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetErrorIfNotConverged - Gets whether a failed step or solve raises an error

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. raise - whether a failure raises an error

  Level: intermediate

.seealso: `ReLCPSetErrorIfNotConverged()`
@*/
PetscErrorCode ReLCPGetErrorIfNotConverged(ReLCP lcp, PetscBool *raise)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(raise);
  *raise = lcp->recursion->raise_failure;
  PetscFunctionReturn(PETSC_SUCCESS);
}
