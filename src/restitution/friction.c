/* The friction of impacts, for each kind of group. */
#include "dynamics/dynamics.h"
#include "lcp/qp/tuning.h"
#include "restitution/response.h"
#include "restitution/routh.h"

void ResponsePrepareFriction(Response *response)
{
  const Contacts *contacts = response->lcp->contacts;

  for (int k = 0; k < response->count; k++) {
    const ContactCandidate *found = &response->contacts[k].found;
    ContactResponse        *own = &response->responses[k];
    FrictionContact         rows = {0};

    own->coefficient = ContactsMaterial(contacts, PairOfContact(contacts, &found->contact), found->row.n).friction;
    if (own->coefficient == 0) continue;
    ContactsSetFrictionRows(contacts, found, &rows);
    for (int d = 0; d < 3; d++) own->row[d] = rows.row[d], own->offset[d] = rows.offset[d];
  }
}

/* Adds two tangential impulses to a contact's total. */
static void AddFriction(Response *response, int k, const double impulse[2])
{
  double *total = response->contacts[k].friction;

  for (int d = 0; d < 2; d++) AddScaled(total, impulse[d], response->responses[k].row[1 + d].n, total);
}

static bool IsSingle(const Response *response, int k)
{
  return response->responses[k].group.kind == GROUP_SINGLE;
}

/* Sets the mobility of each single contact from the motion that a unit impulse along each of its rows causes. */
static PetscErrorCode MeasureMobilities(Response *response, bool jointed, RoughImpact impacts[])
{
  Bodies *bodies = response->lcp->bodies;
  Vec     motion;

  PetscFunctionBegin;
  PetscCall(VecDuplicate(response->lcp->restitution->velocity, &motion));
  for (int d = 0; d < 3; d++) {
    for (int k = 0; k < response->count; k++) response->responses[k].push[d] = IsSingle(response, k);
    PetscCall(VecSet(motion, 0));
    PetscCall(ResponsePush(response, motion));
    if (jointed) PetscCall(ResponseProjectOnCoupledRows(response, true, motion));
    PetscCall(BodiesSetMotions(bodies, motion));
    for (int k = 0; k < response->count; k++)
      for (int e = 0; IsSingle(response, k) && e <= d; e++)
        impacts[k].mobility[d][e] = impacts[k].mobility[e][d] =
            PairRowApply(&response->responses[k].row[e], response->contacts[k].link, bodies);
  }
  PetscCall(VecDestroy(&motion));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ResponseIntegrateSingles(Response *response)
{
  enum { ANY, JOINTED, FLAGS };
  ReLCP        lcp = response->lcp;
  double       flags[FLAGS] = {0};
  RoughImpact *impacts;

  PetscFunctionBegin;
  for (int k = 0; k < response->count; k++)
    if (IsSingle(response, k)) flags[ANY] = 1, flags[JOINTED] += response->responses[k].group.jointed;
  PetscCall(Reduce(ReLCPComm(lcp), MPI_MAX, FLAGS, flags));
  if (flags[ANY] == 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscMalloc1(response->count + 1, &impacts));
  PetscCall(MeasureMobilities(response, flags[JOINTED] > 0, impacts));
  PetscCall(BodiesSetMotions(lcp->bodies, lcp->restitution->velocity));
  for (int k = 0; k < response->count; k++) {
    ContactResponse *own = &response->responses[k];
    double           impulse[3];

    if (!IsSingle(response, k) || !ResponseApproaches(response, k)) continue;
    for (int d = 0; d < 3; d++) impacts[k].velocity[d] = ResponseSpeed(response, k, d);
    impacts[k].friction = own->coefficient, impacts[k].restitution = ResponseRestitution(response, k);
    if (!RouthIntegrate(&impacts[k], impulse)) continue;
    Copy(impulse, own->push);
    response->contacts[k].force = own->compression = impulse[0];
    AddFriction(response, k, impulse + 1);
  }
  PetscCall(PetscFree(impacts));
  PetscCall(ResponsePush(response, lcp->restitution->velocity));
  PetscCall(BodiesSetMotions(lcp->bodies, lcp->restitution->velocity));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Appends a cone under Coulomb's law, with the given first row. */
static PetscErrorCode AppendCone(Response *response, int k, const PairRow *first, double offset)
{
  ImpactContact         *contact = &response->contacts[k];
  const ContactResponse *own = &response->responses[k];
  Rows                  *rows = response->rows;
  const int              r = contact->friction_row = rows->count;

  PetscFunctionBegin;
  PetscCall(ResponseAppendRow(response, contact->link, first, offset));
  for (int d = 1; d < 3; d++) PetscCall(ResponseAppendRow(response, contact->link, &own->row[d], own->offset[d]));
  for (int d = 0; d < 3; d++) rows->kind[r + d] = RELCP_BLOCK_CONE;
  rows->friction[r] = own->coefficient;
  rows->coulomb[r] = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Solves the rows from the present velocity, for their forces and `motion`. */
static PetscErrorCode SolveCones(ReLCP lcp, Vec motion, QpResult *result)
{
  PetscFunctionBegin;
  PetscCall(QpSolve(&lcp->restitution->qp,
                    &(QpProblem){.W = lcp->dynamics->W,
                                 .free_motion = lcp->restitution->velocity,
                                 .motion = motion,
                                 .bodies = lcp->bodies,
                                 .accuracy = solve_accuracy * lcp->tolerance,
                                 .stuck_accuracy = INFINITY},
                    result));
  lcp->statistics.qp_iterations += result->iterations;
  lcp->statistics.friction_error = Max(lcp->statistics.friction_error, result->friction_error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The impulses of a solve that has run out of iterations are within their cones, and better than none. */
static bool IsUsable(const QpResult *result)
{
  return (result->outcome == QP_SOLVED || result->outcome == QP_UNCONVERGED) && isfinite(result->residual);
}

/* The compression is the inelastic impact under Coulomb's law. With its friction applied beforehand, it is also the
   frictionless inelastic impact, to which the operator adds the normal impulses of the expansion. */
PetscErrorCode ResponseCompress(Response *response)
{
  ReLCP    lcp = response->lcp;
  Rows    *rows = response->rows;
  bool     any = false;
  QpResult result;
  Vec      motion;

  PetscFunctionBegin;
  for (int k = 0; k < response->count; k++) any = any || response->responses[k].group.kind == GROUP_PHASED;
  PetscCall(AllreduceOr(ReLCPComm(lcp), &any));
  if (!any) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ResponseBeginRows(response, true));
  for (int k = 0; k < response->count; k++) {
    const ImpactContact *contact = &response->contacts[k];
    const double         offset =
        contact->found.offset - (ResponseApproaches(response, k) ? 0 : Min(ResponseSpeed(response, k, 0), 0));

    if (response->responses[k].group.kind != GROUP_PHASED) continue;
    if (response->responses[k].coefficient > 0) PetscCall(AppendCone(response, k, &contact->found.row, offset));
    else PetscCall(ResponseAppendRow(response, contact->link, &contact->found.row, offset));
  }
  PetscCall(VecDuplicate(lcp->restitution->velocity, &motion));
  PetscCall(SolveCones(lcp, motion, &result));
  PetscCall(VecDestroy(&motion));
  for (int k = 0; IsUsable(&result) && k < response->count; k++) {
    ContactResponse *own = &response->responses[k];

    if (own->group.kind != GROUP_PHASED || own->coefficient == 0) continue;
    const double *impulse = rows->force + response->contacts[k].friction_row;

    own->compression = impulse[0], own->push[1] = impulse[1], own->push[2] = impulse[2];
    AddFriction(response, k, impulse + 1);
  }
  PetscCall(ResponsePush(response, lcp->restitution->velocity));
  PetscCall(BodiesSetMotions(lcp->bodies, lcp->restitution->velocity));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Sets the offsets of the normal problem so that the present velocity violates no row, and satisfies the coupled rows
   exactly. */
static PetscErrorCode MatchOffsetsToVelocity(Response *response)
{
  Rows   *rows = response->rows;
  double *speeds;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(rows->count + 1, &speeds));
  PetscCall(ResponseRowSpeeds(response, response->lcp->restitution->velocity, speeds));
  for (int r = 0; r < rows->count; r++)
    rows->offset[r] = r < response->coupled.count ? -speeds[r] : Max(rows->offset[r], -speeds[r]);
  PetscCall(PetscFree(speeds));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The operator may give a contact less than its impulse in the compression. Takes back the friction beyond its cone.
   Returns whether there was any. */
static bool WithdrawExcessFriction(Response *response, int k)
{
  const ImpactContact *contact = &response->contacts[k];
  ContactResponse     *own = &response->responses[k];
  const double         friction = Norm(contact->friction), limit = own->coefficient * contact->force;

  if (own->group.kind != GROUP_PHASED || friction <= limit) return false;
  for (int d = 1; d < 3; d++) own->push[d] = (limit / friction - 1) * Dot(contact->friction, own->row[d].n);
  AddFriction(response, k, own->push + 1);
  return true;
}

/* The normal impulse is already known. So the cone's first row has a zero column, and a compliance and an offset that
   fix its force at that impulse. */
static PetscErrorCode AppendBoundedFriction(Response *response, int k, double normal_impulse)
{
  const ImpactContact *contact = &response->contacts[k];
  const double         compliance =
      PairRowMobility(response->lcp->restitution->detector.mobility, contact->link, &contact->found.row);

  PetscFunctionBegin;
  PetscCall(AppendCone(response, k, &(PairRow){0}, -compliance * normal_impulse));
  response->rows->compliance[contact->friction_row] = compliance;
  response->rows->force[contact->friction_row] = normal_impulse;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Maximum dissipation, with each friction impulse bounded by mu times its normal impulse. The normal rows stay in the
   problem, so that friction makes no contact approach. */
PetscErrorCode ResponseSolveFriction(Response *response, bool *solved)
{
  enum { BOUNDED, WITHDRAWN, FLAGS };
  ReLCP    lcp = response->lcp;
  Rows    *rows = response->rows;
  double   flags[FLAGS] = {0};
  QpResult result;
  Vec      motion;

  PetscFunctionBegin;
  PetscCall(MatchOffsetsToVelocity(response));
  for (int k = 0; k < response->count; k++) {
    const double normal_impulse = response->contacts[k].force - response->responses[k].compression;

    response->contacts[k].friction_row = 0;
    flags[WITHDRAWN] += WithdrawExcessFriction(response, k);
    if (response->responses[k].coefficient * normal_impulse <= 0) continue;
    PetscCall(AppendBoundedFriction(response, k, normal_impulse));
    flags[BOUNDED] = 1;
  }
  PetscCall(Reduce(ReLCPComm(lcp), MPI_MAX, FLAGS, flags));
  if (flags[WITHDRAWN] > 0) PetscCall(ResponsePush(response, lcp->restitution->velocity));
  *solved = flags[WITHDRAWN] == 0;
  if (flags[BOUNDED] == 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecDuplicate(lcp->restitution->velocity, &motion));
  PetscCall(SolveCones(lcp, motion, &result));
  *solved = result.outcome == QP_SOLVED;
  if (IsUsable(&result)) {
    PetscCall(VecCopy(motion, lcp->restitution->velocity));
    ResponseAddForces(response, rows->force);
    for (int k = 0; k < response->count; k++)
      if (response->contacts[k].friction_row)
        AddFriction(response, k, rows->force + response->contacts[k].friction_row + 1);
  }
  PetscCall(VecDestroy(&motion));
  PetscFunctionReturn(PETSC_SUCCESS);
}
