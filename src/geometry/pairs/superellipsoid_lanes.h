/* One round of Newton's method for the separation of superellipsoids, with one pair in each SIMD lane. Plain C.

   It moves a point on each surface until the two face each other along a common normal. On a flat face the point is a
   steep function of the normal, and on a sharp edge the normal is a steep function of the point. So each round tries
   both, the support point of the new normal and the normal at the new point, and keeps whichever is nearer to what the
   step predicted. The support points also give the gap, which is thus a lower bound throughout. */
#ifndef RELCP_GEOMETRY_PAIRS_SUPERELLIPSOID_LANES_H
#define RELCP_GEOMETRY_PAIRS_SUPERELLIPSOID_LANES_H

#include "geometry/pairs/separation.h"
#include "geometry/pairs/triple.h"
#include "geometry/shapes/norm_lanes.h"

enum {
  WIDTH = 4,        /* pairs */
  SIDES = 2 * WIDTH /* their first solids, then their second ones */
};
_Static_assert(2 * SIDES == NORM_LANES, "each side has a lane for its support point and one for its normal");

/* Relative to the size of the pair: the error of a gap, and how far the two points may be from facing each other. */
static const double gap_error = 1e-13, facing_error = 1e-9;

/* The limits of a curvature at unit size, which keep the 2 x 2 system regular. */
static const double least_curvature = 1e-14, most_curvature = 1e7;

/* The quadratic model holds up to this step along a face, in inner radii, and up to this turn of the normal. */
static const double longest_step = 0.75, largest_turn = 0.3;

/* Far below any power that NormLanes gives but 0. It makes 0 / 0 finite. */
static const double tiny = 1e-100;

/* A normal with more than this along z takes its tangents from the x axis instead. */
static const double most_along_z = 0.8;

typedef struct {
  NormLanes norms; /* of the sides' normals, with the dual exponents, and then of their targets */

  double d[3][WIDTH], scale[WIDTH];
  double gap[WIDTH], distance[WIDTH];      /* along the normal, and between the points: bounds on the separation */
  double converged[WIDTH], concave[WIDTH]; /* 1 or 0; the second says that the gap has a maximum, not a saddle */

  /* Each side is a superellipsoid that is swept along its z axis by `half` either way. That covers rods. */
  double q[4][SIDES], size[3][SIDES], half[SIDES];
  double axes[3][3][SIDES], inverse_size[3][SIDES], inner[SIDES];

  double outward[3][SIDES], target[3][SIDES]; /* the normal and the point that the last step predicts */
  double reach[SIDES];                        /* the support function along `outward` */
  double along[SIDES];                        /* the part of the target that lies along the swept segment */
  double preference[SIDES];                   /* for the ray's point: infinite in the first round, and then 0 */

  double point[3][SIDES], normal[3][SIDES];  /* as chosen, on the surface */
  double unit[3][SIDES], gradient[3][SIDES]; /* the same in the body's frame, at unit size */
  double per_length[SIDES];                  /* turns the gradient into a unit normal */
  double curved[SIDES];                      /* 0 on the cylinder of a rod, and otherwise 1 */
  double tangents[2][3][SIDES], curvature[3][SIDES];

  bool   nested;    /* whether the pairs have a solid with two different exponents */
  bool   from_rays; /* whether they start from the rays along the first normal, or from its support points */
  Query *queries[WIDTH];
  int    rounds[WIDTH];
} Lanes;

INLINE Triple ToBody(const Lanes *s, int l, Triple v)
{
  return (Triple){Inner(LANE(s->axes[0], l), v), Inner(LANE(s->axes[1], l), v), Inner(LANE(s->axes[2], l), v)};
}

INLINE Triple ToWorld(const Lanes *s, int l, Triple v)
{
  return Plus(Plus(Times(v.x, LANE(s->axes[0], l)), v.y, LANE(s->axes[1], l)), v.z, LANE(s->axes[2], l));
}

/* What follows from the loaded shapes and poses. */
INLINE void Prepare(Lanes *s)
{
#pragma omp simd
  for (int l = 0; l < SIDES; l++) {
    const double w = s->q[0][l], x = s->q[1][l], y = s->q[2][l], z = s->q[3][l];
    const Triple first = {1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)},
                 second = {2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)},
                 third = {2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)};

    SET_LANE(s->axes[0], l, first), SET_LANE(s->axes[1], l, second), SET_LANE(s->axes[2], l, third);
    s->inner[l] = Min(s->size[0][l], Min(s->size[1][l], s->size[2][l]));
  }
  for (int k = 0; k < 2; k++)
#pragma omp simd
    for (int l = 0; l < SIDES; l++) {
      const double less_one = s->norms.less_one[k][SIDES + l], both = 1 / (less_one * (less_one + 1));

      s->norms.inverse[k][SIDES + l] = less_one * both;
      s->norms.less_one[k][l] = (less_one + 1) * both, s->norms.inverse[k][l] = 1 - less_one * both;
    }
}

/* Apart from Prepare(), because the gap alone does not need them. */
INLINE void PrepareInverseSizes(Lanes *s)
{
  for (int k = 0; k < 3; k++)
#pragma omp simd
    for (int l = 0; l < SIDES; l++) s->inverse_size[k][l] = 1 / s->size[k][l];
}

/* Finds the gap along the normal, and if `both` is set the surface points on the rays to the targets too. */
INLINE void Evaluate(Lanes *s, bool both)
{
  NormLanes *norms = &s->norms;

#pragma omp simd
  for (int l = 0; l < SIDES; l++) {
    const Triple n = ToBody(s, l, LANE(s->outward, l)), v = Product(n, LANE(s->size, l));

    SET_LANE(norms->v, l, v);
    s->reach[l] = s->half[l] * fabs(n.z);
  }
  if (both) {
#pragma omp simd
    for (int l = 0; l < SIDES; l++) {
      const Triple x = ToBody(s, l, LANE(s->target, l));
      const double along = Clamp(x.z, -s->half[l], s->half[l]);
      const Triple v = Product((Triple){x.x, x.y, x.z - along}, LANE(s->inverse_size, l));

      SET_LANE(norms->v, SIDES + l, v);
      s->along[l] = along;
    }
    EvaluateNormLanes(2 * SIDES, s->nested, norms);
  } else EvaluateNormLanes(SIDES, s->nested, norms);
#pragma omp simd
  for (int l = 0; l < SIDES; l++) s->reach[l] += norms->norm[l];
#pragma omp simd
  for (int l = 0; l < WIDTH; l++)
    s->gap[l] = Inner(LANE(s->outward, l), LANE(s->d, l)) - s->reach[l] - s->reach[WIDTH + l];
}

/* Takes for each side the support point or the point on the ray, whichever is nearer to the prediction. */
INLINE void ChoosePoints(Lanes *s)
{
  const NormLanes *norms = &s->norms;

#pragma omp simd
  for (int l = 0; l < SIDES; l++) {
    const Triple size = LANE(s->size, l), n = LANE(s->outward, l), target = LANE(s->target, l);
    const double per_support = 1 / norms->norm[l], end = norms->v[2][l] == 0 ? 0 : copysign(s->half[l], norms->v[2][l]);
    const Triple support = LANE(norms->gradient, l), support_gradient = Times(per_support, LANE(norms->v, l));
    const Triple ray = Times(1 / norms->norm[SIDES + l], LANE(norms->v, SIDES + l));
    const Triple ray_gradient = LANE(norms->gradient, SIDES + l),
                 slope = Product(ray_gradient, LANE(s->inverse_size, l));
    const double per_length = 1 / sqrt(Inner(slope, slope)), along = s->along[l];
    const Triple ray_normal = ToWorld(s, l, Times(per_length, slope));
    const Triple ray_point = ToWorld(s, l, Plus(Product(ray, size), along, (Triple){0, 0, 1}));
    const Triple support_point = ToWorld(s, l, Plus(Product(support, size), end, (Triple){0, 0, 1}));
    const Triple turn = Plus(ray_normal, -1, n), miss = Plus(support_point, -1, target);
    const double length = s->inner[l], height = Inner(miss, n);
    const bool   on_ray = length * length * Inner(turn, turn) < Inner(miss, miss) - height * height + s->preference[l];
    const Triple point = Either(on_ray, ray_point, support_point), normal = Either(on_ray, ray_normal, n);
    const Triple unit = Either(on_ray, ray, support), gradient = Either(on_ray, ray_gradient, support_gradient);
    const double support_length = norms->norm[l], half = s->half[l];

    SET_LANE(s->point, l, point), SET_LANE(s->normal, l, normal);
    SET_LANE(s->unit, l, unit), SET_LANE(s->gradient, l, gradient);
    s->per_length[l] = on_ray ? per_length : support_length;
    s->curved[l] = fabs(on_ray ? along : end) < half ? 0 : 1;
    s->preference[l] = 0;
  }
}

/* gradient / coordinate, which is 0 / 0 in a plane of symmetry. */
INLINE double Steepness(double gradient, double coordinate)
{
  return Clamp((fabs(gradient) + tiny) / (fabs(coordinate) + tiny), least_curvature, most_curvature);
}

/* The curvature of each side in the plane across the common normal. A normal in the xy plane gets z as a tangent, so
   that rounding does not take a planar pair out of its plane. */
INLINE void SetCurvatures(Lanes *s)
{
#pragma omp simd
  for (int l = 0; l < SIDES; l++) {
    const double sign = l < WIDTH ? 1 : -1;
    const Triple n = Times(sign, LANE(s->outward, l));
    const Triple across = Either(fabs(n.z) < most_along_z, (Triple){-n.y, n.x, 0}, (Triple){0, -n.z, n.y});
    const Triple e1 = Times(1 / sqrt(Inner(across, across)), across);
    const Triple e2 = {n.y * e1.z - n.z * e1.y, n.z * e1.x - n.x * e1.z, n.x * e1.y - n.y * e1.x};
    const Triple u = Product(ToBody(s, l, e1), LANE(s->inverse_size, l));
    const Triple v = Product(ToBody(s, l, e2), LANE(s->inverse_size, l));
    const Triple y = LANE(s->unit, l), m = LANE(s->gradient, l);
    const double p = s->norms.less_one[0][SIDES + l], r = s->norms.less_one[1][SIDES + l];
    /* The Hessian of the implicit function is a diagonal, and a term of rank one if the exponents differ. */
    const Triple diagonal = {p * Steepness(m.x, y.x), p * Steepness(m.y, y.y), r * Steepness(m.z, y.z) * s->curved[l]};
    const Triple radial = {diagonal.x * y.x, diagonal.y * y.y, 0};
    const double weight = (r - p) / Max(p * Inner(radial, y), tiny), mu = Inner(radial, u), mv = Inner(radial, v);

    SET_LANE(s->tangents[0], l, e1), SET_LANE(s->tangents[1], l, e2);
    s->curvature[0][l] = s->per_length[l] * (Inner(Product(diagonal, u), u) + weight * mu * mu);
    s->curvature[1][l] = s->per_length[l] * (Inner(Product(diagonal, u), v) + weight * mu * mv);
    s->curvature[2][l] = s->per_length[l] * (Inner(Product(diagonal, v), v) + weight * mv * mv);
  }
}

/* Tests for convergence, and sets the next normal and targets. */
INLINE void Step(Lanes *s)
{
#pragma omp simd
  for (int l = 0; l < WIDTH; l++) {
    const int    j = WIDTH + l;
    const Triple n = LANE(s->outward, l), e1 = LANE(s->tangents[0], l), e2 = LANE(s->tangents[1], l);
    const Triple xa = LANE(s->point, l), xb = LANE(s->point, j), apart = Plus(Plus(LANE(s->d, l), 1, xb), -1, xa);
    /* Within the tangent plane: g is the offset of the points, and sa the slope of the first surface. */
    const double gap = Inner(apart, n), g1 = Inner(apart, e1), g2 = Inner(apart, e2);
    const double sa1 = Inner(LANE(s->normal, l), e1), sa2 = Inner(LANE(s->normal, l), e2);
    const double tilt1 = sa1 + Inner(LANE(s->normal, j), e1), tilt2 = sa2 + Inner(LANE(s->normal, j), e2);
    /* Levenberg's damping keeps a step between two flat faces within them. A and B are the curvatures. */
    const double damping = sqrt(tilt1 * tilt1 + tilt2 * tilt2) / (2 * longest_step * Min(s->inner[l], s->inner[j]));
    const double a11 = s->curvature[0][l] + damping, a12 = s->curvature[1][l], a22 = s->curvature[2][l] + damping;
    const double b11 = s->curvature[0][j] + damping, b12 = s->curvature[1][j], b22 = s->curvature[2][j] + damping;
    /* The gap has a maximum here if A^-1 + B^-1 + gap is positive definite. */
    const double det_a = a11 * a22 - a12 * a12, det_b = b11 * b22 - b12 * b12;
    const double p11 = b11 * a11 + b12 * a12, p12 = b11 * a12 + b12 * a22, p21 = b12 * a11 + b22 * a12,
                 p22 = b12 * a12 + b22 * a22;
    const double plain = (a11 + b11) * (a22 + b22) - (a12 + b12) * (a12 + b12);
    const double mixed = (a11 + a22) * det_b + (b11 + b22) * det_a;
    const bool   concave =
        (gap >= 0) | ((plain + gap * (mixed + gap * det_a * det_b) >= 0) & (mixed + 2 * gap * det_a * det_b >= 0));
    /* The first point's step da solves (A + B + gap B A) da = B (g - gap sa) - tilt. */
    const double c = concave ? gap : 0;
    const double m11 = a11 + b11 + c * p11, m12 = a12 + b12 + c * p12, m21 = a12 + b12 + c * p21,
                 m22 = a22 + b22 + c * p22;
    const double o1 = g1 - c * sa1, o2 = g2 - c * sa2;
    const double r1 = b11 * o1 + b12 * o2 - tilt1, r2 = b12 * o1 + b22 * o2 - tilt2;
    const double inverse = 1 / (m11 * m22 - m12 * m21);
    const double da1 = (m22 * r1 - m12 * r2) * inverse, da2 = (m11 * r2 - m21 * r1) * inverse;
    const double turn1 = sa1 + a11 * da1 + a12 * da2, turn2 = sa2 + a12 * da1 + a22 * da2;
    const double share = largest_turn / Max(largest_turn, sqrt(turn1 * turn1 + turn2 * turn2));
    const double db1 = da1 - g1 + c * turn1, db2 = da2 - g2 + c * turn2;
    const Triple next = Plus(Plus(n, share * turn1, e1), share * turn2, e2);
    const Triple unit = Times(1 / sqrt(Inner(next, next)), next), back = Times(-1, unit);
    const Triple ta = Plus(Plus(xa, share * da1, e1), share * da2, e2),
                 tb = Plus(Plus(xb, share * db1, e1), share * db2, e2);
    const double facing = facing_error * s->scale[l];

    s->converged[l] = ((gap - s->gap[l] <= gap_error * s->scale[l]) & (g1 * g1 + g2 * g2 <= facing * facing)) ? 1 : 0;
    s->distance[l] = sqrt(Inner(apart, apart));
    s->concave[l] = concave ? 1 : 0;
    SET_LANE(s->outward, l, unit), SET_LANE(s->outward, j, back);
    SET_LANE(s->target, l, ta), SET_LANE(s->target, j, tb);
  }
}

#endif
