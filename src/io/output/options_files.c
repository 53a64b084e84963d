/* Recognises options files. PETSc keeps no list of those that it has read, so this retraces its way to them. */
#include "io/formats/reader.h"
#include "io/output/output.h"
#include "sys/files.h"
#include <ctype.h>
#include <strings.h>

/* Files that include each other would lead round in circles. */
enum { MAX_NESTING = 16 };

typedef struct {
  const char *wanted;
  bool        found;
  int         nesting;
} Search;

static PetscErrorCode SearchText(Search *search, const char *text);

/* Blanks out a line's comment, and makes all its white space plain. */
static char *Simplify(char *line)
{
  line[strcspn(line, "#")] = '\0';
  for (char *c = line; (c = strpbrk(c, "\t\r\n"));) *c = ' ';
  return line + strspn(line, " ");
}

/* A pipe would not give its text a second time. */
static FILE *OpenOrdinary(const char *path)
{
  return FileIsSame(path, path) ? fopen(path, "r") : NULL;
}

/* The name may hold PETSc's ${VARIABLES}, and end in :yaml. */
static PetscErrorCode SearchFile(Search *search, const char *name)
{
  char   path[PETSC_MAX_PATH_LEN], *line = NULL;
  size_t capacity = 0;

  PetscFunctionBegin;
  PetscCall(PetscStrreplace(PETSC_COMM_SELF, name, path, sizeof(path)));
  if (HasExtension(path, ":yaml")) *strrchr(path, ':') = '\0';
  search->found = search->found || FileIsSame(path, search->wanted);
  FILE *file = search->nesting < MAX_NESTING ? OpenOrdinary(path) : NULL;

  search->nesting++;
  while (file && !search->found && getline(&line, &capacity, file) > 0) PetscCall(SearchText(search, Simplify(line)));
  search->nesting--;
  free(line);
  if (file) fclose(file);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool NamesFile(const char *option)
{
  return !strcasecmp(option, "-options_file") || !strcasecmp(option, "-options_file_yaml");
}

static PetscErrorCode SearchText(Search *search, const char *text)
{
  PetscToken  words;
  const char *word;

  PetscFunctionBegin;
  PetscCall(PetscTokenCreate(text, ' ', &words));
  for (bool is_name = false;; is_name = NamesFile(word)) {
    PetscCall(PetscTokenFind(words, (void *)&word)); /* only later versions have the const */
    if (!word) break;
    if (is_name) PetscCall(SearchFile(search, word));
  }
  PetscCall(PetscTokenDestroy(&words));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A file that the application has inserted itself leaves no trace, but no output starts with an option or is YAML. */
static bool LooksLikeOptions(const char *path)
{
  FILE       *file = OpenOrdinary(path);
  char        line[MESSAGE_SIZE], target[PETSC_MAX_PATH_LEN];
  const char *start = "";

  if (!file) return false;
  for (int k = 0; !start[0] && k < MAX_TITLES && fgets(line, sizeof(line), file); k++) start = Simplify(line);
  fclose(file);
  FileResolve(path, target);
  return (start[0] == '-' && isalpha((unsigned char)start[1])) || HasExtension(target, ".yaml") ||
         HasExtension(target, ".yml");
}

PetscErrorCode IsOptionsFile(const char *path, bool *is)
{
  static const char *const defaults[] = {"${HOMEDIRECTORY}/.petscrc", ".petscrc", "petscrc"};
  const char              *environment = getenv("PETSC_OPTIONS");
  Search                   search = {path, LooksLikeOptions(path), 0};
  PetscBool                skips_defaults = PETSC_FALSE;
  char                   **arguments;
  int                      count;

  PetscFunctionBegin;
  PetscCall(PetscOptionsGetBool(NULL, NULL, "-skip_petscrc", &skips_defaults, NULL));
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(defaults) && !skips_defaults; k++)
    PetscCall(SearchFile(&search, defaults[k]));
  if (environment) PetscCall(SearchText(&search, environment));
  PetscCall(PetscGetArgs(&count, &arguments));
  for (int k = 1; k + 1 < count; k++)
    if (NamesFile(arguments[k])) PetscCall(SearchFile(&search, arguments[k + 1]));
  *is = search.found;
  PetscFunctionReturn(PETSC_SUCCESS);
}
