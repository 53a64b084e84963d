/* What the shapes with flat faces share: from their cores in the body frame to their surfaces in the world's. */
#include "geometry/shapes/flat_feature.h"

double FlatSupport(const Solid *solid, const double n[3], double arm[3])
{
  double axes[3][3], direction[3], point[3];

  QuatAxes(solid->q, axes);
  IntoFrame(axes, n, direction);
  ShapeOpsOf(solid->shape)->core_support(solid, direction, point);
  OutOfFrame(axes, point, arm);
  AddScaled(arm, solid->hull.rounding, n, arm);
  return Dot(n, arm);
}

void SolidFlatFeature(const Solid *solid, const double n[3], FlatFeature *feature)
{
  double axes[3][3], direction[3];

  if (!SolidIsFlat(solid)) {
    const double half = SolidHalfCylinder(solid);

    feature->count = half > 0 ? 2 : 0, feature->rounding = solid->size[0];
    for (int k = 0; k < feature->count; k++) Scale(k ? half : -half, solid->axis, feature->points[k]);
    return;
  }
  QuatAxes(solid->q, axes);
  IntoFrame(axes, n, direction);
  ShapeOpsOf(solid->shape)->core_feature(solid, direction, feature);
  feature->rounding = solid->hull.rounding;
  for (int k = 0; k < feature->count; k++) OutOfFrame(axes, feature->points[k], feature->points[k]);
  if (feature->count > 2) OutOfFrame(axes, feature->normal, feature->normal);
}
