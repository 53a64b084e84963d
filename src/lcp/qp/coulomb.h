/* The state of a solve under Coulomb's law. */
#ifndef RELCP_LCP_QP_COULOMB_H
#define RELCP_LCP_QP_COULOMB_H

#include "sys/sys.h"

/* A row as it was before the friction was frozen, and the friction limit of the cone that starts there. Its
   proximal term is a compliance about a force. */
typedef struct {
  double offset, compliance, friction, force, limit;
  double proximal_compliance, proximal_force;
} FrozenRow;

/* The progress of a run of the Tao. Errors are norms over all rows, as gaps. */
typedef struct {
  double   least, relative;   /* the error of the best iterate, which is in qp->candidate; and that over the forces */
  double   record, objective; /* the error at the last clear progress; the latest objective */
  PetscInt record_iteration, next_test;
  int      rises, record_swings; /* of the objective since the record; TaoCountSwings() at the record */
  /* At the last test for self-locking: the work of the forces against the free motion, and at how many tests in a row
     it had grown. */
  double work;
  int    growths;
} CoulombRun;

typedef struct {
  double            error;            /* of the last solve, relative to the forces */
  double            goal;             /* the relative error at which a run stops */
  double            cheap_iterations; /* but not before so many iterations */
  CoulombRun        run;
  bool              driven;            /* the contacts have locked, and their bodies are driven together */
  bool              frozen;            /* the rows are those of Tresca's problem, or the proximal one */
  PetscInt          frozen_iterations; /* after which a run of that problem is stopped */
  ListOf(FrozenRow) rows;
  /* If the last solve has ended with the proximal term, 1 + the epoch of its rows, and otherwise 0; and the error that
     the next may have with that term because the iteration had stalled. */
  int    proximal_epoch;
  double excused_error;

  /* Set by the impacts: the solve may end with inaccurate gaps. It sets the second flag if it does. */
  bool decides_no_pose, stopped_short;

  /* Set by the contacts. */
  bool facets;      /* some unilateral rows may be facets of friction cones */
  bool provisional; /* they will check the residual themselves, correct their offsets, and solve again */
  int  locks;       /* provisional solves that have locked in this attempt */
} CoulombSolve;

/* Norms over all rows and ranks. A force counts as the gap that it would open in its own row. */
typedef struct {
  double friction, total; /* of the natural residual: what the check of the gaps does not bound, and all of it */
  double force;           /* of those cones' normal forces */
  double violation;       /* of the free motion */
} CoulombNorms;

/* It is 1 at most, so that it stays finite where there is no force. */
static inline double RelativeError(double error, double force)
{
  return error > 0 ? error / Max(force, error) : 0;
}

#endif
