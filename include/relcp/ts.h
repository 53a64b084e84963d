/* The TS type that steps a ReLCP. */
#ifndef RELCP_TS_H
#define RELCP_TS_H

#include <petscts.h>
#include <relcp/solver.h>

#define TSRELCP "relcp"

PETSC_EXTERN PetscErrorCode TSReLCPSetReLCP(TS ts, ReLCP lcp);
PETSC_EXTERN PetscErrorCode TSReLCPGetReLCP(TS ts, ReLCP *lcp);
PETSC_EXTERN PetscErrorCode TSReLCPSetProgress(TS ts, PetscBool show);
PETSC_EXTERN PetscErrorCode TSReLCPGetProgress(TS ts, PetscBool *show);
PETSC_EXTERN PetscErrorCode TSReLCPCheckOptions(TS ts);

#endif
