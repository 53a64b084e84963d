/* The passes over packs. The plain iteration in apgd.c is their reference. */
#include <relcp/private/packs.h>
#include <relcp/private/simd.h>

/* Each half of the result holds the sums of neighbouring lanes of that half of a, and then of b. */
#define FOLD(a, b) (SHUFFLE(a, b, 0, 2, 8, 10, 4, 6, 12, 14) + SHUFFLE(a, b, 1, 3, 9, 11, 5, 7, 13, 15))
#define EACH_LANE _Pragma("GCC unroll 8") for (int l = 0; l < LANES; l++)

/* How far the motions open each row. A wide column is read with the two floats after it, which are left out here. */
INLINE void Open(const Pack *pack, int width, const float *motions, float opening[LANES])
{
  Octet terms[LANES];

  EACH_LANE
  {
    const float *column = pack->columns + 2 * PackSide(width) * l;
    const float *a = motions + pack->offset[l][0], *b = motions + pack->offset[l][1];

    if (width == NARROW) terms[l] = OCTET(column) * JOIN(TETRAD(a), TETRAD(b));
    else terms[l] = OCTET(column) * OCTET(a) + OCTET(column + MOTION) * OCTET(b);
  }
  Octet pairs[4];

  for (int k = 0; k < 4; k++) {
    pairs[k] = FOLD(terms[2 * k], terms[2 * k + 1]);
    if (width == WIDE) pairs[k] = SHUFFLE(pairs[k], (Octet){0}, 0, 1, 2, 3, 4, 13, 6, 15);
  }
  const Octet low = FOLD(pairs[0], pairs[1]), high = FOLD(pairs[2], pairs[3]);

  OCTET(opening) = SHUFFLE(low, high, 0, 1, 2, 3, 8, 9, 10, 11) + SHUFFLE(low, high, 4, 5, 6, 7, 12, 13, 14, 15);
}

INLINE void Push(const Pack *pack, int width, float *motions)
{
  EACH_LANE
  {
    const float force = pack->ahead[l];

    for (int side = 0; side < 2; side++) {
      const float *column = pack->columns + PackSide(width) * (2 * l + side);
      float       *motion = motions + pack->offset[l][side];

      if (width == NARROW) TETRAD(motion) += force * TETRAD(column);
      else OCTET(motion) += force * OCTET(column);
    }
  }
}

INLINE void Step(Pack *pack, int width, const float *motions, float momentum, const float *weights, float along[LANES],
                 float largest[LANES])
{
  float opening[LANES];

  Open(pack, width, motions, opening);
#pragma omp simd
  for (int l = 0; l < LANES; l++) {
    const float gradient = pack->gradient[l] + pack->shift[l] * pack->ahead[l] + opening[l];
    const float x = Larger(pack->ahead[l] - pack->length[l] * gradient, pack->lower[l]), move = x - pack->x[l];

    if (weights) {
      along[l] += (x - pack->ahead[l]) * move / pack->length[l];
      const float error = weights[l] * fabsf(gradient);

      largest[l] = Larger(largest[l], x > pack->lower[l] ? error : 0);
    }
    pack->x[l] = x;
    pack->ahead[l] = x + momentum * move;
  }
}

/* Projects on the wedge in which both twins' forces are positive. */
INLINE void StepTwins(Pack *sum, Pack *difference, int width, const float *motions, float momentum,
                      const float *weights, float along[LANES], float largest[LANES])
{
  float opening[2][LANES];

  Open(sum, width, motions, opening[0]);
  Open(difference, width, motions, opening[1]);
#pragma omp simd
  for (int l = 0; l < LANES; l++) {
    const float length = sum->length[l], slope = sum->shift[l], room[2] = {sum->lower[l], difference->lower[l]};
    const float free_u = sum->ahead[l] - length * (sum->gradient[l] + opening[0][l]);
    const float free_v = difference->ahead[l] - length * (difference->gradient[l] + opening[1][l]);
    const float outside = Larger(0, -slope * free_u + Larger(-free_v - room[0], free_v - room[1]));
    const float u = Larger(free_u + outside * slope / (1 + slope * slope), -(room[0] + room[1]) * difference->shift[l]);
    const float v = -Larger(-Larger(free_v, -room[0] - slope * u), -room[1] - slope * u);
    const float steps[2] = {(u - sum->ahead[l]) / length, (v - difference->ahead[l]) / length};
    const float moves[2] = {u - sum->x[l], v - difference->x[l]};

    along[l] += steps[0] * moves[0] + steps[1] * moves[1];
    largest[l] = Larger(largest[l], weights[l] * fabsf(steps[0]) + weights[LANES + l] * fabsf(steps[1]));
    sum->x[l] = u, sum->ahead[l] = u + momentum * moves[0];
    difference->x[l] = v, difference->ahead[l] = v + momentum * moves[1];
  }
}

/* Each push waits for the next pack's step, so that the processor can overlap the two. */
INLINE Totals Pass(const Packs *shared, int width, int turn, PacksWork work, float momentum)
{
  const Packs  packs = *shared; /* a copy, which the stores cannot alias */
  const size_t size = PackSize(width);
  const float *from = packs.motions[turn];
  float       *to = packs.motions[!turn], along[LANES] = {0}, largest[LANES] = {0};
  char        *next = packs.first_pack;
  Totals       totals = {0};

  for (int p = 0; work != PACKS_PUSH && p < packs.twin_packs; p += 2, next += 2 * size)
    StepTwins((Pack *)next, (Pack *)(next + size), width, from, momentum, &packs.weights[LANES * p], along, largest);
  next = packs.first_pack;
  for (int p = 0; p <= packs.packs; p++, next += size) {

    if (p >= packs.twin_packs && p < packs.packs) {
      if (work == PACKS_STEP) Step((Pack *)next, width, from, momentum, NULL, along, largest);
      if (work == PACKS_STEP_AND_TALLY)
        Step((Pack *)next, width, from, momentum, &packs.weights[LANES * p], along, largest);
    }
    if (p > 0) Push((const Pack *)(next - size), width, to);
  }
  for (int l = 0; l < LANES; l++) totals.sum[0] += along[l], totals.max[0] = Max(totals.max[0], largest[l]);
  return totals;
}

RELCP_CLONES
Totals PacksPass(const Packs *packs, int turn, PacksWork work, float momentum)
{
  const int width = packs->width;
  float    *copy = packs->motions[turn] + (size_t)width * (size_t)packs->own;

  for (int k = 0; work != PACKS_PUSH && k < packs->copies; k++, copy += width)
    if (width == NARROW) TETRAD(copy) = TETRAD(packs->originals[k][turn]);
    else OCTET(copy) = OCTET(packs->originals[k][turn]);
  memset(packs->motions[!turn], 0, sizeof(float) * (size_t)width * (size_t)(packs->own + packs->copies));
  return width == NARROW ? Pass(packs, NARROW, turn, work, momentum) : Pass(packs, WIDE, turn, work, momentum);
}

void PacksExport(const Packs *packs, int turn)
{
  float *to = packs->buffers[turn];

  for (int k = 0; k < packs->exports; k++)
    for (int c = 0; c < packs->width; c += 4, to += 4)
      TETRAD(to) = TETRAD(packs->motions[turn] + packs->exported[k] + c);
}

void PacksCopyOut(int count, float *(*motions)[2], int turn, int width, float message[])
{
  for (int k = 0; k < count; k++)
    for (int c = 0; c < width; c += 4, message += 4) TETRAD(message) = TETRAD(motions[k][turn] + c);
}

void PacksCopyIn(int count, float *(*motions)[2], int turn, int width, bool add, const float message[])
{
  for (int k = 0; k < count; k++)
    for (int c = 0; c < width; c += 4, message += 4)
      if (add) TETRAD(motions[k][turn] + c) += TETRAD(message);
      else TETRAD(motions[k][turn] + c) = TETRAD(message);
}

/* The fourth root of the sum of the eigenvalues' fourth powers. */
INLINE void Stiffness(const Packs *packs, int size, Octet *squares, float stiffness[])
{
  const int width = packs->width;

  memset(squares, 0, sizeof(Octet) * (size_t)size * (size_t)(packs->own + packs->copies));
  for (int p = 0; p < packs->packs; p++) {
    const Pack *pack = PackAt(packs, p);

    for (int end = 0; end < 2 * LANES; end++) {
      const float *column = pack->columns + PackSide(width) * end;
      Octet *square = squares + (size_t)size * (size_t)(pack->offset[end / 2][end % 2] / (size == 3 ? NARROW : WIDE));

      for (int k = 0; k < size; k++) square[k] += column[k] * OCTET(column);
    }
  }
  for (int i = 0; i < packs->own; i++, squares += size) {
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
void PacksStiffness(const Packs *packs, float work[], float stiffness[])
{
  if (packs->width == NARROW) Stiffness(packs, 3, (Octet *)work, stiffness);
  else Stiffness(packs, MOTION, (Octet *)work, stiffness);
}
