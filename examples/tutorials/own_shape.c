/* Your own shape, from its support function alone: the superellipsoid |x/a|^p + |y/b|^p + |z/c|^p <= 1. Pillows of it
   fall into a bowl, among spheres, rods and ellipsoids. The library has this shape too, which -built_in takes instead.

     build/examples/own_shape -built_in -relcp_trajectory bowl.vtkhdf -relcp_trajectory_interval 4
     build/bin/relcp-plot bowl.vtkhdf -o bowl.gif */
#include <relcp.h>

static const char help[] = "Drops superellipsoids into a bowl.\n"
                           "  -exponent <4>: 2 is an ellipsoid, and more is more like a box\n"
                           "  -built_in: use RELCP_SUPERELLIPSOID\n";

/* The point of |x|^p + |y|^p + |z|^p <= 1 that lies furthest along n. A body's sizes then stretch it. */
static void Pillow(const double parameters[2], const double n[3], double point[3], PETSC_UNUSED void *context)
{
  const double p = parameters[0];
  double       sum = 0;

  for (int k = 0; k < 3; k++) {
    point[k] = copysign(pow(fabs(n[k]), 1 / (p - 1)), n[k]);
    sum += point[k] * n[k];
  }
  for (int k = 0; k < 3; k++) point[k] /= pow(sum, 1 / p);
}

int main(int argc, char **argv)
{
  enum { COUNT = 24 };
  ReLCPBody   kinds[] = {{.shape = RELCP_SPHERE, .size = {0.5}},
                         {.shape = RELCP_SPHEROCYLINDER, .size = {0.3, 1.6}},
                         {.shape = RELCP_ELLIPSOID, .size = {0.4, 0.5, 0.8}},
                         {.shape = RELCP_SUPERELLIPSOID, .size = {0.6, 0.5, 0.3}, .shape_parameters = {4}}};
  ReLCPBody   bodies[COUNT], *pillow = &kinds[3];
  PetscBool   built_in = PETSC_FALSE;
  PetscMPIInt rank;
  ReLCP       lcp;
  TS          ts;

  PetscCall(PetscPushErrorHandler(ReLCPPlainErrorHandler, NULL));
  PetscCall(PetscInitialize(&argc, &argv, NULL, help));
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  PetscCall(PetscOptionsGetReal(NULL, NULL, "-exponent", &pillow->shape_parameters[0], NULL));
  PetscCall(PetscOptionsGetBool(NULL, NULL, "-built_in", &built_in, NULL));
  if (!built_in) PetscCall(ReLCPShapeRegister("pillow", Pillow, NULL, &pillow->shape));

  PetscCall(ReLCPCreate(PETSC_COMM_WORLD, &lcp));
  PetscCall(ReLCPSetDynamics(lcp, RELCP_INERTIAL));
  PetscCall(ReLCPSetGravity(lcp, (PetscReal[3]){0, 0, -9.81}));
  PetscCall(ReLCPSetFriction(lcp, 0.3));
  PetscCall(ReLCPSetOverlapTolerance(lcp, 1e-4));
  PetscCall(ReLCPAddWall(lcp, &(ReLCPWall){.shape = RELCP_WALL_SPHERE, .radius = 4.5}, NULL));

  PetscCall(TSCreate(PETSC_COMM_WORLD, &ts));
  PetscCall(TSSetType(ts, TSRELCP));
  PetscCall(TSReLCPSetReLCP(ts, lcp));
  PetscCall(TSReLCPSetProgress(ts, PETSC_TRUE));
  PetscCall(TSSetTimeStep(ts, 0.01));
  PetscCall(TSSetMaxTime(ts, 3));
  PetscCall(TSSetFromOptions(ts));

  for (int k = 0; k < COUNT; k++) {
    const int place[3] = {k % 3, k / 3 % 3, k / 9};

    bodies[k] = k % 4 ? *pillow : kinds[k / 4 % 3];
    bodies[k].id = k;
    for (int axis = 0; axis < 3; axis++) bodies[k].position[axis] = 1.8 * (place[axis] - 1);
    for (int part = 0; part < 4; part++) bodies[k].orientation[part] = cos(k * (part + 1.7));
  }
  PetscCall(ReLCPAddBodies(lcp, rank == 0 ? COUNT : 0, bodies));
  PetscCall(TSSolve(ts, NULL));
  PetscCall(TSDestroy(&ts));
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(PetscFinalize());
  return 0;
}
