/* The inner problem: scale the LCP, hand it to a Tao, and check what comes back. */
#ifndef RELCP_QP_H
#define RELCP_QP_H

#include <relcp/private/operators.h>
#include <relcp/private/taotypes.h>

/* The reason of a run that a higher rung of the ladder is to continue. */
#define TAO_DIVERGED_SPENT TAO_DIVERGED_MAXFCN

typedef struct {
  Mat           W;
  Vec           free_motion, motion;
  const Bodies *bodies;         /* NULL if the unknowns are not bodies */
  ReLCPSource   sources;        /* for their objective terms */
  double        softness;       /* extra compliance of each row, as a share of its diagonal */
  double        accuracy;       /* the largest gap error allowed, a length */
  bool          loose;          /* another solve will follow, so this one aims for no more than that */
  double        stuck_accuracy; /* the same for a row that nothing can move */
  double        patience;       /* iterations without progress after which a solve of Coulomb's law is given up */
} QpProblem;

typedef struct {
  enum { QP_SOLVED, QP_UNCONVERGED, QP_INFEASIBLE, QP_NOT_FINITE } outcome;
  PetscInt64 rows, iterations;
  double     residual;
  int        worst_rank, worst_row; /* set if it is not solved */
} QpResult;

/* The last clear progress of a solve, and what its objective has done since. */
typedef struct {
  double   record, objective;
  PetscInt iteration, rises;
} Watch;

/* Without friction the default is a ladder of solvers, each dearer to start than the one below it and faster on harder
   problems. A solve climbs when it has spent what the next rung would cost. */
enum { RUNG_PROJCG, RUNG_APGD, RUNG_INTERIOR, RUNGS };

/* Where solves of one kind start. The rung below is tried again at growing intervals. */
typedef struct {
  int rung, wait, interval;
  int iterations; /* of the last interior-point solve */
} Habit;

typedef struct {
  Habit      habits[2]; /* of a step's first solve, and of its later ones */
  int        epoch;     /* of the rows of the last solve */
  double     price;     /* of an interior-point iteration, in steps of apgd */
  PetscInt64 priced_rows;
  /* The solve in progress. */
  Habit *habit; /* NULL if it is not on the ladder */
  int    rung;
  bool   final; /* it climbs no further */
} Ladder;

enum { SIZED_OBJECTS = 34, SHELVES = 8 };

/* On this rank. */
typedef struct {
  bool     made;
  int      rows;
  PetscInt unknowns;
} Sizes;

typedef struct {
  Sizes       sizes;
  PetscObject objects[SIZED_OBJECTS];
} Shelf;

/* The Tao sees x = force / (unit * scale), for which A has a unit diagonal and x is of order one. */
typedef struct {
  PetscObject owner;     /* gives the communicator, the options and their prefix */
  const char *prefix;    /* of the Tao, after the owner's */
  char       *tao_type;  /* NULL to let the problem decide */
  bool        assembled; /* use AIJ matrices */
  bool        coupled;   /* W is not block diagonal */
  Jacobian    jacobian;
  Delassus    hessian, plain;
  Mat         newton; /* the Hessian with that of the objective terms */
  Tao         tao;
  Ladder      ladder;
  Sizes       sizes; /* of the Mats, the Vecs and the Tao */
  Shelf       shelves[SHELVES];
  int         next_shelf;
  bool        own_type, help_printed;
  Vec         forces, gaps, push; /* unscaled; push = D forces */
  Vec         x, lower, upper, linear, scale, diagonal, shift, weight, cones, coulomb, gradient, candidate, best;
  Vec         anchor, anchor_gradient; /* the objective counts from here, which keeps its digits for line searches */
  bool        anchored;                /* the first point of a run sets it */
  double      unit;
  /* For the callbacks of the solve in progress. */
  const QpProblem *problem;
  double           acceptable, target, polished; /* gap errors that end a very long solve, a long one and a short one */
  double           best_residual, box;
  Watch            watch;
  double           violation_norm;     /* of the scaled linear term */
  double           latest_residual;    /* of the last gradient that the Tao asked for, or 0 */
  PetscInt         polish, next_check; /* iterations that aim for `polished`; and until infeasibility is looked for */
  bool             has_cones, has_coulomb, has_objective;
} Qp;

/* Brings D and the Vecs up to date with the rows. A solve does this itself. */
PetscErrorCode QpFitSizes(Qp *qp, const Bodies *bodies, Vec motion);

/* Solves for the rows' forces, starting from those that they have, and for problem->motion. */
PetscErrorCode QpSolve(Qp *qp, const QpProblem *problem, QpResult *result);
PetscErrorCode QpGetPlainOperator(Qp *qp, Mat W, Mat *A);
PetscErrorCode QpDestroy(Qp *qp);

/* The type that a problem gets. Refuses one that the user chose and that cannot solve it. */
PetscErrorCode QpChooseTaoType(const Qp *qp, bool cones, ReLCPSource sources, TaoType *type);

/* Puts a solve on the ladder, if it belongs there; and tells whether the present rung has had its share. */
void           QpLadderBegin(Qp *qp, PetscInt64 rows);
PetscErrorCode QpLadderSpent(Qp *qp, PetscInt64 rows, PetscInt iterations, bool *spent);
TaoType        QpLadderType(const Qp *qp);

/* After a run of the Tao. Returns whether another rung is to continue it. */
bool QpLadderMove(Qp *qp, TaoConvergedReason reason, PetscInt iterations);

/* Creates a Tao of that type from the options, without a problem. */
PetscErrorCode QpCreateTao(Qp *qp, TaoType type, PetscInt64 rows, Tao *tao);

/* qp->gaps = offset + D'u + C forces + the gradient of the objective terms */
PetscErrorCode QpMeasureGaps(Qp *qp, Vec motion, bool with_objectives);

/* Gives A a unit diagonal. A row that nothing can move gets a scale of zero, and stands apart with no force. */
PetscErrorCode QpChooseScales(Qp *qp);

enum { LARGEST_VIOLATION, LARGEST_SCALED, ANY_CONE, ANY_COULOMB, ANY_NOT_FINITE, SURVEYED };

/* Chooses the unit, and sets x from the rows' forces and the linear term from the gaps of the free motion. */
PetscErrorCode QpScaleVectors(Qp *qp, double survey[SURVEYED]);

/* Runs the Tao on the scaled problem. The solution is in qp->x. */
PetscErrorCode QpRunTao(Qp *qp, PetscInt64 rows, PetscInt *iterations, bool *unbounded, bool *out_of_iterations);

/* Whether qp->x proves that any feasible motion is more than `factor` times the size of the violations. */
PetscErrorCode QpLooksInfeasible(Qp *qp, double factor, bool *infeasible);

/* Sets qp->forces from a scaled vector; adds the sources' objective terms at qp->forces. */
PetscErrorCode QpUnscale(Qp *qp, Vec x);
PetscErrorCode QpAddObjectives(Qp *qp, double *value, Vec gaps);

/* This rank's largest weighted projected gradient, and its row. */
PetscErrorCode QpLocalResidual(const Qp *qp, Vec solution, Vec gradient, double *residual, int *row);

#endif
