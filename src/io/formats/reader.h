/* Readers of input files, one row at a time. They run on one rank and make no PETSc calls. */
#ifndef RELCP_IO_FORMATS_READER_H
#define RELCP_IO_FORMATS_READER_H

#include "io/formats/tables.h"

#ifndef MAX_LINE
#define MAX_LINE (1 << 20) /* the fuzzer sets one that its inputs can reach */
#endif

enum { MAX_COLUMNS = 1024, MAX_NAME = 128 };
enum { MAX_TITLES = 100 };          /* lines that may come before a header */
enum { UNNAMED = -1 };              /* the role of a column that is not read */
enum { MAX_DECLARED = 2000000000 }; /* the most rows that a file may declare; it fits in an int */

/* Where something was first seen in a file, for error messages. */
typedef struct {
  PetscInt64 line;
  char       text[64];
} FirstOccurrence;

/* The first cell with each kind of decimal mark. */
typedef struct {
  FirstOccurrence point, comma, ambiguous; /* the last is like 1,234 */
} Decimals;

typedef struct Reader Reader;
typedef struct Stream Stream;

struct Reader {
  const char  *path;
  ReadSettings settings;
  Stream      *file;
  char        *text, *spare; /* the present line, without its end; and room for another */
  bool         held;         /* ReaderNextLine() gives the present line again */
  PetscInt64   line, bodies;
  char         error[MESSAGE_SIZE], notes[MESSAGE_SIZE];
  List         joints; /* those that a body file holds */

  /* Known once the file is open. */
  FileBox box;
  bool    in_parts; /* each body comes as several records, for LammpsDataMerge() */
  int     user_count;
  char    user_names[MAX_COLUMNS][MAX_NAME];
  bool    has_columns; /* so that a mapping applies */

  bool user_is_text[MAX_COLUMNS]; /* known at the end: the column is not kept after all */

  /* The format's part: reads the next body and its extra values. Returns false at the end or on an error. */
  bool (*next)(Reader *reader, Record *record);
  void (*close)(Reader *reader);
  void    *state;     /* from calloc() */
  char     separator; /* of a table's cells */
  Decimals decimals;
  int      column_count, column_role[MAX_COLUMNS];
};

/* Picks the format by the content. On failure reader->error says why. Close the reader in either case. */
bool ReaderOpen(Reader *reader, const char *path);
bool ReaderOpenText(Reader *reader, const char *path); /* without choosing a format */
void ReaderClose(Reader *reader);

/* Goes back before the first line. If it cannot, as in a pipe, it returns false, and errno says why. */
bool ReaderRewind(Reader *reader);

/* For the formats. Those that return bool return false at the end of the file or on an error. */
bool ReaderNextLine(Reader *reader);
void ReaderSetError(Reader *reader, const char *format, ...) __attribute__((format(printf, 2, 3)));
void ReaderNote(Reader *reader, const char *format, ...)
    __attribute__((format(printf, 2, 3)));        /* a notice for the user */
bool ReaderAllocate(Reader *reader, size_t size); /* reader->state */

/* A macro, so that static analysis sees that it is false. */
#define ReaderFail(...) (ReaderSetError(__VA_ARGS__), ReaderFailed())

static inline bool ReaderFailed(void)
{
  return false;
}

/* Cuts the line into words, up to any #. Returns their number, or -1 on an error. */
int ReaderWords(Reader *reader, char *words[MAX_COLUMNS]);

/* Gives a column of the file a user field, and returns its index, or -1 on an error. */
int ReaderAddUserField(Reader *reader, const char *name);

/* Parse a cell. Only ReaderNumber() and ReaderUserValue() accept infinities and NaNs. The latter refuses an integer
   that a double would round. */
bool ReaderNumber(Reader *reader, const char *column, const char *text, double *value);
bool ReaderReal(Reader *reader, const char *column, const char *text, double *value);
bool ReaderInteger(Reader *reader, const char *column, const char *text, PetscInt64 *value);
bool ReaderCount(Reader *reader, const char *what, const char *text, PetscInt64 *value);
bool ReaderUserValue(Reader *reader, const char *column, const char *text, double *value);
bool ReaderIsNumber(const Reader *reader, const char *text);
bool ParseLogical(const char *text, PetscBool *value); /* T, F, true or false; returns false for any other text */
bool ReaderCheckDecimals(Reader *reader);              /* at the end of a table */

/* Which of a file's frames the settings ask for, or -1 on an error. */
PetscInt64 ReaderChooseFrame(Reader *reader, PetscInt64 frames);

bool CsvOpen(Reader *reader);
bool AlensOpen(Reader *reader);
bool XyzOpen(Reader *reader);
bool LammpsDumpOpen(Reader *reader);
bool LammpsDataOpen(Reader *reader);
bool FrameOpen(Reader *reader); /* of a trajectory */

/* Joins all the parts of some bodies. */
void LammpsDataMerge(Reader *reader, int *count, void *records);

/* These leave the value alone if the text is NULL. */
bool ReaderFlag(Reader *reader, const char *column, const char *text, PetscBool *value);
bool ReaderMaterial(Reader *reader, const char *text, PetscInt *value);

/* Finds the text among names that end with NULL. A NULL text is an error. */
bool ReaderChoice(Reader *reader, const char *column, const char *text, const char *const names[], int *value);

/* CSV. The header is the first row that has one of the known names from `first` up to `end`, which `wanted` describes.
   A column's role is its index among the known names, or UNNAMED. */
typedef struct {
  int                count, first, end;
  const char *const *known;
  const char        *wanted;
} HeaderSpec;

bool CellsHeader(Reader *reader, const HeaderSpec *spec, char *names[MAX_COLUMNS]);
bool CellsAssignRole(Reader *reader, char *const names[], int c, int count, const char *const known[]);
int  CellsNextRow(Reader *reader, char *cells[MAX_COLUMNS]);

/* A table that may have only the known columns. A row has each one's text, or NULL. */
bool CellsOpenStrict(Reader *reader, const char *path, int count, const char *const known[]);
bool CellsNextStrict(Reader *reader, int count, const char *text[]);

bool HasExtension(const char *path, const char *extension);

#endif
