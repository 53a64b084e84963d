/* A run of the Tao under Coulomb's law: its error, its best iterate, and when to stop it. */
#include "lcp/qp/qp.h"
#include "lcp/qp/tuning.h"

enum { FRICTION_SQUARE, OPEN_SQUARE, NORMAL_SQUARE, FORCE_SQUARE, VIOLATION_SQUARE };

typedef struct {
  const Rows   *rows;
  const double *x, *gradient, *weight, *linear;
  double        accuracy, unit;
  Totals        parts[MAX_CHUNKS];
} NormContext;

/* The coefficients come from the rows, since those of the scaled problem are 0 after a solve with frozen limits. */
RELCP_CLONES
static void NormChunk(Chunk range, void *context)
{
  NormContext *c = context;
  const Rows  *rows = c->rows;
  const Chunk  chunk = FeasibleAlign(&(Feasible){.count = rows->count, .cones = rows->friction}, range);
  Totals       totals = {0};

  for (int r = chunk.begin; r < chunk.end; r += rows->friction[r] < 0 ? 1 : 3) {
    const double *x = c->x + r, *g = c->gradient + r, *weight = c->weight + r;

    if (weight[0] == 0 || (rows->friction[r] >= 0 && !rows->coulomb[r])) continue;
    const double gap = weight[0] * (RowIsOneSided(rows, r) ? Min(x[0], g[0]) : g[0]),
                 violation = weight[0] * RowViolation(rows, r, c->linear[r]);

    totals.sum[NORMAL_SQUARE] += gap * gap;
    totals.sum[VIOLATION_SQUARE] += violation * violation;
    if (!rows->coulomb[r] || (x[0] == 0 && x[1] == 0 && x[2] == 0)) continue;
    double moved[2] = {x[1] - g[1], x[2] - g[2]};

    DiscProject(rows->friction[r] * Max(x[0], 0) * weight[1] / weight[0] +
                    rows->limit[r] / c->unit * (weight[1] / c->unit),
                moved);
    for (int k = 0; k < 2; k++) totals.sum[FRICTION_SQUARE] += PetscSqr(weight[1] * (moved[k] - x[k + 1]));
    /* Levelled gaps leave force on rows that are slightly open. */
    totals.sum[OPEN_SQUARE] += PetscSqr(Max(gap - c->accuracy, 0));
    totals.sum[FORCE_SQUARE] += PetscSqr(weight[0] * x[0]);
  }
  c->parts[chunk.index] = totals;
}

PetscErrorCode QpCoulombNorms(const Qp *qp, Vec gradient, CoulombNorms *norms)
{
  NormContext    c = {.rows = &qp->jacobian.rows, .accuracy = qp->problem->accuracy, .unit = qp->unit};
  const int      chunks = ChunkCount(c.rows->count, GRAIN_ARITHMETIC);
  Vec            vecs[] = {qp->x, gradient, qp->weight, qp->linear};
  const double **arrays[] = {&c.x, &c.gradient, &c.weight, &c.linear};
  Totals         totals;

  PetscFunctionBegin;
  for (int k = 0; k < 4; k++) PetscCall(VecGetArrayRead(vecs[k], arrays[k]));
  ForChunks(c.rows->count, chunks, NormChunk, &c);
  for (int k = 0; k < 4; k++) PetscCall(VecRestoreArrayRead(vecs[k], arrays[k]));
  PetscCall(TotalsReduce(qp->jacobian.comm, chunks, c.parts, &totals));
  *norms = (CoulombNorms){.friction = sqrt(totals.sum[FRICTION_SQUARE] + totals.sum[OPEN_SQUARE]),
                          .total = sqrt(totals.sum[FRICTION_SQUARE] + totals.sum[NORMAL_SQUARE]),
                          .force = sqrt(totals.sum[FORCE_SQUARE]),
                          .violation = sqrt(totals.sum[VIOLATION_SQUARE])};
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode QpMeasureFrictionError(Qp *qp, QpResult *result)
{
  CoulombNorms norms;

  PetscFunctionBegin;
  PetscCall(QpCoulombNorms(qp, qp->gradient, &norms));
  result->friction_error = RelativeError(norms.friction, norms.force);
  PetscFunctionReturn(PETSC_SUCCESS);
}

void QpCoulombBeginRun(Qp *qp)
{
  qp->friction.run = (CoulombRun){.least = INFINITY, .relative = INFINITY, .record = INFINITY, .next_test = 1};
}

/* An iteration that is merely slow, as under a heavy load, lowers the objective steadily. It gets longer than one that
   cycles. */
static bool HasStalled(CoulombRun *run, PetscInt iteration, double error, double objective, int swings)
{
  if (error < progress_fraction * run->record)
    run->record = error, run->record_iteration = iteration, run->record_swings = swings, run->rises = 0;
  else run->rises += objective > run->objective;
  run->objective = objective;
  const double patience =
      run->rises + swings - run->record_swings >= MIN_CYCLE_RISES ? cycle_iterations : slow_iterations;

  return (double)(iteration - run->record_iteration) >= Max(patience, stall_multiple * (double)run->record_iteration);
}

PetscErrorCode QpCoulombTest(Qp *qp, Tao tao, bool *stop)
{
  CoulombRun    *run = &qp->friction.run;
  const PetscInt iteration = tao->niter;
  CoulombNorms   norms;
  PetscInt       rows;

  PetscFunctionBegin;
  *stop = qp->friction.frozen && iteration >= qp->friction.frozen_iterations;
  if (qp->friction.frozen || iteration < run->next_test) PetscFunctionReturn(PETSC_SUCCESS);
  run->next_test = iteration + COULOMB_TEST_INTERVAL;
  PetscCall(QpCoulombNorms(qp, tao->gradient, &norms));
  if (norms.total < run->least) {
    run->least = norms.total;
    run->relative = RelativeError(norms.total, Min(norms.force, force_over_violation * norms.violation));
    PetscCall(VecCopy(qp->x, qp->candidate));
  }
  PetscCall(VecGetSize(qp->x, &rows));
  *stop = HasStalled(run, iteration, norms.total, tao->fc, rows >= MIN_PROXIMAL_ROWS ? TaoCountSwings(tao) : 0) ||
          (run->relative <= qp->friction.goal &&
           (double)iteration >= Max(MIN_COULOMB_ITERATIONS, qp->friction.cheap_iterations));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode QpCoulombEndRun(Qp *qp)
{
  return qp->friction.run.least < INFINITY ? VecCopy(qp->candidate, qp->x) : PETSC_SUCCESS;
}
