/* Hidden equalities: unilateral rows that no velocity can open, because a positive combination of their normals is
   zero, as for a ball between two walls.

   Consider the smallest velocity that opens every row at unit speed. Its impulses minimise x'Ax / 2 - sum(x) over x >=
   0, and are about 1 / angle^2 in a wedge of that angle. With a small shift of A they stay finite, and are huge only on
   the rows of an equality. One search may miss some of those, so it is repeated with the known ones as equality
   constraints.

   A crystal has many redundant equalities, which the errors of its poses turn into wedges of all small angles. A Tao
   cannot tell those apart in any useful time. So when a shift is not solved for within the limit, the search settles
   for the wider angle that the one before resolves. */
#include "impact/impact.h"
#include <relcp/tao.h>

/* The ratio of successive shifts. It trades the number of stages against the quality of their initial guesses. */
enum { SHIFT_RATIO = 100 };

/* The last shift, over the squared equality angle. It is small enough to leave the impulses of a wider wedge alone. */
static const double final_shift = 1e-4;

/* The rows are asked to open at unit speed, and only need to be told from closed ones. So the speeds are solved to the
   first value, and a row that lacks more than the second may be closed. */
static const double speed_accuracy = 0.1, max_speed_deficit = 0.5;

/* The iterations of a stage grow like 1 / sqrt(shift) at worst. So stages down to this shift are affordable, and may
   take the first number. The later ones together may take as many as those did, or the second number. */
static const double affordable_shift = 0.5e-8;
enum { AFFORDABLE_ITERATIONS = 50000, FURTHER_ITERATIONS = 1000 };

/* In a search that ended early, an equality is a row whose impulse exceeds this over the last shift. */
static const double coarse_threshold = 1e-2;

/* The searches of one impact. Each finds nearly all that is left, and the rounds end even if some are missed. */
enum { MAX_SEARCHES = 8 };

/* Keeps chosen the clusters that are not done, and tells whether there are any. A row opens at the speed 1 - shift x. A
   cluster is done if all its rows clearly open and none is an equality. */
static PetscErrorCode KeepClosedClusters(Collision *c, double shift, bool *any)
{
  double *closed = c->work[0];

  PetscFunctionBegin;
  for (int r = 0; r < c->count; r++)
    closed[r] = c->chosen[r] && (c->role[r] != ROW_ELASTIC || shift * c->step[r] > max_speed_deficit);
  PetscCall(ClustersReduce(c->clusters, MPI_MAX, closed));
  *any = false;
  for (int r = 0; r < c->count; r++) c->chosen[r] = closed[r] > 0, *any = *any || c->chosen[r];
  PetscCall(AllreduceOr(c->comm, any));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Solves for the impulses that open the chosen rows. A Tao would converge slowly to the huge ones, so this is a
   continuation in the shift. Each stage extrapolates from the last two, as if the impulses were a + b / shift. `before`
   is work space for the earlier of the two. If a stage fails, the rows that are still chosen have the impulses of the
   shift `reached`, which otherwise is 0. */
static PetscErrorCode SolveOpeningImpulses(Collision *c, double min_shift, double before[], double *reached)
{
  const ReLCPImpactStatistics *statistics = &c->impact->statistics;
  const PetscInt64             start = statistics->qp_iterations;
  PetscInt64                   limit = FURTHER_ITERATIONS;
  bool                         any = true, solved = true;

  PetscFunctionBegin;
  *reached = 0;
  for (int r = 0; r < c->count; r++) c->step[r] = before[r] = 0, c->linear[r] = c->role[r] == ROW_ELASTIC ? -1 : 0;
  for (int stage = (int)(-log(min_shift) / log(SHIFT_RATIO) - 0.5); stage >= 0 && any && solved; stage--) {
    const double shift = min_shift * pow(SHIFT_RATIO, stage);
    const bool   affordable = shift > affordable_shift;

    for (int r = 0; r < c->count; r++) {
      const double last = c->step[r], guess = last + SHIFT_RATIO * (last - before[r]);

      if (c->chosen[r]) c->step[r] = c->role[r] == ROW_ELASTIC ? Max(guess, 0) : guess;
      before[r] = last;
    }
    PetscCall(CollisionSolve(
        c,
        (Subproblem){.type = TAOPROJCG,
                     .shift = shift,
                     .accuracy = speed_accuracy,
                     .wedged_free = true,
                     .warm = true,
                     .max_iterations = affordable ? AFFORDABLE_ITERATIONS : start + limit - statistics->qp_iterations},
        &solved));
    c->impact->statistics.detections++;
    if (affordable)
      limit = statistics->qp_iterations - start + PetscMax(statistics->qp_iterations - start, FURTHER_ITERATIONS);
    if (solved) PetscCall(KeepClosedClusters(c, shift, &any));
    else *reached = shift * SHIFT_RATIO;
  }
  if (!solved) PetscCall(PetscArraycpy(c->step, before, c->count));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CollisionFindEqualities(Collision *c)
{
  ReLCPImpactStatistics *statistics = &c->impact->statistics;
  const double           angle_squared = c->impact->angle * c->impact->angle;
  double                *candidate = c->work[0], found = 1, reached = 0;

  PetscFunctionBegin;
  for (int r = 0; r < c->count; r++) candidate[r] = c->chosen[r];
  for (int search = 0; search < MAX_SEARCHES && found > 0 && reached == 0 && statistics->converged; search++) {
    PetscCall(ClustersReduce(c->clusters, MPI_MAX, candidate));
    for (int r = 0; r < c->count; r++) c->chosen[r] = candidate[r] > 0;
    PetscCall(SolveOpeningImpulses(c, final_shift * angle_squared, c->work[1], &reached));
    found = 0;
    for (int r = 0; r < c->count; r++) {
      const double resolved = c->chosen[r] ? Max(angle_squared, reached / coarse_threshold) : angle_squared;

      candidate[r] = c->role[r] == ROW_ELASTIC && c->step[r] * resolved > 1;
      if (candidate[r] > 0) c->role[r] = ROW_WEDGED, found++;
    }
    PetscCall(Reduce(c->comm, MPI_SUM, 1, &found));
    statistics->equalities += (PetscInt64)found;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
