/* Coulomb friction at every contact, with a coefficient for each pair of materials. */
#ifndef RELCP_FRICTION_H
#define RELCP_FRICTION_H

#include <relcp/solver.h>

typedef enum {
  RELCP_FRICTION_CONE,       /* the round cone; needs the Tao type pgs, apgd or bbpgd */
  RELCP_FRICTION_POLYHEDRAL, /* a fixed number of directions */
  RELCP_FRICTION_RECURSIVE,  /* directions where the trial slip needs them, which reaches the round cone */
  RELCP_FRICTION_DEFAULT     /* the cone, or recursive under a Tao type that takes no cones */
} ReLCPFrictionModel;

PETSC_EXTERN PetscErrorCode ReLCPSetFriction(ReLCP lcp, PetscReal coefficient);
PETSC_EXTERN PetscErrorCode ReLCPGetFriction(ReLCP lcp, PetscReal *coefficient);
PETSC_EXTERN PetscErrorCode ReLCPSetPairFriction(ReLCP lcp, PetscInt material, PetscInt other, PetscReal coefficient);
PETSC_EXTERN PetscErrorCode ReLCPGetPairFriction(ReLCP lcp, PetscInt material, PetscInt other, PetscReal *coefficient);
PETSC_EXTERN PetscErrorCode ReLCPSetFrictionModel(ReLCP lcp, ReLCPFrictionModel model);
PETSC_EXTERN PetscErrorCode ReLCPGetFrictionModel(ReLCP lcp, ReLCPFrictionModel *model);
PETSC_EXTERN PetscErrorCode ReLCPSetFrictionDirections(ReLCP lcp, PetscInt directions);
PETSC_EXTERN PetscErrorCode ReLCPGetFrictionDirections(ReLCP lcp, PetscInt *directions);
PETSC_EXTERN PetscErrorCode ReLCPSetFrictionTolerance(ReLCP lcp, PetscReal tol);
PETSC_EXTERN PetscErrorCode ReLCPGetFrictionTolerance(ReLCP lcp, PetscReal *tol);
PETSC_EXTERN PetscErrorCode ReLCPSetFrictionRelaxed(ReLCP lcp, PetscBool relaxed);
PETSC_EXTERN PetscErrorCode ReLCPGetFrictionRelaxed(ReLCP lcp, PetscBool *relaxed);

#endif
