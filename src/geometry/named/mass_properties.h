/* The volume, the centroid and the inertia of polyhedra and compounds. Plain C. */
#ifndef RELCP_GEOMETRY_NAMED_MASS_PROPERTIES_H
#define RELCP_GEOMETRY_NAMED_MASS_PROPERTIES_H

#include "geometry/shapes/named.h"

/* The integrals of 1, x and x x' over a volume. */
typedef struct {
  double volume, first[3], second[3][3];
} Integrals;

/* second += factor a b' */
static inline void IntegralsAddOuter(Integrals *sum, double factor, const double a[3], const double b[3])
{
  for (int k = 0; k < 3; k++) AddScaled(sum->second[k], factor * a[k], b, sum->second[k]);
}

/* Adds a piece whose integrals were taken about a point of its own. */
void IntegralsAdd(Integrals *sum, const Integrals *piece, const double point[3]);

/* Exact, with the rounding too. */
Integrals PolyhedronIntegrals(const Polyhedron *polyhedron);

/* Exact unless parts overlap. What they share is found by sampling, to within about 1% of itself. */
Integrals CompoundIntegrals(int count, const Solid parts[]);

/* Sets the shape's default size, principal frame and moments, and gives the centroid. */
void IntegralsDescribe(const Integrals *integrals, NamedShape *shape, double centroid[3]);

#endif
