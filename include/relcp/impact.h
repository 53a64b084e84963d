/* Simultaneous impacts: restitution for a solver's bodies, and the operator behind it, which also works alone. */
#ifndef RELCP_IMPACT_H
#define RELCP_IMPACT_H

#include <relcp/solver.h>

typedef struct _p_ReLCPImpact *ReLCPImpact;

typedef const char *ReLCPImpactType;
#define RELCPIMPACTREFLECTIONS "reflections" /* reflects all violated rows together, which keeps symmetry */
#define RELCPIMPACTPAIRWISE "pairwise"       /* reflects one after the other */

/* The last impact, over all ranks. Later releases may add members at the end. */
typedef struct {
  PetscBool  converged;
  PetscInt64 rounds;        /* of reflections */
  PetscInt64 qp_iterations; /* of all Taos */
  PetscInt64 detections;    /* QPs that looked for implicit equalities */
  PetscInt64 equalities;    /* rows that were found to be such */
} ReLCPImpactStatistics;

PETSC_EXTERN PetscClassId RELCP_IMPACT_CLASSID;

PETSC_EXTERN PetscErrorCode ReLCPSetRestitution(ReLCP lcp, PetscReal restitution);
PETSC_EXTERN PetscErrorCode ReLCPGetRestitution(ReLCP lcp, PetscReal *restitution);
PETSC_EXTERN PetscErrorCode ReLCPGetImpact(ReLCP lcp, ReLCPImpact *impact);
PETSC_EXTERN PetscErrorCode ReLCPSetImpactFrictionTaoType(ReLCP lcp, TaoType type);
PETSC_EXTERN PetscErrorCode ReLCPGetImpactFrictionTaoType(ReLCP lcp, TaoType *type);
PETSC_EXTERN PetscErrorCode ReLCPSetImpactCoupledFriction(ReLCP lcp, PetscBool coupled);
PETSC_EXTERN PetscErrorCode ReLCPGetImpactCoupledFriction(ReLCP lcp, PetscBool *coupled);

PETSC_EXTERN PetscErrorCode ReLCPImpactRegister(const char name[], PetscErrorCode (*create)(ReLCPImpact));
PETSC_EXTERN PetscErrorCode ReLCPImpactCreate(MPI_Comm comm, ReLCPImpact *impact);
PETSC_EXTERN PetscErrorCode ReLCPImpactSetType(ReLCPImpact impact, ReLCPImpactType type);
PETSC_EXTERN PetscErrorCode ReLCPImpactGetType(ReLCPImpact impact, ReLCPImpactType *type);
PETSC_EXTERN PetscErrorCode ReLCPImpactSetOptionsPrefix(ReLCPImpact impact, const char prefix[]);
PETSC_EXTERN PetscErrorCode ReLCPImpactAppendOptionsPrefix(ReLCPImpact impact, const char prefix[]);
PETSC_EXTERN PetscErrorCode ReLCPImpactGetOptionsPrefix(ReLCPImpact impact, const char *prefix[]);
PETSC_EXTERN PetscErrorCode ReLCPImpactSetFromOptions(ReLCPImpact impact);
PETSC_EXTERN PetscErrorCode ReLCPImpactView(ReLCPImpact impact, PetscViewer viewer);
PETSC_EXTERN PetscErrorCode ReLCPImpactViewFromOptions(ReLCPImpact impact, PetscObject object, const char name[]);
PETSC_EXTERN PetscErrorCode ReLCPImpactDestroy(ReLCPImpact *impact);

PETSC_EXTERN PetscErrorCode ReLCPImpactSetRestitution(ReLCPImpact impact, PetscReal restitution);
PETSC_EXTERN PetscErrorCode ReLCPImpactGetRestitution(ReLCPImpact impact, PetscReal *restitution);
PETSC_EXTERN PetscErrorCode ReLCPImpactSetTolerances(ReLCPImpact impact, PetscReal tol, PetscInt max_rounds);
PETSC_EXTERN PetscErrorCode ReLCPImpactGetTolerances(ReLCPImpact impact, PetscReal *tol, PetscInt *max_rounds);
PETSC_EXTERN PetscErrorCode ReLCPImpactSetDetection(ReLCPImpact impact, PetscBool detect, PetscReal angle);
PETSC_EXTERN PetscErrorCode ReLCPImpactGetDetection(ReLCPImpact impact, PetscBool *detect, PetscReal *angle);
PETSC_EXTERN PetscErrorCode ReLCPImpactSetTaoType(ReLCPImpact impact, TaoType type);
PETSC_EXTERN PetscErrorCode ReLCPImpactGetTaoType(ReLCPImpact impact, TaoType *type);
PETSC_EXTERN PetscErrorCode ReLCPImpactPairwiseSetRandom(ReLCPImpact impact, PetscBool random, PetscInt seed);
PETSC_EXTERN PetscErrorCode ReLCPImpactPairwiseGetRandom(ReLCPImpact impact, PetscBool *random, PetscInt *seed);

PETSC_EXTERN PetscErrorCode ReLCPImpactApply(ReLCPImpact impact, Mat normals, Mat inverse_mass, Vec velocity,
                                             Vec impulses);
PETSC_EXTERN PetscErrorCode ReLCPImpactGetStatistics(ReLCPImpact impact, const ReLCPImpactStatistics **statistics);

#endif
