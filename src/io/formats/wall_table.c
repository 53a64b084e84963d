/* Reads the wall table. */
#include "io/formats/mesh_file.h"

enum {
  SHAPE,
  POINT,
  AXIS = POINT + 3,
  RADIUS = AXIS + 3,
  ANGLE,
  VELOCITY,
  SPIN = VELOCITY + 3,
  AMPLITUDE = SPIN + 3,
  FREQUENCY = AMPLITUDE + 3,
  FORCE,
  PRESSURE = FORCE + 3,
  MASS,
  OUTSIDE,
  MATERIAL,
  MESH_FILE,
  SCALE,
  ORIENTATION,
  COLUMNS = ORIENTATION + 4
};

static const char *const names[COLUMNS] = {
    "shape",       "x",           "y",         "z",     "ax", "ay", "az",       "radius",
    "angle",       "vx",          "vy",        "vz",    "wx", "wy", "wz",       "amplitude_x",
    "amplitude_y", "amplitude_z", "frequency", "fx",    "fy", "fz", "pressure", "mass",
    "outside",     "material",    "file",      "scale", "qw", "qx", "qy",       "qz"};

static bool ReadMesh(Reader *reader, const char *const text[COLUMNS], Wall *wall)
{
  TriangleList triangles = {0};
  double       q[4] = {1}, axes[3][3];
  const char  *why;
  bool         turned = false;

  for (int k = 0; k < 4; k++) {
    if (text[ORIENTATION + k] && !ReaderReal(reader, names[ORIENTATION + k], text[ORIENTATION + k], &q[k]))
      return false;
    turned = turned || text[ORIENTATION + k];
  }
  if (turned && (text[AXIS] || text[AXIS + 1] || text[AXIS + 2]))
    return ReaderFail(reader, "ax,ay,az and qw,qx,qy,qz both turn the mesh; give one of them");
  if (!isnormal(q[0] * q[0] + Dot(q + 1, q + 1)))
    return ReaderFail(reader, "qw,qx,qy,qz: %g,%g,%g,%g is not an orientation", q[0], q[1], q[2], q[3]);
  if (turned) {
    QuatNormalize(q);
    QuatAxes(q, axes);
    memcpy(wall->surface.q, q, sizeof(q));
    Copy(axes[2], wall->surface.axis);
  }
  if (MeshFileReadCells(reader, text[MESH_FILE], text[SCALE], &triangles) && !WallSetMesh(wall, &triangles, &why))
    ReaderSetError(reader, "file: %.600s: %s", text[MESH_FILE], why);
  ListFree(&triangles.untyped);
  return wall->surface.mesh;
}

static bool ReadWall(Reader *reader, const char *const text[COLUMNS], Wall *wall)
{
  ReLCPWall   given = {0};
  ReLCPMotion law = {0};
  double      values[COLUMNS] = {0};
  char        why[MESSAGE_SIZE / 2];
  int         shape;

  if (!ReaderChoice(reader, names[SHAPE], text[SHAPE], wall_shape_names, &shape)) return false;
  for (int c = POINT; c <= MASS; c++)
    if (text[c] && !ReaderReal(reader, names[c], text[c], &values[c])) return false;
  if (!ReaderFlag(reader, names[OUTSIDE], text[OUTSIDE], &given.outside) ||
      !ReaderMaterial(reader, text[MATERIAL], &given.material))
    return false;
  if (wall_ops[shape]->has_axis && (text[AXIS] || text[AXIS + 1] || text[AXIS + 2]) && Norm(values + AXIS) == 0)
    return ReaderFail(reader, "ax,ay,az: 0,0,0 is not a direction");
  if (Norm(values + AMPLITUDE) > 0 && values[FREQUENCY] == 0)
    return ReaderFail(reader, "frequency: it is 0 or missing, but there is an amplitude");
  given.shape = (ReLCPWallShape)shape, given.radius = values[RADIUS], given.angle = values[ANGLE];
  Copy(values + POINT, given.point);
  Copy(values + AXIS, given.axis);
  if (!WallMake(&given, wall, why)) return ReaderFail(reader, "%s", why);
  Copy(values + POINT, law.pivot);
  Copy(values + VELOCITY, law.velocity);
  Copy(values + SPIN, law.angular_velocity);
  Copy(values + AMPLITUDE, law.amplitude);
  law.frequency = values[FREQUENCY];
  wall->prescribed.law = law;
  wall->control = (ReLCPWallControl){.pressure = values[PRESSURE], .mass = values[MASS]};
  Copy(values + FORCE, wall->control.force);
  if (WallControlFault(wall, &wall->control)) return ReaderFail(reader, "%s", WallControlFault(wall, &wall->control));
  snprintf(wall->place, sizeof(wall->place), "%.200s:%lld", reader->path, (long long)reader->line);
  if (shape == RELCP_WALL_MESH) return ReadMesh(reader, text, wall);
  for (int c = MESH_FILE; c < COLUMNS; c++)
    if (text[c])
      return ReaderFail(reader, "%s: it is %.60s, but a %s has none", names[c], text[c], wall_shape_names[shape]);
  return true;
}

static void ReadWalls(Reader *reader, const char *path, WallList *read)
{
  const char *text[COLUMNS];
  Wall        wall;

  if (CellsOpenStrict(reader, path, COLUMNS, names))
    while (CellsNextStrict(reader, COLUMNS, text) && ReadWall(reader, text, &wall)) ListPush(read, &wall);
  ReaderClose(reader);
}

/* The other ranks build their own trees from rank 0's triangles. */
static PetscErrorCode BroadcastMesh(MPI_Comm comm, int rank, Wall *wall)
{
  TriangleList triangles = {0};
  const char  *why = "";

  PetscFunctionBegin;
  PetscCall(ListBroadcast(comm, rank ? &triangles.untyped : &wall->surface.mesh->triangles.untyped, sizeof(Triangle)));
  PetscCheck(rank == 0 || WallSetMesh(wall, &triangles, &why), PETSC_COMM_SELF, PETSC_ERR_MEM, "%s: %s", wall->place,
             why);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode WallsLoad(MPI_Comm comm, WallList *walls, const char *path, double time)
{
  Reader  *reader;
  WallList read = {0};
  int      rank;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCall(PetscNew(&reader));
  if (rank == 0) ReadWalls(reader, path, &read);
  PetscCall(ListCheck(&read.untyped));
  const PetscErrorCode error = MessageRaise(comm, PETSC_ERR_USER_INPUT, reader->error);
  int                  count = error ? 0 : read.count;

  PetscCallMPI(MPI_Bcast(&count, 1, MPI_INT, 0, comm));
  for (int w = 0; w < count; w++) {
    Wall wall = w < read.count ? read.items[w] : (Wall){0};

    PetscCallMPI(MPI_Bcast(&wall, sizeof(wall), MPI_BYTE, 0, comm));
    if (wall.surface.mesh) PetscCall(BroadcastMesh(comm, rank, &wall));
    PetscCall(PrescribedMotionSet(comm, &wall.prescribed, &wall.prescribed.law, time));
    ListPush(walls, &wall);
  }
  if (error) WallsDestroyMeshes(&read);
  ListFree(&read.untyped);
  PetscCall(PetscFree(reader));
  PetscCall(error);
  PetscCall(ListCheck(&walls->untyped));
  PetscFunctionReturn(PETSC_SUCCESS);
}
