/* The rows and cells of a CSV file, for all our tables. */
#include <relcp/private/reader.h>
#include <strings.h>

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

/* Cuts the line into cells without their quotes and surrounding blanks. Returns their number, or 0 on an error. */
static int Split(Reader *reader, char *cells[MAX_COLUMNS])
{
  const char separator = reader->separator;
  char      *next = reader->text, *end;

  for (int count = 0; count < MAX_COLUMNS;) {
    while (IsBlank(*next, separator)) next++;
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

/* A row whose first cell is a spreadsheet's error, like #N/A or #DIV/0!, is a body and must not be lost as a comment.
 */
static bool IsComment(const char *line)
{
  line += strspn(line, " \t");
  if (*line != '#') return false;
  const size_t length = 1 + strspn(line + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");

  return strncmp(line, "#N/A", 4) != 0 && !(length > 3 && (line[length] == '!' || line[length] == '?'));
}

/* Passes over comments, and rows that are empty or hold only separators. */
static bool NextRow(Reader *reader)
{
  while (ReaderNextLine(reader))
    if (!IsComment(reader->text) && reader->text[strspn(reader->text, " \t,;\"")]) return true;
  return false;
}

/* The first comma or semicolon outside quotes, or else a tab. */
static char FindSeparator(const char *header)
{
  bool quoted = false;

  for (const char *c = header; *c; c++) {
    if (*c == '"') quoted = !quoted;
    else if (!quoted && (*c == ',' || *c == ';')) return *c;
  }
  return strchr(header, '\t') ? '\t' : ',';
}

bool CellsHeader(Reader *reader, char *names[MAX_COLUMNS], char start[MAX_NAME])
{
  if (!NextRow(reader)) {
    if (!reader->error[0]) ReaderFail(reader, "the file has no header line");
    return false;
  }
  snprintf(start, MAX_NAME, "%.63s", reader->text);
  reader->separator = FindSeparator(reader->text);
  reader->column_count = Split(reader, names);
  return reader->column_count > 0;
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
  const int count = NextRow(reader) ? Split(reader, cells) : 0;

  for (int c = 0; count && c < PetscMax(count, reader->column_count); c++) {
    const bool named = c < reader->column_count && reader->column_role[c] != UNNAMED;

    if (!named && c < count && *cells[c])
      return ReaderFail(reader, "cell %d holds '%.60s', but the header names no such column", c + 1, cells[c]);
    if (named && c >= count)
      return ReaderFail(reader, "the row has %d cells, but the header has %d", count, reader->column_count);
  }
  return count;
}

bool CellsOpenStrict(Reader *reader, const char *path, int count, const char *const known[])
{
  char *names[MAX_COLUMNS], start[MAX_NAME], all[MESSAGE_SIZE / 4] = "";

  if (!ReaderOpenText(reader, path) || !CellsHeader(reader, names, start)) return false;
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
