/* The rows of the problems within an impact, and the calls of the impact operator on them. */
#include "dynamics/dynamics.h"
#include "restitution/response.h"

PetscErrorCode ResponseAppendRow(Response *response, Link link, const PairRow *row, double offset)
{
  Rows *rows = response->rows;

  PetscFunctionBegin;
  PetscCall(RowsGrow(rows, 1, &link.row));
  rows->link[link.row] = link;
  rows->pair[link.row] = *row;
  rows->offset[link.row] = offset;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ResponseBeginRows(Response *response, bool hit_only)
{
  ReLCP       lcp = response->lcp;
  const Rows *step = RecursionRows(lcp);
  Rows       *rows = response->rows;

  PetscFunctionBegin;
  RowsClear(rows, step->unknowns);
  lcp->restitution->qp.jacobian.kernels = lcp->recursion->qp.jacobian.kernels;
  ListForEach(coupled, &response->coupled) {
    if (hit_only && !coupled->group.hit) continue;
    PetscCall(ResponseAppendRow(response, step->link[coupled->step_row], &coupled->pair, coupled->offset));
    if (step->kind[coupled->step_row] == RELCP_BLOCK_FREE) rows->kind[rows->count - 1] = RELCP_BLOCK_FREE;
    for (int e = coupled->first_entry; e < coupled->first_entry + coupled->entries; e++)
      ListPush(&rows->entries,
               &(RowEntry){rows->count - 1, step->entries.items[e].column, step->entries.items[e].value});
  }
  PetscCall(ListCheck(&rows->entries.untyped));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Assemble(ReLCP lcp)
{
  return QpFitSizes(&lcp->restitution->qp, lcp->bodies, lcp->restitution->velocity);
}

PetscErrorCode ResponseAssembleNormals(Response *response)
{
  PetscFunctionBegin;
  PetscCall(ResponseBeginRows(response, false));
  for (const ImpactContact *contact = response->contacts; contact < response->contacts + response->count; contact++)
    PetscCall(ResponseAppendRow(response, contact->link, &contact->found.row, contact->found.offset));
  PetscCall(Assemble(response->lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ResponseRowSpeeds(Response *response, Vec velocity, double speeds[])
{
  Qp           *qp = &response->lcp->restitution->qp;
  const double *values;

  PetscFunctionBegin;
  PetscCall(MatMultTranspose(qp->jacobian.D, velocity, qp->gaps));
  PetscCall(VecGetArrayRead(qp->gaps, &values));
  PetscCall(PetscArraycpy(speeds, values, response->rows->count));
  PetscCall(VecRestoreArrayRead(qp->gaps, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ResponseFindCoupledRows(Response *response)
{
  const Rows     *step = RecursionRows(response->lcp);
  const RowEntry *entries = step->entries.items;
  double         *speeds;

  PetscFunctionBegin;
  for (int r = 0, e = 0, end; r < step->count; r++, e = end) {
    for (end = e; end < step->entries.count && entries[end].row == r;) end++;
    const bool free = step->kind[r] == RELCP_BLOCK_FREE;
    const bool active = step->force[r] > 0 && (step->kind[r] == RELCP_BLOCK_UNILATERAL || step->friction[r] >= 0);

    if (step->compliance[r] > 0 || !(free || (end > e && active))) continue;
    ListPush(&response->coupled,
             &(CoupledRow){.step_row = r, .first_entry = e, .entries = end - e, .pair = step->pair[r]});
  }
  PetscCall(ListCheck(&response->coupled.untyped));
  bool any = response->coupled.count > 0;

  PetscCall(AllreduceOr(ReLCPComm(response->lcp), &any));
  if (!any) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ResponseAssembleNormals(response));
  PetscCall(PetscMalloc1(response->rows->count + 1, &speeds));
  PetscCall(ResponseRowSpeeds(response, response->lcp->restitution->velocity, speeds));
  for (int r = 0; r < response->coupled.count; r++) response->coupled.items[r].offset = -speeds[r];
  PetscCall(PetscFree(speeds));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void ResponseAddForces(Response *response, const double forces[])
{
  for (int r = 0; r < response->coupled.count; r++) response->coupled.items[r].force += forces[r];
  for (int k = 0; k < response->count; k++) response->contacts[k].force += forces[response->coupled.count + k];
}

/* The order of the pairwise operator, which must not depend on the partition: pairs by their ids, and a body's walls
   after its pairs. */
static OrderKey KeyOf(ReLCP lcp, const ImpactContact *impact_contact)
{
  const Pair *pair = PairOfContact(lcp->contacts, &impact_contact->found.contact);
  const Body *body = lcp->bodies->body;
  enum { WITH_BODY, WITH_WALL };

  if (pair->j < 0) return (OrderKey){{body[pair->i].id, WITH_WALL, -1 - pair->j}};
  const IdPair ids = IdPairOf(body[pair->i].id, body[pair->j].id);

  return (OrderKey){{ids.low, WITH_BODY, ids.high}};
}

/* `row` counts the coupled rows and then the contacts. It is -1 on a rank that knows of no culprit. */
static PetscErrorCode FailAtRow(const Response *response, int row)
{
  ReLCP        lcp = response->lcp;
  char         detail[MESSAGE_SIZE] = "", name[NAME_SIZE];
  ReLCPContact contact;

  PetscFunctionBegin;
  if (lcp->reason == RELCP_DIVERGED_INTERRUPTED) PetscFunctionReturn(PETSC_SUCCESS);
  if (row >= response->coupled.count) {
    ImpactContactDescribe(lcp->contacts, &response->contacts[row - response->coupled.count], &contact);
    ContactName(contact.id, (int)contact.wall, name);
  } else if (row >= 0) RecursionNameRow(lcp, response->coupled.items[row].step_row, name);
  if (row >= 0) snprintf(detail, sizeof(detail), "the impact of %s %s", name, lcp->restitution->impact->failure);
  PetscCall(ReLCPFail(lcp, RELCP_DIVERGED_IMPACT, detail));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Completes a problem from the assembled rows, and resolves it. The impulses are in the Qp's forces. */
static PetscErrorCode Resolve(Response *response, ImpactProblem problem)
{
  ReLCP       lcp = response->lcp;
  Qp         *qp = &lcp->restitution->qp;
  ReLCPImpact impact = lcp->restitution->impact;
  bool       *bilateral;
  List        entries = {0};

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(response->rows->count + 1, &bilateral));
  for (int r = 0; r < response->rows->count; r++) bilateral[r] = response->rows->kind[r] == RELCP_BLOCK_FREE;
  problem.normals = qp->jacobian.D, problem.bilateral = bilateral;
  problem.event = lcp->statistics.step, problem.solver = lcp;
  impact->seed = lcp->bodies->seed;
  PetscCall(JacobianAssembleDelassus(&qp->jacobian, lcp->dynamics->W, &entries, &problem.delassus));
  if (problem.delassus) problem.inverse_mass = lcp->dynamics->W;
  else
    PetscCall(MobilityAssemble(lcp->dynamics->W, qp->jacobian.sparse ? NULL : &qp->jacobian.active_spans,
                               &problem.inverse_mass));
  PetscCall(ImpactResolve(impact, &problem, qp->forces));
  PetscCall(MatDestroy(problem.delassus ? &problem.delassus : &problem.inverse_mass));
  ListFree(&entries);
  PetscCall(PetscFree(bilateral));
  lcp->statistics.impact_rounds += impact->statistics.rounds;
  lcp->statistics.qp_iterations += impact->statistics.qp_iterations;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ResponseApplyOperator(Response *response, bool inelastic)
{
  Restitution  *restitution = response->lcp->restitution;
  const Rows   *rows = response->rows;
  const bool    by_pair = response->lcp->contacts->materials.pairs.count > 0;
  double       *slack, *coefficients;
  OrderKey     *key;
  const double *forces;

  PetscFunctionBegin;
  PetscCall(PetscCalloc3(rows->count + 1, &slack, rows->count + 1, &key, rows->count + 1, &coefficients));
  for (int k = 0, r = response->coupled.count; k < response->count; k++, r++)
    slack[r] = response->contacts[k].slack, key[r] = KeyOf(response->lcp, &response->contacts[k]),
    coefficients[r] = ResponseRestitution(response, k);
  PetscCall(Resolve(response, (ImpactProblem){.velocity = restitution->velocity,
                                              .offset = rows->offset,
                                              .slack = slack,
                                              .key = key,
                                              .restitution = by_pair ? coefficients : NULL,
                                              .inelastic = inelastic}));
  PetscCall(PetscFree3(slack, key, coefficients));
  if (!restitution->impact->statistics.converged) PetscCall(FailAtRow(response, restitution->impact->culprit));
  PetscCall(VecGetArrayRead(restitution->qp.forces, &forces));
  ResponseAddForces(response, forces);
  PetscCall(VecRestoreArrayRead(restitution->qp.forces, &forces));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ResponseProjectOnCoupledRows(Response *response, bool homogeneous, Vec motion)
{
  ReLCPImpact impact = response->lcp->restitution->impact;
  int         culprit = -1;

  PetscFunctionBegin;
  if (response->lcp->reason < 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ResponseBeginRows(response, true));
  PetscCall(Assemble(response->lcp));
  PetscCall(Resolve(
      response,
      (ImpactProblem){.velocity = motion, .offset = homogeneous ? NULL : response->rows->offset, .inelastic = true}));
  if (impact->statistics.converged) PetscFunctionReturn(PETSC_SUCCESS);
  for (int r = 0, assembled = 0; r < response->coupled.count; r++)
    if (response->coupled.items[r].group.hit && assembled++ == impact->culprit) culprit = r;
  PetscCall(FailAtRow(response, culprit));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ResponsePush(Response *response, Vec motion)
{
  const Bodies *bodies = response->lcp->bodies;
  double(*load)[MOTION], (*u)[MOTION];

  PetscFunctionBegin;
  PetscCall(PetscCalloc1(bodies->total + 1, &load));
  for (int k = 0; k < response->count; k++) {
    ContactResponse *own = &response->responses[k];
    const Link       link = response->contacts[k].link;
    PairRow          sum = {0};

    for (int d = 0; d < 3; d++) PairRowAdd(&sum, own->push[d], &own->row[d]), own->push[d] = 0;
    for (int side = 0; side < (link.b < 0 ? 1 : 2); side++) {
      double *total = load[side ? link.b : link.a];

      AddScaled(total, side ? 1 : -1, sum.n, total);
      AddScaled(total + 3, side ? 1 : -1, sum.torque[side], total + 3);
    }
  }
  PetscCall(HaloAdd(bodies, HALO_MOTION, load));
  PetscCall(VecGetArray(motion, (double **)&u));
  for (int i = 0; i < bodies->owned; i++) {
    double change[MOTION];

    MobilityApply(&response->lcp->restitution->detector.mobility[i], load[i], load[i] + 3, change, change + 3);
    for (int k = 0; k < MOTION; k++) u[i][k] += change[k];
  }
  PetscCall(VecRestoreArray(motion, (double **)&u));
  PetscCall(PetscFree(load));
  PetscFunctionReturn(PETSC_SUCCESS);
}
