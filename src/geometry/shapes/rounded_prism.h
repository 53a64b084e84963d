/* What the box and the cylinder share: each is a core within its sizes, and the points within shape_1 of that. */
#ifndef RELCP_GEOMETRY_SHAPES_ROUNDED_PRISM_H
#define RELCP_GEOMETRY_SHAPES_ROUNDED_PRISM_H

#include "geometry/shapes/flat_feature.h"

enum { SECTION_TERMS = 5 };

/* The integral of z^power f(w) along the axis of a prism whose core has this half length. The power is 0 or 2. w is how
   far the section at z reaches beyond the core's, and f has the given coefficients, lowest first. Those of the fourth
   and fifth terms must be 0 with the power 2. */
double PrismIntegral(double half, double rounding, int power, const double f[SECTION_TERMS]);

double PrismRounding(const Solid *solid);
bool   PrismCheckParameters(const Solid *solid, char why[WHY_SIZE]);

#endif
