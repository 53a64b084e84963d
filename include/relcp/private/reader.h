/* Readers of input files, one row at a time. They run on one rank and make no PETSc calls. */
#ifndef RELCP_READER_H
#define RELCP_READER_H

#include <relcp/private/tables.h>

#ifndef MAX_LINE
#define MAX_LINE (1 << 20) /* the fuzzer sets one that its inputs can reach */
#endif

enum { MAX_COLUMNS = 1024, MAX_NAME = 128, MAX_TITLES = 100, UNNAMED = -1 };
enum { MAX_DECLARED = 2000000000 }; /* of the rows that a file says it has */

/* The first cell of a table that showed each way of writing decimals. */
typedef struct {
  PetscInt64 line;
  char       text[64];
} Sighting;

typedef struct {
  Sighting point, comma, doubtful; /* the last is like 1,234 */
} Decimals;

typedef struct Reader Reader;

struct Reader {
  const char  *path;
  ReadSettings settings;
  FILE        *file;
  char        *text, *spare; /* the present line, without its end; and room for another */
  bool         held;         /* the next line is the present one again */
  PetscInt64   line, bodies;
  char         error[MESSAGE_SIZE], notes[MESSAGE_SIZE];
  List         joints; /* those that a body file holds */

  /* Known once the file is open. */
  FileBox box;
  bool    in_parts; /* each body comes as several records, for LammpsDataMerge() */
  int     user_count;
  char    user_names[MAX_COLUMNS][MAX_NAME];

  /* The format's part: reads the next body and its extra values. Returns false at the end or on an error. */
  bool (*next)(Reader *reader, Record *record);
  void (*close)(Reader *reader);
  void    *state;     /* from calloc() */
  char     separator; /* of a table's cells */
  Decimals decimals;
  int      column_count, column_role[MAX_COLUMNS];
};

/* Picks the format by the name of the file, or else by how it starts. On failure reader->error says why. Close the
 * reader in either case. */
bool ReaderOpen(Reader *reader, const char *path);
bool ReaderOpenText(Reader *reader, const char *path); /* of no format yet */
void ReaderClose(Reader *reader);

/* For the formats. Those that return bool return false at the end of the file or on an error. */
bool ReaderNextLine(Reader *reader);
void ReaderSetError(Reader *reader, const char *format, ...) __attribute__((format(printf, 2, 3)));
void ReaderNote(Reader *reader, const char *format, ...) __attribute__((format(printf, 2, 3))); /* a line for the log */
bool ReaderAllocate(Reader *reader, size_t size);                                               /* reader->state */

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

/* The first also takes what is not finite. The last is for a user field, which must keep all of it. */
bool ReaderNumber(Reader *reader, const char *column, const char *text, double *value);
bool ReaderReal(Reader *reader, const char *column, const char *text, double *value);
bool ReaderInteger(Reader *reader, const char *column, const char *text, PetscInt64 *value);
bool ReaderCount(Reader *reader, const char *what, const char *text, PetscInt64 *value);
bool ReaderUserValue(Reader *reader, const char *column, const char *text, double *value);
bool ReaderCheckDecimals(Reader *reader); /* at the end of a table */

/* Which of a file's frames the settings ask for, or -1 on an error. */
PetscInt64 ReaderChooseFrame(Reader *reader, PetscInt64 frames);

bool CsvOpen(Reader *reader);
bool AlensOpen(Reader *reader);
bool XyzOpen(Reader *reader);
bool LammpsDumpOpen(Reader *reader);
bool LammpsDataOpen(Reader *reader);
bool FrameOpen(Reader *reader); /* of a trajectory */

/* Joins all the parts of some bodies, which have no user fields. */
void LammpsDataMerge(Reader *reader, int *count, void *records);

/* These leave the value alone if the text is NULL. */
bool ReaderFlag(Reader *reader, const char *column, const char *text, PetscBool *value);
bool ReaderMaterial(Reader *reader, const char *text, PetscInt *value);

/* Finds the text, which is needed, among names that end with NULL. */
bool ReaderChoice(Reader *reader, const char *column, const char *text, const char *const names[], int *value);

/* CSV. The header is the first row that has one of the known names from `first` up to `end`, which `wanted` describes.
   A column's role is its index among the known names, or UNNAMED. */
typedef struct {
  int                count, first, end;
  const char *const *known;
  const char        *wanted;
} Heading;

bool CellsHeader(Reader *reader, const Heading *heading, char *names[MAX_COLUMNS]);
bool CellsAssignRole(Reader *reader, char *const names[], int c, int count, const char *const known[]);
int  CellsNextRow(Reader *reader, char *cells[MAX_COLUMNS]);

/* A table that may have only the known columns. A row has each one's text, or NULL. */
bool CellsOpenStrict(Reader *reader, const char *path, int count, const char *const known[]);
bool CellsNextStrict(Reader *reader, int count, const char *text[]);

bool HasExtension(const char *path, const char *extension);

#endif
