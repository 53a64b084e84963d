/* The search for the contact points of one solid with one wall, as the kernels see it. Plain C. */
#ifndef RELCP_GEOMETRY_WALLS_WALL_QUERY_H
#define RELCP_GEOMETRY_WALLS_WALL_QUERY_H

#include "geometry/walls/surface.h"

/* A kernel keeps the local minima of the gap up to the cutoff. Where a minimum is nearly degenerate, along a line or
   round a ring, a body would rock on it. So extra points that are spread over it fill the remaining places. */
struct WallQuery {
  const Solid  *solid;
  Surface       surface;         /* moved so that the solid's centre is the origin; unused members are cleared */
  double        centre_distance; /* from the surface; the normal there is in contacts[0] when the kernel starts */
  double        cutoff;
  double        noise; /* the rounding error of a gap */
  int           count;
  ContactPoint *contacts; /* deepest first */
};

/* A length that comes out of a search is zero if it is within this multiple of the noise. */
static const double search_noise = 100;

void WallQueryKeepMinimum(WallQuery *query, const ContactPoint *contact);

/* Keeps a point that is no minimum, if it is nearly as deep as the deepest. Call it after all minima are kept. */
void WallQueryKeepExtra(WallQuery *query, const ContactPoint *contact);

/* The angles from a minimum to the extra points on its ring. The opposite one helps most, so it comes first. */
enum { RING_POINTS = 3 };
static inline double RingAngle(int index)
{
  return index == 0 ? RELCP_PI : (index - 1.5) * RELCP_PI;
}

#endif
