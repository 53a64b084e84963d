/* The operations that polyhedra and compounds share. They scale what was found when the shape was defined. */
#include "geometry/shapes/named.h"
#include <stdio.h>

void NamedRadii(const Solid *solid, double *inner, double *outer)
{
  *inner = NamedScale(solid) * NamedShapeOf(solid->shape)->inner;
  *outer = NamedScale(solid) * NamedShapeOf(solid->shape)->outer;
}

double NamedVolume(const Solid *solid)
{
  return 4 * RELCP_PI / 3 * solid->size[0] * solid->size[0] * solid->size[0];
}

void NamedInertia(const Solid *solid, double mass, double moments[3])
{
  Scale(mass * NamedScale(solid) * NamedScale(solid), NamedShapeOf(solid->shape)->moments, moments);
}

bool NamedCheckParameters(const Solid *solid, char why[WHY_SIZE])
{
  const int k = solid->hull.parameters[0] == 0;

  snprintf(why, WHY_SIZE, "shape_%d: it is %.7g, but the shape %s has no parameters", k + 1, solid->hull.parameters[k],
           ShapeKindOf(solid->shape)->name);
  return solid->hull.parameters[k] == 0;
}

void SolidPrincipalFrame(const Solid *solid, double q[4])
{
  if (ShapeIsNamed(solid->shape)) QuatMultiply(solid->q, 1, NamedShapeOf(solid->shape)->principal, q);
  else
    for (int k = 0; k < 4; k++) q[k] = solid->q[k];
}
