/* Joints against closed forms. */
#include "../support/harness.h"
#include "relcp/step/step.h"

#define INERTIAL "-relcp_dynamics inertial -relcp_tol 1e-7 "
#define FALLING INERTIAL "-relcp_gravity 0,0,-9.81 "

static const double g = 9.81;

/* The last rank passes them, wherever their bodies are. */
static PetscErrorCode Join(ReLCP lcp, int count, const ReLCPJoint joints[])
{
  int rank, size;

  MPI_Comm_rank(ReLCPComm(lcp), &rank);
  MPI_Comm_size(ReLCPComm(lcp), &size);
  return ReLCPAddJoints(lcp, rank == size - 1 ? count : 0, joints);
}

static void WorldPoint(const ReLCPBody *body, const double own[3], double world[3])
{
  double axes[3][3];

  QuatAxes(body->orientation, axes);
  Copy(body->position, world);
  for (int k = 0; k < 3; k++) AddScaled(world, own[k], axes[k], world);
}

static double Distance(const double a[3], const double b[3])
{
  double d[3];

  AddScaled(a, -1, b, d);
  return Norm(d);
}

/* A ball joint and a hinge turn the bob with the arm, which adds its own inertia. A distance joint at its centre does
   not. */
static PetscErrorCode PendulumHasItsPeriodAndTension(MPI_Comm comm)
{
  static const ReLCPJointType types[3] = {RELCP_JOINT_BALL, RELCP_JOINT_HINGE, RELCP_JOINT_DISTANCE};
  const double                length = 2, angle = 0.01;

  PetscFunctionBeginUser;
  for (int k = 0; k < 3; k++) {
    const double period = 2 * RELCP_PI * sqrt((length + (k < 2 ? 0.1 / length : 0)) / g);
    ReLCPBody    bob = Sphere(4, length * sin(angle), 0, -length * cos(angle));
    ReLCPJoint   joint = {.type = types[k], .id = {4}, .ground = PETSC_TRUE, .axis = {0, 3, 0}};
    double       force[3];
    ReLCP        lcp;

    bob.mass = 3;
    if (k == 2) Copy(bob.position, joint.anchor);
    PetscCall(CreateScene(comm, FALLING, 1, &bob, &lcp));
    PetscCall(Join(lcp, 1, &joint));
    PetscCall(Run(lcp, 100, period / 400));
    PetscCall(ReLCPGetBody(lcp, 4, &bob));
    /* Starting from rest puts the scheme half a step ahead. */
    ExpectNear(bob.position[0] / (length * angle), -RELCP_PI / 400, 2e-4);
    PetscCall(ReLCPGetJointForce(lcp, 0, force, NULL));
    ExpectNear(force[2], 3 * g, 0.01);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PendulumNeitherDriftsNorLosesEnergy(MPI_Comm comm)
{
  ReLCPBody bob = Sphere(0, 2, 0, 0);
  double    highest = -2;
  ReLCP     lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateScene(comm, FALLING, 1, &bob, &lcp));
  PetscCall(Join(lcp, 1, &(ReLCPJoint){.type = RELCP_JOINT_BALL, .ground = PETSC_TRUE}));
  for (int step = 0; step < 150; step++) {
    double anchor[3];

    PetscCall(ReLCPStep(lcp, 0.1));
    PetscCall(ReLCPGetBody(lcp, 0, &bob));
    WorldPoint(&bob, (double[3]){-2, 0, 0}, anchor);
    ExpectNear(Norm(anchor), 0, 1e-7);
    if (step > 110) highest = Max(highest, bob.position[2]);
  }
  ExpectNear(highest, 0, 0.05);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SliderFollowsItsAxis(MPI_Comm comm)
{
  const double axis[3] = {2.0 / 7, 3.0 / 7, -6.0 / 7};
  ReLCPBody    bead = Rod(0, 0.2, 2, (double[3]){1, 1, 1}, (double[3]){1, 0, 0});
  ReLCP        lcp;

  PetscFunctionBeginUser;
  bead.angular_velocity[1] = 3;
  PetscCall(CreateScene(comm, FALLING, 1, &bead, &lcp));
  PetscCall(Join(lcp, 1, &(ReLCPJoint){.type = RELCP_JOINT_SLIDER, .ground = PETSC_TRUE, .axis = {2, 3, -6}}));
  PetscCall(Run(lcp, 20, 0.05));
  PetscCall(ReLCPGetBody(lcp, 0, &bead));
  for (int k = 0; k < 3; k++) ExpectNear(bead.velocity[k], -g * axis[2] * axis[k], 1e-5);
  ExpectNear(Norm(bead.angular_velocity), 0, 1e-5);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* On a rod that a motor turns, a bead flies out as cosh(rate t). */
static PetscErrorCode BeadSlidesOutAlongADrivenRod(MPI_Comm comm)
{
  PetscFunctionBeginUser;
  for (int planar = 0; planar < 2; planar++) {
    ReLCPBody        bodies[2] = {Rod(0, 0.1, 8, (double[3]){0}, (double[3]){1, 0, 0}), Sphere(1, 1, 0, 0)};
    const ReLCPJoint joints[2] = {
        {.type = RELCP_JOINT_HINGE, .id = {0}, .ground = PETSC_TRUE, .axis = {0, 0, 1}, .rate = 2},
        {.type = RELCP_JOINT_SLIDER, .id = {1, 0}, .axis = {1, 0, 0}}};
    ReLCP lcp;

    bodies[0].angular_velocity[2] = bodies[1].angular_velocity[2] = bodies[1].velocity[1] = 2;
    PetscCall(CreateScene(comm, planar ? INERTIAL "-relcp_planar" : INERTIAL, 2, bodies, &lcp));
    PetscCall(Join(lcp, 2, joints));
    PetscCall(Run(lcp, 100, 0.005));
    PetscCall(ReLCPGetBody(lcp, 1, &bodies[1]));
    ExpectNear(atan2(bodies[1].position[1], bodies[1].position[0]), 1, 1e-7);
    ExpectNear(Norm(bodies[1].position), cosh(1), 1e-3);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* An overdamped sphere of diameter 1 needs a torque of rate / 12. The angle passes several whole turns. */
static PetscErrorCode MotorKeepsItsAngleAndFeelsTheDrag(MPI_Comm comm)
{
  ReLCPBody rotor = Sphere(0, 0, 0, 0);
  double    torque[3], rim[3];
  ReLCP     lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateScene(comm, "-relcp_tol 1e-8", 1, &rotor, &lcp));
  PetscCall(
      Join(lcp, 1, &(ReLCPJoint){.type = RELCP_JOINT_HINGE, .ground = PETSC_TRUE, .axis = {1, 0, 0}, .rate = -6}));
  PetscCall(Run(lcp, 30, 0.2));
  PetscCall(ReLCPGetBody(lcp, 0, &rotor));
  WorldPoint(&rotor, (double[3]){0, 1, 0}, rim);
  ExpectNear(Distance(rim, (double[3]){0, cos(36), -sin(36)}), 0, 1e-8);
  PetscCall(ReLCPGetJointForce(lcp, 0, NULL, torque));
  ExpectNear(torque[0], -0.5, 1e-7);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The two overlap, and would be parted if they collided. The pair's inertia is 2 (0.1 + 0.4^2), and its angular
   momentum 0.4. */
static PetscErrorCode WeldedPairMovesAsOneAcrossPeriods(MPI_Comm comm)
{
  ReLCPBody pair[2] = {Sphere(0, 4.7, 2, 2), Sphere(1, 0.5, 2, 2)};
  double    d[3];
  ReLCP     lcp;

  PetscFunctionBeginUser;
  pair[0].mass = pair[1].mass = 1;
  pair[0].velocity[0] = pair[1].velocity[0] = 7, pair[1].velocity[1] = 1;
  PetscCall(
      CreateScene(comm, INERTIAL "-relcp_box 0,5,0,5,0,5 -relcp_boundary periodic,periodic,periodic", 2, pair, &lcp));
  PetscCall(Join(lcp, 1, &(ReLCPJoint){.type = RELCP_JOINT_WELD, .id = {0, 1}}));
  PetscCall(Run(lcp, 100, 0.02));
  for (int i = 0; i < 2; i++) {
    PetscCall(ReLCPGetBody(lcp, i, &pair[i]));
    ExpectNear(pair[i].angular_velocity[2], 0.4 / 0.52, 1e-4);
  }
  for (int k = 0; k < 3; k++) d[k] = remainder(pair[1].position[k] - pair[0].position[k], 5);
  ExpectNear(Norm(d), 0.8, 2e-7);
  ExpectNear(pair[0].velocity[0] + pair[1].velocity[0], 14, 1e-9);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The step is backward Euler's at any stiffness. */
static PetscErrorCode SpringIsImplicit(MPI_Comm comm)
{
  PetscFunctionBeginUser;
  for (int k = 0; k < 8; k++) {
    const double stiffness = k % 2 ? 1e8 : 40, rest = k / 2 % 2 ? 3 : 0, dt = 0.1;
    ReLCPBody    mass = Sphere(0, 0, 0, -rest - 0.5);
    double       z = -0.5, v = 0;
    ReLCP        lcp;

    mass.mass = 2;
    PetscCall(CreateScene(comm, k / 4 ? FALLING "-relcp_tao_type pgs" : FALLING, 1, &mass, &lcp));
    PetscCall(Join(lcp, 1,
                   &(ReLCPJoint){.type = RELCP_JOINT_SPRING,
                                 .ground = PETSC_TRUE,
                                 .anchor = {0, 0, -rest - 0.5},
                                 .stiffness = stiffness,
                                 .rest_length = rest}));
    for (int step = 0; step < 10; step++) {
      v = (v - dt * (g + stiffness / 2 * z)) / (1 + dt * dt * stiffness / 2);
      z += dt * v;
      PetscCall(ReLCPStep(lcp, dt));
      PetscCall(ReLCPGetBody(lcp, 0, &mass));
      ExpectNear(mass.position[2] + rest, z, 1e-7);
    }
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode JoinedBodiesCollideOnlyIfAsked(MPI_Comm comm)
{
  PetscFunctionBeginUser;
  for (int collide = 0; collide < 2; collide++) {
    ReLCPBody pair[2] = {Sphere(0, -20, 0, 0), Sphere(1, 20, 0, 0)};
    ReLCP     lcp;

    PetscCall(CreateScene(comm, "", 2, pair, &lcp));
    PetscCall(Join(lcp, 1,
                   &(ReLCPJoint){.type = RELCP_JOINT_SPRING,
                                 .id = {0, 1},
                                 .collide = (PetscBool)collide,
                                 .anchor = {-20},
                                 .second_anchor = {20},
                                 .stiffness = 5,
                                 .rest_length = 0.4}));
    PetscCall(Run(lcp, 40, 0.1));
    PetscCall(ReLCPGetBody(lcp, 1, &pair[1]));
    ExpectNear(pair[1].position[0], collide ? 0.5 : 0.2, 1e-5);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WrongLengthIsMendedWithoutALaunch(MPI_Comm comm)
{
  ReLCPBody pair[2] = {Sphere(0, -1, 0, 0), Sphere(1, 1, 0, 0)};
  ReLCP     lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateScene(comm, INERTIAL, 2, pair, &lcp));
  PetscCall(
      Join(lcp, 1,
           &(ReLCPJoint){
               .type = RELCP_JOINT_DISTANCE, .id = {0, 1}, .anchor = {-1}, .second_anchor = {1}, .rest_length = 5}));
  PetscCall(Run(lcp, 3, 0.01));
  PetscCall(ReLCPGetBody(lcp, 1, &pair[1]));
  ExpectNear(pair[1].position[0], 2.5, 1e-7);
  ExpectNear(Norm(pair[1].velocity), 0, 1e-7);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A chain of rods spans all ranks, hangs by one end, and falls on a rough floor. */
static PetscErrorCode ChainHoldsWhileItFallsOnAFloor(MPI_Comm comm)
{
  static const char *const solvers[] = {"", "-relcp_friction 0.4", "-relcp_friction 0.4 -relcp_tao_type apgd",
                                        "-relcp_tao_type bqpip",
                                        "-relcp_friction 0.4 -relcp_friction_model recursive -relcp_friction_relaxed"};
  enum { LINKS = 4 };

  PetscFunctionBeginUser;
  for (size_t s = 0; s < PETSC_STATIC_ARRAY_LENGTH(solvers); s++) {
    ReLCPBody  rods[LINKS];
    ReLCPJoint joints[LINKS];
    double     tips[2][3], last[3] = {0, 0, 0.5}, arm[3];
    char       options[256];
    ReLCP      lcp;

    for (int i = 0; i < LINKS; i++) {
      rods[i] = Rod(i, 0.2, 1, (double[3]){i + 0.5, 0, 0.5}, (double[3]){1, 0, 0});
      rods[i].velocity[1] = sin(i);
      joints[i] = (ReLCPJoint){.type = i % 3 == 2 ? RELCP_JOINT_HINGE : RELCP_JOINT_BALL,
                               .id = {i, i - 1},
                               .ground = (PetscBool)!i,
                               .anchor = {i, 0, 0.5},
                               .axis = {0, 1, 1}};
    }
    snprintf(options, sizeof(options),
             FALLING "-relcp_tol 1e-5 -relcp_box 0,0,0,0,0,9 -relcp_boundary none,none,wall %s", solvers[s]);
    PetscCall(CreateScene(comm, options, LINKS, rods, &lcp));
    PetscCall(Join(lcp, LINKS, joints));
    PetscCall(Run(lcp, 8, 0.04));
    for (int i = 0; i < LINKS; i++) {
      PetscCall(ReLCPGetBody(lcp, i, &rods[i]));
      for (int end = 0; end < 2; end++) {
        WorldPoint(&rods[i], (double[3]){0, 0, end - 0.5}, tips[end]);
        WorldPoint(&rods[i], (double[3]){0, 0, 0.6 * end - 0.3}, arm);
        Expect(arm[2] >= 0.2 - 1e-5);
      }
      ExpectNear(Distance(tips[0], last), 0, 1e-5);
      Copy(tips[1], last);
    }
    Expect(rods[LINKS - 1].position[2] < 0.3);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode JointsEndWithTheirBodiesAndCanBeAddedLater(MPI_Comm comm)
{
  ReLCPBody pair[2] = {Sphere(0, 0, 0, 0), Sphere(1, 0, 0, -30)};
  double    force[3];
  ReLCP     lcp;

  PetscFunctionBeginUser;
  pair[0].mass = 1, pair[1].mass = 2;
  PetscCall(CreateScene(comm, FALLING, 2, pair, &lcp));
  PetscCall(ReLCPStep(lcp, 0.1));
  PetscCall(Join(
      lcp, 2,
      (ReLCPJoint[2]){{.type = RELCP_JOINT_WELD, .ground = PETSC_TRUE}, {.type = RELCP_JOINT_WELD, .id = {1, 0}}}));
  PetscCall(Run(lcp, 3, 0.1));
  PetscCall(ReLCPGetJointForce(lcp, 0, force, NULL));
  ExpectNear(force[2], 3 * g, 1e-4);
  PetscCall(ReLCPRemoveBodies(lcp, 1, (PetscInt64[1]){1}));
  PetscCall(Run(lcp, 2, 0.1));
  PetscCall(ReLCPGetJointForce(lcp, 0, force, NULL));
  ExpectNear(force[2], g, 1e-4);
  ExpectRefusal(ReLCPGetJointForce(lcp, 1, force, NULL), "There is no joint 1");
  PetscCall(ReLCPGetBody(lcp, 0, &pair[0]));
  ExpectNear(pair[0].position[2], -0.01 * g, 1e-7);
  ExpectRefusal(Join(lcp, 1, &(ReLCPJoint){.type = RELCP_JOINT_HINGE, .ground = PETSC_TRUE}), "a hinge needs an axis");
  PetscCall(Join(lcp, 1, &(ReLCPJoint){.id = {0, 9}}));
  for (int again = 0; again < 2; again++)
    ExpectRefusal(StepRefreshBodies(lcp, false), "Joint 2: j: no body has the id 9");
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(PendulumHasItsPeriodAndTension),
                      TEST(PendulumNeitherDriftsNorLosesEnergy),
                      TEST(SliderFollowsItsAxis),
                      TEST(BeadSlidesOutAlongADrivenRod),
                      TEST(MotorKeepsItsAngleAndFeelsTheDrag),
                      TEST(WeldedPairMovesAsOneAcrossPeriods),
                      TEST(SpringIsImplicit),
                      TEST(JoinedBodiesCollideOnlyIfAsked),
                      TEST(WrongLengthIsMendedWithoutALaunch),
                      TEST(ChainHoldsWhileItFallsOnAFloor),
                      TEST(JointsEndWithTheirBodiesAndCanBeAddedLater),
                      {0}};
