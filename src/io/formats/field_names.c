/* How the names of user fields are written, so that they stay text and read back. */
#include "io/formats/field_names.h"
#include <ctype.h>
#include <strings.h>

#define FORMULA_STARTS "=+-@"
#define SEPARATORS ":#\"=" /* of extended XYZ and dumps, beside blanks */

/* Apostrophes before the sign count too, or else the name '=1 would lose its own on reading. */
static bool LooksLikeFormula(const char *name)
{
  name += strspn(name, "'");
  return *name && strchr(FORMULA_STARTS, *name);
}

void TableWriteName(FILE *file, const char *name)
{
  const char *quote = strpbrk(name, ",;\t\"") ? "\"" : "";

  fprintf(file, "%s%s", quote, LooksLikeFormula(name) ? "'" : "");
  for (const char *c = name; *c; c++) fprintf(file, *c == '"' ? "\"%c" : "%c", *c);
  fputs(quote, file);
}

const char *TableReadName(const char *cell)
{
  return cell + (*cell == '\'' && LooksLikeFormula(cell));
}

/* The character that a code like %3D stands for, or 0 if it is not a code that we write. */
static char Decoded(const char *code)
{
  if (code[0] != '%' || !isxdigit((unsigned char)code[1]) || !isxdigit((unsigned char)code[2])) return '\0';
  const char c = (char)strtol((char[3]){code[1], code[2]}, NULL, 16);

  return (char)(c && strchr(SEPARATORS FORMULA_STARTS " \t%", c) ? c : '\0');
}

/* The length of "userK_" at the start of the name, or 0. */
static size_t PrefixLength(const char *name, int k)
{
  char      prefix[32];
  const int length = snprintf(prefix, sizeof(prefix), "user%d_", k);

  return strncmp(name, prefix, (size_t)length) ? 0 : (size_t)length;
}

/* Whether the name is one of our own columns, after any prefixes. */
static bool IsTaken(const char *own, const char *name, int k)
{
  while (PrefixLength(name, k)) name += PrefixLength(name, k);
  for (size_t length; *own; own += length + (own[length] == ' ')) {
    length = strcspn(own, " ");
    if (!strncasecmp(own, name, length) && !name[length]) return true;
  }
  return false;
}

static bool SameButForBlanks(const char *a, const char *b)
{
  while (*a && *b &&
         (tolower((unsigned char)*a) == tolower((unsigned char)*b) || (strchr(" \t_", *a) && strchr(" \t_", *b))))
    a++, b++;
  return !*a && !*b;
}

const char *ParticleWriteName(const UserFields *user, int k, const char *own, char name[MAX_WRITTEN_NAME])
{
  char plain[MAX_WRITTEN_NAME - 32] = "";
  bool has_twin = false;
  int  used = 0;

  for (int other = 0; other < user->count && strpbrk(user->names[k], " \t"); other++)
    has_twin = has_twin || (other != k && SameButForBlanks(user->names[k], user->names[other]));
  for (const char *c = user->names[k]; *c && used + 4 <= (int)sizeof(plain); c++) {
    const bool blank = isblank((unsigned char)*c);

    if (strchr(SEPARATORS, *c) || Decoded(c) || (blank && has_twin) || (!used && strchr(FORMULA_STARTS, *c)))
      used += snprintf(plain + used, 4, "%%%02X", (unsigned char)*c);
    else plain[used++] = (char)(blank ? '_' : *c);
  }
  if (IsTaken(own, plain, k)) snprintf(name, MAX_WRITTEN_NAME, "user%d_%s", k, plain);
  else snprintf(name, MAX_WRITTEN_NAME, "%s", plain);
  return name;
}

void ParticleReadName(int k, const char *own, char *name)
{
  const char *from = name + (IsTaken(own, name, k) ? PrefixLength(name, k) : 0);

  for (; *from; name++) {
    const char c = Decoded(from);

    *name = (char)(c ? c : *from);
    from += c ? 3 : 1;
  }
  *name = '\0';
}

void UnescapeBrackets(char *name)
{
  for (const char *from = name; *from; from++)
    if (*from != '\\' || (from[1] != '[' && from[1] != ']')) *name++ = *from;
  *name = '\0';
}
