/* A rounded polyhedron is its core, a prism on each face, a wedge of a cylinder on each edge, and a sector of a ball at
   each vertex. All have integrals in closed form. */
#include "geometry/named/mass_properties.h"

/* `points` has the four corners in sequence. */
static void AddTetrahedron(Integrals *sum, const double *const points[4])
{
  double edges[3][3], area[3], total[3] = {0};

  for (int k = 0; k < 3; k++) AddScaled(points[k + 1], -1, points[0], edges[k]);
  Cross(edges[0], edges[1], area);
  const double volume = fabs(Dot(area, edges[2])) / 6;

  for (int k = 0; k < 4; k++)
    AddScaled(total, 1, points[k], total), IntegralsAddOuter(sum, volume / 20, points[k], points[k]);
  IntegralsAddOuter(sum, volume / 20, total, total);
  AddScaled(sum->first, volume / 4, total, sum->first);
  sum->volume += volume;
}

static void AddFace(Integrals *sum, const Polyhedron *p, const PolyhedronFace *face)
{
  const int *corners = p->corners + face->first;
  double     lifted[3][3];

  for (int c = 2; c < face->count; c++) {
    /* Each four in sequence make a tetrahedron: one of the core, and three of the prism. */
    const double *points[7] = {p->vertices[0],
                               p->vertices[corners[0]],
                               p->vertices[corners[c - 1]],
                               p->vertices[corners[c]],
                               lifted[0],
                               lifted[1],
                               lifted[2]};

    for (int k = 0; k < 3; k++) AddScaled(points[1 + k], p->rounding, face->normal, lifted[k]);
    for (int k = 0; k < 4; k++) AddTetrahedron(sum, points + k);
  }
}

static double AngleBetween(const double a[3], const double b[3])
{
  double across[3];

  Cross(a, b, across);
  return atan2(Norm(across), Dot(a, b));
}

/* Adds half of the edge's wedge, since the edge is met from both ends. The sector at its start has a flat side across
   the edge, from which the divergence theorem gives that side's share of the sector's integrals. */
static void AddEdge(Integrals *sum, const Polyhedron *p, int from, const PolyhedronEdge *edge, Integrals *sector)
{
  const double *left = p->faces[edge->left].normal, *right = p->faces[edge->right].normal;
  const double  r = p->rounding, angle = AngleBetween(left, right), lever = 2 * sin(angle / 2) / 3;
  double        along[3], outward[3], across[3], middle[3];

  AddScaled(p->vertices[edge->to], -1, p->vertices[from], along);
  AddScaled(p->vertices[from], 0.5, along, middle);
  const double length = Normalize(along), half = length / 2;
  Integrals    wedge = {.volume = half * angle * r * r / 2};

  AddScaled(left, 1, right, outward);
  Normalize(outward);
  Cross(along, outward, across);
  Scale(half * lever * pow(r, 3), outward, wedge.first);
  IntegralsAddOuter(&wedge, wedge.volume * length * length / 12, along, along);
  IntegralsAddOuter(&wedge, half * pow(r, 4) * (angle + sin(angle)) / 8, outward, outward);
  IntegralsAddOuter(&wedge, half * pow(r, 4) * (angle - sin(angle)) / 8, across, across);
  IntegralsAdd(sum, &wedge, middle);
  AddScaled(sector->first, -pow(r, 4) * angle / 8, along, sector->first);
  IntegralsAddOuter(sector, -pow(r, 5) * lever / 5, outward, along);
}

/* The solid angle of a vertex's sector is what the angles of its faces lack of a full turn. */
static double SolidAngle(const Polyhedron *p, int v)
{
  const PolyhedronEdge *first = p->edges + p->first_edge[v], *end = p->edges + p->first_edge[v + 1];
  double                angle = 2 * RELCP_PI, sides[2][3];

  for (const PolyhedronEdge *edge = first; edge < end; edge++)
    for (const PolyhedronEdge *next = first; next < end; next++) {
      if (next->right != edge->left) continue;
      AddScaled(p->vertices[edge->to], -1, p->vertices[v], sides[0]);
      AddScaled(p->vertices[next->to], -1, p->vertices[v], sides[1]);
      angle -= AngleBetween(sides[0], sides[1]);
    }
  return angle;
}

Integrals PolyhedronIntegrals(const Polyhedron *p)
{
  Integrals sum = {0};

  for (int f = 0; f < p->face_count; f++) AddFace(&sum, p, &p->faces[f]);
  for (int v = 0; v < p->vertex_count && p->rounding > 0; v++) {
    Integrals sector = {.volume = SolidAngle(p, v) * pow(p->rounding, 3) / 3};

    for (int k = 0; k < 3; k++) sector.second[k][k] = sector.volume * p->rounding * p->rounding / 5;
    for (int e = p->first_edge[v]; e < p->first_edge[v + 1]; e++) AddEdge(&sum, p, v, &p->edges[e], &sector);
    IntegralsAdd(&sum, &sector, p->vertices[v]);
  }
  return sum;
}
