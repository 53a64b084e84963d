/* The calls for mesh walls, mixtures and pairs of materials. */
#include "../support/harness.h"

static PetscErrorCode MeshGivesTheLoadOfEachTriangle(MPI_Comm comm)
{
  const PetscReal  square[18] = {0, 0, 0, 4, 0, 0, 4, 4, 0, 0, 0, 0, 4, 4, 0, 0, 4, 0};
  const PetscReal *corners;
  ReLCPBody        balls[2] = {Sphere(0, 3, 1, 1.5), Sphere(1, 1, 3, 1.5)};
  PetscReal        forces[6], orientation[4];
  PetscInt         wall, count;
  ReLCP            lcp;

  PetscFunctionBeginUser;
  balls[0].mass = 1, balls[1].mass = 2;
  PetscCall(CreateScene(comm, "-relcp_dynamics inertial -relcp_gravity 0,0,-10", 2, balls, &lcp));
  PetscCall(ReLCPAddMeshWall(lcp, &(ReLCPWall){.shape = RELCP_WALL_MESH, .point = {0, 0, 1}}, 2, square, &wall));
  PetscCall(ReLCPGetWallMesh(lcp, wall, &count, &corners, orientation));
  Expect(count == 2 && corners[16] == 4 && orientation[0] == 1);
  PetscCall(Run(lcp, 3, 0.01));
  PetscCall(ReLCPGetTriangleForces(lcp, wall, forces));
  ExpectNear(forces[2], -10, 1e-2);
  ExpectNear(forces[5], -20, 1e-2);
  PetscCall(ReLCPRemoveWall(lcp, wall));
  PetscCall(Run(lcp, 10, 0.01));
  PetscCall(GatherBodies(lcp, 2, balls));
  ExpectNear(balls[0].velocity[2], -1, 1e-3);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A cylinder that is rounded all the way is a sphere, and so is such a box. */
static PetscErrorCode PrismsHaveTheirMassProperties(PETSC_UNUSED MPI_Comm comm)
{
  const struct {
    ReLCPBody body;
    double    volume, across, along;
  } cases[] = {{{.shape = RELCP_BOX, .size = {1, 2, 3}}, 48, 13.0 / 3, 5.0 / 3},
               {{.shape = RELCP_CYLINDER, .size = {2, 3}}, 12 * RELCP_PI, 1.75, 2},
               {{.shape = RELCP_BOX, .size = {1, 1, 1}, .shape_parameters = {1}}, 4 * RELCP_PI / 3, 0.4, 0.4},
               {{.shape = RELCP_CYLINDER, .size = {1, 2}, .shape_parameters = {1}}, 4 * RELCP_PI / 3, 0.4, 0.4}};
  PetscReal volume, inertia[9];

  PetscFunctionBeginUser;
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(cases); k++) {
    PetscCall(ReLCPShapeGetMassProperties(&cases[k].body, &volume, NULL, inertia));
    ExpectNear(volume, cases[k].volume, 1e-12);
    ExpectNear(inertia[0], cases[k].across, 1e-12);
    ExpectNear(inertia[8], cases[k].along, 1e-12);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PairsKeepOnlyTheirOwnCoefficients(MPI_Comm comm)
{
  PetscReal value;
  ReLCP     lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateScene(comm, "-relcp_dynamics inertial", 0, NULL, &lcp));
  PetscCall(ReLCPSetPairCoefficient(lcp, 2, 1, RELCP_COEFFICIENT_COHESION, 3));
  PetscCall(ReLCPSetRollingFriction(lcp, 0.25));
  PetscCall(ReLCPSetRestitution(lcp, 0.5));
  for (int k = 0; k < COEFFICIENTS; k++) {
    PetscCall(ReLCPGetPairCoefficient(lcp, 1, 2, (ReLCPCoefficient)k, &value));
    Expect(value == ((double[COEFFICIENTS]){0, 0.25, 0, 0.5, 3})[k]);
  }
  ExpectRefusal(ReLCPSetPairCoefficient(lcp, 0, 0, RELCP_COEFFICIENT_RESTITUTION, 2), "from 0 to 1");
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GeneratorDrawsFromAMixture(MPI_Comm comm)
{
  enum { COUNT = 100 };
  const ReLCPBody kinds[2] = {{.size = {1}}, {.shape = RELCP_BOX, .size = {1, 1, 1}}};
  ReLCPBody       bodies[COUNT];
  ReLCP           lcp;
  double          boxes = 0, mass = 0;

  PetscFunctionBeginUser;
  PetscCall(ReLCPCreate(comm, &lcp));
  PetscCall(ReLCPSetMixture(lcp, RELCP_SUPPLY_GENERATOR, 2, kinds, (PetscReal[2]){3, 1}, PETSC_FALSE));
  PetscCall(ReLCPSetSizeDistribution(lcp, RELCP_SUPPLY_GENERATOR, RELCP_SIZES_UNIFORM, 2, (PetscReal[2]){1, 2}, NULL));
  PetscCall(ReLCPGenerateBodies(lcp, RELCP_LAYOUT_RANDOM, kinds, COUNT, 0.001));
  PetscCall(GatherBodies(lcp, COUNT, bodies));
  for (const ReLCPBody *body = bodies; body < bodies + COUNT; body++) {
    PetscReal volume;

    PetscCall(ReLCPShapeGetMassProperties(body, &volume, NULL, NULL));
    boxes += body->shape == RELCP_BOX, mass += volume;
  }
  ExpectNear(boxes, 0.25 * COUNT, 3);
  ExpectNear(mass / COUNT, RELCP_PI / 6 * 15 / 4, 0.1);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(MeshGivesTheLoadOfEachTriangle),
                      TEST(PrismsHaveTheirMassProperties),
                      TEST(PairsKeepOnlyTheirOwnCoefficients),
                      TEST(GeneratorDrawsFromAMixture),
                      {0}};
