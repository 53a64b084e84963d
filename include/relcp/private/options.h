/* Options that are checked more strictly than PETSc checks them, and named in the error. */
#ifndef RELCP_OPTIONS_H
#define RELCP_OPTIONS_H

#include <relcp/private/sys.h>

enum { MAX_OPTIONS = 128 };

/* The names, without prefix, that an object has asked for. They must be string literals. */
typedef struct {
  int         count;
  const char *names[MAX_OPTIONS];
} OptionNames;

typedef struct {
  PetscObject  object; /* has the database and the prefix */
  OptionItems  items;  /* optional: lists the options under -help */
  OptionNames *known;  /* optional: collects their names */
} Options;

typedef enum { ANY_SIGN, NOT_NEGATIVE, POSITIVE } Sign;

/* Each leaves its value alone unless the option is given. `set` is optional. */
PetscErrorCode OptionReals(Options o, const char *name, const char *help, int count, Sign sign, double values[],
                           PetscBool *set);
PetscErrorCode OptionInt(Options o, const char *name, const char *help, PetscInt low, PetscInt high, PetscInt *value);
PetscErrorCode OptionBool(Options o, const char *name, const char *help, PetscBool *value);
PetscErrorCode OptionChoices(Options o, const char *name, const char *help, const char *const choices[], int count,
                             int values[]);
PetscErrorCode OptionString(Options o, const char *name, const char *help, char **value);
PetscErrorCode OptionType(Options o, const char *name, const char *help, PetscFunctionList types, const char *current,
                          char **value);
void           OptionDeclare(Options o, const char *name);

/* Refuses an option that starts with the object's prefix and `family`, and that nothing has read. */
PetscErrorCode OptionsRefuseUnknown(PetscObject object, const char *family, const OptionNames *known);

#endif
