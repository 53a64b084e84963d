/* One step of the TS type, and the loop of TSSolve(). The hooks come in the order of PETSc's own loop, which has no
   place for the checkpoint after a step or for the final files. */
#include "relcp/ts/progress.h"
#include "relcp/ts/ts.h"

static bool ChecksStages(TS ts)
{
  return ts->functiondomainerror || ts->adapt->checkstage;
}

/* Whether a step may yet be undone once TSStep() has returned. */
static bool OutlastsTSStep(TS ts)
{
  return TSReLCPData(ts)->solving && (ts->event || ts->postevaluate);
}

static PetscErrorCode SaveSolution(TS ts)
{
  TS_ReLCP *data = ts->data;

  PetscFunctionBegin;
  PetscCall(VecDestroy(&data->start_solution));
  PetscCall(VecDuplicate(ts->vec_sol, &data->start_solution));
  PetscCall(VecCopy(ts->vec_sol, data->start_solution));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TakeBack(TS ts)
{
  const TS_ReLCP *data = ts->data;

  PetscFunctionBegin;
  PetscCall(StepTakeBack(data->lcp));
  PetscCall(VecCopy(data->start_solution, ts->vec_sol));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TSRollBack_ReLCP(TS ts)
{
  ReLCP lcp = TSReLCPData(ts)->lcp;

  PetscFunctionBegin;
  PetscCheck(lcp && lcp->stepper->provisional && lcp->statistics.time == ts->ptime, PetscObjectComm((PetscObject)ts),
             PETSC_ERR_ORDER,
             "TSRollBack(): a step can be undone only before its output is written, from the function of "
             "TSSetPostEvaluate()");
  PetscCall(TakeBack(ts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The step's one stage, which lies at its end as in backward Euler. If the application rejects it, it is undone and
   ts->time_step is shortened. */
static PetscErrorCode Stage(TS ts, PlannedStep step, PetscBool *accepted)
{
  ReLCP      lcp = TSReLCPData(ts)->lcp;
  const bool undoable = OutlastsTSStep(ts) || ChecksStages(ts) || ts->poststage;

  PetscFunctionBegin;
  *accepted = PETSC_FALSE;
  ts->time_step = step.dt;
  PetscCall(TSPreStage(ts, step.end));
  if (ts->reason < 0) PetscFunctionReturn(PETSC_SUCCESS);
  if (undoable) PetscCall(SaveSolution(ts));
  PetscCall(StepTry(lcp, step.dt, step.end, undoable));
  if (!lcp->stepper->interruption) ts->reject += lcp->statistics.retries;
  if (StepHasFailed(lcp)) ts->reason = TS_DIVERGED_STEP_REJECTED;
  /* TSStep() counts each step whose reason is not negative, but this one has been undone. */
  else if (lcp->reason < 0) ts->reason = TS_CONVERGED_USER, ts->steps--;
  if (lcp->reason < 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(TSPostStage(ts, step.end, 0, &ts->vec_sol));
  *accepted = PETSC_TRUE;
  if (ChecksStages(ts)) PetscCall(TSAdaptCheckStage(ts->adapt, ts, step.end, ts->vec_sol, accepted));
  if (ts->reason < 0) *accepted = PETSC_FALSE;
  if (!*accepted && undoable) PetscCall(TakeBack(ts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FailOnRejections(TS ts, PetscInt rejections, double dt)
{
  char detail[MESSAGE_SIZE];

  PetscFunctionBegin;
  snprintf(detail, sizeof(detail),
           "the application's check has rejected it %" PetscInt_FMT " times, down to a size of %.7g", rejections, dt);
  PetscCall(ReLCPFail(TSReLCPData(ts)->lcp, RELCP_DIVERGED_MAX_IT, detail));
  TSReLCPData(ts)->lcp->statistics.retries = 0;
  ts->reason = TS_DIVERGED_STEP_REJECTED;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Advance(TS ts)
{
  TS_ReLCP   *data = ts->data;
  ReLCP       lcp = data->lcp;
  PlannedStep step;
  PetscBool   accepted;

  PetscFunctionBegin;
  PetscCall(TSReLCPPlanStep(ts, &step));
  const double proposed = ts->time_step;
  const bool   own_choice = TSReLCPEventPhase(ts) == EVENT_NONE;

  if (own_choice) data->nominal_dt = proposed;
  if (lcp->adapt->first == 0) lcp->adapt->first = proposed;
  /* A step that is shortened only to meet a given time says nothing about how much longer the next may be. */
  bool may_grow = step.dt == proposed;

  for (PetscInt rejections = 0;; may_grow = true) {
    PetscCall(Stage(ts, step, &accepted));
    if (accepted || ts->reason) break;
    ts->reject++;
    if (++rejections <= lcp->stepper->max_retries) PetscCall(TSReLCPPlanStep(ts, &step));
    else PetscCall(FailOnRejections(ts, rejections, step.dt));
    if (ts->reason) break;
  }
  ts->time_step = proposed;
  if (!accepted) PetscFunctionReturn(PETSC_SUCCESS);
  if (lcp->adapt->on && own_choice && (may_grow || lcp->adapt->next < step.dt)) ts->time_step = lcp->adapt->next;
  if (ts->adapt->monitor)
    PetscCall(PetscViewerASCIIPrintf(ts->adapt->monitor,
                                     "    TSAdapt " TSRELCP " step %3" PetscInt_FMT " t=%-11g+%10.3e dt=%-10.3e\n",
                                     ts->steps, ts->ptime, step.dt, ts->time_step));
  ts->ptime = step.end;
  if (!OutlastsTSStep(ts)) PetscCall(StepAccept(lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Records the step and the end of the run for the next checkpoint. */
static void NoteSchedule(TS ts, PetscInt steps)
{
  const TS_ReLCP *data = ts->data;

  data->lcp->stepper->ts_step_lead = steps - data->lcp->statistics.step;
  data->lcp->checkpoints->schedule = (Schedule){TSReLCPEventPhase(ts) == EVENT_NONE ? ts->time_step : data->nominal_dt,
                                                ts->max_time < PETSC_MAX_REAL ? ts->max_time : -1,
                                                ts->max_steps != PETSC_MAX_INT ? ts->max_steps : -1};
}

static PetscErrorCode RaiseFailure(TS ts)
{
  ReLCP lcp = TSReLCPData(ts)->lcp;

  PetscFunctionBegin;
  if (StepHasFailed(lcp)) PetscCall(StepRaiseFailure(lcp));
  SETERRQ(ReLCPComm(lcp), PETSC_ERR_NOT_CONVERGED, "The application has failed step %" PetscInt_FMT " with %s",
          ts->steps + 1, TSConvergedReasons[ts->reason]);
}

PetscErrorCode TSStep_ReLCP(TS ts)
{
  const TS_ReLCP *data = ts->data;

  PetscFunctionBegin;
  PetscCall(TSReLCPRefuseUnsupported(ts));
  PetscCall(ReLCPSetUp(data->lcp));
  NoteSchedule(ts, ts->steps);
  if (!data->solving) PetscCall(CheckpointIfDue(data->lcp, false));
  PetscCall(Advance(ts));
  /* TSStep() has yet to count the step. */
  NoteSchedule(ts, ts->steps + (ts->reason >= 0));
  if (!data->solving && ts->reason >= 0) PetscCall(CheckpointIfDue(data->lcp, true));
  /* TSSolve_ReLCP() raises the error itself, after its summary. */
  if (ts->reason >= 0 || !ts->errorifstepfailed) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ReLCPFinish(data->lcp));
  PetscCall(RaiseFailure(ts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Where a TSSolve() has begun. */
typedef struct {
  double   time;
  PetscInt step;
} Start;

static void CheckEnd(TS ts, Start start)
{
  if (ts->reason) return;
  if (ts->ptime >= ts->max_time) ts->reason = TS_CONVERGED_TIME;
  else if (ts->steps >= ts->max_steps || ts->steps - start.step >= TSReLCPRunSteps(ts)) ts->reason = TS_CONVERGED_ITS;
}

static double FractionDone(TS ts, Start start)
{
  return Max((ts->ptime - start.time) / (ts->max_time - start.time),
             (double)(ts->steps - start.step) / PetscMin(ts->max_steps - start.step, TSReLCPRunSteps(ts)));
}

/* The monitors and the pre-step hook see the size that the step will really have. */
static PetscErrorCode BeforeStep(TS ts)
{
  PlannedStep step;

  PetscFunctionBegin;
  PetscCall(TSReLCPPlanStep(ts, &step));
  const double proposed = ts->time_step;

  ts->time_step = step.dt;
  PetscCall(TSMonitor(ts, ts->steps, ts->ptime, ts->vec_sol));
  if (!ts->steprollback) PetscCall(TSPreStep(ts));
  if (ts->time_step == step.dt) ts->time_step = proposed;
  PetscCall(TSReLCPEventsBegin(ts, false));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Lets the application undo the step, and otherwise accepts it. */
static PetscErrorCode JudgeStep(TS ts)
{
  PetscFunctionBegin;
  PetscCall(TSPostEvaluate(ts));
  if (!ts->steprollback) PetscCall(TSReLCPEventsHandle(ts));
  if (!ts->steprollback) PetscCall(StepAccept(TSReLCPData(ts)->lcp));
  else {
    /* The TSStep() of older PETScs has looked for the end already. */
    if (ts->reason == TS_CONVERGED_TIME || ts->reason == TS_CONVERGED_ITS) ts->reason = TS_CONVERGED_ITERATING;
    TSReLCPSpanRollBack(ts);
    PetscCall(TSPostEvaluate(ts));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Sets `failed` if a step does. */
static PetscErrorCode RunSteps(TS ts, ProgressLine *line, bool *failed)
{
  const TS_ReLCP *data = ts->data;
  const Start     start = {ts->ptime, ts->steps};

  PetscFunctionBegin;
  PetscCall(TSReLCPRefuseUnsupported(ts));
  PetscCall(ReLCPSetUp(data->lcp));
  PetscCall(TSReLCPPlanStep(ts, &(PlannedStep){0}));
  PetscCall(TSReLCPEventsBegin(ts, true));
  PetscCall(TSReLCPSpanStore(ts));
  NoteSchedule(ts, ts->steps);
  PetscCall(CheckpointIfDue(data->lcp, false));
  for (CheckEnd(ts, start); !ts->reason; CheckEnd(ts, start)) {
    PetscCall(BeforeStep(ts));
    PetscCall(TSStep(ts));
    *failed = ts->reason < 0;
    if (*failed) PetscFunctionReturn(PETSC_SUCCESS);
    if (data->lcp->stepper->interruption) {
      PetscCall(CheckpointIfDue(data->lcp, true));
      PetscFunctionReturn(PETSC_SUCCESS);
    }
    PetscCall(JudgeStep(ts));
    if (!ts->steprollback) PetscCall(TSPostStep(ts));
    NoteSchedule(ts, ts->steps);
    if (ts->steprollback) continue;
    PetscCall(TSReLCPSpanStore(ts));
    PetscCall(CheckpointIfDue(data->lcp, true));
    if (data->lcp->stepper->interruption && ts->reason != TS_CONVERGED_EVENT) ts->reason = TS_CONVERGED_USER;
    if (data->show_progress) ProgressUpdate(line, data->lcp, FractionDone(ts, start));
  }
  PetscCall(TSMonitor(ts, ts->steps, ts->ptime, ts->vec_sol));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TSSolve_ReLCP(TS ts)
{
  TS_ReLCP       *data = ts->data;
  const PetscBool raise = ts->errorifstepfailed;
  ProgressLine    line;
  bool            failed = false;

  PetscFunctionBegin;
  ProgressBegin(&line, data->lcp);
  TSReLCPRestoreFirstStep(ts);
  ts->steprollback = ts->errorifstepfailed = PETSC_FALSE;
  data->solving = true;
  const PetscErrorCode error = RunSteps(ts, &line, &failed);

  data->solving = false;
  ts->errorifstepfailed = raise;
  if (TSReLCPEventPhase(ts) != EVENT_NONE) ts->time_step = data->nominal_dt;
  /* The set-up is the only call that comes before the next TSSolve() shortens the step. */
  ts->setupcalled = PETSC_FALSE;
  ProgressClear(&line);
  PetscCall(error);
  PetscCall(ReLCPFinish(data->lcp));
  if (data->show_progress) PetscCall(ProgressSummarize(&line, data->lcp));
  if (failed && raise) PetscCall(RaiseFailure(ts));
  PetscFunctionReturn(PETSC_SUCCESS);
}
