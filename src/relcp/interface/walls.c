/* Walls and prescribed motions in the public interface. */
#include <relcp/private/relcpimpl.h>

static PetscErrorCode FindWall(ReLCP lcp, PetscInt index, Wall **wall)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck(index >= 0 && index < lcp->bodies.walls.count && WallOf(&lcp->bodies, -1 - (int)index)->present,
             ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE,
             "There is no wall %" PetscInt_FMT "; 0 to 5 are the sides of the box, once it has walls", index);
  *wall = WallOf(&lcp->bodies, -1 - (int)index);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPAddWall - Adds a plane, a sphere, a cylinder, a cone or a funnel, at any time between steps

  Logically Collective

  Output Parameter:
. index - optional: its number, from 6 on in the order of the calls

.seealso: `ReLCPLoadWalls()`, `ReLCPSetWallMotion()`, `ReLCPGetWallForce()`, `ReLCPRemoveWall()`
@*/
PetscErrorCode ReLCPAddWall(ReLCP lcp, const ReLCPWall *wall, PetscInt *index)
{
  char why[MESSAGE_SIZE / 2];
  Wall made;

  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscAssertPointer(wall, 2);
  PetscCheck(WallMake(wall, &made, why), ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE, "Wall %d: %s",
             lcp->bodies.walls.count, why);
  snprintf(made.place, sizeof(made.place), "Wall %d", lcp->bodies.walls.count);
  if (index) *index = lcp->bodies.walls.count;
  ListAppend(&lcp->bodies.walls, &made, sizeof(made));
  PetscCall(ListCheck(&lcp->bodies.walls));
  PetscCall(ReLCPNoteSceneChange(lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPLoadWalls - Adds the walls of a CSV table, in its order

  Collective

  Options Database Key:
. -relcp_walls <file> - loads a file in `ReLCPSetFromOptions()`
@*/
PetscErrorCode ReLCPLoadWalls(ReLCP lcp, const char path[])
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCall(WallsLoad(ReLCPComm(lcp), &lcp->bodies.walls, path, lcp->statistics.time));
  PetscCall(ReLCPNoteSceneChange(lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPRemoveWall - Removes a wall or a side of the box; the others keep their numbers

  Logically Collective
@*/
PetscErrorCode ReLCPRemoveWall(ReLCP lcp, PetscInt index)
{
  Wall *wall;

  PetscFunctionBegin;
  PetscCall(FindWall(lcp, index, &wall));
  wall->present = false;
  PetscCall(ReLCPNoteSceneChange(lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetWall - Gets a wall as it stands now

  Not Collective
@*/
PetscErrorCode ReLCPGetWall(ReLCP lcp, PetscInt index, ReLCPWall *wall)
{
  Wall *found;

  PetscFunctionBegin;
  PetscCall(FindWall(lcp, index, &found));
  WallDescribe(found, wall);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetWallForce - Gets the force of the bodies on a wall, and their torque about its point, over the last step

  Not Collective

  Options Database Key:
. -relcp_wall_forces <file> - writes them for each wall and step

  Either may be NULL. A fixed body's are in `RELCP_FIELD_CONTACT_FORCE` and `RELCP_FIELD_CONTACT_TORQUE`.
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

  Options Database Key:
. -relcp_box_material <material> - sets it for all sides of the box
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
  ReLCPSetWallMotion - Makes a wall or a side of the box move from where it is now, or with NULL stops it

  Logically Collective

  A motion's function is called on every rank, several times for each attempt at a step, and must give the same values
  on all. Its rotation must change by less than a half turn in one step.
@*/
PetscErrorCode ReLCPSetWallMotion(ReLCP lcp, PetscInt index, const ReLCPMotion *motion)
{
  Wall *wall;

  PetscFunctionBegin;
  PetscCall(FindWall(lcp, index, &wall));
  const bool moved = wall->course.moves;

  PetscCall(CourseSet(ReLCPComm(lcp), &wall->course, motion, lcp->statistics.time));
  if (moved != wall->course.moves) PetscCall(ReLCPNoteSceneChange(lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetBodyMotion - Makes the fixed bodies with ids from `first_id` to `last_id` move as one, or with NULL stops them

  Logically Collective

  Bodies that are not fixed ignore it. Where ranges overlap, the latest counts.

.seealso: `ReLCPSetWallMotion()`, `ReLCPSetMoveFixed()`
@*/
PetscErrorCode ReLCPSetBodyMotion(ReLCP lcp, PetscInt64 first_id, PetscInt64 last_id, const ReLCPMotion *motion)
{
  Convoy convoy = {.first = first_id, .last = last_id};
  int    kept = 0;

  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck(first_id <= last_id, ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE, "No id lies from %lld to %lld",
             (long long)first_id, (long long)last_id);
  PetscCall(CourseSet(ReLCPComm(lcp), &convoy.course, motion, lcp->statistics.time));
  List   *list = &lcp->dynamics.convoys;
  Convoy *all = list->items;

  for (int k = 0; k < list->count; k++)
    if (all[k].first < first_id || all[k].last > last_id) all[kept++] = all[k];
  list->count = kept;
  ListAppend(list, &convoy, sizeof(convoy));
  PetscCall(ListCheck(list));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetMoveFixed - Sets whether fixed bodies that have no other motion keep their own velocity and angular velocity

  Logically Collective

  Options Database Key:
. -relcp_move_fixed <bool> - the default is false: they stay at rest
@*/
PetscErrorCode ReLCPSetMoveFixed(ReLCP lcp, PetscBool move)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  lcp->dynamics.move_fixed = move;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPPlanMotions(ReLCP lcp, double dt)
{
  const double *period = lcp->bodies.box.period;
  Convoy       *convoys = lcp->dynamics.convoys.items;

  PetscFunctionBegin;
  for (int k = 0; k < lcp->dynamics.convoys.count; k++)
    PetscCall(CoursePlan(ReLCPComm(lcp), &convoys[k].course, lcp->statistics.time, dt));
  PetscCall(WallsPlan(ReLCPComm(lcp), &lcp->bodies.walls, lcp->statistics.time, dt));
  BoxPlan(&lcp->bodies.box, lcp->bodies.planar, dt, &lcp->bodies.walls);
  PetscCall(WallsCheckPeriods(ReLCPComm(lcp), &lcp->bodies.walls,
                              (double[3]){period[0], period[1], lcp->bodies.planar ? 0 : period[2]}));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPReadWallOptions(ReLCP lcp, Options o)
{
  const PetscInt old = WallOf(&lcp->bodies, -1)->material;
  const bool     loaded = lcp->walls_path || lcp->checkpoints.restart;
  PetscInt       material = old;

  PetscFunctionBegin;
  PetscCall(OptionInt(o, "-relcp_box_material", "Material of the box's walls", INT_MIN + 1, INT_MAX, &material));
  for (int w = 0; w < BOX_SIDES && material != old; w++) WallOf(&lcp->bodies, -1 - w)->material = (int)material;
  PetscCall(OptionBool(o, "-relcp_move_fixed", "Fixed bodies move at their own velocities", &lcp->dynamics.move_fixed));
  PetscCall(OptionString(o, "-relcp_walls", "Walls: a CSV table", &lcp->walls_path));
  if (lcp->walls_path && !loaded) PetscCall(ReLCPLoadWalls(lcp, lcp->walls_path));
  PetscFunctionReturn(PETSC_SUCCESS);
}
