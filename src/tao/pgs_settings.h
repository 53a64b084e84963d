/* The settings of the Tao type pgs. */
#ifndef RELCP_TAO_PGS_SETTINGS_H
#define RELCP_TAO_PGS_SETTINGS_H

#include "tao/taotypes.h"

typedef struct {
  double               omega, lambda;
  ReLCPTaoPGSSweepType sweep_type;
  PetscBool            momentum;
} PgsSettings;

/* A Tao of this type composes a function (Tao, PgsSettings **) under this name. */
#define TAO_PGS_GET_SETTINGS "ReLCPTaoPGSGetSettings_C"

PetscErrorCode TaoSetFromOptions_PGS(Tao tao, OptionItems items);
PetscErrorCode TaoView_PGS(Tao tao, PetscViewer viewer);

#endif
