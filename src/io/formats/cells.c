/* Splits CSV files into rows and cells, for all our tables. */
#include "io/formats/cells.h"
#include <strings.h>

enum { MAX_ROW_LINES = 100 }; /* so that a stray quote is found near its line */

static bool IsBlank(char c, char separator)
{
  return (c == ' ' || c == '\t') && c != separator;
}

/* Moves a quoted cell's text to its start, and returns what follows the closing quote, or NULL if there is none. */
static char *Unquote(char *cell, char **end)
{
  char *from = cell + 1;

  for (*end = cell; *from; from++) {
    if (*from == '"' && *++from != '"') return from;
    *(*end)++ = *from;
  }
  return NULL;
}

int CellsSplit(Reader *reader, char *next, char *cells[MAX_COLUMNS])
{
  const char separator = reader->separator;
  char      *end;

  /* If spaces separate the cells, a run of blanks is one separator. */
  for (end = next; separator == ' ' && *end; end++)
    if (*end == '\t') *end = ' ';
  while (separator == ' ' && end > next && end[-1] == ' ') *--end = '\0';
  for (int count = 0; count < MAX_COLUMNS;) {
    while (IsBlank(*next, separator == ' ' ? 0 : separator)) next++;
    char *cell = cells[count++] = next;

    if (*cell == '"') {
      next = Unquote(cell, &end);
      while (next && IsBlank(*next, separator)) next++;
      if (!next || (*next && *next != separator)) return ReaderFail(reader, "cell %d has a stray quote", count);
    } else {
      while (*next && *next != separator) next++;
      end = next;
    }
    const bool last = !*next++;

    while (end > cell && IsBlank(end[-1], 0)) end--;
    *end = '\0';
    if (last) return count;
  }
  return ReaderFail(reader, "there are more than %d columns", MAX_COLUMNS);
}

/* A row that starts with a spreadsheet's error, like #N/A or #DIV/0!, is data and must not be dropped as a comment. */
bool CellsIsComment(const char *line)
{
  line += strspn(line, " \t");
  if (*line != '#') return false;
  const size_t length = 1 + strspn(line + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");

  return strncmp(line, "#N/A", 4) != 0 && !(length > 3 && (line[length] == '!' || line[length] == '?'));
}

bool CellsIsEmpty(const char *line)
{
  return !line[strspn(line, " \t,;\"")];
}

/* Whether the line ends within a quoted cell. */
static bool EndsInQuotes(const char *line, char separator)
{
  bool quoted = false, at_start = true;

  for (const char *c = line; *c; c++) {
    if (*c == '"' && quoted && c[1] == '"') c++;
    else if (*c == '"' && (quoted || at_start)) quoted = !quoted;
    at_start = !quoted && (*c == separator || (at_start && IsBlank(*c, separator)));
  }
  return quoted;
}

bool CellsJoinLines(Reader *reader)
{
  const PetscInt64 first = reader->line;

  for (int lines = 1; strchr(reader->text, '"') && EndsInQuotes(reader->text, reader->separator); lines++) {
    const size_t length = strlen(reader->text);

    memcpy(reader->spare, reader->text, length);
    if (lines == MAX_ROW_LINES || !ReaderNextLine(reader) || length + 1 + strlen(reader->text) > MAX_LINE) {
      reader->line = first;
      return !reader->error[0] && ReaderFail(reader, "a cell has a stray quote, which is not closed");
    }
    memmove(reader->text + length + 1, reader->text, strlen(reader->text) + 1);
    memcpy(reader->text, reader->spare, length);
    reader->text[length] = ' ';
  }
  return true;
}

static bool NextRow(Reader *reader)
{
  while (ReaderNextLine(reader))
    if (!CellsIsComment(reader->text) && !CellsIsEmpty(reader->text)) return CellsJoinLines(reader);
  if (!reader->error[0]) ReaderCheckDecimals(reader);
  return false;
}

bool CellsAssignRole(Reader *reader, char *const names[], int c, int count, const char *const known[])
{
  reader->column_role[c] = UNNAMED;
  for (int earlier = 0; earlier < c && *names[c]; earlier++)
    if (!strcasecmp(names[earlier], names[c])) return ReaderFail(reader, "%.60s: the column appears twice", names[c]);
  for (int role = 0; role < count; role++)
    if (!strcasecmp(names[c], known[role])) reader->column_role[c] = role;
  return true;
}

int CellsNextRow(Reader *reader, char *cells[MAX_COLUMNS])
{
  const int count = NextRow(reader) ? CellsSplit(reader, reader->text, cells) : 0;

  for (int c = 0; count && c < PetscMax(count, reader->column_count); c++) {
    const bool named = c < reader->column_count && reader->column_role[c] != UNNAMED;

    if (!named && c < count && *cells[c])
      return ReaderFail(reader, "cell %d holds '%.60s', but the header names no such column%s", c + 1, cells[c],
                        reader->separator == ',' ? "; if commas mark decimals too, part the cells with semicolons"
                                                 : "");
    if (named && c >= count)
      return ReaderFail(reader, "the row has %d cells, but the header has %d", count, reader->column_count);
  }
  return count;
}

bool CellsOpenStrict(Reader *reader, const char *path, int count, const char *const known[])
{
  char *names[MAX_COLUMNS], all[MESSAGE_SIZE / 4] = "";

  if (!ReaderOpenText(reader, path) ||
      !CellsHeader(reader, &(HeaderSpec){count, 0, count, known, "any known column"}, names))
    return false;
  for (int role = 0; role < count; role++)
    snprintf(all + strlen(all), sizeof(all) - strlen(all), "%s%s", role ? "," : "", known[role]);
  for (int c = 0; c < reader->column_count; c++) {
    if (!CellsAssignRole(reader, names, c, count, known)) return false;
    if (*names[c] && reader->column_role[c] == UNNAMED)
      return ReaderFail(reader, "%.60s: no such column; the columns are %s", names[c], all);
  }
  return true;
}

bool CellsNextStrict(Reader *reader, int count, const char *text[])
{
  char     *cells[MAX_COLUMNS] = {0};
  const int found = CellsNextRow(reader, cells);
  for (int role = 0; role < count; role++) text[role] = NULL;
  for (int c = 0; c < PetscMin(found, reader->column_count); c++)
    if (reader->column_role[c] != UNNAMED && cells[c] && *cells[c]) text[reader->column_role[c]] = cells[c];
  return found > 0;
}
