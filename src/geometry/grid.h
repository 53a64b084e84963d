/* The broad phase: finds the bounding spheres that overlap, in linear time whatever their sizes. Plain C. */
#ifndef RELCP_GEOMETRY_GRID_H
#define RELCP_GEOMETRY_GRID_H

#include "sys/list.h"
#include <stdint.h>

typedef struct {
  double x[3], radius;
} Ball;

/* Ball i overlaps the image of ball j at x + image * period. Called from threads, each with its own chunk number.
   Return false to end the search. */
typedef bool GridVisitFn(int i, int j, const int image[3], int chunk, void *context);

typedef struct {
  int          count;
  const Ball  *balls;
  double       period[3]; /* 0 where the axis is not periodic; the balls may lie in any image */
  GridVisitFn *visit;
  void        *context;
  int64_t      tests; /* output: distances computed */
  double       slide; /* Lees-Edwards offset: each period along y also moves an image this far along x */
} GridSearch;

/* Visits each pair and image once, in either order, and no ball with itself. Chunks taken in order give the same
   sequence for any thread count. Returns false if memory ran out. */
bool GridFindPairs(GridSearch *search);

#endif
