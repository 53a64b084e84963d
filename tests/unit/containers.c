/* Walls and fixed bodies that move, the forces on them, and bodies that come and go. */
#include "../support/harness.h"

#define FALLING "-relcp_dynamics inertial -relcp_gravity 0,0,-9.81 "
#define FLOOR "-relcp_box 0,0,0,0,0,100 -relcp_boundary none,none,wall "

enum { FLOOR_WALL = 4 };
static const double g = 9.81;

static PetscErrorCode BallStaysInItsBowl(MPI_Comm comm)
{
  PetscFunctionBeginUser;
  for (int k = 0; k < 2; k++) {
    ReLCPBody ball = {.size = {0.1}, .position = {0.9 * sin(1), 0, -0.9 * cos(1)}, .velocity = {0, 2, 0}};
    ReLCP     lcp;

    PetscCall(CreateScene(
        comm, k ? FALLING "-relcp_friction 0.5 -relcp_friction_model recursive" : FALLING "-relcp_friction 0.5", 1,
        &ball, &lcp));
    PetscCall(ReLCPAddWall(lcp, &(ReLCPWall){.shape = RELCP_WALL_SPHERE, .radius = 1}, NULL));
    for (int step = 0; step < 200; step++) {
      PetscCall(ReLCPStep(lcp, 0.01));
      PetscCall(ReLCPGetBody(lcp, 0, &ball));
      /* The tolerance is 2e-6. A corrected row may leave the ball a little further from the wall. */
      Expect(Norm(ball.position) <= 0.9 + 2e-6 && Norm(ball.position) >= 0.9 - 1e-5);
    }
    Expect(Norm(ball.velocity) > 0.5);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A sphere that is dropped off the axis comes to rest on it, or falls through. */
static PetscErrorCode ConeAndFunnelHoldWhatIsTooLarge(MPI_Comm comm)
{
  const ReLCPWall walls[4] = {{.shape = RELCP_WALL_CONE, .angle = 30},
                              {.shape = RELCP_WALL_FUNNEL, .angle = 30, .radius = 0.2},
                              {.shape = RELCP_WALL_FUNNEL, .angle = 60, .radius = 0.4},
                              {.shape = RELCP_WALL_FUNNEL, .angle = 60, .radius = 0.51}};
  const double    heights[3] = {1, 1 - 0.2 * sqrt(3), 0.3};

  PetscFunctionBeginUser;
  for (int k = 0; k < 4; k++) {
    ReLCPBody ball = Sphere(0, 0.3, 0.2, 2);
    PetscInt  index;
    double    force[3];
    ReLCP     lcp;

    ball.force[2] = -1;
    PetscCall(CreateScene(comm, "", 1, &ball, &lcp));
    PetscCall(ReLCPAddWall(lcp, &walls[k], &index));
    Expect(index == 6);
    PetscCall(Run(lcp, 80, 0.05));
    PetscCall(ReLCPGetBody(lcp, 0, &ball));
    PetscCall(ReLCPGetWallForce(lcp, index, force, NULL));
    if (k < 3) ExpectNear(ball.position[2], heights[k], 3e-5);
    else Expect(ball.position[2] < -1);
    ExpectNear(force[2], k < 3 ? -1 : 0, 1e-3);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* In one step the body would be far beyond the wall. */
static PetscErrorCode NothingTunnelsThroughAThinWall(MPI_Comm comm)
{
  const ReLCPWall walls[3] = {
      {.shape = RELCP_WALL_FUNNEL, .point = {3}, .angle = 90, .radius = 1},
      {.shape = RELCP_WALL_SPHERE, .outside = PETSC_TRUE, .point = {0, 0, -0.05}, .radius = 0.05},
      {.shape = RELCP_WALL_CYLINDER, .outside = PETSC_TRUE, .point = {0, 0, -0.05}, .axis = {0, 1, 0}, .radius = 0.05}};

  PetscFunctionBeginUser;
  for (int k = 0; k < 9; k++) {
    ReLCPBody body = k / 3 == 1 ? Rod(0, 0.1, 1, (double[3]){0, 0, 2}, (double[3]){1, 0, 0})
                                : (ReLCPBody){.size = {0.1}, .position = {0, 0, 2}};
    ReLCP     lcp;

    if (k / 3 == 2) body.shape = RELCP_ELLIPSOID, Copy((double[3]){0.4, 0.3, 0.1}, body.size);
    body.velocity[2] = -5;
    PetscCall(CreateScene(comm, "-relcp_dynamics inertial", 1, &body, &lcp));
    PetscCall(ReLCPAddWall(lcp, &walls[k % 3], NULL));
    PetscCall(ReLCPStep(lcp, 1));
    PetscCall(ReLCPGetBody(lcp, 0, &body));
    ExpectNear(body.position[2], 0.1, 2e-6);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The floor starts far below the sphere. Later it carries the sphere's weight and its acceleration. */
static PetscErrorCode MovingFloorLiftsAndFeelsASphere(MPI_Comm comm)
{
  const double omega = 2, dt = 0.01;
  ReLCPBody    ball = Sphere(0, 2, 0, 9.5);
  double       force[3], torque[3];
  ReLCP        lcp;

  PetscFunctionBeginUser;
  ball.mass = 3;
  PetscCall(CreateScene(comm, FLOOR "-relcp_tol 1e-9", 1, &ball, &lcp));
  PetscCall(ReLCPSetWallMotion(lcp, FLOOR_WALL, &(ReLCPMotion){.velocity = {0, 0, 10}}));
  PetscCall(Run(lcp, 10, 0.1));
  PetscCall(ReLCPGetBody(lcp, 0, &ball));
  ExpectNear(ball.position[2], 10.5, 1e-9);
  PetscCall(ReLCPSetWallMotion(lcp, FLOOR_WALL, NULL));
  PetscCall(ReLCPStep(lcp, dt));
  PetscCall(ReLCPSetDynamics(lcp, RELCP_INERTIAL));
  PetscCall(ReLCPSetGravity(lcp, (double[3]){0, 0, -g}));
  PetscCall(ReLCPSetWallMotion(lcp, FLOOR_WALL,
                               &(ReLCPMotion){.amplitude = {0, 0, 0.5}, .frequency = omega / (2 * RELCP_PI)}));
  PetscCall(Run(lcp, 50, dt));
  PetscCall(ReLCPGetBody(lcp, 0, &ball));
  ExpectNear(ball.position[2], 10.5 + 0.5 * sin(omega * 0.5), 1e-9);
  PetscCall(ReLCPGetWallForce(lcp, FLOOR_WALL, force, torque));
  ExpectNear(force[2], -3 * (g - 0.5 * omega * omega * sin(omega * (0.5 - dt))), 1e-3);
  ExpectNear(torque[1], -2 * force[2], 1e-9);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A belt gives a sphere 2/7 of its speed. On a turntable, a sphere that rolls circles at 2/7 of the table's rate. */
static PetscErrorCode RoughFloorDragsASphere(MPI_Comm comm)
{
  PetscFunctionBeginUser;
  for (int k = 0; k < 4; k++) {
    const bool turns = k % 2;
    ReLCPBody  ball = Sphere(0, 1, 0, 0.5);
    ReLCP      lcp;

    if (turns) ball.velocity[1] = 2;
    if (turns) ball.angular_velocity[0] = 10;
    PetscCall(CreateScene(comm,
                          k / 2 ? FALLING FLOOR "-relcp_friction 1 -relcp_friction_model recursive"
                                : FALLING FLOOR "-relcp_friction 1",
                          1, &ball, &lcp));
    PetscCall(ReLCPSetWallMotion(lcp, FLOOR_WALL,
                                 turns ? &(ReLCPMotion){.angular_velocity = {0, 0, 7}}
                                       : &(ReLCPMotion){.velocity = {0.7, 1.4, 0}}));
    PetscCall(Run(lcp, 100, 0.002));
    PetscCall(ReLCPGetBody(lcp, 0, &ball));
    ExpectNear(ball.velocity[0], turns ? -2 * sin(0.4) : 0.2, turns ? 1e-2 : 1e-5);
    ExpectNear(ball.velocity[1], turns ? 2 * cos(0.4) : 0.4, turns ? 1e-2 : 1e-5);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Tip(PetscReal time, PetscReal displacement[3], PetscReal rotation[3], PETSC_UNUSED void *context)
{
  displacement[2] = 5 + time * time;
  rotation[1] = 0.3 * time;
  return PETSC_SUCCESS;
}

static PetscErrorCode WallFollowsAFunction(MPI_Comm comm)
{
  ReLCPBody ball = Sphere(0, -3, 0, 0.5);
  ReLCPWall wall = {.point = {1, 0, 0}};
  double    arm[3];
  PetscInt  index;
  ReLCP     lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateScene(comm, "", 1, &ball, &lcp));
  PetscCall(ReLCPAddWall(lcp, &wall, &index));
  PetscCall(ReLCPSetWallMotion(lcp, index, &(ReLCPMotion){.function = Tip}));
  PetscCall(Run(lcp, 10, 0.1));
  PetscCall(ReLCPGetWall(lcp, index, &wall));
  ExpectNear(wall.axis[0], sin(0.3), 1e-14);
  ExpectNear(wall.point[2], 1 - sin(0.3), 1e-14);
  PetscCall(ReLCPGetBody(lcp, 0, &ball));
  AddScaled(ball.position, -1, wall.point, arm);
  /* The start pose's row overestimates what the turn pushes, by about 3 * 0.03^2 / 2. */
  Expect(Dot(arm, wall.axis) > 0.5 - 1e-5 && Dot(arm, wall.axis) < 0.503);
  PetscCall(ReLCPRemoveWall(lcp, index));
  ExpectRefusal(ReLCPGetWallForce(lcp, index, NULL, NULL), "There is no wall 6");
  ExpectRefusal(ReLCPAddWall(lcp, &(ReLCPWall){.shape = RELCP_WALL_CONE, .angle = 100}, NULL), "angle: it is 100");
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A fixed rod, broadside on, pushes a sphere whose drag is 1, at 1 from the rod's centre. */
static PetscErrorCode FixedBodyMovesAndFeelsItsLoad(MPI_Comm comm)
{
  PetscFunctionBeginUser;
  for (int k = 0; k < 3; k++) {
    ReLCPBody bodies[2] = {Rod(7, 0.5, 6, (double[3]){0}, (double[3]){0, 1, 0}), Sphere(8, 2, 1, 0)};
    double    load[2] = {0};
    Fields    fields;
    ReLCP     lcp;

    bodies[0].fixed = PETSC_TRUE, bodies[0].velocity[0] = 3;
    PetscCall(CreateScene(comm, k == 1 ? "-relcp_move_fixed" : "", 2, bodies, &lcp));
    if (k == 2) PetscCall(ReLCPSetBodyMotion(lcp, 0, 100, &(ReLCPMotion){.velocity = {3}}));
    PetscCall(Run(lcp, 10, 0.1));
    PetscCall(ReLCPGetBody(lcp, 8, &bodies[1]));
    ExpectNear(bodies[1].position[0], k ? 4 : 2, 1e-5);
    PetscCall(FieldsGet(lcp->bodies->swarm, &fields));
    for (int i = 0; i < fields.count; i++)
      if (fields.id[i] == 7) load[0] = fields.contact_force[i][0], load[1] = fields.contact_torque[i][2];
    PetscCall(FieldsRestore(lcp->bodies->swarm, &fields));
    PetscCall(Reduce(comm, MPI_SUM, 2, load));
    ExpectNear(load[0], k ? -3 : 0, 1e-4);
    ExpectNear(load[1], k ? 3 : 0, 1e-4);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FixedBodiesOrbitTheirPivot(MPI_Comm comm)
{
  ReLCPBody planets[2] = {Sphere(0, 3, 0, 0), Sphere(1, -9, 0, 0)};
  ReLCP     lcp;

  PetscFunctionBeginUser;
  planets[0].fixed = planets[1].fixed = PETSC_TRUE;
  PetscCall(CreateScene(comm, "", 2, planets, &lcp));
  PetscCall(ReLCPSetBodyMotion(lcp, 0, 0, &(ReLCPMotion){.angular_velocity = {0, 0, 2}, .pivot = {1}}));
  PetscCall(Run(lcp, 10, 0.3));
  for (int i = 0; i < 2; i++) PetscCall(ReLCPGetBody(lcp, i, &planets[i]));
  ExpectNear(planets[0].position[0], 1 + 2 * cos(6), 1e-13);
  ExpectNear(planets[0].orientation[3], sin(3), 1e-13);
  Expect(planets[1].position[0] == -9);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The stack neither moves nor has to find its forces again when bodies come and go elsewhere. */
static PetscErrorCode BodiesComeAndGoBesideAStack(MPI_Comm comm)
{
  enum { HEIGHT = 80 };
  const ReLCPStatistics *statistics;
  ReLCPBody              stack[HEIGHT], visitor = Sphere(999, 9, 0, 50);
  double                 force[3];
  int                    rank;
  ReLCP                  lcp;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  for (int i = 0; i < HEIGHT; i++) stack[i] = Sphere(i, 0, 0, i + 0.5), stack[i].mass = 1;
  PetscCall(CreateScene(comm, FALLING FLOOR "-relcp_tol 1e-7", HEIGHT, stack, &lcp));
  PetscCall(ReLCPGetStatistics(lcp, &statistics));
  PetscCall(ReLCPStep(lcp, 0.01));
  const PetscInt64 cold = statistics->qp_iterations;
  PetscCall(Run(lcp, 10, 0.01));
  for (int removing = 0; removing < 2; removing++) {
    PetscCall(removing ? ReLCPRemoveBodies(lcp, 1, &visitor.id) : ReLCPAddBodies(lcp, rank == 0, &visitor));
    PetscCall(ReLCPStep(lcp, 0.01));
    Expect(statistics->bodies == HEIGHT + 1 - removing && statistics->qp_iterations < cold / 3);
  }
  ExpectRefusal(ReLCPRemoveBodies(lcp, 2, (PetscInt64[2]){3, 999}), "No body has the id 999");
  PetscCall(ReLCPRemoveBodies(lcp, rank == 0 ? 2 : 0, (PetscInt64[2]){HEIGHT - 1, HEIGHT - 2}));
  PetscCall(Run(lcp, 5, 0.01));
  PetscCall(ReLCPGetWallForce(lcp, FLOOR_WALL, force, NULL));
  ExpectNear(force[2], -(HEIGHT - 2) * g, 0.1);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(BallStaysInItsBowl),
                      TEST(ConeAndFunnelHoldWhatIsTooLarge),
                      TEST(NothingTunnelsThroughAThinWall),
                      TEST(MovingFloorLiftsAndFeelsASphere),
                      TEST(RoughFloorDragsASphere),
                      TEST(WallFollowsAFunction),
                      TEST(FixedBodyMovesAndFeelsItsLoad),
                      TEST(FixedBodiesOrbitTheirPivot),
                      TEST(BodiesComeAndGoBesideAStack),
                      {0}};
