/* The compound: the union of convex parts. Its inner radius is the least of theirs. */
#include "geometry/shapes/named.h"
#include "geometry/shapes/shared_ops.h"
#include <stdlib.h>

/* The projected area is summed along so many lines, with each part's outline as a polygon of so many sides. */
enum { AREA_LINES = 200, OUTLINE_SIDES = 64 };

int CompoundPartCount(const Solid *compound)
{
  return NamedShapeOf(compound->shape)->part_count;
}

void CompoundPart(const Solid *compound, int index, Solid *part, double offset[3])
{
  const double scale = NamedScale(compound);
  double       axes[3][3];

  *part = NamedShapeOf(compound->shape)->parts[index];
  QuatAxes(compound->q, axes);
  OutOfFrame(axes, part->x, offset);
  Scale(scale, offset, offset);
  AddScaled(compound->x, 1, offset, part->x);
  QuatMultiply(compound->q, 1, part->q, part->q);
  Scale(scale, part->size, part->size);
  if (SolidIsHull(part)) part->hull.inner *= scale, part->hull.outer *= scale, part->hull.rounding *= scale;
  SolidPrepare(part);
}

static double Support(const Solid *compound, const double n[3], double arm[3])
{
  double most = -INFINITY, offset[3], own[3];
  Solid  part;

  for (int k = 0; k < CompoundPartCount(compound); k++) {
    CompoundPart(compound, k, &part, offset);
    const double height = SolidSupport(&part, n, own) + Dot(n, offset);

    if (height > most) most = height, AddScaled(offset, 1, own, arm);
  }
  return most;
}

static int CompareStarts(const void *left, const void *right)
{
  const double a = *(const double *)left, b = *(const double *)right;

  return (a > b) - (a < b);
}

static double LengthOfUnion(int count, double spans[][2])
{
  double length = 0, end = -INFINITY;

  qsort(spans, (size_t)count, sizeof(*spans), CompareStarts);
  for (int k = 0; k < count; k++)
    if (spans[k][1] > Max(spans[k][0], end)) length += spans[k][1] - Max(spans[k][0], end), end = spans[k][1];
  return length;
}

static double ProjectedArea(const Solid *compound)
{
  const int    count = CompoundPartCount(compound);
  const double low = -SolidExtent(compound, 0, -1), spacing = (SolidExtent(compound, 0, 1) - low) / AREA_LINES;
  double       normals[OUTLINE_SIDES][3], heights[MAX_PARTS][OUTLINE_SIDES], spans[MAX_PARTS][2], offset[3], area = 0;
  Solid        part;

  for (int s = 0; s < OUTLINE_SIDES; s++)
    Copy((double[3]){cos(2 * RELCP_PI * s / OUTLINE_SIDES), sin(2 * RELCP_PI * s / OUTLINE_SIDES)}, normals[s]);
  for (int k = 0; k < count; k++) {
    CompoundPart(compound, k, &part, offset);
    for (int s = 0; s < OUTLINE_SIDES; s++)
      heights[k][s] = SolidSupport(&part, normals[s], (double[3]){0}) + Dot(normals[s], offset);
  }
  for (int line = 0; line < AREA_LINES; line++) {
    for (int k = 0; k < count; k++) {
      spans[k][0] = -INFINITY, spans[k][1] = INFINITY;
      for (int s = 0; s < OUTLINE_SIDES; s++) {
        /* Where the sine is 0, the quotient is an infinity of the right sign. */
        const double y = (heights[k][s] - normals[s][0] * (low + (line + 0.5) * spacing)) / normals[s][1];

        if (normals[s][1] >= 0) spans[k][1] = Min(y, spans[k][1]);
        else spans[k][0] = Max(y, spans[k][0]);
      }
    }
    area += spacing * LengthOfUnion(count, spans);
  }
  return area;
}

const ShapeOps compound_ops = {
    .family = FAMILY_COMPOUND,
    .flat = true,
    .check_parameters = NamedCheckParameters,
    .radii = NamedRadii,
    .volume = NamedVolume,
    .inertia = NamedInertia,
    .projected_area = ProjectedArea,
    .equivalent_ellipsoid = EllipsoidOfInertia,
    .support = Support,
    .feature = LongestAxisFeature,
    .lever_arm = SolidOuterRadius,
};
