/* The mobility of one body alone. */
#include "dynamics/mobility/mobility.h"

/* Once the arguments of Carlson's integrals agree to this share, the closing formula errs by about its square. */
static const double duplication_tolerance = 1e-4;

Mobility MobilityIsotropic(double translation, double rotation, bool planar)
{
  const double free = planar ? 0 : 1;

  return (Mobility){{translation, translation, free * translation}, {free * rotation, free * rotation, rotation}};
}

Mobility MobilityOfLength(const Solid *solid, double factor, bool planar)
{
  const double length = 2 * SolidOuterRadius(solid);

  return MobilityIsotropic(factor / length, 12 * factor / (length * length * length), planar);
}

/* Sets alpha[k], the integral over t > 0 of 1 / ((s[k] + t) sqrt((s[0] + t) (s[1] + t) (s[2] + t))). These are
   Carlson's integrals, and each use of his duplication theorem brings the s four times closer to each other. */
static void ShapeIntegrals(const double squares[3], double alpha[3])
{
  double s[3] = {squares[0], squares[1], squares[2]}, weight = 1;

  alpha[0] = alpha[1] = alpha[2] = 0;
  while (fabs(s[0] - s[1]) + fabs(s[1] - s[2]) > duplication_tolerance * s[1]) {
    const double roots[3] = {sqrt(s[0]), sqrt(s[1]), sqrt(s[2])};
    const double lambda = roots[0] * roots[1] + roots[1] * roots[2] + roots[2] * roots[0];

    for (int k = 0; k < 3; k++) alpha[k] += 2 * weight / (roots[k] * (s[k] + lambda)), s[k] = (s[k] + lambda) / 4;
    weight /= 4;
  }
  for (int k = 0; k < 3; k++) {
    const double mean = (s[0] + s[1] + s[2] + 2 * s[k]) / 5;

    alpha[k] += 2 * weight / (3 * mean * sqrt(mean));
  }
}

/* In the plane the other motions are eliminated from the resistance, before that is inverted. */
static Mobility InPlane(const double q[4], const double translation[3], const double rotation[3])
{
  double drag[6], spin[6];

  QuatTensor(q, (double[3]){1 / translation[0], 1 / translation[1], 1 / translation[2]}, drag);
  QuatTensor(q, (double[3]){1 / rotation[0], 1 / rotation[1], 1 / rotation[2]}, spin);
  const double inverse = 1 / (drag[0] * drag[1] - drag[3] * drag[3]);

  return (Mobility){{inverse * drag[1], inverse * drag[0], 0, -inverse * drag[3]}, {0, 0, 1 / spin[2]}};
}

/* Oberbeck's and Edwardes's results for an ellipsoid. */
Mobility MobilityOfShape(const Solid *solid, double factor, bool planar)
{
  const double radius = SolidOuterRadius(solid), unit = factor / (RELCP_PI * radius);
  double       squares[3], alpha[3], translation[3], rotation[3], principal[4];
  Mobility     block;

  if (SolidIsSpherical(solid)) return MobilityIsotropic(unit / 6, unit / (8 * radius * radius), planar);
  SolidEquivalentEllipsoid(solid, squares);
  for (int k = 0; k < 3; k++) squares[k] *= squares[k] / (radius * radius);
  ShapeIntegrals(squares, alpha);
  const double chi = Dot(squares, alpha);

  for (int k = 0; k < 3; k++) {
    const double own = squares[k] * alpha[k], across = squares[(k + 1) % 3] + squares[(k + 2) % 3];

    translation[k] = unit * (chi + own) / 16;
    rotation[k] = 3 * unit * (chi - own) / (16 * across * radius * radius);
  }
  SolidPrincipalFrame(solid, principal);
  if (planar) return InPlane(principal, translation, rotation);
  QuatTensor(principal, translation, block.translation);
  QuatTensor(principal, rotation, block.rotation);
  return block;
}
