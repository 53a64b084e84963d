/* Solve, append rows wherever the trial motion still violates a constraint, and solve again. */
#include "lcp/qp/tuning.h"
#include "lcp/recursion.h"
#include "relcp/impls/types.h"

/* A loose first solve pays only after a step with more than HARD_STEP_ITERATIONS, and only if the limit on the
   recursions leaves SPARE_SOLVES to follow it. */
enum { HARD_STEP_ITERATIONS = 800, SPARE_SOLVES = 4 };

/* A solve need not be much more accurate than its rows. The first may leave this share of the violation that the last
   step's first solve had, up to so many tolerances. Looser still, it would show the wrong rows. */
static const double first_looseness = 0.05, max_looseness = 10;

/* A later one stays loose at this share of the violation that the rows before it missed, but for so many solves only.
 */
static const double later_looseness = 0.3;
enum { MAX_LOOSE_SOLVES = 4 };

/* If the last step took many iterations and several solves, this one will too. Its first solve then only has to show
   where rows are missing. */
static bool StartsLoosely(ReLCP lcp)
{
  const Effort *last = &lcp->recursion->last_effort;

  return lcp->warm && lcp->problem.of_bodies && lcp->max_recursions > SPARE_SOLVES && last->solves > 1 &&
         last->iterations > HARD_STEP_ITERATIONS && !RecursionNeeds(lcp).accurate;
}

/* After a loose solve: chooses how loose the next one is. */
static void Tighten(ReLCP lcp)
{
  const double accuracy = RecursionAccuracy(lcp), missed = lcp->progress.violation / lcp->tolerance - accuracy;

  lcp->recursion->looseness = Min(accuracy, later_looseness * missed);
  lcp->problem.loose = lcp->recursion->looseness > loose_accuracy && lcp->progress.solves < MAX_LOOSE_SOLVES &&
                       lcp->progress.solves + SPARE_SOLVES < lcp->max_recursions;
}

static PetscErrorCode ReLCPSolve_Recursive(ReLCP lcp)
{
  bool   changed = true;
  Effort effort = {.solves = 1};
  char   circumstance[64];

  PetscFunctionBegin;
  PetscCall(ReLCPAppendFirstRows(lcp));
  lcp->recursion->looseness = Min(first_looseness * lcp->recursion->last_first_violation, max_looseness);
  for (lcp->problem.loose = StartsLoosely(lcp); changed && lcp->reason >= 0;) {
    PetscCall(ReLCPSolveRows(lcp));
    effort.iterations += lcp->progress.iterations;
    if (lcp->reason >= 0) PetscCall(ReLCPInspect(lcp, lcp->progress.solves < lcp->max_recursions, &changed));
    effort.solves += changed;
    changed = changed || lcp->problem.loose;
    if (lcp->progress.solves == 1) lcp->recursion->last_first_violation = lcp->progress.violation / lcp->tolerance;
    if (lcp->problem.loose) Tighten(lcp);
  }
  lcp->problem.loose = false;
  lcp->recursion->last_effort = effort;
  if (lcp->reason < 0) PetscFunctionReturn(PETSC_SUCCESS);
  snprintf(circumstance, sizeof(circumstance), "after %" PetscInt_FMT " recursions", lcp->progress.solves);
  if (lcp->progress.violation <= lcp->tolerance) lcp->reason = RELCP_CONVERGED_TOLERANCE;
  else PetscCall(ReLCPFailOnViolation(lcp, RELCP_DIVERGED_MAX_IT, circumstance));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*MC
  RELCPRECURSIVE - Solves an LCP, appends rows where the trial poses still overlap, and solves again; the default type

  Options Database Keys:
+ -relcp_tol <length> - the overlap that may stay
- -relcp_max_it <n>   - the most LCPs in one attempt at a step

  Level: beginner

  Note:
  After each step, no overlap or joint error exceeds the tolerance, and no body has passed through another.

.seealso: `ReLCPSetType()`, `ReLCPSetOverlapTolerance()`, `ReLCPSetLimits()`, `RELCPSINGLE`, `RELCPMULTISPHERE`
M*/
PetscErrorCode ReLCPCreate_Recursive(ReLCP lcp)
{
  PetscFunctionBegin;
  lcp->bounds_overlap = true;
  lcp->ops->solve = ReLCPSolve_Recursive;
  PetscFunctionReturn(PETSC_SUCCESS);
}
