/* Chooses a body file's format from its head. The file's name only breaks ties, and chooses whose message a file gets
   that fits no format.

   A table may have any title, and so may the other formats. So marks that could be a title's count only if the file has
   no header of a table. */
#include "io/formats/stream.h"
#include <strings.h>

/* Where several formats fit, and the name says nothing, the first is taken. */
typedef enum { DUMP, ALENS, LAMMPS_DATA, XYZ, TABLE, TRAJECTORY, FORMATS } Format;

typedef enum { NO_FIT, FITS_IF_NAMED, FITS_UNLESS_TABLE, CERTAIN } Fit;

enum { ROD_NUMBERS = 8, XYZ_WORDS = 4 }; /* the fewest in a row of these formats */

typedef struct {
  const char *text; /* without the blanks before it */
  int         words, numbers;
  bool        starts_with_number, has_commas; /* or semicolons */
} Line;

/* What the lines so far have shown. */
typedef struct {
  Fit  fit[FORMATS];
  int  lines, filled;              /* all, and those that have words */
  int  count_line;                 /* the number of the first filled line, if that is one number alone */
  int  comment_numbers;            /* on the line after that, if it has nothing else */
  bool past_first_row;             /* of those that follow aLENS's two header lines */
  bool atoms, types, box, section; /* the marks of a LAMMPS data file */
} Evidence;

static void Raise(Evidence *evidence, Format format, Fit fit)
{
  evidence->fit[format] = PetscMax(evidence->fit[format], fit);
}

static bool StartsWith(const char *text, const char *start)
{
  return !strncmp(text, start, strlen(start));
}

static Line Describe(const char *text)
{
  static const char separators[] = " \t,;\"";
  Line              line = {.text = text + strspn(text, " \t")};

  for (const char *word = line.text; *(word += strspn(word, separators)) && *word != '#'; line.words++) {
    const size_t length = strcspn(word, separators);
    const bool   number = strchr("0123456789+-.", *word) && strspn(word, "0123456789+-.eEdD") >= length;

    line.numbers += number;
    if (!line.words) line.starts_with_number = number;
    word += length;
  }
  line.has_commas = strcspn(line.text, ",;") < strcspn(line.text, "#");
  return line;
}

/* Whether word k of the line, counted from 0, is this one. */
static bool HasWord(const Line *line, int k, const char *wanted)
{
  const char *word = line->text;

  for (; k > 0; k--) word += strcspn(word, " \t"), word += strspn(word, " \t");
  return strcspn(word, " \t#") == strlen(wanted) && StartsWith(word, wanted);
}

static bool HasKey(const Line *line, const char *key)
{
  const size_t length = strlen(key);

  for (const char *sign = strchr(line->text, '='); sign; sign = strchr(sign + 1, '=')) {
    size_t end = (size_t)(sign - line->text);

    while (end && strchr(" \t", line->text[end - 1])) end--;
    if (end >= length && !strncasecmp(line->text + end - length, key, length)) return true;
  }
  return false;
}

static void LookForDump(Evidence *evidence, const Line *line)
{
  if (!StartsWith(line->text, "ITEM:")) return;
  const bool known = HasWord(line, 1, "NUMBER") || HasWord(line, 1, "ATOMS") || HasWord(line, 1, "TIMESTEP");

  /* A dump's line of column names can pass for a table's header. */
  Raise(evidence, DUMP, known ? CERTAIN : FITS_UNLESS_TABLE);
}

static void LookForAlens(Evidence *evidence, const Line *line)
{
  const bool rod = (HasWord(line, 0, "C") || HasWord(line, 0, "S")) && line->numbers == line->words - 1;
  const bool link = strchr("LEP", *line->text) && line->words == 3 && line->numbers == 2;

  if (!line->words) return;
  if (rod && line->numbers >= ROD_NUMBERS - 1) Raise(evidence, ALENS, FITS_UNLESS_TABLE);
  /* A rod within the first two lines may be the row of a table whose first column is text. */
  if (evidence->lines <= 2) evidence->past_first_row = rod;
  if (evidence->lines <= 2 || evidence->past_first_row || link) return;
  evidence->past_first_row = true;
  if (rod && line->numbers >= ROD_NUMBERS) Raise(evidence, ALENS, CERTAIN);
}

static void LookForLammpsData(Evidence *evidence, const Line *line)
{
  evidence->atoms = evidence->atoms || (line->starts_with_number && line->words == 2 && HasWord(line, 1, "atoms"));
  evidence->types = evidence->types || (line->starts_with_number && HasWord(line, 1, "atom"));
  evidence->box = evidence->box || (line->starts_with_number && HasWord(line, 2, "xlo"));
  evidence->section = evidence->section || (line->words == 1 && HasWord(line, 0, "Atoms"));
  const int  marks = evidence->atoms + evidence->types + evidence->box + evidence->section;
  const bool titled = evidence->lines == 1 && StartsWith(line->text, "LAMMPS data file");

  if (marks) Raise(evidence, LAMMPS_DATA, FITS_IF_NAMED);
  if (marks > 1 || titled) Raise(evidence, LAMMPS_DATA, FITS_UNLESS_TABLE);
  if (marks > 1 && evidence->section) Raise(evidence, LAMMPS_DATA, CERTAIN);
}

static void LookForXyz(Evidence *evidence, const Line *line, Format named)
{
  const int after_count = evidence->count_line ? evidence->lines - evidence->count_line : 0;

  if (evidence->filled == 1 && line->words == 1 && line->numbers == 1) {
    evidence->count_line = evidence->lines;
    Raise(evidence, XYZ, FITS_IF_NAMED);
  }
  if (evidence->filled <= 3 && (HasKey(line, "Properties") || HasKey(line, "Lattice")))
    Raise(evidence, XYZ, after_count == 1 && HasKey(line, "Properties") ? CERTAIN : FITS_UNLESS_TABLE);
  if (after_count == 1 && line->numbers == line->words) evidence->comment_numbers = line->numbers;
  if (after_count != 2 || line->words < XYZ_WORDS || line->has_commas) return;
  /* Plain XYZ has no mark of its own. A comment that is like the rows is itself a row, of a table without a header. */
  if (named == XYZ && line->words == XYZ_WORDS) Raise(evidence, XYZ, CERTAIN);
  else Raise(evidence, XYZ, evidence->comment_numbers == line->words ? FITS_IF_NAMED : FITS_UNLESS_TABLE);
}

static void LookForTable(Evidence *evidence, const Line *line)
{
  if (line->numbers >= 2 && (line->starts_with_number || line->has_commas)) Raise(evidence, TABLE, FITS_IF_NAMED);
}

/* FORMATS if the name says nothing. */
static Format FormatOfName(const char *path)
{
  const char *slash = strrchr(path, '/');
  char        name[FILENAME_MAX];

  snprintf(name, sizeof(name), "%s", slash ? slash + 1 : path);
  if (HasExtension(name, ".gz")) name[strlen(name) - 3] = '\0';
  if (IsHdf5Path(name)) return TRAJECTORY;
  if (TextFormatOf(name) != &csv_format) return TextFormatOf(name) == &xyz_format ? XYZ : DUMP;
  if (HasExtension(name, ".dat")) return ALENS;
  if (HasExtension(name, ".csv") || HasExtension(name, ".tsv") || HasExtension(name, ".txt")) return FORMATS;
  /* LAMMPS's own examples are called data.NAME. */
  return HasExtension(name, ".data") || HasExtension(name, ".lmp") || StartsWith(name, "data.") ? LAMMPS_DATA : FORMATS;
}

static Format Choose(const Evidence *evidence, Format named, bool has_header)
{
  for (Fit least = CERTAIN; least >= FITS_UNLESS_TABLE; least--) {
    if (named < FORMATS && evidence->fit[named] >= least) return named;
    for (Format format = 0; format < FORMATS; format++)
      if (evidence->fit[format] >= least) return format;
    if (has_header) return TABLE;
  }
  if (named < FORMATS && evidence->fit[named]) return named;
  /* Tables are often named like LAMMPS data files, which would have shown some mark. */
  return evidence->fit[TABLE] || named == FORMATS || named == LAMMPS_DATA ? TABLE : named;
}

/* FORMATS on an error. */
static Format Detect(Reader *reader)
{
  const Format named = FormatOfName(reader->path);
  Evidence     evidence = {0};
  Format       format = FORMATS;
  Reader      *trial = calloc(1, sizeof(Reader));

  if (trial && StreamOpenHead(trial, reader)) {
    while (ReaderNextLine(trial)) {
      const Line line = Describe(trial->text);

      evidence.lines++, evidence.filled += line.words > 0;
      LookForDump(&evidence, &line);
      LookForAlens(&evidence, &line);
      LookForLammpsData(&evidence, &line);
      LookForXyz(&evidence, &line, named);
      LookForTable(&evidence, &line);
    }
    trial->error[0] = '\0';
    format = Choose(&evidence, named, false);
    if (format != Choose(&evidence, named, true) && ReaderRewind(trial) && CsvOpen(trial)) format = TABLE;
  } else ReaderFailFile(reader, "out of memory");
  if (trial) ReaderClose(trial);
  free(trial);
  return format;
}

bool ReaderOpen(Reader *reader, const char *path)
{
  static const struct {
    bool (*open)(Reader *reader);
    bool has_frames;
  } readers[FORMATS] = {
      [DUMP] = {LammpsDumpOpen, true}, [ALENS] = {AlensOpen, false}, [LAMMPS_DATA] = {LammpsDataOpen, false},
      [XYZ] = {XyzOpen, true},         [TABLE] = {CsvOpen, false},   [TRAJECTORY] = {FrameOpen, true}};
  Head head;

  if (!StreamOpen(reader, path, &head)) return false;
  if (BinaryIsHdf5(&head))
    return head.compressed ? ReaderFailFile(reader, "this is an HDF5 file compressed with gzip; unpack it first")
                           : FrameOpen(reader);
  if (!BinaryRefuse(reader, &head)) return false;
  const Format format = Detect(reader);

  if (format == FORMATS || (!readers[format].has_frames && ReaderChooseFrame(reader, 1) < 0)) return false;
  if (!readers[format].open(reader)) return false;
  StreamVerifyAtEnd(reader);
  return true;
}
