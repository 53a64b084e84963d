/* The mobility W: a block for each body, or a matrix that couples them. */
#ifndef RELCP_MOBILITY_H
#define RELCP_MOBILITY_H

#include <relcp/private/bodies.h>
#include <relcp/suspension.h>

/* One body's block of W. Both parts are symmetric. */
typedef struct {
  double translation[6], rotation[6];
} Mobility;

/* The same written out, and padded with zeros. */
typedef struct {
  double translation[3][4], rotation[3][4];
} WideMobility;

static inline void MobilityApply(const Mobility *block, const double force[3], const double torque[3], double move[3],
                                 double turn[3])
{
  SymApply(block->translation, force, move);
  SymApply(block->rotation, torque, turn);
}

static inline WideMobility MobilityWiden(const Mobility *block, double factor)
{
  WideMobility wide = {0};

  SymRows(block->translation, factor, wide.translation);
  SymRows(block->rotation, factor, wide.rotation);
  return wide;
}

/* The columns of L, where the mobility is L L'. */
static inline void MobilityRoot(const WideMobility *mobility, WideMobility *root)
{
  RootColumns(mobility->translation, root->translation);
  RootColumns(mobility->rotation, root->rotation);
}

/* Each is `factor` times a mobility: the same in all directions; that of the published method for a drag of 1; and
   Stokes's for a viscosity of 1. */
Mobility MobilityIsotropic(double translation, double rotation, bool planar);
Mobility MobilityOfLength(const Solid *solid, double factor, bool planar);
Mobility MobilityOfShape(const Solid *solid, double factor, bool planar);

typedef struct {
  int begin, end;
} Span;

PetscErrorCode MobilityCreateMat(MPI_Comm comm, int count, const Mobility blocks[], Mat *W);
PetscErrorCode MobilityGetBlocks(Mat W, const Mobility **blocks); /* NULL if W is some other Mat */

/* An AIJ matrix with the blocks of the bodies in some Spans, or of all if that is NULL. */
PetscErrorCode MobilityAssemble(Mat W, const List *spans, Mat *assembled);

/* A W that couples the bodies has blocks that come near it composed under this name. They scale the rows. */
#define MOBILITY_BLOCKS "ReLCP_blocks"

/* W = dt M, for a mobility M or the inverse of a resistance, without the motions that bodies cannot make. */
typedef struct {
  ReLCPMatrixFn *function;
  void          *context;
  bool           resists;
  Mat            matrix, W;
  Mat            held; /* the resistance of the motions that are allowed, with the identity for the others */
  KSP            ksp;
  Vec            free, work, masked; /* the first is 1 for each motion that is allowed, and 0 elsewhere */
  double         dt;
} Coupling;

/* Brings W up to date with coupling->matrix, and sets the blocks that `local` holds. */
PetscErrorCode CouplingUpdate(Coupling *coupling, const Bodies *bodies, double dt, Mat local, Mobility blocks[]);
PetscErrorCode CouplingReset(Coupling *coupling); /* for another number of bodies */

typedef struct {
  const Bodies *bodies;
  double        viscosity;
} Fluid;

/* The Rotne-Prager-Yamakawa mobility of the bodies' present poses, matrix-free. It creates M if that is NULL. */
PetscErrorCode RpyUpdate(const Fluid *fluid, Mat *M);

#endif
