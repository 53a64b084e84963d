/* The moves that a type's solve is made of. Nothing here knows what the rows stand for. */
#include <relcp/private/relcpimpl.h>

static PetscErrorCode AskSources(ReLCP lcp, const ReLCPTrial *trial, bool append, bool *changed)
{
  enum { OVERLAP, JOINT_ERROR, CHANGED, NOT_FINITE, ANSWERS };
  double answers[ANSWERS] = {0};

  PetscFunctionBegin;
  PetscCall(VecLockReadPush(trial->motion));
  for (ReLCPSource source = lcp->sources; source && lcp->reason >= 0; source = source->next) {
    double violation = 0, *largest = &answers[source->inspect == ReLCPInspectJoints ? JOINT_ERROR : OVERLAP];

    source->state = append ? SOURCE_APPENDING : SOURCE_MEASURING;
    PetscCall(source->inspect(source, trial, &violation, source->context));
    source->state = SOURCE_IDLE;
    *largest = Max(violation, *largest);
    answers[NOT_FINITE] += isnan(violation) || violation == INFINITY;
  }
  PetscCall(VecLockReadPop(trial->motion));
  answers[CHANGED] = lcp->qp.jacobian.rows.changed;
  PetscCall(Reduce(ReLCPComm(lcp), MPI_MAX, ANSWERS, answers));
  lcp->progress.overlap = answers[OVERLAP];
  lcp->progress.joint_error = answers[JOINT_ERROR];
  lcp->progress.violation = Max(answers[OVERLAP], answers[JOINT_ERROR]);
  *changed = answers[CHANGED] > 0;
  if (answers[NOT_FINITE] > 0)
    PetscCall(ReLCPFail(lcp, RELCP_DIVERGED_NOT_FINITE, (char[MESSAGE_SIZE]){"a source's violation is not finite"}));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPAppendFirstRows(ReLCP lcp)
{
  const ReLCPTrial trial = {0, lcp->problem.free_motion, lcp->dt, lcp->tolerance};
  PetscInt         unknowns;

  PetscFunctionBegin;
  PetscCall(VecGetSize(trial.motion, &unknowns));
  RowsClear(&lcp->qp.jacobian.rows, unknowns);
  lcp->progress = (Progress){0};
  for (ReLCPSource source = lcp->sources; source; source = source->next)
    source->blocks.count = 0, source->warm = lcp->warm;
  PetscCall(AskSources(lcp, &trial, true, &(bool){false}));
  PetscFunctionReturn(PETSC_SUCCESS);
}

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

/* Sets `settled`, or changes the friction's rows for another solve.

   The first rounds aim for the accuracy that the last solve happened to reach, which is rounding in a small scene. The
   last ones only lower the lifts, which cannot cycle. What then floats does so by less in a shorter step. */
static PetscErrorCode RefineFriction(ReLCP lcp, int round, double residual, bool *settled)
{
  enum { EAGER_ROUNDS = 8, FREE_ROUNDS = 60, MOST_ROUNDS = 400 };
  const double  accuracy = lcp->problem.accuracy;
  const double  enough = round < EAGER_ROUNDS ? Clamp(2 * residual, 1e-5 * accuracy, accuracy / 2) : accuracy / 2;
  const bool    late = round >= FREE_ROUNDS;
  Friction     *friction = &lcp->contacts.friction;
  char          detail[MESSAGE_SIZE];
  FrictionError error;

  PetscFunctionBegin;
  PetscCall(BodiesSetMotions(&lcp->bodies, lcp->problem.motion));
  PetscCall(FrictionAssess(friction, &lcp->bodies, &lcp->qp.jacobian.rows, round == 0, &error));
  *settled = error.sinking <= enough && error.floating <= (late ? lcp->tolerance / 2 : enough);
  if (*settled) PetscFunctionReturn(PETSC_SUCCESS);
  if (round == MOST_ROUNDS || (late && error.floating > lcp->tolerance / 2)) {
    snprintf(detail, sizeof(detail), "friction is still off by a gap of %.7g after %d solves",
             Max(error.sinking, error.floating), round + 1);
    PetscCall(ReLCPFail(lcp, RELCP_DIVERGED_MAX_IT, detail));
  } else PetscCall(FrictionRefine(friction, &lcp->qp.jacobian.rows, enough, late));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPSolveRows(ReLCP lcp)
{
  const bool refines =
      lcp->problem.bodies && lcp->contacts.rules.friction && FrictionNeedsRefining(&lcp->contacts.friction);
  Progress *progress = &lcp->progress;
  bool      settled = false;

  PetscFunctionBegin;
  lcp->problem.accuracy = lcp->relaxation * lcp->tolerance / 2;
  lcp->problem.stuck_accuracy = lcp->tolerance;
  /* A solve that was merely slow gets longer at each retry, and longest at the last. */
  lcp->problem.patience = lcp->statistics.retries < lcp->max_retries ? ldexp(1000, (int)lcp->statistics.retries) : 1e5;
  progress->solves++;
  progress->iterations = 0;
  for (int round = 0; !settled && lcp->reason >= 0; round++) {
    QpResult result;

    PetscCall(QpSolve(&lcp->qp, &lcp->problem, &result));
    lcp->statistics.recursions++;
    lcp->statistics.qp_iterations += result.iterations;
    progress->rows = result.rows;
    progress->iterations += result.iterations;
    if (result.outcome != QP_SOLVED) PetscCall(FailInQp(lcp, &result));
    else if (refines) PetscCall(RefineFriction(lcp, round, result.residual, &settled));
    else settled = true;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPInspect(ReLCP lcp, bool append, bool *changed)
{
  Progress        *progress = &lcp->progress;
  const ReLCPTrial trial = {progress->solves, lcp->problem.motion, lcp->dt, lcp->tolerance};

  PetscFunctionBegin;
  PetscCall(AskSources(lcp, &trial, append, changed));

  if (lcp->print_solves)
    PetscCall(PetscPrintf(ReLCPComm(lcp), "%3" PetscInt_FMT " ReLCP overlap %.6e, %lld rows, %lld QP iterations\n",
                          progress->solves, progress->violation, (long long)progress->rows,
                          (long long)progress->iterations));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPSetProblem(ReLCP lcp, const Bodies *bodies, Mat W, Vec free_motion, Vec motion)
{
  PetscFunctionBegin;
  PetscCall(PetscObjectReference((PetscObject)W));
  PetscCall(MatDestroy(&lcp->problem.W));
  lcp->problem =
      (QpProblem){.W = W, .free_motion = free_motion, .motion = motion, .bodies = bodies, .sources = lcp->sources};
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPRecurse(ReLCP lcp)
{
  PetscFunctionBegin;
  PetscUseTypeMethod(lcp, solve);
  if (lcp->reason < 0) PetscFunctionReturn(PETSC_SUCCESS);
  for (ReLCPSource source = lcp->sources; source; source = source->next) PetscCall(SourceRemember(source));
  lcp->statistics.constraints = lcp->progress.rows;
  double *overlap =
      lcp->problem.bodies && lcp->bodies.proxies ? &lcp->statistics.proxy_overlap : &lcp->statistics.max_overlap;

  *overlap = Max(*overlap, lcp->progress.overlap);
  lcp->statistics.joint_error = Max(lcp->statistics.joint_error, lcp->progress.joint_error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPPrintReason(ReLCP lcp)
{
  const char *text;

  PetscFunctionBegin;
  if (!lcp->print_reason) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ReLCPGetConvergedReasonString(lcp, &text));
  PetscCall(PetscPrintf(ReLCPComm(lcp), "ReLCP %s after %" PetscInt_FMT " recursions due to %s\n",
                        lcp->reason > 0 ? "converged" : "did not converge", lcp->progress.solves, text));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSolve - Runs the recursion on the application's own unknowns, with no bodies and no time

  Collective

  Input Parameters:
+ W           - a symmetric positive semidefinite matrix
- free_motion - u0

  Output Parameter:
. motion - u0 + W D forces: the point nearest to u0, in the norm of W's inverse, that satisfies all sources

.seealso: `ReLCPAddSource()`
@*/
PetscErrorCode ReLCPSolve(ReLCP lcp, Mat W, Vec free_motion, Vec motion)
{
  PetscInt rows, columns, in, out;

  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck(!lcp->bodies.swarm && !lcp->bodies_path && !lcp->recipe.wanted, ReLCPComm(lcp), PETSC_ERR_ARG_WRONGSTATE,
             "A solver that has bodies is advanced by ReLCPStep()");
  PetscCheck(free_motion != motion, ReLCPComm(lcp), PETSC_ERR_ARG_IDN,
             "The motion and the free motion must be different vectors");
  PetscCall(MatGetLocalSize(W, &rows, &columns));
  PetscCall(VecGetLocalSize(free_motion, &in));
  PetscCall(VecGetLocalSize(motion, &out));
  PetscCheck(rows == in && columns == in && out == in, PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
             "Local sizes differ: W is %" PetscInt_FMT " x %" PetscInt_FMT ", and the vectors have %" PetscInt_FMT
             " and %" PetscInt_FMT,
             rows, columns, in, out);
  PetscCall(QpChooseTaoType(&lcp->qp, false, lcp->sources, &(TaoType){NULL}));
  PetscCall(ReLCPSetProblem(lcp, NULL, W, free_motion, motion));
  lcp->statistics = (ReLCPStatistics){0};
  lcp->reason = RELCP_CONVERGED_ITERATING;
  lcp->dt = 0;
  lcp->relaxation = 1;
  PetscCall(ReLCPRecurse(lcp));
  PetscCall(ReLCPPrintReason(lcp));
  PetscCall(PetscObjectViewFromOptions((PetscObject)lcp, NULL, "-relcp_view"));
  PetscCheck(lcp->reason > 0 || !lcp->raise_failure, ReLCPComm(lcp), PETSC_ERR_NOT_CONVERGED, "The solve failed. %s",
             lcp->failure);
  PetscFunctionReturn(PETSC_SUCCESS);
}
