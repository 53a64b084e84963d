/* Reads a small table, and broadcasts it. */
#include "io/formats/small_table.h"

static void ReadRows(Reader *reader, const char *path, const SmallTable *table, List *items)
{
  const char *text[MAX_COLUMNS];

  for (bool open = CellsOpenStrict(reader, path, table->columns, table->names);
       open && CellsNextStrict(reader, table->columns, text);) {
    ListResize(items, items->count + 1, table->size);
    if (items->failed) open = ReaderFail(reader, "out of memory");
    else if (items->count > table->most_rows)
      open = ReaderFail(reader, "there are more than %d rows", table->most_rows);
    else {
      memset((char *)items->items + table->size * (size_t)(items->count - 1), 0, table->size);
      open = table->read(reader, text, items->count, items->items);
    }
  }
  if (!items->count && !reader->error[0]) ReaderSetError(reader, "the table has no rows");
  ReaderClose(reader);
}

PetscErrorCode SmallTableLoad(MPI_Comm comm, const char *path, const SmallTable *table, List *items)
{
  char    message[MESSAGE_SIZE];
  Reader *reader;
  int     rank;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCall(PetscNew(&reader));
  if (rank == 0) ReadRows(reader, path, table, items);
  memcpy(message, reader->error, sizeof(message));
  PetscCall(PetscFree(reader));
  if (message[0]) ListFree(items);
  PetscCall(MessageRaise(comm, PETSC_ERR_USER_INPUT, message));
  PetscCall(ListBroadcast(comm, items, table->size));
  PetscFunctionReturn(PETSC_SUCCESS);
}
