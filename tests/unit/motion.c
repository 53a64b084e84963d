/* The laws of motion and the forces, against closed forms. */
#include "../support/harness.h"

#define ON_A_FLOOR                                                                                                     \
  "-relcp_dynamics inertial -relcp_gravity 0,0,-9.81 -relcp_box 0,0,0,0,0,100 -relcp_boundary none,none,wall "

/* Angular momentum about the centre, in the world frame. Returns the rotational energy. */
static double Spin(const ReLCPBody *body, double momentum[3])
{
  const Solid solid = {.shape = body->shape, .size = {body->size[0], body->size[1], body->size[2]}};
  double      moments[3], tensor[6];

  SolidInertia(&solid, body->mass, moments);
  QuatTensor(body->orientation, moments, tensor);
  SymApply(tensor, body->angular_velocity, momentum);
  return Dot(momentum, body->angular_velocity) / 2;
}

static PetscErrorCode HeavySphereRestsOnALightOne(MPI_Comm comm)
{
  static const char *const solvers[] = {ON_A_FLOOR, ON_A_FLOOR "-relcp_tao_type bbpgd",
                                        ON_A_FLOOR "-relcp_tao_type blmvm", ON_A_FLOOR "-relcp_tao_type bqpip"};

  PetscFunctionBeginUser;
  for (int s = 0; s < 4; s++) {
    ReLCPBody     spheres[2] = {Sphere(0, 0, 0, 0.5), Sphere(1, 0, 0, 1.5)};
    ReLCPContact *contacts;
    ReLCP         lcp;
    int           count;

    spheres[0].mass = 1, spheres[1].mass = 1e6;
    PetscCall(CreateScene(comm, solvers[s], 2, spheres, &lcp));
    PetscCall(Run(lcp, 20, 0.01));
    PetscCall(ReLCPGetBody(lcp, 1, &spheres[1]));
    ExpectNear(spheres[1].position[2], 1.5, 1e-5);
    PetscCall(GatherContacts(lcp, &count, &contacts));
    Expect(count == 2);
    /* The tolerance allows errors of 2% in these forces, but the default solver is exact on two rows. */
    for (int k = 0; k < 2; k++)
      ExpectNear(contacts[k].force / 9.81, contacts[k].wall < 0 ? 1e6 : 1e6 + 1, s ? 2e4 : 1e-2);
    PetscCall(PetscFree(contacts));
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode InitialOverlapLaunchesNothing(MPI_Comm comm)
{
  static const char *const types[] = {"-relcp_dynamics inertial", "-relcp_dynamics inertial -relcp_type single"};

  PetscFunctionBeginUser;
  for (int k = 0; k < 4; k++) {
    /* The second overlap is within the tolerance, but a step that removed it would leave a speed of 0.004. */
    ReLCPBody spheres[2] = {Sphere(0, 0, 0, 0), Sphere(1, k % 2 ? 1 - 8e-6 : 0.5, 0, 0)};
    ReLCP     lcp;

    PetscCall(CreateScene(comm, types[k / 2], 2, spheres, &lcp));
    PetscCall(Run(lcp, 10, 1e-3));
    for (int i = 0; i < 2; i++) {
      PetscCall(ReLCPGetBody(lcp, i, &spheres[i]));
      ExpectNear(Norm(spheres[i].velocity), 0, 1e-9);
    }
    ExpectNear(spheres[1].position[0] - spheres[0].position[0], 1, 1e-8);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Semi-axes (1, 2, 3) and mass 5 give the inertia (13, 10, 5). */
static PetscErrorCode SpinAboutTheMiddleAxisFlips(MPI_Comm comm)
{
  ReLCPBody body = {.shape = RELCP_ELLIPSOID, .size = {1, 2, 3}, .mass = 5, .angular_velocity = {0.01, 10, 0.01}};
  double    momentum[3], axes[3][3], lowest = 1;
  ReLCP     lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateScene(comm, "-relcp_dynamics inertial", 1, &body, &lcp));
  for (int step = 0; step < 400; step++) {
    PetscCall(ReLCPStep(lcp, 0.01));
    PetscCall(ReLCPGetBody(lcp, 0, &body));
    ExpectNear(Spin(&body, momentum), (13e-4 + 1000 + 5e-4) / 2, 1e-9);
    for (int k = 0; k < 3; k++) ExpectNear(momentum[k], ((double[3]){0.13, 100, 0.05})[k], 1e-10);
    QuatAxes(body.orientation, axes);
    lowest = Min(lowest, axes[1][1]);
  }
  Expect(lowest < -0.999);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A symmetric top's axis circles its angular momentum at the rate L / I, with I the transverse inertia. */
static PetscErrorCode SpheroidPrecesses(MPI_Comm comm)
{
  ReLCPBody    body = {.shape = RELCP_ELLIPSOID, .size = {1, 1, 2}, .mass = 1, .angular_velocity = {1, 0, 3}};
  const double turn[3] = {1, 0, 0.4 * 3};
  double       axes[3][3], expected[3];
  ReLCP        lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateScene(comm, "-relcp_dynamics inertial", 1, &body, &lcp));
  PetscCall(Run(lcp, 200, 0.005));
  PetscCall(ReLCPGetBody(lcp, 0, &body));
  QuatAxes(body.orientation, axes);
  Rotate(turn, (double[3]){0, 0, 1}, expected);
  for (int k = 0; k < 3; k++) ExpectNear(axes[2][k], expected[k], 1e-4); /* second order in dt */
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CollisionKeepsMomentaAndGainsNoEnergy(MPI_Comm comm)
{
  ReLCPBody bodies[2] = {Rod(0, 0.05, 4, (double[3]){0}, (double[3]){1, 0.2, 0}),
                         Rod(1, 0.1, 3, (double[3]){1.2, 0.5, 0.6}, (double[3]){0.1, 1, 0.3})};
  double    totals[2][7] = {{0}};
  ReLCP     lcp;

  PetscFunctionBeginUser;
  bodies[1].velocity[2] = -2;
  PetscCall(CreateScene(comm, "-relcp_dynamics inertial", 2, bodies, &lcp));
  PetscCall(ReLCPSetUp(lcp));
  for (int when = 0; when < 2; when++) {
    PetscCall(Run(lcp, 300 * when, 0.002));
    for (int k = 0; k < 2; k++) {
      double spin[3], orbit[3], axes[3][3];

      PetscCall(ReLCPGetBody(lcp, k, &bodies[k]));
      totals[when][6] += Spin(&bodies[k], spin) + bodies[k].mass * Dot(bodies[k].velocity, bodies[k].velocity) / 2;
      Cross(bodies[k].position, bodies[k].velocity, orbit);
      for (int c = 0; c < 3; c++)
        totals[when][c] += bodies[k].mass * bodies[k].velocity[c],
            totals[when][3 + c] += spin[c] + bodies[k].mass * orbit[c];
      /* Without friction nothing can spin a rod about its axis. */
      QuatAxes(bodies[k].orientation, axes);
      ExpectNear(Dot(axes[2], bodies[k].angular_velocity), 0, 1e-9);
    }
  }
  for (int c = 0; c < 6; c++) ExpectNear(totals[1][c], totals[0][c], c < 3 ? 1e-14 : 1e-4);
  Expect(totals[1][6] < 0.99 * totals[0][6]);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* In each of these steps the sphere would sink by a hundredth of the tolerance. */
static PetscErrorCode TinyStepsLeaveARestingSphereAtRest(MPI_Comm comm)
{
  ReLCPBody sphere = Sphere(0, 0, 0, 0.5);
  ReLCP     lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateScene(comm, ON_A_FLOOR, 1, &sphere, &lcp));
  PetscCall(Run(lcp, 40, 1e-4));
  PetscCall(ReLCPGetBody(lcp, 0, &sphere));
  ExpectNear(sphere.velocity[2], 0, 1e-9);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A rocking ellipsoid ends its long steps with an overlap. Removing that within a step of 1e-7 would launch it. */
static PetscErrorCode ShortStepAfterLongOnesLaunchesNothing(MPI_Comm comm)
{
  ReLCPBody body = {.shape = RELCP_ELLIPSOID,
                    .size = {2, 1, 0.5},
                    .position = {0, 0, 0.5},
                    .angular_velocity = {0, 1, 0}},
            before;
  ReLCP lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateScene(comm, ON_A_FLOOR "-relcp_tol 1e-2", 1, &body, &lcp));
  PetscCall(Run(lcp, 2, 0.01));
  Expect(lcp->statistics.max_overlap > 1e-5);
  PetscCall(ReLCPGetBody(lcp, 0, &before));
  PetscCall(Run(lcp, 3, 1e-7));
  PetscCall(ReLCPGetBody(lcp, 0, &body));
  ExpectNear(body.velocity[2], before.velocity[2], 0.1);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Twist(PETSC_UNUSED ReLCP lcp, PetscReal time, PETSC_UNUSED DM swarm, Vec force, void *context)
{
  double  *values;
  PetscInt size;

  PetscFunctionBeginUser;
  PetscCall(VecGetLocalSize(force, &size));
  PetscCall(VecGetArray(force, &values));
  for (PetscInt k = 0; k < size; k += 6) values[k] += time, values[k + 3] += 1, values[k + 5] += *(double *)context;
  PetscCall(VecRestoreArray(force, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode OverdampedBodyFollowsAllItsForces(MPI_Comm comm)
{
  ReLCPBody    rod = Rod(0, 0.5, 4, (double[3]){0, 3, 0}, (double[3]){1, 0, 0});
  const double mass = 2 * RELCP_PI * 0.25 * (3 + 2.0 / 3), drag = 5 * 4;
  double       torque = 7;
  ReLCP        lcp;

  PetscFunctionBeginUser;
  rod.force[2] = 0.5;
  PetscCall(
      CreateScene(comm, "-relcp_drag 5 -relcp_density 2 -relcp_gravity 0,0,-3 -relcp_radial_force -1", 1, &rod, &lcp));
  PetscCall(ReLCPAddForce(lcp, Twist, &torque));
  PetscCall(Run(lcp, 1, 0.1));
  PetscCall(ReLCPGetBody(lcp, 0, &rod));
  ExpectNear(rod.velocity[1], -(3 - sin(3)) / 3 / drag, 1e-15);
  ExpectNear(rod.velocity[2], (0.5 - 3 * mass) / drag, 1e-15);
  ExpectNear(rod.angular_velocity[2], 12 * torque / (5 * 64), 1e-15);
  PetscCall(Run(lcp, 1, 0.1));
  PetscCall(ReLCPGetBody(lcp, 0, &rod));
  ExpectNear(rod.velocity[0], 0.1 / drag, 1e-15);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The ellipsoid is tilted, so its inertia about z is not the inverse of its free mobility about z. */
static PetscErrorCode PlanarBodyTurnsOnlyAboutZ(MPI_Comm comm)
{
  ReLCPBody body = {
      .shape = RELCP_ELLIPSOID, .size = {1, 2, 3}, .mass = 5, .velocity = {0, 1, 1}, .position = {0, 0, 0.25}};
  double torque = 7;
  ReLCP  lcp;

  PetscFunctionBeginUser;
  QuatAlong((double[3]){sqrt(0.5), 0, sqrt(0.5)}, body.orientation);
  PetscCall(CreateScene(comm, "-relcp_planar -relcp_dynamics inertial -relcp_gravity 0,-2,-9", 1, &body, &lcp));
  PetscCall(ReLCPAddForce(lcp, Twist, &torque));
  PetscCall(Run(lcp, 10, 0.1));
  PetscCall(ReLCPGetBody(lcp, 0, &body));
  ExpectNear(body.angular_velocity[2], torque / ((13 + 5) / 2.0), 1e-13);
  ExpectNear(body.velocity[1], -1, 1e-13);
  Expect(body.position[2] == 0.25 && body.angular_velocity[0] == 0 && body.angular_velocity[1] == 0);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(HeavySphereRestsOnALightOne),
                      TEST(InitialOverlapLaunchesNothing),
                      TEST(SpinAboutTheMiddleAxisFlips),
                      TEST(SpheroidPrecesses),
                      TEST(CollisionKeepsMomentaAndGainsNoEnergy),
                      TEST(TinyStepsLeaveARestingSphereAtRest),
                      TEST(ShortStepAfterLongOnesLaunchesNothing),
                      TEST(OverdampedBodyFollowsAllItsForces),
                      TEST(PlanarBodyTurnsOnlyAboutZ),
                      {0}};
