/* One LCP per step: Anitescu and Hart's stabilised step. The next step corrects the overlap that it leaves. */
#include <relcp/private/relcpimpl.h>

static PetscErrorCode ReLCPSolve_Single(ReLCP lcp)
{
  PetscFunctionBegin;
  PetscCall(ReLCPAppendFirstRows(lcp));
  if (lcp->reason >= 0) PetscCall(ReLCPSolveRows(lcp));
  if (lcp->reason >= 0) PetscCall(ReLCPInspect(lcp, false, &(bool){false}));
  if (lcp->reason >= 0) lcp->reason = RELCP_CONVERGED_ONE_SOLVE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSingleSetStabilised - Sets whether a step of `RELCPSINGLE` corrects the overlaps and joint errors that it finds

  Logically Collective

  Options Database Key:
. -relcp_single_stabilised <bool> - the default is true

  Without that, the constraints bind only the velocities, and errors add up. Types that bound the overlap ignore the
call.
@*/
PetscErrorCode ReLCPSingleSetStabilised(ReLCP lcp, PetscBool stabilised)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  lcp->unstabilised = !stabilised && !lcp->bounds_overlap;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReLCPView_Single(ReLCP lcp, PetscViewer viewer)
{
  return PetscViewerASCIIPrintf(viewer, "%s\n", lcp->unstabilised ? "unstabilised" : "stabilised");
}

PetscErrorCode ReLCPCreate_Single(ReLCP lcp)
{
  PetscFunctionBegin;
  lcp->ops->solve = ReLCPSolve_Single;
  lcp->ops->view = ReLCPView_Single;
  PetscFunctionReturn(PETSC_SUCCESS);
}
