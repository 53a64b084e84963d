/* A table that rank 0 reads whole, and that all ranks get. Its columns are known by name. */
#ifndef RELCP_IO_FORMATS_SMALL_TABLE_H
#define RELCP_IO_FORMATS_SMALL_TABLE_H

#include "io/formats/reader.h"

typedef struct {
  int                columns;
  const char *const *names;
  int                most_rows;
  size_t             size; /* of an item */
  /* Fills the last of the items, which is zero, from the cells of a row. An empty cell is NULL. */
  bool (*read)(Reader *reader, const char *const text[], int count, void *items);
} SmallTable;

/* Fills an empty list with at least one item, or refuses the file on all ranks. */
PetscErrorCode SmallTableLoad(MPI_Comm comm, const char *path, const SmallTable *table, List *items);

#endif
