/* The Tao types that ReLCPInitializePackage() registers. They work on any bound-constrained problem of their kind. */
#ifndef RELCP_TAO_H
#define RELCP_TAO_H

#include <petsctao.h>

#define TAOBBPGD "bbpgd"       /* Barzilai-Borwein projected gradient, for convex objectives */
#define TAOPROJCG "projcg"     /* projected conjugate gradients, for convex quadratics; needs the Hessian */
#define TAOPGS "pgs"           /* projected block Gauss-Seidel, for convex quadratics; needs the Hessian */
#define TAOAPGD "apgd"         /* accelerated projected gradient, for convex quadratics */
#define TAOINTERIOR "interior" /* primal-dual interior point, for convex quadratics; needs the Hessian */

/* The order in which TAOPGS updates its blocks. */
typedef enum {
  RELCP_PGS_SWEEP_FORWARD,   /* Gauss-Seidel, from the first to the last */
  RELCP_PGS_SWEEP_SYMMETRIC, /* forward and then backward, in each iteration */
  RELCP_PGS_SWEEP_JACOBI     /* all at once, from the same gradient */
} ReLCPTaoPGSSweepType;

PETSC_EXTERN PetscErrorCode ReLCPTaoSetCones(Tao tao, Vec friction, PetscBool coulomb);
PETSC_EXTERN PetscErrorCode ReLCPTaoGetCones(Tao tao, Vec *friction, PetscBool *coulomb);

PETSC_EXTERN PetscErrorCode ReLCPTaoPGSSetOmega(Tao tao, PetscReal omega);
PETSC_EXTERN PetscErrorCode ReLCPTaoPGSGetOmega(Tao tao, PetscReal *omega);
PETSC_EXTERN PetscErrorCode ReLCPTaoPGSSetLambda(Tao tao, PetscReal lambda);
PETSC_EXTERN PetscErrorCode ReLCPTaoPGSGetLambda(Tao tao, PetscReal *lambda);
PETSC_EXTERN PetscErrorCode ReLCPTaoPGSSetSweepType(Tao tao, ReLCPTaoPGSSweepType sweep_type);
PETSC_EXTERN PetscErrorCode ReLCPTaoPGSGetSweepType(Tao tao, ReLCPTaoPGSSweepType *sweep_type);
PETSC_EXTERN PetscErrorCode ReLCPTaoPGSSetMomentum(Tao tao, PetscBool momentum);
PETSC_EXTERN PetscErrorCode ReLCPTaoPGSGetMomentum(Tao tao, PetscBool *momentum);

#endif
