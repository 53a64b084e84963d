/* Setters and getters reach a setting through its option, and so share its row of the table. Each checks its arguments.
 */
#ifndef RELCP_RELCP_INTERFACE_ACCESS_H
#define RELCP_RELCP_INTERFACE_ACCESS_H

#include "relcp/step/callbacks.h"

/* Integers, flags and choices all count as integers here. A text is borrowed, and may be NULL. */
PetscErrorCode SetReals(ReLCP lcp, const char *option, const double values[]);
PetscErrorCode SetInteger(ReLCP lcp, const char *option, PetscInt64 value);
PetscErrorCode SetText(ReLCP lcp, const char *option, const char *text);

/* For a call that sets several, and must set none if one is refused. */
PetscErrorCode CheckReals(ReLCP lcp, const char *option, const double values[]);
PetscErrorCode CheckInteger(ReLCP lcp, const char *option, PetscInt64 value);

/* The result may be of any type that has the setting's kind. The first refuses NULL, and the second passes over it. */
#define GetSetting(lcp, option, result) GetSettingOfSize(lcp, option, result, sizeof(*(result)), true)
#define GetOptional(lcp, option, result) GetSettingOfSize(lcp, option, result, sizeof(*(result)), false)
PetscErrorCode GetSettingOfSize(ReLCP lcp, const char *option, void *result, size_t size, bool needed);

/* Frees the contexts that the shapes own, and empties their registry. */
PetscErrorCode RegisteredShapesDestroy(void);

/* All components, in the order in which their hooks are called. */
extern const Component *const relcp_components[];

#endif
