/* Our Tao types without bodies: solves a frictional contact problem of the FCLIB collection under Coulomb's law.

     build/examples/fclib_solve -f problem.hdf5 -o impulses.txt
     mpiexec -n 2 build/examples/fclib_solve -f problem.hdf5 -o impulses.txt -tao_type apgd -tol 1e-9 -tao_monitor

   The impulses r and the velocities u = W r + q obey the law if r = Proj(r - u'), where Proj projects on the friction
   cones and u' is u with mu times the slip added to its normal part. The error is norm(r - Proj(r - u')) / norm(q). */
#include "fclib_read.h"

#include <sys/stat.h>

static const char help[] = "Solves a local or global FCLIB problem under Coulomb's law.\n\n"
                           "  -f FILE    the problem\n"
                           "  -o FILE    receives the impulses, one per line\n"
                           "  -tol TOL   the relative error to reach (1e-7)\n"
                           "  -tao_type  pgs (the default) or apgd\n\n";

/* This rank's contacts, scaled so that A has about a unit diagonal: r = scale x, and A x + b = scale u. */
typedef struct {
  int           contacts;
  const double *mu;
  Mat           A;
  Vec           b, x, scale, friction;
  double        q_norm, b_norm, tolerance, error, scaled_error;
} Scaled;

static PetscErrorCode Distribute(const Problem *problem, Scaled *s)
{
  PetscInt      own = PETSC_DECIDE, all = problem->contacts, first, end;
  IS            rows, columns;
  Mat           slice;
  const double *q;
  double       *b;

  PetscFunctionBeginUser;
  PetscCall(PetscSplitOwnership(PETSC_COMM_WORLD, &own, &all));
  PetscCall(VecCreateMPI(PETSC_COMM_WORLD, 3 * own, 3 * all, &s->b));
  PetscCall(VecGetOwnershipRange(s->b, &first, &end));
  s->contacts = (int)own, s->mu = problem->mu + first / 3;
  PetscCall(VecGetArrayRead(problem->q, &q));
  PetscCall(VecGetArray(s->b, &b));
  for (PetscInt i = first; i < end; i++) b[i - first] = q[i];
  PetscCall(VecRestoreArray(s->b, &b));
  PetscCall(VecRestoreArrayRead(problem->q, &q));
  PetscCall(ISCreateStride(PETSC_COMM_SELF, 3 * own, first, 1, &rows));
  PetscCall(ISCreateStride(PETSC_COMM_SELF, 3 * all, 0, 1, &columns));
  PetscCall(MatCreateSubMatrix(problem->W, rows, columns, MAT_INITIAL_MATRIX, &slice));
  PetscCall(MatCreateMPIMatConcatenateSeqMat(PETSC_COMM_WORLD, slice, 3 * own, MAT_INITIAL_MATRIX, &s->A));
  PetscCall(MatDestroy(&slice));
  PetscCall(ISDestroy(&rows));
  PetscCall(ISDestroy(&columns));
  PetscFunctionReturn(0);
}

/* The two tangents share a scale, so a cone stays round and only its friction changes. */
static PetscErrorCode Rescale(Scaled *s)
{
  double *scale, *friction;

  PetscFunctionBeginUser;
  PetscCall(VecDuplicate(s->b, &s->scale));
  PetscCall(VecDuplicate(s->b, &s->friction));
  PetscCall(MatGetDiagonal(s->A, s->scale));
  PetscCall(VecSet(s->friction, -1));
  PetscCall(VecGetArray(s->scale, &scale));
  PetscCall(VecGetArray(s->friction, &friction));
  for (int i = 0; i < 3 * s->contacts; i += 3) {
    const double normal = scale[i], tangential = PetscMax(scale[i + 1], scale[i + 2]);

    scale[i] = 1 / sqrt(normal > 0 ? normal : tangential > 0 ? tangential : 1);
    scale[i + 1] = scale[i + 2] = tangential > 0 ? 1 / sqrt(tangential) : scale[i];
    friction[i] = s->mu[i / 3] * scale[i] / scale[i + 1];
  }
  PetscCall(VecRestoreArray(s->friction, &friction));
  PetscCall(VecRestoreArray(s->scale, &scale));
  PetscCall(VecNorm(s->b, NORM_2, &s->q_norm));
  PetscCall(VecPointwiseMult(s->b, s->scale, s->b));
  PetscCall(VecNorm(s->b, NORM_2, &s->b_norm));
  PetscCall(MatDiagonalScale(s->A, s->scale, s->scale));
  PetscFunctionReturn(0);
}

/* Coulomb's law minimises nothing, and our types use only the gradient. */
static PetscErrorCode Gradient(PETSC_UNUSED Tao tao, Vec x, PetscReal *objective, Vec gradient, void *context)
{
  const Scaled *s = context;

  PetscFunctionBeginUser;
  PetscCall(MatMultAdd(s->A, x, s->b, gradient));
  *objective = 0;
  PetscFunctionReturn(0);
}

static PetscErrorCode ConstantHessian(PETSC_UNUSED Tao tao, PETSC_UNUSED Vec x, PETSC_UNUSED Mat A, PETSC_UNUSED Mat P,
                                      PETSC_UNUSED void *context)
{
  return 0;
}

/* The square of r - Proj(r - u') at one contact. */
static double SquareError(double mu, const double r[3], const double u[3])
{
  const double z[3] = {r[0] - u[0] - mu * sqrt(u[1] * u[1] + u[2] * u[2]), r[1] - u[1], r[2] - u[2]};
  const double side = sqrt(z[1] * z[1] + z[2] * z[2]);
  const bool   inside = z[0] >= 0 && side <= mu * z[0];
  const double normal = inside ? z[0] : PetscMax(0, (z[0] + mu * side) / (1 + mu * mu));
  const double shrink = inside || side == 0 ? 1 : mu * normal / side;

  return PetscSqr(r[0] - normal) + PetscSqr(r[1] - shrink * z[1]) + PetscSqr(r[2] - shrink * z[2]);
}

/* Stops on the collection's measure of error. That mixes impulses with velocities, so it is blind to very small
   impulses and to those that have run away. The Tao's residual and the rounding of x must therefore be small as well.
 */
static PetscErrorCode ConvergenceTest(Tao tao, void *context)
{
  Scaled       *s = context;
  const double *x, *g, *scale;
  double        squares[2] = {0}, residual;
  PetscInt      iteration, limit;
  Vec           gradient;

  PetscFunctionBeginUser;
  PetscCall(TaoGetGradient(tao, &gradient, NULL, NULL));
  PetscCall(VecGetArrayRead(s->x, &x));
  PetscCall(VecGetArrayRead(gradient, &g));
  PetscCall(VecGetArrayRead(s->scale, &scale));
  for (int i = 0; i < 3 * s->contacts; i += 3) {
    double r[3], u[3];

    for (int k = 0; k < 3; k++) r[k] = x[i + k] * scale[i + k], u[k] = g[i + k] / scale[i + k];
    squares[0] += SquareError(s->mu[i / 3], r, u);
    squares[1] += x[i] * x[i];
  }
  PetscCall(VecRestoreArrayRead(s->scale, &scale));
  PetscCall(VecRestoreArrayRead(gradient, &g));
  PetscCall(VecRestoreArrayRead(s->x, &x));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, squares, 2, MPI_DOUBLE, MPI_SUM, PETSC_COMM_WORLD));
  PetscCall(TaoGetSolutionStatus(tao, &iteration, NULL, &residual, NULL, NULL, NULL));
  PetscCall(TaoGetMaximumIterations(tao, &limit));
  if (s->q_norm > 0) {
    s->error = sqrt(squares[0]) / s->q_norm;
    s->scaled_error = (residual + PETSC_MACHINE_EPSILON * sqrt(squares[1])) / s->b_norm;
  }
  const double excess = PetscMax(s->scaled_error / 10, s->error) / s->tolerance;

  if (excess <= 1) PetscCall(TaoSetConvergedReason(tao, TAO_CONVERGED_USER));
  else if (!isfinite(excess)) PetscCall(TaoSetConvergedReason(tao, TAO_DIVERGED_NAN));
  else if (iteration >= limit) PetscCall(TaoSetConvergedReason(tao, TAO_DIVERGED_MAXITS));
  /* pgs calls this test when it expects its residual to be under gatol, so tell it what residual should do. */
  else PetscCall(TaoSetTolerances(tao, residual / excess, 0, 0));
  PetscFunctionReturn(0);
}

static PetscErrorCode Solve(Scaled *s)
{
  Tao                tao;
  TaoType            type;
  TaoConvergedReason reason;
  PetscInt           iterations;
  PetscLogDouble     began, ended;

  PetscFunctionBeginUser;
  PetscCall(VecDuplicate(s->b, &s->x));
  PetscCall(TaoCreate(PETSC_COMM_WORLD, &tao));
  PetscCall(TaoSetType(tao, TAOPGS));
  PetscCall(TaoSetSolution(tao, s->x));
  PetscCall(TaoSetObjectiveAndGradient(tao, NULL, Gradient, s));
  PetscCall(TaoSetHessian(tao, s->A, s->A, ConstantHessian, NULL));
  PetscCall(TaoSetMaximumIterations(tao, 200000));
  PetscCall(TaoSetFromOptions(tao));
  PetscCall(TaoSetConvergenceTest(tao, ConvergenceTest, s));
  PetscCall(TaoGetType(tao, &type));
  Require(!strcmp(type, TAOPGS) || !strcmp(type, TAOAPGD),
          "-tao_type %s cannot solve Coulomb's law; use " TAOPGS " or " TAOAPGD, type);

  PetscCall(PetscTime(&began));
  PetscCall(Rescale(s));
  PetscCall(ReLCPTaoSetCones(tao, s->friction, PETSC_TRUE));
  PetscCall(TaoSolve(tao));
  PetscCall(PetscTime(&ended));

  PetscCall(TaoGetSolutionStatus(tao, &iterations, NULL, NULL, NULL, NULL, &reason));
  Require(reason > 0,
          "%s did not converge in %" PetscInt_FMT " iterations (%s): the error is %.3e, and %.3e when scaled", type,
          iterations, TaoConvergedReasons[reason], s->error, s->scaled_error);
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "Error: %.6e\nIterations: %" PetscInt_FMT "\nSolve time: %.6f s\n", s->error,
                        iterations, ended - began));
  PetscCall(TaoDestroy(&tao));
  PetscFunctionReturn(0);
}

static PetscErrorCode WriteImpulses(const char *path, int dimension, Vec impulses)
{
  VecScatter    scatter;
  Vec           all;
  const double *r;
  PetscInt      count;
  int           rank, failure = 0;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  PetscCall(VecScatterCreateToZero(impulses, &scatter, &all));
  PetscCall(VecScatterBegin(scatter, impulses, all, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(VecScatterEnd(scatter, impulses, all, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(VecGetSize(all, &count));
  PetscCall(VecGetArrayRead(all, &r));
  if (rank == 0) {
    FILE *file = fopen(path, "w");

    for (PetscInt i = 0; file && i < count; i++)
      if (i % 3 < dimension && fprintf(file, "%.16e\n", r[i]) < 0) failure = errno;
    if (!file || fclose(file)) failure = errno;
  }
  PetscCall(VecRestoreArrayRead(all, &r));
  PetscCallMPI(MPI_Bcast(&failure, 1, MPI_INT, 0, PETSC_COMM_WORLD));
  Require(!failure, "cannot write %s: %s", path, strerror(failure));
  PetscCall(VecScatterDestroy(&scatter));
  PetscCall(VecDestroy(&all));
  PetscFunctionReturn(0);
}

static bool SameFile(const char *path, const char *other)
{
  struct stat a, b;

  return !stat(path, &a) && !stat(other, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static PetscErrorCode Run(char input[PETSC_MAX_PATH_LEN])
{
  char      output[PETSC_MAX_PATH_LEN] = "";
  Problem   problem;
  Scaled    s = {.tolerance = 1e-7};
  PetscBool wants_help, wants_output;

  PetscFunctionBeginUser;
  PetscCall(ReLCPInitializePackage());
  PetscCall(PetscOptionsGetString(NULL, NULL, "-f", input, PETSC_MAX_PATH_LEN, NULL));
  PetscCall(PetscOptionsGetString(NULL, NULL, "-o", output, sizeof(output), &wants_output));
  PetscCall(PetscOptionsGetReal(NULL, NULL, "-tol", &s.tolerance, NULL));
  PetscCall(PetscOptionsHasHelp(NULL, &wants_help));
  if (wants_help && !input[0]) PetscFunctionReturn(0);
  Require(input[0], "-f FILE is missing");
  Require(!wants_output || output[0], "-o needs a file name");
  Require(!SameFile(input, output), "-o would overwrite it");
  Require(s.tolerance > 0 && isfinite(s.tolerance), "-tol is %.7g, not a positive number", s.tolerance);

  PetscCall(ProblemRead(input, &problem));
  PetscCall(Distribute(&problem, &s));
  PetscCall(Solve(&s));
  PetscCall(VecPointwiseMult(s.x, s.scale, s.x));
  if (wants_output) PetscCall(WriteImpulses(output, problem.dimension, s.x));
  Vec *vecs[] = {&s.b, &s.x, &s.scale, &s.friction};

  for (int k = 0; k < 4; k++) PetscCall(VecDestroy(vecs[k]));
  PetscCall(MatDestroy(&s.A));
  PetscCall(ProblemDestroy(&problem));
  PetscFunctionReturn(0);
}

/* One line that names the file, instead of a stack from every rank. */
static PetscErrorCode PrintError(MPI_Comm comm, PETSC_UNUSED int line, PETSC_UNUSED const char *function,
                                 PETSC_UNUSED const char *file, PetscErrorCode code, PetscErrorType type,
                                 const char *message, void *context)
{
  const char *input = context;
  int         rank, sharing, world;

  if (type != PETSC_ERROR_INITIAL) return code;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &sharing);
  MPI_Comm_size(PETSC_COMM_WORLD, &world);
  if (rank == 0) fprintf(stderr, "fclib_solve: error: %s%s%s\n", input, input[0] ? ": " : "", message);
  /* The other ranks do not know of this error, and would wait for ever. */
  if (sharing < world) MPI_Abort(PETSC_COMM_WORLD, EXIT_FAILURE);
  return code;
}

int main(int argc, char **argv)
{
  char input[PETSC_MAX_PATH_LEN] = "";

  PetscCall(PetscPushErrorHandler(ReLCPPlainErrorHandler, NULL));
  PetscCall(PetscInitialize(&argc, &argv, NULL, help));
  PetscCall(PetscPushErrorHandler(PrintError, input));
  if (Run(input)) {
    MPI_Finalize();
    return EXIT_FAILURE;
  }
  PetscCall(PetscPopErrorHandler());
  PetscCall(PetscFinalize());
  return 0;
}
