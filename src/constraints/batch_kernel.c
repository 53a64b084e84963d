/* The sweep over batches. kernels_reference.c has the same update, one block at a time. */
#include <relcp/private/batches.h>
#include <relcp/private/simd.h>

INLINE void Transpose(Octet m[LANES])
{
  Octet pairs[LANES], quads[LANES];

  for (int k = 0; k < LANES; k += 2) {
    pairs[k] = SHUFFLE(m[k], m[k + 1], 0, 8, 1, 9, 4, 12, 5, 13);
    pairs[k + 1] = SHUFFLE(m[k], m[k + 1], 2, 10, 3, 11, 6, 14, 7, 15);
  }
  for (int k = 0; k < LANES; k += 2) {
    const int from = k - k % 4 / 2;

    quads[k] = SHUFFLE(pairs[from], pairs[from + 2], 0, 1, 8, 9, 4, 5, 12, 13);
    quads[k + 1] = SHUFFLE(pairs[from], pairs[from + 2], 2, 3, 10, 11, 6, 7, 14, 15);
  }
  for (int k = 0; k < 4; k++) {
    m[k] = SHUFFLE(quads[k], quads[k + 4], 0, 1, 2, 3, 8, 9, 10, 11);
    m[k + 4] = SHUFFLE(quads[k], quads[k + 4], 4, 5, 6, 7, 12, 13, 14, 15);
  }
}

typedef struct {
  float square[LANES], along[LANES], largest[LANES];
} Tally;

/* Turns each lane's gradient into the change of its unknowns. */
INLINE void Relax(Batch *b, bool relaxed, float momentum, float values[3][LANES], Tally *tally)
{
#pragma omp simd
  for (int l = 0; l < LANES; l++) {
    const float carried[3] = {momentum * b->step_taken[0][l], momentum * b->step_taken[1][l],
                              momentum * b->step_taken[2][l]};
    const float x = b->x[0][l] + carried[0], y = b->x[1][l] + carried[1], z = b->x[2][l] + carried[2],
                mu = b->friction[l];
    const float pushed = x - b->step[0][l] * (values[0][l] + b->shift[l] * x);
    float       normal = Larger(pushed, b->lower[l]);
    const float first = y - b->step[1][l] * (values[1][l] + b->coupling[0][l] * (normal - x));
    const float second = z - b->step[1][l] * (values[2][l] + b->coupling[1][l] * (normal - x));
    const float slip = sqrtf(first * first + second * second + 1e-36F);

    if (relaxed) normal = Larger(normal, (pushed + mu * slip) / (1 + mu * mu));
    const float shrink = -Larger(-1, -mu * normal / slip);
    const float change[3] = {normal - x, shrink * first - y, shrink * second - z};

    b->x[0][l] = normal, b->x[1][l] = shrink * first, b->x[2][l] = shrink * second;
    for (int k = 0; k < 3; k++) {
      values[k][l] = change[k];
      b->step_taken[k][l] = carried[k] + change[k];
      tally->square[l] += change[k] * change[k];
      tally->along[l] += change[k] * (carried[k] + change[k]);
      tally->largest[l] = Larger(tally->largest[l], fabsf(change[k]) * b->weight[k > 0][l]);
    }
  }
}

INLINE void Update(Batch *batch, NarrowSlot slots[], bool relaxed, float momentum, Tally *tally)
{
  Octet z[2][LANES];
  float values[3][LANES];

  for (int side = 0; side < 2; side++) {
    for (int l = 0; l < LANES; l++) z[side][l] = OCTET(slots[batch->slot[side][l]].z);
    Transpose(z[side]);
  }
  for (int k = 0; k < 3; k++) {
    Octet sums[2] = {OCTET(batch->base[k])};

    for (int c = 0; c < 2 * MOTION; c++) sums[c % 2] += OCTET(batch->row[k][c % 2][c / 2]) * z[c % 2][c / 2];
    OCTET(values[k]) = sums[0] + sums[1];
  }
  Relax(batch, relaxed, momentum, values, tally);
  for (int side = 0; side < 2; side++) {
    for (int c = 0; c < MOTION; c++)
      z[side][c] += OCTET(values[0]) * OCTET(batch->row[0][side][c]) +
                    OCTET(values[1]) * OCTET(batch->row[1][side][c]) + OCTET(values[2]) * OCTET(batch->row[2][side][c]);
    z[side][MOTION] = z[side][MOTION + 1] = (Octet){0};
    Transpose(z[side]);
    for (int l = 0; l < LANES; l++) OCTET(slots[batch->slot[side][l]].z) = z[side][l];
  }
}

RELCP_CLONES
Totals BatchesSweep(const Batches *batches, Chunk slots, const Relaxation *relaxation)
{
  const int   first = batches->first_batch[slots.index], end = batches->first_batch[slots.index + 1];
  const float momentum = (float)relaxation->momentum;
  NarrowSlot *all = batches->slots;
  Tally       tally = {0};
  Totals      totals = {0};

  for (int slot = slots.begin; slot < slots.end; slot++) {
    const Octet now = OCTET(all[slot].z);

    OCTET(all[slot].z) += momentum * (now - OCTET(batches->last_slots[slot].z));
    OCTET(batches->last_slots[slot].z) = now;
  }
  if (batches->relaxed)
    for (int b = first; b < end; b++) Update(&batches->batch[b], all, true, momentum, &tally);
  else
    for (int b = first; b < end; b++) Update(&batches->batch[b], all, false, momentum, &tally);
  for (int l = 0; l < LANES; l++) {
    totals.sum[CHANGE_SQUARE] += tally.square[l];
    totals.sum[CHANGE_ALONG] += tally.along[l];
    totals.max[0] = Max(totals.max[0], batches->resolution * tally.largest[l]);
  }
  return totals;
}
