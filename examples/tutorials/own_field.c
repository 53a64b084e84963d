/* Bodies and a field on a DMDA, by the particle-in-cell method: a row of charged beads between two grounded plates.
   The beads spread their charge on the grid, a KSP finds the potential, and its gradient moves them.

   A row with the charge s per length, at a distance d from the middle of a gap L, feels the field s d / L of the
   charges that it induces in the plates. So d grows exponentially, until the row rests on a plate's coating.

     mpiexec -n 2 build/examples/own_field */
#include <petscdmda.h>
#include <petscksp.h>
#include <relcp.h>

/* The cells are unit squares, and each row of them has one bead. The plates are at x = 0 and x = GAP. */
enum { GAP = 18, BEADS = 8 };

static const PetscReal charge = 2, radius = 0.4, coating = 1, start = 2, dt = 0.2;

typedef struct {
  DM  grid;
  KSP poisson;
  Vec charges, potential;
} Field;

/* Finite volumes. The potential is 0 on the plates, and no field leaves through the sides y = 0 and y = BEADS. */
static PetscErrorCode AssembleLaplacian(DM grid, Mat A)
{
  DMDALocalInfo own;

  PetscFunctionBeginUser;
  PetscCall(DMDAGetLocalInfo(grid, &own));
  for (PetscInt j = own.ys; j < own.ys + own.ym; j++) {
    for (PetscInt i = own.xs; i < own.xs + own.xm; i++) {
      const PetscReal   across = j == 0 || j == BEADS ? 0.5 : 1, below = j > 0, above = j < BEADS;
      const MatStencil  nodes[5] = {{.i = i, .j = j},
                                    {.i = i - 1, .j = j},
                                    {.i = i + 1, .j = j},
                                    {.i = i, .j = PetscMax(j - 1, 0)},
                                    {.i = i, .j = PetscMin(j + 1, BEADS)}};
      const PetscScalar row[5] = {2 * across + below + above, -across * (i > 1), -across * (i < GAP - 1), -below,
                                  -above};

      PetscCall(MatSetValuesStencil(A, 1, nodes, i == 0 || i == GAP ? 1 : 5, nodes, row, ADD_VALUES));
    }
  }
  PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(0);
}

/* The gradient at a cell's corners reaches two nodes beyond those of the rank. */
static PetscErrorCode CreateField(Field *field)
{
  Mat A;

  PetscFunctionBeginUser;
  PetscCall(DMDACreate2d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE, DMDA_STENCIL_BOX, GAP + 1, BEADS + 1,
                         PETSC_DECIDE, PETSC_DECIDE, 1, 2, NULL, NULL, &field->grid));
  PetscCall(DMDASetElementType(field->grid, DMDA_ELEMENT_Q1));
  PetscCall(DMSetUp(field->grid));
  PetscCall(DMDASetUniformCoordinates(field->grid, 0, GAP, 0, BEADS, 0, 0));
  PetscCall(DMCreateGlobalVector(field->grid, &field->charges));
  PetscCall(DMCreateGlobalVector(field->grid, &field->potential));
  PetscCall(DMCreateMatrix(field->grid, &A));
  PetscCall(AssembleLaplacian(field->grid, A));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &field->poisson));
  PetscCall(KSPSetOperators(field->poisson, A, A));
  PetscCall(KSPSetType(field->poisson, KSPCG));
  PetscCall(KSPSetTolerances(field->poisson, 1e-10, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT));
  PetscCall(KSPSetErrorIfNotConverged(field->poisson, PETSC_TRUE));
  PetscCall(KSPSetFromOptions(field->poisson));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(0);
}

/* One of the four corners of the cell that holds x, and its bilinear weight. */
static PetscReal Corner(const PetscReal x[2], int corner, PetscInt *i, PetscInt *j)
{
  *i = (PetscInt)x[0] + corner % 2, *j = (PetscInt)x[1] + corner / 2;
  return (1 - PetscAbsReal(x[0] - *i)) * (1 - PetscAbsReal(x[1] - *j));
}

/* Each bead is on the rank that has its cell, so both transfers need only that rank's local vector. */
static PetscErrorCode Push(PETSC_UNUSED ReLCP lcp, PETSC_UNUSED PetscReal time, DM swarm, Vec forces, void *context)
{
  const Field *field = context;
  PetscReal(*x)[2], (*force)[6], **node;
  PetscInt count, i, j;
  Vec      local;

  PetscFunctionBeginUser;
  PetscCall(DMSwarmGetLocalSize(swarm, &count));
  PetscCall(DMSwarmGetField(swarm, DMSwarmPICField_coor, NULL, NULL, (void **)&x));
  PetscCall(DMGetLocalVector(field->grid, &local));

  PetscCall(VecSet(local, 0));
  PetscCall(DMDAVecGetArray(field->grid, local, &node));
  for (PetscInt p = 0; p < count; p++) {
    for (int corner = 0; corner < 4; corner++) {
      const PetscReal share = charge * Corner(x[p], corner, &i, &j);

      node[j][i] += share;
    }
  }
  PetscCall(DMDAVecRestoreArray(field->grid, local, &node));
  PetscCall(VecSet(field->charges, 0));
  PetscCall(DMLocalToGlobal(field->grid, local, ADD_VALUES, field->charges));
  PetscCall(KSPSolve(field->poisson, field->charges, field->potential));

  /* With central differences and the same weights, a bead does not push itself. */
  PetscCall(DMGlobalToLocal(field->grid, field->potential, INSERT_VALUES, local));
  PetscCall(DMDAVecGetArrayRead(field->grid, local, &node));
  PetscCall(VecGetArray(forces, (PetscScalar **)&force));
  for (PetscInt p = 0; p < count; p++) {
    for (int corner = 0; corner < 4; corner++) {
      const PetscReal share = charge * Corner(x[p], corner, &i, &j);

      force[p][0] -= share * (node[j][i + 1] - node[j][i - 1]) / 2;
      if (j > 0 && j < BEADS) force[p][1] -= share * (node[j + 1][i] - node[j - 1][i]) / 2;
    }
  }
  PetscCall(VecRestoreArray(forces, (PetscScalar **)&force));
  PetscCall(DMDAVecRestoreArrayRead(field->grid, local, &node));

  PetscCall(DMRestoreLocalVector(field->grid, &local));
  PetscCall(DMSwarmRestoreField(swarm, DMSwarmPICField_coor, NULL, NULL, (void **)&x));
  PetscFunctionReturn(0);
}

/* The beads start on the first rank. The solver sends them to their cells, and keeps their coordinates. */
static PetscErrorCode CreateBeads(ReLCP lcp, DM grid)
{
  ReLCPBody   beads[BEADS];
  PetscMPIInt rank;
  DM          swarm;

  PetscFunctionBeginUser;
  PetscCall(DMCreate(PETSC_COMM_WORLD, &swarm));
  PetscCall(DMSetType(swarm, DMSWARM));
  PetscCall(DMSetDimension(swarm, 2));
  PetscCall(DMSwarmSetType(swarm, DMSWARM_PIC));
  PetscCall(DMSwarmSetCellDM(swarm, grid));
  PetscCall(ReLCPSwarmRegisterFields(swarm));
  PetscCall(DMSwarmFinalizeFieldRegister(swarm));
  PetscCall(ReLCPSetSwarm(lcp, swarm));
  PetscCall(DMDestroy(&swarm));

  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  for (int k = 0; k < BEADS; k++)
    beads[k] = (ReLCPBody){.id = k, .size = {radius}, .position = {GAP / 2.0 + start, k + 0.5}};
  PetscCall(ReLCPAddBodies(lcp, rank == 0 ? BEADS : 0, beads));
  PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
  const PetscReal     box[6] = {coating, GAP - coating, 0, BEADS};
  const ReLCPBoundary walls[3] = {RELCP_BOUNDARY_WALL, RELCP_BOUNDARY_WALL};
  PetscReal           load[3];
  ReLCPBody           bead;
  Field               field;
  ReLCP               lcp;

  PetscCall(PetscPushErrorHandler(ReLCPPlainErrorHandler, NULL));
  PetscCall(PetscInitialize(&argc, &argv, NULL, "Couples charged beads to their potential on a grid.\n"));
  PetscCall(CreateField(&field));
  PetscCall(ReLCPCreate(PETSC_COMM_WORLD, &lcp));
  PetscCall(ReLCPSetPlanar(lcp, PETSC_TRUE));
  PetscCall(ReLCPSetBox(lcp, box, walls));
  PetscCall(ReLCPSetDrag(lcp, 1 / (2 * radius))); /* a bead's speed then equals its force */
  PetscCall(ReLCPAddForce(lcp, Push, &field));
  PetscCall(ReLCPSetFromOptions(lcp));
  PetscCall(CreateBeads(lcp, field.grid));
  for (int step = 1; step <= 35; step++) {
    PetscCall(ReLCPStep(lcp, dt));
    if (step % 5) continue;
    PetscCall(ReLCPGetBody(lcp, 0, &bead));
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "At t = %g the row is %.5f from the middle\n", step * dt,
                          bead.position[0] - GAP / 2.0));
  }
  PetscCall(ReLCPGetWallForce(lcp, 1, load, NULL));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "It presses on the coating with %.4f\n", load[0]));
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(KSPDestroy(&field.poisson));
  PetscCall(VecDestroy(&field.charges));
  PetscCall(VecDestroy(&field.potential));
  PetscCall(DMDestroy(&field.grid));
  PetscCall(PetscFinalize());
  return 0;
}
