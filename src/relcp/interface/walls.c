/* Walls, and their prescribed motions. */
#include "dynamics/dynamics.h"
#include "io/input.h"
#include "relcp/interface/access.h"

static bool WallExists(ReLCP lcp, PetscInt index)
{
  return index >= 0 && index < lcp->bodies->walls.count && lcp->bodies->walls.items[index].present;
}

static PetscErrorCode FindWall(ReLCP lcp, PetscInt index, Wall **wall)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  PetscCheck(WallExists(lcp, index), ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE,
             "There is no wall %" PetscInt_FMT "; 0 to 5 are the sides of the box, once it has walls", index);
  *wall = WallOf(lcp->bodies, -1 - (int)index);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPAddWall - Adds a plane, a sphere, a cylinder, a cone or a funnel, at any time between steps

  Logically Collective

  Input Parameters:
+ lcp  - the contact solver
- wall - its shape, place and material

  Output Parameter:
. index - optional: its number, from 6 on in the order of the calls

  Level: beginner

.seealso: `ReLCPLoadWalls()`, `ReLCPSetWallMotion()`, `ReLCPGetWallForce()`, `ReLCPRemoveWall()`
@*/
PetscErrorCode ReLCPAddWall(ReLCP lcp, const ReLCPWall *wall, PetscInt *index)
{
  char why[MESSAGE_SIZE / 2];
  Wall made;

  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(wall);
  PetscCheck(wall->shape != RELCP_WALL_MESH, ReLCPComm(lcp), PETSC_ERR_ARG_WRONG,
             "A mesh needs its triangles, so add it with ReLCPAddMeshWall()");
  PetscCheck(WallMake(wall, &made, why), ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE, "Wall %d: %s",
             lcp->bodies->walls.count, why);
  PetscCall(BodiesAddWall(lcp->bodies, &made, index));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPLoadWalls - Adds the walls of a CSV table, in its order

  Collective

  Input Parameters:
+ lcp  - the contact solver
- path - the file's name

  Options Database Key:
. -relcp_walls <file> - loads a file in `ReLCPSetFromOptions()`

  Level: beginner

.seealso: `ReLCPAddWall()`
@*/
PetscErrorCode ReLCPLoadWalls(ReLCP lcp, const char path[])
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(path);
  PetscCall(InputLoadWalls(lcp, path));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPRemoveWall - Removes a wall or a side of the box; the others keep their numbers

  Logically Collective

  Input Parameters:
+ lcp   - the contact solver
- index - the wall's number

  Level: intermediate

.seealso: `ReLCPAddWall()`, `ReLCPHasWall()`
@*/
PetscErrorCode ReLCPRemoveWall(ReLCP lcp, PetscInt index)
{
  Wall *wall;

  PetscFunctionBegin;
  PetscCall(FindWall(lcp, index, &wall));
  wall->present = false;
  BodiesNoteSceneChange(lcp->bodies);
  PetscCall(CallbacksReleaseUnused(lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetWallCount - Gets how many numbers of walls are in use

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. count - 6 for the sides of the box, plus the walls that have been added

  Level: intermediate

  Note:
  Removed walls and open sides keep their numbers. `ReLCPHasWall()` tells which exist.

.seealso: `ReLCPHasWall()`, `ReLCPAddWall()`
@*/
PetscErrorCode ReLCPGetWallCount(ReLCP lcp, PetscInt *count)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(count);
  *count = lcp->bodies->walls.count;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPHasWall - Gets whether a wall of that number exists

  Not Collective

  Input Parameters:
+ lcp   - the contact solver
- index - the wall's number

  Output Parameter:
. exists - whether it exists

  Level: intermediate

.seealso: `ReLCPGetWallCount()`, `ReLCPGetWall()`
@*/
PetscErrorCode ReLCPHasWall(ReLCP lcp, PetscInt index, PetscBool *exists)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(exists);
  *exists = WallExists(lcp, index) ? PETSC_TRUE : PETSC_FALSE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetWall - Gets a wall as it stands now

  Not Collective

  Input Parameters:
+ lcp   - the contact solver
- index - the wall's number

  Output Parameter:
. wall - its shape, place and material

  Level: intermediate

.seealso: `ReLCPAddWall()`, `ReLCPGetWallCount()`
@*/
PetscErrorCode ReLCPGetWall(ReLCP lcp, PetscInt index, ReLCPWall *wall)
{
  Wall *found;

  PetscFunctionBegin;
  CheckNotNull(wall);
  PetscCall(FindWall(lcp, index, &found));
  WallDescribe(found, wall);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetWallForce - Gets the force of the bodies on a wall, and their torque about its point, over the last step

  Not Collective

  Input Parameters:
+ lcp   - the contact solver
- index - the wall's number

  Output Parameters:
+ force  - optional: the force
- torque - optional: the torque

  Level: intermediate

  Note:
  A fixed body's are in `RELCP_FIELD_CONTACT_FORCE` and `RELCP_FIELD_CONTACT_TORQUE`.

.seealso: `ReLCPSetWallForcesFile()`
@*/
PetscErrorCode ReLCPGetWallForce(ReLCP lcp, PetscInt index, PetscReal force[3], PetscReal torque[3])
{
  Wall *wall;

  PetscFunctionBegin;
  PetscCall(FindWall(lcp, index, &wall));
  if (force) Copy(wall->mean_load, force);
  if (torque) Copy(wall->mean_load + 3, torque);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetWallMaterial - Sets the material of a wall or of a side of the box

  Logically Collective

  Input Parameters:
+ lcp      - the contact solver
. index    - the wall's number
- material - the material

  Level: intermediate

.seealso: `ReLCPGetWallMaterial()`
@*/
PetscErrorCode ReLCPSetWallMaterial(ReLCP lcp, PetscInt index, PetscInt material)
{
  Wall *wall;

  PetscFunctionBegin;
  PetscCall(FindWall(lcp, index, &wall));
  wall->material = (int)material;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetWallMaterial - Gets the material of a wall or of a side of the box

  Not Collective

  Input Parameters:
+ lcp   - the contact solver
- index - the wall's number

  Output Parameter:
. material - the material

  Level: intermediate

.seealso: `ReLCPSetWallMaterial()`
@*/
PetscErrorCode ReLCPGetWallMaterial(ReLCP lcp, PetscInt index, PetscInt *material)
{
  Wall *wall;

  PetscFunctionBegin;
  CheckNotNull(material);
  PetscCall(FindWall(lcp, index, &wall));
  *material = wall->material;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetBoxMaterial - Sets the material of the sides of the box

  Logically Collective

  Input Parameters:
+ lcp      - the contact solver
- material - the material

  Options Database Key:
. -relcp_box_material <material> - the default is 0

  Level: intermediate

  Note:
  It may come before the box has walls. If `ReLCPSetWallMaterial()` makes the sides differ, `ReLCPGetBoxMaterial()`
  gives that of side 0.

.seealso: `ReLCPGetBoxMaterial()`
@*/
PetscErrorCode ReLCPSetBoxMaterial(ReLCP lcp, PetscInt material)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  for (int w = 0; w < BOX_SIDES; w++) lcp->bodies->walls.items[w].material = (int)material;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetBoxMaterial - Gets the material of the sides of the box

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. material - the material

  Level: intermediate

.seealso: `ReLCPSetBoxMaterial()`
@*/
PetscErrorCode ReLCPGetBoxMaterial(ReLCP lcp, PetscInt *material)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(material);
  *material = lcp->bodies->walls.items[0].material;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetWallMotion - Makes a wall or a side of the box move from where it is now, or with NULL stops it

  Logically Collective

  Input Parameters:
+ lcp    - the contact solver
. index  - the wall's number
- motion - the motion, or NULL

  Level: intermediate

  Note:
  A motion's function is called on every rank, several times for each attempt at a step, and must give the same values
  on all. Its rotation must change by less than a half turn in one step.

.seealso: `ReLCPGetWallMotion()`
@*/
PetscErrorCode ReLCPSetWallMotion(ReLCP lcp, PetscInt index, const ReLCPMotion *motion)
{
  Wall *wall;

  PetscFunctionBegin;
  PetscCall(FindWall(lcp, index, &wall));
  const bool moved = wall->prescribed.moves;

  PetscCall(PrescribedMotionSet(ReLCPComm(lcp), &wall->prescribed, motion, lcp->statistics.time));
  if (moved != wall->prescribed.moves) BodiesNoteSceneChange(lcp->bodies);
  PetscCall(CallbacksReleaseUnused(lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetWallMotion - Gets the prescribed motion of a wall

  Not Collective

  Input Parameters:
+ lcp   - the contact solver
- index - the wall's number

  Output Parameter:
. motion - the motion as it was set; zeros if there is none

  Level: intermediate

.seealso: `ReLCPSetWallMotion()`
@*/
PetscErrorCode ReLCPGetWallMotion(ReLCP lcp, PetscInt index, ReLCPMotion *motion)
{
  Wall *wall;

  PetscFunctionBegin;
  CheckNotNull(motion);
  PetscCall(FindWall(lcp, index, &wall));
  *motion = wall->prescribed.law;
  PetscFunctionReturn(PETSC_SUCCESS);
}
