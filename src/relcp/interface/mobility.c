/* The mobility in the public interface. */
#include <relcp/private/relcpimpl.h>

const char *const mobility_names[] = {"isotropic", "anisotropic", "rpy", NULL};

/*@
  ReLCPSetMobilityModel - Chooses how overdamped bodies respond to forces

  Logically Collective

  Options Database Key:
. -relcp_mobility <isotropic|anisotropic|rpy> - the default is isotropic

  A function from `ReLCPSetMobilityFunction()` or `ReLCPSetResistanceFunction()` takes its place. Each product with
  `RELCP_MOBILITY_RPY` takes a time that grows with the square of the number of spheres.

.seealso: `ReLCPSetDrag()`, `ReLCPSetViscosity()`
@*/
PetscErrorCode ReLCPSetMobilityModel(ReLCP lcp, ReLCPMobilityModel model)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck((unsigned)model <= RELCP_MOBILITY_RPY, ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE,
             "%d is not a ReLCPMobilityModel", (int)model);
  lcp->dynamics.model = model;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetMatrixFunction(ReLCP lcp, ReLCPMatrixFn *function, void *context, bool resists)
{
  Coupling *coupling = &lcp->dynamics.coupling;

  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCall(CouplingReset(coupling));
  coupling->function = function, coupling->context = context;
  coupling->resists = function && resists;
  /* The last step's operators were made of the Mat that has just gone. */
  if (lcp->reason > 0) lcp->reason = RELCP_CONVERGED_ITERATING;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetMobilityFunction - Sets a function that gives the Mat M, with velocities = M forces; or with NULL removes it

  Logically Collective

  The function is called on every rank at each attempt at a step. M may have any type, and needs only `MatMult()`. With
  `MatGetDiagonal()` the solver converges sooner. Fixed bodies, and the motions out of the plane in planar mode, neither
  feel nor pass on any force.

.seealso: `ReLCPSetResistanceFunction()`, `ReLCPSetMobilityModel()`
@*/
PetscErrorCode ReLCPSetMobilityFunction(ReLCP lcp, ReLCPMatrixFn *mobility, void *context)
{
  return SetMatrixFunction(lcp, mobility, context, false);
}

/*@
  ReLCPSetResistanceFunction - Sets a function that gives the Mat R, with forces = R velocities; or with NULL removes it

  Logically Collective

  It is as `ReLCPSetMobilityFunction()`, but each product with the mobility is a solve of `ReLCPGetResistanceKSP()`. In
it, fixed bodies are at rest and exert their drag.
@*/
PetscErrorCode ReLCPSetResistanceFunction(ReLCP lcp, ReLCPMatrixFn *resistance, void *context)
{
  return SetMatrixFunction(lcp, resistance, context, true);
}

/*@
  ReLCPGetResistanceKSP - Gets the linear solver that applies the inverse of the resistance, borrowed

  Collective

  Its options have the prefix `-relcp_resistance_`. By default it is CG with Jacobi, to a relative residual of 1e-12. A
  solve that does not converge is an error.
@*/
PetscErrorCode ReLCPGetResistanceKSP(ReLCP lcp, KSP *ksp)
{
  const PetscObject object = (PetscObject)lcp;
  KSP              *own = &lcp->dynamics.coupling.ksp;
  PC                pc;

  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  if (!*own) {
    PetscCall(KSPCreate(ReLCPComm(lcp), own));
    PetscCall(KSPGetPC(*own, &pc));
    PetscCall(PetscObjectSetOptions((PetscObject)*own, object->options));
    PetscCall(PetscObjectSetOptions((PetscObject)pc, object->options));
    PetscCall(KSPSetOptionsPrefix(*own, object->prefix));
    PetscCall(KSPAppendOptionsPrefix(*own, "relcp_resistance_"));
    PetscCall(KSPSetType(*own, KSPCG));
    PetscCall(KSPSetTolerances(*own, 1e-12, 0, 1e8, 10000));
    PetscCall(KSPSetErrorIfNotConverged(*own, PETSC_TRUE));
  }
  *ksp = *own;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPUpdateCoupling(ReLCP lcp)
{
  Dynamics *dynamics = &lcp->dynamics;
  Coupling *coupling = &dynamics->coupling;

  PetscFunctionBegin;
  if (coupling->resists) PetscCall(ReLCPGetResistanceKSP(lcp, &(KSP){NULL}));
  if (coupling->function)
    PetscCall(coupling->function(lcp, lcp->statistics.time, lcp->bodies.swarm, &coupling->matrix, coupling->context));
  else PetscCall(RpyUpdate(&dynamics->fluid, &coupling->matrix));
  PetscCall(CouplingUpdate(coupling, &lcp->bodies, lcp->dt, dynamics->W, dynamics->mobility));
  PetscFunctionReturn(PETSC_SUCCESS);
}
