/* The friction coefficient of a pair of materials. */
#include <relcp/private/friction.h>

static int CompareMaterials(const void *left, const void *right)
{
  const MaterialPair *a = left, *b = right;

  return a->low != b->low ? (a->low > b->low) - (a->low < b->low) : (a->high > b->high) - (a->high < b->high);
}

static MaterialPair *FindPair(const List *materials, const MaterialPair *key)
{
  return materials->count ? bsearch(key, materials->items, (size_t)materials->count, sizeof(*key), CompareMaterials)
                          : NULL;
}

bool FrictionIsOn(const Friction *friction)
{
  for (int k = 0; k < friction->materials.count; k++)
    if (((const MaterialPair *)friction->materials.items)[k].coefficient > 0) return true;
  return friction->coefficient > 0;
}

double FrictionCoefficient(const Friction *friction, int material, int other)
{
  const MaterialPair *pair =
      FindPair(&friction->materials, &(MaterialPair){PetscMin(material, other), PetscMax(material, other), 0});

  return pair ? pair->coefficient : friction->coefficient;
}

PetscErrorCode FrictionSetPair(Friction *friction, int material, int other, double coefficient)
{
  const MaterialPair pair = {PetscMin(material, other), PetscMax(material, other), coefficient};
  MaterialPair      *known = FindPair(&friction->materials, &pair);

  PetscFunctionBegin;
  if (known) *known = pair;
  else ListAppend(&friction->materials, &pair, sizeof(pair));
  PetscCall(ListCheck(&friction->materials));
  qsort(friction->materials.items, (size_t)friction->materials.count, sizeof(pair), CompareMaterials);
  PetscFunctionReturn(PETSC_SUCCESS);
}

void FrictionDestroy(Friction *friction)
{
  ListFree(&friction->materials);
  ListFree(&friction->grips);
  ListFree(&friction->facets);
}
