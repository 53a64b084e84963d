/* Hard scenes for the contact geometry, with answers from mechanics. */
#include "../support/harness.h"

static const double along_x[3] = {1, 0, 0}, along_y[3] = {0, 1, 0};

static double Distance(const ReLCPBody *a, const ReLCPBody *b)
{
  double d[3];

  AddScaled(a->position, -1, b->position, d);
  return Norm(d);
}

static PetscErrorCode GetBodies(ReLCP lcp, int count, ReLCPBody bodies[])
{
  PetscFunctionBeginUser;
  for (int k = 0; k < count; k++) PetscCall(ReLCPGetBody(lcp, bodies[k].id, &bodies[k]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The shared span runs from x = -1 to 2, and the force acts at x = 1. */
static PetscErrorCode ParallelRodsShareTheLoadByTheLeverRule(MPI_Comm comm)
{
  ReLCPBody rods[2] = {Rod(0, 0.5, 5, (double[3]){0, 0, 0}, along_x), Rod(1, 0.5, 5, (double[3]){1, 1, 0}, along_x)};
  ReLCPContact *contacts;
  ReLCP         lcp;
  int           count;

  PetscFunctionBeginUser;
  rods[0].fixed = PETSC_TRUE;
  rods[1].force[1] = -3;
  PetscCall(CreateScene(comm, "-relcp_planar", 2, rods, &lcp));
  for (int step = 0; step < 30; step++) {
    PetscCall(ReLCPStep(lcp, 0.05));
    PetscCall(GetBodies(lcp, 2, rods));
    ExpectNear(Norm(rods[1].velocity) + Norm(rods[1].angular_velocity), 0, 1e-9);
    PetscCall(GatherContacts(lcp, &count, &contacts));
    Expect(count == 2 && lcp->statistics.recursions == 1);
    for (int k = 0; k < 2; k++) {
      ExpectNear(contacts[k].point[0], k ? 2 : -1, 1e-9);
      ExpectNear(contacts[k].force, k ? 2 : 1, 1e-8);
    }
    PetscCall(PetscFree(contacts));
  }
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CoincidentSpheresEndApart(MPI_Comm comm)
{
  PetscFunctionBeginUser;
  for (int count = 2; count <= 8; count += 6) {
    ReLCPBody spheres[8];
    ReLCP     lcp;

    for (int k = 0; k < count; k++) spheres[k] = Sphere(k, 1, 2, 3);
    PetscCall(CreateScene(comm, "", count, spheres, &lcp));
    PetscCall(Run(lcp, 1, 0.1));
    PetscCall(GetBodies(lcp, count, spheres));
    for (int i = 0; i < count; i++)
      for (int j = 0; j < i; j++)
        ExpectNear(Distance(&spheres[i], &spheres[j]), count == 2 ? 1 : 2, (count == 2 ? 0 : 1) + 1e-5);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* In space they part along z by a diameter. In the plane, one slides off the other's end. */
static PetscErrorCode RodsWithCrossingAxesEndApart(MPI_Comm comm)
{
  PetscFunctionBeginUser;
  for (int planar = 0; planar < 2; planar++) {
    ReLCPBody rods[2] = {Rod(0, 0.5, 5, (double[3]){0}, along_x), Rod(1, 0.5, 5, (double[3]){0}, along_y)};
    ReLCP     lcp;

    PetscCall(CreateScene(comm, planar ? "-relcp_planar" : "", 2, rods, &lcp));
    PetscCall(Run(lcp, 1, 0.1));
    PetscCall(GetBodies(lcp, 2, rods));
    ExpectNear(Distance(&rods[0], &rods[1]), planar ? 3 : 1, 1e-5);
    ExpectNear(fabs(rods[0].position[2]), planar ? 0 : 0.5, planar ? 0 : 1e-5);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FastThinRodsDoNotPassThrough(MPI_Comm comm)
{
  static const char *const laws[] = {"", "-relcp_dynamics inertial", "-relcp_warm_start 0"};

  PetscFunctionBeginUser;
  for (int law = 0; law < 3; law++) {
    ReLCPBody rods[2] = {Rod(0, 0.01, 2, (double[3]){0}, along_x), Rod(1, 0.01, 2, (double[3]){0, 0, 0.1}, along_y)};
    ReLCP     lcp;

    for (int k = 0; k < 2; k++)
      (law == 1 ? rods[k].velocity : rods[k].force)[2] = (k ? -0.5 : 0.5) * (law == 1 ? 1 : 2);
    PetscCall(CreateScene(comm, laws[law], 2, rods, &lcp));
    PetscCall(Run(lcp, 2, 1));
    PetscCall(GetBodies(lcp, 2, rods));
    ExpectNear(rods[1].position[2] - rods[0].position[2], 0.02, 2e-7);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The struck sphere has no speed of its own, so its skin does not reach the plate. */
static PetscErrorCode PushedBodyDoesNotPassThroughAPlate(MPI_Comm comm)
{
  ReLCPBody bodies[3] = {
      Sphere(0, -1, 0, 0),
      Sphere(1, 0, 0, 0),
      {.id = 2, .shape = RELCP_ELLIPSOID, .size = {0.01, 1, 1}, .position = {9}, .fixed = PETSC_TRUE}};
  ReLCP lcp;

  PetscFunctionBeginUser;
  bodies[0].force[0] = 100;
  PetscCall(CreateScene(comm, "-relcp_tol 1e-6", 3, bodies, &lcp));
  PetscCall(Run(lcp, 1, 1));
  PetscCall(GetBodies(lcp, 3, bodies));
  ExpectNear(bodies[1].position[0], 8.49, 1e-6);
  ExpectNear(bodies[0].position[0], 7.49, 2e-6);
  ExpectNear(bodies[2].position[0], 9, 0);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SpinningRodDoesNotSweepThroughAPin(MPI_Comm comm)
{
  ReLCPBody bodies[2] = {Rod(0, 0.02, 4, (double[3]){0}, along_x),
                         {.id = 1, .size = {0.02}, .position = {0, 1.5, 0}, .fixed = PETSC_TRUE}};
  double    axes[3][3], d[3];
  ReLCP     lcp;

  PetscFunctionBeginUser;
  bodies[0].angular_velocity[2] = 2;
  PetscCall(CreateScene(comm, "-relcp_dynamics inertial -relcp_planar", 2, bodies, &lcp));
  PetscCall(Run(lcp, 1, 1));
  PetscCall(GetBodies(lcp, 2, bodies));
  /* The pin is still on the side of the rod that it started on. */
  QuatAxes(bodies[0].orientation, axes);
  AddScaled(bodies[1].position, -1, bodies[0].position, d);
  Expect(axes[2][0] * d[1] - axes[2][1] * d[0] >= 0.04 - 4e-7);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode NearMissIsNotDeflected(MPI_Comm comm)
{
  ReLCPBody spheres[2] = {Sphere(0, -20, 1.01, 0), Sphere(1, 0, 0, 0)};
  ReLCP     lcp;

  PetscFunctionBeginUser;
  spheres[0].velocity[0] = 50;
  PetscCall(CreateScene(comm, "-relcp_dynamics inertial", 2, spheres, &lcp));
  PetscCall(Run(lcp, 1, 1));
  PetscCall(GetBodies(lcp, 2, spheres));
  ExpectNear(spheres[0].position[0], 30, 0);
  ExpectNear(Norm(spheres[1].velocity), 0, 0);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StraightChainBucklesToFitItsBox(MPI_Comm comm)
{
  ReLCPBody spheres[3] = {Sphere(0, 0.5, 0, 0), Sphere(1, 1.3, 0, 0), Sphere(2, 2.1, 0, 0)};
  ReLCP     lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateScene(comm, "-relcp_box 0,2.6,0,0,0,0 -relcp_boundary wall,none,none", 3, spheres, &lcp));
  PetscCall(Run(lcp, 1, 0.1));
  PetscCall(GetBodies(lcp, 3, spheres));
  for (int k = 0; k < 3; k++)
    Expect(Distance(&spheres[k], &spheres[(k + 1) % 3]) >= 1 - 1e-5 &&
           fabs(spheres[k].position[0] - 1.3) <= 0.8 + 1e-5);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TightFitWithinTheToleranceIsNoJam(MPI_Comm comm)
{
  ReLCPBody sphere = Sphere(0, 0.4999999, 0, 0);
  ReLCP     lcp;

  PetscFunctionBeginUser;
  sphere.force[1] = 2;
  PetscCall(CreateScene(comm, "-relcp_box 0,0.9999998,0,0,0,0 -relcp_boundary wall,none,none", 1, &sphere, &lcp));
  PetscCall(Run(lcp, 5, 0.1));
  PetscCall(GetBodies(lcp, 1, &sphere));
  ExpectNear(sphere.position[1], 1, 1e-12);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode BodyWiderThanItsWallsIsAJam(MPI_Comm comm)
{
  ReLCPBody sphere = Sphere(41, 0.3, 0, 0);
  ReLCP     lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateScene(comm, "-relcp_box 0,0.8,0,0,0,0 -relcp_boundary wall,none,none", 1, &sphere, &lcp));
  ExpectRefusal(ReLCPStep(lcp, 0.1), "DIVERGED_JAMMED: body 41 and the");
  PetscCall(GetBodies(lcp, 1, &sphere));
  ExpectNear(sphere.position[0], 0.3, 0);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The same scene in micrometres and in kilometres, scaled back. */
static PetscErrorCode UnitsDoNotMatter(MPI_Comm comm)
{
  static const char *const solvers[] = {"-relcp_tao_type projcg", "-relcp_tao_type bbpgd", "-relcp_tao_type blmvm",
                                        "-relcp_tao_type bqpip", "-relcp_tao_type interior"};

  PetscFunctionBeginUser;
  for (int k = 0; k < 10; k++) {
    const double metre = k % 2 ? 1e-6 : 1e3, newton = k % 2 ? 1e-12 : 1e9;
    ReLCPBody    chain[5];
    ReLCP        lcp;

    for (int i = 0; i < 5; i++)
      chain[i] = (ReLCPBody){.id = i, .size = {0.5 * metre}, .position = {i * metre}, .force = {i ? 0 : 5 * newton}};
    PetscCall(CreateScene(comm, solvers[k / 2], 5, chain, &lcp));
    PetscCall(Run(lcp, 4, 0.25 * metre * metre / newton));
    PetscCall(GetBodies(lcp, 5, chain));
    for (int i = 0; i < 5; i++) ExpectNear(chain[i].position[0] / metre, i + 1, 2e-5);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(ParallelRodsShareTheLoadByTheLeverRule),
                      TEST(CoincidentSpheresEndApart),
                      TEST(RodsWithCrossingAxesEndApart),
                      TEST(FastThinRodsDoNotPassThrough),
                      TEST(PushedBodyDoesNotPassThroughAPlate),
                      TEST(SpinningRodDoesNotSweepThroughAPin),
                      TEST(NearMissIsNotDeflected),
                      TEST(StraightChainBucklesToFitItsBox),
                      TEST(TightFitWithinTheToleranceIsNoJam),
                      TEST(BodyWiderThanItsWallsIsAJam),
                      TEST(UnitsDoNotMatter),
                      {0}};
