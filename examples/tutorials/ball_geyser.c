/* A ball is fired up a shaft at a plug of balls that fits it exactly. Each row of three is wedged between the walls,
   and could pass an impulse from side to side for ever.

     build/examples/ball_geyser -relcp_trajectory geyser.h5
     build/bin/relcp-plot geyser.h5 --frames 0,30,60,100 --color speed

   With -relcp_impact_detect_equalities 0, the run stops at the impact and says that it did not end. */
#include <relcp.h>

static const char help[] = "Fires a ball at a plug in a shaft.\n";

enum { LAYERS = 5, COUNT = 1 + 3 * LAYERS - LAYERS / 2 };

int main(int argc, char **argv)
{
  const PetscReal     shaft[6] = {-1.5, 1.5, -6, 20, -1, 1};
  const ReLCPBoundary sides[3] = {RELCP_BOUNDARY_WALL, RELCP_BOUNDARY_NONE, RELCP_BOUNDARY_NONE};
  ReLCPBody           balls[COUNT] = {{.id = 0, .size = {0.5}, .position = {0.2, -5}, .velocity = {0, 20}}};
  PetscMPIInt         rank;
  ReLCP               lcp;
  TS                  ts;

  PetscCall(PetscPushErrorHandler(ReLCPPlainErrorHandler, NULL));
  PetscCall(PetscInitialize(&argc, &argv, NULL, help));
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  PetscCall(ReLCPCreate(PETSC_COMM_WORLD, &lcp));
  PetscCall(ReLCPSetDynamics(lcp, RELCP_INERTIAL));
  PetscCall(ReLCPSetPlanar(lcp, PETSC_TRUE));
  PetscCall(ReLCPSetBox(lcp, shaft, sides));
  PetscCall(ReLCPSetRestitution(lcp, 1));

  PetscCall(TSCreate(PETSC_COMM_WORLD, &ts));
  PetscCall(TSSetType(ts, TSRELCP));
  PetscCall(TSReLCPSetReLCP(ts, lcp));
  PetscCall(TSReLCPSetProgress(ts, PETSC_TRUE));
  PetscCall(TSSetTimeStep(ts, 0.01));
  PetscCall(TSSetMaxTime(ts, 1));
  PetscCall(TSSetFromOptions(ts));

  for (int layer = 0, id = 1; layer < LAYERS; layer++)
    for (int k = layer % 2; k < 3; k++, id++)
      balls[id] =
          (ReLCPBody){.id = id, .size = {0.5}, .position = {k - 1 - 0.5 * (layer % 2), PetscSqrtReal(0.75) * layer}};
  PetscCall(ReLCPAddBodies(lcp, rank == 0 ? COUNT : 0, balls));
  PetscCall(TSSolve(ts, NULL));
  PetscCall(TSDestroy(&ts));
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(PetscFinalize());
  return 0;
}
