/* The rows as matrices: the Jacobian D, and the Delassus operator A = D'WD + C. */
#ifndef RELCP_OPERATORS_H
#define RELCP_OPERATORS_H

#include <relcp/private/body_space.h>
#include <relcp/private/descender.h>
#include <relcp/private/rows.h>
#include <relcp/private/shifted.h>

typedef struct {
  MPI_Comm       comm;
  Rows           rows;
  const Kernels *kernels;
  const Bodies  *bodies; /* NULL if the unknowns are not bodies */
  Mat            D;      /* matrix-free, unknowns x rows; replaced whenever its size changes */
  Mat            sparse; /* the transpose of the part of D that rows.entries holds; NULL if no rank has any */
  Slot          *slots;  /* one for each body, after the scratch slots */
  void          *slot_memory;
  int            slot_capacity;
  /* Each thread scatters to its own range of bodies, from its own list of the rows that touch them. */
  int  chunks;
  List chunk_links[MAX_CHUNKS];
  /* Products touch only these Spans of bodies, so that bodies without contacts cost nothing. */
  List busy, marks;
} Jacobian;

/* Brings D up to date with the rows. It must have their size, or be NULL. */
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

/* W's blocks, or those that come near it, for all bodies, ghosts included. Free `copy` afterwards. */
PetscErrorCode JacobianShareMobility(const Jacobian *jacobian, Mat W, const Mobility **blocks, Mobility **copy);

/* The diagonal of D'WD. Sparse rows and a W that couples bodies get an estimate, which is enough to scale them. */
PetscErrorCode JacobianDiagonal(const Jacobian *jacobian, Mat W, Vec diagonal);

/* Moves force from the old row of each handover to the new one, as far as that lowers the objective. The objective is
   so flat in that direction that an iterative solver would need thousands of iterations to find it. */
PetscErrorCode JacobianHandOver(Jacobian *jacobian, Mat W);

/* S D'WD S + diag(shift), for a diagonal S. */
typedef struct {
  Mat                 A;
  const Jacobian     *jacobian;
  Mat                 W;
  const Mobility     *blocks; /* if set, the product is one fused pass over the bodies */
  Vec                 scale, shift, diagonal, work, push, motion;
  bool                shifted;
  double              resolution; /* the residual that the solve in progress wants */
  PairRow            *scaled;
  int                 capacity;
  BodySpace           space;
  struct PairSweeper *sweeper;
} Delassus;

/* Makes A matrix-free, or assembles it. `diagonal` is that of S D'WD S. A matrix-free A lasts until it is resized. */
PetscErrorCode DelassusUpdate(Delassus *delassus, const Jacobian *jacobian, Mat W, Vec scale, Vec diagonal, Vec shift,
                              bool assembled);

/* The Mat and the Vecs are left to whoever changes their size. */
PetscErrorCode DelassusDestroy(Delassus *delassus);
PetscErrorCode DelassusFreeSweeper(Delassus *delassus);

/* For a matrix-free A whose product is fused. */
SweeperCreateFn   DelassusCreateSweeper;
ShiftedCreateFn   DelassusCreateShifted;
DescenderCreateFn DelassusCreateDescender;

enum { LEAST_PACKED = 256 };

/* Whether apgd takes its steps in single precision. Among few rows that saves nothing. */
static inline bool DelassusIsPacked(const Delassus *delassus, PetscInt64 rows)
{
  return delassus->blocks && delassus->jacobian->kernels == &tuned_kernels && rows >= LEAST_PACKED;
}

/* Brings delassus->space up to date with the rows, as far as the cost of its factorisation. */
PetscErrorCode BodySpaceAnalyse(Delassus *delassus);
PetscErrorCode BodySpaceDestroy(BodySpace *space);

static inline HaloUnit BodySpaceUnit(const BodySpace *space)
{
  return space->parts == 1 ? HALO_THREE : HALO_MOTION;
}

#endif
