/* The choice of format, and the lines and errors of all. */
#include <errno.h>
#include <relcp/private/reader.h>
#include <stdarg.h>
#include <strings.h>

bool HasExtension(const char *path, const char *extension)
{
  const size_t length = strlen(path), tail = strlen(extension);

  return length >= tail && !strcasecmp(path + length - tail, extension);
}

bool ReaderOpenText(Reader *reader, const char *path)
{
  reader->path = path;
  reader->text = malloc(2 * (size_t)(MAX_LINE + 1));
  reader->spare = reader->text ? reader->text + MAX_LINE + 1 : NULL;
  reader->file = reader->text ? fopen(path, "rb") : NULL;
  if (reader->file) return true;
  snprintf(reader->error, sizeof(reader->error), "%s: cannot be read: %s", path, strerror(errno));
  return false;
}

/* LAMMPS's own examples are called data.NAME. */
static bool IsLammpsData(const char *path)
{
  const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;

  return HasExtension(path, ".data") || HasExtension(path, ".lmp") ||
         (!strncmp(name, "data.", 5) && !HasExtension(path, ".csv") && !HasExtension(path, ".tsv") &&
          !HasExtension(path, ".txt"));
}

/* A table may have such a name too. */
static bool DeclaresAtoms(const char *path)
{
  FILE *file = fopen(path, "r");
  char  line[256], word[8];
  bool  found = false;

  for (int k = 0; file && k < MAX_TITLES && !found && fgets(line, sizeof(line), file); k++)
    found = sscanf(line, " %*[0-9] %7s", word) == 1 && !strcmp(word, "atoms");
  if (file) fclose(file);
  return found;
}

bool ReaderOpen(Reader *reader, const char *path)
{
  if (!ReaderOpenText(reader, path)) return false;
  if (IsHdf5Path(path)) return FrameOpen(reader);
  if (TextFormatOf(path) == &xyz_format) return XyzOpen(reader);
  reader->held = ReaderNextLine(reader);
  if (reader->error[0]) return false;
  if (TextFormatOf(path) == &dump_format || !strncmp(reader->text, "ITEM:", 5)) return LammpsDumpOpen(reader);
  if (ReaderChooseFrame(reader, 1) < 0) return false;
  if (!strncmp(reader->text, "LAMMPS data file", 16)) return LammpsDataOpen(reader);
  if (HasExtension(path, ".dat")) return AlensOpen(reader);
  return IsLammpsData(path) && DeclaresAtoms(path) ? LammpsDataOpen(reader) : CsvOpen(reader);
}

void ReaderClose(Reader *reader)
{
  if (reader->close) reader->close(reader);
  if (reader->file) fclose(reader->file);
  free(reader->state);
  free(reader->text);
}

bool ReaderAllocate(Reader *reader, size_t size)
{
  reader->state = calloc(1, size);
  return reader->state || ReaderFail(reader, "out of memory");
}

void ReaderNote(Reader *reader, const char *format, ...)
{
  const size_t used = strlen(reader->notes);
  char         note[MESSAGE_SIZE / 4];
  va_list      arguments;

  va_start(arguments, format);
  vsnprintf(note, sizeof(note), format, arguments);
  va_end(arguments);
  if (used < MESSAGE_SIZE / 2) snprintf(reader->notes + used, MESSAGE_SIZE - used, "%.200s: %s\n", reader->path, note);
}

void ReaderSetError(Reader *reader, const char *format, ...)
{
  const int used = snprintf(reader->error, sizeof(reader->error), "%.600s:%lld: ", reader->path,
                            (long long)PetscMax(reader->line, 1));
  va_list   arguments;

  va_start(arguments, format);
  vsnprintf(reader->error + used, sizeof(reader->error) - (size_t)used, format, arguments);
  va_end(arguments);
}

/* Takes the line ends of Unix, Windows and old Macs, and drops a byte-order mark. */
bool ReaderNextLine(Reader *reader)
{
  if (reader->held) {
    reader->held = false;
    return true;
  }
  int length = 0, c = getc_unlocked(reader->file);

  if (c != EOF) reader->line++;
  const bool started = c != EOF;

  for (; c != EOF && c != '\n' && c != '\r'; c = getc_unlocked(reader->file)) {
    if (c == 0) return ReaderFail(reader, "this is not plain text; if it is UTF-16, save it as UTF-8");
    if (length == MAX_LINE) return ReaderFail(reader, "the line is longer than %d characters", MAX_LINE);
    reader->text[length++] = (char)c;
  }
  if (c == '\r' && (c = getc_unlocked(reader->file)) != '\n' && c != EOF) ungetc(c, reader->file);
  if (ferror(reader->file)) return ReaderFail(reader, "cannot be read: %s", strerror(errno));
  reader->text[length] = '\0';
  if (reader->line == 1 && !strncmp(reader->text, "\xef\xbb\xbf", 3))
    memmove(reader->text, reader->text + 3, (size_t)length - 2);
  return started;
}

int ReaderWords(Reader *reader, char *words[MAX_COLUMNS])
{
  char *rest;
  int   count = 0;

  reader->text[strcspn(reader->text, "#")] = '\0';
  for (char *word = strtok_r(reader->text, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest)) {
    if (count == MAX_COLUMNS) return ReaderFail(reader, "there are more than %d columns", MAX_COLUMNS) - 1;
    words[count++] = word;
  }
  return count;
}

int ReaderAddUserField(Reader *reader, const char *name)
{
  char *kept = reader->user_names[reader->user_count];
  bool  taken = false;

  if (FieldIsReserved(name)) return ReaderFail(reader, "%s: the name is reserved", name) - 1;
  if (reader->user_count == MAX_COLUMNS) return ReaderFail(reader, "there are more than %d columns", MAX_COLUMNS) - 1;
  /* Another program's fx is not ours, and the two have to share a table. */
  for (int c = 0; c < KNOWN_COLUMNS; c++) taken = taken || !strcasecmp(name, column_names[c]);
  if (snprintf(kept, MAX_NAME, "%s%s", taken ? "file_" : "", name) >= MAX_NAME)
    return ReaderFail(reader, "%.60s...: the name is longer than %d characters", name, MAX_NAME - 1) - 1;
  for (int k = 0; k < reader->user_count; k++)
    if (!strcasecmp(kept, reader->user_names[k]))
      return ReaderFail(reader, "%.60s: the column appears twice", name) - 1;
  return reader->user_count++;
}

PetscInt64 ReaderChooseFrame(Reader *reader, PetscInt64 frames)
{
  const PetscInt64 wanted = reader->settings.frame, frame = wanted < 0 ? frames + wanted : wanted;

  if (frame >= 0 && frame < frames) return frame;
  snprintf(reader->error, sizeof(reader->error), "%.600s: -relcp_bodies_frame is %lld, but the file has %lld frame%s",
           reader->path, (long long)wanted, (long long)frames, frames == 1 ? "" : "s");
  return -1;
}
