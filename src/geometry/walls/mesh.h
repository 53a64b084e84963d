/* The mesh wall, between the world's frame and the mesh's. Plain C. */
#ifndef RELCP_GEOMETRY_WALLS_MESH_H
#define RELCP_GEOMETRY_WALLS_MESH_H

#include "geometry/mesh/collide.h"
#include "geometry/walls/surface.h"

void MeshWallLocate(const Surface *surface, const double x[3], double local[3]);

/* As MeshCollide(), of which `query` gives the cutoff, the level and nearest_only. */
double MeshWallCollide(const Solid *solid, const Surface *surface, MeshQuery query, Manifold *manifold);

/* The number of the triangle that is nearest to x. */
int MeshWallTriangle(const Surface *surface, const double x[3]);

/* Whether it encloses x. It may be open along one direction, as a hopper or a pipe is. */
bool MeshWallEncloses(const Surface *surface, const double x[3]);

/* A box along the world's axes that holds it, though not tightly. */
void MeshWallBox(const Surface *surface, double centre[3], double half[3]);

/* The least and the greatest of each coordinate. */
void MeshWallBounds(const Surface *surface, double bounds[6]);

#endif
