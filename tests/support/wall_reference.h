/* Gaps to walls by brute force, on a distance that is worked out in polar coordinates. */
#ifndef RELCP_WALL_REFERENCE_H
#define RELCP_WALL_REFERENCE_H

#include "geometry/walls/surface.h"

typedef struct {
  int    count;
  double least, values[8];
} Minima;

double PointGap(const Surface *surface, const double x[3]);
Minima ReferenceMinima(const Solid *solid, const Surface *surface);

#endif
