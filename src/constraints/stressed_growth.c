/* Growth that slows under stress, as a convex term of the QP.

   A rod's stress is sigma = L gamma, the sum of its rows' forces times their levers, and it grows by
   stretch = free_stretch exp(-lambda sigma). The term is the sum of stretch / lambda, so its gradient, -L' stretch,
   is what the growth takes from each gap. */
#include <relcp/private/contacts.h>

/* contacts->per_body = L x, for the own bodies. Entry -1 stands for walls. */
static PetscErrorCode SumLevers(Contacts *contacts, Vec x, double **sums)
{
  const Bodies *bodies = contacts->bodies;
  const Lever  *levers = contacts->levers.items;
  const double *values;

  PetscFunctionBegin;
  if (!contacts->per_body || contacts->per_body_capacity < bodies->total) {
    contacts->per_body_capacity = bodies->capacity;
    PetscCall(Resize(&contacts->per_body, sizeof(double), 0, bodies->capacity + 1));
    PetscCall(Resize(&contacts->stiffness, sizeof(double), 0, bodies->capacity));
  }
  PetscCall(PetscArrayzero(contacts->per_body, bodies->total + 1));
  double *sum = *sums = contacts->per_body + 1;

  PetscCall(VecGetArrayRead(x, &values));
  for (const Lever *lever = levers; lever < levers + contacts->levers.count; lever++) {
    sum[lever->link.a] += lever->arm[0] * values[lever->link.row];
    sum[lever->link.b] += lever->arm[1] * values[lever->link.row];
  }
  PetscCall(VecRestoreArrayRead(x, &values));
  PetscCall(HaloCollect(bodies, HALO_SCALAR, sum));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* y += L' values, given the own bodies' values. */
static PetscErrorCode SpreadLevers(const Contacts *contacts, double values[], Vec y)
{
  const Lever *levers = contacts->levers.items;
  double      *sums;

  PetscFunctionBegin;
  PetscCall(HaloShare(contacts->bodies, HALO_SCALAR, values));
  PetscCall(VecGetArray(y, &sums));
  for (const Lever *lever = levers; lever < levers + contacts->levers.count; lever++)
    sums[lever->link.row] += lever->arm[0] * values[lever->link.a] + lever->arm[1] * values[lever->link.b];
  PetscCall(VecRestoreArray(y, &sums));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode StressedGrowthObjective(Contacts *contacts, double sensitivity, Vec forces, double *value, Vec gradient)
{
  const Bodies *bodies = contacts->bodies;
  double       *stress;

  PetscFunctionBegin;
  *value = 0;
  PetscCall(SumLevers(contacts, forces, &stress));
  for (int i = 0; i < bodies->owned; i++) {
    /* Counting from no stress keeps the digits of the value. */
    const double change = bodies->body[i].free_stretch * expm1(-sensitivity * stress[i]),
                 stretch = bodies->body[i].free_stretch + change;

    *value += change / sensitivity;
    contacts->stiffness[i] = sensitivity * stretch;
    stress[i] = -stretch;
  }
  PetscCall(SpreadLevers(contacts, stress, gradient));
  PetscCall(Reduce(bodies->comm, MPI_SUM, 1, value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode StressedGrowthCurvature(Contacts *contacts, Vec x, Vec y)
{
  double *stress;

  PetscFunctionBegin;
  PetscCall(SumLevers(contacts, x, &stress));
  for (int i = 0; i < contacts->bodies->owned; i++) stress[i] *= contacts->stiffness[i];
  PetscCall(SpreadLevers(contacts, stress, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode StressedGrowthApply(Contacts *contacts, double sensitivity, Vec forces)
{
  const Bodies *bodies = contacts->bodies;
  double       *stress;

  PetscFunctionBegin;
  PetscCall(SumLevers(contacts, forces, &stress));
  PetscCall(HaloShare(bodies, HALO_SCALAR, stress));
  for (int i = 0; i < bodies->total; i++)
    bodies->body[i].solid.stretch = bodies->body[i].free_stretch * exp(-sensitivity * stress[i]);
  PetscFunctionReturn(PETSC_SUCCESS);
}
