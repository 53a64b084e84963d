/* The TS type and its public calls. The state is in the swarm, so the TS's solution is an empty placeholder. */
#include "relcp/ts/ts.h"

static PetscErrorCode CheckType(TS ts)
{
  PetscBool ours;

  PetscFunctionBegin;
  CheckObject(ts, TS_CLASSID);
  PetscCall(PetscObjectTypeCompare((PetscObject)ts, TSRELCP, &ours));
  PetscCheck(ours, PetscObjectComm((PetscObject)ts), PETSC_ERR_ARG_WRONG, "The TS must have the type " TSRELCP);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  TSReLCPSetReLCP - Gives a `TSRELCP` the contact solver to step

  Collective

  Input Parameters:
+ ts  - a `TS` of the type `TSRELCP`
- lcp - the contact solver

  Level: beginner

.seealso: `TSReLCPGetReLCP()`, `TSRELCP`
@*/
PetscErrorCode TSReLCPSetReLCP(TS ts, ReLCP lcp)
{
  PetscFunctionBegin;
  PetscCall(CheckType(ts));
  TS_ReLCP *data = ts->data;

  CheckObject(lcp, RELCP_CLASSID);
  PetscCall(PetscObjectReference((PetscObject)lcp));
  /* A first solver that has not run leaves what TSSetTime() or TSSetTimeSpan() has set. */
  if (data->started || lcp->statistics.step || lcp->statistics.time != 0)
    ts->ptime = lcp->statistics.time, ts->steps = lcp->statistics.step;
  PetscCall(ReLCPDestroy(&data->lcp));
  data->lcp = lcp;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  TSReLCPGetReLCP - Gets the contact solver of a `TSRELCP`, borrowed

  Collective

  Input Parameter:
. ts - a `TS` of the type `TSRELCP`

  Output Parameter:
. lcp - the contact solver

  Level: beginner

  Note:
  If there is none, it creates one with the TS's options prefix. `TSSetFromOptions()` reads the solver's options too.

.seealso: `TSReLCPSetReLCP()`
@*/
PetscErrorCode TSReLCPGetReLCP(TS ts, ReLCP *lcp)
{
  PetscFunctionBegin;
  PetscCall(CheckType(ts));
  CheckNotNull(lcp);
  TS_ReLCP *data = ts->data;

  if (!data->lcp) {
    PetscCall(ReLCPCreate(PetscObjectComm((PetscObject)ts), &data->lcp));
    PetscCall(PetscObjectSetOptions((PetscObject)data->lcp, ((PetscObject)ts)->options));
    PetscCall(ReLCPSetOptionsPrefix(data->lcp, ((PetscObject)ts)->prefix));
  }
  *lcp = data->lcp;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  TSReLCPSetProgress - Sets whether `TSSolve()` prints a progress line and a summary

  Logically Collective

  Input Parameters:
+ ts   - a `TS` of the type `TSRELCP`
- show - whether the progress is printed

  Options Database Key:
. -ts_relcp_progress <bool> - the default is false, but true in the relcp program

  Level: beginner

.seealso: `TSReLCPGetProgress()`, `TSRELCP`
@*/
PetscErrorCode TSReLCPSetProgress(TS ts, PetscBool show)
{
  PetscFunctionBegin;
  PetscCall(CheckType(ts));
  TS_ReLCP *data = ts->data;

  data->show_progress = show;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  TSReLCPGetProgress - Gets whether `TSSolve()` prints a progress line and a summary

  Not Collective

  Input Parameter:
. ts - a `TS` of the type `TSRELCP`

  Output Parameter:
. show - whether the progress is printed

  Level: beginner

.seealso: `TSReLCPSetProgress()`
@*/
PetscErrorCode TSReLCPGetProgress(TS ts, PetscBool *show)
{
  PetscFunctionBegin;
  PetscCall(CheckType(ts));
  CheckNotNull(show);
  *show = ((const TS_ReLCP *)ts->data)->show_progress;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Resume(TS ts, ReLCP lcp)
{
  PetscFunctionBegin;
  ts->ptime = lcp->statistics.time;
  ts->steps = (PetscInt)(lcp->statistics.step + lcp->stepper->ts_step_lead);
  PetscCall(TSReLCPResumeStepSize(ts));
  TSReLCPData(ts)->resumed = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TSSetUp_ReLCP(TS ts)
{
  TS_ReLCP *data = ts->data;
  ReLCP     lcp;

  PetscFunctionBegin;
  PetscCheck(data->lcp || !data->cloned, PetscObjectComm((PetscObject)ts), PETSC_ERR_ARG_WRONGSTATE,
             "TSClone() does not copy the bodies: give the clone a solver with TSReLCPSetReLCP()");
  PetscCall(TSReLCPGetReLCP(ts, &lcp));
  PetscCall(TSReLCPRefuseUnsupported(ts));
  PetscCall(ReLCPSetUp(lcp));
  if (lcp->restart && !data->resumed) PetscCall(Resume(ts, lcp));
  data->first_dt = ts->time_step;
  data->started = true;
  PetscCall(TSReLCPSpanSetUp(ts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TSSetFromOptions_ReLCP(TS ts, OptionItems items)
{
  TS_ReLCP     *data = ts->data;
  const Options o = {.object = (PetscObject)ts, .items = items};
  ReLCP         lcp;

  PetscFunctionBegin;
  PetscCall(TSReLCPCheckStepOptions(ts, &ts->time_step));
  PetscCall(OptionBool(o, "-ts_relcp_progress", "Print a progress line and a summary", &data->show_progress));
  PetscCall(TSReLCPGetReLCP(ts, &lcp));
  PetscCall(ReLCPSetFromOptions(lcp));
  if (lcp->restart && !data->resumed) PetscCall(TSReLCPTakeSchedule(ts, &lcp->checkpoints->schedule));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TSView_ReLCP(TS ts, PetscViewer viewer)
{
  const TS_ReLCP *data = ts->data;

  PetscFunctionBegin;
  if (data->lcp) PetscCall(ReLCPView(data->lcp, viewer));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TSInterpolate_ReLCP(TS ts, PETSC_UNUSED PetscReal time, PETSC_UNUSED Vec solution)
{
  SETERRQ(PetscObjectComm((PetscObject)ts), PETSC_ERR_SUP,
          "TSInterpolate(): bodies cannot be interpolated; TSSetTimeSpan() makes steps end at given times");
}

static PetscErrorCode TSDestroy_ReLCP(TS ts)
{
  TS_ReLCP *data = ts->data;

  PetscFunctionBegin;
  PetscCall(ReLCPDestroy(&data->lcp));
  PetscCall(VecDestroy(&data->start_solution));
  PetscCall(PetscFree(data->search.tolerances));
  PetscCall(PetscFree(ts->data));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*MC
  TSRELCP - Steps the bodies of a `ReLCP` with PETSc's time stepper

  Options Database Keys:
+ -ts_type relcp            - chooses it, after `ReLCPInitializePackage()`
- -ts_relcp_progress <bool> - prints a progress line and a summary

  Level: beginner

  Notes:
  The state is in the solver's swarm, so call `TSSolve()` with no vector. It ends with `ReLCPFinish()`. The solver
  retries and adapts the steps itself, within the limits of `TSAdaptSetStepLimits()`. After a restart, the step and the
  end of the run are those of the checkpoint unless options give others.

  It honours events, time spans and the step hooks, and refuses what it cannot honour. docs/petsc.md lists both.

.seealso: `TSReLCPSetReLCP()`, `TSReLCPGetReLCP()`, `TSReLCPSetProgress()`, `ReLCPStep()`, `ReLCPSetAdaptive()`
M*/
PetscErrorCode TSCreate_ReLCP(TS ts)
{
  TS_ReLCP *data;
  TSAdapt   adapt;
  Vec       placeholder = NULL;

  PetscFunctionBegin;
  PetscCall(PetscNew(&data));
  ts->data = data;
  ts->ops->setup = TSSetUp_ReLCP;
  ts->ops->step = TSStep_ReLCP;
  ts->ops->solve = TSSolve_ReLCP;
  ts->ops->rollback = TSRollBack_ReLCP;
  ts->ops->interpolate = TSInterpolate_ReLCP;
  ts->ops->setfromoptions = TSSetFromOptions_ReLCP;
  ts->ops->view = TSView_ReLCP;
  ts->ops->destroy = TSDestroy_ReLCP;
  ts->default_adapt_type = TSADAPTNONE;
  if (ts->exact_final_time == TS_EXACTFINALTIME_UNSPECIFIED) ts->exact_final_time = TS_EXACTFINALTIME_MATCHSTEP;
  /* A clone shares the TSAdapt of its original. TSClone() goes on to clear its solution without freeing it. */
  PetscCall(TSGetAdapt(ts, &adapt));
  data->cloned = ((PetscObject)adapt)->refct > 1;
  if (!ts->vec_sol && !data->cloned) {
    PetscCall(VecEnsure(PetscObjectComm((PetscObject)ts), 0, &placeholder));
    PetscCall(TSSetSolution(ts, placeholder));
    PetscCall(VecDestroy(&placeholder));
  }
  /* TSSetFromOptions() parses these options before it calls the type, so they are checked here first. */
  PetscCall(TSReLCPCheckStepOptions(ts, &(double){0}));
  PetscFunctionReturn(PETSC_SUCCESS);
}
