/* The objects whose size depends on the number of rows. Neither a Tao nor a Vec can be resized, so they are created
   anew when it changes. Those of small problems are cached. */
#include "lcp/qp/qp.h"
#include "lcp/qp/tuning.h"

enum { ROW_VECS = 17 };

typedef struct {
  void *pointers[SIZED_OBJECTS];
} SizedObjects;

#define OF_DELASSUS(d) &(d).A, &(d).scale, &(d).shift, &(d).diagonal, &(d).work, &(d).load, &(d).motion

/* The Vecs of the rows come first. */
static SizedObjects SizedObjectsOf(Qp *qp)
{
  return (SizedObjects){{&qp->forces,
                         &qp->gaps,
                         &qp->x,
                         &qp->lower,
                         &qp->upper,
                         &qp->linear,
                         &qp->scale,
                         &qp->diagonal,
                         &qp->shift,
                         &qp->weight,
                         &qp->cones,
                         &qp->coulomb,
                         &qp->gradient,
                         &qp->candidate,
                         &qp->best,
                         &qp->anchor,
                         &qp->anchor_gradient,
                         &qp->tao,
                         &qp->newton,
                         &qp->jacobian.D,
                         OF_DELASSUS(qp->hessian),
                         OF_DELASSUS(qp->plain)}};
}

static void Swap(Qp *qp, WorkspaceCache *entry)
{
  const SizedObjects sized = SizedObjectsOf(qp);

  for (int k = 0; k < SIZED_OBJECTS; k++) {
    PetscObject object;

    memcpy(&object, sized.pointers[k], sizeof(object));
    memcpy(sized.pointers[k], &entry->objects[k], sizeof(object));
    entry->objects[k] = object;
  }
  const Sizes sizes = qp->sizes;

  qp->sizes = entry->sizes, entry->sizes = sizes;
}

static PetscErrorCode Clear(WorkspaceCache *entry)
{
  PetscFunctionBegin;
  for (int k = 0; k < SIZED_OBJECTS; k++) PetscCall(PetscObjectDestroy(&entry->objects[k]));
  *entry = (WorkspaceCache){0};
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Discard(Qp *qp)
{
  WorkspaceCache spare = {0};

  PetscFunctionBegin;
  Swap(qp, &spare);
  PetscCall(Clear(&spare));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool Differ(Sizes a, Sizes b)
{
  return a.made != b.made || a.rows != b.rows || a.unknowns != b.unknowns;
}

/* Leaves the QP with objects of the wanted sizes, or with none. All ranks must choose the same entry of the cache. */
static PetscErrorCode Fetch(Qp *qp, Sizes wanted)
{
  enum { PRESENT = CACHED_WORKSPACES, LARGE, FLAGS };
  double mismatch[FLAGS];

  PetscFunctionBegin;
  for (int k = 0; k < CACHED_WORKSPACES; k++) mismatch[k] = Differ(qp->workspaces[k].sizes, wanted);
  mismatch[PRESENT] = Differ(qp->sizes, wanted);
  mismatch[LARGE] = qp->sizes.rows > MAX_CACHED_ROWS || qp->sizes.unknowns != wanted.unknowns;
  PetscCall(Reduce(qp->jacobian.comm, MPI_MAX, FLAGS, mismatch));
  if (mismatch[PRESENT] == 0) PetscFunctionReturn(PETSC_SUCCESS);
  if (mismatch[LARGE] > 0) PetscCall(Discard(qp));
  int k = 0;

  while (k < CACHED_WORKSPACES && mismatch[k] > 0) k++;
  if (k == CACHED_WORKSPACES && !qp->sizes.made) PetscFunctionReturn(PETSC_SUCCESS);
  if (k == CACHED_WORKSPACES)
    PetscCall(Clear(&qp->workspaces[k = qp->next_workspace = (qp->next_workspace + 1) % CACHED_WORKSPACES]));
  Swap(qp, &qp->workspaces[k]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode QpFitSizes(Qp *qp, const Bodies *bodies, Vec motion)
{
  Sizes     wanted = {.made = true, .rows = qp->jacobian.rows.count};
  PetscBool given[GEMV_OPTIONS];

  PetscFunctionBegin;
  PetscCall(VecGetLocalSize(motion, &wanted.unknowns));
  PetscCall(Fetch(qp, wanted));
  PetscCall(JacobianAssemble(&qp->jacobian, bodies, wanted.unknowns));
  PetscCall(VecEnsure(qp->jacobian.comm, wanted.unknowns, &qp->load));
  if (qp->sizes.made) PetscFunctionReturn(PETSC_SUCCESS);
  const SizedObjects sized = SizedObjectsOf(qp);

  PetscCall(RepeatableSumsBegin(given));
  PetscCall(MatCreateVecs(qp->jacobian.D, &qp->forces, NULL));
  PetscCall(RepeatableSumsEnd(given));
  for (int k = 1; k < ROW_VECS; k++) PetscCall(VecDuplicate(qp->forces, sized.pointers[k]));
  qp->sizes = wanted;
  PetscFunctionReturn(PETSC_SUCCESS);
}

void QpInitialize(Qp *qp, PetscObject owner, const char *prefix)
{
  *qp = (Qp){.owner = owner, .prefix = prefix, .jacobian = {.comm = PetscObjectComm(owner), .kernels = &tuned_kernels}};
}

PetscErrorCode QpReset(Qp *qp)
{
  PetscFunctionBegin;
  for (int k = 0; k < CACHED_WORKSPACES; k++) PetscCall(Clear(&qp->workspaces[k]));
  PetscCall(Discard(qp));
  PetscCall(VecDestroy(&qp->load));
  ListFree(&qp->friction.rows.untyped);
  PetscCall(JacobianDestroy(&qp->jacobian));
  PetscCall(DelassusDestroy(&qp->hessian));
  PetscCall(DelassusDestroy(&qp->plain));
  *qp = (Qp){.owner = qp->owner,
             .prefix = qp->prefix,
             .tao_type = qp->tao_type,
             .configure = qp->configure,
             .configure_context = qp->configure_context,
             .assembled = qp->assembled,
             .coupled = qp->coupled,
             .jacobian = {.comm = qp->jacobian.comm, .kernels = qp->jacobian.kernels}};
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode QpDestroyTaos(Qp *qp)
{
  PetscFunctionBegin;
  PetscCall(TaoDestroy(&qp->tao));
  for (int k = 0; k < CACHED_WORKSPACES; k++) {
    Swap(qp, &qp->workspaces[k]);
    PetscCall(TaoDestroy(&qp->tao));
    Swap(qp, &qp->workspaces[k]);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
