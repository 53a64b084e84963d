/* The box, its shear and its shrinking. */
#include "bodies/bodies.h"
#include "relcp/interface/access.h"

/*@
  ReLCPSetBox - Sets the bounds x0, x1, y0, y1, z0, z1, and what happens at them along each axis

  Logically Collective

  Input Parameters:
+ lcp      - the contact solver
. bounds   - x0, x1, y0, y1, z0, z1
- boundary - the boundary condition along x, y and z

  Options Database Keys:
+ -relcp_box <x0,x1,y0,y1,z0,z1> - the bounds
- -relcp_boundary <B,B,B>        - each none, wall or periodic

  Level: beginner

.seealso: `ReLCPGetBox()`, `ReLCPSetBoundary()`
@*/
PetscErrorCode ReLCPSetBox(ReLCP lcp, const PetscReal bounds[6], const ReLCPBoundary boundary[3])
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(bounds);
  CheckNotNull(boundary);
  PetscCall(BoxChange(lcp, bounds, boundary));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetBox - Gets the present bounds of the box, and what happens at them; either may be NULL

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameters:
+ bounds   - optional: x0, x1, y0, y1, z0, z1
- boundary - optional: the boundary condition along x, y and z

  Level: beginner

.seealso: `ReLCPSetBox()`
@*/
PetscErrorCode ReLCPGetBox(ReLCP lcp, PetscReal bounds[6], ReLCPBoundary boundary[3])
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  if (bounds) PetscCall(PetscArraycpy(bounds, lcp->bodies->box.bounds, 6));
  if (boundary) PetscCall(PetscArraycpy(boundary, lcp->bodies->box.boundary, 3));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetBoundary - Sets the boundary conditions of the box, also of one that a file or a generator has yet to give

  Logically Collective

  Input Parameters:
+ lcp      - the contact solver
- boundary - the boundary condition along x, y and z

  Options Database Key:
. -relcp_boundary <B,B,B> - each none, wall or periodic

  Level: intermediate

  Note:
  They take the place of a file's. A wall or a period that still has no bounds at the set-up is an error.

.seealso: `ReLCPGetBoundary()`
@*/
PetscErrorCode ReLCPSetBoundary(ReLCP lcp, const ReLCPBoundary boundary[3])
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(boundary);
  Bodies *bodies = lcp->bodies;
  double  bounds[6];

  PetscCheck(!lcp->set_up, ReLCPComm(lcp), PETSC_ERR_ORDER, "The box cannot change after ReLCPSetUp()");
  for (int k = 0; k < 3; k++)
    PetscCheck((unsigned)boundary[k] <= RELCP_BOUNDARY_PERIODIC, ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE,
               "%d is not a ReLCPBoundary", (int)boundary[k]);
  if (BoxIsSet(&bodies->box)) {
    PetscCall(PetscArraycpy(bounds, bodies->box.bounds, 6));
    PetscCall(BoxChange(lcp, bounds, boundary));
  } else {
    PetscCall(PetscArraycpy(bodies->box_request.pending, boundary, 3));
    bodies->box_request.has_pending = true;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetBoundary - Gets the boundary conditions of the box, also of one that a file or a generator has yet to give

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. boundary - the boundary condition along x, y and z

  Level: intermediate

.seealso: `ReLCPSetBoundary()`
@*/
PetscErrorCode ReLCPGetBoundary(ReLCP lcp, ReLCPBoundary boundary[3])
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(boundary);
  const BoxRequest *request = &lcp->bodies->box_request;

  PetscCall(PetscArraycpy(boundary, request->has_pending ? request->pending : lcp->bodies->box.boundary, 3));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetShearRate - Makes the fluid flow along x, at the rate times the height along y above the box's centre

  Logically Collective

  Input Parameters:
+ lcp  - the contact solver
- rate - the shear rate

  Options Database Key:
. -relcp_shear_rate <rate> - the default is 0

  Level: intermediate

  Note:
  If y is periodic, its images slide along x as Lees and Edwards have it, and x must be periodic too. That alone drives
  inertial bodies, which feel no fluid. The rate may change between steps.

.seealso: `ReLCPGetShearRate()`, `ReLCPSetShearShift()`
@*/
PetscErrorCode ReLCPSetShearRate(ReLCP lcp, PetscReal rate)
{
  return SetReals(lcp, "-relcp_shear_rate", &rate);
}

/*@
  ReLCPGetShearRate - Gets the shear rate

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. rate - the shear rate

  Level: intermediate

.seealso: `ReLCPSetShearRate()`
@*/
PetscErrorCode ReLCPGetShearRate(ReLCP lcp, PetscReal *rate)
{
  return GetSetting(lcp, "-relcp_shear_rate", rate);
}

/*@
  ReLCPSetShearShift - Sets how far along x the image of the box one period up y lies at the start

  Logically Collective

  Input Parameters:
+ lcp   - the contact solver
- shift - the shift, a length

  Options Database Key:
. -relcp_shear_shift <shift> - the default is 0

  Level: intermediate

.seealso: `ReLCPGetShearShift()`, `ReLCPSetShearRate()`
@*/
PetscErrorCode ReLCPSetShearShift(ReLCP lcp, PetscReal shift)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  PetscCall(BoxChangeShift(lcp, shift));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetShearShift - Gets the present shift of the box's images along y, from 0 to below the period along x

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. shift - the shift, a length

  Level: intermediate

.seealso: `ReLCPSetShearShift()`
@*/
PetscErrorCode ReLCPGetShearShift(ReLCP lcp, PetscReal *shift)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(shift);
  *shift = BoxWrappedShift(&lcp->bodies->box);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetShrinkRate - Makes each side of the box shrink about its centre, by the factor exp(-rate t)

  Logically Collective

  Input Parameters:
+ lcp   - the contact solver
- rates - the rates along x, y and z

  Options Database Key:
. -relcp_shrink_rate <rate> - one for all axes, or one for each; the default is 0

  Level: intermediate

  Note:
  Open axes stay as they are, and so does z in planar mode. A negative rate expands the box. Overdamped bodies are
  carried along, as by a fluid. Once they are packed, the step fails with `RELCP_DIVERGED_JAMMED`.

.seealso: `ReLCPGetShrinkRate()`
@*/
PetscErrorCode ReLCPSetShrinkRate(ReLCP lcp, const PetscReal rates[3])
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(rates);
  PetscCall(BoxChangeShrinkRate(lcp, rates));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetShrinkRate - Gets the rates at which the box shrinks

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. rates - the rates along x, y and z

  Level: intermediate

.seealso: `ReLCPSetShrinkRate()`
@*/
PetscErrorCode ReLCPGetShrinkRate(ReLCP lcp, PetscReal rates[3])
{
  return GetSetting(lcp, "-relcp_shrink_rate", rates);
}

/*@
  ReLCPSetPlanar - Sets whether bodies move only along x and y, and turn only about z

  Logically Collective

  Input Parameters:
+ lcp    - the contact solver
- planar - whether the motion is planar

  Options Database Key:
. -relcp_planar <bool> - the default is false

  Level: beginner

.seealso: `ReLCPGetPlanar()`
@*/
PetscErrorCode ReLCPSetPlanar(ReLCP lcp, PetscBool planar)
{
  return SetInteger(lcp, "-relcp_planar", planar);
}

/*@
  ReLCPGetPlanar - Gets whether bodies move only in the xy plane

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. planar - whether the motion is planar

  Level: beginner

.seealso: `ReLCPSetPlanar()`
@*/
PetscErrorCode ReLCPGetPlanar(ReLCP lcp, PetscBool *planar)
{
  return GetSetting(lcp, "-relcp_planar", planar);
}
