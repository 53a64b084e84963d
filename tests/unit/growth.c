/* Growth and division. */
#include "../support/harness.h"

static const double origin[3] = {0}, along_x[3] = {1, 0, 0};

static PetscErrorCode FreeRodGrowsExponentiallyAtConstantDensity(MPI_Comm comm)
{
  ReLCPBody bodies[3] = {Rod(0, 0.25, 2, origin, along_x), Rod(1, 0.25, 2, (double[3]){0, 5, 0}, along_x),
                         Sphere(2, 0, 9, 0)};
  ReLCP     lcp;

  PetscFunctionBeginUser;
  bodies[1].fixed = PETSC_TRUE;
  PetscCall(CreateScene(comm, "-relcp_growth_rate 0.5 -relcp_density 3", 3, bodies, &lcp));
  PetscCall(Run(lcp, 10, 0.1));
  for (int k = 0; k < 3; k++) PetscCall(ReLCPGetBody(lcp, k, &bodies[k]));
  ExpectNear(bodies[0].size[1], 2 * pow(1.05, 10), 1e-14);
  ExpectNear(bodies[0].mass, 3 * RELCP_PI / 16 * (bodies[0].size[1] - 0.5 / 3), 1e-14);
  Expect(bodies[1].size[1] == 2 && bodies[2].size[0] == 0.5);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Each cell moves at gamma and adds half of its growth to the contact: 2 gamma = exp(-lambda gamma / 2). */
static PetscErrorCode CollinearCellsPushWithTheClosedFormForce(MPI_Comm comm)
{
  static const char *const solvers[] = {"", "-relcp_tao_type blmvm", "-relcp_tao_type bbpgd", "-relcp_mat_type aij",
                                        "-relcp_type multisphere"};
  char                     options[256];

  PetscFunctionBeginUser;
  for (int k = 0; k < 10; k++) {
    ReLCPBody     cells[2] = {Rod(0, 0.25, 1, origin, along_x), Rod(1, 0.25, 1, along_x, along_x)};
    const double  force = k % 2 ? 0.407777 : 0.5;
    ReLCPContact *contacts;
    ReLCP         lcp;
    int           count;

    snprintf(options, sizeof(options), "-relcp_growth_rate 1 -relcp_tol 1e-10 -relcp_growth_stress_sensitivity %d %s",
             k % 2, solvers[k / 2]);
    PetscCall(CreateScene(comm, options, 2, cells, &lcp));
    PetscCall(Run(lcp, 1, 1e-3));
    PetscCall(GatherContacts(lcp, &count, &contacts));
    Expect(count == 1 && lcp->statistics.recursions == 1);
    ExpectNear(contacts[0].force, force, 1e-6);
    PetscCall(ReLCPGetBody(lcp, 0, &cells[0]));
    ExpectNear(cells[0].size[1], 1 + 1e-3 * 2 * force, 2e-9);
    PetscCall(PetscFree(contacts));
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A tilted rod turns as it grows into the floor, so the step needs appended rows. They must not count growth twice. */
static PetscErrorCode GrowingRodEndsOnTheFloorNotAboveIt(MPI_Comm comm)
{
  static const char *const laws[] = {"-relcp_growth_stress_sensitivity 0", "-relcp_growth_stress_sensitivity 0.1"};
  char                     options[256];

  PetscFunctionBeginUser;
  for (int k = 0; k < 2; k++) {
    ReLCPBody rod = Rod(0, 0.25, 2.5, (double[3]){0, 0, 0.25 + 0.6}, (double[3]){0.8, 0, 0.6});
    double    axes[3][3];
    ReLCP     lcp;

    snprintf(options, sizeof(options), "-relcp_growth_rate 1 -relcp_box 0,0,0,0,0,9 -relcp_boundary none,none,wall %s",
             laws[k]);
    PetscCall(CreateScene(comm, options, 1, &rod, &lcp));
    PetscCall(Run(lcp, 1, 0.02));
    PetscCall(ReLCPGetBody(lcp, 0, &rod));
    QuatAxes(rod.orientation, axes);
    /* One linearisation errs by the square of the growth, 2.5e-3; counting the growth twice would err by 1.5e-2. */
    ExpectNear(rod.position[2] - (rod.size[1] / 2 - 0.25) * fabs(axes[2][2]) - 0.25, 2e-4, 2e-4 + 5e-6);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DaughtersLieInsideTheirMother(MPI_Comm comm)
{
  const double axis[3] = {0.6, 0.8, 0}, turn = 0.01 * RELCP_PI / 180;

  PetscFunctionBeginUser;
  for (int planar = 0; planar < 2; planar++) {
    const ReLCPBody mother = Rod(40, 0.25, 4, (double[3]){1, 2, 0}, axis);
    ReLCP           lcp;

    PetscCall(CreateScene(comm, planar ? "-relcp_division_length 4 -relcp_planar" : "-relcp_division_length 4", 1,
                          &mother, &lcp));
    PetscCall(Run(lcp, 1, 0.1));
    Expect(lcp->statistics.bodies == 2);
    for (int k = 0; k < 2; k++) {
      ReLCPBody daughter;
      double    axes[3][3];

      PetscCall(ReLCPGetBody(lcp, 41 + k, &daughter));
      for (int c = 0; c < 3; c++)
        ExpectNear(daughter.position[c], mother.position[c] + (k ? 1 : -1) * axis[c], planar && c == 2 ? 0 : 1e-7);
      QuatAxes(daughter.orientation, axes);
      AddScaled(axes[2], -1, axis, axes[2]);
      Expect(daughter.size[1] == 2 && Norm(axes[2]) > 1e-9 && Norm(axes[2]) <= turn);
    }
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GrowLinearly(PETSC_UNUSED ReLCP lcp, PETSC_UNUSED PetscReal time, DM swarm, PetscReal rates[],
                                   void *rate)
{
  PetscInt count;

  PetscFunctionBeginUser;
  PetscCall(DMSwarmGetLocalSize(swarm, &count));
  for (PetscInt i = 0; i < count; i++) rates[i] = *(double *)rate;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The founder buds off a sphere from her far end. */
static PetscErrorCode Bud(PETSC_UNUSED ReLCP lcp, PETSC_UNUSED DM swarm, PETSC_UNUSED PetscInt point,
                          const ReLCPBody *mother, PetscBool *divides, ReLCPBody daughters[2],
                          PETSC_UNUSED void *context)
{
  *divides = mother->id == 0 && mother->size[1] > 2.9 ? PETSC_TRUE : PETSC_FALSE;
  daughters[0] = Rod(0, 0.5, 2, (double[3]){-0.5, 0, 0}, along_x);
  daughters[1] = Sphere(0, 1.25, 0, 0);
  return PETSC_SUCCESS;
}

static PetscErrorCode ApplicationReplacesBothRules(MPI_Comm comm)
{
  ReLCPBody body = Rod(0, 0.5, 2, origin, along_x);
  double    rate = 2;
  ReLCP     lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateScene(comm, "", 1, &body, &lcp));
  PetscCall(ReLCPSetGrowthFunction(lcp, GrowLinearly, &rate));
  PetscCall(ReLCPSetDivisionFunction(lcp, Bud, NULL));
  PetscCall(Run(lcp, 6, 0.1));
  PetscCall(ReLCPGetBody(lcp, 1, &body));
  ExpectNear(body.size[1], 2.2, 1e-14);
  PetscCall(ReLCPGetBody(lcp, 2, &body));
  Expect(body.shape == RELCP_SPHERE);
  ExpectNear(body.mass, RELCP_PI / 6, 1e-15);
  rate = -1;
  ExpectRefusal(ReLCPStep(lcp, 0.1), "Body 1: its growth rate, -1, is negative");
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(FreeRodGrowsExponentiallyAtConstantDensity),
                      TEST(CollinearCellsPushWithTheClosedFormForce),
                      TEST(GrowingRodEndsOnTheFloorNotAboveIt),
                      TEST(DaughtersLieInsideTheirMother),
                      TEST(ApplicationReplacesBothRules),
                      {0}};
