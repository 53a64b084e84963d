/* Certificates that a QP has no solution. */
#include "lcp/qp/qp.h"
#include "lcp/qp/tuning.h"

/* A solve that has taken this many iterations is tested for wedged bodies. A shorter one may as well finish.
   With an objective term, such as growth that slows under stress, wedged rows may still have a solution. */
enum { WEDGE_TEST_AFTER = 500, OBJECTIVE_WEDGE_TEST_AFTER = 2000 };

/* Loaded rows count as wedged if their forces balance to within 1 / ratio of their size, for each row. In a growing
   colony that ratio is below 1. In a file that has buckled by its true amplitude it is about sqrt(radius / drive), so
   the limit is a multiple of that too. */
static const double least_wedge_ratio = 100, buckling_margin = 5;

/* Rows that are driven together by less than this share of the accuracy just fit. */
static const double least_drive = 0.25;

/* For a feasible correction v and forces x, -x.linear <= x.D'v <= norm(v) sqrt(x.Ax), with v in W's inverse norm. */
PetscErrorCode QpLooksInfeasible(Qp *qp, double factor, bool *infeasible)
{
  double energy, work;

  PetscFunctionBegin;
  PetscCall(MatMult(qp->hessian.A, qp->x, qp->gradient));
  PetscCall(VecDot(qp->x, qp->gradient, &energy));
  PetscCall(VecDot(qp->x, qp->linear, &work));
  *infeasible = !qp->has_objective && -work > factor * qp->violation_norm * sqrt(Max(energy, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

enum { FORCE, FORCE_SQUARES, FORCE_TIMES_RADIUS, DRIVING_WORK, NET_SQUARES, WEDGE_SUMS };

/* Sums over the rows that push. Takes the force out of compliant rows and frozen friction, which can always give way.
 */
static PetscErrorCode SumRows(Qp *qp, double sums[WEDGE_SUMS])
{
  const Rows *rows = &qp->jacobian.rows;
  double     *forces;

  PetscFunctionBegin;
  PetscCall(VecGetArray(qp->forces, &forces));
  for (int r = 0; r < rows->count; r++) {
    if (rows->compliance[r] > 0) forces[r] = 0;
    if (rows->coulomb[r]) forces[r + 1] = forces[r + 2] = 0;
    if (RowIsOneSided(rows, r)) forces[r] = Max(forces[r], 0);
    sums[DRIVING_WORK] -= forces[r] * rows->offset[r];
    if (!RowIsOneSided(rows, r) || rows->link[r].a < 0) continue;
    sums[FORCE] += forces[r], sums[FORCE_SQUARES] += forces[r] * forces[r];
    sums[FORCE_TIMES_RADIUS] += forces[r] * SolidOuterRadius(&qp->problem->bodies->body[rows->link[r].a].solid);
  }
  PetscCall(VecRestoreArray(qp->forces, &forces));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Sums the net loads of free bodies, and the work of fixed ones. */
static PetscErrorCode SumBodies(Qp *qp, double sums[WEDGE_SUMS])
{
  const Bodies *bodies = qp->problem->bodies;
  const double(*load)[MOTION], (*free_motion)[MOTION];

  PetscFunctionBegin;
  PetscCall(MatMult(qp->jacobian.D, qp->forces, qp->load));
  PetscCall(VecGetArrayRead(qp->load, (const double **)&load));
  PetscCall(VecGetArrayRead(qp->problem->free_motion, (const double **)&free_motion));
  for (int i = 0; i < bodies->owned; i++) {
    for (int k = 0; k < MOTION; k++) {
      const double net = k < 3 ? load[i][k] : load[i][k] / SolidOuterRadius(&bodies->body[i].solid);

      if (bodies->body[i].fixed) sums[DRIVING_WORK] -= load[i][k] * free_motion[i][k];
      else if (!bodies->planar || k < 2 || k == 5) sums[NET_SQUARES] += net * net;
    }
  }
  PetscCall(VecRestoreArrayRead(qp->problem->free_motion, (const double **)&free_motion));
  PetscCall(VecRestoreArrayRead(qp->load, (const double **)&load));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Whether the forces nearly balance each other, on rows that growth, walls or overlaps drive together. Then the rows
   have no solution, or only one with a motion far beyond where they hold. Masses play no part, so a heavy load is not
   taken for a wedge. */
static PetscErrorCode LooksWedged(Qp *qp, bool *wedged)
{
  double sums[WEDGE_SUMS] = {0};

  PetscFunctionBegin;
  /* Frozen friction bears on the normal forces too, but hardly on what they have gained in this run. */
  if (qp->friction.frozen) PetscCall(VecWAXPY(qp->gradient, -1, qp->anchor, qp->x));
  PetscCall(QpUnscale(qp, qp->friction.frozen ? qp->gradient : qp->x));
  PetscCall(SumRows(qp, sums));
  PetscCall(SumBodies(qp, sums));
  PetscCall(Reduce(qp->jacobian.comm, MPI_SUM, WEDGE_SUMS, sums));
  if (sums[FORCE] <= 0 || (!qp->has_objective && sums[DRIVING_WORK] <= least_drive * qp->acceptable * sums[FORCE]))
    PetscFunctionReturn(PETSC_SUCCESS);
  const double loaded_rows = sums[FORCE] * sums[FORCE] / sums[FORCE_SQUARES];
  const double drive = Max(sums[DRIVING_WORK] / sums[FORCE], qp->problem->stuck_accuracy);
  const double ratio = Max(least_wedge_ratio, buckling_margin * sqrt(sums[FORCE_TIMES_RADIUS] / sums[FORCE] / drive));

  *wedged = sums[FORCE] > ratio * loaded_rows * sqrt(sums[NET_SQUARES]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode QpTestFeasibility(Qp *qp, PetscInt iteration, bool *infeasible)
{
  PetscFunctionBegin;
  PetscCall(QpLooksInfeasible(qp, infeasible_ratio, infeasible));
  if (!*infeasible && qp->problem->seeks_wedges && (!qp->has_cones || qp->friction.frozen) &&
      iteration >= (qp->has_objective ? OBJECTIVE_WEDGE_TEST_AFTER : WEDGE_TEST_AFTER))
    PetscCall(LooksWedged(qp, infeasible));
  PetscFunctionReturn(PETSC_SUCCESS);
}
