/* The impact operator alone, on a matrix of normals. Every rank holds the whole problem and checks the result. */
#include "../support/harness.h"
#include "impact/impact.h"

enum { MOST = 24, VARIANTS = 3 };

typedef struct {
  int    unknowns, rows;
  double normal[MOST][MOST], mass[MOST], velocity[MOST];
} Problem;

typedef struct {
  double                velocity[MOST], impulse[MOST];
  ReLCPImpactStatistics statistics;
} Outcome;

/* Returns the operator's error. */
static PetscErrorCode Apply(ReLCPImpact impact, const Problem *p, Outcome *outcome)
{
  const MPI_Comm               comm = PetscObjectComm((PetscObject)impact);
  const ReLCPImpactStatistics *statistics;
  PetscInt                     first, end;
  Mat                          N, W;
  Vec                          velocity, impulses;

  PetscFunctionBeginUser;
  PetscCall(MatCreateAIJ(comm, PETSC_DECIDE, PETSC_DECIDE, p->unknowns, p->rows, p->rows, NULL, p->rows, NULL, &N));
  PetscCall(MatCreateAIJ(comm, PETSC_DECIDE, PETSC_DECIDE, p->unknowns, p->unknowns, 1, NULL, 0, NULL, &W));
  PetscCall(MatCreateVecs(N, &impulses, &velocity));
  PetscCall(VecGetOwnershipRange(velocity, &first, &end));
  for (PetscInt i = first; i < end; i++) {
    for (int r = 0; r < p->rows; r++)
      if (p->normal[r][i] != 0) PetscCall(MatSetValue(N, i, r, p->normal[r][i], INSERT_VALUES));
    PetscCall(MatSetValue(W, i, i, 1 / p->mass[i], INSERT_VALUES));
    PetscCall(VecSetValue(velocity, i, p->velocity[i], INSERT_VALUES));
  }
  for (int k = 0; k < 2; k++) {
    PetscCall(MatAssemblyBegin(k ? N : W, MAT_FINAL_ASSEMBLY));
    PetscCall(MatAssemblyEnd(k ? N : W, MAT_FINAL_ASSEMBLY));
  }
  PetscCall(VecAssemblyBegin(velocity));
  PetscCall(VecAssemblyEnd(velocity));
  const PetscErrorCode error = ReLCPImpactApply(impact, N, W, velocity, impulses);

  PetscCall(GatherVec(velocity, MOST, outcome->velocity));
  PetscCall(GatherVec(impulses, MOST, outcome->impulse));
  PetscCall(ReLCPImpactGetStatistics(impact, &statistics));
  outcome->statistics = *statistics;
  PetscCall(MatDestroy(&N));
  PetscCall(MatDestroy(&W));
  PetscCall(VecDestroy(&velocity));
  PetscCall(VecDestroy(&impulses));
  PetscFunctionReturn(error);
}

/* Reflections, pairwise in order, and pairwise at random. */
static PetscErrorCode CreateVariant(MPI_Comm comm, int variant, ReLCPImpact *impact)
{
  PetscFunctionBeginUser;
  PetscCall(ReLCPImpactCreate(comm, impact));
  PetscCall(ReLCPImpactSetType(*impact, variant ? RELCPIMPACTPAIRWISE : RELCPIMPACTREFLECTIONS));
  PetscCall(ReLCPImpactPairwiseSetRandom(*impact, variant == 2 ? PETSC_TRUE : PETSC_FALSE, 7));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static double Energy(const Problem *p, const double velocity[], int from)
{
  double sum = 0;

  for (int i = from; i < p->unknowns; i++) sum += p->mass[i] * velocity[i] * velocity[i] / 2;
  return sum;
}

static Problem Cradle(int balls)
{
  Problem p = {.unknowns = balls, .rows = balls - 1, .velocity = {1}};

  for (int i = 0; i < balls; i++) p.mass[i] = 1;
  for (int r = 0; r < p.rows; r++) p.normal[r][r] = -1, p.normal[r][r + 1] = 1;
  return p;
}

/* A unit mass flies along the floor of a wedge, towards its tip. */
static Problem Wedge(double angle)
{
  return (Problem){2, 2, {{0, 1}, {sin(angle), -cos(angle)}}, {1, 1}, {-1, 0}};
}

static PetscErrorCode CradleEndsForEveryRestitution(MPI_Comm comm)
{
  const Problem p = Cradle(5);
  ReLCPImpact   impact;
  Outcome       outcome;

  PetscFunctionBeginUser;
  for (int variant = 0; variant < VARIANTS; variant++) {
    PetscCall(CreateVariant(comm, variant, &impact));
    for (int tenths = 0; tenths <= 10; tenths++) {
      const double e = tenths / 10.0;

      PetscCall(ReLCPImpactSetRestitution(impact, e));
      PetscCall(Apply(impact, &p, &outcome));
      for (int i = 0; i < 5; i++) ExpectNear(outcome.velocity[i], (1 - e) / 5 + e * (i == 4), 1e-11);
      Expect(outcome.statistics.rounds == (tenths ? 4 : 0) && outcome.statistics.detections == 0);
    }
    PetscCall(ReLCPImpactDestroy(&impact));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Unfolded, the path is a straight line, which crosses a wall at each multiple of the angle below pi. */
static PetscErrorCode WedgeTakesPiOverItsAngleRounds(MPI_Comm comm)
{
  ReLCPImpact impact;
  Outcome     outcome;

  PetscFunctionBeginUser;
  PetscCall(ReLCPImpactCreate(comm, &impact));
  for (int k = 0; k < 4; k++) {
    const Problem p = Wedge(pow(10, -k));

    PetscCall(Apply(impact, &p, &outcome));
    Expect(outcome.statistics.rounds == (PetscInt64)(RELCP_PI * pow(10, k)) && outcome.statistics.equalities == 0);
    ExpectNear(hypot(outcome.velocity[0], outcome.velocity[1]), 1, 1e-9);
    Expect(outcome.velocity[0] > 0);
  }
  /* A narrower one is an equality. It stops what flies into it, until it cannot be told from parallel walls. */
  for (int k = 0; k < 3; k++) {
    Problem p = Wedge((double[3]){1e-5, 1e-12, 0}[k]);

    p.velocity[1] = 0.5;
    PetscCall(Apply(impact, &p, &outcome));
    Expect(outcome.statistics.equalities == 2);
    ExpectNear(outcome.velocity[0], k ? -1 : 0, k ? 1e-9 : 3e-3);
    ExpectNear(outcome.velocity[1], 0, 1e-7);
  }
  PetscCall(ReLCPImpactDestroy(&impact));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WedgedBallDoesNotConvergeWithoutDetection(MPI_Comm comm)
{
  Problem     p = Wedge(0);
  ReLCPImpact impact;
  Outcome     outcome;

  PetscFunctionBeginUser;
  p.velocity[1] = 0.5;
  for (int variant = 0; variant < VARIANTS; variant++) {
    PetscCall(CreateVariant(comm, variant, &impact));
    PetscCall(ReLCPImpactSetDetection(impact, PETSC_FALSE, 1e-4));
    PetscCall(ReLCPImpactSetTolerances(impact, 1e-8, 200));
    ExpectRefusal(Apply(impact, &p, &outcome), "did not end");
    Expect(!outcome.statistics.converged && outcome.statistics.rounds == 200);
    Expect(outcome.velocity[0] == -1 && outcome.velocity[1] == 0.5);
    PetscCall(ReLCPImpactDestroy(&impact));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The first `locked` unknowns are held by rows that hide their equalities, so that the projection sets them to zero.
   The other rows all admit one velocity, and so hide none. Some of them repeat or combine earlier ones. */
static Problem DrawProblem(Stream *stream, int locked)
{
  Problem p = {.unknowns = locked + (int)Draw(stream, 2, 9)};
  double  admitted[MOST] = {0};

  for (int i = 0; i < p.unknowns; i++) {
    p.mass[i] = pow(10, Draw(stream, -1, 1));
    p.velocity[i] = Draw(stream, -1, 1);
    admitted[i] = i < locked ? 0 : Draw(stream, 0.5, 1);
  }
  for (; p.rows < locked; p.rows++)
    for (int i = 0; i < locked; i++) p.normal[p.rows][i] = (i == p.rows) + Draw(stream, -0.2, 0.2);
  for (int r = 0; r < locked; r++) {
    const double weight = Draw(stream, 0.05, 1);

    for (int i = 0; i < locked; i++) p.normal[locked][i] -= weight * p.normal[r][i];
  }
  p.rows += locked > 0;
  for (const int first = p.rows, end = first + (int)Draw(stream, 1, 15); p.rows < end; p.rows++) {
    double      *normal = p.normal[p.rows], along = 0;
    const double kind = p.rows > first ? Draw(stream, 0, 1) : 1;
    const int    own = (int)Draw(stream, locked, p.unknowns), earlier = (int)Draw(stream, first, p.rows);

    for (int i = 0; i < p.unknowns; i++) {
      if (kind < 0.3) normal[i] = 3 * p.normal[earlier][i] + (kind < 0.15 ? p.normal[first][i] : 0);
      else normal[i] = Draw(stream, 0, 1) < 0.5 ? Draw(stream, -1, 1) : 0;
      along += normal[i] * admitted[i];
    }
    if (along < 0.2) normal[own] += (0.2 - along) / admitted[own];
  }
  return p;
}

/* Checks each round from inside the operator. */
static struct {
  PetscErrorCode (*choose)(ReLCPImpact, Collision *);
  double total[MOST];
  bool   violated[MOST], restarts;
} stall;

static PetscErrorCode CheckLastRound(ReLCPImpact impact, Collision *c)
{
  PetscFunctionBeginUser;
  const bool fresh = impact->statistics.rounds == 0 || (impact->statistics.equalities && stall.restarts);

  stall.restarts = impact->statistics.equalities == 0;
  for (int r = 0; r < c->count; r++) {
    if (!fresh && c->role[r] != ROW_WEDGED)
      Expect(stall.violated[r] ? c->total[r] >= stall.total[r] : c->total[r] == stall.total[r]);
    stall.total[r] = c->total[r];
    stall.violated[r] = c->speed[r] < 0;
  }
  if (stall.choose) PetscCall(stall.choose(impact, c));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckProperties(const Problem *p, int locked, const Outcome *outcome)
{
  const double speed = sqrt(2 * Energy(p, p->velocity, 0));

  PetscFunctionBeginUser;
  for (int i = 0; i < p->unknowns; i++) {
    double push = 0;

    for (int r = 0; r < p->rows; r++) push += p->normal[r][i] * outcome->impulse[r];
    ExpectNear(p->mass[i] * (outcome->velocity[i] - p->velocity[i]), push, 1e-10);
  }
  for (int r = 0; r < p->rows; r++) {
    double opening = 0, square = 0;

    for (int i = 0; i < p->unknowns; i++)
      opening += p->normal[r][i] * outcome->velocity[i], square += p->normal[r][i] * p->normal[r][i] / p->mass[i];
    Expect(outcome->impulse[r] >= 0 && opening >= -1e-8 * speed * sqrt(square));
  }
  ExpectNear(Energy(p, outcome->velocity, 0), Energy(p, p->velocity, locked), (locked ? 1e-7 : 1e-12) * speed * speed);
  Expect(locked ? outcome->statistics.equalities == locked + 1 : outcome->statistics.equalities == 0);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RandomContactsKeepTheLaws(MPI_Comm comm)
{
  PetscInt    count = 60;
  ReLCPImpact impact;
  Outcome     outcome;
  int         size;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(comm, &size));
  if (size == 1) count = 600;
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-problems", &count, NULL));
  for (int k = 0; k < count; k++) {
    const int     locked = k % 2 ? k / 2 % 4 + 1 : 0;
    const Problem p = DrawProblem(&(Stream){RandomKey(5, (uint64_t)k), 0}, locked);

    PetscCall(CreateVariant(comm, k % VARIANTS, &impact));
    stall.choose = impact->ops->choose;
    impact->ops->choose = CheckLastRound;
    PetscCall(Apply(impact, &p, &outcome));
    PetscCheck(!CheckProperties(&p, locked, &outcome), PETSC_COMM_SELF, PETSC_ERR_PLIB, "Problem %d", k);
    PetscCall(ReLCPImpactDestroy(&impact));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A wedged ball, a fast cradle and a very slow one, and a mass that touches nothing. */
static PetscErrorCode GroupsDoNotAffectEachOther(MPI_Comm comm)
{
  Problem     p = Cradle(9);
  ReLCPImpact impact;
  Outcome     outcome;

  PetscFunctionBeginUser;
  memset(p.normal[3], 0, sizeof(p.normal[3]));
  memset(p.normal[7], 0, sizeof(p.normal[7]));
  p.unknowns = 10, p.mass[9] = 1;
  p.normal[3][8] = 1, p.normal[7][8] = -1;
  p.velocity[0] = 1e6, p.velocity[4] = 1e-9, p.velocity[8] = 3, p.velocity[9] = 0.1;
  PetscCall(ReLCPImpactCreate(comm, &impact));
  PetscCall(Apply(impact, &p, &outcome));
  ExpectNear(outcome.velocity[3], 1e6, 1e-8);
  ExpectNear(outcome.velocity[7], 1e-9, 1e-23);
  ExpectNear(outcome.velocity[8], 0, 1e-11);
  Expect(outcome.velocity[9] == 0.1 && outcome.statistics.equalities == 2);
  PetscCall(ReLCPImpactDestroy(&impact));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A ball hits two at 30 degrees to either side. Their normal momenta p conserve the energy if p = 0.8 sqrt(3). */
static PetscErrorCode EveryTaoFindsTheSymmetricSplit(MPI_Comm comm)
{
  static const char *const types[] = {"projcg", "interior", "pgs", "apgd", "bbpgd", "blmvm", "bqpip"};
  const double             c = sqrt(0.75);
  const Problem            p = {6, 2, {{-c, -0.5, c, 0.5}, {-c, 0.5, 0, 0, c, -0.5}}, {1, 1, 1, 1, 1, 1}, {2}};
  PetscOptions             options;
  ReLCPImpact              impact;
  Outcome                  outcome;

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsCreate(&options));
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(types); k++) {
    PetscCall(PetscOptionsSetValue(options, "-my_relcp_impact_tao_type", types[k]));
    PetscCall(ReLCPImpactCreate(comm, &impact));
    PetscCall(PetscObjectSetOptions((PetscObject)impact, options));
    PetscCall(ReLCPImpactSetOptionsPrefix(impact, "my_"));
    PetscCall(ReLCPImpactSetFromOptions(impact));
    Expect(!strcmp(impact->tao_type, types[k]));
    PetscCall(Apply(impact, &p, &outcome));
    ExpectNear(outcome.velocity[0], -0.4, 1e-8);
    for (int i = 2; i < 6; i++) ExpectNear(outcome.velocity[i], i % 2 ? (4 - i) * 0.8 * c : 1.2, 1e-8);
    PetscCall(ReLCPImpactDestroy(&impact));
  }
  PetscCall(PetscOptionsDestroy(&options));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SeedChoosesTheRandomOrder(MPI_Comm comm)
{
  const double  c = sqrt(0.75);
  const Problem p = {6, 2, {{-c, -0.5, c, 0.5}, {-c, 0.5, 0, 0, c, -0.5}}, {1, 1, 1, 1, 1, 1}, {2}};
  ReLCPImpact   impact;
  Outcome       outcome, again;
  int           first_wins = 0;

  PetscFunctionBeginUser;
  PetscCall(CreateVariant(comm, 1, &impact));
  PetscCall(Apply(impact, &p, &outcome));
  /* The ball that is hit first takes the whole normal velocity. */
  ExpectNear(outcome.velocity[2], 2 * c * c, 1e-13);
  for (int seed = 0; seed < 16; seed++) {
    PetscCall(ReLCPImpactPairwiseSetRandom(impact, PETSC_TRUE, seed));
    PetscCall(Apply(impact, &p, &outcome));
    PetscCall(Apply(impact, &p, &again));
    Expect(outcome.velocity[2] == again.velocity[2]);
    ExpectNear(Max(outcome.velocity[2], outcome.velocity[4]), 2 * c * c, 1e-13);
    first_wins += outcome.velocity[2] > outcome.velocity[4];
  }
  Expect(first_wins > 2 && first_wins < 14);
  PetscCall(ReLCPImpactDestroy(&impact));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode BadInputIsRefused(MPI_Comm comm)
{
  Problem     p = Cradle(3);
  ReLCPImpact impact;
  Outcome     outcome;

  PetscFunctionBeginUser;
  PetscCall(ReLCPImpactCreate(comm, &impact));
  ExpectRefusal(ReLCPImpactSetRestitution(impact, 1.5), "1.5 is not from 0 to 1");
  ExpectRefusal(ReLCPImpactSetType(impact, "magic"), "'magic' is not a ReLCPImpact type");
  p.velocity[1] = NAN;
  ExpectRefusal(Apply(impact, &p, &outcome), "column 0 has a speed that is not finite");
  PetscCall(ReLCPImpactDestroy(&impact));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(CradleEndsForEveryRestitution),
                      TEST(WedgeTakesPiOverItsAngleRounds),
                      TEST(WedgedBallDoesNotConvergeWithoutDetection),
                      TEST(RandomContactsKeepTheLaws),
                      TEST(GroupsDoNotAffectEachOther),
                      TEST(EveryTaoFindsTheSymmetricSplit),
                      TEST(SeedChoosesTheRandomOrder),
                      TEST(BadInputIsRefused),
                      {0}};
