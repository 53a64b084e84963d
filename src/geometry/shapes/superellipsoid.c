/* The superellipsoid (|x|^p + |y|^p)^(r/p) + |z|^r <= 1. Exponents of 2 make a sphere, and high ones nearly a cube. */
#include "geometry/shapes/hull.h"
#include <stdio.h>

/* At 1 and at infinity the shape has flat faces, and its support point jumps. */
static const double least_exponent = 1.1, most_exponent = 50;

/* The support function of |x|^p + |y|^p <= 1 is the norm with the dual exponent, and the point is its gradient. */
static double SupportInPlane(double p, double x, double y, double point[2])
{
  const int    major = fabs(y) > fabs(x);
  const double larger = Max(fabs(x), fabs(y)), ratio = larger > 0 ? Min(fabs(x), fabs(y)) / larger : 0;
  const double share = pow(ratio, 1 / (p - 1)), sum = 1 + share * ratio, root = pow(sum, 1 - 1 / p);

  point[major] = copysign(root / sum, major ? y : x);
  point[!major] = copysign(share * root / sum, major ? x : y);
  return larger * root;
}

void SuperellipsoidSupport(const double parameters[2], const double direction[3], double point[3], void *context)
{
  const double across = SupportInPlane(parameters[0], direction[0], direction[1], point);
  double       meridian[2];

  (void)context;
  SupportInPlane(SuperellipsoidExponent(parameters, 1), across, direction[2], meridian);
  point[0] *= meridian[0], point[1] *= meridian[0], point[2] = meridian[1];
}

/* The integral of t^n (1 - t^p)^(m/p) from 0 to 1, a beta function. */
static double Moment(double p, int n, int m)
{
  const double a = (n + 1) / p, b = m / p + 1;

  return tgamma(a) * tgamma(b) / (p * tgamma(a + b));
}

/* The extreme of sqrt((radius s)^2 + t^2) along s^p + t^p = 1 that lies between the axes. */
static double RadiusBetweenAxes(double p, double radius)
{
  const double power = 2 * p / (p - 2);

  return radius * pow(1 + pow(radius, -power), 1 / power);
}

static bool MassProperties(const ShapeKind *kind, const double parameters[2], Hull *hull, char why[WHY_SIZE])
{
  const double p = parameters[0], r = SuperellipsoidExponent(parameters, 1);

  for (int k = 0; k < 2; k++) {
    if (SuperellipsoidExponent(parameters, k) >= least_exponent &&
        SuperellipsoidExponent(parameters, k) <= most_exponent)
      continue;
    snprintf(why, WHY_SIZE, "shape_%d: it is %.7g, but a %s needs an exponent from %g to %g", k + 1, parameters[k],
             kind->name, least_exponent, most_exponent);
    return false;
  }
  const double area = 4 * Moment(p, 0, 1), volume = 2 * area * Moment(r, 0, 2), diagonal = pow(2, 0.5 - 1 / p);
  const double across = 8 * Moment(p, 2, 1) * Moment(r, 0, 4) / volume;

  *hull = (Hull){.volume = volume,
                 .squares = {across, across, 2 * area * Moment(r, 2, 2) / volume},
                 .inner = r < 2 ? RadiusBetweenAxes(r, Min(diagonal, 1)) : Min(diagonal, 1),
                 .outer = r > 2 ? RadiusBetweenAxes(r, Max(diagonal, 1)) : Max(diagonal, 1),
                 .extent = {1, 1, 1}};
  return true;
}

const ShapeKind superellipsoid_shape = {
    .name = "superellipsoid",
    .size_names = {"a", "b", "c"},
    .default_size = {0.5, 0.5, 0.5},
    .default_parameters = {4, 4},
    .ops = &hull_ops,
    .support = SuperellipsoidSupport,
    .mass_properties = MassProperties,
};
