/* Tori in motion. */
#include "../support/harness.h"

static ReLCPBody Ring(PetscInt64 id, double x, double z, const double axis[3])
{
  ReLCPBody ring = {.id = id, .shape = RELCP_TORUS, .size = {0.1, 1}, .position = {x, 0, z}};

  QuatAlong(axis, ring.orientation);
  return ring;
}

static PetscErrorCode YankedLinkDoesNotComeApart(MPI_Comm comm)
{
  PetscFunctionBeginUser;
  for (int inertial = 0; inertial < 2; inertial++) {
    ReLCPBody rings[2] = {Ring(0, 0, 0, (double[3]){0, 0, 1}), Ring(1, 1, 0, (double[3]){0, 1, 0})};
    ReLCP     lcp;

    rings[1].force[0] = rings[1].velocity[0] = 50;
    PetscCall(CreateScene(comm, inertial ? "-relcp_dynamics inertial" : "", 2, rings, &lcp));
    PetscCall(Run(lcp, 1, 1));
    for (int k = 0; k < 2; k++) PetscCall(ReLCPGetBody(lcp, k, &rings[k]));
    ExpectNear(rings[1].position[0] - rings[0].position[0], 1.8, 2e-6);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A tilted ring falls flat on the floor, and a ball of radius 1.15 settles in the hole of a fixed one. */
static PetscErrorCode RingLiesFlatAndBallSettlesInARing(MPI_Comm comm)
{
  ReLCPBody bodies[3] = {Ring(0, 0, 0.5, (double[3]){0.28, 0, 0.96}),
                         Ring(1, 5, 2, (double[3]){0, 0, 1}),
                         {.id = 2, .size = {1.15}, .position = {5.2, 0.1, 3.3}}};
  ReLCP     lcp;

  PetscFunctionBeginUser;
  bodies[1].fixed = PETSC_TRUE;
  bodies[0].force[2] = bodies[2].force[2] = -2;
  PetscCall(CreateScene(comm, "-relcp_box 0,0,0,0,0,9 -relcp_boundary none,none,wall", 3, bodies, &lcp));
  PetscCall(Run(lcp, 60, 0.05));
  for (int k = 0; k < 3; k++) PetscCall(ReLCPGetBody(lcp, k, &bodies[k]));
  ExpectNear(bodies[0].position[2], 0.1, 2e-6);
  ExpectNear(Norm(bodies[0].angular_velocity), 0, 1e-4);
  ExpectNear(bodies[2].position[2], 2.75, 1e-5);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The ring hangs from a rod or an ellipsoid that passes through it, 0.3 thick where they touch. */
static PetscErrorCode RingHangsOnAPeg(MPI_Comm comm)
{
  PetscFunctionBeginUser;
  for (int k = 0; k < 2; k++) {
    ReLCPBody bodies[2] = {Ring(0, 0.3, 0, (double[3]){0, 1, 0}), Rod(1, 0.3, 6, (double[3]){0}, (double[3]){0, 1, 0})};
    ReLCP     lcp;

    if (k) bodies[1] = (ReLCPBody){.id = 1, .shape = RELCP_ELLIPSOID, .size = {0.3, 3, 0.3}};
    bodies[1].fixed = PETSC_TRUE;
    bodies[0].force[2] = -4;
    PetscCall(CreateScene(comm, "", 2, bodies, &lcp));
    PetscCall(Run(lcp, 40, 0.1));
    PetscCall(ReLCPGetBody(lcp, 0, &bodies[0]));
    ExpectNear(bodies[0].position[2], -0.6, 1e-5);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {
    TEST(YankedLinkDoesNotComeApart), TEST(RingLiesFlatAndBallSettlesInARing), TEST(RingHangsOnAPeg), {0}};
