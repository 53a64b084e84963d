#include <relcp/private/relay.h>

static PetscErrorCode FindPartners(RelayEnd *end, const int ranks[], int unit)
{
  PetscFunctionBegin;
  PetscCall(PetscMalloc3(end->count + 1, &end->ranks, end->count + 1, &end->starts,
                         (size_t)end->count * (size_t)unit + 1, &end->buffer));
  for (int k = 0; k < end->count; k++)
    if (!k || ranks[k] != ranks[k - 1]) end->ranks[end->partners] = ranks[k], end->starts[end->partners++] = k;
  end->starts[end->partners] = end->count;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode RelayCreate(const Bodies *bodies, const int used[], int unit, Relay *relay)
{
  const PetscSFNode *owners = bodies->halo.borrowed.items;
  RelayEnd          *ghosts = &relay->ends[RELAY_GHOSTS], *lent = &relay->ends[RELAY_OWNERS];
  int               *ranks, *indices, *senders;

  PetscFunctionBegin;
  *relay = (Relay){.comm = bodies->comm, .unit = unit};
  if (!bodies->halo.sf) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscObjectGetNewTag((PetscObject)bodies->halo.sf, &relay->tag));
  PetscCall(PetscMalloc1(bodies->total - bodies->owned + 1, &ghosts->bodies));
  PetscCall(PetscMalloc2(bodies->total - bodies->owned + 1, &ranks, bodies->total - bodies->owned + 1, &indices));
  for (int i = bodies->owned; i < bodies->total; i++)
    if (used[i]) ranks[ghosts->count] = (int)owners[i - bodies->owned].rank, ghosts->bodies[ghosts->count++] = i;
  PetscCall(PetscSortMPIIntWithArray(ghosts->count, ranks, ghosts->bodies));
  PetscCall(FindPartners(ghosts, ranks, unit));
  for (int p = 0; p < ghosts->partners; p++)
    PetscCall(PetscSortMPIInt(ghosts->starts[p + 1] - ghosts->starts[p], ghosts->bodies + ghosts->starts[p]));
  for (int k = 0; k < ghosts->count; k++) indices[k] = (int)owners[ghosts->bodies[k] - bodies->owned].index;
  PetscCall(Exchange(bodies->comm, ghosts->count, ranks, sizeof(int), indices, &lent->count, &lent->bodies, &senders));
  PetscCall(FindPartners(lent, senders, unit));
  PetscCall(PetscMalloc1(ghosts->partners + lent->partners + 1, &relay->requests));
  PetscCall(PetscFree(senders));
  PetscCall(PetscFree2(ranks, indices));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode RelayPass(const Relay *relay, int from)
{
  const RelayEnd *out = &relay->ends[from], *in = &relay->ends[!from];
  const int       unit = relay->unit;

  PetscFunctionBegin;
  if (!in->partners && !out->partners) PetscFunctionReturn(PETSC_SUCCESS);
  for (int p = 0; p < in->partners; p++)
    PetscCallMPI(MPI_Irecv(in->buffer + (size_t)unit * (size_t)in->starts[p],
                           unit * (in->starts[p + 1] - in->starts[p]), MPI_BYTE, in->ranks[p], relay->tag, relay->comm,
                           &relay->requests[p]));
  for (int p = 0; p < out->partners; p++)
    PetscCallMPI(MPI_Isend(out->buffer + (size_t)unit * (size_t)out->starts[p],
                           unit * (out->starts[p + 1] - out->starts[p]), MPI_BYTE, out->ranks[p], relay->tag,
                           relay->comm, &relay->requests[in->partners + p]));
  PetscCallMPI(MPI_Waitall(in->partners + out->partners, relay->requests, MPI_STATUSES_IGNORE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode RelayDestroy(Relay *relay)
{
  PetscFunctionBegin;
  for (RelayEnd *end = relay->ends; end < relay->ends + 2; end++) {
    PetscCall(PetscFree(end->bodies));
    PetscCall(PetscFree3(end->ranks, end->starts, end->buffer));
  }
  PetscCall(PetscFree(relay->requests));
  PetscFunctionReturn(PETSC_SUCCESS);
}
