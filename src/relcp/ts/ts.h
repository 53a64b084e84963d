/* What the files of the TS type share. */
#ifndef RELCP_RELCP_TS_TS_H
#define RELCP_RELCP_TS_TS_H

#include "relcp/checkpoint/checkpoint.h"
#include "relcp/step/step.h"
#include <petsc/private/tsimpl.h>

/* What the type keeps beside PETSc's event handler. */
typedef struct {
  int    short_steps;  /* in a row that have ended before the event */
  double recheck_time; /* the end of an event's interval, at which a step has to end again; or a time that has passed */
  TSEvent handler;     /* the last that was seen */
  double  unchosen_step; /* its step after an event, unless the application has chosen that; or 0 */

  /* The handler's own, while an interval that cannot be narrowed has made some infinite; or NULL. */
  PetscReal *tolerances;

  /* The application's, while the handler runs. */
  PetscErrorCode (*postevent)(TS, PetscInt, PetscInt[], PetscReal, Vec, PetscBool, void *);
} EventSearch;

typedef struct {
  ReLCP       lcp;
  PetscBool   show_progress;
  bool        cloned;         /* made by TSClone() */
  bool        started;        /* it has been set up at least once */
  bool        solving;        /* within TSSolve(), which accepts the steps and writes the checkpoints itself */
  bool        resumed;        /* the TS has taken the time and the step count of a restart */
  double      first_dt;       /* the step before TSSolve() shortens it to the time that is left; 0 once restored */
  double      nominal_dt;     /* the last step that was not the event handler's choice, before any shortening */
  Vec         start_solution; /* the application's own solution vector before a step that may be undone */
  EventSearch search;
} TS_ReLCP;

static inline TS_ReLCP *TSReLCPData(TS ts)
{
  return ts->data;
}

PetscErrorCode TSCreate_ReLCP(TS ts);
PetscErrorCode TSStep_ReLCP(TS ts);
PetscErrorCode TSSolve_ReLCP(TS ts);
PetscErrorCode TSRollBack_ReLCP(TS ts);

/* Raises an error if the TS has been asked for something that this type cannot do. */
PetscErrorCode TSReLCPRefuseUnsupported(TS ts);

/* The most steps of one TSSolve(), or PETSC_MAX_INT. */
static inline PetscInt TSReLCPRunSteps(PETSC_UNUSED TS ts)
{
#if PETSC_VERSION_GE(3, 24, 0)
  if (ts->run_steps >= 0) return ts->run_steps;
#endif
  return PETSC_MAX_INT;
}

/* Leaves the time step in the options under the spelling that this PETSc reads, and sets dt to it if it is there. */
PetscErrorCode TSReLCPCheckStepOptions(TS ts, double *dt);

/* Takes the step and the end of the run from a checkpoint, unless options give them. */
PetscErrorCode TSReLCPTakeSchedule(TS ts, const Schedule *schedule);

/* Step sizes. Between steps, ts->time_step is not shortened to meet the end of the run or a time of the span. */
typedef struct {
  double dt, end;
} PlannedStep;

/* Gives the solver the TS's time and limits, and brings ts->time_step within those. */
PetscErrorCode TSReLCPPlanStep(TS ts, PlannedStep *step);
PetscErrorCode TSReLCPResumeStepSize(TS ts);

/* Undoes what TSSolve() has done to ts->time_step before it calls the type. */
void TSReLCPRestoreFirstStep(TS ts);

/* The times of TSSetTimeSpan() or TSSetEvaluationTimes(). */
typedef struct {
  PetscInt         count; /* 0 if there are none */
  PetscInt         next;  /* the first that has not been reached */
  const PetscReal *times;
} TimeSpan;

TimeSpan       TSReLCPSpan(TS ts);
PetscErrorCode TSReLCPSpanSetUp(TS ts);
void           TSReLCPSpanRollBack(TS ts); /* once ts->ptime is back at the start of the step */
PetscErrorCode TSReLCPSpanStore(TS ts);    /* keeps the solution, if a time of the span has been reached */

/* What PETSc's event handler is doing. In the last two it has chosen ts->time_step. */
typedef enum { EVENT_NONE, EVENT_LOCATING, EVENT_PASSED } EventPhase;

EventPhase     TSReLCPEventPhase(TS ts);
PetscErrorCode TSReLCPEventsBegin(TS ts, bool afresh); /* before each step */
PetscErrorCode TSReLCPEventsHandle(TS ts);             /* after it; may undo it */

#endif
