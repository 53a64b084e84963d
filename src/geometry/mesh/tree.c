/* Builds a mesh's tree of oriented boxes, from the top down. Each patch is a subtree. */
#include "geometry/mesh/mesh.h"
#include <stdlib.h>

enum { LEAF_FACETS = 4 };

/* Beyond this depth, nodes are split by count and not by place, so that no mesh can exhaust the stack. */
enum { SPATIAL_DEPTH = 100 };

typedef struct {
  TriangleMesh *mesh;
  double (*patch_centres)[3];
} Builder;

static void Centroid(const MeshFacet *facet, double centroid[3])
{
  for (int k = 0; k < 3; k++) centroid[k] = (facet->corners[0][k] + facet->corners[1][k] + facet->corners[2][k]) / 3;
}

/* The last axis is the mean normal, so that a level region has a box of no thickness. The first follows the longest
   sides, which makes the boxes of long slivers narrow. */
static void ChooseAxes(const MeshFacet facets[], int count, double axes[3][3])
{
  double sides[2][3], area[3], spread[3] = {0};

  axes[2][0] = axes[2][1] = axes[2][2] = 0;
  for (const MeshFacet *facet = facets; facet < facets + count; facet++) {
    for (int k = 0; k < 2; k++) AddScaled(facet->corners[k + 1], -1, facet->corners[0], sides[k]);
    Cross(sides[0], sides[1], area);
    AddScaled(axes[2], copysign(1, Dot(area, axes[2])), area, axes[2]);
  }
  if (Normalize(axes[2]) == 0) Copy(facets->normal, axes[2]);
  Tangents(axes[2], sides[0], sides[1]);
  for (int side = 0; side < 3 * count; side++) {
    double along[3];

    AddScaled(facets[side / 3].corners[(side + 1) % 3], -1, facets[side / 3].corners[side % 3], along);
    const double u = Dot(along, sides[0]), v = Dot(along, sides[1]);

    spread[0] += u * u, spread[1] += v * v, spread[2] += u * v;
  }
  const double angle = atan2(2 * spread[2], spread[0] - spread[1]) / 2;

  for (int k = 0; k < 3; k++) axes[0][k] = cos(angle) * sides[0][k] + sin(angle) * sides[1][k];
  Cross(axes[2], axes[0], axes[1]);
}

static void FitBox(const MeshFacet facets[], MeshNode *node)
{
  double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY}, x[3];

  ChooseAxes(facets, node->count, node->axes);
  node->patch = facets->patch;
  for (const MeshFacet *facet = facets; facet < facets + node->count; facet++) {
    for (int c = 0; c < 3; c++) {
      IntoFrame(node->axes, facet->corners[c], x);
      for (int k = 0; k < 3; k++) low[k] = Min(low[k], x[k]), high[k] = Max(high[k], x[k]);
    }
    node->ridged = node->ridged || facet->ridged[0] || facet->ridged[1];
    if (facet->patch != node->patch) node->patch = WHOLE_MESH;
  }
  for (int k = 0; k < 3; k++) x[k] = (low[k] + high[k]) / 2, node->half[k] = (high[k] - low[k]) / 2;
  OutOfFrame(node->axes, x, node->centre);
}

enum { NUMBER_KEY = 3, KEYS };

/* Three coordinates and a number. Above the patches, all facets of one have the same keys, so they stay together. */
static void Keys(const Builder *b, const MeshNode *node, const MeshFacet *facet, double keys[KEYS])
{
  if (node->patch == WHOLE_MESH) Copy(b->patch_centres[facet->patch], keys);
  else Centroid(facet, keys);
  keys[NUMBER_KEY] = node->patch == WHOLE_MESH ? facet->patch : facet->number;
  Copy((double[3]){Dot(node->axes[0], keys), Dot(node->axes[1], keys), Dot(node->axes[2], keys)}, keys);
}

/* Divides the facets at the middle of their widest key. Returns how many come first. */
static int Divide(const Builder *b, const MeshNode *node, int depth)
{
  MeshFacet *facets = b->mesh->facets.items + node->first;
  double     low[KEYS], high[KEYS], keys[KEYS];
  int        widest = 0, first = 0;

  for (int k = 0; k < KEYS; k++) low[k] = INFINITY, high[k] = -INFINITY;
  for (int f = 0; f < node->count; f++) {
    Keys(b, node, &facets[f], keys);
    for (int k = 0; k < KEYS; k++) low[k] = Min(low[k], keys[k]), high[k] = Max(high[k], keys[k]);
  }
  for (int k = 1; k < 3; k++)
    if (high[k] - low[k] > high[widest] - low[widest]) widest = k;
  if (depth > SPATIAL_DEPTH || high[widest] - low[widest] <= b->mesh->seam_width) widest = NUMBER_KEY;
  for (int f = 0; f < node->count; f++) {
    const MeshFacet facet = facets[f];

    Keys(b, node, &facet, keys);
    if (keys[widest] < (low[widest] + high[widest]) / 2) facets[f] = facets[first], facets[first++] = facet;
  }
  return first;
}

static void Build(const Builder *b, int index, bool within_patch, int depth)
{
  TriangleMesh *mesh = b->mesh;
  MeshNode     *node = &mesh->nodes.items[index];

  FitBox(mesh->facets.items + node->first, node);
  if (node->patch != WHOLE_MESH && !within_patch) mesh->patch_roots.items[node->patch] = index, within_patch = true;
  if (within_patch && node->count <= LEAF_FACETS) return;
  const int      first = Divide(b, node, depth), child = node->child = mesh->nodes.count;
  const MeshNode children[2] = {{.first = node->first, .count = first},
                                {.first = node->first + first, .count = node->count - first}};

  for (int k = 0; k < 2; k++) ListPush(&mesh->nodes, &children[k]);
  for (int k = 0; k < 2 && !mesh->nodes.untyped.failed; k++) Build(b, child + k, within_patch, depth + 1);
}

bool MeshBuildTree(TriangleMesh *mesh, int patches)
{
  Builder builder = {mesh, calloc((size_t)patches, sizeof(double[3]))};
  int    *counts = calloc((size_t)patches, sizeof(int));
  double  centroid[3];

  ListSetCount(&mesh->patch_roots, patches);
  ListPush(&mesh->nodes, &(MeshNode){.count = mesh->facets.count});
  const bool ready = builder.patch_centres && counts && !mesh->patch_roots.untyped.failed && mesh->nodes.count;

  if (ready) {
    ListForEach(facet, &mesh->facets) {
      double *centre = builder.patch_centres[facet->patch];

      Centroid(facet, centroid);
      AddScaled(centroid, -1, centre, centroid);
      AddScaled(centre, 1.0 / ++counts[facet->patch], centroid, centre);
    }
    Build(&builder, 0, false, 0);
  }
  free(builder.patch_centres), free(counts);
  return ready && !mesh->nodes.untyped.failed;
}
