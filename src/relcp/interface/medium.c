/* The fluid, swimming and noise in the public interface. */
#include <relcp/private/relcpimpl.h>

/*@
  ReLCPSetViscosity - Sets the viscosity of `RELCP_MOBILITY_ANISOTROPIC` and `RELCP_MOBILITY_RPY`

  Logically Collective

  Options Database Key:
. -relcp_viscosity <viscosity> - the default is 1
@*/
PetscErrorCode ReLCPSetViscosity(ReLCP lcp, PetscReal viscosity)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck(viscosity > 0 && isfinite(viscosity), ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE,
             "The viscosity must be positive and finite, not %.7g", viscosity);
  lcp->dynamics.fluid.viscosity = viscosity;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetThermalEnergy - Gives overdamped bodies the Brownian motion that goes with their mobility

  Logically Collective

  Options Database Key:
. -relcp_kt <kT> - the default is 0

  The noise depends on the seed, the body's id and the number of the step alone.

.seealso: `ReLCPSetSeed()`
@*/
PetscErrorCode ReLCPSetThermalEnergy(ReLCP lcp, PetscReal kT)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck(kT >= 0 && isfinite(kT), ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE,
             "kT must be finite and 0 or more, not %.7g", kT);
  lcp->dynamics.medium.kT = kT;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetPropulsion - Makes each overdamped body swim along its own z axis

  Logically Collective

  Options Database Key:
. -relcp_propulsion <speed> - that of a body that nothing holds back; the default is 0

  For speeds that differ from body to body, use `ReLCPAddForce()`.
@*/
PetscErrorCode ReLCPSetPropulsion(ReLCP lcp, PetscReal speed)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck(isfinite(speed), ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE, "A body cannot swim at the speed %.7g", speed);
  lcp->dynamics.medium.propulsion = speed;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetLinearFlow - Makes the fluid flow at velocity + gradient x, which carries and turns overdamped bodies

  Logically Collective

  Options Database Keys:
+ -relcp_flow_velocity <ux,uy,uz>  - the default is 0
- -relcp_flow_gradient <9 numbers> - row by row; the default is 0

  Either may be NULL, for zeros. The flow cannot vary along a periodic axis, but that of `ReLCPSetShearRate()` can.
@*/
PetscErrorCode ReLCPSetLinearFlow(ReLCP lcp, const PetscReal velocity[3], const PetscReal gradient[9])
{
  Medium *medium = &lcp->dynamics.medium;

  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  for (int e = 0; e < 9; e++)
    PetscCheck(isfinite((velocity ? velocity[e / 3] : 0) + (gradient ? gradient[e] : 0)), ReLCPComm(lcp),
               PETSC_ERR_ARG_OUTOFRANGE, "The flow along %c is not finite", "xyz"[e / 3]);
  for (int e = 0; e < 9; e++)
    medium->velocity[e / 3] = velocity ? velocity[e / 3] : 0, medium->gradient[e] = gradient ? gradient[e] : 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetFlowFunction - Adds any flow of the fluid to the linear one, or with NULL removes it

  Logically Collective

  The function is called for the centre of each of this rank's bodies, at the start of each attempt at a step.
@*/
PetscErrorCode ReLCPSetFlowFunction(ReLCP lcp, ReLCPFlowFn *flow, void *context)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  lcp->dynamics.medium.flow = flow;
  lcp->dynamics.medium.flow_context = context;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPReadMediumOptions(ReLCP lcp, Options o)
{
  Dynamics *dynamics = &lcp->dynamics;
  Medium   *medium = &dynamics->medium;
  int       model = dynamics->model;

  PetscFunctionBegin;
  PetscCall(OptionChoices(o, "-relcp_mobility", "Response of overdamped bodies to forces", mobility_names, 1, &model));
  dynamics->model = (ReLCPMobilityModel)model;
  PetscCall(OptionReals(o, "-relcp_viscosity", "Viscosity of the mobilities anisotropic and rpy", 1, POSITIVE,
                        &dynamics->fluid.viscosity, NULL));
  PetscCall(OptionReals(o, "-relcp_kt", "Thermal energy of Brownian motion", 1, NOT_NEGATIVE, &medium->kT, NULL));
  PetscCall(OptionReals(o, "-relcp_propulsion", "Speed at which bodies swim along their z axes", 1, ANY_SIGN,
                        &medium->propulsion, NULL));
  PetscCall(OptionReals(o, "-relcp_flow_velocity", "Velocity of the fluid at the origin", 3, ANY_SIGN, medium->velocity,
                        NULL));
  PetscCall(OptionReals(o, "-relcp_flow_gradient", "Gradient of that velocity, row by row", 9, ANY_SIGN,
                        medium->gradient, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPCheckMedium(ReLCP lcp)
{
  const MPI_Comm  comm = ReLCPComm(lcp);
  const Dynamics *dynamics = &lcp->dynamics;
  const Medium   *medium = &dynamics->medium;
  const Box      *box = &lcp->bodies.box;
  const bool      own = dynamics->coupling.function, isotropic = dynamics->model == RELCP_MOBILITY_ISOTROPIC;
  const char     *in_fluid = own                       ? "An application's mobility or resistance"
                             : !isotropic              ? "-relcp_mobility"
                             : medium->kT > 0          ? "-relcp_kt"
                             : medium->propulsion != 0 ? "-relcp_propulsion"
                             : MediumHasLinearFlow(medium) || medium->flow
                                 ? "A flow (-relcp_flow_velocity, -relcp_flow_gradient)"
                                 : NULL;

  PetscFunctionBegin;
  PetscCheck(!in_fluid || dynamics->law == RELCP_OVERDAMPED, comm, PETSC_ERR_USER_INPUT,
             "%s needs -relcp_dynamics overdamped", in_fluid);
  PetscCheck(own || !isotropic || dynamics->fluid.viscosity == 1, comm, PETSC_ERR_USER_INPUT,
             "-relcp_viscosity: %.7g needs -relcp_mobility anisotropic or rpy; the isotropic one has -relcp_drag",
             dynamics->fluid.viscosity);
  PetscCheck(own || isotropic || dynamics->drag == 1, comm, PETSC_ERR_USER_INPUT,
             "-relcp_drag: %.7g needs -relcp_mobility isotropic; the others have -relcp_viscosity", dynamics->drag);
  PetscCheck(medium->kT == 0 || !DynamicsCouples(dynamics), comm, PETSC_ERR_USER_INPUT,
             "-relcp_kt: %.7g needs -relcp_mobility isotropic or anisotropic, not one that couples the bodies",
             medium->kT);

  PetscCheck(own || dynamics->model != RELCP_MOBILITY_RPY || !BoxIsPeriodic(box), comm, PETSC_ERR_USER_INPUT,
             "-relcp_mobility: rpy is for unbounded fluid, so -relcp_boundary cannot be periodic");
  for (int e = 0; e < 9; e++)
    PetscCheck(medium->gradient[e] == 0 || box->period[e % 3] == 0, comm, PETSC_ERR_USER_INPUT,
               "-relcp_flow_gradient: the flow varies by %.7g along %c, which is periodic; use -relcp_shear_rate or "
               "-relcp_shrink_rate",
               medium->gradient[e], "xyz"[e % 3]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPViewMedium(ReLCP lcp, PetscViewer viewer)
{
  const Dynamics *dynamics = &lcp->dynamics;
  const Medium   *medium = &dynamics->medium;

  PetscFunctionBegin;
  if (dynamics->law != RELCP_OVERDAMPED) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscViewerASCIIPrintf(viewer, "mobility: %s, viscosity %.7g, kT %.7g, propulsion %.7g%s\n",
                                   !dynamics->coupling.function ? mobility_names[dynamics->model]
                                   : dynamics->coupling.resists ? "the application's resistance"
                                                                : "the application's",
                                   dynamics->fluid.viscosity, medium->kT, medium->propulsion,
                                   MediumHasLinearFlow(medium) || medium->flow ? ", in a flow" : ""));
  PetscFunctionReturn(PETSC_SUCCESS);
}
