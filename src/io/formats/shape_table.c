/* Reads the table of named shapes. */
#include "geometry/named/definition.h"
#include "io/formats/mesh_file.h"
#include "io/formats/shape_cells.h"
#include <ctype.h>
#include <strings.h>

enum {
  NAME,
  SHAPE,
  POSITION,
  ORIENTATION = POSITION + 3,
  SIZES = ORIENTATION + 4,
  MESH_FILE = SIZES + SHAPE_CELLS,
  SCALE,
  ROUNDING,
  COLUMNS
};

static const char *const names[COLUMNS] = {"name", "shape",          "x",    "y",     "z",       "qw", "qx", "qy",
                                           "qz",   SHAPE_CELL_NAMES, "file", "scale", "rounding"};

/* A mesh whose corners are this share of its size within their hull is not convex, which the user is told. */
static const double concave_depth = 0.01;

/* The shape that is being read. */
typedef struct {
  ShapeRows  rows;
  PetscInt64 line; /* of its first */
  double     rounding;
} Draft;

static bool RefuseCells(Reader *reader, const char *const text[COLUMNS], int first, int end, const char *what)
{
  for (int c = first; c < end; c++)
    if (text[c]) return ReaderFail(reader, "%s: it is %.60s, but %s has none", names[c], text[c], what);
  return true;
}

static bool ReadPart(Reader *reader, const char *const text[COLUMNS], ShapeRow *row)
{
  ReLCPBody body = {.shape = (ReLCPShape)ShapeFind(text[SHAPE])};

  if (!ShapeKindOf(body.shape))
    return ReaderFail(
        reader, "shape: '%.60s' is not vertex, polyhedron, the shape of a body, or a polyhedron of an earlier row",
        text[SHAPE]);
  if (!ShapeIsConvex(body.shape))
    return ReaderFail(reader, "shape: a part must be convex, and a %.60s is not", text[SHAPE]);
  if (!RefuseCells(reader, text, MESH_FILE, COLUMNS, "a part") || !ShapeCellsRead(reader, text + SIZES, &body))
    return false;
  for (int k = 0; k < 4; k++)
    if (text[ORIENTATION + k] && !ReaderReal(reader, names[ORIENTATION + k], text[ORIENTATION + k], &row->q[k]))
      return false;
  if (row->q[0] == 0 && Norm(row->q + 1) == 0) return ReaderFail(reader, "qw,qx,qy,qz: 0,0,0,0 is not an orientation");
  memcpy(row->part, ShapeKindOf(body.shape)->name, SHAPE_NAME_SIZE);
  Copy(body.size, row->size);
  memcpy(row->parameters, body.shape_parameters, sizeof(row->parameters));
  return true;
}

static bool ReadMesh(Reader *reader, const char *const text[COLUMNS], ShapeRow row, ShapeRows *rows)
{
  TriangleList triangles = {0};
  const double origin[3] = {row.x[0], row.x[1], row.x[2]};
  const bool   read = MeshFileReadCells(reader, text[MESH_FILE], text[SCALE], &triangles);

  for (int c = 0; read && c < 3 * triangles.count; c++) {
    AddScaled(origin, 1, triangles.items[c / 3].corners[c % 3], row.x);
    ListPush(rows, &row);
  }
  ListFree(&triangles.untyped);
  return read;
}

static bool ReadRow(Reader *reader, const char *const text[COLUMNS], ShapeRow row, Draft *draft)
{
  const bool vertex = text[SHAPE] ? !strcasecmp(text[SHAPE], "vertex") : !text[MESH_FILE];
  const bool part = !vertex && text[SHAPE] && strcasecmp(text[SHAPE], "polyhedron") != 0;
  double     rounding = draft->rounding;

  for (int k = 0; k < 3; k++)
    if (text[POSITION + k] && !ReaderReal(reader, names[POSITION + k], text[POSITION + k], &row.x[k])) return false;
  if (draft->rows.count && part != !!draft->rows.items[0].part[0])
    return ReaderFail(reader, "shape: '%s' has both vertices and parts; give its polyhedron a name of its own first",
                      row.name);
  if (part) return ReadPart(reader, text, &row) && (ListPush(&draft->rows, &row), true);
  if (!RefuseCells(reader, text, ORIENTATION, vertex ? ROUNDING : MESH_FILE, vertex ? "a vertex" : "a polyhedron"))
    return false;
  if (text[ROUNDING] && !ReaderReal(reader, names[ROUNDING], text[ROUNDING], &rounding)) return false;
  if (rounding < 0) return ReaderFail(reader, "rounding: %.60s is negative", text[ROUNDING]);
  if (draft->rounding > 0 && rounding != draft->rounding)
    return ReaderFail(reader, "rounding: it is %.60s, but %.7g in an earlier row of '%s'", text[ROUNDING],
                      draft->rounding, row.name);
  draft->rounding = rounding;
  if (!vertex) return ReadMesh(reader, text, row, &draft->rows);
  ListPush(&draft->rows, &row);
  return true;
}

static bool HasPointWithin(const Polyhedron *hull, const ShapeRows *points)
{
  double size = 0, from[3];

  for (int v = 0; v < hull->vertex_count; v++)
    AddScaled(hull->vertices[v], -1, hull->vertices[0], from), size = Max(size, Norm(from));
  ListForEach(point, points) {
    bool within = true;

    for (const PolyhedronFace *face = hull->faces; within && face < hull->faces + hull->face_count; face++) {
      AddScaled(hull->vertices[hull->corners[face->first]], -1, point->x, from);
      within = Dot(face->normal, from) > concave_depth * size;
    }
    if (within) return true;
  }
  return false;
}

/* Only the vertices of the hull are kept, since checkpoints and trajectories store the rows. */
static bool KeepHull(Reader *reader, Draft *draft, char why[WHY_SIZE])
{
  ShapeRow   row = draft->rows.items[0];
  Polyhedron hull;
  const bool made = PolyhedronOfPoints(draft->rows.count, draft->rows.items, &hull, why);

  if (made && HasPointWithin(&hull, &draft->rows))
    ReaderNote(reader, "'%s' has vertices well inside its convex hull, which is what its bodies get", row.name);
  row.parameters[0] = draft->rounding;
  draft->rows.count = made ? hull.vertex_count : 0;
  for (int v = 0; v < draft->rows.count; v++) Copy(hull.vertices[v], row.x), draft->rows.items[v] = row;
  PolyhedronFree(&hull);
  return made;
}

/* Defines the shape at once, since later rows may use it as a part. */
static bool Finish(Reader *reader, Draft *draft, ShapeRows *all)
{
  char why[WHY_SIZE] = "out of memory";

  if (!draft->rows.count) return true;
  const ShapeRow first = draft->rows.items[0];

  if (draft->rows.untyped.failed || (!first.part[0] && !KeepHull(reader, draft, why)) ||
      NamedShapeDefine(draft->rows.count, draft->rows.items, why) < 0) {
    reader->line = draft->line;
    return ReaderFail(reader, "name: '%s': %s", first.name, why);
  }
  ListForEach(row, &draft->rows) ListPush(all, row);
  draft->rows.count = 0, draft->rounding = 0;
  return true;
}

static bool ReadName(Reader *reader, const char *text, char name[SHAPE_NAME_SIZE])
{
  if (!text) return ReaderFail(reader, "name: it is missing");
  for (int k = 0; k < SHAPE_NAME_SIZE - 1 && text[k]; k++) name[k] = (char)tolower((unsigned char)text[k]);
  return (strlen(text) < SHAPE_NAME_SIZE && ShapeNameIsValid(name)) ||
         ReaderFail(reader, "name: '%.60s' is not 1 to %d letters, digits and underscores", text, SHAPE_NAME_SIZE - 1);
}

static bool StartShape(Reader *reader, const char *name, Draft *draft, ShapeRows *all)
{
  if (!Finish(reader, draft, all)) return false;
  draft->line = reader->line;
  ListForEach(row, all)
    if (!strcmp(row->name, name)) return ReaderFail(reader, "name: the rows of '%s' must follow each other", name);
  return true;
}

static void ReadShapes(Reader *reader, const char *path, ShapeRows *all)
{
  const char *text[COLUMNS];
  Draft       draft = {0};

  for (bool open = CellsOpenStrict(reader, path, COLUMNS, names); open && CellsNextStrict(reader, COLUMNS, text);) {
    ShapeRow row = {.q = {1}};

    open = ReadName(reader, text[NAME], row.name) &&
           ((draft.rows.count && !strcmp(row.name, draft.rows.items[0].name)) ||
            StartShape(reader, row.name, &draft, all)) &&
           ReadRow(reader, text, row, &draft);
  }
  if (!reader->error[0]) Finish(reader, &draft, all);
  ListFree(&draft.rows.untyped);
  ReaderClose(reader);
}

PetscErrorCode ShapesLoad(MPI_Comm comm, const char *path, char notes[MESSAGE_SIZE])
{
  char      message[MESSAGE_SIZE] = "", why[WHY_SIZE];
  ShapeRows rows = {0};
  Reader   *reader;
  int       rank;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCall(PetscNew(&reader));
  if (rank == 0) ReadShapes(reader, path, &rows);
  memcpy(message, reader->error, MESSAGE_SIZE);
  memcpy(notes, reader->notes, MESSAGE_SIZE);
  PetscCall(PetscFree(reader));
  /* The shapes before a faulty row stay defined, so they too must be on all ranks. */
  PetscCall(ListBroadcast(comm, &rows.untyped, sizeof(ShapeRow)));
  if (rank && !NamedShapesDefine(&rows, NULL, why)) snprintf(message, sizeof(message), "%.600s: %s", path, why);
  ListFree(&rows.untyped);
  PetscCall(MessageRaise(comm, PETSC_ERR_USER_INPUT, message));
  PetscFunctionReturn(PETSC_SUCCESS);
}
