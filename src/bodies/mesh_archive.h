/* The triangles of mesh walls, as files store them. */
#ifndef RELCP_BODIES_MESH_ARCHIVE_H
#define RELCP_BODIES_MESH_ARCHIVE_H

#include "bodies/wall_list.h"
#include "io/hdf5/archive.h"

typedef struct {
  int      wall;
  Triangle triangle;
} TriangleRow;

typedef ListOf(TriangleRow) TriangleRows;

/* Appends the triangles of all meshes in the order of the walls, but for the first so many. */
void WallsListTriangles(const WallList *walls, int64_t skipped, TriangleRows *rows);

/* The second needs the walls themselves to be read, and to have no meshes. */
PetscErrorCode ArchiveWriteMeshes(Archive *archive, const WallList *walls);
PetscErrorCode ArchiveReadMeshes(Archive *archive, WallList *walls);

#endif
