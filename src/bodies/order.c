/* Sorts the local bodies along a Morton curve, so that neighbours are close in memory. */
#include "bodies/swarm.h"

/* Sorting copies every field, so it waits until the mean distance between consecutive bodies has changed by this
   fraction. */
static const double resort_threshold = 0.15;

enum { MORTON_MAX = (1 << 21) - 1 }; /* three coordinates of 21 bits fill a key */

typedef struct {
  uint64_t   key;
  PetscInt64 id;
  int        index;
} Ranked;

/* Ties go by id, so that the order does not depend on the one before. */
static int CompareRanked(const void *left, const void *right)
{
  const Ranked *a = left, *b = right;

  if (a->key != b->key) return a->key < b->key ? -1 : 1;
  return (a->id > b->id) - (a->id < b->id);
}

/* Moves 21 bits to every third place. */
static uint64_t Spread(uint64_t bits)
{
  bits = (bits | bits << 32) & 0x1f00000000ffffULL;
  bits = (bits | bits << 16) & 0x1f0000ff0000ffULL;
  bits = (bits | bits << 8) & 0x100f00f00f00f00fULL;
  bits = (bits | bits << 4) & 0x10c30c30c30c30c3ULL;
  return (bits | bits << 2) & 0x1249249249249249ULL;
}

static void RankByMortonKey(const Fields *fields, Ranked ranked[])
{
  double low[3] = {INFINITY, INFINITY, INFINITY}, extent = DBL_MIN;

  for (int i = 0; i < fields->count; i++)
    for (int k = 0; k < 3; k++) low[k] = Min(low[k], fields->x[i][k]);
  for (int i = 0; i < fields->count; i++)
    for (int k = 0; k < 3; k++) extent = Max(extent, fields->x[i][k] - low[k]);
  for (int i = 0; i < fields->count; i++) {
    ranked[i] = (Ranked){0, fields->id[i], i};
    for (int k = 0; k < 3; k++)
      ranked[i].key |= Spread((uint64_t)((fields->x[i][k] - low[k]) / extent * MORTON_MAX)) << k;
  }
  qsort(ranked, (size_t)fields->count, sizeof(Ranked), CompareRanked);
}

/* Permutes in place, cycle by cycle. It uses DMSwarmCopyPoint(), since only that moves the application's fields too. */
static PetscErrorCode Permute(DM swarm, int count, Ranked ranked[])
{
  int spare;

  PetscFunctionBegin;
  PetscCall(SwarmGrow(swarm, 1, &spare));
  for (int start = 0; start < count; start++) {
    if (ranked[start].index == start) continue;
    PetscCall(DMSwarmCopyPoint(swarm, start, spare));
    for (int hole = start; ranked[hole].index != hole;) {
      const int from = ranked[hole].index;

      PetscCall(DMSwarmCopyPoint(swarm, from == start ? spare : from, hole));
      ranked[hole].index = hole;
      hole = from;
    }
  }
  PetscCall(SwarmResize(swarm, count));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The mean distance between consecutive bodies: in the order of `ranked`, or in the present one if that is NULL. */
static double MeanStride(const Fields *fields, const Ranked ranked[])
{
  double sum = 0, d[3];

  for (int i = 1; i < fields->count; i++) {
    AddScaled(fields->x[ranked ? ranked[i].index : i], -1, fields->x[ranked ? ranked[i - 1].index : i - 1], d);
    sum += Norm(d);
  }
  return sum / Max(fields->count - 1, 1);
}

PetscErrorCode SwarmSortForLocality(DM swarm, double *stride)
{
  Fields  fields;
  Ranked *ranked = NULL;

  PetscFunctionBegin;
  PetscCall(FieldsGet(swarm, &fields));
  if (fabs(MeanStride(&fields, NULL) - *stride) > resort_threshold * *stride) {
    PetscCall(PetscMalloc1(fields.count + 1, &ranked));
    RankByMortonKey(&fields, ranked);
    *stride = MeanStride(&fields, ranked);
  }
  PetscCall(FieldsRestore(swarm, &fields));
  if (ranked) PetscCall(Permute(swarm, fields.count, ranked));
  PetscCall(PetscFree(ranked));
  PetscFunctionReturn(PETSC_SUCCESS);
}
