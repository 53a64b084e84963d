/* When checkpoints are written, and what ends a run early. */
#include <relcp/private/relcpimpl.h>
#include <signal.h>

enum { SIGNALS = 2, OUT_OF_TIME = SIGNALS + 1 };

static const int         signals[SIGNALS] = {SIGTERM, SIGUSR1};
static const char *const causes[] = {NULL, "SIGTERM", "SIGUSR1", "-relcp_max_wall_time"};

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

static PetscErrorCode LookForInterruption(ReLCP lcp)
{
  Checkpoints *c = &lcp->checkpoints;
  int          cause = c->catches_signals ? caught : 0;

  PetscFunctionBegin;
  if (!c->catches_signals && c->max_seconds == 0) PetscFunctionReturn(PETSC_SUCCESS);
  if (!cause && c->max_seconds > 0 && MPI_Wtime() - c->began >= c->max_seconds) cause = OUT_OF_TIME;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &cause, 1, MPI_INT, MPI_MAX, ReLCPComm(lcp)));
  c->interruption = causes[cause];
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CheckpointIfDue(ReLCP lcp, bool after_step)
{
  Checkpoints *c = &lcp->checkpoints;
  const char  *path = lcp->output.path[OUTPUT_CHECKPOINT];

  PetscFunctionBegin;
  if (after_step) PetscCall(LookForInterruption(lcp));
  /* The first comes before any step, so that there is always one to go on from. */
  const bool due = after_step ? c->interruption || (c->interval && lcp->statistics.step % c->interval == 0)
                              : c->interval && !c->any_saved;

  if (!path || !due) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ReLCPSetUp(lcp));
  PetscCall(ReLCPRecord(lcp, BEFORE_STEP));
  PetscCall(ReLCPSaveCheckpoint(lcp, path));
  c->any_saved = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetInterrupted - Gets whether a signal or the limit on the wall time has ended the run

  Not Collective

  Options Database Key:
. -relcp_max_wall_time <time> - seconds, or hours:minutes:seconds, from `ReLCPCreate()`

  With `-relcp_checkpoint`, SIGTERM and SIGUSR1 let the step finish and write a checkpoint. `TSSolve()` then returns
with `TS_CONVERGED_USER`. An application's own loop should ask this after each `ReLCPStep()`, since a further step is an
error.
@*/
PetscErrorCode ReLCPGetInterrupted(ReLCP lcp, PetscBool *interrupted)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  *interrupted = lcp->checkpoints.interruption ? PETSC_TRUE : PETSC_FALSE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Returns 0 if it is no duration. Two parts would be minutes and seconds to Slurm but hours and minutes to LSF. */
static double Seconds(const char *text)
{
  double seconds = 0;
  int    parts = 0;

  for (char *end;; text = end + 1) {
    const double value = strtod(text, &end);

    if (end == text || !(value >= 0) || (*end && *end != ':')) return 0;
    seconds = 60 * seconds + value;
    parts++;
    if (!*end) return parts == 1 || parts == 3 ? seconds : 0;
  }
}

PetscErrorCode CheckpointReadOptions(ReLCP lcp, Options o)
{
  Checkpoints *c = &lcp->checkpoints;
  char        *text = NULL, given[PETSC_MAX_PATH_LEN];

  PetscFunctionBegin;
  PetscCall(OptionString(o, "-relcp_restart", "Go on from this checkpoint", &text));
  PetscCall(PetscStrncpy(given, text, sizeof(given)));
  PetscCall(PetscFree(text));
  if (given[0] && !c->restart) PetscCall(ReLCPSetRestart(lcp, given));
  PetscCall(OptionString(o, "-relcp_checkpoint", "Write the whole state to this HDF5 file",
                         &lcp->output.path[OUTPUT_CHECKPOINT]));
  const PetscInt interval = c->interval;

  PetscCall(OptionInt(o, "-relcp_checkpoint_interval", "Steps between checkpoints; 0 is only at the end", 0,
                      PETSC_MAX_INT, &c->interval));
  PetscCheck(c->interval == interval || !c->interval || lcp->output.path[OUTPUT_CHECKPOINT], ReLCPComm(lcp),
             PETSC_ERR_USER_INPUT, "-relcp_checkpoint_interval: %" PetscInt_FMT " needs -relcp_checkpoint FILE",
             c->interval);
  PetscCall(OptionString(o, "-relcp_max_wall_time", "Stop after so many seconds, or hours:minutes:seconds", &text));
  PetscCall(PetscStrncpy(given, text, sizeof(given)));
  PetscCall(PetscFree(text));
  if (given[0]) c->max_seconds = Seconds(given);
  PetscCheck(!given[0] || c->max_seconds > 0, ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
             "-relcp_max_wall_time: '%s' is neither a positive number of seconds nor hours:minutes:seconds", given);
  PetscFunctionReturn(PETSC_SUCCESS);
}
