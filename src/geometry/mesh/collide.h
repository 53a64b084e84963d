/* The contact points of a solid with a mesh. Plain C. */
#ifndef RELCP_GEOMETRY_MESH_COLLIDE_H
#define RELCP_GEOMETRY_MESH_COLLIDE_H

#include "geometry/mesh/mesh.h"
#include "geometry/pairs/manifold.h"

/* Everything is in the mesh's coordinates. */
typedef struct {
  const TriangleMesh *mesh;
  int                 patch;
  const Solid        *solid;         /* not a compound */
  double              cutoff, level; /* as in Candidates */
  bool                nearest_only;
  int                 period_count;
  double              periods[3][3]; /* by which the mesh repeats */
} MeshQuery;

/* Returns the least gap, or a lower bound above the cutoff. The manifold has the local minima of the gap within the
   cutoff, and the corners of flat faces. A point at which the mesh goes on nearer to the solid is left out, since its
   row would be a bump. So the manifold may be empty, unless the level is 0 or the overlap is well beyond that. */
double MeshCollide(const MeshQuery *query, Manifold *manifold);

#endif
