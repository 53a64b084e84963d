/* Any convex solid against walls, from its support function alone. Plain C. */
#ifndef RELCP_GEOMETRY_WALLS_HULLS_H
#define RELCP_GEOMETRY_WALLS_HULLS_H

#include "geometry/walls/wall_query.h"

/* For a wall that leaves its bodies a convex space. They need only its distance. A flat wall has one local minimum of
   the gap, and a curved one may have several. */
WallKernel CollideHullInsideFlat, CollideHullInsideCurved;

/* A bounded convex part of a wall, large enough to reach past the body: the points within `radius` of a core. The core
   is built on the segment from `start` along `direction`, and its support function gets the piece as its argument. */
typedef struct {
  void (*support)(const void *piece, const double n[3], double point[3]);
  const Surface *surface; /* for the support function's use */
  double         start[3], direction[3], length, radius;
} WallPiece;

void SupportOfSegment(const void *core, const double n[3], double point[3]);

ContactPoint HullPieceContact(const WallQuery *query, const WallPiece *piece, const double guess[3]);

/* For a wall that is itself convex, with the bodies outside it. */
void CollideHullOutside(WallQuery *query, const WallPiece *piece);

#endif
