/* Walls, and the prescribed motion of walls and fixed bodies. */
#ifndef RELCP_WALLS_H
#define RELCP_WALLS_H

#include <relcp/shape.h>
#include <relcp/solver.h>

/* Zero is the default of every member, also of those that later releases add at the end. */
typedef struct {
  ReLCPWallShape shape;
  PetscBool      outside; /* bodies stay outside a sphere, a cylinder or a cone, instead of inside */
  PetscReal      point[3];
  PetscReal      axis[3]; /* of any length; zeros mean z */
  PetscReal      radius;
  PetscReal      angle; /* in degrees, above 0 and at most 90 */
  PetscInt       material;
} ReLCPWall;

/* Sets where something is at a time, from any fixed reference: a displacement, and a rotation vector. */
typedef PetscErrorCode ReLCPMotionFn(PetscReal time, PetscReal displacement[3], PetscReal rotation[3], void *context);

/* With t the time since the motion was set, the pivot moves by velocity t + amplitude sin(2 pi frequency t), and the
   rest turns about it. A function takes the place of everything but the pivot. Zero is the default of every member. */
typedef struct {
  PetscReal      velocity[3], angular_velocity[3];
  PetscReal      amplitude[3], frequency;
  PetscReal      pivot[3];
  ReLCPMotionFn *function;
  void          *context;
} ReLCPMotion;

/* Drives a wall by a force, along which it is then free to move. Zero is the default of every member. */
typedef struct {
  PetscReal force[3];
  PetscReal pressure; /* or, on a plane across an axis: this times the box's section, towards the bodies */
  PetscReal mass;     /* its drag in an overdamped scene; by default that of all free bodies together */
} ReLCPWallControl;

/* Walls 0 to 5 are the sides of the box, in the order of its bounds. */
PETSC_EXTERN PetscErrorCode ReLCPAddWall(ReLCP lcp, const ReLCPWall *wall, PetscInt *index);
PETSC_EXTERN PetscErrorCode ReLCPLoadWalls(ReLCP lcp, const char path[]);
PETSC_EXTERN PetscErrorCode ReLCPRemoveWall(ReLCP lcp, PetscInt index);
PETSC_EXTERN PetscErrorCode ReLCPGetWallCount(ReLCP lcp, PetscInt *count);
PETSC_EXTERN PetscErrorCode ReLCPHasWall(ReLCP lcp, PetscInt index, PetscBool *exists);
PETSC_EXTERN PetscErrorCode ReLCPGetWall(ReLCP lcp, PetscInt index, ReLCPWall *wall);
PETSC_EXTERN PetscErrorCode ReLCPGetWallForce(ReLCP lcp, PetscInt index, PetscReal force[3], PetscReal torque[3]);
PETSC_EXTERN PetscErrorCode ReLCPSetWallMaterial(ReLCP lcp, PetscInt index, PetscInt material);
PETSC_EXTERN PetscErrorCode ReLCPGetWallMaterial(ReLCP lcp, PetscInt index, PetscInt *material);
PETSC_EXTERN PetscErrorCode ReLCPSetBoxMaterial(ReLCP lcp, PetscInt material);
PETSC_EXTERN PetscErrorCode ReLCPGetBoxMaterial(ReLCP lcp, PetscInt *material);
PETSC_EXTERN PetscErrorCode ReLCPSetWallMotion(ReLCP lcp, PetscInt index, const ReLCPMotion *motion);
PETSC_EXTERN PetscErrorCode ReLCPGetWallMotion(ReLCP lcp, PetscInt index, ReLCPMotion *motion);

PETSC_EXTERN PetscErrorCode ReLCPSetWallControl(ReLCP lcp, PetscInt index, const ReLCPWallControl *control);
PETSC_EXTERN PetscErrorCode ReLCPGetWallControl(ReLCP lcp, PetscInt index, ReLCPWallControl *control);
PETSC_EXTERN PetscErrorCode ReLCPSetBoxPressure(ReLCP lcp, const PetscReal pressures[3]);
PETSC_EXTERN PetscErrorCode ReLCPGetBoxPressure(ReLCP lcp, PetscReal pressures[3]);
PETSC_EXTERN PetscErrorCode ReLCPSetBoxMass(ReLCP lcp, PetscReal mass);
PETSC_EXTERN PetscErrorCode ReLCPGetBoxMass(ReLCP lcp, PetscReal *mass);

PETSC_EXTERN PetscErrorCode ReLCPAddMeshWall(ReLCP lcp, const ReLCPWall *wall, PetscInt count,
                                             const PetscReal corners[], PetscInt *index);
PETSC_EXTERN PetscErrorCode ReLCPGetWallMesh(ReLCP lcp, PetscInt index, PetscInt *count, const PetscReal *corners[],
                                             PetscReal orientation[4]);
PETSC_EXTERN PetscErrorCode ReLCPGetTriangleForces(ReLCP lcp, PetscInt index, PetscReal forces[]);

PETSC_EXTERN PetscErrorCode ReLCPLoadBodyMotions(ReLCP lcp, const char path[]);
PETSC_EXTERN PetscErrorCode ReLCPSetBodyMotion(ReLCP lcp, PetscInt64 first_id, PetscInt64 last_id,
                                               const ReLCPMotion *motion);
PETSC_EXTERN PetscErrorCode ReLCPGetBodyMotion(ReLCP lcp, PetscInt64 id, ReLCPMotion *motion);
PETSC_EXTERN PetscErrorCode ReLCPSetMoveFixed(ReLCP lcp, PetscBool move);
PETSC_EXTERN PetscErrorCode ReLCPGetMoveFixed(ReLCP lcp, PetscBool *move);

#endif
