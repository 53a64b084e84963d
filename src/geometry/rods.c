/* Spheres and spherocylinders: the distance between two segments, less the radii. */
#include <relcp/private/separation.h>

/* The part of `direction` that is perpendicular to a unit axis, as a unit vector. */
static void Perpendicular(const double axis[3], double direction[3])
{
  double other[3];

  AddScaled(direction, -Dot(direction, axis), axis, direction);
  if (Normalize(direction) < 1e-6) Tangents(axis, direction, other);
}

/* The axes meet, so the way out is across both. The guess decides whatever that leaves open. */
static void NormalOfMeetingAxes(const Solid *a, const Solid *b, double normal[3])
{
  const bool a_is_long = SolidHalfCylinder(a) > 0, b_is_long = SolidHalfCylinder(b) > 0;
  double     across[3];

  Cross(a->axis, b->axis, across);
  if (a_is_long && b_is_long && Normalize(across) > 1e-8) Scale(copysign(1, Dot(across, normal)), across, normal);
  else if (a_is_long || b_is_long) Perpendicular(a_is_long ? a->axis : b->axis, normal);
}

/* The touch between the points at s along a's axis and at t along b's. */
static void TouchAt(const Solid *a, const Solid *b, const double d[3], double s, double t, Touch *touch)
{
  double between[3];

  for (int k = 0; k < 3; k++) between[k] = d[k] + t * b->axis[k] - s * a->axis[k];
  const double distance = Norm(between), radii = a->size[0] + b->size[0];

  if (distance > 1e-9 * radii) Scale(1 / distance, between, touch->normal);
  else NormalOfMeetingAxes(a, b, touch->normal);
  touch->gap = distance - radii;
  for (int k = 0; k < 3; k++) {
    touch->arm[0][k] = s * a->axis[k] + a->size[0] * touch->normal[k];
    touch->arm[1][k] = t * b->axis[k] - b->size[0] * touch->normal[k];
  }
}

void SeparateRods(const Solid *a, const Solid *b, const double d[3], Touch *touch)
{
  const double ha = SolidHalfCylinder(a), hb = SolidHalfCylinder(b);
  double       across[3], lever[3], s, t;

  if (ha == 0 && hb == 0) {
    TouchAt(a, b, d, 0, 0, touch);
    return;
  }
  const double cosine = Dot(a->axis, b->axis), da = Dot(d, a->axis), db = Dot(d, b->axis);

  /* Cross products keep their accuracy for nearly parallel axes, where 1 - cosine^2 has none. */
  Cross(a->axis, b->axis, across);
  Cross(d, b->axis, lever);
  if (Dot(across, across) > 1e-24) s = Dot(lever, across) / Dot(across, across);
  else s = (Max(-ha, da - hb) + Min(ha, da + hb)) / 2; /* parallel: the middle of the shared span */
  s = Clamp(s, -ha, ha);
  t = Clamp(s * cosine - db, -hb, hb);
  s = Clamp(t * cosine + da, -ha, ha);
  TouchAt(a, b, d, s, t, touch);
}

bool SeparationAtSpanEnds(const Solid *a, const Solid *b, const double d[3], Touch ends[2])
{
  if (a->shape != RELCP_SPHEROCYLINDER || b->shape != RELCP_SPHEROCYLINDER) return false;
  const double ha = SolidHalfCylinder(a), hb = SolidHalfCylinder(b);
  const double cosine = Dot(a->axis, b->axis), da = Dot(d, a->axis), db = Dot(d, b->axis), reach = hb * fabs(cosine);
  const double span = Min(ha, da + reach) - Max(-ha, da - reach);

  if (fabs(cosine) < 0.95 || span < 0.01 * Min(a->size[0], b->size[0])) return false;
  for (int k = 0; k < 2; k++) {
    const double side = k ? 1 : -1;
    double       s = side * ha, t = copysign(hb, side * cosine);

    /* Whichever cap ends the span faces the other rod's side. */
    if (side * da + reach < ha) s = Clamp(t * cosine + da, -ha, ha);
    else t = Clamp(s * cosine - db, -hb, hb);
    TouchAt(a, b, d, s, t, &ends[k]);
  }
  return true;
}
