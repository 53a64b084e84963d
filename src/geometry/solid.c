#include <relcp/private/solid.h>

/* A hull that is not sound has no measures. It goes no further than the checks of a body. */
static Hull HullOf(const Solid *solid)
{
  char why[WHY_SIZE];
  Hull hull;

  return ShapeKindOf(solid->shape) && HullFind(solid->shape, solid->hull.parameters, &hull, why) ? hull : (Hull){0};
}

Solid SolidMake(ReLCPShape shape, const double size[3], const double parameters[2])
{
  Solid solid = {.shape = shape, .size = {size[0], size[1], size[2]}, .q = {1}};

  SolidPrepare(&solid);
  if (!SolidIsHull(&solid)) return solid;
  solid.hull.parameters[0] = parameters[0], solid.hull.parameters[1] = parameters[1];
  const Hull   hull = HullOf(&solid);
  const double corner[3] = {size[0] * hull.extent[0], size[1] * hull.extent[1], size[2] * hull.extent[2]};

  solid.hull.inner = hull.inner * Min(size[0], Min(size[1], size[2]));
  solid.hull.outer = Min(hull.outer * Max(size[0], Max(size[1], size[2])), Norm(corner));
  return solid;
}

void SolidPrepare(Solid *solid)
{
  if (solid->shape == RELCP_ELLIPSOID) {
    const double *s = solid->size, squares[3] = {s[0] * s[0], s[1] * s[1], s[2] * s[2]};

    QuatTensor(solid->q, squares, solid->form);
  } else if (!SolidIsHull(solid)) {
    double axes[3][3];

    QuatAxes(solid->q, axes);
    Copy(axes[2], solid->axis);
  }
}

void SolidMove(const Solid *from, const double motion[MOTION], double fraction, Solid *to)
{
  double turn[3];

  *to = *from;
  AddScaled(to->x, fraction, motion, to->x);
  to->size[1] += fraction * to->stretch;
  Scale(fraction, motion + 3, turn);
  if (Dot(turn, turn) == 0) return;
  QuatTurn(to->q, turn, to->q);
  SolidPrepare(to);
}

double SolidVolume(const Solid *solid)
{
  const double *s = solid->size;

  if (SolidIsHull(solid)) return HullOf(solid).volume * s[0] * s[1] * s[2];
  if (solid->shape == RELCP_ELLIPSOID) return 4 * RELCP_PI / 3 * s[0] * s[1] * s[2];
  if (solid->shape == RELCP_TORUS) return 2 * RELCP_PI * RELCP_PI * s[1] * s[0] * s[0];
  return RELCP_PI * s[0] * s[0] * (4 * s[0] / 3 + 2 * SolidHalfCylinder(solid));
}

/* A rod's has its length and its volume, a torus's its outline, and a hull's its moments of inertia. */
void SolidLikeness(const Solid *solid, double semi_axes[3])
{
  const double *s = solid->size, outer = SolidOuterRadius(solid);

  Copy(s, semi_axes);
  if (SolidIsHull(solid)) {
    const Hull hull = HullOf(solid);

    for (int k = 0; k < 3; k++) semi_axes[k] *= sqrt(5 * hull.squares[k]);
  } else if (solid->shape == RELCP_TORUS) Copy((double[3]){outer, outer, s[0]}, semi_axes);
  else if (solid->shape != RELCP_ELLIPSOID)
    semi_axes[0] = semi_axes[1] = s[0] * sqrt(1 + SolidHalfCylinder(solid) / (2 * outer)), semi_axes[2] = outer;
}

void SolidInertia(const Solid *solid, double mass, double moments[3])
{
  double s[3];

  Copy(solid->size, s);
  if (SolidIsHull(solid)) SolidLikeness(solid, s);
  if (solid->shape == RELCP_ELLIPSOID || SolidIsHull(solid)) {
    for (int k = 0; k < 3; k++)
      moments[k] = mass / 5 * (s[(k + 1) % 3] * s[(k + 1) % 3] + s[(k + 2) % 3] * s[(k + 2) % 3]);
    return;
  }
  if (solid->shape == RELCP_TORUS) {
    moments[0] = moments[1] = mass * (s[1] * s[1] / 2 + 5 * s[0] * s[0] / 8);
    moments[2] = mass * (s[1] * s[1] + 3 * s[0] * s[0] / 4);
    return;
  }
  const double r = s[0], h = SolidHalfCylinder(solid);
  const double cylinder = mass * 2 * h / (2 * h + 4 * r / 3), caps = mass - cylinder;

  moments[2] = (cylinder / 2 + 0.4 * caps) * r * r;
  moments[0] = moments[1] = cylinder * (r * r / 4 + h * h / 3) + caps * (0.4 * r * r + h * h + 0.75 * h * r);
}

static double HullSupport(const Solid *solid, const double n[3], double arm[3])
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

double SolidSupport(const Solid *solid, const double n[3], double arm[3])
{
  if (SolidIsHull(solid)) return HullSupport(solid, n, arm);
  if (solid->shape == RELCP_ELLIPSOID) {
    SymApply(solid->form, n, arm);
    const double height = sqrt(Dot(n, arm));

    Scale(1 / height, arm, arm);
    return height;
  }
  const double along = Dot(n, solid->axis), half = SolidHalfCylinder(solid);

  if (solid->shape == RELCP_TORUS) {
    double outward[3], other[3];

    AddScaled(n, -along, solid->axis, outward);
    const double across = Normalize(outward);

    if (across < 1e-8) Tangents(solid->axis, outward, other);
    for (int k = 0; k < 3; k++) arm[k] = solid->size[1] * outward[k] + solid->size[0] * n[k];
    return solid->size[0] + solid->size[1] * across;
  }
  Scale(solid->size[0], n, arm);
  if (along != 0) AddScaled(arm, copysign(half, along), solid->axis, arm);
  return solid->size[0] + half * fabs(along);
}

/* Of the polygon of so many support points. */
static double ShadowOfPolygon(const Solid *solid, int corners)
{
  double area = 0, last[3] = {0}, point[3];

  for (int k = 0; k <= corners; k++, Copy(point, last)) {
    const double angle = 2 * RELCP_PI * (k % corners) / corners;

    SolidSupport(solid, (double[3]){cos(angle), sin(angle), 0}, point);
    area += (last[0] * point[1] - last[1] * point[0]) / 2;
  }
  return area;
}

double SolidShadow(const Solid *solid)
{
  const double *s = solid->size, *form = solid->form;

  if (SolidIsHull(solid)) return (4 * ShadowOfPolygon(solid, 256) - ShadowOfPolygon(solid, 128)) / 3;
  if (solid->shape == RELCP_ELLIPSOID) return RELCP_PI * sqrt(form[0] * form[1] - form[3] * form[3]);
  if (solid->shape == RELCP_TORUS) return 4 * RELCP_PI * s[0] * s[1];
  return s[0] * (RELCP_PI * s[0] + 4 * SolidHalfCylinder(solid) * hypot(solid->axis[0], solid->axis[1]));
}

/* Only the direction of its axis matters to the surface of a spherocylinder or a torus. */
static bool HasRoundSurface(const Solid *solid)
{
  return solid->shape <= RELCP_SPHEROCYLINDER || (solid->shape == RELCP_TORUS && !solid->proxies);
}

/* How far the surface advances per radian. On an ellipsoid, the support point is never further than the longest less
   the shortest semi-axis from the line along its normal. */
static double Lever(const Solid *solid)
{
  if (SolidIsHull(solid)) return solid->hull.outer;
  return solid->proxies ? ProxyReach(solid) : SolidOuterRadius(solid) - SolidInnerRadius(solid);
}

double SolidSwing(const Solid *solid, const double turn[3])
{
  double across[3];

  if (solid->shape == RELCP_SPHERE) return 0;
  if (!HasRoundSurface(solid)) return Lever(solid) * Norm(turn);
  Cross(turn, solid->axis, across);
  return (Lever(solid) + solid->stretch / 2) * Norm(across) + solid->stretch / 2;
}

/* A point on a curve strays from its chord by at most its acceleration / 8. */
double SolidBulge(const Solid *solid, const double turn[3])
{
  if (solid->shape > RELCP_SPHEROCYLINDER) return SolidOuterRadius(solid) * Dot(turn, turn) / 8;
  return (SolidSwing(solid, turn) + solid->stretch / 2) * Norm(turn) / 8;
}

double SolidTurnedSince(const Solid *solid, const double q[4])
{
  if (solid->shape == RELCP_SPHERE) return 0;
  if (HasRoundSurface(solid)) {
    double axes[3][3], change[3];

    QuatAxes(q, axes);
    AddScaled(solid->axis, -1, axes[2], change);
    return Lever(solid) * Norm(change);
  }
  const double sign = copysign(1, q[0] * solid->q[0] + Dot(q + 1, solid->q + 1));
  double       chord = 0;

  for (int k = 0; k < 4; k++) chord += (solid->q[k] - sign * q[k]) * (solid->q[k] - sign * q[k]);
  /* The angle is 4 asin(chord / 2), which is below 2.23 chord up to a half turn. */
  return Lever(solid) * Min(2, 2.23 * sqrt(chord));
}

double SolidExtent(const Solid *solid, int axis, double side)
{
  double n[3] = {0}, arm[3];

  n[axis] = side;
  return SolidSupport(solid, n, arm);
}
