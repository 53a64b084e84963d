/* The size of each step of the TS type: its limits, and how it meets the end of the run and the times of a span.

   TSAdaptChoose() is not used. It would split the last two steps of every run, and it remembers the size that it has
   shortened, which no checkpoint holds. */
#include "relcp/step/tuning.h"
#include "relcp/ts/ts.h"

/* A remainder of the run below this fraction of a step joins the last step. */
static const double negligible_remainder = 1e-6;

/* The relative rounding error of a time that is a sum of steps. */
static const double time_rounding = 4 * DBL_EPSILON;

/* What PETSc has until the application sets something else. */
static const double unset_dt_min = 1e-20, unset_dt_max = 1e20;
enum { UNSET_MAX_REJECTIONS = 10 };

static PetscErrorCode TakeLimits(TS ts, ReLCP lcp)
{
  const double dt_min = ts->adapt->dt_min, dt_max = ts->adapt->dt_max;
  Adaptation  *adapt = lcp->adapt;

  PetscFunctionBegin;
  PetscCheck(!adapt->on || adapt->smallest <= dt_max, ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
             "-relcp_adapt_dt_min: %.7g is above -ts_adapt_dt_max, %.7g", adapt->smallest, dt_max);
  PetscCheck(!adapt->on || adapt->largest == 0 || dt_min <= adapt->largest, ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
             "-ts_adapt_dt_min: %.7g is above -relcp_adapt_dt_max, %.7g", dt_min, adapt->largest);
  adapt->ts_limits[0] = dt_min == unset_dt_min ? 0 : dt_min;
  adapt->ts_limits[1] = dt_max == unset_dt_max ? 0 : dt_max;
  if (ts->max_reject != UNSET_MAX_REJECTIONS)
    lcp->stepper->max_retries = ts->max_reject < 0 ? MAX_RETRIES : PetscMin(ts->max_reject, MAX_RETRIES);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static double WithinLimits(TS ts, double dt)
{
  return Clamp(dt, ts->adapt->dt_min, ts->adapt->dt_max);
}

/* The next time at which a step has to end. */
static double NextStop(TS ts)
{
  const TimeSpan span = TSReLCPSpan(ts);

  for (PetscInt k = span.next; k < span.count; k++)
    if (span.times[k] > ts->ptime) return Min(span.times[k], ts->max_time);
  return ts->exact_final_time == TS_EXACTFINALTIME_STEPOVER ? INFINITY : ts->max_time;
}

/* In a span, steps follow the rule of PETSc's own types. From the second on, one is stretched a little or the last two
   share what is left, so that none is very short. */
static double EvenOut(TS ts, double left)
{
  const double dt = ts->time_step, *factors = ts->adapt->matchstepfac;

  if (!ts->steps || left <= dt * (1 + negligible_remainder) || left >= dt * (factors[1] - negligible_remainder))
    return dt;
  if (left < Min(dt * (1 + factors[0]), ts->adapt->dt_max)) return left;
  return left / 2 < ts->adapt->dt_min ? dt : left / 2;
}

PetscErrorCode TSReLCPPlanStep(TS ts, PlannedStep *step)
{
  ReLCP            lcp = TSReLCPData(ts)->lcp;
  const EventPhase phase = TSReLCPEventPhase(ts);
  const double     recheck = ts->event ? TSReLCPData(ts)->search.recheck_time : ts->ptime;
  const double     stop = recheck > ts->ptime ? Min(recheck, NextStop(ts)) : NextStop(ts), left = stop - ts->ptime;

  PetscFunctionBegin;
  PetscCheck(ts->time_step > 0 && isfinite(ts->time_step), ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
             "-ts_dt: %.7g is not positive and finite", ts->time_step);
  PetscCall(TakeLimits(ts, lcp));
  if (lcp->statistics.time != ts->ptime) lcp->statistics.time = ts->ptime, lcp->stepper->time_error = 0;
  ts->time_step = phase == EVENT_NONE ? WithinLimits(ts, ts->time_step) : Min(ts->time_step, ts->adapt->dt_max);
  const double dt = phase == EVENT_NONE && TSReLCPSpan(ts).count ? EvenOut(ts, left) : ts->time_step;

  /* To stretch a step while an event is being located would undo the narrowing of its interval. */
  if (left <= 0 || left > dt * (1 + (phase == EVENT_LOCATING ? 0 : negligible_remainder)))
    *step = (PlannedStep){dt, StepEndTime(lcp, dt)};
  /* A step that differs from the others only by the rounding of the time is the same step. */
  else *step = (PlannedStep){fabs(left - dt) > time_rounding * fabs(stop) ? left : dt, stop};
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TSReLCPResumeStepSize(TS ts)
{
  ReLCP         lcp = TSReLCPData(ts)->lcp;
  const double *stored = lcp->adapt->ts_limits;
  TSAdapt       adapt = ts->adapt;

  PetscFunctionBegin;
  /* A stored limit gives way to a new one, also to one of the other kind that contradicts it. */
  if (adapt->dt_min == unset_dt_min && stored[0] > 0 && stored[0] < adapt->dt_max) adapt->dt_min = stored[0];
  if (adapt->dt_max == unset_dt_max && stored[1] > adapt->dt_min) adapt->dt_max = stored[1];
  /* Given the same first step as the original run, an adaptive run goes on with the step that it had reached. */
  if (lcp->adapt->on && WithinLimits(ts, ts->time_step) == lcp->adapt->first && lcp->checkpoints->schedule.dt > 0)
    ts->time_step = lcp->checkpoints->schedule.dt;
  PetscFunctionReturn(PETSC_SUCCESS);
}

void TSReLCPRestoreFirstStep(TS ts)
{
  TS_ReLCP      *data = ts->data;
  const TimeSpan span = TSReLCPSpan(ts);
  /* Once all times of a span have passed, what PETSc takes for the next is arbitrary. */
  const bool shortened = span.count ? span.next >= span.count || ts->time_step == span.times[span.next] - ts->ptime
                                    : ts->time_step == ts->max_time - ts->ptime;

  if (shortened && data->first_dt > 0) ts->time_step = data->first_dt;
  data->first_dt = 0;
}
