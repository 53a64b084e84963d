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

Material MaterialsFind(const Materials *materials, int material, int other)
{
  const MaterialPair *pair = FindPair(materials, material, other);

  return pair ? pair->material : materials->standard;
}

PetscErrorCode MaterialsSetFriction(MPI_Comm comm, Materials *materials, int material, int other, double friction)
{
  PetscFunctionBegin;
  PetscCheck(friction >= 0 && isfinite(friction), comm, PETSC_ERR_ARG_OUTOFRANGE,
             "-relcp_friction_pairs: a coefficient must be finite and 0 or more, not %.7g", friction);
  if (!FindPair(materials, material, other)) {
    ListPush(&materials->pairs,
             &(MaterialPair){PetscMin(material, other), PetscMax(material, other), materials->standard});
    PetscCall(ListCheck(&materials->pairs.untyped));
    qsort(materials->pairs.items, (size_t)materials->pairs.count, sizeof(MaterialPair), CompareMaterials);
  }
  FindPair(materials, material, other)->material.friction = friction;
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool MaterialsHaveFriction(const Materials *materials)
{
  ListForEach(pair, &materials->pairs)
    if (pair->material.friction > 0) return true;
  return materials->standard.friction > 0;
}
