/* pgs and apgd on bounds, free rows and friction cones, and their public calls.

   A solution and a complementary gradient are chosen first, and the linear term follows from them. */
#include "../support/harness.h"

enum { BOUNDS = 1, RELAXED = 2, COULOMB = 4, MIXED = BOUNDS | RELAXED | COULOMB };

/* With a diagonal of 1, the couplings to two neighbours on each side leave eigenvalues from 0.4 to 1.6. The singular
   Hessian is a ring of springs. */
typedef enum { DEFINITE, SINGULAR } Spectrum;
typedef enum { ENTRIES, SHELL, SHELL_WITH_DIAGONAL, NO_HESSIAN } Access;

typedef struct {
  const char *options;
  int         kinds, triples;
  Access      access;
  Spectrum    spectrum;
} Setup;

enum { SOLUTION, PRESSURE, LINEAR, LOWER, UPPER, FRICTION, LAW, WEIGHT, X, VEC_COUNT };

typedef struct {
  Mat          A, hessian;
  Vec          vecs[VEC_COUNT];
  Tao          tao;
  PetscOptions options;
  int          evaluations;
} Problem;

/* Enough for two threads on each of two ranks. */
enum { FEW = 40, MANY = 1201 };
static const double tolerance = 1e-10;

/* The objective's value is a large constant, so the solvers must not rely on it. */
static PetscErrorCode Evaluate(PETSC_UNUSED Tao tao, Vec x, PetscReal *value, Vec gradient, void *context)
{
  Problem *p = context;

  PetscFunctionBeginUser;
  PetscCall(MatMultAdd(p->A, x, p->vecs[LINEAR], gradient));
  *value = 1e20;
  p->evaluations++;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Hessian(PETSC_UNUSED Tao tao, PETSC_UNUSED Vec x, PETSC_UNUSED Mat A, PETSC_UNUSED Mat P,
                              PETSC_UNUSED void *context)
{
  return PETSC_SUCCESS;
}

static PetscErrorCode ShellMult(Mat shell, Vec x, Vec y)
{
  Mat A;

  PetscFunctionBeginUser;
  PetscCall(MatShellGetContext(shell, &A));
  PetscCall(MatMult(A, x, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ShellDiagonal(Mat shell, Vec diagonal)
{
  Mat A;

  PetscFunctionBeginUser;
  PetscCall(MatShellGetContext(shell, &A));
  PetscCall(MatGetDiagonal(A, diagonal));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A row that is free, between its bounds, or pressed on either. */
static void ChooseRow(Stream *stream, double *v[VEC_COUNT], int i)
{
  const int state = (int)Draw(stream, 0, 4);

  if (state) v[LOWER][i] = -1, v[UPPER][i] = 2;
  v[SOLUTION][i] = state == 0 ? Draw(stream, -3, 3) : state == 1 ? Draw(stream, -1, 2) : state == 2 ? -1 : 2;
  v[PRESSURE][i] = state < 2 ? 0 : Draw(stream, 0, state == 2 ? 1 : -1);
}

/* A contact that is open, sticks or slides. One that slides in the relaxed cone lifts by mu times its slip. */
static void ChooseCone(Stream *stream, bool coulomb, double *v[VEC_COUNT], int i)
{
  enum { OPEN, STICKS, SLIDES };
  const int    state = (int)Draw(stream, 0, 3);
  const double mu = Max(0, Draw(stream, -0.1, 0.7)), angle = Draw(stream, 0, 2 * RELCP_PI);
  const double load = state == OPEN ? 0 : Draw(stream, 0.1, 2), slip = state == STICKS ? 0 : Draw(stream, 0.1, 2);
  const double drag = mu * load * (state == STICKS ? Draw(stream, 0, 1) : 1);
  const double gap = (state == OPEN ? Draw(stream, 0, 1) : 0) + (coulomb ? 0 : mu * slip);

  v[FRICTION][i] = mu, v[LAW][i] = coulomb;
  Copy((double[3]){load, -drag * cos(angle), -drag * sin(angle)}, v[SOLUTION] + i);
  Copy((double[3]){gap, slip * cos(angle), slip * sin(angle)}, v[PRESSURE] + i);
}

/* Each triple is a cone or three rows. With bounds a fourth row follows, so that cones start anywhere in a chunk. */
static PetscErrorCode ChooseSolution(Setup setup, Chunk triples, int width, Problem *p)
{
  const double defaults[VEC_COUNT] = {
      [LOWER] = PETSC_NINFINITY, [UPPER] = PETSC_INFINITY, [FRICTION] = -1, [WEIGHT] = 1, [X] = 5};
  double *v[VEC_COUNT];

  PetscFunctionBeginUser;
  for (int k = 0; k < VEC_COUNT; k++) {
    PetscCall(MatCreateVecs(p->A, &p->vecs[k], NULL));
    PetscCall(VecSet(p->vecs[k], defaults[k]));
    PetscCall(VecGetArray(p->vecs[k], &v[k]));
  }
  for (int t = triples.begin, i = 0; t < triples.end; t++, i += width) {
    Stream stream = {RandomKey(11, t), 0};
    int    kind;

    do kind = 1 << (int)Draw(&stream, 0, 3);
    while (!(kind & setup.kinds));
    if (kind != BOUNDS) ChooseCone(&stream, kind == COULOMB, v, i);
    /* The same forces solve Tresca's law with the limit that they have. */
    if (setup.kinds == MIXED && kind == COULOMB && t % 2)
      v[LAW][i + 1] = v[FRICTION][i] * v[SOLUTION][i], v[FRICTION][i] = 0;
    for (int k = kind == BOUNDS ? 0 : 3; k < width; k++) ChooseRow(&stream, v, i + k);
    for (int k = 0; k < width; k++) v[WEIGHT][i + k] = Draw(&stream, 1, 2);
  }
  for (int k = 0; k < VEC_COUNT; k++) PetscCall(VecRestoreArray(p->vecs[k], &v[k]));
  PetscCall(MatMult(p->A, p->vecs[SOLUTION], p->vecs[LINEAR]));
  PetscCall(VecAYPX(p->vecs[LINEAR], -1, p->vecs[PRESSURE]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateHessian(MPI_Comm comm, Setup setup, PetscInt count, Problem *p)
{
  static const double bands[2][5] = {{0.1, -0.2, 1, -0.2, 0.1}, {-0.25, -0.25, 1, -0.25, -0.25}};
  PetscInt            first, size;

  PetscFunctionBeginUser;
  PetscCall(MatCreateAIJ(comm, count, count, PETSC_DETERMINE, PETSC_DETERMINE, 5, NULL, 4, NULL, &p->A));
  PetscCall(MatGetOwnershipRange(p->A, &first, NULL));
  PetscCall(MatGetSize(p->A, &size, NULL));
  for (PetscInt i = first; i < first + count; i++)
    for (int k = 0; k < 5; k++)
      PetscCall(MatSetValue(p->A, i, (i + size + k - 2) % size, bands[setup.spectrum][k], ADD_VALUES));
  PetscCall(MatAssemblyBegin(p->A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(p->A, MAT_FINAL_ASSEMBLY));
  if (setup.access == ENTRIES || setup.access == NO_HESSIAN) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatCreateShell(comm, count, count, size, size, p->A, &p->hessian));
  PetscCall(MatShellSetOperation(p->hessian, MATOP_MULT, (MatOperationFn)ShellMult));
  if (setup.access == SHELL_WITH_DIAGONAL)
    PetscCall(MatShellSetOperation(p->hessian, MATOP_GET_DIAGONAL, (MatOperationFn)ShellDiagonal));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Leaves TaoSetFromOptions() to the caller. */
static PetscErrorCode Create(MPI_Comm comm, Setup setup, Problem *p)
{
  const int width = setup.kinds & BOUNDS ? 4 : 3;
  int       rank, size;

  PetscFunctionBeginUser;
  *p = (Problem){0};
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCallMPI(MPI_Comm_size(comm, &size));
  const Chunk triples = ChunkOf(setup.triples, size, rank);

  PetscCall(CreateHessian(comm, setup, width * (triples.end - triples.begin), p));
  PetscCall(ChooseSolution(setup, triples, width, p));
  PetscCall(PetscOptionsCreate(&p->options));
  PetscCall(PetscOptionsInsertString(p->options, setup.options));
  PetscCall(TaoCreate(comm, &p->tao));
  PetscCall(PetscObjectSetOptions((PetscObject)p->tao, p->options));
  PetscCall(TaoSetSolution(p->tao, p->vecs[X]));
  PetscCall(TaoSetObjectiveAndGradient(p->tao, NULL, Evaluate, p));
  Mat hessian = p->hessian ? p->hessian : p->A;

  if (setup.access != NO_HESSIAN) PetscCall(TaoSetHessian(p->tao, hessian, hessian, Hessian, NULL));
  if (setup.kinds & BOUNDS) PetscCall(TaoSetVariableBounds(p->tao, p->vecs[LOWER], p->vecs[UPPER]));
  if (setup.kinds != BOUNDS) PetscCall(ReLCPTaoSetCones(p->tao, p->vecs[FRICTION], setup.kinds == COULOMB));
  if (setup.kinds == MIXED) {
    PetscCall(PetscObjectCompose((PetscObject)p->tao, TAO_COULOMB, (PetscObject)p->vecs[LAW]));
    PetscCall(PetscObjectCompose((PetscObject)p->tao, TAO_WEIGHTS, (PetscObject)p->vecs[WEIGHT]));
  }
  PetscCall(TaoSetTolerances(p->tao, tolerance, 0, 0));
  PetscCall(TaoSetMaximumIterations(p->tao, 5000));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroy(Problem *p)
{
  PetscFunctionBeginUser;
  PetscCall(TaoDestroy(&p->tao));
  PetscCall(PetscOptionsDestroy(&p->options));
  PetscCall(MatDestroy(&p->hessian));
  PetscCall(MatDestroy(&p->A));
  for (int k = 0; k < VEC_COUNT; k++) PetscCall(VecDestroy(&p->vecs[k]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Solve(Problem *p)
{
  PetscFunctionBeginUser;
  PetscCall(TaoSetFromOptions(p->tao));
  PetscCall(TaoSolve(p->tao));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Distance(Vec a, Vec b, double *distance)
{
  Vec difference;

  PetscFunctionBeginUser;
  PetscCall(VecDuplicate(a, &difference));
  PetscCall(VecWAXPY(difference, -1, a, b));
  PetscCall(VecNorm(difference, NORM_INFINITY, distance));
  PetscCall(VecDestroy(&difference));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The Tao has left a feasible point, and has reported the residual of that point. */
static PetscErrorCode ExpectFeasibleWithTrueResidual(Problem *p)
{
  Feasible      f;
  const double *x;
  double        value, residual;
  Vec           left;

  PetscFunctionBeginUser;
  /* FeasibleGet() would move the solution inside its bounds. */
  PetscCall(VecDuplicate(p->vecs[X], &left));
  PetscCall(VecCopy(p->vecs[X], left));
  PetscCall(FeasibleGet(p->tao, &f));
  PetscCall(VecGetArrayRead(left, &x));
  for (int i = 0; i < f.count; i++) {
    Expect(x[i] >= f.lower[i] && x[i] <= f.upper[i]);
    if (FeasibleBlockSize(&f, i) == 3)
      Expect(x[i] >= 0 && hypot(x[i + 1], x[i + 2]) <= f.cones[i] * x[i] + FeasibleFixedLimit(&f, i) + 1e-14);
  }
  PetscCall(VecRestoreArrayRead(left, &x));
  PetscCall(Evaluate(p->tao, left, &value, p->tao->gradient, p));
  PetscCall(FeasibleResidual(&f, left, p->tao->gradient, &residual));
  ExpectNear(p->tao->residual, residual, 1e-14 * (1 + residual));
  PetscCall(FeasibleRestore(&f));
  PetscCall(VecDestroy(&left));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* With a condition number of 4 the error is a small multiple of the residual. A singular convex problem fixes only the
   gradient. */
static PetscErrorCode ExpectSolves(MPI_Comm comm, Setup setup)
{
  Problem p;
  double  error;

  PetscFunctionBeginUser;
  PetscCall(Create(comm, setup, &p));
  PetscCall(Solve(&p));
  if (setup.spectrum == DEFINITE) PetscCall(Distance(p.vecs[X], p.vecs[SOLUTION], &error));
  else PetscCall(Distance(p.tao->gradient, p.vecs[PRESSURE], &error));
  PetscCheck(p.tao->reason > 0 && error <= 100 * tolerance, PETSC_COMM_SELF, PETSC_ERR_PLIB,
             "'%s' on %d triples of kinds %d, access %d: %s with an error of %.7g", setup.options, setup.triples,
             setup.kinds, setup.access, TaoConvergedReasons[p.tao->reason], error);
  PetscCall(ExpectFeasibleWithTrueResidual(&p));
  PetscCall(Destroy(&p));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectSolvesEveryKind(MPI_Comm comm, const char *options, Access access)
{
  static const int kinds[] = {BOUNDS, RELAXED, COULOMB, MIXED};

  PetscFunctionBeginUser;
  for (int k = 0; k < 4; k++) PetscCall(ExpectSolves(comm, (Setup){options, kinds[k], FEW, access, DEFINITE}));
  PetscCall(ExpectSolves(comm, (Setup){options, BOUNDS | RELAXED, FEW, access, SINGULAR}));
  /* The first two leave ranks empty. */
  for (int k = 0; k < 3; k++)
    PetscCall(ExpectSolves(comm, (Setup){options, MIXED, (int[]){0, 2, MANY}[k], access, DEFINITE}));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ApgdNeedsNoHessian(MPI_Comm comm)
{
  PetscFunctionBeginUser;
  PetscCall(ExpectSolvesEveryKind(comm, "-tao_type apgd", NO_HESSIAN));
  PetscCall(ExpectSolves(comm, (Setup){"-tao_type apgd", BOUNDS, MANY, NO_HESSIAN, DEFINITE}));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PgsSolvesInEveryOrder(MPI_Comm comm)
{
  static const char *const variants[] = {
      "-tao_type pgs",
      "-tao_type pgs -tao_pgs_momentum 0",
      "-tao_type pgs -tao_pgs_sweep symmetric",
      "-tao_type pgs -tao_pgs_sweep symmetric -tao_pgs_momentum 0",
      "-tao_type pgs -tao_pgs_sweep jacobi",
      "-tao_type pgs -tao_pgs_omega 0.6",
      "-tao_type pgs -tao_pgs_omega 1.4",
      "-tao_type pgs -tao_pgs_omega 1.4 -tao_pgs_momentum 0",
      "-tao_type pgs -tao_pgs_lambda 0.7",
      "-tao_type pgs -tao_pgs_sweep jacobi -tao_pgs_omega 1.9 -tao_pgs_lambda 0.8",
  };

  PetscFunctionBeginUser;
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(variants); k++)
    PetscCall(ExpectSolvesEveryKind(comm, variants[k], ENTRIES));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PgsTakesShellHessians(MPI_Comm comm)
{
  PetscFunctionBeginUser;
  PetscCall(ExpectSolvesEveryKind(comm, "-tao_type pgs", SHELL));
  PetscCall(ExpectSolvesEveryKind(comm, "-tao_type pgs", SHELL_WITH_DIAGONAL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const char *const both[] = {"-tao_type pgs", "-tao_type apgd"};

static PetscErrorCode EarlyStopsAreFeasibleAndRepeatable(MPI_Comm comm)
{
  PetscFunctionBeginUser;
  for (int k = 0; k < 6; k++) {
    const int limit = (int[]){0, 1, 7}[k / 2];
    Problem   p[2];
    double    difference;

    for (int run = 0; run < 2; run++) {
      PetscCall(Create(comm, (Setup){both[k % 2], MIXED, MANY, ENTRIES, DEFINITE}, &p[run]));
      p[run].tao->max_it = limit; /* later PETSc versions refuse to set 0 */
      PetscCall(Solve(&p[run]));
      Expect(p[run].tao->reason == TAO_DIVERGED_MAXITS && p[run].tao->niter == limit);
      PetscCall(ExpectFeasibleWithTrueResidual(&p[run]));
    }
    PetscCall(Distance(p[0].vecs[X], p[1].vecs[X], &difference));
    Expect(difference == 0);
    for (int run = 0; run < 2; run++) PetscCall(Destroy(&p[run]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A start within 1e-8 must not stray, as it would if the first steps took the slips to be zero. */
static PetscErrorCode WarmStartsStayClose(MPI_Comm comm)
{
  PetscFunctionBeginUser;
  for (int k = 0; k < 4; k++) {
    const double offset = k / 2 ? 1e-8 : 0;
    Problem      p;
    double       error;

    PetscCall(Create(comm, (Setup){both[k % 2], MIXED, FEW, ENTRIES, DEFINITE}, &p));
    PetscCall(VecCopy(p.vecs[SOLUTION], p.vecs[X]));
    PetscCall(VecShift(p.vecs[X], offset));
    PetscCall(TaoSetMaximumIterations(p.tao, 2));
    PetscCall(Solve(&p));
    PetscCall(Distance(p.vecs[X], p.vecs[SOLUTION], &error));
    ExpectNear(error, 0, 2 * offset + 1e-14);
    Expect(p.tao->niter == (offset > 0 ? 2 : 0));
    PetscCall(Destroy(&p));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A free ring of 600 unknowns has a condition number of 1e4 on its range. Plain gradient steps would need 1e5
   iterations for a factor of 1e-9, and accelerated ones a few times sqrt(1e4) ln(1e9) = 2,000, at any scale. */
static PetscErrorCode ApgdAcceleratesAtAnyScale(MPI_Comm comm)
{
  PetscFunctionBeginUser;
  for (int k = -1; k <= 1; k++) {
    const double scale = pow(1e8, k);
    Problem      p;

    PetscCall(Create(comm, (Setup){"-tao_type apgd", RELAXED, 200, NO_HESSIAN, SINGULAR}, &p));
    PetscCall(ReLCPTaoSetCones(p.tao, NULL, PETSC_FALSE));
    PetscCall(MatScale(p.A, scale));
    PetscCall(MatMult(p.A, p.vecs[SOLUTION], p.vecs[LINEAR]));
    PetscCall(TaoSetTolerances(p.tao, 1e-9 * scale, 0, 0));
    PetscCall(Solve(&p));
    Expect(p.tao->reason > 0);
    Expect(p.evaluations < 1.2 * p.tao->niter);
    PetscCall(Destroy(&p));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RoundingDoesNotBuildUp(PETSC_UNUSED MPI_Comm comm)
{
  PetscFunctionBeginUser;
  for (int k = 0; k < 2; k++) {
    Problem p;

    PetscCall(Create(PETSC_COMM_SELF, (Setup){both[k], MIXED, FEW, ENTRIES, SINGULAR}, &p));
    PetscCall(TaoSetTolerances(p.tao, 0, 0, 0));
    PetscCall(Solve(&p));
    ExpectNear(p.tao->residual, 0, 100 * DBL_EPSILON);
    PetscCall(Destroy(&p));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UnboundedOrNanProblemsAreNotConverged(MPI_Comm comm)
{
  PetscFunctionBeginUser;
  for (int k = 0; k < 8; k++) {
    Problem p;

    PetscCall(Create(comm, (Setup){both[k % 2], k / 2 % 2 ? RELAXED : MIXED, FEW, ENTRIES, DEFINITE}, &p));
    PetscCall(MatZeroEntries(p.A));
    PetscCall(VecSet(p.vecs[LINEAR], k / 4 ? NAN : -1));
    PetscCall(TaoSetMaximumIterations(p.tao, 200));
    PetscCall(Solve(&p));
    Expect(k / 4 ? p.tao->reason == TAO_DIVERGED_NAN : p.tao->reason < 0);
    PetscCall(Destroy(&p));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PgsRefusesBadSettings(MPI_Comm comm)
{
  static const char *const cases[][2] = {
      {"-tao_pgs_omega", "0"},  {"-tao_pgs_omega", "2"},    {"-tao_pgs_omega", "nan"},      {"-tao_pgs_omega", "x"},
      {"-tao_pgs_lambda", "0"}, {"-tao_pgs_lambda", "1.5"}, {"-tao_pgs_sweep", "sideways"}, {"-tao_pgs_momentum", "x"},
  };
  Problem p;

  PetscFunctionBeginUser;
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(cases); k++) {
    PetscCall(Create(comm, (Setup){"", BOUNDS, 2, ENTRIES, DEFINITE}, &p));
    PetscCall(TaoSetType(p.tao, TAOPGS));
    PetscCall(PetscOptionsSetValue(p.options, cases[k][0], cases[k][1]));
    /* TaoSetFromOptions() would leak its own strings on the way out. */
    ExpectRefusal(p.tao->ops->setfromoptions(p.tao, NULL), cases[k][0]);
    PetscCall(Destroy(&p));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MalformedConesAreRefused(MPI_Comm comm)
{
  static const double cases[][4] = {
      {0.5, -1, 0.5, -1}, {0, 0, -1, -1}, {-1, -1, 0.5, -1}, {-1, -1, -1, 0}, {NAN, -1, -1, -1}, {INFINITY, -1, -1, -1},
  };
  Problem p;
  int     rank, size;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCallMPI(MPI_Comm_size(comm, &size));
  PetscCall(Create(comm, (Setup){"", BOUNDS, size, ENTRIES, DEFINITE}, &p));
  /* Only the first rank is wrong, so the third and fourth cases would run on into the next. */
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(cases); k++) {
    double *friction;

    PetscCall(VecGetArray(p.vecs[FRICTION], &friction));
    if (rank == 0) PetscCall(PetscArraycpy(friction, cases[k], 4));
    PetscCall(VecRestoreArray(p.vecs[FRICTION], &friction));
    ExpectRefusal(ReLCPTaoSetCones(p.tao, p.vecs[FRICTION], PETSC_TRUE), "a cone needs");
  }
  PetscCall(VecDestroy(&p.vecs[FRICTION]));
  PetscCall(VecCreateMPI(comm, rank == 0 ? 3 : 4, PETSC_DETERMINE, &p.vecs[FRICTION]));
  PetscCall(VecSet(p.vecs[FRICTION], -1));
  ExpectRefusal(ReLCPTaoSetCones(p.tao, p.vecs[FRICTION], PETSC_TRUE), "3 entries");
  PetscCall(Destroy(&p));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ConesAreReadBack(MPI_Comm comm)
{
  Problem   p;
  Vec       friction;
  PetscBool coulomb;

  PetscFunctionBeginUser;
  PetscCall(Create(comm, (Setup){"", BOUNDS, FEW, ENTRIES, DEFINITE}, &p));
  PetscCall(ReLCPTaoGetCones(p.tao, &friction, &coulomb));
  Expect(!friction && !coulomb);
  for (int k = 0; k < 2; k++) {
    PetscCall(ReLCPTaoSetCones(p.tao, p.vecs[FRICTION], k ? PETSC_TRUE : PETSC_FALSE));
    PetscCall(ReLCPTaoGetCones(p.tao, &friction, &coulomb));
    Expect(friction == p.vecs[FRICTION] && (int)coulomb == k);
  }
  PetscCall(ReLCPTaoSetCones(p.tao, NULL, PETSC_TRUE));
  PetscCall(ReLCPTaoGetCones(p.tao, &friction, &coulomb));
  Expect(!friction && !coulomb);
  ExpectRefusal(ReLCPTaoSetCones(NULL, p.vecs[FRICTION], PETSC_TRUE), "'tao' is NULL");
  ExpectRefusal(ReLCPTaoGetCones(NULL, &friction, &coulomb), "'tao' is NULL");
  ExpectRefusal(ReLCPTaoGetCones(p.tao, NULL, &coulomb), "'friction' is NULL");
  ExpectRefusal(ReLCPTaoGetCones(p.tao, &friction, NULL), "'coulomb' is NULL");
  PetscCall(Destroy(&p));
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  PetscReal            omega, lambda;
  ReLCPTaoPGSSweepType sweep_type;
  PetscBool            momentum;
} PgsValues;

static const PgsValues pgs_defaults = {1, 1, RELCP_PGS_SWEEP_FORWARD, PETSC_TRUE};

static PetscErrorCode SetPgsValues(Tao tao, PgsValues values)
{
  PetscFunctionBeginUser;
  PetscCall(ReLCPTaoPGSSetOmega(tao, values.omega));
  PetscCall(ReLCPTaoPGSSetLambda(tao, values.lambda));
  PetscCall(ReLCPTaoPGSSetSweepType(tao, values.sweep_type));
  PetscCall(ReLCPTaoPGSSetMomentum(tao, values.momentum));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectPgsValues(Tao tao, PgsValues expected)
{
  PgsValues got;

  PetscFunctionBeginUser;
  PetscCall(ReLCPTaoPGSGetOmega(tao, &got.omega));
  PetscCall(ReLCPTaoPGSGetLambda(tao, &got.lambda));
  PetscCall(ReLCPTaoPGSGetSweepType(tao, &got.sweep_type));
  PetscCall(ReLCPTaoPGSGetMomentum(tao, &got.momentum));
  Expect(got.omega == expected.omega && got.lambda == expected.lambda);
  Expect(got.sweep_type == expected.sweep_type && got.momentum == expected.momentum);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* After a few sweeps the iterate still depends on every setting. */
static PetscErrorCode PgsCallsActLikeTheirOptions(MPI_Comm comm)
{
  static const struct {
    const char *options;
    PgsValues   values;
  } cases[] = {{"-tao_pgs_omega 1.25", {1.25, 1, RELCP_PGS_SWEEP_FORWARD, PETSC_TRUE}},
               {"-tao_pgs_lambda 0.75", {1, 0.75, RELCP_PGS_SWEEP_FORWARD, PETSC_TRUE}},
               {"-tao_pgs_sweep symmetric", {1, 1, RELCP_PGS_SWEEP_SYMMETRIC, PETSC_TRUE}},
               {"-tao_pgs_sweep jacobi", {1, 1, RELCP_PGS_SWEEP_JACOBI, PETSC_TRUE}},
               {"-tao_pgs_momentum 0", {1, 1, RELCP_PGS_SWEEP_FORWARD, PETSC_FALSE}}};
  enum { BY_OPTION, BY_CALL, BY_DEFAULT, RUNS };

  PetscFunctionBeginUser;
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(cases); k++) {
    Problem p[RUNS];
    double  difference;

    for (int run = 0; run < RUNS; run++) {
      PetscCall(
          Create(comm, (Setup){run == BY_OPTION ? cases[k].options : "", MIXED, FEW, ENTRIES, DEFINITE}, &p[run]));
      PetscCall(TaoSetType(p[run].tao, TAOPGS));
      PetscCall(TaoSetMaximumIterations(p[run].tao, 4));
      if (run == BY_CALL) PetscCall(SetPgsValues(p[run].tao, cases[k].values));
      PetscCall(Solve(&p[run]));
      PetscCall(ExpectPgsValues(p[run].tao, run == BY_DEFAULT ? pgs_defaults : cases[k].values));
    }
    PetscCall(Distance(p[BY_CALL].vecs[X], p[BY_OPTION].vecs[X], &difference));
    Expect(difference == 0);
    PetscCall(Distance(p[BY_CALL].vecs[X], p[BY_DEFAULT].vecs[X], &difference));
    Expect(difference > 0);
    for (int run = 0; run < RUNS; run++) PetscCall(Destroy(&p[run]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PgsCallsRefuseBadArguments(MPI_Comm comm)
{
  PgsValues got;
  Tao       tao;

  PetscFunctionBeginUser;
  PetscCall(TaoCreate(comm, &tao));
  PetscCall(TaoSetType(tao, TAOPGS));
  ExpectRefusal(ReLCPTaoPGSSetOmega(tao, 0), "omega: 0 is not positive");
  ExpectRefusal(ReLCPTaoPGSSetOmega(tao, 2), "omega: 2 is not below 2");
  ExpectRefusal(ReLCPTaoPGSSetOmega(tao, NAN), "omega");
  ExpectRefusal(ReLCPTaoPGSSetLambda(tao, 0), "lambda: 0 is not positive");
  ExpectRefusal(ReLCPTaoPGSSetLambda(tao, 1.5), "lambda: 1.5 is above 1");
  ExpectRefusal(ReLCPTaoPGSSetLambda(tao, NAN), "lambda");
  ExpectRefusal(ReLCPTaoPGSSetSweepType(tao, (ReLCPTaoPGSSweepType)3), "3 is not a");
  ExpectRefusal(ReLCPTaoPGSSetSweepType(tao, (ReLCPTaoPGSSweepType)-1), "-1 is not a");
  PetscCall(ExpectPgsValues(tao, pgs_defaults));
  ExpectRefusal(ReLCPTaoPGSSetOmega(NULL, 1), "'tao' is NULL");
  ExpectRefusal(ReLCPTaoPGSSetLambda(NULL, 1), "'tao' is NULL");
  ExpectRefusal(ReLCPTaoPGSSetSweepType(NULL, RELCP_PGS_SWEEP_FORWARD), "'tao' is NULL");
  ExpectRefusal(ReLCPTaoPGSSetMomentum(NULL, PETSC_TRUE), "'tao' is NULL");
  ExpectRefusal(ReLCPTaoPGSGetOmega(NULL, &got.omega), "'tao' is NULL");
  ExpectRefusal(ReLCPTaoPGSGetOmega(tao, NULL), "'omega' is NULL");
  ExpectRefusal(ReLCPTaoPGSGetLambda(tao, NULL), "'lambda' is NULL");
  ExpectRefusal(ReLCPTaoPGSGetSweepType(tao, NULL), "'sweep_type' is NULL");
  ExpectRefusal(ReLCPTaoPGSGetMomentum(tao, NULL), "'momentum' is NULL");
  PetscCall(TaoDestroy(&tao));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The Tao has been a pgs before, and must keep nothing of that. */
static PetscErrorCode OtherTypesIgnorePgsSetters(MPI_Comm comm)
{
  PetscReal omega;
  Tao       tao;

  PetscFunctionBeginUser;
  PetscCall(TaoCreate(comm, &tao));
  PetscCall(TaoSetType(tao, TAOPGS));
  PetscCall(TaoSetType(tao, TAOAPGD));
  PetscCall(SetPgsValues(tao, (PgsValues){1.5, 0.5, RELCP_PGS_SWEEP_JACOBI, PETSC_FALSE}));
  ExpectRefusal(ReLCPTaoPGSGetOmega(tao, &omega), "not of the type pgs");
  PetscCall(TaoSetType(tao, TAOPGS));
  PetscCall(ExpectPgsValues(tao, pgs_defaults));
  PetscCall(TaoDestroy(&tao));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(ApgdNeedsNoHessian),
                      TEST(PgsSolvesInEveryOrder),
                      TEST(PgsTakesShellHessians),
                      TEST(EarlyStopsAreFeasibleAndRepeatable),
                      TEST(WarmStartsStayClose),
                      TEST(ApgdAcceleratesAtAnyScale),
                      TEST(RoundingDoesNotBuildUp),
                      TEST(UnboundedOrNanProblemsAreNotConverged),
                      TEST(PgsRefusesBadSettings),
                      TEST(MalformedConesAreRefused),
                      TEST(ConesAreReadBack),
                      TEST(PgsCallsActLikeTheirOptions),
                      TEST(PgsCallsRefuseBadArguments),
                      TEST(OtherTypesIgnorePgsSetters),
                      {0}};
