/* Your own ReLCP type. "budget" solves at most a fixed number of LCPs in each step, as a real-time simulation would.
   It accepts what overlap is left up to a limit, since the next step corrects it, and otherwise has the step halved.
   A tilted ellipsoid topples with it. At rest its centre is at its shortest semi-axis, and the floor carries its
   weight.

     build/examples/own_type -relcp_budget_solves 1 -relcp_converged_reason -relcp_view */
#include <relcp/private/relcpimpl.h>

typedef struct {
  PetscInt  solves;
  PetscReal overlap;
} Budget;

static PetscErrorCode Solve(ReLCP lcp)
{
  const Budget *budget = lcp->data;
  bool          changed = true;

  PetscFunctionBeginUser;
  PetscCall(ReLCPAppendFirstRows(lcp));
  while (changed && lcp->reason >= 0) {
    PetscCall(ReLCPSolveRows(lcp));
    /* After the last solve that the budget allows, only measure. */
    if (lcp->reason >= 0) PetscCall(ReLCPInspect(lcp, lcp->progress.solves < budget->solves, &changed));
  }
  if (lcp->reason < 0) PetscFunctionReturn(PETSC_SUCCESS);
  if (lcp->progress.violation <= lcp->tolerance) lcp->reason = RELCP_CONVERGED_TOLERANCE;
  else if (lcp->progress.violation <= budget->overlap) lcp->reason = RELCP_CONVERGED_ONE_SOLVE;
  else PetscCall(ReLCPFailOnViolation(lcp, RELCP_DIVERGED_MAX_IT, "when the budget was spent"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetFromOptions(ReLCP lcp, Options options)
{
  Budget *budget = lcp->data;

  PetscFunctionBeginUser;
  PetscCall(ReLCPOptionsInt(options, "-relcp_budget_solves", "Most LCPs in one step", 1, 100, &budget->solves));
  PetscCall(ReLCPOptionsReal(options, "-relcp_budget_overlap", "Largest overlap left", 0, 1, &budget->overlap));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode View(ReLCP lcp, PetscViewer viewer)
{
  const Budget *budget = lcp->data;

  return PetscViewerASCIIPrintf(viewer, "a budget of %" PetscInt_FMT " LCPs, and an overlap of up to %g\n",
                                budget->solves, budget->overlap);
}

static PetscErrorCode Destroy(ReLCP lcp)
{
  PetscFunctionBeginUser;
  PetscCall(PetscFree(lcp->data));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Create(ReLCP lcp)
{
  Budget *budget;

  PetscFunctionBeginUser;
  PetscCall(PetscNew(&budget));
  *budget = (Budget){.solves = 2, .overlap = 1e-2};
  lcp->data = budget;
  lcp->ops->solve = Solve;
  lcp->ops->setfromoptions = SetFromOptions;
  lcp->ops->view = View;
  lcp->ops->destroy = Destroy;
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  const PetscReal        tilt = 0.4;
  ReLCPBody              body = {.shape = RELCP_ELLIPSOID, .size = {0.5, 0.6, 1}, .position = {0, 0, 1}, .mass = 2};
  const ReLCPStatistics *statistics;
  PetscReal              force[3], deepest = 0;
  PetscInt               floor_index;
  PetscMPIInt            rank;
  ReLCP                  lcp;

  PetscCall(PetscPushErrorHandler(ReLCPPlainErrorHandler, NULL));
  PetscCall(PetscInitialize(&argc, &argv, NULL, "Topples an ellipsoid with a type of its own.\n"));
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  PetscCall(ReLCPRegister("budget", Create));

  PetscCall(ReLCPCreate(PETSC_COMM_WORLD, &lcp));
  PetscCall(ReLCPSetType(lcp, "budget"));
  PetscCall(ReLCPSetGravity(lcp, (PetscReal[]){0, 0, -1}));
  PetscCall(ReLCPAddWall(lcp, &(ReLCPWall){.shape = RELCP_WALL_PLANE}, &floor_index));
  PetscCall(ReLCPSetFromOptions(lcp));
  body.orientation[0] = PetscCosReal(tilt / 2), body.orientation[2] = PetscSinReal(tilt / 2);
  PetscCall(ReLCPAddBodies(lcp, rank == 0, &body));

  PetscCall(ReLCPGetStatistics(lcp, &statistics));
  for (int step = 0; step < 200; step++) {
    PetscCall(ReLCPStep(lcp, 0.1));
    deepest = PetscMax(deepest, statistics->max_overlap);
  }
  PetscCall(ReLCPGetBody(lcp, body.id, &body));
  PetscCall(ReLCPGetWallForce(lcp, floor_index, force, NULL));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "Height %.6f, load on the floor %.6f, largest overlap %.3e\n",
                        body.position[2], -force[2], deepest));
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(PetscFinalize());
  return 0;
}
