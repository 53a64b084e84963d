/* The built-in operators. They differ only in which violated rows they reflect together. */
#include "impact/impact.h"
#include "sys/random.h"

/* Generalised reflections reflect all violated rows together, so they have nothing to choose. */
PetscErrorCode ReLCPImpactCreate_Reflections(ReLCPImpact impact)
{
  PetscFunctionBegin;
  impact->ops->choose = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The stream of a row's random draws. With a key it does not depend on the partition. */
static uint64_t StreamOf(ReLCPImpact impact, const Collision *c, int r)
{
  uint64_t stream = RandomStream(impact->seed, RANDOM_IMPACT, c->problem->event);

  if (c->problem->key) {
    for (int k = 0; k < KEY_PARTS - 1; k++) stream = RandomKey(stream, (uint64_t)c->problem->key[r].part[k]);
    return stream;
  }
  /* The index is hashed as a double, so that a seed gives ReLCPImpactApply() the same order in every release. */
  const double index = (double)(c->clusters->first + r);
  uint64_t     bits;

  memcpy(&bits, &index, sizeof(bits));
  return RandomKey(stream, bits);
}

/* A row's place in this round. Its global index breaks ties, so no two rows have the same. */
static OrderKey OrderOf(ReLCPImpact impact, const Collision *c, int r)
{
  OrderKey order = {0};

  if (impact->random)
    order.part[0] = (PetscInt64)(RandomKey(StreamOf(impact, c, r), (uint64_t)impact->statistics.rounds) >> 1);
  else if (c->problem->key) order = c->problem->key[r];
  order.part[KEY_PARTS - 1] = c->clusters->first + r;
  return order;
}

/* Equality rows transmit an impulse at once, which couples all rows of their cluster. So only its first is kept.
   Overwrites `order`. */
static PetscErrorCode KeepFirstInClustersWithEqualities(Collision *c, OrderKey order[])
{
  PetscFunctionBegin;
  PetscCall(ClustersMinKeys(c->clusters, order));
  for (int r = 0; r < c->count; r++)
    if (c->tied[r]) c->chosen[r] = order[r].part[KEY_PARTS - 1] == c->clusters->first + r;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Keeps the rows that come before all their violated neighbours. These are uncoupled, so reflecting them together is
   the same as reflecting them one by one. */
static PetscErrorCode ReLCPImpactChoose_Pairwise(ReLCPImpact impact, Collision *c)
{
  const Clusters *graph = c->clusters;
  OrderKey       *order;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(c->count + graph->ghosts + 1, &order));
  for (int r = 0; r < c->count; r++) order[r] = c->chosen[r] ? OrderOf(impact, c, r) : last_key;
  PetscCall(ClustersShareKeys(graph, order));
  for (int r = 0; r < c->count; r++)
    for (int k = graph->start[r]; c->chosen[r] && k < graph->start[r + 1]; k++)
      c->chosen[r] = KeyPrecedes(&order[r], &order[graph->neighbour[k]]);
  if (c->any_tied) PetscCall(KeepFirstInClustersWithEqualities(c, order));
  PetscCall(PetscFree(order));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPImpactCreate_Pairwise(ReLCPImpact impact)
{
  PetscFunctionBegin;
  impact->ops->choose = ReLCPImpactChoose_Pairwise;
  PetscFunctionReturn(PETSC_SUCCESS);
}
