/* A bacterial colony grows in the plane from one cell. Cells double in length every ln 2, and then divide.

     build/examples/colony -relcp_final colony.csv && build/bin/relcp-plot colony.csv
     build/examples/colony -generations 17 -relcp_tol 1e-3          (the published size: 131,072 cells)

   Growth that slows under stress forms rings of cell length:

     build/examples/colony -relcp_growth_stress_sensitivity 1e-3 -relcp_tol 1e-3 -ts_dt 0.01 -ts_max_time 9.9 */
#include <relcp.h>

static const char help[] = "Grows a colony from one cell.\n"
                           "  -generations <9>: the run ends midway between this division and the next\n";

int main(int argc, char **argv)
{
  const ReLCPBody founder = {
      .shape = RELCP_SPHEROCYLINDER, .size = {0.25, 2}, .orientation = {1, 0, 1, 0}}; /* along x */
  PetscInt    generations = 9;
  PetscMPIInt rank;
  ReLCP       lcp;
  TS          ts;

  PetscCall(PetscPushErrorHandler(ReLCPPlainErrorHandler, NULL));
  PetscCall(PetscInitialize(&argc, &argv, NULL, help));
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-generations", &generations, NULL));
  PetscCall(ReLCPCreate(PETSC_COMM_WORLD, &lcp));
  PetscCall(ReLCPSetPlanar(lcp, PETSC_TRUE));
  PetscCall(ReLCPSetGrowth(lcp, 1, 0));
  PetscCall(ReLCPSetDivision(lcp, 4, 0));
  PetscCall(ReLCPSetOverlapTolerance(lcp, 1e-5));

  PetscCall(TSCreate(PETSC_COMM_WORLD, &ts));
  PetscCall(TSSetType(ts, TSRELCP));
  PetscCall(TSReLCPSetReLCP(ts, lcp));
  PetscCall(TSReLCPSetProgress(ts, PETSC_TRUE));
  PetscCall(TSSetTimeStep(ts, 1e-3));
  PetscCall(TSSetMaxTime(ts, (generations + 0.5) * PetscLogReal(2)));
  PetscCall(TSSetFromOptions(ts));

  PetscCall(ReLCPAddBodies(lcp, rank == 0 ? 1 : 0, &founder));
  PetscCall(TSSolve(ts, NULL));
  PetscCall(TSDestroy(&ts));
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(PetscFinalize());
  return 0;
}
