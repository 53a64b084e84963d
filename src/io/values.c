/* The numbers and words in a file's cells. */
#include <errno.h>
#include <relcp/private/reader.h>
#include <strings.h>

#define DIGITS "0123456789"

static void Sight(const Reader *reader, Sighting *sighting, const char *text)
{
  if (sighting->line) return;
  sighting->line = reader->line;
  snprintf(sighting->text, sizeof(sighting->text), "%.60s", text);
}

/* In a table whose cells are not parted by semicolons, such a comma may also group thousands. */
static bool IsDoubtful(const Reader *reader, const char *text)
{
  text += *text == '-' || *text == '+';
  const size_t whole = strspn(text, DIGITS);

  return reader->separator != ';' && *text != '0' && whole >= 1 && whole <= 3 &&
         strspn(text + whole + 1, DIGITS) == 3 && !text[whole + 4];
}

static bool NoteDecimals(Reader *reader, const char *column, const char *text)
{
  Decimals *seen = &reader->decimals;

  if (strchr(text, ',')) Sight(reader, IsDoubtful(reader, text) ? &seen->doubtful : &seen->comma, text);
  else if (!seen->point.line && strchr(text, '.')) Sight(reader, &seen->point, text);
  const Sighting *comma = seen->comma.line ? &seen->comma : &seen->doubtful;

  return !seen->point.line || !comma->line ||
         ReaderFail(reader,
                    "%s: line %lld has '%s' and line %lld has '%s', so either the point or the comma may group "
                    "thousands; write all numbers one way, without grouping",
                    column, (long long)seen->point.line, seen->point.text, (long long)comma->line, comma->text);
}

bool ReaderCheckDecimals(Reader *reader)
{
  const Sighting *doubtful = &reader->decimals.doubtful;

  if (!doubtful->line || reader->decimals.comma.line) return true;
  reader->line = doubtful->line;
  return ReaderFail(reader,
                    "the comma in '%s' may mark decimals or group thousands, and no other cell tells which; write "
                    "decimals with a point",
                    doubtful->text);
}

/* Takes a table's decimal comma, and Fortran's exponents: 1.5D-3, and 1.5-100 where three digits leave no room for a
 * letter. */
static bool Respell(const Reader *reader, const char *text, double *value)
{
  char         plain[80], *end;
  const size_t sign = *text == '-' || *text == '+', length = sign + strspn(text + sign, DIGITS ".,");
  const char  *exponent = text + length;
  const bool   bare = strcspn(text, ".,") < length && *exponent && strchr("+-", *exponent) &&
                    strspn(exponent + 1, DIGITS) == 3 && !exponent[4];

  if (strlen(text) > sizeof(plain) - 2 || !(bare || strchr("dDeE", *exponent))) return false;
  snprintf(plain, sizeof(plain), "%.*s%s%s", (int)length, text, *exponent ? "e" : "", exponent + (*exponent && !bare));
  if (reader->separator && (end = strchr(plain, ','))) *end = '.';
  *value = strtod(plain, &end);
  return end != plain && !*end;
}

bool ReaderNumber(Reader *reader, const char *column, const char *text, double *value)
{
  char *end;

  *value = strtod(text, &end);
  if ((end != text && !*end) || Respell(reader, text, value))
    return !reader->separator || NoteDecimals(reader, column, text);
  const bool grouped = end != text && !text[strspn(text, DIGITS "+-.,' ")] && strchr(".,' ", *end);

  return ReaderFail(reader, "%s: '%.60s' is not a number%s", column, text,
                    grouped ? "; write it without a mark between the thousands" : "");
}

bool ReaderReal(Reader *reader, const char *column, const char *text, double *value)
{
  return ReaderNumber(reader, column, text, value) &&
         (isfinite(*value) || ReaderFail(reader, "%s: '%.60s' is not finite", column, text));
}

/* Also takes 12.0 and 1.2e1, which is how programs that keep a table as reals write whole numbers. */
bool ReaderInteger(Reader *reader, const char *column, const char *text, PetscInt64 *value)
{
  char  *end;
  double real;

  errno = 0;
  *value = strtoll(text, &end, 10);
  if (end != text && !*end) return !errno || ReaderFail(reader, "%s: '%.60s' does not fit in 64 bits", column, text);
  if (!ReaderNumber(reader, column, text, &real)) return false;
  if (real != floor(real)) return ReaderFail(reader, "%s: '%.60s' is not a whole number", column, text);
  if (!(fabs(real) < 0x1p53))
    return ReaderFail(reader, "%s: '%.60s' is too large to be exact; write out its digits", column, text);
  *value = (PetscInt64)real;
  return true;
}

bool ReaderCount(Reader *reader, const char *what, const char *text, PetscInt64 *value)
{
  return ReaderInteger(reader, what, text, value) &&
         ((*value >= 0 && *value <= MAX_DECLARED) ||
          ReaderFail(reader, "%s: %.60s is not from 0 to %d", what, text, MAX_DECLARED));
}

bool ReaderUserValue(Reader *reader, const char *column, const char *text, double *value)
{
  *value = 0;
  if (*text && !ReaderNumber(reader, column, text, value)) return false;
  if (!(fabs(*value) >= 0x1p53) || text[strspn(text, "+-" DIGITS)]) return true;
  return (fabs(*value) < 0x1p63 && (long long)*value == strtoll(text, NULL, 10)) ||
         ReaderFail(reader, "%s: %.60s has more digits than a real field can keep", column, text);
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
