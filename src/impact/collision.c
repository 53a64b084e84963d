/* From normals and a velocity to a scaled problem in the rows' speeds, and back. */
#include <relcp/private/impactimpl.h>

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

/* Sets A, and the scale that gives it a unit diagonal. That is 0 for a row that nothing moves. */
static PetscErrorCode AssembleOperator(Collision *c, Vec scale)
{
  double *entries;

  PetscFunctionBegin;
  PetscCall(Congruence(c->problem->normals, c->problem->inverse_mass, &c->A));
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
  c->count = (int)count;
  PetscCall(AssembleOperator(c, scale));
  PetscCall(ClustersFind(c->A, &c->clusters));
  PetscCall(VecCreateMPIWithArray(c->comm, 1, count, size, NULL, &c->in));
  PetscCall(VecCreateMPIWithArray(c->comm, 1, count, size, NULL, &c->out));
  const size_t n = (size_t)count + 1, ghosted = n + (size_t)c->clusters.ghosts;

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
  PetscCall(ClustersDestroy(&c->clusters));
  PetscCall(VecDestroy(&c->in));
  PetscCall(VecDestroy(&c->out));
  PetscCall(MatDestroy(&c->A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Sets the roles, speeds and slacks. Multiplies `scale` by each cluster's unit, so that it turns the scaled impulses
   into true ones. */
static PetscErrorCode Normalise(Collision *c, const double speeds[], double scale[])
{
  const ImpactProblem *p = c->problem;
  double              *unit = c->work[0], *hit = c->work[1];
  bool                 broken = false;

  PetscFunctionBegin;
  for (int r = 0; r < c->count; r++) {
    const double speed = speeds[r] + (p->offset ? p->offset[r] : 0), slack = p->slack ? p->slack[r] : 0;

    c->role[r] = scale[r] == 0 ? ROW_IDLE : p->bilateral && p->bilateral[r] ? ROW_BILATERAL : ROW_ELASTIC;
    c->arrival[r] = c->role[r] != ROW_ELASTIC || (speed < 0 && speed >= -slack) ? 0 : speed * scale[r];
    c->slack[r] = slack * scale[r];
    c->chosen[r] = !isfinite(speed + scale[r]);
    unit[r] = fabs(c->arrival[r]);
    broken = broken || c->chosen[r];
  }
  PetscCall(Anywhere(c->comm, &broken));
  if (broken) CollisionFail(c, "has a speed that is not finite, or a mass that is not positive");
  PetscCall(ClustersReduce(&c->clusters, MPI_MAX, unit));
  for (int r = 0; r < c->count; r++) {
    if (unit[r] > 0) c->arrival[r] /= unit[r], c->slack[r] /= unit[r];
    c->slack[r] = Max(c->slack[r], c->impact->tolerance);
    scale[r] *= unit[r];
    hit[r] = c->arrival[r] < -c->slack[r];
  }
  PetscCall(ClustersReduce(&c->clusters, MPI_MAX, hit));
  for (int r = 0; r < c->count; r++)
    if (hit[r] == 0) c->role[r] = ROW_IDLE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ApplyImpulses(const ImpactProblem *p, Vec impulses)
{
  Vec push;

  PetscFunctionBegin;
  PetscCall(VecDuplicate(p->velocity, &push));
  PetscCall(MatMult(p->normals, impulses, push));
  if (p->inverse_mass) {
    Vec change;

    PetscCall(VecDuplicate(push, &change));
    PetscCall(MatMult(p->inverse_mass, push, change));
    PetscCall(VecDestroy(&push));
    push = change;
  }
  PetscCall(VecAXPY(p->velocity, 1, push));
  PetscCall(VecDestroy(&push));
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
