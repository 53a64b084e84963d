/* Two ellipsoids are pushed past each other. They meet at t = 2, roll and slide, and part at t = 35.7.

     build/examples/two_ellipsoids -ts_dt 1e-3
     build/examples/two_ellipsoids -relcp_type multisphere -relcp_multisphere_count 13 */
#include <relcp.h>

static const char help[] = "A glancing collision of two ellipsoids, and its error at t = 40.\n";

/* The second body's x and y at t = 40, from the differential equation of the contact, integrated to 1e-11. */
static const PetscReal exact[2] = {1.530284121, -2.040003680};

int main(int argc, char **argv)
{
  const PetscReal c = PetscSqrtReal(0.5); /* the quaternion below puts the long axis along (1, 1, 0) */
  ReLCPBody       bodies[2];
  PetscMPIInt     rank;
  PetscReal       time;
  ReLCP           lcp;
  TS              ts;

  PetscCall(PetscPushErrorHandler(ReLCPPlainErrorHandler, NULL));
  PetscCall(PetscInitialize(&argc, &argv, NULL, help));
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  PetscCall(TSCreate(PETSC_COMM_WORLD, &ts));
  PetscCall(ReLCPInitializePackage());
  PetscCall(TSSetType(ts, TSRELCP));
  PetscCall(TSReLCPGetReLCP(ts, &lcp));
  PetscCall(ReLCPSetOverlapTolerance(lcp, 1e-5));
  PetscCall(TSReLCPSetProgress(ts, PETSC_TRUE));
  PetscCall(TSSetTimeStep(ts, 0.01));
  PetscCall(TSSetMaxTime(ts, 40));
  PetscCall(TSSetFromOptions(ts));

  for (int k = 0; k < 2; k++) {
    const PetscReal side = k ? 1 : -1;

    bodies[k] = (ReLCPBody){.id = k,
                            .shape = RELCP_ELLIPSOID,
                            .size = {1, 1, 2},
                            .position = {0.5 * side, 2 * side},
                            .orientation = {c, -0.5, 0.5, 0},
                            .force = {0, -side}};
  }
  PetscCall(ReLCPAddBodies(lcp, rank == 0 ? 2 : 0, bodies));
  PetscCall(TSSolve(ts, NULL));

  PetscCall(TSGetSolveTime(ts, &time));
  PetscCall(ReLCPGetBody(lcp, 1, &bodies[1]));
  if (time == 40)
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "Error in x and y: %.3e %.3e\n", bodies[1].position[0] - exact[0],
                          bodies[1].position[1] - exact[1]));
  PetscCall(TSDestroy(&ts));
  PetscCall(PetscFinalize());
  return 0;
}
