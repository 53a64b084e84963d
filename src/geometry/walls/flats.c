/* Within a convex space the distance to the wall is concave, so a polyhedron is nearest to the wall at a vertex. */
#include "geometry/walls/flats.h"
#include "geometry/shapes/named.h"

bool FlatsNeedNoSearch(const Solid *solid, const Surface *surface)
{
  return solid->shape != RELCP_CYLINDER || surface->shape == RELCP_WALL_PLANE;
}

/* `corner` is a point of the core. */
static ContactPoint ContactAt(const Solid *solid, const Surface *surface, const double corner[3])
{
  ContactPoint point = {0};
  double       x[3];

  AddScaled(solid->x, 1, corner, x);
  point.gap = SurfaceDistance(surface, x, point.normal) - solid->hull.rounding;
  AddScaled(corner, solid->hull.rounding, point.normal, point.arm[0]);
  return point;
}

static void AddCorner(const Surface *surface, const double corner[3], Candidates *candidates, double *least)
{
  const ContactPoint point = ContactAt(candidates->solid, surface, corner);

  *least = Min(*least, point.gap);
  CandidatesAdd(candidates, &point);
}

static void AddFace(const Surface *surface, const double n[3], Candidates *candidates, double *least)
{
  FlatFeature face;

  SolidFlatFeature(candidates->solid, n, &face);
  for (int k = 0; k < face.count; k++) AddCorner(surface, face.points[k], candidates, least);
}

static void AddVertices(const Surface *surface, Candidates *candidates, double *least)
{
  const Solid *solid = candidates->solid;
  double       axes[3][3], corner[3];

  QuatAxes(solid->q, axes);
  if (!ShapeIsNamed(solid->shape)) {
    for (int end = 0; end < 2; end++, Scale(-1, axes[2], axes[2])) AddFace(surface, axes[2], candidates, least);
    return;
  }
  const Polyhedron *p = &NamedShapeOf(solid->shape)->polyhedron;

  for (int v = 0; v < p->vertex_count; v++) {
    OutOfFrame(axes, p->vertices[v], corner);
    Scale(NamedScale(solid), corner, corner);
    AddCorner(surface, corner, candidates, least);
  }
}

double FlatsOnSurface(const Solid *solid, const Surface *surface, int count, const ContactPoint minima[], double cutoff,
                      double level, Manifold *manifold)
{
  ContactPoint deepest = {0};
  Candidates   candidates;
  double       least = INFINITY;

  CandidatesBegin(&candidates, solid, SolidInnerRadius(solid), cutoff, level);
  if (surface->shape == RELCP_WALL_PLANE) {
    deepest.gap = SurfaceDistance(surface, solid->x, deepest.normal);
    deepest.gap -= SolidSupport(solid, deepest.normal, deepest.arm[0]);
    count = 1, minima = &deepest;
  } else if (FlatsNeedNoSearch(solid, surface)) AddVertices(surface, &candidates, &least);
  for (int k = 0; k < count; k++)
    if (minima[k].gap <= cutoff) AddFace(surface, minima[k].normal, &candidates, &least);
  for (int k = 0; k < count; k++) least = Min(least, minima[k].gap), CandidatesAddNearest(&candidates, &minima[k]);
  CandidatesChoose(&candidates, manifold);
  return least;
}
