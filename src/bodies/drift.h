/* Drifts: the translations that bodies share with their neighbours, and that therefore close no gaps between them. */
#ifndef RELCP_BODIES_DRIFT_H
#define RELCP_BODIES_DRIFT_H

#include "bodies/bodies.h"

/* Translations are those of an attempt, less that of a deforming box. */
typedef struct {
  double radius;    /* the body's inner one, or 0 if it is fixed */
  double free[3];   /* its translation without contacts */
  double likely[3]; /* and the best guess of that with them */
  double drift[3];  /* the answer */
} DriftQuery;

/* Sets bodies->common, and answers a query for each own body. The answers do not depend on the ranks. A body that is
   stopped closes gaps that its margin does not cover. So unless `later_rows` can make up for that, bodies drift only
   all together, and only if nothing is in their way. */
PetscErrorCode BodiesFindDrifts(Bodies *bodies, DriftQuery queries[], double dt, bool later_rows);

/* For changes of pose that take no time. */
void BodiesClearDrifts(Bodies *bodies);

#endif
