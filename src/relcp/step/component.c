/* The setting of the retries, and the clock's part of the checkpoint. */
#include "component/rollback.h"
#include "relcp/step/step.h"
#include "relcp/step/tuning.h"

static void *State(ReLCP lcp)
{
  return lcp->stepper;
}

/* PetscObjectViewFromOptions() reads it when its time comes. */
static PetscErrorCode DeclareView(Options o, const Setting *setting, PETSC_UNUSED void *state)
{
  OptionItems PetscOptionsObject = o.items;

  PetscFunctionBegin;
  OptionDeclare(o, setting->option);
  PetscCall(PetscOptionsName(setting->option, setting->help, "ReLCPView", &(PetscBool){PETSC_FALSE}));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const Setting settings[] = {
    {"-relcp_max_retries", "Most times that a failed step is halved", SETTING_INTEGER, MEMBER(Stepper, max_retries),
     .initial = 10, .high = MAX_RETRIES, .key = "max_retries"},
    {"-relcp_view", "Describe the solver at the end of the run", .storage = UNSTORED_PRINTING, .read = DeclareView},
    {.kind = SETTING_INTEGER, MEMBER(Stepper, ts_step_lead), .key = "ts_step_lead"},
    {0}};

static const Datum progress[] = {REALS("time_error", Stepper, time_error),
                                 REALS("left_violation", Stepper, left_violation),
                                 REALS("relaxation_time", Stepper, relaxation_time),
                                 {0}};

static PetscErrorCode Create(ReLCP lcp)
{
  PetscFunctionBegin;
  PetscCall(PetscNew(&lcp->stepper));
  PetscCall(PetscNew(&lcp->rollback));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode View(ReLCP lcp, PetscViewer viewer)
{
  return lcp->bodies->swarm ? PetscViewerASCIIPrintf(viewer, "at most %" PetscInt_FMT " retries of a step\n",
                                                     lcp->stepper->max_retries)
                            : PETSC_SUCCESS;
}

static PetscErrorCode Reset(ReLCP lcp)
{
  lcp->stepper->interruption = NULL;
  lcp->stepper->stepping = lcp->stepper->provisional = false;
  lcp->stepper->began = 0;
  return RollbackReset(lcp->rollback);
}

static PetscErrorCode Destroy(ReLCP lcp)
{
  PetscFunctionBegin;
  PetscCall(Reset(lcp));
  PetscCall(PetscFree(lcp->rollback));
  PetscCall(PetscFree(lcp->stepper));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const Datum statistics_data[] = {INTEGER("step", ReLCPStatistics, step),
                                        REALS("time", ReLCPStatistics, time),
                                        REALS("dt", ReLCPStatistics, dt),
                                        INTEGER("bodies", ReLCPStatistics, bodies),
                                        {0}};

static PetscErrorCode Save(ReLCP lcp, Archive *archive)
{
  return ArchiveAddMembers(archive, "Progress", statistics_data, &lcp->statistics);
}

static PetscErrorCode Load(ReLCP lcp, Archive *archive, PETSC_UNUSED bool *same_scene)
{
  return ArchiveReadMembers(archive, "Progress", statistics_data, &lcp->statistics);
}

/* The default tolerance follows the smallest body, which a step may add or remove. */
static PetscErrorCode TransferState(ReLCP lcp, Archive *archive)
{
  ReLCPStatistics *statistics = &lcp->statistics;
  struct {
    double     time, tolerance;
    PetscInt64 bodies;
  } state = {statistics->time, lcp->tolerance, statistics->bodies};

  PetscFunctionBegin;
  PetscCall(ArchiveTransferOne(archive, (Table){"Step", sizeof(state), NULL}, &state));
  statistics->time = state.time, lcp->tolerance = state.tolerance, statistics->bodies = state.bodies;
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Component step_component = {
    .state = State,
    .settings = settings,
    .progress = progress,
    .create = Create,
    .view = View,
    .reset = Reset,
    .destroy = Destroy,
    .save = Save,
    .load = Load,
    .transferstate = TransferState,
};
