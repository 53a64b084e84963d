/* Finds the drifts: the mean translation of all free bodies, or of those in one cell of a coarse grid. A mean counts
   only where it is most of the motion. Drifts decide what a step costs, and never which overlaps it finds. */
#include "bodies/drift.h"

/* The fewest bodies whose mean counts, since fewer may agree by chance; and the mean number in a cell. Each step sums
   all cells over the ranks, which limits their number. */
enum { MIN_BODIES = 8, BODIES_PER_CELL = 32, MAX_CELLS = 2048 };

/* A mean must leave at most this share of the squared translations. A heap or a colony, whose contacts undo or make all
   of its motion, leaves half or more. */
static const double max_share_left = 0.4;

/* In inner radii: the shortest drift of all bodies, which is the least contact margin; and the shortest by which a cell
   differs from that, since cells that differ make the search for neighbours dearer. */
static const double min_common_drift = 0.01, min_local_drift = 0.1;

/* Sums over free bodies. `squares` has both guesses. */
typedef struct {
  double count, radius, free[3], likely[3], squares;
} Moments;

enum { MOMENTS = sizeof(Moments) / sizeof(double) };

typedef struct {
  double low[3], width;
  int    cells[3];
} CoarseGrid;

static void AddBody(Moments *sums, const DriftQuery *query)
{
  sums->count++;
  sums->radius += query->radius;
  AddScaled(sums->free, 1, query->free, sums->free);
  AddScaled(sums->likely, 1, query->likely, sums->likely);
  sums->squares += Dot(query->free, query->free) + Dot(query->likely, query->likely);
}

static double SquaresAbout(const Moments *sums, const double drift[3])
{
  return sums->squares - 2 * (Dot(sums->free, drift) + Dot(sums->likely, drift)) + 2 * sums->count * Dot(drift, drift);
}

/* Replaces the drift by the bodies' mean if that is much better. */
static void Improve(const Moments *sums, double shortest, double drift[3])
{
  double mean[3], change[3];

  if (sums->count < MIN_BODIES) return;
  Scale(1 / sums->count, sums->likely, mean);
  AddScaled(mean, -1, drift, change);
  if (Norm(change) > shortest * sums->radius / sums->count &&
      SquaresAbout(sums, mean) < max_share_left * SquaresAbout(sums, drift))
    Copy(mean, drift);
}

/* Cubic cells over the given extents, of which some may be thinner than a cell. */
static void ChooseCells(const double extent[3], double wanted, CoarseGrid *grid)
{
  const double longest = Max(extent[0], Max(extent[1], extent[2]));
  const double shortest = Min(extent[0], Min(extent[1], extent[2]));
  const double middle = Max(0, extent[0] + extent[1] + extent[2] - longest - shortest);

  grid->width = Max(Max(longest / wanted, DBL_MIN),
                    Max(sqrt(longest * middle / wanted), cbrt(longest * middle * shortest / wanted)));
  for (int k = 0; k < 3; k++) grid->cells[k] = 1 + (int)(extent[k] / grid->width);
}

static int CellOf(const CoarseGrid *grid, const double x[3])
{
  int cell = 0;

  for (int k = 0; k < 3; k++)
    cell = cell * grid->cells[k] + (int)Clamp((x[k] - grid->low[k]) / grid->width, 0, grid->cells[k] - 1);
  return cell;
}

static PetscErrorCode PlanGrid(const Bodies *bodies, const DriftQuery queries[], double count, CoarseGrid *grid)
{
  double most[6] = {-DBL_MAX, -DBL_MAX, -DBL_MAX, -DBL_MAX, -DBL_MAX, -DBL_MAX}, extent[3];

  PetscFunctionBegin;
  for (int i = 0; i < bodies->owned; i++)
    for (int k = 0; k < 3 && queries[i].radius > 0; k++)
      most[k] = Max(most[k], bodies->fields.x[i][k]), most[3 + k] = Max(most[3 + k], -bodies->fields.x[i][k]);
  PetscCall(Reduce(bodies->comm, MPI_MAX, 6, most));
  for (int k = 0; k < 3; k++) grid->low[k] = -most[3 + k], extent[k] = most[k] + most[3 + k];
  ChooseCells(extent, Clamp(count / BODIES_PER_CELL, 1, MAX_CELLS), grid);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FindLocalDrifts(Bodies *bodies, DriftQuery queries[], double count)
{
  CoarseGrid grid = {0};
  Moments   *sums;
  double(*drifts)[3];
  int *cell_of;

  PetscFunctionBegin;
  PetscCall(PlanGrid(bodies, queries, count, &grid));
  const int cells = grid.cells[0] * grid.cells[1] * grid.cells[2];

  PetscCall(PetscCalloc3(cells, &sums, cells, &drifts, bodies->owned + 1, &cell_of));
  for (int i = 0; i < bodies->owned; i++)
    if (queries[i].radius > 0) AddBody(&sums[cell_of[i] = CellOf(&grid, bodies->fields.x[i])], &queries[i]);
  PetscCall(Reduce(bodies->comm, MPI_SUM, cells * MOMENTS, (double *)sums));
  for (int c = 0; c < cells; c++) {
    Copy(bodies->common.drift, drifts[c]);
    Improve(&sums[c], min_local_drift, drifts[c]);
  }
  for (int i = 0; i < bodies->owned; i++)
    if (queries[i].radius > 0) Copy(drifts[cell_of[i]], queries[i].drift);
  PetscCall(PetscFree3(sums, drifts, cell_of));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BodiesFindDrifts(Bodies *bodies, DriftQuery queries[], double dt, bool later_rows)
{
  struct {
    Moments sums;
    double  obstacles;
  } all = {0};
  double *common = bodies->common.drift;

  PetscFunctionBegin;
  for (int i = 0; i < bodies->owned; i++) {
    if (queries[i].radius == 0) all.obstacles++;
    else AddBody(&all.sums, &queries[i]);
  }
  ListForEach(wall, &bodies->walls) all.obstacles += wall->present;
  PetscCall(Reduce(bodies->comm, MPI_SUM, MOMENTS + 1, (double *)&all));
  bodies->common = (CommonMotion){.dt = dt};
  if (later_rows || all.obstacles == 0) Improve(&all.sums, min_common_drift, common);
  /* A fixed body's motion is known. */
  for (int i = 0; i < bodies->owned; i++)
    Copy(queries[i].radius == 0 && Dot(common, common) > 0 ? queries[i].free : common, queries[i].drift);
  /* What is left may be too little for even one cell's worth of the shortest drift. */
  const double least = min_local_drift * all.sums.radius / Max(all.sums.count, 1);

  if (later_rows && all.sums.count > BODIES_PER_CELL && SquaresAbout(&all.sums, common) > MIN_BODIES * least * least)
    PetscCall(FindLocalDrifts(bodies, queries, all.sums.count));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void BodiesClearDrifts(Bodies *bodies)
{
  bodies->common = (CommonMotion){0};
  for (int i = 0; i < bodies->total; i++) memset(bodies->body[i].drift, 0, sizeof(bodies->body[i].drift));
}
