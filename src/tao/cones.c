/* Friction cones on a Tao: their public calls, the projection on them, and the residual. */
#include "tao/taotypes.h"

static PetscErrorCode CheckCones(Vec friction, Vec solution)
{
  char          message[MESSAGE_SIZE] = "";
  const double *mu;
  PetscInt      count, first, unknowns;

  PetscFunctionBegin;
  PetscCall(VecGetLocalSize(friction, &count));
  PetscCall(VecGetOwnershipRange(friction, &first, NULL));
  PetscCall(VecGetLocalSize(solution ? solution : friction, &unknowns));
  if (count != unknowns)
    snprintf(message, sizeof(message),
             "The friction has %" PetscInt_FMT " entries on a rank where the solution has %" PetscInt_FMT, count,
             unknowns);
  PetscCall(VecGetArrayRead(friction, &mu));
  for (PetscInt i = 0; i < count && !message[0]; i++) {
    if (mu[i] < 0 || (isfinite(mu[i]) && i + 2 < count && mu[i + 1] < 0 && mu[i + 2] < 0)) continue;
    snprintf(message, sizeof(message),
             "Entry %" PetscInt_FMT
             " of the friction is %.7g: a cone needs a finite one, and then two negative entries on the same rank",
             first + i, mu[i]);
  }
  PetscCall(VecRestoreArrayRead(friction, &mu));
  PetscCall(MessageRaise(PetscObjectComm((PetscObject)friction), PETSC_ERR_ARG_OUTOFRANGE, message));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPTaoSetCones - Confines triples of a Tao's unknowns to friction cones

  Collective

  Input Parameters:
+ tao      - the `Tao`
. friction - laid out like the solution, or NULL for no cones. An entry mu >= 0 makes that unknown and the next two a
             cone, norm(x[1], x[2]) <= mu x[0]. All other entries are negative.
- coulomb  - whether mu norm(g[1], g[2]) is added to each cone's gradient g[0], so that sliding does not lift off

  Level: intermediate

  Notes:
  The three unknowns of a cone must lie on one rank, and their bounds must be open. The `Tao` keeps a reference to
  `friction`.

  `TAOPGS` and `TAOAPGD` take both laws, and `TAOBBPGD` takes cones without Coulomb's term. `TAOPROJCG` and
  `TAOINTERIOR` refuse cones, and PETSc's own types do not see them.

.seealso: `Tao`, `ReLCPTaoGetCones()`, `TaoSetVariableBounds()`, `TAOPGS`, `TAOAPGD`, `TAOBBPGD`
@*/
PetscErrorCode ReLCPTaoSetCones(Tao tao, Vec friction, PetscBool coulomb)
{
  Vec coulomb_flags = NULL;

  PetscFunctionBegin;
  CheckNotNull(tao);
  PetscValidHeaderSpecific(tao, TAO_CLASSID, 1);
  if (friction) PetscCall(CheckCones(friction, tao->solution));
  if (friction && coulomb) {
    double  *flags;
    PetscInt count;

    PetscCall(VecDuplicate(friction, &coulomb_flags));
    PetscCall(VecCopy(friction, coulomb_flags));
    PetscCall(VecGetLocalSize(coulomb_flags, &count));
    PetscCall(VecGetArray(coulomb_flags, &flags));
    for (PetscInt i = 0; i < count; i++) flags[i] = flags[i] >= 0;
    PetscCall(VecRestoreArray(coulomb_flags, &flags));
  }
  PetscCall(PetscObjectCompose((PetscObject)tao, TAO_CONES, (PetscObject)friction));
  PetscCall(PetscObjectCompose((PetscObject)tao, TAO_COULOMB, (PetscObject)coulomb_flags));
  PetscCall(VecDestroy(&coulomb_flags));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPTaoGetCones - Gets the friction cones of a Tao

  Not Collective

  Input Parameter:
. tao - the `Tao`

  Output Parameters:
+ friction - the friction coefficients, or NULL if there are no cones; the caller must not destroy them
- coulomb  - whether the cones obey Coulomb's law

  Level: intermediate

.seealso: `Tao`, `ReLCPTaoSetCones()`
@*/
PetscErrorCode ReLCPTaoGetCones(Tao tao, Vec *friction, PetscBool *coulomb)
{
  PetscObject coulomb_flags;

  PetscFunctionBegin;
  CheckNotNull(tao);
  CheckNotNull(friction);
  CheckNotNull(coulomb);
  PetscValidHeaderSpecific(tao, TAO_CLASSID, 1);
  PetscCall(PetscObjectQuery((PetscObject)tao, TAO_CONES, (PetscObject *)friction));
  PetscCall(PetscObjectQuery((PetscObject)tao, TAO_COULOMB, &coulomb_flags));
  *coulomb = coulomb_flags ? PETSC_TRUE : PETSC_FALSE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The natural residual x - P(x - g). Under Coulomb's law the normal part is measured as for a bound, so that a loaded
   contact has no gap. */
double ConeResidual(const Feasible *feasible, int i, const double x[3], const double gradient[3])
{
  const double friction = feasible->cones[i], *weight = feasible->weight + i;
  const bool   coulomb = feasible->coulomb && feasible->coulomb[i] != 0;
  /* If x has diverged, x - g rounds to x, and the residual would falsely vanish. This is a floor against that. */
  const double roundoff =
      weight[0] * Min(DBL_EPSILON * x[0], fabs(gradient[0]) + fabs(gradient[1]) + fabs(gradient[2]));
  double moved[3];

  AddScaled(x, -1, gradient, moved);
  if (coulomb) DiscProject(friction * Max(x[0], 0) + FeasibleFixedLimit(feasible, i), moved + 1);
  else ConeProject(friction, moved);
  for (int k = 0; k < 3; k++) moved[k] = weight[k] * (moved[k] - x[k]);
  if (!coulomb) return Max(roundoff, Norm(moved));
  return Max(weight[0] * fabs(ProjectedGradient(x[0], gradient[0], 0, INFINITY)),
             Max(roundoff, sqrt(moved[1] * moved[1] + moved[2] * moved[2])));
}

/* ConeResidual() of so many cones in a row, all under Coulomb's law, in a form that can be vectorised. It takes one
   square root for the largest tangential part. */
RELCP_CLONES
double CoulombConesResidual(const Feasible *feasible, int first, int count, const double solution[],
                            const double gradient[])
{
  const double *x = solution + first, *g = gradient + first, *weight = feasible->weight + first;
  const double *friction = feasible->cones + first, *limit = feasible->coulomb + first + 1;
  double        normal = 0, square = 0, checksum = 0;

#pragma omp simd reduction(max : normal, square) reduction(+ : checksum)
  for (int k = 0; k < count; k++) {
    const int    i = 3 * k;
    const double force = x[i], gap = g[i], y = x[i + 1] - g[i + 1], z = x[i + 2] - g[i + 2];
    const double shrink = Min(1, (friction[i] * Max(force, 0) + limit[i]) / sqrt(y * y + z * z + DBL_MIN));
    const double roundoff = Min(DBL_EPSILON * force, fabs(gap) + fabs(g[i + 1]) + fabs(g[i + 2]));
    const double open = force > 0 ? gap : 0;

    normal = Max(normal, weight[i] * Max(Max(open, -gap), roundoff));
    square = Max(square,
                 PetscSqr(weight[i + 1] * (shrink * y - x[i + 1])) + PetscSqr(weight[i + 2] * (shrink * z - x[i + 2])));
    checksum += force + gap + y + z;
  }
  return isfinite(checksum) ? Max(normal, sqrt(square)) : INFINITY;
}

static int BlockStart(const Feasible *feasible, int i)
{
  for (int back = 1; back < 3 && back <= i; back++)
    if (FeasibleBlockSize(feasible, i - back) == 3) return i - back;
  return i;
}

Chunk FeasibleAlign(const Feasible *feasible, Chunk chunk)
{
  return (Chunk){chunk.index, BlockStart(feasible, chunk.begin),
                 chunk.end == feasible->count ? chunk.end : BlockStart(feasible, chunk.end)};
}

typedef struct {
  const Feasible *feasible;
  double         *x;
} ProjectionContext;

static void ProjectChunk(Chunk range, void *context)
{
  const ProjectionContext *p = context;
  const Feasible          *f = p->feasible;
  const Chunk              chunk = FeasibleAlign(f, range);

  for (int i = chunk.begin; i < chunk.end; i += FeasibleBlockSize(f, i))
    if (FeasibleBlockSize(f, i) == 3) FeasibleProjectCone(f, i, p->x + i);
}

PetscErrorCode FeasibleProjectCones(const Feasible *feasible, Vec x)
{
  ProjectionContext context = {.feasible = feasible};

  PetscFunctionBegin;
  if (!feasible->vecs[FEASIBLE_CONES]) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecGetArray(x, &context.x));
  ForChunks(feasible->count, feasible->chunks, ProjectChunk, &context);
  PetscCall(VecRestoreArray(x, &context.x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  const Feasible *feasible;
  const double   *x, *gradient;
  Totals          parts[MAX_CHUNKS];
} ResidualContext;

RELCP_CLONES
static void ResidualChunk(Chunk range, void *context)
{
  ResidualContext *m = context;
  const Feasible  *f = m->feasible;
  const Chunk      chunk = FeasibleAlign(f, range);
  const double    *x = m->x, *g = m->gradient;
  double           residual = 0, checksum = 0;

  for (int i = chunk.begin, cones; i < chunk.end; i += cones ? 3 * cones : FeasibleBlockSize(f, i)) {
    cones = FeasibleCoulombRun(f, i, chunk.end);
    const double own = cones ? CoulombConesResidual(f, i, cones, x, g)
                       : FeasibleBlockSize(f, i) == 3
                           ? ConeResidual(f, i, x + i, g + i)
                           : f->weight[i] * fabs(ProjectedGradient(x[i], g[i], f->lower[i], f->upper[i]));

    residual = Max(residual, own);
    checksum += own + x[i] + g[i]; /* keeps a NaN, which Max() may drop */
  }
  m->parts[chunk.index] = (Totals){.max = {isfinite(checksum) ? residual : INFINITY}};
}

PetscErrorCode FeasibleResidual(const Feasible *feasible, Vec solution, Vec gradient, double *residual)
{
  ResidualContext m = {.feasible = feasible};
  Totals          totals;

  PetscFunctionBegin;
  PetscCall(VecGetArrayRead(solution, &m.x));
  PetscCall(VecGetArrayRead(gradient, &m.gradient));
  ForChunks(feasible->count, feasible->chunks, ResidualChunk, &m);
  PetscCall(VecRestoreArrayRead(gradient, &m.gradient));
  PetscCall(VecRestoreArrayRead(solution, &m.x));
  PetscCall(TotalsReduce(PetscObjectComm((PetscObject)solution), feasible->chunks, m.parts, &totals));
  *residual = totals.max[0];
  PetscFunctionReturn(PETSC_SUCCESS);
}
