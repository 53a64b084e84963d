/* The mobility of overdamped bodies. */
#include "dynamics/dynamics.h"
#include "relcp/interface/access.h"

/*@
  ReLCPSetMobilityModel - Chooses how overdamped bodies respond to forces

  Logically Collective

  Input Parameters:
+ lcp   - the contact solver
- model - the model

  Options Database Key:
. -relcp_mobility <isotropic|anisotropic|rpy> - the default is isotropic

  Level: intermediate

  Note:
  A function from `ReLCPSetMobilityFunction()` or `ReLCPSetResistanceFunction()` takes its place. Each product with
  `RELCP_MOBILITY_RPY` takes a time that grows with the square of the number of spheres.

.seealso: `ReLCPGetMobilityModel()`, `ReLCPSetDrag()`, `ReLCPSetViscosity()`
@*/
PetscErrorCode ReLCPSetMobilityModel(ReLCP lcp, ReLCPMobilityModel model)
{
  return SetInteger(lcp, "-relcp_mobility", model);
}

/*@
  ReLCPGetMobilityModel - Gets the built-in mobility that has been chosen

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. model - the model

  Level: intermediate

.seealso: `ReLCPSetMobilityModel()`
@*/
PetscErrorCode ReLCPGetMobilityModel(ReLCP lcp, ReLCPMobilityModel *model)
{
  return GetSetting(lcp, "-relcp_mobility", model);
}

/*@
  ReLCPSetViscosity - Sets the viscosity of `RELCP_MOBILITY_ANISOTROPIC` and `RELCP_MOBILITY_RPY`

  Logically Collective

  Input Parameters:
+ lcp       - the contact solver
- viscosity - the dynamic viscosity

  Options Database Key:
. -relcp_viscosity <viscosity> - the default is 1

  Level: intermediate

.seealso: `ReLCPGetViscosity()`
@*/
PetscErrorCode ReLCPSetViscosity(ReLCP lcp, PetscReal viscosity)
{
  return SetReals(lcp, "-relcp_viscosity", &viscosity);
}

/*@
  ReLCPGetViscosity - Gets the viscosity

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. viscosity - the dynamic viscosity

  Level: intermediate

.seealso: `ReLCPSetViscosity()`
@*/
PetscErrorCode ReLCPGetViscosity(ReLCP lcp, PetscReal *viscosity)
{
  return GetSetting(lcp, "-relcp_viscosity", viscosity);
}

static PetscErrorCode SetMatrixFunction(ReLCP lcp, ReLCPMatrixFn *function, void *context, bool resists)
{

  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CoupledMobility *coupled = &lcp->mobility->coupled;

  PetscCall(CoupledMobilityReset(coupled));
  coupled->function = function, coupled->context = context;
  coupled->resists = function && resists;
  /* The last step's operators were made of the Mat that has just gone. */
  if (lcp->reason > 0) lcp->reason = RELCP_CONVERGED_ITERATING;
  PetscCall(CallbacksReleaseUnused(lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetMobilityFunction - Sets a function that gives the Mat M, with velocities = M forces; or with NULL removes it

  Logically Collective

  Input Parameters:
+ lcp      - the contact solver
. mobility - the function, or NULL
- context  - passed to the function; may be NULL

  Level: advanced

  Note:
  The function is called on every rank at each attempt at a step. M may have any type, and needs only `MatMult()`. With
  `MatGetDiagonal()` the solver converges sooner. Fixed bodies, and the motions out of the plane in planar mode, neither
  feel nor pass on any force.

.seealso: `ReLCPGetMobilityFunction()`, `ReLCPSetResistanceFunction()`, `ReLCPSetMobilityModel()`
@*/
PetscErrorCode ReLCPSetMobilityFunction(ReLCP lcp, ReLCPMatrixFn *mobility, void *context)
{
  return SetMatrixFunction(lcp, mobility, context, false);
}

/*@
  ReLCPGetMobilityFunction - Gets the application's function for the mobility

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameters:
+ mobility - optional: the function, or NULL
- context  - optional: its context

  Level: advanced

.seealso: `ReLCPSetMobilityFunction()`
@*/
PetscErrorCode ReLCPGetMobilityFunction(ReLCP lcp, ReLCPMatrixFn **mobility, void **context)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  const CoupledMobility *coupled = &lcp->mobility->coupled;

  if (mobility) *mobility = coupled->resists ? NULL : coupled->function;
  if (context) *context = coupled->resists ? NULL : coupled->context;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetResistanceFunction - Sets a function that gives the Mat R, with forces = R velocities; or with NULL removes it

  Logically Collective

  Input Parameters:
+ lcp        - the contact solver
. resistance - the function, or NULL
- context    - passed to the function; may be NULL

  Level: advanced

  Note:
  It is as `ReLCPSetMobilityFunction()`, but each product with the mobility is a solve of `ReLCPGetResistanceKSP()`. In
  it, fixed bodies are at rest and exert their drag.

.seealso: `ReLCPGetResistanceFunction()`
@*/
PetscErrorCode ReLCPSetResistanceFunction(ReLCP lcp, ReLCPMatrixFn *resistance, void *context)
{
  return SetMatrixFunction(lcp, resistance, context, true);
}

/*@
  ReLCPGetResistanceFunction - Gets the application's function for the resistance

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameters:
+ resistance - optional: the function, or NULL
- context    - optional: its context

  Level: advanced

.seealso: `ReLCPSetResistanceFunction()`
@*/
PetscErrorCode ReLCPGetResistanceFunction(ReLCP lcp, ReLCPMatrixFn **resistance, void **context)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  const CoupledMobility *coupled = &lcp->mobility->coupled;

  if (resistance) *resistance = coupled->resists ? coupled->function : NULL;
  if (context) *context = coupled->resists ? coupled->context : NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetResistanceKSP - Gets the linear solver that applies the inverse of the resistance, borrowed

  Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. ksp - the linear solver

  Level: advanced

  Note:
  Its options have the prefix `-relcp_resistance_`. By default it is CG with Jacobi, to a relative residual of 1e-12. A
  solve that does not converge is an error.

.seealso: `ReLCPSetResistanceFunction()`
@*/
PetscErrorCode ReLCPGetResistanceKSP(ReLCP lcp, KSP *ksp)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(ksp);
  PetscCall(MobilityGetKSP(lcp, ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}
