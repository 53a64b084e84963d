/* Solve, append rows wherever the trial motion still violates a constraint, and solve again. */
#include <relcp/private/relcpimpl.h>

static PetscErrorCode ReLCPSolve_Recursive(ReLCP lcp)
{
  bool changed = true;
  char circumstance[64];

  PetscFunctionBegin;
  PetscCall(ReLCPAppendFirstRows(lcp));
  while (changed && lcp->reason >= 0) {
    PetscCall(ReLCPSolveRows(lcp));
    if (lcp->reason >= 0) PetscCall(ReLCPInspect(lcp, lcp->progress.solves < lcp->max_recursions, &changed));
  }
  if (lcp->reason < 0) PetscFunctionReturn(PETSC_SUCCESS);
  snprintf(circumstance, sizeof(circumstance), "after %" PetscInt_FMT " recursions", lcp->progress.solves);
  if (lcp->progress.violation <= lcp->tolerance) lcp->reason = RELCP_CONVERGED_TOLERANCE;
  else PetscCall(ReLCPFailOnOverlap(lcp, RELCP_DIVERGED_MAX_IT, circumstance));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPCreate_Recursive(ReLCP lcp)
{
  PetscFunctionBegin;
  lcp->bounds_overlap = true;
  lcp->ops->solve = ReLCPSolve_Recursive;
  PetscFunctionReturn(PETSC_SUCCESS);
}
