/* The spheres that stand in for a solid in the multi-sphere baseline. All lie inside it and touch its surface. */
#include <relcp/private/solid.h>

static int LongestAxis(const Solid *solid)
{
  return solid->size[0] > Max(solid->size[1], solid->size[2]) ? 0 : solid->size[1] > solid->size[2] ? 1 : 2;
}

/* On an ellipsoid's long axis, the last sphere that fits is the one that osculates the tip. */
double ProxyReach(const Solid *solid)
{
  const double outer = SolidOuterRadius(solid), inner = SolidInnerRadius(solid);

  return solid->shape == RELCP_ELLIPSOID ? outer - inner * inner / outer : outer - inner;
}

int ProxyCount(const Solid *solid)
{
  return solid->shape == RELCP_SPHERE ? 1 : solid->proxies;
}

double ProxySphere(const Solid *solid, int index, double arm[3])
{
  const int    count = ProxyCount(solid);
  const double place = count > 1 ? 2.0 * index / (count - 1) - 1 : 0, reach = ProxyReach(solid);
  const double outer = SolidOuterRadius(solid), inner = SolidInnerRadius(solid);
  double       axes[3][3];

  QuatAxes(solid->q, axes);
  if (solid->shape == RELCP_TORUS) {
    const double angle = 2 * RELCP_PI * index / count;

    for (int k = 0; k < 3; k++) arm[k] = reach * (cos(angle) * axes[0][k] + sin(angle) * axes[1][k]);
    return inner;
  }
  Scale(place * reach, axes[solid->shape == RELCP_ELLIPSOID ? LongestAxis(solid) : 2], arm);
  return solid->shape == RELCP_ELLIPSOID ? inner * sqrt(1 - place * place * reach / outer) : inner;
}
