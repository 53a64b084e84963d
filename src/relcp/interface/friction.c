/* Friction. */
#include "contact/contacts.h"
#include "relcp/interface/access.h"

/*@
  ReLCPSetFriction - Sets Coulomb's coefficient for all pairs of materials that have none of their own

  Logically Collective

  Input Parameters:
+ lcp         - the contact solver
- coefficient - Coulomb's coefficient

  Options Database Key:
. -relcp_friction <mu> - the default is 0

  Level: beginner

.seealso: `ReLCPGetFriction()`, `ReLCPSetPairFriction()`, `ReLCPSetFrictionModel()`
@*/
PetscErrorCode ReLCPSetFriction(ReLCP lcp, PetscReal coefficient)
{
  return SetReals(lcp, "-relcp_friction", &coefficient);
}

/*@
  ReLCPGetFriction - Gets Coulomb's coefficient for pairs of materials that have none of their own

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. coefficient - Coulomb's coefficient

  Level: beginner

.seealso: `ReLCPSetFriction()`
@*/
PetscErrorCode ReLCPGetFriction(ReLCP lcp, PetscReal *coefficient)
{
  return GetSetting(lcp, "-relcp_friction", coefficient);
}

/*@
  ReLCPSetPairFriction - Sets the coefficient between two materials, in either order

  Logically Collective

  Input Parameters:
+ lcp         - the contact solver
. material    - one material
. other       - the other
- coefficient - Coulomb's coefficient

  Options Database Key:
. -relcp_friction_pairs <material,material,mu,...> - any number of such triples

  Level: intermediate

  Note:
  Bodies and walls have the material 0 unless they are given another.

.seealso: `ReLCPGetPairFriction()`
@*/
PetscErrorCode ReLCPSetPairFriction(ReLCP lcp, PetscInt material, PetscInt other, PetscReal coefficient)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  PetscCall(MaterialsSet(ReLCPComm(lcp), "-relcp_friction_pairs", &lcp->contacts->materials, (int)material, (int)other,
                         RELCP_COEFFICIENT_FRICTION, coefficient));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetPairFriction - Gets the coefficient that applies between two materials

  Not Collective

  Input Parameters:
+ lcp      - the contact solver
. material - one material
- other    - the other

  Output Parameter:
. coefficient - their own coefficient, or else that of `ReLCPSetFriction()`

  Level: intermediate

.seealso: `ReLCPSetPairFriction()`
@*/
PetscErrorCode ReLCPGetPairFriction(ReLCP lcp, PetscInt material, PetscInt other, PetscReal *coefficient)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(coefficient);
  *coefficient = MaterialsFind(&lcp->contacts->materials, (int)material, (int)other).friction;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetFrictionModel - Chooses the rows that stand for the friction cone

  Logically Collective

  Input Parameters:
+ lcp   - the contact solver
- model - the model of the cone

  Options Database Key:
. -relcp_friction_model <cone|polyhedral|recursive> - the default is cone, or recursive under a Tao type without cones

  Level: intermediate

.seealso: `ReLCPGetFrictionModel()`
@*/
PetscErrorCode ReLCPSetFrictionModel(ReLCP lcp, ReLCPFrictionModel model)
{
  return SetInteger(lcp, "-relcp_friction_model", model);
}

/*@
  ReLCPGetFrictionModel - Gets the model of the friction cone, which is `RELCP_FRICTION_DEFAULT` until one is chosen

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. model - the model of the cone

  Level: intermediate

.seealso: `ReLCPSetFrictionModel()`
@*/
PetscErrorCode ReLCPGetFrictionModel(ReLCP lcp, ReLCPFrictionModel *model)
{
  return GetSetting(lcp, "-relcp_friction_model", model);
}

/*@
  ReLCPSetFrictionDirections - Sets the number of directions of `RELCP_FRICTION_POLYHEDRAL`

  Logically Collective

  Input Parameters:
+ lcp        - the contact solver
- directions - the number of directions

  Options Database Key:
. -relcp_friction_directions <n> - from 3 to 256; the default is 8

  Level: intermediate

.seealso: `ReLCPGetFrictionDirections()`
@*/
PetscErrorCode ReLCPSetFrictionDirections(ReLCP lcp, PetscInt directions)
{
  return SetInteger(lcp, "-relcp_friction_directions", directions);
}

/*@
  ReLCPGetFrictionDirections - Gets the number of directions of `RELCP_FRICTION_POLYHEDRAL`

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. directions - the number of directions

  Level: intermediate

.seealso: `ReLCPSetFrictionDirections()`
@*/
PetscErrorCode ReLCPGetFrictionDirections(ReLCP lcp, PetscInt *directions)
{
  return GetSetting(lcp, "-relcp_friction_directions", directions);
}

/*@
  ReLCPSetFrictionTolerance - Sets the error in Coulomb's law at which a solve may end

  Logically Collective

  Input Parameters:
+ lcp - the contact solver
- tol - the error relative to the normal forces, below 1; or 0 to solve the law as accurately as the gaps

  Options Database Key:
. -relcp_friction_tol <tol> - the default is 1e-3

  Level: intermediate

  Notes:
  A contact's error is the change of its friction that would satisfy the law if all other forces stayed. The tolerance
  applies to the root mean square of these over that of the normal forces, with each force measured by how far it moves
  its own contact. It has no effect on the bound on overlaps.

  A solve also ends with a larger error if its iteration cycles, or if the error amounts to less than the overlap
  tolerance. The member `friction_error` of `ReLCPStatistics` has the error that remains.

  A small problem is solved as accurately as its gaps if that takes little work. Without the warm start, the tolerance
  counts as 0.

.seealso: `ReLCPGetFrictionTolerance()`, `ReLCPSetFriction()`, `ReLCPSetOverlapTolerance()`, `ReLCPGetStatistics()`
@*/
PetscErrorCode ReLCPSetFrictionTolerance(ReLCP lcp, PetscReal tol)
{
  return SetReals(lcp, "-relcp_friction_tol", &tol);
}

/*@
  ReLCPGetFrictionTolerance - Gets the error in Coulomb's law at which a solve may end

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. tol - the error relative to the normal forces

  Level: intermediate

.seealso: `ReLCPSetFrictionTolerance()`
@*/
PetscErrorCode ReLCPGetFrictionTolerance(ReLCP lcp, PetscReal *tol)
{
  return GetSetting(lcp, "-relcp_friction_tol", tol);
}

/*@
  ReLCPSetFrictionRelaxed - Sets whether to solve the convex relaxation instead of Coulomb's law

  Logically Collective

  Input Parameters:
+ lcp     - the contact solver
- relaxed - whether the convex relaxation is solved

  Options Database Key:
. -relcp_friction_relaxed <bool> - the default is false

  Level: intermediate

  Note:
  In the relaxation, a sliding contact lifts off by the coefficient times the slip of one step.

.seealso: `ReLCPGetFrictionRelaxed()`
@*/
PetscErrorCode ReLCPSetFrictionRelaxed(ReLCP lcp, PetscBool relaxed)
{
  return SetInteger(lcp, "-relcp_friction_relaxed", relaxed);
}

/*@
  ReLCPGetFrictionRelaxed - Gets whether the convex relaxation is solved instead of Coulomb's law

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. relaxed - whether the convex relaxation is solved

  Level: intermediate

.seealso: `ReLCPSetFrictionRelaxed()`
@*/
PetscErrorCode ReLCPGetFrictionRelaxed(ReLCP lcp, PetscBool *relaxed)
{
  return GetSetting(lcp, "-relcp_friction_relaxed", relaxed);
}
