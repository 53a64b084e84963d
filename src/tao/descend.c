/* apgd on a Hessian that takes the steps itself. Ranks agree on the momentum only every few steps. The residual is
   measured in full precision when the estimate suggests that it is under -tao_gatol, and at intervals besides.
 */
#include <relcp/private/descender.h>

enum { STEPS_PER_TALLY = 4, INTERVAL = 256 };

typedef struct {
  Descender *descender;
  double     run;      /* steps since the momentum was last dropped */
  double     estimate; /* of the residual */
} Descent;

static PetscErrorCode StepSome(Tao tao, Descent *d)
{
  /* An estimate that was too hopeful is trusted less. */
  const double   doubt = d->estimate > 0 && d->estimate <= tao->gatol ? Min(tao->residual / d->estimate, 2) : 1;
  const PetscInt due = PetscMin(tao->niter + INTERVAL, tao->max_it);
  Totals         totals;

  PetscFunctionBegin;
  do {
    for (int k = 1; k <= STEPS_PER_TALLY; k++, d->run++)
      PetscCall(d->descender->step(d->descender, d->run / (d->run + 3), k == STEPS_PER_TALLY ? &totals : NULL));
    tao->niter += STEPS_PER_TALLY;
    if (totals.sum[0] < 0) d->run = 0;
    d->estimate = totals.max[0];
  } while (tao->niter < due && doubt * d->estimate > tao->gatol);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TaoDescend(Tao tao, const Feasible *feasible, DescenderCreateFn *create)
{
  Descent d = {0};
  double *x, *gradient, objective, residual;

  PetscFunctionBegin;
  PetscCall(create(tao->hessian, feasible, &d.descender));
  while (tao->reason == TAO_CONTINUE_ITERATING) {
    PetscCall(VecGetArray(tao->solution, &x));
    PetscCall(VecGetArray(tao->gradient, &gradient));
    PetscCall(PetscLogEventBegin(relcp_events.sweep, 0, 0, 0, 0));
    PetscCall(d.descender->rebase(d.descender, x, gradient));
    PetscCall(StepSome(tao, &d));
    d.descender->store(d.descender, x);
    PetscCall(PetscLogEventEnd(relcp_events.sweep, 0, 0, 0, 0));
    PetscCall(VecRestoreArray(tao->gradient, &gradient));
    PetscCall(VecRestoreArray(tao->solution, &x));
    PetscCall(TaoEvaluate(tao, tao->solution, &objective, tao->gradient));
    PetscCall(FeasibleResidual(feasible, tao->solution, tao->gradient, &residual));
    PetscCall(TaoReportIteration(tao, objective, residual, 1));
  }
  PetscCall(d.descender->destroy(d.descender));
  PetscFunctionReturn(PETSC_SUCCESS);
}
