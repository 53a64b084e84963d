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
