/* What an application may ask of any Tao beyond a solve: an update function, monitors, multipliers and constraints. */
#include "tao/taotypes.h"

#define TAO_LAST_SOLUTION "ReLCP_last_solution"

static PetscErrorCode CheckBounds(Tao tao, Feasible *f)
{
  const MPI_Comm comm = PetscObjectComm((PetscObject)tao);
  char           message[MESSAGE_SIZE] = "";
  PetscInt       first;

  PetscFunctionBegin;
  PetscCall(VecGetOwnershipRange(tao->solution, &first, NULL));
  for (int i = 0, cone = -3; i < f->count && !message[0]; i++) {
    if (FeasibleBlockSize(f, i) == 3) cone = i;
    /* A cone keeps its first unknown from being negative anyway. */
    const bool  cuts = f->upper[i] < PETSC_INFINITY || f->lower[i] > (i == cone ? 0 : PETSC_NINFINITY);
    const char *fault = !(f->lower[i] <= f->upper[i]) ? "no value lies between them"
                        : i < cone + 3 && cuts        ? "those of a friction cone must be open"
                                                      : NULL;

    f->capped = f->capped || f->upper[i] < PETSC_INFINITY;
    if (fault)
      snprintf(message, sizeof(message), "Unknown %" PetscInt_FMT " has the bounds %.7g and %.7g, but %s", first + i,
               f->lower[i], f->upper[i], fault);
  }
  PetscCall(MessageRaise(comm, PETSC_ERR_ARG_OUTOFRANGE, message));
  PetscCall(AllreduceOr(comm, &f->capped));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TaoCheckProblem(Tao tao, Feasible *feasible)
{
  const PetscObject object = (PetscObject)tao;
  const char       *constraints = tao->ops->computeequalityconstraints     ? "TaoSetEqualityConstraintsRoutine()"
                                  : tao->ops->computeinequalityconstraints ? "TaoSetInequalityConstraintsRoutine()"
                                  : tao->ops->computeconstraints           ? "TaoSetConstraintsRoutine()"
                                                                           : NULL;

  PetscFunctionBegin;
  PetscCheck(!constraints, object->comm, PETSC_ERR_SUP, "%s: %s takes no such constraints, only bounds", constraints,
             object->type_name);
  PetscCheck(!tao->gradient_norm, object->comm, PETSC_ERR_SUP,
             "TaoSetGradientNorm(): the residual of %s is the largest entry of the projected gradient",
             object->type_name);
  PetscCall(CheckBounds(tao, feasible));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TaoCallUpdate(Tao tao, Feasible *feasible, double *objective, bool *changed)
{
  PetscBool same_gradient;
  Vec       before;

  PetscFunctionBegin;
  *changed = false;
  if (!tao->ops->update || tao->reason != TAO_CONTINUE_ITERATING) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecDuplicate(tao->gradient, &before));
  PetscCall(VecCopy(tao->gradient, before));
  PetscCall(FeasibleRestore(feasible));
  PetscUseTypeMethod(tao, update, tao->niter, tao->user_update);
  PetscCall(FeasibleGet(tao, feasible));
  PetscCall(TaoEvaluate(tao, tao->solution, objective, tao->gradient));
  PetscCall(VecEqual(before, tao->gradient, &same_gradient));
  PetscCall(VecDestroy(&before));
  *changed = !same_gradient || *objective != tao->fc;
  PetscCall(AllreduceOr(PetscObjectComm((PetscObject)tao), changed));
  /* To project a point that is on a cone moves it by rounding, so that is done only after a change. */
  if (!*changed || !feasible->vecs[FEASIBLE_CONES]) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(FeasibleProjectCones(feasible, tao->solution));
  PetscCall(TaoEvaluate(tao, tao->solution, objective, tao->gradient));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* On an inner Tao a monitor must not change the motion, as it would by ending a solve at another iteration. */
bool TaoIsWatched(Tao tao, const Feasible *feasible)
{
  if (tao->ops->update) return true;
  return !feasible->inner && (tao->numbermonitors || tao->hist_max || tao->fmin > PETSC_NINFINITY || tao->gttol > 0 ||
                              tao->ops->convergencetest != TaoDefaultConvergenceTest);
}

PetscErrorCode TaoTrackStep(Tao tao)
{
  PetscBool has_own;
  Vec       last;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)tao, TAOPROJCG, &has_own));
  if (has_own) PetscFunctionReturn(PETSC_SUCCESS);
  if (!tao->stepdirection) PetscCall(VecDuplicate(tao->solution, &tao->stepdirection));
  PetscCall(PetscObjectQuery((PetscObject)tao, TAO_LAST_SOLUTION, (PetscObject *)&last));
  PetscCall(last && tao->niter ? VecWAXPY(tao->stepdirection, -1, last, tao->solution) : VecSet(tao->stepdirection, 0));
  if (!last) {
    PetscCall(VecDuplicate(tao->solution, &last));
    PetscCall(PetscObjectCompose((PetscObject)tao, TAO_LAST_SOLUTION, (PetscObject)last));
    PetscCall(PetscObjectDereference((PetscObject)last));
  }
  PetscCall(VecCopy(tao->solution, last));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TaoComputeBoundMultipliers(Tao tao, Vec of_lower, Vec of_upper)
{
  const double *x, *gradient;
  double       *lower, *upper;
  Feasible      f;

  PetscFunctionBegin;
  PetscCheck(tao->gradient, PetscObjectComm((PetscObject)tao), PETSC_ERR_ORDER,
             "The multipliers need TaoSolve() first");
  /* These calls also check the sizes. */
  PetscCall(VecCopy(tao->gradient, of_lower));
  PetscCall(VecCopy(tao->gradient, of_upper));
  PetscCall(FeasibleGet(tao, &f));
  PetscCall(VecGetArrayRead(tao->solution, &x));
  PetscCall(VecGetArrayRead(tao->gradient, &gradient));
  PetscCall(VecGetArray(of_lower, &lower));
  PetscCall(VecGetArray(of_upper, &upper));
  for (int i = 0; i < f.count; i++) {
    const double held = gradient[i] - ProjectedGradient(x[i], gradient[i], f.lower[i], f.upper[i]);

    lower[i] = Max(held, 0), upper[i] = Min(held, 0);
  }
  PetscCall(VecRestoreArray(of_upper, &upper));
  PetscCall(VecRestoreArray(of_lower, &lower));
  PetscCall(VecRestoreArrayRead(tao->gradient, &gradient));
  PetscCall(VecRestoreArrayRead(tao->solution, &x));
  PetscCall(FeasibleRestore(&f));
  PetscFunctionReturn(PETSC_SUCCESS);
}
