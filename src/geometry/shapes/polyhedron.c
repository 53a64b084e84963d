/* The convex polyhedron, which may be rounded. */
#include "geometry/shapes/flat_feature.h"
#include "geometry/shapes/named.h"
#include "geometry/shapes/shared_ops.h"

static const Polyhedron *PolyhedronOf(const Solid *solid)
{
  return &NamedShapeOf(solid->shape)->polyhedron;
}

static int FurthestVertex(const Polyhedron *p, const double n[3])
{
  double most = -INFINITY;
  int    furthest = 0;

  for (int v = 0; v < p->vertex_count; v++) {
    const double height = Dot(n, p->vertices[v]);

    furthest = height > most ? v : furthest;
    most = Max(height, most);
  }
  return furthest;
}

static void CoreSupport(const Solid *solid, const double n[3], double point[3])
{
  const Polyhedron *p = PolyhedronOf(solid);

  Scale(NamedScale(solid), p->vertices[FurthestVertex(p, n)], point);
}

/* One of the faces beside the most level edge of the furthest vertex, so that it serves a body on that edge too. */
static void CoreFeature(const Solid *solid, const double n[3], FlatFeature *feature)
{
  const Polyhedron     *p = PolyhedronOf(solid);
  const int             v = FurthestVertex(p, n);
  const PolyhedronEdge *level = p->edges + p->first_edge[v];
  double                least = INFINITY, along[3];

  for (const PolyhedronEdge *edge = level; edge < p->edges + p->first_edge[v + 1]; edge++) {
    AddScaled(p->vertices[edge->to], -1, p->vertices[v], along);
    const double sine_squared = Dot(n, along) * Dot(n, along) / Dot(along, along);

    if (sine_squared < least) least = sine_squared, level = edge;
  }
  const PolyhedronFace *left = &p->faces[level->left], *right = &p->faces[level->right];
  const PolyhedronFace *face = Dot(n, left->normal) >= Dot(n, right->normal) ? left : right;

  feature->count = face->count < MAX_FEATURE_POINTS ? face->count : MAX_FEATURE_POINTS;
  Copy(face->normal, feature->normal);
  for (int k = 0; k < feature->count; k++)
    Scale(NamedScale(solid), p->vertices[p->corners[face->first + k * face->count / feature->count]],
          feature->points[k]);
}

static double Rounding(const Solid *solid)
{
  return NamedScale(solid) * PolyhedronOf(solid)->rounding;
}

const ShapeOps polyhedron_ops = {
    .family = FAMILY_FLAT,
    .convex = true,
    .flat = true,
    .check_parameters = NamedCheckParameters,
    .radii = NamedRadii,
    .volume = NamedVolume,
    .inertia = NamedInertia,
    .projected_area = OutlineArea,
    .equivalent_ellipsoid = EllipsoidOfInertia,
    .support = FlatSupport,
    .feature = LongestAxisFeature,
    .lever_arm = SolidOuterRadius,
    .rounding = Rounding,
    .core_support = CoreSupport,
    .core_feature = CoreFeature,
};
