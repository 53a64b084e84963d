/* A first program: drop a sphere on a floor, step it from our own loop, and read the force that carries it.

     build/examples/sphere_on_floor
     build/examples/sphere_on_floor -relcp_gravity 0,0,-1.62 -relcp_view */
#include <relcp.h>

static const char help[] = "Drops a sphere on a floor.\n";

int main(int argc, char **argv)
{
  ReLCPBody           sphere = {.id = 1, .shape = RELCP_SPHERE, .size = {0.5}, .position = {0, 0, 2}, .mass = 3};
  const PetscReal     box[6] = {0, 0, 0, 0, 0, 10}, gravity[3] = {0, 0, -9.81};
  const ReLCPBoundary boundary[3] = {RELCP_BOUNDARY_NONE, RELCP_BOUNDARY_NONE, RELCP_BOUNDARY_WALL};
  ReLCP               lcp;
  PetscMPIInt         rank;
  PetscInt            contacts;

  PetscCall(PetscPushErrorHandler(ReLCPPlainErrorHandler, NULL));
  PetscCall(PetscInitialize(&argc, &argv, NULL, help));
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  PetscCall(ReLCPCreate(PETSC_COMM_WORLD, &lcp));
  PetscCall(ReLCPSetDynamics(lcp, RELCP_INERTIAL));
  PetscCall(ReLCPSetBox(lcp, box, boundary));
  PetscCall(ReLCPSetGravity(lcp, gravity));
  PetscCall(ReLCPSetFromOptions(lcp)); /* after the calls above, so that options override them */

  /* Each rank adds its own bodies. Here only the first has one. */
  PetscCall(ReLCPAddBodies(lcp, rank == 0 ? 1 : 0, &sphere));
  for (int step = 0; step < 200; step++) PetscCall(ReLCPStep(lcp, 0.01));

  PetscCall(ReLCPGetBody(lcp, sphere.id, &sphere));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "Height of the centre: %.6f\n", sphere.position[2]));
  PetscCall(ReLCPGetContactCount(lcp, &contacts));
  for (PetscInt k = 0; k < contacts; k++) {
    ReLCPContact contact;

    PetscCall(ReLCPGetContact(lcp, k, &contact));
    PetscCall(PetscSynchronizedPrintf(PETSC_COMM_WORLD, "Force of the floor: %.6f\n", contact.force));
  }
  PetscCall(PetscSynchronizedFlush(PETSC_COMM_WORLD, PETSC_STDOUT));
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(PetscFinalize());
  return 0;
}
