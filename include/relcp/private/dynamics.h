/* Laws of motion: forces give a free motion u0 and a mobility W, and a motion gives velocities. */
#ifndef RELCP_DYNAMICS_H
#define RELCP_DYNAMICS_H

#include <relcp/private/medium.h>

/* The motion of the fixed bodies within a range of ids. */
typedef struct {
  PetscInt64 first, last;
  Course     course;
} Convoy;

typedef struct {
  ReLCPDynamics      law;
  double             drag, density, gravity[3], radial_force;
  PetscBool          move_fixed; /* at their own velocities */
  List               convoys;    /* Convoy; the last that holds a body counts */
  ReLCPMobilityModel model;
  Fluid              fluid;
  Coupling           coupling;
  Medium             medium;
  List               drifts;
  Vec                force, free_motion, motion; /* MOTION numbers for each own body */
  Mat                W;
  Mobility          *mobility; /* W's blocks, for the own bodies */
  double (*spin_gain)[3]; /* inertial: the free angular velocity at the step's end less its mean, in the start pose */
  int count;
} Dynamics;

static inline bool DynamicsCouples(const Dynamics *dynamics)
{
  return dynamics->coupling.function || dynamics->model == RELCP_MOBILITY_RPY;
}

PetscErrorCode DynamicsResize(Dynamics *dynamics, const Bodies *bodies);
PetscErrorCode DynamicsDestroy(Dynamics *dynamics);

/* Sets dynamics->force to gravity, the radial field and the bodies' own forces. */
PetscErrorCode DynamicsForces(Dynamics *dynamics, const Bodies *bodies);

typedef enum { MOTION_SOUND, MOTION_SPINS_TOO_FAST, MOTION_NOT_FINITE } MotionFault;

/* Sets the free motion, W and the own bodies' paces. Reports this rank's worst fault. A coupling must be up to date. */
PetscErrorCode DynamicsFreeMotion(Dynamics *dynamics, Bodies *bodies, double time, double dt, MotionFault *fault,
                                  PetscInt64 *id);

/* Sets no free motion, and a W that depends on the shapes alone, for changes of pose that take no time. */
PetscErrorCode DynamicsGeometricMobility(Dynamics *dynamics, const Bodies *bodies);

/* Stores the velocities that go with the bodies' trial motions. */
PetscErrorCode DynamicsStoreVelocities(const Dynamics *dynamics, const Bodies *bodies, double dt);

/* Stores other velocities: these are motions per step, with spins in the frames of the start poses. */
PetscErrorCode DynamicsStoreRebound(const Bodies *bodies, Vec velocity, double dt);

/* Turns a torque-free body for dt, in its own frame. On entry spin is the angular velocity, and on return that in
   the turned frame. Angular momentum and energy are kept. Returns false if the turn is too large to find. */
bool RotorAdvance(const double moments[3], double dt, double spin[3], double turn[3]);

#endif
