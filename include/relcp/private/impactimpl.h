/* The impact operator, for authors of types. It knows nothing of bodies, and compiles with the flags of relcp.pc. */
#ifndef RELCP_IMPACT_IMPL_H
#define RELCP_IMPACT_IMPL_H

#include <petsc/private/petscimpl.h>
#include <relcp/impact.h>
#include <stdbool.h>

typedef enum {
  ROW_IDLE, /* nothing moves it, or nothing hits its cluster */
  ROW_ELASTIC,
  ROW_BILATERAL,
  ROW_WEDGED /* part of an implicit equality: it pushes, but does not bounce */
} RowRole;

/* An impact in progress. A = N'WN has a unit diagonal, and each cluster's speeds are in units of its largest. */
typedef struct {
  ReLCPImpact                 impact;
  const struct ImpactProblem *problem;
  MPI_Comm                    comm;
  int                         count;
  Mat                         A;
  Vec                         in, out; /* without arrays of their own */
  struct Clusters            *clusters;
  RowRole                    *role;
  bool                       *chosen; /* the rows of the next reflection or QP */
  bool                       *tied;   /* its cluster has rows that are bilateral or wedged */
  bool                        any_tied;
  double                     *arrival, *speed, *slack; /* before the impact; now; the approach that may stay */
  double                     *total, *step, *image;    /* the impulses so far; the next ones; A times those */
  double                     *linear, *work[2];        /* the last have room for the ghosts */
  PetscInt64                  size;                    /* the rows of all ranks */
  double                      row_updates;             /* the work of its QPs so far: iterations times rows */
  double                      regularisation;          /* the shift of A that its QPs have come to need */
} Collision;

struct _ReLCPImpactOps {
  /* On entry collision->chosen marks the violated rows. It must keep at least one of each cluster that has any. */
  PetscErrorCode (*choose)(ReLCPImpact, Collision *);
  PetscErrorCode (*destroy)(ReLCPImpact);
};

struct _p_ReLCPImpact {
  PETSCHEADER(struct _ReLCPImpactOps);
  void       *data;  /* the type's own */
  PetscObject owner; /* gives the options and their prefix: a solver, or the operator itself */
  double      restitution, tolerance, angle;
  PetscInt    max_rounds; /* 0 lets the detection decide */
  PetscBool   detect, random;
  PetscInt    seed;
  char       *tao_type;

  ReLCPImpactStatistics statistics;
  const char           *failure; /* what went wrong, if it has not converged */
  int                   culprit; /* a row of this rank that is involved, or -1 */
};

#endif
