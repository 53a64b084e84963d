/* The cylinder with flat ends. size[0] is its radius and size[1] its length along the body z axis. The first parameter
   is the radius that rounds its rims. */
#include "geometry/shapes/rounded_prism.h"
#include "geometry/shapes/shared_ops.h"

enum { RIM_POINTS = 8 }; /* that stand for an end */

static double CoreRadius(const Solid *cylinder)
{
  return cylinder->size[0] - cylinder->hull.rounding;
}

static double CoreHalf(const Solid *cylinder)
{
  return cylinder->size[1] / 2 - cylinder->hull.rounding;
}

static void Radii(const Solid *cylinder, double *inner, double *outer)
{
  *inner = Min(cylinder->size[0], cylinder->size[1] / 2);
  *outer = hypot(CoreRadius(cylinder), CoreHalf(cylinder)) + cylinder->hull.rounding;
}

static double AlongAxis(const Solid *cylinder, int power)
{
  const double r = CoreRadius(cylinder);

  return RELCP_PI *
         PrismIntegral(CoreHalf(cylinder), cylinder->hull.rounding, power, (double[SECTION_TERMS]){r * r, 2 * r, 1});
}

static double Volume(const Solid *cylinder)
{
  return AlongAxis(cylinder, 0);
}

static void Inertia(const Solid *cylinder, double mass, double moments[3])
{
  const double r = CoreRadius(cylinder), density = mass / Volume(cylinder);
  const double fourth_power[SECTION_TERMS] = {r * r * r * r, 4 * r * r * r, 6 * r * r, 4 * r, 1};

  moments[2] = density * RELCP_PI / 2 * PrismIntegral(CoreHalf(cylinder), cylinder->hull.rounding, 0, fourth_power);
  moments[0] = moments[1] = moments[2] / 2 + density * AlongAxis(cylinder, 2);
}

static void CoreSupport(const Solid *cylinder, const double n[3], double point[3])
{
  const double across = sqrt(n[0] * n[0] + n[1] * n[1]), factor = across > 0 ? CoreRadius(cylinder) / across : 0;

  point[0] = factor * n[0], point[1] = factor * n[1], point[2] = copysign(CoreHalf(cylinder), n[2]);
}

/* The points of an end are fixed in the body, so that a resting cylinder keeps them. */
static void CoreFeature(const Solid *cylinder, const double n[3], FlatFeature *feature)
{
  static const double diagonal = 0.70710678118654752,
                      cosines[RIM_POINTS] = {1, diagonal, 0, -diagonal, -1, -diagonal, 0, diagonal};

  feature->count = fabs(n[2]) > diagonal ? RIM_POINTS : 2;
  Copy((double[3]){0, 0, copysign(1, n[2])}, feature->normal);
  for (int k = 0; k < feature->count; k++) {
    const double to_rim[3] = {cosines[k], cosines[(k + 3 * RIM_POINTS / 4) % RIM_POINTS], n[2]};

    CoreSupport(cylinder, feature->count == 2 ? (double[3]){n[0], n[1], k ? 1 : -1} : to_rim, feature->points[k]);
  }
}

/* The surface is the same after any turn about the axis, which makes a rolling cylinder cheap. */
static const ShapeOps ops = {
    .family = FAMILY_FLAT,
    .symmetry = SYMMETRY_AXIAL,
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

const ShapeKind cylinder_shape = {
    .name = "cylinder",
    .size_names = {"radius", "length"},
    .default_size = {0.5, 1},
    .ops = &ops,
};
