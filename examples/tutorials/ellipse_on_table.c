/* A spinning ellipse falls on a rough table, and rolls and rocks there.

     build/examples/ellipse_on_table -relcp_trajectory ellipse_on_table.h5 -ts_max_time 3
     build/bin/relcp-plot ellipse_on_table.h5 --ghosts 10 --trace all

   Anitescu and Hart compare -relcp_type single with the same plus -relcp_single_stabilised 0. */
#include <relcp.h>

static const char help[] = "Drops a spinning ellipse on a table.\n";

int main(int argc, char **argv)
{
  const ReLCPBody ellipse = {
      .shape = RELCP_ELLIPSOID, .size = {4, 2, 2}, .position = {0, 8, 0}, .angular_velocity = {0, 0, 3}, .mass = 1};
  const ReLCPWall table = {.shape = RELCP_WALL_PLANE, .point = {0, 0, 0}, .axis = {0, 1, 0}};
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
  PetscCall(ReLCPSetFriction(lcp, 0.3));
  PetscCall(ReLCPAddWall(lcp, &table, NULL));

  PetscCall(TSCreate(PETSC_COMM_WORLD, &ts));
  PetscCall(TSSetType(ts, TSRELCP));
  PetscCall(TSReLCPSetReLCP(ts, lcp));
  PetscCall(TSReLCPSetProgress(ts, PETSC_TRUE));
  PetscCall(TSSetTimeStep(ts, 0.05));
  PetscCall(TSSetMaxTime(ts, 20));
  PetscCall(TSSetFromOptions(ts));

  PetscCall(ReLCPAddBodies(lcp, rank == 0 ? 1 : 0, &ellipse));
  PetscCall(TSSolve(ts, NULL));
  PetscCall(TSDestroy(&ts));
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(PetscFinalize());
  return 0;
}
