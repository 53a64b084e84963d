/* The rows as matrices: the Jacobian D, and the Delassus operator A = D'WD + C. */
#ifndef RELCP_LCP_MAT_OPERATORS_H
#define RELCP_LCP_MAT_OPERATORS_H

#include "lcp/mat/body_space.h"
#include "lcp/mat/rows.h"
#include "tao/fused_apgd.h"
#include "tao/shifted_solve.h"

typedef ListOf(Link) LinkList;

typedef struct {
  MPI_Comm       comm;
  Rows           rows;
  const Kernels *kernels;
  const Bodies  *bodies; /* NULL if the unknowns are not bodies */
  Mat            D;      /* matrix-free, unknowns x rows; replaced whenever its size changes */
  Mat            sparse; /* the transpose of the part of D that rows.entries holds; NULL if no rank has any */
  SpatialVector *slots;  /* one for each body, after the scratch slots */
  void          *slot_memory;
  int            slot_capacity;
  /* Each thread scatters to its own range of bodies, from its own list of the rows that touch them. */
  int      chunks;
  LinkList chunk_links[MAX_CHUNKS];
  /* Products touch only these Spans of bodies, so that bodies without contacts cost nothing. */
  List active_spans;
  List marks; /* work array for finding them */
} Jacobian;

/* Brings D up to date with the rows. D must already have their size, or be NULL. */
PetscErrorCode JacobianAssemble(Jacobian *jacobian, const Bodies *bodies, PetscInt local_unknowns);
PetscErrorCode JacobianDestroy(Jacobian *jacobian);

/* The halves of a product, on the given coefficients: slots = D x for the own bodies; y = D' slots. */
PetscErrorCode JacobianScatter(const Jacobian *jacobian, const PairRow pair[], Vec x);
PetscErrorCode JacobianGather(const Jacobian *jacobian, const PairRow pair[], Vec y);

/* slots = W slots, for the own bodies. */
void JacobianMove(const Jacobian *jacobian, const Mobility blocks[]);

/* Assembles the transpose of D. */
PetscErrorCode JacobianAssembleTranspose(const Jacobian *jacobian, Mat *transpose);
PetscErrorCode JacobianAssembleEntries(const Jacobian *jacobian, PetscInt local_unknowns, Mat *transpose);

/* Assembles D'WD if there is a quick way: for pair rows and a block-diagonal W on one rank. Otherwise A is NULL.
   It keeps its entries in `memory`. */
PetscErrorCode JacobianAssembleDelassus(const Jacobian *jacobian, Mat W, List *memory, Mat *A);

/* W's diagonal blocks, or its block-diagonal approximation, for all bodies, ghosts included. Free `copy` afterwards. */
PetscErrorCode JacobianShareMobility(const Jacobian *jacobian, Mat W, const Mobility **blocks, Mobility **copy);

/* The diagonal of D'WD. Sparse rows and a W that couples bodies get an estimate, which is enough to scale them. */
PetscErrorCode JacobianDiagonal(const Jacobian *jacobian, Mat W, Vec diagonal);

/* Applies the pending force transfers: moves force from each old row to the new row that is nearly parallel to it, as
   far as that lowers the objective. The objective is so flat in that direction that an iterative solver would need
   thousands of iterations for it. */
PetscErrorCode JacobianTransferForces(Jacobian *jacobian, Mat W);

/* S D'WD S + diag(shift), for a diagonal S. */
typedef struct {
  Mat                     A;
  const Jacobian         *jacobian;
  Mat                     W;
  const Mobility         *blocks; /* if set, the product is one fused pass over the bodies */
  Vec                     scale, shift, diagonal, work, load, motion;
  bool                    shifted;
  double                  resolution; /* the residual that the solve in progress wants */
  PairRow                *scaled;
  int                     capacity;
  BodySpace               space;
  struct PairGaussSeidel *gauss_seidel;
} Delassus;

/* Makes A matrix-free, or assembles it. `diagonal` is that of S D'WD S. A matrix-free A lasts until it is resized. */
PetscErrorCode DelassusUpdate(Delassus *delassus, const Jacobian *jacobian, Mat W, Vec scale, Vec diagonal, Vec shift,
                              bool assembled);

/* This leaves the Mat and the Vecs to the caller, which replaces them when their size changes. */
PetscErrorCode DelassusDestroy(Delassus *delassus);
PetscErrorCode DelassusFreeGaussSeidel(Delassus *delassus);

/* For a matrix-free A whose product is fused. */
GaussSeidelCreateFn  DelassusCreateGaussSeidel;
ShiftedSolveCreateFn DelassusCreateShiftedSolve;
FusedApgdCreateFn    DelassusCreateFusedApgd;

/* The fused steps for A plus the Hessian of an objective term. That is taken anew at each rebase, as in Newton's
 * method. */
PetscErrorCode DelassusCreateStretchingApgd(const Delassus *delassus, StretchesFn *stretches, void *context,
                                            const Feasible *feasible, FusedApgdOps **fused);

enum { MIN_APGD_SIMD_ROWS = 256 };

/* Whether apgd takes its steps in single precision. Among few rows that saves nothing. */
static inline bool DelassusUsesApgdSimd(const Delassus *delassus, PetscInt64 rows)
{
  return delassus->blocks && delassus->jacobian->kernels == &tuned_kernels && rows >= MIN_APGD_SIMD_ROWS;
}

/* Brings the symbolic factorisation in delassus->space up to date with the rows, which gives its cost. */
PetscErrorCode BodySpaceAnalyse(Delassus *delassus);
PetscErrorCode BodySpaceDestroy(BodySpace *space);

static inline HaloUnit BodySpaceUnit(const BodySpace *space)
{
  return space->parts == 1 ? HALO_THREE : HALO_MOTION;
}

#endif
