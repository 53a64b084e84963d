/* The spherocylinder. size[0] is the radius, and size[1] the length from tip to tip along the body z axis. */
#include "geometry/shapes/shared_ops.h"

static int Check(const double size[3], const char **why)
{
  *why = "is below the diameter (the length runs from tip to tip)";
  return size[1] < 2 * size[0] ? 1 : -1;
}

double RodVolume(const Solid *rod)
{
  const double r = rod->size[0];

  return RELCP_PI * r * r * (4 * r / 3 + 2 * SolidHalfCylinder(rod));
}

void RodInertia(const Solid *rod, double mass, double moments[3])
{
  const double r = rod->size[0], h = SolidHalfCylinder(rod);
  const double cylinder = mass * 2 * h / (2 * h + 4 * r / 3), caps = mass - cylinder;

  moments[2] = (cylinder / 2 + 0.4 * caps) * r * r;
  moments[0] = moments[1] = cylinder * (r * r / 4 + h * h / 3) + caps * (0.4 * r * r + h * h + 0.75 * h * r);
}

double RodProjectedArea(const Solid *rod)
{
  const double r = rod->size[0];

  return r * (RELCP_PI * r + 4 * SolidHalfCylinder(rod) * hypot(rod->axis[0], rod->axis[1]));
}

/* The spheroid of the same length and volume. */
void RodEquivalentEllipsoid(const Solid *rod, double semi_axes[3])
{
  const double outer = SolidOuterRadius(rod);

  semi_axes[0] = semi_axes[1] = rod->size[0] * sqrt(1 + SolidHalfCylinder(rod) / (2 * outer));
  semi_axes[2] = outer;
}

double RodSupport(const Solid *rod, const double n[3], double arm[3])
{
  const double along = Dot(n, rod->axis), half = SolidHalfCylinder(rod);

  Scale(rod->size[0], n, arm);
  if (along != 0) AddScaled(arm, copysign(half, along), rod->axis, arm);
  return rod->size[0] + half * fabs(along);
}

static int Feature(const Solid *rod, const double arm[3])
{
  return EndFeature(rod, 2, arm);
}

double RodProxySphere(const Solid *rod, int index, double arm[3])
{
  double axes[3][3];

  QuatAxes(rod->q, axes);
  Scale(ProxyPlace(index, ProxyCount(rod)) * SolidHalfCylinder(rod), axes[2], arm);
  return rod->size[0];
}

static const ShapeOps ops = {
    .family = FAMILY_ROD,
    .symmetry = SYMMETRY_AXIAL,
    .convex = true,
    .check = Check,
    .prepare = PrepareAxis,
    .volume = RodVolume,
    .inertia = RodInertia,
    .projected_area = RodProjectedArea,
    .equivalent_ellipsoid = RodEquivalentEllipsoid,
    .support = RodSupport,
    .feature = Feature,
    .lever_arm = SolidHalfCylinder,
    .proxy_sphere = RodProxySphere,
    .proxy_symmetry = SYMMETRY_AXIAL,
};

const ShapeKind spherocylinder_shape = {
    .name = "spherocylinder",
    .alias = "capsule",
    .size_names = {"radius", "length"},
    .default_size = {0.25, 2},
    .ops = &ops,
};
