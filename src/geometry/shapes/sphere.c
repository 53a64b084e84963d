/* The sphere: a spherocylinder without a cylinder. size[0] is the radius. */
#include "geometry/shapes/shared_ops.h"

static int Feature(const Solid *sphere, const double arm[3])
{
  (void)sphere, (void)arm;
  return 0;
}

static const ShapeOps ops = {
    .family = FAMILY_ROD,
    .symmetry = SYMMETRY_SPHERICAL,
    .convex = true,
    .prepare = PrepareAxis,
    .volume = RodVolume,
    .inertia = RodInertia,
    .projected_area = RodProjectedArea,
    .equivalent_ellipsoid = RodEquivalentEllipsoid,
    .support = RodSupport,
    .feature = Feature,
    .lever_arm = SolidHalfCylinder,
    .proxy_sphere = RodProxySphere,
    .proxy_symmetry = SYMMETRY_SPHERICAL,
};

const ShapeKind sphere_shape = {.name = "sphere", .size_names = {"radius"}, .default_size = {0.5}, .ops = &ops};
