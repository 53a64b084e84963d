/* Solids against curved walls. */
#include <relcp/private/wall.h>

/* The bounding sphere, which never underestimates an overlap. */
int SeparateFromCurvedSurface(const Solid *solid, const Surface *surface, double cutoff, Touch touches[MAX_TOUCHES])
{
  (void)cutoff;
  touches[0].gap = SurfaceDistance(surface, solid->x, touches[0].normal) - SolidOuterRadius(solid);
  Scale(SolidOuterRadius(solid), touches[0].normal, touches[0].arm[0]);
  return 1;
}
