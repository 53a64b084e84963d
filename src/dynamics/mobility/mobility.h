/* The mobility W: a block for each body, or a matrix that couples them. */
#ifndef RELCP_DYNAMICS_MOBILITY_MOBILITY_H
#define RELCP_DYNAMICS_MOBILITY_MOBILITY_H

#include "bodies/bodies.h"
#include <relcp/suspension.h>

/* One body's block of W. Both parts are symmetric. */
typedef struct {
  double translation[6], rotation[6];
} Mobility;

/* The same as full rows, padded with zeros for SIMD. */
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
static inline void MobilityFactor(const WideMobility *mobility, WideMobility *root)
{
  CholeskyColumns(mobility->translation, root->translation);
  CholeskyColumns(mobility->rotation, root->rotation);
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

/* A coupled W has a block-diagonal approximation composed with it under this name. That scales the rows. */
#define MOBILITY_BLOCKS "ReLCP_blocks"

/* W = dt M, for a mobility M or the inverse of a resistance, without the motions that bodies cannot make. */
typedef struct {
  ReLCPMatrixFn *function;
  void          *context;
  bool           resists;
  Mat            matrix, W;
  Mat            constrained; /* the resistance of the motions that are allowed, with the identity for the others */
  KSP            ksp;
  Vec            free, work, masked; /* the first is 1 for each motion that is allowed, and 0 elsewhere */
  double         dt;
} CoupledMobility;

/* Brings W up to date with coupled->matrix, and sets the blocks that `local` holds. */
PetscErrorCode CoupledMobilityUpdate(CoupledMobility *coupled, const Bodies *bodies, double dt, Mat local,
                                     Mobility blocks[]);
PetscErrorCode CoupledMobilityReset(CoupledMobility *coupled); /* for another number of bodies */

/* How overdamped bodies respond to forces. */
typedef struct MobilityModel {
  const Bodies      *bodies;
  ReLCPMobilityModel type; /* an application's function takes its place */
  double             drag, viscosity;
  CoupledMobility    coupled;
} MobilityModel;

/* A type has exactly one of the two functions. */
typedef struct {
  const char *name;
  enum { USES_DRAG, USES_VISCOSITY, USES_NEITHER } coefficient;
  bool needs_open_box;

  /* One body's block of W. Threads call it. */
  Mobility (*block)(const MobilityModel *model, const Solid *solid, double dt);

  /* Brings model->coupled.matrix up to date with the bodies' poses, and creates it if it is NULL. */
  PetscErrorCode (*update)(MobilityModel *model, ReLCP lcp);
} MobilityOps;

const MobilityOps *MobilityOpsOf(const MobilityModel *model);

static inline bool MobilityCouples(const MobilityModel *model)
{
  return MobilityOpsOf(model)->update;
}

/* The solver of a resistance; it is created at the first call. */
PetscErrorCode MobilityGetKSP(ReLCP lcp, KSP *ksp);

/* The Rotne-Prager-Yamakawa mobility of the bodies' present poses, matrix-free. It creates M if that is NULL. */
PetscErrorCode RpyUpdate(const MobilityModel *model, Mat *M);

#endif
