/* From the integrals over a shape to its centroid and principal axes. */
#include "geometry/named/mass_properties.h"

enum { JACOBI_ROTATIONS = 30 }; /* three times what rounding error takes */

/* A product of inertia below this share of the trace is rounding, so a symmetric shape keeps its own axes. */
static const double product_rounding = 1e-14;

void IntegralsAdd(Integrals *sum, const Integrals *piece, const double point[3])
{
  sum->volume += piece->volume;
  for (int k = 0; k < 3; k++) {
    sum->first[k] += piece->first[k] + piece->volume * point[k];
    AddScaled(sum->second[k], 1, piece->second[k], sum->second[k]);
  }
  IntegralsAddOuter(sum, piece->volume, point, point);
  IntegralsAddOuter(sum, 1, point, piece->first);
  IntegralsAddOuter(sum, 1, piece->first, point);
}

/* Jacobi's method, which turns a frame until the tensor is diagonal in it. */
static void Diagonalise(const double tensor[6], double q[4], double diagonal[3])
{
  double axes[3][3], applied[3], turn[3];

  q[0] = 1, q[1] = q[2] = q[3] = 0;
  for (int rotation = 0; rotation <= JACOBI_ROTATIONS; rotation++) {
    const int k = rotation % 3, i = (k + 1) % 3, j = (k + 2) % 3;

    QuatAxes(q, axes);
    for (int c = 0; c < 3; c++) diagonal[c] = SymForm(tensor, axes[c]);
    SymApply(tensor, axes[i], applied);
    const double product = Dot(axes[j], applied);

    if (fabs(product) <= product_rounding * (tensor[0] + tensor[1] + tensor[2])) continue;
    Scale(atan(2 * product / (diagonal[i] - diagonal[j])) / 2, axes[k], turn);
    QuatTurn(q, turn, q);
  }
}

void IntegralsDescribe(const Integrals *integrals, NamedShape *shape, double centroid[3])
{
  static const int entries[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};
  double           spread[6], squares[3];

  Scale(1 / integrals->volume, integrals->first, centroid);
  for (int e = 0; e < 6; e++) {
    const int i = entries[e][0], j = entries[e][1];

    spread[e] = integrals->second[i][j] / integrals->volume - centroid[i] * centroid[j];
  }
  Diagonalise(spread, shape->principal, squares);
  for (int k = 0; k < 3; k++) shape->moments[k] = squares[(k + 1) % 3] + squares[(k + 2) % 3];
  shape->kind.default_size[0] = cbrt(integrals->volume * 3 / (4 * RELCP_PI));
}
