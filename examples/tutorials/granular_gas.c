/* A gas of ellipsoids in a periodic box starts without spin. Impacts share its energy out between translation and
   rotation, which the program prints for each body as it goes.

     build/examples/granular_gas -relcp_final gas.csv
     build/bin/relcp-plot gas.csv --color speed

   Inelastic spheres cool by Haff's law:

     build/examples/granular_gas -spheres -relcp_restitution 0.9 */
#include <relcp.h>

static const char help[] = "Lets a gas of hard bodies collide.\n"
                           "  -bodies <1000>: how many\n"
                           "  -volume_fraction <0.1>\n"
                           "  -spheres: of diameter 1, instead of ellipsoids with semi-axes 0.35, 0.5 and 0.8\n"
                           "  -interval <100>: steps between lines\n";

/* Every body gets the speed sqrt(3). Its id chooses the direction, from a spiral that covers the sphere evenly. */
static PetscErrorCode Stir(ReLCP lcp, PetscInt total)
{
  const PetscInt64 *id;
  PetscReal(*velocity)[3];
  PetscInt count;
  DM       swarm;

  PetscFunctionBeginUser;
  PetscCall(ReLCPGetSwarm(lcp, &swarm));
  PetscCall(DMSwarmGetLocalSize(swarm, &count));
  PetscCall(DMSwarmGetField(swarm, RELCP_FIELD_ID, NULL, NULL, (void **)&id));
  PetscCall(DMSwarmGetField(swarm, RELCP_FIELD_VELOCITY, NULL, NULL, (void **)&velocity));
  for (PetscInt i = 0; i < count; i++) {
    const PetscReal z = 1 - (2.0 * id[i] + 1) / total, angle = PETSC_PI * (3 - PetscSqrtReal(5)) * id[i];

    velocity[i][0] = PetscSqrtReal(3 - 3 * z * z) * PetscCosReal(angle);
    velocity[i][1] = PetscSqrtReal(3 - 3 * z * z) * PetscSinReal(angle);
    velocity[i][2] = PetscSqrtReal(3) * z;
  }
  PetscCall(DMSwarmRestoreField(swarm, RELCP_FIELD_VELOCITY, NULL, NULL, (void **)&velocity));
  PetscCall(DMSwarmRestoreField(swarm, RELCP_FIELD_ID, NULL, NULL, (void **)&id));
  PetscFunctionReturn(0);
}

static PetscErrorCode PrintEnergies(ReLCP lcp, const ReLCPStatistics *statistics, void *interval)
{
  PetscReal translation, rotation;

  PetscFunctionBeginUser;
  if (statistics->step % *(PetscInt *)interval) PetscFunctionReturn(0);
  PetscCall(ReLCPGetKineticEnergy(lcp, &translation, &rotation));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "time %.7g translation %.15g rotation %.15g\n", statistics->time,
                        translation / statistics->bodies, rotation / statistics->bodies));
  PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
  const ReLCPBody     ellipsoid = {.shape = RELCP_ELLIPSOID, .size = {0.35, 0.5, 0.8}, .mass = 1};
  const ReLCPBody     sphere = {.size = {0.5}, .mass = 1};
  const ReLCPBoundary periodic[3] = {RELCP_BOUNDARY_PERIODIC, RELCP_BOUNDARY_PERIODIC, RELCP_BOUNDARY_PERIODIC};
  PetscInt            count = 1000, interval = 100;
  PetscReal           fraction = 0.1;
  PetscBool           spheres = PETSC_FALSE;
  ReLCP               lcp;
  TS                  ts;

  PetscCall(PetscPushErrorHandler(ReLCPPlainErrorHandler, NULL));
  PetscCall(PetscInitialize(&argc, &argv, NULL, help));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-bodies", &count, NULL));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-interval", &interval, NULL));
  PetscCall(PetscOptionsGetReal(NULL, NULL, "-volume_fraction", &fraction, NULL));
  PetscCall(PetscOptionsGetBool(NULL, NULL, "-spheres", &spheres, NULL));
  PetscCheck(count > 0 && interval > 0 && fraction > 0, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "-bodies, -interval and -volume_fraction must be positive, not %" PetscInt_FMT ", %" PetscInt_FMT
             " and %.7g",
             count, interval, fraction);
  const PetscReal volume = 4 * PETSC_PI / 3 * (spheres ? 0.5 * 0.5 * 0.5 : 0.35 * 0.5 * 0.8);
  const PetscReal side = PetscCbrtReal(count * volume / fraction);

  PetscCall(ReLCPCreate(PETSC_COMM_WORLD, &lcp));
  PetscCall(ReLCPSetDynamics(lcp, RELCP_INERTIAL));
  PetscCall(ReLCPSetRestitution(lcp, 1));
  PetscCall(ReLCPSetBox(lcp, (PetscReal[6]){0, side, 0, side, 0, side}, periodic));
  PetscCall(ReLCPMonitorSet(lcp, PrintEnergies, &interval));

  PetscCall(TSCreate(PETSC_COMM_WORLD, &ts));
  PetscCall(TSSetType(ts, TSRELCP));
  PetscCall(TSReLCPSetReLCP(ts, lcp));
  PetscCall(TSSetTimeStep(ts, 0.01));
  PetscCall(TSSetMaxTime(ts, 20));
  PetscCall(TSSetFromOptions(ts));

  PetscCall(ReLCPGenerateBodies(lcp, RELCP_LAYOUT_RANDOM, spheres ? &sphere : &ellipsoid, count, 0));
  PetscCall(Stir(lcp, count));
  PetscCall(TSSolve(ts, NULL));
  PetscCall(TSDestroy(&ts));
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(PetscFinalize());
  return 0;
}
