/* The torus about the body z axis. size[0] is the radius of the tube, and size[1] that of its centre circle. */
#include "geometry/shapes/shared_ops.h"

/* Within this angle of the axis, the radial part of a direction is mostly rounding error, and any will do. */
static const double axial_angle = 1e-8;

static int Check(const double size[3], const char **why)
{
  *why = "is below the radius of the tube";
  return size[1] < size[0] ? 1 : -1;
}

static double Volume(const Solid *torus)
{
  return 2 * RELCP_PI * RELCP_PI * torus->size[1] * torus->size[0] * torus->size[0];
}

static void Inertia(const Solid *torus, double mass, double moments[3])
{
  const double tube = torus->size[0], major = torus->size[1];

  moments[0] = moments[1] = mass * (major * major / 2 + 5 * tube * tube / 8);
  moments[2] = mass * (major * major + 3 * tube * tube / 4);
}

static double ProjectedArea(const Solid *torus)
{
  return 4 * RELCP_PI * torus->size[0] * torus->size[1];
}

/* The spheroid of the same diameter and thickness. */
static void EquivalentEllipsoid(const Solid *torus, double semi_axes[3])
{
  semi_axes[0] = semi_axes[1] = SolidOuterRadius(torus);
  semi_axes[2] = torus->size[0];
}

static double Support(const Solid *torus, const double n[3], double arm[3])
{
  double outward[3], other[3];

  AddScaled(n, -Dot(n, torus->axis), torus->axis, outward);
  const double across = Normalize(outward);

  if (across < axial_angle) Tangents(torus->axis, outward, other);
  for (int k = 0; k < 3; k++) arm[k] = torus->size[1] * outward[k] + torus->size[0] * n[k];
  return torus->size[0] + torus->size[1] * across;
}

static int Quarter(const Solid *torus, const double arm[3])
{
  double axes[3][3];

  QuatAxes(torus->q, axes);
  return (Dot(arm, axes[0]) > 0) + 2 * (Dot(arm, axes[1]) > 0);
}

static double LeverArm(const Solid *torus)
{
  return SolidOuterRadius(torus) - SolidInnerRadius(torus);
}

static double InscribedSphere(const Solid *torus, int index, double arm[3])
{
  const double angle = 2 * RELCP_PI * index / torus->proxies, major = LeverArm(torus);
  double       axes[3][3];

  QuatAxes(torus->q, axes);
  for (int k = 0; k < 3; k++) arm[k] = major * (cos(angle) * axes[0][k] + sin(angle) * axes[1][k]);
  return torus->size[0];
}

static const ShapeOps ops = {
    .family = FAMILY_TORUS,
    .symmetry = SYMMETRY_AXIAL,
    .convex = false,
    .flat = true,
    .check = Check,
    .prepare = PrepareAxis,
    .volume = Volume,
    .inertia = Inertia,
    .projected_area = ProjectedArea,
    .equivalent_ellipsoid = EquivalentEllipsoid,
    .support = Support,
    .feature = Quarter,
    .lever_arm = LeverArm,
    .proxy_sphere = InscribedSphere,
    .proxy_symmetry = SYMMETRY_NONE,
};

const ShapeKind torus_shape = {
    .name = "torus", .size_names = {"radius", "major_radius"}, .default_size = {0.1, 1}, .ops = &ops};
