/* Solve, append rows wherever the trial motion still violates a constraint, and solve again. */
#include <relcp/private/relcpimpl.h>

/* If the last step was long and needed several solves, this one will too. Its first solve then has only to show where
   rows are missing. */
static bool StartsLoosely(ReLCP lcp)
{
  return lcp->warm && lcp->problem.bodies && !lcp->contacts.rules.friction && !lcp->contacts.rules.stressed_growth &&
         lcp->max_recursions > 4 && lcp->last_effort.solves > 1 && lcp->last_effort.iterations > 800;
}

static PetscErrorCode ReLCPSolve_Recursive(ReLCP lcp)
{
  bool   changed = true;
  Effort effort = {.solves = 1};
  char   circumstance[64];

  PetscFunctionBegin;
  PetscCall(ReLCPAppendFirstRows(lcp));
  for (lcp->problem.loose = StartsLoosely(lcp); changed && lcp->reason >= 0; lcp->problem.loose = false) {
    PetscCall(ReLCPSolveRows(lcp));
    effort.iterations += lcp->progress.iterations;
    if (lcp->reason >= 0) PetscCall(ReLCPInspect(lcp, lcp->progress.solves < lcp->max_recursions, &changed));
    effort.solves += changed;
    changed = changed || lcp->problem.loose;
  }
  lcp->problem.loose = false;
  lcp->last_effort = effort;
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
