/* Mobilities that couple the bodies. */
#include "../support/harness.h"

/* Speeds are over Stokes's, and s is the radius over the distance. */
static PetscErrorCode TwoSpheresSettleAtTheClosedFormSpeed(MPI_Comm comm)
{
  const double stokes = 1 / (6 * RELCP_PI * 2 * 0.5), s = 0.5 / 1.5;
  ReLCP        lcp;

  PetscFunctionBeginUser;
  for (int in_line = 0; in_line < 2; in_line++) {
    ReLCPBody spheres[2] = {Sphere(0, 0, 0, 0), Sphere(1, in_line ? 0 : 1.5, 0, in_line ? 1.5 : 0)};

    spheres[0].force[2] = spheres[1].force[2] = -1;
    PetscCall(CreateScene(comm, "-relcp_mobility rpy -relcp_viscosity 2", 2, spheres, &lcp));
    PetscCall(Run(lcp, 5, 1));
    PetscCall(GatherBodies(lcp, 2, spheres));
    for (int i = 0; i < 2; i++) {
      ExpectNear(-spheres[i].velocity[2] / stokes, in_line ? 1 + 1.5 * s - s * s * s : 1 + 0.75 * s + 0.5 * s * s * s,
                 1e-13);
      /* Each is dragged down on the side that faces the other. */
      ExpectNear(spheres[i].angular_velocity[1], in_line ? 0 : (i ? -1 : 1) / (8 * RELCP_PI * 2 * 1.5 * 1.5), 1e-15);
    }
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* By symmetry the contact carries half the force, and the pair moves as if each had that. */
static PetscErrorCode PushedSphereSharesItsForceUnderEverySolver(MPI_Comm comm)
{
  static const char *const solvers[] = {"",
                                        "-relcp_friction 0.5",
                                        "-relcp_mat_type aij",
                                        "-relcp_tao_type pgs",
                                        "-relcp_tao_type apgd",
                                        "-relcp_tao_type interior",
                                        "-relcp_tao_type blmvm",
                                        "-relcp_tao_type bqpip",
                                        "-relcp_planar"};
  char                     options[128];
  ReLCP                    lcp;

  PetscFunctionBeginUser;
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(solvers); k++) {
    ReLCPBody     spheres[2] = {Sphere(0, 0, 0, 0), Sphere(1, 1, 0, 0)};
    ReLCPContact *contacts;
    int           count;

    spheres[0].force[0] = 2;
    snprintf(options, sizeof(options), "-relcp_mobility rpy -relcp_tol 1e-8 %s", solvers[k]);
    PetscCall(CreateScene(comm, options, 2, spheres, &lcp));
    PetscCall(Run(lcp, 2, 0.5));
    PetscCall(GatherBodies(lcp, 2, spheres));
    PetscCall(GatherContacts(lcp, &count, &contacts));
    Expect(count == 1);
    ExpectNear(contacts[0].force, 1, 1e-6);
    ExpectNear(spheres[1].velocity[0], (1 + 0.75 - 0.125) / (3 * RELCP_PI), 1e-7);
    PetscCall(PetscFree(contacts));
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DenseRpy(int count, const ReLCPBody spheres[], double matrix[])
{
  ReLCP lcp;
  Mat   M = NULL;
  Vec   x, y;

  PetscFunctionBeginUser;
  PetscCall(CreateScene(PETSC_COMM_SELF, "", count, spheres, &lcp));
  PetscCall(ReLCPSetUp(lcp));
  for (int i = 0; i < count; i++)
    lcp->bodies->body[i].solid = SolidMake(RELCP_SPHERE, spheres[i].size, NULL),
    Copy(spheres[i].position, lcp->bodies->body[i].solid.x);
  PetscCall(RpyUpdate(lcp->mobility, &M));
  PetscCall(MatCreateVecs(M, &x, &y));
  for (int c = 0; c < MOTION * count; c++) {
    PetscCall(VecSet(x, 0));
    PetscCall(VecSetValue(x, c, 1, INSERT_VALUES));
    PetscCall(MatMult(M, x, y));
    PetscCall(GatherVec(y, MOTION * count, matrix + MOTION * count * c));
  }
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscCall(MatDestroy(&M));
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RpyIsContinuousAndPositiveThroughOverlaps(PETSC_UNUSED MPI_Comm comm)
{
  enum { COUNT = 10, SIZE = MOTION * COUNT };
  static double sides[2][4 * MOTION * MOTION], m[SIZE][SIZE];
  ReLCPBody     spheres[COUNT];
  Stream        stream = {1, 0};

  PetscFunctionBeginUser;
  for (int touching = 0; touching < 2; touching++) {
    for (int side = 0; side < 2; side++) {
      const double r = (touching ? 1.3 : 0.3) + (side ? 1e-9 : -1e-9);

      spheres[0] = Sphere(0, 0, 0, 0), spheres[1] = Sphere(1, 0.6 * r, 0.8 * r, 0), spheres[1].size[0] = 0.8;
      PetscCall(DenseRpy(2, spheres, sides[side]));
    }
    for (int e = 0; e < 4 * MOTION * MOTION; e++) ExpectNear(sides[0][e], sides[1][e], 1e-8);
  }
  for (int i = 0; i < COUNT; i++)
    spheres[i] = Sphere(i, Draw(&stream, 0, 2), Draw(&stream, 0, 2), Draw(&stream, 0, 1)),
    spheres[i].size[0] = Draw(&stream, 0.1, 0.9);
  PetscCall(DenseRpy(COUNT, spheres, m[0]));
  for (int e = 0; e < SIZE * SIZE; e++) ExpectNear(m[e / SIZE][e % SIZE], m[e % SIZE][e / SIZE], 1e-11);
  /* Gaussian elimination meets only positive pivots. */
  for (int k = 0; k < SIZE; k++) {
    Expect(m[k][k] > 0);
    for (int i = k + 1; i < SIZE; i++)
      for (int j = k + 1; j < SIZE; j++) m[i][j] -= m[i][k] * m[k][j] / m[k][k];
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  MatType type;
  bool    resistance;
  double  factor;
  int     missing_rows;
} Form;

/* The isotropic mobility for a drag of 1, or its inverse, times a factor. */
static PetscErrorCode SpellOut(PETSC_UNUSED ReLCP lcp, PETSC_UNUSED PetscReal time, DM swarm, Mat *matrix,
                               void *context)
{
  const Form *form = context;
  Fields      fields;
  Solid       solid;
  PetscInt    first, end;

  PetscFunctionBeginUser;
  PetscCall(FieldsGet(swarm, &fields));
  if (!*matrix) {
    const int rows = PetscMax(MOTION * fields.count - form->missing_rows, 0);

    PetscCall(MatCreate(PetscObjectComm((PetscObject)swarm), matrix));
    PetscCall(MatSetSizes(*matrix, rows, rows, PETSC_DETERMINE, PETSC_DETERMINE));
    PetscCall(MatSetType(*matrix, form->type));
    PetscCall(MatSetUp(*matrix));
  }
  PetscCall(MatGetOwnershipRange(*matrix, &first, &end));
  for (int row = 0; row < end - first; row++) {
    FieldsSolid(&fields, row / MOTION, &solid);
    const double length = 2 * SolidOuterRadius(&solid), drag = row % MOTION < 3 ? length : pow(length, 3) / 12;

    PetscCall(MatSetValue(*matrix, first + row, first + row, form->factor * (form->resistance ? drag : 1 / drag),
                          INSERT_VALUES));
  }
  PetscCall(FieldsRestore(swarm, &fields));
  PetscCall(MatAssemblyBegin(*matrix, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(*matrix, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

enum { PACKED = 18 };

/* Bodies that are drawn together round a fixed one. Two are joined, and one leaves on the way. */
static PetscErrorCode Pack(MPI_Comm comm, const char *more, Form *form, ReLCPBody bodies[PACKED])
{
  Stream stream = {2, 0};
  char   options[256];
  ReLCP  lcp;
  int    rank;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  DrawBodies(&stream, PACKED, 1, bodies);
  for (int i = 0; i < PACKED; i++) {
    const int place[3] = {i % 3, i / 3 % 3, i / 9};

    bodies[i].id = i, bodies[i].fixed = i == 4 ? PETSC_TRUE : PETSC_FALSE;
    for (int k = 0; k < 3; k++)
      bodies[i].position[k] += 5.0 * (place[k] - 1), bodies[i].force[k] = -3 * bodies[i].position[k];
  }
  snprintf(options, sizeof(options), "-relcp_tol 1e-7 %s", more);
  PetscCall(CreateScene(comm, options, PACKED, bodies, &lcp));
  PetscCall(ReLCPAddJoints(lcp, rank == 0, &(ReLCPJoint){.id = {0, 1}, .anchor = {-2, -5, -5}}));
  if (form) PetscCall((form->resistance ? ReLCPSetResistanceFunction : ReLCPSetMobilityFunction)(lcp, SpellOut, form));
  PetscCall(Run(lcp, 8, 0.05));
  PetscCall(ReLCPRemoveBodies(lcp, rank == 0, &(PetscInt64){PACKED - 1}));
  PetscCall(Run(lcp, 6, 0.05));
  Expect(lcp->statistics.contacts >= 5);
  PetscCall(GatherBodies(lcp, PACKED, bodies));
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AnyFormOfAMobilityMovesBodiesAlike(MPI_Comm comm)
{
  Form      forms[] = {{MATAIJ, false, 1, 0}, {MATDENSE, false, 1, 0}, {MATAIJ, true, 1, 0}};
  ReLCPBody expected[PACKED], found[PACKED];

  PetscFunctionBeginUser;
  PetscCall(Pack(comm, "", NULL, expected));
  for (size_t f = 0; f < PETSC_STATIC_ARRAY_LENGTH(forms); f++) {
    PetscCall(Pack(comm, forms[f].resistance ? "-relcp_resistance_ksp_type preonly" : "", &forms[f], found));
    for (int e = 0; e < 3 * PACKED; e++)
      ExpectNear(found[e / 3].position[e % 3], expected[e / 3].position[e % 3], 1e-3);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UnfitMatricesAreRefused(MPI_Comm comm)
{
  static const char *const texts[] = {"Body 3: the mobility has -", "5 rows and 5 columns", "-relcp_kt: 1 needs",
                                      "needs -relcp_dynamics overdamped"};
  static const char *const options[] = {"", "", "-relcp_kt 1", "-relcp_dynamics inertial"};
  const ReLCPBody          sphere = Sphere(3, 0, 0, 0);
  ReLCP                    lcp;

  PetscFunctionBeginUser;
  for (int k = 0; k < 4; k++) {
    Form form = {MATAIJ, false, k == 0 ? -1 : 1, k == 1};

    PetscCall(CreateScene(comm, options[k], 1, &sphere, &lcp));
    PetscCall(ReLCPSetMobilityFunction(lcp, SpellOut, &form));
    ExpectRefusal(ReLCPStep(lcp, 0.1), texts[k]);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A drag of 1 on each of two bodies, and of 3 on their relative motion. */
static PetscErrorCode Lubricate(PETSC_UNUSED ReLCP lcp, PETSC_UNUSED PetscReal time, DM swarm, Mat *matrix,
                                PETSC_UNUSED void *context)
{
  PetscInt count, first, end;

  PetscFunctionBeginUser;
  PetscCall(DMSwarmGetLocalSize(swarm, &count));
  if (!*matrix)
    PetscCall(MatCreateAIJ(PetscObjectComm((PetscObject)swarm), MOTION * count, MOTION * count, PETSC_DETERMINE,
                           PETSC_DETERMINE, 2, NULL, 1, NULL, matrix));
  PetscCall(MatGetOwnershipRange(*matrix, &first, &end));
  for (PetscInt row = first; row < end; row++)
    PetscCall(MatSetValues(*matrix, 1, &row, 2, (PetscInt[]){row, (row + MOTION) % (2 * MOTION)}, (double[]){4, -3},
                           INSERT_VALUES));
  PetscCall(MatAssemblyBegin(*matrix, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(*matrix, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FixedBodyExertsItsDrag(MPI_Comm comm)
{
  ReLCPBody pair[2] = {Sphere(0, 0, 0, 0), Sphere(1, 0, 3, 0)};
  ReLCP     lcp;

  PetscFunctionBeginUser;
  pair[0].force[0] = 1, pair[1].fixed = PETSC_TRUE;
  PetscCall(CreateScene(comm, "", 2, pair, &lcp));
  PetscCall(ReLCPSetResistanceFunction(lcp, Lubricate, NULL));
  PetscCall(ReLCPStep(lcp, 0.1));
  PetscCall(ReLCPGetBody(lcp, 0, pair));
  ExpectNear(pair[0].velocity[0], 1.0 / 4, 1e-10);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(FixedBodyExertsItsDrag),
                      TEST(TwoSpheresSettleAtTheClosedFormSpeed),
                      TEST(PushedSphereSharesItsForceUnderEverySolver),
                      TEST(RpyIsContinuousAndPositiveThroughOverlaps),
                      TEST(AnyFormOfAMobilityMovesBodiesAlike),
                      TEST(UnfitMatricesAreRefused),
                      {0}};
