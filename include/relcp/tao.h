/* The Tao types that ReLCPInitializePackage() registers. They work on any bound-constrained problem of their kind. */
#ifndef RELCP_TAO_H
#define RELCP_TAO_H

#include <petsctao.h>

#define TAOBBPGD "bbpgd"       /* Barzilai-Borwein projected gradient, for convex objectives */
#define TAOPROJCG "projcg"     /* projected conjugate gradients, for convex quadratics; needs the Hessian */
#define TAOPGS "pgs"           /* projected block Gauss-Seidel, for convex quadratics; needs the Hessian */
#define TAOAPGD "apgd"         /* accelerated projected gradient, for convex quadratics */
#define TAOINTERIOR "interior" /* primal-dual interior point, for convex quadratics; needs the Hessian */

PETSC_EXTERN PetscErrorCode ReLCPTaoSetCones(Tao tao, Vec friction, PetscBool coulomb);

#endif
