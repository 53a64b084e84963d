/* Why a step or a solve has ended. */
#include "sys/sys.h"
#include <relcp/private/relcpimpl.h>

static const char *const reason_names[] = {"DIVERGED_INTERRUPTED",
                                           "DIVERGED_IMPACT",
                                           "DIVERGED_TOO_FAST",
                                           "DIVERGED_NOT_FINITE",
                                           "DIVERGED_JAMMED",
                                           "DIVERGED_QP",
                                           "DIVERGED_MAX_IT",
                                           "CONVERGED_ITERATING",
                                           "CONVERGED_TOLERANCE",
                                           "CONVERGED_ONE_SOLVE",
                                           "ReLCPConvergedReason",
                                           "RELCP_",
                                           NULL};

const char *const *const ReLCPConvergedReasons = reason_names - RELCP_DIVERGED_INTERRUPTED;

/*@
  ReLCPFail - Ends the solve in progress with a negative reason, and a text that says what went wrong

  Collective

  Input Parameters:
+ lcp    - the contact solver
. reason - one of the `RELCP_DIVERGED_` reasons
- detail - the text; it may be empty on all ranks but one, and that of the lowest rank counts

  Level: developer

  Note:
  It raises no error. A step goes on to try half its size.

.seealso: `ReLCPFailOnViolation()`, `ReLCPRegister()`, `ReLCPGetConvergedReasonString()`
@*/
PetscErrorCode ReLCPFail(ReLCP lcp, ReLCPConvergedReason reason, const char detail[])
{
  char shared[MESSAGE_SIZE];

  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(detail);
  PetscCheck(reason < 0 && reason >= RELCP_DIVERGED_INTERRUPTED, ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE,
             "%d is not a reason for a failure", (int)reason);
  /* A loop that was told to stop has not converged either, but that is not the cause. */
  if (lcp->reason == RELCP_DIVERGED_INTERRUPTED) PetscFunctionReturn(PETSC_SUCCESS);
  snprintf(shared, sizeof(shared), "%s", detail);
  PetscCall(MessageShare(ReLCPComm(lcp), shared));
  lcp->reason = reason;
  snprintf(lcp->failure, sizeof(lcp->failure), "%s: %.900s", ReLCPConvergedReasons[reason], shared);
  PetscFunctionReturn(PETSC_SUCCESS);
}
