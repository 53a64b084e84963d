/* The walls of a scene and their prescribed motions. Every rank has all of them. */
#ifndef RELCP_BODIES_WALL_LIST_H
#define RELCP_BODIES_WALL_LIST_H

#include "geometry/walls/surface.h"
#include "sys/sys.h"
#include <relcp/walls.h>

/* A rigid motion over one step: the pivot's translation, and a turn about it. */
typedef struct {
  double motion[MOTION], pivot[3];
} RigidDisplacement;

/* Where a fraction of the displacement takes x; and the velocity, per step, of the point that is at x by then. */
void DisplacePoint(const RigidDisplacement *step, double fraction, const double x[3], double moved[3]);
void DisplacementVelocity(const RigidDisplacement *step, double fraction, const double x[3], double velocity[3]);

typedef struct {
  ReLCPMotion       law;
  double            start; /* the time at which it was set */
  bool              moves;
  RigidDisplacement step; /* over the present attempt */
} PrescribedMotion;

/* `law` may be NULL, for rest. */
PetscErrorCode PrescribedMotionSet(MPI_Comm comm, PrescribedMotion *prescribed, const ReLCPMotion *law, double time);
PetscErrorCode PrescribedMotionPlan(MPI_Comm comm, PrescribedMotion *prescribed, double time, double dt);

enum { BOX_SIDES = 6, PLACE_SIZE = 256 };

typedef struct {
  bool             present, moved;
  bool             repeats; /* it is a mesh in a periodic box */
  int              material;
  Surface          surface, trial; /* at the start of the step, and at its end */
  double           angle;          /* in degrees, as it was given */
  PrescribedMotion prescribed;
  ReLCPWallControl control;
  double           retreat_speed;                   /* under that control: against its force */
  double           load[MOTION], mean_load[MOTION]; /* force, and torque about its point: last substep, step's mean */
  char             place[PLACE_SIZE];               /* where it came from, for messages */
} Wall;

typedef ListOf(Wall) WallList;

/* Returns false, and says what is wrong with which member, unless it is a valid wall. */
bool WallMake(const ReLCPWall *given, Wall *wall, char why[MESSAGE_SIZE / 2]);
void WallDescribe(const Wall *wall, ReLCPWall *described);

/* The first takes over the triangles, as MeshCreate() does. A wall keeps its mesh when it is removed. */
bool WallSetMesh(Wall *wall, TriangleList *triangles, const char **why);
void WallsDestroyMeshes(WallList *walls);

static inline bool WallIsControlled(const Wall *wall)
{
  return wall->present && (wall->control.pressure > 0 || Norm(wall->control.force) > 0);
}

/* Returns what is wrong with a control of this wall, or NULL. */
const char *WallControlFault(const Wall *wall, const ReLCPWallControl *control);

/* The unit vector against the force of a controlled wall; and a move along it, which adds to that of the attempt. */
void WallRetreatDirection(const Wall *wall, double direction[3]);
void WallRetreat(Wall *wall, double distance);

/* The surface at a fraction of the step. */
Surface WallAt(const Wall *wall, double fraction);

/* A bound on how far the surface advances during the step, within `reach` of x. */
double WallDisplacement(const Wall *wall, const double x[3], double reach);

/* The same for every point of every mesh. */
double MeshesDisplacement(const WallList *walls);

/* A bound on how much a translation changes a body's gap. Sliding along a plane or a cylinder changes nothing. */
double WallApproach(const Wall *wall, const double translation[3]);

/* Whether a long step could take a body past it or through it. */
static inline bool WallIsObstacle(const Wall *wall)
{
  return SurfaceIsObstacle(&wall->surface);
}

/* Sets the displacement and the trial surface of each wall. A step of no length leaves them all at rest. */
PetscErrorCode WallsPlan(MPI_Comm comm, WallList *walls, double time, double dt);
PetscErrorCode WallsCheckPeriods(MPI_Comm comm, const WallList *walls, const double period[3]);

/* Moves them to the end of a substep that is this share of its step. */
void WallsAccept(WallList *walls, double share);
void WallsClearLoads(WallList *walls);

#endif
