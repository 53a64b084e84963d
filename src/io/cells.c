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
static int Split(Reader *reader, char *next, char *cells[MAX_COLUMNS])
{
  const char separator = reader->separator;
  char      *end;

  /* Between spaces, no cell is empty. */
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

/* A row whose first cell is a spreadsheet's error, like #N/A or #DIV/0!, is a body and must not be lost as a comment.
 */
static bool IsComment(const char *line)
{
  line += strspn(line, " \t");
  if (*line != '#') return false;
  const size_t length = 1 + strspn(line + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");

  return strncmp(line, "#N/A", 4) != 0 && !(length > 3 && (line[length] == '!' || line[length] == '?'));
}

static bool IsEmpty(const char *line)
{
  return !line[strspn(line, " \t,;\"")];
}

static bool NextRow(Reader *reader)
{
  while (ReaderNextLine(reader))
    if (!IsComment(reader->text) && !IsEmpty(reader->text)) return true;
  if (!reader->error[0]) ReaderCheckDecimals(reader);
  return false;
}

/* The first comma or semicolon outside quotes, or else a tab, or else a space. */
static char FindSeparator(const char *header)
{
  bool quoted = false;

  for (const char *c = header; *c; c++) {
    if (*c == '"') quoted = !quoted;
    else if (!quoted && (*c == ',' || *c == ';')) return *c;
  }
  header += strspn(header, " ");
  const char *gap = header + strcspn(header, " ");

  return strchr(header, '\t') ? '\t' : gap[strspn(gap, " ")] ? ' ' : ',';
}

typedef struct {
  int cells, known, wanted, numbers;
} Census;

/* Splits the line in reader->spare. */
static Census TakeCensus(Reader *reader, const Heading *heading, char *cells[MAX_COLUMNS])
{
  Census census = {0};

  reader->separator = FindSeparator(reader->spare);
  census.cells = Split(reader, reader->spare, cells);
  for (int c = 0; c < census.cells; c++) {
    census.numbers += strpbrk(cells[c], "0123456789") && !cells[c][strspn(cells[c], "0123456789+-.,eEdD")];
    for (int role = 0; role < heading->count; role++)
      if (!strcasecmp(cells[c], heading->known[role]))
        census.known++, census.wanted += role >= heading->first && role < heading->end;
  }
  return census;
}

/* A sentence may name a column too. */
static bool IsHeader(const Reader *reader, Census census)
{
  return census.wanted && (reader->separator != ' ' || (2 * census.known > census.cells && !census.numbers));
}

/* NumPy writes the header as a comment. It counts if the next row has as many cells, and is no header itself. */
static bool TakeComment(Reader *reader, const Heading *heading, char *comment, Census row, char *names[MAX_COLUMNS])
{
  if (!comment || !row.numbers) return false;
  snprintf(reader->spare, MAX_LINE + 1, "%s", comment + strspn(comment, " \t#"));
  const Census census = TakeCensus(reader, heading, names);

  reader->column_count = census.cells;
  return reader->held = IsHeader(reader, census) && (census.cells == row.cells || reader->separator == ';');
}

static bool FindHeader(Reader *reader, const Heading *heading, char **comment, char *names[MAX_COLUMNS],
                       Sighting *first)
{
  for (int titles = 0; titles <= MAX_TITLES && ReaderNextLine(reader);) {
    if (IsEmpty(reader->text)) continue;
    if (IsComment(reader->text)) {
      free(*comment);
      *comment = strdup(reader->text);
      continue;
    }
    if (!first->line) first->line = reader->line, snprintf(first->text, sizeof(first->text), "%.60s", reader->text);
    memcpy(reader->spare, reader->text, strlen(reader->text) + 1);
    const Census census = TakeCensus(reader, heading, names);

    reader->column_count = census.cells;
    if (strstr(reader->error, "more than")) return false;
    const bool found = IsHeader(reader, census) || TakeComment(reader, heading, *comment, census, names);

    reader->error[0] = '\0';
    if (found && titles)
      ReaderNote(reader, "taking the %d row%s above line %lld as a title", titles, titles > 1 ? "s" : "",
                 (long long)reader->line);
    if (found) return true;
    /* Passing over data as if it were a title would lose it silently. */
    if (census.numbers >= 2 && 2 * census.numbers > census.cells) return false;
    titles++;
  }
  return false;
}

bool CellsHeader(Reader *reader, const Heading *heading, char *names[MAX_COLUMNS])
{
  Sighting   first = {0};
  char      *comment = NULL;
  const bool found = FindHeader(reader, heading, &comment, names, &first);

  free(comment);
  if (found || reader->error[0]) return found;
  if (!first.line) return ReaderFail(reader, "the file has no header line");
  reader->line = first.line;
  return ReaderFail(reader, "'%s' is not a header that names %s, and none follows before the data", first.text,
                    heading->wanted);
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
  const int count = NextRow(reader) ? Split(reader, reader->text, cells) : 0;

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
      !CellsHeader(reader, &(Heading){count, 0, count, known, "any known column"}, names))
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
