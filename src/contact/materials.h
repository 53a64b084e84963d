/* The coefficients of the contact laws, for each pair of materials. */
#ifndef RELCP_CONTACT_MATERIALS_H
#define RELCP_CONTACT_MATERIALS_H

#include "sys/sys.h"

typedef struct {
  double friction;
} Material;

typedef struct {
  int      low, high; /* the two materials */
  Material material;
} MaterialPair;

typedef struct {
  Material             standard; /* for pairs that are not listed */
  ListOf(MaterialPair) pairs;    /* sorted */
} Materials;

Material       MaterialsFind(const Materials *materials, int material, int other);
PetscErrorCode MaterialsSetFriction(MPI_Comm comm, Materials *materials, int material, int other, double friction);
bool           MaterialsHaveFriction(const Materials *materials);

#endif
