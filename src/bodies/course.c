/* Prescribed motions. */
#include <relcp/private/walls.h>

void ShiftPoint(const Shift *shift, double fraction, const double x[3], double moved[3])
{
  double arm[3], turned[3], turn[3];

  AddScaled(x, -1, shift->pivot, arm);
  Scale(fraction, shift->motion + 3, turn);
  Rotate(turn, arm, turned);
  for (int k = 0; k < 3; k++) moved[k] = x[k] + (fraction * shift->motion[k] + (turned[k] - arm[k]));
}

void ShiftVelocity(const Shift *shift, double fraction, const double x[3], double velocity[3])
{
  double arm[3];

  for (int k = 0; k < 3; k++) arm[k] = x[k] - shift->pivot[k] - fraction * shift->motion[k];
  Cross(shift->motion + 3, arm, velocity);
  AddScaled(velocity, 1, shift->motion, velocity);
}

PetscErrorCode CourseSet(MPI_Comm comm, Course *course, const ReLCPMotion *law, double time)
{
  const ReLCPMotion given = law ? *law : (ReLCPMotion){0};
  const double      size = Norm(given.velocity) + Norm(given.angular_velocity) + Norm(given.amplitude);

  PetscFunctionBegin;
  PetscCheck(isfinite(size + given.frequency + Norm(given.pivot)), comm, PETSC_ERR_ARG_OUTOFRANGE,
             "A motion must be finite");
  PetscCheck(!given.function || size == 0, comm, PETSC_ERR_ARG_INCOMP,
             "A motion with a function can have no velocity and no amplitude");
  *course = (Course){.law = given, .start = time, .moves = size > 0 || given.function};
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Pose(const Course *course, double time, double displacement[3], double q[4])
{
  const ReLCPMotion *law = &course->law;
  double             rotation[3] = {0};

  PetscFunctionBegin;
  Scale(time - course->start, law->velocity, displacement);
  AddScaled(displacement, sin(2 * RELCP_PI * law->frequency * (time - course->start)), law->amplitude, displacement);
  if (law->function) PetscCall(law->function(time, displacement, rotation, law->context));
  QuatTurn((double[4]){1}, rotation, q);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CoursePlan(MPI_Comm comm, Course *course, double time, double dt)
{
  Shift *shift = &course->shift;
  double origin[3], before[3], after[3], q[2][4];

  PetscFunctionBegin;
  *shift = (Shift){0};
  if (!course->moves || dt == 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(Pose(course, course->start, origin, q[0]));
  PetscCall(Pose(course, time, before, q[0]));
  PetscCall(Pose(course, time + dt, after, q[1]));
  for (int k = 0; k < 3; k++) shift->pivot[k] = course->law.pivot[k] + (before[k] - origin[k]);
  AddScaled(after, -1, before, shift->motion);
  QuatBetween(q[0], q[1], shift->motion + 3);
  AddScaled(shift->motion + 3, dt, course->law.angular_velocity, shift->motion + 3);
  PetscCheck(isfinite(Norm(shift->motion) + Norm(shift->motion + 3) + Norm(shift->pivot)), comm, PETSC_ERR_USER_INPUT,
             "A prescribed motion is not finite between the times %.7g and %.7g", time, time + dt);
  PetscFunctionReturn(PETSC_SUCCESS);
}
