/* Groups a mesh's facets in patches, and finds its ridges. Facets are neighbours if they have two corners in common.
   Neither result decides an overlap, so a seam that is missed only costs time. */
#include "geometry/mesh/mesh.h"
#include <stdlib.h>

/* A patch's facets are within 20 degrees of its first. It is then flat enough for four points to carry a body. */
static const double patch_cosine = 0.94;

/* An edge stands out if its facets bend away by more than this, in radians. A body hardly ever touches a gentler one
   in addition to a nearer point. */
static const double ridge_angle = 0.02;

typedef struct {
  const double *ends[2]; /* in rising order */
  int           side;    /* 3 times the facet, plus the corner that it starts at */
} Edge;

static int ComparePoints(const double a[3], const double b[3])
{
  for (int k = 0; k < 3; k++)
    if (a[k] != b[k]) return a[k] < b[k] ? -1 : 1;
  return 0;
}

static int CompareEnds(const Edge *a, const Edge *b)
{
  const int first = ComparePoints(a->ends[0], b->ends[0]);

  return first ? first : ComparePoints(a->ends[1], b->ends[1]);
}

static int CompareEdges(const void *left, const void *right)
{
  const Edge *a = left, *b = right;
  const int   order = CompareEnds(a, b);

  return order ? order : a->side - b->side;
}

/* Links the sides that coincide in a ring, through `next`. */
static bool LinkSides(const TriangleMesh *mesh, int next[])
{
  const int count = 3 * mesh->facets.count;
  Edge     *edges = malloc(sizeof(Edge) * (size_t)count);

  if (!edges) return false;
  for (int side = 0; side < count; side++) {
    const double *from = mesh->facets.items[side / 3].corners[side % 3],
                 *to = mesh->facets.items[side / 3].corners[(side + 1) % 3];

    edges[side] = ComparePoints(from, to) < 0 ? (Edge){{from, to}, side} : (Edge){{to, from}, side};
  }
  qsort(edges, (size_t)count, sizeof(Edge), CompareEdges);
  for (int e = 0, first = 0; e < count; e++) {
    const bool last = e + 1 == count || CompareEnds(&edges[e], &edges[e + 1]);

    next[edges[e].side] = edges[last ? first : e + 1].side;
    if (last) first = e + 1;
  }
  free(edges);
  return true;
}

/* A side is no ridge if some neighbour goes on beyond it, level or towards the viewer. */
static void FindRidges(MeshFacet facets[], const int next[], int side)
{
  MeshFacet    *facet = &facets[side / 3];
  const double *start = facet->corners[side % 3];
  double        along[3], outward[3], wing[3];
  bool          covered[2] = {false, false};

  AddScaled(facet->corners[(side + 1) % 3], -1, start, along);
  Cross(along, facet->normal, outward);
  Normalize(outward);
  for (int other = next[side]; other != side; other = next[other]) {
    AddScaled(facets[other / 3].corners[(other + 2) % 3], -1, start, wing);
    const double rise = Dot(wing, facet->normal), slack = ridge_angle * Max(Dot(wing, outward), 0);

    covered[0] = covered[0] || rise < slack, covered[1] = covered[1] || rise > -slack;
  }
  for (int k = 0; k < 2; k++) facet->ridged[k] = facet->ridged[k] || !covered[k];
}

static void GrowPatch(MeshFacet facets[], const int next[], int seed, int patch, int queue[])
{
  int count = 0;

  facets[seed].patch = patch, queue[count++] = seed;
  for (int done = 0; done < count; done++)
    for (int side = 3 * queue[done]; side < 3 * queue[done] + 3; side++)
      for (int other = next[side]; other != side; other = next[other]) {
        MeshFacet *facet = &facets[other / 3];

        if (facet->patch < 0 && fabs(Dot(facet->normal, facets[seed].normal)) >= patch_cosine)
          facet->patch = patch, queue[count++] = other / 3;
      }
}

int MeshFindPatches(TriangleMesh *mesh)
{
  const int count = mesh->facets.count;
  int      *next = calloc(4 * (size_t)count, sizeof(int)), patches = 0;

  if (!next || !LinkSides(mesh, next)) patches = -1;
  for (int f = 0; f < count && patches >= 0; f++) {
    for (int side = 3 * f; side < 3 * f + 3; side++) FindRidges(mesh->facets.items, next, side);
    if (mesh->facets.items[f].patch < 0) GrowPatch(mesh->facets.items, next, f, patches++, next + 3 * count);
  }
  free(next);
  return patches;
}
