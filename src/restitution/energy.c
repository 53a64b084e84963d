/* The guarantee that a rough impact gains no energy, beside the work of moving walls and motors.

   Impulses p that take the speeds of their rows from u0 to u1 add the energy p.(u0 + u1) / 2. Scaled by s they add
   s p.u0 + s^2 p.(u1 - u0) / 2. Scaling keeps the momentum, and each impulse within its cone. */
#include "dynamics/dynamics.h"
#include "restitution/response.h"

/* A gain below this fraction of the energy that is exchanged is rounding error. */
static const double energy_rounding = 1e-12;

static GroupKind KindOfRow(const Response *response, int r)
{
  const int k = r - response->coupled.count;

  return k < 0 ? response->coupled.items[r].group.kind : response->responses[k].group.kind;
}

static double ForceOfRow(const Response *response, int r)
{
  const int k = r - response->coupled.count;

  return k < 0 ? response->coupled.items[r].force : response->contacts[k].force;
}

/* Sets each row's entry to its group's p.u at this velocity. */
static PetscErrorCode SumPower(Response *response, Vec velocity, double power[])
{
  PetscFunctionBegin;
  PetscCall(ResponseRowSpeeds(response, velocity, power));
  PetscCall(BodiesSetMotions(response->lcp->bodies, velocity));
  for (int r = 0; r < response->rows->count; r++)
    power[r] = ForceOfRow(response, r) * (power[r] + response->rows->offset[r]);
  for (int k = 0; k < response->count; k++)
    for (int d = 1; d < 3; d++)
      power[response->coupled.count + k] +=
          Dot(response->contacts[k].friction, response->responses[k].row[d].n) * ResponseSpeed(response, k, d);
  PetscCall(ClustersReduce(response->groups, MPI_SUM, power));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Adds each row's impulses again, times its entry of `change`. Overwrites that. */
static PetscErrorCode ChangeImpulses(Response *response, double change[])
{
  Restitution *restitution = response->lcp->restitution;
  Qp          *qp = &restitution->qp;
  Vec          motion;

  PetscFunctionBegin;
  for (int k = 0; k < response->count; k++) {
    const double factor = change[response->coupled.count + k];
    double      *friction = response->contacts[k].friction;

    for (int d = 1; d < 3; d++)
      response->responses[k].push[d] = factor * Dot(friction, response->responses[k].row[d].n);
    Scale(1 + factor, friction, friction);
  }
  PetscCall(ResponsePush(response, restitution->velocity));
  for (int r = 0; r < response->rows->count; r++) change[r] *= ForceOfRow(response, r);
  ResponseAddForces(response, change);
  PetscCall(VecPlaceArray(qp->forces, change));
  PetscCall(MatMult(qp->jacobian.D, qp->forces, qp->load));
  PetscCall(VecResetArray(qp->forces));
  PetscCall(VecDuplicate(restitution->velocity, &motion));
  PetscCall(MatMult(response->lcp->dynamics->W, qp->load, motion));
  PetscCall(VecAXPY(restitution->velocity, 1, motion));
  PetscCall(VecDestroy(&motion));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ResponseLimitEnergy(Response *response, Vec incoming, bool all)
{
  ReLCP     lcp = response->lcp;
  const int count = response->coupled.count + response->count;
  bool      any = all, gained = false;
  double   *before, *after, *change;

  PetscFunctionBegin;
  for (int r = 0; r < count; r++) any = any || KindOfRow(response, r) == GROUP_PHASED;
  PetscCall(AllreduceOr(ReLCPComm(lcp), &any));
  if (!any) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ResponseFindGroups(response));
  PetscCall(ResponseAssembleNormals(response));
  PetscCall(PetscCalloc3(count + 1, &before, count + 1, &after, count + 1, &change));
  PetscCall(SumPower(response, incoming, before));
  PetscCall(SumPower(response, lcp->restitution->velocity, after));
  for (int r = 0; r < count; r++) {
    const bool checked = KindOfRow(response, r) == GROUP_PHASED || (all && KindOfRow(response, r) == GROUP_SEQUENTIAL);

    if (!checked || before[r] + after[r] <= energy_rounding * fabs(before[r])) continue;
    change[r] = (before[r] < 0 ? 2 * before[r] / (before[r] - after[r]) : 0) - 1;
    gained = true;
  }
  PetscCall(AllreduceOr(ReLCPComm(lcp), &gained));
  if (gained) PetscCall(ChangeImpulses(response, change));
  PetscCall(PetscFree3(before, after, change));
  if (gained || all) PetscCall(ResponseApplyOperator(response, true));
  PetscFunctionReturn(PETSC_SUCCESS);
}
