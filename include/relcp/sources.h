/* Constraint sources: how an application adds rows of its own to the recursion.

   A row has a sparse column d of D, an offset and a compliance. At the motion u = u0 + W D force, its gap is
   offset + d.u + compliance * force. */
#ifndef RELCP_SOURCES_H
#define RELCP_SOURCES_H

#include <relcp/solver.h>

typedef struct _n_ReLCPSource *ReLCPSource;

typedef enum {
  RELCP_BLOCK_UNILATERAL, /* gap >= 0, force >= 0, and one of them is zero */
  RELCP_BLOCK_FREE,       /* gap = 0, with a force of either sign */
  RELCP_BLOCK_CONE        /* three rows, with norm(force[1], force[2]) <= friction * force[0] */
} ReLCPBlockKind;

/* Rows that share their unknowns. Zero is the default of the members that later releases add at the end. */
typedef struct {
  ReLCPBlockKind   kind;
  PetscInt         rows, columns;
  const PetscInt  *indices;    /* `columns` global indices into the motion, on any rank */
  const PetscReal *values;     /* rows x columns, row by row */
  const PetscReal *offsets;    /* one for each row */
  PetscReal        compliance; /* of each row */
  PetscReal        friction;   /* of a cone */
  PetscInt64       key[4];     /* a block starts from the forces that its key had on this rank in the last step */
} ReLCPBlock;

typedef struct {
  PetscInt  solves;    /* LCPs solved so far; 0 asks for the first rows */
  Vec       motion;    /* read only: the free motion at first, then the last solution */
  PetscReal dt;        /* 0 under ReLCPSolve() */
  PetscReal tolerance; /* act on violations above this */
} ReLCPTrial;

/* Called on every rank. Appends rows or corrects offsets where the trial motion violates the true constraints, and
   sets this rank's largest violation. The source is satisfied when that is within the overlap tolerance. */
typedef PetscErrorCode ReLCPSourceFn(ReLCPSource source, const ReLCPTrial *trial, PetscReal *violation, void *context);

/* A smooth convex term of the QP's objective. Sets its global value and adds its gradient, a gap for each row. */
typedef PetscErrorCode ReLCPObjectiveFn(ReLCPSource source, Vec forces, PetscReal *value, Vec gradient, void *context);

PETSC_EXTERN PetscErrorCode ReLCPAddSource(ReLCP lcp, ReLCPSourceFn *inspect, void *context, ReLCPSource *source);
PETSC_EXTERN PetscErrorCode ReLCPSourceSetObjective(ReLCPSource source, ReLCPObjectiveFn *objective);
PETSC_EXTERN PetscErrorCode ReLCPSourceGetObjective(ReLCPSource source, ReLCPObjectiveFn **objective);
PETSC_EXTERN PetscErrorCode ReLCPSourceAppend(ReLCPSource source, const ReLCPBlock *block, PetscInt *first_row);
PETSC_EXTERN PetscErrorCode ReLCPSourceSetOffset(ReLCPSource source, PetscInt row, PetscReal offset);
PETSC_EXTERN PetscErrorCode ReLCPSourceGetOffset(ReLCPSource source, PetscInt row, PetscReal *offset);

#endif
