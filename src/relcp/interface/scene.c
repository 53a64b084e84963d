/* The box, the law of motion and the forces. */
#include <relcp/private/relcpimpl.h>

static PetscErrorCode CheckNotSetUp(ReLCP lcp, const char *what)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck(!lcp->set_up, ReLCPComm(lcp), PETSC_ERR_ORDER, "%s cannot change after ReLCPSetUp()", what);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetPositive(ReLCP lcp, const char *what, double value, double *setting)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck(value > 0 && isfinite(value), ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE,
             "The %s must be positive and finite, not %.7g", what, value);
  *setting = value;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetBox - Sets the bounds x0, x1, y0, y1, z0, z1, and what happens at them along each axis

  Logically Collective

  Options Database Keys:
+ -relcp_box <x0,x1,y0,y1,z0,z1> - the bounds
- -relcp_boundary <B,B,B>        - each none, wall or periodic
@*/
PetscErrorCode ReLCPSetBox(ReLCP lcp, const PetscReal bounds[6], const ReLCPBoundary boundary[3])
{
  PetscFunctionBegin;
  PetscCall(CheckNotSetUp(lcp, "The box"));
  PetscCall(BoxSet(ReLCPComm(lcp), &lcp->bodies.box, bounds, boundary));
  PetscCall(BoxPlaceWalls(&lcp->bodies.box, &lcp->bodies.walls));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetPlanar - Sets whether bodies move only along x and y, and turn only about z

  Logically Collective

  Options Database Key:
. -relcp_planar <bool> - the default is false
@*/
PetscErrorCode ReLCPSetPlanar(ReLCP lcp, PetscBool planar)
{
  PetscFunctionBegin;
  PetscCall(CheckNotSetUp(lcp, "The planar mode"));
  lcp->bodies.planar = planar;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetDynamics - Sets the law of motion

  Logically Collective

  Options Database Key:
. -relcp_dynamics <overdamped|inertial> - the default is overdamped
@*/
PetscErrorCode ReLCPSetDynamics(ReLCP lcp, ReLCPDynamics dynamics)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck((unsigned)dynamics <= RELCP_INERTIAL, ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE,
             "%d is not a ReLCPDynamics", (int)dynamics);
  lcp->dynamics.law = dynamics;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetDrag - Sets the overdamped drag per unit length

  Logically Collective

  Options Database Key:
. -relcp_drag <drag> - the default is 1

  A body whose longest extent is l moves at force / (drag l), and turns at 12 torque / (drag l^3).
@*/
PetscErrorCode ReLCPSetDrag(ReLCP lcp, PetscReal drag)
{
  return SetPositive(lcp, "drag", drag, &lcp->dynamics.drag);
}

/*@
  ReLCPSetDensity - Sets the density of bodies that have no mass of their own

  Logically Collective

  Options Database Key:
. -relcp_density <density> - the default is 1

  A body gets its mass at the set-up or the first step after it is added, and keeps it.
@*/
PetscErrorCode ReLCPSetDensity(ReLCP lcp, PetscReal density)
{
  return SetPositive(lcp, "density", density, &lcp->dynamics.density);
}

/*@
  ReLCPSetGravity - Adds the force mass times gravity to each body, under either law of motion

  Logically Collective

  Options Database Key:
. -relcp_gravity <gx,gy,gz> - the default is none
@*/
PetscErrorCode ReLCPSetGravity(ReLCP lcp, const PetscReal gravity[3])
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck(isfinite(Norm(gravity)), ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE, "Gravity cannot be %.7g, %.7g, %.7g",
             gravity[0], gravity[1], gravity[2]);
  Copy(gravity, lcp->dynamics.gravity);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetRadialForce - Adds the force strength * x (r - sin r) / r^2, with r = norm(x), to each body

  Logically Collective

  Options Database Key:
. -relcp_radial_force <strength> - -1 compacts and +1 stretches; the default is 0
@*/
PetscErrorCode ReLCPSetRadialForce(ReLCP lcp, PetscReal strength)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck(isfinite(strength), ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE, "The radial force cannot be %.7g", strength);
  lcp->dynamics.radial_force = strength;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPAddForce - Adds a function that computes forces and torques

  Logically Collective

  It is called on every rank at the start of each attempt at a step, so possibly several times for one time. It may
  read the swarm's fields, and must restore them.
@*/
PetscErrorCode ReLCPAddForce(ReLCP lcp, ReLCPForceFn *force, void *context)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck(force, ReLCPComm(lcp), PETSC_ERR_ARG_NULL, "The force function is NULL");
  ListAppend(&lcp->forces, &(Force){force, context}, sizeof(Force));
  PetscCall(ListCheck(&lcp->forces));
  PetscFunctionReturn(PETSC_SUCCESS);
}
