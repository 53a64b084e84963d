/* A whole application: 200 Brownian rods in a periodic box. Build it with the makefile or the CMakeLists.txt here. */
#include <relcp.h>

int main(int argc, char **argv)
{
  const ReLCPBody        rod = {.shape = RELCP_SPHEROCYLINDER, .size = {0.5, 4}};
  const PetscReal        bounds[6] = {0, 14, 0, 14, 0, 14};
  const ReLCPBoundary    periodic[3] = {RELCP_BOUNDARY_PERIODIC, RELCP_BOUNDARY_PERIODIC, RELCP_BOUNDARY_PERIODIC};
  const ReLCPStatistics *last;
  ReLCP                  lcp;

  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(ReLCPCreate(PETSC_COMM_WORLD, &lcp));
  PetscCall(ReLCPSetBox(lcp, bounds, periodic));
  PetscCall(ReLCPSetThermalEnergy(lcp, 1));
  PetscCall(ReLCPSetFromOptions(lcp));
  PetscCall(ReLCPGenerateBodies(lcp, RELCP_LAYOUT_RANDOM, &rod, 200, 0));
  for (int step = 0; step < 100; step++) PetscCall(ReLCPStep(lcp, 1e-3));
  PetscCall(ReLCPGetStatistics(lcp, &last));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "overlap %g pressure %g\n", last->max_overlap, last->pressure));
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(PetscFinalize());
  return 0;
}
