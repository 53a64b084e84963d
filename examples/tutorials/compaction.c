/* Ellipsoids with semi-axes (1, 1, 2) start on a loose lattice, and a radial field draws them into a packed ball.

     build/examples/compaction -relcp_trajectory compaction.vtkhdf -relcp_trajectory_interval 20
     mpiexec -n 4 build/examples/compaction -bodies 10000 -ts_max_time 400 */
#include <relcp.h>

static const char help[] = "Compacts ellipsoids in a radial field.\n  -bodies <1000>: how many\n";

static PetscErrorCode AddLattice(ReLCP lcp, PetscInt count)
{
  const PetscInt  side = (PetscInt)PetscCeilReal(PetscCbrtReal((PetscReal)count) - 1e-9);
  const PetscReal spacing = 5;
  PetscMPIInt     rank, size;
  PetscInt        own = 0;
  ReLCPBody      *bodies;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &size));
  PetscCall(PetscMalloc1(count / size + 1, &bodies));
  for (PetscInt id = rank; id < count; id += size) {
    ReLCPBody *body = &bodies[own++];

    *body = (ReLCPBody){.id = id, .shape = RELCP_ELLIPSOID, .size = {1, 1, 2}};
    for (PetscInt k = 0, rest = id; k < 3; k++, rest /= side)
      body->position[k] = spacing * (rest % side - (side - 1) / 2.0);
    /* Scattered orientations that depend on the id alone. The solver normalises them. */
    for (int k = 0; k < 4; k++) body->orientation[k] = PetscSinReal(1e3 * (id + 1) * PetscSqrtReal(k + 2.5));
  }
  PetscCall(ReLCPAddBodies(lcp, own, bodies));
  PetscCall(PetscFree(bodies));
  PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
  PetscInt count = 1000;
  ReLCP    lcp;
  TS       ts;

  PetscCall(PetscInitialize(&argc, &argv, NULL, help));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-bodies", &count, NULL));
  PetscCall(ReLCPCreate(PETSC_COMM_WORLD, &lcp));
  PetscCall(ReLCPSetRadialForce(lcp, -1));
  PetscCall(ReLCPSetOverlapTolerance(lcp, 1e-5));

  PetscCall(TSCreate(PETSC_COMM_WORLD, &ts));
  PetscCall(TSSetType(ts, TSRELCP));
  PetscCall(TSReLCPSetReLCP(ts, lcp));
  PetscCall(TSReLCPSetProgress(ts, PETSC_TRUE));
  PetscCall(TSSetTimeStep(ts, 0.1));
  PetscCall(TSSetMaxTime(ts, 150));
  PetscCall(TSSetFromOptions(ts));

  PetscCall(AddLattice(lcp, count));
  PetscCall(TSSolve(ts, NULL));
  PetscCall(TSDestroy(&ts));
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(PetscFinalize());
  return 0;
}
