/* Jams that friction makes: forces within the cones that balance on every body, and that the free motion works against.

   The iteration adds ever more of them, while the motion stays bounded. Frozen friction limits would hide that, since
   Tresca's problem has a solution whenever the frictionless one has. */
#include "lcp/qp/qp.h"
#include "lcp/qp/tuning.h"

/* Sums over the forces f of the contacts, on all ranks. */
typedef struct {
  double directions[3][3]; /* f f' / norm(f) */
  double between;          /* norm(f), where both bodies are free */
  double held[3][2];       /* the normal forces of walls and fixed bodies, along each axis and against it */
} ForceSums;

static void AddContact(const Qp *qp, int r, const double forces[], ForceSums *sums)
{
  const Rows *rows = &qp->jacobian.rows;
  const Body *body = qp->problem->bodies->body;
  const Link  link = rows->link[r];
  const bool  between = link.b >= 0 && !body[link.a].fixed && !body[link.b].fixed;
  double      f[3] = {0};

  for (int k = r; k < r + (rows->friction[r] >= 0 ? 3 : 1); k++) AddScaled(f, forces[k], rows->pair[k].n, f);
  const double size = Norm(f);

  if (between) sums->between += size;
  for (int k = 0; k < 3 && size > 0; k++) {
    const double push = (body[link.a].fixed ? 1 : -1) * forces[r] * rows->pair[r].n[k];

    AddScaled(sums->directions[k], f[k] / size, f, sums->directions[k]);
    if (!between) sums->held[k][push < 0] += fabs(push);
  }
}

/* Whether some way along an axis is barred neither by a wall nor by a periodic image. */
static bool HasOpenSide(const Bodies *bodies, const ForceSums *sums, double largest_force)
{
  for (int k = 0; k < (bodies->planar ? 2 : 3); k++)
    if (bodies->box.period[k] == 0 && Min(sums->held[k][0], sums->held[k][1]) < open_share * largest_force) return true;
  return false;
}

/* Whether the forces leave out some direction, by Sylvester's criterion. */
static bool IsFlat(const Bodies *bodies, const ForceSums *sums, double total_force)
{
  double excess[3][3], minors[3];

  for (int k = 0; k < 3; k++) {
    Scale(1 / total_force, sums->directions[k], excess[k]);
    excess[k][k] -= flat_share;
  }
  Cross(excess[0], excess[1], minors);
  return excess[0][0] <= 0 || minors[2] <= 0 || (!bodies->planar && Dot(minors, excess[2]) <= 0);
}

/* Whether the forces pass from body to body, and those bodies have room beside them. */
static PetscErrorCode HasWayOut(Qp *qp, bool *way_out)
{
  const Rows   *rows = &qp->jacobian.rows;
  const Bodies *bodies = qp->problem->bodies;
  const double *forces;
  ForceSums     sums = {0};
  double        largest;

  PetscFunctionBegin;
  PetscCall(QpUnscale(qp, qp->x));
  PetscCall(VecNorm(qp->forces, NORM_INFINITY, &largest));
  PetscCall(VecGetArrayRead(qp->forces, &forces));
  for (int r = 0; r < rows->count; r++)
    if (RowIsOneSided(rows, r) && rows->link[r].a >= 0) AddContact(qp, r, forces, &sums);
  PetscCall(VecRestoreArrayRead(qp->forces, &forces));
  PetscCall(Reduce(qp->jacobian.comm, MPI_SUM, sizeof(sums) / sizeof(double), (double *)&sums));
  const double total = sums.directions[0][0] + sums.directions[1][1] + sums.directions[2][2];

  *way_out =
      sums.between > chain_share * total && (HasOpenSide(bodies, &sums, largest) || IsFlat(bodies, &sums, total));
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool QpIsSheared(const Qp *qp)
{
  const Bodies *bodies = qp->problem->bodies;

  return (qp->has_coulomb || QpIsProvisional(qp)) && bodies && bodies->box.shear_rate != 0 &&
         !BoxShrinks(&bodies->box, bodies->planar);
}

/* A layer, a file or a plug yields into the room beside it once its contacts slide. */
PetscErrorCode QpSlidesWhenLocked(Qp *qp, bool *slides)
{
  PetscFunctionBegin;
  *slides = QpIsSheared(qp);
  if (!*slides && qp->has_coulomb && qp->problem->bodies) PetscCall(HasWayOut(qp, slides));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Since x lies in the cones, any motion in which contacts part by mu times their slip is at least work / bound times as
   large as the violations. */
static PetscErrorCode MeasureWork(Qp *qp, double *work, double *bound)
{
  double energy;

  PetscFunctionBegin;
  PetscCall(MatMult(qp->hessian.A, qp->x, qp->gradient));
  PetscCall(VecDot(qp->x, qp->gradient, &energy));
  PetscCall(VecDot(qp->x, qp->linear, work));
  *work = -*work;
  *bound = qp->violation_norm * sqrt(Max(energy, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Coulomb's law has no lift, and may have a solution whatever that ratio. So the forces must also keep growing. */
PetscErrorCode QpTestSelfLocking(Qp *qp, bool *locked)
{
  CoulombRun *run = &qp->friction.run;
  double      work, bound;

  PetscFunctionBegin;
  *locked = false;
  /* Soft rows and frozen limits bound their own forces. */
  if (!(qp->has_cones || qp->friction.facets) || qp->problem->softness > 0 || qp->friction.frozen ||
      qp->has_objective || qp->best_residual <= qp->acceptable)
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MeasureWork(qp, &work, &bound));
  run->growths = work > run->work ? run->growths + 1 : 0;
  run->work = work;
  *locked = run->growths >= LOCKING_TESTS && work > (QpIsSheared(qp) ? sheared_locking_ratio : locking_ratio) * bound;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode QpRelieveLocking(Qp *qp)
{
  Rows  *rows = &qp->jacobian.rows;
  double work, bound;

  PetscFunctionBegin;
  PetscCall(MeasureWork(qp, &work, &bound));
  for (int r = 0; work > relieved_ratio * bound && r < rows->count; r++)
    rows->force[r] *= relieved_ratio * bound / work;
  PetscFunctionReturn(PETSC_SUCCESS);
}
