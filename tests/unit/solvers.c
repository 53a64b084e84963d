/* The solvers for large frictionless problems, the choice among them, and that small steps do not allocate. */
#include "../support/harness.h"

enum { COLUMNS = 20, LAYERS = 20, COUNT = 2 * COLUMNS * LAYERS };

typedef enum { PLANAR_RODS, SPHERES, MIXED, SCENES } Scene;

static const char *const scene_options[SCENES] = {"-relcp_planar -relcp_growth_rate 0.2 -relcp_radial_force -1",
                                                  "-relcp_radial_force -1",
                                                  "-relcp_dynamics inertial -relcp_gravity -4,0,-10 -relcp_box "
                                                  "-0.503,30,-1,30,-0.503,30 -relcp_boundary wall,none,wall"};

/* Bodies that nearly touch on a lattice. Some of the mixed ones are fixed, and some are joined. */
static PetscErrorCode CreateLattice(MPI_Comm comm, Scene scene, const char *options, ReLCP *lcp)
{
  static ReLCPBody bodies[COUNT];
  Stream           stream = {5, 0};
  char             all[512];

  PetscFunctionBeginUser;
  for (int i = 0; i < COUNT; i++) {
    const int column = i % COLUMNS, layer = i / COLUMNS % LAYERS, sheet = i / (COLUMNS * LAYERS);

    bodies[i] =
        Sphere(i, 1.004 * column + Draw(&stream, 0, 0.003), 1.004 * sheet + Draw(&stream, 0, 0.003), 1.004 * layer);
    if (scene == PLANAR_RODS)
      bodies[i] = Rod(i, 0.25, 2,
                      (double[3]){2.004 * (column - 10) + 0.7 * (layer % 2), 0.504 * (layer + LAYERS * (sheet - 1)), 0},
                      (double[3]){1, Draw(&stream, -0.002, 0.002), 0});
    if (scene == MIXED && i % 3) {
      bodies[i].shape = RELCP_ELLIPSOID, bodies[i].size[1] = 0.495, bodies[i].size[2] = 0.49;
      DrawOrientation(&stream, bodies[i].orientation);
    }
    bodies[i].fixed = scene == MIXED && i % 97 == 0 ? PETSC_TRUE : PETSC_FALSE;
  }
  snprintf(all, sizeof(all), "%s %s", scene_options[scene], options);
  PetscCall(CreateScene(comm, all, COUNT, bodies, lcp));
  for (int i = 1; scene == MIXED && i < 40; i += 4) {
    ReLCPJoint joint = {.type = i % 8 == 1 ? RELCP_JOINT_BALL : RELCP_JOINT_SPRING,
                        .id = {i, i + 1},
                        .stiffness = 50,
                        .rest_length = 1};
    int        rank;

    PetscCallMPI(MPI_Comm_rank(comm, &rank));
    Copy(bodies[i].position, joint.anchor), Copy(bodies[i + 1].position, joint.second_anchor);
    PetscCall(ReLCPAddJoints(*lcp, rank == 0, &joint));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectTao(ReLCP lcp, TaoType type)
{
  PetscBool same;

  PetscFunctionBeginUser;
  PetscCall(PetscObjectTypeCompare((PetscObject)lcp->recursion->qp.tao, type, &same));
  Expect(same);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The motion of one LCP is unique, so every solver has to find that of projcg, which works in double precision on
   products alone. */
static PetscErrorCode AllFindTheSameMotion(MPI_Comm comm)
{
  static const char *const solvers[] = {"projcg",
                                        "apgd",
                                        "apgd -relcp_mat_type reference",
                                        "interior",
                                        "interior -relcp_tao_interior_ksp_type cg -relcp_tao_interior_ksp_rtol 1e-13",
                                        "interior -relcp_tao_interior_pc_type redundant"};
  static ReLCPBody         expected[COUNT], found[COUNT];
  char                     options[256];

  PetscFunctionBeginUser;
  for (Scene scene = 0; scene < SCENES; scene++) {
    for (size_t s = 0; s < PETSC_STATIC_ARRAY_LENGTH(solvers); s++) {
      ReLCP lcp;

      snprintf(options, sizeof(options), "-relcp_type single -relcp_tol 1e-8 -relcp_tao_type %s", solvers[s]);
      PetscCall(CreateLattice(comm, scene, options, &lcp));
      PetscCall(Run(lcp, 1, 0.1));
      Expect(lcp->statistics.retries == 0 && lcp->statistics.contacts > 100 &&
             lcp->statistics.constraints > MIN_APGD_SIMD_ROWS);
      for (int i = 0; i < COUNT; i += 23) {
        PetscCall(ReLCPGetBody(lcp, i, s ? &found[i] : &expected[i]));
        for (int k = 0; s && k < 3; k++) ExpectNear(found[i].position[k], expected[i].position[k], 1e-5);
      }
      PetscCall(ReLCPDestroy(&lcp));
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Later solves have parallel rows for apgd, and new edges for the factorisation. */
static PetscErrorCode RecursionsKeepTheOverlapBound(MPI_Comm comm)
{
  static const char *const solvers[] = {"-relcp_tol 1e-6", "-relcp_tol 1e-6 -relcp_tao_type apgd",
                                        "-relcp_tol 1e-6 -relcp_tao_type interior"};

  PetscFunctionBeginUser;
  for (int k = 0; k < 6; k++) {
    ReLCP  lcp;
    double twins = 0;

    PetscCall(CreateLattice(comm, k % 2 ? MIXED : PLANAR_RODS, solvers[k / 2], &lcp));
    PetscCall(Run(lcp, 2, 0.05));
    Expect(lcp->statistics.recursions > 1 && lcp->statistics.max_overlap <= 1e-6 && lcp->statistics.retries == 0);
    for (int r = 0; r < RecursionRows(lcp)->count; r++) twins += RecursionRows(lcp)->parallel_row[r] >= 0;
    PetscCall(Reduce(comm, MPI_SUM, 1, &twins));
    Expect(twins > 0);
    PetscCall(ExpectHalfTheTolerance(lcp));
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A planar column of spheres with a heavy one on top. Each contact bears the weight above it. */
static PetscErrorCode ChoiceFollowsTheDifficulty(MPI_Comm comm)
{
  enum { HEIGHT = 400 };
  static ReLCPBody column[HEIGHT];
  const double     heavy = 1e4;
  ReLCPContact    *contacts;
  ReLCP            lcp;
  int              count;

  PetscFunctionBeginUser;
  for (int i = 0; i < HEIGHT; i++) column[i] = Sphere(i, 0, i + 0.5, 0), column[i].mass = i + 1 < HEIGHT ? 1 : heavy;
  PetscCall(CreateScene(
      comm,
      "-relcp_planar -relcp_dynamics inertial -relcp_gravity 0,-1,0 -relcp_tol 1e-9 -relcp_box -1,1,0,500,-1,1 "
      "-relcp_boundary none,wall,none",
      HEIGHT, column, &lcp));
  PetscCall(Run(lcp, 1, 0.1));
  PetscCall(ExpectTao(lcp, TAOINTERIOR));
  PetscCall(GatherContacts(lcp, &count, &contacts));
  Expect(count == HEIGHT);
  for (int k = 0; k < count; k++) {
    const double above = HEIGHT - 1 - rint(contacts[k].point[1]);

    /* Gap errors of 5e-10 add up to an error of 2e-5 in the top's acceleration. */
    ExpectNear(contacts[k].force, heavy + above, 2e-5 * (heavy + HEIGHT));
  }
  PetscCall(PetscFree(contacts));
  /* At rest the last step's forces are the solution, and the selector returns to a lower level. */
  PetscCall(Run(lcp, 30, 0.1));
  Expect(lcp->recursion->qp.selector.record.histories[0].level < LEVEL_INTERIOR);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The channel is as wide as the rods, so their file cannot buckle. */
static PetscErrorCode JamIsFoundByEverySolver(MPI_Comm comm)
{
  enum { LENGTH = 300 };
  static const char *const solvers[] = {"", "-relcp_tao_type apgd", "-relcp_tao_type interior"};
  static ReLCPBody         row[LENGTH];
  char                     options[256];

  PetscFunctionBeginUser;
  for (int i = 0; i < LENGTH; i++) row[i] = Rod(i, 0.25, 1, (double[3]){i + 0.5, 0, 0}, (double[3]){1, 0, 0});
  for (int k = 0; k < 3; k++) {
    ReLCP lcp;

    snprintf(options, sizeof(options),
             "-relcp_planar -relcp_growth_rate 1 -relcp_box 0,300,-0.25,0.25,-1,1 -relcp_boundary wall,wall,none "
             "-relcp_max_retries 0 %s",
             solvers[k]);
    PetscCall(CreateScene(comm, options, LENGTH, row, &lcp));
    ExpectRefusal(ReLCPStep(lcp, 0.01), "no motion satisfies all constraints");
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static int allocations;
static PetscErrorCode (*allocate)(size_t, PetscBool, int, const char[], const char[], void **);

static PetscErrorCode CountAllocation(size_t size, PetscBool clear, int line, const char function[], const char file[],
                                      void **result)
{
  allocations++;
  return allocate(size, clear, line, function, file, result);
}

/* One ellipsoid pushes another, with one or two rows in a step. A Tao cannot be set up without allocating, so this
   tests its reuse. Only a step that rebuilds the neighbour list may allocate. */
static PetscErrorCode TwoBodiesStepWithoutAllocating(PETSC_UNUSED MPI_Comm comm)
{
  static const char *const options[] = {"-relcp_tol 1e-10", "-relcp_tol 1e-10 -relcp_friction 0.01"};
  ReLCPBody                bodies[2];

  PetscFunctionBeginUser;
  for (int i = 0, sign = -1; i < 2; i++, sign = 1)
    bodies[i] = (ReLCPBody){.id = i,
                            .shape = RELCP_ELLIPSOID,
                            .size = {1, 1, 2},
                            .position = {0.5 * sign, 1.5 * sign, 0},
                            .orientation = {sqrt(0.5), -0.5, 0.5, 0},
                            .force = {0, -sign, 0}};
  for (int k = 0; k < 2; k++) {
    PetscInt64 fewest = 100, most = 0;
    ReLCP      lcp;

    PetscCall(CreateScene(PETSC_COMM_SELF, options[k], 2, bodies, &lcp));
    for (int step = 0; step < 80; step++) PetscCall(ReLCPStep(lcp, step % 2 ? 0.1 : 1e-4));
    for (int step = 0; step < 40; step++) {
      const double listed = lcp->contacts->neighbours.skins.poses.items[0].x[1];

      allocate = PetscTrMalloc, PetscTrMalloc = CountAllocation, allocations = 0;
      PetscCall(ReLCPStep(lcp, step % 2 ? 0.1 : 1e-4));
      PetscTrMalloc = allocate;
      if (lcp->contacts->neighbours.skins.poses.items[0].x[1] != listed) continue;
      ExpectNear(allocations, 0, 0);
      fewest = PetscMin(fewest, lcp->statistics.constraints), most = PetscMax(most, lcp->statistics.constraints);
    }
    Expect(lcp->statistics.contacts > 0 && most > fewest);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(AllFindTheSameMotion),           TEST(RecursionsKeepTheOverlapBound),
                      TEST(ChoiceFollowsTheDifficulty),     TEST(JamIsFoundByEverySolver),
                      TEST(TwoBodiesStepWithoutAllocating), {0}};
