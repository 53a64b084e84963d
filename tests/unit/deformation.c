/* A box that shears or shrinks, and the stress in it. */
#include "../support/harness.h"

#define CUBE "-relcp_box 0,10,0,10,0,10 -relcp_boundary periodic,periodic,periodic "

/* Distant extra bodies make the ranks split the box along each axis in turn. */
static PetscErrorCode ShiftedImagesMeetHoweverTheBoxIsSplit(MPI_Comm comm)
{
  ReLCP lcp;

  PetscFunctionBeginUser;
  for (int axis = 0; axis < 3; axis++) {
    ReLCPBody spheres[6] = {Sphere(0, 5, 9.6, 5), Sphere(1, 2, 0.4, 5)};

    for (int i = 2; i < 6; i++)
      spheres[i] = Sphere(i, 3 + i % 2, 5, 3 + i), spheres[i].position[axis] = 0.1 + 9.8 * (i - 2) / 3,
      spheres[i].size[0] = 0.05;
    PetscCall(CreateScene(comm,
                          CUBE "-relcp_shear_shift 3 -relcp_type single -relcp_single_stabilised 0 -relcp_tol 0.5", 6,
                          spheres, &lcp));
    PetscCall(ReLCPStep(lcp, 0.1));
    ExpectNear(lcp->statistics.max_overlap, 0.2, 1e-14);
    PetscCall(ReLCPDestroy(&lcp));

    PetscCall(CreateScene(comm, CUBE "-relcp_shear_shift 3", 6, spheres, &lcp));
    PetscCall(ReLCPStep(lcp, 0.1));
    PetscCall(GatherBodies(lcp, 6, spheres));
    ExpectNear(spheres[0].position[1], 9.5, 1e-6);
    ExpectNear(spheres[1].position[1], 0.5, 1e-6);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FreeBodyKeepsItsPathAcrossTheSlidingSide(MPI_Comm comm)
{
  ReLCPBody sphere = Sphere(0, 1, 9, 5);
  double    shift;
  ReLCP     lcp;

  PetscFunctionBeginUser;
  sphere.velocity[0] = 0.5, sphere.velocity[1] = 2;
  PetscCall(CreateScene(comm, CUBE "-relcp_dynamics inertial -relcp_shear_rate 0.3", 1, &sphere, &lcp));
  PetscCall(Run(lcp, 40, 0.1));
  PetscCall(ReLCPGetBody(lcp, 0, &sphere));
  PetscCall(ReLCPGetShearShift(lcp, &shift));
  /* It is at (3, 17), in the image that has slid by 12. */
  ExpectNear(shift, 2, 1e-12);
  ExpectNear(sphere.position[0], 1, 1e-12);
  ExpectNear(sphere.position[1], 7, 1e-12);
  ExpectNear(sphere.velocity[0], 0.5 - 3, 1e-12);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Both rest in the box, but the image of one comes at speed 3, and strikes the other at 30 degrees. */
static PetscErrorCode ImagesStrikeWithTheirOwnVelocity(MPI_Comm comm)
{
  ReLCPBody spheres[2] = {Sphere(0, 5, 9.7, 5), Sphere(1, 2, 0.2, 5)};
  ReLCP     lcp;

  PetscFunctionBeginUser;
  PetscCall(
      CreateScene(comm, CUBE "-relcp_dynamics inertial -relcp_shear_rate 0.3 -relcp_restitution 1", 2, spheres, &lcp));
  PetscCall(Run(lcp, 40, 0.02));
  PetscCall(GatherBodies(lcp, 2, spheres));
  ExpectNear(spheres[0].velocity[0], 3 * 0.75, 1e-8);
  ExpectNear(spheres[0].velocity[1], -3 * sqrt(0.75) / 2, 1e-8);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FastImagesDoNotPassThrough(MPI_Comm comm)
{
  ReLCPBody spheres[2] = {Sphere(0, 5, 9.99, 5), Sphere(1, 4, 0, 5)};
  ReLCP     lcp;

  PetscFunctionBeginUser;
  spheres[0].size[0] = spheres[1].size[0] = 0.1;
  PetscCall(CreateScene(comm, CUBE "-relcp_dynamics inertial -relcp_shear_rate 2", 2, spheres, &lcp));
  PetscCall(ReLCPStep(lcp, 0.1));
  PetscCall(GatherBodies(lcp, 2, spheres));
  Expect(spheres[0].position[0] > 5.3);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

enum { CROWD = 64 };

/* Moving all bodies along y only changes which of them meet across the sliding side. */
static PetscErrorCode Shear(MPI_Comm comm, const char *more, double offset_y, ReLCPBody bodies[CROWD], double stress[9])
{
  Stream stream = {1, 0};
  char   options[256];
  ReLCP  lcp;
  int    rank;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  for (int i = 0; i < CROWD; i++) {
    const int place[3] = {i % 4, i / 4 % 4, i / 16};

    bodies[i] = (ReLCPBody){
        .id = i, .shape = (ReLCPShape)(i % 3), .size = {i % 3 ? 1.05 : 1.15, i % 3 == 1 ? 2.45 : 1.15, 1.25}};
    DrawOrientation(&stream, bodies[i].orientation);
    for (int k = 0; k < 3; k++)
      bodies[i].position[k] = 2.5 * place[k] + Draw(&stream, 0.2, 0.5) + (k == 1 ? offset_y : 0);
    bodies[i].force[1] = Draw(&stream, -4, 4);
  }
  snprintf(options, sizeof(options), CUBE "-relcp_shear_rate 1 -relcp_tol 1e-7 %s", more);
  PetscCall(CreateScene(comm, options, CROWD, bodies, &lcp));
  PetscCall(ReLCPAddJoints(lcp, rank == 0, &(ReLCPJoint){.id = {5, 9}, .anchor = {2.8, 4 + offset_y, 0.3}}));
  PetscCall(Run(lcp, 15, 0.02));
  Expect(lcp->statistics.contacts > 10);
  PetscCall(PetscArraycpy(stress, lcp->statistics.stress, 9));
  PetscCall(GatherBodies(lcp, CROWD, bodies));
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TheSlidingSideLeavesNoTrace(MPI_Comm comm)
{
  static const char *const variants[] = {"-relcp_mobility anisotropic -relcp_viscosity 0.1",
                                         "-relcp_friction 0.3 -relcp_friction_relaxed",
                                         "-relcp_shrink_rate 0.3,0.2,0.1"};
  ReLCPBody                bodies[2][CROWD];
  double                   stress[2][9];

  PetscFunctionBeginUser;
  for (size_t v = 0; v < PETSC_STATIC_ARRAY_LENGTH(variants); v++) {
    for (int run = 0; run < 2; run++) PetscCall(Shear(comm, variants[v], 6 * run, bodies[run], stress[run]));
    for (int e = 0; e < 9; e++) ExpectNear(stress[1][e], stress[0][e], 1e-2 * fabs(stress[0][4]));
    for (int e = 0; e < 4 * CROWD; e++)
      ExpectNear(bodies[1][e / 4].orientation[e % 4], bodies[0][e / 4].orientation[e % 4], 1e-3);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The fluid brings two spheres together along n at the rate times n_x n_y, and the contact stops that. */
static PetscErrorCode TwoSpheresInShearHaveTheClosedFormStress(MPI_Comm comm)
{
  const double n[3] = {0.6, -0.8, 0}, force = 2 * 0.48 / 2 * 3;
  ReLCPBody    spheres[2] = {Sphere(0, 5, 0.3, 5), Sphere(1, 5 + n[0], 0.3 + n[1], 5)};
  ReLCP        lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateScene(comm, CUBE "-relcp_shear_rate 2 -relcp_drag 3 -relcp_shear_shift 4", 2, spheres, &lcp));
  PetscCall(ReLCPStep(lcp, 0.01));
  for (int e = 0; e < 9; e++) ExpectNear(lcp->statistics.stress[e], -force * n[e / 3] * n[e % 3] / 1000, 1e-12);
  ExpectNear(lcp->statistics.pressure, force / 3000, 1e-12);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Shrinks a cube of side 4 until the step fails. */
static PetscErrorCode ShrinkUntilJammed(MPI_Comm comm, const char *sides, int count, const ReLCPBody bodies[],
                                        double *fraction)
{
  char        options[256];
  const char *reason;
  double      bounds[6];
  ReLCP       lcp;

  PetscFunctionBeginUser;
  snprintf(options, sizeof(options), "-relcp_box 1,5,0,4,0,4 -relcp_boundary %s -relcp_shrink_rate 0.1", sides);
  PetscCall(CreateScene(comm, options, count, bodies, &lcp));
  PetscCall(ReLCPSetErrorIfNotConverged(lcp, PETSC_FALSE));
  PetscCall(Run(lcp, 10, 0.2));
  PetscCall(ReLCPGetBox(lcp, bounds, NULL));
  ExpectNear(bounds[0], 3 - 2 * exp(-0.2), 1e-13);
  Expect(lcp->statistics.contacts == 0);
  while (lcp->reason > 0 && lcp->statistics.step < 25) PetscCall(ReLCPStep(lcp, 0.2));
  PetscCall(ReLCPGetConvergedReasonString(lcp, &reason));
  Expect(lcp->reason == RELCP_DIVERGED_JAMMED && strstr(reason, "jammed at a volume fraction of 0."));
  *fraction = lcp->statistics.volume_fraction;
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A simple cubic lattice would buckle. One sphere between walls cannot, and nor can the densest packing. */
static PetscErrorCode LatticeJamsWhenItsSpheresMeet(MPI_Comm comm)
{
  ReLCPBody bodies[32] = {{.size = {1.5}, .position = {3, 2, 2}}};
  double    fraction;
  int       count = 0;

  PetscFunctionBeginUser;
  PetscCall(ShrinkUntilJammed(comm, "wall,wall,wall", 1, bodies, &fraction));
  ExpectNear(fraction, RELCP_PI / 6, 1e-4);
  for (int site = 0; site < 64; site++) {
    const int x = site % 4, y = site / 4 % 4, z = site / 16;

    if ((x + y + z) % 2 == 0) bodies[count] = Sphere(count, 1.5 + x, 0.5 + y, 0.5 + z), count++;
  }
  PetscCall(ShrinkUntilJammed(comm, "periodic,periodic,periodic", count, bodies, &fraction));
  ExpectNear(fraction, RELCP_PI / sqrt(18), 1e-4);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TheGroundDoesNotSlideWithTheImages(MPI_Comm comm)
{
  ReLCPBody ball = Sphere(0, 7, 8, 5);
  ReLCP     lcp;
  int       rank;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCall(CreateScene(comm,
                        "-relcp_box 0,10,0,10,0,10 -relcp_boundary periodic,periodic,periodic -relcp_shear_rate 1", 1,
                        &ball, &lcp));
  PetscCall(ReLCPAddJoints(lcp, !rank, &(ReLCPJoint){.ground = PETSC_TRUE, .anchor = {7, 8, 5}}));
  PetscCall(Run(lcp, 5, 0.02));
  PetscCall(ReLCPGetBody(lcp, 0, &ball));
  ExpectNear(ball.position[0], 7, 1e-5);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(TheGroundDoesNotSlideWithTheImages),
                      TEST(ShiftedImagesMeetHoweverTheBoxIsSplit),
                      TEST(FreeBodyKeepsItsPathAcrossTheSlidingSide),
                      TEST(ImagesStrikeWithTheirOwnVelocity),
                      TEST(FastImagesDoNotPassThrough),
                      TEST(TheSlidingSideLeavesNoTrace),
                      TEST(TwoSpheresInShearHaveTheClosedFormStress),
                      TEST(LatticeJamsWhenItsSpheresMeet),
                      {0}};
