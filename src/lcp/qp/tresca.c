/* Tresca's problem, which finishes a solve under Coulomb's law: each friction limit is frozen at mu times its normal
   force. It is convex, so its gaps can be made accurate, and it has no lift. Its proximal term alone often
   suffices, and leaves a far smaller error. */
#include "lcp/qp/qp.h"
#include "lcp/qp/tuning.h"

/* Saves the rows before they are rewritten. Those that have been saved before keep their limit and proximal term. */
static PetscErrorCode SaveRows(Qp *qp)
{
  const Rows *rows = &qp->jacobian.rows;
  const int   known = qp->friction.rows.count;

  PetscFunctionBegin;
  ListSetCount(&qp->friction.rows, rows->count);
  PetscCall(ListCheck(&qp->friction.rows.untyped));
  for (int r = 0; r < rows->count; r++) {
    FrozenRow *saved = &qp->friction.rows.items[r];

    if (r >= known) *saved = (FrozenRow){0};
    saved->offset = rows->offset[r], saved->compliance = rows->compliance[r];
    saved->friction = rows->friction[r], saved->force = rows->force[r];
  }
  qp->friction.frozen = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void AddProximalTerm(Qp *qp)
{
  Rows            *rows = &qp->jacobian.rows;
  const FrozenRow *saved = qp->friction.rows.items;

  for (int r = 0; r < rows->count; r++) {
    rows->compliance[r] += saved[r].proximal_compliance;
    rows->offset[r] -= saved[r].proximal_compliance * saved[r].proximal_force;
  }
}

/* Rewrites the rows. The tangential ones get a compliance about their present forces, which is `softness` times their
   diagonal. With `limits` those are frozen, and each keeps the share `kept` of its last value. */
static PetscErrorCode Freeze(Qp *qp, double softness, bool limits, double kept)
{
  Rows         *rows = &qp->jacobian.rows;
  const double *scale;

  PetscFunctionBegin;
  if (kept == 0) qp->friction.rows.count = 0;
  PetscCall(SaveRows(qp));
  FrozenRow *saved = qp->friction.rows.items;

  PetscCall(VecGetArrayRead(qp->scale, &scale));
  for (int r = 0; r < rows->count; r++) {
    if (!rows->coulomb[r]) continue;
    if (limits) {
      saved[r].limit = kept * saved[r].limit + (1 - kept) * rows->friction[r] * Max(rows->force[r], 0);
      rows->friction[r] = 0;
    }
    for (int t = r + 1; t < r + 3 && scale[t] > 0; t++)
      saved[t].proximal_compliance = softness / (scale[t] * scale[t]), saved[t].proximal_force = rows->force[t];
  }
  PetscCall(VecRestoreArrayRead(qp->scale, &scale));
  AddProximalTerm(qp);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void Thaw(Qp *qp)
{
  Rows            *rows = &qp->jacobian.rows;
  const FrozenRow *saved = qp->friction.rows.items;

  for (int r = 0; r < rows->count; r++)
    rows->offset[r] = saved[r].offset, rows->compliance[r] = saved[r].compliance, rows->friction[r] = saved[r].friction;
  qp->friction.frozen = false;
}

/* Lowers the offset of each loaded cone, so that its gap is the least of those that are nearly parallel to it between
   the same bodies. Otherwise all its force would have to move to that one, which takes an iteration very long, and
   leaves its friction behind. The rows only get stricter. qp->gaps must be those of the present forces. */
static PetscErrorCode LevelGaps(Qp *qp)
{
  Rows         *rows = &qp->jacobian.rows;
  const int     bodies = qp->problem->bodies->total;
  const double *gaps;
  int          *last, *previous; /* lists of the cones by their first body */

  PetscFunctionBegin;
  PetscCall(PetscMalloc2(bodies, &last, rows->count, &previous));
  for (int i = 0; i < bodies; i++) last[i] = -1;
  PetscCall(VecGetArrayRead(qp->gaps, &gaps));
  for (int r = 0; r < rows->count; r++) {
    if (!rows->coulomb[r] || rows->disabled[r] || rows->link[r].a < 0) continue;
    previous[r] = last[rows->link[r].a];
    last[rows->link[r].a] = r;
  }
  for (int i = 0; i < bodies; i++)
    for (int r = last[i]; r >= 0; r = previous[r]) {
      double least = gaps[r];

      for (int s = last[i]; s >= 0 && rows->force[r] > 0; s = previous[s])
        if (rows->link[s].b == rows->link[r].b && Dot(rows->pair[r].n, rows->pair[s].n) > parallel_cosine)
          least = Min(least, gaps[s]);
      rows->offset[r] -= gaps[r] - least;
    }
  PetscCall(VecRestoreArrayRead(qp->gaps, &gaps));
  PetscCall(PetscFree2(last, previous));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Says whether the run was stopped at that number of iterations. */
static PetscErrorCode RunFor(Qp *qp, PetscInt iterations, QpResult *result, bool *stopped)
{
  const PetscInt64 before = result->iterations;

  PetscFunctionBegin;
  qp->friction.frozen_iterations = iterations;
  PetscCall(QpRunToAccuracy(qp, result));
  *stopped = result->outcome == QP_UNCONVERGED && !qp->interrupted && result->iterations - before >= iterations;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The gaps drift apart again as the motion changes, so they are levelled anew at doubling intervals. */
static PetscErrorCode RunLevelled(Qp *qp, PetscInt budget, QpResult *result)
{
  Rows *rows = &qp->jacobian.rows;
  bool  stopped = true;

  PetscFunctionBegin;
  for (PetscInt iterations = LEVELLED_ITERATIONS; stopped && iterations < budget; iterations *= 2) {
    PetscCall(LevelGaps(qp));
    PetscCall(RunFor(qp, iterations, result, &stopped));
    for (int r = 0; r < rows->count; r++)
      if (rows->coulomb[r]) rows->offset[r] = qp->friction.rows.items[r].offset;
    if (stopped) PetscCall(QpMeasureGradient(qp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Goes back to the forces at which the friction was frozen, and to their motion and gaps. */
static PetscErrorCode RestoreForces(Qp *qp)
{
  Rows   *rows = &qp->jacobian.rows;
  double *forces;

  PetscFunctionBegin;
  PetscCall(VecGetArrayWrite(qp->forces, &forces));
  for (int r = 0; r < rows->count; r++) forces[r] = rows->force[r] = qp->friction.rows.items[r].force;
  PetscCall(VecRestoreArrayWrite(qp->forces, &forces));
  PetscCall(QpRecoverMotion(qp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Bodies that just fit may have no room under levelled rows. So those and the true rows are tried in turn, with a
   growing budget, and only the true ones can fail. */
static PetscErrorCode RunFrozen(Qp *qp, QpResult *result)
{
  bool stopped = true;

  PetscFunctionBegin;
  for (PetscInt budget = FIRST_FROZEN_BUDGET; qp->problem->bodies; budget *= FROZEN_BUDGET_GROWTH) {
    PetscCall(RestoreForces(qp));
    PetscCall(RunLevelled(qp, budget, result));
    if (result->outcome == QP_SOLVED || qp->interrupted) PetscFunctionReturn(PETSC_SUCCESS);
    PetscCall(RestoreForces(qp));
    if (budget >= LAST_FROZEN_BUDGET) break;
    PetscCall(RunFor(qp, budget, result, &stopped));
    if (!stopped) PetscFunctionReturn(PETSC_SUCCESS);
    /* Locked bodies that hardly yield even with frozen friction are nearly wedged. */
    if (qp->friction.driven && qp->problem->may_nudge) {
      result->outcome = QP_INFEASIBLE;
      PetscFunctionReturn(PETSC_SUCCESS);
    }
  }
  PetscCall(RunFor(qp, PETSC_MAX_INT, result, &stopped));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Closing the gaps changes the normal forces. So the limits follow them, for as long as that lowers the error. */
PetscErrorCode QpSolveTresca(Qp *qp, double softness, double tolerance, QpResult *result)
{
  double last_error = INFINITY;

  PetscFunctionBegin;
  for (int round = 0; round < MAX_TRESCA_ROUNDS; round++) {
    PetscCall(Freeze(qp, softness, true, round ? limit_damping : 0));
    PetscCall(RunFrozen(qp, result));
    Thaw(qp);
    if (result->outcome != QP_SOLVED || qp->interrupted) break;
    PetscCall(QpMeasureGradient(qp));
    PetscCall(QpMeasureFrictionError(qp, result));
    /* Limits that followed locked forces would raise them without bound. */
    if (qp->friction.driven) break;
    if (result->friction_error <= tolerance || result->friction_error > tresca_progress * last_error) break;
    last_error = result->friction_error;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* One run of rows that have their proximal term. qp->gaps must be those of the present forces. */
static PetscErrorCode RunProximally(Qp *qp, QpResult *result, bool *stopped)
{
  PetscFunctionBegin;
  PetscCall(LevelGaps(qp));
  PetscCall(RunFor(qp, PROXIMAL_ITERATIONS, result, stopped));
  Thaw(qp);
  PetscCall(result->outcome == QP_SOLVED || *stopped ? QpMeasureGradient(qp) : RestoreForces(qp));
  if (result->outcome == QP_SOLVED) PetscCall(QpMeasureFrictionError(qp, result));
  qp->friction.proximal_epoch = result->outcome == QP_SOLVED ? 1 + qp->jacobian.rows.epoch : 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The proximal term damps the cycles of Coulomb's law. If it proves too weak, a stronger one follows. Another round
   about the new forces lowers the error a little. */
PetscErrorCode QpSolveProximally(Qp *qp, double tolerance, QpResult *result)
{
  double softness = proximal_softness;
  bool   stopped = false, again = true;

  PetscFunctionBegin;
  for (int round = 0; round < PROXIMAL_ROUNDS && again; round++) {
    PetscCall(Freeze(qp, softness, false, 0));
    PetscCall(RunProximally(qp, result, &stopped));
    if (stopped) softness *= proximal_growth;
    again = stopped || (result->outcome == QP_SOLVED && !qp->interrupted && result->friction_error > tolerance &&
                        result->friction_error < proximal_near_miss * tolerance);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode QpResumeProximally(Qp *qp, QpResult *result)
{
  PetscFunctionBegin;
  PetscCall(SaveRows(qp));
  AddProximalTerm(qp);
  PetscCall(RestoreForces(qp));
  PetscCall(RunProximally(qp, result, &(bool){false}));
  PetscFunctionReturn(PETSC_SUCCESS);
}
