/* Each kind of function that an application could hand to 0.2.0, in a scene with a closed form. */
#include "common.h"

static const PetscReal dt = 0.05;

static PetscErrorCode Run(ReLCP lcp, PetscInt count, const ReLCPBody bodies[], int steps, ReLCPBody *first)
{
  PetscFunctionBeginUser;
  PetscCall(ReLCPAddBodies(lcp, OnFirstRank(count), bodies));
  for (int step = 0; step < steps; step++) PetscCall(ReLCPStep(lcp, dt));
  PetscCall(ReLCPGetBody(lcp, 0, first));
  PetscFunctionReturn(0);
}

static PetscErrorCode Spring(PETSC_UNUSED ReLCP lcp, PETSC_UNUSED PetscReal time, DM swarm, Vec forces, void *stiffness)
{
  PetscReal *x, *force;
  PetscInt   count;

  PetscFunctionBeginUser;
  PetscCall(DMSwarmGetLocalSize(swarm, &count));
  PetscCall(DMSwarmGetField(swarm, RELCP_FIELD_POSITION, NULL, NULL, (void **)&x));
  PetscCall(VecGetArray(forces, &force));
  for (PetscInt i = 0; i < count; i++) force[6 * i] -= *(PetscReal *)stiffness * x[3 * i];
  PetscCall(VecRestoreArray(forces, &force));
  PetscCall(DMSwarmRestoreField(swarm, RELCP_FIELD_POSITION, NULL, NULL, (void **)&x));
  PetscFunctionReturn(0);
}

static PetscErrorCode SumTimes(PETSC_UNUSED ReLCP lcp, const ReLCPStatistics *statistics, void *sum)
{
  *(PetscReal *)sum += statistics->time;
  return 0;
}

/* Each explicit step takes the same share off the spring's extension. */
static PetscErrorCode ForceAndMonitor(ReLCP lcp)
{
  static PetscReal stiffness = 2, times;
  ReLCPBody        ball = {.size = {0.5}, .position = {1}};

  PetscFunctionBeginUser;
  PetscCall(ReLCPAddForce(lcp, Spring, &stiffness));
  PetscCall(ReLCPMonitorSet(lcp, SumTimes, &times));
  PetscCall(Run(lcp, 1, &ball, 10, &ball));
  EXPECT(ball.position[0], pow(1 - stiffness * dt, 10), 1e-12);
  EXPECT(times, 55 * dt, 1e-12);
  PetscFunctionReturn(0);
}

static void Cube(PETSC_UNUSED const double parameters[2], const double direction[3], double point[3],
                 PETSC_UNUSED void *context)
{
  for (int k = 0; k < 3; k++) point[k] = copysign(1, direction[k]);
}

static PetscErrorCode Accelerate(PetscReal time, PetscReal displacement[3], PetscReal rotation[3], void *acceleration)
{
  for (int k = 0; k < 3; k++) displacement[k] = rotation[k] = 0;
  displacement[2] = *(PetscReal *)acceleration * time * time / 2;
  return 0;
}

/* A brick on a floor that accelerates upwards weighs m (g + a). */
static PetscErrorCode ShapeAndWallMotion(ReLCP lcp)
{
  static PetscReal acceleration = 3;
  ReLCPBody        brick = {.size = {0.5, 0.4, 0.2}, .position = {0, 0, 0.2}, .mass = 2};
  PetscReal        force[3], torque[3];
  PetscInt         wall;

  PetscFunctionBeginUser;
  PetscCall(ReLCPShapeRegister("brick", Cube, NULL, &brick.shape));
  PetscCall(ReLCPSetDynamics(lcp, RELCP_INERTIAL));
  PetscCall(ReLCPSetGravity(lcp, (PetscReal[]){0, 0, -10}));
  PetscCall(ReLCPSetOverlapTolerance(lcp, 1e-7));
  PetscCall(ReLCPAddWall(lcp, &(ReLCPWall){.shape = RELCP_WALL_PLANE}, &wall));
  PetscCall(ReLCPSetWallMotion(lcp, wall, &(ReLCPMotion){.function = Accelerate, .context = &acceleration}));
  PetscCall(Run(lcp, 1, &brick, 10, &brick));
  PetscCall(ReLCPGetWallForce(lcp, wall, force, torque));
  EXPECT(brick.position[2], 0.2 + acceleration * 0.5 * 0.5 / 2, 1e-6);
  EXPECT(force[2], -2 * (10 + acceleration), 1e-2);
  PetscFunctionReturn(0);
}

static PetscErrorCode Thrice(PETSC_UNUSED ReLCP lcp, PETSC_UNUSED PetscReal time, DM swarm, Mat *matrix,
                             PETSC_UNUSED void *context)
{
  PetscInt count;

  PetscFunctionBeginUser;
  if (*matrix) PetscFunctionReturn(0);
  PetscCall(DMSwarmGetLocalSize(swarm, &count));
  PetscCall(
      MatCreateAIJ(PETSC_COMM_WORLD, 6 * count, 6 * count, PETSC_DETERMINE, PETSC_DETERMINE, 1, NULL, 0, NULL, matrix));
  PetscCall(MatAssemblyBegin(*matrix, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(*matrix, MAT_FINAL_ASSEMBLY));
  PetscCall(MatShift(*matrix, 3));
  PetscFunctionReturn(0);
}

/* One pushes the other, so that each feels a force of 1. */
static const ReLCPBody pair[] = {{.id = 0, .size = {0.5}, .position = {1}}, {.id = 1, .size = {0.5}, .force = {2}}};

static PetscErrorCode Mobility(ReLCP lcp)
{
  ReLCPBody pushed;

  PetscFunctionBeginUser;
  PetscCall(ReLCPSetMobilityFunction(lcp, Thrice, NULL));
  PetscCall(Run(lcp, 2, pair, 4, &pushed));
  EXPECT(pushed.velocity[0], 3, 1e-3);
  PetscFunctionReturn(0);
}

static PetscErrorCode Resistance(ReLCP lcp)
{
  ReLCPBody pushed;

  PetscFunctionBeginUser;
  PetscCall(ReLCPSetResistanceFunction(lcp, Thrice, NULL));
  PetscCall(Run(lcp, 2, pair, 4, &pushed));
  EXPECT(pushed.velocity[0], 1. / 3, 1e-3);
  PetscFunctionReturn(0);
}

static PetscErrorCode Shear(PETSC_UNUSED PetscReal time, const PetscReal x[3], PetscReal velocity[3],
                            PetscReal gradient[9], PETSC_UNUSED void *context)
{
  for (int k = 0; k < 9; k++) gradient[k] = k == 1;
  velocity[0] = x[1], velocity[1] = velocity[2] = 0;
  return 0;
}

/* A sphere moves with the fluid, and spins at half its vorticity. */
static PetscErrorCode Flow(ReLCP lcp)
{
  ReLCPBody ball = {.size = {0.5}, .position = {0, 2}};

  PetscFunctionBeginUser;
  PetscCall(ReLCPSetFlowFunction(lcp, Shear, NULL));
  PetscCall(Run(lcp, 1, &ball, 4, &ball));
  EXPECT(ball.position[0], 2 * 4 * dt, 1e-12);
  EXPECT(ball.angular_velocity[2], -0.5, 1e-9);
  PetscFunctionReturn(0);
}

static PetscErrorCode GrowSteadily(PETSC_UNUSED ReLCP lcp, PETSC_UNUSED PetscReal time, DM swarm, PetscReal rates[],
                                   PETSC_UNUSED void *context)
{
  PetscInt count;

  PetscFunctionBeginUser;
  PetscCall(DMSwarmGetLocalSize(swarm, &count));
  for (PetscInt i = 0; i < count; i++) rates[i] = 2;
  PetscFunctionReturn(0);
}

static PetscErrorCode DivideLate(PETSC_UNUSED ReLCP lcp, PETSC_UNUSED DM swarm, PETSC_UNUSED PetscInt point,
                                 const ReLCPBody *mother, PetscBool *divides, PETSC_UNUSED ReLCPBody daughters[2],
                                 PETSC_UNUSED void *context)
{
  if (mother->size[1] < 2.95) *divides = PETSC_FALSE;
  return 0;
}

/* The rod gains 0.1 in each step, and passes the length at which the built-in rule would divide it. */
static PetscErrorCode GrowthAndDivision(ReLCP lcp)
{
  const ReLCPStatistics *statistics;
  ReLCPBody              rod = {.shape = RELCP_SPHEROCYLINDER, .size = {0.25, 2}};

  PetscFunctionBeginUser;
  PetscCall(ReLCPSetDivision(lcp, 2.5, 0));
  PetscCall(ReLCPSetGrowthFunction(lcp, GrowSteadily, NULL));
  PetscCall(ReLCPSetDivisionFunction(lcp, DivideLate, NULL));
  PetscCall(Run(lcp, 1, &rod, 9, &rod));
  EXPECT(rod.size[1], 2.9, 1e-12);
  for (int step = 0; step < 3; step++) PetscCall(ReLCPStep(lcp, dt));
  PetscCall(ReLCPGetStatistics(lcp, &statistics));
  EXPECT(statistics->bodies, 2, 0);
  PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
  PetscErrorCode (*const scenes[])(ReLCP) = {ForceAndMonitor, ProjectOnDisc, ShapeAndWallMotion, Mobility,
                                             Resistance,      Flow,          GrowthAndDivision};

  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(scenes); k++) {
    ReLCP lcp;

    PetscCall(ReLCPCreate(PETSC_COMM_WORLD, &lcp));
    PetscCall(scenes[k](lcp));
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "All as expected\n"));
  PetscCall(PetscFinalize());
  return 0;
}
