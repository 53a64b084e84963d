/* Solve, append rows wherever the trial motion still violates a constraint, and solve again. */
#include <relcp/private/relcpimpl.h>

typedef struct {
  double first_violation; /* what the last step's first solve left, beyond its own inaccuracy */
} Recursive;

/* A solve that will be followed by new rows need only be this much more accurate than the violation it leaves. */
static double looseness = 0.1;

static PetscErrorCode ReLCPSolve_Recursive(ReLCP lcp)
{
  Recursive *recursive = lcp->data;
  /* The margin covers the rounding in any other program's measure of the same overlap. */
  const double tolerance = lcp->tolerance * (1 - 1e-7), final = ReLCPFinalAccuracy(lcp);
  double       accuracy = lcp->warm ? Max(final, looseness * recursive->first_violation) : final;
  char         circumstance[64];

  PetscFunctionBegin;
  if (getenv("LOOSE")) looseness = atof(getenv("LOOSE"));
  PetscCall(ReLCPAppendFirstRows(lcp));
  while (lcp->reason >= 0) {
    const bool loose = accuracy > final,
               may_append = lcp->progress.solves + lcp->progress.new_rows < lcp->max_recursions;
    bool changed;

    PetscCall(ReLCPSolveRows(lcp, accuracy));
    if (lcp->reason < 0) break;
    PetscCall(ReLCPInspect(lcp, may_append, loose ? tolerance + accuracy : tolerance, &changed));
    if (lcp->reason < 0) break;
    if (lcp->progress.solves == 1) recursive->first_violation = changed ? lcp->progress.violation : 0;
    if (!changed && !loose) {
      snprintf(circumstance, sizeof(circumstance), "after %" PetscInt_FMT " recursions", lcp->progress.solves);
      if (lcp->progress.violation <= lcp->tolerance) lcp->reason = RELCP_CONVERGED_TOLERANCE;
      else PetscCall(ReLCPFailOnOverlap(lcp, RELCP_DIVERGED_MAX_IT, circumstance));
      break;
    }
    accuracy = lcp->warm ? Max(final, looseness * Min(lcp->progress.violation, changed ? INFINITY : accuracy)) : final;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReLCPDestroy_Recursive(ReLCP lcp)
{
  PetscFunctionBegin;
  PetscCall(PetscFree(lcp->data));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPCreate_Recursive(ReLCP lcp)
{
  Recursive *recursive;

  PetscFunctionBegin;
  PetscCall(PetscNew(&recursive));
  lcp->data = recursive;
  lcp->bounds_overlap = true;
  lcp->ops->solve = ReLCPSolve_Recursive;
  lcp->ops->destroy = ReLCPDestroy_Recursive;
  PetscFunctionReturn(PETSC_SUCCESS);
}
