/* Spheres and spherocylinders: the distance between two segments, less the radii. */
#include "geometry/pairs/kernels.h"

/* Axes that are closer than this share of the radii intersect: the vector between them gives no normal. */
static const double intersecting_distance = 1e-9;
/* The sine of the least angle at which the cross product of two axes still serves as a normal. */
static const double crossing_sine = 1e-8;
/* Below this squared sine the axes count as parallel, since rounding would decide where they come closest. */
static const double parallel_sine_squared = 1e-24;
/* Rods can rock on each other, and so need two contact points, if they are within 18 degrees of parallel. Their shared
   span must exceed this share of the smaller radius, or the two points would be redundant. */
static const double side_by_side_cosine = 0.95, least_span = 0.01;

/* The part of `direction` that is perpendicular to a unit axis, as a unit vector. */
static void Perpendicular(const double axis[3], double direction[3])
{
  double other[3];

  AddScaled(direction, -Dot(direction, axis), axis, direction);
  if (Normalize(direction) < degenerate_length) Tangents(axis, direction, other);
}

/* Where the axes intersect, the normal is perpendicular to both. The guess decides whatever that leaves open. */
static void NormalOfIntersectingAxes(const Solid *a, const Solid *b, double normal[3])
{
  const bool a_is_long = SolidHalfCylinder(a) > 0, b_is_long = SolidHalfCylinder(b) > 0;
  double     across[3];

  Cross(a->axis, b->axis, across);
  if (a_is_long && b_is_long && Normalize(across) > crossing_sine)
    Scale(copysign(1, Dot(across, normal)), across, normal);
  else if (a_is_long || b_is_long) Perpendicular(a_is_long ? a->axis : b->axis, normal);
}

/* The contact between the spheres at s along a's axis and at t along b's. */
static void ContactAt(const Solid *a, const Solid *b, const double d[3], double s, double t, ContactPoint *contact)
{
  double between[3];

  for (int k = 0; k < 3; k++) between[k] = d[k] + t * b->axis[k] - s * a->axis[k];
  const double distance = Norm(between), radii = a->size[0] + b->size[0];

  if (distance > intersecting_distance * radii) Scale(1 / distance, between, contact->normal);
  else NormalOfIntersectingAxes(a, b, contact->normal);
  contact->gap = distance - radii;
  for (int k = 0; k < 3; k++) {
    contact->arm[0][k] = s * a->axis[k] + a->size[0] * contact->normal[k];
    contact->arm[1][k] = t * b->axis[k] - b->size[0] * contact->normal[k];
  }
}

int SeparateRods(const Solid *a, const Solid *b, const double d[3], double cutoff, bool all, ContactPoint contacts[])
{
  const double ha = SolidHalfCylinder(a), hb = SolidHalfCylinder(b);
  double       across[3], lever[3], s, t;

  (void)cutoff, (void)all;
  if (ha == 0 && hb == 0) {
    ContactAt(a, b, d, 0, 0, contacts);
    return 1;
  }
  const double cosine = Dot(a->axis, b->axis), da = Dot(d, a->axis), db = Dot(d, b->axis);

  /* Cross products keep their accuracy for nearly parallel axes, where 1 - cosine^2 has none. */
  Cross(a->axis, b->axis, across);
  Cross(d, b->axis, lever);
  if (Dot(across, across) > parallel_sine_squared) s = Dot(lever, across) / Dot(across, across);
  else s = (Max(-ha, da - hb) + Min(ha, da + hb)) / 2; /* parallel: the middle of the shared span */
  s = Clamp(s, -ha, ha);
  t = Clamp(s * cosine - db, -hb, hb);
  s = Clamp(t * cosine + da, -ha, ha);
  ContactAt(a, b, d, s, t, contacts);
  return 1;
}

bool SeparationAtSpanEnds(const Solid *a, const Solid *b, const double d[3], ContactPoint ends[2])
{
  if (a->shape != RELCP_SPHEROCYLINDER || b->shape != RELCP_SPHEROCYLINDER) return false;
  const double ha = SolidHalfCylinder(a), hb = SolidHalfCylinder(b);
  const double cosine = Dot(a->axis, b->axis), da = Dot(d, a->axis), db = Dot(d, b->axis), reach = hb * fabs(cosine);
  const double span = Min(ha, da + reach) - Max(-ha, da - reach);

  if (fabs(cosine) < side_by_side_cosine || span < least_span * Min(a->size[0], b->size[0])) return false;
  for (int k = 0; k < 2; k++) {
    const double side = k ? 1 : -1;
    double       s = side * ha, t = copysign(hb, side * cosine);

    /* Whichever cap ends the span faces the other rod's side. */
    if (side * da + reach < ha) s = Clamp(t * cosine + da, -ha, ha);
    else t = Clamp(s * cosine - db, -hb, hb);
    ContactAt(a, b, d, s, t, &ends[k]);
  }
  return true;
}
