#include <relcp/private/solid.h>
#include <stddef.h>

const char *const shape_names[SHAPE_COUNT] = {"sphere", "spherocylinder", "ellipsoid", "torus"};
const char *const size_names[SHAPE_COUNT][3] = {
    {"radius", NULL, NULL}, {"radius", "length", NULL}, {"a", "b", "c"}, {"radius", "major_radius", NULL}};

int ShapeFindBadSize(ReLCPShape shape, const double size[3], const char **why)
{
  for (int k = 0; k < 3 && size_names[shape][k]; k++) {
    /* Inertia goes with the fifth power of a size, and has to stay a normal number. */
    *why = size[k] > 0 ? "is outside the supported range, 1e-40 to 1e40" : "is not positive";
    if (!(size[k] >= 1e-40 && size[k] <= 1e40)) return k;
  }
  *why = "is below the radius of the tube";
  if (shape == RELCP_TORUS && size[1] < size[0]) return 1;
  *why = "is below the diameter (the length runs from tip to tip)";
  return shape == RELCP_SPHEROCYLINDER && size[1] < 2 * size[0] ? 1 : -1;
}

void SolidPrepare(Solid *solid)
{
  if (solid->shape == RELCP_ELLIPSOID) {
    const double *s = solid->size, squares[3] = {s[0] * s[0], s[1] * s[1], s[2] * s[2]};

    QuatTensor(solid->q, squares, solid->form);
  } else {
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

  if (solid->shape == RELCP_ELLIPSOID) return 4 * RELCP_PI / 3 * s[0] * s[1] * s[2];
  if (solid->shape == RELCP_TORUS) return 2 * RELCP_PI * RELCP_PI * s[1] * s[0] * s[0];
  return RELCP_PI * s[0] * s[0] * (4 * s[0] / 3 + 2 * SolidHalfCylinder(solid));
}

void SolidInertia(const Solid *solid, double mass, double moments[3])
{
  const double *s = solid->size;

  if (solid->shape == RELCP_ELLIPSOID) {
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

double SolidSupport(const Solid *solid, const double n[3], double arm[3])
{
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

/* Only the direction of its axis matters to the surface of a spherocylinder or a torus. */
static bool HasRoundSurface(const Solid *solid)
{
  return solid->shape != RELCP_ELLIPSOID && !(solid->shape == RELCP_TORUS && solid->proxies);
}

/* How far the surface advances per radian. On an ellipsoid, the support point is never further than the longest less
   the shortest semi-axis from the line along its normal. */
static double Lever(const Solid *solid)
{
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
  if (solid->shape == RELCP_ELLIPSOID || solid->shape == RELCP_TORUS)
    return SolidOuterRadius(solid) * Dot(turn, turn) / 8;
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
