/* The ReLCP class: solve, inspect the trial motion, append rows, solve again. */
#ifndef RELCP_SOLVER_H
#define RELCP_SOLVER_H

#include <petsctao.h>

typedef struct _p_ReLCP *ReLCP;

typedef const char *ReLCPType;
#define RELCPRECURSIVE "recursive"
#define RELCPSINGLE "single"
#define RELCPMULTISPHERE "multisphere"

/* Positive values mean success. */
typedef enum {
  RELCP_CONVERGED_TOLERANCE = 1,  /* no overlap or joint error exceeds the tolerance */
  RELCP_CONVERGED_ONE_SOLVE = 2,  /* the type solved its fixed number of LCPs, which bounds no overlap */
  RELCP_CONVERGED_ITERATING = 0,  /* no step has ended yet */
  RELCP_DIVERGED_MAX_IT = -1,     /* an overlap remained after the last recursion */
  RELCP_DIVERGED_QP = -2,         /* the inner solver missed its accuracy */
  RELCP_DIVERGED_JAMMED = -3,     /* no motion satisfies the constraints */
  RELCP_DIVERGED_NOT_FINITE = -4, /* a force, motion or violation is infinite or NaN */
  RELCP_DIVERGED_TOO_FAST = -5,   /* a body moves or spins too far in one step to be followed */
  RELCP_DIVERGED_IMPACT = -6,     /* an impact did not end */
  RELCP_DIVERGED_INTERRUPTED = -7 /* a signal or the limit on wall time has ended the step */
} ReLCPConvergedReason;

/* Their names without RELCP_, indexed by the reason itself. */
PETSC_EXTERN const char *const *const ReLCPConvergedReasons;

/* The last step, summed over its substeps and over all ranks. Later releases may add members at the end. */
typedef struct {
  PetscInt   step;            /* steps completed */
  PetscReal  time, dt;        /* at its end; its nominal size */
  PetscInt64 bodies;          /* at its end */
  PetscInt64 constraints;     /* rows in the last LCP */
  PetscInt64 contacts;        /* contact points that carry force in the last LCP */
  PetscInt64 recursions;      /* LCPs solved */
  PetscInt64 qp_iterations;   /* Tao iterations */
  PetscInt   retries;         /* times that the step was halved */
  PetscReal  max_overlap;     /* the largest violation of the contacts or an application's source, a length */
  PetscReal  pressure;        /* in a periodic box: the contact virial over three times the volume */
  PetscReal  seconds;         /* wall time, without monitors and output */
  PetscReal  proxy_overlap;   /* under RELCPMULTISPHERE: that of the spheres, while max_overlap is the true one */
  PetscReal  joint_error;     /* the largest of any joint but a spring, a length */
  PetscInt64 impacts;         /* contacts that took the impulse of an impact with restitution */
  PetscInt64 impact_rounds;   /* of reflections */
  PetscReal  stress[9];       /* in a periodic box: of the contacts, row by row; its trace is -3 times the pressure */
  PetscReal  volume_fraction; /* in a box that shrinks; of the area in planar mode */
  PetscReal  friction_error;  /* what is left of the error in Coulomb's law, relative to the normal forces */
} ReLCPStatistics;

typedef PetscErrorCode ReLCPMonitorFn(ReLCP lcp, const ReLCPStatistics *statistics, void *context);

/* Frees what an application has given as the context of its functions. */
typedef PetscErrorCode ReLCPContextDestroyFn(void *context);

/* Gets each new inner Tao, which has its type and its options but no problem yet. */
typedef PetscErrorCode ReLCPTaoFn(ReLCP lcp, Tao tao, void *context);

/* The form of the operators D and A. */
typedef enum {
  RELCP_MAT_MATFREE,  /* matrix-free, with tuned kernels */
  RELCP_MAT_AIJ,      /* assembled */
  RELCP_MAT_REFERENCE /* matrix-free, with plain kernels */
} ReLCPMatType;

PETSC_EXTERN PetscClassId RELCP_CLASSID;

PETSC_EXTERN PetscErrorCode ReLCPInitializePackage(void);
PETSC_EXTERN PetscErrorCode ReLCPPlainErrorHandler(MPI_Comm comm, int line, const char *function, const char *file,
                                                   PetscErrorCode code, PetscErrorType type, const char *message,
                                                   void *context);
PETSC_EXTERN PetscErrorCode ReLCPRegister(const char name[], PetscErrorCode (*create)(ReLCP));

PETSC_EXTERN PetscErrorCode ReLCPCreate(MPI_Comm comm, ReLCP *lcp);
PETSC_EXTERN PetscErrorCode ReLCPSetType(ReLCP lcp, ReLCPType type);
PETSC_EXTERN PetscErrorCode ReLCPGetType(ReLCP lcp, ReLCPType *type);
PETSC_EXTERN PetscErrorCode ReLCPSetOptionsPrefix(ReLCP lcp, const char prefix[]);
PETSC_EXTERN PetscErrorCode ReLCPAppendOptionsPrefix(ReLCP lcp, const char prefix[]);
PETSC_EXTERN PetscErrorCode ReLCPGetOptionsPrefix(ReLCP lcp, const char *prefix[]);
PETSC_EXTERN PetscErrorCode ReLCPSetFromOptions(ReLCP lcp);
PETSC_EXTERN PetscErrorCode ReLCPSetUp(ReLCP lcp);
PETSC_EXTERN PetscErrorCode ReLCPView(ReLCP lcp, PetscViewer viewer);
PETSC_EXTERN PetscErrorCode ReLCPViewFromOptions(ReLCP lcp, PetscObject object, const char name[]);
PETSC_EXTERN PetscErrorCode ReLCPReset(ReLCP lcp);
PETSC_EXTERN PetscErrorCode ReLCPDestroy(ReLCP *lcp);

PETSC_EXTERN PetscErrorCode ReLCPSetOverlapTolerance(ReLCP lcp, PetscReal tol);
PETSC_EXTERN PetscErrorCode ReLCPGetOverlapTolerance(ReLCP lcp, PetscReal *tol);
PETSC_EXTERN PetscErrorCode ReLCPSetLimits(ReLCP lcp, PetscInt max_recursions, PetscInt max_retries);
PETSC_EXTERN PetscErrorCode ReLCPGetLimits(ReLCP lcp, PetscInt *max_recursions, PetscInt *max_retries);
PETSC_EXTERN PetscErrorCode ReLCPSetTaoType(ReLCP lcp, TaoType type);
PETSC_EXTERN PetscErrorCode ReLCPGetTaoType(ReLCP lcp, TaoType *type);
PETSC_EXTERN PetscErrorCode ReLCPSetTaoConfigure(ReLCP lcp, ReLCPTaoFn *configure, void *context);
PETSC_EXTERN PetscErrorCode ReLCPGetTaoConfigure(ReLCP lcp, ReLCPTaoFn **configure, void **context);
PETSC_EXTERN PetscErrorCode ReLCPSetMatType(ReLCP lcp, ReLCPMatType type);
PETSC_EXTERN PetscErrorCode ReLCPGetMatType(ReLCP lcp, ReLCPMatType *type);
PETSC_EXTERN PetscErrorCode ReLCPGetTao(ReLCP lcp, Tao *tao);
PETSC_EXTERN PetscErrorCode ReLCPSetWarmStart(ReLCP lcp, PetscBool warm);
PETSC_EXTERN PetscErrorCode ReLCPGetWarmStart(ReLCP lcp, PetscBool *warm);
PETSC_EXTERN PetscErrorCode ReLCPMultisphereSetCount(ReLCP lcp, PetscInt count);
PETSC_EXTERN PetscErrorCode ReLCPMultisphereGetCount(ReLCP lcp, PetscInt *count);
PETSC_EXTERN PetscErrorCode ReLCPSingleSetStabilised(ReLCP lcp, PetscBool stabilised);
PETSC_EXTERN PetscErrorCode ReLCPSingleGetStabilised(ReLCP lcp, PetscBool *stabilised);
PETSC_EXTERN PetscErrorCode ReLCPSetErrorIfNotConverged(ReLCP lcp, PetscBool raise);
PETSC_EXTERN PetscErrorCode ReLCPGetErrorIfNotConverged(ReLCP lcp, PetscBool *raise);

PETSC_EXTERN PetscErrorCode ReLCPStep(ReLCP lcp, PetscReal dt);
PETSC_EXTERN PetscErrorCode ReLCPGetNextTimeStep(ReLCP lcp, PetscReal *dt);
PETSC_EXTERN PetscErrorCode ReLCPSetAdaptive(ReLCP lcp, PetscBool adaptive);
PETSC_EXTERN PetscErrorCode ReLCPGetAdaptive(ReLCP lcp, PetscBool *adaptive);
PETSC_EXTERN PetscErrorCode ReLCPSetAdaptTargets(ReLCP lcp, PetscReal motion, PetscInt recursions);
PETSC_EXTERN PetscErrorCode ReLCPGetAdaptTargets(ReLCP lcp, PetscReal *motion, PetscInt *recursions);
PETSC_EXTERN PetscErrorCode ReLCPSetAdaptStepLimits(ReLCP lcp, PetscReal dt_min, PetscReal dt_max);
PETSC_EXTERN PetscErrorCode ReLCPGetAdaptStepLimits(ReLCP lcp, PetscReal *dt_min, PetscReal *dt_max);
PETSC_EXTERN PetscErrorCode ReLCPFinish(ReLCP lcp);
PETSC_EXTERN PetscErrorCode ReLCPSolve(ReLCP lcp, Mat W, Vec free_motion, Vec motion);

PETSC_EXTERN PetscErrorCode ReLCPGetConvergedReason(ReLCP lcp, ReLCPConvergedReason *reason);
PETSC_EXTERN PetscErrorCode ReLCPGetConvergedReasonString(ReLCP lcp, const char *text[]);
PETSC_EXTERN PetscErrorCode ReLCPGetStatistics(ReLCP lcp, const ReLCPStatistics **statistics);
PETSC_EXTERN PetscErrorCode ReLCPGetOperators(ReLCP lcp, Mat *D, Mat *W, Mat *A);
PETSC_EXTERN PetscErrorCode ReLCPGetForces(ReLCP lcp, Vec *forces);

PETSC_EXTERN PetscErrorCode ReLCPMonitorSet(ReLCP lcp, ReLCPMonitorFn *monitor, void *context);
PETSC_EXTERN PetscErrorCode ReLCPMonitorGet(ReLCP lcp, PetscInt index, ReLCPMonitorFn **function, void **context);
PETSC_EXTERN PetscErrorCode ReLCPMonitorCancel(ReLCP lcp);
PETSC_EXTERN PetscErrorCode ReLCPSetPrintSolves(ReLCP lcp, PetscBool print);
PETSC_EXTERN PetscErrorCode ReLCPGetPrintSolves(ReLCP lcp, PetscBool *print);
PETSC_EXTERN PetscErrorCode ReLCPSetPrintConvergedReason(ReLCP lcp, PetscBool print);
PETSC_EXTERN PetscErrorCode ReLCPGetPrintConvergedReason(ReLCP lcp, PetscBool *print);
PETSC_EXTERN PetscErrorCode ReLCPSetContextDestroy(ReLCP lcp, void *context, ReLCPContextDestroyFn *destroy);
PETSC_EXTERN PetscErrorCode ReLCPGetContextDestroy(ReLCP lcp, void *context, ReLCPContextDestroyFn **destroy);

#endif
