/* The walls of a scene, and prescribed motions. Every rank has all of them. */
#ifndef RELCP_PRIVATE_WALLS_H
#define RELCP_PRIVATE_WALLS_H

#include <relcp/private/sys.h>
#include <relcp/private/wall.h>
#include <relcp/walls.h>

/* A rigid motion over one step: the pivot's translation, and a turn about it. */
typedef struct {
  double motion[MOTION], pivot[3];
} Shift;

/* Where a fraction of the shift takes x; and the velocity, per step, of what is at x by then. */
void ShiftPoint(const Shift *shift, double fraction, const double x[3], double moved[3]);
void ShiftVelocity(const Shift *shift, double fraction, const double x[3], double velocity[3]);

typedef struct {
  ReLCPMotion law;
  double      start; /* the time at which it was set */
  bool        moves;
  Shift       shift; /* over the present attempt */
} Course;

/* `law` may be NULL, for rest. */
PetscErrorCode CourseSet(MPI_Comm comm, Course *course, const ReLCPMotion *law, double time);
PetscErrorCode CoursePlan(MPI_Comm comm, Course *course, double time, double dt);

enum { BOX_SIDES = 6, PLACE_SIZE = 256 };

typedef struct {
  bool    present, moved;
  int     material;
  Surface surface, trial; /* at the start of the step, and at its end */
  double  angle;          /* in degrees, as it was given */
  Course  course;
  double  load[MOTION], mean_load[MOTION]; /* force, and torque about its point: in the last substep, and step */
  char    place[PLACE_SIZE];               /* where it came from, for messages */
} Wall;

extern const char *const wall_shape_names[];

/* Returns false, and says what is wrong with which member, if it is no wall. */
bool WallMake(const ReLCPWall *given, Wall *wall, char why[MESSAGE_SIZE / 2]);
void WallDescribe(const Wall *wall, ReLCPWall *described);

/* The surface at a fraction of the step. */
Surface WallAt(const Wall *wall, double fraction);

/* A bound on how far the surface advances during the step, within `reach` of x. */
double WallTravel(const Wall *wall, const double x[3], double reach);

/* Whether bodies can get past it, or through it: the space that it leaves them is not convex. */
static inline bool WallIsObstacle(const Wall *wall)
{
  return wall->surface.outside || wall->surface.shape == RELCP_WALL_FUNNEL;
}

/* These take a List of Wall. A step of no length leaves them all at rest. */
PetscErrorCode WallsPlan(MPI_Comm comm, List *walls, double time, double dt);
PetscErrorCode WallsCheckPeriods(MPI_Comm comm, const List *walls, const double period[3]);

/* Moves them to the end of a substep that is this share of its step. */
void WallsAccept(List *walls, double share);
void WallsClearLoads(List *walls);

#endif
