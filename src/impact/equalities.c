/* Hidden equalities: rows that no velocity can open, because some of their impulses cancel.

   Ask for the slowest velocity that opens every row at unit speed. Its impulses minimise x'Ax / 2 - sum(x) over x >= 0,
   and are about 1 / angle^2 in a wedge of that angle. With a small shift of A they stay finite, and are huge on the
   rows of an equality alone. One search need not show all of those, so it is repeated with the known ones held shut. */
#include <relcp/private/impactimpl.h>
#include <relcp/tao.h>

enum { SHRINK = 100 };

/* A Tao would crawl to the huge impulses, so the shift shrinks by stages. Each starts from the last two, as if the
   impulses were a + b / shift. `before` has those of the stage before the last. */
static PetscErrorCode Open(Collision *c, double least_shift, double before[])
{
  double *shut = c->work[0];
  bool    any = true;

  PetscFunctionBegin;
  for (int r = 0; r < c->count; r++) c->step[r] = before[r] = 0, c->linear[r] = c->role[r] == ROW_ELASTIC ? -1 : 0;
  for (int stage = (int)(-log(least_shift) / log(SHRINK) - 0.5); stage >= 0 && any; stage--) {
    const double shift = least_shift * pow(SHRINK, stage);

    for (int r = 0; r < c->count; r++) {
      const double last = c->step[r], guess = last + SHRINK * (last - before[r]);

      if (c->chosen[r]) c->step[r] = c->role[r] == ROW_ELASTIC ? Max(guess, 0) : guess;
      before[r] = last;
    }
    PetscCall(CollisionSolve(
        c, (Subproblem){.type = TAOPROJCG, .shift = shift, .accuracy = 0.1, .wedged_free = true, .warm = true}));
    c->impact->statistics.detections++;
    /* A row opens at the speed 1 - shift x. If all clearly do, and none leans on a tie, their cluster is cleared. */
    for (int r = 0; r < c->count; r++)
      shut[r] = c->chosen[r] && (c->role[r] != ROW_ELASTIC || shift * c->step[r] > 0.5);
    PetscCall(ClustersReduce(&c->clusters, MPI_MAX, shut));
    any = false;
    for (int r = 0; r < c->count; r++) c->chosen[r] = shut[r] > 0, any = any || c->chosen[r];
    any = any && c->impact->statistics.converged;
    PetscCall(Anywhere(c->comm, &any));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CollisionFindEqualities(Collision *c)
{
  ReLCPImpactStatistics *statistics = &c->impact->statistics;
  const double           square = c->impact->angle * c->impact->angle;
  double                *suspect = c->work[0], found;

  PetscFunctionBegin;
  for (int r = 0; r < c->count; r++) suspect[r] = c->chosen[r];
  do {
    PetscCall(ClustersReduce(&c->clusters, MPI_MAX, suspect));
    for (int r = 0; r < c->count; r++) c->chosen[r] = suspect[r] > 0;
    PetscCall(Open(c, 1e-4 * square, c->work[1]));
    found = 0;
    for (int r = 0; r < c->count; r++) {
      suspect[r] = c->role[r] == ROW_ELASTIC && c->step[r] * square > 1;
      if (suspect[r] > 0) c->role[r] = ROW_WEDGED, found++;
    }
    PetscCall(Reduce(c->comm, MPI_SUM, 1, &found));
    statistics->equalities += (PetscInt64)found;
  } while (found > 0 && statistics->converged);
  PetscFunctionReturn(PETSC_SUCCESS);
}
