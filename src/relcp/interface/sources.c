/* An application's sources. The calls that a source makes are in src/lcp/source.c. */
#include "lcp/recursion.h"
#include "relcp/interface/access.h"

/*@
  ReLCPAddSource - Adds a source of constraint rows

  Logically Collective

  Input Parameters:
+ lcp     - the contact solver
. inspect - appends rows, and measures their violation
- context - passed to the function; may be NULL

  Output Parameter:
. source - optional: its handle, which the solver owns

  Level: advanced

  Note:
  Under `ReLCPStep()`, the motion has a translation and a rotation vector for each point of the swarm. The points may be
  reordered or migrate before each call with `trial->solves == 0`, and stay in place until the next one.

.seealso: `ReLCPSourceAppend()`, `ReLCPSolve()`
@*/
PetscErrorCode ReLCPAddSource(ReLCP lcp, ReLCPSourceFn *inspect, void *context, ReLCPSource *source)
{
  ReLCPSource added;

  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  PetscCheck(inspect, ReLCPComm(lcp), PETSC_ERR_ARG_NULL, "The source's function is NULL");
  PetscCall(RecursionAddSource(lcp, &application_source, &added));
  added->inspect = inspect, added->context = context;
  if (source) *source = added;
  PetscCall(CallbacksReleaseUnused(lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}
