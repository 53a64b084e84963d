/* Fused steps of apgd: what a Hessian may implement if it can take a step faster than through MatMult().

   They are for unknowns without upper bounds or cones. */
#ifndef RELCP_TAO_FUSED_APGD_H
#define RELCP_TAO_FUSED_APGD_H

#include "tao/taotypes.h"

typedef struct FusedApgdOps FusedApgdOps;

/* An implementation keeps a single-precision correction to a reference point, and chooses its own step lengths. */
struct FusedApgdOps {
  /* Makes x, with its exact gradient, the reference point. The momentum is kept. */
  PetscErrorCode (*rebase)(FusedApgdOps *fused, const double x[], const double gradient[]);
  /* Sets the totals unless they are NULL: sum[0] < 0 calls for a restart, and max[0] estimates the residual. */
  PetscErrorCode (*step)(FusedApgdOps *fused, double momentum, Totals *totals);
  /* Adds the correction to x, which must hold the reference point. */
  void (*store)(FusedApgdOps *fused, double x[]);
  PetscErrorCode (*destroy)(FusedApgdOps *fused);
};

/* A Mat may compose a function of this type under this name. `feasible` outlives the result. */
#define MAT_CREATE_FUSED_APGD "ReLCPCreateFusedApgd_C"
typedef PetscErrorCode FusedApgdCreateFn(Mat hessian, const Feasible *feasible, FusedApgdOps **fused);

/* Runs apgd with fused steps. The Tao's solution, gradient and residual must be up to date. */
PetscErrorCode TaoSolveFusedApgd(Tao tao, const Feasible *feasible, FusedApgdCreateFn *create);

#endif
