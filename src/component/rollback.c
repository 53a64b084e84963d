/* Keeps what a step is about to change, and puts it back. */
#include "component/rollback.h"

static PetscErrorCode CopyProgress(ReLCP lcp, bool saving)
{
  Rollback *rollback = lcp->rollback;
  int       used = 0;

  PetscFunctionBegin;
  ComponentsForEach(component, lcp) {
    char *state = component->progress ? component->state(lcp) : NULL;

    for (const Datum *datum = component->progress; state && datum->name; used += (int)datum++->size) {
      if (used + (int)datum->size > rollback->progress.count) {
        ListSetCount(&rollback->progress, used + (int)datum->size);
        PetscCall(ListCheck(&rollback->progress.untyped));
      }
      if (saving) memcpy(rollback->progress.items + used, state + datum->offset, datum->size);
      else memcpy(state + datum->offset, rollback->progress.items + used, datum->size);
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Transfer(ReLCP lcp, MemoryArchive *memory, bool saving)
{
  Archive archive = {.memory = memory, .comm = ReLCPComm(lcp)};

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(archive.comm, &archive.rank));
  PetscCallMPI(MPI_Comm_size(archive.comm, &archive.size));
  archive.writers = archive.size;
  memory->writing = saving;
  if (memory == &lcp->rollback->lists) ComponentsCall(transferlists, lcp, &archive);
  else ComponentsCall(transferstate, lcp, &archive);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode RollbackBegin(ReLCP lcp, bool exact)
{
  Rollback *rollback = lcp->rollback;

  PetscFunctionBegin;
  rollback->open = true, rollback->exact = exact, rollback->has_state = false;
  PetscCall(CopyProgress(lcp, true));
  if (exact) PetscCall(Transfer(lcp, &rollback->lists, true));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode RollbackSaveState(ReLCP lcp)
{
  Rollback *rollback = lcp->rollback;

  PetscFunctionBegin;
  if (!rollback->open || rollback->has_state) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(Transfer(lcp, &rollback->state, true));
  if (!rollback->exact) PetscCall(Transfer(lcp, &rollback->lists, true));
  rollback->has_state = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The progress comes first, since it may decide the form of the lists. */
PetscErrorCode RollbackRestore(ReLCP lcp)
{
  Rollback *rollback = lcp->rollback;

  PetscFunctionBegin;
  PetscCall(CopyProgress(lcp, false));
  if (rollback->has_state) PetscCall(Transfer(lcp, &rollback->state, false));
  if (rollback->has_state || rollback->exact) PetscCall(Transfer(lcp, &rollback->lists, false));
  rollback->open = false;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The memory stays for as long as each step uses it. */
PetscErrorCode RollbackDiscard(ReLCP lcp)
{
  Rollback *rollback = lcp->rollback;

  PetscFunctionBegin;
  rollback->open = false;
  if (!rollback->has_state) PetscCall(MemoryArchiveFree(&rollback->state));
  if (!rollback->has_state && !rollback->exact) PetscCall(MemoryArchiveFree(&rollback->lists));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode RollbackReset(Rollback *rollback)
{
  PetscFunctionBegin;
  ListFree(&rollback->progress.untyped);
  PetscCall(MemoryArchiveFree(&rollback->state));
  PetscCall(MemoryArchiveFree(&rollback->lists));
  *rollback = (Rollback){0};
  PetscFunctionReturn(PETSC_SUCCESS);
}
