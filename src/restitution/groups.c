/* The groups of an impact's rows. The operator's clusters would not do, since friction couples contacts whose normals
   are orthogonal. */
#include "restitution/response.h"

static bool IsMovable(const Bodies *bodies, int body)
{
  return body >= 0 && !bodies->body[body].fixed;
}

/* The matrix of rows by bodies that has a 1 where a row can move a body. */
static PetscErrorCode AssembleIncidence(const Response *response, Mat *incidence)
{
  const Bodies *bodies = response->lcp->bodies;
  const Rows   *step = RecursionRows(response->lcp);
  const int     coupled_rows = response->coupled.count, count = coupled_rows + response->count;
  PetscInt     *index, *own_counts, *other_counts, first_row, first_unknown, unknowns;

  PetscFunctionBegin;
  PetscCall(PetscMalloc3(bodies->total + 1, &index, count + 1, &own_counts, count + 1, &other_counts));
  PetscCall(VecGetOwnershipRange(response->lcp->restitution->velocity, &first_unknown, NULL));
  PetscCall(VecGetSize(response->lcp->restitution->velocity, &unknowns));
  for (int i = 0; i < bodies->owned; i++) index[i] = first_unknown / MOTION + i;
  PetscCall(HaloBroadcast(bodies, HALO_INDEX, index));
  for (int r = 0; r < count; r++) {
    const int length = 2 + (r < coupled_rows ? response->coupled.items[r].entries : 0);

    own_counts[r] = PetscMin(length, bodies->owned);
    other_counts[r] = PetscMin(length, unknowns / MOTION - bodies->owned);
  }
  PetscCall(MatCreateAIJ(bodies->comm, count, bodies->owned, PETSC_DETERMINE, PETSC_DETERMINE, 0, own_counts, 0,
                         other_counts, incidence));
  PetscCall(MatGetOwnershipRange(*incidence, &first_row, NULL));
  for (int r = 0; r < count; r++) {
    const CoupledRow *coupled = r < coupled_rows ? &response->coupled.items[r] : NULL;
    const Link        link = coupled ? step->link[coupled->step_row] : response->contacts[r - coupled_rows].link;

    for (int side = 0; side < 2; side++)
      if (IsMovable(bodies, side ? link.b : link.a))
        PetscCall(MatSetValue(*incidence, first_row + r, index[side ? link.b : link.a], 1, INSERT_VALUES));
    for (int e = 0; coupled && e < coupled->entries; e++)
      PetscCall(MatSetValue(*incidence, first_row + r, step->entries.items[coupled->first_entry + e].column / MOTION, 1,
                            INSERT_VALUES));
  }
  PetscCall(MatAssemblyBegin(*incidence, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(*incidence, MAT_FINAL_ASSEMBLY));
  PetscCall(PetscFree3(index, own_counts, other_counts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ResponseFindGroups(Response *response)
{
  Mat incidence, transpose, adjacency;

  PetscFunctionBegin;
  if (response->groups) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(AssembleIncidence(response, &incidence));
  PetscCall(MatTranspose(incidence, MAT_INITIAL_MATRIX, &transpose));
  PetscCall(MatMatMult(incidence, transpose, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &adjacency));
  PetscCall(PetscNew(&response->groups));
  PetscCall(ClustersFind(adjacency, response->groups));
  PetscCall(MatDestroy(&adjacency));
  PetscCall(MatDestroy(&transpose));
  PetscCall(MatDestroy(&incidence));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Whether a normal impulse at this contact can turn one of its bodies. */
static bool IsEccentric(const Bodies *bodies, Link link)
{
  return (IsMovable(bodies, link.a) && !SolidIsSpherical(&bodies->body[link.a].solid)) ||
         (IsMovable(bodies, link.b) && !SolidIsSpherical(&bodies->body[link.b].solid));
}

/* What is counted in each group. */
enum { CONTACTS, APPROACHING, LOADED, ROUGH, ECCENTRIC, COUPLED, ONE_SIDED, COUNTS };

static Group GroupOf(double *const counts[COUNTS], int r, bool coupled_friction)
{
  Group group = {.hit = counts[APPROACHING][r] > 0, .jointed = counts[COUPLED][r] > 0, .loaded = counts[LOADED][r] > 0};

  if (coupled_friction && group.hit && counts[ROUGH][r] > 0 && (group.jointed || counts[ECCENTRIC][r] > 0))
    group.kind = counts[CONTACTS][r] + counts[ONE_SIDED][r] == 1 ? GROUP_SINGLE : GROUP_PHASED;
  return group;
}

PetscErrorCode ResponseClassifyGroups(Response *response, bool coupled_friction)
{
  ReLCP     lcp = response->lcp;
  const int coupled_rows = response->coupled.count, count = coupled_rows + response->count;
  bool      needed = coupled_rows > 0;
  double   *counts[COUNTS];

  PetscFunctionBegin;
  for (int k = 0; coupled_friction && k < response->count; k++)
    needed = needed || IsEccentric(lcp->bodies, response->contacts[k].link);
  PetscCall(AllreduceOr(ReLCPComm(lcp), &needed));
  if (!needed) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ResponseFindGroups(response));
  for (int c = 0; c < COUNTS; c++) PetscCall(PetscCalloc1(count + 1, &counts[c]));
  for (int r = 0; r < coupled_rows; r++) {
    counts[COUPLED][r] = 1;
    counts[ONE_SIDED][r] = RecursionRows(lcp)->kind[response->coupled.items[r].step_row] != RELCP_BLOCK_FREE;
  }
  for (int k = 0, r = coupled_rows; k < response->count; k++, r++) {
    counts[CONTACTS][r] = 1;
    counts[APPROACHING][r] = ResponseApproaches(response, k);
    counts[LOADED][r] = lcp->restitution->detector.closings.items[k].loaded;
    counts[ROUGH][r] = response->responses[k].coefficient > 0;
    counts[ECCENTRIC][r] = IsEccentric(lcp->bodies, response->contacts[k].link);
  }
  for (int c = 0; c < COUNTS; c++) PetscCall(ClustersReduce(response->groups, MPI_SUM, counts[c]));
  for (int r = 0; r < coupled_rows; r++) response->coupled.items[r].group = GroupOf(counts, r, coupled_friction);
  for (int k = 0; k < response->count; k++)
    response->responses[k].group = GroupOf(counts, coupled_rows + k, coupled_friction);
  for (int c = 0; c < COUNTS; c++) PetscCall(PetscFree(counts[c]));
  PetscFunctionReturn(PETSC_SUCCESS);
}
