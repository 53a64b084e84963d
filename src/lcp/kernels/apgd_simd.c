/* The single-precision passes of apgd over the rows. The plain iteration in tao/apgd.c is their reference. */
#include "lcp/kernels/apgd_simd.h"
#include "sys/simd.h"

/* Each half of the result holds the sums of neighbouring lanes of that half of a, and then of b. */
#define FOLD(a, b) (SHUFFLE(a, b, 0, 2, 8, 10, 4, 6, 12, 14) + SHUFFLE(a, b, 1, 3, 9, 11, 5, 7, 13, 15))
#define EACH_LANE _Pragma("GCC unroll 8") for (int l = 0; l < LANES; l++)

/* D' times the motions, for a group's rows. A column of MOTION floats is loaded with the two floats after it, which are
   masked out. */
INLINE void Gather(const RowGroup *group, int column_length, const float *motions, float gap_change[LANES])
{
  Octet terms[LANES];

  EACH_LANE
  {
    const float *column = group->columns + 2 * column_length * l;
    const float *a = motions + group->offset[l][0], *b = motions + group->offset[l][1];

    if (column_length == NARROW) terms[l] = OCTET(column) * JOIN(TETRAD(a), TETRAD(b));
    else terms[l] = OCTET(column) * OCTET(a) + OCTET(column + column_length) * OCTET(b);
  }
  Octet pairs[4];

  for (int k = 0; k < 4; k++) {
    pairs[k] = FOLD(terms[2 * k], terms[2 * k + 1]);
    if (column_length == MOTION) pairs[k] = SHUFFLE(pairs[k], (Octet){0}, 0, 1, 2, 3, 4, 13, 6, 15);
  }
  const Octet low = FOLD(pairs[0], pairs[1]), high = FOLD(pairs[2], pairs[3]);

  OCTET(gap_change) = SHUFFLE(low, high, 0, 1, 2, 3, 8, 9, 10, 11) + SHUFFLE(low, high, 4, 5, 6, 7, 12, 13, 14, 15);
}

/* Adds D times the group's extrapolated forces to the motions. */
INLINE void Scatter(const RowGroup *group, int column_length, float *motions)
{
  EACH_LANE
  {
    const float force = group->extrapolated[l];

    for (int side = 0; side < 2; side++) {
      const float *column = group->columns + column_length * (2 * l + side);
      float       *motion = motions + group->offset[l][side];

      if (column_length == NARROW) TETRAD(motion) += force * TETRAD(column);
      else OCTET(motion) += force * OCTET(column);
    }
  }
}

/* Where the whole momentum leads. */
INLINE float WithMomentum(const RowGroup *group, int lane)
{
  return group->x[lane] + (group->extrapolated[lane] - group->x[lane]) / look_ahead;
}

/* The projected step and the next extrapolation. With weights, it also sums the restart test and the residual. */
INLINE void Step(RowGroup *group, int column_length, const float *motions, ApgdSimdStep step, const float *weights,
                 float along[LANES], float largest[LANES])
{
  float gap_change[LANES];

  Gather(group, column_length, motions, gap_change);
#pragma omp simd
  for (int l = 0; l < LANES; l++) {
    const float gradient = group->gradient[l] + group->shift[l] * group->extrapolated[l] + gap_change[l];
    const float start = WithMomentum(group, l), length = step.gain * group->length[l];
    const float x = MaxFloat(start - length * gradient, group->lower[l]), move = x - group->x[l];

    if (weights) {
      along[l] += (x - start) * move / length;
      const float error = weights[l] * fabsf(gradient);

      largest[l] = MaxFloat(largest[l], x > group->lower[l] ? error : 0);
    }
    group->x[l] = x;
    group->extrapolated[l] = x + look_ahead * step.momentum * move;
  }
}

/* The same for the sum u and the difference v of parallel rows, which are projected on their wedge. */
INLINE void StepParallelRows(RowGroup *sum, RowGroup *difference, int column_length, const float *motions,
                             ApgdSimdStep step, const float *weights, float along[LANES], float largest[LANES])
{
  float gap_change[2][LANES];

  Gather(sum, column_length, motions, gap_change[0]);
  Gather(difference, column_length, motions, gap_change[1]);
#pragma omp simd
  for (int l = 0; l < LANES; l++) {
    const float length = step.gain * sum->length[l], slope = sum->shift[l];
    const float room[2] = {sum->lower[l], difference->lower[l]},
                start[2] = {WithMomentum(sum, l), WithMomentum(difference, l)};
    const float free_u = start[0] - length * (sum->gradient[l] + gap_change[0][l]);
    const float free_v = start[1] - length * (difference->gradient[l] + gap_change[1][l]);
    const float outside = MaxFloat(0, -slope * free_u + MaxFloat(-free_v - room[0], free_v - room[1]));
    const float u =
        MaxFloat(free_u + outside * slope / (1 + slope * slope), -(room[0] + room[1]) * difference->shift[l]);
    const float v = -MaxFloat(-MaxFloat(free_v, -room[0] - slope * u), -room[1] - slope * u);
    const float steps[2] = {(u - start[0]) / length, (v - start[1]) / length};
    const float moves[2] = {u - sum->x[l], v - difference->x[l]};

    along[l] += steps[0] * moves[0] + steps[1] * moves[1];
    largest[l] = MaxFloat(largest[l], weights[l] * fabsf(steps[0]) + weights[LANES + l] * fabsf(steps[1]));
    sum->x[l] = u, sum->extrapolated[l] = u + look_ahead * step.momentum * moves[0];
    difference->x[l] = v, difference->extrapolated[l] = v + look_ahead * step.momentum * moves[1];
  }
}

/* Software pipelining: each group is scattered after the next group's step, so that the processor can overlap the
   two. */
INLINE Totals Pass(const ApgdSimdRows *shared, int column_length, int phase, ApgdSimdWork work, ApgdSimdStep step)
{
  const ApgdSimdRows simd = *shared; /* a copy, which the stores cannot alias */
  const size_t       size = RowGroupSize(column_length);
  const float       *from = simd.motions[phase];
  float             *to = simd.motions[!phase], along[LANES] = {0}, largest[LANES] = {0};
  char              *next = simd.first_group;
  Totals             totals = {0};

  for (int p = 0; work != APGD_SCATTER && p < simd.parallel_groups; p += 2, next += 2 * size)
    StepParallelRows((RowGroup *)next, (RowGroup *)(next + size), column_length, from, step, &simd.weights[LANES * p],
                     along, largest);
  next = simd.first_group;
  for (int p = 0; p <= simd.groups; p++, next += size) {
    if (p >= simd.parallel_groups && p < simd.groups) {
      if (work == APGD_STEP) Step((RowGroup *)next, column_length, from, step, NULL, along, largest);
      if (work == APGD_STEP_AND_MEASURE)
        Step((RowGroup *)next, column_length, from, step, &simd.weights[LANES * p], along, largest);
    }
    if (p > 0) Scatter((const RowGroup *)(next - size), column_length, to);
  }
  for (int l = 0; l < LANES; l++) totals.sum[0] += along[l], totals.max[0] = Max(totals.max[0], largest[l]);
  return totals;
}

RELCP_CLONES
Totals ApgdSimdPass(const ApgdSimdRows *simd, int phase, ApgdSimdWork work, ApgdSimdStep step)
{
  const int width = simd->width;
  float    *copy = simd->motions[phase] + (size_t)width * (size_t)simd->own;

  for (int k = 0; work != APGD_SCATTER && k < simd->copies; k++, copy += width)
    if (width == NARROW) TETRAD(copy) = TETRAD(simd->originals[k][phase]);
    else OCTET(copy) = OCTET(simd->originals[k][phase]);
  memset(simd->motions[!phase], 0, sizeof(float) * (size_t)width * (size_t)(simd->own + simd->copies));
  if (width == NARROW) return Pass(simd, NARROW, phase, work, step);
  return simd->column_length == MOTION ? Pass(simd, MOTION, phase, work, step) : Pass(simd, WIDE, phase, work, step);
}

void ApgdSimdExport(const ApgdSimdRows *simd, int phase)
{
  float *to = simd->buffers[phase];

  for (int k = 0; k < simd->exports; k++)
    for (int c = 0; c < simd->width; c += 4, to += 4) TETRAD(to) = TETRAD(simd->motions[phase] + simd->exported[k] + c);
}

void ApgdSimdCopyOut(int count, float *(*motions)[2], int phase, int width, float message[])
{
  for (int k = 0; k < count; k++)
    for (int c = 0; c < width; c += 4, message += 4) TETRAD(message) = TETRAD(motions[k][phase] + c);
}

void ApgdSimdCopyIn(int count, float *(*motions)[2], int phase, int width, bool add, const float message[])
{
  for (int k = 0; k < count; k++)
    for (int c = 0; c < width; c += 4, message += 4)
      if (add) TETRAD(motions[k][phase] + c) += TETRAD(message);
      else TETRAD(motions[k][phase] + c) = TETRAD(message);
}

/* The Schatten 4-norm, which is the fourth root of the sum of the eigenvalues' fourth powers. */
INLINE void Stiffness(const ApgdSimdRows *simd, int size, Octet *squares, float stiffness[])
{
  const int width = size == NARROW ? NARROW : WIDE;

  memset(squares, 0, sizeof(Octet) * (size_t)size * (size_t)(simd->own + simd->copies));
  for (int p = 0; p < simd->groups; p++) {
    const RowGroup *group = RowGroupAt(simd, p);

    for (int end = 0; end < 2 * LANES; end++) {
      const float *column = group->columns + size * end;
      Octet       *square = squares + (size_t)size * (size_t)(group->offset[end / 2][end % 2] / width);

      for (int k = 0; k < size; k++) square[k] += column[k] * OCTET(column);
    }
  }
  for (int i = 0; i < simd->own; i++, squares += size) {
    Octet sums = {0};
    float sum = 0;

    for (int j = 0; j < size; j++) {
      Octet product = {0};

      for (int k = 0; k < size; k++) product += squares[j][k] * squares[k];
      sums += product * product;
    }
    for (int k = 0; k < size; k++) sum += sums[k];
    stiffness[i] = sqrtf(sqrtf(sum));
  }
}

RELCP_CLONES
void ApgdSimdStiffness(const ApgdSimdRows *simd, float work[], float stiffness[])
{
  if (simd->column_length == NARROW) Stiffness(simd, NARROW, (Octet *)work, stiffness);
  else if (simd->column_length == MOTION) Stiffness(simd, MOTION, (Octet *)work, stiffness);
  else Stiffness(simd, WIDE, (Octet *)work, stiffness);
}
