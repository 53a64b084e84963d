/* The Tao types that ReLCPInitializePackage() registers. They work on any bound-constrained problem of their kind. */
#ifndef RELCP_TAO_H
#define RELCP_TAO_H

#define TAOBBPGD "bbpgd"   /* Barzilai-Borwein projected gradient, for convex objectives */
#define TAOPROJCG "projcg" /* projected conjugate gradients, for convex quadratics; needs the Hessian */

#endif
