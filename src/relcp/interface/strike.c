/* The blows of a step go through the impact operator, and then get their friction. Both problems have the ties as
   their first rows, and then a row for each blow. */
#include <relcp/private/relcpimpl.h>

static Blow *BlowAt(ReLCP lcp, int k)
{
  return (Blow *)lcp->contacts.blows.items + k;
}

static double Speed(ReLCP lcp, const Blow *blow)
{
  return PairRowApply(&blow->found.row, blow->link, &lcp->bodies) + blow->found.offset;
}

static PetscErrorCode AppendRow(Rows *rows, Link link, const PairRow *row, double offset)
{
  PetscFunctionBegin;
  PetscCall(RowsGrow(rows, 1, &link.row));
  rows->link[link.row] = link;
  rows->pair[link.row] = *row;
  rows->offset[link.row] = offset;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Ties are the step's rows that pass an impulse on: those of rigid joints, and the rigid ones of an application's
   sources that are closed. A spring takes time to do so. */
static PetscErrorCode AppendTies(ReLCP lcp, Rows *rows)
{
  const Rows     *step = &lcp->qp.jacobian.rows;
  const RowEntry *entries = step->entries.items;
  List           *ties = &lcp->rebound.ties;

  PetscFunctionBegin;
  ties->count = 0;
  for (int r = 0, e = 0, end; r < step->count; r++, e = end) {
    for (end = e; end < step->entries.count && entries[end].row == r;) end++;
    const bool free = step->kind[r] == RELCP_BLOCK_FREE;
    const bool pushes = step->force[r] > 0 && (step->kind[r] == RELCP_BLOCK_UNILATERAL || step->friction[r] >= 0);

    if (step->compliance[r] > 0 || !(free || (end > e && pushes))) continue;
    ListAppend(ties, &r, sizeof(r));
    PetscCall(AppendRow(rows, step->link[r], &step->pair[r], 0));
    if (free) rows->kind[rows->count - 1] = RELCP_BLOCK_FREE;
    for (int k = e; k < end; k++)
      ListAppend(&rows->entries, &(RowEntry){rows->count - 1, entries[k].column, entries[k].value}, sizeof(RowEntry));
  }
  PetscCall(ListCheck(ties));
  PetscCall(ListCheck(&rows->entries));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Sets the offsets of the first rows so that the present velocity neither violates them nor, if they are ties, opens
   them. */
static PetscErrorCode LevelOffsets(ReLCP lcp, int count)
{
  Jacobian     *J = &lcp->rebound.qp.jacobian;
  Vec           opening;
  const double *values;

  PetscFunctionBegin;
  PetscCall(MatCreateVecs(J->D, &opening, NULL));
  PetscCall(MatMultTranspose(J->D, lcp->rebound.velocity, opening));
  PetscCall(VecGetArrayRead(opening, &values));
  for (int r = 0; r < count; r++)
    J->rows.offset[r] = r < lcp->rebound.ties.count ? -values[r] : Max(J->rows.offset[r], -values[r]);
  PetscCall(VecRestoreArrayRead(opening, &values));
  PetscCall(VecDestroy(&opening));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AssembleNormals(ReLCP lcp)
{
  Jacobian *J = &lcp->rebound.qp.jacobian;

  PetscFunctionBegin;
  RowsClear(&J->rows, lcp->qp.jacobian.rows.unknowns);
  J->kernels = lcp->qp.jacobian.kernels;
  PetscCall(AppendTies(lcp, &J->rows));
  for (int k = 0; k < lcp->contacts.blows.count; k++)
    PetscCall(AppendRow(&J->rows, BlowAt(lcp, k)->link, &BlowAt(lcp, k)->found.row, BlowAt(lcp, k)->found.offset));
  PetscCall(QpFitSizes(&lcp->rebound.qp, &lcp->bodies, lcp->rebound.velocity));
  PetscCall(LevelOffsets(lcp, lcp->rebound.ties.count));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Pairs come in the order of their ids, and a body's walls after its partners. */
static double KeyOf(ReLCP lcp, const Blow *blow)
{
  const Pair  *pair = PairOfContact(&lcp->contacts, &blow->found.contact);
  const Body  *body = lcp->bodies.body;
  const IdPair ids = IdPairOf(body[pair->i].id, body[pair->j < 0 ? pair->i : pair->j].id);
  const double distance = (double)ids.high - (double)ids.low;

  return (double)ids.low + (pair->j < 0 ? 1 + 0.25 / pair->j : log2(1 + distance) / 128);
}

static PetscErrorCode Fail(ReLCP lcp, int row, ReLCPConvergedReason reason, const char *what)
{
  const int    ties = lcp->rebound.ties.count;
  char         detail[MESSAGE_SIZE] = "", name[NAME_SIZE];
  ReLCPContact contact;

  PetscFunctionBegin;
  if (row >= ties) {
    BlowDescribe(&lcp->contacts, BlowAt(lcp, row - ties), &contact);
    ReLCPNameContact(&contact, name);
  } else if (row >= 0) ReLCPNameRow(lcp, ((const int *)lcp->rebound.ties.items)[row], name);
  if (row >= 0) snprintf(detail, sizeof(detail), "the impact of %s %s", name, what);
  PetscCall(ReLCPFail(lcp, reason, detail));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Adds forces, of the ties and then of the blows, to those that the step reports. */
static void AddForces(ReLCP lcp, const double forces[])
{
  const List *ties = &lcp->rebound.ties;

  for (int r = 0; r < ties->count; r++) lcp->qp.jacobian.rows.force[((const int *)ties->items)[r]] += forces[r];
  for (int k = 0; k < lcp->contacts.blows.count; k++) BlowAt(lcp, k)->force += forces[ties->count + k];
}

static PetscErrorCode Bounce(ReLCP lcp)
{
  Rebound      *rebound = &lcp->rebound;
  const Rows   *rows = &rebound->qp.jacobian.rows;
  ReLCPImpact   impact = rebound->impact;
  double       *slack, *key;
  bool         *bilateral;
  const double *forces;
  Mat           W;

  PetscFunctionBegin;
  PetscCall(PetscCalloc3(rows->count + 1, &slack, rows->count + 1, &key, rows->count + 1, &bilateral));
  for (int r = 0; r < rows->count; r++) {
    const Blow *blow = r < rebound->ties.count ? NULL : BlowAt(lcp, r - rebound->ties.count);

    bilateral[r] = rows->kind[r] == RELCP_BLOCK_FREE;
    if (blow) slack[r] = blow->slack, key[r] = KeyOf(lcp, blow);
  }
  impact->seed = lcp->bodies.seed;
  PetscCall(MobilityAssemble(lcp->dynamics.W, rebound->qp.jacobian.sparse ? NULL : &rebound->qp.jacobian.busy, &W));
  PetscCall(ImpactResolve(impact,
                          &(ImpactProblem){rebound->qp.jacobian.D, W, rebound->velocity, rows->offset, slack, bilateral,
                                           key, lcp->statistics.step},
                          rebound->qp.forces));
  PetscCall(MatDestroy(&W));
  PetscCall(PetscFree3(slack, key, bilateral));
  lcp->statistics.impact_rounds += impact->statistics.rounds;
  lcp->statistics.qp_iterations += impact->statistics.qp_iterations;
  if (!impact->statistics.converged) PetscCall(Fail(lcp, impact->culprit, RELCP_DIVERGED_IMPACT, impact->failure));
  PetscCall(VecGetArrayRead(rebound->qp.forces, &forces));
  AddForces(lcp, forces);
  PetscCall(VecRestoreArrayRead(rebound->qp.forces, &forces));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The first row of the cone moves nothing: it is a spring whose force is always that of the blow. */
static PetscErrorCode AppendDisc(ReLCP lcp, Blow *blow, double coefficient, Rows *rows)
{
  Grip         grip = {0};
  const int    r = blow->disc = rows->count;
  const double compliance = PairRowMobility(lcp->rebound.judge.mobility, blow->link, &blow->found.row);

  PetscFunctionBegin;
  ContactsFrame(&lcp->contacts, &blow->found, &grip);
  PetscCall(AppendRow(rows, blow->link, &(PairRow){0}, -compliance * blow->force));
  for (int k = 1; k < 3; k++) PetscCall(AppendRow(rows, blow->link, &grip.row[k], grip.offset[k]));
  for (int k = 0; k < 3; k++) rows->kind[r + k] = RELCP_BLOCK_CONE;
  rows->compliance[r] = compliance;
  rows->force[r] = blow->force;
  rows->friction[r] = coefficient;
  rows->coulomb[r] = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Takes as much energy as friction within the blows' bounds can, and closes no contact by it. */
static PetscErrorCode Rub(ReLCP lcp)
{
  Rebound  *rebound = &lcp->rebound;
  Rows     *rows = &rebound->qp.jacobian.rows;
  const int normals = rows->count, ties = rebound->ties.count;
  QpResult  result;
  Vec       before;
  int       rank;

  PetscFunctionBegin;
  PetscCall(LevelOffsets(lcp, normals));
  for (int k = 0; k < lcp->contacts.blows.count; k++) {
    Blow        *blow = BlowAt(lcp, k);
    const double coefficient =
        ContactsCoefficient(&lcp->contacts, PairOfContact(&lcp->contacts, &blow->found.contact), blow->found.row.n);

    if (coefficient * blow->force > 0) PetscCall(AppendDisc(lcp, blow, coefficient, rows));
  }
  bool any = rows->count > normals;

  PetscCall(Anywhere(ReLCPComm(lcp), &any));
  if (!any) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecDuplicate(rebound->velocity, &before));
  PetscCall(VecCopy(rebound->velocity, before));
  PetscCall(QpSolve(&rebound->qp,
                    &(QpProblem){.W = lcp->dynamics.W,
                                 .free_motion = before,
                                 .motion = rebound->velocity,
                                 .bodies = &lcp->bodies,
                                 .accuracy = lcp->tolerance / 2,
                                 .stuck_accuracy = INFINITY,
                                 .patience = INFINITY},
                    &result));
  PetscCall(VecDestroy(&before));
  lcp->statistics.qp_iterations += result.iterations;
  AddForces(lcp, rows->force);
  for (int k = 0; k < lcp->contacts.blows.count; k++) {
    Blow *blow = BlowAt(lcp, k);

    if (blow->disc && result.worst_row >= blow->disc && result.worst_row < blow->disc + 3) result.worst_row = ties + k;
    for (int r = blow->disc + 1; blow->disc && r < blow->disc + 3; r++)
      AddScaled(blow->friction, rows->force[r], rows->pair[r].n, blow->friction);
  }
  PetscCallMPI(MPI_Comm_rank(ReLCPComm(lcp), &rank));
  if (result.outcome != QP_SOLVED)
    PetscCall(Fail(lcp, rank == result.worst_rank ? result.worst_row : -1, RELCP_DIVERGED_QP,
                   "has friction that the inner solver did not find"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPStrike(ReLCP lcp)
{
  List *blows = &lcp->contacts.blows;
  bool  violated = false;
  int   kept = 0;

  PetscFunctionBegin;
  for (int k = 0; k < blows->count; k++) violated = violated || Speed(lcp, BlowAt(lcp, k)) < -BlowAt(lcp, k)->slack;
  PetscCall(Anywhere(ReLCPComm(lcp), &violated));
  if (violated) {
    PetscCall(AssembleNormals(lcp));
    PetscCall(Bounce(lcp));
    if (lcp->reason > 0 && lcp->contacts.rules.friction) PetscCall(Rub(lcp));
  }
  for (int k = 0; k < blows->count; k++)
    if (BlowAt(lcp, k)->force > 0) *BlowAt(lcp, kept++) = *BlowAt(lcp, k);
  blows->count = kept;
  PetscFunctionReturn(PETSC_SUCCESS);
}
