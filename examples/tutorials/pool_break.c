/* A cue ball hits a tight rack of fifteen head on. Generalised reflections keep the break symmetric.

     build/examples/pool_break -relcp_trajectory break.h5 -ts_max_time 3
     build/bin/relcp-plot break.h5 --trace all --color speed

   With -relcp_impact_type pairwise, the order of the contacts breaks the symmetry. */
#include <relcp.h>

static const char help[] = "Breaks a rack of pool balls.\n";

enum { ROWS = 5, COUNT = 1 + ROWS * (ROWS + 1) / 2 };

int main(int argc, char **argv)
{
  const PetscReal     table[6] = {-12, 20, -10, 10, -1, 1};
  const ReLCPBoundary cushions[3] = {RELCP_BOUNDARY_WALL, RELCP_BOUNDARY_WALL, RELCP_BOUNDARY_NONE};
  ReLCPBody           balls[COUNT] = {{.id = 0, .size = {0.5}, .position = {-6}, .velocity = {8}}};
  PetscMPIInt         rank;
  ReLCP               lcp;
  TS                  ts;

  PetscCall(PetscPushErrorHandler(ReLCPPlainErrorHandler, NULL));
  PetscCall(PetscInitialize(&argc, &argv, NULL, help));
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  PetscCall(ReLCPCreate(PETSC_COMM_WORLD, &lcp));
  PetscCall(ReLCPSetDynamics(lcp, RELCP_INERTIAL));
  PetscCall(ReLCPSetPlanar(lcp, PETSC_TRUE));
  PetscCall(ReLCPSetBox(lcp, table, cushions));
  PetscCall(ReLCPSetRestitution(lcp, 1));

  PetscCall(TSCreate(PETSC_COMM_WORLD, &ts));
  PetscCall(TSSetType(ts, TSRELCP));
  PetscCall(TSReLCPSetReLCP(ts, lcp));
  PetscCall(TSReLCPSetProgress(ts, PETSC_TRUE));
  PetscCall(TSSetTimeStep(ts, 0.01));
  PetscCall(TSSetMaxTime(ts, 5));
  PetscCall(TSSetFromOptions(ts));

  for (int row = 0, id = 1; row < ROWS; row++)
    for (int k = 0; k <= row; k++, id++)
      balls[id] = (ReLCPBody){.id = id, .size = {0.5}, .position = {PetscSqrtReal(0.75) * row, k - 0.5 * row}};
  PetscCall(ReLCPAddBodies(lcp, rank == 0 ? COUNT : 0, balls));
  PetscCall(TSSolve(ts, NULL));
  PetscCall(TSDestroy(&ts));
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(PetscFinalize());
  return 0;
}
