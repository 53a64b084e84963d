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

PetscErrorCode ReLCPCreate_Single(ReLCP lcp)
{
  PetscFunctionBegin;
  lcp->ops->solve = ReLCPSolve_Single;
  PetscFunctionReturn(PETSC_SUCCESS);
}
