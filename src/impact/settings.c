/* The settings of an impact operator. */
#include "impact/impact.h"
#include "tao/taotypes.h"
#include "tao/type_option.h"

static PetscErrorCode ReadType(Options o, const Setting *setting, void *state)
{
  const char *type;

  PetscFunctionBegin;
  PetscCall(OptionType(o, setting->option, setting->help, impact_types, ((PetscObject)state)->type_name, &type));
  if (type) PetscCall(ReLCPImpactSetType(state, type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

#define OF_IMPACT(member) MEMBER(struct _p_ReLCPImpact, member)

/* Below the least tolerance and angle, rounding would decide. */
const Setting impact_settings[] = {
    {"-relcp_restitution", "From 0, inelastic, to 1, elastic", SETTING_REAL, OF_IMPACT(restitution), .high = 1,
     .key = "restitution"},
    {"-relcp_impact_type", "Impact operator", .key = "Choices/impact_type", .read = ReadType},
    {"-relcp_impact_pairwise_random", "Take pairwise impacts in random order", SETTING_FLAG, OF_IMPACT(random),
     .key = "random"},
    {"-relcp_impact_max_it", "Most rounds of one impact; 0 chooses", SETTING_INTEGER, OF_IMPACT(max_rounds),
     .key = "max_rounds"},
    {"-relcp_impact_tol", "Relative approach that may stay", SETTING_REAL, OF_IMPACT(tolerance), .initial = 1e-8,
     .sign = POSITIVE, .low = 1e-11, .high = 0.1, .key = "tol"},
    {"-relcp_impact_detect_equalities", "Find wedged contacts", SETTING_FLAG, OF_IMPACT(detect), .initial = 1,
     .key = "detect"},
    {"-relcp_impact_equality_angle", "Narrower wedges do not bounce", SETTING_REAL, OF_IMPACT(angle), .initial = 1e-4,
     .sign = POSITIVE, .low = 3e-5, .high = 0.1, .key = "angle"},
    {"-relcp_impact_tao_type", "Solver of impacts", SETTING_TEXT, OF_IMPACT(tao_type), .key = "Choices/impact_tao_type",
     .read = TaoTypeReadOption},
    {0}};

static SettingRef SettingOf(ReLCPImpact impact, const char *option)
{
  return (SettingRef){
      .comm = PetscObjectComm((PetscObject)impact), .setting = SettingFind(impact_settings, option), .state = impact};
}

/*@
  ReLCPImpactSetRestitution - Sets the share of the elastic velocity in the result; the rest is the inelastic one

  Logically Collective

  Input Parameters:
+ impact      - the impact operator
- restitution - the coefficient of restitution

  Options Database Key:
. -relcp_restitution <e> - from 0 to 1; the default is 1 for an operator alone, and 0 in a solver

  Level: advanced

.seealso: `ReLCPImpactGetRestitution()`
@*/
PetscErrorCode ReLCPImpactSetRestitution(ReLCPImpact impact, PetscReal restitution)
{
  PetscFunctionBegin;
  CheckObject(impact, RELCP_IMPACT_CLASSID);
  PetscCall(SettingSetReals(SettingOf(impact, "-relcp_restitution"), &restitution));

  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactGetRestitution - Gets the coefficient of restitution

  Not Collective

  Input Parameter:
. impact - the impact operator

  Output Parameter:
. restitution - the coefficient of restitution

  Level: advanced

.seealso: `ReLCPImpactSetRestitution()`
@*/
PetscErrorCode ReLCPImpactGetRestitution(ReLCPImpact impact, PetscReal *restitution)
{
  PetscFunctionBegin;
  CheckObject(impact, RELCP_IMPACT_CLASSID);
  CheckNotNull(restitution);
  *restitution = impact->restitution;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactSetTolerances - Sets when an impact has ended, and when it has failed to

  Logically Collective

  Input Parameters:
+ impact     - the impact operator
. tol        - the approach that a row may keep, as a share of the largest speed of any row in its group
- max_rounds - the rounds after which it fails; 0 means no limit, or 10,000 without the detection of equalities

  Options Database Keys:
+ -relcp_impact_tol <tol>  - from 1e-11 to 0.1; the default is 1e-8
- -relcp_impact_max_it <n> - the default is 0

  Level: advanced

  Note:
  Without a limit, an impact that has taken too much work ends inelastically.

.seealso: `ReLCPImpactGetTolerances()`
@*/
PetscErrorCode ReLCPImpactSetTolerances(ReLCPImpact impact, PetscReal tol, PetscInt max_rounds)
{
  PetscFunctionBegin;
  CheckObject(impact, RELCP_IMPACT_CLASSID);
  PetscCall(SettingCheckInteger(SettingOf(impact, "-relcp_impact_max_it"), max_rounds));
  PetscCall(SettingSetReals(SettingOf(impact, "-relcp_impact_tol"), &tol));
  impact->max_rounds = max_rounds;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactGetTolerances - Gets when an impact has ended, and when it has failed to

  Not Collective

  Input Parameter:
. impact - the impact operator

  Output Parameters:
+ tol        - optional: the approach that a row may keep, as a share of the largest speed of any row in its group
- max_rounds - optional: the rounds after which it fails; 0 means no limit, or 10,000 without the detection of
equalities

  Level: advanced

.seealso: `ReLCPImpactSetTolerances()`
@*/
PetscErrorCode ReLCPImpactGetTolerances(ReLCPImpact impact, PetscReal *tol, PetscInt *max_rounds)
{
  PetscFunctionBegin;
  CheckObject(impact, RELCP_IMPACT_CLASSID);
  if (tol) *tol = impact->tolerance;
  if (max_rounds) *max_rounds = impact->max_rounds;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactSetDetection - Sets whether to detect implicit equalities, without which wedged bodies bounce for ever

  Logically Collective

  Input Parameters:
+ impact - the impact operator
. detect - whether to detect implicit equalities
- angle  - a wedge below this angle, in radians, counts as an equality; a wider one takes about pi / angle rounds

  Options Database Keys:
+ -relcp_impact_detect_equalities <bool> - the default is true
- -relcp_impact_equality_angle <angle>   - from 3e-5 to 0.1; the default is 1e-4

  Level: advanced

.seealso: `ReLCPImpactGetDetection()`
@*/
PetscErrorCode ReLCPImpactSetDetection(ReLCPImpact impact, PetscBool detect, PetscReal angle)
{
  PetscFunctionBegin;
  CheckObject(impact, RELCP_IMPACT_CLASSID);
  PetscCall(SettingSetReals(SettingOf(impact, "-relcp_impact_equality_angle"), &angle));
  impact->detect = detect;

  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactGetDetection - Gets whether implicit equalities are detected, and below which angle

  Not Collective

  Input Parameter:
. impact - the impact operator

  Output Parameters:
+ detect - optional: whether to detect implicit equalities
- angle  - optional: a wedge below this angle, in radians, counts as an equality; a wider one takes about pi / angle
           rounds

  Level: advanced

.seealso: `ReLCPImpactSetDetection()`
@*/
PetscErrorCode ReLCPImpactGetDetection(ReLCPImpact impact, PetscBool *detect, PetscReal *angle)
{
  PetscFunctionBegin;
  CheckObject(impact, RELCP_IMPACT_CLASSID);
  if (detect) *detect = impact->detect;
  if (angle) *angle = impact->angle;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactSetTaoType - Sets the solver of each round of reflections

  Logically Collective

  Input Parameters:
+ impact - the impact operator
- type   - a bound-constrained `TaoType`, or NULL for the default

  Options Database Key:
. -relcp_impact_tao_type <type> - the default is projcg

  Level: advanced

  Note:
  The Tao's other options have the prefix `-relcp_impact_`.

.seealso: `ReLCPImpactGetTaoType()`
@*/
PetscErrorCode ReLCPImpactSetTaoType(ReLCPImpact impact, TaoType type)
{
  PetscFunctionBegin;
  CheckObject(impact, RELCP_IMPACT_CLASSID);
  if (!type) type = TAOPROJCG;
  PetscCall(TaoTypeCheckBounded(PetscObjectComm((PetscObject)impact), "-relcp_impact_tao_type", type));
  PetscCall(SettingSetText(SettingOf(impact, "-relcp_impact_tao_type"), type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactGetTaoType - Gets the solver of each round of reflections

  Not Collective

  Input Parameter:
. impact - the impact operator

  Output Parameter:
. type - the type

  Level: advanced

.seealso: `ReLCPImpactSetTaoType()`
@*/
PetscErrorCode ReLCPImpactGetTaoType(ReLCPImpact impact, TaoType *type)
{
  PetscFunctionBegin;
  CheckObject(impact, RELCP_IMPACT_CLASSID);
  CheckNotNull(type);
  *type = impact->tao_type;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactPairwiseSetRandom - Sets whether `RELCPIMPACTPAIRWISE` takes the rows at random instead of in order

  Logically Collective

  Input Parameters:
+ impact - the impact operator
. random - whether the order is random
- seed   - its seed; a solver's operator takes `ReLCPSetSeed()` instead

  Options Database Keys:
+ -relcp_impact_pairwise_random <bool> - the default is false
- -relcp_seed <seed>                   - the seed

  Level: advanced

  Note:
  Other types ignore the call.

.seealso: `ReLCPImpactPairwiseGetRandom()`
@*/
PetscErrorCode ReLCPImpactPairwiseSetRandom(ReLCPImpact impact, PetscBool random, PetscInt seed)
{
  PetscFunctionBegin;
  CheckObject(impact, RELCP_IMPACT_CLASSID);
  impact->random = random;
  impact->seed = seed;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactPairwiseGetRandom - Gets whether `RELCPIMPACTPAIRWISE` takes the rows at random

  Not Collective

  Input Parameter:
. impact - the impact operator

  Output Parameters:
+ random - optional: whether the order is random
- seed   - optional: its seed; a solver's operator takes `ReLCPSetSeed()` instead

  Level: advanced

.seealso: `ReLCPImpactPairwiseSetRandom()`
@*/
PetscErrorCode ReLCPImpactPairwiseGetRandom(ReLCPImpact impact, PetscBool *random, PetscInt *seed)
{
  PetscFunctionBegin;
  CheckObject(impact, RELCP_IMPACT_CLASSID);
  if (random) *random = impact->random;
  if (seed) *seed = impact->seed;
  PetscFunctionReturn(PETSC_SUCCESS);
}
