/* Three-vectors that are passed by value, so that a loop over SIMD lanes can keep them in registers. Plain C. */
#ifndef RELCP_GEOMETRY_PAIRS_TRIPLE_H
#define RELCP_GEOMETRY_PAIRS_TRIPLE_H

#include "sys/simd.h"
#include <stdbool.h>

typedef struct {
  double x, y, z;
} Triple;

/* Reads and writes lane l of an array[3][lanes]. */
#define LANE(array, l) ((Triple){(array)[0][l], (array)[1][l], (array)[2][l]})
#define SET_LANE(array, l, v) ((array)[0][l] = (v).x, (array)[1][l] = (v).y, (array)[2][l] = (v).z)

INLINE double Inner(Triple a, Triple b)
{
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

INLINE Triple Plus(Triple a, double factor, Triple b)
{
  return (Triple){a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z};
}

INLINE Triple Times(double factor, Triple a)
{
  return (Triple){factor * a.x, factor * a.y, factor * a.z};
}

INLINE Triple Product(Triple a, Triple b)
{
  return (Triple){a.x * b.x, a.y * b.y, a.z * b.z};
}

INLINE Triple Either(bool first, Triple a, Triple b)
{
  return (Triple){first ? a.x : b.x, first ? a.y : b.y, first ? a.z : b.z};
}

#endif
