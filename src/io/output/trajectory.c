/* The VTKHDF trajectory: an unstructured grid with one vertex for each body. docs/files.md gives the layout. */
#include "io/formats/reader.h"
#include "io/output/groups.h"
#include <relcp.h>

/* An HDF5 chunk holds about one frame's bodies, within these limits. */
enum { MIN_CHUNK_ROWS = 256, MAX_CHUNK_ROWS = 16384 };
enum { VTK_VERTEX = 1 }; /* VTK's number for that type of cell */

struct Trajectory {
  H5File  file;
  int     rank, size, user_count;
  Groups  groups;
  hsize_t chunk_rows;
  Frames *written;
};

static const struct {
  const char *name, *field;
  int         width; /* 0 for a scalar */
} arrays[] = {{"id", RELCP_FIELD_ID, 0},
              {"parent", RELCP_FIELD_PARENT, 0},
              {"shape", RELCP_FIELD_SHAPE, 0},
              {"size", RELCP_FIELD_SIZE, 3},
              {"shape_parameters", RELCP_FIELD_SHAPE_PARAMETERS, 2},
              {"orientation", RELCP_FIELD_ORIENTATION, 4},
              {"velocity", RELCP_FIELD_VELOCITY, 3},
              {"angular_velocity", RELCP_FIELD_ANGULAR_VELOCITY, 3},
              {"force", RELCP_FIELD_FORCE, 3},
              {"mass", RELCP_FIELD_MASS, 0},
              {"fixed", RELCP_FIELD_FIXED, 0},
              {"material", RELCP_FIELD_MATERIAL, 0},
              {"image", RELCP_FIELD_IMAGE, 3},
              {"contact_force", RELCP_FIELD_CONTACT_FORCE, 3},
              {"contact_torque", RELCP_FIELD_CONTACT_TORQUE, 3},
              {"stress", RELCP_FIELD_STRESS, 9}};

static void AppendForFrame(Trajectory *t, const char *name, int width, int64_t value)
{
  H5FileAppend(&t->file, name, H5T_NATIVE_INT64, width, FRAME_CHUNK, (RowRange){0, t->rank == 0, 1}, &value);
}

static void AppendArray(Trajectory *t, const char *name, hid_t type, int width, RowRange share, const void *values)
{
  char path[MAX_NAME + 64];

  snprintf(path, sizeof(path), "/VTKHDF/PointData/%s", name);
  H5FileAppend(&t->file, path, type, width, t->chunk_rows, share, values);
  snprintf(path, sizeof(path), "/VTKHDF/Steps/PointDataOffsets/%s", name);
  AppendForFrame(t, path, 0, t->written->points);
}

/* A name of NULL stands for the points themselves. */
static PetscErrorCode AppendField(Trajectory *t, DM swarm, const char *field, const char *name, int width,
                                  RowRange share)
{
  PetscDataType type;
  void         *values;

  PetscFunctionBegin;
  PetscCall(DMSwarmGetField(swarm, field, NULL, &type, &values));
  const hid_t stored = type == PETSC_REAL                             ? H5T_NATIVE_DOUBLE
                       : type == PETSC_INT64 || sizeof(PetscInt) == 8 ? H5T_NATIVE_INT64
                                                                      : H5T_NATIVE_INT32;

  if (name) AppendArray(t, name, stored, width, share, values);
  else H5FileAppend(&t->file, "/VTKHDF/Points", stored, width, t->chunk_rows, share, values);
  PetscCall(DMSwarmRestoreField(swarm, field, NULL, &type, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool TrajectoryHasOwnArray(const char *name)
{
  for (size_t a = 0; a < PETSC_STATIC_ARRAY_LENGTH(arrays); a++)
    if (!strcmp(name, arrays[a].name)) return true;
  return !strcmp(name, "rank");
}

/* A user field keeps its name unless HDF5 or VTK cannot take it, or one of our arrays has it. */
static void NameUserArray(const UserFields *user, int k, char name[MAX_NAME + 16])
{
  const bool plain = !strpbrk(user->names[k], "/.") && !TrajectoryHasOwnArray(user->names[k]);

  if (plain) snprintf(name, MAX_NAME + 16, "%s", user->names[k]);
  else snprintf(name, MAX_NAME + 16, "user%d_%s", k, user->names[k]);
  for (char *c = name; (c = strpbrk(c, "/."));) *c = '_';
}

/* Vertex k is point k. A frame's offsets have one more entry than it has cells, which the last rank adds. */
static PetscErrorCode AppendCells(Trajectory *t, RowRange share)
{
  const RowRange offsets = {share.first, share.count + (t->rank == t->size - 1), share.total + 1};
  int64_t       *indices;
  int32_t       *ranks;
  uint8_t       *types;

  PetscFunctionBegin;
  PetscCall(PetscMalloc3(share.count + 1, &indices, share.count + 1, &ranks, share.count + 1, &types));
  for (hsize_t k = 0; k <= share.count; k++)
    indices[k] = (int64_t)(share.first + k), ranks[k] = t->rank, types[k] = VTK_VERTEX;
  H5FileAppend(&t->file, "/VTKHDF/Types", H5T_NATIVE_UINT8, 0, t->chunk_rows, share, types);
  H5FileAppend(&t->file, "/VTKHDF/Connectivity", H5T_NATIVE_INT64, 0, t->chunk_rows, share, indices);
  H5FileAppend(&t->file, "/VTKHDF/Offsets", H5T_NATIVE_INT64, 0, t->chunk_rows, offsets, indices);
  AppendArray(t, "rank", H5T_NATIVE_INT32, 0, share, ranks);
  PetscCall(PetscFree3(indices, ranks, types));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void AppendIndex(Trajectory *t, const ReLCPStatistics *statistics, int64_t points)
{
  AppendForFrame(t, "/VTKHDF/NumberOfPoints", 0, points);
  AppendForFrame(t, "/VTKHDF/NumberOfCells", 0, points);
  AppendForFrame(t, "/VTKHDF/NumberOfConnectivityIds", 0, points);
  AppendForFrame(t, "/VTKHDF/Steps/PartOffsets", 0, t->written->frames);
  AppendForFrame(t, "/VTKHDF/Steps/NumberOfParts", 0, 1);
  AppendForFrame(t, "/VTKHDF/Steps/PointOffsets", 0, t->written->points);
  AppendForFrame(t, "/VTKHDF/Steps/CellOffsets", 1, t->written->points);
  AppendForFrame(t, "/VTKHDF/Steps/ConnectivityIdOffsets", 1, t->written->points);
  AppendForFrame(t, "/ReLCP/Step", 0, statistics->step);
  H5FileAppend(&t->file, "/VTKHDF/Steps/Values", H5T_NATIVE_DOUBLE, 0, FRAME_CHUNK, (RowRange){0, t->rank == 0, 1},
               &statistics->time);
}

static void AppendBox(Trajectory *t, const Box *box)
{
  const RowRange once = {0, t->rank == 0, 1};

  H5FileAppend(&t->file, "/ReLCP/Bounds", H5T_NATIVE_DOUBLE, 6, FRAME_CHUNK, once, box->bounds);
  H5FileAppend(&t->file, "/ReLCP/ShearShift", H5T_NATIVE_DOUBLE, 0, FRAME_CHUNK, once, &box->shift);
}

static PetscErrorCode SumCentres(Trajectory *t, DM swarm, RowRange share)
{
  void *x;

  PetscFunctionBegin;
  PetscCall(DMSwarmGetField(swarm, RELCP_FIELD_POSITION, NULL, NULL, &x));
  t->written->checksum = RowsChecksum((int64_t)share.first, (int64_t)share.count, sizeof(double[3]), x);
  PetscCall(DMSwarmRestoreField(swarm, RELCP_FIELD_POSITION, NULL, NULL, &x));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &t->written->checksum, 1, MPI_UINT64_T, MPI_SUM, t->file.comm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The attribute is set during each frame, so that a restart can tell that the writer was killed in the middle of one.
 */
static PetscErrorCode SetWriting(Trajectory *t, int writing)
{
  H5FileSetNumbers(&t->file, "/ReLCP", "Writing", H5T_NATIVE_INT, 0, &writing);
  return H5FileFlush(&t->file);
}

PetscErrorCode TrajectoryAppend(Trajectory *t, const Snapshot *snapshot)
{
  const Bodies *bodies = snapshot->bodies;
  char          name[MAX_NAME + 16];
  PetscInt      count;
  RowRange      share;

  PetscFunctionBegin;
  PetscCall(SetWriting(t, 1));
  PetscCall(DMSwarmGetLocalSize(bodies->swarm, &count));
  PetscCall(H5FileRowRange(&t->file, (int)count, &share));
  PetscCall(AppendField(t, bodies->swarm, RELCP_FIELD_POSITION, NULL, 3, share));
  PetscCall(SumCentres(t, bodies->swarm, share));
  for (size_t a = 0; a < PETSC_STATIC_ARRAY_LENGTH(arrays); a++)
    PetscCall(AppendField(t, bodies->swarm, arrays[a].field, arrays[a].name, arrays[a].width, share));
  for (int k = 0; k < t->user_count; k++) {
    NameUserArray(&bodies->user, k, name);
    PetscCall(AppendField(t, bodies->swarm, bodies->user.names[k], name, 0, share));
  }
  PetscCall(AppendCells(t, share));
  PetscCall(GroupsAppend(&t->groups, &t->file, snapshot));
  AppendBox(t, &bodies->box);
  AppendIndex(t, snapshot->statistics, (int64_t)share.total);
  /* A frame counts only once all of it is in the file. */
  PetscCall(H5FileFlush(&t->file));
  t->written->points += (int64_t)share.total;
  t->written->frames++;
  H5FileSetNumbers(&t->file, "/VTKHDF/Steps", "NSteps", H5T_NATIVE_INT64, 0, &t->written->frames);
  PetscCall(SetWriting(t, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DescribeRun(Trajectory *t, const Bodies *bodies, PetscOptions options)
{
  const int    boundary[3] = {bodies->box.boundary[0], bodies->box.boundary[1], bodies->box.boundary[2]};
  StoredShapes shapes;
  char        *text;

  PetscFunctionBegin;
  H5FileSetNumbers(&t->file, "/VTKHDF", "Version", H5T_NATIVE_INT64, 2, (int64_t[2]){2, 0});
  H5FileSetText(&t->file, "/VTKHDF", "Type", "UnstructuredGrid");
  H5FileSetNumbers(&t->file, "/VTKHDF/Steps", "NSteps", H5T_NATIVE_INT64, 0, &t->written->frames);
  H5FileSetNumbers(&t->file, "/ReLCP", "FormatVersion", H5T_NATIVE_INT, 0, &(int){TRAJECTORY_FORMAT});
  H5FileSetText(&t->file, "/ReLCP", "Version", RELCP_VERSION);
  H5FileSetNumbers(&t->file, "/ReLCP", "Box", H5T_NATIVE_DOUBLE, 6, bodies->box.bounds);
  H5FileSetNumbers(&t->file, "/ReLCP", "Boundary", H5T_NATIVE_INT, 3, boundary);
  ShapesRegistered(&shapes);
  if (shapes.registered[0]) H5FileSetText(&t->file, "/ReLCP", "RegisteredShapes", shapes.registered);
  PetscCall(PetscOptionsGetAll(options, &text));
  H5FileSetText(&t->file, "/ReLCP", "Options", text);
  PetscCall(PetscFree(text));
  PetscCall(H5FileFlush(&t->file));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TrajectoryOpen(const char *path, const Bodies *bodies, PetscInt64 count, PetscOptions options,
                              bool with_contacts, Frames *written, Trajectory **trajectory)
{
  Trajectory *t;

  PetscFunctionBegin;
  PetscCall(PetscNew(trajectory));
  t = *trajectory;
  t->user_count = bodies->user.count;
  t->chunk_rows = (hsize_t)PetscMin(PetscMax(count, MIN_CHUNK_ROWS), MAX_CHUNK_ROWS);
  t->groups = (Groups){with_contacts || written->group_frames[GROUP_CONTACTS], t->chunk_rows, written};
  t->written = written;
  PetscCallMPI(MPI_Comm_rank(bodies->comm, &t->rank));
  PetscCallMPI(MPI_Comm_size(bodies->comm, &t->size));
  PetscCall(H5FileOpen(bodies->comm, path, !written->frames, &t->file));
  if (!written->frames) PetscCall(DescribeRun(t, bodies, options));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TrajectoryDestroy(Trajectory **trajectory)
{
  PetscFunctionBegin;
  if (*trajectory) H5FileClose(&(*trajectory)->file);
  PetscCall(PetscFree(*trajectory));
  PetscFunctionReturn(PETSC_SUCCESS);
}
