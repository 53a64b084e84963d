/* Gaps to walls by brute force, as a reference for the kernels. */
#include "wall_reference.h"

typedef struct {
  const Solid   *solid;
  const Surface *surface;
  double         axes[3][3], longitude;
} Scene;

typedef double (*Function)(const Scene *scene, double at);

double PointGap(const Surface *surface, const double x[3])
{
  const double side = surface->outside ? -1 : 1;
  double       d[3], across[3];

  AddScaled(x, -1, surface->point, d);
  Cross(d, surface->axis, across);
  if (surface->shape == RELCP_WALL_PLANE) return Dot(d, surface->axis);
  if (surface->shape == RELCP_WALL_SPHERE) return side * (surface->radius - Norm(d));
  if (surface->shape == RELCP_WALL_CYLINDER) return side * (surface->radius - Norm(across));
  const bool   funnel = surface->shape == RELCP_WALL_FUNNEL;
  const double u = Norm(across) - (funnel ? surface->radius : 0), v = Dot(d, surface->axis);
  const double angle = remainder(atan2(surface->sine, surface->cosine) - atan2(u, v), 2 * RELCP_PI);
  const double gap = sqrt(u * u + v * v) * sin(Clamp(angle, -RELCP_PI / 2, RELCP_PI / 2));

  return funnel ? fabs(gap) : side * gap;
}

static double GoldenSection(Function f, const Scene *scene, double low, double high)
{
  const double ratio = (sqrt(5) - 1) / 2;
  double       left = high - ratio * (high - low), right = low + ratio * (high - low);
  double       at_left = f(scene, left), at_right = f(scene, right);

  while (high - low > 1e-8) {
    if (at_left < at_right)
      high = right, right = left, at_right = at_left, left = high - ratio * (high - low), at_left = f(scene, left);
    else low = left, left = right, at_left = at_right, right = low + ratio * (high - low), at_right = f(scene, right);
  }
  return Min(at_left, at_right);
}

/* Over the whole circle, or from -1 to 1. */
static Minima Search(Function f, const Scene *scene, bool circle, int samples)
{
  const double low = circle ? 0 : -1, step = (circle ? 2 * RELCP_PI : 2) / samples;
  Minima       minima = {.least = INFINITY};
  double       before = circle ? f(scene, -step) : INFINITY, here = f(scene, low);

  for (int k = 0; k < samples + !circle; k++) {
    const double at = low + k * step, after = k < samples ? f(scene, at + step) : INFINITY;

    if (here <= before && here <= after && Max(before, after) > here + 1e-14) {
      const double value = Min(here, GoldenSection(f, scene, circle ? at - step : Max(at - step, -1),
                                                   circle ? at + step : Min(at + step, 1)));

      minima.least = Min(minima.least, value);
      if (minima.count < 8) minima.values[minima.count++] = value;
    }
    minima.least = Min(minima.least, here);
    before = here, here = after;
  }
  return minima;
}

static double GapAtBodyPoint(const Scene *scene, double x, double y, double z)
{
  double point[3];

  for (int k = 0; k < 3; k++)
    point[k] = scene->solid->x[k] + x * scene->axes[0][k] + y * scene->axes[1][k] + z * scene->axes[2][k];
  return PointGap(scene->surface, point);
}

static double SweptSphereGap(const Scene *scene, double at)
{
  const double *size = scene->solid->size;

  if (scene->solid->shape == RELCP_TORUS)
    return GapAtBodyPoint(scene, size[1] * cos(at), size[1] * sin(at), 0) - size[0];
  return GapAtBodyPoint(scene, 0, 0, at * SolidHalfCylinder(scene->solid)) - size[0];
}

static double SurfacePointGap(const Scene *scene, double latitude)
{
  const double *size = scene->solid->size, ring = cos(latitude * RELCP_PI / 2);

  return GapAtBodyPoint(scene, size[0] * ring * cos(scene->longitude), size[1] * sin(latitude * RELCP_PI / 2),
                        size[2] * ring * sin(scene->longitude));
}

static double MeridianGap(const Scene *scene, double longitude)
{
  Scene meridian = *scene;

  meridian.longitude = longitude;
  return Search(SurfacePointGap, &meridian, false, 40).least;
}

/* From a long rod along a straight line of the wall, by the kernel for pairs of bodies. */
static double GeneratorGap(const Scene *scene, double angle)
{
  const Surface *surface = scene->surface;
  const double   start = surface->shape == RELCP_WALL_FUNNEL ? surface->radius : 0;
  double         e1[3], e2[3], d[3];
  Solid          rod = {.shape = RELCP_SPHEROCYLINDER};
  ContactPoint   contact = {.normal = {1}};

  AddScaled(surface->point, -1, scene->solid->x, d);
  const double half = Norm(d) + start + SolidOuterRadius(scene->solid);

  Tangents(surface->axis, e1, e2);
  for (int k = 0; k < 3; k++) {
    const double outward = cos(angle) * e1[k] + sin(angle) * e2[k];

    rod.axis[k] = surface->sine * outward + surface->cosine * surface->axis[k];
    d[k] += start * outward + half * rod.axis[k];
  }
  rod.size[0] = 1, rod.size[1] = 2 * half + 2;
  Separation(scene->solid, &rod, d, INFINITY, &contact);
  return contact.gap + 1;
}

/* From a ball or a long rod, by the same kernel. */
static double ObstacleGap(const Solid *solid, const Surface *surface)
{
  Solid        obstacle = {.shape = surface->shape == RELCP_WALL_SPHERE ? RELCP_SPHERE : RELCP_SPHEROCYLINDER,
                           .size = {surface->radius, 1000}};
  ContactPoint contact = {.normal = {1}};
  double       d[3];

  Copy(surface->axis, obstacle.axis);
  AddScaled(surface->point, -1, solid->x, d);
  Separation(solid, &obstacle, d, INFINITY, &contact);
  return contact.gap;
}

Minima ReferenceMinima(const Solid *solid, const Surface *surface)
{
  const bool funnel = surface->shape == RELCP_WALL_FUNNEL;
  Scene      scene = {solid, surface, {{0}}, 0};

  QuatAxes(solid->q, scene.axes);
  if (solid->shape != RELCP_ELLIPSOID) return Search(SweptSphereGap, &scene, solid->shape == RELCP_TORUS, 1500);
  if (funnel) return Search(GeneratorGap, &scene, true, 400);
  Minima minima = Search(MeridianGap, &scene, true, 60);

  /* A tip or a thin obstacle reaches deeper into the body than the body into it. */
  if (surface->outside && surface->shape == RELCP_WALL_CONE)
    minima.least = Min(minima.least, Search(GeneratorGap, &scene, true, 100).least);
  else if (surface->outside) minima.least = Min(minima.least, ObstacleGap(solid, surface));
  minima.count = 0; /* the poles look like minima */
  return minima;
}
