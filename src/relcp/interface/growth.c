/* Growth and division in the public interface, and stress-dependent growth as the contacts' objective term. */
#include <relcp/private/relcpimpl.h>

static PetscErrorCode Objective(PETSC_UNUSED ReLCPSource source, Vec forces, PetscReal *value, Vec gradient,
                                void *context)
{
  ReLCP lcp = context;

  return StressedGrowthObjective(&lcp->contacts, lcp->growth.sensitivity, forces, value, gradient);
}

static PetscErrorCode Curvature(Vec x, Vec y, void *context)
{
  return StressedGrowthCurvature(&((ReLCP)context)->contacts, x, y);
}

/*@
  ReLCPSetGrowth - Makes spherocylinders grow by dl/dt = rate * l * exp(-stress_sensitivity * sigma)

  Logically Collective

  Options Database Keys:
+ -relcp_growth_rate <rate>                 - the default is 0
- -relcp_growth_stress_sensitivity <lambda> - the default is 0

  sigma is half the sum of the contact forces along the rod's axis, in the same step. A rod keeps its density.

.seealso: `ReLCPSetGrowthFunction()`, `ReLCPSetDivision()`
@*/
PetscErrorCode ReLCPSetGrowth(ReLCP lcp, PetscReal rate, PetscReal stress_sensitivity)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck(rate >= 0 && stress_sensitivity >= 0 && isfinite(rate + stress_sensitivity), ReLCPComm(lcp),
             PETSC_ERR_ARG_OUTOFRANGE,
             "The growth rate and its stress sensitivity must be 0 or more, not %.7g and %.7g", rate,
             stress_sensitivity);
  lcp->growth.rate = rate;
  lcp->growth.sensitivity = stress_sensitivity;
  lcp->sources->objective = stress_sensitivity > 0 ? Objective : NULL;
  lcp->sources->curvature = Curvature;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetDivision - Makes a spherocylinder divide in half at the start of the first step at which it is long enough

  Logically Collective

  Options Database Keys:
+ -relcp_division_length <length> - tip to tip; the default, 0, means never
. -relcp_division_noise <share>   - each rod's own length is uniform within this share of it; from 0 to below 1
- -relcp_division_turn <degrees>  - each daughter turns at random by up to this; the default is 0.01

  The daughters get new ids, their mother's id as `RELCP_FIELD_PARENT`, and copies of the application's fields.

.seealso: `ReLCPSetDivisionFunction()`
@*/
PetscErrorCode ReLCPSetDivision(ReLCP lcp, PetscReal length, PetscReal noise)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck(length >= 0 && isfinite(length), ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE,
             "-relcp_division_length: %.7g is not a length", length);
  PetscCheck(noise >= 0 && noise < 1, ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE,
             "-relcp_division_noise: %.7g is not from 0 to below 1", noise);
  lcp->growth.division_length = length;
  lcp->growth.division_noise = noise;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetGrowthFunction - Replaces the rule for the growth rate, or with NULL restores it

  Logically Collective

  The function is called on every rank at each attempt at a step. The stress sensitivity still applies to its rates.
@*/
PetscErrorCode ReLCPSetGrowthFunction(ReLCP lcp, ReLCPGrowthFn *growth, void *context)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  lcp->growth.growth = growth;
  lcp->growth.growth_context = context;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetDivisionFunction - Replaces the rule for division, or with NULL restores it

  Logically Collective

  The function is called once at the start of each step for each spherocylinder that is not fixed, on its own rank
  alone. If the daughters overlap anything deeply, that is removed like an initial overlap.
@*/
PetscErrorCode ReLCPSetDivisionFunction(ReLCP lcp, ReLCPDivisionFn *division, void *context)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  lcp->growth.division = division;
  lcp->growth.division_context = context;
  PetscFunctionReturn(PETSC_SUCCESS);
}
