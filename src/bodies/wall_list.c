/* Makes the walls of a scene, and moves them through a step. */
#include "bodies/wall_list.h"
#include "geometry/walls/mesh.h"

bool WallMake(const ReLCPWall *given, Wall *wall, char why[MESSAGE_SIZE / 2])
{
  Surface surface = {.shape = given->shape, .outside = given->outside, .radius = given->radius};

  why[0] = '\0';
  Copy(given->point, surface.point);
  Copy(given->axis, surface.axis);
  const bool valid = SurfaceCheck(&surface, given->angle, why, MESSAGE_SIZE / 2);

  if (Normalize(surface.axis) == 0) surface.axis[2] = 1;
  QuatAlong(surface.axis, surface.q);
  surface.patch = WHOLE_MESH;
  surface.sine = sin(given->angle * RELCP_PI / 180);
  surface.cosine = sin((90 - given->angle) * RELCP_PI / 180); /* unlike cos(), exactly 0 at 90 degrees */
  *wall = (Wall){
      .present = true, .material = (int)given->material, .surface = surface, .trial = surface, .angle = given->angle};
  return valid;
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

  if (!wall->prescribed.moves) return surface;
  DisplacePoint(&wall->prescribed.step, fraction, surface.point, surface.point);
  Scale(fraction, wall->prescribed.step.motion + 3, turn);
  Rotate(turn, surface.axis, surface.axis);
  Normalize(surface.axis);
  if (surface.mesh) QuatTurn(surface.q, turn, surface.q);
  return surface;
}

/* A turn about its own axis leaves the surface where it is, unless that is a mesh. */
double WallDisplacement(const Wall *wall, const double x[3], double reach)
{
  const RigidDisplacement *step = &wall->prescribed.step;
  double                   arm[3], orbit[3], tilt[3];

  if (!wall->prescribed.moves) return 0;
  AddScaled(wall->surface.point, -1, step->pivot, arm);
  Cross(step->motion + 3, arm, orbit);
  Cross(step->motion + 3, wall->surface.axis, tilt);
  if (wall->surface.mesh) Copy(step->motion + 3, tilt);
  AddScaled(x, -1, wall->surface.point, arm);
  const double translation = Norm(step->motion) + Norm(orbit);

  const double lever = Norm(arm) + reach + translation;

  /* Which image of a periodic mesh is meant is not known here. */
  if (wall->surface.mesh)
    return translation +
           Norm(tilt) * (wall->repeats ? wall->surface.mesh->radius : Min(lever, wall->surface.mesh->radius));
  return translation + (WallOpsOf(&wall->surface)->has_axis ? Norm(tilt) * lever : 0);
}

double MeshesDisplacement(const WallList *walls)
{
  double most = 0;

  ListForEach(wall, walls)
    if (wall->present && wall->surface.mesh)
      most = Max(most, WallDisplacement(wall, wall->surface.point, wall->surface.mesh->radius));
  return most;
}

double WallApproach(const Wall *wall, const double translation[3])
{
  double across[3];

  if (wall->surface.shape == RELCP_WALL_PLANE) return fabs(Dot(translation, wall->surface.axis));
  if (wall->surface.shape != RELCP_WALL_CYLINDER) return Norm(translation);
  Cross(translation, wall->surface.axis, across);
  return Norm(across);
}

PetscErrorCode WallsPlan(MPI_Comm comm, WallList *walls, double time, double dt)
{
  PetscFunctionBegin;
  ListForEach(wall, walls) {
    if (!wall->present) continue;
    PetscCall(PrescribedMotionPlan(comm, &wall->prescribed, time, dt));
    wall->trial = WallAt(wall, 1);
    if (WallIsControlled(wall)) WallRetreat(wall, dt * wall->retreat_speed);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

const char *WallControlFault(const Wall *wall, const ReLCPWallControl *control)
{
  const double *axis = wall->surface.axis, force = Norm(control->force);

  if (!(control->pressure >= 0 && control->mass >= 0 && isfinite(force + control->pressure + control->mass)))
    return "its force must be finite, and its pressure and its mass finite and 0 or more";
  if (force > 0 && control->pressure > 0) return "it has both a force and a pressure; give one of them";
  if (force == 0 && control->pressure == 0 && control->mass > 0) return "it has a mass, but no force and no pressure";
  if (control->pressure > 0 &&
      (wall->surface.shape != RELCP_WALL_PLANE || (axis[0] != 0) + (axis[1] != 0) + (axis[2] != 0) > 1))
    return "only a plane across x, y or z can have a pressure; give any other wall a force";
  return NULL;
}

void WallRetreatDirection(const Wall *wall, double direction[3])
{
  Scale(-1, wall->control.pressure > 0 ? wall->surface.axis : wall->control.force, direction);
  Normalize(direction);
}

void WallRetreat(Wall *wall, double distance)
{
  double direction[3];

  WallRetreatDirection(wall, direction);
  AddScaled(wall->prescribed.step.motion, distance, direction, wall->prescribed.step.motion);
  wall->trial = WallAt(wall, 1);
}

/* A mesh may span so many periods. Each is an image that every body has to be tested against. */
static const double max_mesh_periods = 8;

static PetscErrorCode CheckMeshPeriods(MPI_Comm comm, Wall *wall, const double period[3])
{
  double centre[3], half[3], bounds[6];

  PetscFunctionBegin;
  wall->repeats = Norm(period) > 0;
  MeshWallBox(&wall->trial, centre, half);
  for (size_t k = 0; k < 3; k++) {
    if (period[k] == 0 || 2 * half[k] <= max_mesh_periods * period[k]) continue;
    MeshWallBounds(&wall->trial, bounds);
    PetscCheck(bounds[2 * k + 1] - bounds[2 * k] <= max_mesh_periods * period[k], comm, PETSC_ERR_USER_INPUT,
               "%s: this mesh is %.7g long along %c, which is over %g times the period of %.7g; is its scale right?",
               wall->place, bounds[2 * k + 1] - bounds[2 * k], "xyz"[k], max_mesh_periods, period[k]);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Only a mesh has periodic images, so any other wall has to be the same all along a period. */
PetscErrorCode WallsCheckPeriods(MPI_Comm comm, const WallList *walls, const double period[3])
{
  PetscFunctionBegin;
  ListForEach(wall, walls) {
    const Surface *surface = &wall->trial;

    if (surface->mesh && wall->present) PetscCall(CheckMeshPeriods(comm, wall, period));
    for (int k = 0; k < 3 && wall->present && !surface->mesh; k++) {
      PetscCheck(period[k] == 0 || SurfaceIsUniformAlong(surface, k), comm, PETSC_ERR_USER_INPUT,
                 "%s: this %s is not the same all along %c, which -relcp_boundary makes periodic; only a plane or a "
                 "cylinder along that axis is",
                 wall->place, wall_shape_names[surface->shape], "xyz"[k]);
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

void WallsAccept(WallList *walls, double share)
{
  ListForEach(wall, walls) {
    wall->surface = wall->trial;
    wall->moved = wall->moved || wall->prescribed.moves;
    for (int k = 0; k < MOTION; k++) wall->mean_load[k] += share * wall->load[k];
  }
}

void WallsClearLoads(WallList *walls)
{
  ListForEach(wall, walls) memset(wall->mean_load, 0, sizeof(wall->mean_load));
}

bool WallSetMesh(Wall *wall, TriangleList *triangles, const char **why)
{
  wall->surface.patch = WHOLE_MESH;
  wall->surface.mesh = MeshCreate(triangles, why);
  wall->trial = wall->surface;
  return wall->surface.mesh;
}

void WallsDestroyMeshes(WallList *walls)
{
  ListForEach(wall, walls) MeshDestroy(wall->surface.mesh), wall->surface.mesh = wall->trial.mesh = NULL;
}
