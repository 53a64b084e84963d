/* The QP of some of an impact's rows, through a Tao. */
#include <relcp/private/impactimpl.h>
#include <relcp/private/taotypes.h>

/* PETSc's types reach only so many digits, so each run of the Tao solves for a correction of order one. */
enum { MOST_CORRECTIONS = 12 };
static const double reachable = 1e-6;

typedef struct {
  Mat H;
  Vec x, linear, floor, weight; /* weight is the inverse of each row's accuracy */
  Vec correction, slope, lower, upper;
} Reduced;

static PetscErrorCode ObjectiveAndGradient(PETSC_UNUSED Tao tao, Vec x, PetscReal *value, Vec gradient, void *context)
{
  const Reduced *q = context;
  double         dots[2];

  PetscFunctionBegin;
  PetscCall(MatMult(q->H, x, gradient));
  PetscCall(VecAXPY(gradient, 1, q->slope));
  PetscCall(VecMDot(x, 2, (Vec[2]){gradient, q->slope}, dots));
  *value = (dots[0] + dots[1]) / 2;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateTao(ReLCPImpact impact, TaoType type, PetscInt rows, Tao *tao)
{
  PetscFunctionBegin;
  PetscCall(TaoCreateInner(impact->owner, "relcp_impact_", type, rows, false, tao));
  /* The options may choose the type of the reflections, but not that of the search for equalities. */
  PetscCall(TaoSetType(*tao, type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ImpactReadTaoOptions(ReLCPImpact impact)
{
  Tao tao;

  PetscFunctionBegin;
  PetscCall(CreateTao(impact, impact->tao_type, 0, &tao));
  PetscCall(TaoDestroy(&tao));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExtractMatrix(const Collision *c, double shift, Mat *H)
{
  PetscInt *indices, count = 0;
  IS        rows;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(c->count + 1, &indices));
  for (int r = 0; r < c->count; r++)
    if (c->chosen[r]) indices[count++] = c->clusters.first + r;
  PetscCall(ISCreateGeneral(c->comm, count, indices, PETSC_OWN_POINTER, &rows));
  PetscCall(MatCreateSubMatrix(c->A, rows, rows, MAT_INITIAL_MATRIX, H));
  PetscCall(ISDestroy(&rows));
  PetscCall(MatShift(*H, shift));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Extract(const Collision *c, const Subproblem *subproblem, Reduced *q)
{
  Vec    *vecs[] = {&q->linear, &q->floor, &q->weight, &q->x, &q->correction, &q->slope, &q->lower, &q->upper};
  double *entries[4];

  PetscFunctionBegin;
  PetscCall(ExtractMatrix(c, subproblem->shift, &q->H));
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(vecs); k++) PetscCall(MatCreateVecs(q->H, vecs[k], NULL));
  for (int k = 0; k < 4; k++) PetscCall(VecGetArrayWrite(*vecs[k], &entries[k]));
  for (int r = 0, i = 0; r < c->count; r++) {
    if (!c->chosen[r]) continue;
    const bool free = c->role[r] == ROW_BILATERAL || (c->role[r] == ROW_WEDGED && subproblem->wedged_free);

    entries[0][i] = c->linear[r];
    entries[1][i] = free ? PETSC_NINFINITY : 0;
    entries[2][i] = 1 / (subproblem->accuracy > 0 ? subproblem->accuracy : 0.1 * c->slack[r]);
    entries[3][i++] = subproblem->warm ? c->step[r] : 0;
  }
  for (int k = 0; k < 4; k++) PetscCall(VecRestoreArrayWrite(*vecs[k], &entries[k]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroy(Reduced *q)
{
  Vec *vecs[] = {&q->x, &q->linear, &q->floor, &q->weight, &q->correction, &q->slope, &q->lower, &q->upper};

  PetscFunctionBegin;
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(vecs); k++) PetscCall(VecDestroy(vecs[k]));
  PetscCall(MatDestroy(&q->H));
  PetscFunctionReturn(PETSC_SUCCESS);
}

enum { ABSOLUTE, WEIGHTED };

/* Sets q->slope to the gradient, and measures how far a projected step along it would move x. */
static PetscErrorCode MeasureErrors(const Reduced *q, double errors[2])
{
  const double  *x, *gradient, *floor, *weight;
  Vec            vecs[] = {q->x, q->slope, q->floor, q->weight};
  const double **arrays[] = {&x, &gradient, &floor, &weight};
  PetscInt       count;

  PetscFunctionBegin;
  PetscCall(MatMultAdd(q->H, q->x, q->linear, q->slope));
  PetscCall(VecGetLocalSize(q->x, &count));
  for (int k = 0; k < 4; k++) PetscCall(VecGetArrayRead(vecs[k], arrays[k]));
  errors[ABSOLUTE] = errors[WEIGHTED] = 0;
  for (PetscInt i = 0; i < count; i++) {
    const double error = isfinite(gradient[i]) ? fabs(Min(x[i] - floor[i], gradient[i])) : INFINITY;

    errors[ABSOLUTE] = Max(errors[ABSOLUTE], error);
    errors[WEIGHTED] = Max(errors[WEIGHTED], error * weight[i]);
  }
  for (int k = 0; k < 4; k++) PetscCall(VecRestoreArrayRead(vecs[k], arrays[k]));
  PetscCall(Reduce(PetscObjectComm((PetscObject)q->x), MPI_MAX, 2, errors));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Correct(ReLCPImpact impact, TaoType type, Reduced *q, double unit)
{
  const double box = strcmp(type, TAOBQPIP) ? PETSC_INFINITY : INTERIOR_BOX;
  Tao          tao;
  PetscInt     rows;

  PetscFunctionBegin;
  PetscCall(VecScale(q->slope, 1 / unit));
  PetscCall(VecWAXPY(q->lower, -1, q->x, q->floor));
  PetscCall(VecScale(q->lower, 1 / unit));
  PetscCall(VecSet(q->upper, -box));
  PetscCall(VecPointwiseMax(q->lower, q->lower, q->upper));
  PetscCall(VecSet(q->upper, box));
  PetscCall(VecSet(q->correction, 0));
  PetscCall(VecGetSize(q->x, &rows));
  PetscCall(CreateTao(impact, type, rows, &tao));
  PetscCall(TaoSetSolution(tao, q->correction));
  PetscCall(TaoSetVariableBounds(tao, q->lower, q->upper));
  PetscCall(TaoSetObjectiveAndGradient(tao, NULL, ObjectiveAndGradient, q));
  PetscCall(TaoSetConstantHessian(tao, q->H));
  PetscCall(PetscObjectCompose((PetscObject)tao, TAO_WEIGHTS, (PetscObject)q->weight));
  PetscCall(TaoSetTolerances(tao, TaoTypeIsOurs(type) ? 0.5 / unit : reachable, 0, 0));
  PetscCall(TaoSolveGuarded(tao, &(bool){false}));
  impact->statistics.qp_iterations += tao->niter;
  PetscCall(TaoDestroy(&tao));
  PetscCall(VecAXPY(q->x, unit, q->correction));
  PetscCall(VecPointwiseMax(q->x, q->x, q->floor));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CollisionSolve(Collision *c, Subproblem subproblem)
{
  Reduced       q;
  double        errors[2];
  const double *x;

  PetscFunctionBegin;
  PetscCall(Extract(c, &subproblem, &q));
  for (int k = 0;; k++) {
    PetscCall(MeasureErrors(&q, errors));
    if (errors[WEIGHTED] <= 1 || errors[WEIGHTED] == INFINITY || k == MOST_CORRECTIONS) break;
    PetscCall(Correct(c->impact, subproblem.type, &q, errors[ABSOLUTE]));
  }
  if (errors[WEIGHTED] > 1) CollisionFail(c, "has no solution that the Tao can find; moving walls may leave no room");
  PetscCall(VecGetArrayRead(q.x, &x));
  for (int r = 0, i = 0; r < c->count; r++)
    if (c->chosen[r]) c->step[r] = x[i++];
  PetscCall(VecRestoreArrayRead(q.x, &x));
  PetscCall(Destroy(&q));
  PetscFunctionReturn(PETSC_SUCCESS);
}
