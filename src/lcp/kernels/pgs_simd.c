/* The single-precision Gauss-Seidel sweep. reference.c has the same update, one block at a time. */
#include "lcp/kernels/pgs_simd.h"
#include "sys/simd.h"

static const float tiny_square = 1e-36F; /* near the least normal float; keeps the projection from dividing by zero */

/* A loop that is unrolled early leaves its arrays in registers. */
#define UNROLLED _Pragma("GCC unroll 16") for

/* Transposes eight Octets; or sixteen, in the halves of eight vectors, which takes no more shuffles. */
#define TRANSPOSE(Vector, m, MIX)                                                                                      \
  do {                                                                                                                 \
    Vector pairs[LANES], quads[LANES];                                                                                 \
                                                                                                                       \
    UNROLLED(int k = 0; k < LANES; k += 2) {                                                                           \
      pairs[k] = MIX((m)[k], (m)[k + 1], 0, 8, 1, 9, 4, 12, 5, 13);                                                    \
      pairs[k + 1] = MIX((m)[k], (m)[k + 1], 2, 10, 3, 11, 6, 14, 7, 15);                                              \
    }                                                                                                                  \
    UNROLLED(int k = 0; k < LANES; k += 2) {                                                                           \
      const int from = k - k % 4 / 2;                                                                                  \
                                                                                                                       \
      quads[k] = MIX(pairs[from], pairs[from + 2], 0, 1, 8, 9, 4, 5, 12, 13);                                          \
      quads[k + 1] = MIX(pairs[from], pairs[from + 2], 2, 3, 10, 11, 6, 7, 14, 15);                                    \
    }                                                                                                                  \
    UNROLLED(int k = 0; k < 4; k++) {                                                                                  \
      (m)[k] = MIX(quads[k], quads[k + 4], 0, 1, 2, 3, 8, 9, 10, 11);                                                  \
      (m)[k + 4] = MIX(quads[k], quads[k + 4], 4, 5, 6, 7, 12, 13, 14, 15);                                            \
    }                                                                                                                  \
  } while (0)

/* These two move the motions of a group's bodies on one side from their slots into the lanes, and back. */
typedef void TransferFn(const unsigned slot[GROUP_LANES], float slots[], float z[MOTION][GROUP_LANES]);

INLINE void Load(const unsigned slot[GROUP_LANES], float slots[], float z[MOTION][GROUP_LANES])
{
  for (int half = 0; half < GROUP_LANES; half += LANES) {
    Octet m[LANES];

    UNROLLED(int l = 0; l < LANES; l++) m[l] = OCTET(slots + slot[half + l]);
    TRANSPOSE(Octet, m, SHUFFLE);
    UNROLLED(int c = 0; c < MOTION; c++) OCTET(z[c] + half) = m[c];
  }
}

INLINE void Save(const unsigned slot[GROUP_LANES], float slots[], float z[MOTION][GROUP_LANES])
{
  for (int half = 0; half < GROUP_LANES; half += LANES) {
    Octet m[LANES] = {0};

    UNROLLED(int c = 0; c < MOTION; c++) m[c] = OCTET(z[c] + half);
    TRANSPOSE(Octet, m, SHUFFLE);
    UNROLLED(int l = 0; l < LANES; l++) OCTET(slots + slot[half + l]) = m[l];
  }
}

typedef struct {
  float square[GROUP_LANES], along[GROUP_LANES], largest[GROUP_LANES];
} LaneTotals;

/* Three numbers of a lane. Unlike a local array, they do not keep a loop over the lanes from being vectorised. */
typedef struct {
  float x, y, z;
} Triple;

/* The projected step of a lane, from its gradient. Returns the change of its unknowns. */
INLINE Triple Relax(BlockGroup *b, int l, const float (*coupling)[GROUP_LANES], bool relaxed, float momentum,
                    Triple gradient, LaneTotals *lanes)
{
  const Triple ahead = {momentum * b->step_taken[0][l], momentum * b->step_taken[1][l], momentum * b->step_taken[2][l]};
  const float  x = b->x[0][l] + ahead.x, y = b->x[1][l] + ahead.y, z = b->x[2][l] + ahead.z, mu = b->friction[l];
  const float  unprojected = x - b->step[0][l] * (gradient.x + (b->base[0][l] + b->shift[0][l] * x));
  float        normal = MaxFloat(unprojected, b->lower[l]);

  if (coupling) gradient.y += coupling[0][l] * (normal - x), gradient.z += coupling[1][l] * (normal - x);
  const float first = y - b->step[1][l] * (gradient.y + (b->base[1][l] + b->shift[1][l] * y));
  const float second = z - b->step[1][l] * (gradient.z + (b->base[2][l] + b->shift[1][l] * z));
  const float tangential = sqrtf(first * first + (second * second + tiny_square));

  if (relaxed) normal = MaxFloat(normal, (unprojected + mu * tangential) / (1 + mu * mu));
  const float  ratio = (mu * normal + b->fixed_limit[l]) / tangential, shrink = ratio < 1 ? ratio : 1;
  const Triple next = {normal, shrink * first, shrink * second};
  /* In this order the rounding of x reaches the bodies too. Otherwise the momentum would build it up. */
  const Triple taken = {next.x - b->x[0][l], next.y - b->x[1][l], next.z - b->x[2][l]};
  const Triple change = {taken.x - ahead.x, taken.y - ahead.y, taken.z - ahead.z};

  b->x[0][l] = next.x, b->x[1][l] = next.y, b->x[2][l] = next.z;
  b->step_taken[0][l] = taken.x, b->step_taken[1][l] = taken.y, b->step_taken[2][l] = taken.z;
  lanes->square[l] += change.x * change.x + change.y * change.y + change.z * change.z;
  lanes->along[l] += change.x * taken.x + change.y * taken.y + change.z * taken.z;
  lanes->largest[l] =
      MaxFloat(lanes->largest[l], MaxFloat(fabsf(change.x) * b->weight[0][l],
                                           MaxFloat(fabsf(change.y), fabsf(change.z)) * b->weight[1][l]));
  return change;
}

INLINE void UpdateGeneral(BlockGroup *group, const GeneralRows *rows, bool relaxed, float momentum,
                          float z[2][MOTION][GROUP_LANES], LaneTotals *lanes)
{
#pragma omp simd
  for (int l = 0; l < GROUP_LANES; l++) {
    Triple g = {0};

    UNROLLED(int c = 0; c < MOTION; c++) {
      g.x += rows->row[0][0][c][l] * z[0][c][l] + rows->row[0][1][c][l] * z[1][c][l];
      g.y += rows->row[1][0][c][l] * z[0][c][l] + rows->row[1][1][c][l] * z[1][c][l];
      g.z += rows->row[2][0][c][l] * z[0][c][l] + rows->row[2][1][c][l] * z[1][c][l];
    }
    const Triple change = Relax(group, l, rows->coupling, relaxed, momentum, g, lanes);

    UNROLLED(int k = 0; k < 2 * MOTION; k++) {
      const int side = k / MOTION, c = k % MOTION;

      z[side][c][l] += change.x * rows->row[0][side][c][l] + change.y * rows->row[1][side][c][l] +
                       change.z * rows->row[2][side][c][l];
    }
  }
}

INLINE void UpdateSpheres(BlockGroup *group, const SphereRows *rows, bool relaxed, float momentum,
                          float z[2][MOTION][GROUP_LANES], LaneTotals *lanes)
{
#pragma omp simd
  for (int l = 0; l < GROUP_LANES; l++) {
    Triple g = {0};

    UNROLLED(int c = 0; c < 3; c++) {
      const float move = rows->move[0][l] * z[0][c][l] + rows->move[1][l] * z[1][c][l];
      const float turn = rows->turn[0][l] * z[0][3 + c][l] + rows->turn[1][l] * z[1][3 + c][l];

      g.x += rows->axis[0][c][l] * move;
      g.y += rows->axis[1][c][l] * move + rows->axis[2][c][l] * turn;
      g.z += rows->axis[2][c][l] * move - rows->axis[1][c][l] * turn;
    }
    const Triple change = Relax(group, l, NULL, relaxed, momentum, g, lanes);

    UNROLLED(int c = 0; c < 3; c++) {
      const float push =
          change.x * rows->axis[0][c][l] + change.y * rows->axis[1][c][l] + change.z * rows->axis[2][c][l];
      const float torque = change.y * rows->axis[2][c][l] - change.z * rows->axis[1][c][l];

      z[0][c][l] += rows->move[0][l] * push, z[0][3 + c][l] += rows->turn[0][l] * torque;
      z[1][c][l] += rows->move[1][l] * push, z[1][3 + c][l] += rows->turn[1][l] * torque;
    }
  }
}

INLINE void SweepGroups(const PgsSimdBlocks *shared, int chunk, bool spheres, bool relaxed, float momentum,
                        TransferFn *load, TransferFn *save, LaneTotals *lanes)
{
  const PgsSimdBlocks simd = *shared; /* a copy, which the stores to the slots cannot alias */

  for (int b = shared->first_group[chunk], end = shared->first_group[chunk + 1]; b < end; b++) {
    _Alignas(CACHE_LINE) float z[2][MOTION][GROUP_LANES];

    UNROLLED(int side = 0; side < 2; side++) load(simd.groups[b].slot[side], (float *)simd.slots, z[side]);
    if (spheres) UpdateSpheres(&simd.groups[b], &simd.spheres[b], relaxed, momentum, z, lanes);
    else UpdateGeneral(&simd.groups[b], &simd.general[b], relaxed, momentum, z, lanes);
    UNROLLED(int side = 0; side < 2; side++) save(simd.groups[b].slot[side], (float *)simd.slots, z[side]);
  }
}

INLINE Totals Sweep(const PgsSimdBlocks *simd, Chunk slots, float momentum, TransferFn *load, TransferFn *save)
{
  float     *now = (float *)(simd->slots + slots.begin), *last = (float *)(simd->last_slots + slots.begin);
  LaneTotals lanes = {0};
  Totals     totals = {0};

#pragma omp simd
  for (int i = 0; i < LANES * (slots.end - slots.begin); i++) {
    const float value = now[i];

    now[i] += momentum * (value - last[i]);
    last[i] = value;
  }
  if (simd->spheres && simd->relaxed) SweepGroups(simd, slots.index, true, true, momentum, load, save, &lanes);
  else if (simd->spheres) SweepGroups(simd, slots.index, true, false, momentum, load, save, &lanes);
  else if (simd->relaxed) SweepGroups(simd, slots.index, false, true, momentum, load, save, &lanes);
  else SweepGroups(simd, slots.index, false, false, momentum, load, save, &lanes);
  for (int l = 0; l < GROUP_LANES; l++) {
    totals.sum[CHANGE_SQUARE] += lanes.square[l];
    totals.sum[CHANGE_ALONG] += lanes.along[l];
    totals.max[0] = Max(totals.max[0], simd->resolution * lanes.largest[l]);
  }
  return totals;
}

RELCP_CLONES
static Totals SweepNarrow(const PgsSimdBlocks *simd, Chunk slots, float momentum)
{
  return Sweep(simd, slots, momentum, Load, Save);
}

/* AVX-512 holds a whole group in a register. Compilers split its shuffles badly for narrower registers, so it has a
   Load() and a Save() of its own. */
#if defined(__x86_64__) && !defined(__clang__) && __GNUC__ >= 12 && !defined(RELCP_NO_CLONES)
#include <immintrin.h>
#define HAS_WIDE_SWEEP
#define WIDE __attribute__((target("avx512f,avx512dq,avx512vl,fma,prefer-vector-width=512")))
#define LOW(i) ((i) + (i) / LANES * LANES)
#define HIGH(i) (LOW(i) + LANES)
#define EACH(F, a, b, c, d, e, f, g, h) F(a), F(b), F(c), F(d), F(e), F(f), F(g), F(h)
#define SHUFFLE_HALVES(a, b, ...) __builtin_shufflevector(a, b, EACH(LOW, __VA_ARGS__), EACH(HIGH, __VA_ARGS__))

WIDE INLINE void LoadWide(const unsigned slot[GROUP_LANES], float slots[], float z[MOTION][GROUP_LANES])
{
  __m512 m[LANES];

  UNROLLED(int l = 0; l < LANES; l++)
    m[l] = _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_load_ps(slots + slot[l])),
                              _mm256_load_ps(slots + slot[LANES + l]), 1);
  TRANSPOSE(__m512, m, SHUFFLE_HALVES);
  UNROLLED(int c = 0; c < MOTION; c++) _mm512_store_ps(z[c], m[c]);
}

WIDE INLINE void SaveWide(const unsigned slot[GROUP_LANES], float slots[], float z[MOTION][GROUP_LANES])
{
  __m512 m[LANES];

  UNROLLED(int c = 0; c < LANES; c++) m[c] = c < MOTION ? _mm512_load_ps(z[c]) : _mm512_setzero_ps();
  TRANSPOSE(__m512, m, SHUFFLE_HALVES);
  UNROLLED(int l = 0; l < LANES; l++) {
    _mm256_store_ps(slots + slot[l], _mm512_castps512_ps256(m[l]));
    _mm256_store_ps(slots + slot[LANES + l], _mm512_extractf32x8_ps(m[l], 1));
  }
}

WIDE static Totals SweepWide(const PgsSimdBlocks *simd, Chunk slots, float momentum)
{
  return Sweep(simd, slots, momentum, LoadWide, SaveWide);
}
#endif

bool PgsSimdHasWideSweep(void)
{
#ifdef HAS_WIDE_SWEEP
  return __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
#else
  return false;
#endif
}

Totals PgsSimdSweep(const PgsSimdBlocks *simd, Chunk slots, const Relaxation *relaxation)
{
#ifdef HAS_WIDE_SWEEP
  if (simd->wide) return SweepWide(simd, slots, (float)relaxation->momentum);
#endif
  return SweepNarrow(simd, slots, (float)relaxation->momentum);
}
