/* Point-to-point messages between owners and the ghosts that are in use. */
#include "bodies/ghost_scatter.h"

static PetscErrorCode FindPartners(GhostScatterEnd *end, const int ranks[], int unit)
{
  PetscFunctionBegin;
  PetscCall(PetscMalloc3(end->count + 1, &end->ranks, end->count + 1, &end->starts,
                         (size_t)end->count * (size_t)unit + 1, &end->buffer));
  for (int k = 0; k < end->count; k++)
    if (!k || ranks[k] != ranks[k - 1]) end->ranks[end->partners] = ranks[k], end->starts[end->partners++] = k;
  end->starts[end->partners] = end->count;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GhostScatterCreate(const Bodies *bodies, const int used[], int unit, GhostScatter *scatter)
{
  const PetscSFNode *owners = bodies->halo.received.items;
  GhostScatterEnd   *ghosts = &scatter->ends[SCATTER_GHOSTS], *sent = &scatter->ends[SCATTER_OWNERS];
  int               *ranks, *indices, *senders;

  PetscFunctionBegin;
  *scatter = (GhostScatter){.comm = bodies->comm, .unit = unit};
  if (!bodies->halo.sf) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscObjectGetNewTag((PetscObject)bodies->halo.sf, &scatter->tag));
  PetscCall(PetscMalloc1(bodies->total - bodies->owned + 1, &ghosts->bodies));
  PetscCall(PetscMalloc2(bodies->total - bodies->owned + 1, &ranks, bodies->total - bodies->owned + 1, &indices));
  for (int i = bodies->owned; i < bodies->total; i++)
    if (used[i]) ranks[ghosts->count] = (int)owners[i - bodies->owned].rank, ghosts->bodies[ghosts->count++] = i;
  PetscCall(PetscSortMPIIntWithArray(ghosts->count, ranks, ghosts->bodies));
  PetscCall(FindPartners(ghosts, ranks, unit));
  for (int p = 0; p < ghosts->partners; p++)
    PetscCall(PetscSortMPIInt(ghosts->starts[p + 1] - ghosts->starts[p], ghosts->bodies + ghosts->starts[p]));
  for (int k = 0; k < ghosts->count; k++) indices[k] = (int)owners[ghosts->bodies[k] - bodies->owned].index;
  PetscCall(Exchange(bodies->comm, ghosts->count, ranks, sizeof(int), indices, &sent->count, &sent->bodies, &senders));
  PetscCall(FindPartners(sent, senders, unit));
  PetscCall(PetscMalloc1(ghosts->partners + sent->partners + 1, &scatter->requests));
  PetscCall(PetscFree(senders));
  PetscCall(PetscFree2(ranks, indices));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GhostScatterSend(const GhostScatter *scatter, int from)
{
  const GhostScatterEnd *out = &scatter->ends[from], *in = &scatter->ends[!from];
  const int              unit = scatter->unit;

  PetscFunctionBegin;
  if (!in->partners && !out->partners) PetscFunctionReturn(PETSC_SUCCESS);
  for (int p = 0; p < in->partners; p++)
    PetscCallMPI(MPI_Irecv(in->buffer + (size_t)unit * (size_t)in->starts[p],
                           unit * (in->starts[p + 1] - in->starts[p]), MPI_BYTE, in->ranks[p], scatter->tag,
                           scatter->comm, &scatter->requests[p]));
  for (int p = 0; p < out->partners; p++)
    PetscCallMPI(MPI_Isend(out->buffer + (size_t)unit * (size_t)out->starts[p],
                           unit * (out->starts[p + 1] - out->starts[p]), MPI_BYTE, out->ranks[p], scatter->tag,
                           scatter->comm, &scatter->requests[in->partners + p]));
  PetscCallMPI(MPI_Waitall(in->partners + out->partners, scatter->requests, MPI_STATUSES_IGNORE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GhostScatterDestroy(GhostScatter *scatter)
{
  PetscFunctionBegin;
  for (GhostScatterEnd *end = scatter->ends; end < scatter->ends + 2; end++) {
    PetscCall(PetscFree(end->bodies));
    PetscCall(PetscFree3(end->ranks, end->starts, end->buffer));
  }
  PetscCall(PetscFree(scatter->requests));
  PetscFunctionReturn(PETSC_SUCCESS);
}
