/* Spheres settle in a silo, and drain through its funnel once a gate is taken away.

     build/examples/silo -spheres 3000 -width 1.2 -opening 0.42 -relcp_trajectory silo.h5 -relcp_trajectory_interval 50
     build/bin/relcp-plot silo.h5 --section y --frames 2,4,6 --color speed

   The defaults are those of Anitescu and Tasora's pebble bed, with their relaxed friction. -relcp_friction_relaxed 0
   gives Coulomb's law, which is far slower here. The step table counts the spheres that are left. */
#include <relcp.h>

static const char help[] = "Drains a silo.\n"
                           "  -spheres <36000>, -width <3.5>, -opening <0.8>: their number, and the two diameters\n"
                           "  -angle <50>: from the axis to the funnel, in degrees; 90 is a flat floor\n"
                           "  -settle <1>: the time at which the gate opens\n";

static const PetscReal diameter = 0.06;

typedef struct {
  PetscReal width, opening, angle, settle;
  PetscInt  spheres, gate;
} Silo;

/* Loose layers, each shifted at random and cut to the silo's width at its height. */
static PetscErrorCode Fill(ReLCP lcp, const Silo *silo)
{
  const PetscReal spacing = 1.15 * diameter, angle = silo->angle * PETSC_PI / 180;
  const PetscInt  side = (PetscInt)(silo->width / spacing) + 2;
  PetscInt        count = 0;
  PetscReal       shift[2], jitter;
  PetscRandom     random;
  PetscMPIInt     rank;
  ReLCPBody      *bodies;

  PetscFunctionBeginUser;
  PetscCheck(silo->width >= 3 * diameter && silo->spheres >= 0, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "-width must be at least %.7g and -spheres at least 0, not %.7g and %" PetscInt_FMT, 3 * diameter,
             silo->width, silo->spheres);
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  PetscCall(PetscRandomCreate(PETSC_COMM_SELF, &random));
  PetscCall(PetscMalloc1(rank ? 0 : silo->spheres, &bodies));
  for (PetscInt site = 0; rank == 0 && count < silo->spheres; site++) {
    const PetscInt place[2] = {site % side, site / side % side}, layer = site / (side * side);
    ReLCPBody      sphere = {.id = count, .size = {diameter / 2}, .position = {0, 0, diameter * (layer + 0.51)}};

    for (int k = 0; k < 2; k++) {
      if (site % (side * side) == 0) PetscCall(PetscRandomGetValueReal(random, &shift[k]));
      PetscCall(PetscRandomGetValueReal(random, &jitter));
      sphere.position[k] = spacing * (place[k] - shift[k]) + jitter * (spacing - diameter) - silo->width / 2;
    }
    const PetscReal out = PetscHypotReal(sphere.position[0], sphere.position[1]);
    const PetscReal above_funnel =
        sphere.position[2] * PetscSinReal(angle) - (out - silo->opening / 2) * PetscCosReal(angle);

    if (out < (silo->width - diameter) / 2 && above_funnel > diameter / 2) bodies[count++] = sphere;
  }
  PetscCall(ReLCPAddBodies(lcp, count, bodies));
  PetscCall(PetscFree(bodies));
  PetscCall(PetscRandomDestroy(&random));
  PetscFunctionReturn(0);
}

static PetscErrorCode OpenGate(ReLCP lcp, const ReLCPStatistics *statistics, void *context)
{
  Silo *silo = context;

  PetscFunctionBeginUser;
  if (silo->gate < 0 || statistics->time < silo->settle - statistics->dt / 2) PetscFunctionReturn(0);
  PetscCall(ReLCPRemoveWall(lcp, silo->gate));
  silo->gate = -1;
  PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
  Silo  silo = {.width = 3.5, .opening = 0.8, .angle = 50, .settle = 1, .spheres = 36000};
  ReLCP lcp;
  TS    ts;

  PetscCall(PetscPushErrorHandler(ReLCPPlainErrorHandler, NULL));
  PetscCall(PetscInitialize(&argc, &argv, NULL, help));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-spheres", &silo.spheres, NULL));
  PetscCall(PetscOptionsGetReal(NULL, NULL, "-width", &silo.width, NULL));
  PetscCall(PetscOptionsGetReal(NULL, NULL, "-opening", &silo.opening, NULL));
  PetscCall(PetscOptionsGetReal(NULL, NULL, "-angle", &silo.angle, NULL));
  PetscCall(PetscOptionsGetReal(NULL, NULL, "-settle", &silo.settle, NULL));
  PetscCall(ReLCPCreate(PETSC_COMM_WORLD, &lcp));
  PetscCall(ReLCPSetDynamics(lcp, RELCP_INERTIAL));
  PetscCall(ReLCPSetGravity(lcp, (PetscReal[3]){0, 0, -9.81}));
  PetscCall(ReLCPSetFriction(lcp, 0.6));
  PetscCall(ReLCPSetFrictionRelaxed(lcp, PETSC_TRUE));
  PetscCall(ReLCPSetOverlapTolerance(lcp, 0.002 * diameter));
  PetscCall(ReLCPAddWall(lcp, &(ReLCPWall){.shape = RELCP_WALL_CYLINDER, .radius = silo.width / 2}, NULL));
  PetscCall(ReLCPAddWall(lcp, &(ReLCPWall){.shape = RELCP_WALL_FUNNEL, .radius = silo.opening / 2, .angle = silo.angle},
                         NULL));
  PetscCall(ReLCPAddWall(lcp, &(ReLCPWall){.shape = RELCP_WALL_PLANE}, &silo.gate));
  PetscCall(ReLCPSetRemoveOutside(
      lcp, (PetscReal[6]){-silo.width, silo.width, -silo.width, silo.width, -silo.opening, PETSC_INFINITY}));
  PetscCall(ReLCPMonitorSet(lcp, OpenGate, &silo));

  PetscCall(TSCreate(PETSC_COMM_WORLD, &ts));
  PetscCall(TSSetType(ts, TSRELCP));
  PetscCall(TSReLCPSetReLCP(ts, lcp));
  PetscCall(TSReLCPSetProgress(ts, PETSC_TRUE));
  PetscCall(TSSetTimeStep(ts, 0.01));
  PetscCall(TSSetMaxTime(ts, 16));
  PetscCall(TSSetFromOptions(ts));

  PetscCall(Fill(lcp, &silo));
  PetscCall(TSSolve(ts, NULL));
  PetscCall(TSDestroy(&ts));
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(PetscFinalize());
  return 0;
}
