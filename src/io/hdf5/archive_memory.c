/* The tables of an archive in memory. */
#include "io/hdf5/archive.h"

/* A table that grows gets spare room, one byte for so many, so that it is not allocated again in each step. */
enum { BYTES_PER_SPARE = 8 };

static MemoryTable *Find(MemoryArchive *memory, const char *name)
{
  for (int k = 0; k < memory->tables.count; k++) {
    if (memory->next >= memory->tables.count) memory->next = 0;
    MemoryTable *table = &memory->tables.items[memory->next++];

    if (!strcmp(table->name, name)) return table;
  }
  return NULL;
}

PetscErrorCode MemoryArchiveWrite(MemoryArchive *memory, Table table, int count, const void *items)
{
  const size_t bytes = table.size * (size_t)count;
  MemoryTable *stored = Find(memory, table.name);

  PetscFunctionBegin;
  if (!stored) {
    ListPush(&memory->tables, &(MemoryTable){0});
    PetscCall(ListCheck(&memory->tables.untyped));
    stored = &memory->tables.items[memory->tables.count - 1];
    PetscCall(PetscStrncpy(stored->name, table.name, sizeof(stored->name)));
  }
  if (bytes > stored->capacity) {
    PetscCall(PetscFree(stored->items));
    stored->capacity = 0;
    PetscCall(PetscMalloc(bytes + bytes / BYTES_PER_SPARE, &stored->items));
    stored->capacity = bytes + bytes / BYTES_PER_SPARE;
  }
  stored->count = count;
  PetscCall(PetscMemcpy(stored->items, items, bytes));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MemoryArchiveRead(MemoryArchive *memory, Table table, int *count, const void **items)
{
  const MemoryTable *stored = Find(memory, table.name);

  PetscFunctionBegin;
  PetscCheck(stored, PETSC_COMM_SELF, PETSC_ERR_PLIB, "The table %s has not been written", table.name);
  *count = stored->count, *items = stored->items;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MemoryArchiveFree(MemoryArchive *memory)
{
  PetscFunctionBegin;
  ListForEach(table, &memory->tables) PetscCall(PetscFree(table->items));
  ListFree(&memory->tables.untyped);
  PetscFunctionReturn(PETSC_SUCCESS);
}
