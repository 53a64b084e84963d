/* The walls of a scene through a step. */
#include <relcp/private/walls.h>

const char *const wall_shape_names[] = {"plane", "sphere", "cylinder", "cone", "funnel", NULL};

bool WallMake(const ReLCPWall *given, Wall *wall, char why[MESSAGE_SIZE / 2])
{
  const size_t size = MESSAGE_SIZE / 2;
  const bool   sloped = given->shape == RELCP_WALL_CONE || given->shape == RELCP_WALL_FUNNEL;
  const bool   round = given->shape != RELCP_WALL_PLANE && given->shape != RELCP_WALL_CONE;
  const bool   closed = given->shape != RELCP_WALL_PLANE && given->shape != RELCP_WALL_FUNNEL;
  Surface      surface = {.shape = given->shape, .outside = given->outside, .radius = given->radius};

  why[0] = '\0';
  if ((unsigned)given->shape > RELCP_WALL_FUNNEL)
    snprintf(why, size, "shape: %d is not a ReLCPWallShape", (int)given->shape);
  else if (!isfinite(Norm(given->point) + Norm(given->axis)))
    snprintf(why, size, "its point or its axis is not finite");
  else if (round ? !(given->radius > 0 && isfinite(given->radius)) : given->radius != 0)
    snprintf(why, size, "radius: it is %.7g, but a %s %s", given->radius, wall_shape_names[given->shape],
             round                             ? "needs a positive one"
             : given->shape == RELCP_WALL_CONE ? "has none; a funnel has an opening"
                                               : "has none");
  else if (sloped ? !(given->angle > 0 && given->angle <= 90) : given->angle != 0)
    snprintf(why, size, "angle: it is %.7g, but a %s %s", given->angle, wall_shape_names[given->shape],
             sloped ? "needs one above 0 and at most 90 degrees" : "has none; the axis gives its direction");
  else if (given->outside && !closed)
    snprintf(why, size, "outside: it is 1, but a %s has no inside", wall_shape_names[given->shape]);
  Copy(given->point, surface.point);
  Copy(given->axis, surface.axis);
  if (Normalize(surface.axis) == 0) surface.axis[2] = 1;
  surface.sine = sin(given->angle * RELCP_PI / 180);
  surface.cosine = sin((90 - given->angle) * RELCP_PI / 180);
  *wall = (Wall){
      .present = true, .material = (int)given->material, .surface = surface, .trial = surface, .angle = given->angle};
  return !why[0];
}

void WallDescribe(const Wall *wall, ReLCPWall *described)
{
  const Surface *surface = &wall->surface;

  *described = (ReLCPWall){.shape = surface->shape,
                           .outside = surface->outside ? PETSC_TRUE : PETSC_FALSE,
                           .radius = surface->radius,
                           .angle = wall->angle,
                           .material = wall->material};
  Copy(surface->point, described->point);
  Copy(surface->axis, described->axis);
}

Surface WallAt(const Wall *wall, double fraction)
{
  Surface surface = wall->surface;
  double  turn[3];

  if (!wall->course.moves) return surface;
  ShiftPoint(&wall->course.shift, fraction, surface.point, surface.point);
  Scale(fraction, wall->course.shift.motion + 3, turn);
  Rotate(turn, surface.axis, surface.axis);
  Normalize(surface.axis);
  return surface;
}

/* A turn about its own axis leaves the surface where it is. */
double WallTravel(const Wall *wall, const double x[3], double reach)
{
  const Shift *shift = &wall->course.shift;
  double       arm[3], orbit[3], tilt[3];

  if (!wall->course.moves) return 0;
  AddScaled(wall->surface.point, -1, shift->pivot, arm);
  Cross(shift->motion + 3, arm, orbit);
  Cross(shift->motion + 3, wall->surface.axis, tilt);
  AddScaled(x, -1, wall->surface.point, arm);
  const double carried = Norm(shift->motion) + Norm(orbit);

  return carried + (wall->surface.shape == RELCP_WALL_SPHERE ? 0 : Norm(tilt) * (Norm(arm) + reach + carried));
}

PetscErrorCode WallsPlan(MPI_Comm comm, List *walls, double time, double dt)
{
  PetscFunctionBegin;
  for (Wall *wall = walls->items; wall < (Wall *)walls->items + walls->count; wall++) {
    if (!wall->present) continue;
    PetscCall(CoursePlan(comm, &wall->course, time, dt));
    wall->trial = WallAt(wall, 1);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A wall has no periodic images, so it has to be the same all along a period. */
PetscErrorCode WallsCheckPeriods(MPI_Comm comm, const List *walls, const double period[3])
{
  PetscFunctionBegin;
  for (const Wall *wall = walls->items; wall < (const Wall *)walls->items + walls->count; wall++) {
    const Surface *surface = &wall->trial;

    for (int k = 0; k < 3 && wall->present; k++) {
      const double across = hypot(surface->axis[(k + 1) % 3], surface->axis[(k + 2) % 3]);
      const bool   uniform = surface->shape == RELCP_WALL_PLANE
                                 ? fabs(surface->axis[k]) <= 1e-12
                                 : surface->shape == RELCP_WALL_CYLINDER && across <= 1e-12;

      PetscCheck(period[k] == 0 || uniform, comm, PETSC_ERR_USER_INPUT,
                 "%s: this %s is not the same all along %c, which -relcp_boundary makes periodic; only a plane or a "
                 "cylinder along that axis is",
                 wall->place, wall_shape_names[surface->shape], "xyz"[k]);
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

void WallsAccept(List *walls, double share)
{
  for (Wall *wall = walls->items; wall < (Wall *)walls->items + walls->count; wall++) {
    wall->surface = wall->trial;
    wall->moved = wall->moved || wall->course.moves;
    for (int k = 0; k < MOTION; k++) wall->mean_load[k] += share * wall->load[k];
  }
}

void WallsClearLoads(List *walls)
{
  for (int w = 0; w < walls->count; w++) memset(((Wall *)walls->items)[w].mean_load, 0, sizeof(double[MOTION]));
}
