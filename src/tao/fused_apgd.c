/* The outer loop of apgd, for a Hessian that takes the steps itself.

   The residual is measured in double precision when the steps' own estimate of it is under -tao_gatol, and at fixed
   intervals. */
#include "tao/fused_apgd.h"

enum {
  STEPS_PER_REDUCTION = 4, /* the restart test needs an MPI_Allreduce(), which several steps share */
  REBASE_INTERVAL = 256    /* the most steps between exact gradients, which discard the single-precision error */
};
static const double max_estimate_factor = 2; /* the most by which an estimate is corrected */

typedef struct {
  FusedApgdOps *fused;
  double        since_restart; /* in steps */
  double        estimate;      /* of the residual */
} FusedApgd;

/* Steps until the residual is worth measuring again. */
static PetscErrorCode StepUntilCheck(Tao tao, FusedApgd *d)
{
  /* If the last estimate passed the tolerance and the true residual did not, scale the estimates by their ratio. */
  const double factor =
      d->estimate > 0 && d->estimate <= tao->gatol ? Min(tao->residual / d->estimate, max_estimate_factor) : 1;
  const PetscInt next_check = PetscMin(tao->niter + REBASE_INTERVAL, tao->max_it);
  Totals         totals = {0};

  PetscFunctionBegin;
  do {
    const PetscInt left = tao->max_it - tao->niter, steps = left > 0 ? PetscMin(left, STEPS_PER_REDUCTION) : 1;

    for (int k = 1; k <= steps; k++, d->since_restart++)
      PetscCall(d->fused->step(d->fused, NesterovMomentum(d->since_restart), k == steps ? &totals : NULL));
    tao->niter += steps;
    if (totals.sum[0] < 0) d->since_restart = 0;
    d->estimate = totals.max[0];
  } while (tao->niter < next_check && factor * d->estimate > tao->gatol);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TaoSolveFusedApgd(Tao tao, const Feasible *feasible, FusedApgdCreateFn *create)
{
  FusedApgd d = {0};
  double   *x, *gradient, objective, residual;

  PetscFunctionBegin;
  PetscCall(create(tao->hessian, feasible, &d.fused));
  while (tao->reason == TAO_CONTINUE_ITERATING) {
    PetscCall(VecGetArray(tao->solution, &x));
    PetscCall(VecGetArray(tao->gradient, &gradient));
    PetscCall(PetscLogEventBegin(relcp_events.iterate, 0, 0, 0, 0));
    PetscCall(d.fused->rebase(d.fused, x, gradient));
    PetscCall(StepUntilCheck(tao, &d));
    d.fused->store(d.fused, x);
    PetscCall(PetscLogEventEnd(relcp_events.iterate, 0, 0, 0, 0));
    PetscCall(VecRestoreArray(tao->gradient, &gradient));
    PetscCall(VecRestoreArray(tao->solution, &x));
    PetscCall(TaoEvaluate(tao, tao->solution, &objective, tao->gradient));
    PetscCall(FeasibleResidual(feasible, tao->solution, tao->gradient, &residual));
    PetscCall(TaoReportIteration(tao, objective, residual, 1));
  }
  PetscCall(d.fused->destroy(d.fused));
  PetscFunctionReturn(PETSC_SUCCESS);
}
