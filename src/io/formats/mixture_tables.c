/* Reads the table of a mixture's kinds, and that of a sieve analysis. */
#include "io/formats/shape_cells.h"
#include "io/formats/small_table.h"

enum { SHAPE, SIZES, DENSITY = SIZES + SHAPE_CELLS, MATERIAL, NUMBER_SHARE, MASS_SHARE, KIND_COLUMNS };
enum { DIAMETER, PASSING, SIEVE_COLUMNS };

static const char *const kind_names[KIND_COLUMNS] = {"shape",    SHAPE_CELL_NAMES, "density",
                                                     "material", "number_share",   "mass_share"};
static const char *const sieve_names[SIEVE_COLUMNS] = {"diameter", "passing"};

/* A row of either table. */
typedef struct {
  ReLCPBody kind;
  double    values[SIEVE_COLUMNS]; /* a kind has its share in the first */
  bool      by_mass, has_material;
} Entry;

typedef ListOf(Entry) Entries;

static bool ReadKind(Reader *reader, const char *const text[], int count, void *items)
{
  Entry     *first = items, *entry = first + count - 1;
  ReLCPBody *kind = &entry->kind;
  const int  share = text[MASS_SHARE] ? MASS_SHARE : NUMBER_SHARE;
  double     density = 0;

  kind->shape = (ReLCPShape)ShapeFind(text[SHAPE] ? text[SHAPE] : "sphere");
  if (!ShapeKindOf(kind->shape))
    return ReaderFail(reader, "shape: '%.60s' is no built-in or registered shape, and none of -relcp_shapes",
                      text[SHAPE]);
  entry->by_mass = text[MASS_SHARE], entry->has_material = text[MATERIAL];
  if (!text[MASS_SHARE] == !text[NUMBER_SHARE] || entry->by_mass != first->by_mass)
    return ReaderFail(reader, "either every row has a number_share, or every row has a mass_share");
  if (!ShapeCellsRead(reader, text + SIZES, kind) || !ReaderMaterial(reader, text[MATERIAL], &kind->material) ||
      !ReaderReal(reader, kind_names[share], text[share], entry->values) ||
      (text[DENSITY] && !ReaderReal(reader, kind_names[DENSITY], text[DENSITY], &density)))
    return false;
  if (text[DENSITY] && density <= 0) return ReaderFail(reader, "density: %.60s is not positive", text[DENSITY]);
  const Solid solid = SolidMake(kind->shape, kind->size, kind->shape_parameters);

  kind->mass = density * SolidVolume(&solid);
  return entry->values[0] >= 0 || ReaderFail(reader, "%s: %.60s is negative", kind_names[share], text[share]);
}

static bool ReadSieve(Reader *reader, const char *const text[], int count, void *items)
{
  Entry *entry = (Entry *)items + count - 1;

  for (int c = 0; c < SIEVE_COLUMNS; c++)
    if (!(text[c] ? ReaderReal(reader, sieve_names[c], text[c], &entry->values[c])
                  : ReaderFail(reader, "%s: it is missing", sieve_names[c])))
      return false;
  return true;
}

static int CompareDiameters(const void *left, const void *right)
{
  const Entry *a = left, *b = right;

  return (a->values[DIAMETER] > b->values[DIAMETER]) - (a->values[DIAMETER] < b->values[DIAMETER]);
}

PetscErrorCode MixtureLoadKinds(MPI_Comm comm, const char *path, Mixture *mixture)
{
  Entries    entries = {0};
  ReLCPBody *kinds;
  double     shares[MAX_KINDS];
  bool       has_materials = false, by_mass = false;

  PetscFunctionBegin;
  PetscCall(SmallTableLoad(comm, path, &(SmallTable){KIND_COLUMNS, kind_names, MAX_KINDS, sizeof(Entry), ReadKind},
                           &entries.untyped));
  PetscCall(PetscMalloc1(entries.count, &kinds));
  for (int k = 0; k < entries.count; k++) {
    kinds[k] = entries.items[k].kind, shares[k] = entries.items[k].values[0];
    has_materials = has_materials || entries.items[k].has_material, by_mass = entries.items[k].by_mass;
  }
  const PetscErrorCode error = MixtureSetKinds(comm, path, entries.count, kinds, shares, by_mass, mixture);

  ListFree(&entries.untyped);
  PetscCall(PetscFree(kinds));
  PetscCall(error);
  mixture->has_materials = has_materials;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Laboratories list their sieves from the widest down. */
PetscErrorCode MixtureLoadSieves(MPI_Comm comm, const char *path, Mixture *mixture)
{
  Entries entries = {0};
  double  values[SIEVE_COLUMNS][MAX_SIEVES];

  PetscFunctionBegin;
  PetscCall(SmallTableLoad(comm, path, &(SmallTable){SIEVE_COLUMNS, sieve_names, MAX_SIEVES, sizeof(Entry), ReadSieve},
                           &entries.untyped));
  const int count = entries.count;

  if (count) qsort(entries.items, (size_t)count, sizeof(Entry), CompareDiameters);
  for (int k = 0; k < count; k++)
    for (int c = 0; c < SIEVE_COLUMNS; c++) values[c][k] = entries.items[k].values[c];
  ListFree(&entries.untyped);
  PetscCall(MixtureSetDistribution(comm, path, RELCP_SIZES_SIEVE, count, values[DIAMETER], values[PASSING], mixture));
  PetscFunctionReturn(PETSC_SUCCESS);
}
