/* Reads the vertices and faces of a Wavefront OBJ file. Textures, normals, groups and materials are passed over. */
#include "io/formats/mesh_file.h"

typedef struct {
  double x[3];
} Vertex;

typedef ListOf(Vertex) VertexList;

static double TurnAbout(const double a[3], const double b[3], const double c[3], const double normal[3])
{
  double sides[2][3], area[3];

  AddScaled(b, -1, a, sides[0]);
  AddScaled(c, -1, a, sides[1]);
  Cross(sides[0], sides[1], area);
  return Dot(area, normal);
}

/* Whether a corner is convex, and its triangle holds no other corner. */
static bool IsEar(int count, const double *const corners[], int k, const double normal[3])
{
  const double *ear[3] = {corners[(k + count - 1) % count], corners[k], corners[(k + 1) % count]};

  if (TurnAbout(ear[0], ear[1], ear[2], normal) <= 0) return false;
  for (int other = 0; other < count; other++) {
    bool inside = true;

    for (int c = 0; c < 3 && inside; c++)
      inside = corners[other] != ear[c] && TurnAbout(ear[c], ear[(c + 1) % 3], corners[other], normal) >= 0;
    if (inside) return false;
  }
  return true;
}

/* Cuts off ears, since a face need not be convex. One that has none left is degenerate, and loses its next corner. */
static bool Triangulate(Reader *reader, int count, const double *corners[], TriangleList *triangles)
{
  double normal[3] = {0};

  for (int k = 0; k < 3; k++)
    for (int c = 2; c < count; c++)
      normal[k] += TurnAbout(corners[0], corners[c - 1], corners[c], (double[3]){k == 0, k == 1, k == 2});
  for (int k = 1; count >= 3; count--, k %= count) {
    Triangle triangle;

    for (int tries = 0; count > 3 && tries < count && !IsEar(count, corners, k, normal); tries++) k = (k + 1) % count;
    for (int c = 0; c < 3; c++) Copy(corners[(k + count - 1 + c) % count], triangle.corners[c]);
    if (!MeshFileAdd(reader, &triangle, triangles)) return false;
    memmove(corners + k, corners + k + 1, sizeof(*corners) * (size_t)(count - k - 1));
  }
  return true;
}

/* A corner is v, v/t, v/t/n or v//n. A negative number counts back from the last vertex. */
static bool ReadFace(Reader *reader, int count, char *const words[], const VertexList *vertices,
                     TriangleList *triangles)
{
  const double *corners[MAX_COLUMNS];

  if (count < 3) return ReaderFail(reader, "the face has %d corners, but needs 3", count);
  for (int c = 0; c < count; c++) {
    PetscInt64 number;

    words[c][strcspn(words[c], "/")] = '\0';
    if (!ReaderInteger(reader, "f", words[c], &number)) return false;
    if (number == 0 || number > vertices->count || number < -vertices->count)
      return ReaderFail(reader, "f: there is no vertex %lld among the %d so far, which count from 1", (long long)number,
                        vertices->count);
    corners[c] = vertices->items[number > 0 ? number - 1 : vertices->count + number].x;
  }
  return Triangulate(reader, count, corners, triangles);
}

/* Further numbers are a weight or a colour. */
static bool ReadVertex(Reader *reader, int count, char *const words[], VertexList *vertices)
{
  Vertex vertex;

  if (count < 3) return ReaderFail(reader, "the vertex has %d of its 3 coordinates", count);
  for (int k = 0; k < 3; k++)
    if (!ReaderReal(reader, "v", words[k], &vertex.x[k])) return false;
  if (vertices->count == 3 * MAX_TRIANGLES)
    return ReaderFail(reader, "there are more than %d vertices", vertices->count);
  ListPush(vertices, &vertex);
  return !vertices->untyped.failed || ReaderFail(reader, "out of memory");
}

/* A backslash at the end of a line continues it. */
static bool NextStatement(Reader *reader)
{
  size_t length = 0;

  while (ReaderNextLine(reader)) {
    const size_t more = strlen(reader->text);

    if (length + more > MAX_LINE) return ReaderFail(reader, "the line is longer than %d characters", MAX_LINE);
    memcpy(reader->spare + length, reader->text, more + 1);
    length += more;
    if (!more || reader->spare[length - 1] != '\\' || *reader->spare == '#') {
      memcpy(reader->text, reader->spare, length + 1);
      return true;
    }
    reader->spare[length - 1] = ' ';
  }
  return length && !reader->error[0] && ReaderFail(reader, "the file ends within a continued line");
}

bool ObjRead(Reader *reader, TriangleList *triangles)
{
  VertexList vertices = {0};
  char      *words[MAX_COLUMNS];

  while (!reader->error[0] && NextStatement(reader)) {
    const int count = ReaderWords(reader, words);

    if (count < 1) continue;
    if (!strcmp(words[0], "v")) ReadVertex(reader, count - 1, words + 1, &vertices);
    else if (!strcmp(words[0], "f")) ReadFace(reader, count - 1, words + 1, &vertices, triangles);
    else if (!strcmp(words[0], "surf")) ReaderSetError(reader, "this is a free-form surface; export it as polygons");
  }
  ListFree(&vertices.untyped);
  return !reader->error[0];
}
