/* The mesh wall. */
#include "geometry/walls/mesh.h"

void MeshWallLocate(const Surface *surface, const double x[3], double local[3])
{
  double axes[3][3];

  QuatAxes(surface->q, axes);
  AddScaled(x, -1, surface->point, local);
  IntoFrame(axes, local, local);
}

/* A sheet has no inside, so this is never negative. */
static double Distance(const Surface *surface, const double x[3], double normal[3])
{
  double axes[3][3], local[3], nearest[3] = {0};

  MeshWallLocate(surface, x, local);
  const MeshFacet *facet = MeshNearest(surface->mesh, surface->patch, local, INFINITY, nearest);

  AddScaled(nearest, -1, local, normal);
  const double distance = Normalize(normal);

  QuatAxes(surface->q, axes);
  OutOfFrame(axes, distance > 0 || !facet ? normal : facet->normal, normal);
  return distance;
}

double MeshWallCollide(const Solid *solid, const Surface *surface, MeshQuery query, Manifold *manifold)
{
  Solid  local = *solid;
  double axes[3][3];

  QuatAxes(surface->q, axes);
  MeshWallLocate(surface, solid->x, local.x);
  QuatMultiply(surface->q, -1, solid->q, local.q);
  SolidPrepare(&local);
  query.mesh = surface->mesh, query.patch = surface->patch, query.solid = &local;
  for (int k = 0; k < 3; k++)
    if (surface->period[k] > 0)
      Scale(surface->period[k], (double[3]){axes[0][k], axes[1][k], axes[2][k]}, query.periods[query.period_count++]);
  const double gap = MeshCollide(&query, manifold);

  for (ContactPoint *point = manifold->points; point < manifold->points + manifold->count; point++)
    OutOfFrame(axes, point->normal, point->normal), OutOfFrame(axes, point->arm[0], point->arm[0]);
  return gap;
}

int MeshWallTriangle(const Surface *surface, const double x[3])
{
  double local[3];

  MeshWallLocate(surface, x, local);
  const MeshFacet *facet = MeshNearest(surface->mesh, surface->patch, local, INFINITY, (double[3]){0});

  return facet ? facet->number : 0;
}

bool MeshWallEncloses(const Surface *surface, const double x[3])
{
  double local[3];
  int    closed = 0;

  MeshWallLocate(surface, x, local);
  for (int k = 0; k < 3; k++) closed += MeshBrackets(surface->mesh, local, (double[3]){k == 0, k == 1, k == 2});
  return closed >= 2;
}

void MeshWallBox(const Surface *surface, double centre[3], double half[3])
{
  const MeshNode *root = MeshRoot(surface->mesh, WHOLE_MESH);
  double          axes[3][3], side[3];

  QuatAxes(surface->q, axes);
  OutOfFrame(axes, root->centre, centre);
  AddScaled(centre, 1, surface->point, centre);
  half[0] = half[1] = half[2] = 0;
  for (int a = 0; a < 3; a++) {
    OutOfFrame(axes, root->axes[a], side);
    for (int k = 0; k < 3; k++) half[k] += fabs(side[k]) * root->half[a];
  }
}

void MeshWallBounds(const Surface *surface, double bounds[6])
{
  double axes[3][3], x[3];

  QuatAxes(surface->q, axes);
  for (int k = 0; k < 6; k++) bounds[k] = k % 2 ? -INFINITY : INFINITY;
  ListForEach(facet, &surface->mesh->facets)
    for (int c = 0; c < 3; c++) {
      OutOfFrame(axes, facet->corners[c], x);
      AddScaled(x, 1, surface->point, x);
      for (size_t k = 0; k < 3; k++)
        bounds[2 * k] = Min(bounds[2 * k], x[k]), bounds[2 * k + 1] = Max(bounds[2 * k + 1], x[k]);
    }
}

const WallOps mesh_wall = {
    .has_axis = true,
    .two_sided = true,
    .distance = Distance,
};
