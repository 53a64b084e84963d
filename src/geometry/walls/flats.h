/* Solids with flat faces within a wall that leaves them a convex space. Plain C. */
#ifndef RELCP_GEOMETRY_WALLS_FLATS_H
#define RELCP_GEOMETRY_WALLS_FLATS_H

#include "geometry/pairs/manifold.h"
#include "geometry/walls/surface.h"

/* Whether the corners that FlatsOnSurface() tries are sure to include the deepest point. */
bool FlatsNeedNoSearch(const Solid *solid, const Surface *surface);

/* As SurfaceManifold(). Unless the above holds, it needs the local minima of the gap. */
double FlatsOnSurface(const Solid *solid, const Surface *surface, int count, const ContactPoint minima[], double cutoff,
                      double level, Manifold *manifold);

#endif
