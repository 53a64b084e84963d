/* Linear solves with a Hessian plus a positive diagonal, which the Tao type interior needs for its Newton steps. */
#ifndef RELCP_TAO_SHIFTED_SOLVE_H
#define RELCP_TAO_SHIFTED_SOLVE_H

#include "sys/sys.h"
#include <petscksp.h>

typedef struct ShiftedSolveOps ShiftedSolveOps;

struct ShiftedSolveOps {
  /* Prepares for solves with this diagonal, which stays unchanged until the next call. */
  PetscErrorCode (*factor)(ShiftedSolveOps *shifted, Vec diagonal);
  PetscErrorCode (*solve)(ShiftedSolveOps *shifted, Vec rhs, Vec x);
  PetscErrorCode (*destroy)(ShiftedSolveOps *shifted);
};

/* A Mat may compose a function of this type under this name. It sets the KSP's defaults, which options override. */
#define MAT_CREATE_SHIFTED_SOLVE "ReLCPCreateShiftedSolve_C"
typedef PetscErrorCode ShiftedSolveCreateFn(Mat hessian, KSP ksp, ShiftedSolveOps **shifted);

/* For any Mat. */
ShiftedSolveCreateFn ShiftedSolveCreatePlain;

#endif
