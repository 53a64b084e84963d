/* Readers of input files, one row at a time. They run on one rank and make no PETSc calls. */
#ifndef RELCP_READER_H
#define RELCP_READER_H

#include <relcp/private/tables.h>

enum { MAX_LINE = 1 << 20, MAX_COLUMNS = 1024, MAX_NAME = 128, UNNAMED = -1 };

typedef struct Reader Reader;

struct Reader {
  const char *path;
  FILE       *file;
  char       *text; /* the present line, without its end */
  PetscInt64  line, bodies;
  int         user_count; /* the file's extra columns, known once it is open */
  char        user_names[MAX_COLUMNS][MAX_NAME];
  char        error[MESSAGE_SIZE];
  List        joints; /* those that a body file holds */

  /* The format's part: reads the next body and its extra values. Returns false at the end or on an error. */
  bool (*next)(Reader *reader, Record *record);
  char separator;
  int  column_count, column_role[MAX_COLUMNS];
};

/* Picks the format by the extension. On failure reader->error says why. Close the reader in either case. */
bool ReaderOpen(Reader *reader, const char *path);
bool ReaderOpenText(Reader *reader, const char *path); /* of no format yet */
void ReaderClose(Reader *reader);

/* For the formats. Those that return bool return false at the end of the file or on an error. */
bool ReaderNextLine(Reader *reader);
bool ReaderFail(Reader *reader, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool ReaderReal(Reader *reader, const char *column, const char *text, double *value);
bool ReaderInteger(Reader *reader, const char *column, const char *text, PetscInt64 *value);
bool CsvOpen(Reader *reader);
bool AlensOpen(Reader *reader);

/* These leave the value alone if the text is NULL. */
bool ReaderFlag(Reader *reader, const char *column, const char *text, PetscBool *value);
bool ReaderMaterial(Reader *reader, const char *text, PetscInt *value);

/* Finds the text, which is needed, among names that end with NULL. */
bool ReaderChoice(Reader *reader, const char *column, const char *text, const char *const names[], int *value);

/* CSV. The header's `start` is for messages. A column's role is its index among the known names, or UNNAMED. */
bool CellsHeader(Reader *reader, char *names[MAX_COLUMNS], char start[MAX_NAME]);
bool CellsAssignRole(Reader *reader, char *const names[], int c, int count, const char *const known[]);
int  CellsNextRow(Reader *reader, char *cells[MAX_COLUMNS]);

/* A table that may have only the known columns. A row has each one's text, or NULL. */
bool CellsOpenStrict(Reader *reader, const char *path, int count, const char *const known[]);
bool CellsNextStrict(Reader *reader, int count, const char *text[]);

bool HasExtension(const char *path, const char *extension);

#endif
