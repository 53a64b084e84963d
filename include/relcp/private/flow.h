/* Bodies that enter and leave during a run. These functions change the swarm alone. */
#ifndef RELCP_FLOW_H
#define RELCP_FLOW_H

#include <relcp/private/bodies.h>

typedef struct {
  ReLCPBody  model;
  double     inlet[6], rate;
  double     owed;  /* bodies that are due and have not found room yet */
  PetscInt64 tries; /* places drawn so far */
  bool       bounded;
  double     bounds[6];
} Flow;

/* Removes the bodies that have left the bounds, and inserts those that are due within dt. Sets `changed` on all ranks.
 */
PetscErrorCode FlowAdvance(Flow *flow, Bodies *bodies, double dt, bool *changed);

/* Each rank may name any bodies. Refuses an id that no body has, and then removes none. */
PetscErrorCode FlowRemove(Bodies *bodies, int count, const PetscInt64 ids[]);

#endif
