/* The prescribed motions of fixed bodies. */
#include "dynamics/dynamics.h"
#include "io/formats/tables.h"
#include "relcp/interface/access.h"

/*@
  ReLCPSetBodyMotion - Makes the fixed bodies with ids from `first_id` to `last_id` move as one, or with NULL stops them

  Logically Collective

  Input Parameters:
+ lcp      - the contact solver
. first_id - the lowest id
. last_id  - the highest id
- motion   - the motion, or NULL

  Level: intermediate

  Note:
  Bodies that are not fixed ignore it. Where ranges overlap, the latest counts.

.seealso: `ReLCPGetBodyMotion()`, `ReLCPSetWallMotion()`, `ReLCPSetMoveFixed()`
@*/
PetscErrorCode ReLCPSetBodyMotion(ReLCP lcp, PetscInt64 first_id, PetscInt64 last_id, const ReLCPMotion *motion)
{
  KinematicGroup group = {.first = first_id, .last = last_id};
  int            kept = 0;

  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  PetscCheck(first_id <= last_id, ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE, "No id lies from %lld to %lld",
             (long long)first_id, (long long)last_id);
  PetscCall(PrescribedMotionSet(ReLCPComm(lcp), &group.prescribed, motion, lcp->statistics.time));
  Dynamics *dynamics = lcp->dynamics;

  ListForEach(old, &dynamics->kinematic_groups)
    if (old->first < first_id || old->last > last_id) dynamics->kinematic_groups.items[kept++] = *old;
  dynamics->kinematic_groups.count = kept;
  ListPush(&dynamics->kinematic_groups, &group);
  PetscCall(ListCheck(&dynamics->kinematic_groups.untyped));
  PetscCall(CallbacksReleaseUnused(lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetBodyMotion - Gets the prescribed motion that applies to a fixed body

  Not Collective

  Input Parameters:
+ lcp - the contact solver
- id  - the body's id

  Output Parameter:
. motion - the motion as it was set; zeros if there is none

  Level: intermediate

.seealso: `ReLCPSetBodyMotion()`
@*/
PetscErrorCode ReLCPGetBodyMotion(ReLCP lcp, PetscInt64 id, ReLCPMotion *motion)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(motion);
  const KinematicGroup *group = DynamicsFindGroup(lcp->dynamics, id);

  *motion = group ? group->prescribed.law : (ReLCPMotion){0};
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetMoveFixed - Sets whether fixed bodies that have no other motion keep their own velocity and angular velocity

  Logically Collective

  Input Parameters:
+ lcp  - the contact solver
- move - whether fixed bodies move at their own velocities

  Options Database Key:
. -relcp_move_fixed <bool> - the default is false: they stay at rest

  Level: intermediate

.seealso: `ReLCPGetMoveFixed()`
@*/
PetscErrorCode ReLCPSetMoveFixed(ReLCP lcp, PetscBool move)
{
  return SetInteger(lcp, "-relcp_move_fixed", move);
}

/*@
  ReLCPGetMoveFixed - Gets whether fixed bodies keep their own velocities

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. move - whether fixed bodies move at their own velocities

  Level: intermediate

.seealso: `ReLCPSetMoveFixed()`
@*/
PetscErrorCode ReLCPGetMoveFixed(ReLCP lcp, PetscBool *move)
{
  return GetSetting(lcp, "-relcp_move_fixed", move);
}

/*@
  ReLCPLoadBodyMotions - Prescribes the motions of ranges of fixed bodies from a table

  Collective

  Input Parameters:
+ lcp  - the contact solver
- path - a CSV table, which rank 0 reads

  Options Database Key:
. -relcp_body_motions <file> - the same, when the options are read

  Level: intermediate

  Note:
  Each row acts as a call of `ReLCPSetBodyMotion()`.

.seealso: `ReLCPSetBodyMotion()`
@*/
PetscErrorCode ReLCPLoadBodyMotions(ReLCP lcp, const char path[])
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(path);
  PetscCall(BodyMotionsLoad(ReLCPComm(lcp), path, lcp->statistics.time, lcp->dynamics));
  PetscFunctionReturn(PETSC_SUCCESS);
}
