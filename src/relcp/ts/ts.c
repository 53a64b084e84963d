/* The TS type. The state is in the swarm, so the TS's solution is an empty placeholder. */
#include <petsc/private/tsimpl.h>
#include <relcp/private/progress.h>

typedef struct {
  ReLCP     lcp;
  PetscBool show_progress;
  bool      solving, resumed;
  double    first_dt; /* TSSolve() would round it to the time that is left; 0 once it has been used */
} Stepper;

static PetscErrorCode CheckType(TS ts)
{
  PetscBool ours;

  PetscFunctionBegin;
  PetscValidHeaderSpecific(ts, TS_CLASSID, 1);
  PetscCall(PetscObjectTypeCompare((PetscObject)ts, TSRELCP, &ours));
  PetscCheck(ours, PetscObjectComm((PetscObject)ts), PETSC_ERR_ARG_WRONG, "The TS must have the type " TSRELCP);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  TSReLCPSetReLCP - Gives a `TSRELCP` the contact solver to step

  Collective
@*/
PetscErrorCode TSReLCPSetReLCP(TS ts, ReLCP lcp)
{
  PetscFunctionBegin;
  PetscCall(CheckType(ts));
  Stepper *stepper = ts->data;

  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 2);
  PetscCall(PetscObjectReference((PetscObject)lcp));
  PetscCall(ReLCPDestroy(&stepper->lcp));
  stepper->lcp = lcp;
  ts->ptime = lcp->statistics.time;
  ts->steps = lcp->statistics.step;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  TSReLCPGetReLCP - Gets the contact solver of a `TSRELCP`, borrowed

  Collective

  If there is none, it creates one with the TS's options prefix. `TSSetFromOptions()` reads the solver's options too.
@*/
PetscErrorCode TSReLCPGetReLCP(TS ts, ReLCP *lcp)
{
  PetscFunctionBegin;
  PetscCall(CheckType(ts));
  Stepper *stepper = ts->data;

  if (!stepper->lcp) {
    PetscCall(ReLCPCreate(PetscObjectComm((PetscObject)ts), &stepper->lcp));
    PetscCall(PetscObjectSetOptions((PetscObject)stepper->lcp, ((PetscObject)ts)->options));
    PetscCall(ReLCPSetOptionsPrefix(stepper->lcp, ((PetscObject)ts)->prefix));
  }
  *lcp = stepper->lcp;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  TSReLCPSetProgress - Sets whether `TSSolve()` prints a progress line and a summary

  Logically Collective

  Options Database Key:
. -ts_relcp_progress <bool> - the default is false, but true in the relcp program
@*/
PetscErrorCode TSReLCPSetProgress(TS ts, PetscBool show)
{
  PetscFunctionBegin;
  PetscCall(CheckType(ts));
  Stepper *stepper = ts->data;

  stepper->show_progress = show;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Advance(TS ts)
{
  const double left = ts->max_time - ts->ptime;
  const bool last = ts->exact_final_time != TS_EXACTFINALTIME_STEPOVER && left > 0 && left < ts->time_step * (1 + 1e-6);
  ReLCP      lcp;

  PetscFunctionBegin;
  PetscCall(TSReLCPGetReLCP(ts, &lcp));
  if (lcp->statistics.time != ts->ptime) lcp->statistics.time = ts->ptime, lcp->time_error = 0;
  /* A last step that differs from the others only by the rounding of the time is the same step. */
  const double dt = last && fabs(left - ts->time_step) > 4 * DBL_EPSILON * fabs(ts->max_time) ? left : ts->time_step;

  PetscCall(ReLCPAdvance(lcp, dt, last ? ts->max_time : ReLCPNextTime(lcp, dt)));
  ts->ptime = lcp->statistics.time;
  if (lcp->adapt.on && lcp->reason > 0 && dt == ts->time_step) ts->time_step = lcp->adapt.next;
  ts->reject += lcp->statistics.retries;
  if (lcp->reason < 0) ts->reason = TS_DIVERGED_STEP_REJECTED;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void NoteSchedule(TS ts, ReLCP lcp)
{
  lcp->checkpoints.schedule = (Schedule){ts->time_step, ts->max_time < PETSC_MAX_REAL ? ts->max_time : -1,
                                         ts->max_steps != PETSC_MAX_INT ? ts->max_steps : -1};
}

static PetscErrorCode TSStep_ReLCP(TS ts)
{
  const Stepper *stepper = ts->data;

  PetscFunctionBegin;
  NoteSchedule(ts, stepper->lcp);
  if (!stepper->solving) PetscCall(CheckpointIfDue(stepper->lcp, false));
  PetscCall(Advance(ts));
  NoteSchedule(ts, stepper->lcp);
  if (!stepper->solving && ts->reason >= 0) PetscCall(CheckpointIfDue(stepper->lcp, true));
  /* TSSolve_ReLCP() raises the error itself, after its summary. */
  if (ts->reason >= 0 || !ts->errorifstepfailed) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ReLCPFinish(stepper->lcp));
  PetscCall(ReLCPRaiseFailure(stepper->lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void CheckEnd(TS ts)
{
  if (ts->reason) return;
  if (ts->ptime >= ts->max_time) ts->reason = TS_CONVERGED_TIME;
  else if (ts->steps >= ts->max_steps) ts->reason = TS_CONVERGED_ITS;
}

static PetscErrorCode RunSteps(TS ts, ProgressLine *line)
{
  const Stepper *stepper = ts->data;
  const double   first_time = ts->ptime, first_step = ts->steps;

  PetscFunctionBegin;
  NoteSchedule(ts, stepper->lcp);
  PetscCall(CheckpointIfDue(stepper->lcp, false));
  for (CheckEnd(ts); !ts->reason; CheckEnd(ts)) {
    PetscCall(TSMonitor(ts, ts->steps, ts->ptime, ts->vec_sol));
    PetscCall(TSPreStep(ts));
    PetscCall(TSStep(ts));
    if (ts->reason < 0) PetscFunctionReturn(PETSC_SUCCESS);
    PetscCall(TSPostStep(ts));
    NoteSchedule(ts, stepper->lcp);
    PetscCall(CheckpointIfDue(stepper->lcp, true));
    if (stepper->lcp->checkpoints.interruption) ts->reason = TS_CONVERGED_USER;
    if (stepper->show_progress)
      ProgressUpdate(line, stepper->lcp,
                     Max((ts->ptime - first_time) / (ts->max_time - first_time),
                         (ts->steps - first_step) / (ts->max_steps - first_step)));
  }
  PetscCall(TSMonitor(ts, ts->steps, ts->ptime, ts->vec_sol));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc's own loop has no hook at its end, where the final files have to be written. */
static PetscErrorCode TSSolve_ReLCP(TS ts)
{
  Stepper        *stepper = ts->data;
  const PetscBool raise = ts->errorifstepfailed;
  ProgressLine    line;

  PetscFunctionBegin;
  ProgressBegin(&line, stepper->lcp);
  stepper->lcp->statistics.time = ts->ptime;
  if (stepper->first_dt > 0 && ts->time_step == ts->max_time - ts->ptime) ts->time_step = stepper->first_dt;
  stepper->first_dt = 0;

  ts->errorifstepfailed = PETSC_FALSE;
  stepper->solving = true;
  const PetscErrorCode error = RunSteps(ts, &line);

  stepper->solving = false;
  ts->errorifstepfailed = raise;
  ProgressClear(&line);
  PetscCall(error);
  PetscCall(ReLCPFinish(stepper->lcp));
  if (stepper->show_progress) PetscCall(ProgressSummarize(&line, stepper->lcp));
  if (stepper->lcp->reason < 0 && raise) PetscCall(ReLCPRaiseFailure(stepper->lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TSSetUp_ReLCP(TS ts)
{
  const MPI_Comm comm = PetscObjectComm((PetscObject)ts);
  ReLCP          lcp;

  PetscFunctionBegin;
  PetscCheck(ts->time_step > 0 && isfinite(ts->time_step), comm, PETSC_ERR_USER_INPUT,
             "-ts_dt: %.7g is not positive and finite", ts->time_step);
  PetscCheck(ts->max_time < PETSC_MAX_REAL || ts->max_steps != PETSC_MAX_INT, comm, PETSC_ERR_USER_INPUT,
             "The run has no end: give -ts_max_time or -ts_max_steps");
  PetscCheck(ts->exact_final_time != TS_EXACTFINALTIME_INTERPOLATE, comm, PETSC_ERR_SUP,
             "-ts_exact_final_time: bodies cannot be interpolated");
  PetscCall(TSReLCPGetReLCP(ts, &lcp));
  PetscCall(ReLCPSetUp(lcp));
  Stepper *stepper = ts->data;

  stepper->first_dt = ts->time_step;
  if (!lcp->checkpoints.restart || stepper->resumed) PetscFunctionReturn(PETSC_SUCCESS);
  ts->ptime = lcp->statistics.time;
  ts->steps = lcp->statistics.step;
  /* The step that the run began with is no new choice. */
  if (lcp->adapt.on && ts->time_step == lcp->adapt.first && lcp->checkpoints.schedule.dt > 0)
    ts->time_step = lcp->checkpoints.schedule.dt;
  stepper->resumed = true;
  stepper->first_dt = ts->time_step;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TSSetFromOptions_ReLCP(TS ts, OptionItems items)
{
  Stepper      *stepper = ts->data;
  const Options o = {.object = (PetscObject)ts, .items = items};
  ReLCP         lcp;

  PetscFunctionBegin;
  PetscCall(TSReLCPCheckStepOptions(ts, &ts->time_step));
  PetscCall(OptionBool(o, "-ts_relcp_progress", "Print a progress line and a summary", &stepper->show_progress));
  PetscCall(TSReLCPGetReLCP(ts, &lcp));
  PetscCall(ReLCPSetFromOptions(lcp));
  if (lcp->checkpoints.restart && !stepper->resumed) PetscCall(TSReLCPTakeSchedule(ts, &lcp->checkpoints.schedule));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TSView_ReLCP(TS ts, PetscViewer viewer)
{
  const Stepper *stepper = ts->data;

  PetscFunctionBegin;
  if (stepper->lcp) PetscCall(ReLCPView(stepper->lcp, viewer));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TSDestroy_ReLCP(TS ts)
{
  Stepper *stepper = ts->data;

  PetscFunctionBegin;
  PetscCall(ReLCPDestroy(&stepper->lcp));
  PetscCall(PetscFree(ts->data));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TSCreate_ReLCP(TS ts)
{
  Stepper *stepper;
  Vec      placeholder = NULL;

  PetscFunctionBegin;
  PetscCall(PetscNew(&stepper));
  ts->data = stepper;
  ts->ops->setup = TSSetUp_ReLCP;
  ts->ops->step = TSStep_ReLCP;
  ts->ops->solve = TSSolve_ReLCP;
  ts->ops->setfromoptions = TSSetFromOptions_ReLCP;
  ts->ops->view = TSView_ReLCP;
  ts->ops->destroy = TSDestroy_ReLCP;
  ts->default_adapt_type = TSADAPTNONE;
  if (ts->exact_final_time == TS_EXACTFINALTIME_UNSPECIFIED) ts->exact_final_time = TS_EXACTFINALTIME_MATCHSTEP;
  if (!ts->vec_sol) {
    PetscCall(VecEnsure(PetscObjectComm((PetscObject)ts), 0, &placeholder));
    PetscCall(TSSetSolution(ts, placeholder));
    PetscCall(VecDestroy(&placeholder));
  }
  /* This comes before TSSetFromOptions() can stumble over the options. */
  PetscCall(TSReLCPCheckStepOptions(ts, &(double){0}));
  PetscFunctionReturn(PETSC_SUCCESS);
}
