/* Adaptive steps. */
#include "contact/contacts.h"
#include "relcp/step/step.h"
#include "relcp/step/tuning.h"

PetscErrorCode AdaptChooseStep(ReLCP lcp)
{
  Adaptation            *adapt = lcp->adapt;
  const ReLCPStatistics *statistics = &lcp->statistics;
  double                 motion = lcp->contacts->overlaps.relative_motion;

  PetscFunctionBegin;
  adapt->next = statistics->dt;
  if (adapt->first == 0) adapt->first = statistics->dt;
  if (!adapt->on) PetscFunctionReturn(PETSC_SUCCESS);
  /* A growing rod's two ends are neighbours too. */
  for (const Body *body = lcp->bodies->body; body < lcp->bodies->body + lcp->bodies->owned; body++)
    motion = Max(motion, body->solid.stretch / SolidInnerRadius(&body->solid));
  PetscCall(Reduce(ReLCPComm(lcp), MPI_MAX, 1, &motion));
  const double by_motion = motion > 0 ? adapt->motion / motion : INFINITY,
               by_recursions = (double)adapt->recursions / (double)lcp->progress.solves;
  const double given_smallest = Max(adapt->smallest, adapt->ts_limits[0]),
               given_largest = adapt->largest > 0 ? adapt->largest : adapt->ts_limits[1];
  const double largest = given_largest > 0 ? given_largest : Max(adapt_largest * adapt->first, given_smallest);
  const double smallest = given_smallest > 0 ? given_smallest : adapt_smallest * adapt->first;

  /* lcp->attempt is the last substep, so the next step starts from the halved size after a retry. */
  adapt->next = Clamp(lcp->attempt.dt * Clamp(Min(by_motion, by_recursions), adapt_most_shrinking, adapt_most_growth),
                      smallest, largest);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void *State(ReLCP lcp)
{
  return lcp->adapt;
}

static const Setting settings[] = {
    {"-relcp_adapt", "Let the step follow the motion and the recursions", SETTING_FLAG, MEMBER(Adaptation, on),
     .key = "adapt"},
    {"-relcp_adapt_motion", "Relative motion of neighbours per step, in radii", SETTING_REAL,
     MEMBER(Adaptation, motion), .initial = 0.1, .sign = POSITIVE, .key = "adapt_motion"},
    {"-relcp_adapt_recursions", "The step shrinks beyond this many LCPs", SETTING_INTEGER,
     MEMBER(Adaptation, recursions), .initial = 6, .low = 1, .key = "adapt_recursions"},
    {"-relcp_adapt_dt_min", "Smallest step (by default 1e-3 of the first)", SETTING_REAL, MEMBER(Adaptation, smallest),
     .sign = POSITIVE, .zero_is_default = true, .key = "adapt_dt_min"},
    {"-relcp_adapt_dt_max", "Largest step (by default 100 times the first)", SETTING_REAL, MEMBER(Adaptation, largest),
     .sign = POSITIVE, .zero_is_default = true, .key = "adapt_dt_max"},
    {.kind = SETTING_REAL, MEMBER(Adaptation, first), .key = "adapt_dt_first"},
    {.kind = SETTING_REAL, MEMBER(Adaptation, ts_limits), .key = "ts_dt_limits"},
    {0}};

static const Datum progress[] = {REALS("next_dt", Adaptation, next), {0}};

static PetscErrorCode Create(ReLCP lcp)
{
  PetscFunctionBegin;
  PetscCall(PetscNew(&lcp->adapt));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Check(ReLCP lcp)
{
  const Adaptation *adapt = lcp->adapt;

  PetscFunctionBegin;
  PetscCheck(adapt->largest == 0 || adapt->smallest <= adapt->largest, ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
             "-relcp_adapt_dt_min: %.7g is above -relcp_adapt_dt_max, %.7g", adapt->smallest, adapt->largest);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetFromOptions(ReLCP lcp, PETSC_UNUSED Options o)
{
  return Check(lcp);
}

static PetscErrorCode View(ReLCP lcp, PetscViewer viewer)
{
  PetscFunctionBegin;
  if (lcp->adapt->on)
    PetscCall(PetscViewerASCIIPrintf(viewer,
                                     "adaptive steps, for a motion of %.7g radii and %" PetscInt_FMT " recursions\n",
                                     lcp->adapt->motion, lcp->adapt->recursions));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroy(ReLCP lcp)
{
  PetscFunctionBegin;
  PetscCall(PetscFree(lcp->adapt));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Component adapt_component = {
    .state = State,
    .settings = settings,
    .progress = progress,
    .create = Create,
    .setfromoptions = SetFromOptions,
    .check = Check,
    .view = View,
    .destroy = Destroy,
};
