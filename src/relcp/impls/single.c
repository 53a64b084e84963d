/* One LCP per step: Anitescu and Hart's stabilised step. The next step corrects the overlap that it leaves. */
#include "relcp/impls/types.h"

PetscErrorCode ReLCPSolve_Single(ReLCP lcp)
{
  PetscFunctionBegin;
  PetscCall(ReLCPAppendFirstRows(lcp));
  if (lcp->reason >= 0) PetscCall(ReLCPSolveRows(lcp));
  if (lcp->reason >= 0) PetscCall(ReLCPInspect(lcp, false, &(bool){false}));
  if (lcp->reason >= 0) lcp->reason = RELCP_CONVERGED_ONE_SOLVE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReLCPView_Single(ReLCP lcp, PetscViewer viewer)
{
  return PetscViewerASCIIPrintf(viewer, "%s\n", lcp->unstabilised ? "unstabilised" : "stabilised");
}

/*MC
  RELCPSINGLE - One LCP in each step, linearised at the start poses: the stabilised step of Anitescu and Hart

  Options Database Key:
. -relcp_single_stabilised <bool> - whether a step corrects the overlaps and joint errors that it finds

  Level: intermediate

  Note:
  It bounds no overlap. What one step leaves, the next one corrects.

.seealso: `ReLCPSetType()`, `ReLCPSingleSetStabilised()`, `RELCPRECURSIVE`
M*/
PetscErrorCode ReLCPCreate_Single(ReLCP lcp)
{
  PetscFunctionBegin;
  lcp->ops->solve = ReLCPSolve_Single;
  lcp->ops->view = ReLCPView_Single;
  PetscFunctionReturn(PETSC_SUCCESS);
}
