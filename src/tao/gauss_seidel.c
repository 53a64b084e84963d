/* Sweeps for any Mat: Gauss-Seidel from its entries, or Jacobi from its products alone. */
#include "tao/gauss_seidel.h"

/* A Jacobi step d lowers the objective if d'Hd < 2 d'Md, where M holds the inverse step lengths. This is that 2, less a
   margin. */
static const double max_jacobi_curvature = 1.9;

/* The friction of a sliding contact follows its normal force, which adds mu times their coupling to the normal
   stiffness. A step that ignored this could overshoot by more than it gains, and cycle, as for a rod that slides tip
   first. The step allows for this share of the sum, so it overshoots by a quarter at most. */
static const double sliding_share = 0.8;

/* The largest row sum bounds the largest eigenvalue (Gershgorin), so no step overshoots. For a diagonal block with
   equal entries it is Anitescu and Tasora's third of the trace. Under Coulomb's law the normal and the tangential
   unknowns are updated in turn, so each part has its own bound. */
SweepBlock SweepBlockMake(const Feasible *feasible, int row, const double stiffness[6])
{
  const double *s = stiffness;
  SweepBlock    block = {.row = row, .size = (short)FeasibleBlockSize(feasible, row)};
  double        bounds[2] = {s[0], s[0]};

  block.coulomb = (short)(block.size == 3 && feasible->coulomb && feasible->coulomb[row] != 0);
  if (block.coulomb) {
    bounds[1] = (s[1] + s[2]) / 2 + sqrt((s[1] - s[2]) * (s[1] - s[2]) / 4 + s[5] * s[5]);
    bounds[0] = Max(s[0], sliding_share * (s[0] + feasible->cones[row] * sqrt(s[3] * s[3] + s[4] * s[4])));
    block.coupling[0] = s[3], block.coupling[1] = s[4];
  } else if (block.size == 3)
    bounds[0] = bounds[1] = Max(s[0] + fabs(s[3]) + fabs(s[4]), Max(s[1] + fabs(s[3]), s[2] + fabs(s[4])) + fabs(s[5]));
  for (int k = 0; k < 2; k++) block.step[k] = bounds[k] > 0 ? 1 / bounds[k] : bounds[!k] > 0 ? 1 / bounds[!k] : 1;
  return block;
}

/* The l1 Gauss-Seidel method: each thread sweeps its own rows with the other unknowns frozen, and adding the magnitudes
   of the frozen entries to the diagonal keeps that convergent. base.image is how far x has moved since `gradient` was
   computed. */
typedef struct {
  GaussSeidelOps base;
  Mat            hessian;
  Relaxation    *relaxation;
  SweepBlock    *blocks;
  int            first_block[MAX_CHUNKS + 1];
  int           *row_start;
  IntList        columns; /* with row_start and values: the entries within each chunk, in CSR form */
  ListOf(double) values;
  bool           frozen; /* some entry couples two chunks, on any rank */
  double         damping, *origin;
  Vec            start_gradient, gradient, moved;
  const double  *g;
} MatGaussSeidel;

static PetscErrorCode Destroy(GaussSeidelOps *base)
{
  MatGaussSeidel *s = (MatGaussSeidel *)base;

  PetscFunctionBegin;
  PetscCall(PetscFree4(s->blocks, s->row_start, s->origin, s->base.image));
  ListFree(&s->columns.untyped);
  ListFree(&s->values.untyped);
  PetscCall(VecDestroy(&s->start_gradient));
  PetscCall(VecDestroy(&s->gradient));
  PetscCall(VecDestroy(&s->moved));
  PetscCall(PetscFree(s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Create(Mat hessian, const Relaxation *r, Vec gradient, MatGaussSeidel **created)
{
  const int       count = r->feasible.count;
  MatGaussSeidel *s;

  PetscFunctionBegin;
  PetscCall(PetscNew(&s));
  *s = (MatGaussSeidel){.base = {.destroy = Destroy, .chunks = r->feasible.chunks}, .hessian = hessian, .damping = 1};
  PetscCall(
      PetscCalloc4(count + 1, &s->blocks, count + 1, &s->row_start, count + 1, &s->origin, count + 1, &s->base.image));
  PetscCall(PetscArraycpy(s->origin, r->x, count));
  PetscCall(VecDuplicate(gradient, &s->start_gradient));
  PetscCall(VecDuplicate(gradient, &s->gradient));
  PetscCall(VecDuplicate(gradient, &s->moved));
  PetscCall(VecCopy(gradient, s->start_gradient));
  PetscCall(VecCopy(gradient, s->gradient));
  *created = s;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RefreshGradient(MatGaussSeidel *s, const Relaxation *r)
{
  double *moved;

  PetscFunctionBegin;
  PetscCall(VecGetArrayWrite(s->moved, &moved));
  for (int i = 0; i < r->feasible.count; i++) moved[i] = r->x[i] - s->origin[i], s->base.image[i] = 0;
  PetscCall(VecRestoreArrayWrite(s->moved, &moved));
  PetscCall(MatMult(s->hessian, s->moved, s->gradient));
  PetscCall(VecAXPY(s->gradient, 1, s->start_gradient));
  PetscFunctionReturn(PETSC_SUCCESS);
}

RELCP_CLONES
static void SweepChunk(Chunk chunk, void *context)
{
  MatGaussSeidel   *s = context;
  const Relaxation *r = s->relaxation;
  const int         first = s->first_block[chunk.index], end = s->first_block[chunk.index + 1];
  const int        *columns = s->columns.items;
  const double     *values = s->values.items;
  double           *moved = s->base.image;
  Totals            totals = {0};

  for (int k = first; k < end; k++) {
    const SweepBlock *block = &s->blocks[r->backward ? first + end - 1 - k : k];
    double            gradient[3] = {0}, change[3] = {0};

    for (int i = block->row; i < block->row + block->size; i++) {
      double sum = s->g[i];

#pragma omp simd reduction(+ : sum)
      for (int e = s->row_start[i]; e < s->row_start[i + 1]; e++) sum += values[e] * moved[columns[e]];
      gradient[i - block->row] = sum;
    }
    if (block->size == 3) RelaxCone(r, block, gradient, change, &totals);
    else change[0] = RelaxBound(r, block, gradient[0], &totals);
    for (int i = 0; i < 3 && i < block->size; i++) moved[block->row + i] += change[i];
  }
  s->relaxation->parts[chunk.index] = totals;
}

static PetscErrorCode SweepRows(MatGaussSeidel *s, Relaxation *r)
{
  PetscFunctionBegin;
  s->relaxation = r;
  PetscCall(VecGetArrayRead(s->gradient, &s->g));
  ForChunks(r->feasible.count, s->base.chunks, SweepChunk, s);
  PetscCall(VecRestoreArrayRead(s->gradient, &s->g));
  PetscCall(PetscLogFlops(2.0 * s->values.count + 10.0 * r->feasible.count));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SweepEntries(GaussSeidelOps *base, Relaxation *r)
{
  MatGaussSeidel *s = (MatGaussSeidel *)base;

  PetscFunctionBegin;
  /* Recompute the image from x. An extrapolated one would drift, because momentum accumulates rounding errors. */
  if (s->frozen) PetscCall(RefreshGradient(s, r));
  else
    for (int i = 0; i < r->feasible.count; i++) base->image[i] = r->x[i] - s->origin[i];
  PetscCall(SweepRows(s, r));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Keeps the entries of a row that lie within its chunk, and adds them to the stiffness of its block. */
static PetscErrorCode CopyRow(MatGaussSeidel *s, Chunk chunk, int block, int size, int row, double stiffness[6])
{
  const PetscInt *columns;
  const double   *values;
  PetscInt        first, count;

  PetscFunctionBegin;
  PetscCall(MatGetOwnershipRange(s->hessian, &first, NULL));
  PetscCall(MatGetRow(s->hessian, first + row, &count, &columns, &values));
  for (PetscInt e = 0; e < count; e++) {
    const PetscInt column = columns[e] - first;

    if (column < chunk.begin || column >= chunk.end) {
      stiffness[row - block] += fabs(values[e]);
      s->frozen = true;
      continue;
    }
    ListPush(&s->columns, &(int){(int)column});
    ListPush(&s->values, &values[e]);
    if (column >= block && column <= row && column < block + size)
      stiffness[column == row ? row - block : 2 + row + column - block - block] += values[e];
  }
  PetscCall(MatRestoreRow(s->hessian, first + row, &count, &columns, &values));
  s->row_start[row + 1] = s->values.count;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GaussSeidelCreateFromEntries(Mat hessian, const Relaxation *r, Vec gradient,
                                            GaussSeidelOps **gauss_seidel)
{
  const Feasible *f = &r->feasible;
  MatGaussSeidel *s;
  int             blocks = 0;

  PetscFunctionBegin;
  PetscCall(Create(hessian, r, gradient, &s));
  for (int c = 0; c < f->chunks; s->first_block[++c] = blocks) {
    const Chunk chunk = FeasibleAlign(f, ChunkOf(f->count, f->chunks, c));

    for (int i = chunk.begin, size; i < chunk.end; i += size) {
      double stiffness[6] = {0};

      size = FeasibleBlockSize(f, i);
      for (int row = i; row < i + size; row++) PetscCall(CopyRow(s, chunk, i, size, row, stiffness));
      s->blocks[blocks++] = SweepBlockMake(f, i, stiffness);
    }
  }
  PetscCall(ListCheck(&s->columns.untyped));
  PetscCall(ListCheck(&s->values.untyped));
  PetscCall(AllreduceOr(PetscObjectComm((PetscObject)hessian), &s->frozen));
  s->base.sweep = SweepEntries;
  *gauss_seidel = &s->base;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A Jacobi step is a sweep that ignores the off-diagonal entries. If the curvature along it is so large that the
   objective could have risen, it is undone and omega is halved. */
static PetscErrorCode SweepJacobi(GaussSeidelOps *base, Relaxation *r)
{
  MatGaussSeidel *s = (MatGaussSeidel *)base;
  const double    omega = r->omega;

  PetscFunctionBegin;
  for (bool accepted = false; !accepted; s->damping /= accepted ? 1 : 2) {
    double sums[2] = {0}, *step = s->base.image;

    r->omega = omega * s->damping;
    PetscCall(PetscArrayzero(step, r->feasible.count));
    PetscCall(PetscArraycpy(s->origin, r->x, r->feasible.count));
    PetscCall(SweepRows(s, r));
    for (const SweepBlock *block = s->blocks; block < s->blocks + s->first_block[base->chunks]; block++)
      for (int k = 0; k < block->size; k++)
        sums[0] += step[block->row + k] * step[block->row + k] / (r->omega * r->lambda * block->step[k > 0]);
    PetscCall(VecPlaceArray(s->moved, step));
    PetscCall(MatMult(s->hessian, s->moved, s->start_gradient));
    PetscCall(VecDot(s->moved, s->start_gradient, &sums[1]));
    PetscCall(VecResetArray(s->moved));
    PetscCall(Reduce(PetscObjectComm((PetscObject)s->hessian), MPI_SUM, 1, sums));
    accepted = !(sums[1] > max_jacobi_curvature * sums[0]);
    if (accepted) PetscCall(VecAXPY(s->gradient, 1, s->start_gradient));
    else PetscCall(PetscArraycpy(r->x, s->origin, r->feasible.count));
  }
  r->omega = omega;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GaussSeidelCreateJacobi(Mat hessian, const Relaxation *r, Vec gradient, GaussSeidelOps **gauss_seidel)
{
  const Feasible *f = &r->feasible;
  MatGaussSeidel *s;
  const double   *diagonal;
  PetscBool       has_diagonal;
  int             blocks = 0;

  PetscFunctionBegin;
  PetscCall(Create(hessian, r, gradient, &s));
  PetscCall(MatHasOperation(hessian, MATOP_GET_DIAGONAL, &has_diagonal));
  if (has_diagonal) PetscCall(MatGetDiagonal(hessian, s->moved));
  else PetscCall(VecSet(s->moved, 1));
  PetscCall(VecGetArrayRead(s->moved, &diagonal));
  for (int c = 0; c < f->chunks; s->first_block[++c] = blocks) {
    const Chunk chunk = FeasibleAlign(f, ChunkOf(f->count, f->chunks, c));

    for (int i = chunk.begin; i < chunk.end; i += FeasibleBlockSize(f, i)) {
      double stiffness[6] = {0};

      for (int k = 0; k < FeasibleBlockSize(f, i); k++) stiffness[k] = diagonal[i + k];
      s->blocks[blocks++] = SweepBlockMake(f, i, stiffness);
    }
  }
  PetscCall(VecRestoreArrayRead(s->moved, &diagonal));
  s->base.sweep = SweepJacobi;
  *gauss_seidel = &s->base;
  PetscFunctionReturn(PETSC_SUCCESS);
}
