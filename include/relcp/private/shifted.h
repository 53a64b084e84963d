/* Systems with a Hessian plus a positive diagonal: what the Tao type interior asks of a Hessian. */
#ifndef RELCP_SHIFTED_H
#define RELCP_SHIFTED_H

#include <petscksp.h>
#include <relcp/private/sys.h>

typedef struct Shifted Shifted;

struct Shifted {
  /* Prepares for solves with this diagonal, which stays unchanged until the next call. */
  PetscErrorCode (*factor)(Shifted *shifted, Vec diagonal);
  PetscErrorCode (*solve)(Shifted *shifted, Vec rhs, Vec x);
  PetscErrorCode (*destroy)(Shifted *shifted);
};

/* A Mat may offer a function of this type under this name. It sets the KSP up, and lets the options overrule that. */
#define MAT_CREATE_SHIFTED "ReLCPCreateShifted_C"
typedef PetscErrorCode ShiftedCreateFn(Mat hessian, KSP ksp, Shifted **shifted);

/* For any Mat. */
ShiftedCreateFn ShiftedCreatePlain;

#endif
