/* Bodies that enter and leave during a run. These functions change the swarm alone. */
#ifndef RELCP_BODIES_INFLOW_H
#define RELCP_BODIES_INFLOW_H

#include "bodies/bodies.h"

typedef struct Inflow {
  ReLCPBody  model;
  double     inlet[6], rate;
  double     backlog;  /* bodies that are due and have not found room yet */
  PetscInt64 draws;    /* places drawn so far */
  PetscInt64 inserted; /* bodies so far */
  bool       bounded;
  double     bounds[6]; /* bodies outside these are removed */
} Inflow;

/* These check their arguments. With a rate of 0 the model and the region may be NULL; and no bounds remove nothing. */
PetscErrorCode InflowSet(ReLCP lcp, const ReLCPBody *model, const double region[6], double rate);
PetscErrorCode InflowSetBounds(ReLCP lcp, const double bounds[6]);

/* Removes the bodies that have left the bounds, and inserts those that are due within dt. Sets `changed` on all
   ranks. */
PetscErrorCode InflowAdvance(ReLCP lcp, double dt, bool *changed);

#endif
