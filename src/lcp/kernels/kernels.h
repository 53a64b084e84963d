/* The inner loops of the products with D and W and of the Gauss-Seidel sweep, tuned and plain. No PETSc calls. */
#ifndef RELCP_LCP_KERNELS_KERNELS_H
#define RELCP_LCP_KERNELS_KERNELS_H

#include "dynamics/mobility/mobility.h"
#include "tao/gauss_seidel.h"

/* A column of D between two bodies: (-n, -torque[0]) on the first and (n, torque[1]) on the second. The tuned kernels
   read one number past a row, so an array of rows ends with a spare one. */
typedef struct {
  double n[3], torque[2][3];
} PairRow;

/* The bodies of a row. A negative index names a scratch slot, which stands for a wall or another thread's body. */
typedef struct {
  int row, a, b;
} Link;

static inline void PairRowAdd(PairRow *sum, double factor, const PairRow *row)
{
  AddScaled(sum->n, factor, row->n, sum->n);
  for (int side = 0; side < 2; side++) AddScaled(sum->torque[side], factor, row->torque[side], sum->torque[side]);
}

/* How far the bodies' trial motion opens a row's gap. */
static inline double PairRowApply(const PairRow *row, Link link, const Bodies *bodies)
{
  const double *a = bodies->motion[link.a], opening = -Dot(row->n, a) - Dot(row->torque[0], a + 3);

  if (link.b < 0) return opening;
  return opening + (Dot(row->n, bodies->motion[link.b]) + Dot(row->torque[1], bodies->motion[link.b] + 3));
}

/* row' W row */
static inline double PairRowMobility(const Mobility blocks[], Link link, const PairRow *row)
{
  double sum = 0, move[3], turn[3];

  for (int side = 0; side < 2; side++) {
    const int body = side ? link.b : link.a;

    if (body < 0) continue;
    MobilityApply(&blocks[body], row->n, row->torque[side], move, turn);
    sum += Dot(row->n, move) + Dot(row->torque[side], turn);
  }
  return sum;
}

/* A body's force and torque, or its motion, padded to two vectors of four. An array of these has a "slot" for each
   body, and scratch slots. */
typedef struct {
  double linear[4], angular[4];
} SpatialVector;

/* A block of a Gauss-Seidel sweep, and the slots of its two bodies. */
typedef struct {
  SweepBlock block;
  int        a, b;
} PairBlock;

/* L' times a row's column of D on one of its bodies, where L L' is that body's mobility. */
static inline void PairRowReduce(const PairRow *row, int side, const WideMobility *root, double z[MOTION])
{
  const double sign = side ? 1 : -1;

  for (int c = 0; c < 3; c++) {
    z[c] = sign * Dot(root->translation[c], row->n);
    z[3 + c] = sign * Dot(root->rotation[c], row->torque[side]);
  }
}

/* The data of a sweep. A row's gradient is base + shift x + row . slots, and the slots hold motions. */
typedef struct {
  const PairRow      *rows;
  const double       *base, *shift; /* shift may be NULL */
  const WideMobility *mobility;     /* of each slot */
  SpatialVector      *slots;
  double              resolution; /* the residual that is wanted */
} PairSweep;

typedef struct {
  /* slots += D x, for the rows that the links name. The padding is left undefined. */
  void (*scatter)(int count, const Link links[], const PairRow rows[], const double x[], SpatialVector slots[]);
  /* slots = W slots, with zero padding. */
  void (*move)(int count, const Mobility blocks[], SpatialVector slots[]);
  /* y = D' slots, for `count` rows in order. The padding must be zero. */
  void (*gather)(int count, const Link links[], const PairRow rows[], const SpatialVector slots[], double y[]);
  /* Relaxes the blocks in turn, and keeps the slots up to date. */
  Totals (*sweep)(int count, const PairBlock blocks[], const PairSweep *sweep, const Relaxation *relaxation);
} Kernels;

extern const Kernels tuned_kernels, reference_kernels;

#endif
