/* The rules of growth and division. */
#ifndef RELCP_PRIVATE_GROWTH_H
#define RELCP_PRIVATE_GROWTH_H

#include <relcp/growth.h>
#include <relcp/private/bodies.h>

typedef struct {
  double           rate, sensitivity;
  double           division_length; /* 0 for never */
  double           division_noise;  /* each rod's length is uniform within this share of it */
  double           division_turn;   /* the largest, in degrees */
  ReLCPGrowthFn   *growth;
  ReLCPDivisionFn *division;
  void            *growth_context, *division_context;
} Growth;

/* Sets each own body's stretch over dt at zero stress. `lcp` is only passed on to the application's function. */
PetscErrorCode GrowthSetStretches(const Growth *growth, ReLCP lcp, Bodies *bodies, double time, double dt);

/* Divides the rods that are due, in the swarm alone. One daughter takes her mother's point, and the other is appended.
   Gives the number of divisions on all ranks. */
PetscErrorCode GrowthDivide(const Growth *growth, ReLCP lcp, Bodies *bodies, PetscInt64 *divisions);

#endif
