/* Anderson's acceleration: a step goes to the combination of the last images whose residual is least. */
#include "joints/anderson.h"

/* Added to the unit diagonal of the normal equations, since the last changes are often nearly parallel. */
static const double regularisation = 1e-8;

/* In residuals: the most that a step adds, since a residual that has hardly changed would be extrapolated without
   bound. It suffices for an iteration that gains a tenth in each step. */
static const double longest_extra = 10;

static void Remember(AndersonEntry *entry, int steps)
{
  for (int j = ANDERSON_DEPTH - 1; j > 0; j--) {
    entry->residual_change[j] = j < steps ? entry->residual_change[j - 1] : 0;
    entry->image_change[j] = j < steps ? entry->image_change[j - 1] : 0;
  }
  entry->residual_change[0] = steps ? entry->residual - entry->last_residual : 0;
  entry->image_change[0] = steps ? entry->residual + entry->extra : 0;
  entry->last_residual = entry->residual;
}

PetscErrorCode AndersonStep(MPI_Comm comm, Anderson *anderson)
{
  enum { RHS = ANDERSON_DEPTH };
  enum { EXTRA, RESIDUAL, NORMS };
  double largest[NORMS] = {0};
  double normal[RHS + 1][ANDERSON_DEPTH] = {{0}}, scale[ANDERSON_DEPTH], weights[ANDERSON_DEPTH];

  PetscFunctionBegin;
  ListForEach(entry, &anderson->entries) {
    Remember(entry, anderson->steps);
    for (int j = 0; j <= RHS; j++)
      AddScaled(normal[j], j == RHS ? entry->residual : entry->residual_change[j], entry->residual_change, normal[j]);
  }
  if (anderson->steps++) PetscCall(Reduce(comm, MPI_SUM, (RHS + 1) * ANDERSON_DEPTH, (double *)normal));
  for (int j = 0; j < ANDERSON_DEPTH; j++) scale[j] = normal[j][j] > 0 ? 1 / sqrt(normal[j][j]) : 0;
  for (int j = 0; j <= RHS; j++)
    for (int k = 0; k < ANDERSON_DEPTH; k++)
      normal[j][k] = j == k ? 1 + regularisation : normal[j][k] * scale[k] * (j == RHS ? 1 : scale[j]);
  Solve3(normal[0], normal[1], normal[2], normal[RHS], weights);
  for (int j = 0; j < ANDERSON_DEPTH; j++) weights[j] *= scale[j];
  ListForEach(entry, &anderson->entries) {
    entry->extra = -Dot(weights, entry->image_change);
    largest[EXTRA] = Max(largest[EXTRA], fabs(entry->extra));
    largest[RESIDUAL] = Max(largest[RESIDUAL], fabs(entry->residual));
  }
  PetscCall(Reduce(comm, MPI_MAX, NORMS, largest));
  if (largest[EXTRA] > longest_extra * largest[RESIDUAL])
    ListForEach(entry, &anderson->entries) entry->extra *= longest_extra * largest[RESIDUAL] / largest[EXTRA];
  PetscFunctionReturn(PETSC_SUCCESS);
}
