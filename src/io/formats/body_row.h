/* A row whose cells are sorted by their roles. */
#ifndef RELCP_IO_FORMATS_BODY_ROW_H
#define RELCP_IO_FORMATS_BODY_ROW_H

#include "io/formats/roles.h"

typedef struct {
  const Columns *file;
  const char    *text[ROLES]; /* NULL for a missing column or an empty cell */
  double         values[ROLES];
} Row;

static inline const char *RowName(const Row *row, int role)
{
  const FileColumn *column = ColumnOf(row->file, role);

  return !column ? "" : column->name[0] ? column->name : column->target;
}

static inline bool RowHasAny(const Row *row, int role, int count)
{
  for (int k = 0; k < count; k++)
    if (row->text[role + k]) return true;
  return false;
}

/* Whether the cell is under one of the body table's own names, whose rules are stricter. */
static inline bool RowHasTableColumn(const Row *row, int role)
{
  return row->file->context & IN_TABLE && row->text[role] && ColumnOf(row->file, role)->meaning.claim == CLAIM_NATIVE;
}

/* Refuses a row for what a column holds, and says how to leave that column out. */
bool RowRefuseColumn(Reader *reader, const Row *row, int role, const char *why);

/* Sets the shape, its sizes and its parameters. `shape` is -1 if the row does not name it. */
bool RowReadSize(Reader *reader, const Row *row, int shape, ReLCPBody *body);

bool ColumnReadField(Reader *reader, FileColumn *column, const char *text, double *value);

#endif
