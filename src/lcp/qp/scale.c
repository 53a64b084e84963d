/* From rows to the scaled vectors of the QP. */
#include "lcp/qp/qp.h"

/* The arrays of the QP's Vecs. */
typedef struct {
  Qp     *qp;
  Rows   *rows;
  double *forces, *gaps, *diagonal, *scale, *shift, *cones, *coulomb, *linear, *x, *weight;
  double  summaries[MAX_CHUNKS][SUMMARY_SIZE], squares[MAX_CHUNKS];
  int     chunks;
} Scaling;

static PetscErrorCode ForRows(Qp *qp, ChunkFn *work, Scaling *s)
{
  Vec      vecs[] = {qp->forces, qp->gaps,    qp->diagonal, qp->scale, qp->shift,
                     qp->cones,  qp->coulomb, qp->linear,   qp->x,     qp->weight};
  double **arrays[] = {&s->forces, &s->gaps,    &s->diagonal, &s->scale, &s->shift,
                       &s->cones,  &s->coulomb, &s->linear,   &s->x,     &s->weight};

  PetscFunctionBegin;
  s->qp = qp, s->rows = &qp->jacobian.rows;
  s->chunks = ChunkCount(s->rows->count, GRAIN_ARITHMETIC);
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(vecs); k++) PetscCall(VecGetArray(vecs[k], arrays[k]));
  ForChunks(s->rows->count, s->chunks, work, s);
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(vecs); k++) PetscCall(VecRestoreArray(vecs[k], arrays[k]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void GapChunk(Chunk chunk, void *context)
{
  const Scaling *s = context;

  for (int r = chunk.begin; r < chunk.end; r++)
    s->gaps[r] += s->rows->offset[r] + s->rows->compliance[r] * s->forces[r];
}

PetscErrorCode QpMeasureGaps(Qp *qp, Vec motion, bool with_objectives)
{
  Scaling s;

  PetscFunctionBegin;
  PetscCall(MatMultTranspose(qp->jacobian.D, motion, qp->gaps));
  PetscCall(ForRows(qp, GapChunk, &s));
  if (with_objectives) PetscCall(QpAddObjectives(qp, &(double){0}, qp->gaps));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void ScaleChunk(Chunk range, void *context)
{
  const Scaling *s = context;
  const Rows    *rows = s->rows;
  const Chunk    chunk = FeasibleAlign(&(Feasible){.count = rows->count, .cones = rows->friction}, range);

  for (int r = chunk.begin, size; r < chunk.end; r += size) {
    double largest[2] = {0};

    /* The two tangential rows of a cone share one scale, or it would not stay circular. */
    size = rows->friction[r] >= 0 ? 3 : 1;
    for (int k = r; k < r + size; k++) {
      rows->compliance[k] += s->qp->problem->softness * s->diagonal[k];
      largest[k > r] = Max(largest[k > r], s->diagonal[k] + rows->compliance[k]);
    }
    for (int k = r; k < r + size; k++) {
      const double own = rows->disabled[k] ? 0 : largest[k > r] > 0 ? largest[k > r] : largest[k == r];
      const double scale = own > 0 ? 1 / sqrt(own) : 0;

      s->scale[k] = scale;
      s->diagonal[k] *= scale * scale;
      s->shift[k] = own > 0 ? rows->compliance[k] * scale * scale : 1;
      s->cones[k] = rows->friction[k];
      s->coulomb[k] = rows->coulomb[k];
    }
    if (size == 3 && s->scale[r] > 0) s->cones[r] *= s->scale[r] / s->scale[r + 1];
  }
}

PetscErrorCode QpChooseScales(Qp *qp)
{
  Scaling s;

  PetscFunctionBegin;
  PetscCall(JacobianDiagonal(&qp->jacobian, qp->problem->W, qp->diagonal));
  PetscCall(ForRows(qp, ScaleChunk, &s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void SummariseChunk(Chunk chunk, void *context)
{
  Scaling    *s = context;
  const Rows *rows = s->rows;
  double      summary[SUMMARY_SIZE] = {0}, squares = 0;

  for (int r = chunk.begin; r < chunk.end; r++) {
    const double scale = s->scale[r], violation = scale > 0 ? RowViolation(rows, r, s->gaps[r]) : 0;
    const double x = s->x[r] = scale > 0 ? rows->force[r] / scale : 0;

    summary[LARGEST_VIOLATION] = Max(summary[LARGEST_VIOLATION], violation);
    summary[LARGEST_SCALED] = Max(summary[LARGEST_SCALED], Max(violation * scale, fabs(x)));
    summary[ANY_CONE] += rows->friction[r] >= 0;
    summary[ANY_COULOMB] += rows->coulomb[r];
    summary[ANY_NOT_FINITE] += !isfinite(s->gaps[r] + scale);
    squares += violation * violation * scale * scale;
  }
  memcpy(s->summaries[chunk.index], summary, sizeof(summary));
  s->squares[chunk.index] = squares;
}

static void UnitChunk(Chunk chunk, void *context)
{
  const Scaling   *s = context;
  const double     unit = s->qp->unit, per_unit = 1 / unit;
  const FrozenRow *frozen = s->qp->friction.frozen ? s->qp->friction.rows.items : NULL;

  for (int r = chunk.begin; r < chunk.end; r++) {
    s->x[r] *= per_unit;
    /* A decoupled unilateral row gets a positive gradient, so that it is strictly inactive. */
    s->linear[r] = s->scale[r] > 0 ? s->linear[r] * s->scale[r] * per_unit : s->rows->kind[r] == RELCP_BLOCK_UNILATERAL;
    if (r > 0 && s->rows->coulomb[r - 1])
      s->coulomb[r] =
          s->scale[r] > 0 ? (s->rows->limit[r - 1] + (frozen ? frozen[r - 1].limit : 0)) * per_unit / s->scale[r] : 0;
    s->weight[r] = s->scale[r] > 0 ? unit / s->scale[r] : 0;
  }
}

PetscErrorCode QpScaleVectors(Qp *qp, double summary[SUMMARY_SIZE])
{
  Scaling s;
  double  squares = 0;

  PetscFunctionBegin;
  PetscCall(VecSet(qp->forces, 0));
  PetscCall(QpMeasureGaps(qp, qp->problem->free_motion, false));
  PetscCall(VecCopy(qp->gaps, qp->linear));
  if (qp->has_objective) PetscCall(QpAddObjectives(qp, &(double){0}, qp->gaps));
  PetscCall(ForRows(qp, SummariseChunk, &s));
  PetscCall(PetscArrayzero(summary, SUMMARY_SIZE));
  for (int c = 0; c < s.chunks; c++) {
    for (int k = 0; k < SUMMARY_SIZE; k++) summary[k] = Max(summary[k], s.summaries[c][k]);
    squares += s.squares[c];
  }
  PetscCall(Reduce(qp->jacobian.comm, MPI_MAX, SUMMARY_SIZE, summary));
  PetscCall(Reduce(qp->jacobian.comm, MPI_SUM, 1, &squares));
  qp->unit = summary[LARGEST_SCALED] > 0 ? summary[LARGEST_SCALED] : 1;
  qp->violation_norm = sqrt(squares) / qp->unit;
  qp->has_cones = summary[ANY_CONE] > 0;
  qp->has_coulomb = summary[ANY_COULOMB] > 0;
  PetscCall(ForRows(qp, UnitChunk, &s));
  PetscFunctionReturn(PETSC_SUCCESS);
}
