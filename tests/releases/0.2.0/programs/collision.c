/* TSRELCP takes two balls towards each other, and a second solver takes them from its checkpoint through their impact.
   Then the impact operator works alone. */
#include "common.h"

static PetscErrorCode Solve(ReLCP lcp, PetscInt last_step)
{
  TS ts;

  PetscFunctionBeginUser;
  PetscCall(TSCreate(PETSC_COMM_WORLD, &ts));
  PetscCall(TSSetType(ts, TSRELCP));
  PetscCall(TSReLCPSetReLCP(ts, lcp));
  PetscCall(TSSetTimeStep(ts, 0.1));
  PetscCall(TSSetMaxSteps(ts, last_step));
  PetscCall(TSSolve(ts, NULL));
  PetscCall(TSDestroy(&ts));
  PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
  ReLCPBody              balls[] = {{.id = 0, .size = {0.5}, .mass = 1, .velocity = {2}},
                                    {.id = 1, .size = {0.5}, .mass = 3, .position = {2.5}},
                                    {.id = 2, .size = {0.5}, .fixed = PETSC_TRUE, .position = {0, 5}}};
  const ReLCPStatistics *statistics;
  ReLCPImpact            impact;
  ReLCP                  lcp;

  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(ReLCPCreate(PETSC_COMM_WORLD, &lcp));
  PetscCall(ReLCPSetDynamics(lcp, RELCP_INERTIAL));
  PetscCall(ReLCPSetRestitution(lcp, 0.5));
  PetscCall(ReLCPAddBodies(lcp, OnFirstRank(3), balls));
  PetscCall(ReLCPSetBodyMotion(lcp, 2, 2, &(ReLCPMotion){.velocity = {0, 0, 3}}));
  PetscCall(Solve(lcp, 4));
  PetscCall(ReLCPSaveCheckpoint(lcp, "collision.h5"));
  PetscCall(ReLCPDestroy(&lcp));

  PetscCall(ReLCPCreate(PETSC_COMM_WORLD, &lcp));
  PetscCall(ReLCPSetRestart(lcp, "collision.h5"));
  PetscCall(Solve(lcp, 10));
  PetscCall(ReLCPGetStatistics(lcp, &statistics));
  for (int k = 0; k < 3; k++) PetscCall(ReLCPGetBody(lcp, k, &balls[k]));
  EXPECT(statistics->time, 1, 1e-12);
  /* The momentum stays 2, and the balls part at half the speed at which they met. */
  EXPECT(balls[0].velocity[0], -0.25, 1e-6);
  EXPECT(balls[1].velocity[0], 0.75, 1e-6);
  EXPECT(balls[2].position[2], 3, 1e-12);
  PetscCall(ReLCPDestroy(&lcp));

  PetscCall(ReLCPImpactCreate(PETSC_COMM_WORLD, &impact));
  PetscCall(ReLCPImpactSetType(impact, RELCPIMPACTPAIRWISE));
  PetscCall(SortSpeeds(impact));
  PetscCall(ReLCPImpactDestroy(&impact));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "All as expected\n"));
  PetscCall(PetscFinalize());
  return 0;
}
