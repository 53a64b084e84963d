/* Five balls hang side by side. One is lifted and let go, and the impact passes through the row to the last.

     build/examples/newtons_cradle -relcp_trajectory cradle.h5 -relcp_trajectory_interval 20
     build/bin/relcp-plot cradle.h5 --frames 0,29,58 --columns 3 --color speed

   Try -lifted 2, and -relcp_restitution 0.8. */
#include <relcp.h>

static const char help[] = "Swings Newton's cradle.\n"
                           "  -lifted <1>: how many of the five balls are lifted\n";

enum { BALLS = 5 };

int main(int argc, char **argv)
{
  const PetscReal length = 5, angle = 0.5;
  ReLCPBody       balls[BALLS];
  ReLCPJoint      strings[BALLS];
  PetscInt        lifted = 1;
  PetscMPIInt     rank;
  ReLCP           lcp;
  TS              ts;

  PetscCall(PetscPushErrorHandler(ReLCPPlainErrorHandler, NULL));
  PetscCall(PetscInitialize(&argc, &argv, NULL, help));
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-lifted", &lifted, NULL));
  PetscCheck(lifted >= 0 && lifted <= BALLS, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "-lifted: %" PetscInt_FMT " is not from 0 to %d", lifted, BALLS);
  PetscCall(ReLCPCreate(PETSC_COMM_WORLD, &lcp));
  PetscCall(ReLCPSetDynamics(lcp, RELCP_INERTIAL));
  PetscCall(ReLCPSetPlanar(lcp, PETSC_TRUE));
  PetscCall(ReLCPSetGravity(lcp, (PetscReal[3]){0, -9.81, 0}));
  PetscCall(ReLCPSetRestitution(lcp, 1));

  PetscCall(TSCreate(PETSC_COMM_WORLD, &ts));
  PetscCall(TSSetType(ts, TSRELCP));
  PetscCall(TSReLCPSetReLCP(ts, lcp));
  PetscCall(TSReLCPSetProgress(ts, PETSC_TRUE));
  PetscCall(TSSetTimeStep(ts, 0.002));
  PetscCall(TSSetMaxTime(ts, 10));
  PetscCall(TSSetFromOptions(ts));

  for (int i = 0; i < BALLS; i++) {
    const PetscReal swing = i < lifted ? angle : 0;
    const PetscReal x = i - length * PetscSinReal(swing), y = -length * PetscCosReal(swing);

    balls[i] = (ReLCPBody){.id = i, .size = {0.5}, .position = {x, y}};
    strings[i] = (ReLCPJoint){
        .type = RELCP_JOINT_DISTANCE, .id = {i}, .ground = PETSC_TRUE, .anchor = {x, y}, .second_anchor = {i}};
  }
  PetscCall(ReLCPAddBodies(lcp, rank == 0 ? BALLS : 0, balls));
  PetscCall(ReLCPAddJoints(lcp, rank == 0 ? BALLS : 0, strings));
  PetscCall(TSSolve(ts, NULL));
  PetscCall(TSDestroy(&ts));
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(PetscFinalize());
  return 0;
}
