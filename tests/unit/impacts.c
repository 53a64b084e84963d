/* Impacts with restitution, against closed forms. */
#include "../support/harness.h"

#define INERTIAL "-relcp_dynamics inertial -relcp_tol 1e-7 "
#define ELASTIC INERTIAL "-relcp_restitution 1 "
#define FLOOR "-relcp_box -50,50,-50,50,0,100 -relcp_boundary none,none,wall "
#define GRAVITY "-relcp_gravity 0,0,-10 "
#define ROUGH "-relcp_friction 0.1 -relcp_friction_model "

static const char *const elastic_types[2] = {ELASTIC, ELASTIC "-relcp_impact_type pairwise"};

/* Reads back bodies whose ids are their indices. */
static PetscErrorCode Read(ReLCP lcp, int count, ReLCPBody bodies[])
{
  PetscFunctionBeginUser;
  for (int i = 0; i < count; i++) PetscCall(ReLCPGetBody(lcp, i, &bodies[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Simulate(MPI_Comm comm, const char *options, int steps, double dt, int count, ReLCPBody bodies[])
{
  ReLCP lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateScene(comm, options, count, bodies, &lcp));
  PetscCall(Run(lcp, steps, dt));
  PetscCall(Read(lcp, count, bodies));
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Join(ReLCP lcp, int count, const ReLCPJoint joints[])
{
  int rank;

  MPI_Comm_rank(ReLCPComm(lcp), &rank);
  return ReLCPAddJoints(lcp, rank == 0 ? count : 0, joints);
}

static double KineticEnergy(int count, const ReLCPBody bodies[])
{
  double energy = 0, moments[3], inertia[6];

  for (const ReLCPBody *body = bodies; body < bodies + count; body++) {
    SolidInertia(&(Solid){.shape = body->shape, .size = {body->size[0], body->size[1], body->size[2]}}, body->mass,
                 moments);
    QuatTensor(body->orientation, moments, inertia);
    energy += (body->mass * Dot(body->velocity, body->velocity) + SymForm(inertia, body->angular_velocity)) / 2;
  }
  return energy;
}

static PetscErrorCode ThreeTouchingBallsPassTheSpeedOn(MPI_Comm comm)
{
  PetscFunctionBeginUser;
  for (int k = 0; k < 2; k++) {
    ReLCPBody balls[3] = {Sphere(0, 0, 0, 0), Sphere(1, 1, 0, 0), Sphere(2, 2, 0, 0)};

    balls[0].velocity[0] = 2;
    PetscCall(Simulate(comm, elastic_types[k], 3, 0.01, 3, balls));
    for (int i = 0; i < 3; i++) ExpectNear(balls[i].velocity[0], i == 2 ? 2 : 0, 1e-12);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A ball hits two at once, and the one with the lower id takes the whole normal velocity. A double could not tell these
   ids apart. */
static PetscErrorCode PairwiseOrderFollowsLargeIds(MPI_Comm comm)
{
  const PetscInt64 base = (PetscInt64)1 << 60;

  PetscFunctionBeginUser;
  for (int first = 1; first <= 2; first++) {
    ReLCPBody balls[3] = {Sphere(0, 0, 0, 0), Sphere(0, 0.8, 0.6, 0), Sphere(0, 0.8, -0.6, 0)}, hit;
    ReLCP     lcp;

    balls[0].id = base, balls[first].id = base + 1, balls[3 - first].id = base + 2;
    balls[0].velocity[0] = 1;
    PetscCall(CreateScene(comm, elastic_types[1], 3, balls, &lcp));
    PetscCall(Run(lcp, 1, 0.01));
    PetscCall(ReLCPGetBody(lcp, base + 1, &hit));
    ExpectNear(Norm(hit.velocity), 0.8, 1e-9);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Whether the ball touches at the start, at the end of a step, or in between. */
static PetscErrorCode BallSplitsTwoSymmetrically(MPI_Comm comm)
{
  PetscFunctionBeginUser;
  for (int k = 0; k < 3; k++) {
    ReLCPBody balls[3] = {Sphere(0, -sqrt(0.75) - (double[3]){0, 0.2, 0.27}[k], 0, 0), Sphere(1, 0, 0.5, 0),
                          Sphere(2, 0, -0.5, 0)};

    balls[0].velocity[0] = 2;
    PetscCall(Simulate(comm, ELASTIC, 5, 0.05, 3, balls));
    ExpectNear(balls[0].velocity[0], -0.4, 1e-9);
    for (int i = 1; i < 3; i++) {
      ExpectNear(balls[i].velocity[0], 1.2, 1e-9);
      ExpectNear(balls[i].velocity[1], (3 - 2 * i) * 0.4 * sqrt(3), 1e-9);
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* One ball between walls 1 apart, and two between walls 2 apart. */
static PetscErrorCode WedgedBallsKeepTheirSpeedAlongTheWalls(MPI_Comm comm)
{
  char  options[256];
  ReLCP lcp;

  PetscFunctionBeginUser;
  for (int k = 0; k < 8; k++) {
    const int count = 1 + k % 2, detect = k < 4;
    ReLCPBody balls[2] = {Sphere(0, 0.5, 0, 0), Sphere(1, 1.5, 0, 0)};

    balls[0].velocity[0] = 3, balls[0].velocity[1] = balls[1].velocity[1] = 1;
    snprintf(options, sizeof(options),
             "%s -relcp_box 0,%d,0,1,0,1 -relcp_boundary wall,none,none -relcp_impact_detect_equalities %d "
             "-relcp_impact_max_it 100",
             elastic_types[k / 2 % 2], count, detect);
    PetscCall(CreateScene(comm, options, count, balls, &lcp));
    if (detect) PetscCall(Run(lcp, 3, 0.01));
    else ExpectRefusal(ReLCPStep(lcp, 0.01), "DIVERGED_IMPACT: the impact of bod");
    PetscCall(Read(lcp, count, balls));
    for (int i = 0; i < count; i++) {
      ExpectNear(balls[i].velocity[0], detect || i ? 0 : 3, 1e-9);
      ExpectNear(balls[i].velocity[1], 1, 1e-12);
      ExpectNear(balls[i].position[1], detect ? 0.03 : 0, 1e-12);
    }
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode BallComesBackOutOfANarrowingWedge(MPI_Comm comm)
{
  const double angle = 0.01;
  ReLCPBody    ball = Sphere(0, 0.013, 0, 0);
  ReLCP        lcp;

  PetscFunctionBeginUser;
  ball.velocity[0] = -1;
  PetscCall(CreateScene(comm, ELASTIC, 1, &ball, &lcp));
  for (int side = -1; side <= 1; side += 2) {
    const double n[3] = {sin(angle / 2), side * cos(angle / 2)};

    PetscCall(ReLCPAddWall(lcp, &(ReLCPWall){.point = {-n[0] / 2, -n[1] / 2}, .axis = {n[0], n[1]}}, NULL));
  }
  PetscCall(Run(lcp, 4, 0.01));
  PetscCall(Read(lcp, 1, &ball));
  ExpectNear(ball.velocity[0], 1, 1e-8);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DroppedBallLosesHeightAndComesToRest(MPI_Comm comm)
{
  const double dt = 0.01;
  ReLCP        lcp;

  PetscFunctionBeginUser;
  for (int elastic = 0; elastic < 2; elastic++) {
    const double e = elastic ? 1 : 0.6;
    ReLCPBody    ball = Sphere(0, 0, 0, 2.5);
    double       last = 0;
    int          bounces = 0;

    /* Velocities belong to the middle of the step before. */
    ball.velocity[2] = 10 * dt / 2;
    PetscCall(CreateScene(comm, INERTIAL FLOOR GRAVITY, 1, &ball, &lcp));
    PetscCall(ReLCPSetRestitution(lcp, e));
    for (int step = 0; step < 400; step++, last = ball.velocity[2]) {
      PetscCall(ReLCPStep(lcp, dt));
      PetscCall(Read(lcp, 1, &ball));
      const double speed = ball.velocity[2] - 10 * dt / 2, height = ball.position[2] - 0.5 + speed * speed / 20;

      if (!(last < 0 && ball.velocity[2] > 0) || ++bounces > 3) continue;
      /* Each rebound may lack a speed of (1 - e) g dt, and of (g dt)^2 / (8 speed). */
      ExpectNear(sqrt(20 * height), sqrt(40) * pow(e, bounces), elastic ? bounces * 100 * dt * dt / 50 : 10 * dt);
    }
    Expect(bounces >= 3);
    if (!elastic) ExpectNear(fabs(ball.velocity[2]) + fabs(ball.position[2] - 0.5), 0, 1e-7);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A stack under gravity, while two balls collide far away; and a ball that a spring presses against the floor. */
static PetscErrorCode RestingContactsDoNotBounce(MPI_Comm comm)
{
  ReLCPBody balls[5] = {Sphere(0, 0, 0, 0.5), Sphere(1, 0, 0, 1.5), Sphere(2, 0, 0, 2.5), Sphere(3, 9, 0, 50),
                        Sphere(4, 10.05, 0, 50)};
  double    force[3];
  ReLCP     lcp;

  PetscFunctionBeginUser;
  for (int i = 0; i < 5; i++) balls[i].mass = 1;
  balls[3].velocity[0] = 1;
  for (int spring = 0; spring < 2; spring++) {
    PetscCall(CreateScene(comm, spring ? ELASTIC FLOOR : ELASTIC FLOOR GRAVITY, 5, balls, &lcp));
    if (spring)
      PetscCall(Join(lcp, 1,
                     &(ReLCPJoint){.type = RELCP_JOINT_SPRING,
                                   .id = {2},
                                   .ground = PETSC_TRUE,
                                   .anchor = {0, 0, 2.5},
                                   .second_anchor = {0, 0, -0.5},
                                   .stiffness = 10}));
    for (int step = 0; step < 8; step++) {
      ReLCPBody now[5];

      PetscCall(ReLCPStep(lcp, 0.01));
      PetscCall(Read(lcp, 5, now));
      for (int i = 0; i < 3; i++) ExpectNear(Norm(now[i].velocity), 0, 1e-9);
      PetscCall(ReLCPGetWallForce(lcp, 4, force, NULL));
      ExpectNear(force[2], -30, 1e-6);
      if (step == 7) ExpectNear(now[4].velocity[0], 1, 1e-12);
    }
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The wave goes down the stack and up again. The floor takes twice the momentum, beside the weight. */
static PetscErrorCode BallReboundsFromARestingStack(MPI_Comm comm)
{
  ReLCPBody balls[3] = {Sphere(0, 0, 0, 0.5), Sphere(1, 0, 0, 1.5), Sphere(2, 0, 0, 2.5)};
  double    force[3];
  ReLCP     lcp;

  PetscFunctionBeginUser;
  for (int i = 0; i < 3; i++) balls[i].mass = 1;
  balls[2].velocity[2] = -5;
  PetscCall(CreateScene(comm, ELASTIC FLOOR GRAVITY, 3, balls, &lcp));
  PetscCall(ReLCPStep(lcp, 1e-3));
  PetscCall(Read(lcp, 3, balls));
  for (int i = 0; i < 3; i++) ExpectNear(balls[i].velocity[2], i == 2 ? 5.01 : 0, 1e-9);
  PetscCall(ReLCPGetWallForce(lcp, 4, force, NULL));
  ExpectNear(force[2], -20 - 2 * 5.01 / 1e-3, 1e-5);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The impacting contact is disabled while the step is solved again for the resting ones. */
static PetscErrorCode EverySolverLeavesOutDisabledRows(MPI_Comm comm)
{
  static const char *const mat_types[] = {"matfree", "aij", "reference"};
  static const char *const solvers[] = {"projcg",
                                        "pgs",
                                        "apgd",
                                        "bbpgd",
                                        "interior",
                                        "blmvm",
                                        "bqpip",
                                        "tron",
                                        "pgs " ROUGH "cone",
                                        "apgd " ROUGH "cone",
                                        "bbpgd " ROUGH "cone",
                                        "projcg " ROUGH "polyhedral",
                                        "projcg " ROUGH "recursive"};

  PetscFunctionBeginUser;
  for (size_t m = 0; m < PETSC_STATIC_ARRAY_LENGTH(mat_types); m++)
    for (size_t s = 0; s < PETSC_STATIC_ARRAY_LENGTH(solvers); s++) {
      ReLCPBody balls[3] = {Sphere(0, 0, 0, 0.5), Sphere(1, 0, 0, 1.5), Sphere(2, 5, 0, 0.5)};
      char      options[512];

      snprintf(options, sizeof(options), ELASTIC FLOOR GRAVITY "-relcp_mat_type %s -relcp_tao_type %s", mat_types[m],
               solvers[s]);
      for (int i = 0; i < 3; i++) balls[i].mass = 1;
      balls[2].velocity[0] = 8, balls[2].velocity[2] = -5;
      PetscCall(Simulate(comm, options, 1, 1e-3, 3, balls));
      for (int i = 0; i < 3; i++) ExpectNear(balls[i].velocity[2], i == 2 ? 5.01 : 0, 2e-4);
      ExpectNear(balls[2].velocity[0], strstr(solvers[s], "friction") ? 8 - 0.1 * 2 * 5.01 : 8, 2e-4);
    }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The normal is that at the time of impact, even if a body travels more than its size in a step. */
static PetscErrorCode ObliqueImpactDoesNotDependOnTheStep(MPI_Comm comm)
{
  PetscFunctionBeginUser;
  for (int steps = 1; steps <= 100; steps *= 10) {
    ReLCPBody balls[2] = {Sphere(0, -2.345, 0.6, 0), Sphere(1, 0, 0, 0)};

    balls[0].velocity[0] = 4;
    PetscCall(Simulate(comm, INERTIAL "-relcp_restitution 0.5", steps, 1.0 / steps, 2, balls));
    for (int k = 0; k < 2; k++) ExpectNear(balls[1].velocity[k], 0.75 * 4 * 0.8 * (k ? -0.6 : 0.8), 1e-9);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MovingWallsAndFixedBodiesThrowABall(MPI_Comm comm)
{
  ReLCP lcp;

  PetscFunctionBeginUser;
  for (int wall = 0; wall < 2; wall++) {
    ReLCPBody balls[2] = {Sphere(0, 0, 0, 0.77), Sphere(1, 0, 0, -0.5)};

    balls[0].velocity[2] = -1;
    balls[1].fixed = PETSC_TRUE, balls[1].velocity[2] = 2;
    PetscCall(CreateScene(comm, wall ? INERTIAL FLOOR : INERTIAL "-relcp_move_fixed", 2 - wall, balls, &lcp));
    PetscCall(ReLCPSetRestitution(lcp, 0.5));
    if (wall) PetscCall(ReLCPSetWallMotion(lcp, 4, &(ReLCPMotion){.velocity = {0, 0, 2}}));
    PetscCall(Run(lcp, 5, 0.04));
    PetscCall(Read(lcp, 2 - wall, balls));
    ExpectNear(balls[0].velocity[2], 2 + 0.5 * 3, 1e-11);
    ExpectNear(balls[1].velocity[2], 2, 1e-14);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The normal impulse is (1 + e) times the momentum. Friction takes mu times that, or what makes the ball roll. */
static PetscErrorCode FrictionIsBoundedByTheImpulse(MPI_Comm comm)
{
  static const char *const solvers[3] = {"", "-relcp_tao_type blmvm", "-relcp_friction_relaxed"};
  char                     options[256];

  PetscFunctionBeginUser;
  for (int k = 0; k < 6; k++) {
    const double mu = k % 2 ? 0.6 : 0.05, lost = Min(mu * 1.8, 2.0 / 7 * 2);
    ReLCPBody    ball = Sphere(0, 0, 0, 0.525);

    Copy((double[3]){1.2, 1.6, -1}, ball.velocity);
    snprintf(options, sizeof(options), INERTIAL FLOOR "-relcp_restitution 0.8 -relcp_friction %g %s", mu,
             solvers[k / 2]);
    PetscCall(Simulate(comm, options, 6, 0.01, 1, &ball));
    ExpectNear(ball.velocity[2], 0.8, 1e-8);
    ExpectNear(ball.velocity[0], 0.6 * (2 - lost), 1e-7);
    ExpectNear(ball.velocity[1], 0.8 * (2 - lost), 1e-7);
    ExpectNear(ball.angular_velocity[1], 0.6 * 5 * lost, 1e-6);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Two welded balls are hit along their line as one body of twice the mass. A ball on a hinged arm is hit across it as
   one whose mass includes its own inertia. A spring has no time to act. */
static PetscErrorCode JointsPassTheImpulseOn(MPI_Comm comm)
{
  const ReLCPJoint joints[3] = {
      {.type = RELCP_JOINT_WELD, .id = {1, 2}, .anchor = {1, 0, 0}},
      {.type = RELCP_JOINT_HINGE, .id = {1}, .ground = PETSC_TRUE, .anchor = {0, 2, 0}, .axis = {0, 0, 1}},
      {.type = RELCP_JOINT_SPRING, .id = {1, 2}, .second_anchor = {2, 0, 0}, .stiffness = 1e3, .rest_length = 2}};
  const double masses[3] = {2, 1 + 0.1 / 4, 1};
  ReLCP        lcp;

  PetscFunctionBeginUser;
  for (int k = 0; k < 6; k++) {
    const double mass = masses[k / 2];
    ReLCPBody    balls[3] = {Sphere(0, -1.0005, 0, 0), Sphere(1, 0, 0, 0), Sphere(2, 2, 0, 0)};

    balls[0].velocity[0] = 1;
    PetscCall(CreateScene(comm, elastic_types[k % 2], 3, balls, &lcp));
    PetscCall(Join(lcp, 1, &joints[k / 2]));
    PetscCall(ReLCPStep(lcp, 1e-3));
    PetscCall(Read(lcp, 3, balls));
    ExpectNear(balls[0].velocity[0], (1 - mass) / (1 + mass), 1e-8);
    ExpectNear(balls[1].velocity[0], 2 / (1 + mass), 1e-8);
    ExpectNear(balls[2].velocity[0], k < 2 ? 2 / (1 + mass) : 0, 1e-8);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ParallelRodsSwapVelocitiesWithoutTurning(MPI_Comm comm)
{
  const double axis[3] = {0, 1, 0};
  ReLCPBody    rods[2] = {Rod(0, 0.5, 5, (double[3]){-1.234}, axis), Rod(1, 0.5, 5, (double[3]){0}, axis)};

  PetscFunctionBeginUser;
  rods[0].velocity[0] = 1;
  PetscCall(Simulate(comm, ELASTIC "-relcp_planar", 5, 0.1, 2, rods));
  for (int i = 0; i < 2; i++) {
    ExpectNear(rods[i].velocity[0], i, 1e-9);
    ExpectNear(Norm(rods[i].angular_velocity), 0, 1e-9);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode EveryShapeKeepsTheEnergyInABox(MPI_Comm comm)
{
  enum { COUNT = 12 };
  ReLCPBody              bodies[COUNT];
  Stream                 stream = {3, 0};
  const ReLCPStatistics *statistics;
  PetscInt64             impacts = 0;
  ReLCP                  lcp;

  PetscFunctionBeginUser;
  for (int i = 0; i < COUNT; i++) {
    static const double sizes[RELCP_SUPERELLIPSOID][3] = {{0.8}, {0.4, 2}, {0.5, 0.7, 1}, {0.3, 0.7}};
    const int           layer = i / 4, row = i / 2 % 2;

    bodies[i] = (ReLCPBody){.id = i,
                            .shape = (ReLCPShape)((i + layer) % RELCP_SUPERELLIPSOID),
                            .position = {1.1 + 2.2 * (i % 2), 1.1 + 2.2 * row, 1.1 + 2.2 * layer},
                            .mass = Draw(&stream, 1, 3)};
    Copy(sizes[bodies[i].shape], bodies[i].size);
    DrawOrientation(&stream, bodies[i].orientation);
    DrawDirection(&stream, bodies[i].velocity);
    DrawDirection(&stream, bodies[i].angular_velocity);
  }
  const double energy = KineticEnergy(COUNT, bodies);

  PetscCall(CreateScene(comm, ELASTIC "-relcp_tol 1e-5 -relcp_box 0,4.4,0,4.4,0,6.6 -relcp_boundary wall,periodic,wall",
                        COUNT, bodies, &lcp));
  PetscCall(ReLCPGetStatistics(lcp, &statistics));
  for (int step = 0; step < 80; step++) {
    PetscCall(ReLCPStep(lcp, 0.05));
    Expect(statistics->max_overlap <= 1e-5);
    impacts += statistics->impacts;
  }
  PetscCall(Read(lcp, COUNT, bodies));
  Expect(impacts > 30);
  ExpectNear(KineticEnergy(COUNT, bodies) / energy, 1, 1e-11);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Keeps the x of the first body's motion at zero. */
static PetscErrorCode Pin(ReLCPSource source, const ReLCPTrial *trial, PETSC_UNUSED PetscReal *violation, void *context)
{
  ReLCP    lcp = context;
  PetscInt first;

  PetscFunctionBeginUser;
  PetscCall(VecGetOwnershipRange(trial->motion, &first, NULL));
  for (int i = 0; trial->solves == 0 && i < lcp->bodies->owned; i++)
    if (lcp->bodies->body[i].id == 0)
      PetscCall(ReLCPSourceAppend(source,
                                  &(ReLCPBlock){.kind = RELCP_BLOCK_FREE,
                                                .rows = 1,
                                                .columns = 1,
                                                .indices = (PetscInt[1]){first + MOTION * i},
                                                .values = (double[1]){1},
                                                .offsets = (double[1]){0}},
                                  NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SourceHoldsABodyThatIsHit(MPI_Comm comm)
{
  ReLCP lcp;

  PetscFunctionBeginUser;
  for (int rough = 0; rough < 2; rough++) {
    ReLCPBody balls[2] = {Sphere(0, 0, 0, 0), Sphere(1, 1.015, 0, 0)};

    balls[1].velocity[0] = -1;
    PetscCall(CreateScene(comm, rough ? ELASTIC "-relcp_friction 0.3" : ELASTIC, 2, balls, &lcp));
    PetscCall(ReLCPAddSource(lcp, Pin, lcp, NULL));
    PetscCall(Run(lcp, 3, 0.01));
    PetscCall(Read(lcp, 2, balls));
    for (int i = 0; i < 2; i++) ExpectNear(balls[i].velocity[0], i, 1e-7);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(ThreeTouchingBallsPassTheSpeedOn),
                      TEST(PairwiseOrderFollowsLargeIds),
                      TEST(BallSplitsTwoSymmetrically),
                      TEST(WedgedBallsKeepTheirSpeedAlongTheWalls),
                      TEST(BallComesBackOutOfANarrowingWedge),
                      TEST(DroppedBallLosesHeightAndComesToRest),
                      TEST(RestingContactsDoNotBounce),
                      TEST(BallReboundsFromARestingStack),
                      TEST(EverySolverLeavesOutDisabledRows),
                      TEST(ObliqueImpactDoesNotDependOnTheStep),
                      TEST(MovingWallsAndFixedBodiesThrowABall),
                      TEST(FrictionIsBoundedByTheImpulse),
                      TEST(JointsPassTheImpulseOn),
                      TEST(ParallelRodsSwapVelocitiesWithoutTurning),
                      TEST(EveryShapeKeepsTheEnergyInABox),
                      TEST(SourceHoldsABodyThatIsHit),
                      {0}};
