/* Lines, numbers and errors, for every format. */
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
  reader->text = malloc(MAX_LINE + 1);
  reader->file = reader->text ? fopen(path, "rb") : NULL;
  if (reader->file) return true;
  snprintf(reader->error, sizeof(reader->error), "%s: cannot be read: %s", path, strerror(errno));
  return false;
}

bool ReaderOpen(Reader *reader, const char *path)
{
  return ReaderOpenText(reader, path) && (HasExtension(path, ".dat") ? AlensOpen(reader) : CsvOpen(reader));
}

void ReaderClose(Reader *reader)
{
  if (reader->file) fclose(reader->file);
  free(reader->text);
}

bool ReaderFail(Reader *reader, const char *format, ...)
{
  const int used = snprintf(reader->error, sizeof(reader->error), "%.600s:%lld: ", reader->path,
                            (long long)PetscMax(reader->line, 1));
  va_list   arguments;

  va_start(arguments, format);
  vsnprintf(reader->error + used, sizeof(reader->error) - (size_t)used, format, arguments);
  va_end(arguments);
  return false;
}

/* Takes the line ends of Unix, Windows and old Macs, and drops a byte-order mark. */
bool ReaderNextLine(Reader *reader)
{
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

bool ReaderReal(Reader *reader, const char *column, const char *text, double *value)
{
  char *end;

  *value = strtod(text, &end);
  if (end == text || *end)
    return ReaderFail(reader, "%s: '%.60s' is not a number%s", column, text,
                      *end == ',' ? "; write decimals with a point" : "");
  return isfinite(*value) || ReaderFail(reader, "%s: '%.60s' is not finite", column, text);
}

/* Also takes 12.0 and 1.2e1, which is how programs that keep a table as reals write whole numbers. */
bool ReaderInteger(Reader *reader, const char *column, const char *text, PetscInt64 *value)
{
  char *end;

  errno = 0;
  *value = strtoll(text, &end, 10);
  if (end != text && !*end) return !errno || ReaderFail(reader, "%s: '%.60s' does not fit in 64 bits", column, text);
  const double real = strtod(text, &end);

  if (end == text || *end || real != floor(real))
    return ReaderFail(reader, "%s: '%.60s' is not a whole number", column, text);
  if (!(fabs(real) < 0x1p53))
    return ReaderFail(reader, "%s: '%.60s' is too large to be exact; write out its digits", column, text);
  *value = (PetscInt64)real;
  return true;
}

bool ReaderFlag(Reader *reader, const char *column, const char *text, PetscBool *value)
{
  PetscInt64 number = *value;

  if (text && !ReaderInteger(reader, column, text, &number)) return false;
  *value = number ? PETSC_TRUE : PETSC_FALSE;
  return number == 0 || number == 1 || ReaderFail(reader, "%s: %.60s is neither 0 nor 1", column, text);
}

bool ReaderMaterial(Reader *reader, const char *text, PetscInt *value)
{
  PetscInt64 number = *value;

  if (text && !ReaderInteger(reader, "material", text, &number)) return false;
  *value = (PetscInt)number;
  return (number >= INT_MIN && number <= INT_MAX) ||
         ReaderFail(reader, "material: %.60s does not fit in 32 bits", text);
}

bool ReaderChoice(Reader *reader, const char *column, const char *text, const char *const names[], int *value)
{
  char all[MESSAGE_SIZE / 4] = "";

  for (*value = 0; names[*value]; ++*value) {
    if (text && !strcasecmp(text, names[*value])) return true;
    snprintf(all + strlen(all), sizeof(all) - strlen(all), "%s%s", *value ? ", " : "", names[*value]);
  }
  return ReaderFail(reader, "%s: '%.60s' is not one of %s", column, text ? text : "", all);
}
