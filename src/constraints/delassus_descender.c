/* The steps of apgd on packs, across threads and ranks. */
#include <relcp/private/packed.h>

typedef struct {
  Descender       base;
  const Delassus *delassus;
  const Feasible *feasible;
  Packed          packed;
  /* The arguments of the threaded loops. */
  const double *x, *gradient;
  double       *out;
  PacksWork     work;
  float         momentum;
  Totals        parts[MAX_CHUNKS];
} Stepper;

static void PassChunk(Chunk chunk, void *context)
{
  Stepper *d = context;

  d->parts[chunk.index] = PacksPass(&d->packed.packs[chunk.index], d->packed.turn, d->work, d->momentum);
  PacksExport(&d->packed.packs[chunk.index], !d->packed.turn);
}

static void RebaseChunk(Chunk chunk, void *context)
{
  const Stepper *d = context;
  const Packs   *packs = &d->packed.packs[chunk.index];

  for (int k = 0; k < LANES * packs->packs; k++) {
    Pack     *pack = PackAt(packs, k / LANES);
    const int l = k % LANES, r = packs->rows[k];

    if (r < 0) continue;
    if (k < LANES * packs->twin_packs) {
      const int    sum = k & ~LANES, difference = k | LANES;
      const double first = d->gradient[packs->rows[sum]], second = d->gradient[packs->rows[difference]];

      pack->gradient[l] = (float)((k == sum ? first + second : first - second) / packs->norms[k]);
      pack->lower[l] = (float)(d->x[r] * packs->norms[difference]);
    } else {
      pack->gradient[l] = (float)d->gradient[r];
      pack->lower[l] = (float)Max(d->feasible->lower[r] - d->x[r], -FLT_MAX);
    }
    pack->ahead[l] -= pack->x[l];
    pack->x[l] = 0;
  }
  PacksPass(packs, d->packed.turn, PACKS_PUSH, 0);
  PacksExport(packs, !d->packed.turn);
}

static PetscErrorCode Rebase(Descender *base, const double x[], const double gradient[])
{
  Stepper *d = (Stepper *)base;

  PetscFunctionBegin;
  d->x = x, d->gradient = gradient;
  ForChunks(0, d->packed.chunks, RebaseChunk, d);
  d->packed.turn = !d->packed.turn;
  PetscCall(PackedCombine(&d->packed));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Step(Descender *base, double momentum, Totals *totals)
{
  Stepper *d = (Stepper *)base;

  PetscFunctionBegin;
  d->work = totals ? PACKS_STEP_AND_TALLY : PACKS_STEP;
  d->momentum = (float)momentum;
  ForChunks(0, d->packed.chunks, PassChunk, d);
  d->packed.turn = !d->packed.turn;
  PetscCall(PackedCombine(&d->packed));
  PetscCall(PetscLogFlops((d->packed.width == NARROW ? 32.0 : 56.0) * d->feasible->count));
  if (!totals) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(TotalsReduce(d->delassus->jacobian->comm, d->packed.chunks, d->parts, totals));
  totals->max[0] *= d->delassus->resolution;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void StoreChunk(Chunk chunk, void *context)
{
  const Stepper *d = context;
  const Packs   *packs = &d->packed.packs[chunk.index];
  const double  *lower = d->feasible->lower;

  for (int k = 0; k < LANES * packs->packs; k++) {
    const Pack *pack = PackAt(packs, k / LANES);
    const int   l = k % LANES, r = packs->rows[k];

    if (r < 0 || pack->offset[l][0] >= d->packed.width * packs->own) continue;
    if (k < LANES * packs->twin_packs) {
      const int    sum = k & ~LANES, difference = k | LANES;
      const double both = (double)PackAt(packs, sum / LANES)->x[l] / packs->norms[sum];
      const double apart = (double)PackAt(packs, difference / LANES)->x[l] / packs->norms[difference];
      const double x = d->out[r] + both + (k == sum ? apart : -apart);

      d->out[r] = x > 4 * FLT_EPSILON * (fabs(both) + fabs(apart)) ? x : 0;
    } else d->out[r] = pack->x[l] <= pack->lower[l] ? lower[r] : Max(lower[r], d->out[r] + pack->x[l]);
  }
}

static void Store(Descender *base, double x[])
{
  ((Stepper *)base)->out = x;
  ForChunks(0, ((Stepper *)base)->packed.chunks, StoreChunk, base);
}

static PetscErrorCode Destroy(Descender *base)
{
  PetscFunctionBegin;
  PetscCall(PackedDestroy(&((Stepper *)base)->packed));
  PetscCall(PetscFree(base));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DelassusCreateDescender(Mat A, const Feasible *feasible, Descender **descender)
{
  Stepper *d;

  PetscFunctionBegin;
  PetscCall(PetscNew(&d));
  *d = (Stepper){.base = {Rebase, Step, Store, Destroy}, .feasible = feasible};
  PetscCall(MatShellGetContext(A, &d->delassus));
  PetscCall(PackedCreate(d->delassus, feasible->weight, &d->packed));
  *descender = &d->base;
  PetscFunctionReturn(PETSC_SUCCESS);
}
