/* Weighs the bodies by the rows of the attempt that has just succeeded, for the partition. */
#include "relcp/step/step.h"

/* In rows: what a body costs without any. It is loaded, moved and stored, and has its place in the QP's vectors. */
static const double body_weight = 1;

PetscErrorCode StepBalance(ReLCP lcp)
{
  Bodies     *bodies = lcp->bodies;
  const Rows *rows = RecursionRows(lcp);
  double     *weights;
  int         size;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(bodies->comm, &size));
  if (size == 1 || !bodies->partition.axis) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscMalloc1(bodies->owned + 1, &weights));
  for (int i = 0; i < bodies->owned; i++) weights[i] = body_weight;
  /* A row goes where its first body does. */
  for (int r = 0; r < rows->count; r++)
    if (rows->link[r].a >= 0 && rows->link[r].a < bodies->owned) weights[rows->link[r].a]++;
  PetscCall(
      PartitionBalance(bodies->comm, &bodies->partition, bodies->owned, (const double(*)[3])bodies->fields.x, weights));
  PetscCall(PetscFree(weights));
  PetscFunctionReturn(PETSC_SUCCESS);
}
