/* Drag, flows, swimming and Brownian motion. */
#include "../support/harness.h"

enum { MANY = 2000 };

static ReLCPBody crowd[MANY], moved[MANY];

/* Copies so far apart that they never meet. */
static PetscErrorCode CreateCrowd(MPI_Comm comm, const char *options, ReLCPBody model, ReLCP *lcp)
{
  for (int i = 0; i < MANY; i++) {
    const int place[3] = {i % 13, i / 13 % 13, i / 169};

    crowd[i] = model, crowd[i].id = i;
    for (int k = 0; k < 3; k++) crowd[i].position[k] = 100.0 * place[k];
  }
  return CreateScene(comm, options, MANY, crowd, lcp);
}

static void AxisOf(const ReLCPBody *body, int k, double axis[3])
{
  double axes[3][3];

  QuatAxes(body->orientation, axes);
  Copy(axes[k], axis);
}

/* Perrin's drag on a prolate spheroid, for a viscosity of 1: along and across its axis, and to turns about the same. */
static void SpheroidDrag(double a, double b, double drag[4])
{
  const double e = sqrt(1 - b * b / (a * a)), l = log((1 + e) / (1 - e)), cube = e * e * e;

  drag[0] = 16 * RELCP_PI * a * cube / ((1 + e * e) * l - 2 * e);
  drag[1] = 32 * RELCP_PI * a * cube / (2 * e + (3 * e * e - 1) * l);
  drag[2] = 32 * RELCP_PI * a * b * b * cube / (3 * (2 * e - (1 - e * e) * l));
  drag[3] = 32 * RELCP_PI * a * a * a * cube * (2 - e * e) / (3 * ((1 + e * e) * l - 2 * e));
}

static PetscErrorCode Twist(PETSC_UNUSED ReLCP lcp, PETSC_UNUSED PetscReal time, DM swarm, Vec forces, void *torque)
{
  double(*force)[MOTION];
  PetscInt count;

  PetscFunctionBeginUser;
  PetscCall(DMSwarmGetLocalSize(swarm, &count));
  PetscCall(VecGetArray(forces, (double **)&force));
  for (int i = 0; i < count; i++) Copy(torque, force[i] + 3);
  PetscCall(VecRestoreArray(forces, (double **)&force));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SpheroidHasPerrinsDrag(MPI_Comm comm)
{
  const double axis[3] = {0.6, 0.8, 0};
  double       drag[4], load[3] = {1, -2, 3};
  ReLCP        lcp;

  PetscFunctionBeginUser;
  SpheroidDrag(4, 0.5, drag);
  for (int planar = 0; planar < 2; planar++) {
    ReLCPBody body = {.shape = RELCP_ELLIPSOID, .size = {0.5, 0.5, 4}, .force = {1, -2, 3}};

    QuatAlong(axis, body.orientation);
    PetscCall(CreateScene(comm,
                          planar ? "-relcp_mobility anisotropic -relcp_viscosity 3 -relcp_planar"
                                 : "-relcp_mobility anisotropic -relcp_viscosity 3",
                          1, &body, &lcp));
    PetscCall(ReLCPAddForce(lcp, Twist, load));
    PetscCall(ReLCPStep(lcp, 0.1));
    PetscCall(ReLCPGetBody(lcp, 0, &body));
    for (int k = 0; k < 3; k++) {
      const double along = Dot(load, axis) * axis[k], across = load[k] - along;

      ExpectNear(3 * body.velocity[k], planar && k == 2 ? 0 : along / drag[0] + across / drag[1], 1e-9);
      ExpectNear(3 * body.angular_velocity[k], planar && k < 2 ? 0 : along / drag[2] + across / drag[3], 1e-9);
    }
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The fits of Tirado, Lopez Martinez and Garcia de la Torre, for cylinders. */
static PetscErrorCode RodHasNearlyTheDragOfACylinder(PETSC_UNUSED MPI_Comm comm)
{
  PetscFunctionBeginUser;
  for (int p = 10; p <= 30; p += 10) {
    const Solid    rod = SolidMake(RELCP_SPHEROCYLINDER, (double[3]){0.5, p}, NULL);
    const Mobility block = MobilityOfShape(&rod, 1, false);

    ExpectNear(block.translation[2] * 2 * RELCP_PI * p / (log(p) - 0.207 + 0.98 / p - 0.133 / p / p), 1, 0.08);
    ExpectNear(block.translation[0] * 4 * RELCP_PI * p / (log(p) + 0.839 + 0.185 / p + 0.233 / p / p), 1, 0.08);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A slanted rod that is pressed on a floor slides along it only because its drag is anisotropic. */
static PetscErrorCode ContactsFeelTheAnisotropicDrag(MPI_Comm comm)
{
  static const char *const solvers[] = {"", "-relcp_tao_type pgs", "-relcp_tao_type interior", "-relcp_mat_type aij",
                                        "-relcp_mat_type reference"};
  const double axis[3] = {0.6, 0, 0.8}, height = hypot(0.5 * 0.6, 4 * 0.8), lever = (0.25 - 16) * 0.48 / height;
  double       drag[4];
  char         options[256];
  ReLCP        lcp;

  PetscFunctionBeginUser;
  SpheroidDrag(4, 0.5, drag);
  const double down = 0.64 / drag[0] + 0.36 / drag[1], net = 1 - down / (down + lever * lever / drag[3]);

  for (size_t s = 0; s < PETSC_STATIC_ARRAY_LENGTH(solvers); s++) {
    ReLCPBody body = {.shape = RELCP_ELLIPSOID, .size = {0.5, 0.5, 4}, .position = {0, 0, height}, .force = {0, 0, -1}};

    QuatAlong(axis, body.orientation);
    snprintf(options, sizeof(options),
             "-relcp_mobility anisotropic -relcp_box 0,0,0,0,0,20 -relcp_boundary none,none,wall -relcp_tol 1e-9 %s",
             solvers[s]);
    PetscCall(CreateScene(comm, options, 1, &body, &lcp));
    PetscCall(ReLCPStep(lcp, 1e-3));
    PetscCall(ReLCPGetBody(lcp, 0, &body));
    ExpectNear(body.velocity[0], -net * 0.48 * (1 / drag[0] - 1 / drag[1]), 1e-6);
    ExpectNear(body.velocity[2], -net * down, 1e-6);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Its long axis makes a half turn in pi (r + 1 / r) over the shear rate. */
static PetscErrorCode SpheroidTumblesWithJefferysPeriod(MPI_Comm comm)
{
  static const char *const flows[] = {
      "-relcp_shear_rate 2", "-relcp_flow_gradient 0,2,0,0,0,0,0,0,0 -relcp_mobility anisotropic -relcp_planar"};
  const double period = RELCP_PI * (3 + 1 / 3.0) / 2;
  double       axis[3];
  ReLCP        lcp;

  PetscFunctionBeginUser;
  for (int f = 0; f < 2; f++) {
    ReLCPBody body = {.shape = RELCP_ELLIPSOID, .size = {3, 1, 1}, .position = {0, 0.5, 0}};

    PetscCall(CreateScene(comm, flows[f], 1, &body, &lcp));
    for (int quarter = 1; quarter <= 4; quarter++) {
      PetscCall(Run(lcp, 100, period / 400));
      PetscCall(ReLCPGetBody(lcp, 0, &body));
      AxisOf(&body, 0, axis);
      /* The steps' first-order errors cancel over a whole period. */
      ExpectNear(
          remainder(atan2(axis[1], axis[0]) + atan2(sin(quarter * RELCP_PI / 4), 3 * cos(quarter * RELCP_PI / 4)),
                    2 * RELCP_PI),
          0, quarter == 4 ? 1e-4 : 0.04);
    }
    ExpectNear(body.position[0], period, 1e-12);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Poiseuille(PetscReal time, const PetscReal x[3], PetscReal velocity[3], PetscReal gradient[9],
                                 PETSC_UNUSED void *context)
{
  velocity[2] = (1 + time) * (4 - x[0] * x[0]);
  gradient[6] = (1 + time) * -2 * x[0];
  return PETSC_SUCCESS;
}

static PetscErrorCode SphereFollowsAFlowFunction(MPI_Comm comm)
{
  ReLCPBody spheres[2] = {Sphere(0, 1, 0, 0), Sphere(1, -1, 0, 0)};
  ReLCP     lcp;

  PetscFunctionBeginUser;
  spheres[1].fixed = PETSC_TRUE;
  PetscCall(CreateScene(comm, "-relcp_flow_velocity 0,5,0", 2, spheres, &lcp));
  PetscCall(ReLCPSetFlowFunction(lcp, Poiseuille, NULL));
  PetscCall(Run(lcp, 2, 0.5));
  PetscCall(GatherBodies(lcp, 2, spheres));
  ExpectNear(spheres[0].velocity[2], 1.5 * 3, 1e-14);
  ExpectNear(spheres[0].angular_velocity[1], 1.5, 1e-14);
  ExpectNear(spheres[0].position[1], 5, 1e-14);
  ExpectNear(Norm(spheres[1].velocity), 0, 0);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SwimmerPressesWithItsDrag(MPI_Comm comm)
{
  ReLCPBody rod = Rod(0, 0.25, 2, (double[3]){2, 0, 0}, (double[3]){1, 0, 0});
  double    force[3];
  ReLCP     lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateScene(comm,
                        "-relcp_propulsion 1.5 -relcp_drag 3 -relcp_box 0,5,0,0,0,0 -relcp_boundary wall,none,none", 1,
                        &rod, &lcp));
  PetscCall(Run(lcp, 10, 0.1));
  PetscCall(ReLCPGetBody(lcp, 0, &rod));
  ExpectNear(rod.position[0], 3.5, 1e-12);
  PetscCall(Run(lcp, 6, 0.1));
  PetscCall(ReLCPGetWallForce(lcp, 1, force, NULL));
  ExpectNear(force[0], 3 * 2 * 1.5, 1e-6);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The bounds on means are four standard errors. */
static PetscErrorCode FreeSphereDiffuses(MPI_Comm comm)
{
  double squares = 0, turned = 0, d[3];
  ReLCP  lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateCrowd(comm, "-relcp_kt 1 -relcp_drag 2", Sphere(0, 0, 0, 0), &lcp));
  PetscCall(Run(lcp, 20, 0.002));
  PetscCall(GatherBodies(lcp, MANY, moved));
  for (int i = 0; i < MANY; i++) {
    AddScaled(moved[i].position, -1, crowd[i].position, d);
    squares += Dot(d, d) / MANY;
    AxisOf(&moved[i], 2, d);
    turned += d[2] / MANY;
  }
  ExpectNear(squares / (3 * 0.04), 1, 4 * sqrt(2.0 / (3 * MANY)));
  ExpectNear(turned, exp(-2 * 6 * 0.04), 4 * 0.35 / sqrt(MANY));
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode NoiseMatchesTheMobility(MPI_Comm comm)
{
  const double frame[2][3] = {{0.6, 0, 0.8}, {0.8, 0, -0.6}};
  ReLCPBody    spheroid = {.shape = RELCP_ELLIPSOID, .size = {0.5, 0.5, 4}};
  double       drag[4], squares[4] = {0};
  ReLCP        lcp;

  PetscFunctionBeginUser;
  SpheroidDrag(4, 0.5, drag);
  QuatAlong(frame[0], spheroid.orientation);
  PetscCall(CreateCrowd(comm, "-relcp_kt 3 -relcp_mobility anisotropic", spheroid, &lcp));
  PetscCall(ReLCPStep(lcp, 0.1));
  PetscCall(GatherBodies(lcp, MANY, moved));
  for (int k = 0; k < 4; k++) {
    for (int i = 0; i < MANY; i++)
      squares[k] += pow(Dot(k < 2 ? moved[i].velocity : moved[i].angular_velocity, frame[k % 2]), 2) / MANY;
    ExpectNear(squares[k] * 0.1 * drag[k] / (2 * 3), 1, 4 * sqrt(2.0 / MANY));
  }
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The torque of the energy -2 kT cos(angle), for the angle between the body's y axis and z. */
static PetscErrorCode Align(PETSC_UNUSED ReLCP lcp, PETSC_UNUSED PetscReal time, DM swarm, Vec forces,
                            PETSC_UNUSED void *context)
{
  double(*force)[MOTION], axes[3][3];
  Fields fields;

  PetscFunctionBeginUser;
  PetscCall(FieldsGet(swarm, &fields));
  PetscCall(VecGetArray(forces, (double **)&force));
  for (int i = 0; i < fields.count; i++)
    QuatAxes(fields.q[i], axes), Cross(axes[1], (double[3]){0, 0, 2}, force[i] + 3);
  PetscCall(VecRestoreArray(forces, (double **)&force));
  PetscCall(FieldsRestore(swarm, &fields));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A missing or wrong thermal drift would make this depend on the shape. */
static PetscErrorCode TriaxialBodiesReachBoltzmannsDistribution(MPI_Comm comm)
{
  const double langevin = 1 / tanh(2) - 0.5;
  double       cosine = 0, squares[2] = {0}, axis[3];
  ReLCP        lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateCrowd(comm, "-relcp_kt 1 -relcp_mobility anisotropic",
                        (ReLCPBody){.shape = RELCP_ELLIPSOID, .size = {0.1, 0.3, 1}}, &lcp));
  PetscCall(ReLCPAddForce(lcp, Align, NULL));
  PetscCall(Run(lcp, 200, 0.05));
  PetscCall(GatherBodies(lcp, MANY, moved));
  for (int i = 0; i < MANY; i++) {
    AxisOf(&moved[i], 1, axis), cosine += axis[2] / MANY;
    for (int k = 0; k < 2; k++) AxisOf(&moved[i], 2 * k, axis), squares[k] += axis[2] * axis[2] / MANY;
  }
  ExpectNear(cosine, langevin, 4 * 0.42 / sqrt(MANY));
  for (int k = 0; k < 2; k++) ExpectNear(squares[k], langevin / 2, 4 * 0.27 / sqrt(MANY));
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RefuseLongSteps(PETSC_UNUSED ReLCPSource source, const ReLCPTrial *trial, PetscReal *violation,
                                      PETSC_UNUSED void *context)
{
  *violation = trial->dt > 0.02;
  return PETSC_SUCCESS;
}

static PetscErrorCode PathsDependOnNeitherRanksNorRetries(MPI_Comm comm)
{
  ReLCPBody ends[3][20];
  ReLCP     lcp;

  PetscFunctionBeginUser;
  for (int run = 0; run < 3; run++) {
    for (int i = 0; i < 20; i++) ends[run][i] = Sphere(i, 30 * i, 0, 0);
    PetscCall(CreateScene(run ? comm : PETSC_COMM_SELF, "-relcp_kt 1 -relcp_seed 7", 20, ends[run], &lcp));
    if (run == 2) PetscCall(ReLCPAddSource(lcp, RefuseLongSteps, NULL, NULL));
    PetscCall(Run(lcp, 3, 0.1));
    Expect(lcp->statistics.retries == (run == 2 ? 3 : 0));
    PetscCall(GatherBodies(lcp, 20, ends[run]));
    PetscCall(ReLCPDestroy(&lcp));
    for (int e = 0; e < 60; e++)
      ExpectNear(ends[run][e / 3].position[e % 3], ends[0][e / 3].position[e % 3], run == 2 ? 1e-12 : 0);
  }
  Expect(ends[0][0].position[1] != ends[0][1].position[1]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(SpheroidHasPerrinsDrag),
                      TEST(RodHasNearlyTheDragOfACylinder),
                      TEST(ContactsFeelTheAnisotropicDrag),
                      TEST(SpheroidTumblesWithJefferysPeriod),
                      TEST(SphereFollowsAFlowFunction),
                      TEST(SwimmerPressesWithItsDrag),
                      TEST(FreeSphereDiffuses),
                      TEST(NoiseMatchesTheMobility),
                      TEST(TriaxialBodiesReachBoltzmannsDistribution),
                      TEST(PathsDependOnNeitherRanksNorRetries),
                      {0}};
