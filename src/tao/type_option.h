/* The option that chooses the type of an inner Tao. */
#ifndef RELCP_TAO_TYPE_OPTION_H
#define RELCP_TAO_TYPE_OPTION_H

#include "sys/settings.h"

/* The `read` of a SETTING_TEXT. It takes only registered types. */
PetscErrorCode TaoTypeReadOption(Options o, const Setting *setting, void *state);

#endif
