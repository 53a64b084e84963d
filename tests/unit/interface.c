/* The class as an application meets it: life cycle, its own swarm, retries, and the TS. */
#include "../support/harness.h"

static PetscErrorCode SolveByIgnoringContacts(ReLCP lcp)
{
  PetscFunctionBeginUser;
  PetscCall(VecCopy(lcp->problem.free_motion, lcp->problem.motion));
  PetscCall(ReLCPAppendFirstRows(lcp));
  lcp->progress.solves = 1;
  PetscCall(ReLCPInspect(lcp, false, &(bool){false}));
  lcp->reason = RELCP_CONVERGED_ONE_SOLVE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateGhostly(ReLCP lcp)
{
  lcp->ops->solve = SolveByIgnoringContacts;
  return PETSC_SUCCESS;
}

static PetscErrorCode PrefixesAndRegisteredTypesKeepSolversApart(MPI_Comm comm)
{
  ReLCPBody spheres[2] = {Sphere(0, 0, 0, 0), Sphere(1, 1, 0, 0)}, moved;

  PetscFunctionBeginUser;
  spheres[0].force[0] = 2;
  PetscCall(ReLCPRegister("ghostly", CreateGhostly));
  for (int k = 0; k < 2; k++) {
    ReLCP       lcp;
    ReLCPType   type;
    double      tol;
    const char *prefix;

    PetscCall(CreateScene(comm, "-ab_relcp_type ghostly -ab_relcp_tol 0.125 -a_relcp_drag 2", 2, spheres, &lcp));
    PetscCall(ReLCPSetOptionsPrefix(lcp, "a"));
    PetscCall(ReLCPAppendOptionsPrefix(lcp, k ? "b_" : "_"));
    PetscCall(ReLCPSetFromOptions(lcp));
    PetscCall(Run(lcp, 1, 0.1));
    PetscCall(ReLCPGetOptionsPrefix(lcp, &prefix));
    PetscCall(ReLCPGetType(lcp, &type));
    PetscCall(ReLCPGetOverlapTolerance(lcp, &tol));
    PetscCall(ReLCPGetBody(lcp, 0, &moved));
    Expect(!strcmp(prefix, k ? "ab_" : "a_") && !strcmp(type, k ? "ghostly" : RELCPRECURSIVE));
    ExpectNear(tol, k ? 0.125 : 1e-5, 0);
    ExpectNear(moved.position[0], k ? 0.2 : 0.05, 1e-12);
    PetscCall(ReLCPDestroy(&lcp));
    Expect(!lcp);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode BadArgumentsAreRefused(MPI_Comm comm)
{
  const ReLCPBody bad[][2] = {{Sphere(4, 0, 0, 0), Sphere(4, 2, 0, 0)},
                              {Sphere(1, 0, 0, 0), {.id = 2, .shape = RELCP_ELLIPSOID, .size = {1, 1, 0}}},
                              {Sphere(1, 0, 0, 0), Sphere(3, NAN, 0, 0)}};
  const char     *why[] = {"Two bodies have the id 4", "Body 2: c: 0 is not positive", "Body 3: its pose"};
  ReLCP           lcp;

  PetscFunctionBeginUser;
  for (int k = 0; k < 3; k++) {
    PetscCall(CreateScene(comm, "", 2, bad[k], &lcp));
    ExpectRefusal(ReLCPSetUp(lcp), why[k]);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscCall(CreateScene(comm, "", 1, bad[0], &lcp));
  ExpectRefusal(ReLCPSetType(lcp, "double"), "'double' is not a ReLCP type");
  ExpectRefusal(ReLCPSetOverlapTolerance(lcp, -1), "-relcp_tol: -1 is not positive");
  ExpectRefusal(ReLCPSetDrag(lcp, 0), "-relcp_drag: 0 is not positive");
  ExpectRefusal(ReLCPStep(lcp, 0), "must be positive and finite, not 0");
  ExpectRefusal(ReLCPGetForces(lcp, &(Vec){NULL}), "needs a step");
  ExpectRefusal(ReLCPGetBody(lcp, 5, &(ReLCPBody){0}), "No body has the id 5");
  PetscCall(ReLCPSetUp(lcp));
  ExpectRefusal(ReLCPSetPlanar(lcp, PETSC_TRUE), "cannot change after ReLCPSetUp()");
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Writes, or checks, a field that depends on the id alone. */
static PetscErrorCode VisitTags(DM swarm, bool writing)
{
  PetscInt64 *ids;
  PetscInt    count, *tags;

  PetscFunctionBeginUser;
  PetscCall(DMSwarmGetLocalSize(swarm, &count));
  PetscCall(DMSwarmGetField(swarm, RELCP_FIELD_ID, NULL, NULL, (void **)&ids));
  PetscCall(DMSwarmGetField(swarm, "tags", NULL, NULL, (void **)&tags));
  for (PetscInt k = 0; k < 2 * count; k++) {
    if (writing) tags[k] = (PetscInt)ids[k / 2] * 2 + k % 2;
    Expect(tags[k] == ids[k / 2] * 2 + k % 2);
  }
  PetscCall(DMSwarmRestoreField(swarm, "tags", NULL, NULL, (void **)&tags));
  PetscCall(DMSwarmRestoreField(swarm, RELCP_FIELD_ID, NULL, NULL, (void **)&ids));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ApplicationFieldsFollowTheirBodies(MPI_Comm comm)
{
  ReLCPBody bodies[80];
  ReLCP     lcp;
  DM        swarm;
  int       rank;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCall(DMCreate(comm, &swarm));
  PetscCall(DMSetType(swarm, DMSWARM));
  PetscCall(DMSetDimension(swarm, 3));
  PetscCall(DMSwarmInitializeFieldRegister(swarm));
  PetscCall(DMSwarmRegisterPetscDatatypeField(swarm, "tags", 2, PETSC_INT));
  PetscCall(ReLCPSwarmRegisterFields(swarm));
  PetscCall(DMSwarmFinalizeFieldRegister(swarm));
  PetscCall(CreateScene(comm, "-relcp_radial_force -3 -relcp_tol 1e-3", 0, NULL, &lcp));
  PetscCall(ReLCPSetSwarm(lcp, swarm));
  DrawBodies(&(Stream){1, 0}, 80, 30, bodies);
  PetscCall(ReLCPAddBodies(lcp, rank ? 0 : 80, bodies));
  PetscCall(VisitTags(swarm, true));
  PetscCall(Run(lcp, 20, 0.5));
  PetscCall(VisitTags(swarm, false));
  Expect(lcp->statistics.bodies == 80);
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(DMDestroy(&swarm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Removes body `id`, or moves it to the given x. */
static PetscErrorCode Meddle(ReLCP lcp, PetscInt64 id, bool removing, double x)
{
  Fields fields;
  DM     swarm;
  int    found = -1;

  PetscFunctionBeginUser;
  PetscCall(ReLCPGetSwarm(lcp, &swarm));
  PetscCall(FieldsGet(swarm, &fields));
  for (int i = 0; i < fields.count; i++)
    if (fields.id[i] == id) fields.x[found = i][0] = x;
  PetscCall(FieldsRestore(swarm, &fields));
  if (removing && found >= 0) PetscCall(DMSwarmRemovePointAtIndex(swarm, found));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode BodiesMayBeMovedAddedAndRemovedBetweenSteps(MPI_Comm comm)
{
  ReLCPBody spheres[2] = {Sphere(0, 0, 0, 0), Sphere(1, 50, 0, 0)}, added = Sphere(2, -0.65, 0, 0);
  ReLCP     lcp;
  int       rank;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCall(CreateScene(comm, "", 2, spheres, &lcp));
  PetscCall(Run(lcp, 1, 0.1));
  PetscCall(Meddle(lcp, 1, false, 0.5));
  PetscCall(Run(lcp, 1, 0.1));
  PetscCall(ReLCPGetBody(lcp, 0, &spheres[0]));
  ExpectNear(spheres[0].position[0], -0.25, 1e-5);
  PetscCall(Meddle(lcp, 1, true, 0));
  PetscCall(ReLCPAddBodies(lcp, rank == 0, &added));
  PetscCall(Run(lcp, 1, 0.1));
  PetscCall(ReLCPGetBody(lcp, 0, &spheres[0]));
  ExpectNear(spheres[0].position[0], 0.05, 1e-5);
  Expect(lcp->statistics.bodies == 2);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Is violated by any step longer than its limit, and appends nothing. */
static PetscErrorCode Impatient(PETSC_UNUSED ReLCPSource source, const ReLCPTrial *trial, PetscReal *violation,
                                void *limit)
{
  *violation = trial->dt > *(double *)limit ? 1 : 0;
  return PETSC_SUCCESS;
}

static PetscErrorCode CountCalls(PETSC_UNUSED ReLCP lcp, const ReLCPStatistics *statistics, void *calls)
{
  PetscFunctionBeginUser;
  Expect(++*(int *)calls == statistics->step);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FailedStepIsHalvedABoundedNumberOfTimes(MPI_Comm comm)
{
  ReLCPBody              sphere = Sphere(0, 0, 0, 0);
  double                 limit = 0.2;
  const ReLCPStatistics *statistics;
  ReLCPConvergedReason   reason;
  ReLCP                  lcp;
  int                    calls = 0;

  PetscFunctionBeginUser;
  sphere.force[0] = 1;
  PetscCall(CreateScene(comm, "", 1, &sphere, &lcp));
  PetscCall(ReLCPSetLimits(lcp, 50, 4));
  PetscCall(ReLCPAddSource(lcp, Impatient, &limit, NULL));
  PetscCall(ReLCPMonitorSet(lcp, CountCalls, &calls));
  PetscCall(ReLCPGetStatistics(lcp, &statistics));
  PetscCall(ReLCPStep(lcp, 1));
  Expect(statistics->retries == 3 && statistics->step == 1 && statistics->time == 1 && statistics->recursions == 3 + 8);
  limit = 0.01;
  ExpectRefusal(ReLCPStep(lcp, 1), "Step 2 failed at time 1, even at 1/16 of its size. DIVERGED_MAX_IT");
  PetscCall(ReLCPGetConvergedReason(lcp, &reason));
  PetscCall(ReLCPGetBody(lcp, 0, &sphere));
  Expect(reason == RELCP_DIVERGED_MAX_IT && calls == 1 && sphere.position[0] == 1);
  PetscCall(ReLCPMonitorCancel(lcp));
  PetscCall(ReLCPStep(lcp, 0.01));
  Expect(calls == 1 && statistics->step == 2);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode NotANumber(PETSC_UNUSED ReLCP lcp, PETSC_UNUSED PetscReal time, PETSC_UNUSED DM swarm, Vec force,
                                 PETSC_UNUSED void *context)
{
  double  *values;
  PetscInt size;

  PetscFunctionBeginUser;
  PetscCall(VecGetLocalSize(force, &size));
  PetscCall(VecGetArray(force, &values));
  if (size) values[1] = NAN;
  PetscCall(VecRestoreArray(force, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ForceThatIsNotFiniteNamesItsBody(MPI_Comm comm)
{
  const ReLCPBody sphere = Sphere(77, 0, 0, 0);
  ReLCP           lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateScene(comm, "", 1, &sphere, &lcp));
  PetscCall(ReLCPAddForce(lcp, NotANumber, NULL));
  ExpectRefusal(ReLCPStep(lcp, 1), "DIVERGED_NOT_FINITE: body 77");
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunEndsExactlyAtItsEndTime(MPI_Comm comm)
{
  static const struct {
    double   end;
    PetscInt steps;
  } runs[] = {{1, 10}, {1.05, 11}, {1 + 5e-8, 10}, {1 + 5e-7, 11}, {0.03, 1}, {0, 0}};

  PetscFunctionBeginUser;
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(runs); k++) {
    ReLCPBody sphere = Sphere(0, 0, 0, 0);
    double    time;
    PetscInt  steps;
    ReLCP     lcp;
    TS        ts;

    sphere.force[0] = 1;
    PetscCall(CreateScene(comm, "", 1, &sphere, &lcp));
    PetscCall(TSCreate(comm, &ts));
    PetscCall(TSSetType(ts, TSRELCP));
    PetscCall(TSReLCPSetReLCP(ts, lcp));
    PetscCall(TSSetTimeStep(ts, 0.1));
    PetscCall(TSSetMaxTime(ts, runs[k].end));
    PetscCall(TSSolve(ts, NULL));
    PetscCall(TSGetSolveTime(ts, &time));
    PetscCall(TSGetStepNumber(ts, &steps));
    PetscCall(ReLCPGetBody(lcp, 0, &sphere));
    Expect(time == runs[k].end && steps == runs[k].steps);
    ExpectNear(sphere.position[0], runs[k].end, 1e-14);
    PetscCall(TSDestroy(&ts));
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Each half of the ranks steps two solvers in turn, for a different time. A pushed pair shares the force. */
static PetscErrorCode SolversOnSubcommunicatorsKeepApart(MPI_Comm world)
{
  static const char *const prefixes[] = {"thin_", "thick_"};
  ReLCPBody                spheres[2] = {Sphere(0, 0, 0, 0), Sphere(1, 1, 0, 0)}, pushed;
  PetscOptions             database;
  MPI_Comm                 half;
  ReLCP                    solvers[2];
  int                      rank;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(world, &rank));
  PetscCallMPI(MPI_Comm_split(world, rank % 2, rank, &half));
  PetscCall(PetscOptionsCreate(&database));
  PetscCall(
      PetscOptionsInsertString(database, "-thin_relcp_drag 2 -thick_relcp_mobility rpy -thick_relcp_tao_type blmvm"));
  spheres[0].force[0] = 2;
  for (int s = 0; s < 2; s++) {
    PetscCall(ReLCPCreate(half, &solvers[s]));
    PetscCall(PetscObjectSetOptions((PetscObject)solvers[s], database));
    PetscCall(ReLCPSetOptionsPrefix(solvers[s], prefixes[s]));
    PetscCall(ReLCPSetFromOptions(solvers[s]));
    PetscCall(ReLCPAddBodies(solvers[s], rank < 2 ? 2 : 0, spheres));
  }
  for (int step = 0; step < 2 * (5 + rank % 2); step++) PetscCall(ReLCPStep(solvers[step % 2], 0.1));
  for (int s = 0; s < 2; s++) {
    PetscCall(ReLCPGetBody(solvers[s], 1, &pushed));
    ExpectNear(pushed.position[0], 1 + 0.1 * (5 + rank % 2) * (s ? 1.625 / (3 * RELCP_PI) : 0.5), 1e-5);
    PetscCall(ReLCPDestroy(&solvers[s]));
  }
  PetscCall(PetscOptionsDestroy(&database));
  PetscCallMPI(MPI_Comm_free(&half));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(PrefixesAndRegisteredTypesKeepSolversApart),
                      TEST(SolversOnSubcommunicatorsKeepApart),
                      TEST(BadArgumentsAreRefused),
                      TEST(ApplicationFieldsFollowTheirBodies),
                      TEST(BodiesMayBeMovedAddedAndRemovedBetweenSteps),
                      TEST(FailedStepIsHalvedABoundedNumberOfTimes),
                      TEST(ForceThatIsNotFiniteNamesItsBody),
                      TEST(RunEndsExactlyAtItsEndTime),
                      {0}};
