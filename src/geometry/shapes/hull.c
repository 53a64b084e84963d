/* The operations of every shape that is defined by its support function. size[] scales it along the body axes. */
#include "geometry/shapes/hull.h"
#include "geometry/shapes/shared_ops.h"

/* An invalid hull gets zeros. ShapeCheck() refuses it before they can do harm. */
static Hull HullOf(const Solid *solid)
{
  char why[WHY_SIZE];
  Hull hull;

  return ShapeKindOf(solid->shape) && HullFind(solid->shape, solid->hull.parameters, &hull, why) ? hull : (Hull){0};
}

static void Radii(const Solid *solid, double *inner, double *outer)
{
  const Hull    hull = HullOf(solid);
  const double *size = solid->size;
  const double  corner[3] = {size[0] * hull.extent[0], size[1] * hull.extent[1], size[2] * hull.extent[2]};

  *inner = hull.inner * Min(size[0], Min(size[1], size[2]));
  *outer = Min(hull.outer * Max(size[0], Max(size[1], size[2])), Norm(corner));
}

static double Volume(const Solid *solid)
{
  return HullOf(solid).volume * solid->size[0] * solid->size[1] * solid->size[2];
}

/* The ellipsoid with the same radii of gyration. */
static void EquivalentEllipsoid(const Solid *solid, double semi_axes[3])
{
  const Hull hull = HullOf(solid);

  for (int k = 0; k < 3; k++) semi_axes[k] = solid->size[k] * sqrt(5 * hull.squares[k]);
}

static void Inertia(const Solid *solid, double mass, double moments[3])
{
  double semi_axes[3];

  EquivalentEllipsoid(solid, semi_axes);
  InertiaOfEllipsoid(semi_axes, mass, moments);
}

static double Support(const Solid *solid, const double n[3], double arm[3])
{
  const ShapeKind *kind = ShapeKindOf(solid->shape);
  double           axes[3][3], direction[3], point[3];

  QuatAxes(solid->q, axes);
  for (int k = 0; k < 3; k++) direction[k] = solid->size[k] * Dot(axes[k], n);
  Normalize(direction);
  kind->support(solid->hull.parameters, direction, point, kind->context);
  for (int k = 0; k < 3; k++) point[k] *= solid->size[k];
  for (int k = 0; k < 3; k++) arm[k] = point[0] * axes[0][k] + point[1] * axes[1][k] + point[2] * axes[2][k];
  return Dot(n, arm);
}

const ShapeOps hull_ops = {
    .family = FAMILY_CONVEX,
    .convex = true,
    .radii = Radii,
    .volume = Volume,
    .inertia = Inertia,
    .projected_area = OutlineArea,
    .equivalent_ellipsoid = EquivalentEllipsoid,
    .support = Support,
    .feature = LongestAxisFeature,
    .lever_arm = SolidOuterRadius,
};
