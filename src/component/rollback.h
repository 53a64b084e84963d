/* What a step keeps so that it can be undone. It has three parts, each copied no sooner than it has to be:
   - the components' progress, a few numbers, in every step;
   - their state (the swarm, the joints, the walls and the box), only before it changes in a step that may yet fail;
   - their lists, together with the state.

   An attempt changes the lists too, which decide how sums round. So a step that has to be repeated to the same bits
   is `exact`: it copies them at its start. One that may be undone after it has succeeded also copies the state then.
   Every call is collective. */
#ifndef RELCP_COMPONENT_ROLLBACK_H
#define RELCP_COMPONENT_ROLLBACK_H

#include "component/component.h"

typedef struct Rollback {
  ListOf(char)  progress;
  MemoryArchive state, lists;
  bool          exact, has_state;
  bool          open; /* a step has begun, and has not ended */
} Rollback;

PetscErrorCode RollbackBegin(ReLCP lcp, bool exact);

/* Only its first call in a step does anything. The lists must be in order, as they are between attempts. */
PetscErrorCode RollbackSaveState(ReLCP lcp);

/* A step ends with one of these. */
PetscErrorCode RollbackRestore(ReLCP lcp);
PetscErrorCode RollbackDiscard(ReLCP lcp);

PetscErrorCode RollbackReset(Rollback *rollback); /* frees its memory */

#endif
