/* This rank's rows of the LCP, and the sources that append them. */
#ifndef RELCP_ROWS_H
#define RELCP_ROWS_H

#include <relcp/private/kernels.h>
#include <relcp/sources.h>

typedef struct {
  int      row;
  PetscInt column;
  double   value;
} RowEntry;

/* The old row between the same bodies that a new pair row nearly repeats, or -1; and the new one's violation. */
typedef struct {
  int    from;
  double depth;
} Handover;

/* A row's column of D is the sum of its PairRow and its entries; a source uses one or the other. */
typedef struct {
  int             count, capacity;
  PairRow        *pair;
  Link           *link;
  double         *offset, *force, *compliance;
  double         *friction; /* of the first row of a cone; negative elsewhere */
  bool           *coulomb;  /* the Tao adds Coulomb's term to the cone that starts here */
  ReLCPBlockKind *kind;
  int            *twin;    /* the row that it last had a handover with, and that has had none since; or -1 */
  List            entries; /* RowEntry, in the order of the rows */
  Handover       *handover;
  int             handed;   /* the rows from here on wait for theirs */
  PetscInt        unknowns; /* over all ranks */
  bool            changed;  /* since the last solve */
  int             epoch;    /* counts the clearings */
} Rows;

void           RowsClear(Rows *rows, PetscInt unknowns);
PetscErrorCode RowsDestroy(Rows *rows);

/* Appends unilateral rows with zero columns, offsets and forces. */
PetscErrorCode RowsGrow(Rows *rows, int count, int *first);

/* How far a gap is from allowing zero force. */
static inline double RowViolation(const Rows *rows, int r, double gap)
{
  return rows->kind[r] == RELCP_BLOCK_UNILATERAL || rows->friction[r] >= 0 ? Max(-gap, 0) : fabs(gap);
}

typedef struct {
  PetscInt64 key[5]; /* the block's, then the row's place in the block */
  int        row;
  double     force;
} KeyedRow;

struct _n_ReLCPSource {
  ReLCPSource       next;
  Rows             *rows;
  ReLCPSourceFn    *inspect;
  ReLCPObjectiveFn *objective;
  /* Optional: y += the objective's Hessian times x, where it was last evaluated. */
  PetscErrorCode (*curvature)(Vec x, Vec y, void *context);
  void *context;
  enum { SOURCE_IDLE, SOURCE_APPENDING, SOURCE_MEASURING } state;
  bool warm;
  bool built_in;       /* its rows are pair rows */
  List blocks, memory; /* the keys of this solve's blocks; and of the last step's, with their forces */
};

/* Keeps the forces of the source's blocks for the next step. */
PetscErrorCode SourceRemember(ReLCPSource source);
PetscErrorCode SourceDestroy(ReLCPSource *source);

#endif
