/* Reads the table of the coefficients between pairs of materials. */
#include "io/formats/small_table.h"

enum { FIRST, SECOND, VALUES, COLUMNS = VALUES + COEFFICIENTS, MAX_MATERIAL_PAIRS = 10000 };

static const char *const names[COLUMNS] = {"a", "b", COEFFICIENT_NAMES};

static bool ReadPair(Reader *reader, const char *const text[], int count, void *items)
{
  MaterialPair *first = items, *pair = first + count - 1;
  PetscInt      materials[2] = {0};

  for (int c = FIRST; c <= SECOND; c++)
    if (!(text[c] ? ReaderMaterial(reader, text[c], &materials[c])
                  : ReaderFail(reader, "%s: it is missing; it is the number of a material", names[c])))
      return false;
  pair->low = (int)PetscMin(materials[0], materials[1]), pair->high = (int)PetscMax(materials[0], materials[1]);
  for (int k = 0; k < COEFFICIENTS; k++) {
    if (!text[VALUES + k]) continue;
    if (!ReaderReal(reader, names[VALUES + k], text[VALUES + k], &pair->material.of[k])) return false;
    const char *fault = CoefficientFault((ReLCPCoefficient)k, pair->material.of[k]);

    if (fault) return ReaderFail(reader, "%s: it must be %s, not %.60s", names[VALUES + k], fault, text[VALUES + k]);
    pair->given |= 1 << k;
  }
  /* A full matrix has each pair in both orders. */
  for (const MaterialPair *other = first; other < pair; other++)
    for (int k = 0; other->low == pair->low && other->high == pair->high && k < COEFFICIENTS; k++)
      if ((other->given & pair->given) >> k & 1 && other->material.of[k] != pair->material.of[k])
        return ReaderFail(reader, "%s: it is %.60s, but %.7g in an earlier row of the materials %d and %d",
                          names[VALUES + k], text[VALUES + k], other->material.of[k], pair->low, pair->high);
  return true;
}

PetscErrorCode MaterialsLoad(MPI_Comm comm, const char *path, Materials *materials)
{
  ListOf(MaterialPair) pairs = {0};

  PetscFunctionBegin;
  PetscCall(SmallTableLoad(
      comm, path, &(SmallTable){COLUMNS, names, MAX_MATERIAL_PAIRS, sizeof(MaterialPair), ReadPair}, &pairs.untyped));
  ListForEach(pair, &pairs)
    for (int k = 0; k < COEFFICIENTS; k++)
      if (pair->given >> k & 1)
        PetscCall(
            MaterialsSet(comm, path, materials, pair->low, pair->high, (ReLCPCoefficient)k, pair->material.of[k]));
  ListFree(&pairs.untyped);
  PetscFunctionReturn(PETSC_SUCCESS);
}
