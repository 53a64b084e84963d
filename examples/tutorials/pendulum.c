/* A rod swings on a hinge at its tip for 1,000 long steps, and the hinge does not drift.

     build/examples/pendulum -relcp_trajectory pendulum.h5 -ts_max_time 0.8
     build/bin/relcp-plot pendulum.h5 --ghosts 8 --color plain

   Anitescu and Hart compare -relcp_type single with the same plus -relcp_single_stabilised 0. */
#include <relcp.h>

static const char help[] = "Swings a rod on a hinge.\n";

int main(int argc, char **argv)
{
  /* Its axis, the body's z, lies along x. */
  ReLCPBody rod = {
      .shape = RELCP_SPHEROCYLINDER, .size = {0.1, 4}, .position = {2, 0, 0}, .orientation = {1, 0, 1, 0}, .mass = 1};
  const ReLCPJoint hinge = {
      .type = RELCP_JOINT_HINGE, .id = {rod.id}, .ground = PETSC_TRUE, .anchor = {0, 0, 0}, .axis = {0, 0, 1}};
  PetscMPIInt rank;
  ReLCP       lcp;
  TS          ts;

  PetscCall(PetscPushErrorHandler(ReLCPPlainErrorHandler, NULL));
  PetscCall(PetscInitialize(&argc, &argv, NULL, help));
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  PetscCall(ReLCPCreate(PETSC_COMM_WORLD, &lcp));
  PetscCall(ReLCPSetDynamics(lcp, RELCP_INERTIAL));
  PetscCall(ReLCPSetPlanar(lcp, PETSC_TRUE));
  PetscCall(ReLCPSetGravity(lcp, (PetscReal[3]){0, -9.81, 0}));

  PetscCall(TSCreate(PETSC_COMM_WORLD, &ts));
  PetscCall(TSSetType(ts, TSRELCP));
  PetscCall(TSReLCPSetReLCP(ts, lcp));
  PetscCall(TSReLCPSetProgress(ts, PETSC_TRUE));
  PetscCall(TSSetTimeStep(ts, 0.1));
  PetscCall(TSSetMaxTime(ts, 100));
  PetscCall(TSSetFromOptions(ts));

  PetscCall(ReLCPAddBodies(lcp, rank == 0 ? 1 : 0, &rod));
  PetscCall(ReLCPAddJoints(lcp, rank == 0 ? 1 : 0, &hinge));
  PetscCall(TSSolve(ts, NULL));
  PetscCall(ReLCPGetBody(lcp, rod.id, &rod));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "The centre is %.6f from the hinge\n",
                        PetscHypotReal(rod.position[0], rod.position[1])));
  PetscCall(TSDestroy(&ts));
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(PetscFinalize());
  return 0;
}
