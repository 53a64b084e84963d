/* The kinetic part of the stress in a periodic box. */
#ifndef RELCP_DYNAMICS_KINETIC_STRESS_H
#define RELCP_DYNAMICS_KINETIC_STRESS_H

#include "dynamics/dynamics.h"

/* Minus the sum over the free bodies of m v (x) v, over the box's volume, row by row. The velocities are relative to
   the imposed flow, and then to their mean. It is 0 for overdamped bodies. */
PetscErrorCode DynamicsKineticStress(const Dynamics *dynamics, const Bodies *bodies, double stress[9]);

#endif
