/* Rolling and twisting friction, cohesion, and the coefficients of pairs of materials. */
#include "io/formats/tables.h"
#include "relcp/interface/access.h"
#include "restitution/restitution.h"

/*@
  ReLCPSetRollingFriction - Sets the coefficient of rolling friction

  Logically Collective

  Input Parameters:
+ lcp         - the contact solver
- coefficient - the most torque across the normal, over R times the normal force

  Options Database Key:
. -relcp_rolling_friction <coefficient> - the default is 0

  Level: intermediate

  Note:
  1/R is the sum of 1/r over both bodies, where r is the radius of the sphere of a body's volume, and infinite for a
  wall. It needs the friction model `RELCP_FRICTION_CONE`, and the Tao type `TAOPGS` or `TAOAPGD`.

.seealso: `ReLCPGetRollingFriction()`, `ReLCPSetPairCoefficient()`
@*/
PetscErrorCode ReLCPSetRollingFriction(ReLCP lcp, PetscReal coefficient)
{
  return SetReals(lcp, "-relcp_rolling_friction", &coefficient);
}

/*@
  ReLCPGetRollingFriction - Gets the coefficient of rolling friction

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. coefficient - its value

  Level: intermediate

.seealso: `ReLCPSetRollingFriction()`
@*/
PetscErrorCode ReLCPGetRollingFriction(ReLCP lcp, PetscReal *coefficient)
{
  return GetSetting(lcp, "-relcp_rolling_friction", coefficient);
}

/*@
  ReLCPSetTwistingFriction - Sets the coefficient of twisting friction

  Logically Collective

  Input Parameters:
+ lcp         - the contact solver
- coefficient - the most torque about the normal, over R times the normal force

  Options Database Key:
. -relcp_twisting_friction <coefficient> - the default is 0

  Level: intermediate

  Note:
  R and the needs are those of `ReLCPSetRollingFriction()`.

.seealso: `ReLCPGetTwistingFriction()`, `ReLCPSetPairCoefficient()`
@*/
PetscErrorCode ReLCPSetTwistingFriction(ReLCP lcp, PetscReal coefficient)
{
  return SetReals(lcp, "-relcp_twisting_friction", &coefficient);
}

/*@
  ReLCPGetTwistingFriction - Gets the coefficient of twisting friction

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. coefficient - its value

  Level: intermediate

.seealso: `ReLCPSetTwistingFriction()`
@*/
PetscErrorCode ReLCPGetTwistingFriction(ReLCP lcp, PetscReal *coefficient)
{
  return GetSetting(lcp, "-relcp_twisting_friction", coefficient);
}

/*@
  ReLCPSetCohesion - Sets the force with which a touching pair can pull

  Logically Collective

  Input Parameters:
+ lcp   - the contact solver
- force - the pull-off force of two bodies, or of a body and a wall

  Options Database Key:
. -relcp_cohesion <force> - the default is 0

  Level: intermediate

  Note:
  The limits of friction follow the normal force plus this one.

.seealso: `ReLCPGetCohesion()`, `ReLCPSetPairCoefficient()`
@*/
PetscErrorCode ReLCPSetCohesion(ReLCP lcp, PetscReal force)
{
  return SetReals(lcp, "-relcp_cohesion", &force);
}

/*@
  ReLCPGetCohesion - Gets the force with which a touching pair can pull

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. force - its value

  Level: intermediate

.seealso: `ReLCPSetCohesion()`
@*/
PetscErrorCode ReLCPGetCohesion(ReLCP lcp, PetscReal *force)
{
  return GetSetting(lcp, "-relcp_cohesion", force);
}

/*@
  ReLCPSetCohesionRange - Sets the gap up to which a cohesive pair pulls

  Logically Collective

  Input Parameters:
+ lcp   - the contact solver
- range - a length; below the overlap tolerance it counts as that

  Options Database Key:
. -relcp_cohesion_range <range> - the default is 0

  Level: intermediate

  Note:
  Within the range the pull is constant, so it takes the force times the range to part a pair.

.seealso: `ReLCPGetCohesionRange()`, `ReLCPSetPairCoefficient()`
@*/
PetscErrorCode ReLCPSetCohesionRange(ReLCP lcp, PetscReal range)
{
  return SetReals(lcp, "-relcp_cohesion_range", &range);
}

/*@
  ReLCPGetCohesionRange - Gets the gap up to which a cohesive pair pulls

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. range - its value

  Level: intermediate

.seealso: `ReLCPSetCohesionRange()`
@*/
PetscErrorCode ReLCPGetCohesionRange(ReLCP lcp, PetscReal *range)
{
  return GetSetting(lcp, "-relcp_cohesion_range", range);
}

/*@
  ReLCPLoadMaterials - Sets coefficients between pairs of materials from a table

  Collective

  Input Parameters:
+ lcp  - the contact solver
- path - a CSV table, which rank 0 reads

  Options Database Key:
. -relcp_materials <file> - the same, when the options are read

  Level: intermediate

  Note:
  Each cell that is not empty acts as a call of `ReLCPSetPairCoefficient()`.

.seealso: `ReLCPSetPairCoefficient()`
@*/
PetscErrorCode ReLCPLoadMaterials(ReLCP lcp, const char path[])
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(path);
  PetscCall(MaterialsLoad(ReLCPComm(lcp), path, &lcp->contacts->materials));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckCoefficient(ReLCP lcp, ReLCPCoefficient which)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  PetscCheck((unsigned)which < COEFFICIENTS, ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE, "%d is not a ReLCPCoefficient",
             (int)which);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetPairCoefficient - Sets one coefficient between two materials, in either order

  Logically Collective

  Input Parameters:
+ lcp      - the contact solver
. material - one material
. other    - the other
. which    - the coefficient
- value    - 0 or more, and at most 1 for a restitution

  Level: intermediate

  Note:
  The pair's other coefficients stay those of the whole scene.

.seealso: `ReLCPGetPairCoefficient()`, `ReLCPLoadMaterials()`, `ReLCPSetPairFriction()`
@*/
PetscErrorCode ReLCPSetPairCoefficient(ReLCP lcp, PetscInt material, PetscInt other, ReLCPCoefficient which,
                                       PetscReal value)
{
  PetscFunctionBegin;
  PetscCall(CheckCoefficient(lcp, which));
  PetscCall(MaterialsSet(ReLCPComm(lcp), "ReLCPSetPairCoefficient()", &lcp->contacts->materials, (int)material,
                         (int)other, which, value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetPairCoefficient - Gets a coefficient that applies between two materials

  Not Collective

  Input Parameters:
+ lcp      - the contact solver
. material - one material
. other    - the other
- which    - the coefficient

  Output Parameter:
. value - their own, or else that of the whole scene

  Level: intermediate

.seealso: `ReLCPSetPairCoefficient()`
@*/
PetscErrorCode ReLCPGetPairCoefficient(ReLCP lcp, PetscInt material, PetscInt other, ReLCPCoefficient which,
                                       PetscReal *value)
{
  PetscFunctionBegin;
  PetscCall(CheckCoefficient(lcp, which));
  CheckNotNull(value);
  const Materials *materials = &lcp->contacts->materials;

  *value = which == RELCP_COEFFICIENT_RESTITUTION
               ? MaterialsRestitution(materials, (int)material, (int)other, lcp->restitution->impact->restitution)
               : MaterialsFind(materials, (int)material, (int)other).of[which];
  PetscFunctionReturn(PETSC_SUCCESS);
}
