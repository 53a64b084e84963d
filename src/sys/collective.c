/* Collective helpers: errors raised on all ranks, a sparse all-to-all exchange, and the resizing of a Vec. */
#include "sys/sys.h"

PetscErrorCode MessageShare(MPI_Comm comm, char message[MESSAGE_SIZE])
{
  int root;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(comm, &root));
  if (!message[0]) root = INT_MAX;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &root, 1, MPI_INT, MPI_MIN, comm));
  if (root != INT_MAX) PetscCallMPI(MPI_Bcast(message, MESSAGE_SIZE, MPI_CHAR, root, comm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MessageRaise(MPI_Comm comm, PetscErrorCode code, char message[MESSAGE_SIZE])
{
  PetscFunctionBegin;
  PetscCall(MessageShare(comm, message));
  PetscCheck(!message[0], comm, code, "%s", message);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The ranks on one side of an exchange, in rising order, and the number of items for each. */
typedef struct {
  PetscMPIInt count, *ranks, *items;
} Side;

static PetscErrorCode GroupByDestination(MPI_Comm comm, int count, const int destinations[], size_t size,
                                         const char *items, Side *to, char **grouped)
{
  int ranks, *next;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(comm, &ranks));
  PetscCall(PetscCalloc1(ranks + 1, &next));
  PetscCall(PetscMalloc2(ranks, &to->ranks, ranks, &to->items));
  PetscCall(PetscMalloc(size * (size_t)count + 1, grouped));
  for (int i = 0; i < count; i++) next[destinations[i] + 1]++;
  for (int r = 0; r < ranks; r++) {
    if (next[r + 1]) to->ranks[to->count] = r, to->items[to->count++] = next[r + 1];
    next[r + 1] += next[r];
  }
  for (int i = 0; i < count; i++)
    memcpy(*grouped + size * (size_t)next[destinations[i]]++, items + size * (size_t)i, size);
  PetscCall(PetscFree(next));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Transfer(MPI_Comm comm, size_t size, const Side *to, const char *out, const Side *from, char *in)
{
  MPI_Datatype item;
  MPI_Request *requests;
  PetscMPIInt  tag;

  PetscFunctionBegin;
  PetscCall(PetscCommGetNewTag(comm, &tag));
  PetscCall(PetscMalloc((size_t)(to->count + from->count + 1) * sizeof(MPI_Request), &requests));
  PetscCallMPI(MPI_Type_contiguous((int)size, MPI_BYTE, &item));
  PetscCallMPI(MPI_Type_commit(&item));
  for (int k = 0; k < from->count; in += size * (size_t)from->items[k++])
    PetscCallMPI(MPI_Irecv(in, from->items[k], item, from->ranks[k], tag, comm, &requests[k]));
  for (int k = 0; k < to->count; out += size * (size_t)to->items[k++])
    PetscCallMPI(MPI_Isend(out, to->items[k], item, to->ranks[k], tag, comm, &requests[from->count + k]));
  for (int k = 0; k < to->count + from->count; k++) PetscCallMPI(MPI_Wait(&requests[k], MPI_STATUS_IGNORE));
  PetscCallMPI(MPI_Type_free(&item));
  PetscCall(PetscFree(requests));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Exchange(MPI_Comm comm, int count, const int destinations[], size_t size, const void *items,
                        int *received_count, void *received, int **senders)
{
  Side     to = {0}, from = {0};
  char    *grouped;
  MPI_Comm inner;

  PetscFunctionBegin;
  PetscCall(PetscCommDuplicate(comm, &inner, NULL));
  PetscCall(GroupByDestination(inner, count, destinations, size, items, &to, &grouped));
  PetscCall(
      PetscCommBuildTwoSided(inner, 1, MPI_INT, to.count, to.ranks, to.items, &from.count, &from.ranks, &from.items));
  PetscCall(PetscSortMPIIntWithArray(from.count, from.ranks, from.items));
  *received_count = 0;
  for (int k = 0; k < from.count; k++) *received_count += from.items[k];
  PetscCall(PetscMalloc(size * (size_t)*received_count + 1, received));
  PetscCall(Transfer(inner, size, &to, grouped, &from, *(char **)received));
  if (senders) {
    PetscCall(PetscMalloc1(*received_count + 1, senders));
    for (int k = 0, i = 0; k < from.count; k++)
      for (int n = 0; n < from.items[k]; n++) (*senders)[i++] = from.ranks[k];
  }
  PetscCall(PetscFree(grouped));
  PetscCall(PetscFree2(to.ranks, to.items));
  PetscCall(PetscFree(from.ranks));
  PetscCall(PetscFree(from.items));
  PetscCall(PetscCommDestroy(&inner));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecEnsure(MPI_Comm comm, PetscInt size, Vec *vec)
{
  PetscInt old = -1;

  PetscFunctionBegin;
  if (*vec) PetscCall(VecGetLocalSize(*vec, &old));
  bool differs = old != size;

  PetscCall(AllreduceOr(comm, &differs));
  if (!differs) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecDestroy(vec));
  PetscCall(VecCreate(comm, vec));
  PetscCall(VecSetSizes(*vec, size, PETSC_DETERMINE));
  PetscCall(VecSetType(*vec, VECSTANDARD));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ListBroadcast(MPI_Comm comm, List *list, size_t size)
{
  MPI_Datatype item;
  int          count = list->count;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Bcast(&count, 1, MPI_INT, 0, comm));
  ListResize(list, count, size);
  PetscCall(ListCheck(list));
  PetscCallMPI(MPI_Type_contiguous((int)size, MPI_BYTE, &item));
  PetscCallMPI(MPI_Type_commit(&item));
  PetscCallMPI(MPI_Bcast(list->items, count, item, 0, comm));
  PetscCallMPI(MPI_Type_free(&item));
  PetscFunctionReturn(PETSC_SUCCESS);
}
