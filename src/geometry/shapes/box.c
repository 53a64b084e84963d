/* The box. size[] holds its half sides, and the first parameter is the radius that rounds its edges. */
#include "geometry/shapes/rounded_prism.h"
#include "geometry/shapes/shared_ops.h"

static double Core(const Solid *box, int axis)
{
  return box->size[axis % 3] - box->hull.rounding;
}

static void Radii(const Solid *box, double *inner, double *outer)
{
  *inner = Min(box->size[0], Min(box->size[1], box->size[2]));
  *outer = Norm((double[3]){Core(box, 0), Core(box, 1), Core(box, 2)}) + box->hull.rounding;
}

static double Integral(const Solid *box, int axis, int power)
{
  const double a = Core(box, axis + 1), b = Core(box, axis + 2);

  return PrismIntegral(Core(box, axis), box->hull.rounding, power,
                       (double[SECTION_TERMS]){4 * a * b, 4 * (a + b), RELCP_PI});
}

static double Volume(const Solid *box)
{
  return Integral(box, 0, 0);
}

static void Inertia(const Solid *box, double mass, double moments[3])
{
  const double density = mass / Volume(box),
               squares[3] = {Integral(box, 0, 2), Integral(box, 1, 2), Integral(box, 2, 2)};

  for (int k = 0; k < 3; k++) moments[k] = density * (squares[(k + 1) % 3] + squares[(k + 2) % 3]);
}

static void CoreSupport(const Solid *box, const double n[3], double point[3])
{
  for (int k = 0; k < 3; k++) point[k] = copysign(Core(box, k), n[k]);
}

static void CoreFeature(const Solid *box, const double n[3], FlatFeature *face)
{
  int axis = 0;

  for (int k = 1; k < 3; k++)
    if (fabs(n[k]) > fabs(n[axis])) axis = k;
  face->count = 4;
  for (int k = 0; k < 3; k++) face->normal[k] = k == axis ? copysign(1, n[k]) : 0;
  for (int c = 0; c < 4; c++) {
    face->points[c][axis] = face->normal[axis] * Core(box, axis);
    face->points[c][(axis + 1) % 3] = (c == 0 || c == 3 ? 1 : -1) * Core(box, axis + 1);
    face->points[c][(axis + 2) % 3] = (c < 2 ? 1 : -1) * Core(box, axis + 2);
  }
}

static const ShapeOps ops = {
    .family = FAMILY_FLAT,
    .convex = true,
    .check_parameters = PrismCheckParameters,
    .radii = Radii,
    .volume = Volume,
    .inertia = Inertia,
    .projected_area = OutlineArea,
    .equivalent_ellipsoid = EllipsoidOfInertia,
    .support = FlatSupport,
    .feature = LongestAxisFeature,
    .lever_arm = SolidOuterRadius,
    .rounding = PrismRounding,
    .core_support = CoreSupport,
    .core_feature = CoreFeature,
};

const ShapeKind box_shape = {
    .name = "box",
    .size_names = {"a", "b", "c"},
    .default_size = {0.5, 0.5, 0.5},
    .ops = &ops,
};
