/* What an application's source may do to the rows. */
#include "lcp/source.h"

static int CompareKeyedRows(const void *left, const void *right)
{
  const KeyedRow *a = left, *b = right;

  return memcmp(a->key, b->key, sizeof(a->key));
}

static PetscErrorCode CheckBlock(const Rows *rows, const ReLCPBlock *block)
{
  const MPI_Comm self = PETSC_COMM_SELF;

  PetscFunctionBegin;
  PetscCheck((unsigned)block->kind <= RELCP_BLOCK_CONE, self, PETSC_ERR_ARG_OUTOFRANGE, "%d is not a ReLCPBlockKind",
             (int)block->kind);
  PetscCheck(block->rows > 0 && block->columns > 0, self, PETSC_ERR_ARG_OUTOFRANGE,
             "A block cannot have %" PetscInt_FMT " rows and %" PetscInt_FMT " columns", block->rows, block->columns);
  PetscCheck(block->indices && block->values && block->offsets, self, PETSC_ERR_ARG_NULL,
             "A block needs indices, values and offsets");
  PetscCheck(block->compliance >= 0 && isfinite(block->compliance), self, PETSC_ERR_ARG_OUTOFRANGE,
             "A compliance cannot be %.7g", block->compliance);
  PetscCheck(block->kind != RELCP_BLOCK_CONE || (block->rows == 3 && block->friction >= 0 && isfinite(block->friction)),
             self, PETSC_ERR_ARG_OUTOFRANGE,
             "A cone needs 3 rows and a friction of 0 or more, not %" PetscInt_FMT " and %.7g", block->rows,
             block->friction);
  for (PetscInt c = 0; c < block->columns; c++)
    PetscCheck(block->indices[c] >= 0 && block->indices[c] < rows->unknowns, self, PETSC_ERR_ARG_OUTOFRANGE,
               "Index %" PetscInt_FMT " is not one of the %" PetscInt_FMT " unknowns", block->indices[c],
               rows->unknowns);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static int CompareWithRow(const void *row, const void *keyed)
{
  return *(const int *)row - ((const KeyedRow *)keyed)->row;
}

/* Until the solve ends, the source's blocks are in the order of their rows. */
static PetscErrorCode CheckRow(ReLCPSource source, PetscInt row)
{
  const KeyedRows *own = &source->blocks;

  PetscFunctionBegin;
  PetscCheck(row >= 0 && row < source->rows->count, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "Row %" PetscInt_FMT " is not one of this rank's %d", row, source->rows->count);
  PetscCheck(own->count && bsearch(&(int){(int)row}, own->items, (size_t)own->count, sizeof(KeyedRow), CompareWithRow),
             PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "Row %" PetscInt_FMT
             " belongs to another source; use an index that ReLCPSourceAppend() has given this one "
             "in this attempt of the step",
             row);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSourceAppend - Appends a block of rows to this rank's part of the LCP

  Not Collective

  Input Parameters:
+ source - the source
- block  - the rows, which are copied

  Output Parameter:
. first_row - optional: the local index of the block's first row, valid until the step ends

  Level: advanced

  Note:
  Call it from the source's own function. Once the solver will solve no more, as after the only solve of `RELCPSINGLE`,
  it appends nothing and gives the index -1.

.seealso: `ReLCPAddSource()`, `ReLCPSourceSetOffset()`
@*/
PetscErrorCode ReLCPSourceAppend(ReLCPSource source, const ReLCPBlock *block, PetscInt *first_row)
{
  int first = -1;

  PetscFunctionBegin;
  CheckNotNull(source);
  CheckNotNull(block);
  Rows *rows = source->rows;

  PetscCheck(source->state != SOURCE_IDLE, PETSC_COMM_SELF, PETSC_ERR_ORDER,
             "Rows can be appended only from the source's own function");
  PetscCall(CheckBlock(rows, block));
  if (source->state == SOURCE_APPENDING) PetscCall(RowsGrow(rows, (int)block->rows, &first));
  for (int k = 0; first >= 0 && k < block->rows; k++) {
    const int       r = first + k;
    const KeyedRow  keyed = {{block->key[0], block->key[1], block->key[2], block->key[3], k}, r, 0};
    const KeyedRow *old = NULL;

    if (source->lcp->warm && source->cache.count)
      old = bsearch(&keyed, source->cache.items, (size_t)source->cache.count, sizeof(keyed), CompareKeyedRows);
    rows->kind[r] = block->kind;
    rows->offset[r] = block->offsets[k];
    rows->compliance[r] = block->compliance;
    rows->force[r] = old ? old->force : 0;
    if (block->kind == RELCP_BLOCK_CONE && k == 0) rows->friction[r] = block->friction;
    for (PetscInt c = 0; c < block->columns; c++)
      ListPush(&rows->entries, &(RowEntry){r, block->indices[c], block->values[k * block->columns + c]});
    ListPush(&source->blocks, &keyed);
  }
  PetscCall(ListCheck(&rows->entries.untyped));
  PetscCall(ListCheck(&source->blocks.untyped));
  if (first_row) *first_row = first;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSourceSetOffset - Corrects the offset of a row that the source appended in this step

  Not Collective

  Input Parameters:
+ source - the source
. row    - the row's local index
- offset - its gap at zero motion

  Level: advanced

  Note:
  A nonlinear equality uses this instead of appending a second row, which would conflict with the first. A row of
  another source, such as a contact or a joint, is an error. Once the solver will solve no more, the call does nothing.

.seealso: `ReLCPSourceGetOffset()`, `ReLCPSourceAppend()`
@*/
PetscErrorCode ReLCPSourceSetOffset(ReLCPSource source, PetscInt row, PetscReal offset)
{
  PetscFunctionBegin;
  CheckNotNull(source);
  PetscCheck(source->state != SOURCE_IDLE, PETSC_COMM_SELF, PETSC_ERR_ORDER,
             "Offsets can be set only from the source's own function");
  if (source->state == SOURCE_MEASURING) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(CheckRow(source, row));
  source->rows->changed = source->rows->changed || source->rows->offset[row] != offset;
  source->rows->offset[row] = offset;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSourceGetOffset - Gets the offset of a row that the source appended in this step

  Not Collective

  Input Parameters:
+ source - the source
- row    - the row's local index

  Output Parameter:
. offset - its gap at zero motion

  Level: advanced

.seealso: `ReLCPSourceSetOffset()`, `ReLCPSourceAppend()`
@*/
PetscErrorCode ReLCPSourceGetOffset(ReLCPSource source, PetscInt row, PetscReal *offset)
{
  PetscFunctionBegin;
  CheckNotNull(source);
  CheckNotNull(offset);
  PetscCheck(source->state != SOURCE_IDLE, PETSC_COMM_SELF, PETSC_ERR_ORDER,
             "Offsets can be read only from the source's own function");
  PetscCall(CheckRow(source, row));
  *offset = source->rows->offset[row];
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSourceSetObjective - Adds a smooth convex function of the forces to the QP's objective

  Logically Collective

  Input Parameters:
+ source    - the source
- objective - the function, or NULL

  Level: advanced

  Note:
  The function gets the source's context. The problem then needs a Tao type that does not assume a quadratic:
  `TAOBBPGD`, which becomes the default, or `TAOBLMVM`.

.seealso: `ReLCPSourceGetObjective()`, `ReLCPAddSource()`
@*/
PetscErrorCode ReLCPSourceSetObjective(ReLCPSource source, ReLCPObjectiveFn *objective)
{
  PetscFunctionBegin;
  CheckNotNull(source);
  source->objective = objective;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSourceGetObjective - Gets the source's term of the QP's objective

  Not Collective

  Input Parameter:
. source - the source

  Output Parameter:
. objective - the function, or NULL

  Level: advanced

.seealso: `ReLCPSourceSetObjective()`
@*/
PetscErrorCode ReLCPSourceGetObjective(ReLCPSource source, ReLCPObjectiveFn **objective)
{
  PetscFunctionBegin;
  CheckNotNull(source);
  CheckNotNull(objective);
  *objective = source->objective;
  PetscFunctionReturn(PETSC_SUCCESS);
}

void SourceCacheStore(ReLCPSource source)
{
  const KeyedRows used = source->cache;
  KeyedRow       *keyed = source->blocks.items;
  int             kept = 0;

  for (int k = 0; k < source->blocks.count; k++) keyed[k].force = source->rows->force[keyed[k].row];
  if (source->blocks.count) qsort(keyed, (size_t)source->blocks.count, sizeof(KeyedRow), CompareKeyedRows);
  /* A key that several blocks share identifies none of them. */
  for (int k = 0, end; k < source->blocks.count; k = end) {
    for (end = k + 1; end < source->blocks.count && !CompareKeyedRows(&keyed[k], &keyed[end]);) end++;
    if (end == k + 1) keyed[kept++] = keyed[k];
  }
  source->cache = source->blocks;
  source->cache.count = kept;
  source->blocks = used;
  source->blocks.count = 0;
}

static SourceNeeds Needs(ReLCPSource source)
{
  return (SourceNeeds){.objective = source->objective};
}

static PetscErrorCode Inspect(ReLCPSource source, const ReLCPTrial *trial, double *violation)
{
  if (trial->solves == 0) source->blocks.count = 0;
  return source->inspect(source, trial, violation, source->context);
}

static PetscErrorCode Objective(ReLCPSource source, Vec forces, double *value, Vec gradient)
{
  return source->objective(source, forces, value, gradient, source->context);
}

static void NameWorst(PETSC_UNUSED ReLCPSource source, char text[2 * NAME_SIZE])
{
  snprintf(text, 2 * NAME_SIZE, "an application's source is violated by");
}

const SourceOps application_source = {
    .needs = Needs, .inspect = Inspect, .objective = Objective, .nameworst = NameWorst};
