/* The application's monitors, and the contexts of all its functions. */
#ifndef RELCP_RELCP_STEP_CALLBACKS_H
#define RELCP_RELCP_STEP_CALLBACKS_H

#include "component/component.h"

typedef struct {
  ReLCPMonitorFn *function;
  void           *context;
} Monitor;

typedef struct {
  void                  *context;
  ReLCPContextDestroyFn *destroy;
  bool                   used; /* some function has had it */
} OwnedContext;

typedef struct Callbacks {
  ListOf(Monitor)      monitors;
  ListOf(OwnedContext) owned;
} Callbacks;

/* After any change of the application's functions: destroys the owned contexts that have lost their last one. */
PetscErrorCode CallbacksReleaseUnused(ReLCP lcp);

#endif
