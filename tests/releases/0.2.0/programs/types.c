/* A ReLCP type and a ReLCPImpact type of the application's own. */
#include "common.h"
#include <relcp/private/impactimpl.h>
#include <relcp/private/relcpimpl.h>

typedef struct {
  PetscReal correction; /* how far the constraints moved the last solution */
} Plain;

static PetscReal viewed_correction;
static int       destroyed;

static PetscErrorCode SolvePlain(ReLCP lcp)
{
  Plain *plain = lcp->data;
  bool   changed = true;
  Vec    difference;

  PetscFunctionBeginUser;
  PetscCall(ReLCPAppendFirstRows(lcp));
  while (changed && lcp->reason >= 0) {
    PetscCall(ReLCPSolveRows(lcp));
    if (lcp->reason >= 0) PetscCall(ReLCPInspect(lcp, lcp->progress.solves < lcp->max_recursions, &changed));
  }
  if (lcp->reason < 0) PetscFunctionReturn(0);
  lcp->reason = lcp->progress.violation <= lcp->tolerance ? RELCP_CONVERGED_TOLERANCE : RELCP_DIVERGED_MAX_IT;
  PetscCall(VecDuplicate(lcp->problem.motion, &difference));
  PetscCall(VecWAXPY(difference, -1, lcp->problem.free_motion, lcp->problem.motion));
  PetscCall(VecNorm(difference, NORM_2, &plain->correction));
  PetscCall(VecDestroy(&difference));
  PetscFunctionReturn(0);
}

static PetscErrorCode ViewPlain(ReLCP lcp, PETSC_UNUSED PetscViewer viewer)
{
  viewed_correction = ((Plain *)lcp->data)->correction;
  return 0;
}

static PetscErrorCode DestroyPlain(ReLCP lcp)
{
  PetscFunctionBeginUser;
  destroyed++;
  PetscCall(PetscFree(lcp->data));
  PetscFunctionReturn(0);
}

static PetscErrorCode CreatePlain(ReLCP lcp)
{
  Plain *plain;

  PetscFunctionBeginUser;
  PetscCall(PetscNew(&plain));
  lcp->data = plain;
  lcp->bounds_overlap = true;
  lcp->ops->solve = SolvePlain;
  lcp->ops->view = ViewPlain;
  lcp->ops->destroy = DestroyPlain;
  PetscFunctionReturn(0);
}

static PetscErrorCode ChooseFirst(PETSC_UNUSED ReLCPImpact impact, Collision *collision)
{
  bool found = false;

  for (int row = 0; row < collision->count; row++) {
    collision->chosen[row] = collision->chosen[row] && !found;
    found = found || collision->chosen[row];
  }
  return 0;
}

static PetscErrorCode CreateFirst(ReLCPImpact impact)
{
  impact->ops->choose = ChooseFirst;
  return 0;
}

int main(int argc, char **argv)
{
  ReLCPBody pair[] = {{.id = 0, .size = {0.5}, .position = {1}}, {.id = 1, .size = {0.5}, .force = {2}}};
  const ReLCPImpactStatistics *statistics;
  ReLCPImpact                  impact;
  ReLCP                        lcp;

  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(ReLCPRegister("plain", CreatePlain));
  PetscCall(ReLCPImpactRegister("first", CreateFirst));

  PetscCall(ReLCPCreate(PETSC_COMM_WORLD, &lcp));
  PetscCall(ReLCPSetType(lcp, "plain"));
  PetscCall(ProjectOnDisc(lcp));
  PetscCall(ReLCPView(lcp, PETSC_VIEWER_STDOUT_WORLD));
  EXPECT(viewed_correction, hypot(0.6, 1.6), 1e-3);
  PetscCall(ReLCPDestroy(&lcp));

  /* One ball pushes another, at half the speed that it would have alone. */
  PetscCall(ReLCPCreate(PETSC_COMM_WORLD, &lcp));
  PetscCall(ReLCPSetType(lcp, "plain"));
  PetscCall(ReLCPAddBodies(lcp, OnFirstRank(2), pair));
  PetscCall(ReLCPStep(lcp, 0.1));
  PetscCall(ReLCPGetBody(lcp, 0, &pair[0]));
  EXPECT(pair[0].position[0], 1.1, 1e-5);
  PetscCall(ReLCPDestroy(&lcp));
  EXPECT(destroyed, 2, 0);

  /* To reverse three speeds takes three swaps, where reflecting all rows together takes one round. */
  PetscCall(ReLCPImpactCreate(PETSC_COMM_WORLD, &impact));
  PetscCall(ReLCPImpactSetType(impact, "first"));
  PetscCall(SortSpeeds(impact));
  PetscCall(ReLCPImpactGetStatistics(impact, &statistics));
  EXPECT(statistics->rounds, 3, 0);
  PetscCall(ReLCPImpactDestroy(&impact));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "All as expected\n"));
  PetscCall(PetscFinalize());
  return 0;
}
