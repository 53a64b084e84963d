/* Parses the numbers and words in a file's cells. */
#include "io/formats/reader.h"
#include <errno.h>
#include <strings.h>

#define DIGITS "0123456789"

static void RecordFirst(const Reader *reader, FirstOccurrence *occurrence, const char *text)
{
  if (occurrence->line) return;
  occurrence->line = reader->line;
  snprintf(occurrence->text, sizeof(occurrence->text), "%.60s", text);
}

/* A comma as in 1,234 may also group thousands, unless semicolons separate the cells. */
static bool IsAmbiguous(const Reader *reader, const char *text)
{
  text += *text == '-' || *text == '+';
  const size_t integer_digits = strspn(text, DIGITS);

  return reader->separator != ';' && *text != '0' && integer_digits >= 1 && integer_digits <= 3 &&
         strspn(text + integer_digits + 1, DIGITS) == 3 && !text[integer_digits + 4];
}

static bool CheckDecimalMark(Reader *reader, const char *column, const char *text)
{
  Decimals *seen = &reader->decimals;

  if (strchr(text, ',')) RecordFirst(reader, IsAmbiguous(reader, text) ? &seen->ambiguous : &seen->comma, text);
  else if (!seen->point.line && strchr(text, '.')) RecordFirst(reader, &seen->point, text);
  const FirstOccurrence *comma = seen->comma.line ? &seen->comma : &seen->ambiguous;

  return !seen->point.line || !comma->line ||
         ReaderFail(reader,
                    "%s: line %lld has '%s' and line %lld has '%s', so either the point or the comma may group "
                    "thousands; write all numbers one way, without grouping",
                    column, (long long)seen->point.line, seen->point.text, (long long)comma->line, comma->text);
}

bool ReaderCheckDecimals(Reader *reader)
{
  const FirstOccurrence *ambiguous = &reader->decimals.ambiguous;

  if (!ambiguous->line || reader->decimals.comma.line) return true;
  reader->line = ambiguous->line;
  return ReaderFail(reader,
                    "the comma in '%s' may mark decimals or group thousands, and no other cell tells which; write "
                    "decimals with a point",
                    ambiguous->text);
}

/* Takes a table's decimal comma, and Fortran's exponents: 1.5D-3, and 1.5-100 where three digits leave no room for a
 * letter. */
static bool ParseOtherNotations(const Reader *reader, const char *text, double *value)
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

bool ReaderIsNumber(const Reader *reader, const char *text)
{
  char  *end;
  double value = strtod(text, &end);

  return (end != text && !*end) || ParseOtherNotations(reader, text, &value);
}

bool ReaderNumber(Reader *reader, const char *column, const char *text, double *value)
{
  char *end;

  *value = strtod(text, &end);
  if ((end != text && !*end) || ParseOtherNotations(reader, text, value))
    return !reader->separator || CheckDecimalMark(reader, column, text);
  const bool grouped = end != text && !text[strspn(text, DIGITS "+-.,' ")] && strchr(".,' ", *end);

  return ReaderFail(reader, "%s: '%.60s' is not a number%s", column, text,
                    grouped ? "; write it without a mark between the thousands" : "");
}

bool ReaderReal(Reader *reader, const char *column, const char *text, double *value)
{
  return ReaderNumber(reader, column, text, value) &&
         (isfinite(*value) || ReaderFail(reader, "%s: '%.60s' is not finite", column, text));
}

/* Also takes 12.0 and 1.2e1, which is how programs that keep a table as reals write integers. */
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

bool ParseLogical(const char *text, PetscBool *value)
{
  const bool yes = !strcasecmp(text, "T") || !strcasecmp(text, "true");

  if (!yes && strcasecmp(text, "F") != 0 && strcasecmp(text, "false") != 0) return false;
  *value = yes ? PETSC_TRUE : PETSC_FALSE;
  return true;
}

bool ReaderFlag(Reader *reader, const char *column, const char *text, PetscBool *value)
{
  PetscInt64 number = *value;

  if (text && ParseLogical(text, value)) return true;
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
