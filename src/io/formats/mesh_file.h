/* The files that hold triangles, and the tables that name such files. They are read on one rank. */
#ifndef RELCP_IO_FORMATS_MESH_FILE_H
#define RELCP_IO_FORMATS_MESH_FILE_H

#include "geometry/mesh/mesh.h"
#include "io/formats/reader.h"

/* Appends the triangles of a text or binary STL file or of an OBJ file, whichever its content is. Close the reader. */
bool MeshFileRead(Reader *reader, const char *path, TriangleList *triangles);

/* The same for the cells `file` and `scale` of a table's row. The second is optional. */
bool MeshFileReadCells(Reader *table, const char *file, const char *scale, TriangleList *triangles);

/* The formats, on an open file. */
bool StlReadBinary(Reader *reader, TriangleList *triangles);
bool StlReadText(Reader *reader, TriangleList *triangles);
bool ObjRead(Reader *reader, TriangleList *triangles);
bool MeshFileAdd(Reader *reader, const Triangle *triangle, TriangleList *triangles);

#endif
