/* Finds a table's header among its titles and comments, and what separates its cells. */
#include "io/formats/cells.h"
#include "io/formats/roles.h"
#include <strings.h>

typedef struct {
  int  cells, filled;          /* all; and up to the last that is not empty */
  int  known, wanted, numbers; /* names in the HeaderSpec; those that mark a header; numbers */
  int  values;                 /* the numbers, without names like d1 */
  bool has_names, is_mapped;   /* in a body table: it has names that we know; it is data, by the mapping */
} CellCounts;

/* A line above the present one, which may turn out to be the header. */
typedef struct {
  char      *text;
  PetscInt64 line;
} Earlier;

typedef struct {
  const HeaderSpec *spec;
  BodyHeader       *body; /* NULL for other tables */
  char            **names;
  Earlier           comment, title;
  int               titles;
  FirstOccurrence   first;
} Search;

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

/* In a row of numbers a comma may mark decimals. It does so if blanks part the row into words that have at most one
   comma each, with digits on both sides. */
static char FindDataSeparator(const char *row)
{
  int words = 0;

  if (!strchr(row, '"') && strchr(row, ';')) return ';';
  for (const char *word = row; *(word += strspn(word, " \t")); words++) {
    const size_t length = strcspn(word, " \t"), before = strcspn(word, ", \t");

    if (before < length &&
        (!before || before + 1 == length || before + 1 + strspn(word + before + 1, "0123456789+-eEdD") != length))
      return FindSeparator(row);
    word += length;
  }
  return (char)(words < 2 ? ',' : strchr(row, '\t') && !strchr(row, ' ') ? '\t' : ' ');
}

/* Splits a copy of the line into search->names, and counts its kinds of cells. */
static CellCounts CountCells(Reader *reader, const Search *search, const char *line, char separator)
{
  const HeaderSpec *spec = search->spec;
  char *const      *cells = search->names;
  CellCounts        counts = {0};
  int               names = 0, letters = 0;

  snprintf(reader->spare, MAX_LINE + 1, "%s", line);
  reader->separator = separator;
  reader->column_count = counts.cells = CellsSplit(reader, reader->spare, search->names);
  for (int c = 0; c < counts.cells; c++) {
    const bool number = strpbrk(cells[c], "0123456789") && !cells[c][strspn(cells[c], "0123456789+-.,eEdD")];

    if (!*cells[c]) continue;
    counts.filled = c + 1;
    counts.numbers += number;
    counts.values += number && !strchr("eEdD", cells[c][0]);
    letters += !cells[c][1] && strchr("abcABC", cells[c][0]);
    for (int role = 0; role < spec->count; role++)
      if (!strcasecmp(cells[c], spec->known[role]))
        counts.known++, counts.wanted += role >= spec->first && role < spec->end;
    if (search->body) names += MappingHasName(reader->settings.columns, cells[c]) || (!number && NameIsKnown(cells[c]));
  }
  /* Among numbers, A and B are more likely the types of particles than the names of semi-axes. */
  if (search->body && counts.values && letters < 3) counts.wanted -= letters, names -= letters;
  counts.has_names = names > counts.values &&
                     (names == counts.filled || (names >= 2 && (separator != ' ' || 2 * names >= counts.filled)));
  counts.is_mapped = search->body && MappingFitsData(reader, counts.cells, cells);
  return counts;
}

/* A title may contain a column's name as one of its words. So with spaces as separators, most cells must be names. */
static bool IsHeader(const Reader *reader, CellCounts counts)
{
  return counts.wanted && (reader->separator != ' ' || (2 * counts.known > counts.cells && !counts.numbers));
}

/* Skipping such a row as a title would lose it silently. */
static bool IsData(CellCounts counts)
{
  return counts.is_mapped || (counts.numbers >= 2 && 2 * counts.numbers > counts.cells && !counts.has_names);
}

/* NumPy writes the header as a comment. That is accepted if the next row has as many cells, and is not itself a
   header. */
static bool HeaderFromComment(Reader *reader, const Search *search, CellCounts row)
{
  const char *comment = search->comment.text;

  if (!comment || !row.numbers) return false;
  const CellCounts counts = CountCells(reader, search, comment, FindSeparator(comment));

  return reader->held = IsHeader(reader, counts) && (counts.cells == row.cells || reader->separator == ';');
}

static bool NamesRow(CellCounts header, CellCounts row, bool is_data)
{
  if (header.filled != row.filled && header.cells != row.cells) return false;
  if (!header.has_names) return is_data && !header.values && row.numbers;
  return !row.has_names && (header.filled > 1 || row.values);
}

/* A body table's header that has none of our sizes is known by the row below it, which has as many cells. The two need
   not have the same separator: some programs mix tabs and spaces. */
static bool HeaderFromEarlier(Reader *reader, const Search *search, const Earlier *earlier, bool is_data)
{
  if (!earlier->text) return false;
  const char own = FindSeparator(earlier->text);
  const char tries[][2] = {{own, own}, {(char)(own == '\t' ? ' ' : own), FindDataSeparator(reader->text)}, {own, own}};

  for (int t = 0; t < 3; t++) {
    const CellCounts row = CountCells(reader, search, reader->text, tries[t][1]);
    const CellCounts header = CountCells(reader, search, earlier->text, tries[t][0]);

    /* The last try takes known names in any case, so that the error is about the row that does not fit them. */
    if (t < 2 ? NamesRow(header, row, is_data) : header.has_names && is_data) {
      reader->separator = tries[t][1];
      search->body->line = earlier->line;
      return reader->held = true;
    }
  }
  return false;
}

/* pandas numbers the columns from 0 if they have no names. */
static bool CountsColumns(const Search *search, CellCounts row)
{
  char number[16];

  for (int c = 0; c < row.cells; c++) {
    snprintf(number, sizeof(number), "%d", c);
    if (strcmp(search->names[c], number) != 0) return false;
  }
  return row.cells > 2;
}

static bool TakeNoHeader(Reader *reader, const Search *search)
{
  const CellCounts row = CountCells(reader, search, reader->text, FindDataSeparator(reader->text));

  if (!reader->settings.columns || !row.cells) return false;
  if (CountsColumns(search, row))
    return ReaderFail(reader, "'%.60s' may number the columns or be a body; put # before it, or write its 0 as 0.0",
                      reader->text);
  search->body->unnamed = row.filled;
  return reader->held = true;
}

static bool Remember(Reader *reader, Earlier *earlier, const char *text)
{
  free(earlier->text);
  *earlier = (Earlier){strdup(text), reader->line};
  return earlier->text || ReaderFail(reader, "out of memory");
}

static bool TitleHasNames(Reader *reader, const Search *search)
{
  const char *title = search->title.text;
  const bool  has_names = search->body && title && CountCells(reader, search, title, FindSeparator(title)).has_names;

  reader->error[0] = '\0';
  return has_names;
}

/* Looks at a row that is neither empty nor a comment. Sets `is_data` if the search ends with it. */
static bool TryRow(Reader *reader, Search *search, bool *is_data)
{
  const char      *text = reader->text;
  const CellCounts data = search->body ? CountCells(reader, search, text, FindDataSeparator(text)) : (CellCounts){0};

  reader->error[0] = '\0';
  const CellCounts row = CountCells(reader, search, text, FindSeparator(text));

  if (strstr(reader->error, "more than")) return false;
  *is_data = IsData(row) || IsData(data);
  if (search->body) search->body->line = reader->line;
  bool found = (IsHeader(reader, row) && !data.is_mapped) || HeaderFromComment(reader, search, row);

  if (!found && search->body) {
    found = HeaderFromEarlier(reader, search, &search->title, *is_data);
    search->titles -= found;
    found = found || ((row.numbers || *is_data) && HeaderFromEarlier(reader, search, &search->comment, *is_data));
  }
  reader->error[0] = '\0';
  return found || (search->body && *is_data && TakeNoHeader(reader, search));
}

static bool FindHeader(Reader *reader, Search *search)
{
  while (search->titles <= MAX_TITLES && ReaderNextLine(reader)) {
    bool is_data = false;

    if (CellsIsEmpty(reader->text)) continue;
    if (CellsIsComment(reader->text)) {
      if (!Remember(reader, &search->comment, reader->text + strspn(reader->text, " \t#"))) return false;
      continue;
    }
    if (!search->first.line) {
      search->first.line = reader->line;
      snprintf(search->first.text, sizeof(search->first.text), "%.60s", reader->text);
    }
    /* A title may have a stray quote, so lines are joined only where data is likely. */
    if (TitleHasNames(reader, search) && !CellsJoinLines(reader)) return false;
    if (TryRow(reader, search, &is_data)) return true;
    if (reader->error[0] || is_data || !Remember(reader, &search->title, reader->text)) return false;
    search->titles++;
  }
  /* A body table may have a header and no rows. */
  return !reader->error[0] && search->titles-- == 1 && TitleHasNames(reader, search);
}

static bool RunSearch(Reader *reader, Search *search)
{
  const bool found = FindHeader(reader, search);

  free(search->comment.text);
  free(search->title.text);
  if (found && search->titles)
    ReaderNote(reader, "taking the %d row%s above line %lld as a title", search->titles, search->titles > 1 ? "s" : "",
               (long long)(search->body ? search->body->line : reader->line));
  if (found || reader->error[0]) return found;
  if (!search->first.line) return ReaderFail(reader, "the file has no header line");
  reader->line = search->first.line;
  return ReaderFail(reader, "'%s' is not a header that names %s, and none follows before the data%s",
                    search->first.text, search->spec->wanted,
                    search->body ? "; name the columns in their order, as in -relcp_bodies_columns 'x,y,z,radius'"
                                 : "");
}

bool CellsHeader(Reader *reader, const HeaderSpec *spec, char *names[MAX_COLUMNS])
{
  return RunSearch(reader, &(Search){.spec = spec, .names = names});
}

bool CellsBodyHeader(Reader *reader, BodyHeader *header, char *names[MAX_COLUMNS])
{
  const HeaderSpec spec = {KNOWN_COLUMNS, COLUMN_RADIUS, COLUMN_VELOCITY, column_names, "the columns"};

  *header = (BodyHeader){0};
  return RunSearch(reader, &(Search){.spec = &spec, .body = header, .names = names});
}
