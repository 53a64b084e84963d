/* The table of pairs of materials. */
#include "contact/materials.h"

static int CompareMaterials(const void *left, const void *right)
{
  const MaterialPair *a = left, *b = right;

  return a->low != b->low ? (a->low > b->low) - (a->low < b->low) : (a->high > b->high) - (a->high < b->high);
}

static MaterialPair *FindPair(const Materials *materials, int material, int other)
{
  const MaterialPair key = {.low = PetscMin(material, other), .high = PetscMax(material, other)};

  if (!materials->pairs.count) return NULL;
  return bsearch(&key, materials->pairs.items, (size_t)materials->pairs.count, sizeof(key), CompareMaterials);
}

static bool IsOwn(const MaterialPair *pair, ReLCPCoefficient which)
{
  return pair && pair->given >> which & 1;
}

Material MaterialsFind(const Materials *materials, int material, int other)
{
  const MaterialPair *pair = FindPair(materials, material, other);
  Material            found = materials->standard;

  for (int k = 0; pair && k < COEFFICIENTS; k++)
    if (IsOwn(pair, (ReLCPCoefficient)k)) found.of[k] = pair->material.of[k];
  return found;
}

double MaterialsRestitution(const Materials *materials, int material, int other, double standard)
{
  const MaterialPair *pair = FindPair(materials, material, other);

  return IsOwn(pair, RELCP_COEFFICIENT_RESTITUTION) ? pair->material.restitution : standard;
}

const char *CoefficientFault(ReLCPCoefficient which, double value)
{
  if (which == RELCP_COEFFICIENT_RESTITUTION) return value >= 0 && value <= 1 ? NULL : "from 0 to 1";
  return value >= 0 && isfinite(value) ? NULL : "finite and 0 or more";
}

PetscErrorCode MaterialsSet(MPI_Comm comm, const char *origin, Materials *materials, int material, int other,
                            ReLCPCoefficient which, double value)
{
  PetscFunctionBegin;
  PetscCheck(!CoefficientFault(which, value), comm, PETSC_ERR_ARG_OUTOFRANGE, "%s: a coefficient must be %s, not %.7g",
             origin, CoefficientFault(which, value), value);
  if (!FindPair(materials, material, other)) {
    ListPush(&materials->pairs, &(MaterialPair){.low = PetscMin(material, other), .high = PetscMax(material, other)});
    PetscCall(ListCheck(&materials->pairs.untyped));
    qsort(materials->pairs.items, (size_t)materials->pairs.count, sizeof(MaterialPair), CompareMaterials);
  }
  MaterialPair *pair = FindPair(materials, material, other);

  pair->material.of[which] = value, pair->given |= 1 << which;
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool MaterialsHave(const Materials *materials, ReLCPCoefficient which)
{
  ListForEach(pair, &materials->pairs)
    if (pair->material.of[which] > 0) return true;
  return materials->standard.of[which] > 0;
}

bool MaterialsResistTurning(const Materials *materials)
{
  return MaterialsHave(materials, RELCP_COEFFICIENT_ROLLING_FRICTION) ||
         MaterialsHave(materials, RELCP_COEFFICIENT_TWISTING_FRICTION);
}

bool MaterialsHaveFriction(const Materials *materials)
{
  return MaterialsHave(materials, RELCP_COEFFICIENT_FRICTION) || MaterialsResistTurning(materials);
}
