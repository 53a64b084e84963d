/* What a TS can be asked for, and this type cannot do. */
#include "relcp/ts/ts.h"

/* What PETSc has until the application sets something else. */
static const double unset_tolerance = 1e-4, unset_safety[2] = {0.9, 0.5}, unset_clip[2] = {0.1, 10};

static const char use_forces[] = "the bodies follow their own law of motion; add forces with ReLCPAddForce()",
                  no_estimate[] = "there is no error estimate; -relcp_adapt adapts the steps to the motion",
                  no_derivatives[] = "contact has no derivatives to propagate";

static bool Resizes(PETSC_UNUSED TS ts)
{
#if PETSC_VERSION_GE(3, 20, 0)
  if (ts->resizesetup) return true;
#endif
  return false;
}

static bool TunesController(TSAdapt adapt)
{
  return adapt->safety != unset_safety[0] || adapt->reject_safety != unset_safety[1] ||
         adapt->clip[0] != unset_clip[0] || adapt->clip[1] != unset_clip[1] || adapt->timestepjustdecreased_delay;
}

PetscErrorCode TSReLCPRefuseUnsupported(TS ts)
{
  const PetscObject object = (PetscObject)ts;
  const char       *adapt_type = ((PetscObject)ts->adapt)->type_name;
  PetscBool         estimates_order = PETSC_FALSE;
  DMTS              functions;
  DM                dm;

  PetscFunctionBegin;
  PetscCheck(ts->time_step > 0 && isfinite(ts->time_step), object->comm, PETSC_ERR_USER_INPUT,
             "-ts_dt: %.7g is not positive and finite", ts->time_step);
  PetscCheck(ts->max_time < PETSC_MAX_REAL || ts->max_steps != PETSC_MAX_INT || TSReLCPRunSteps(ts) != PETSC_MAX_INT,
             object->comm, PETSC_ERR_USER_INPUT, "The run has no end: give -ts_max_time or -ts_max_steps");
  PetscCheck(!adapt_type || !strcmp(adapt_type, TSADAPTNONE), object->comm, PETSC_ERR_SUP,
             "-ts_adapt_type: '%s' cannot be used, since %s", adapt_type, no_estimate);
  PetscCall(TSGetDM(ts, &dm));
  PetscCall(DMGetDMTS(dm, &functions));
  if (!ts->setupcalled)
    PetscCall(PetscOptionsHasName(object->options, object->prefix, "-ts_convergence_estimate", &estimates_order));
  const struct {
    bool        asked;
    const char *what, *why;
  } requests[] = {
      {ts->exact_final_time == TS_EXACTFINALTIME_INTERPOLATE, "-ts_exact_final_time", "bodies cannot be interpolated"},
      {ts->exact_final_time == TS_EXACTFINALTIME_STEPOVER && TSReLCPSpan(ts).count, "-ts_time_span",
       "it needs -ts_exact_final_time matchstep"},
      {functions->ops->rhsfunction || ts->tsrhssplit, "TSSetRHSFunction()", use_forces},
      {functions->ops->ifunction, "TSSetIFunction()", use_forces},
      {functions->ops->i2function, "TSSetI2Function()", use_forces},
      {functions->ops->forcing, "TSSetForcingFunction()", use_forces},
      {functions->ops->rhsjacobian, "TSSetRHSJacobian()", use_forces},
      {functions->ops->ijacobian || functions->ops->i2jacobian, "TSSetIJacobian()", use_forces},
      {ts->vec_dot, "TS2SetSolution()", "the velocities are in the swarm"},
      {ts->testjacobian || ts->testjacobiantranspose, "-ts_rhs_jacobian_test_mult", "there is no Jacobian to test"},
      {ts->rtol != unset_tolerance || ts->atol != unset_tolerance || ts->vrtol || ts->vatol,
       "-ts_rtol, -ts_atol or TSSetTolerances()", no_estimate},
      {TunesController(ts->adapt),
       "-ts_adapt_safety, -ts_adapt_reject_safety, -ts_adapt_clip or -ts_adapt_time_step_increase_delay", no_estimate},
      {estimates_order, "-ts_convergence_estimate", "there is no exact solution to compare with"},
      {ts->vecs_sensi || ts->adjoint_solve, "-ts_adjoint_solve or TSSetCostGradients()", no_derivatives},
      {ts->forward_solve || ts->mat_sensip, "TSForwardSetSensitivities()", no_derivatives},
      {ts->quadraturets || ts->costintegrand, "TSCreateQuadratureTS()", "add up the integral in TSSetPostStep()"},
      {ts->trajectory, "-ts_save_trajectory or TSSetSaveTrajectory()",
       "a TSTrajectory cannot hold the bodies; use -relcp_trajectory"},
      {Resizes(ts), "TSSetResize()", "add and remove bodies in TSSetPostStep()"},
  };

  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(requests); k++)
    PetscCheck(!requests[k].asked, object->comm, PETSC_ERR_SUP, "%s: %s", requests[k].what, requests[k].why);
  PetscFunctionReturn(PETSC_SUCCESS);
}
