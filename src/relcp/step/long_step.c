/* Says what a long step is doing. */
#include "relcp/step/step.h"
#include <unistd.h>

/* The time between reports doubles, up to this many seconds. */
static const double longest_pause = 600;

typedef struct LongStep {
  double delay;       /* of the first report, in seconds; 0 is never */
  double began, next; /* the step that was last polled, by its start; and its age at which a report is due */
} LongStep;

PetscErrorCode PrintNotice(ReLCP lcp, const char *text)
{
  int rank;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(ReLCPComm(lcp), &rank));
  if (rank) PetscFunctionReturn(PETSC_SUCCESS);
  fprintf(PETSC_STDOUT, "%s%s\n", PrintsToTerminal() ? "\r\033[K" : "", text);
  fflush(PETSC_STDOUT);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Open MPI's launcher makes standard output a terminal even when it goes to a file, but not standard error. */
bool PrintsToTerminal(void)
{
  return isatty(fileno(PETSC_STDOUT)) && isatty(STDERR_FILENO);
}

static PetscErrorCode Report(ReLCP lcp, const Activity *activity, double seconds)
{
  const ReLCPStatistics *statistics = &lcp->statistics;
  char                   where[2 * NAME_SIZE], error[NAME_SIZE] = "", line[MESSAGE_SIZE];

  PetscFunctionBegin;
  if (lcp->stepper->stepping)
    snprintf(where, sizeof(where), "Step %" PetscInt_FMT " has taken %.3g s and %lld LCPs; in substep %lld of %lld",
             statistics->step + 1, seconds, (long long)statistics->recursions, (long long)lcp->attempt.substep + 1,
             1LL << statistics->retries);
  else snprintf(where, sizeof(where), "The set-up has taken %.3g s;", seconds);
  if (activity->error != 0 || activity->goal != 0)
    snprintf(error, sizeof(error), ", error %.2e, goal %.2e", activity->error, activity->goal);
  snprintf(line, sizeof(line), "%s it is %s: %lld %s%s", where, activity->what, (long long)activity->count,
           activity->unit, error);
  PetscCall(PrintNotice(lcp, line));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Only rank 0 prints, so the ranks' clocks need not agree. */
static PetscErrorCode Poll(ReLCP lcp, const Activity *activity)
{
  LongStep *report = lcp->long_step;

  PetscFunctionBegin;
  if (report->delay == 0 || !lcp->problem.of_bodies || lcp->stepper->interruption) PetscFunctionReturn(PETSC_SUCCESS);
  const double seconds = StepSeconds(lcp);

  if (report->began != lcp->stepper->began) report->began = lcp->stepper->began, report->next = report->delay;
  if (seconds < report->next) PetscFunctionReturn(PETSC_SUCCESS);
  report->next = seconds + Min(seconds, Max(longest_pause, report->delay));
  PetscCall(Report(lcp, activity, seconds));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void *State(ReLCP lcp)
{
  return lcp->long_step;
}

static const Setting settings[] = {
    {"-relcp_long_step_report", "Seconds after which a step says what it is doing; 0 is never", SETTING_REAL,
     MEMBER(LongStep, delay), .initial = 5, .sign = NOT_NEGATIVE, .storage = UNSTORED_PRINTING},
    {0}};

static PetscErrorCode Create(ReLCP lcp)
{
  PetscFunctionBegin;
  PetscCall(PetscNew(&lcp->long_step));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroy(ReLCP lcp)
{
  PetscFunctionBegin;
  PetscCall(PetscFree(lcp->long_step));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Component long_step_component = {
    .state = State, .settings = settings, .create = Create, .destroy = Destroy, .poll = Poll};
