/* The impact operator, for its interface and its types. It knows nothing of bodies. */
#ifndef RELCP_IMPACT_IMPL_H
#define RELCP_IMPACT_IMPL_H

#include <relcp/impact.h>
#include <relcp/private/clusters.h>
#include <relcp/private/options.h>

/* A row's speed is normal . velocity + offset, and may not stay negative. The arrays are optional. */
typedef struct {
  Mat           normals, inverse_mass;
  Vec           velocity;
  const double *offset;
  const double *slack;     /* an approach up to this speed is no impact */
  const bool   *bilateral; /* the row keeps its speed */
  const double *key;       /* orders the rows; the default is their global index */
  PetscInt64    event;     /* gives each impact its own random order */
} ImpactProblem;

typedef enum {
  ROW_IDLE, /* nothing moves it, or nothing hits its cluster */
  ROW_ELASTIC,
  ROW_BILATERAL,
  ROW_WEDGED /* part of a hidden equality: it pushes, but does not bounce */
} RowRole;

/* An impact in progress. A = N'WN has a unit diagonal, and each cluster's speeds are in units of its largest. */
typedef struct {
  ReLCPImpact          impact;
  const ImpactProblem *problem;
  MPI_Comm             comm;
  int                  count;
  Mat                  A;
  Vec                  in, out; /* without arrays of their own */
  Clusters             clusters;
  RowRole             *role;
  bool                *chosen; /* the rows of the next reflection or QP */
  bool                *tied;   /* its cluster has rows that are bilateral or wedged */
  bool                 any_tied;
  double              *arrival, *speed, *slack; /* before the impact; now; the approach that may stay */
  double              *total, *step, *image;    /* the impulses so far; the next ones; A times those */
  double              *linear, *work[2];        /* the last have room for the ghosts */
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
  OptionNames option_names;

  ReLCPImpactStatistics statistics;
  const char           *failure; /* what went wrong, if it has not converged */
  int                   culprit; /* a row of this rank that is involved, or -1 */
};

extern PetscFunctionList impact_types;

PetscErrorCode ImpactInitializePackage(void);
PetscErrorCode ReLCPImpactCreate_Reflections(ReLCPImpact impact);
PetscErrorCode ReLCPImpactCreate_Pairwise(ReLCPImpact impact);

/* All options but the seed. The second call checks those of the Tao, and belongs after PetscOptionsEnd(). */
PetscErrorCode ImpactReadOptions(ReLCPImpact impact, Options o);
PetscErrorCode ImpactReadTaoOptions(ReLCPImpact impact);

/* Changes the velocity and sets the impulses, unless it does not converge. */
PetscErrorCode ImpactResolve(ReLCPImpact impact, const ImpactProblem *problem, Vec impulses);

/* Sets collision->total to the impulses that go with the restitution. */
PetscErrorCode CollisionRun(Collision *collision);

/* Marks the rows of hidden equalities as wedged, within the clusters of the chosen rows. */
PetscErrorCode CollisionFindEqualities(Collision *collision);

PetscErrorCode CollisionMultiply(const Collision *collision, const double x[], double y[]);
void           CollisionFail(Collision *collision, const char *failure);

/* Minimise x'(A + shift)x / 2 + linear.x over the chosen rows, with x >= 0 but for those that are free. */
typedef struct {
  TaoType type;
  double  shift;
  double  accuracy;    /* of the gradient, or 0 for a tenth of each row's slack */
  bool    wedged_free; /* as the bilateral rows are */
  bool    warm;        /* start from collision->step */
} Subproblem;

/* Sets collision->step for the chosen rows. */
PetscErrorCode CollisionSolve(Collision *collision, Subproblem subproblem);

#endif
