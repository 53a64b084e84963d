/* What holds for a solid of any shape: its motion, the bounds on that motion, and the calls into its ShapeOps. */
#include "geometry/shapes/hull.h"

/* A rotation by up to half a turn has the angle 4 asin(c / 2), where c is the distance between the quaternions. That is
   at most pi / sqrt(2) times c, which this rounds up. */
static const double angle_per_chord = 2.23;

/* Solids are also made of bodies that have yet to be checked. One of an unknown shape acts as an invalid hull. */
static const ShapeOps *OpsOfUnchecked(const Solid *solid)
{
  const ShapeKind *kind = ShapeKindOf(solid->shape);

  return kind ? kind->ops : &hull_ops;
}

Solid SolidMake(ReLCPShape shape, const double size[3], const double parameters[2])
{
  Solid solid = {.shape = shape, .size = {size[0], size[1], size[2]}, .q = {1}};

  SolidPrepare(&solid);
  if (!SolidIsHull(&solid)) return solid;
  solid.hull.parameters[0] = parameters[0], solid.hull.parameters[1] = parameters[1];
  solid.hull.rounding = OpsOfUnchecked(&solid)->rounding ? OpsOfUnchecked(&solid)->rounding(&solid) : 0;
  OpsOfUnchecked(&solid)->radii(&solid, &solid.hull.inner, &solid.hull.outer);
  return solid;
}

void SolidPrepare(Solid *solid)
{
  const ShapeOps *ops = OpsOfUnchecked(solid);

  if (ops->prepare) ops->prepare(solid);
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
  return OpsOfUnchecked(solid)->volume(solid);
}

void SolidInertia(const Solid *solid, double mass, double moments[3])
{
  OpsOfUnchecked(solid)->inertia(solid, mass, moments);
}

void SolidEquivalentEllipsoid(const Solid *solid, double semi_axes[3])
{
  OpsOfUnchecked(solid)->equivalent_ellipsoid(solid, semi_axes);
}

double SolidProjectedArea(const Solid *solid)
{
  return ShapeOpsOf(solid->shape)->projected_area(solid);
}

double SolidExtent(const Solid *solid, int axis, double side)
{
  double n[3] = {0}, arm[3];

  n[axis] = side;
  return SolidSupport(solid, n, arm);
}

int SolidFeature(const Solid *solid, const double arm[3])
{
  return ShapeOpsOf(solid->shape)->feature(solid, arm);
}

int ProxyCount(const Solid *solid)
{
  return ShapeOpsOf(solid->shape)->symmetry == SYMMETRY_SPHERICAL ? 1 : solid->proxies;
}

double ProxySphere(const Solid *solid, int index, double arm[3])
{
  return ShapeOpsOf(solid->shape)->proxy_sphere(solid, index, arm);
}

/* Solid.hull has taken the place of Solid.axis. */
static const double *AxisOf(const Solid *solid, double axes[3][3])
{
  if (!SolidIsHull(solid)) return solid->axis;
  QuatAxes(solid->q, axes);
  return axes[2];
}

/* Of the surface that collides. */
static Symmetry SymmetryOf(const ShapeOps *ops, const Solid *solid)
{
  return solid->proxies ? ops->proxy_symmetry : ops->symmetry;
}

double SolidRotationBound(const Solid *solid, const double turn[3])
{
  const ShapeOps *ops = ShapeOpsOf(solid->shape);
  double          across[3], axes[3][3];

  if (ops->symmetry == SYMMETRY_SPHERICAL) return 0;
  if (SymmetryOf(ops, solid) == SYMMETRY_NONE) return ops->lever_arm(solid) * Norm(turn);
  Cross(turn, AxisOf(solid, axes), across);
  return Norm(across) * (ops->lever_arm(solid) + solid->stretch / 2) + solid->stretch / 2;
}

/* A point that moves for unit time strays from its chord by at most its acceleration / 8. For a rod only the cap
   centres count. */
double SolidChordDeviation(const Solid *solid, const double turn[3])
{
  if (ShapeOpsOf(solid->shape)->family != FAMILY_ROD) return SolidOuterRadius(solid) * Dot(turn, turn) / 8;
  return (SolidRotationBound(solid, turn) + solid->stretch / 2) * Norm(turn) / 8;
}

double SolidTurnedSince(const Solid *solid, const double q[4])
{
  const ShapeOps *ops = ShapeOpsOf(solid->shape);

  if (ops->symmetry == SYMMETRY_SPHERICAL) return 0;
  if (SymmetryOf(ops, solid) == SYMMETRY_AXIAL) {
    double then[3][3], now[3][3], change[3];

    QuatAxes(q, then);
    AddScaled(AxisOf(solid, now), -1, then[2], change);
    return Norm(change) * ops->lever_arm(solid);
  }
  const double sign = copysign(1, q[0] * solid->q[0] + Dot(q + 1, solid->q + 1));
  double       chord = 0;

  for (int k = 0; k < 4; k++) chord += (solid->q[k] - sign * q[k]) * (solid->q[k] - sign * q[k]);
  /* No rotation moves a point by more than twice its lever arm. */
  return Min(2, angle_per_chord * sqrt(chord)) * ops->lever_arm(solid);
}
