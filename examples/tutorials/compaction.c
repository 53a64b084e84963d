/* Ellipsoids with semi-axes (1, 1, 2) start at random in a cube, and a radial field draws them into a packed ball.

     build/examples/compaction -relcp_trajectory compaction.vtkhdf -relcp_trajectory_interval 20
     build/bin/relcp-plot compaction.vtkhdf -o compaction.gif

   The published size, with true surfaces and with 7 spheres for each body:

     build/examples/compaction -bodies 10000 -volume_fraction 0.0025 -ts_max_time 1200
     build/examples/compaction -bodies 10000 -volume_fraction 0.0025 -ts_max_time 1200 -relcp_type multisphere */
#include <relcp.h>

static const char help[] = "Compacts ellipsoids in a radial field.\n"
                           "  -bodies <1000>: how many\n"
                           "  -volume_fraction <0.05>: at the start\n";

int main(int argc, char **argv)
{
  const ReLCPBody ellipsoid = {.shape = RELCP_ELLIPSOID, .size = {1, 1, 2}};
  PetscInt        count = 1000;
  PetscReal       fraction = 0.05;
  ReLCP           lcp;
  TS              ts;

  PetscCall(PetscPushErrorHandler(ReLCPPlainErrorHandler, NULL));
  PetscCall(PetscInitialize(&argc, &argv, NULL, help));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-bodies", &count, NULL));
  PetscCall(PetscOptionsGetReal(NULL, NULL, "-volume_fraction", &fraction, NULL));
  PetscCall(ReLCPCreate(PETSC_COMM_WORLD, &lcp));
  PetscCall(ReLCPSetRadialForce(lcp, -1));
  PetscCall(ReLCPSetOverlapTolerance(lcp, 1e-5));

  PetscCall(TSCreate(PETSC_COMM_WORLD, &ts));
  PetscCall(TSSetType(ts, TSRELCP));
  PetscCall(TSReLCPSetReLCP(ts, lcp));
  PetscCall(TSReLCPSetProgress(ts, PETSC_TRUE));
  PetscCall(TSSetTimeStep(ts, 0.1));
  PetscCall(TSSetMaxTime(ts, 200));
  PetscCall(TSSetFromOptions(ts));

  PetscCall(ReLCPGenerateBodies(lcp, RELCP_LAYOUT_RANDOM, &ellipsoid, count, fraction));
  PetscCall(TSSolve(ts, NULL));
  PetscCall(TSDestroy(&ts));
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(PetscFinalize());
  return 0;
}
