/* Opens a file of triangles, and tells its format. */
#include "io/formats/mesh_file.h"
#include "io/formats/stream.h"
#include <strings.h>

bool MeshFileAdd(Reader *reader, const Triangle *triangle, TriangleList *triangles)
{
  if (triangles->count == MAX_TRIANGLES) return ReaderFailFile(reader, "it has more than %d triangles", MAX_TRIANGLES);
  ListPush(triangles, triangle);
  return !triangles->untyped.failed || ReaderFailFile(reader, "out of memory");
}

/* A binary STL file may start with "solid" too. But its count of triangles has a zero byte, which no text has. */
bool MeshFileRead(Reader *reader, const char *path, TriangleList *triangles)
{
  Head head;

  if (!StreamOpen(reader, path, &head) || !BinaryRefuse(reader, &head)) return false;
  if (!strncmp(head.bytes, "ply\n", 4) || !strncmp(head.bytes, "ply\r", 4) || !strncmp(head.bytes, "ISO-10303", 9))
    return ReaderFailFile(reader, "this is a %s file; export it as STL or OBJ", *head.bytes == 'p' ? "PLY" : "STEP");
  if (memchr(head.bytes, 0, head.size)) return StlReadBinary(reader, triangles);
  while (ReaderNextLine(reader) && !reader->text[strspn(reader->text, " \t")]) continue;
  const char *first = reader->text + strspn(reader->text, " \t");

  reader->held = *first;
  if (reader->error[0] || !(!strncasecmp(first, "solid", 5) ? StlReadText : ObjRead)(reader, triangles)) return false;
  return triangles->count || ReaderFailFile(reader, "it has no triangles; it should be an STL or OBJ file with faces");
}

bool MeshFileReadCells(Reader *table, const char *file, const char *scale, TriangleList *triangles)
{
  const char *folder_end = strrchr(table->path, '/');
  char        path[PETSC_MAX_PATH_LEN];
  double      factor = 1;

  if (!file) return ReaderFail(table, "file: it is missing; it names an STL or OBJ file");
  if (scale && !ReaderReal(table, "scale", scale, &factor)) return false;
  if (!(factor > 0)) return ReaderFail(table, "scale: %.60s is not positive", scale);
  if (snprintf(path, sizeof(path), "%.*s%s", folder_end && *file != '/' ? (int)(folder_end + 1 - table->path) : 0,
               table->path, file) >= (int)sizeof(path))
    return ReaderFail(table, "file: '%.60s...' is too long", file);
  Reader *reader = calloc(1, sizeof(*reader));

  if (!reader) return ReaderFail(table, "out of memory");
  const bool read = MeshFileRead(reader, path, triangles);

  if (!read) ReaderSetError(table, "file: %.800s", reader->error);
  ReaderClose(reader);
  free(reader);
  ListForEach(triangle, triangles)
    for (int c = 0; c < 3; c++) Scale(factor, triangle->corners[c], triangle->corners[c]);
  return read;
}
