/* The mass properties of a shape of which only the support function is known.

   The faces of a cube are cut into cells. The support points in the directions of the cells' corners span a polyhedron
   that tends to the shape. */
#include "geometry/shapes/hull.h"
#include <stdio.h>

/* Along an edge of the cube. This gives a cylinder's volume and inertia to 1e-4. */
enum { CELLS = 128 };

/* The violation of convexity, relative to the size, that is put down to rounding. */
static const double convexity_tolerance = 1e-9;
/* The relative offset of the centroid, and size of the products of inertia, that is put down to the quadrature. */
static const double frame_tolerance = 1e-3;

/* The volume of the polyhedron, and its first and second moments. */
typedef struct {
  double volume, first[3], second[6];
} Integrals;

typedef struct {
  double direction[3], point[3];
} Corner;

typedef struct {
  const ShapeKind *kind;
  const double    *parameters;
  double           lowest, highest, extent[3]; /* of the support function */
  double           concavity;                  /* how far a point lies beyond a neighbour's supporting plane */
  bool             finite;
} SupportSampler;

static Corner CornerAt(SupportSampler *s, int face, double u, double v)
{
  const double side = face % 2 ? 1 : -1;
  Corner       c;

  c.direction[face / 2] = side, c.direction[(face / 2 + 1) % 3] = side * u, c.direction[(face / 2 + 2) % 3] = v;
  Normalize(c.direction);
  s->kind->support(s->parameters, c.direction, c.point, s->kind->context);
  const double height = Dot(c.direction, c.point);

  s->finite = s->finite && isfinite(height);
  s->lowest = Min(s->lowest, height), s->highest = Max(s->highest, height);
  for (int k = 0; k < 3; k++) s->extent[k] = Max(s->extent[k], fabs(c.point[k]));
  return c;
}

/* Adds the tetrahedron between the origin and a triangle. */
static void AddTriangle(SupportSampler *s, const Corner *a, const Corner *b, const Corner *c, Integrals *sums)
{
  static const int rows[6] = {0, 1, 2, 0, 0, 1}, columns[6] = {0, 1, 2, 1, 2, 2};
  double           across[3], sum[3];

  s->concavity =
      Max(s->concavity, Max(Dot(a->direction, b->point), Dot(a->direction, c->point)) - Dot(a->direction, a->point));
  Cross(b->point, c->point, across);
  const double volume = Dot(a->point, across) / 6;

  for (int k = 0; k < 3; k++) sum[k] = a->point[k] + b->point[k] + c->point[k];
  sums->volume += volume;
  AddScaled(sums->first, volume / 4, sum, sums->first);
  for (int e = 0; e < 6; e++) {
    const int i = rows[e], j = columns[e];

    sums->second[e] +=
        volume / 20 *
        (a->point[i] * a->point[j] + b->point[i] * b->point[j] + c->point[i] * c->point[j] + sum[i] * sum[j]);
  }
}

static Integrals Integrate(SupportSampler *s, int cells)
{
  Integrals sums = {0};
  Corner    rows[2][CELLS + 1];

  for (int face = 0; face < 6; face++) {
    for (int i = 0; i <= cells; i++) {
      const Corner *last = rows[(i + 1) % 2], *row = rows[i % 2];

      for (int j = 0; j <= cells; j++) rows[i % 2][j] = CornerAt(s, face, 2.0 * i / cells - 1, 2.0 * j / cells - 1);
      for (int j = 0; i > 0 && j < cells; j++) {
        AddTriangle(s, &last[j], &row[j], &row[j + 1], &sums);
        AddTriangle(s, &row[j + 1], &last[j + 1], &last[j], &sums);
      }
    }
  }
  return sums;
}

/* The laws of motion take the origin as the centre of mass, and the axes as the principal ones. */
static bool CheckFrame(const ShapeKind *kind, const Integrals *sums, double radius, char why[WHY_SIZE])
{
  double centre[3];

  Scale(1 / sums->volume, sums->first, centre);
  if (Norm(centre) > frame_tolerance * radius)
    snprintf(why, WHY_SIZE, "shape: the centroid of '%s' is at %.6g,%.6g,%.6g; subtract that from its support points",
             kind->name, centre[0], centre[1], centre[2]);
  else if (Norm(sums->second + 3) > frame_tolerance * Norm(sums->second))
    snprintf(why, WHY_SIZE, "shape: the axes of '%s' are not its principal axes", kind->name);
  else return true;
  return false;
}

bool HullMassProperties(const ShapeKind *kind, const double parameters[2], Hull *hull, char why[WHY_SIZE])
{
  SupportSampler  s = {.kind = kind, .parameters = parameters, .lowest = INFINITY, .finite = true};
  const Integrals coarse = Integrate(&s, CELLS / 2), fine = Integrate(&s, CELLS);
  const char     *fault = !s.finite ? "is not finite"
                          : s.concavity > convexity_tolerance * s.highest
                              ? "does not give the furthest point of a convex shape"
                          : !(s.lowest > 0) ? "does not enclose the origin"
                                            : NULL;

  if (fault) {
    snprintf(why, WHY_SIZE, "shape: the support function of '%s' %s, for the parameters %.7g,%.7g", kind->name, fault,
             parameters[0], parameters[1]);
    return false;
  }
  /* Richardson extrapolation, as the errors go with the square of the cells' width. The outer radius allows for the
     directions between the samples, which are at most half a cell's diagonal from one. */
  *hull = (Hull){
      .volume = (4 * fine.volume - coarse.volume) / 3, .inner = s.lowest, .outer = s.highest / cos(sqrt(2) / CELLS)};
  for (int k = 0; k < 3; k++) hull->squares[k] = (4 * fine.second[k] - coarse.second[k]) / (3 * hull->volume);
  Copy(s.extent, hull->extent);
  return CheckFrame(kind, &fine, hull->outer, why);
}
