/* What reports on the steps, and the ownership of the application's contexts. */
#include "lcp/recursion.h"
#include "relcp/interface/access.h"

/*@
  ReLCPMonitorSet - Adds a function to be called on every rank after each completed step

  Logically Collective

  Input Parameters:
+ lcp     - the contact solver
. monitor - the function
- context - passed to the function; may be NULL

  Level: intermediate

.seealso: `ReLCPMonitorGet()`, `ReLCPMonitorCancel()`, `ReLCPSetContextDestroy()`
@*/
PetscErrorCode ReLCPMonitorSet(ReLCP lcp, ReLCPMonitorFn *monitor, void *context)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  PetscCheck(monitor, ReLCPComm(lcp), PETSC_ERR_ARG_NULL, "The monitor is NULL");
  ListPush(&lcp->callbacks->monitors, &(Monitor){monitor, context});
  PetscCall(ListCheck(&lcp->callbacks->monitors.untyped));
  PetscCall(CallbacksReleaseUnused(lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPMonitorGet - Gets one of the monitors

  Not Collective

  Input Parameters:
+ lcp   - the contact solver
- index - from 0, in the order in which they were added

  Output Parameters:
+ function - optional: the function, or NULL if there are no more
- context  - optional: its context

  Level: intermediate

.seealso: `ReLCPMonitorSet()`
@*/
PetscErrorCode ReLCPMonitorGet(ReLCP lcp, PetscInt index, ReLCPMonitorFn **function, void **context)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  PetscCheck(index >= 0, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE, "The index %" PetscInt_FMT " is negative", index);
  const Monitor found = index < lcp->callbacks->monitors.count ? lcp->callbacks->monitors.items[index] : (Monitor){0};

  if (function) *function = found.function;
  if (context) *context = found.context;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPMonitorCancel - Removes all monitors, that of `-relcp_monitor` included

  Logically Collective

  Input Parameter:
. lcp - the contact solver

  Level: intermediate

.seealso: `ReLCPMonitorSet()`
@*/
PetscErrorCode ReLCPMonitorCancel(ReLCP lcp)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  lcp->callbacks->monitors.count = 0;
  lcp->recursion->print_solves = PETSC_FALSE;
  PetscCall(CallbacksReleaseUnused(lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetPrintSolves - Sets whether to print the overlap and the iterations of each LCP

  Logically Collective

  Input Parameters:
+ lcp   - the contact solver
- print - whether to print

  Options Database Key:
. -relcp_monitor <bool> - the default is false

  Level: intermediate

  Note:
  `ReLCPMonitorCancel()` turns it off too.

.seealso: `ReLCPGetPrintSolves()`
@*/
PetscErrorCode ReLCPSetPrintSolves(ReLCP lcp, PetscBool print)
{
  return SetInteger(lcp, "-relcp_monitor", print);
}

/*@
  ReLCPGetPrintSolves - Gets whether to print the overlap and the iterations of each LCP

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. print - whether to print

  Level: intermediate

.seealso: `ReLCPSetPrintSolves()`
@*/
PetscErrorCode ReLCPGetPrintSolves(ReLCP lcp, PetscBool *print)
{
  return GetSetting(lcp, "-relcp_monitor", print);
}

/*@
  ReLCPSetPrintConvergedReason - Sets whether to print why each attempt at a step ended

  Logically Collective

  Input Parameters:
+ lcp   - the contact solver
- print - whether to print

  Options Database Key:
. -relcp_converged_reason <bool> - the default is false

  Level: intermediate

.seealso: `ReLCPGetPrintConvergedReason()`
@*/
PetscErrorCode ReLCPSetPrintConvergedReason(ReLCP lcp, PetscBool print)
{
  return SetInteger(lcp, "-relcp_converged_reason", print);
}

/*@
  ReLCPGetPrintConvergedReason - Gets whether to print why each attempt at a step ended

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. print - whether to print

  Level: intermediate

.seealso: `ReLCPSetPrintConvergedReason()`
@*/
PetscErrorCode ReLCPGetPrintConvergedReason(ReLCP lcp, PetscBool *print)
{
  return GetSetting(lcp, "-relcp_converged_reason", print);
}

/*@
  ReLCPSetContextDestroy - Gives the solver a function that frees a context of the application's functions

  Logically Collective

  Input Parameters:
+ lcp     - the contact solver
. context - as it is passed to `ReLCPAddForce()`, `ReLCPMonitorSet()`, a `ReLCPMotion` or any other such call
- destroy - frees it; or NULL, to leave that to the application again

  Level: intermediate

  Note:
  It may come before or after those calls, and any number of functions may share the context. The solver calls `destroy`
  once: when the last of them has been replaced or removed, or else in `ReLCPDestroy()`.

.seealso: `ReLCPGetContextDestroy()`, `ReLCPShapeSetContextDestroy()`, `ReLCPMonitorCancel()`
@*/
PetscErrorCode ReLCPSetContextDestroy(ReLCP lcp, void *context, ReLCPContextDestroyFn *destroy)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(context);
  Callbacks *callbacks = lcp->callbacks;
  int        kept = 0;

  ListForEach(owned, &callbacks->owned)
    if (owned->context != context) callbacks->owned.items[kept++] = *owned;
  callbacks->owned.count = kept;
  if (destroy) ListPush(&callbacks->owned, &(OwnedContext){.context = context, .destroy = destroy});
  PetscCall(ListCheck(&callbacks->owned.untyped));
  PetscCall(CallbacksReleaseUnused(lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetContextDestroy - Gets the function with which the solver will free a context

  Not Collective

  Input Parameters:
+ lcp     - the contact solver
- context - the context

  Output Parameter:
. destroy - the function, or NULL if the solver does not own the context

  Level: intermediate

.seealso: `ReLCPSetContextDestroy()`
@*/
PetscErrorCode ReLCPGetContextDestroy(ReLCP lcp, void *context, ReLCPContextDestroyFn **destroy)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(context);
  CheckNotNull(destroy);
  *destroy = NULL;
  ListForEach(owned, &lcp->callbacks->owned)
    if (owned->context == context) *destroy = owned->destroy;
  PetscFunctionReturn(PETSC_SUCCESS);
}
