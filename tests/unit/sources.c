/* An application's constraint sources, with and without bodies. */
#include "../support/harness.h"

static const PetscInt all_three[3] = {0, 1, 2};

/* The last rank appends the rows, though the first owns some of their unknowns. */
static bool Appends(Vec motion)
{
  const MPI_Comm comm = PetscObjectComm((PetscObject)motion);
  int            rank, size;

  return !MPI_Comm_rank(comm, &rank) && !MPI_Comm_size(comm, &size) && rank == size - 1;
}

/* Solves in three unknowns with W = 2 I. */
static PetscErrorCode Project(ReLCP lcp, const double start[3], double end[3])
{
  PetscInt first, last;
  Mat      W;
  Vec      u0, u;

  PetscFunctionBeginUser;
  PetscCall(MatCreateAIJ(ReLCPComm(lcp), PETSC_DECIDE, PETSC_DECIDE, 3, 3, 1, NULL, 0, NULL, &W));
  PetscCall(MatCreateVecs(W, &u0, &u));
  PetscCall(VecGetOwnershipRange(u0, &first, &last));
  for (PetscInt k = first; k < last; k++) {
    PetscCall(MatSetValue(W, k, k, 2, INSERT_VALUES));
    PetscCall(VecSetValue(u0, k, start[k], INSERT_VALUES));
  }
  PetscCall(MatAssemblyBegin(W, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(W, MAT_FINAL_ASSEMBLY));
  PetscCall(VecAssemblyBegin(u0));
  PetscCall(VecAssemblyEnd(u0));
  PetscCall(ReLCPSetErrorIfNotConverged(lcp, PETSC_FALSE));
  PetscCall(ReLCPSolve(lcp, W, u0, u));
  PetscCall(GatherVec(u, 3, end));
  PetscCall(MatDestroy(&W));
  PetscCall(VecDestroy(&u0));
  PetscCall(VecDestroy(&u));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Keeps u within the unit ball by tangent planes, and on the plane u[2] = 0.6 by a free row. */
static PetscErrorCode BallAndPlane(ReLCPSource source, const ReLCPTrial *trial, PetscReal *violation,
                                   PETSC_UNUSED void *context)
{
  double u[3];

  PetscFunctionBeginUser;
  PetscCall(GatherVec(trial->motion, 3, u));
  if (!Appends(trial->motion)) PetscFunctionReturn(PETSC_SUCCESS);
  const ReLCPBlock plane = {.kind = RELCP_BLOCK_FREE,
                            .rows = 1,
                            .columns = 1,
                            .indices = &all_three[2],
                            .values = (double[1]){1},
                            .offsets = (double[1]){-0.6}};
  const ReLCPBlock cut = {.rows = 1, .columns = 3, .indices = all_three, .values = u, .offsets = (double[1]){1}};

  if (trial->solves == 0) PetscCall(ReLCPSourceAppend(source, &plane, NULL));
  *violation = Normalize(u) - 1;
  Scale(-1, u, u);
  if (*violation > trial->tolerance) PetscCall(ReLCPSourceAppend(source, &cut, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CuttingPlanesReachACircle(MPI_Comm comm)
{
  static const char *const solvers[] = {"",
                                        "-relcp_tao_type bbpgd",
                                        "-relcp_tao_type blmvm",
                                        "-relcp_tao_type bqpip",
                                        "-relcp_mat_type aij",
                                        "-relcp_type single"};
  double                   u[3];

  PetscFunctionBeginUser;
  for (int s = 0; s < 6; s++) {
    ReLCP lcp;

    PetscCall(CreateScene(comm, solvers[s], 0, NULL, &lcp));
    PetscCall(ReLCPAddSource(lcp, BallAndPlane, NULL, NULL));
    PetscCall(Project(lcp, (double[3]){3, 4, 0}, u));
    Expect(lcp->reason == (s < 5 ? RELCP_CONVERGED_TOLERANCE : RELCP_CONVERGED_ONE_SOLVE));
    /* One solve stops at the first cut, whose radius is 1 instead of 0.8. */
    for (int k = 0; k < 3; k++) ExpectNear(u[k], k == 2 ? 0.6 : (s < 5 ? 0.8 : 1) * (k + 3) / 5, 2e-5);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode OneBlock(ReLCPSource source, const ReLCPTrial *trial, PETSC_UNUSED PetscReal *violation,
                               void *block)
{
  PetscFunctionBeginUser;
  if (trial->solves == 0 && Appends(trial->motion)) PetscCall(ReLCPSourceAppend(source, block, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The gap 1 + u + 3 force = 0 with u = 5 + 2 force gives the force -1.2. */
static PetscErrorCode ComplianceMakesASpringAndKeysCarryItsForce(MPI_Comm comm)
{
  ReLCPBlock spring = {.kind = RELCP_BLOCK_FREE,
                       .rows = 1,
                       .columns = 1,
                       .indices = all_three,
                       .values = (double[1]){1},
                       .offsets = (double[1]){1},
                       .compliance = 3,
                       .key = {8}};
  double     u[3], force;
  ReLCP      lcp;
  Vec        forces;

  PetscFunctionBeginUser;
  PetscCall(CreateScene(comm, "", 0, NULL, &lcp));
  PetscCall(ReLCPAddSource(lcp, OneBlock, &spring, NULL));
  for (int solve = 0; solve < 3; solve++) {
    spring.key[1] = solve == 2;
    PetscCall(Project(lcp, (double[3]){5, 0, 0}, u));
    PetscCall(ReLCPGetForces(lcp, &forces));
    PetscCall(VecSum(forces, &force));
    ExpectNear(force, -1.2, 1e-12);
    ExpectNear(u[0], 2.6, 1e-12);
    Expect(lcp->statistics.qp_iterations == (solve == 1 ? 0 : 1));
  }
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* With D = I the motion is the projection on the dual cone, u[0] >= 0.5 * slip. */
static PetscErrorCode ConeProjectsOnItsDual(MPI_Comm comm)
{
  ReLCPBlock   cone = {.kind = RELCP_BLOCK_CONE,
                       .rows = 3,
                       .columns = 3,
                       .indices = all_three,
                       .values = (double[9]){1, 0, 0, 0, 1, 0, 0, 0, 1},
                       .offsets = (double[3]){0},
                       .friction = 0.5};
  const double slip = (5 - 0.5 * 1) / (1 + 0.25), expected[3] = {0.5 * slip, 0.6 * slip, 0.8 * slip};
  double       u[3];
  ReLCP        lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateScene(comm, "", 0, NULL, &lcp));
  PetscCall(ReLCPAddSource(lcp, OneBlock, &cone, NULL));
  PetscCall(Project(lcp, (double[3]){-1, 3, 4}, u));
  for (int k = 0; k < 3; k++) ExpectNear(u[k], expected[k], 1e-5);
  PetscCall(ReLCPSetTaoType(lcp, TAOBLMVM));
  ExpectRefusal(QpChooseTaoType(&lcp->recursion->qp, true, &(QpProblem){0}, &(TaoType){NULL}),
                "'blmvm' cannot solve cones");
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Exponential(PETSC_UNUSED ReLCPSource source, Vec forces, PetscReal *value, Vec gradient,
                                  PETSC_UNUSED void *context)
{
  double force;

  PetscFunctionBeginUser;
  PetscCall(VecSum(forces, &force));
  *value = 2 * exp(-force / 2);
  PetscCall(VecShift(gradient, -exp(-force / 2)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The gap is 2 force - exp(-force / 2). */
static PetscErrorCode ConvexTermJoinsTheObjective(MPI_Comm comm)
{
  static const char *const solvers[] = {"", "-relcp_tao_type blmvm", "-relcp_tao_type bqpip"};
  ReLCPBlock row = {.rows = 1, .columns = 1, .indices = all_three, .values = (double[1]){1}, .offsets = (double[1]){0}};
  double     u[3];

  PetscFunctionBeginUser;
  for (int s = 0; s < 3; s++) {
    ReLCPSource source;
    ReLCP       lcp;

    PetscCall(CreateScene(comm, solvers[s], 0, NULL, &lcp));
    PetscCall(ReLCPAddSource(lcp, OneBlock, &row, &source));
    PetscCall(ReLCPSourceSetObjective(source, Exponential));
    if (s < 2) {
      PetscCall(Project(lcp, (double[3]){0}, u));
      ExpectNear(u[0], exp(-u[0] / 4), 5e-6);
    } else ExpectRefusal(ReLCPSetUp(lcp), "'bqpip' cannot take");
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* u[0] >= 1 + |u[1]| and u[0] <= -1 */
static PetscErrorCode ContradictionIsAJam(MPI_Comm comm)
{
  static const char *const solvers[] = {"", "-relcp_tao_type bbpgd", "-relcp_tao_type blmvm", "-relcp_tao_type bqpip"};
  ReLCPBlock               rows = {.rows = 3,
                                   .columns = 2,
                                   .indices = all_three,
                                   .values = (double[6]){1, 1, 1, -1, -1, 0},
                                   .offsets = (double[3]){-1, -1, -1}};
  double                   u[3];

  PetscFunctionBeginUser;
  for (int s = 0; s < 4; s++) {
    ReLCP lcp;

    PetscCall(CreateScene(comm, solvers[s], 0, NULL, &lcp));
    PetscCall(ReLCPAddSource(lcp, OneBlock, &rows, NULL));
    PetscCall(Project(lcp, (double[3]){0.3, 0.2, 0}, u));
    ExpectNear(lcp->reason, RELCP_DIVERGED_JAMMED, 0);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  ReLCP    lcp;
  PetscInt row;
  double   normal[3];
} Tether;

/* Holds body 0 at distance 2 from the origin with one row, whose offset it corrects. */
static PetscErrorCode HoldTether(ReLCPSource source, const ReLCPTrial *trial, PetscReal *violation, void *context)
{
  Tether       *tether = context;
  const Bodies *bodies = tether->lcp->bodies;
  const double *motion;
  PetscInt      first;

  PetscFunctionBeginUser;
  PetscCall(VecGetOwnershipRange(trial->motion, &first, NULL));
  PetscCall(VecGetArrayRead(trial->motion, &motion));
  for (int i = 0; i < bodies->owned; i++) {
    const PetscInt indices[3] = {first + 6 * i, first + 6 * i + 1, first + 6 * i + 2};
    const double  *u = motion + (size_t)6 * i;
    double         x[3];

    if (bodies->body[i].id != 0) continue;
    AddScaled(bodies->body[i].solid.x, trial->solves ? 1 : 0, u, x);
    const double error = Normalize(x) - 2;

    *violation = fabs(error);
    if (trial->solves == 0) {
      Copy(x, tether->normal);
      PetscCall(ReLCPSourceAppend(
          source,
          &(ReLCPBlock){
              .kind = RELCP_BLOCK_FREE, .rows = 1, .columns = 3, .indices = indices, .values = x, .offsets = &error},
          &tether->row));
    } else if (*violation > trial->tolerance)
      PetscCall(ReLCPSourceSetOffset(source, tether->row, error - Dot(tether->normal, u)));
  }
  PetscCall(VecRestoreArrayRead(trial->motion, &motion));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The sphere swings down until it rests on a fixed one, at the crossing of two circles. */
static PetscErrorCode TetheredSphereComesToRestOnAnother(MPI_Comm comm)
{
  ReLCPBody spheres[2] = {Sphere(0, 2, 0, 0), Sphere(1, 0, 0, -2)};
  Tether    tether;

  PetscFunctionBeginUser;
  spheres[0].force[2] = -1;
  spheres[1].fixed = PETSC_TRUE;
  PetscCall(CreateScene(comm, "", 2, spheres, &tether.lcp));
  PetscCall(ReLCPAddSource(tether.lcp, HoldTether, &tether, NULL));
  for (int step = 0; step < 25; step++) {
    PetscCall(ReLCPStep(tether.lcp, 0.2));
    PetscCall(ReLCPGetBody(tether.lcp, 0, &spheres[0]));
    ExpectNear(Norm(spheres[0].position), 2, 1e-5);
  }
  ExpectNear(spheres[0].position[2], -1.75, 2e-5);
  PetscCall(ReLCPDestroy(&tether.lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(CuttingPlanesReachACircle),
                      TEST(ComplianceMakesASpringAndKeysCarryItsForce),
                      TEST(ConeProjectsOnItsDual),
                      TEST(ConvexTermJoinsTheObjective),
                      TEST(ContradictionIsAJam),
                      TEST(TetheredSphereComesToRestOnAnother),
                      {0}};
