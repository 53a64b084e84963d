/* Reads the wall table. */
#include "io/formats/reader.h"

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
  OUTSIDE,
  MATERIAL,
  COLUMNS
};

static const char *const names[COLUMNS] = {
    "shape", "x",  "y",  "z",  "ax",          "ay",          "az",          "radius",    "angle",   "vx",      "vy",
    "vz",    "wx", "wy", "wz", "amplitude_x", "amplitude_y", "amplitude_z", "frequency", "outside", "material"};

static bool ReadWall(Reader *reader, const char *const text[COLUMNS], Wall *wall)
{
  ReLCPWall   given = {0};
  ReLCPMotion law = {0};
  double      values[COLUMNS] = {0};
  char        why[MESSAGE_SIZE / 2];
  int         shape;

  if (!ReaderChoice(reader, names[SHAPE], text[SHAPE], wall_shape_names, &shape)) return false;
  for (int c = POINT; c <= FREQUENCY; c++)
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
  snprintf(wall->place, sizeof(wall->place), "%.200s:%lld", reader->path, (long long)reader->line);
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
    PetscCall(PrescribedMotionSet(comm, &wall.prescribed, &wall.prescribed.law, time));
    ListPush(walls, &wall);
  }
  ListFree(&read.untyped);
  PetscCall(PetscFree(reader));
  PetscCall(error);
  PetscCall(ListCheck(&walls->untyped));
  PetscFunctionReturn(PETSC_SUCCESS);
}
