/* The impact of one rough contact, by Routh's integration over the normal impulse. No PETSc calls. */
#ifndef RELCP_RESTITUTION_ROUTH_H
#define RELCP_RESTITUTION_ROUTH_H

#include <stdbool.h>

/* Vectors have the normal component first, and then the two tangential ones. */
typedef struct {
  double mobility[3][3]; /* the change of the velocity for each unit impulse; symmetric, and positive semidefinite */
  double velocity[3];    /* of the contact, whose normal component is negative */
  double friction;
  double restitution; /* Stronge's: the normal force gives back its square times the work of the compression */
} RoughImpact;

/* Returns false if no impulse can stop the approach. */
bool RouthIntegrate(const RoughImpact *impact, double impulse[3]);

#endif
