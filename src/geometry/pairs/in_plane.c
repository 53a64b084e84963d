/* The separation of two solids within the xy plane. Only deep initial overlaps need it, so a plain search will do. */
#include "geometry/pairs/separation.h"

enum { SAMPLES = 64 }; /* directions that bracket the local maxima of the gap */

static const double angle_tolerance = 1e-12; /* well above the rounding of an angle, so that the search ends */

static double GapAtAngle(const Solid *a, const Solid *b, const double d[3], double angle)
{
  return SeparationAlong(a, b, d, (double[3]){cos(angle), sin(angle), 0});
}

/* Ternary search for the normal with the largest gap, within `width` of an angle. */
static double RefineAngle(const Solid *a, const Solid *b, const double d[3], double angle, double width)
{
  double low = angle - width, high = angle + width;

  while (high - low > angle_tolerance) {
    const double left = low + (high - low) / 3, right = high - (high - low) / 3;

    if (GapAtAngle(a, b, d, left) < GapAtAngle(a, b, d, right)) low = left;
    else high = right;
  }
  return (low + high) / 2;
}

void SeparationInPlane(const Solid *a, const Solid *b, const double d[3], ContactPoint *contact)
{
  const double width = 2 * RELCP_PI / SAMPLES;
  double       gaps[SAMPLES];

  *contact = (ContactPoint){.gap = -INFINITY};
  for (int k = 0; k < SAMPLES; k++) gaps[k] = GapAtAngle(a, b, d, k * width);
  for (int k = 0; k < SAMPLES; k++) {
    if (gaps[k] < gaps[(k + 1) % SAMPLES] || gaps[k] < gaps[(k + SAMPLES - 1) % SAMPLES]) continue;
    const double angle = RefineAngle(a, b, d, k * width, width), gap = GapAtAngle(a, b, d, angle);

    if (gap > contact->gap) *contact = (ContactPoint){.gap = gap, .normal = {cos(angle), sin(angle), 0}};
  }
}
