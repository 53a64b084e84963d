/* Overdamped bodies in a fluid: their mobility, the fluid's flow, swimming and thermal noise. */
#ifndef RELCP_SUSPENSION_H
#define RELCP_SUSPENSION_H

#include <petscdm.h>
#include <petscksp.h>
#include <relcp/solver.h>

typedef enum {
  RELCP_MOBILITY_ISOTROPIC,   /* from each body's length and the drag */
  RELCP_MOBILITY_ANISOTROPIC, /* Stokes's, from each body's shape and the viscosity */
  RELCP_MOBILITY_RPY          /* Rotne-Prager-Yamakawa, between all pairs of spheres */
} ReLCPMobilityModel;

/* Sets a symmetric positive definite Mat, with six rows and columns for each local point of the swarm: three for its
   translation, and three for its rotation. On entry it is the Mat of the last call, or NULL if that does not fit any
   more. The points may have changed their order in either case. The solver destroys the Mat. */
typedef PetscErrorCode ReLCPMatrixFn(ReLCP lcp, PetscReal time, DM swarm, Mat *matrix, void *context);

/* Sets the fluid's velocity at x, and its gradient: entry 3 i + j is the derivative of velocity[i] along x[j]. */
typedef PetscErrorCode ReLCPFlowFn(PetscReal time, const PetscReal x[3], PetscReal velocity[3], PetscReal gradient[9],
                                   void *context);

PETSC_EXTERN PetscErrorCode ReLCPSetMobilityModel(ReLCP lcp, ReLCPMobilityModel model);
PETSC_EXTERN PetscErrorCode ReLCPGetMobilityModel(ReLCP lcp, ReLCPMobilityModel *model);
PETSC_EXTERN PetscErrorCode ReLCPSetViscosity(ReLCP lcp, PetscReal viscosity);
PETSC_EXTERN PetscErrorCode ReLCPGetViscosity(ReLCP lcp, PetscReal *viscosity);
PETSC_EXTERN PetscErrorCode ReLCPSetMobilityFunction(ReLCP lcp, ReLCPMatrixFn *mobility, void *context);
PETSC_EXTERN PetscErrorCode ReLCPGetMobilityFunction(ReLCP lcp, ReLCPMatrixFn **mobility, void **context);
PETSC_EXTERN PetscErrorCode ReLCPSetResistanceFunction(ReLCP lcp, ReLCPMatrixFn *resistance, void *context);
PETSC_EXTERN PetscErrorCode ReLCPGetResistanceFunction(ReLCP lcp, ReLCPMatrixFn **resistance, void **context);
PETSC_EXTERN PetscErrorCode ReLCPGetResistanceKSP(ReLCP lcp, KSP *ksp);

PETSC_EXTERN PetscErrorCode ReLCPSetThermalEnergy(ReLCP lcp, PetscReal kT);
PETSC_EXTERN PetscErrorCode ReLCPGetThermalEnergy(ReLCP lcp, PetscReal *kT);
PETSC_EXTERN PetscErrorCode ReLCPSetPropulsion(ReLCP lcp, PetscReal speed);
PETSC_EXTERN PetscErrorCode ReLCPGetPropulsion(ReLCP lcp, PetscReal *speed);
PETSC_EXTERN PetscErrorCode ReLCPSetLinearFlow(ReLCP lcp, const PetscReal velocity[3], const PetscReal gradient[9]);
PETSC_EXTERN PetscErrorCode ReLCPGetLinearFlow(ReLCP lcp, PetscReal velocity[3], PetscReal gradient[9]);
PETSC_EXTERN PetscErrorCode ReLCPSetFlowFunction(ReLCP lcp, ReLCPFlowFn *flow, void *context);
PETSC_EXTERN PetscErrorCode ReLCPGetFlowFunction(ReLCP lcp, ReLCPFlowFn **flow, void **context);

#endif
