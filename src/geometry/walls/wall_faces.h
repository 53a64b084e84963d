/* The contact points of a convex solid whose face or edge lies on a wall. Plain C. */
#ifndef RELCP_GEOMETRY_WALLS_WALL_FACES_H
#define RELCP_GEOMETRY_WALLS_WALL_FACES_H

#include "geometry/pairs/faces.h"
#include "geometry/walls/surface.h"

/* Takes the points of SeparationFromSurface(), and spreads each minimum of the gap up to the cutoff over its face.
   Returns false if the given points serve as well. */
bool FaceManifoldOnSurface(const Solid *solid, const Surface *surface, int count, const ContactPoint points[],
                           double cutoff, const FaceRules *rules, Manifold *manifold);

#endif
