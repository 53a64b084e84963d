/* The momentum that inertial bodies carry by their motion relative to the flow. */
#include "dynamics/kinetic_stress.h"

/* A body's velocity less the linear flow that the periodic images impose, which is the same for all its images. */
static void RelativeVelocity(const Bodies *bodies, const double x[3], const double velocity[3], double relative[3])
{
  const Box  *box = &bodies->box;
  Deformation rate = {.shear = box->period[1] > 0 ? box->shear_rate : 0};
  double      flow[3];

  for (int k = 0; k < (bodies->planar ? 2 : 3); k++) rate.stretch[k] = box->period[k] > 0 ? BoxStrainRate(box, k) : 0;
  BoxAdvect(box, &rate, x, flow);
  AddScaled(velocity, -1, flow, relative);
}

/* The mean is found first, since a fast drift would otherwise leave only rounding errors. */
PetscErrorCode DynamicsKineticStress(const Dynamics *dynamics, const Bodies *bodies, double stress[9])
{
  enum { MASS = 3, SUMS };
  double sums[SUMS] = {0}, v[3];
  Fields fields;

  PetscFunctionBegin;
  PetscCall(PetscArrayzero(stress, 9));
  if (dynamics->law != RELCP_INERTIAL) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(FieldsGet(bodies->swarm, &fields));
  for (int i = 0; i < fields.count; i++) {
    if (fields.fixed[i]) continue;
    RelativeVelocity(bodies, fields.x[i], fields.v[i], v);
    AddScaled(sums, fields.mass[i], v, sums);
    sums[MASS] += fields.mass[i];
  }
  PetscCall(Reduce(bodies->comm, MPI_SUM, SUMS, sums));
  for (int i = 0; i < fields.count; i++) {
    if (fields.fixed[i]) continue;
    RelativeVelocity(bodies, fields.x[i], fields.v[i], v);
    AddScaled(v, -1 / sums[MASS], sums, v);
    for (int e = 0; e < 9; e++) stress[e] -= fields.mass[i] * (v[e / 3] * v[e % 3]);
  }
  PetscCall(FieldsRestore(bodies->swarm, &fields));
  PetscCall(Reduce(bodies->comm, MPI_SUM, 9, stress));
  for (int e = 0; e < 9; e++) stress[e] /= BoxVolume(&bodies->box);
  PetscFunctionReturn(PETSC_SUCCESS);
}
