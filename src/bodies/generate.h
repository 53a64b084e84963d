/* Where generated bodies go. Each pose is a function of the settings, the seed and the body's index alone. */
#ifndef RELCP_BODIES_GENERATE_H
#define RELCP_BODIES_GENERATE_H

#include "bodies/bodies.h"
#include <relcp/generate.h>

enum { LAYOUT_CHAINMAIL = RELCP_LAYOUT_LATTICE + 1, LAYOUT_NONE };

typedef struct {
  int       layout;
  ReLCPBody model;
  PetscInt  count, columns, rows; /* a count of 0 follows from the box and the fraction */
  double    fraction;             /* 0 follows from the box and the count */
} GeneratorSettings;

typedef struct {
  GeneratorSettings generator; /* with its count filled in */
  double            bounds[6];
  int               sites[3]; /* of a lattice */
  bool              planar, new_box;
} Plan;

/* Refuses settings that cannot be followed. */
PetscErrorCode PlanMake(const Bodies *bodies, const GeneratorSettings *generator, Plan *plan);

/* Random bodies may overlap; the others do not. */
ReLCPBody PlanPlace(const Plan *plan, PetscInt seed, PetscInt index);

#endif
