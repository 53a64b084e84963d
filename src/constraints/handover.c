/* The warm start of an appended row, from the row that it nearly repeats. */
#include <relcp/private/operators.h>

PetscErrorCode JacobianHandOver(Jacobian *J, Mat W)
{
  Rows           *rows = &J->rows;
  const Mobility *blocks;
  Mobility       *copy;

  PetscFunctionBegin;
  if (!J->bodies) PetscFunctionReturn(PETSC_SUCCESS);

  PetscCall(JacobianShareMobility(J, W, &blocks, &copy));
  for (int to = rows->handed; to < rows->count; to++) {
    const Handover handover = rows->handover[to];

    if (handover.from < 0) continue;
    const PairRow *from = &rows->pair[handover.from];
    PairRow        change = rows->pair[to];

    PairRowAdd(&change, -1, from);
    const double curvature = PairRowMobility(blocks, rows->link[to], &change), all = rows->force[handover.from];
    const double moved = handover.depth < curvature * all ? handover.depth / curvature : all;

    rows->force[handover.from] -= moved;
    rows->force[to] += moved;
    if (rows->twin[handover.from] >= 0) rows->twin[rows->twin[handover.from]] = -1;
    rows->twin[handover.from] = to, rows->twin[to] = handover.from;
    /* A cone's friction goes along in proportion. */
    for (int old = 1; rows->friction[handover.from] >= 0 && moved > 0 && old < 3; old++) {
      const double part = rows->force[handover.from + old] * moved / all;

      rows->force[handover.from + old] -= part;
      for (int t = to + 1; t < to + 3; t++) rows->force[t] += part * Dot(from[old].n, rows->pair[t].n);
    }
  }
  rows->handed = rows->count;
  PetscCall(PetscFree(copy));
  PetscFunctionReturn(PETSC_SUCCESS);
}
