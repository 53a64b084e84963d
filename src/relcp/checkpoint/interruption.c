/* When checkpoints are written, and what ends a run early. */
#include "io/output/output.h"
#include "relcp/checkpoint/checkpoint.h"
#include "relcp/step/step.h"
#include <signal.h>

enum { SIGNALS = 2, OUT_OF_TIME = SIGNALS + 1 };

static const int         signals[SIGNALS] = {SIGTERM, SIGUSR1};
static const char *const causes[] = {NULL, "SIGTERM", "SIGUSR1", "-relcp_max_wall_time"};

/* In seconds: a step is left to finish until it has taken this long. That is well within the second that Open MPI
   leaves between SIGTERM and its kill. */
static const double grace_period = 0.25;

/* Signals belong to the process, so all of its solvers share these. */
static volatile sig_atomic_t caught;
static struct sigaction      earlier_actions[SIGNALS];
static int                   catchers;

static void Catch(int number)
{
  caught = number == signals[0] ? 1 : 2;
}

PetscErrorCode CheckpointCatchSignals(Checkpoints *checkpoints, bool catches)
{
  const struct sigaction action = {.sa_handler = Catch, .sa_flags = SA_RESTART};

  PetscFunctionBegin;
  if (catches == checkpoints->catches_signals) PetscFunctionReturn(PETSC_SUCCESS);
  checkpoints->catches_signals = catches;
  catchers += catches ? 1 : -1;
  if (catchers != (int)catches) PetscFunctionReturn(PETSC_SUCCESS);
  for (int k = 0; k < SIGNALS; k++)
    PetscCheck(!sigaction(signals[k], catches ? &action : &earlier_actions[k], catches ? &earlier_actions[k] : NULL),
               PETSC_COMM_SELF, PETSC_ERR_SYS, "Cannot catch %s", causes[k + 1]);
  caught = 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A rank that is `patient` reports no cause yet. */
static PetscErrorCode FindCause(ReLCP lcp, bool patient, const char **name)
{
  Checkpoints *c = lcp->checkpoints;
  int          cause = c->catches_signals ? caught : 0;

  PetscFunctionBegin;
  if (!cause && c->max_seconds > 0 && MPI_Wtime() - c->began >= c->max_seconds) cause = OUT_OF_TIME;
  if (patient) cause = 0;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &cause, 1, MPI_INT, MPI_MAX, ReLCPComm(lcp)));
  *name = causes[cause];
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CheckpointPoll(ReLCP lcp, const Activity *activity)
{
  const char *cause;
  char        detail[MESSAGE_SIZE];

  PetscFunctionBegin;
  if (!CheckpointsMayInterrupt(lcp->checkpoints) || !lcp->problem.of_bodies ||
      lcp->reason == RELCP_DIVERGED_INTERRUPTED)
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(FindCause(lcp, StepSeconds(lcp) < grace_period, &cause));
  if (!cause) PetscFunctionReturn(PETSC_SUCCESS);
  if (lcp->stepper->stepping) lcp->stepper->interruption = cause;
  snprintf(detail, sizeof(detail), "%s came while it was %s", cause, activity->what);
  PetscCall(ReLCPFail(lcp, RELCP_DIVERGED_INTERRUPTED, detail));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CheckpointIfDue(ReLCP lcp, bool after_step)
{
  Checkpoints *c = lcp->checkpoints;
  const char  *path = lcp->output->path[OUTPUT_CHECKPOINT];

  PetscFunctionBegin;
  lcp->stepper->interruptible = CheckpointsMayInterrupt(c);
  if (after_step && lcp->stepper->interruptible && !lcp->stepper->interruption)
    PetscCall(FindCause(lcp, false, &lcp->stepper->interruption));
  /* The first comes before any step, so that there is always one to go on from. */
  const bool due = after_step ? lcp->stepper->interruption || (c->interval && lcp->statistics.step % c->interval == 0)
                              : c->interval && !lcp->output->has_checkpoint;

  if (!path || !due) PetscFunctionReturn(PETSC_SUCCESS);

  PetscCall(OutputRecord(lcp, BEFORE_STEP));
  PetscCall(CheckpointSave(lcp, path));
  lcp->output->has_checkpoint = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CheckpointFollowPath(ReLCP lcp)
{
  PetscFunctionBegin;
  if (!lcp->set_up) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(CheckpointCatchSignals(lcp->checkpoints, lcp->output->path[OUTPUT_CHECKPOINT]));
  /* A run that has been interrupted takes no further step, and writes no checkpoint at its end. */
  if (lcp->stepper->interruption && !lcp->stepper->stepping && !lcp->output->has_checkpoint)
    PetscCall(CheckpointIfDue(lcp, true));
  PetscFunctionReturn(PETSC_SUCCESS);
}
