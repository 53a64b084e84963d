/* A stack of 21 discs collapses on a rough table between two slanted walls.

     build/examples/cannonballs -relcp_trajectory cannonballs.h5
     build/bin/relcp-plot cannonballs.h5 --frames 0,40,80,400 --columns 1 --color speed

   Anitescu and Hart compare -relcp_type single with the same plus -relcp_single_stabilised 0. */
#include <relcp.h>

static const char help[] = "Lets a stack of discs collapse.\n";

enum { BASE = 6, COUNT = BASE * (BASE + 1) / 2 };

int main(int argc, char **argv)
{
  const PetscReal radius = 3, half_width = 120;
  const ReLCPWall walls[3] = {{.shape = RELCP_WALL_PLANE, .axis = {0, 1, 0}},
                              {.shape = RELCP_WALL_PLANE, .point = {-half_width}, .axis = {1, 1, 0}},
                              {.shape = RELCP_WALL_PLANE, .point = {half_width}, .axis = {-1, 1, 0}}};
  ReLCPBody       discs[COUNT];
  PetscMPIInt     rank;
  ReLCP           lcp;
  TS              ts;

  PetscCall(PetscPushErrorHandler(ReLCPPlainErrorHandler, NULL));
  PetscCall(PetscInitialize(&argc, &argv, NULL, help));
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  PetscCall(ReLCPCreate(PETSC_COMM_WORLD, &lcp));
  PetscCall(ReLCPSetDynamics(lcp, RELCP_INERTIAL));
  PetscCall(ReLCPSetPlanar(lcp, PETSC_TRUE));
  PetscCall(ReLCPSetGravity(lcp, (PetscReal[3]){0, -9.81, 0}));
  PetscCall(ReLCPSetFriction(lcp, 0.2));
  for (int w = 0; w < 3; w++) PetscCall(ReLCPAddWall(lcp, &walls[w], NULL));

  PetscCall(TSCreate(PETSC_COMM_WORLD, &ts));
  PetscCall(TSSetType(ts, TSRELCP));
  PetscCall(TSReLCPSetReLCP(ts, lcp));
  PetscCall(TSReLCPSetProgress(ts, PETSC_TRUE));
  PetscCall(TSSetTimeStep(ts, 0.05));
  PetscCall(TSSetMaxTime(ts, 20));
  PetscCall(TSSetFromOptions(ts));

  for (int row = 0, id = 0; row < BASE; row++)
    for (int k = 0; k < BASE - row; k++, id++)
      discs[id] = (ReLCPBody){.id = id,
                              .size = {radius},
                              .position = {radius * (2 * k + row - (BASE - 1)), radius * (1 + PetscSqrtReal(3) * row)},
                              .mass = 1};
  PetscCall(ReLCPAddBodies(lcp, rank == 0 ? COUNT : 0, discs));
  PetscCall(TSSolve(ts, NULL));
  PetscCall(TSDestroy(&ts));
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(PetscFinalize());
  return 0;
}
