#include <relcp/private/bodies.h>

PetscErrorCode BoxSet(MPI_Comm comm, Box *box, const double bounds[6], const ReLCPBoundary boundary[3])
{
  Box checked;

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

void BoxWrap(const Box *box, double x[3], PetscInt image[3])
{
  for (size_t k = 0; k < 3; k++) {
    const double low = box->bounds[2 * k], high = box->bounds[2 * k + 1];

    if (box->period[k] == 0 || (x[k] >= low && x[k] < high) || !isfinite(x[k])) continue;
    const double periods = floor((x[k] - low) / box->period[k]);

    /* The clamp only absorbs rounding. */
    x[k] = Clamp(x[k] - periods * box->period[k], low, nextafter(high, low));
    image[k] += (PetscInt)Clamp(periods, -1e8, 1e8);
  }
}

PetscErrorCode BoxPlaceWalls(const Box *box, List *walls)
{
  PetscFunctionBegin;
  for (int w = walls->count; w < BOX_SIDES; w++) ListAppend(walls, &(Wall){0}, sizeof(Wall));
  PetscCall(ListCheck(walls));
  for (int w = 0; w < BOX_SIDES; w++) {
    Wall   *wall = (Wall *)walls->items + w;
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
