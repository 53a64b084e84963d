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

/* A new pair row that nearly repeats an old one between the same bodies, and is violated by `depth`. */
typedef struct {
  int    from, to;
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
  int            *twin;      /* the row that it last had a handover with, and that has had none since; or -1 */
  List            entries;   /* RowEntry, in the order of the rows */
  List            handovers; /* waiting for the next solve */
  PetscInt        unknowns;  /* over all ranks */
  bool            changed;   /* since the last solve */
  int             epoch;     /* counts the clearings */
} Rows;

void           RowsClear(Rows *rows, PetscInt unknowns);
PetscErrorCode RowsDestroy(Rows *rows);

/* Appends unilateral rows with zero columns, offsets and forces. */
PetscErrorCode RowsGrow(Rows *rows, int count, int *first);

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
