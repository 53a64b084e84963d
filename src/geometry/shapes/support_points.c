/* Several support points of one solid at once. SolidSupport() is the reference. */
#include "geometry/shapes/hull.h"
#include "geometry/shapes/norm_lanes.h"
#include "sys/threads.h"

/* `width` is a constant, and at least `count`. */
INLINE void SupportLanes(int width, const Solid *solid, int count, const double directions[][3], double arms[][3])
{
  NormLanes norms;
  double    axes[3][3];

  QuatAxes(solid->q, axes);
  for (int k = 0; k < 3; k++) Scale(solid->size[k], axes[k], axes[k]);
  for (int k = 0; k < 2; k++) {
    const double p = SuperellipsoidExponent(solid->hull.parameters, k), less_one = 1 / (p - 1), inverse = 1 - 1 / p;

    for (int l = 0; l < width; l++) norms.less_one[k][l] = less_one, norms.inverse[k][l] = inverse;
  }
  for (int l = 0; l < width; l++)
    for (int k = 0; k < 3; k++) norms.v[k][l] = Dot(axes[k], directions[l < count ? l : 0]);
  EvaluateNormLanes(width, SolidHasTwoExponents(solid), &norms);
  for (int l = 0; l < width && l < count; l++)
    for (int k = 0; k < 3; k++)
      arms[l][k] =
          norms.gradient[0][l] * axes[0][k] + norms.gradient[1][l] * axes[1][k] + norms.gradient[2][l] * axes[2][k];
}

RELCP_CLONES
void SolidSupportPoints(const Solid *solid, int count, const double directions[][3], double arms[][3])
{
  if (solid->shape != RELCP_SUPERELLIPSOID) {
    for (int k = 0; k < count; k++) {
      double n[3];

      Copy(directions[k], n);
      Normalize(n);
      SolidSupport(solid, n, arms[k]);
    }
  } else if (count > MAX_SUPPORT_POINTS / 2) SupportLanes(MAX_SUPPORT_POINTS, solid, count, directions, arms);
  else if (count > 0) SupportLanes(MAX_SUPPORT_POINTS / 2, solid, count, directions, arms);
}
