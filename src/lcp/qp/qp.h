/* The inner problem: scale the LCP, hand it to a Tao, and check what comes back. */
#ifndef RELCP_LCP_QP_QP_H
#define RELCP_LCP_QP_QP_H

#include "lcp/mat/operators.h"
#include "lcp/qp/coulomb.h"
#include "tao/taotypes.h"

/* The reason given when a run has used up its budget, and the solver of the next level is to continue it. */
#define TAO_DIVERGED_BUDGET TAO_DIVERGED_MAXFCN

typedef struct {
  Mat           W;
  Vec           free_motion, motion;
  const Bodies *bodies;         /* NULL if the unknowns are not bodies */
  bool          general_rows;   /* some rows may not be pair rows */
  double        softness;       /* extra compliance of each row, as a fraction of its diagonal */
  double        accuracy;       /* the largest gap error allowed, a length */
  double        patch_share;    /* of the contact points on all ranks, those that span resting faces */
  bool          loose;          /* another solve will follow, so do not aim beyond `accuracy` */
  bool          seeks_wedges;   /* rows of bodies that are nearly infeasible count as infeasible */
  bool          may_nudge;      /* an infeasible problem gets rows at another pose, and is no failure */
  double        stuck_accuracy; /* the largest violation allowed in a row that nothing can move */

  /* Optional: adds a smooth convex term to the value and its gradient to the gaps; and y += its Hessian times x. */
  PetscErrorCode (*objective)(void *context, Vec forces, double *value, Vec gaps);
  PetscErrorCode (*curvature)(void *context, Vec x, Vec y);
  StretchesFn *stretches; /* if that Hessian has their form */
  void        *context;
} QpProblem;

typedef struct {
  enum { QP_SOLVED, QP_UNCONVERGED, QP_INFEASIBLE, QP_NOT_FINITE } outcome;
  PetscInt64 rows, iterations;
  double     residual;
  double     friction_error;        /* of the cones that obey Coulomb's law, relative to their normal forces */
  double     violation;             /* the largest of the free motion */
  int        worst_rank, worst_row; /* set if it is not solved */
} QpResult;

/* Without friction the solver is chosen automatically from these levels. Each costs more to set up than the one before,
   and is faster on hard problems. A solve moves up when it has spent what the next level would cost. */
enum { LEVEL_PROJCG, LEVEL_APGD, LEVEL_INTERIOR, LEVELS };

/* The level at which solves of one kind start. The level below is tried again after `wait` more solves, at growing
   intervals. */
typedef struct {
  int level, wait, interval;
  int iterations; /* of the last interior-point solve */
} SolverHistory;

/* What the selector has learnt from earlier solves. It is part of the checkpoint. */
typedef struct {
  SolverHistory histories[2]; /* of a step's first solve, and of its later ones */
  double        cost;         /* of an interior-point iteration, in iterations of apgd */
  PetscInt64    cost_rows;    /* the number of rows when that was estimated */
} SolverRecord;

/* The direct solves between runs of pgs, in a problem with joints and cones. */
typedef struct {
  bool   on;
  int    count, idle; /* all so far; and the latest ones that have not helped */
  double record;      /* the least residual before one */
} Corrections;

typedef struct {
  SolverRecord record;
  int          epoch; /* of the rows of the last solve */
  /* The solve in progress. */
  SolverHistory *history; /* NULL if its solver is not chosen by level */
  int            level;
  bool           final;      /* its level changes no more */
  bool           jointed;    /* it has equality rows */
  bool           small;      /* apgd has no fast form for it */
  bool           skips_apgd; /* a factorisation is the better second level */
  bool           direct;     /* likewise, and all rows are equalities */
  Corrections    corrections;
} SolverSelector;

enum { SIZED_OBJECTS = 34, CACHED_WORKSPACES = 8 };

/* The local sizes for which the Mats, the Vecs and the Tao were created, if they were. */
typedef struct {
  bool     made;
  int      rows;
  PetscInt unknowns;
} Sizes;

typedef struct {
  Sizes       sizes;
  PetscObject objects[SIZED_OBJECTS];
} WorkspaceCache;

/* The Tao sees x = force / (unit * scale), for which A has a unit diagonal and x is of order one. */
typedef struct {
  PetscObject    owner;     /* the ReLCP; it gives the communicator, the options and their prefix */
  const char    *prefix;    /* of the Tao, after the owner's */
  char          *tao_type;  /* NULL to let the problem decide */
  ReLCPTaoFn    *configure; /* optional */
  void          *configure_context;
  bool           assembled; /* use AIJ matrices */
  bool           coupled;   /* W is not block diagonal */
  Jacobian       jacobian;
  Delassus       hessian, plain;
  Mat            newton; /* the Hessian with that of the objective terms */
  Tao            tao;
  SolverSelector selector;
  Sizes          sizes; /* of the Mats, the Vecs and the Tao */
  WorkspaceCache workspaces[CACHED_WORKSPACES];
  int            next_workspace;
  bool           own_type;           /* the Tao is one of ours, whose residual is the weighted gap error */
  Vec            forces, gaps, load; /* unscaled; load = D forces */
  Vec            x, lower, upper, linear, scale, diagonal, shift, weight, cones, coulomb, gradient, candidate, best;
  Vec            anchor, anchor_gradient; /* the objective is measured from here, so line searches lose no digits */
  bool           anchored;                /* the first point of a run sets it */
  double         unit;
  /* For the callbacks of the solve in progress. */
  const QpProblem *problem;
  double           acceptable, target, polish_target; /* gap errors that end a very long run, a long one, a short one */
  double           best_residual, box;
  CoulombSolve     friction;
  double           violation_norm;                /* of the scaled linear term */
  double           latest_residual;               /* of the last gradient that the Tao asked for, or 0 */
  PetscInt         polish_iterations, next_check; /* how long it aims for polish_target; the next infeasibility test */
  bool             has_cones, has_coulomb, has_objective;
  bool             interrupted; /* the step has been told to end */
} Qp;

void QpInitialize(Qp *qp, PetscObject owner, const char *prefix);

/* Brings D and the Vecs up to date with the rows. A solve does this itself. */
PetscErrorCode QpFitSizes(Qp *qp, const Bodies *bodies, Vec motion);

/* Solves for the rows' forces, starting from those that they have, and for problem->motion. */
PetscErrorCode QpSolve(Qp *qp, const QpProblem *problem, QpResult *result);
PetscErrorCode QpGetPlainOperator(Qp *qp, Mat W, Mat *A);

/* Frees all but the settings. The owner frees qp->tao_type. */
PetscErrorCode QpReset(Qp *qp);

/* The type that a problem gets. Refuses one that the user chose and that cannot solve it. */
PetscErrorCode QpChooseTaoType(const Qp *qp, bool cones, const QpProblem *problem, TaoType *type);

/* Chooses the level at which a solve starts, if the choice is automatic; tells whether the present level has used up
   its budget; and gives that level's type. */
PetscErrorCode SelectorBegin(Qp *qp, PetscInt64 rows);
PetscErrorCode SelectorBudgetSpent(Qp *qp, PetscInt64 rows, PetscInt iterations, bool *spent);
TaoType        SelectorType(const Qp *qp);

/* Call it after each run of the Tao. Says whether another run is to continue the solve. */
PetscErrorCode SelectorAdvance(Qp *qp, TaoConvergedReason reason, PetscInt iterations, bool *again);

/* Improves qp->x by a direct solve for the rows that are not at a limit. */
PetscErrorCode QpSolveActiveRows(Qp *qp);

/* Creates a Tao of that type from the options, without a problem. */
PetscErrorCode QpCreateTao(Qp *qp, TaoType type, PetscInt64 rows, Tao *tao);

/* Reads and checks the options of the Tao now, rather than at the first contact. */
PetscErrorCode QpReadTaoOptions(const Qp *qp, TaoType type, bool print_help);

/* qp->gaps = offset + D'u + C forces + the gradient of the objective terms */
PetscErrorCode QpMeasureGaps(Qp *qp, Vec motion, bool with_objectives);

/* Gives A a unit diagonal. A row that is disabled, or that nothing can move, gets a scale of zero. That decouples it,
   makes its force 0 and leaves it out of the residual. */
PetscErrorCode QpChooseScales(Qp *qp);

/* A summary of the rows of all ranks. */
enum { LARGEST_VIOLATION, LARGEST_SCALED, ANY_CONE, ANY_COULOMB, ANY_NOT_FINITE, SUMMARY_SIZE };

/* Chooses the unit, and sets x from the rows' forces and the linear term from the gaps of the free motion. */
PetscErrorCode QpScaleVectors(Qp *qp, double summary[SUMMARY_SIZE]);

/* Runs the Tao on the scaled problem. The solution is in qp->x. */
PetscErrorCode QpRunTao(Qp *qp, PetscInt64 rows, PetscInt *iterations, bool *unbounded, bool *out_of_iterations);

/* Scales the rows as they are now, and runs the Tao until it has the accuracy or gives up. */
PetscErrorCode QpRunToAccuracy(Qp *qp, QpResult *result);

/* The same for rows of which some are cones that obey Coulomb's law. */
PetscErrorCode QpSolveCoulomb(Qp *qp, QpResult *result);

/* Finishes that with frozen friction limits. The proximal term on the friction is `softness` times the diagonal. */
PetscErrorCode QpSolveTresca(Qp *qp, double softness, double tolerance, QpResult *result);

/* The same with the proximal term alone, so that the limits still follow the normal forces. It may not converge. */
PetscErrorCode QpSolveProximally(Qp *qp, double tolerance, QpResult *result);

/* Solves rows that have changed a little since then, with the same proximal term. */
PetscErrorCode QpResumeProximally(Qp *qp, QpResult *result);

/* One round of a fixed-point iteration towards Coulomb's law. It counts as solved even if it stops short. */
PetscErrorCode QpSolveProvisionally(Qp *qp, QpResult *result);

static inline bool QpIsProvisional(const Qp *qp)
{
  return qp->friction.provisional && qp->problem->bodies && qp->problem->softness == 0;
}

/* Sets qp->gaps and qp->gradient from problem->motion. */
PetscErrorCode QpMeasureGradient(Qp *qp);

/* The same after it has set that motion from qp->forces. */
PetscErrorCode QpRecoverMotion(Qp *qp);

/* For a run of the Tao under Coulomb's law. The second is part of its convergence test, and says whether to stop it.
   The last sets qp->x to the best iterate of a run that was stopped. */
void           QpCoulombBeginRun(Qp *qp);
PetscErrorCode QpCoulombTest(Qp *qp, Tao tao, bool *stop);
PetscErrorCode QpCoulombEndRun(Qp *qp);

/* The gradient is that at qp->x. */
PetscErrorCode QpCoulombNorms(const Qp *qp, Vec gradient, CoulombNorms *norms);

/* Sets result->friction_error. qp->gradient must be that of Coulomb's problem. */
PetscErrorCode QpMeasureFrictionError(Qp *qp, QpResult *result);

/* Whether forces within the friction cones grow without bound. A run of the Tao asks at intervals. */
PetscErrorCode QpTestSelfLocking(Qp *qp, bool *locked);

/* Scales down the rows' forces after a run that has found that. */
PetscErrorCode QpRelieveLocking(Qp *qp);

/* A box that is sheared at a constant volume locks only for a while, and its bodies lose no room. */
bool QpIsSheared(const Qp *qp);

/* Whether such forces, in qp->x, are no jam, so that the locked contacts are to slide. */
PetscErrorCode QpSlidesWhenLocked(Qp *qp, bool *slides);

/* Whether qp->x proves that any feasible motion is more than `factor` times the size of the violations. */
PetscErrorCode QpLooksInfeasible(Qp *qp, double factor, bool *infeasible);

/* The test that a run of the Tao makes at intervals. */
PetscErrorCode QpTestFeasibility(Qp *qp, PetscInt iteration, bool *infeasible);

/* Sets qp->forces from a scaled vector; adds the sources' objective terms at qp->forces. */
PetscErrorCode QpUnscale(Qp *qp, Vec x);
PetscErrorCode QpAddObjectives(Qp *qp, double *value, Vec gaps);

/* This rank's largest weighted projected gradient, and its row. */
PetscErrorCode QpLocalResidual(const Qp *qp, Vec solution, Vec gradient, double *residual, int *row);

/* Destroys the Tao, and those of the cached workspaces. The next solve creates its own. */
PetscErrorCode QpDestroyTaos(Qp *qp);

#endif
