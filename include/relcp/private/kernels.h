/* The inner loops of the products with D and W, tuned and plain. No PETSc calls. */
#ifndef RELCP_KERNELS_H
#define RELCP_KERNELS_H

#include <relcp/private/dynamics.h>

/* A column of D between two bodies: (-n, -torque[0]) on the first and (n, torque[1]) on the second. The tuned kernels
   read one number past a row, so an array of rows ends with a spare one. */
typedef struct {
  double n[3], torque[2][3];
} PairRow;

/* The bodies of a row. A negative index names a scratch slot, which stands for a wall or another thread's body. */
typedef struct {
  int row, a, b;
} Link;

/* A body's force and torque, or its motion, padded to two vectors of four. */
typedef struct {
  double linear[4], angular[4];
} Slot;

typedef struct {
  /* slots += D x, for the rows that the links name. The padding gets rubbish. */
  void (*scatter)(int count, const Link links[], const PairRow rows[], const double x[], Slot slots[]);
  /* slots = W slots, with zero padding. */
  void (*move)(int count, const Mobility blocks[], Slot slots[]);
  /* y = D' slots, for `count` rows in order. The padding must be zero. */
  void (*gather)(int count, const Link links[], const PairRow rows[], const Slot slots[], double y[]);
} Kernels;

extern const Kernels tuned_kernels, reference_kernels;

#endif
