/* Whole steps of the accelerated projected gradient: what the Tao type apgd asks of a Hessian that can take them
   faster than through products. They are for unknowns without upper bounds or cones. */
#ifndef RELCP_DESCENDER_H
#define RELCP_DESCENDER_H

#include <relcp/private/taotypes.h>

typedef struct Descender Descender;

/* It works on a rough copy of x, and chooses the lengths of its steps. */
struct Descender {
  /* Starts again from x and its gradient, and keeps the momentum. */
  PetscErrorCode (*rebase)(Descender *descender, const double x[], const double gradient[]);
  /* Optionally sets the totals: sum[0] is negative if the momentum ran uphill, and max[0] estimates the residual. */
  PetscErrorCode (*step)(Descender *descender, double momentum, Totals *totals);
  /* Moves x, which must be that of the last rebase, to the last iterate. */
  void (*store)(Descender *descender, double x[]);
  PetscErrorCode (*destroy)(Descender *descender);
};

/* A Mat may offer a function of this type under this name. `feasible` outlasts the descender. */
#define MAT_CREATE_DESCENDER "ReLCPCreateDescender_C"
typedef PetscErrorCode DescenderCreateFn(Mat hessian, const Feasible *feasible, Descender **descender);

/* The iteration of apgd on a descender, from a point that has been reported. */
PetscErrorCode TaoDescend(Tao tao, const Feasible *feasible, DescenderCreateFn *create);

#endif
