/* The ellipsoid. size[] holds the semi-axes along the body x, y and z axes. */
#include "geometry/shapes/shared_ops.h"

static void Prepare(Solid *solid)
{
  const double *s = solid->size, squares[3] = {s[0] * s[0], s[1] * s[1], s[2] * s[2]};

  QuatTensor(solid->q, squares, solid->form);
}

static double Volume(const Solid *solid)
{
  return 4 * RELCP_PI / 3 * solid->size[0] * solid->size[1] * solid->size[2];
}

static void Inertia(const Solid *solid, double mass, double moments[3])
{
  InertiaOfEllipsoid(solid->size, mass, moments);
}

static double ProjectedArea(const Solid *solid)
{
  return RELCP_PI * sqrt(solid->form[0] * solid->form[1] - solid->form[3] * solid->form[3]);
}

static void EquivalentEllipsoid(const Solid *solid, double semi_axes[3])
{
  Copy(solid->size, semi_axes);
}

static double Support(const Solid *solid, const double n[3], double arm[3])
{
  SymApply(solid->form, n, arm);
  const double height = sqrt(Dot(n, arm));

  Scale(1 / height, arm, arm);
  return height;
}

/* How far the last proxy sphere is from the centre. It is the one that osculates the tip of the long axis. */
static double ProxyReach(const Solid *solid)
{
  const double outer = SolidOuterRadius(solid), inner = SolidInnerRadius(solid);

  return outer - inner * inner / outer;
}

/* No surface normal passes further from the centre than the longest semi-axis less the shortest. */
static double LeverArm(const Solid *solid)
{
  return solid->proxies ? ProxyReach(solid) : SolidOuterRadius(solid) - SolidInnerRadius(solid);
}

static double InscribedSphere(const Solid *solid, int index, double arm[3])
{
  const double *s = solid->size, place = ProxyPlace(index, solid->proxies), reach = ProxyReach(solid);
  const int     longest = s[0] > Max(s[1], s[2]) ? 0 : s[1] > s[2] ? 1 : 2;
  double        axes[3][3];

  QuatAxes(solid->q, axes);
  Scale(place * reach, axes[longest], arm);
  return SolidInnerRadius(solid) * sqrt(1 - place * place * reach / SolidOuterRadius(solid));
}

static const ShapeOps ops = {
    .family = FAMILY_ELLIPSOID,
    .convex = true,
    .prepare = Prepare,
    .volume = Volume,
    .inertia = Inertia,
    .projected_area = ProjectedArea,
    .equivalent_ellipsoid = EquivalentEllipsoid,
    .support = Support,
    .feature = LongestAxisFeature,
    .lever_arm = LeverArm,
    .proxy_sphere = InscribedSphere,
    .odd_proxy_count = true, /* the largest sphere is the one at the centre */
};

const ShapeKind ellipsoid_shape = {
    .name = "ellipsoid", .size_names = {"a", "b", "c"}, .default_size = {1, 1, 2}, .ops = &ops};
