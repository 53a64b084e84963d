/* The law of motion and the forces. */
#include "dynamics/dynamics.h"
#include "relcp/interface/access.h"

/*@
  ReLCPSetSeed - Sets the seed of all random numbers

  Logically Collective

  Input Parameters:
+ lcp  - the contact solver
- seed - the seed

  Options Database Key:
. -relcp_seed <seed> - 0 or more; the default is 0

  Level: beginner

.seealso: `ReLCPGetSeed()`
@*/
PetscErrorCode ReLCPSetSeed(ReLCP lcp, PetscInt seed)
{
  return SetInteger(lcp, "-relcp_seed", seed);
}

/*@
  ReLCPGetSeed - Gets the seed of all random numbers

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. seed - the seed

  Level: beginner

.seealso: `ReLCPSetSeed()`
@*/
PetscErrorCode ReLCPGetSeed(ReLCP lcp, PetscInt *seed)
{
  return GetSetting(lcp, "-relcp_seed", seed);
}

/*@
  ReLCPSetDynamics - Sets the law of motion

  Logically Collective

  Input Parameters:
+ lcp      - the contact solver
- dynamics - `RELCP_OVERDAMPED` or `RELCP_INERTIAL`

  Options Database Key:
. -relcp_dynamics <overdamped|inertial> - the default is overdamped

  Level: beginner

.seealso: `ReLCPGetDynamics()`
@*/
PetscErrorCode ReLCPSetDynamics(ReLCP lcp, ReLCPDynamics dynamics)
{
  return SetInteger(lcp, "-relcp_dynamics", dynamics);
}

/*@
  ReLCPGetDynamics - Gets the law of motion

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. dynamics - `RELCP_OVERDAMPED` or `RELCP_INERTIAL`

  Level: beginner

.seealso: `ReLCPSetDynamics()`
@*/
PetscErrorCode ReLCPGetDynamics(ReLCP lcp, ReLCPDynamics *dynamics)
{
  return GetSetting(lcp, "-relcp_dynamics", dynamics);
}

/*@
  ReLCPSetDrag - Sets the overdamped drag per unit length

  Logically Collective

  Input Parameters:
+ lcp  - the contact solver
- drag - the drag per unit length

  Options Database Key:
. -relcp_drag <drag> - the default is 1

  Level: beginner

  Note:
  A body whose longest extent is l moves at force / (drag l), and turns at 12 torque / (drag l^3).

.seealso: `ReLCPGetDrag()`
@*/
PetscErrorCode ReLCPSetDrag(ReLCP lcp, PetscReal drag)
{
  return SetReals(lcp, "-relcp_drag", &drag);
}

/*@
  ReLCPGetDrag - Gets the overdamped drag per unit length

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. drag - the drag per unit length

  Level: beginner

.seealso: `ReLCPSetDrag()`
@*/
PetscErrorCode ReLCPGetDrag(ReLCP lcp, PetscReal *drag)
{
  return GetSetting(lcp, "-relcp_drag", drag);
}

/*@
  ReLCPSetDensity - Sets the density of bodies that have no mass of their own

  Logically Collective

  Input Parameters:
+ lcp     - the contact solver
- density - the mass per unit volume

  Options Database Key:
. -relcp_density <density> - the default is 1

  Level: beginner

  Note:
  A body gets its mass at the set-up or the first step after it is added, and keeps it.

.seealso: `ReLCPGetDensity()`
@*/
PetscErrorCode ReLCPSetDensity(ReLCP lcp, PetscReal density)
{
  return SetReals(lcp, "-relcp_density", &density);
}

/*@
  ReLCPGetDensity - Gets the density of bodies that have no mass of their own

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. density - the mass per unit volume

  Level: beginner

.seealso: `ReLCPSetDensity()`
@*/
PetscErrorCode ReLCPGetDensity(ReLCP lcp, PetscReal *density)
{
  return GetSetting(lcp, "-relcp_density", density);
}

/*@
  ReLCPSetGravity - Adds the force mass times gravity to each body, under either law of motion

  Logically Collective

  Input Parameters:
+ lcp     - the contact solver
- gravity - the acceleration

  Options Database Key:
. -relcp_gravity <gx,gy,gz> - the default is none

  Level: beginner

.seealso: `ReLCPGetGravity()`
@*/
PetscErrorCode ReLCPSetGravity(ReLCP lcp, const PetscReal gravity[3])
{
  return SetReals(lcp, "-relcp_gravity", gravity);
}

/*@
  ReLCPGetGravity - Gets the acceleration of gravity

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. gravity - the acceleration

  Level: beginner

.seealso: `ReLCPSetGravity()`
@*/
PetscErrorCode ReLCPGetGravity(ReLCP lcp, PetscReal gravity[3])
{
  return GetSetting(lcp, "-relcp_gravity", gravity);
}

/*@
  ReLCPSetRadialForce - Adds the force strength * x (r - sin r) / r^2, with r = norm(x), to each body

  Logically Collective

  Input Parameters:
+ lcp      - the contact solver
- strength - the strength

  Options Database Key:
. -relcp_radial_force <strength> - -1 compacts and +1 stretches; the default is 0

  Level: intermediate

.seealso: `ReLCPGetRadialForce()`
@*/
PetscErrorCode ReLCPSetRadialForce(ReLCP lcp, PetscReal strength)
{
  return SetReals(lcp, "-relcp_radial_force", &strength);
}

/*@
  ReLCPGetRadialForce - Gets the strength of the radial force

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. strength - the strength

  Level: intermediate

.seealso: `ReLCPSetRadialForce()`
@*/
PetscErrorCode ReLCPGetRadialForce(ReLCP lcp, PetscReal *strength)
{
  return GetSetting(lcp, "-relcp_radial_force", strength);
}

/*@
  ReLCPAddForce - Adds a function that computes forces and torques

  Logically Collective

  Input Parameters:
+ lcp     - the contact solver
. force   - the function
- context - passed to the function; may be NULL

  Level: intermediate

  Note:
  It is called on every rank at the start of each attempt at a step, so possibly several times for one time. It may read
  the swarm's fields, and must restore them.

.seealso: `ReLCPGetForceFunction()`, `ReLCPSetContextDestroy()`
@*/
PetscErrorCode ReLCPAddForce(ReLCP lcp, ReLCPForceFn *force, void *context)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  PetscCheck(force, ReLCPComm(lcp), PETSC_ERR_ARG_NULL, "The force function is NULL");
  ListPush(&lcp->dynamics->force_functions, &(ForceFunction){force, context});
  PetscCall(ListCheck(&lcp->dynamics->force_functions.untyped));
  PetscCall(CallbacksReleaseUnused(lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetForceFunction - Gets one of the functions of `ReLCPAddForce()`

  Not Collective

  Input Parameters:
+ lcp   - the contact solver
- index - from 0, in the order in which they were added

  Output Parameters:
+ function - optional: the function, or NULL if there are no more
- context  - optional: its context

  Level: advanced

.seealso: `ReLCPAddForce()`
@*/
PetscErrorCode ReLCPGetForceFunction(ReLCP lcp, PetscInt index, ReLCPForceFn **function, void **context)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  PetscCheck(index >= 0, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE, "The index %" PetscInt_FMT " is negative", index);
  const ForceFunction found =
      index < lcp->dynamics->force_functions.count ? lcp->dynamics->force_functions.items[index] : (ForceFunction){0};

  if (function) *function = found.function;
  if (context) *context = found.context;
  PetscFunctionReturn(PETSC_SUCCESS);
}
