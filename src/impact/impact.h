/* The impact operator's internal functions, and its entry point for the solver. */
#ifndef RELCP_IMPACT_IMPACT_H
#define RELCP_IMPACT_IMPACT_H

#include "component/component.h"
#include "impact/clusters.h"
#include "sys/settings.h"
#include <relcp/private/impactimpl.h>

/* A row's speed is normal . velocity + offset, and must not be negative after the impact. The arrays are optional. */
typedef struct ImpactProblem {
  Mat             normals, inverse_mass;
  Mat             delassus; /* optional: N'WN, which the operator scales in place */
  Vec             velocity;
  const double   *offset;
  const double   *slack;       /* an approach up to this speed is no impact */
  const bool     *bilateral;   /* the row's speed must be zero; what it has at first is removed inelastically */
  const OrderKey *key;         /* orders the rows; the operator puts their global index in the last part */
  const double   *restitution; /* of each row, in place of the operator's */
  PetscInt64      event;       /* gives each impact its own random order */
  bool            inelastic;   /* whatever the operator's restitution */
  ReLCP           solver;      /* is polled in long loops; the impact fails at once if its step is interrupted */
} ImpactProblem;

extern PetscFunctionList impact_types;

PetscErrorCode ImpactInitializePackage(void);

PetscErrorCode ReLCPImpactCreate_Reflections(ReLCPImpact impact);
PetscErrorCode ReLCPImpactCreate_Pairwise(ReLCPImpact impact);

/* All settings but the seed. Their state is the ReLCPImpact. */
extern const Setting impact_settings[];

/* Checks the type and the options of the Tao. Call it after PetscOptionsEnd(). */
PetscErrorCode ImpactReadTaoOptions(ReLCPImpact impact);

/* Updates the velocity and sets the impulses. If it does not converge, the velocity stays and the impulses are zero. */
PetscErrorCode ImpactResolve(ReLCPImpact impact, const ImpactProblem *problem, Vec impulses);

/* Sets collision->total to the blend of the elastic and the inelastic impulses for the coefficient of restitution. */
PetscErrorCode CollisionRun(Collision *collision);

/* Gives the role ROW_WEDGED to the rows of hidden equalities, within the clusters of the chosen rows. */
PetscErrorCode CollisionFindEqualities(Collision *collision);

PetscErrorCode CollisionMultiply(const Collision *collision, const double x[], double y[]);
void           CollisionFail(Collision *collision, const char *failure);

/* Lets the solver report a long loop, and fails the impact if the solver is told to stop. */
PetscErrorCode CollisionPoll(Collision *collision, Activity activity);

/* The fixed cost of a round or an iteration, as a number of rows. */
enum { OVERHEAD_ROWS = 100 };

/* A QP is solved to this fraction of each row's slack, so that its error does not start another round. */
static const double slack_accuracy = 0.1;

/* Minimise x'(A + shift)x / 2 + linear.x over the chosen rows, with x >= 0 except on bilateral rows. */
typedef struct {
  TaoType    type;
  double     shift;
  double     accuracy;    /* of the gradient; 0 means slack_accuracy times each row's slack */
  bool       wedged_free; /* wedged rows are unbounded too */
  bool       warm;        /* start from collision->step */
  PetscInt64 max_iterations;
} Subproblem;

/* Sets collision->step for the chosen rows, to the last iterate if it is not `solved`. */
PetscErrorCode CollisionSolve(Collision *collision, Subproblem subproblem, bool *solved);

#endif
