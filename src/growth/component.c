/* The settings of growth and division, and their part of a step. */
#include "contact/contacts.h"
#include "growth/growth.h"
#include "joints/joints.h"
#include "lcp/recursion.h"

static void *State(ReLCP lcp)
{
  return lcp->growth;
}

static const Setting settings[] = {
    {"-relcp_growth_rate", "Spherocylinders grow by dl/dt = rate l", SETTING_REAL, MEMBER(Growth, rate),
     .sign = NOT_NEGATIVE, .key = "growth_rate"},
    {"-relcp_growth_stress_sensitivity", "Growth slows by exp(-sensitivity stress)", SETTING_REAL,
     MEMBER(Growth, sensitivity), .sign = NOT_NEGATIVE, .key = "growth_stress_sensitivity"},
    {"-relcp_growth_max_force", "Axial force at which growth stalls; 0 is no limit", SETTING_REAL,
     MEMBER(Growth, max_force), .sign = NOT_NEGATIVE, .key = "growth_max_force"},
    {"-relcp_division_length", "Length at which they divide; 0 is never", SETTING_REAL, MEMBER(Growth, division_length),
     .sign = NOT_NEGATIVE, .key = "division_length"},
    {"-relcp_division_noise", "Relative spread of that length", SETTING_REAL, MEMBER(Growth, division_noise),
     .sign = NOT_NEGATIVE, .high = 1, .below_high = true, .key = "division_noise"},
    {"-relcp_division_turn", "Largest random turn of a daughter, in degrees", SETTING_REAL,
     MEMBER(Growth, division_turn), .initial = 0.01, .sign = NOT_NEGATIVE, .key = "division_turn"},
    {0}};

static const Datum progress[] = {INTEGER("grew", Growth, grew), {0}};

static PetscErrorCode Create(ReLCP lcp)
{
  PetscFunctionBegin;
  PetscCall(PetscNew(&lcp->growth));
  PetscCall(RecursionAddSource(lcp, &growth_source, NULL));
  PetscCall(RecursionAddSource(lcp, &growth_limit_source, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Check(ReLCP lcp)
{
  const Growth *growth = lcp->growth;

  PetscFunctionBegin;
  PetscCheck(!GrowthDependsOnStress(growth) || !MaterialsHaveFriction(&lcp->contacts->materials), ReLCPComm(lcp),
             PETSC_ERR_USER_INPUT, "%s cannot be combined with -relcp_friction",
             growth->sensitivity > 0 ? "-relcp_growth_stress_sensitivity" : "-relcp_growth_max_force");
  PetscCheck(!lcp->joints->added || !(GrowthIsOn(growth) || growth->division_length > 0 || growth->division),
             ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
             "Joints (-relcp_joints, or L lines) cannot be combined with growth or division (-relcp_growth_rate, "
             "-relcp_division_length)");
  lcp->bodies->growing = GrowthIsOn(growth);
  lcp->contacts->growth_in_objective = GrowthDependsOnStress(growth);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetFromOptions(ReLCP lcp, PETSC_UNUSED Options o)
{
  return Check(lcp);
}

static PetscErrorCode View(ReLCP lcp, PetscViewer viewer)
{
  PetscFunctionBegin;
  if (GrowthIsOn(lcp->growth))
    PetscCall(PetscViewerASCIIPrintf(viewer, "growth rate %.7g, stress sensitivity %.7g, division length %.7g\n",
                                     lcp->growth->rate, lcp->growth->sensitivity, lcp->growth->division_length));
  if (GrowthIsOn(lcp->growth) && lcp->growth->max_force > 0)
    PetscCall(PetscViewerASCIIPrintf(viewer, "growth stalls at a force of %.7g\n", lcp->growth->max_force));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Reset(ReLCP lcp)
{
  ListFree(&lcp->growth->sums.untyped);
  ListFree(&lcp->growth->stiffness.untyped);
  ListFree(&lcp->growth->greatest_stiffness.untyped);
  ListFree(&lcp->growth->levers.untyped);
  ListFree(&lcp->growth->lines.untyped);
  return PETSC_SUCCESS;
}

static PetscErrorCode Destroy(ReLCP lcp)
{
  PetscFunctionBegin;
  PetscCall(Reset(lcp));
  PetscCall(PetscFree(lcp->growth));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void ListCallbacks(ReLCP lcp, CallbackList *callbacks)
{
  if (lcp->growth->growth) ListPush(callbacks, &(Callback){.context = lcp->growth->growth_context});
  if (lcp->growth->division) ListPush(callbacks, &(Callback){.context = lcp->growth->division_context});
}

static PetscErrorCode Divide(ReLCP lcp, SwarmChange *change)
{
  PetscInt64 divisions;

  PetscFunctionBegin;
  PetscCall(GrowthDivide(lcp->growth, lcp, lcp->bodies, &divisions));
  if (!divisions) PetscFunctionReturn(PETSC_SUCCESS);
  lcp->statistics.bodies += divisions;
  lcp->bodies->divided = change->resized = true;
  if (lcp->growth->division) change->needs_validation = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetStretches(ReLCP lcp)
{
  Growth *growth = lcp->growth;

  PetscFunctionBegin;
  if (GrowthIsOn(growth) || growth->grew)
    PetscCall(GrowthSetStretches(growth, lcp, lcp->bodies, lcp->statistics.time, lcp->attempt.dt));
  growth->grew = GrowthIsOn(growth);
  growth->has_lines = false;
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Component growth_component = {
    .state = State,
    .settings = settings,
    .progress = progress,
    .create = Create,
    .setfromoptions = SetFromOptions,
    .check = Check,
    .view = View,
    .reset = Reset,
    .destroy = Destroy,
    .listcallbacks = ListCallbacks,
    .beginstep = Divide,
    .beginattempt = SetStretches,
};
