/* Bodies that move together: what they cost, that no pair is missed, and the balance of the ranks by rows. */
#include "../support/harness.h"

#define INERTIAL "-relcp_dynamics inertial "
#define PERIODIC "-relcp_box 0,16,0,16,0,16 -relcp_boundary periodic,periodic,periodic "

enum { SIDE = 8, COUNT = SIDE * SIDE * SIDE };
static const double dt = 0.1;

static ReLCPBody before[COUNT], after[COUNT], resting[COUNT];

/* Spheres near the points of a lattice that fills the box, with random velocities of up to `agitation`. */
static void DrawCloud(double agitation, const double velocity[3], ReLCPBody cloud[COUNT])
{
  Stream stream = {3, 0};

  for (int i = 0; i < COUNT; i++) {
    cloud[i] = Sphere(i, 0, 0, 0);
    for (int k = 0, rest = i; k < 3; k++, rest /= SIDE) {
      cloud[i].position[k] = 2 * (rest % SIDE) + 1 + Draw(&stream, -0.49, 0.49);
      cloud[i].velocity[k] = velocity[k] + Draw(&stream, -agitation, agitation);
    }
  }
}

typedef struct {
  double pairs, rows, contacts, lists; /* summed over the steps and the ranks */
} Work;

static PetscErrorCode Step(ReLCP lcp, Work *work)
{
  double pairs;

  PetscFunctionBeginUser;
  PetscCall(ReLCPStep(lcp, dt));
  pairs = lcp->contacts->neighbours.list.count;
  PetscCall(Reduce(ReLCPComm(lcp), MPI_SUM, 1, &pairs));
  work->pairs += pairs;
  work->rows += (double)lcp->statistics.constraints, work->contacts += (double)lcp->statistics.contacts;
  work->lists += lcp->contacts->neighbours.skins.frame.age < 1.5 * dt;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Measure(MPI_Comm comm, const char *options, int steps, ReLCPBody cloud[COUNT], Work *work)
{
  ReLCP lcp;

  PetscFunctionBeginUser;
  *work = (Work){0};
  PetscCall(CreateScene(comm, options, COUNT, cloud, &lcp));
  for (int step = 0; step < steps; step++) PetscCall(Step(lcp, work));
  PetscCall(GatherBodies(lcp, COUNT, cloud));
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Galilean invariance, for ellipsoids that collide: in a periodic box, between walls that lie along the motion, and
   with only the first rows. */
static PetscErrorCode MovingFrameChangesNothing(MPI_Comm comm)
{
  static const struct {
    const char *rest, *moving;
    double      velocity[3];
  } cases[] = {
#define CHANNEL "-relcp_box 0,16,0,16,0.2,15.8 -relcp_boundary periodic,periodic,wall -relcp_tol 1e-8 "
      {INERTIAL CHANNEL, INERTIAL CHANNEL, {30, -17, 0}},
      {PERIODIC "-relcp_tol 1e-8", PERIODIC "-relcp_tol 1e-8 -relcp_flow_velocity 30,-17,5", {30, -17, 5}},
      {INERTIAL PERIODIC "-relcp_type single -relcp_tol 1e-8",
       INERTIAL PERIODIC "-relcp_type single -relcp_tol 1e-8",
       {3, 40, 0}}};
  enum { STEPS = 8 };

  PetscFunctionBeginUser;
  for (size_t c = 0; c < PETSC_STATIC_ARRAY_LENGTH(cases); c++) {
    const bool inertial = strstr(cases[c].rest, "inertial");
    Work       rest, moving;

    DrawCloud(0.5, (double[3]){0}, resting);
    for (int i = 0; i < COUNT; i++) {
      resting[i].shape = RELCP_ELLIPSOID;
      Copy((double[3]){0.5, 0.5, 0.3}, resting[i].size);
      DrawOrientation(&(Stream){(uint64_t)i, 0}, resting[i].orientation);
      if (!inertial) Copy(resting[i].velocity, resting[i].force), Scale(0, resting[i].force, resting[i].velocity);
      after[i] = resting[i];
      AddScaled(after[i].velocity, inertial, cases[c].velocity, after[i].velocity);
    }
    PetscCall(Measure(comm, cases[c].rest, STEPS, resting, &rest));
    PetscCall(Measure(comm, cases[c].moving, STEPS, after, &moving));
    Expect(rest.contacts > 0 && moving.pairs < 1.2 * rest.pairs && moving.rows < 1.2 * rest.rows);
    Expect(moving.lists <= rest.lists + 1);
    for (int i = 0; i < COUNT; i++)
      for (int k = 0; k < 3; k++)
        ExpectNear(remainder(after[i].position[k] - STEPS * dt * cases[c].velocity[k] - resting[i].position[k], 16), 0,
                   1e-6);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* No two of these spheres ever come closer, so the list need hold only those within two resting skins, a quarter of a
   diameter. Counted by absolute motion, it would have hundreds for each. */
static PetscErrorCode SharedMotionKeepsTheListShort(MPI_Comm comm)
{
  enum { STEPS = 10 };
  Work work;

  PetscFunctionBeginUser;
  DrawCloud(0, (double[3]){0, 0, -30}, after);
  PetscCall(Measure(comm, INERTIAL "-relcp_gravity 0,0,-10", STEPS, after, &work));
  Expect(work.pairs < STEPS * COUNT && work.lists == 1);

  /* The same past a fixed sphere, and high above a floor. */
  DrawCloud(0, (double[3]){0, 0, -30}, after);
  after[0] = Sphere(0, -1, 8, -10), after[0].fixed = PETSC_TRUE;
  PetscCall(Measure(comm, INERTIAL "-relcp_box 0,0,0,0,-99,99 -relcp_boundary none,none,wall", STEPS, after, &work));
  Expect(work.pairs < STEPS * COUNT);

  /* Two clouds that part have no common motion. */
  DrawCloud(0, (double[3]){30, 0, 0}, after);
  for (int i = 0; i < COUNT; i++)
    if (after[i].position[0] < 8) after[i].position[0] -= 16, after[i].velocity[0] = -30;
  PetscCall(Measure(comm, INERTIAL, STEPS, after, &work));
  Expect(work.pairs < 10 * STEPS * COUNT);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The least distance of two centres on their straight paths. Periods are far longer than these paths. */
static double ClosestApproach(const Box *box, const double (*motion)[3], int i, int j)
{
  double d[3], closing[3], image_motion[3] = {0};

  AddScaled(before[j].position, -1, before[i].position, d);
  AddScaled(motion[j], -1, motion[i], closing);
  for (int k = 2; k >= 0; k--) {
    const double periods = box->period[k] > 0 ? -rint((d[k] + (closing[k] + image_motion[k]) / 2) / box->period[k]) : 0;

    d[k] += periods * box->period[k];
    if (k == 1) d[0] += periods * box->shift, image_motion[0] = periods * box->period[1] * box->shear_rate * dt;
  }
  AddScaled(closing, 1, image_motion, closing);
  AddScaled(d, Clamp(-Dot(d, closing) / Max(Dot(closing, closing), DBL_MIN), 0, 1), closing, d);
  return Norm(d);
}

/* Steps, and tests all pairs along their paths. An overlap may come and go within a step, down to 0.15 radii. Gives the
   number of steps in which some body had a drift. */
static PetscErrorCode ExpectNoPassing(ReLCP lcp, int steps, int *drifting)
{
  static double motion[COUNT][3];
  Work          work = {0};
  int           rank, size;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(ReLCPComm(lcp), &rank));
  PetscCallMPI(MPI_Comm_size(ReLCPComm(lcp), &size));
  PetscCall(ReLCPSetUp(lcp));
  *drifting = 0;
  for (int step = 0; step < steps; step++) {
    const Box box = lcp->bodies->box;
    bool      drifts = false;

    PetscCall(GatherBodies(lcp, COUNT, before));
    PetscCall(Step(lcp, &work));
    PetscCall(GatherBodies(lcp, COUNT, after));
    for (int i = 0; i < lcp->bodies->owned; i++) drifts = drifts || Norm(lcp->bodies->body[i].drift) > 0;
    PetscCall(AllreduceOr(ReLCPComm(lcp), &drifts));
    *drifting += drifts;
    for (int i = 0; i < COUNT; i++) {
      Scale(dt, after[i].velocity, motion[i]);
      /* A body that has crossed a sheared side has its image's velocity. */
      motion[i][0] += (before[i].position[1] + motion[i][1] - after[i].position[1]) * box.shear_rate * dt;
    }
    for (int i = rank; i < COUNT; i += size)
      for (int j = 0; j < i; j++) Expect(ClosestApproach(&box, (const double(*)[3])motion, i, j) > 1 - 0.15 * 0.5);
  }
  Expect(work.contacts > 20);
  PetscFunctionReturn(PETSC_SUCCESS);
}

#define WHOLE_STEPS INERTIAL "-relcp_max_retries 0 -relcp_tol 1e-4 "

static PetscErrorCode NoBodyPassesThroughAnother(MPI_Comm comm)
{
  enum { PAST_FIXED, SHEARED, HEAD_ON, SLOW_HEAD_ON, CASES };
  static const char *const options[CASES] = {WHOLE_STEPS PERIODIC, WHOLE_STEPS PERIODIC "-relcp_shear_rate 0.3",
                                             WHOLE_STEPS, WHOLE_STEPS};
  static const double      velocities[CASES][3] = {{12, 1, 0}, {3, 4, 20}, {15, 0, 0}, {2, 0, 0}};
  static const int         steps[CASES] = {6, 6, 6, 24};

  PetscFunctionBeginUser;
  for (int c = 0; c < CASES; c++) {
    ReLCP lcp;
    int   drifting;

    DrawCloud(c == SHEARED ? 1 : 0.2, velocities[c], before);
    for (int i = 0; i < COUNT; i++) {
      ReLCPBody *body = &before[i];

      if (c == PAST_FIXED && i % 171 == 0) body->fixed = PETSC_TRUE, Scale(0, body->velocity, body->velocity);
      if (c == SHEARED) body->velocity[0] += 0.3 * (body->position[1] - 8);
      if (c >= HEAD_ON && body->position[0] > 8) body->position[0] += 6, body->velocity[0] *= -1;
    }
    PetscCall(CreateScene(comm, options[c], COUNT, before, &lcp));
    PetscCall(ExpectNoPassing(lcp, steps[c], &drifting));
    Expect(drifting >= steps[c] / 2);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Moves the spheres by the given motions, through each other and the walls, with their velocities as drifts. Before
   that, counts the listed pairs that touch on the way. */
static PetscErrorCode MoveFreely(ReLCP lcp, const double common[3], const double (*motion)[3], double *listed)
{
  Bodies        *bodies = lcp->bodies;
  NeighbourList *neighbours = &lcp->contacts->neighbours;
  double(*own)[MOTION];
  bool expired;

  PetscFunctionBeginUser;
  bodies->common.dt = dt;
  Scale(dt, common, bodies->common.drift);
  PetscCall(VecGetArray(lcp->dynamics->motion, (double **)&own));
  for (int i = 0; i < bodies->owned; i++) {
    Scale(dt, before[bodies->body[i].id].velocity, bodies->body[i].drift);
    bodies->body[i].contact_margin = 0;
    memset(own[i], 0, sizeof(*own));
    Copy(motion[bodies->body[i].id], own[i]);
  }
  PetscCall(VecRestoreArray(lcp->dynamics->motion, (double **)&own));
  expired = NeighbourListExpired(neighbours, bodies);
  PetscCall(AllreduceOr(bodies->comm, &expired));
  if (expired) PetscCall(NeighbourListClear(neighbours, bodies, NULL));
  PetscCall(ContactsExtendNeighbours(lcp, lcp->dynamics->motion));
  ListForEach(pair, &neighbours->list) {
    const int i = (int)bodies->body[pair->i].id;

    *listed += pair->j < 0 ? before[i].position[0] + motion[i][0] > bodies->box.bounds[1] - 0.5
                           : ClosestApproach(&bodies->box, motion, i, (int)bodies->body[pair->j].id) < 1;
  }
  SkinsAdvance(&neighbours->skins, bodies);
  BodiesAccept(bodies);
  BodiesStore(bodies);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Two halves of a cloud fly through each other and a wall, or both fly through that wall together. */
static PetscErrorCode ListHoldsEveryPairThatTouches(MPI_Comm comm)
{
  static const struct {
    double common[3], own, jitter;
  } cases[] = {{{0, 9, 30}, 5, 0}, {{1, -20, 0}, 13, 0.02}, {{6, 0, 0}, 0, 0}};
  static double motion[COUNT][3];
  int           rank, size;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCallMPI(MPI_Comm_size(comm, &size));
  for (size_t c = 0; c < PETSC_STATIC_ARRAY_LENGTH(cases); c++) {
    Stream stream = {c, 0};
    double counts[2] = {0};
    ReLCP  lcp;

    DrawCloud(0, cases[c].common, before);
    for (int i = 0; i < COUNT; i++) {
      const double side = before[i].position[0] > 8 ? 1 : -1;

      before[i].position[0] += side * 2, before[i].velocity[0] -= side * cases[c].own;
    }
    PetscCall(
        CreateScene(comm, "-relcp_box -99,20,0,16,0,16 -relcp_boundary wall,periodic,periodic", COUNT, before, &lcp));
    PetscCall(ReLCPSetUp(lcp));
    PetscCall(NeighbourListClear(&lcp->contacts->neighbours, lcp->bodies, NULL));
    for (int step = 0; step < 40; step++) {
      for (int i = 0; i < COUNT; i++)
        for (int k = 0; k < 3; k++) motion[i][k] = dt * before[i].velocity[k] + cases[c].jitter * Draw(&stream, -1, 1);
      PetscCall(MoveFreely(lcp, cases[c].common, (const double(*)[3])motion, &counts[0]));
      for (int i = rank; i < COUNT; i += size) {
        counts[1] += before[i].position[0] + motion[i][0] > 20 - 0.5;
        for (int j = 0; j < i; j++)
          counts[1] += fabs(before[i].position[0] - before[j].position[0]) < 1 + fabs(motion[i][0] - motion[j][0]) &&
                       ClosestApproach(&lcp->bodies->box, (const double(*)[3])motion, i, j) < 1;
      }
      for (int i = 0; i < COUNT; i++) AddScaled(before[i].position, 1, motion[i], before[i].position);
    }
    PetscCall(Reduce(comm, MPI_SUM, 2, counts));
    Expect(counts[1] > COUNT);
    ExpectNear(counts[0], counts[1], 0);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A cloud falls along a pipe for longer than the list looks ahead, and then meets a ball and the floor. */
static PetscErrorCode FallingCloudMeetsTheWalls(MPI_Comm comm)
{
  const ReLCPWall walls[] = {{.shape = RELCP_WALL_CYLINDER, .point = {8, 8, 0}, .radius = 11.2},
                             {.shape = RELCP_WALL_SPHERE, .outside = PETSC_TRUE, .point = {8, 8, -21}, .radius = 2},
                             {.shape = RELCP_WALL_PLANE, .point = {0, 0, -23}}};
  ReLCP           lcp;
  Work            work = {0};

  PetscFunctionBeginUser;
  DrawCloud(0, (double[3]){0.3, 0, -8}, before);
  PetscCall(CreateScene(comm, INERTIAL "-relcp_tol 1e-4 -relcp_gravity 0,0,-1", COUNT, before, &lcp));
  for (int w = 0; w < 3; w++) PetscCall(ReLCPAddWall(lcp, &walls[w], NULL));
  for (int step = 0; step < 28; step++) {
    PetscCall(Step(lcp, &work));
    for (int i = 0; i < lcp->bodies->owned; i++) {
      const double *x = lcp->bodies->body[i].solid.x, across = hypot(x[0] - 8, x[1] - 8), reach = 0.5 - 1e-4;

      Expect(across < 11.2 - reach && hypot(across, x[2] + 21) > 2 + reach && x[2] > -23 + reach);
    }
  }
  Expect(lcp->statistics.contacts > SIDE * SIDE / 2);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The checkpoint falls within the lifetime of a list that has both a common drift and sweeps. */
static PetscErrorCode RestartKeepsTheBits(MPI_Comm comm)
{
  ReLCP lcp, restarted;

  PetscFunctionBeginUser;
  DrawCloud(0.3, (double[3]){1.5, 0, 20}, before);
  for (int i = 0; i < COUNT; i++)
    if (before[i].position[0] > 8) before[i].velocity[0] *= -1;
  PetscCall(CreateScene(comm, INERTIAL, COUNT, before, &lcp));
  PetscCall(Run(lcp, 1, dt));
  const SkinFrame frame = lcp->contacts->neighbours.skins.frame;

  Expect(frame.carried[2] > 1 && frame.lifetime > 2 * dt && isfinite(frame.lifetime));
  PetscCall(ReLCPSaveCheckpoint(lcp, "drifting.h5"));
  PetscCall(CreateScene(comm, "-relcp_restart drifting.h5", 0, NULL, &restarted));
  for (int step = 0; step < 8; step++) {
    PetscCall(ReLCPStep(lcp, dt));
    PetscCall(ReLCPStep(restarted, dt));
    Expect(lcp->contacts->neighbours.list.count == restarted->contacts->neighbours.list.count);
  }
  PetscCall(GatherBodies(lcp, COUNT, before));
  PetscCall(GatherBodies(restarted, COUNT, after));
  for (int i = 0; i < COUNT; i++)
    for (int k = 0; k < 3; k++) Expect(before[i].position[k] == after[i].position[k]);
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(ReLCPDestroy(&restarted));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Half of the spheres touch in a block on the floor, with three rows for each contact. The others hover far above. So
   equal numbers of bodies would leave half of the ranks without rows. Nothing moves, so the list never expires. */
static PetscErrorCode RanksShareTheRowsOfAHeapUnderAGas(MPI_Comm comm)
{
  static ReLCPBody spheres[2 * COUNT];
  ReLCP            lcp;
  int              size;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(comm, &size));
  DrawCloud(0, (double[3]){0}, spheres + COUNT);
  for (int i = 0; i < COUNT; i++) {
    spheres[i] = spheres[COUNT + i];
    /* A cut cannot part bodies at the very same height. */
    for (int k = 0; k < 3; k++) spheres[i].position[k] = floor(spheres[i].position[k] / 2) * 1.002 + 0.501 + 1e-6 * i;
    spheres[COUNT + i].id += COUNT, spheres[COUNT + i].position[2] += 20;
  }
  PetscCall(CreateScene(comm, INERTIAL "-relcp_friction 0.5 -relcp_box 0,0,0,0,0,99 -relcp_boundary none,none,wall",
                        2 * COUNT, spheres, &lcp));
  for (int step = 0; step < 6; step++) {
    PetscCall(ReLCPStep(lcp, dt));
    const double mean = (double)lcp->statistics.constraints / size;
    double       most = RecursionRows(lcp)->count;

    PetscCall(Reduce(comm, MPI_MAX, 1, &most));
    if (step == 0 && size > 1) Expect(most > 1.5 * mean);
    if (step >= 4) Expect(most < 1.25 * mean && lcp->contacts->neighbours.skins.frame.age > 1.5 * dt);
  }
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(MovingFrameChangesNothing),         TEST(SharedMotionKeepsTheListShort),
                      TEST(NoBodyPassesThroughAnother),        TEST(ListHoldsEveryPairThatTouches),
                      TEST(FallingCloudMeetsTheWalls),         TEST(RestartKeepsTheBits),
                      TEST(RanksShareTheRowsOfAHeapUnderAGas), {0}};
