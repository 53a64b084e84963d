/* One solve of the recursion, which under friction may take several QPs. */
#include <relcp/private/relcpimpl.h>

static PetscErrorCode FailInQp(ReLCP lcp, const QpResult *result)
{
  char detail[MESSAGE_SIZE] = "", row[NAME_SIZE];
  int  rank;

  PetscFunctionBegin;
  if (result->outcome == QP_NOT_FINITE) {
    PetscCall(ReLCPFail(lcp, RELCP_DIVERGED_NOT_FINITE,
                        (char[MESSAGE_SIZE]){"a row, the mobility or the free motion is not finite"}));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCallMPI(MPI_Comm_rank(ReLCPComm(lcp), &rank));
  if (rank == result->worst_rank) {
    ReLCPNameRow(lcp, result->worst_row, row);
    if (result->outcome == QP_INFEASIBLE)
      snprintf(detail, sizeof(detail), "no motion satisfies all constraints; the worst is that of %s", row);
    else
      snprintf(detail, sizeof(detail), "the inner solver stopped after %lld iterations with a gap error of %.7g at %s",
               (long long)result->iterations, result->residual, row);
  }
  PetscCall(ReLCPFail(lcp, result->outcome == QP_INFEASIBLE ? RELCP_DIVERGED_JAMMED : RELCP_DIVERGED_QP, detail));
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  int    round, record_round;
  double record; /* the error at the last clear progress */
  bool   late, settled;
} Refinement;

/* The first rounds aim for the accuracy that the last solve happened to reach, which is rounding in a small scene.
   Once progress has stalled, the lifts are only lowered, which cannot cycle. What then floats does so by less in a
   shorter step. */
static PetscErrorCode RefineFriction(ReLCP lcp, Refinement *r, double accuracy, double residual)
{
  enum { EAGER_ROUNDS = 8, STALL = 100, MOST_ROUNDS = 2000 };
  const double  enough = r->round < EAGER_ROUNDS ? Clamp(2 * residual, 1e-5 * accuracy, accuracy / 2) : accuracy / 2;
  Friction     *friction = &lcp->contacts.friction;
  char          detail[MESSAGE_SIZE];
  FrictionError error;

  PetscFunctionBegin;
  PetscCall(BodiesSetMotions(&lcp->bodies, lcp->problem.motion));
  PetscCall(FrictionAssess(friction, &lcp->bodies, &lcp->qp.jacobian.rows, r->round == 0, &error));
  const double worst = Max(error.sinking, error.floating);

  if (worst < 0.8 * r->record) r->record = worst, r->record_round = r->round;
  r->late = r->late || (r->round > r->record_round + STALL &&
                        (error.floating <= lcp->tolerance / 2 || r->round > r->record_round + 2 * STALL));
  r->settled =
      residual <= accuracy && error.sinking <= enough && error.floating <= (r->late ? lcp->tolerance / 2 : enough);
  /* Rows that are about to change again need not be solved well. */
  lcp->problem.accuracy = r->late ? accuracy : Max(accuracy, 0.3 * worst);
  if (r->settled) PetscFunctionReturn(PETSC_SUCCESS);
  if (r->round == MOST_ROUNDS || (r->late && error.floating > lcp->tolerance / 2)) {
    snprintf(detail, sizeof(detail), "friction is still off by a gap of %.7g after %d solves", worst, r->round + 1);
    PetscCall(ReLCPFail(lcp, RELCP_DIVERGED_MAX_IT, detail));
  } else PetscCall(FrictionRefine(friction, &lcp->qp.jacobian.rows, Max(enough, 0.2 * error.sinking), r->late));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPSolveRows(ReLCP lcp)
{
  const bool refines =
      lcp->problem.bodies && lcp->contacts.rules.friction && FrictionNeedsRefining(&lcp->contacts.friction);
  const double accuracy = lcp->relaxation * lcp->tolerance * (lcp->problem.loose ? 2 : 0.5);
  Progress    *progress = &lcp->progress;

  PetscFunctionBegin;
  lcp->problem.accuracy = accuracy;
  lcp->problem.stuck_accuracy = lcp->tolerance;
  /* A solve that was merely slow gets longer at each retry, and longest at the last. */
  lcp->problem.patience =
      lcp->statistics.retries < lcp->max_retries ? 700 * pow(1.5, (double)lcp->statistics.retries) : 1e5;
  progress->solves++;
  progress->iterations = 0;
  for (Refinement r = {.record = INFINITY}; !r.settled && lcp->reason >= 0; r.round++) {
    QpResult result;

    PetscCall(QpSolve(&lcp->qp, &lcp->problem, &result));
    lcp->statistics.recursions++;
    lcp->statistics.qp_iterations += result.iterations;
    progress->rows = result.rows;
    progress->iterations += result.iterations;
    if (result.outcome != QP_SOLVED) PetscCall(FailInQp(lcp, &result));
    else if (refines) PetscCall(RefineFriction(lcp, &r, accuracy, result.residual));
    else r.settled = true;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
