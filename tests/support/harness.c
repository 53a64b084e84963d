#include "harness.h"

static char         caught[MESSAGE_SIZE];
static PetscOptions databases[512];
static int          database_count;

static PetscErrorCode Catch(PETSC_UNUSED MPI_Comm comm, PETSC_UNUSED int line, PETSC_UNUSED const char *function,
                            PETSC_UNUSED const char *file, PetscErrorCode code, PetscErrorType type,
                            const char *message, PETSC_UNUSED void *context)
{
  if (type == PETSC_ERROR_INITIAL) snprintf(caught, sizeof(caught), "%s", message);
  return code;
}

PetscErrorCode CatchBegin(void)
{
  caught[0] = '\0';
  return PetscPushErrorHandler(Catch, NULL);
}

PetscErrorCode CatchEnd(PetscErrorCode code, const char *text)
{
  PetscFunctionBeginUser;
  PetscCall(PetscPopErrorHandler());
  PetscCheck(code && strstr(caught, text), PETSC_COMM_SELF, PETSC_ERR_PLIB, "Expected an error with '%s', got '%s'",
             text, caught);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateScene(MPI_Comm comm, const char *options, int count, const ReLCPBody bodies[], ReLCP *lcp)
{
  int rank, size;

  PetscFunctionBeginUser;
  Expect(database_count < (int)PETSC_STATIC_ARRAY_LENGTH(databases));
  PetscOptions *database = &databases[database_count++];

  PetscCall(PetscOptionsCreate(database));
  PetscCall(PetscOptionsInsertString(*database, options));
  PetscCall(ReLCPCreate(comm, lcp));
  PetscCall(PetscObjectSetOptions((PetscObject)*lcp, *database));
  PetscCall(ReLCPSetFromOptions(*lcp));
  if (!bodies) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCallMPI(MPI_Comm_size(comm, &size));
  const Chunk share = ChunkOf(count, size, rank);

  PetscCall(ReLCPAddBodies(*lcp, share.end - share.begin, bodies + share.begin));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Run(ReLCP lcp, int steps, double dt)
{
  PetscFunctionBeginUser;
  for (int step = 0; step < steps; step++) PetscCall(ReLCPStep(lcp, dt));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static int CompareContacts(const void *left, const void *right)
{
  const ReLCPContact *a = left, *b = right;

  for (int k = 0; k < 2; k++)
    if (a->id[k] != b->id[k]) return a->id[k] < b->id[k] ? -1 : 1;
  for (int k = 0; k < 3; k++)
    if (fabs(a->point[k] - b->point[k]) > 1e-6) return a->point[k] < b->point[k] ? -1 : 1;
  return 0;
}

PetscErrorCode GatherContacts(ReLCP lcp, int *count, ReLCPContact **contacts)
{
  List     copies = {0}, destinations = {0};
  PetscInt own;
  int      size;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(ReLCPComm(lcp), &size));
  PetscCall(ReLCPGetContactCount(lcp, &own));
  for (PetscInt k = 0; k < own; k++) {
    ReLCPContact contact;

    PetscCall(ReLCPGetContact(lcp, k, &contact));
    for (int rank = 0; rank < size && contact.force > 0; rank++) {
      ListAppend(&copies, &contact, sizeof(contact));
      ListAppend(&destinations, &rank, sizeof(rank));
    }
  }
  PetscCall(Exchange(ReLCPComm(lcp), copies.count, destinations.items, sizeof(ReLCPContact), copies.items, count,
                     contacts, NULL));
  qsort(*contacts, (size_t)*count, sizeof(ReLCPContact), CompareContacts);
  ListFree(&copies);
  ListFree(&destinations);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GatherBodies(ReLCP lcp, int count, ReLCPBody bodies[])
{
  Fields fields;

  PetscFunctionBeginUser;
  PetscCall(PetscArrayzero(bodies, count));
  PetscCall(FieldsGet(lcp->bodies->swarm, &fields));
  for (int i = 0; i < fields.count; i++) {
    Expect(fields.id[i] >= 0 && fields.id[i] < count);
    FieldsRead(&fields, i, &bodies[fields.id[i]]);
  }
  PetscCall(FieldsRestore(lcp->bodies->swarm, &fields));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, bodies, count * (int)sizeof(*bodies), MPI_BYTE, MPI_BOR, ReLCPComm(lcp)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ExpectHalfTheTolerance(ReLCP lcp)
{
  const Rows   *rows = RecursionRows(lcp);
  const double *force, *gap, half = lcp->tolerance / 2;
  Mat           D;
  Vec           forces, gaps;

  PetscFunctionBeginUser;
  PetscCall(ReLCPGetOperators(lcp, &D, NULL, NULL));
  PetscCall(ReLCPGetForces(lcp, &forces));
  PetscCall(VecDuplicate(forces, &gaps));
  PetscCall(MatMultTranspose(D, lcp->dynamics->motion, gaps));
  PetscCall(VecGetArrayRead(forces, &force));
  PetscCall(VecGetArrayRead(gaps, &gap));
  for (int r = 0; r < rows->count; r++) {
    const double linearised = gap[r] + rows->offset[r] + rows->compliance[r] * force[r];

    if (rows->kind[r] == RELCP_BLOCK_FREE) ExpectNear(linearised, 0, lcp->tolerance);
    else Expect(force[r] >= 0 && linearised >= -half && (force[r] == 0 || linearised <= half));
  }
  PetscCall(VecRestoreArrayRead(gaps, &gap));
  PetscCall(VecRestoreArrayRead(forces, &force));
  PetscCall(VecDestroy(&gaps));
  PetscFunctionReturn(PETSC_SUCCESS);
}

ReLCPBody Sphere(PetscInt64 id, double x, double y, double z)
{
  return (ReLCPBody){.id = id, .shape = RELCP_SPHERE, .size = {0.5}, .position = {x, y, z}};
}

ReLCPBody Rod(PetscInt64 id, double radius, double length, const double centre[3], const double axis[3])
{
  ReLCPBody rod = {.id = id, .shape = RELCP_SPHEROCYLINDER, .size = {radius, length}};
  double    unit[3] = {axis[0], axis[1], axis[2]};

  Normalize(unit);
  Copy(centre, rod.position);
  QuatAlong(unit, rod.orientation);
  return rod;
}

double Draw(Stream *stream, double low, double high)
{
  return low + (high - low) * RandomUniform(stream->key, stream->counter++);
}

void DrawDirection(Stream *stream, double n[3])
{
  RandomDirection(RandomKey(stream->key, stream->counter++), 0, n);
}

void DrawOrientation(Stream *stream, double q[4])
{
  for (int k = 0; k < 4; k++) q[k] = Draw(stream, -1, 1);
  QuatNormalize(q);
}

Solid DrawSolid(Stream *stream, ReLCPShape shape, double aspect)
{
  Solid        solid = {.shape = shape, .size = {Draw(stream, 0.5, 1)}};
  const double stretch = Draw(stream, 0, 1) < 0.2 ? aspect : pow(aspect, Draw(stream, 0, 1));

  if (shape == RELCP_SPHEROCYLINDER) solid.size[1] = 2 * solid.size[0] * stretch;
  if (shape == RELCP_ELLIPSOID) {
    solid.size[1] = solid.size[0] * stretch;
    solid.size[2] = solid.size[0] * pow(stretch, Clamp(Draw(stream, -0.3, 1.3), 0, 1));
  }
  DrawOrientation(stream, solid.q);
  SolidPrepare(&solid);
  return solid;
}

void DrawBodies(Stream *stream, int count, double side, ReLCPBody bodies[])
{
  for (int i = 0; i < count; i++) {
    const Solid solid = DrawSolid(stream, (ReLCPShape)(i % 3), 2.5);

    bodies[i] = (ReLCPBody){.id = 7 * i + 3, .shape = solid.shape};
    Copy(solid.size, bodies[i].size);
    memcpy(bodies[i].orientation, solid.q, sizeof(solid.q));
    for (int k = 0; k < 3; k++) bodies[i].position[k] = Draw(stream, 0, side);
  }
}

/* -only NAME runs one test. A failure ends the program, since the other ranks may not know of it. */
int main(int argc, char **argv)
{
  char only[NAME_SIZE] = "";

  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(ReLCPInitializePackage());
  PetscCall(ThreadsChoose(PETSC_COMM_WORLD));
  PetscCall(PetscOptionsGetString(NULL, NULL, "-only", only, sizeof(only), NULL));
  for (const Test *test = tests; test->name; test++) {
    if (only[0] && strcmp(only, test->name) != 0) continue;
    if (test->run(PETSC_COMM_WORLD)) {
      printf("FAIL %s\n", test->name);
      fflush(stdout);
      MPI_Abort(PETSC_COMM_WORLD, 1);
    }
    while (database_count) PetscCall(PetscOptionsDestroy(&databases[--database_count]));
    PetscCallMPI(MPI_Barrier(PETSC_COMM_WORLD));
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "PASS %s\n", test->name));
  }
  PetscCall(PetscFinalize());
  return 0;
}

PetscErrorCode GatherVec(Vec vec, int count, double values[])
{
  const double *own;
  PetscInt      first, end;

  PetscFunctionBeginUser;
  PetscCall(VecGetOwnershipRange(vec, &first, &end));
  PetscCall(VecGetArrayRead(vec, &own));
  for (int k = 0; k < count; k++) values[k] = k >= first && k < end ? own[k - first] : 0;
  PetscCall(VecRestoreArrayRead(vec, &own));
  PetscCall(Reduce(PetscObjectComm((PetscObject)vec), MPI_SUM, count, values));
  PetscFunctionReturn(PETSC_SUCCESS);
}
