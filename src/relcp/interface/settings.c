/* The solver's setters. */
#include <relcp/private/relcpimpl.h>

/*@
  ReLCPSetOverlapTolerance - Sets how deeply two bodies may overlap at the end of a step

  Logically Collective

  Options Database Key:
. -relcp_tol <length> - the default is 1e-5 of the smallest diameter, or 1e-5 without bodies
@*/
PetscErrorCode ReLCPSetOverlapTolerance(ReLCP lcp, PetscReal tol)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscValidLogicalCollectiveReal(lcp, tol, 2);
  PetscCheck(tol > 0 && isfinite(tol), ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE,
             "The overlap tolerance must be positive and finite, not %.7g", tol);
  lcp->tolerance = tol;
  lcp->tolerance_set = PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetOverlapTolerance - Gets the tolerance; the default one is known after `ReLCPSetUp()`

  Not Collective
@*/
PetscErrorCode ReLCPGetOverlapTolerance(ReLCP lcp, PetscReal *tol)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  *tol = lcp->tolerance;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetLimits - Sets how many LCPs one attempt at a step may solve, and how often a failed step is halved

  Logically Collective

  Options Database Keys:
+ -relcp_max_it <n>      - 1 or more; the default is 50
- -relcp_max_retries <n> - 0 to 30; the default is 10
@*/
PetscErrorCode ReLCPSetLimits(ReLCP lcp, PetscInt max_recursions, PetscInt max_retries)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck(max_recursions >= 1 && max_retries >= 0 && max_retries <= MOST_RETRIES, ReLCPComm(lcp),
             PETSC_ERR_ARG_OUTOFRANGE,
             "The limits must be 1 or more recursions and 0 to %d retries, not %" PetscInt_FMT " and %" PetscInt_FMT,
             MOST_RETRIES, max_recursions, max_retries);
  lcp->max_recursions = max_recursions;
  lcp->max_retries = max_retries;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetTaoType - Chooses the inner solver, or with NULL leaves the choice to the problem

  Logically Collective

  Options Database Key:
. -relcp_tao_type <type> - the type

  The Tao is created again whenever the number of rows changes, so its other settings come from options that start
  with `-relcp_`.
@*/
PetscErrorCode ReLCPSetTaoType(ReLCP lcp, TaoType type)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCall(PetscFree(lcp->qp.tao_type));
  PetscCall(PetscStrallocpy(type, &lcp->qp.tao_type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetWarmStart - Sets whether steps start from the last step's forces, and new rows from those of the rows they
repeat

  Logically Collective

  Options Database Key:
. -relcp_warm_start <bool> - the default is true; false gives the published method, with one first row per pair
@*/
PetscErrorCode ReLCPSetWarmStart(ReLCP lcp, PetscBool warm)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  lcp->warm = warm;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetSeed - Sets the seed of all random numbers

  Logically Collective

  Options Database Key:
. -relcp_seed <seed> - 0 or more; the default is 0
@*/
PetscErrorCode ReLCPSetSeed(ReLCP lcp, PetscInt seed)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck(seed >= 0, ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE, "The seed must be 0 or more, not %" PetscInt_FMT,
             seed);
  lcp->bodies.seed = seed;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetErrorIfNotConverged - Sets whether a failed `ReLCPStep()` or `ReLCPSolve()` raises an error, as by default

  Logically Collective

  If it does not, the caller has to look at `ReLCPGetConvergedReason()`.
@*/
PetscErrorCode ReLCPSetErrorIfNotConverged(ReLCP lcp, PetscBool raise)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  lcp->raise_failure = raise;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPMonitorSet - Adds a function to be called on every rank after each completed step

  Logically Collective

  Options Database Key:
. -relcp_monitor - prints a line for each solve
@*/
PetscErrorCode ReLCPMonitorSet(ReLCP lcp, ReLCPMonitorFn *monitor, void *context)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck(monitor, ReLCPComm(lcp), PETSC_ERR_ARG_NULL, "The monitor is NULL");
  ListAppend(&lcp->monitors, &(Monitor){monitor, context}, sizeof(Monitor));
  PetscCall(ListCheck(&lcp->monitors));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPMonitorCancel - Removes all monitors, that of `-relcp_monitor` included

  Logically Collective
@*/
PetscErrorCode ReLCPMonitorCancel(ReLCP lcp)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  lcp->monitors.count = 0;
  lcp->print_solves = PETSC_FALSE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPAddSource - Adds a source of constraint rows

  Logically Collective

  Output Parameter:
. source - optional: its handle, which the solver owns

  Under `ReLCPStep()`, the motion has a translation and a rotation vector for each point of the swarm. The points may
  be reordered or migrate before each call with `trial->solves == 0`, and stay in place until the next one.

.seealso: `ReLCPSourceAppend()`, `ReLCPSolve()`
@*/
PetscErrorCode ReLCPAddSource(ReLCP lcp, ReLCPSourceFn *inspect, void *context, ReLCPSource *source)
{
  ReLCPSource *end = &lcp->sources;

  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck(inspect, ReLCPComm(lcp), PETSC_ERR_ARG_NULL, "The source's function is NULL");
  while (*end) end = &(*end)->next;
  PetscCall(PetscNew(end));
  **end = (struct _n_ReLCPSource){.rows = &lcp->qp.jacobian.rows, .inspect = inspect, .context = context};
  if (source) *source = *end;
  PetscFunctionReturn(PETSC_SUCCESS);
}
