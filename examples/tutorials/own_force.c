/* Your own force, on your own swarm: each bead has a charge, and a field pulls it towards a wall. Then read the
   contacts and the stresses. Bead k has the charge k + 1, so each contact carries the charges beyond it.

     build/examples/own_force */
#include <relcp.h>

enum { BEADS = 4 };

static PetscErrorCode Pull(PETSC_UNUSED ReLCP lcp, PETSC_UNUSED PetscReal time, DM swarm, Vec forces, void *field)
{
  PetscReal *charge, (*force)[6];
  PetscInt   count;

  PetscFunctionBeginUser;
  PetscCall(DMSwarmGetLocalSize(swarm, &count));
  PetscCall(DMSwarmGetField(swarm, "charge", NULL, NULL, (void **)&charge));
  PetscCall(VecGetArray(forces, (PetscScalar **)&force));
  for (PetscInt i = 0; i < count; i++) force[i][0] += *(const PetscReal *)field * charge[i];
  PetscCall(VecRestoreArray(forces, (PetscScalar **)&force));
  PetscCall(DMSwarmRestoreField(swarm, "charge", NULL, NULL, (void **)&charge));
  PetscFunctionReturn(0);
}

/* The beads start on the first rank. Their charges follow them to the others. */
static PetscErrorCode CreateBeads(ReLCP lcp, DM *swarm)
{
  ReLCPBody   beads[BEADS];
  PetscReal  *charge;
  PetscMPIInt rank;

  PetscFunctionBeginUser;
  PetscCall(DMCreate(PETSC_COMM_WORLD, swarm));
  PetscCall(DMSetType(*swarm, DMSWARM));
  PetscCall(DMSetDimension(*swarm, 3));
  PetscCall(DMSwarmInitializeFieldRegister(*swarm));
  PetscCall(DMSwarmRegisterPetscDatatypeField(*swarm, "charge", 1, PETSC_REAL));
  PetscCall(ReLCPSwarmRegisterFields(*swarm));
  PetscCall(DMSwarmFinalizeFieldRegister(*swarm));
  PetscCall(ReLCPSetSwarm(lcp, *swarm));

  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  for (int k = 0; k < BEADS; k++) beads[k] = (ReLCPBody){.id = k, .size = {0.5}, .position = {1 + 2 * k}};
  PetscCall(ReLCPAddBodies(lcp, rank == 0 ? BEADS : 0, beads));
  PetscCall(DMSwarmGetField(*swarm, "charge", NULL, NULL, (void **)&charge));
  for (int k = 0; k < BEADS && rank == 0; k++) charge[k] = k + 1;
  PetscCall(DMSwarmRestoreField(*swarm, "charge", NULL, NULL, (void **)&charge));
  PetscFunctionReturn(0);
}

static PetscErrorCode Report(ReLCP lcp, DM swarm)
{
  PetscInt64 *id;
  PetscReal(*stress)[9];
  PetscInt count;

  PetscFunctionBeginUser;
  PetscCall(ReLCPGetContactCount(lcp, &count));
  for (PetscInt k = 0; k < count; k++) {
    ReLCPContact c;

    PetscCall(ReLCPGetContact(lcp, k, &c));
    PetscCall(PetscSynchronizedPrintf(PETSC_COMM_WORLD, "Bead %d and %s %d: at x = %.3f, normal %+.0f, force %.3f\n",
                                      (int)c.id[0], c.wall < 0 ? "bead" : "wall",
                                      c.wall < 0 ? (int)c.id[1] : (int)c.wall, c.point[0], c.normal[0], c.force));
  }
  PetscCall(DMSwarmGetLocalSize(swarm, &count));
  PetscCall(DMSwarmGetField(swarm, RELCP_FIELD_ID, NULL, NULL, (void **)&id));
  PetscCall(DMSwarmGetField(swarm, RELCP_FIELD_STRESS, NULL, NULL, (void **)&stress));
  for (PetscInt i = 0; i < count; i++)
    PetscCall(PetscSynchronizedPrintf(PETSC_COMM_WORLD, "Bead %d has the stress %.3f\n", (int)id[i], stress[i][0]));
  PetscCall(DMSwarmRestoreField(swarm, RELCP_FIELD_STRESS, NULL, NULL, (void **)&stress));
  PetscCall(DMSwarmRestoreField(swarm, RELCP_FIELD_ID, NULL, NULL, (void **)&id));
  PetscCall(PetscSynchronizedFlush(PETSC_COMM_WORLD, PETSC_STDOUT));
  PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
  PetscReal field = -1;
  ReLCP     lcp;
  DM        swarm;

  PetscCall(PetscPushErrorHandler(ReLCPPlainErrorHandler, NULL));
  PetscCall(PetscInitialize(&argc, &argv, NULL, "Pulls charged beads against a wall.\n"));
  PetscCall(ReLCPCreate(PETSC_COMM_WORLD, &lcp));
  PetscCall(ReLCPSetBox(lcp, (PetscReal[6]){0, 10}, (ReLCPBoundary[3]){RELCP_BOUNDARY_WALL}));
  PetscCall(ReLCPAddForce(lcp, Pull, &field));
  PetscCall(ReLCPSetFromOptions(lcp));
  PetscCall(CreateBeads(lcp, &swarm));
  for (int step = 0; step < 50; step++) PetscCall(ReLCPStep(lcp, 0.1));
  PetscCall(Report(lcp, swarm));
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(DMDestroy(&swarm));
  PetscCall(PetscFinalize());
  return 0;
}
