/* Stress control. */
#include "bodies/bodies.h"
#include "relcp/interface/access.h"

static PetscErrorCode CheckAddedWall(ReLCP lcp, PetscInt index)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  PetscCheck(index >= BOX_SIDES && index < lcp->bodies->walls.count && lcp->bodies->walls.items[index].present,
             ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE,
             "No added wall has the number %" PetscInt_FMT "; the sides of the box take ReLCPSetBoxPressure()", index);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetWallControl - Drives a wall by a force or a pressure

  Logically Collective

  Input Parameters:
+ lcp     - the contact solver
. index   - the number of an added wall
- control - the force and the mass, or NULL to stop the wall where it is

  Level: intermediate

  Note:
  Each step solves for the wall's move along the force, which adds to that of `ReLCPSetWallMotion()`. Gravity does not
  act on it.

.seealso: `ReLCPGetWallControl()`, `ReLCPSetBoxPressure()`
@*/
PetscErrorCode ReLCPSetWallControl(ReLCP lcp, PetscInt index, const ReLCPWallControl *control)
{
  const ReLCPWallControl given = control ? *control : (ReLCPWallControl){0};
  double                 before[3], after[3];

  PetscFunctionBegin;
  PetscCall(CheckAddedWall(lcp, index));
  Wall *wall = &lcp->bodies->walls.items[index];

  PetscCheck(!WallControlFault(wall, &given), ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE, "Wall %" PetscInt_FMT ": %s",
             index, WallControlFault(wall, &given));
  WallRetreatDirection(wall, before);
  wall->control = given;
  WallRetreatDirection(wall, after);
  wall->retreat_speed *= Dot(before, after);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetWallControl - Gets the force or the pressure that drives a wall

  Not Collective

  Input Parameters:
+ lcp   - the contact solver
- index - the number of an added wall

  Output Parameter:
. control - as it was set; zeros if there is none

  Level: intermediate

.seealso: `ReLCPSetWallControl()`
@*/
PetscErrorCode ReLCPGetWallControl(ReLCP lcp, PetscInt index, ReLCPWallControl *control)
{
  PetscFunctionBegin;
  CheckNotNull(control);
  PetscCall(CheckAddedWall(lcp, index));
  *control = lcp->bodies->walls.items[index].control;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetBoxPressure - Sets the pressure at which each axis of the box is held

  Logically Collective

  Input Parameters:
+ lcp       - the contact solver
- pressures - along x, y and z; 0 leaves an axis as it is

  Options Database Key:
. -relcp_box_pressure <px,py,pz> - the default is 0,0,0

  Level: intermediate

  Note:
  Each step solves for the length of such an axis, which must have walls or a period. In the plane a pressure is a
  force per length.

.seealso: `ReLCPGetBoxPressure()`, `ReLCPSetWallControl()`
@*/
PetscErrorCode ReLCPSetBoxPressure(ReLCP lcp, const PetscReal pressures[3])
{
  return SetReals(lcp, "-relcp_box_pressure", pressures);
}

/*@
  ReLCPGetBoxPressure - Gets the pressure at which each axis of the box is held

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. pressures - as set

  Level: intermediate

.seealso: `ReLCPSetBoxPressure()`
@*/
PetscErrorCode ReLCPGetBoxPressure(ReLCP lcp, PetscReal pressures[3])
{
  return GetSetting(lcp, "-relcp_box_pressure", pressures);
}

/*@
  ReLCPSetBoxMass - Sets the mass of an axis that is held at a pressure

  Logically Collective

  Input Parameters:
+ lcp  - the contact solver
- mass - its drag in an overdamped scene; 0 is that of all free bodies together

  Options Database Key:
. -relcp_box_mass <mass> - the default is that of the bodies

  Level: intermediate

  Note:
  A lighter axis follows the pressure more closely, and takes more QPs in each step.

.seealso: `ReLCPGetBoxMass()`, `ReLCPSetWallControl()`
@*/
PetscErrorCode ReLCPSetBoxMass(ReLCP lcp, PetscReal mass)
{
  return SetReals(lcp, "-relcp_box_mass", &mass);
}

/*@
  ReLCPGetBoxMass - Gets the mass of an axis that is held at a pressure

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. mass - as set

  Level: intermediate

.seealso: `ReLCPSetBoxMass()`
@*/
PetscErrorCode ReLCPGetBoxMass(ReLCP lcp, PetscReal *mass)
{
  return GetSetting(lcp, "-relcp_box_mass", mass);
}
