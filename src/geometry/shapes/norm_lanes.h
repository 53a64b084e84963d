/* The norm whose unit ball is a superellipsoid, and its gradient, in SIMD lanes. Plain C.

   With the shape's exponents, the gradient at a point is the normal there. With the dual exponents p / (p - 1), the
   norm of a direction is the support function, and its gradient is the support point. SuperellipsoidSupport() is the
   plain reference. */
#ifndef RELCP_GEOMETRY_SHAPES_NORM_LANES_H
#define RELCP_GEOMETRY_SHAPES_NORM_LANES_H

#include "sys/simd.h"
#include "sys/vec3.h"
#include <float.h>
#include <stdbool.h>

enum { NORM_LANES = 16 };

/* It is aligned so that the compiler treats no lane as a scalar, which would be slow and would round differently. The
   norm is ((|x|^p + |y|^p)^(r/p) + |z|^r)^(1/r). */
typedef struct {
  _Alignas(CACHE_LINE) double less_one[2][NORM_LANES], inverse[2][NORM_LANES]; /* p - 1 and r - 1; 1 / p and 1 / r */
  double v[3][NORM_LANES];
  double norm[NORM_LANES], gradient[3][NORM_LANES];
} NormLanes;

typedef union {
  double   real;
  uint64_t bits;
} DoubleBits;

enum { MANTISSA_BITS = 52 };

/* A double of this size holds an integer in its lowest bits. */
static const double integer_shift = 0x1.8p52;

/* Smaller powers count as 0, so that their products are never subnormal, which is slow. */
static const double least_log2 = -150;

/* The binary logarithm of a positive number. Unlike libm's, this and Exp2() compile to SIMD instructions. */
INLINE double Log2(double x)
{
  /* x = 2^k m, with m between sqrt(1/2) and sqrt(2). The bias keeps k positive. */
  const uint64_t one = (DoubleBits){1}.bits, bits = (DoubleBits){x}.bits;
  const uint64_t biased = (bits + (one - (DoubleBits){0.70710678118654752}.bits)) >> MANTISSA_BITS;
  const double   m = (DoubleBits){.bits = bits + one - (biased << MANTISSA_BITS)}.real;
  const double   k = (DoubleBits){.bits = (DoubleBits){integer_shift}.bits + biased}.real - (integer_shift + 1023);
  /* The series of log(m) = 2 atanh(s). */
  const double s = (m - 1) / (m + 1), s2 = s * s, s4 = s2 * s2, s8 = s4 * s4;
  const double low = (1 + s2 * (1.0 / 3)) + s4 * (1.0 / 5 + s2 * (1.0 / 7));
  const double high = (1.0 / 9 + s2 * (1.0 / 11)) + s4 * (1.0 / 13 + s2 * (1.0 / 15)) + s8 * (1.0 / 17);

  return k + 2 / 0.69314718055994531 * s * (low + s8 * high);
}

/* 2^t, for t from least_log2 to 2. */
INLINE double Exp2(double t)
{
  const double shifted = t + integer_shift;
  /* The series of exp(x), for what remains of t beside the nearest integer. */
  const double x = (t - (shifted - integer_shift)) * 0.69314718055994531, x2 = x * x, x4 = x2 * x2;
  const double low = (1 + x) + x2 * (1.0 / 2 + x * (1.0 / 6));
  const double middle = (1.0 / 24 + x * (1.0 / 120)) + x2 * (1.0 / 720 + x * (1.0 / 5040));
  const double high =
      (1.0 / 40320 + x * (1.0 / 362880)) + x2 * (1.0 / 3628800 + x * (1.0 / 39916800)) + x4 * (1.0 / 479001600);
  const double series = low + x4 * (middle + x4 * high);

  return (DoubleBits){.bits = (DoubleBits){series}.bits + ((DoubleBits){shifted}.bits << MANTISSA_BITS)}.real;
}

/* Short loops let the processor overlap the long chains of dependent instructions of several vectors. */
INLINE void PowerLanes(int count, const double *restrict base, const double *restrict exponent, double *restrict power)
{
#pragma omp simd
  for (int l = 0; l < count; l++) power[l] = exponent[l] * Log2(base[l]);
#pragma omp simd
  for (int l = 0; l < count; l++) {
    const double value = Exp2(Max(power[l], least_log2));

    power[l] = ((base[l] > 0) & (power[l] > least_log2)) ? value : 0;
  }
}

/* The norm of (x, y) with exponent number k, and its gradient. */
INLINE void PlaneNormLanes(int count, const NormLanes *s, int k, const double *x, const double *y, double *norm,
                           double gradient[2][NORM_LANES])
{
  double ratio[NORM_LANES], share[NORM_LANES], sum[NORM_LANES], root[NORM_LANES];

#pragma omp simd
  for (int l = 0; l < count; l++) ratio[l] = Min(fabs(x[l]), fabs(y[l])) / Max(Max(fabs(x[l]), fabs(y[l])), DBL_MIN);
  PowerLanes(count, ratio, s->less_one[k], share);
#pragma omp simd
  for (int l = 0; l < count; l++) sum[l] = 1 + share[l] * ratio[l], root[l] = s->inverse[k][l] * Log2(sum[l]);
#pragma omp simd
  for (int l = 0; l < count; l++) {
    const double factor = Exp2(root[l]), major = factor / sum[l], minor = share[l] * major;
    const double first = fabs(x[l]), second = fabs(y[l]);

    gradient[0][l] = copysign(second > first ? minor : major, x[l]);
    gradient[1][l] = copysign(second > first ? major : minor, y[l]);
    norm[l] = Max(first, second) * factor;
  }
}

/* For p = r. It takes three powers instead of four, and two of those side by side. */
INLINE void PlainNormLanes(int count, NormLanes *s)
{
  double largest[NORM_LANES], ratio[2][NORM_LANES], share[2][NORM_LANES], sum[NORM_LANES], root[NORM_LANES];

#pragma omp simd
  for (int l = 0; l < count; l++) {
    const double x = fabs(s->v[0][l]), y = fabs(s->v[1][l]), z = fabs(s->v[2][l]);
    const double inverse = 1 / Max(Max(Max(x, y), z), DBL_MIN);

    largest[l] = Max(Max(x, y), z), ratio[0][l] = Min(x, y) * inverse, ratio[1][l] = Min(Max(x, y), z) * inverse;
  }
  PowerLanes(count, ratio[0], s->less_one[0], share[0]);
  PowerLanes(count, ratio[1], s->less_one[0], share[1]);
#pragma omp simd
  for (int l = 0; l < count; l++) {
    sum[l] = 1 + (share[0][l] * ratio[0][l] + share[1][l] * ratio[1][l]);
    root[l] = s->inverse[0][l] * Log2(sum[l]);
  }
#pragma omp simd
  for (int l = 0; l < count; l++) {
    const double x = fabs(s->v[0][l]), y = fabs(s->v[1][l]), z = fabs(s->v[2][l]);
    const double factor = Exp2(root[l]), major = factor / sum[l], minor = share[0][l] * major,
                 rest = share[1][l] * major;
    const double larger = z > Max(x, y) ? rest : major;

    s->gradient[0][l] = copysign(y > x ? minor : larger, s->v[0][l]);
    s->gradient[1][l] = copysign(y > x ? larger : minor, s->v[1][l]);
    s->gradient[2][l] = copysign(z > Max(x, y) ? major : rest, s->v[2][l]);
    s->norm[l] = largest[l] * factor;
  }
}

INLINE void NestedNormLanes(int count, NormLanes *s)
{
  double across[NORM_LANES], section[2][NORM_LANES], meridian[2][NORM_LANES];

  PlaneNormLanes(count, s, 0, s->v[0], s->v[1], across, section);
  PlaneNormLanes(count, s, 1, across, s->v[2], s->norm, meridian);
#pragma omp simd
  for (int l = 0; l < count; l++) {
    s->gradient[0][l] = section[0][l] * meridian[0][l], s->gradient[1][l] = section[1][l] * meridian[0][l];
    s->gradient[2][l] = meridian[1][l];
  }
}

/* Sets the norm and the gradient in the first `count` lanes. Unless `nested` is set, p must equal r in each. */
INLINE void EvaluateNormLanes(int count, bool nested, NormLanes *s)
{
  if (nested) NestedNormLanes(count, s);
  else PlainNormLanes(count, s);
}

#endif
