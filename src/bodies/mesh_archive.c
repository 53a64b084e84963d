/* Meshes in a checkpoint. A restart builds each tree anew, and gets the same one. */
#include "bodies/mesh_archive.h"

static const Datum triangle_data[] = {INTEGER("wall", TriangleRow, wall), REALS("corners", TriangleRow, triangle), {0}};
static const Table triangle_table = {"Triangles", sizeof(TriangleRow), triangle_data};

void WallsListTriangles(const WallList *walls, int64_t skipped, TriangleRows *rows)
{
  for (int w = 0; w < walls->count; w++) {
    const TriangleMesh *mesh = walls->items[w].surface.mesh;

    for (int64_t t = PetscMax(skipped, 0); mesh && t < mesh->triangles.count; t++)
      ListPush(rows, &(TriangleRow){w, mesh->triangles.items[t]});
    skipped -= mesh ? mesh->triangles.count : 0;
  }
}

static bool HasMesh(const WallList *walls)
{
  ListForEach(wall, walls)
    if (wall->surface.shape == RELCP_WALL_MESH) return true;
  return false;
}

PetscErrorCode ArchiveWriteMeshes(Archive *archive, const WallList *walls)
{
  TriangleRows rows = {0};

  PetscFunctionBegin;
  if (!HasMesh(walls)) PetscFunctionReturn(PETSC_SUCCESS);
  if (archive->rank == 0) WallsListTriangles(walls, 0, &rows);
  PetscCall(ListCheck(&rows.untyped));
  PetscCall(ArchiveWriteOnce(archive, triangle_table, rows.count, rows.items));
  ListFree(&rows.untyped);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ArchiveReadMeshes(Archive *archive, WallList *walls)
{
  TriangleRows rows = {0};
  const char  *why = NULL;
  bool         made = true;

  PetscFunctionBegin;
  if (!HasMesh(walls)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ArchiveRead(archive, triangle_table, READ_ALL, &rows.untyped));
  for (int w = 0, r = 0; made && w < walls->count; w++) {
    TriangleList triangles = {0};

    if (walls->items[w].surface.shape != RELCP_WALL_MESH) continue;
    for (; r < rows.count && rows.items[r].wall == w; r++) ListPush(&triangles, &rows.items[r].triangle);
    made = WallSetMesh(&walls->items[w], &triangles, &why);
  }
  ListFree(&rows.untyped);
  PetscCheck(made, archive->comm, PETSC_ERR_USER_INPUT, "-relcp_restart: %.600s: a mesh cannot be used: %s",
             archive->path, why);
  PetscFunctionReturn(PETSC_SUCCESS);
}
