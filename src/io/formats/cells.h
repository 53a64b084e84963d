/* What the search for a table's header shares with the splitting of its rows, and with the body table. */
#ifndef RELCP_IO_FORMATS_CELLS_H
#define RELCP_IO_FORMATS_CELLS_H

#include "io/formats/reader.h"

/* Cuts the line into cells without their quotes and surrounding blanks. Returns their number, or 0 on an error. */
int  CellsSplit(Reader *reader, char *next, char *cells[MAX_COLUMNS]);
bool CellsIsComment(const char *line);
bool CellsIsEmpty(const char *line);

/* A spreadsheet saves a cell of several lines within quotes. This appends the rest of them to the present line. */
bool CellsJoinLines(Reader *reader);

/* A body table's header may have other programs' names, or be missing. */
typedef struct {
  PetscInt64 line;
  int        unnamed; /* without a header: the cells of the first row, up to the last that is not empty */
} BodyHeader;

bool CellsBodyHeader(Reader *reader, BodyHeader *header, char *names[MAX_COLUMNS]);

#endif
