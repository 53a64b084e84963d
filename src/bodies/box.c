/* The geometry of the box, and its deformation in a step. */
#include "bodies/box.h"

/* Limits on a number of periods, so that it fits an int. The first is lower because a body's image accumulates. */
static const double max_wrapped_periods = 1e8, max_image_periods = 1e9;

const char *const boundary_names[] = {"none", "wall", "periodic", NULL};

PetscErrorCode BoxCheckBoundary(MPI_Comm comm, const double bounds[6], const ReLCPBoundary boundary[3])
{
  PetscFunctionBegin;
  for (size_t k = 0; k < 3; k++)
    PetscCheck(boundary[k] == RELCP_BOUNDARY_NONE || bounds[2 * k] < bounds[2 * k + 1], comm, PETSC_ERR_USER_INPUT,
               "-relcp_boundary: '%s' needs -relcp_box x0,x1,y0,y1,z0,z1", boundary_names[boundary[k]]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BoxSet(MPI_Comm comm, Box *box, const double bounds[6], const ReLCPBoundary boundary[3])
{
  Box checked = *box;

  PetscFunctionBegin;
  for (size_t k = 0; k < 3; k++) {
    const double low = bounds[2 * k], high = bounds[2 * k + 1];

    PetscCheck((unsigned)boundary[k] <= RELCP_BOUNDARY_PERIODIC, comm, PETSC_ERR_ARG_OUTOFRANGE,
               "%d is not a ReLCPBoundary", (int)boundary[k]);
    PetscCheck(isfinite(high - low) && (boundary[k] == RELCP_BOUNDARY_NONE ? low <= high : low < high), comm,
               PETSC_ERR_USER_INPUT,
               "-relcp_box: %c runs from %.7g to %.7g, but the second bound must be above the first", "xyz"[k], low,
               high);
    checked.bounds[2 * k] = low;
    checked.bounds[2 * k + 1] = high;
    checked.boundary[k] = boundary[k];
    checked.period[k] = boundary[k] == RELCP_BOUNDARY_PERIODIC ? high - low : 0;
  }
  *box = checked;
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool BoxIsSet(const Box *box)
{
  return box->bounds[0] < box->bounds[1] || box->bounds[2] < box->bounds[3] || box->bounds[4] < box->bounds[5];
}

bool BoxIsPeriodic(const Box *box)
{
  return box->period[0] > 0 || box->period[1] > 0 || box->period[2] > 0;
}

/* An open axis of no extent counts as 1, so that a flat box gives its area. */
double BoxVolume(const Box *box)
{
  double volume = 1;

  for (int k = 0; k < 6; k += 2)
    if (box->bounds[k + 1] > box->bounds[k]) volume *= box->bounds[k + 1] - box->bounds[k];
  return volume;
}

/* 0 where it has no sides that could move. */
static double BoxShrinkRate(const Box *box, bool planar, int axis)
{
  return box->boundary[axis] == RELCP_BOUNDARY_NONE || (planar && axis == 2) ? 0 : box->shrink_rate[axis];
}

bool BoxShrinks(const Box *box, bool planar)
{
  return BoxShrinkRate(box, planar, 0) != 0 || BoxShrinkRate(box, planar, 1) != 0 || BoxShrinkRate(box, planar, 2) != 0;
}

bool BoxResizes(const Box *box, bool planar)
{
  return BoxShrinks(box, planar) || Norm(box->pressure) > 0;
}

double BoxSection(const Box *box, bool planar, int axis)
{
  return BoxLength(box, (axis + 1) % (planar ? 2 : 3)) * (planar ? 1 : BoxLength(box, (axis + 2) % 3));
}

double BoxWrappedShift(const Box *box)
{
  return box->period[0] > 0 ? box->shift - box->period[0] * floor(box->shift / box->period[0]) : 0;
}

double BoxNearestShift(const Box *box)
{
  return box->period[0] > 0 ? remainder(box->shift, box->period[0]) : 0;
}

/* Both take y before x, since its images are shifted along x. */
void BoxWrap(const Box *box, double x[3], PetscInt image[3], double velocity[3])
{
  for (int k = 2; k >= 0; k--) {
    const double low = box->bounds[2 * k], high = box->bounds[2 * k + 1];

    if (box->period[k] == 0 || (x[k] >= low && x[k] < high) || !isfinite(x[k])) continue;
    const double periods = floor((x[k] - low) / box->period[k]);

    /* The clamp only absorbs rounding. */
    x[k] = Clamp(x[k] - periods * box->period[k], low, nextafter(high, low));
    image[k] += (PetscInt)Clamp(periods, -max_wrapped_periods, max_wrapped_periods);
    velocity[k] -= periods * box->period[k] * BoxStrainRate(box, k);
    if (k != 1) continue;
    x[0] -= periods * box->shift;
    velocity[0] -= periods * (box->period[1] * box->shear_rate + box->shift * BoxStrainRate(box, 0));
  }
}

void BoxMinimumImage(const Box *box, double d[3], int image[3])
{
  for (int k = 2; k >= 0; k--) {
    const double periods = box->period[k] > 0 ? -rint(d[k] / box->period[k]) : 0;

    image[k] = (int)Clamp(periods, -max_image_periods, max_image_periods);
    d[k] += periods * box->period[k];
    if (k == 1) d[0] += periods * box->shift;
  }
}

static void SetDeformationSize(Deformation *deformation)
{
  const double *stretch = deformation->stretch;

  deformation->size = Max(fabs(stretch[0]), Max(fabs(stretch[1]), fabs(stretch[2]))) + fabs(deformation->shear);
}

void BoxPlan(Box *box, bool planar, double dt, WallList *walls)
{
  for (int k = 0; k < 3; k++) {
    const double rate = BoxShrinkRate(box, planar, k);

    box->fluid.stretch[k] = rate == 0 ? 0 : expm1(-rate * dt);
    box->frame.stretch[k] = box->period[k] > 0 ? box->fluid.stretch[k] : 0;
    for (int w = 2 * k; w < 2 * k + 2 && rate != 0; w++) {
      Wall *wall = walls->items + w;

      if (!wall->present) continue;
      wall->prescribed.moves = true;
      wall->prescribed.step.motion[k] += box->fluid.stretch[k] * (box->bounds[w] - box->bounds[w ^ 1]) / 2;
      wall->trial = WallAt(wall, 1);
    }
  }
  box->fluid.shear = box->shear_rate * dt * (1 + box->fluid.stretch[0]);
  box->frame.shear = box->period[1] > 0 ? box->fluid.shear : 0;
  SetDeformationSize(&box->fluid);
  SetDeformationSize(&box->frame);
  for (int k = 0; k < 3; k++) {
    box->expansion[k] = 0;
    if (box->pressure[k] > 0) BoxExpand(box, k, dt * box->expansion_rate[k] * BoxLength(box, k), walls);
    else box->expansion_rate[k] = 0;
  }
}

void BoxExpand(Box *box, int axis, double length, WallList *walls)
{
  box->expansion[axis] += length;
  if (box->period[axis] > 0) box->frame.stretch[axis] = box->expansion[axis] / box->period[axis];
  SetDeformationSize(&box->frame);
  for (int w = 2 * axis; w < 2 * axis + 2 && walls->items[w].present; w++) {
    walls->items[w].prescribed.step.motion[axis] += (w % 2 ? length : -length) / 2;
    walls->items[w].trial = WallAt(&walls->items[w], 1);
  }
}

void BoxAccept(Box *box)
{
  box->shift += box->frame.stretch[0] * box->shift + box->frame.shear * box->period[1];
  for (size_t k = 0; k < 3; k++) {
    const double change = box->fluid.stretch[k] * BoxLength(box, (int)k) / 2 + box->expansion[k] / 2;

    box->expansion[k] = 0;
    box->bounds[2 * k] -= change, box->bounds[2 * k + 1] += change;
    if (box->period[k] > 0) box->period[k] = BoxLength(box, (int)k);
  }
  box->frame = box->fluid = (Deformation){0};
}

Deformation BoxDeformedSince(const Box *box, const Box *earlier)
{
  Deformation since = {0};

  for (int k = 0; k < 3; k++)
    if (earlier->period[k] > 0) since.stretch[k] = box->period[k] / earlier->period[k] - 1;
  if (earlier->period[1] > 0) since.shear = (box->shift - earlier->shift * (1 + since.stretch[0])) / earlier->period[1];
  SetDeformationSize(&since);
  return since;
}

PetscErrorCode BoxPlaceWalls(const Box *box, WallList *walls)
{
  PetscFunctionBegin;
  for (int w = walls->count; w < BOX_SIDES; w++) ListPush(walls, &(Wall){0});
  PetscCall(ListCheck(&walls->untyped));
  for (int w = 0; w < BOX_SIDES; w++) {
    Wall   *wall = walls->items + w;
    Surface side = {.shape = RELCP_WALL_PLANE};

    for (size_t k = 0; k < 3; k++) side.point[k] = (box->bounds[2 * k] + box->bounds[2 * k + 1]) / 2;
    side.point[w / 2] = box->bounds[w];
    side.axis[w / 2] = w % 2 ? -1 : 1;
    wall->surface = wall->trial = side;
    wall->present = box->boundary[w / 2] == RELCP_BOUNDARY_WALL;
    snprintf(wall->place, sizeof(wall->place), "Wall %d", w);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
