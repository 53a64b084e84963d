/* Runs PETSc's event handler, which locates an event by undoing steps and choosing the sizes of the next. */
#include "relcp/ts/ts.h"

/* The handler trusts the indicators at the end of a step that it has undone. But the short steps that take its place
   differ from it by the error of a step, or by their noise, and may not reach the event by that time. So that end is
   checked again after so many of them, or once less than this fraction of a step is left. */
enum { SHORT_STEPS_BEFORE_RECHECK = 4 };
static const double narrow_interval = 1e-4;

/* An interval of this fraction of the time is too near to its rounding to be narrowed. */
static const double unresolved_interval = 16 * DBL_EPSILON;

EventPhase TSReLCPEventPhase(TS ts)
{
  if (!ts->event) return EVENT_NONE;
#if PETSC_VERSION_LT(3, 21, 0)
  return ts->event->status == TSEVENT_NONE         ? EVENT_NONE
         : ts->event->status == TSEVENT_PROCESSING ? EVENT_LOCATING
                                                   : EVENT_PASSED;
#else
  return !ts->event->processing ? EVENT_NONE : ts->event->iterctr ? EVENT_LOCATING : EVENT_PASSED;
#endif
}

/* Makes the handler forget the event that it was working on. */
static void Forget(TSEvent event)
{
#if PETSC_VERSION_LT(3, 21, 0)
  event->status = TSEVENT_NONE;
  for (PetscInt k = 0; k < event->nevents; k++) event->zerocrossing[k] = PETSC_FALSE, event->side[k] = 0;
#else
  event->processing = PETSC_FALSE;
#endif
}

/* Before PETSc 3.21, a run goes on after an event with the step that the TS had at TSSetEventHandler(). Unless the
   application has chosen it, that would undo a later -ts_dt, a restart and adaptive steps. */
static PetscErrorCode KeepStepAfterEvent(PETSC_UNUSED TS ts)
{
  PetscFunctionBegin;
#if PETSC_VERSION_LT(3, 21, 0)
  const PetscObject object = (PetscObject)ts;
  const double      default_dt = 0.1;
  TS_ReLCP         *data = ts->data;
  EventSearch      *search = &data->search;
  double           *step = &ts->event->timestep_posteventinterval;
  PetscBool         has_dt, chosen;

  if (search->handler != ts->event) {
    PetscCall(PetscOptionsHasName(object->options, object->prefix, "-ts_dt", &has_dt));
    PetscCall(PetscOptionsHasName(object->options, object->prefix, "-ts_event_post_eventinterval_step", &chosen));
    const bool inherited = has_dt || data->resumed || *step == default_dt || *step == data->nominal_dt;

    search->handler = ts->event;
    search->unchosen_step = inherited && !chosen ? *step : 0;
  }
  if (*step == search->unchosen_step) *step = search->unchosen_step = data->nominal_dt;
#endif
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* An indicator that jumps never comes within its tolerance. If the step just undone was too short to narrow, it is
   taken again, and any value of the indicators that changed their sign counts as zero. */
static PetscErrorCode AcceptJumps(TS ts)
{
  EventSearch *search = &TSReLCPData(ts)->search;
  TSEvent      event = ts->event;
  const double width = event->ptime_right - ts->ptime;

  PetscFunctionBegin;
  if (!ts->steprollback || width > Max(2 * event->timestep_min, unresolved_interval * fabs(ts->ptime)))
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscMalloc1(event->nevents + 1, &search->tolerances));
  PetscCall(PetscArraycpy(search->tolerances, event->vtol, event->nevents));
  for (PetscInt k = 0; k < event->nevents; k++)
    if ((event->fvalue[k] < 0) != (event->fvalue_prev[k] < 0) && event->fvalue[k] * event->direction[k] >= 0 &&
        fabs(event->fvalue_prev[k]) > event->vtol[k])
      event->vtol[k] = INFINITY;
  search->recheck_time = event->ptime_right;
  ts->time_step = width;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RestoreTolerances(TS ts)
{
  EventSearch *search = &TSReLCPData(ts)->search;

  PetscFunctionBegin;
  for (PetscInt k = 0; search->tolerances && k < ts->event->nevents; k++)
    if (ts->event->vtol[k] == INFINITY) ts->event->vtol[k] = search->tolerances[k];
  PetscCall(PetscFree(search->tolerances));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc's own loop evaluates the indicators only at step 0. They are also needed after a restart, after the application
   has changed the bodies between two solves, and when it sets a handler or the time from a hook. */
PetscErrorCode TSReLCPEventsBegin(TS ts, bool afresh)
{
  PetscFunctionBegin;
  if (!ts->event || (!afresh && (ts->event->ptime_prev == ts->ptime || TSReLCPEventPhase(ts) != EVENT_NONE)))
    PetscFunctionReturn(PETSC_SUCCESS);
  Forget(ts->event);
  PetscCall(RestoreTolerances(ts));
  TSReLCPData(ts)->search.recheck_time = -INFINITY;
  TSReLCPData(ts)->search.short_steps = 0;
  PetscCall(TSEventInitialize(ts->event, ts, ts->ptime, ts->vec_sol));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The step's output comes first, since its contacts belong to the bodies as the step has left them. */
static PetscErrorCode PostEvent(TS ts, PetscInt count, PetscInt events[], PetscReal time, Vec solution,
                                PetscBool forward, void *context)
{
  const TS_ReLCP *data = ts->data;

  PetscFunctionBegin;
  PetscCall(StepAccept(data->lcp));
  PetscCall(RestoreTolerances(ts));
  PetscCall(data->search.postevent(ts, count, events, time, solution, forward, context));
  /* PETSc evaluates the indicators again only if the solution has changed, and it cannot see the bodies. */
  PetscCall(PetscObjectStateIncrease((PetscObject)solution));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Starts the search again with a step to the end of its interval, if that end is in doubt. */
static PetscErrorCode RecheckIfDue(TS ts)
{
  TS_ReLCP    *data = ts->data;
  const double end = ts->event->ptime_right;

  PetscFunctionBegin;
  if (ts->steprollback || TSReLCPEventPhase(ts) != EVENT_LOCATING) data->search.short_steps = 0;
  else if (++data->search.short_steps == SHORT_STEPS_BEFORE_RECHECK ||
           end - ts->ptime < narrow_interval * data->nominal_dt) {
    PetscCall(TSReLCPEventsBegin(ts, true));
    data->search.recheck_time = end;
    ts->time_step = data->nominal_dt;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TSReLCPEventsHandle(TS ts)
{
  TS_ReLCP                    *data = ts->data;
  const TSExactFinalTimeOption final_time = ts->exact_final_time;

  PetscFunctionBegin;
  if (!ts->event) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(KeepStepAfterEvent(ts));
  data->search.postevent = ts->event->postevent;
  if (data->search.postevent) ts->event->postevent = PostEvent;
  /* Otherwise the handler would cut ts->time_step to the time that is left, and later steps would stay that short. */
  ts->exact_final_time = TS_EXACTFINALTIME_STEPOVER;
  const PetscErrorCode error = TSEventHandler(ts);

  ts->exact_final_time = final_time;
  ts->event->postevent = data->search.postevent;
  PetscCall(error);
  PetscCall(RestoreTolerances(ts));
  PetscCall(RecheckIfDue(ts));
  PetscCall(AcceptJumps(ts));
  /* The handler's formula breaks down on an indicator that is piecewise constant, such as a count. */
  if (TSReLCPEventPhase(ts) == EVENT_LOCATING && !(ts->time_step > 0))
    ts->time_step = (ts->event->ptime_right - ts->ptime) / 2;
  if (ts->reason != TS_CONVERGED_EVENT) PetscFunctionReturn(PETSC_SUCCESS);
  /* A later solve or a restart goes on with whole steps, not with the rest of this one. */
  Forget(ts->event);
  ts->time_step = data->nominal_dt;
  PetscFunctionReturn(PETSC_SUCCESS);
}
