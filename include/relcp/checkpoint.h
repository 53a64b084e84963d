/* Stopping a run, and going on from where it stopped. */
#ifndef RELCP_CHECKPOINT_H
#define RELCP_CHECKPOINT_H

#include <relcp/solver.h>

PETSC_EXTERN PetscErrorCode ReLCPSaveCheckpoint(ReLCP lcp, const char path[]);
PETSC_EXTERN PetscErrorCode ReLCPSetRestart(ReLCP lcp, const char path[]);
PETSC_EXTERN PetscErrorCode ReLCPGetInterrupted(ReLCP lcp, PetscBool *interrupted);

#endif
