/* The options, the view, and the public setters and getters of the Tao type pgs. */
#include "tao/pgs_settings.h"
#include "sys/options.h"

static const char *const sweep_names[] = {"forward", "symmetric", "jacobi", NULL};

/* For setters, which a Tao of another type ignores, as in PETSc. It gets NULL. */
static PetscErrorCode TrySettings(Tao tao, PgsSettings **settings)
{
  PetscFunctionBegin;
  CheckNotNull(tao);
  PetscValidHeaderSpecific(tao, TAO_CLASSID, 1);
  *settings = NULL;
  PetscTryMethod(tao, TAO_PGS_GET_SETTINGS, (Tao, PgsSettings **), (tao, settings));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* For getters, which have no answer for a Tao of another type. */
static PetscErrorCode UseSettings(Tao tao, PgsSettings **settings)
{
  PetscFunctionBegin;
  PetscCall(TrySettings(tao, settings));
  PetscCheck(*settings, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG, "The Tao is not of the type " TAOPGS);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The range checks of both the options and the setters. They name the option, and a NaN fails them. */
static PetscErrorCode CheckOmega(Tao tao, PetscErrorCode code, double omega)
{
  const PetscObject object = (PetscObject)tao;

  PetscFunctionBegin;
  PetscCheck(omega > 0 && omega < 2, object->comm, code, "-%stao_pgs_omega: %.7g is not %s",
             object->prefix ? object->prefix : "", omega, omega > 0 ? "below 2" : "positive");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckLambda(Tao tao, PetscErrorCode code, double lambda)
{
  const PetscObject object = (PetscObject)tao;

  PetscFunctionBegin;
  PetscCheck(lambda > 0 && lambda <= 1, object->comm, code, "-%stao_pgs_lambda: %.7g is %s",
             object->prefix ? object->prefix : "", lambda, lambda > 0 ? "above 1" : "not positive");
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Reads into a copy, so that a refused value is not kept. */
PetscErrorCode TaoSetFromOptions_PGS(Tao tao, OptionItems items)
{
  const Options o = {.object = (PetscObject)tao, .items = items};
  PgsSettings  *settings;

  PetscFunctionBegin;
  PetscCall(UseSettings(tao, &settings));
  PgsSettings read = *settings;
  int         sweep_type = (int)read.sweep_type;

  PetscCall(OptionReals(o, "-tao_pgs_omega", "Length of each step, below 2", 1, POSITIVE, &read.omega, NULL));
  PetscCall(
      OptionReals(o, "-tao_pgs_lambda", "Share of each projected step that is taken", 1, POSITIVE, &read.lambda, NULL));
  PetscCall(OptionChoices(o, "-tao_pgs_sweep", "Order of the updates", sweep_names, 1, &sweep_type));
  PetscCall(OptionBool(o, "-tao_pgs_momentum", "Extrapolate between sweeps", &read.momentum));
  PetscCall(CheckOmega(tao, PETSC_ERR_USER_INPUT, read.omega));
  PetscCall(CheckLambda(tao, PETSC_ERR_USER_INPUT, read.lambda));
  read.sweep_type = (ReLCPTaoPGSSweepType)sweep_type;
  *settings = read;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TaoView_PGS(Tao tao, PetscViewer viewer)
{
  PgsSettings *settings;
  PetscBool    ascii;

  PetscFunctionBegin;
  PetscCall(UseSettings(tao, &settings));
  PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &ascii));
  if (ascii)
    PetscCall(PetscViewerASCIIPrintf(viewer, "%s sweeps, omega %.7g, lambda %.7g, momentum %s\n",
                                     sweep_names[settings->sweep_type], settings->omega, settings->lambda,
                                     settings->momentum ? "on" : "off"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPTaoPGSSetOmega - Sets the relaxation factor of `TAOPGS`

  Logically Collective

  Input Parameters:
+ tao   - the `Tao`; one of another type ignores the call
- omega - the factor, above 0 and below 2; the default is 1

  Options Database Key:
. -tao_pgs_omega <omega> - sets the factor

  Level: intermediate

  Note:
  Each block steps along its gradient by omega over its stiffness, and is then projected. Above 1 this is successive
  over-relaxation.

.seealso: `TAOPGS`, `ReLCPTaoPGSGetOmega()`, `ReLCPTaoPGSSetLambda()`
@*/
PetscErrorCode ReLCPTaoPGSSetOmega(Tao tao, PetscReal omega)
{
  PgsSettings *settings;

  PetscFunctionBegin;
  PetscCall(TrySettings(tao, &settings));
  PetscValidLogicalCollectiveReal(tao, omega, 2);
  PetscCall(CheckOmega(tao, PETSC_ERR_ARG_OUTOFRANGE, omega));
  if (settings) settings->omega = omega;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPTaoPGSGetOmega - Gets the relaxation factor of `TAOPGS`

  Not Collective

  Input Parameter:
. tao - a `Tao` of the type `TAOPGS`

  Output Parameter:
. omega - the factor

  Level: intermediate

.seealso: `TAOPGS`, `ReLCPTaoPGSSetOmega()`
@*/
PetscErrorCode ReLCPTaoPGSGetOmega(Tao tao, PetscReal *omega)
{
  PgsSettings *settings;

  PetscFunctionBegin;
  CheckNotNull(omega);
  PetscCall(UseSettings(tao, &settings));
  *omega = settings->omega;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPTaoPGSSetLambda - Sets the fraction of each projected step that `TAOPGS` takes

  Logically Collective

  Input Parameters:
+ tao    - the `Tao`; one of another type ignores the call
- lambda - the fraction, above 0 and up to 1; the default is 1

  Options Database Key:
. -tao_pgs_lambda <lambda> - sets the fraction

  Level: intermediate

  Note:
  Below 1 this damps the iteration, and turns the momentum off.

.seealso: `TAOPGS`, `ReLCPTaoPGSGetLambda()`, `ReLCPTaoPGSSetOmega()`
@*/
PetscErrorCode ReLCPTaoPGSSetLambda(Tao tao, PetscReal lambda)
{
  PgsSettings *settings;

  PetscFunctionBegin;
  PetscCall(TrySettings(tao, &settings));
  PetscValidLogicalCollectiveReal(tao, lambda, 2);
  PetscCall(CheckLambda(tao, PETSC_ERR_ARG_OUTOFRANGE, lambda));
  if (settings) settings->lambda = lambda;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPTaoPGSGetLambda - Gets the fraction of each projected step that `TAOPGS` takes

  Not Collective

  Input Parameter:
. tao - a `Tao` of the type `TAOPGS`

  Output Parameter:
. lambda - the fraction

  Level: intermediate

.seealso: `TAOPGS`, `ReLCPTaoPGSSetLambda()`
@*/
PetscErrorCode ReLCPTaoPGSGetLambda(Tao tao, PetscReal *lambda)
{
  PgsSettings *settings;

  PetscFunctionBegin;
  CheckNotNull(lambda);
  PetscCall(UseSettings(tao, &settings));
  *lambda = settings->lambda;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPTaoPGSSetSweepType - Sets the order in which `TAOPGS` updates its blocks

  Logically Collective

  Input Parameters:
+ tao        - the `Tao`; one of another type ignores the call
- sweep_type - `RELCP_PGS_SWEEP_FORWARD`, the default, `RELCP_PGS_SWEEP_SYMMETRIC` or `RELCP_PGS_SWEEP_JACOBI`

  Options Database Key:
. -tao_pgs_sweep <forward,symmetric,jacobi> - sets the order

  Level: intermediate

  Note:
  The Jacobi iteration has no momentum, and halves omega whenever the objective could rise. A Hessian that gives
  only products gets it whatever is set here.

.seealso: `TAOPGS`, `ReLCPTaoPGSGetSweepType()`, `ReLCPTaoPGSSweepType`
@*/
PetscErrorCode ReLCPTaoPGSSetSweepType(Tao tao, ReLCPTaoPGSSweepType sweep_type)
{
  PgsSettings *settings;

  PetscFunctionBegin;
  PetscCall(TrySettings(tao, &settings));
  PetscValidLogicalCollectiveEnum(tao, sweep_type, 2);
  PetscCheck((unsigned)sweep_type <= RELCP_PGS_SWEEP_JACOBI, PetscObjectComm((PetscObject)tao),
             PETSC_ERR_ARG_OUTOFRANGE, "%d is not a ReLCPTaoPGSSweepType", (int)sweep_type);
  if (settings) settings->sweep_type = sweep_type;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPTaoPGSGetSweepType - Gets the order in which `TAOPGS` updates its blocks

  Not Collective

  Input Parameter:
. tao - a `Tao` of the type `TAOPGS`

  Output Parameter:
. sweep_type - the order

  Level: intermediate

.seealso: `TAOPGS`, `ReLCPTaoPGSSetSweepType()`
@*/
PetscErrorCode ReLCPTaoPGSGetSweepType(Tao tao, ReLCPTaoPGSSweepType *sweep_type)
{
  PgsSettings *settings;

  PetscFunctionBegin;
  CheckNotNull(sweep_type);
  PetscCall(UseSettings(tao, &settings));
  *sweep_type = settings->sweep_type;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPTaoPGSSetMomentum - Sets whether `TAOPGS` extrapolates between sweeps with Nesterov's momentum

  Logically Collective

  Input Parameters:
+ tao      - the `Tao`; one of another type ignores the call
- momentum - `PETSC_TRUE`, the default, or `PETSC_FALSE` for Anitescu and Tasora's published iteration

  Options Database Key:
. -tao_pgs_momentum <bool> - turns the momentum on or off

  Level: intermediate

  Note:
  There is no momentum in the Jacobi iteration, or with lambda below 1.

.seealso: `TAOPGS`, `ReLCPTaoPGSGetMomentum()`, `ReLCPTaoPGSSetLambda()`
@*/
PetscErrorCode ReLCPTaoPGSSetMomentum(Tao tao, PetscBool momentum)
{
  PgsSettings *settings;

  PetscFunctionBegin;
  PetscCall(TrySettings(tao, &settings));
  PetscValidLogicalCollectiveBool(tao, momentum, 2);
  if (settings) settings->momentum = momentum;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPTaoPGSGetMomentum - Gets whether `TAOPGS` extrapolates between sweeps with Nesterov's momentum

  Not Collective

  Input Parameter:
. tao - a `Tao` of the type `TAOPGS`

  Output Parameter:
. momentum - whether momentum is asked for

  Level: intermediate

.seealso: `TAOPGS`, `ReLCPTaoPGSSetMomentum()`
@*/
PetscErrorCode ReLCPTaoPGSGetMomentum(Tao tao, PetscBool *momentum)
{
  PgsSettings *settings;

  PetscFunctionBegin;
  CheckNotNull(momentum);
  PetscCall(UseSettings(tao, &settings));
  *momentum = settings->momentum;
  PetscFunctionReturn(PETSC_SUCCESS);
}
