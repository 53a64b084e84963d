/* Resets, the ownership of contexts, the inner Taos, views, and outputs that are asked for during a run. */
#include "../support/harness.h"
#include "restitution/restitution.h"
#include <signal.h>

/* A column of unit masses on the floor, which is wall 4. */
static PetscErrorCode CreateColumn(MPI_Comm comm, const char *options, ReLCP *lcp)
{
  ReLCPBody column[3];
  char      all[512];

  PetscFunctionBeginUser;
  for (int k = 0; k < 3; k++) column[k] = Sphere(k, 0, 0, k + 0.5), column[k].mass = 1;
  snprintf(all, sizeof(all), "-relcp_gravity 0,0,-1 -relcp_box 0,0,0,0,0,9 -relcp_boundary none,none,wall %s", options);
  PetscCall(CreateScene(comm, all, 3, column, lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* On every rank: the lines that contain the text, or -1 if there is no such file. */
static int CountLines(MPI_Comm comm, const char *path, const char *text)
{
  char line[4096];
  int  count = -1;

  MPI_Barrier(comm);
  FILE *file = fopen(path, "r");

  if (file) {
    for (count = 0; fgets(line, sizeof(line), file);) count += strstr(line, text) != NULL;
    fclose(file);
  }
  MPI_Barrier(comm);
  return count;
}

static PetscErrorCode TestSolvesAgainAfterReset(MPI_Comm comm)
{
  const ReLCPStatistics *statistics;
  ReLCPConvergedReason   reason;
  double                 force[3];
  ReLCP                  lcp;
  Tao                    tao;

  PetscFunctionBeginUser;
  PetscCall(CreateColumn(comm, "-relcp_stats reset.csv", &lcp));
  PetscCall(Run(lcp, 2, 0.1));
  ExpectRefusal(ReLCPSetMatType(lcp, RELCP_MAT_AIJ), "after the first solve");
  for (int k = 0; k < 2; k++) PetscCall(ReLCPReset(lcp));
  PetscCall(ReLCPGetTao(lcp, &tao));
  PetscCall(ReLCPGetConvergedReason(lcp, &reason));
  Expect(!tao && reason == RELCP_CONVERGED_ITERATING);
  PetscCall(ReLCPSetMatType(lcp, RELCP_MAT_AIJ));
  PetscCall(ReLCPSetWallForcesFile(lcp, "reset_walls.csv"));
  PetscCall(Run(lcp, 3, 0.1));
  PetscCall(ReLCPGetStatistics(lcp, &statistics));
  Expect(statistics->step == 5);
  PetscCall(ReLCPGetWallForce(lcp, 4, force, NULL));
  ExpectNear(force[2], -3, 1e-3); /* the tolerance over dt, for each body */
  PetscCall(ReLCPDestroy(&lcp));
  Expect(CountLines(comm, "reset.csv", ",") == 1 + 5);
  Expect(CountLines(comm, "reset_walls.csv", ",") == 1 + 2 * 3);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestReasonsHaveTheirNames(PETSC_UNUSED MPI_Comm comm)
{
#define ExpectName(reason) Expect(!strcmp(ReLCPConvergedReasons[RELCP_##reason], #reason))
  PetscFunctionBeginUser;
  ExpectName(CONVERGED_ONE_SOLVE);
  ExpectName(CONVERGED_TOLERANCE);
  ExpectName(CONVERGED_ITERATING);
  ExpectName(DIVERGED_MAX_IT);
  ExpectName(DIVERGED_QP);
  ExpectName(DIVERGED_JAMMED);
  ExpectName(DIVERGED_NOT_FINITE);
  ExpectName(DIVERGED_TOO_FAST);
  ExpectName(DIVERGED_IMPACT);
  ExpectName(DIVERGED_INTERRUPTED);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Count(void *context)
{
  ++*(int *)context;
  return PETSC_SUCCESS;
}

static PetscErrorCode Watch(PETSC_UNUSED ReLCP lcp, PETSC_UNUSED const ReLCPStatistics *statistics,
                            PETSC_UNUSED void *context)
{
  return PETSC_SUCCESS;
}

static PetscErrorCode Grow(PETSC_UNUSED ReLCP lcp, PETSC_UNUSED PetscReal time, PETSC_UNUSED DM swarm,
                           PETSC_UNUSED PetscReal rates[], PETSC_UNUSED void *context)
{
  return PETSC_SUCCESS;
}

static PetscErrorCode Push(PETSC_UNUSED ReLCP lcp, PETSC_UNUSED PetscReal time, PETSC_UNUSED DM swarm,
                           PETSC_UNUSED Vec force, PETSC_UNUSED void *context)
{
  return PETSC_SUCCESS;
}

static PetscErrorCode Resist(PETSC_UNUSED ReLCP lcp, PETSC_UNUSED PetscReal time, PETSC_UNUSED DM swarm,
                             PETSC_UNUSED Mat *matrix, PETSC_UNUSED void *context)
{
  return PETSC_SUCCESS;
}

static PetscErrorCode TestContextsAreDestroyedOnce(MPI_Comm comm)
{
  int                    shared = 0, replacement = 0, unused = 0, taken_back = 0;
  ReLCPContextDestroyFn *destroy;
  ReLCP                  lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateColumn(comm, "", &lcp));
  PetscCall(ReLCPSetContextDestroy(lcp, &shared, Count));
  PetscCall(ReLCPSetContextDestroy(lcp, &unused, Count));
  PetscCall(ReLCPMonitorSet(lcp, Watch, &shared));
  PetscCall(ReLCPSetGrowthFunction(lcp, Grow, &shared));
  PetscCall(ReLCPAddForce(lcp, Push, &taken_back));
  PetscCall(ReLCPSetContextDestroy(lcp, &taken_back, Count));
  PetscCall(ReLCPSetContextDestroy(lcp, &taken_back, NULL));
  PetscCall(Run(lcp, 1, 0.1));
  PetscCall(ReLCPMonitorCancel(lcp));
  PetscCall(ReLCPGetContextDestroy(lcp, &shared, &destroy));
  Expect(shared == 0 && destroy == Count);
  PetscCall(ReLCPSetGrowthFunction(lcp, Grow, &replacement));
  PetscCall(ReLCPGetContextDestroy(lcp, &shared, &destroy));
  Expect(shared == 1 && !destroy);
  for (int k = 0; k < 2; k++) PetscCall(ReLCPSetContextDestroy(lcp, &replacement, Count));
  PetscCall(ReLCPSetGrowthFunction(lcp, Grow, &replacement));
  PetscCall(ReLCPReset(lcp));
  Expect(replacement == 0 && unused == 0);
  PetscCall(ReLCPDestroy(&lcp));
  Expect(shared == 1 && replacement == 1 && unused == 1 && taken_back == 0);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestFunctionsComeBack(MPI_Comm comm)
{
  int             contexts[4];
  void           *context;
  ReLCPMonitorFn *monitor;
  ReLCPGrowthFn  *growth;
  ReLCPForceFn   *force;
  ReLCPMatrixFn  *matrix;
  ReLCP           lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateScene(comm, "", 0, NULL, &lcp));
  for (int k = 0; k < 2; k++) PetscCall(ReLCPAddForce(lcp, Push, &contexts[k]));
  for (int k = 0; k < 3; k++) {
    PetscCall(ReLCPGetForceFunction(lcp, k, &force, &context));
    Expect(k < 2 ? force == Push && context == &contexts[k] : !force && !context);
  }
  PetscCall(ReLCPMonitorSet(lcp, Watch, &contexts[0]));
  PetscCall(ReLCPMonitorGet(lcp, 0, &monitor, &context));
  Expect(monitor == Watch && context == &contexts[0]);
  PetscCall(ReLCPSetGrowthFunction(lcp, Grow, &contexts[2]));
  PetscCall(ReLCPGetGrowthFunction(lcp, &growth, &context));
  Expect(growth == Grow && context == &contexts[2]);
  PetscCall(ReLCPSetResistanceFunction(lcp, Resist, &contexts[3]));
  PetscCall(ReLCPGetResistanceFunction(lcp, &matrix, &context));
  Expect(matrix == Resist && context == &contexts[3]);
  PetscCall(ReLCPGetMobilityFunction(lcp, &matrix, &context));
  Expect(!matrix && !context);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void Ball(PETSC_UNUSED const double parameters[2], const double direction[3], double point[3],
                 PETSC_UNUSED void *context)
{
  Copy(direction, point);
}

static int shape_destructions;

/* It runs after PetscFinalize(), and the runner counts a program that fails then as a failed test. */
static void ExpectOneShapeDestruction(void)
{
  if (shape_destructions == 1) return;
  fprintf(stderr, "The shapes' context was destroyed %d times\n", shape_destructions);
  _Exit(EXIT_FAILURE);
}

static PetscErrorCode TestSharedShapeContextIsDestroyedOnce(PETSC_UNUSED MPI_Comm comm)
{
  ReLCPContextDestroyFn *destroy;
  ReLCPShape             shape;

  PetscFunctionBeginUser;
  for (int k = 0; k < 2; k++) {
    PetscCall(ReLCPShapeRegister(k ? "ball" : "globe", Ball, &shape_destructions, &shape));
    PetscCall(ReLCPShapeSetContextDestroy(shape, Count));
  }
  PetscCall(ReLCPShapeGetContextDestroy(shape, &destroy));
  Expect(destroy == Count && shape_destructions == 0);
  ExpectRefusal(ReLCPShapeSetContextDestroy(RELCP_SPHERE, Count), "not a shape from");
  Expect(!atexit(ExpectOneShapeDestruction));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetOmega(PETSC_UNUSED ReLCP lcp, Tao tao, void *context)
{
  return ReLCPTaoPGSSetOmega(tao, *(double *)context);
}

static PetscErrorCode ExpectOmegaInNextStep(ReLCP lcp, double expected)
{
  static double weight = 1; /* a new one in each step, so that the warm start is never the solution */
  double        omega;
  Tao           tao;

  PetscFunctionBeginUser;
  PetscCall(ReLCPSetGravity(lcp, (double[3]){0, 0, -(weight += 0.1)}));
  PetscCall(Run(lcp, 1, 0.1));
  PetscCall(ReLCPGetTao(lcp, &tao));
  PetscCall(ReLCPTaoPGSGetOmega(tao, &omega));
  ExpectNear(omega, expected, 0);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The Tao for three bodies is cached while there are two, and must not come back with the old settings. */
static PetscErrorCode TestEveryInnerTaoIsConfigured(MPI_Comm comm)
{
  double          omegas[2] = {1.25, 0.75};
  const ReLCPBody top = Sphere(2, 0, 0, 2.5);
  ReLCPTaoFn     *configure;
  ReLCP           lcp;
  Tao             tao;
  int             rank;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCall(CreateColumn(comm, "-relcp_tao_type pgs", &lcp));
  PetscCall(ReLCPGetTao(lcp, &tao));
  Expect(!tao);
  PetscCall(ExpectOmegaInNextStep(lcp, 1));
  PetscCall(ReLCPSetTaoConfigure(lcp, SetOmega, &omegas[0]));
  PetscCall(ReLCPGetTaoConfigure(lcp, &configure, NULL));
  Expect(configure == SetOmega);
  PetscCall(ExpectOmegaInNextStep(lcp, omegas[0]));
  PetscCall(ReLCPRemoveBodies(lcp, rank == 0, &top.id));
  PetscCall(ExpectOmegaInNextStep(lcp, omegas[0]));
  PetscCall(ReLCPSetTaoConfigure(lcp, SetOmega, &omegas[1]));
  PetscCall(ReLCPAddBodies(lcp, rank == 0, &top));
  PetscCall(ExpectOmegaInNextStep(lcp, omegas[1]));
  PetscCall(ReLCPSetTaoConfigure(lcp, NULL, NULL));
  PetscCall(ExpectOmegaInNextStep(lcp, 1));
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestFrictionTaoOfImpactsTakesItsOptions(MPI_Comm comm)
{
  ReLCPBody   ball = Sphere(0, 0, 0, 0.52);
  const char *prefix;
  double      omega;
  ReLCP       lcp;

  PetscFunctionBeginUser;
  ball.velocity[0] = 1, ball.velocity[2] = -1;
  PetscCall(CreateScene(comm,
                        "-relcp_dynamics inertial -relcp_restitution 1 -relcp_friction 0.5 -relcp_box 0,0,0,0,0,9 "
                        "-relcp_boundary none,none,wall -relcp_impact_friction_tao_pgs_omega 0.625",
                        1, &ball, &lcp));
  PetscCall(Run(lcp, 1, 0.1));
  PetscCall(ReLCPTaoPGSGetOmega(lcp->restitution->qp.tao, &omega));
  PetscCall(TaoGetOptionsPrefix(lcp->restitution->qp.tao, &prefix));
  Expect(omega == 0.625 && !strcmp(prefix, "relcp_impact_friction_"));
  PetscCall(ReLCPGetBody(lcp, 0, &ball));
  ExpectNear(ball.velocity[0], 5.0 / 7, 1e-3); /* a solid sphere that ends up rolling */
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestViews(MPI_Comm comm)
{
  ReLCPImpact impact;
  PetscViewer binary;
  ReLCP       lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateColumn(comm, "-show :solver.txt -show_impact :impact.txt", &lcp));
  PetscCall(ReLCPGetImpact(lcp, &impact));
  PetscCall(ReLCPViewFromOptions(lcp, NULL, "-absent"));
  Expect(CountLines(comm, "solver.txt", "") == -1);
  PetscCall(ReLCPViewFromOptions(lcp, NULL, "-show"));
  PetscCall(ReLCPImpactViewFromOptions(impact, NULL, "-show_impact"));
  Expect(CountLines(comm, "solver.txt", "type: recursive") == 1);
  Expect(CountLines(comm, "impact.txt", "impact type reflections") == 1);
  PetscCall(PetscViewerBinaryOpen(comm, "view.bin", FILE_MODE_WRITE, &binary));
  PetscCall(ReLCPView(lcp, binary));
  PetscCall(ReLCPImpactView(impact, binary));
  PetscCall(PetscViewerDestroy(&binary));
  Expect(CountLines(comm, "view.bin", "") <= 0); /* PETSc may create the file only at the first write */
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestLateOutputsStartOrAreRefused(MPI_Comm comm)
{
  const char *path;
  ReLCP       lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateColumn(comm, "", &lcp));
  PetscCall(ReLCPSetStatisticsFile(lcp, "early.csv"));
  PetscCall(Run(lcp, 1, 0.1));
  ExpectRefusal(ReLCPSetStatisticsFile(lcp, "late.csv"), "cannot change after ReLCPSetUp()");
  ExpectRefusal(ReLCPSetWallForcesFile(lcp, "late.csv"), "cannot change after ReLCPSetUp()");
  ExpectRefusal(ReLCPSetTrajectoryFile(lcp, "late.xyz"), "cannot change after ReLCPSetUp()");
  ExpectRefusal(ReLCPSetTrajectoryContacts(lcp, PETSC_TRUE), "cannot change after ReLCPSetUp()");
  PetscCall(ReLCPSaveBodies(lcp, "kept.csv"));
  ExpectRefusal(ReLCPSetFinalFile(lcp, "kept.csv"), "the file exists");
  ExpectRefusal(ReLCPSetFinalFile(lcp, "no_folder/late.csv"), "cannot write");
  PetscCall(ReLCPSetOverwrite(lcp, PETSC_TRUE));
  ExpectRefusal(ReLCPSetFinalFile(lcp, "./early.csv"), "another output");
  PetscCall(ReLCPGetFinalFile(lcp, &path));
  Expect(!path);
  PetscCall(ReLCPFinish(lcp));
  PetscCall(ReLCPSetFinalFile(lcp, "late.csv"));
  PetscCall(ReLCPDestroy(&lcp));
  Expect(CountLines(comm, "late.csv", "sphere") == 3 && CountLines(comm, "early.csv", ",") == 2);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestLateCheckpointCatchesSignals(MPI_Comm comm)
{
  const ReLCPStatistics *statistics;
  PetscBool              interrupted;
  ReLCP                  lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateColumn(comm, "", &lcp));
  PetscCall(Run(lcp, 1, 0.1));
  PetscCall(ReLCPSetCheckpointFile(lcp, "late.h5", 100));
  PetscCall(Run(lcp, 1, 0.1));
  Expect(CountLines(comm, "late.h5", "") > 0);
  Expect(!raise(SIGUSR1));
  PetscCall(Run(lcp, 1, 0.1));
  PetscCall(ReLCPGetInterrupted(lcp, &interrupted));
  Expect(interrupted);
  PetscCall(ReLCPDestroy(&lcp));

  PetscCall(CreateScene(comm, "-relcp_restart late.h5", 0, NULL, &lcp));
  PetscCall(ReLCPSetUp(lcp));
  PetscCall(ReLCPGetStatistics(lcp, &statistics));
  Expect(statistics->step == 3);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(TestSolvesAgainAfterReset),
                      TEST(TestReasonsHaveTheirNames),
                      TEST(TestContextsAreDestroyedOnce),
                      TEST(TestFunctionsComeBack),
                      TEST(TestSharedShapeContextIsDestroyedOnce),
                      TEST(TestEveryInnerTaoIsConfigured),
                      TEST(TestFrictionTaoOfImpactsTakesItsOptions),
                      TEST(TestViews),
                      TEST(TestLateOutputsStartOrAreRefused),
                      TEST(TestLateCheckpointCatchesSignals),
                      {0}};
