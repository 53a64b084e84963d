/* The built-in operators. They differ only in which violated rows they reflect together. */
#include <relcp/private/impactimpl.h>
#include <relcp/private/random.h>

/* Generalised reflections keep all of them. */
PetscErrorCode ReLCPImpactCreate_Reflections(ReLCPImpact impact)
{
  PetscFunctionBegin;
  impact->ops->choose = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static double Turn(ReLCPImpact impact, const Collision *c, int r)
{
  const double key = c->problem->key ? c->problem->key[r] : (double)(c->clusters.first + r);
  uint64_t     bits;

  if (!impact->random) return key;
  memcpy(&bits, &key, sizeof(bits));
  return RandomUniform(RandomKey(RandomStream(impact->seed, RANDOM_IMPACT, c->problem->event), bits),
                       (uint64_t)impact->statistics.rounds);
}

/* Joints and wedged rows pass an impulse on at once, so that all rows of their cluster feel each other. */
static PetscErrorCode KeepFirstOfTiedClusters(Collision *c, const double turn[])
{
  double *first = c->work[1];

  PetscFunctionBegin;
  PetscCall(PetscArraycpy(first, turn, c->count));
  PetscCall(ClustersReduce(&c->clusters, MPI_MIN, first));
  for (int r = 0; r < c->count; r++)
    first[r] = c->chosen[r] && turn[r] == first[r] ? (double)(c->clusters.first + r) : INFINITY;
  PetscCall(ClustersReduce(&c->clusters, MPI_MIN, first));
  for (int r = 0; r < c->count; r++)
    if (c->tied[r]) c->chosen[r] = first[r] == (double)(c->clusters.first + r);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Keeps the rows whose turn comes before that of all their violated neighbours. They do not feel each other, so to
   reflect them at once is to reflect them one by one. */
static PetscErrorCode ReLCPImpactChoose_Pairwise(ReLCPImpact impact, Collision *c)
{
  const Clusters *graph = &c->clusters;
  double         *turn = c->work[0];

  PetscFunctionBegin;
  for (int r = 0; r < c->count; r++) turn[r] = c->chosen[r] ? Turn(impact, c, r) : INFINITY;
  PetscCall(ClustersShare(graph, turn));
  for (int r = 0; r < c->count; r++)
    for (int k = graph->start[r]; c->chosen[r] && k < graph->start[r + 1]; k++) {
      const int  other = graph->neighbour[k];
      const bool earlier = other < c->count ? other < r : graph->ghost_index[other - c->count] < graph->first;

      c->chosen[r] = turn[r] < turn[other] || (turn[r] == turn[other] && !earlier);
    }
  if (c->any_tied) PetscCall(KeepFirstOfTiedClusters(c, turn));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPImpactCreate_Pairwise(ReLCPImpact impact)
{
  PetscFunctionBegin;
  impact->ops->choose = ReLCPImpactChoose_Pairwise;
  PetscFunctionReturn(PETSC_SUCCESS);
}
