/* A rank's rows in apgd's SIMD layout, and the exchange of the motions that threads and ranks share. */
#ifndef RELCP_LCP_MAT_APGD_OPERATOR_H
#define RELCP_LCP_MAT_APGD_OPERATOR_H

#include "bodies/ghost_scatter.h"
#include "lcp/kernels/apgd_simd.h"
#include "lcp/mat/operators.h"

typedef struct {
  int          width, column_length, chunks;
  int          phase; /* which of the two motions are the latest */
  ApgdSimdRows threads[MAX_CHUNKS];
  GhostScatter scatter;
  float *(*scattered[2])[2]; /* the two motions of each body at each end of the scatter */
} ApgdSimdOperator;

/* `weights` are those of the residual, which the kernels measure in units of delassus->resolution. `stretches` may be
   NULL. The operator gets their greatest mobilities, so its step lengths hold for any others. */
PetscErrorCode ApgdSimdOperatorCreate(const Delassus *delassus, const double weights[], const Stretches *stretches,
                                      ApgdSimdOperator *op);

/* Multiplies the stretch in each body's columns by its factor. */
void ApgdSimdOperatorScaleStretches(ApgdSimdOperator *op, const Rows *rows, const float factors[]);

/* Adds up the ranks' parts of each shared body's latest motion, and gives all the sum. */
PetscErrorCode ApgdSimdOperatorCombine(ApgdSimdOperator *op);
PetscErrorCode ApgdSimdOperatorDestroy(ApgdSimdOperator *op);

#endif
