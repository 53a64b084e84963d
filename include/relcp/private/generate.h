/* Where generated bodies go. Each pose is a function of the recipe, the seed and the body's index alone. */
#ifndef RELCP_PRIVATE_GENERATE_H
#define RELCP_PRIVATE_GENERATE_H

#include <relcp/generate.h>
#include <relcp/private/bodies.h>

enum { LAYOUT_CHAINMAIL = RELCP_LAYOUT_LATTICE + 1 };

typedef struct {
  bool          wanted; /* by the options, and not made yet */
  int           layout;
  ReLCPBody     model;
  PetscInt      count, columns, rows; /* a count of 0 follows from the box and the fraction */
  double        fraction;             /* 0 follows from the box and the count */
  ReLCPBoundary boundary[3];          /* for a box that follows from the count and the fraction */
} Recipe;

typedef struct {
  Recipe recipe; /* with its count filled in */
  double bounds[6];
  int    sites[3]; /* of a lattice */
  bool   planar, new_box;
} Plan;

/* Refuses a recipe that cannot be followed. */
PetscErrorCode PlanMake(const Bodies *bodies, const Recipe *recipe, Plan *plan);

/* Random bodies may overlap; the others do not. */
ReLCPBody PlanPlace(const Plan *plan, PetscInt seed, PetscInt index);

#endif
