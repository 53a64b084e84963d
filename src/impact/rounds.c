/* Reflections until no row is violated, and their blend with the inelastic impulses. All clusters go through their
   rounds together, and none affects another. */
#include <relcp/private/impactimpl.h>

/* Most impacts end within so many rounds, and are spared the search for hidden equalities. */
enum { EASY_ROUNDS = 32 };

/* It keeps redundant rows from making a QP singular, and changes the speeds by no more than rounding does. */
static const double regularisation = 1e-13;

static bool IsTie(RowRole role)
{
  return role == ROW_BILATERAL || role == ROW_WEDGED;
}

static PetscErrorCode Solve(Collision *c)
{
  return CollisionSolve(c, (Subproblem){.type = c->impact->tao_type, .shift = regularisation});
}

static PetscErrorCode MarkTiedClusters(Collision *c)
{
  PetscFunctionBegin;
  c->any_tied = false;
  for (int r = 0; r < c->count; r++) c->work[0][r] = IsTie(c->role[r]), c->any_tied = c->any_tied || IsTie(c->role[r]);
  PetscCall(Anywhere(c->comm, &c->any_tied));
  if (c->any_tied) PetscCall(ClustersReduce(&c->clusters, MPI_MAX, c->work[0]));
  for (int r = 0; r < c->count; r++) c->tied[r] = c->work[0][r] > 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Sets the linear term and the step of a reflection of the chosen rows, as if they did not feel each other. Adds the
   ties of their clusters to the chosen rows. */
static PetscErrorCode ReflectApart(Collision *c)
{
  double *live = c->work[0];

  PetscFunctionBegin;
  for (int r = 0; r < c->count; r++) {
    c->linear[r] = c->chosen[r] ? 2 * c->speed[r] : c->role[r] == ROW_WEDGED ? c->speed[r] : 0;
    c->step[r] = c->chosen[r] ? -c->linear[r] : 0;
    live[r] = c->chosen[r];
  }
  PetscCall(CollisionMultiply(c, c->step, c->image));
  if (!c->any_tied) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ClustersReduce(&c->clusters, MPI_MAX, live));
  for (int r = 0; r < c->count; r++) c->chosen[r] = c->chosen[r] || (live[r] > 0 && IsTie(c->role[r]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Solves the QP of the chosen rows, in the clusters where the step is not its solution already. */
static PetscErrorCode SolveWhereCoupled(Collision *c)
{
  double *coupled = c->work[0];
  bool    any = false;

  PetscFunctionBegin;
  for (int r = 0; r < c->count; r++) {
    const double gradient = c->image[r] + c->linear[r];
    const double error = c->step[r] > 0 || c->role[r] == ROW_BILATERAL ? fabs(gradient) : -gradient;

    coupled[r] = c->chosen[r] && error > 0.1 * c->slack[r];
    any = any || coupled[r] > 0;
  }
  PetscCall(Anywhere(c->comm, &any));
  if (!any) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ClustersReduce(&c->clusters, MPI_MAX, coupled));
  for (int r = 0; r < c->count; r++) c->chosen[r] = c->chosen[r] && coupled[r] > 0;
  PetscCall(Solve(c));
  PetscCall(CollisionMultiply(c, c->step, c->image));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A step of s x changes a cluster's energy by s x.speed + s^2 x.Ax / 2, beside the work of moving walls. Scaling the
   impulses so that this vanishes restores the energy, and unlike scaling the velocity it keeps the momentum too. */
static PetscErrorCode TakeStepOfEqualEnergy(Collision *c)
{
  double *work = c->work[0], *curvature = c->work[1];

  PetscFunctionBegin;
  for (int r = 0; r < c->count; r++) work[r] = c->step[r] * c->speed[r], curvature[r] = c->step[r] * c->image[r];
  PetscCall(ClustersReduce(&c->clusters, MPI_SUM, work));
  PetscCall(ClustersReduce(&c->clusters, MPI_SUM, curvature));
  for (int r = 0; r < c->count; r++) {
    const double factor = curvature[r] > 0 ? Clamp(-2 * work[r] / curvature[r], 0.5, 2) : 1;

    c->total[r] += factor * c->step[r];
    c->speed[r] += factor * c->image[r];
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Starts the clusters that have hidden equalities again, from the nearest velocity that obeys those. */
static PetscErrorCode RemoveEqualities(Collision *c)
{
  double *wedged = c->work[0];

  PetscFunctionBegin;
  PetscCall(CollisionFindEqualities(c));
  if (!c->impact->statistics.equalities || !c->impact->statistics.converged) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MarkTiedClusters(c));
  for (int r = 0; r < c->count; r++) wedged[r] = c->role[r] == ROW_WEDGED;
  PetscCall(ClustersReduce(&c->clusters, MPI_MAX, wedged));
  for (int r = 0; r < c->count; r++) {
    if (wedged[r] > 0) c->speed[r] = c->arrival[r], c->total[r] = 0;
    c->chosen[r] = wedged[r] > 0 && IsTie(c->role[r]);
    c->linear[r] = c->speed[r];
    c->step[r] = 0;
  }
  PetscCall(Solve(c));
  PetscCall(CollisionMultiply(c, c->step, c->image));
  for (int r = 0; r < c->count; r++) c->total[r] += c->step[r], c->speed[r] += c->image[r];
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Bounce(Collision *c)
{
  ReLCPImpact            impact = c->impact;
  ReLCPImpactStatistics *statistics = &impact->statistics;
  const PetscInt64       limit = impact->max_rounds ? impact->max_rounds : impact->detect ? 10000000 : 10000;

  PetscFunctionBegin;
  PetscCall(MarkTiedClusters(c));
  PetscCall(PetscArraycpy(c->speed, c->arrival, c->count));
  for (bool searched = !impact->detect; statistics->converged;) {
    bool violated = false;

    for (int r = 0; r < c->count; r++) {
      c->chosen[r] = c->role[r] == ROW_ELASTIC && c->speed[r] < -c->slack[r];
      violated = violated || c->chosen[r];
    }
    PetscCall(Anywhere(c->comm, &violated));
    if (!violated) break;
    if (!searched && statistics->rounds >= PetscMin(EASY_ROUNDS, limit / 2)) {
      PetscCall(RemoveEqualities(c));
      searched = true;
    } else if (statistics->rounds == limit)
      CollisionFail(c, impact->detect ? "did not end within -relcp_impact_max_it rounds"
                                      : "did not end, and -relcp_impact_detect_equalities is off");
    else {
      PetscTryTypeMethod(impact, choose, c);
      PetscCall(ReflectApart(c));
      PetscCall(SolveWhereCoupled(c));
      PetscCall(TakeStepOfEqualEnergy(c));
      statistics->rounds++;
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Sets the step to the impulses that bring the velocity to the nearest feasible one. */
static PetscErrorCode Stick(Collision *c)
{
  PetscFunctionBegin;
  for (int r = 0; r < c->count; r++) {
    c->chosen[r] = c->role[r] != ROW_IDLE;
    c->linear[r] = c->arrival[r];
    c->step[r] = c->role[r] == ROW_IDLE ? 0 : Max(-c->arrival[r], 0);
  }
  PetscCall(CollisionMultiply(c, c->step, c->image));
  PetscCall(SolveWhereCoupled(c));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CollisionRun(Collision *c)
{
  const double restitution = c->impact->restitution;

  PetscFunctionBegin;
  if (restitution > 0) PetscCall(Bounce(c));
  if (restitution == 1 || !c->impact->statistics.converged) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(Stick(c));
  for (int r = 0; r < c->count; r++) c->total[r] = restitution * c->total[r] + (1 - restitution) * c->step[r];
  PetscFunctionReturn(PETSC_SUCCESS);
}
