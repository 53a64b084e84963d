/* The files that a run writes, and the notices that it prints. docs/files.md describes the formats. */
#ifndef RELCP_OUTPUT_H
#define RELCP_OUTPUT_H

#include <relcp/solver.h>

PETSC_EXTERN PetscErrorCode ReLCPSetFinalFile(ReLCP lcp, const char path[]);
PETSC_EXTERN PetscErrorCode ReLCPGetFinalFile(ReLCP lcp, const char *path[]);
PETSC_EXTERN PetscErrorCode ReLCPSetStatisticsFile(ReLCP lcp, const char path[]);
PETSC_EXTERN PetscErrorCode ReLCPGetStatisticsFile(ReLCP lcp, const char *path[]);
PETSC_EXTERN PetscErrorCode ReLCPSetWallForcesFile(ReLCP lcp, const char path[]);
PETSC_EXTERN PetscErrorCode ReLCPGetWallForcesFile(ReLCP lcp, const char *path[]);
PETSC_EXTERN PetscErrorCode ReLCPSetTriangleForcesFile(ReLCP lcp, const char path[]);
PETSC_EXTERN PetscErrorCode ReLCPGetTriangleForcesFile(ReLCP lcp, const char *path[]);
PETSC_EXTERN PetscErrorCode ReLCPSetTrajectoryFile(ReLCP lcp, const char path[]);
PETSC_EXTERN PetscErrorCode ReLCPGetTrajectoryFile(ReLCP lcp, const char *path[]);
PETSC_EXTERN PetscErrorCode ReLCPSetTrajectoryInterval(ReLCP lcp, PetscInt interval);
PETSC_EXTERN PetscErrorCode ReLCPGetTrajectoryInterval(ReLCP lcp, PetscInt *interval);
PETSC_EXTERN PetscErrorCode ReLCPSetTrajectoryContacts(ReLCP lcp, PetscBool contacts);
PETSC_EXTERN PetscErrorCode ReLCPGetTrajectoryContacts(ReLCP lcp, PetscBool *contacts);
PETSC_EXTERN PetscErrorCode ReLCPSetOverwrite(ReLCP lcp, PetscBool overwrite);
PETSC_EXTERN PetscErrorCode ReLCPGetOverwrite(ReLCP lcp, PetscBool *overwrite);

PETSC_EXTERN PetscErrorCode ReLCPSetLongStepReport(ReLCP lcp, PetscReal seconds);
PETSC_EXTERN PetscErrorCode ReLCPGetLongStepReport(ReLCP lcp, PetscReal *seconds);
PETSC_EXTERN PetscErrorCode ReLCPSetAdvice(ReLCP lcp, PetscBool advise);
PETSC_EXTERN PetscErrorCode ReLCPGetAdvice(ReLCP lcp, PetscBool *advise);

#endif
