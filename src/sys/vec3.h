/* Three-vectors, symmetric 3 x 3 matrices (xx, yy, zz, xy, xz, yz) and quaternions (w first). */
#ifndef RELCP_SYS_VEC3_H
#define RELCP_SYS_VEC3_H

#include <math.h>

#define RELCP_PI 3.14159265358979323846

/* Unlike fmin() and fmax(), these compile to one instruction. */
static inline double Min(double a, double b)
{
  return a < b ? a : b;
}

static inline double Max(double a, double b)
{
  return a > b ? a : b;
}

static inline double Clamp(double value, double low, double high)
{
  return Min(Max(value, low), high);
}

static inline double Dot(const double a[3], const double b[3])
{
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline double Norm(const double a[3])
{
  return sqrt(Dot(a, a));
}

static inline void Copy(const double a[3], double out[3])
{
  for (int k = 0; k < 3; k++) out[k] = a[k];
}

static inline void Scale(double factor, const double a[3], double out[3])
{
  for (int k = 0; k < 3; k++) out[k] = factor * a[k];
}

/* out = a + factor b */
static inline void AddScaled(const double a[3], double factor, const double b[3], double out[3])
{
  for (int k = 0; k < 3; k++) out[k] = a[k] + factor * b[k];
}

static inline void Cross(const double a[3], const double b[3], double out[3])
{
  const double c[3] = {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};

  Copy(c, out);
}

/* Returns the old length. A zero vector stays zero. */
static inline double Normalize(double a[3])
{
  const double length = Norm(a);

  if (length > 0) Scale(1 / length, a, a);
  return length;
}

/* Completes the unit vector n to a right-handed orthonormal basis (e1, e2, n). */
static inline void Tangents(const double n[3], double e1[3], double e2[3])
{
  const double sign = copysign(1, n[2]), a = -1 / (sign + n[2]), b = n[0] * n[1] * a;

  e1[0] = 1 + sign * n[0] * n[0] * a, e1[1] = sign * b, e1[2] = -sign * n[0];
  e2[0] = b, e2[1] = sign + n[1] * n[1] * a, e2[2] = -n[1];
}

/* Turns v by a rotation vector, with Rodrigues' formula. out may be v. */
static inline void Rotate(const double turn[3], const double v[3], double out[3])
{
  double once[3], twice[3];

  Cross(turn, v, once);
  Copy(v, out);
  if (Dot(once, once) == 0) return;
  const double angle = Norm(turn), half = sin(angle / 2) / angle;

  Cross(turn, once, twice);
  for (int k = 0; k < 3; k++) out[k] += sin(angle) / angle * once[k] + 2 * half * half * twice[k];
}

static inline void SymApply(const double s[6], const double v[3], double out[3])
{
  const double r[3] = {s[0] * v[0] + s[3] * v[1] + s[4] * v[2], s[3] * v[0] + s[1] * v[1] + s[5] * v[2],
                       s[4] * v[0] + s[5] * v[1] + s[2] * v[2]};

  Copy(r, out);
}

static inline double SymForm(const double s[6], const double v[3])
{
  double sv[3];

  SymApply(s, v, sv);
  return Dot(v, sv);
}

/* The rows of factor times s, each padded to four numbers. */
static inline void SymRows(const double s[6], double factor, double rows[3][4])
{
  Scale(factor, (double[3]){s[0], s[3], s[4]}, rows[0]);
  Scale(factor, (double[3]){s[3], s[1], s[5]}, rows[1]);
  Scale(factor, (double[3]){s[4], s[5], s[2]}, rows[2]);
}

/* The columns of the Cholesky factor L of a semidefinite matrix. A direction in which that is zero gets a column of
   zeros. */
static inline void CholeskyColumns(const double rows[3][4], double columns[3][4])
{
  for (int j = 0; j < 3; j++) {
    double inverse = 0;

    for (int i = 0; i < 4; i++) columns[j][i] = 0;
    for (int i = j; i < 3; i++) {
      double rest = rows[i][j];

      for (int k = 0; k < j; k++) rest -= columns[k][i] * columns[k][j];
      if (i == j && rest > 0) inverse = 1 / sqrt(rest);
      columns[j][i] = rest * inverse;
    }
  }
}

/* Solves the system with the given columns by Cramer's rule. */
static inline void Solve3(const double c0[3], const double c1[3], const double c2[3], const double rhs[3], double x[3])
{
  double adjugate[3][3];

  Cross(c1, c2, adjugate[0]);
  Cross(c2, c0, adjugate[1]);
  Cross(c0, c1, adjugate[2]);
  const double determinant = Dot(c0, adjugate[0]);
  const double product[3] = {Dot(adjugate[0], rhs), Dot(adjugate[1], rhs), Dot(adjugate[2], rhs)};

  Scale(1 / determinant, product, x);
}

/* axes[k] is the body's k-th axis in the world frame. */
static inline void QuatAxes(const double q[4], double axes[3][3])
{
  const double w = q[0], x = q[1], y = q[2], z = q[3];

  axes[0][0] = 1 - 2 * (y * y + z * z), axes[0][1] = 2 * (x * y + w * z), axes[0][2] = 2 * (x * z - w * y);
  axes[1][0] = 2 * (x * y - w * z), axes[1][1] = 1 - 2 * (x * x + z * z), axes[1][2] = 2 * (y * z + w * x);
  axes[2][0] = 2 * (x * z + w * y), axes[2][1] = 2 * (y * z - w * x), axes[2][2] = 1 - 2 * (x * x + y * y);
}

/* The components of v along the axes, and the vector that has those components. out may be v. */
static inline void IntoFrame(double axes[3][3], const double v[3], double out[3])
{
  Copy((double[3]){Dot(axes[0], v), Dot(axes[1], v), Dot(axes[2], v)}, out);
}

static inline void OutOfFrame(double axes[3][3], const double v[3], double out[3])
{
  const double x = v[0], y = v[1], z = v[2];

  for (int k = 0; k < 3; k++) out[k] = x * axes[0][k] + y * axes[1][k] + z * axes[2][k];
}

/* The world-frame form of a tensor that is diagonal in the body frame. */
static inline void QuatTensor(const double q[4], const double diagonal[3], double s[6])
{
  double axes[3][3];

  QuatAxes(q, axes);
  for (int k = 0; k < 6; k++) s[k] = 0;
  for (int k = 0; k < 3; k++) {
    const double *e = axes[k], value = diagonal[k];

    s[0] += value * e[0] * e[0], s[1] += value * e[1] * e[1], s[2] += value * e[2] * e[2];
    s[3] += value * e[0] * e[1], s[4] += value * e[0] * e[2], s[5] += value * e[1] * e[2];
  }
}

/* Leaves a quaternion that is already a unit to rounding untouched, so that stored states read back bit for bit. */
static inline void QuatNormalize(double q[4])
{
  const double rounding = 2e-15; /* about nine DBL_EPSILON, which covers the error of a normalisation */
  const double square = q[0] * q[0] + Dot(q + 1, q + 1);

  if (fabs(square - 1) <= rounding) return;
  const double factor = 1 / sqrt(square);

  for (int k = 0; k < 4; k++) q[k] *= factor;
}

/* Turns q by a world-frame rotation vector. out may be q. */
static inline void QuatTurn(const double q[4], const double turn[3], double out[4])
{
  const double angle = Norm(turn), c = cos(angle / 2), s = angle > 0 ? sin(angle / 2) / angle : 0;
  const double w = c * q[0] - s * Dot(turn, q + 1);
  double       across[3];

  Cross(turn, q + 1, across);
  for (int k = 0; k < 3; k++) out[k + 1] = c * q[k + 1] + s * (q[0] * turn[k] + across[k]);
  out[0] = w;
  QuatNormalize(out);
}

/* out = a b if `inverse` is 1, or conjugate(a) b if it is -1. */
static inline void QuatMultiply(const double a[4], double inverse, const double b[4], double out[4])
{
  const double w = a[0] * b[0] - inverse * Dot(a + 1, b + 1);
  double       across[3];

  Cross(a + 1, b + 1, across);
  for (int k = 0; k < 3; k++) across[k] = a[0] * b[k + 1] + inverse * (b[0] * a[k + 1] + across[k]);
  out[0] = w;
  Copy(across, out + 1);
}

/* The shortest world-frame rotation vector that turns one orientation into another. */
static inline void QuatBetween(const double from[4], const double to[4], double turn[3])
{
  double change[4];

  QuatMultiply(to, 1, (double[4]){from[0], -from[1], -from[2], -from[3]}, change);
  const double sine = Norm(change + 1);

  Scale(sine > 0 ? copysign(2 * atan2(sine, fabs(change[0])) / sine, change[0]) : 0, change + 1, turn);
}

/* An orientation whose z axis is the given unit vector. */
static inline void QuatAlong(const double axis[3], double q[4])
{
  const double side = hypot(axis[0], axis[1]), half = atan2(side, axis[2]) / 2;

  q[0] = cos(half);
  q[1] = side > 0 ? -sin(half) * axis[1] / side : sin(half);
  q[2] = side > 0 ? sin(half) * axis[0] / side : 0;
  q[3] = 0;
}

#endif
