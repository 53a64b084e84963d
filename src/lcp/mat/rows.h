/* This rank's rows of the LCP. */
#ifndef RELCP_LCP_MAT_ROWS_H
#define RELCP_LCP_MAT_ROWS_H

#include "lcp/kernels/kernels.h"
#include <relcp/sources.h>

typedef struct {
  int      row;
  PetscInt column;
  double   value;
} RowEntry;

/* The warm start of a new pair row: the old row between the same bodies that is nearly parallel to it, or -1; and the
   new row's violation. */
typedef struct {
  int    from;
  double depth;
} ForceTransfer;

/* A row's column of D is the sum of its PairRow and its entries; a source uses one or the other. */
typedef struct {
  int              count, capacity;
  PairRow         *pair;
  Link            *link;
  double          *offset, *force, *compliance;
  double          *friction; /* of the first row of a cone; negative elsewhere */
  double          *limit;    /* what the Coulomb cone that starts here allows its other rows beside that friction */
  bool            *coulomb;  /* the Tao adds Coulomb's term to the cone that starts here */
  bool            *disabled; /* the QP leaves it out, and its force is 0; the rows of a cone must agree */
  ReLCPBlockKind  *kind;
  int             *parallel_row; /* its partner in their latest force transfer, or -1 */
  ListOf(RowEntry) entries;      /* in the order of the rows */
  ForceTransfer   *transfer;
  int              transferred; /* the transfers of the rows from this one on are pending */
  PetscInt         unknowns;    /* over all ranks */
  bool             changed;     /* since the last solve */
  int              epoch;       /* counts the calls of RowsClear() */
} Rows;

/* Describes an objective term whose Hessian is L' diag(mobility) L, where a row's column of L has a lever on each of
   its bodies. Each body's stretch then acts as one more unknown of that body, with a mobility of its own. The arrays by
   body include the ghosts. */
typedef struct {
  const double (*levers)[2];       /* of each row */
  const double *greatest_mobility; /* at any forces */
  const double *mobility;          /* where the term was last evaluated */
} Stretches;

/* Collective. Sets `mobility`, and with `all` the rest too, which then lasts until the rows change. */
typedef PetscErrorCode StretchesFn(void *context, bool all, Stretches *stretches);

void           RowsClear(Rows *rows, PetscInt unknowns);
PetscErrorCode RowsDestroy(Rows *rows);

/* Appends enabled unilateral rows with zero columns, offsets and forces. */
PetscErrorCode RowsGrow(Rows *rows, int count, int *first);

/* Whether the row can only push: it is unilateral, or the normal row of a cone. */
static inline bool RowIsOneSided(const Rows *rows, int r)
{
  return rows->kind[r] == RELCP_BLOCK_UNILATERAL || rows->friction[r] >= 0;
}

/* The violation of a row that has this gap and no force. */
static inline double RowViolation(const Rows *rows, int r, double gap)
{
  return RowIsOneSided(rows, r) ? Max(-gap, 0) : fabs(gap);
}

#endif
