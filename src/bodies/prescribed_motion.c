/* Prescribed motions. */
#include "bodies/wall_list.h"

void DisplacePoint(const RigidDisplacement *step, double fraction, const double x[3], double moved[3])
{
  double arm[3], turned[3], turn[3];

  AddScaled(x, -1, step->pivot, arm);
  Scale(fraction, step->motion + 3, turn);
  Rotate(turn, arm, turned);
  for (int k = 0; k < 3; k++) moved[k] = x[k] + (fraction * step->motion[k] + (turned[k] - arm[k]));
}

void DisplacementVelocity(const RigidDisplacement *step, double fraction, const double x[3], double velocity[3])
{
  double arm[3];

  for (int k = 0; k < 3; k++) arm[k] = x[k] - step->pivot[k] - fraction * step->motion[k];
  Cross(step->motion + 3, arm, velocity);
  AddScaled(velocity, 1, step->motion, velocity);
}

PetscErrorCode PrescribedMotionSet(MPI_Comm comm, PrescribedMotion *prescribed, const ReLCPMotion *law, double time)
{
  const ReLCPMotion given = law ? *law : (ReLCPMotion){0};
  const double      size = Norm(given.velocity) + Norm(given.angular_velocity) + Norm(given.amplitude);

  PetscFunctionBegin;
  PetscCheck(isfinite(size + given.frequency + Norm(given.pivot)), comm, PETSC_ERR_ARG_OUTOFRANGE,
             "A motion must be finite");
  PetscCheck(!given.function || size == 0, comm, PETSC_ERR_ARG_INCOMP,
             "A motion with a function can have no velocity and no amplitude");
  *prescribed = (PrescribedMotion){.law = given, .start = time, .moves = size > 0 || given.function};
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Pose(const PrescribedMotion *prescribed, double time, double displacement[3], double q[4])
{
  const ReLCPMotion *law = &prescribed->law;
  double             rotation[3] = {0};

  PetscFunctionBegin;
  Scale(time - prescribed->start, law->velocity, displacement);
  AddScaled(displacement, sin(2 * RELCP_PI * law->frequency * (time - prescribed->start)), law->amplitude,
            displacement);
  if (law->function) PetscCall(law->function(time, displacement, rotation, law->context));
  QuatTurn((double[4]){1}, rotation, q);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PrescribedMotionPlan(MPI_Comm comm, PrescribedMotion *prescribed, double time, double dt)
{
  RigidDisplacement *step = &prescribed->step;
  double             origin[3], before[3], after[3], q[2][4];

  PetscFunctionBegin;
  *step = (RigidDisplacement){0};
  if (!prescribed->moves || dt == 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(Pose(prescribed, prescribed->start, origin, q[0]));
  PetscCall(Pose(prescribed, time, before, q[0]));
  PetscCall(Pose(prescribed, time + dt, after, q[1]));
  for (int k = 0; k < 3; k++) step->pivot[k] = prescribed->law.pivot[k] + (before[k] - origin[k]);
  AddScaled(after, -1, before, step->motion);
  QuatBetween(q[0], q[1], step->motion + 3);
  AddScaled(step->motion + 3, dt, prescribed->law.angular_velocity, step->motion + 3);
  PetscCheck(isfinite(Norm(step->motion) + Norm(step->motion + 3) + Norm(step->pivot)), comm, PETSC_ERR_USER_INPUT,
             "A prescribed motion is not finite between the times %.7g and %.7g", time, time + dt);
  PetscFunctionReturn(PETSC_SUCCESS);
}
