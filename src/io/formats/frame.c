/* Reads the bodies of one frame of a trajectory, in blocks of rows. A row counts as a line in messages. */
#include "geometry/named/definition.h"
#include "io/formats/stream.h"
#include "io/hdf5/h5.h"
#include "io/output/trajectory.h"

enum { BLOCK = 1024 };  /* rows in one read, which bounds the memory */
enum { MAX_WIDTH = 4 }; /* of the arrays below */

/* The first NEEDED_ARRAYS must be present. Earlier releases did not write the others. */
static const struct {
  const char *name;
  int         width;
  size_t      offset, integer_size; /* the last is 0 for reals */
} arrays[] = {{"Points", 3, offsetof(Record, body.position), 0},
              {"PointData/id", 1, offsetof(Record, body.id), sizeof(PetscInt64)},
              {"PointData/shape", 1, offsetof(Record, body.shape), sizeof(ReLCPShape)},
              {"PointData/size", 3, offsetof(Record, body.size), 0},
              {"PointData/orientation", 4, offsetof(Record, body.orientation), 0},
              {"PointData/shape_parameters", 2, offsetof(Record, body.shape_parameters), 0},
              {"PointData/velocity", 3, offsetof(Record, body.velocity), 0},
              {"PointData/angular_velocity", 3, offsetof(Record, body.angular_velocity), 0},
              {"PointData/force", 3, offsetof(Record, body.force), 0},
              {"PointData/mass", 1, offsetof(Record, body.mass), 0},
              {"PointData/fixed", 1, offsetof(Record, body.fixed), sizeof(PetscBool)},
              {"PointData/material", 1, offsetof(Record, body.material), sizeof(PetscInt)},
              {"PointData/parent", 1, offsetof(Record, parent), sizeof(PetscInt64)},
              {"PointData/image", 3, offsetof(Record, image), sizeof(int)}};

enum { ARRAYS = PETSC_STATIC_ARRAY_LENGTH(arrays), NEEDED_ARRAYS = 5 };

typedef struct {
  hid_t        file;
  int64_t      next, end; /* rows */
  int          filled, used, reopenings;
  StoredShapes shapes;
  char         stored_names[MAX_COLUMNS][MAX_NAME + 16];
  void        *block; /* of Records */
} Frame;

static bool Damaged(Reader *reader, const char *name)
{
  if (H5SystemFailure())
    snprintf(reader->error, sizeof(reader->error), "%.600s: cannot be read: %s", reader->path, H5SystemFailure());
  else
    snprintf(reader->error, sizeof(reader->error),
             "%.600s: this is no trajectory of ReLCP, or it is damaged: %s cannot be read", reader->path, name);
  return false;
}

/* The values go to the same place in each record of the block. */
static bool ReadArray(Reader *reader, const char *name, int width, size_t offset, size_t integer_size)
{
  Frame *frame = reader->state;
  char   path[MAX_NAME + 64];
  union {
    double  reals[BLOCK * MAX_WIDTH];
    int64_t integers[BLOCK * MAX_WIDTH];
  } values;

  snprintf(path, sizeof(path), "/VTKHDF/%s", name);
  while (!H5ReadRows(frame->file, path, integer_size ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE, width, frame->next,
                     frame->filled, &values))
    if (!H5Reopen(reader->path, &frame->file, &frame->reopenings)) return Damaged(reader, path);
  for (int k = 0; k < frame->filled * width; k++) {
    char *place = (char *)RecordAt(frame->block, reader->user_count, k / width) + offset;

    if (!integer_size) ((double *)place)[k % width] = values.reals[k];
    else if (!StoreInteger(values.integers[k], integer_size, place + integer_size * (size_t)(k % width)))
      return Damaged(reader, path);
  }
  return true;
}

static bool ReadBlock(Reader *reader)
{
  Frame *frame = reader->state;
  char   name[MAX_NAME + 64];

  frame->filled = (int)PetscMin(frame->end - frame->next, BLOCK), frame->used = 0;
  memset(frame->block, 0, RecordSize(reader->user_count) * (size_t)frame->filled);
  for (int k = 0; k < frame->filled; k++) RecordAt(frame->block, reader->user_count, k)->parent = -1;
  for (int a = 0; a < ARRAYS; a++) {
    snprintf(name, sizeof(name), "/VTKHDF/%s", arrays[a].name);
    if ((a < NEEDED_ARRAYS || H5Has(frame->file, name)) &&
        !ReadArray(reader, arrays[a].name, arrays[a].width, arrays[a].offset, arrays[a].integer_size))
      return false;
  }
  for (int k = 0; k < reader->user_count; k++) {
    snprintf(name, sizeof(name), "PointData/%s", frame->stored_names[k]);
    if (!ReadArray(reader, name, 1, sizeof(Record) + sizeof(double) * (size_t)k, 0)) return false;
  }
  frame->next += frame->filled;
  return true;
}

static bool FrameNext(Reader *reader, Record *record)
{
  Frame     *frame = reader->state;
  ReLCPBody *body = &record->body;
  char       why[WHY_SIZE];

  if (frame->used == frame->filled && (frame->next == frame->end || !ReadBlock(reader))) return false;
  memcpy(record, RecordAt(frame->block, reader->user_count, frame->used++), RecordSize(reader->user_count));
  reader->line++;
  if (!ShapeRenumber(&frame->shapes, &body->shape, why)) return ReaderFail(reader, "%s", why);
  return ShapeCheck(body->shape, body->size, body->shape_parameters, why) || ReaderFail(reader, "%s", why);
}

static bool FindUserFields(Reader *reader)
{
  Frame *frame = reader->state;
  char   name[MAX_NAME + 16];

  for (int k = 0; H5MemberName(frame->file, "/VTKHDF/PointData", k, name, sizeof(name)); k++) {
    int number, prefix = 0;

    if (TrajectoryHasOwnArray(name)) continue;
    if (sscanf(name, "user%4d_%n", &number, &prefix) != 1 || !TrajectoryHasOwnArray(name + prefix)) prefix = 0;
    const int field = ReaderAddUserField(reader, name + prefix);

    if (field < 0) return false;
    memcpy(frame->stored_names[field], name, sizeof(name));
  }
  frame->block = calloc(BLOCK, RecordSize(reader->user_count));
  return frame->block || ReaderFail(reader, "out of memory");
}

static bool ReadBox(Reader *reader, int64_t index)
{
  const hid_t file = ((const Frame *)reader->state)->file;
  FileBox    *box = &reader->box;
  int         boundary[3];

  if (!H5ReadAttribute(file, "/ReLCP", "Boundary", H5T_NATIVE_INT, 3, boundary) ||
      !H5ReadAttribute(file, "/ReLCP", "Box", H5T_NATIVE_DOUBLE, 6, box->bounds))
    return Damaged(reader, "its box");
  for (int k = 0; k < 3; k++) box->boundary[k] = (ReLCPBoundary)boundary[k];
  box->has_bounds = box->has_boundary = true;
  return !H5Has(file, "/ReLCP/Bounds") ||
         (H5ReadRows(file, "/ReLCP/Bounds", H5T_NATIVE_DOUBLE, 6, index, 1, box->bounds) &&
          H5ReadRows(file, "/ReLCP/ShearShift", H5T_NATIVE_DOUBLE, 1, index, 1, &box->shift)) ||
         Damaged(reader, "its box");
}

static bool ReadShapeRow(hid_t file, int64_t r, ShapeRow *row)
{
  return H5ReadRows(file, "/ReLCP/Shapes/name", H5T_NATIVE_UINT8, SHAPE_NAME_SIZE, r, 1, row->name) &&
         H5ReadRows(file, "/ReLCP/Shapes/part_name", H5T_NATIVE_UINT8, SHAPE_NAME_SIZE, r, 1, row->part) &&
         H5ReadRows(file, "/ReLCP/Shapes/shape", H5T_NATIVE_INT, 1, r, 1, &row->number) &&
         H5ReadRows(file, "/ReLCP/Shapes/position", H5T_NATIVE_DOUBLE, 3, r, 1, row->x) &&
         H5ReadRows(file, "/ReLCP/Shapes/orientation", H5T_NATIVE_DOUBLE, 4, r, 1, row->q) &&
         H5ReadRows(file, "/ReLCP/Shapes/size", H5T_NATIVE_DOUBLE, 3, r, 1, row->size) &&
         H5ReadRows(file, "/ReLCP/Shapes/parameters", H5T_NATIVE_DOUBLE, 2, r, 1, row->parameters);
}

/* Those of all frames up to this one. */
static bool DefineShapes(Reader *reader, int64_t index)
{
  Frame    *frame = reader->state;
  ShapeRows rows = {0};
  int64_t   first = 0, count = 0;
  char      why[WHY_SIZE];
  bool      read = H5ReadRows(frame->file, "/ReLCP/Shapes/Offsets", H5T_NATIVE_INT64, 1, index, 1, &first) &&
              H5ReadRows(frame->file, "/ReLCP/Shapes/Counts", H5T_NATIVE_INT64, 1, index, 1, &count);

  for (int64_t r = 0; read && (uint64_t)r < (uint64_t)first + (uint64_t)count; r++) {
    ShapeRow row = {0};

    read = r < (int64_t)MAX_SHAPES * MAX_POLYHEDRON_VERTICES && ReadShapeRow(frame->file, r, &row);
    ListPush(&rows, &row);
  }
  const bool defined = read && NamedShapesDefine(&rows, &frame->shapes.named, why);

  ListFree(&rows.untyped);
  return defined || (read ? ReaderFailFile(reader, "%s", why) : Damaged(reader, "its shapes"));
}

static bool RefuseOtherHdf5(Reader *reader)
{
  const hid_t file = ((const Frame *)reader->state)->file;
  const char *kind = H5Has(file, "/VTKHDF") ? " of VTK" : H5Has(file, "/h5md") ? " in the H5MD format" : "";

  return ReaderFailFile(reader, "this is an HDF5 file%s, but no trajectory of ReLCP; save the bodies as a CSV table",
                        kind);
}

static void FrameClose(Reader *reader)
{
  Frame *frame = reader->state;

  if (frame->file >= 0) H5Fclose(frame->file);
  free(frame->block);
}

static bool ReadHeader(Reader *reader)
{
  Frame  *frame = reader->state;
  int64_t version, frames, count;

  if (H5Has(frame->file, "/Checkpoint")) {
    snprintf(reader->error, sizeof(reader->error), "%.600s: this is a checkpoint, so give it to -relcp_restart",
             reader->path);
    return false;
  }
  if (frame->file >= 0 && !H5Has(frame->file, "/ReLCP")) return RefuseOtherHdf5(reader);
  if (!H5ReadAttribute(frame->file, "/ReLCP", "FormatVersion", H5T_NATIVE_INT64, 1, &version))
    return Damaged(reader, "its format version");
  if (version > TRAJECTORY_FORMAT) {
    snprintf(reader->error, sizeof(reader->error),
             "%.600s: it has the format version %lld, but this ReLCP knows only those up to %d; use a newer one",
             reader->path, (long long)version, TRAJECTORY_FORMAT);
    return false;
  }
  if (!H5ReadAttribute(frame->file, "/VTKHDF/Steps", "NSteps", H5T_NATIVE_INT64, 1, &frames))
    return Damaged(reader, "its number of frames");
  const int64_t index = ReaderChooseFrame(reader, PetscMax(frames, 0));

  if (index < 0) return false;
  if (!H5ReadRows(frame->file, "/VTKHDF/Steps/PointOffsets", H5T_NATIVE_INT64, 1, index, 1, &frame->next) ||
      !H5ReadRows(frame->file, "/VTKHDF/NumberOfPoints", H5T_NATIVE_INT64, 1, index, 1, &count) || count < 0 ||
      count > MAX_DECLARED || frame->next < 0 || frame->next > INT64_MAX / 2)
    return Damaged(reader, "its list of frames");
  frame->end = frame->next + count;
  H5ReadText(frame->file, "/ReLCP", "RegisteredShapes", frame->shapes.registered, sizeof(frame->shapes.registered));
  if (H5Has(frame->file, "/ReLCP/Shapes") && !DefineShapes(reader, index)) return false;
  if (H5Has(frame->file, "/ReLCP/Joints") || H5Has(frame->file, "/ReLCP/Walls"))
    ReaderNote(reader, "taking the bodies and the box alone; a checkpoint keeps the joints and walls too");
  return ReadBox(reader, index) && FindUserFields(reader);
}

bool FrameOpen(Reader *reader)
{
  if (!ReaderAllocate(reader, sizeof(Frame))) return false;
  Frame *frame = reader->state;

  reader->next = FrameNext, reader->close = FrameClose;
  frame->file = H5OpenToRead(reader->path);
  while (!ReadHeader(reader)) {
    if (!H5Reopen(reader->path, &frame->file, &frame->reopenings)) return false;
    reader->error[0] = reader->notes[0] = '\0', reader->user_count = 0;
  }
  return true;
}
