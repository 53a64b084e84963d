/* Force transfer between rows that are nearly parallel. */
#include "lcp/mat/operators.h"

static void Transfer(Rows *rows, const Mobility blocks[], ForceTransfer transfer, int to)
{
  const PairRow *from = &rows->pair[transfer.from];
  PairRow        change = rows->pair[to];

  PairRowAdd(&change, -1, from);
  /* An exact line search along the transfer, limited to the old row's force. */
  const double curvature = PairRowMobility(blocks, rows->link[to], &change), available = rows->force[transfer.from];
  const double moved = transfer.depth < curvature * available ? transfer.depth / curvature : available;

  rows->force[transfer.from] -= moved;
  rows->force[to] += moved;
  /* The same fraction of a cone's friction force moves too, projected on the new tangents. */
  for (int old = 1; rows->friction[transfer.from] >= 0 && moved > 0 && old < 3; old++) {
    const double part = rows->force[transfer.from + old] * moved / available;

    rows->force[transfer.from + old] -= part;
    for (int t = to + 1; t < to + 3; t++) rows->force[t] += part * Dot(from[old].n, rows->pair[t].n);
  }
}

PetscErrorCode JacobianTransferForces(Jacobian *J, Mat W)
{
  Rows           *rows = &J->rows;
  const Mobility *blocks;
  Mobility       *copy;

  PetscFunctionBegin;
  if (!J->bodies) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(JacobianShareMobility(J, W, &blocks, &copy));
  for (int to = rows->transferred; to < rows->count; to++) {
    const int from = rows->transfer[to].from;

    if (from < 0) continue;
    Transfer(rows, blocks, rows->transfer[to], to);
    if (rows->parallel_row[from] >= 0) rows->parallel_row[rows->parallel_row[from]] = -1;
    rows->parallel_row[from] = to, rows->parallel_row[to] = from;
  }
  rows->transferred = rows->count;
  PetscCall(PetscFree(copy));
  PetscFunctionReturn(PETSC_SUCCESS);
}
