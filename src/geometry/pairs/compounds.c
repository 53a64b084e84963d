/* A compound against any shape: the nearest of its parts. A step pairs the parts themselves, so this only serves the
   searches that ask whether two whole bodies meet. */
#include "geometry/pairs/kernels.h"

int SeparateCompound(const Solid *a, const Solid *b, const double d[3], double cutoff, bool all,
                     ContactPoint contacts[])
{
  const ContactPoint guess = {.normal = {contacts->normal[0], contacts->normal[1], contacts->normal[2]}};

  (void)all;
  contacts->gap = INFINITY;
  for (int k = 0; k < CompoundPartCount(a); k++) {
    ContactPoint point = guess;
    Solid        part;
    double       offset[3], apart[3];

    CompoundPart(a, k, &part, offset);
    AddScaled(d, -1, offset, apart);
    point.gap = Norm(apart) - SolidOuterRadius(&part) - SolidOuterRadius(b);
    if (point.gap <= Min(cutoff, contacts->gap)) Separation(&part, b, apart, Min(cutoff, contacts->gap), &point);
    AddScaled(point.arm[0], 1, offset, point.arm[0]);
    if (point.gap < contacts->gap) *contacts = point;
  }
  return 1;
}
