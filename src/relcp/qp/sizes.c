/* The objects whose size is that of the rows. Neither a Tao nor a Vec can change its size, so they are made anew. Those
   of small problems are shelved instead, because making them takes far longer than a small step. */
#include <relcp/private/qp.h>

enum { MOST_SHELVED_ROWS = 64 };
enum { ROW_VECS = 17 };

typedef struct {
  void *pointers[SIZED_OBJECTS];
} Sized;

#define OF_DELASSUS(d) &(d).A, &(d).scale, &(d).shift, &(d).diagonal, &(d).work, &(d).push, &(d).motion

/* The Vecs of the rows come first. */
static Sized SizedOf(Qp *qp)
{
  return (Sized){{&qp->forces,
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

static void Swap(Qp *qp, Shelf *shelf)
{
  const Sized sized = SizedOf(qp);

  for (int k = 0; k < SIZED_OBJECTS; k++) {
    PetscObject held;

    memcpy(&held, sized.pointers[k], sizeof(held));
    memcpy(sized.pointers[k], &shelf->objects[k], sizeof(held));
    shelf->objects[k] = held;
  }
  const Sizes sizes = qp->sizes;

  qp->sizes = shelf->sizes, shelf->sizes = sizes;
}

static PetscErrorCode Clear(Shelf *shelf)
{
  PetscFunctionBegin;
  for (int k = 0; k < SIZED_OBJECTS; k++) PetscCall(PetscObjectDestroy(&shelf->objects[k]));
  *shelf = (Shelf){0};
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Discard(Qp *qp)
{
  Shelf spare = {0};

  PetscFunctionBegin;
  Swap(qp, &spare);
  PetscCall(Clear(&spare));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool Differ(Sizes a, Sizes b)
{
  return a.made != b.made || a.rows != b.rows || a.unknowns != b.unknowns;
}

/* Leaves the QP with objects of the wanted sizes, or with none. */
static PetscErrorCode Fetch(Qp *qp, Sizes wanted)
{
  enum { PRESENT = SHELVES, LARGE, ANSWERS };
  double answers[ANSWERS];

  PetscFunctionBegin;
  for (int k = 0; k < SHELVES; k++) answers[k] = Differ(qp->shelves[k].sizes, wanted);
  answers[PRESENT] = Differ(qp->sizes, wanted);
  answers[LARGE] = qp->sizes.rows > MOST_SHELVED_ROWS || qp->sizes.unknowns != wanted.unknowns;
  PetscCall(Reduce(qp->jacobian.comm, MPI_MAX, ANSWERS, answers));
  if (answers[PRESENT] == 0) PetscFunctionReturn(PETSC_SUCCESS);
  if (answers[LARGE] > 0) PetscCall(Discard(qp));
  int k = 0;

  while (k < SHELVES && answers[k] > 0) k++;
  if (k == SHELVES && !qp->sizes.made) PetscFunctionReturn(PETSC_SUCCESS);
  if (k == SHELVES) PetscCall(Clear(&qp->shelves[k = qp->next_shelf = (qp->next_shelf + 1) % SHELVES]));
  Swap(qp, &qp->shelves[k]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode QpFitSizes(Qp *qp, const Bodies *bodies, Vec motion)
{
  Sizes     wanted = {.made = true, .rows = qp->jacobian.rows.count};
  PetscBool given[SHORTCUTS];

  PetscFunctionBegin;
  PetscCall(VecGetLocalSize(motion, &wanted.unknowns));
  PetscCall(Fetch(qp, wanted));
  PetscCall(JacobianAssemble(&qp->jacobian, bodies, wanted.unknowns));
  PetscCall(VecEnsure(qp->jacobian.comm, wanted.unknowns, &qp->push));
  if (qp->sizes.made) PetscFunctionReturn(PETSC_SUCCESS);
  const Sized sized = SizedOf(qp);

  PetscCall(RepeatableSumsBegin(given));
  PetscCall(MatCreateVecs(qp->jacobian.D, &qp->forces, NULL));
  PetscCall(RepeatableSumsEnd(given));
  for (int k = 1; k < ROW_VECS; k++) PetscCall(VecDuplicate(qp->forces, sized.pointers[k]));
  qp->sizes = wanted;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode QpDestroy(Qp *qp)
{
  PetscFunctionBegin;
  for (int k = 0; k < SHELVES; k++) PetscCall(Clear(&qp->shelves[k]));
  PetscCall(Discard(qp));
  PetscCall(VecDestroy(&qp->push));
  PetscCall(JacobianDestroy(&qp->jacobian));
  PetscCall(DelassusDestroy(&qp->hessian));
  PetscCall(DelassusDestroy(&qp->plain));
  PetscCall(PetscFree(qp->tao_type));
  PetscFunctionReturn(PETSC_SUCCESS);
}
