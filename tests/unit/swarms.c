/* An application's swarm: its mesh, the migration of its points, and ids and rows that are not the caller's any more.
 */
#include "../support/harness.h"
#include <petscdmda.h>
#include <petscdmplex.h>

enum { SIDE = 8, COUNT = 64 };

/* ---- A watch on the messages of this rank, through MPI's profiling interface. ---- */

static struct {
  int  sends, lowest_tag, highest_tag;
  bool empties; /* each message of whole points arrives with zeros in it */
} watch;

#undef MPI_Isend
__attribute__((visibility("default"))) int MPI_Isend(const void *buffer, int count, MPI_Datatype type, int to, int tag,
                                                     MPI_Comm comm, MPI_Request *request)
{
  int size = 0;

  watch.lowest_tag = watch.sends ? PetscMin(watch.lowest_tag, tag) : tag;
  watch.highest_tag = watch.sends++ ? PetscMax(watch.highest_tag, tag) : tag;
  if (watch.empties) PMPI_Type_size(type, &size);
  if (size > (int)sizeof(ReLCPBody)) memset((void *)buffer, 0, (size_t)size * (size_t)count);
  return PMPI_Isend(buffer, count, type, to, tag, comm, request);
}

/* ---- Scenes. ---- */

typedef struct {
  enum { NO_MESH, GRID, PLEX, TRIANGLE } kind;
  int    dimension;
  double low; /* it covers a square or a cube from here to SIDE */
} Mesh;

static const Mesh meshes[] = {{GRID, 3, 0}, {PLEX, 3, 0}, {GRID, 2, 0}, {PLEX, 2, 0}, {GRID, 3, 3}, {PLEX, 2, 3}};

/* Of an odd size, which leaves the fields after it unaligned in a message. */
typedef struct {
  char text[7];
} Label;

static PetscErrorCode CreateMesh(MPI_Comm comm, Mesh mesh, DM *dm)
{
  const DMBoundaryType none = DM_BOUNDARY_NONE;
  const PetscInt       cells[3] = {4, 4, 4}, any = PETSC_DECIDE;
  const double         low[3] = {mesh.low, mesh.low, mesh.low}, high[3] = {SIDE, SIDE, SIDE};
  PetscPartitioner     partitioner;
  DM                   parts;
  int                  size;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(comm, &size));
  if (mesh.kind == TRIANGLE)
    PetscFunctionReturn(DMPlexCreateFromCellListPetsc(comm, 2, 1, 3, 3, PETSC_TRUE, (PetscInt[3]){0, 1, 2}, 2,
                                                      (double[6]){0, 0, SIDE, 0, 0, SIDE}, dm));
  if (mesh.kind == GRID) {
    /* Slabs, so that the first rank and the last are no neighbours. */
    if (mesh.dimension == 2)
      PetscCall(DMDACreate2d(comm, none, none, DMDA_STENCIL_BOX, 9, 9, size, any, 1, 1, NULL, NULL, dm));
    else
      PetscCall(
          DMDACreate3d(comm, none, none, none, DMDA_STENCIL_BOX, 9, 9, 9, size, any, any, 1, 1, NULL, NULL, NULL, dm));
    PetscCall(DMDASetElementType(*dm, DMDA_ELEMENT_Q1));
    PetscCall(DMSetUp(*dm));
    PetscCall(DMDASetUniformCoordinates(*dm, mesh.low, SIDE, mesh.low, SIDE, mesh.low, SIDE));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
#if PETSC_VERSION_LT(3, 22, 0)
  PetscCall(DMPlexCreateBoxMesh(comm, mesh.dimension, PETSC_FALSE, cells, low, high, NULL, PETSC_TRUE, dm));
#else
  PetscCall(
      DMPlexCreateBoxMesh(comm, mesh.dimension, PETSC_FALSE, cells, low, high, NULL, PETSC_TRUE, 0, PETSC_TRUE, dm));
#endif
  PetscCall(DMPlexGetPartitioner(*dm, &partitioner));
  PetscCall(PetscPartitionerSetType(partitioner, PETSCPARTITIONERSIMPLE));
  PetscCall(DMPlexDistribute(*dm, 0, NULL, &parts));
  if (parts) PetscCall(DMDestroy(dm));
  if (parts) *dm = parts;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Where PETSc allows it, the cubic DMPlex has its coordinates in a field of the application's choice. */
static PetscErrorCode SetMesh(DM swarm, PETSC_UNUSED Mesh mesh, DM dm)
{
  PetscFunctionBeginUser;
#if PETSC_VERSION_GE(3, 23, 0)
  if (mesh.kind == PLEX && mesh.dimension == 3) {
    DMSwarmCellDM cell_dm;
    const char   *name;

    PetscCall(DMSwarmCellDMCreate(dm, 0, NULL, 1, (const char *[]){"place"}, &cell_dm));
    PetscCall(DMSwarmAddCellDM(swarm, cell_dm));
    PetscCall(PetscObjectGetName((PetscObject)cell_dm, &name));
    PetscCall(DMSwarmSetCellDMActive(swarm, name));
    PetscCall(DMSwarmCellDMDestroy(&cell_dm));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
#endif
  PetscCall(DMSwarmSetCellDM(swarm, dm));
  /* PETSc 3.18's swarm does not keep its mesh alive. */
  PetscCall(PetscObjectCompose((PetscObject)swarm, "mesh", (PetscObject)dm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateSolver(MPI_Comm comm, Mesh mesh, const char *options, ReLCP *lcp)
{
  DM swarm, dm = NULL;

  PetscFunctionBeginUser;
  PetscCall(DMCreate(comm, &swarm));
  PetscCall(DMSetType(swarm, DMSWARM));
  PetscCall(DMSetDimension(swarm, mesh.dimension));
  PetscCall(DMSwarmSetType(swarm, mesh.kind == NO_MESH ? DMSWARM_BASIC : DMSWARM_PIC));
  if (mesh.kind == NO_MESH) PetscCall(DMSwarmInitializeFieldRegister(swarm));
  else {
    PetscCall(CreateMesh(comm, mesh, &dm));
    PetscCall(SetMesh(swarm, mesh, dm));
  }
  PetscCall(DMSwarmRegisterUserStructField(swarm, "label", sizeof(Label)));
  PetscCall(ReLCPSwarmRegisterFields(swarm));
  PetscCall(DMSwarmFinalizeFieldRegister(swarm));
  PetscCall(CreateScene(comm, options, 0, NULL, lcp));
  if (mesh.dimension == 2) PetscCall(ReLCPSetPlanar(*lcp, PETSC_TRUE));
  PetscCall(ReLCPSetSwarm(*lcp, swarm));
  PetscCall(DMDestroy(&swarm));
  PetscCall(DMDestroy(&dm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AddOnFirstRank(ReLCP lcp, int count, const ReLCPBody bodies[])
{
  int rank;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(ReLCPComm(lcp), &rank));
  PetscCall(ReLCPAddBodies(lcp, rank ? 0 : count, bodies));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Writes each body's id as its label, or checks that. */
static PetscErrorCode VisitLabels(DM swarm, bool write)
{
  Fields fields;
  Label *labels;

  PetscFunctionBeginUser;
  PetscCall(FieldsGet(swarm, &fields));
  PetscCall(DMSwarmGetField(swarm, "label", NULL, NULL, (void **)&labels));
  for (int i = 0; i < fields.count; i++) {
    Label own = {""};

    snprintf(own.text, sizeof(own.text), "%06u", (unsigned)fields.id[i] % 1000);
    if (write) labels[i] = own;
    Expect(!memcmp(&labels[i], &own, sizeof(own)));
  }
  PetscCall(DMSwarmRestoreField(swarm, "label", NULL, NULL, (void **)&labels));
  PetscCall(FieldsRestore(swarm, &fields));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A lattice of labelled spheres in the cube or the square. Each has a force of its own, which takes it past others. */
static PetscErrorCode AddSpheres(ReLCP lcp, int dimension)
{
  const int row = dimension == 2 ? 8 : 4;
  ReLCPBody spheres[COUNT] = {0};
  Stream    stream = {5, 0};

  PetscFunctionBeginUser;
  for (int i = 0; i < COUNT; i++) {
    spheres[i] = (ReLCPBody){.id = i, .size = {dimension == 2 ? 0.25 : 0.5}};
    for (int k = 0, rest = i; k < dimension; k++, rest /= row) {
      spheres[i].position[k] = (rest % row + Draw(&stream, 0.4, 0.6)) * SIDE / row;
      spheres[i].force[k] = Draw(&stream, -1, 1);
    }
  }
  PetscCall(AddOnFirstRank(lcp, COUNT, spheres));
  PetscCall(VisitLabels(lcp->bodies->swarm, true));
  PetscFunctionReturn(PETSC_SUCCESS);
}

#define WALLS "-relcp_box 0,8,0,8,-1,8 -relcp_boundary wall,wall,none "

/* ---- What has to hold of a swarm with a mesh. ---- */

static PetscErrorCode ExpectCoordinates(DM swarm)
{
  Fields    fields;
  PetscInt  width;
  double   *coordinates;
  PetscBool own_field;

  PetscFunctionBeginUser;
  PetscCall(DMGetDimension(swarm, &width));
  PetscCall(SwarmHasField(swarm, "place", width, PETSC_REAL, &own_field));
  const char *name = own_field ? "place" : DMSwarmPICField_coor;

  PetscCall(FieldsGet(swarm, &fields));
  PetscCall(DMSwarmGetField(swarm, name, NULL, NULL, (void **)&coordinates));
  for (int i = 0; i < fields.count; i++)
    for (int k = 0; k < width; k++) Expect(coordinates[width * i + k] == fields.x[i][k]);
  PetscCall(DMSwarmRestoreField(swarm, name, NULL, NULL, (void **)&coordinates));
  PetscCall(FieldsRestore(swarm, &fields));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* From the mesh's own vertices. */
static PetscErrorCode CellCentre(DM dm, Mesh mesh, PetscInt cell, double centre[3])
{
  const PetscInt *nodes;
  const double   *vertices;
  PetscInt        cells, corners;
  Vec             coordinates;

  PetscFunctionBeginUser;
  if (mesh.kind == PLEX) PetscFunctionReturn(DMPlexComputeCellGeometryFVM(dm, cell, NULL, centre, NULL));
  PetscCall(DMDAGetElements(dm, &cells, &corners, &nodes));
  PetscCall(DMGetCoordinatesLocal(dm, &coordinates));
  PetscCall(VecGetArrayRead(coordinates, &vertices));
  for (int k = 0; k < mesh.dimension; k++) {
    centre[k] = 0;
    for (int c = 0; c < corners; c++) centre[k] += vertices[mesh.dimension * nodes[corners * cell + c] + k] / corners;
  }
  PetscCall(VecRestoreArrayRead(coordinates, &vertices));
  PetscCall(DMDARestoreElements(dm, &cells, &corners, &nodes));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc's sort finds each body in the cell that holds its centre, or else the nearest point of the mesh. */
static PetscErrorCode ExpectInCells(DM swarm, Mesh mesh)
{
  const double half = (SIDE - mesh.low) / (mesh.kind == GRID ? 8 : 4) / 2;
  PetscInt     cells, count, *points, sorted = 0;
  Fields       fields;
  double       centre[3] = {0};
  DM           dm;

  PetscFunctionBeginUser;
  PetscCall(ExpectCoordinates(swarm));
  PetscCall(DMSwarmGetCellDM(swarm, &dm));
  PetscCall(DMSwarmSortGetAccess(swarm));
  PetscCall(DMSwarmSortGetSizes(swarm, &cells, NULL));
  PetscCall(FieldsGet(swarm, &fields));
  for (PetscInt cell = 0; cell < cells; cell++) {
    PetscCall(DMSwarmSortGetNumberOfPointsPerCell(swarm, cell, &count));
    if (!count) continue;
    sorted += count;
    PetscCall(CellCentre(dm, mesh, cell, centre));
    PetscCall(DMSwarmSortGetPointsPerCell(swarm, cell, &count, &points));
    for (int p = 0; p < count; p++)
      for (int k = 0; k < mesh.dimension; k++)
        ExpectNear(Clamp(fields.x[points[p]][k], mesh.low, SIDE), centre[k], half + 1e-12);
#if PETSC_VERSION_LT(3, 23, 0)
    PetscCall(PetscFree(points));
#else
    PetscCall(DMSwarmSortRestorePointsPerCell(swarm, cell, &count, &points));
#endif
  }
  Expect(sorted == fields.count);
  PetscCall(FieldsRestore(swarm, &fields));
  PetscCall(DMSwarmSortRestoreAccess(swarm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckInForce(PETSC_UNUSED ReLCP lcp, PETSC_UNUSED PetscReal time, DM swarm,
                                   PETSC_UNUSED Vec forces, void *mesh)
{
  return ExpectInCells(swarm, *(const Mesh *)mesh);
}

static PetscErrorCode RunChecked(ReLCP lcp, Mesh mesh, int steps, double dt)
{
  PetscFunctionBeginUser;
  for (int step = 0; step < steps; step++) {
    PetscCall(ReLCPStep(lcp, dt));
    PetscCall(ExpectInCells(lcp->bodies->swarm, mesh));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectCount(ReLCP lcp, PetscInt expected)
{
  PetscInt count;

  PetscFunctionBeginUser;
  PetscCall(DMSwarmGetSize(lcp->bodies->swarm, &count));
  ExpectNear(count, expected, 0);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectSamePlaces(ReLCP lcp, const ReLCPBody expected[COUNT], double tolerance)
{
  ReLCPBody found[COUNT];

  PetscFunctionBeginUser;
  PetscCall(GatherBodies(lcp, COUNT, found));
  for (int i = 0; i < COUNT; i++)
    for (int k = 0; k < 3; k++) ExpectNear(found[i].position[k], expected[i].position[k], tolerance);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* ---- Tests of meshes. ---- */

static PetscErrorCode BodiesStayInTheirCellsAndMoveAsWithoutAMesh(MPI_Comm comm)
{
  static const char options[] = WALLS "-relcp_tol 1e-7";
  ReLCPBody         plain[2][COUNT];
  ReLCP             lcp;

  PetscFunctionBeginUser;
  for (int dimension = 2; dimension <= 3; dimension++) {
    PetscCall(CreateSolver(comm, (Mesh){NO_MESH, dimension, 0}, options, &lcp));
    PetscCall(AddSpheres(lcp, dimension));
    PetscCall(Run(lcp, 3, 0.2));
    PetscCall(GatherBodies(lcp, COUNT, plain[dimension - 2]));
    PetscCall(ReLCPDestroy(&lcp));
  }
  for (const Mesh *mesh = meshes; mesh < meshes + PETSC_STATIC_ARRAY_LENGTH(meshes); mesh++) {
    PetscCall(CreateSolver(comm, *mesh, options, &lcp));
    PetscCall(ReLCPAddForce(lcp, CheckInForce, (void *)mesh));
    PetscCall(AddSpheres(lcp, mesh->dimension));
    PetscCall(ExpectCoordinates(lcp->bodies->swarm));
    for (int step = 0; step < 3; step++) {
      PetscCall(RunChecked(lcp, *mesh, 1, 0.2));
      if (mesh->low == 0 && step == 1) PetscCall(DMSwarmMigrate(lcp->bodies->swarm, PETSC_TRUE));
    }
    PetscCall(ExpectCount(lcp, COUNT));
    PetscCall(VisitLabels(lcp->bodies->swarm, false));
    PetscCall(ExpectSamePlaces(lcp, plain[mesh->dimension - 2], 1e-4));
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The first rank has the only cell. Half of the bodies are in its bounding box but not in it. */
static PetscErrorCode BodiesBesideTheMeshGoToARankWithCells(MPI_Comm comm)
{
  PetscInt count = 0;
  ReLCP    lcp;
  int      rank, size;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCallMPI(MPI_Comm_size(comm, &size));
  const ReLCPBody own[2] = {Sphere(2 * rank, 1, 1 + 1.5 * rank, 0), Sphere(2 * rank + 1, 7, 2 + 1.5 * rank, 0)};

  PetscCall(CreateSolver(comm, (Mesh){TRIANGLE, 2, 0}, "", &lcp));
  PetscCall(ReLCPAddBodies(lcp, 2, own));
  PetscCall(ReLCPStep(lcp, 0.1));
  PetscCall(DMSwarmSortGetAccess(lcp->bodies->swarm));
  if (rank == 0) PetscCall(DMSwarmSortGetNumberOfPointsPerCell(lcp->bodies->swarm, 0, &count));
  PetscCall(DMSwarmSortRestoreAccess(lcp->bodies->swarm));
  Expect(rank > 0 || count == 2 * size);
  PetscCall(ExpectCount(lcp, 2 * size));
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Rejects steps above 0.3. */
static PetscErrorCode Impatient(PETSC_UNUSED ReLCPSource source, const ReLCPTrial *trial, PetscReal *violation,
                                PETSC_UNUSED void *context)
{
  *violation = trial->dt > 0.3;
  return PETSC_SUCCESS;
}

/* It goes from the last rank to the first across the period, in substeps too, and a failed step takes it back. */
static PetscErrorCode CellsFollowSubstepsPeriodsAndFailedSteps(MPI_Comm comm)
{
  ReLCPBody sphere = Sphere(0, 0.7, 4.2, 4.2);
  ReLCP     lcp;

  PetscFunctionBeginUser;
  sphere.force[0] = 5;
  PetscCall(CreateSolver(comm, meshes[0],
                         "-relcp_box 0,8,0,8,0,8 -relcp_boundary periodic,none,none -relcp_max_retries 2", &lcp));
  PetscCall(ReLCPAddForce(lcp, CheckInForce, (void *)meshes));
  PetscCall(ReLCPAddSource(lcp, Impatient, NULL, NULL));
  PetscCall(ReLCPSetErrorIfNotConverged(lcp, PETSC_FALSE));
  PetscCall(AddOnFirstRank(lcp, 1, &sphere));
  PetscCall(RunChecked(lcp, meshes[0], 2, 1));
  Expect(lcp->statistics.retries == 2);
  PetscCall(RunChecked(lcp, meshes[0], 1, 2));
  Expect(lcp->reason < 0);
  PetscCall(RunChecked(lcp, meshes[0], 1, 0.2));
  PetscCall(ReLCPGetBody(lcp, 0, &sphere));
  ExpectNear(sphere.position[0], 0.7 + 5 * 2.2 - SIDE, 1e-12);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode NewBodiesGetCoordinatesAndCells(MPI_Comm comm)
{
  const ReLCPBody rod = Rod(0, 0.25, 1.9, (double[3]){3.9, 4.1, 0}, (double[3]){1, 0, 0});
  const Mesh      mesh = meshes[2];
  ReLCP           lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateSolver(comm, mesh,
                         "-relcp_growth_rate 1 -relcp_division_length 2 -relcp_inflow_rate 10 "
                         "-relcp_inflow_region 1,7,6,7,0,0 -relcp_inflow_size 0.2",
                         &lcp));
  PetscCall(ReLCPAddForce(lcp, CheckInForce, (void *)&mesh));
  PetscCall(AddOnFirstRank(lcp, 1, &rod));
  PetscCall(RunChecked(lcp, mesh, 4, 0.1));
  PetscCall(ExpectCount(lcp, 2 + 4));
  PetscCall(ReLCPSaveBodies(lcp, "bodies.csv"));
  PetscCall(ReLCPDestroy(&lcp));

  PetscCall(CreateSolver(comm, mesh, "", &lcp));
  PetscCall(ReLCPLoadBodies(lcp, "bodies.csv"));
  PetscCall(ExpectCoordinates(lcp->bodies->swarm));
  PetscCall(ReLCPLocateBodies(lcp));
  PetscCall(ExpectInCells(lcp->bodies->swarm, mesh));
  PetscCall(ExpectCount(lcp, 2 + 4));
  PetscCall(ReLCPDestroy(&lcp));

  PetscCall(CreateSolver(comm, mesh, WALLS "-relcp_generate random -relcp_generate_count 30", &lcp));
  PetscCall(ReLCPGetSwarm(lcp, &(DM){NULL}));
  PetscCall(ExpectCoordinates(lcp->bodies->swarm));
  PetscCall(ReLCPSetUp(lcp));
  PetscCall(ExpectInCells(lcp->bodies->swarm, mesh));
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RestartsKeepTheBitsAndTakeAnyMesh(MPI_Comm comm)
{
  ReLCPBody whole[COUNT];
  ReLCP     lcp;

  PetscFunctionBeginUser;
  for (int from = 0; from < 2; from++) {
    PetscCall(CreateSolver(comm, from ? meshes[3] : (Mesh){NO_MESH, 2, 0}, WALLS "-relcp_tol 1e-7", &lcp));
    PetscCall(AddSpheres(lcp, 2));
    PetscCall(Run(lcp, 3, 0.1));
    PetscCall(ReLCPSaveCheckpoint(lcp, "state.h5"));
    PetscCall(Run(lcp, 2, 0.1));
    PetscCall(GatherBodies(lcp, COUNT, whole));
    PetscCall(ReLCPDestroy(&lcp));
    for (int to = 2; to <= 2 + from; to++) {
      PetscCall(CreateSolver(comm, meshes[to], "-relcp_restart state.h5", &lcp));
      PetscCall(ReLCPSetUp(lcp));
      PetscCall(ExpectInCells(lcp->bodies->swarm, meshes[to]));
      PetscCall(RunChecked(lcp, meshes[to], 2, 0.1));
      PetscCall(VisitLabels(lcp->bodies->swarm, false));
      PetscCall(ExpectSamePlaces(lcp, whole, to == 3 ? 0 : 1e-4));
      PetscCall(ReLCPDestroy(&lcp));
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A pushed row of three, the last two welded, passes through all ranks. The pusher's force is shared equally. */
static PetscErrorCode ContactsAndJointsOutlastEachMigration(MPI_Comm comm)
{
  ReLCPBody     row[3] = {Sphere(0, 0.3, 4.2, 0), Sphere(1, 1.3, 4.2, 0), Sphere(2, 2.3, 4.2, 0)};
  ReLCPContact *contacts;
  ReLCP         lcp;
  double        force[3];
  int           count, rank;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  row[0].force[0] = 3;
  for (int with_mesh = 0; with_mesh < 2; with_mesh++) {
    PetscCall(CreateSolver(comm, with_mesh ? meshes[2] : (Mesh){NO_MESH, 2, 0}, "", &lcp));
    PetscCall(AddOnFirstRank(lcp, 3, row));
    PetscCall(ReLCPAddJoints(lcp, rank == 0, &(ReLCPJoint){.type = RELCP_JOINT_WELD, .id = {2, 1}}));
    for (int step = 0; step < 10; step++) {
      PetscCall(ReLCPStep(lcp, 0.5));
      /* The forces of the step before solve this one. */
      Expect(step == 0 || lcp->statistics.qp_iterations == 0);
      PetscCall(GatherContacts(lcp, &count, &contacts));
      Expect(count == 1 && contacts[0].id[0] + contacts[0].id[1] == 1);
      ExpectNear(contacts[0].force, 2, 1e-4);
      PetscCall(PetscFree(contacts));
      PetscCall(ReLCPGetJointForce(lcp, 0, force, NULL));
      ExpectNear(force[0], 1, 1e-4);
      if (!with_mesh) {
        PetscInt own, *owner;
        int      size;

        PetscCallMPI(MPI_Comm_size(comm, &size));
        PetscCall(DMSwarmGetLocalSize(lcp->bodies->swarm, &own));
        PetscCall(DMSwarmGetField(lcp->bodies->swarm, DMSwarmField_rank, NULL, NULL, (void **)&owner));
        for (int i = 0; i < own; i++) owner[i] = (rank + 1) % size;
        PetscCall(DMSwarmRestoreField(lcp->bodies->swarm, DMSwarmField_rank, NULL, NULL, (void **)&owner));
      }
      PetscCall(DMSwarmMigrate(lcp->bodies->swarm, PETSC_TRUE));
    }
    PetscCall(ReLCPGetBody(lcp, 2, &row[2]));
    ExpectNear(row[2].position[0], 2.3 + 5, 1e-4);
    row[2] = Sphere(2, 2.3, 4.2, 0);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A projection on the nodes is a weighted mean, so it gives a uniform field back wherever there is a body. */
static PetscErrorCode FieldsCanBeProjectedAfterAStep(MPI_Comm comm)
{
  const char *name = RELCP_FIELD_MASS;
  ReLCP       lcp;
  Vec        *projected;
  double      most;

  PetscFunctionBeginUser;
  PetscCall(CreateSolver(comm, meshes[2], WALLS, &lcp));
  PetscCall(AddSpheres(lcp, 2));
  PetscCall(Run(lcp, 3, 0.1));
#if PETSC_VERSION_LT(3, 21, 0)
  PetscCall(DMSwarmProjectFields(lcp->bodies->swarm, 1, &name, &projected, PETSC_FALSE));
#else
  DM grid;

  PetscCall(DMSwarmGetCellDM(lcp->bodies->swarm, &grid));
  PetscCall(PetscMalloc1(1, &projected));
  PetscCall(DMCreateGlobalVector(grid, projected));
  PetscCall(DMSwarmProjectFields(lcp->bodies->swarm, grid, 1, &name, projected, SCATTER_FORWARD));
#endif
  PetscCall(VecMax(projected[0], NULL, &most));
  ExpectNear(most, RELCP_PI / 48, 1e-12);
  PetscCall(VecDestroy(projected));
  PetscCall(PetscFree(projected));
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* ---- Tests of the migration. ---- */

/* Each rank has a range of ids, and deals them out to all ranks in turn. */
static PetscErrorCode DealOut(MPI_Comm comm, ReLCP *lcp, int ranks[COUNT])
{
  ReLCPBody spheres[COUNT];
  int       rank, size;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCallMPI(MPI_Comm_size(comm, &size));
  for (int i = 0; i < COUNT; i++) spheres[i] = Sphere(COUNT * rank + i, i, rank, 0), ranks[i] = i % size;
  PetscCall(CreateSolver(comm, (Mesh){NO_MESH, 3, 0}, "", lcp));
  PetscCall(ReLCPAddBodies(*lcp, COUNT, spheres));
  PetscCall(VisitLabels((*lcp)->bodies->swarm, true));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Every rank sends to every other with one tag, which PETSc hands out and recycles. */
static PetscErrorCode MigrationUsesOneTagAndKeepsTheOrderOfArrivals(MPI_Comm comm)
{
  ReLCP  lcp;
  Fields fields;
  int    ranks[COUNT], rank, size, before, after, stayed = 0;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCallMPI(MPI_Comm_size(comm, &size));
  PetscCall(DealOut(comm, &lcp, ranks));
  PetscCall(PetscCommGetNewTag(ReLCPComm(lcp), &before));
  watch.sends = 0;
  PetscCall(SwarmMigrate(lcp->bodies->swarm, ranks));
  PetscCall(PetscCommGetNewTag(ReLCPComm(lcp), &after));
  Expect(watch.sends >= size - 1);
  /* PETSc counts its tags down, and may take one more to tell the ranks who sends to them. */
  Expect(size == 1 || (after < watch.lowest_tag && watch.highest_tag < before && before - after <= 3));
  PetscCall(VisitLabels(lcp->bodies->swarm, false));
  PetscCall(FieldsGet(lcp->bodies->swarm, &fields));
  for (int i = 0; i < COUNT; i++) stayed += ranks[i] == rank;
  Expect(fields.count == size * stayed);
  for (int i = 0; i < fields.count; i++) {
    Expect(fields.id[i] % COUNT % size == rank && (fields.id[i] / COUNT == rank) == (i < stayed));
    Expect(i <= stayed || fields.id[i] > fields.id[i - 1]);
  }
  PetscCall(FieldsRestore(lcp->bodies->swarm, &fields));

  /* A step takes the bodies back to ranks that suit their places. */
  PetscCall(PetscCommGetNewTag(ReLCPComm(lcp), &before));
  watch.sends = 0;
  PetscCall(ReLCPStep(lcp, 0.1));
  PetscCall(PetscCommGetNewTag(ReLCPComm(lcp), &after));
  Expect(size == 1 || (watch.sends > 0 && after < watch.lowest_tag && watch.highest_tag < before));
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode LostBodiesAreAnErrorOnAllRanks(MPI_Comm comm)
{
  ReLCP lcp;
  int   ranks[COUNT], size;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(comm, &size));
  PetscCall(DealOut(comm, &lcp, ranks));
  watch.empties = true;
  if (size > 1) ExpectRefusal(SwarmMigrate(lcp->bodies->swarm, ranks), "A migration between ranks has lost some");
  watch.empties = false;
  PetscCall(ExpectCount(lcp, COUNT * size));
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* ---- Tests of ids that are used again. ---- */

static PetscErrorCode RemovePoint(ReLCP lcp, PetscInt64 id)
{
  Fields fields;
  int    found = -1;

  PetscFunctionBeginUser;
  PetscCall(FieldsGet(lcp->bodies->swarm, &fields));
  for (int i = 0; i < fields.count; i++)
    if (fields.id[i] == id) found = i;
  PetscCall(FieldsRestore(lcp->bodies->swarm, &fields));
  if (found >= 0) PetscCall(DMSwarmRemovePointAtIndex(lcp->bodies->swarm, found));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Weld(ReLCP lcp, PetscInt64 first, PetscInt64 second)
{
  int rank;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(ReLCPComm(lcp), &rank));
  PetscCall(ReLCPAddJoints(lcp, rank == 0, &(ReLCPJoint){.type = RELCP_JOINT_WELD, .id = {first, second}}));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The new body takes the very place of the old one, and a force pulls it away from the body that was welded to that. */
static PetscErrorCode NewBodyInheritsNoJoint(MPI_Comm comm)
{
  enum {
    BY_CALL,
    BEFORE_ANY_STEP,
    BY_BOUNDS,
    FROM_THE_SWARM,
    THEN_FROM_A_FILE,
    THEN_A_RESTART,
    THEN_A_RESET,
    THEN_A_WELD,
    WAYS
  };
  const ReLCPBody pair[2] = {Sphere(0, 0, 0, 0), Sphere(1, 1, 0, 0)};
  ReLCPBody       pulled = pair[1], found[2];
  ReLCP           lcp;

  PetscFunctionBeginUser;
  pulled.force[0] = 2;
  PetscCall(CreateScene(comm, "", 1, &pulled, &lcp));
  PetscCall(ReLCPSetUp(lcp));
  PetscCall(ReLCPSaveBodies(lcp, "pulled.csv"));
  PetscCall(ReLCPDestroy(&lcp));
  for (int way = 0; way < WAYS; way++) {
    PetscCall(CreateScene(comm, "", 2, pair, &lcp));
    PetscCall(Weld(lcp, way % 2, 1 - way % 2));
    if (way != BEFORE_ANY_STEP) PetscCall(ReLCPStep(lcp, 0.1));
    if (way == THEN_A_RESET) PetscCall(ReLCPReset(lcp));
    if (way == BY_BOUNDS) {
      PetscCall(ReLCPSetRemoveOutside(lcp, (double[6]){-1, 0.5, -1, 1, -1, 1}));
      PetscCall(ReLCPStep(lcp, 0.1));
      PetscCall(ReLCPSetRemoveOutside(lcp, NULL));
    } else PetscCall(way < BY_BOUNDS ? ReLCPRemoveBodies(lcp, 1, &pulled.id) : RemovePoint(lcp, pulled.id));
    if (way < FROM_THE_SWARM) ExpectRefusal(ReLCPGetJointForce(lcp, 0, NULL, NULL), "There is no joint 0");
    if (way == THEN_A_WELD) PetscCall(Weld(lcp, 0, 1));
    PetscCall(way == THEN_FROM_A_FILE ? ReLCPLoadBodies(lcp, "pulled.csv") : AddOnFirstRank(lcp, 1, &pulled));
    if (way == THEN_A_RESTART) {
      PetscCall(ReLCPSaveCheckpoint(lcp, "state.h5"));
      PetscCall(ReLCPDestroy(&lcp));
      PetscCall(CreateScene(comm, "-relcp_restart state.h5", 0, NULL, &lcp));
    }
    PetscCall(ReLCPStep(lcp, 0.1));
    PetscCall(GatherBodies(lcp, 2, found));
    ExpectNear(found[0].position[0], way == THEN_A_WELD ? 0.1 : 0, 1e-5);
    ExpectNear(found[1].position[0], way == THEN_A_WELD ? 1.1 : 1.2, 1e-5);
    ExpectRefusal(ReLCPGetJointForce(lcp, 0, NULL, NULL), "There is no joint 0");
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Notes the sum of the forces that the rows of the contacts start from. */
static PetscErrorCode SumWarmStart(ReLCPSource source, const ReLCPTrial *trial, PetscReal *violation, void *sum)
{
  *violation = 0;
  if (trial->solves) return PETSC_SUCCESS;
  *(double *)sum = 0;
  for (int r = 0; r < source->rows->count; r++) *(double *)sum += source->rows->force[r];
  return Reduce(ReLCPComm(source->lcp), MPI_SUM, 1, sum);
}

/* Three spheres are pressed on a wall with the forces 1, 2 and 4, and a fourth on the first with 8. */
static PetscErrorCode NewBodyInheritsNoContactForce(MPI_Comm comm)
{
  ReLCPBody spheres[4] = {Sphere(0, 0.5, 2, 4), Sphere(1, 0.5, 4, 4), Sphere(2, 0.5, 6, 4), Sphere(3, 1.5, 2, 4)};
  ReLCP     lcp;
  double    warm_start;

  PetscFunctionBeginUser;
  for (int i = 0; i < 4; i++) spheres[i].force[0] = -(1 << i);
  PetscCall(CreateScene(comm, WALLS, 4, spheres, &lcp));
  PetscCall(ReLCPAddSource(lcp, SumWarmStart, &warm_start, NULL));
  PetscCall(Run(lcp, 2, 0.1));
  ExpectNear(warm_start, 9 + 2 + 4 + 8, 1e-2);
  PetscCall(ReLCPRemoveBodies(lcp, 1, &spheres[3].id));
  PetscCall(RemovePoint(lcp, 1));
  PetscCall(AddOnFirstRank(lcp, 1, &spheres[3]));
  PetscCall(AddOnFirstRank(lcp, 1, &spheres[1]));
  PetscCall(Run(lcp, 1, 0.1));
  ExpectNear(warm_start, 9 + 4, 1e-2);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* ---- A test of sources. ---- */

/* Appends a row that never binds, and tries all others of this rank. */
static PetscErrorCode TryAllRows(ReLCPSource source, const ReLCPTrial *trial, PetscReal *violation, void *refused)
{
  PetscReal offset = 100;
  PetscInt  own;

  PetscFunctionBeginUser;
  *violation = 0;
  if (trial->solves) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ReLCPSourceAppend(
      source,
      &(ReLCPBlock){.rows = 1, .columns = 1, .indices = &(PetscInt){0}, .values = &(double){1}, .offsets = &offset},
      &own));
  for (PetscInt row = 0; row < own; row++, ++*(double *)refused) {
    ExpectRefusal(ReLCPSourceSetOffset(source, row, 5), "belongs to another source");
    ExpectRefusal(ReLCPSourceGetOffset(source, row, &offset), "belongs to another source");
  }
  PetscCall(ReLCPSourceSetOffset(source, own, 50));
  PetscCall(ReLCPSourceGetOffset(source, own, &offset));
  Expect(offset == 50);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SourceReachesOnlyItsOwnRows(MPI_Comm comm)
{
  ReLCPBody pair[2] = {Sphere(0, 0.5, 4, 4), Sphere(1, 1.5, 4, 4)};
  ReLCP     lcp;
  double    refused[2] = {0};
  int       size;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(comm, &size));
  pair[1].force[0] = -1;
  PetscCall(CreateScene(comm, WALLS, 2, pair, &lcp));
  PetscCall(Weld(lcp, 0, 1));
  for (int k = 0; k < 2; k++) PetscCall(ReLCPAddSource(lcp, TryAllRows, &refused[k], NULL));
  PetscCall(Run(lcp, 2, 0.1));
  PetscCall(Reduce(comm, MPI_SUM, 2, refused));
  /* In each step: a contact and the six rows of a weld; for the second source, the first one's row on each rank too. */
  Expect(refused[0] >= 2 * 7 && refused[1] == refused[0] + 2 * size);
  PetscCall(GatherBodies(lcp, 2, pair));
  for (int i = 0; i < 2; i++) ExpectNear(pair[i].position[0], 0.5 + i, 1e-4);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(BodiesStayInTheirCellsAndMoveAsWithoutAMesh),
                      TEST(BodiesBesideTheMeshGoToARankWithCells),
                      TEST(CellsFollowSubstepsPeriodsAndFailedSteps),
                      TEST(NewBodiesGetCoordinatesAndCells),
                      TEST(RestartsKeepTheBitsAndTakeAnyMesh),
                      TEST(ContactsAndJointsOutlastEachMigration),
                      TEST(FieldsCanBeProjectedAfterAStep),
                      TEST(MigrationUsesOneTagAndKeepsTheOrderOfArrivals),
                      TEST(LostBodiesAreAnErrorOnAllRanks),
                      TEST(NewBodyInheritsNoJoint),
                      TEST(NewBodyInheritsNoContactForce),
                      TEST(SourceReachesOnlyItsOwnRows),
                      {0}};
