/* Makes a mesh from triangles. */
#include "geometry/mesh/mesh.h"
#include <stdlib.h>

/* A triangle whose height is below this share of its longest side has no normal. Its neighbours cover it. */
static const double least_height = 1e-9;

/* In radii of the mesh, since files hold single precision or about seven digits. One that is far from its origin must
   have more, so the second is a limit in units of its own size. */
static const double seam_width = 2e-6, most_seam_width = 2e-5;

/* As for the sizes of bodies. */
static const double most_radius = 1e40;

static void AddFacet(TriangleMesh *mesh, int number)
{
  MeshFacet facet = {.number = number, .patch = -1};
  double    sides[3][3], longest = 0;

  memcpy(facet.corners, mesh->triangles.items[number].corners, sizeof(facet.corners));
  for (int k = 0; k < 3; k++) {
    AddScaled(facet.corners[(k + 1) % 3], -1, facet.corners[k], sides[k]);
    longest = Max(longest, Norm(sides[k]));
    mesh->radius = isfinite(Norm(facet.corners[k])) ? Max(mesh->radius, Norm(facet.corners[k])) : INFINITY;
  }
  Cross(sides[0], sides[1], facet.normal);
  if (Normalize(facet.normal) > least_height * longest * longest && longest > 1 / most_radius)
    ListPush(&mesh->facets, &facet);
}

static double Size(const TriangleMesh *mesh)
{
  double size = 0, from[3];

  ListForEach(facet, &mesh->facets)
    for (int c = 0; c < 3; c++)
      AddScaled(facet->corners[c], -1, mesh->facets.items->corners[0], from), size = Max(size, Norm(from));
  return size;
}

TriangleMesh *MeshCreate(TriangleList *triangles, const char **why)
{
  TriangleMesh *mesh = calloc(1, sizeof(*mesh));

  *why = "there is not enough memory for its triangles";
  if (!mesh) {
    ListFree(&triangles->untyped);
    return NULL;
  }
  mesh->triangles = *triangles, *triangles = (TriangleList){0};
  for (int t = 0; t < mesh->triangles.count; t++) AddFacet(mesh, t);
  mesh->seam_width = Min(seam_width * mesh->radius, most_seam_width * Size(mesh));
  if (mesh->radius > most_radius) *why = "a coordinate is not finite, or beyond 1e40";
  else if (!mesh->facets.count) *why = "it has no triangle with an area";
  else if (!mesh->facets.untyped.failed && !mesh->triangles.untyped.failed) {
    const int patches = MeshFindPatches(mesh);

    if (patches > 0 && MeshBuildTree(mesh, patches)) return mesh;
  }
  MeshDestroy(mesh);
  return NULL;
}

void MeshDestroy(TriangleMesh *mesh)
{
  if (!mesh) return;
  ListFree(&mesh->triangles.untyped);
  ListFree(&mesh->facets.untyped);
  ListFree(&mesh->nodes.untyped);
  ListFree(&mesh->patch_roots.untyped);
  free(mesh);
}
