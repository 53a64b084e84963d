/* Growth that slows under stress, as a convex term of the QP.

   A rod's stress is sigma = L gamma, the sum of its rows' forces times their growth_rows, and it grows by
   stretch = free_stretch exp(-lambda sigma). The term is the sum of stretch / lambda, so its gradient, -L' stretch,
   is what the growth takes from each gap. */
#include "contact/contacts.h"
#include "growth/growth.h"
#include "lcp/recursion.h"

PetscErrorCode GrowthSumLevers(ReLCP lcp, const double x[], double **sums)
{
  PetscFunctionBegin;
  PetscCall(ListZeroed(&lcp->growth->sums.untyped, lcp->bodies->total + 1, sizeof(double), sums));
  double *sum = ++*sums;

  ListForEach(lever, &lcp->contacts->growth_rows) {
    sum[lever->link.a] += lever->arm[0] * x[lever->link.row];
    sum[lever->link.b] += lever->arm[1] * x[lever->link.row];
  }
  PetscCall(HaloAdd(lcp->bodies, HALO_SCALAR, sum));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GrowthSumLeversOfVec(ReLCP lcp, Vec x, double **sums)
{
  const double *values;

  PetscFunctionBegin;
  PetscCall(VecGetArrayRead(x, &values));
  PetscCall(GrowthSumLevers(lcp, values, sums));
  PetscCall(VecRestoreArrayRead(x, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GrowthSpreadLevers(ReLCP lcp, double values[], Vec y)
{
  double *sums;

  PetscFunctionBegin;
  PetscCall(HaloBroadcast(lcp->bodies, HALO_SCALAR, values));
  PetscCall(VecGetArray(y, &sums));
  ListForEach(lever, &lcp->contacts->growth_rows)
    sums[lever->link.row] += lever->arm[0] * values[lever->link.a] + lever->arm[1] * values[lever->link.b];
  PetscCall(VecRestoreArray(y, &sums));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Objective(ReLCPSource source, Vec forces, double *value, Vec gradient)
{
  const Bodies *bodies = source->lcp->bodies;
  Growth       *growth = source->lcp->growth;
  const double  sensitivity = growth->sensitivity;
  double       *stress;

  PetscFunctionBegin;
  *value = 0;
  ListSetCount(&growth->stiffness, bodies->total + 1);
  PetscCall(ListCheck(&growth->stiffness.untyped));
  PetscCall(GrowthSumLeversOfVec(source->lcp, forces, &stress));
  for (int i = 0; i < bodies->owned; i++) {
    /* Subtracting the value at zero stress avoids cancellation. */
    const double change = bodies->body[i].free_stretch * expm1(-sensitivity * stress[i]),
                 stretch = bodies->body[i].free_stretch + change;

    *value += change / sensitivity;
    growth->stiffness.items[i] = sensitivity * stretch;
    stress[i] = -stretch;
  }
  PetscCall(GrowthSpreadLevers(source->lcp, stress, gradient));
  PetscCall(Reduce(bodies->comm, MPI_SUM, 1, value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Curvature(ReLCPSource source, Vec x, Vec y)
{
  ReLCP   lcp = source->lcp;
  double *stress;

  PetscFunctionBegin;
  PetscCall(GrowthSumLeversOfVec(lcp, x, &stress));
  for (int i = 0; i < lcp->bodies->owned; i++) stress[i] *= lcp->growth->stiffness.items[i];
  PetscCall(GrowthSpreadLevers(lcp, stress, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A rod yields most at zero stress, since no force is negative. */
static PetscErrorCode GetStretches(void *context, bool all, Stretches *stretches)
{
  ReLCP         lcp = context;
  const Bodies *bodies = lcp->bodies;
  Growth       *growth = lcp->growth;
  double(*levers)[2], *greatest;

  PetscFunctionBegin;
  PetscCall(HaloBroadcast(bodies, HALO_SCALAR, growth->stiffness.items));
  stretches->mobility = growth->stiffness.items;
  if (!all) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ListZeroed(&growth->levers.untyped, RecursionRows(lcp)->count + 1, sizeof(*levers), &levers));
  ListForEach(lever, &lcp->contacts->growth_rows) memcpy(levers[lever->link.row], lever->arm, sizeof(*levers));
  PetscCall(ListZeroed(&growth->greatest_stiffness.untyped, bodies->total + 1, sizeof(double), &greatest));
  for (int i = 0; i < bodies->total; i++) greatest[i] = growth->sensitivity * bodies->body[i].free_stretch;
  stretches->levers = (const double(*)[2])levers;
  stretches->greatest_mobility = greatest;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool Applies(const Growth *growth)
{
  return growth->sensitivity > 0 && growth->max_force == 0;
}

/* Sets the stretches that go with the last solve's forces. */
static PetscErrorCode SetTrial(ReLCPSource source, PETSC_UNUSED const ReLCPTrial *trial)
{
  const Bodies *bodies = source->lcp->bodies;
  const double  sensitivity = source->lcp->growth->sensitivity;
  double       *stress;

  PetscFunctionBegin;
  if (!Applies(source->lcp->growth)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GrowthSumLeversOfVec(source->lcp, source->lcp->recursion->qp.forces, &stress));
  PetscCall(HaloBroadcast(bodies, HALO_SCALAR, stress));
  for (int i = 0; i < bodies->total; i++)
    bodies->body[i].solid.stretch = bodies->body[i].free_stretch * exp(-sensitivity * stress[i]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static SourceNeeds Needs(ReLCPSource source)
{
  return (SourceNeeds){.objective = Applies(source->lcp->growth)};
}

const SourceOps growth_source = {.of_bodies = true,
                                 .needs = Needs,
                                 .settrial = SetTrial,
                                 .objective = Objective,
                                 .curvature = Curvature,
                                 .stretches = GetStretches};
