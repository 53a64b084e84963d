/* Options that are checked more strictly than PETSc checks them, and named in the error. */
#ifndef RELCP_SYS_OPTIONS_H
#define RELCP_SYS_OPTIONS_H

#include "sys/sys.h"
#include <relcp/private/relcpimpl.h>

enum { MAX_OPTIONS = 256 };

/* The names, without prefix, that an object has asked for. They must be string literals. */
typedef struct OptionNames {
  int         count;
  const char *names[MAX_OPTIONS];
} OptionNames;

typedef enum { ANY_SIGN, NOT_NEGATIVE, POSITIVE } Sign;

/* Each leaves its value alone unless the option is given. `set` is optional. */
PetscErrorCode OptionReals(Options o, const char *name, const char *help, int count, Sign sign, double values[],
                           PetscBool *set);
PetscErrorCode OptionInt(Options o, const char *name, const char *help, PetscInt low, PetscInt high, PetscInt *value);
PetscErrorCode OptionBool(Options o, const char *name, const char *help, PetscBool *value);
PetscErrorCode OptionChoices(Options o, const char *name, const char *help, const char *const choices[], int count,
                             int values[]);
PetscErrorCode OptionText(Options o, const char *name, const char *help, const char **value); /* borrowed */

/* Sets the value to one of the registered names, borrowed, or to NULL if the option is not given. */
PetscErrorCode OptionType(Options o, const char *name, const char *help, PetscFunctionList types, const char *current,
                          const char **value);

/* Makes a name known that something else reads. */
void OptionDeclare(Options o, const char *name);

/* The known name that a user most likely meant. Neither it nor `given` has the dash. */
const char *OptionNearest(const OptionNames *known, const char *given);
int         EditDistance(const char *a, const char *b);

/* What follows "relcp_" and the prefix of an inner solver in an option's name, without its dash; NULL if it is not
 * ours. */
const char *OptionOfInnerSolver(const char *name);

/* Refuses an option that starts with the object's prefix and `family`, and that nothing has read. */
PetscErrorCode OptionsRefuseUnknown(PetscObject object, const char *family, const OptionNames *known);

#endif
