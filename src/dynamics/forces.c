/* The built-in forces. */
#include "dynamics/dynamics.h"

/* Below this radius the series is exact to rounding. */
static const double series_radius = 1e-2;

/* (r - sin r) / r^2, whose direct form loses its digits near the centre. */
static double RadialProfile(double r)
{
  return r < series_radius ? r / 6 * (1 - r * r / 20 * (1 - r * r / 42)) : (r - sin(r)) / (r * r);
}

PetscErrorCode DynamicsForces(Dynamics *dynamics, const Bodies *bodies)
{
  const Fields fields = bodies->fields;
  double      *all;

  PetscFunctionBegin;
  PetscCall(VecGetArrayWrite(dynamics->force, &all));
  for (int i = 0; i < fields.count; i++) {
    double *force = all + (size_t)MOTION * i;

    AddScaled(fields.force[i], fields.mass[i], dynamics->gravity, force);
    if (dynamics->radial_force != 0)
      AddScaled(force, dynamics->radial_force * RadialProfile(Norm(fields.x[i])), fields.x[i], force);
    force[3] = force[4] = force[5] = 0;
  }
  PetscCall(VecRestoreArrayWrite(dynamics->force, &all));
  PetscFunctionReturn(PETSC_SUCCESS);
}
