/* Your own mobility, as a Mat: beads in a closed cell, where whatever sinks makes the fluid rise everywhere. That
   couples each bead to all others, so the Mat is matrix-free. A column of n beads sinks at F (1 - backflow) / n when a
   force F presses on its top.

     build/examples/own_mobility
     build/examples/own_mobility -resistance -relcp_resistance_ksp_converged_reason */
#include <relcp.h>

enum { BEADS = 5 };

static const char help[] = "Sinks a column of beads against their own backflow.\n"
                           "  -backflow <0.4>: the fluid rises at this share of the mean force, below 1\n"
                           "  -resistance: give the inverse of the mobility instead\n";

/* y = x + weight * (the mean of x along z) */
static PetscErrorCode Multiply(Mat matrix, Vec x, Vec y)
{
  const PetscReal *weight;
  PetscReal(*rows)[6], sum = 0;
  PetscInt size;

  PetscFunctionBeginUser;
  PetscCall(MatShellGetContext(matrix, &weight));
  PetscCall(VecCopy(x, y));
  PetscCall(VecGetLocalSize(y, &size));
  PetscCall(VecGetArray(y, (PetscScalar **)&rows));
  for (PetscInt i = 0; i < size / 6; i++) sum += rows[i][2];
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPIU_REAL, MPI_SUM, PetscObjectComm((PetscObject)matrix)));
  for (PetscInt i = 0; i < size / 6; i++) rows[i][2] += *weight * sum / BEADS;
  PetscCall(VecRestoreArray(y, (PetscScalar **)&rows));
  PetscFunctionReturn(0);
}

/* One that depends on the positions would read them from the swarm here, in every call. */
static PetscErrorCode Describe(PETSC_UNUSED ReLCP lcp, PETSC_UNUSED PetscReal time, DM swarm, Mat *matrix, void *weight)
{
  PetscInt count;

  PetscFunctionBeginUser;
  if (*matrix) PetscFunctionReturn(0);
  PetscCall(DMSwarmGetLocalSize(swarm, &count));
  PetscCall(MatCreateShell(PetscObjectComm((PetscObject)swarm), 6 * count, 6 * count, PETSC_DETERMINE, PETSC_DETERMINE,
                           weight, matrix));
  PetscCall(MatShellSetOperation(*matrix, MATOP_MULT, (void (*)(void))Multiply));
  PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
  ReLCPBody   beads[BEADS], lowest;
  PetscReal   backflow = 0.4, weight;
  PetscBool   resistance = PETSC_FALSE;
  PetscMPIInt rank;
  ReLCP       lcp;

  PetscCall(PetscPushErrorHandler(ReLCPPlainErrorHandler, NULL));
  PetscCall(PetscInitialize(&argc, &argv, NULL, help));
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  PetscCall(PetscOptionsGetReal(NULL, NULL, "-backflow", &backflow, NULL));
  PetscCall(PetscOptionsGetBool(NULL, NULL, "-resistance", &resistance, NULL));
  PetscCall(ReLCPCreate(PETSC_COMM_WORLD, &lcp));
  weight = resistance ? backflow / (1 - backflow) : -backflow;
  PetscCall(resistance ? ReLCPSetResistanceFunction(lcp, Describe, &weight)
                       : ReLCPSetMobilityFunction(lcp, Describe, &weight));
  PetscCall(ReLCPSetFromOptions(lcp));

  for (int k = 0; k < BEADS; k++) beads[k] = (ReLCPBody){.id = k, .size = {0.5}, .position = {0, 0, 1.2 * k}};
  beads[BEADS - 1].force[2] = -10;
  PetscCall(ReLCPAddBodies(lcp, rank == 0 ? BEADS : 0, beads));
  for (int step = 0; step < 50; step++) PetscCall(ReLCPStep(lcp, 0.02));
  PetscCall(ReLCPGetBody(lcp, 0, &lowest));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "The column sinks at %.5f\n", -lowest.velocity[2]));
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(PetscFinalize());
  return 0;
}
