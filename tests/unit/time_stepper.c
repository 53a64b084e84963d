/* The TS type keeps the contracts of PETSc's own types, or refuses. */
#include "../support/harness.h"
#include "component/component.h"

#if PETSC_VERSION_GE(3, 23, 0)
#define TSGetTimeSpanSolutions(ts, count, solutions) TSGetEvaluationSolutions(ts, count, NULL, solutions)
#endif

#define HEAP                                                                                                           \
  "-relcp_generate random -relcp_generate_count 16 -relcp_box 0,3.1,0,3.1,0,3.1 -relcp_boundary wall,wall,wall "       \
  "-relcp_shrink_rate 0.1 -relcp_friction 0.2 -relcp_dynamics inertial -relcp_gravity 1,0,-10 "                        \
  "-relcp_restitution 0.3 -relcp_tol 1e-4 -relcp_overwrite "
#define CELLS                                                                                                          \
  "-relcp_planar -relcp_growth_rate 4 -relcp_division_length 2.4 -relcp_division_noise 0.1 -relcp_kt 0.01 "            \
  "-relcp_inflow_rate 50 -relcp_inflow_region -9,9,6,7,0,0 -relcp_inflow_size 0.2 -relcp_overwrite "

enum { BLOCK = 14, MOST = 128 };

/* What the application's functions have seen. They share it, since the hooks take no context. */
static struct {
  char   log[8192];
  ReLCP  lcp;
  double event_time, times[MOST], sizes[MOST];
  int    events, accepted, calls;
} seen;

static PetscErrorCode Log(const char *what, double time)
{
  const size_t used = strlen(seen.log);

  snprintf(seen.log + used, sizeof(seen.log) - used, "%s %.6f\n", what, time);
  return PETSC_SUCCESS;
}

static PetscErrorCode NoteStep(PETSC_UNUSED ReLCP lcp, const ReLCPStatistics *statistics, PETSC_UNUSED void *context)
{
  if (seen.accepted < MOST) seen.times[seen.accepted] = statistics->time, seen.sizes[seen.accepted] = statistics->dt;
  seen.accepted++;
  return PETSC_SUCCESS;
}

/* The options are those of both the TS and its solver. With no bodies given, the options must bring them. */
static PetscErrorCode CreateStepper(MPI_Comm comm, const char *options, int count, const ReLCPBody bodies[], TS *ts)
{
  ReLCP lcp;

  PetscFunctionBeginUser;
  memset(&seen, 0, sizeof(seen));
  PetscCall(CreateScene(comm, options, count, bodies, &lcp));
  PetscCall(ReLCPMonitorSet(lcp, NoteStep, NULL));
  PetscCall(TSCreate(comm, ts));
  PetscCall(PetscObjectSetOptions((PetscObject)*ts, ((PetscObject)lcp)->options));
  PetscCall(TSSetType(*ts, TSRELCP));
  PetscCall(TSReLCPSetReLCP(*ts, seen.lcp = lcp));
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(TSSetFromOptions(*ts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* One sphere that moves at a speed of 1 along x. */
static PetscErrorCode CreateMover(MPI_Comm comm, const char *more, TS *ts)
{
  ReLCPBody sphere = Sphere(7, 0, 0, 0);
  char      options[512];

  sphere.velocity[0] = 1;
  snprintf(options, sizeof(options), "-relcp_dynamics inertial -relcp_overwrite %s", more);
  return CreateStepper(comm, options, 1, &sphere, ts);
}

static PetscErrorCode ExpectEnd(TS ts, double time, TSConvergedReason reason)
{
  TSConvergedReason found;
  double            now;

  PetscFunctionBeginUser;
  PetscCall(TSGetTime(ts, &now));
  PetscCall(TSGetConvergedReason(ts, &found));
  ExpectNear(now, time, 1e-6); /* the events' default tolerance */
  Expect(found == reason && seen.lcp->statistics.time == now);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode LogHook(TS ts, const char *what)
{
  double time;

  PetscFunctionBeginUser;
  PetscCall(TSGetTime(ts, &time));
  PetscCall(Log(what, time));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PreStep(TS ts)
{
  return LogHook(ts, "pre-step");
}

static PetscErrorCode PreStage(TS ts, PETSC_UNUSED PetscReal time)
{
  return LogHook(ts, "pre-stage");
}

static PetscErrorCode PostStage(TS ts, PETSC_UNUSED PetscReal time, PETSC_UNUSED PetscInt stage, PETSC_UNUSED Vec *y)
{
  return LogHook(ts, "post-stage");
}

static PetscErrorCode PostEvaluate(TS ts)
{
  return LogHook(ts, "post-evaluate");
}

static PetscErrorCode PostStep(TS ts)
{
  return LogHook(ts, "post-step");
}

static PetscErrorCode Monitor(PETSC_UNUSED TS ts, PetscInt step, PetscReal time, PETSC_UNUSED Vec u,
                              PETSC_UNUSED void *context)
{
  return Log("monitor", 100 * step + time);
}

/* It is curved, so that its root takes several steps to find. */
static PetscErrorCode Clock(PETSC_UNUSED TS ts, PetscReal time, PETSC_UNUSED Vec u, PetscScalar values[],
                            PETSC_UNUSED void *context)
{
  values[0] = time * time - seen.event_time * seen.event_time;
  return Log("indicator", time);
}

static PetscErrorCode SetClock(TS ts, double time, PetscBool terminate)
{
  seen.event_time = time;
  return TSSetEventHandler(ts, 1, (PetscInt[]){0}, &terminate, Clock, NULL, NULL);
}

static PetscErrorCode UnitSpeed(PETSC_UNUSED TS ts, PETSC_UNUSED PetscReal time, PETSC_UNUSED Vec u, Vec f,
                                PETSC_UNUSED void *context)
{
  return VecSet(f, 1);
}

/* The reference is PETSc's Runge-Kutta type with one stage. */
static PetscErrorCode HooksComeAsInPetscsOwnTypes(MPI_Comm comm)
{
  enum { PLAIN, TERMINAL_EVENT, EVENT, SPAN, CASES };
  char expected[sizeof(seen.log)];
  TS   ts;
  Vec  u;

  PetscFunctionBeginUser;
  for (int k = 0; k < 2 * CASES; k++) {
    const int which = k / 2;

    PetscCall(CreateMover(comm, "-ts_dt 0.125 -ts_max_time 1 -ts_adapt_type none", &ts));
    if (k % 2 == 0) {
      PetscCall(TSSetType(ts, TSRK));
      PetscCall(TSRKSetType(ts, TSRK1FE));
      PetscCall(VecCreateMPI(comm, 1, PETSC_DETERMINE, &u));
      PetscCall(TSSetSolution(ts, u));
      PetscCall(VecDestroy(&u));
      PetscCall(TSSetRHSFunction(ts, NULL, UnitSpeed, NULL));
    }
    if (which == TERMINAL_EVENT || which == EVENT)
      PetscCall(SetClock(ts, 0.3, which == EVENT ? PETSC_FALSE : PETSC_TRUE));
    if (which == SPAN) PetscCall(TSSetTimeSpan(ts, 3, (PetscReal[]){0, 0.4375, 1}));
    PetscCall(TSSetPreStep(ts, PreStep));
    PetscCall(TSSetPreStage(ts, PreStage));
    PetscCall(TSSetPostStage(ts, PostStage));
    PetscCall(TSSetPostEvaluate(ts, PostEvaluate));
    PetscCall(TSSetPostStep(ts, PostStep));
    PetscCall(TSMonitorSet(ts, Monitor, NULL, NULL));
    PetscCall(TSSolve(ts, NULL));
    if (k % 2 == 0) memcpy(expected, seen.log, sizeof(expected));
    PetscCheck(!strcmp(expected, seen.log), comm, PETSC_ERR_PLIB, "Case %d differs from\n%.900s", which, expected);
    PetscCall(TSDestroy(&ts));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Zero where the mover passes x = 0.33 or -0.2. */
static PetscErrorCode Place(PETSC_UNUSED TS ts, PETSC_UNUSED PetscReal time, PETSC_UNUSED Vec u, PetscScalar values[],
                            PETSC_UNUSED void *context)
{
  ReLCPBody body;

  PetscFunctionBeginUser;
  PetscCall(ReLCPGetBody(seen.lcp, 7, &body));
  values[0] = body.position[0] - 0.33, values[1] = body.position[0] + 0.2;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* At the first event, a new body takes the mover's place: from x = 0.3 it goes back at twice the speed. */
static PetscErrorCode SendBack(PETSC_UNUSED TS ts, PetscInt count, PetscInt events[], PetscReal time,
                               PETSC_UNUSED Vec u, PETSC_UNUSED PetscBool forward, PETSC_UNUSED void *context)
{
  ReLCPBody body = Sphere(7, 0.3, 0, 0);
  int       rank;

  PetscFunctionBeginUser;
  Expect(count == 1 && events[0] == seen.events++ && seen.times[seen.accepted - 1] == time);
  if (events[0] == 1) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCallMPI(MPI_Comm_rank(ReLCPComm(seen.lcp), &rank));
  body.velocity[0] = -2;
  PetscCall(ReLCPRemoveBodies(seen.lcp, rank == 0, &body.id));
  PetscCall(ReLCPAddBodies(seen.lcp, rank == 0, &body));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The file has a row for each accepted step, and no other. */
static PetscErrorCode ExpectRows(const char *path)
{
  FILE  *file = fopen(path, "r");
  char   line[1024], *rest;
  int    rows = 0;
  double last = 0;

  PetscFunctionBeginUser;
  Expect(file && fgets(line, sizeof(line), file));
  for (; fgets(line, sizeof(line), file); last = seen.times[rows++]) {
    Expect(strtol(line, &rest, 10) == rows + 1);
    Expect(strtod(rest + 1, NULL) == seen.times[rows] && seen.times[rows] > last);
  }
  fclose(file);
  Expect(rows == seen.accepted);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode EventsFollowTheBodiesAndMayChangeThem(MPI_Comm comm)
{
  ReLCPBody body;
  TS        ts;

  PetscFunctionBeginUser;
  PetscCall(CreateMover(comm, "-ts_dt 0.1 -ts_max_time 1 -relcp_stats steps.csv -relcp_trajectory run.vtkhdf", &ts));
  PetscCall(
      TSSetEventHandler(ts, 2, (PetscInt[]){1, -1}, (PetscBool[]){PETSC_FALSE, PETSC_TRUE}, Place, SendBack, NULL));
  PetscCall(TSSolve(ts, NULL));
  PetscCall(ExpectEnd(ts, 0.33 + 0.5 / 2, TS_CONVERGED_EVENT));
  PetscCall(ExpectRows("steps.csv"));
  const int steps = seen.accepted;

  PetscCall(TSSolve(ts, NULL));
  PetscCall(ExpectEnd(ts, 1, TS_CONVERGED_TIME));
  PetscCall(ReLCPGetBody(seen.lcp, 7, &body));
  ExpectNear(body.position[0], 0.3 - 2 * (1 - 0.33), 1e-5);
  Expect(seen.events == 2 && seen.sizes[steps] == 0.1);
  PetscCall(TSDestroy(&ts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Depth(PETSC_UNUSED TS ts, PETSC_UNUSED PetscReal time, PETSC_UNUSED Vec u, PetscScalar values[],
                            void *depth)
{
  ReLCPBody body;

  PetscFunctionBeginUser;
  PetscCall(ReLCPGetBody(seen.lcp, 7, &body));
  values[0] = body.position[2] + *(double *)depth;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Two steps of 0.2 fall by 1.2, but shorter ones fall less in that time. So near that depth the handler's first
   interval does not hold the event. The last cases diffuse instead. */
static PetscErrorCode EventsAreFoundWhereShorterStepsLagBehind(MPI_Comm comm)
{
  char   options[128];
  double value;
  TS     ts;

  PetscFunctionBeginUser;
  for (int k = 0; k < 12; k++) {
    double depth = 1.199 - 0.03 * k;

    snprintf(options, sizeof(options), "-ts_dt 0.2 -ts_max_steps 1000 -relcp_gravity 0,0,-10 -relcp_seed %d %s", k,
             k < 9 ? "" : "-relcp_dynamics overdamped -relcp_kt 0.5");
    PetscCall(CreateMover(comm, options, &ts));
    PetscCall(TSSetEventHandler(ts, 1, (PetscInt[]){-1}, (PetscBool[]){PETSC_TRUE}, Depth, NULL, &depth));
    PetscCall(TSSolve(ts, NULL));
    PetscCall(ExpectEnd(ts, seen.lcp->statistics.time, TS_CONVERGED_EVENT));
    PetscCall(Depth(ts, 0, NULL, &value, &depth));
    ExpectNear(value, 0, k < 9 ? 1e-6 : 1e-5);
    PetscCall(TSDestroy(&ts));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* It has no zero, so only the narrowing of the interval can find it. */
static PetscErrorCode Jump(PETSC_UNUSED TS ts, PetscReal time, PETSC_UNUSED Vec u, PetscScalar values[],
                           PETSC_UNUSED void *context)
{
  values[0] = time < 0.333 ? -1 : 1;
  return PETSC_SUCCESS;
}

static PetscErrorCode NoteEvent(PETSC_UNUSED TS ts, PETSC_UNUSED PetscInt count, PETSC_UNUSED PetscInt events[],
                                PetscReal time, PETSC_UNUSED Vec u, PETSC_UNUSED PetscBool forward,
                                PETSC_UNUSED void *context)
{
  seen.events++, seen.event_time = time;
  return PETSC_SUCCESS;
}

static PetscErrorCode AJumpIsFoundAndALaterStepSizeOutlastsIt(MPI_Comm comm)
{
  TS ts;

  PetscFunctionBeginUser;
  PetscCall(CreateMover(comm, "-ts_max_time 1.4", &ts));
  PetscCall(TSSetEventHandler(ts, 1, (PetscInt[]){0}, (PetscBool[]){PETSC_FALSE}, Jump, NoteEvent, NULL));
  PetscCall(TSSetTimeStep(ts, 0.25));
  PetscCall(TSSolve(ts, NULL));
  ExpectNear(seen.event_time, 0.333, 1e-10);
  Expect(seen.events == 1 && seen.accepted <= MOST && seen.sizes[seen.accepted - 2] == 0.25);
  PetscCall(TSDestroy(&ts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateBusyScene(MPI_Comm comm, bool cells, const char *more, TS *ts)
{
  ReLCPBody rods[6];
  char      options[1024];

  for (int k = 0; k < 6; k++)
    rods[k] = Rod(k, 0.25, 1.4 + 0.1 * k, (double[3]){2.5 * (k % 3), 0.3 * k, 0}, (double[3]){1, 0, 0});
  snprintf(options, sizeof(options), "%s -ts_dt 0.05 %s", cells ? CELLS : HEAP, more);
  return CreateStepper(comm, options, 6, cells ? rods : NULL, ts);
}

/* A hash of the bits of all poses and velocities. */
static PetscErrorCode Digest(uint64_t *digest)
{
  Fields f;

  PetscFunctionBeginUser;
  *digest = 0;
  PetscCall(FieldsGet(seen.lcp->bodies->swarm, &f));
  for (int i = 0; i < f.count; i++)
    *digest += HASH_NUMBERS((double)f.id[i], f.x[i][0], f.x[i][1], f.x[i][2], f.q[i][0], f.v[i][0], f.w[i][2]);
  PetscCall(FieldsRestore(seen.lcp->bodies->swarm, &f));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, digest, 1, MPI_UINT64_T, MPI_SUM, ReLCPComm(seen.lcp)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SolveAndDigest(TS ts, uint64_t *digest)
{
  PetscFunctionBeginUser;
  PetscCall(TSSolve(ts, NULL));
  PetscCall(Digest(digest));
  PetscCall(TSDestroy(&ts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Takes back every step once. Its second call after that comes with the step undone. */
static PetscErrorCode TakeBackOnce(TS ts)
{
  PetscFunctionBeginUser;
  if (seen.calls++ % 3) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(TSRollBack(ts));
  PetscCall(TSSetTimeStep(ts, 0.05));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UndoneStepsLeaveNoTrace(MPI_Comm comm)
{
  uint64_t digests[2];
  TS       ts;

  PetscFunctionBeginUser;
  for (int k = 0; k < 4; k++) {
    PetscCall(CreateBusyScene(comm, k / 2, "-ts_max_steps 6 -relcp_stats steps.csv", &ts));
    if (k % 2) PetscCall(TSSetPostEvaluate(ts, TakeBackOnce));
    PetscCall(SolveAndDigest(ts, &digests[k % 2]));
    PetscCall(ExpectRows("steps.csv"));
    if (k % 2) Expect(seen.calls == 18 && seen.accepted == 6 && digests[0] == digests[1]);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The first part ends between two times of the span, and before the event. */
static PetscErrorCode RestartsKeepSpansEventsAndLimits(MPI_Comm comm)
{
  static const char *const parts[] = {
      "-ts_adapt_dt_max 0.04", "-ts_adapt_dt_max 0.04 -ts_max_steps 102 -relcp_checkpoint c.h5", "-relcp_restart c.h5"};
  uint64_t digests[3];
  char     options[256];
  TS       ts;

  PetscFunctionBeginUser;
  for (int k = 0; k < 3; k++) {
    snprintf(options, sizeof(options), "-ts_time_span 0,0.03,0.13,0.3 %s", parts[k]);
    PetscCall(CreateBusyScene(comm, false, options, &ts));
    if (k < 2) PetscCall(TSSetStepNumber(ts, 100));
    if (k != 1) PetscCall(TSSetMaxSteps(ts, 200));
    PetscCall(SetClock(ts, 0.2, PETSC_TRUE));
    PetscCall(TSSolve(ts, NULL));
    PetscInt steps;

    PetscCall(TSGetStepNumber(ts, &steps));
    Expect(steps == 100 + seen.lcp->statistics.step);
    if (k != 1) ExpectNear(seen.lcp->statistics.time, 0.2, 3e-6);
    PetscCall(Digest(&digests[k]));
    PetscCall(TSDestroy(&ts));
  }
  Expect(digests[0] == digests[2] && digests[0] != digests[1]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode NoteTime(TS ts)
{
  double time;
  Vec    u;

  PetscFunctionBeginUser;
  PetscCall(TSGetTime(ts, &time));
  PetscCall(TSGetSolution(ts, &u));
  PetscCall(VecSet(u, time));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The second solve starts again from the first time, and the mover goes on from where it is. */
static PetscErrorCode SpansStoreTheBodiesOrTheApplicationsVector(MPI_Comm comm)
{
  double   times[] = {2, 2.001, 2.37, 3}, values[BLOCK];
  PetscInt count;
  TS       ts;
  Vec      u, *stored;

  PetscFunctionBeginUser;
  for (int own = 0; own < 2; own++) {
    PetscCall(CreateMover(comm, "-ts_dt 0.2", &ts));
    if (own) {
      PetscCall(VecCreateMPI(comm, 1, PETSC_DETERMINE, &u));
      PetscCall(TSSetSolution(ts, u));
      PetscCall(VecDestroy(&u));
      PetscCall(TSSetPostStep(ts, NoteTime));
    }
    PetscCall(TSSetTimeSpan(ts, 4, times));
    /* It lies in a step that ends at a time of the span. */
    if (own) PetscCall(SetClock(ts, 2.3, PETSC_FALSE));
    for (int solve = 0; solve < 2; solve++) {
      PetscCall(TSSetTime(ts, times[0]));
      PetscCall(NoteTime(ts));
      PetscCall(TSSolve(ts, NULL));
      PetscCall(TSGetTimeSpanSolutions(ts, &count, &stored));
      Expect(count == 4);
      for (int k = 0; k < 4; k++) {
        PetscCall(GatherVec(stored[k], BLOCK, values));
        Expect(values[0] == (own ? times[k] : 7));
        if (own) continue;
        ExpectNear(values[1], solve + times[k] - 2, 1e-12);
        ExpectNear(values[4], 1, 1e-12);
        ExpectNear(values[8], 1, 1e-12);
      }
    }
    /* The short first step does not shorten the others: 1 + 2 + 4 in each solve. */
    if (!own) Expect(seen.accepted == 14);
    PetscCall(TSDestroy(&ts));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StepsStayWithinTheLimits(MPI_Comm comm)
{
  static const struct {
    const char *options;
    double      first, last;
  } cases[] = {{"-ts_dt 0.1 -ts_adapt_dt_max 0.03", 0.03, 0.03},
               {"-ts_dt 0.1 -ts_adapt_dt_min 0.3", 0.3, 0.3},
               {"-ts_dt 0.1 -relcp_adapt -ts_adapt_dt_max 0.15", 0.1, 0.15},
               {"-ts_dt 0.1 -relcp_adapt -ts_adapt_dt_max 0.15 -relcp_adapt_dt_max 0.13", 0.1, 0.13},
               {"-ts_dt 0.001 -relcp_adapt -ts_adapt_dt_max 0.5", 0.001, 0.5}};
  TS ts;

  PetscFunctionBeginUser;
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(cases); k++) {
    PetscCall(CreateMover(comm, cases[k].options, &ts));
    PetscCall(TSSetMaxSteps(ts, k == 4 ? 40 : 5));
    PetscCall(TSSolve(ts, NULL));
    Expect(seen.sizes[0] == cases[k].first && seen.sizes[seen.accepted - 1] == cases[k].last);
    PetscCall(TSDestroy(&ts));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AShortSolveDoesNotShortenTheNext(MPI_Comm comm)
{
  static const double ends[] = {0.4, 0.45, 0.85};
  TS                  ts;

  PetscFunctionBeginUser;
  PetscCall(CreateMover(comm, "-ts_dt 0.2", &ts));
  for (int k = 0; k < 3; k++) {
    if (k == 2) PetscCall(TSReset(ts));
    PetscCall(TSSetMaxTime(ts, ends[k]));
    PetscCall(TSSolve(ts, NULL));
    PetscCall(ExpectEnd(ts, ends[k], TS_CONVERGED_TIME));
  }
  Expect(seen.accepted == 2 + 1 + 2);
  PetscCall(TSDestroy(&ts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode BeforeTheLine(TS ts, PetscReal time, Vec u, PetscBool *accept)
{
  double values[2] = {0};

  PetscFunctionBeginUser;
  PetscCall(Place(ts, time, u, values, NULL));
  *accept = values[0] < 0 ? PETSC_TRUE : PETSC_FALSE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc quarters a step that is rejected. So the mover gets to 0.2, 0.25 and 0.3, and then 0.35 is too far. */
static PetscErrorCode ADomainCheckRejectsSteps(MPI_Comm comm)
{
  ReLCPBody body;
  PetscInt  rejections;
  TS        ts;

  PetscFunctionBeginUser;
  PetscCall(CreateMover(comm, "-ts_dt 0.2 -ts_max_time 1", &ts));
  PetscCall(TSSetFunctionDomainError(ts, BeforeTheLine));
  PetscCall(TSSetMaxStepRejections(ts, 1));
  ExpectRefusal(TSSolve(ts, NULL), "has rejected it 2 times");
  PetscCall(ExpectEnd(ts, 0.3, TS_DIVERGED_STEP_REJECTED));
  PetscCall(ReLCPGetBody(seen.lcp, 7, &body));
  ExpectNear(body.position[0], 0.3, 1e-12);
  PetscCall(TSGetStepRejections(ts, &rejections));
  Expect(rejections == 4 && seen.accepted == 3);
  PetscCall(TSSetErrorIfStepFails(ts, PETSC_FALSE));
  PetscCall(TSSolve(ts, NULL));
  PetscCall(ExpectEnd(ts, 0.3, TS_DIVERGED_STEP_REJECTED));
  PetscCall(TSDestroy(&ts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Implicit(TS ts, PetscReal time, Vec u, PETSC_UNUSED Vec rate, Vec f, void *context)
{
  return UnitSpeed(ts, time, u, f, context);
}

static PetscErrorCode TheRestIsRefused(MPI_Comm comm)
{
  static const char *const cases[][2] = {{"", "TSSetRHSFunction()"},
                                         {"", "TSSetIFunction()"},
                                         {"", "TSSetCostGradients()"},
                                         {"-ts_adapt_type basic", "-relcp_adapt"},
                                         {"-ts_rtol 1e-8", "no error estimate"},
                                         {"-ts_adapt_clip 0.5,2", "-ts_adapt_clip"},
                                         {"-ts_save_trajectory", "-relcp_trajectory"},
                                         {"-ts_exact_final_time interpolate", "cannot be interpolated"},
                                         {"-ts_time_span 0,1 -ts_exact_final_time stepover", "matchstep"},
                                         {"-ts_convergence_estimate", "no exact solution"}};
  TS                       ts, clone;
  Vec                      u;

  PetscFunctionBeginUser;
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(cases); k++) {
    PetscCall(CreateMover(comm, cases[k][0], &ts));
    PetscCall(TSSetMaxSteps(ts, 1));
    PetscCall(TSGetSolution(ts, &u));
    if (k == 0) PetscCall(TSSetRHSFunction(ts, NULL, UnitSpeed, NULL));
    if (k == 1) PetscCall(TSSetIFunction(ts, NULL, Implicit, NULL));
    if (k == 2) PetscCall(TSSetCostGradients(ts, 1, &u, NULL));
    ExpectRefusal(TSSetUp(ts), cases[k][1]);
    PetscCall(TSDestroy(&ts));
  }
  PetscCall(CreateMover(comm, "-ts_max_steps 1", &ts));
  PetscCall(TSSolve(ts, NULL));
  PetscCall(TSGetSolution(ts, &u));
  ExpectRefusal(TSRollBack(ts), "before its output is written");
  ExpectRefusal(TSInterpolate(ts, 0.05, u), "TSSetTimeSpan()");
  PetscCall(TSClone(ts, &clone));
  ExpectRefusal(TSSolve(clone, NULL), "does not copy the bodies");
  PetscCall(TSDestroy(&clone));
  PetscCall(TSDestroy(&ts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(HooksComeAsInPetscsOwnTypes),
                      TEST(EventsFollowTheBodiesAndMayChangeThem),
                      TEST(EventsAreFoundWhereShorterStepsLagBehind),
                      TEST(AJumpIsFoundAndALaterStepSizeOutlastsIt),
                      TEST(UndoneStepsLeaveNoTrace),
                      TEST(RestartsKeepSpansEventsAndLimits),
                      TEST(SpansStoreTheBodiesOrTheApplicationsVector),
                      TEST(StepsStayWithinTheLimits),
                      TEST(AShortSolveDoesNotShortenTheNext),
                      TEST(ADomainCheckRejectsSteps),
                      TEST(TheRestIsRefused),
                      {0}};
