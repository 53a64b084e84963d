/* The convex hull of points, from Qhull. */
#include "geometry/named/definition.h"
#include <libqhull_r/qhull_ra.h>

/* Qhull gets points of unit extent. It merges facets that are level to 1e-6 of that, so that a face whose corners were
   stored in single precision is still one face. */
static char qhull_command[] = "qhull C-1e-6 Pp";

/* A polyhedron whose vertices are all within this share of their extent of some face's plane has no volume. */
static const double least_thickness = 1e-5;

void PolyhedronFree(Polyhedron *p)
{
  free(p->vertices), free(p->faces), free(p->corners), free(p->first_edge), free(p->edges);
  *p = (Polyhedron){0};
}

/* Qhull orders a face's corners either way round. The normal is found anew from the points themselves, by Newell's
   method, so that it is exact where they allow. */
static void OrientFace(Polyhedron *p, PolyhedronFace *face, const double outward[3])
{
  int   *corners = p->corners + face->first;
  double edges[2][3], area[3];

  for (int c = 2; c < face->count; c++) {
    for (int k = 0; k < 2; k++) AddScaled(p->vertices[corners[c - 1 + k]], -1, p->vertices[corners[0]], edges[k]);
    Cross(edges[0], edges[1], area);
    AddScaled(face->normal, 1, area, face->normal);
  }
  Normalize(face->normal);
  if (Dot(face->normal, outward) >= 0) return;
  Scale(-1, face->normal, face->normal);
  for (int low = 0, high = face->count - 1; low < high; low++, high--) {
    const int corner = corners[low];

    corners[low] = corners[high], corners[high] = corner;
  }
}

static void LinkEdges(Polyhedron *p, int corner_count)
{
  for (int c = 0; c < corner_count; c++) p->first_edge[p->corners[c]]++;
  for (int v = 0; v < p->vertex_count; v++) p->first_edge[v + 1] += p->first_edge[v];
  for (int f = 0; f < p->face_count; f++) {
    const int *corners = p->corners + p->faces[f].first, count = p->faces[f].count;

    for (int c = 0; c < count; c++)
      p->edges[--p->first_edge[corners[c]]] = (PolyhedronEdge){corners[(c + 1) % count], f, f};
  }
  for (int v = 0; v < p->vertex_count; v++)
    for (PolyhedronEdge *edge = p->edges + p->first_edge[v]; edge < p->edges + p->first_edge[v + 1]; edge++)
      for (int back = p->first_edge[edge->to]; back < p->first_edge[edge->to + 1]; back++)
        if (p->edges[back].to == v) edge->right = p->edges[back].left;
}

/* `places` has a zero for each point. */
static bool TakeHull(qhT *qh, const ShapeRow rows[], int places[], Polyhedron *p)
{
  facetT  *facet;
  vertexT *vertex, **vertexp;
  int      corners = 0;

  FORALLfacets corners += qh_setsize(qh, facet->vertices);
  p->vertices = calloc((size_t)qh->num_vertices + 1, sizeof(*p->vertices));
  p->first_edge = calloc((size_t)qh->num_vertices + 1, sizeof(int));
  p->faces = calloc((size_t)qh->num_facets + 1, sizeof(*p->faces));
  p->corners = calloc((size_t)corners + 1, sizeof(int));
  p->edges = calloc((size_t)corners + 1, sizeof(*p->edges));
  if (!p->vertices || !p->first_edge || !p->faces || !p->corners || !p->edges) return false;
  corners = 0;
  FORALLfacets
  {
    PolyhedronFace *face = &p->faces[p->face_count++];
    setT           *ordered = qh_facet3vertex(qh, facet);

    face->first = corners;
    FOREACHvertex_(ordered)
    {
      const int point = qh_pointid(qh, vertex->point);

      if (!places[point]) Copy(rows[point].x, p->vertices[p->vertex_count]), places[point] = ++p->vertex_count;
      p->corners[corners++] = places[point] - 1;
    }
    qh_settempfree(qh, &ordered);
    face->count = corners - face->first;
    OrientFace(p, face, facet->normal);
  }
  LinkEdges(p, corners);
  return true;
}

static bool IsFlat(const Polyhedron *p, double extent)
{
  for (const PolyhedronFace *face = p->faces; face < p->faces + p->face_count; face++) {
    const double height = Dot(face->normal, p->vertices[p->corners[face->first]]);
    int          v = 0;

    while (v < p->vertex_count && height - Dot(face->normal, p->vertices[v]) <= least_thickness * extent) v++;
    if (v == p->vertex_count) return true;
  }
  return false;
}

/* Qhull reports an error by a long jump, and its text goes to `messages`. */
static bool RunQhull(qhT *qh, FILE *messages, int count, double points[], const ShapeRow rows[], int places[],
                     Polyhedron *p)
{
  qh_zero(qh, messages);
  if (qh_new_qhull(qh, 3, count, points, False, qhull_command, NULL, messages)) return false;
  if (setjmp(qh->errexit)) return false;
  qh->NOerrexit = False;
  return TakeHull(qh, rows, places, p);
}

bool PolyhedronOfPoints(int count, const ShapeRow rows[], Polyhedron *polyhedron, char why[WHY_SIZE])
{
  double(*points)[3] = calloc((size_t)count + 1, sizeof(*points)), extent = 0;
  int   *places = calloc((size_t)count + 1, sizeof(int));
  char  *text = NULL;
  size_t length;
  FILE  *messages = open_memstream(&text, &length);
  bool   made = points && places && messages;
  qhT    qh;

  *polyhedron = (Polyhedron){0};
  for (int k = 0; made && k < count; k++)
    AddScaled(rows[k].x, -1, rows[0].x, points[k]), extent = Max(extent, Norm(points[k]));
  made = made && count >= 4 && extent > 0 && isfinite(extent);
  if (made) {
    for (int k = 0; k < count; k++) Scale(1 / extent, points[k], points[k]);
    made = RunQhull(&qh, messages, count, *points, rows, places, polyhedron) && !IsFlat(polyhedron, extent);
    qh.NOerrexit = True;
    qh_freeqhull(&qh, !qh_ALL);
    qh_memfreeshort(&qh, &(int){0}, &(int){0});
  }
  if (messages) fclose(messages);
  free(text), free(points), free(places);
  if (!made)
    snprintf(why, WHY_SIZE, "its %d vertices span no volume; a polyhedron needs 4 that are not in one plane", count);
  else if (polyhedron->vertex_count > MAX_POLYHEDRON_VERTICES)
    snprintf(why, WHY_SIZE, "its hull has %d vertices, but at most %d are allowed", polyhedron->vertex_count,
             MAX_POLYHEDRON_VERTICES);
  return made && polyhedron->vertex_count <= MAX_POLYHEDRON_VERTICES;
}
