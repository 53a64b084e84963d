/* Scales an impact to a problem in the rows' normal velocities, runs it, and applies the resulting impulses. */
#include "impact/impact.h"

PetscErrorCode CollisionMultiply(const Collision *c, const double x[], double y[])
{
  PetscFunctionBegin;
  PetscCall(VecPlaceArray(c->in, x));
  PetscCall(VecPlaceArray(c->out, y));
  PetscCall(MatMult(c->A, c->in, c->out));
  PetscCall(VecResetArray(c->in));
  PetscCall(VecResetArray(c->out));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void CollisionFail(Collision *c, const char *failure)
{
  c->impact->statistics.converged = PETSC_FALSE;
  c->impact->failure = failure;
  for (int r = c->count - 1; r >= 0; r--)
    if (c->chosen[r] && c->role[r] != ROW_BILATERAL) c->impact->culprit = r;
}

PetscErrorCode CollisionPoll(Collision *c, Activity activity)
{
  bool stop = false;

  PetscFunctionBegin;
  if (c->problem->solver) PetscCall(ComponentsPoll(c->problem->solver, activity, &stop));
  if (stop) CollisionFail(c, "was interrupted");
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Sets A, and the scale that gives it a unit diagonal. The scale is 0 for a row between immovable bodies. */
static PetscErrorCode AssembleOperator(Collision *c, Vec scale)
{
  double *entries;

  PetscFunctionBegin;
  c->A = c->problem->delassus;
  if (c->A) PetscCall(PetscObjectReference((PetscObject)c->A));
  else PetscCall(AssembleDtWD(c->problem->normals, c->problem->inverse_mass, &c->A));
  PetscCall(MatGetDiagonal(c->A, scale));
  PetscCall(VecGetArray(scale, &entries));
  for (int r = 0; r < c->count; r++) entries[r] = entries[r] == 0 ? 0 : 1 / sqrt(entries[r]);
  PetscCall(VecRestoreArray(scale, &entries));
  PetscCall(MatDiagonalScale(c->A, scale, scale));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Create(Collision *c, Vec scale)
{
  PetscInt count, size;

  PetscFunctionBegin;
  PetscCall(VecGetLocalSize(scale, &count));
  PetscCall(VecGetSize(scale, &size));
  c->count = (int)count, c->size = size;
  PetscCall(AssembleOperator(c, scale));
  PetscCall(PetscNew(&c->clusters));
  PetscCall(ClustersFind(c->A, c->clusters));
  PetscCall(VecCreateMPIWithArray(c->comm, 1, count, size, NULL, &c->in));
  PetscCall(VecCreateMPIWithArray(c->comm, 1, count, size, NULL, &c->out));
  const size_t n = (size_t)count + 1, ghosted = n + (size_t)c->clusters->ghosts;

  PetscCall(PetscCalloc5(n, &c->role, n, &c->chosen, n, &c->tied, ghosted, &c->work[0], ghosted, &c->work[1]));
  PetscCall(
      PetscCalloc7(n, &c->arrival, n, &c->speed, n, &c->slack, n, &c->total, n, &c->step, n, &c->image, n, &c->linear));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroy(Collision *c)
{
  PetscFunctionBegin;
  PetscCall(PetscFree5(c->role, c->chosen, c->tied, c->work[0], c->work[1]));
  PetscCall(PetscFree7(c->arrival, c->speed, c->slack, c->total, c->step, c->image, c->linear));
  PetscCall(ClustersDestroy(c->clusters));
  PetscCall(PetscFree(c->clusters));
  PetscCall(VecDestroy(&c->in));
  PetscCall(VecDestroy(&c->out));
  PetscCall(MatDestroy(&c->A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Sets the roles, incoming speeds and slacks. Each cluster's unit is its largest speed, so that a slow cluster is
   solved as accurately as a fast one. Multiplies `scale` by the unit, so that it turns scaled impulses into true
   ones. */
static PetscErrorCode Normalise(Collision *c, const double speeds[], double scale[])
{
  const ImpactProblem *p = c->problem;
  double              *unit = c->work[0], *approaching = c->work[1];
  bool                 not_finite = false;

  PetscFunctionBegin;
  for (int r = 0; r < c->count; r++) {
    const double speed = speeds[r] + (p->offset ? p->offset[r] : 0), slack = p->slack ? p->slack[r] : 0;

    c->role[r] = scale[r] == 0 ? ROW_IDLE : p->bilateral && p->bilateral[r] ? ROW_BILATERAL : ROW_ELASTIC;
    c->arrival[r] = c->role[r] == ROW_IDLE || (speed < 0 && speed >= -slack) ? 0 : speed * scale[r];
    c->slack[r] = slack * scale[r];
    c->chosen[r] = !isfinite(speed + scale[r]);
    unit[r] = fabs(c->arrival[r]);
    not_finite = not_finite || c->chosen[r];
  }
  PetscCall(AllreduceOr(c->comm, &not_finite));
  if (not_finite) CollisionFail(c, "has a speed that is not finite, or a mass that is not positive");
  PetscCall(ClustersReduce(c->clusters, MPI_MAX, unit));
  for (int r = 0; r < c->count; r++) {
    if (unit[r] > 0) c->arrival[r] /= unit[r], c->slack[r] /= unit[r];
    c->slack[r] = Max(c->slack[r], c->impact->tolerance);
    scale[r] *= unit[r];
    approaching[r] = (c->role[r] == ROW_BILATERAL ? fabs(c->arrival[r]) : -c->arrival[r]) > c->slack[r];
  }
  PetscCall(ClustersReduce(c->clusters, MPI_MAX, approaching));
  for (int r = 0; r < c->count; r++)
    if (approaching[r] == 0) c->role[r] = ROW_IDLE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ApplyImpulses(const ImpactProblem *p, Vec impulses)
{
  Vec increment;

  PetscFunctionBegin;
  PetscCall(VecDuplicate(p->velocity, &increment));
  PetscCall(MatMult(p->normals, impulses, increment));
  if (p->inverse_mass) {
    Vec product;

    PetscCall(VecDuplicate(increment, &product));
    PetscCall(MatMult(p->inverse_mass, increment, product));
    PetscCall(VecDestroy(&increment));
    increment = product;
  }
  PetscCall(VecAXPY(p->velocity, 1, increment));
  PetscCall(VecDestroy(&increment));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ImpactResolve(ReLCPImpact impact, const ImpactProblem *problem, Vec impulses)
{
  Collision c = {.impact = impact, .problem = problem, .comm = PetscObjectComm((PetscObject)impact)};
  Vec       scale;
  PetscInt  size;
  double   *values, *factors;

  PetscFunctionBegin;
  impact->statistics = (ReLCPImpactStatistics){.converged = PETSC_TRUE};
  impact->culprit = -1;
  PetscCall(VecGetSize(impulses, &size));
  if (!size) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecDuplicate(impulses, &scale));
  PetscCall(Create(&c, scale));
  PetscCall(MatMultTranspose(problem->normals, problem->velocity, impulses));
  PetscCall(VecGetArray(impulses, &values));
  PetscCall(VecGetArray(scale, &factors));
  PetscCall(Normalise(&c, values, factors));
  if (impact->statistics.converged) PetscCall(CollisionRun(&c));
  for (int r = 0; r < c.count; r++) values[r] = impact->statistics.converged ? factors[r] * c.total[r] : 0;
  PetscCall(VecRestoreArray(scale, &factors));
  PetscCall(VecRestoreArray(impulses, &values));
  if (impact->statistics.converged) PetscCall(ApplyImpulses(problem, impulses));
  PetscCall(VecDestroy(&scale));
  PetscCall(Destroy(&c));
  PetscFunctionReturn(PETSC_SUCCESS);
}
