/* D, W and A: the tuned and the reference kernels against assembled matrices, and the rows against the geometry. */
#include "../support/harness.h"

static PetscErrorCode ExpectSameProduct(Mat shell, Mat assembled, bool transposed)
{
  Vec    x, y, z;
  double size, error;

  PetscFunctionBeginUser;
  PetscCall(transposed ? MatCreateVecs(shell, &y, &x) : MatCreateVecs(shell, &x, &y));
  PetscCall(VecDuplicate(y, &z));
  PetscCall(VecSetRandom(x, NULL));
  PetscCall(transposed ? MatMultTranspose(shell, x, y) : MatMult(shell, x, y));
  PetscCall(transposed ? MatMultTranspose(assembled, x, z) : MatMult(assembled, x, z));
  PetscCall(VecNorm(z, NORM_INFINITY, &size));
  PetscCall(VecAXPY(y, -1, z));
  PetscCall(VecNorm(y, NORM_INFINITY, &error));
  Expect(size > 0);
  ExpectNear(error, 0, 1e-13 * size);
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscCall(VecDestroy(&z));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Only a single rank has the quick assembly. */
static PetscErrorCode CompareQuickAssembly(ReLCP lcp, Mat W, Mat product)
{
  List entries = {0};
  Mat  quick;
  int  ranks;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(ReLCPComm(lcp), &ranks));
  PetscCall(JacobianAssembleDelassus(&lcp->recursion->qp.jacobian, W, &entries, &quick));
  Expect((quick != NULL) == (ranks == 1));
  if (quick) PetscCall(ExpectSameProduct(quick, product, false));
  PetscCall(MatDestroy(&quick));
  ListFree(&entries);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CompareWithAssembled(ReLCP lcp)
{
  Mat       D, W, A, sparse[3];
  Vec       diagonals[2];
  PetscBool same;

  PetscFunctionBeginUser;
  PetscCall(ReLCPGetOperators(lcp, &D, &W, &A));
  PetscCall(MatConvert(D, MATAIJ, MAT_INITIAL_MATRIX, &sparse[0]));
  PetscCall(MatConvert(W, MATAIJ, MAT_INITIAL_MATRIX, &sparse[1]));
  PetscCall(MatPtAP(sparse[1], sparse[0], MAT_INITIAL_MATRIX, PETSC_DEFAULT, &sparse[2]));
  PetscCall(PetscObjectTypeCompare((PetscObject)A, MATSHELL, &same));
  Expect(same);
  PetscCall(ExpectSameProduct(D, sparse[0], false));
  PetscCall(ExpectSameProduct(D, sparse[0], true));
  PetscCall(ExpectSameProduct(W, sparse[1], false));
  PetscCall(ExpectSameProduct(A, sparse[2], false));
  PetscCall(CompareQuickAssembly(lcp, W, sparse[2]));
  PetscCall(MatCreateVecs(A, &diagonals[0], &diagonals[1]));
  PetscCall(MatGetDiagonal(A, diagonals[0]));
  PetscCall(MatGetDiagonal(sparse[2], diagonals[1]));
  PetscCall(VecPointwiseDivide(diagonals[0], diagonals[0], diagonals[1]));
  for (int k = 0; k < 2; k++) {
    double ratio;

    PetscCall(k ? VecMax(diagonals[0], NULL, &ratio) : VecMin(diagonals[0], NULL, &ratio));
    ExpectNear(ratio, 1, 1e-13);
  }
  for (int k = 0; k < 2; k++) PetscCall(VecDestroy(&diagonals[k]));
  for (int k = 0; k < 3; k++) PetscCall(MatDestroy(&sparse[k]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode KernelsMatchAssembledMatrices(MPI_Comm comm)
{
  static const char *const kernels[] = {"matfree", "reference"};
  static ReLCPBody         bodies[2400];
  char                     options[256];

  PetscFunctionBeginUser;
  DrawBodies(&(Stream){1, 0}, 2400, 34, bodies);
  for (int i = 0; i < 2400; i += 50) bodies[i].fixed = PETSC_TRUE;
  for (int k = 0; k < 2; k++) {
    ReLCP lcp;

    snprintf(options, sizeof(options),
             "-relcp_mat_type %s -relcp_dynamics inertial -relcp_gravity 0,0,-60 -relcp_tol 1e-2 "
             "-relcp_box 0,34,0,34,0,34 -relcp_boundary periodic,wall,wall",
             kernels[k]);
    PetscCall(CreateScene(comm, options, 2400, bodies, &lcp));
    PetscCall(Run(lcp, 1, 0.1));
    /* Two ranks have enough rows to split them between threads. */
    Expect(lcp->statistics.constraints > (PetscInt64)2 * 2 * GRAIN_ARITHMETIC);
    PetscCall(CompareWithAssembled(lcp));
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static double Gap(const ReLCPBody bodies[2])
{
  Solid        solids[2];
  ContactPoint touch = {.normal = {1}};
  double       d[3];

  for (int k = 0; k < 2; k++) {
    solids[k].shape = bodies[k].shape;
    Copy(bodies[k].size, solids[k].size);
    memcpy(solids[k].q, bodies[k].orientation, sizeof(solids[k].q));
    SolidPrepare(&solids[k]);
  }
  AddScaled(bodies[1].position, -1, bodies[0].position, d);
  Separation(&solids[0], &solids[1], d, INFINITY, &touch);
  return touch.gap;
}

/* A row with any wrong entry would leave a gap of the order of the motion, not of its square. */
static PetscErrorCode OneSolveHoldsContactToSecondOrder(MPI_Comm comm)
{
  Stream stream = {2, 0};

  PetscFunctionBeginUser;
  for (int draw = 0; draw < 18; draw++) {
    ReLCPBody bodies[2];
    double    normal[3], arm[3];
    ReLCP     lcp;

    DrawDirection(&stream, normal);
    for (int k = 0; k < 2; k++) {
      const Solid solid = DrawSolid(&stream, (ReLCPShape)(k ? draw % 3 : draw / 3 % 3), 5);

      bodies[k] = (ReLCPBody){.id = k, .shape = solid.shape, .size = {solid.size[0], solid.size[1], solid.size[2]}};
      memcpy(bodies[k].orientation, solid.q, sizeof(solid.q));
      SolidSupport(&solid, normal, arm);
      Scale(k ? 1 : -1, arm, bodies[k].position);
      Scale(k ? -1 : 1, normal, bodies[k].force);
    }
    PetscCall(CreateScene(comm, "-relcp_type single", 2, bodies, &lcp));
    PetscCall(Run(lcp, 1, 1e-5));
    for (int k = 0; k < 2; k++) PetscCall(ReLCPGetBody(lcp, k, &bodies[k]));
    ExpectNear(Gap(bodies), 0, 1e-9);
    Expect(lcp->statistics.contacts == 1);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode EverySolverMeetsHalfTheTolerance(MPI_Comm comm)
{
  static const char *const solvers[] = {"projcg",
                                        "apgd",
                                        "interior",
                                        "interior -relcp_mat_type aij",
                                        "bbpgd",
                                        "blmvm",
                                        "bqpip",
                                        "bqpip -relcp_mat_type aij",
                                        "bbpgd -relcp_warm_start 0 -relcp_mat_type aij"};
  static ReLCPBody         bodies[60];
  char                     options[256];

  PetscFunctionBeginUser;
  DrawBodies(&(Stream){3, 0}, 60, 8, bodies);
  for (size_t s = 0; s < PETSC_STATIC_ARRAY_LENGTH(solvers); s++) {
    ReLCP lcp;

    snprintf(options, sizeof(options), "-relcp_radial_force -1 -relcp_tol 1e-5 -relcp_tao_type %s", solvers[s]);
    PetscCall(CreateScene(comm, options, 60, bodies, &lcp));
    PetscCall(Run(lcp, 3, 0.1));
    Expect(lcp->statistics.contacts > 30 && lcp->statistics.max_overlap <= 1e-5 && lcp->statistics.retries == 0);
    PetscCall(ExpectHalfTheTolerance(lcp));
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(KernelsMatchAssembledMatrices),
                      TEST(OneSolveHoldsContactToSecondOrder),
                      TEST(EverySolverMeetsHalfTheTolerance),
                      {0}};
