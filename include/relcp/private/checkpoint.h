/* Checkpoints. The settings come back at once, so that options can override them, and the state at the set-up.

   The state suits any number of ranks. Beside it lies each rank's layout: the order of its lists, which decides how
   sums round. A restart that can use the layout gives the same bits as a run that never stopped. */
#ifndef RELCP_PRIVATE_CHECKPOINT_H
#define RELCP_PRIVATE_CHECKPOINT_H

#include <relcp/private/archive.h>
#include <relcp/private/box.h>
#include <relcp/private/options.h>

/* Of the TS that drives the run. The step is 0 if there is none, and a limit that is not set is negative. */
typedef struct {
  double     dt, max_time;
  PetscInt64 max_steps;
} Schedule;

typedef struct {
  char    *restart;   /* its path, or NULL */
  Box      first_box; /* as it was given, before it shrank */
  Schedule schedule;
  PetscInt interval;
  bool     any_saved;
  /* What ends a run early. */
  double      began, max_seconds;
  bool        catches_signals;
  const char *interruption; /* its cause, or NULL */
} Checkpoints;

PetscErrorCode CheckpointReadOptions(ReLCP lcp, Options o);
PetscErrorCode CheckpointCatchSignals(Checkpoints *checkpoints, bool catches);

/* Between steps: writes a checkpoint if one is due, and after a step looks for a cause to stop. */
PetscErrorCode CheckpointIfDue(ReLCP lcp, bool after_step);
PetscErrorCode CheckpointRestore(ReLCP lcp);
PetscErrorCode CheckpointCreateSwarm(ReLCP lcp); /* with the fields of the restart, and no points */

/* Members of the solver itself. */
#define SOLVER_REALS(name, member) REALS(name, struct _p_ReLCP, member)
#define SOLVER_WHOLE(name, member) WHOLE_OF(name, struct _p_ReLCP, member)

/* The parts of the file. */
PetscErrorCode SettingsWrite(Archive *archive, ReLCP lcp);
PetscErrorCode SettingsRead(Archive *archive, ReLCP lcp);
PetscErrorCode StateWrite(Archive *archive, ReLCP lcp);
PetscErrorCode LayoutWrite(Archive *archive, ReLCP lcp);

/* The first tells whether the scene is still the one that was saved; and the second whether the layout suits it. */
PetscErrorCode StateRead(Archive *archive, ReLCP lcp, bool *unchanged);
PetscErrorCode LayoutRead(Archive *archive, ReLCP lcp, bool *restored);

#endif
