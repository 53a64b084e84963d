/* Friction cones on a Tao, and the residual of a problem that has some. */
#include <relcp/private/taotypes.h>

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
+ friction - laid out like the solution, or NULL for no cones. An entry mu >= 0 makes that unknown and the next two a
             cone, norm(x[1], x[2]) <= mu x[0]. All other entries are negative.
- coulomb  - whether mu norm(g[1], g[2]) is added to each cone's gradient g[0], so that sliding does not lift off

  The bounds of a cone's unknowns must be open. `TAOPGS` and `TAOAPGD` take both laws, `TAOBBPGD` takes cones without
  Coulomb's term, and PETSc's own types do not see them.
@*/
PetscErrorCode ReLCPTaoSetCones(Tao tao, Vec friction, PetscBool coulomb)
{
  Vec everywhere = NULL;

  PetscFunctionBegin;
  PetscValidHeaderSpecific(tao, TAO_CLASSID, 1);
  if (friction) PetscCall(CheckCones(friction, tao->solution));
  if (friction && coulomb) {
    PetscCall(VecDuplicate(friction, &everywhere));
    PetscCall(VecSet(everywhere, 1));
  }
  PetscCall(PetscObjectCompose((PetscObject)tao, TAO_CONES, (PetscObject)friction));
  PetscCall(PetscObjectCompose((PetscObject)tao, TAO_COULOMB, (PetscObject)everywhere));
  PetscCall(VecDestroy(&everywhere));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Under Coulomb's law the normal part is that of a bound, so that a loaded contact has no gap. */
double ConeResidual(double friction, bool coulomb, const double x[3], const double gradient[3], const double weight[3])
{
  /* Where x has run away, rounding hides a gradient this large. */
  const double hidden = weight[0] * Min(DBL_EPSILON * x[0], fabs(gradient[0]) + fabs(gradient[1]) + fabs(gradient[2]));
  double       moved[3];

  AddScaled(x, -1, gradient, moved);
  if (coulomb) DiscProject(friction * Max(x[0], 0), moved + 1);
  else ConeProject(friction, moved);
  for (int k = 0; k < 3; k++) moved[k] = weight[k] * (moved[k] - x[k]);
  if (!coulomb) return Max(hidden, Norm(moved));
  return Max(weight[0] * fabs(ProjectedGradient(x[0], gradient[0], 0, INFINITY)),
             Max(hidden, sqrt(moved[1] * moved[1] + moved[2] * moved[2])));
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
  const double   *x, *gradient;
  Totals          parts[MAX_CHUNKS];
} Measurement;

RELCP_CLONES
static void ResidualChunk(Chunk range, void *context)
{
  Measurement    *m = context;
  const Feasible *f = m->feasible;
  const Chunk     chunk = FeasibleAlign(f, range);
  const double   *x = m->x, *g = m->gradient;
  double          residual = 0, finite = 0;

  for (int i = chunk.begin; i < chunk.end; i += FeasibleBlockSize(f, i)) {
    const double own = FeasibleBlockSize(f, i) == 3
                           ? ConeResidual(f->cones[i], f->coulomb && f->coulomb[i] != 0, x + i, g + i, f->weight + i)
                           : f->weight[i] * fabs(ProjectedGradient(x[i], g[i], f->lower[i], f->upper[i]));

    residual = Max(residual, own);
    finite += own + x[i] + g[i];
  }
  m->parts[chunk.index] = (Totals){.max = {isfinite(finite) ? residual : INFINITY}};
}

PetscErrorCode FeasibleResidual(const Feasible *feasible, Vec solution, Vec gradient, double *residual)
{
  Measurement m = {.feasible = feasible};
  Totals      totals;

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
