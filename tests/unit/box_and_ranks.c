/* Periodic boxes, ghosts, migration and balance. */
#include "../support/harness.h"

static PetscErrorCode TwoSpheresInOnePeriodTouchTwice(MPI_Comm comm)
{
  ReLCPBody spheres[2] = {Sphere(0, 0, 0, 0), Sphere(1, 1, 0, 0)};
  ReLCP     lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateScene(comm, "-relcp_box 0,2,0,0,0,0 -relcp_boundary periodic,none,none", 2, spheres, &lcp));
  PetscCall(Run(lcp, 1, 0.1));
  Expect(lcp->statistics.constraints == 2);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RodLongerThanThePeriodIsRefused(MPI_Comm comm)
{
  const ReLCPBody rod = Rod(9, 0.5, 6, (double[3]){1, 1, 1}, (double[3]){1, 0, 0});
  ReLCP           lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateScene(comm, "-relcp_box 0,5,0,9,0,9 -relcp_boundary periodic,periodic,periodic", 1, &rod, &lcp));
  for (int again = 0; again < 2; again++)
    ExpectRefusal(ReLCPStep(lcp, 0.1),
                  "Body 9 is 6 long, so it could touch its own image across the period of 5 along x");
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode OverlapAcrossThePeriodIsShared(MPI_Comm comm)
{
  ReLCPBody spheres[2] = {Sphere(0, 0.3, 5, 5), Sphere(1, 9.5, 5, 5)};
  ReLCP     lcp;

  PetscFunctionBeginUser;
  PetscCall(
      CreateScene(comm, "-relcp_box 0,10,0,10,0,10 -relcp_boundary periodic,periodic,periodic", 2, spheres, &lcp));
  PetscCall(Run(lcp, 2, 0.1));
  for (int k = 0; k < 2; k++) {
    PetscCall(ReLCPGetBody(lcp, k, &spheres[k]));
    ExpectNear(spheres[k].position[0], k ? 9.4 : 0.4, 1e-9);
  }
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* One sphere pushes another at speed 1 with a contact force of 1, so the virial is 1 times their distance. */
static PetscErrorCode PushedPairCirclesTheBox(MPI_Comm comm)
{
  ReLCPBody spheres[2] = {Sphere(0, 0.25, 1, 1), Sphere(1, 1.25, 1, 1)};
  ReLCP     lcp;
  Fields    fields;

  PetscFunctionBeginUser;
  spheres[0].force[0] = 2;
  PetscCall(CreateScene(comm, "-relcp_box 0,4,0,2,0,3 -relcp_boundary periodic,periodic,periodic", 2, spheres, &lcp));
  for (int step = 0; step < 90; step++) {
    PetscCall(ReLCPStep(lcp, 0.1));
    ExpectNear(lcp->statistics.pressure, 1.0 / (3 * 24), 1e-10);
    /* The cached force survives every wrap, migration and new neighbour list. */
    Expect(step == 0 || lcp->statistics.qp_iterations == 0);
  }
  PetscCall(FieldsGet(lcp->bodies->swarm, &fields));
  for (int i = 0; i < fields.count; i++) {
    ExpectNear(fields.x[i][0], 1.25 + (double)fields.id[i], 1e-9);
    Expect(fields.image[i][0] == 2);
    ExpectNear(fields.contact_force[i][0], fields.id[i] ? 1 : -1, 1e-9);
    ExpectNear(fields.stress[i][0], -0.5 / (RELCP_PI / 6), 1e-9);
  }
  PetscCall(FieldsRestore(lcp->bodies->swarm, &fields));
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Rods of length 10 along x, whose centres spread over 4 along x and less across it, so that each of 4 ranks gets a
   slab about 1 wide. A weak field presses them together. */
static PetscErrorCode LongRodsInThinSubdomainsMatchOneRank(MPI_Comm comm)
{
  ReLCPBody     rods[16];
  ReLCPContact *contacts[2];
  int           counts[2];

  PetscFunctionBeginUser;
  for (int i = 0; i < 16; i++) {
    rods[i] = Rod(100 - 3 * i, 0.02, 10, (double[3]){0.25 * (7 * i % 16), 0.04 * i, 0}, (double[3]){1, 0, 0});
    rods[i].force[1] = 7.5 - i;
  }
  for (int k = 0; k < 2; k++) {
    ReLCP lcp;

    PetscCall(CreateScene(k ? comm : PETSC_COMM_SELF, "-relcp_planar -relcp_tol 1e-10", 16, rods, &lcp));
    PetscCall(Run(lcp, 3, 1e-3));
    PetscCall(GatherContacts(lcp, &counts[k], &contacts[k]));
    PetscCall(ReLCPDestroy(&lcp));
  }
  Expect(counts[0] >= 15 && counts[1] == counts[0]);
  for (int c = 0; c < counts[0]; c++) {
    Expect(contacts[0][c].id[0] == contacts[1][c].id[0] && contacts[0][c].id[1] == contacts[1][c].id[1]);
    ExpectNear(contacts[1][c].force, contacts[0][c].force, 1e-4);
  }
  for (int k = 0; k < 2; k++) PetscCall(PetscFree(contacts[k]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FewerBodiesThanRanks(MPI_Comm comm)
{
  static const char *const solvers[] = {"", "-relcp_tao_type blmvm", "-relcp_tao_type bqpip", "-relcp_mat_type aij"};
  ReLCPBody                spheres[2] = {Sphere(0, 0, 0, 0), Sphere(1, 1, 0, 0)}, moved;

  PetscFunctionBeginUser;
  spheres[0].force[0] = 2;
  for (int k = 0; k < 12; k++) {
    const int count = k % 3;
    ReLCP     lcp;

    PetscCall(CreateScene(comm, solvers[k / 3], count, spheres, &lcp));
    PetscCall(Run(lcp, 3, 0.1));
    Expect(lcp->statistics.step == 3 && lcp->statistics.bodies == count);
    if (count) {
      PetscCall(ReLCPGetBody(lcp, 0, &moved));
      ExpectNear(moved.position[0], 0.6 / count, 1e-6);
    }
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RanksStayBalancedAsACloudDrifts(MPI_Comm comm)
{
  static ReLCPBody cloud[1000];
  Stream           stream = {1, 0};
  ReLCP            lcp;
  int              size;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(comm, &size));
  for (int i = 0; i < 1000; i++) {
    cloud[i] = Sphere(i, 0, 0, 0);
    for (int k = 0, rest = i; k < 3; k++, rest /= 10) cloud[i].position[k] = 8 * (rest % 10) + Draw(&stream, 0, 4);
    cloud[i].force[0] = cloud[i].force[1] = cloud[i].force[2] = 4;
  }
  PetscCall(CreateScene(comm, "", 1000, cloud, &lcp));
  for (int step = 0; step < 25; step++) {
    PetscCall(ReLCPStep(lcp, 1));
    Expect(lcp->bodies->owned <= 1.1 * 1000 / size && lcp->bodies->total - lcp->bodies->owned <= 500);
  }
  PetscCall(ReLCPGetBody(lcp, 500, &cloud[0]));
  ExpectNear(cloud[0].position[2], cloud[500].position[2] + 100, 1e-11);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The huge sphere is a ghost wherever it is needed, and its rank does not collect the small ones. */
static PetscErrorCode HugeSphereCarriesSmallOnes(MPI_Comm comm)
{
  static ReLCPBody spheres[901] = {{.id = -1, .size = {100}, .fixed = PETSC_TRUE}};
  Stream           stream = {2, 0};
  ReLCP            lcp;
  int              size;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(comm, &size));
  for (int i = 1; i <= 900; i++) {
    spheres[i] = Sphere(i, 0, 0, 0);
    DrawDirection(&stream, spheres[i].force);
    Scale(-100.7, spheres[i].force, spheres[i].position);
  }
  PetscCall(CreateScene(comm, "", 901, spheres, &lcp));
  PetscCall(Run(lcp, 5, 0.1));
  for (int i = 0; i < lcp->bodies->owned; i++)
    if (!lcp->bodies->body[i].fixed) ExpectNear(Norm(lcp->bodies->body[i].solid.x), 100.5, 1e-4);
  Expect(size == 1 || lcp->bodies->total < 0.75 * 901);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The spheres are 4 apart in 64 layers of 16, so a rank needs at most two layers on each side. */
static PetscErrorCode WrappedBodyBringsNoFarGhosts(MPI_Comm comm)
{
  static ReLCPBody lattice[1024];
  ReLCP            lcp;

  PetscFunctionBeginUser;
  for (int i = 0; i < 1024; i++) lattice[i] = Sphere(i, 4 * (i >> 4), 4 * (i >> 2 & 3), 4 * (i & 3));
  PetscCall(CreateScene(comm, "-relcp_box 0,256,0,16,0,16 -relcp_boundary periodic,none,none", 1024, lattice, &lcp));
  PetscCall(ReLCPStep(lcp, 0.1));
  for (int i = 0; i < lcp->bodies->owned; i++)
    if (lcp->bodies->body[i].id == 0) lcp->bodies->body[i].solid.x[0] += 256;
  PetscCall(HaloExtend(lcp->bodies));
  Expect(lcp->bodies->total - lcp->bodies->owned <= 4 * 16);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(TwoSpheresInOnePeriodTouchTwice),      TEST(RodLongerThanThePeriodIsRefused),
                      TEST(OverlapAcrossThePeriodIsShared),       TEST(PushedPairCirclesTheBox),
                      TEST(LongRodsInThinSubdomainsMatchOneRank), TEST(FewerBodiesThanRanks),
                      TEST(RanksStayBalancedAsACloudDrifts),      TEST(HugeSphereCarriesSmallOnes),
                      TEST(WrappedBodyBringsNoFarGhosts),         {0}};
