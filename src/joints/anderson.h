/* Anderson's acceleration of a fixed-point iteration x <- x + f(x), whose unknowns are spread over the ranks. */
#ifndef RELCP_JOINTS_ANDERSON_H
#define RELCP_JOINTS_ANDERSON_H

#include "sys/sys.h"

enum { ANDERSON_DEPTH = 3 };

/* One unknown. */
typedef struct {
  double residual; /* f, which the caller sets */
  double extra;    /* what the next step adds to f */
  double last_residual;
  double residual_change[ANDERSON_DEPTH], image_change[ANDERSON_DEPTH]; /* of f, and of x + f; the latest first */
} AndersonEntry;

typedef struct {
  ListOf(AndersonEntry) entries;
  int                   steps; /* since the map last changed; the caller sets it to 0 then */
} Anderson;

/* Sets each entry's `extra` from the residuals. The caller has to take that step. */
PetscErrorCode AndersonStep(MPI_Comm comm, Anderson *anderson);

#endif
