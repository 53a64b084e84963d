/* The surface of a wall at one pose, and the table of operations that each wall shape provides. Plain C. */
#ifndef RELCP_GEOMETRY_WALLS_SURFACE_H
#define RELCP_GEOMETRY_WALLS_SURFACE_H

#include "geometry/mesh/mesh.h"
#include "geometry/pairs/faces.h"

typedef struct {
  ReLCPWallShape shape;
  bool           outside; /* bodies stay outside a sphere, a cylinder or a cone; a funnel has two sides anyway */
  double         point[3], axis[3], radius;
  double         sine, cosine; /* of a cone's or a funnel's angle, which is above 0 and at most a right angle */

  /* For a mesh only. The last two narrow it to one patch, and say by how much it repeats along each axis, or 0. */
  TriangleMesh *mesh;
  double        q[4];
  int           patch;
  double        period[3];
} Surface;

typedef struct WallQuery WallQuery; /* wall_query.h */

/* Finds the contact points of one family of solids with one shape of wall. */
typedef void   WallKernel(WallQuery *query);
typedef double SurfaceDistanceFn(const Surface *surface, const double x[3], double normal[3]);

typedef struct {
  /* What SurfaceCheck() asks for and refuses. A shape that has an inside may keep its bodies outside instead. */
  bool        has_radius, has_angle, has_inside;
  const char *radius_advice; /* optional: ends the message that refuses a radius */

  bool has_axis;  /* turning the axis moves the surface */
  bool two_sided; /* a thin sheet with bodies on both sides, and so always an obstacle */

  SurfaceDistanceFn *distance;
  /* Whether a translation along a coordinate axis leaves the surface in place. NULL means never. */
  bool (*is_uniform_along)(const Surface *surface, int axis);
  /* A family without an entry gets that of FAMILY_CONVEX. */
  WallKernel *collide[SHAPE_FAMILIES];
} WallOps;

/* Both are indexed by ReLCPWallShape. The names end with NULL. */
extern const WallOps *const wall_ops[];
extern const char *const    wall_shape_names[];

static inline const WallOps *WallOpsOf(const Surface *surface)
{
  return wall_ops[surface->shape];
}

/* Returns false, and says what is wrong with which member, unless this is a valid wall with that angle in degrees. */
bool SurfaceCheck(const Surface *surface, double angle, char *why, size_t size);

/* The distance of a point from the surface, negative within the wall. It changes no faster than the point moves.
   `normal` is a unit vector into the wall. */
static inline double SurfaceDistance(const Surface *surface, const double x[3], double normal[3])
{
  return WallOpsOf(surface)->distance(surface, x, normal);
}

/* Whether the space that it leaves to the bodies is not convex, so that a long step could carry one through it. */
static inline bool SurfaceIsObstacle(const Surface *surface)
{
  return surface->outside || WallOpsOf(surface)->two_sided;
}

bool SurfaceIsUniformAlong(const Surface *surface, int axis);

/* An axis within this angle of a direction counts as along it. That allows for rounding in a rotating wall. */
static const double alignment_tolerance = 1e-12;

/* Sets the contact points, deepest first, and returns their number, which is at least 1. Their normals point into the
   wall, and their second arms are zero. If the gap exceeds the cutoff, the first may hold nothing but a lower bound on
   it, above the cutoff. */
int SeparationFromSurface(const Solid *solid, const Surface *surface, double cutoff,
                          ContactPoint contacts[MAX_CONTACT_POINTS]);

/* The deepest of those alone. It is the only one of these that takes a compound. */
void NearestOnSurface(const Solid *solid, const Surface *surface, double cutoff, ContactPoint *contact);

/* Whether the next function applies. */
bool SurfaceHasManifold(const Solid *solid, const Surface *surface);

/* The points up to the cutoff that a body rests on, which may be none. Returns the least gap, or a lower bound above
   the cutoff. `level` is as in Candidates. */
double SurfaceManifold(const Solid *solid, const Surface *surface, double cutoff, double level, Manifold *manifold);

#endif
