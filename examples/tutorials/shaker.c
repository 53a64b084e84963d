/* Three large spheres rise through a shaken bed of small ones: the Brazil-nut effect.

     build/examples/shaker -relcp_trajectory shaker.h5 -relcp_trajectory_interval 250
     build/bin/relcp-plot shaker.h5 --section y --panels 4 --color size */
#include <relcp.h>

static const char help[] = "Shakes a bed of spheres with three large intruders at its bottom.\n"
                           "  -spheres <1500>, -width <0.36>: the number of small spheres, and the side of the box\n"
                           "  -amplitude <0.01>, -frequency <20>: of the crank\n";

enum { INTRUDERS = 3 };
static const PetscReal diameter = 0.026, mass = 0.01, intruder_ratio = 3;

/* The intruders stand in a row on the floor. The others start above them, in loose layers that are shifted at random.
 */
static PetscErrorCode Fill(ReLCP lcp, PetscInt spheres, PetscReal width)
{
  const PetscInt  side = (PetscInt)(width / (1.1 * diameter) - 0.5);
  const PetscReal spacing = width / (side + 0.5), large = intruder_ratio * diameter;
  PetscInt        count = INTRUDERS + spheres;
  PetscReal       shift[2] = {0}, jitter;
  PetscRandom     random;
  PetscMPIInt     rank;
  ReLCPBody      *bodies;

  PetscFunctionBeginUser;
  PetscCheck(width >= INTRUDERS * large && spheres >= 0, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "-width must be at least %.7g and -spheres at least 0, not %.7g and %" PetscInt_FMT, INTRUDERS * large,
             width, spheres);
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  if (rank) count = 0;
  PetscCall(PetscRandomCreate(PETSC_COMM_SELF, &random));
  PetscCall(PetscMalloc1(count, &bodies));
  for (PetscInt id = 0; id < count; id++) {
    const PetscInt site = id - INTRUDERS, place[2] = {site % side, site / side % side}, layer = site / (side * side);

    if (site < 0) {
      bodies[id] = (ReLCPBody){.id = id,
                               .size = {large / 2},
                               .position = {width * (id - 1) / INTRUDERS, 0, large / 2},
                               .mass = mass * PetscPowRealInt(intruder_ratio, 3)};
      continue;
    }
    bodies[id] = (ReLCPBody){
        .id = id, .size = {diameter / 2}, .position = {0, 0, large + diameter * (layer + 0.5)}, .mass = mass};
    for (int k = 0; k < 2; k++) {
      if (site % (side * side) == 0) PetscCall(PetscRandomGetValueReal(random, &shift[k]));
      PetscCall(PetscRandomGetValueReal(random, &jitter));
      bodies[id].position[k] =
          spacing * (place[k] + shift[k] / 2) + jitter * (spacing - diameter) + (diameter - width) / 2;
    }
  }
  PetscCall(ReLCPAddBodies(lcp, count, bodies));
  PetscCall(PetscFree(bodies));
  PetscCall(PetscRandomDestroy(&random));
  PetscFunctionReturn(0);
}

typedef struct {
  PetscReal amplitude, frequency;
} Crank;

/* The box goes round an upright circle, without turning. */
static PetscErrorCode Shake(PetscReal time, PetscReal displacement[3], PETSC_UNUSED PetscReal rotation[3],
                            void *context)
{
  const Crank *crank = context;

  displacement[0] = crank->amplitude * PetscCosReal(2 * PETSC_PI * crank->frequency * time);
  displacement[2] = crank->amplitude * PetscSinReal(2 * PETSC_PI * crank->frequency * time);
  return 0;
}

int main(int argc, char **argv)
{
  Crank             crank = {.amplitude = 0.01, .frequency = 20};
  const ReLCPMotion shaking = {.function = Shake, .context = &crank};
  PetscInt          spheres = 1500, index;
  PetscReal         width = 0.36;
  ReLCPBody         intruder;
  ReLCP             lcp;
  TS                ts;

  PetscCall(PetscPushErrorHandler(ReLCPPlainErrorHandler, NULL));
  PetscCall(PetscInitialize(&argc, &argv, NULL, help));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-spheres", &spheres, NULL));
  PetscCall(PetscOptionsGetReal(NULL, NULL, "-width", &width, NULL));
  PetscCall(PetscOptionsGetReal(NULL, NULL, "-amplitude", &crank.amplitude, NULL));
  PetscCall(PetscOptionsGetReal(NULL, NULL, "-frequency", &crank.frequency, NULL));
  PetscCall(ReLCPCreate(PETSC_COMM_WORLD, &lcp));
  PetscCall(ReLCPSetDynamics(lcp, RELCP_INERTIAL));
  PetscCall(ReLCPSetGravity(lcp, (PetscReal[3]){0, 0, -9.81}));
  PetscCall(ReLCPSetFriction(lcp, 0.3));
  PetscCall(ReLCPSetOverlapTolerance(lcp, 0.002 * diameter));
  /* Four sides and a floor. The sides move too, since their friction drives the convection that lifts the intruders. */
  for (int w = 0; w < 5; w++) {
    ReLCPWall wall = {.shape = RELCP_WALL_PLANE};

    wall.axis[w / 2] = w % 2 ? -1 : 1;
    if (w < 4) wall.point[w / 2] = -wall.axis[w / 2] * width / 2;
    PetscCall(ReLCPAddWall(lcp, &wall, &index));
    PetscCall(ReLCPSetWallMotion(lcp, index, &shaking));
  }

  PetscCall(TSCreate(PETSC_COMM_WORLD, &ts));
  PetscCall(TSSetType(ts, TSRELCP));
  PetscCall(TSReLCPSetReLCP(ts, lcp));
  PetscCall(TSReLCPSetProgress(ts, PETSC_TRUE));
  PetscCall(TSSetTimeStep(ts, 1 / (50 * crank.frequency)));
  PetscCall(TSSetMaxTime(ts, 10));
  PetscCall(TSSetFromOptions(ts));

  PetscCall(Fill(lcp, spheres, width));
  PetscCall(TSSolve(ts, NULL));
  for (int id = 0; id < INTRUDERS; id++) {
    PetscCall(ReLCPGetBody(lcp, id, &intruder));
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "Intruder %d is at the height %.4f\n", id, intruder.position[2]));
  }
  PetscCall(TSDestroy(&ts));
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(PetscFinalize());
  return 0;
}
