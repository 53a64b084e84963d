/* Reads an FCLIB file and brings it to the local form u = W r + q. Every rank reads all of it, so all fail alike. */
#ifndef FCLIB_READ_H
#define FCLIB_READ_H

#include <relcp.h>

#include <errno.h>
#include <hdf5.h>
#include <stdbool.h>

#define Require(condition, ...) PetscCheck(condition, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT, __VA_ARGS__)

/* W and q are sequential, with three rows for each contact. In a planar problem the third is empty. */
typedef struct {
  int     contacts, dimension;
  Mat     W;
  Vec     q;
  double *mu;
} Problem;

/* Indices are read as doubles too, which hold them exactly whatever their type in the file. */
typedef struct {
  int     count;
  double *values;
} Array;

/* A run of rows or columns: `count` in the file, where each `group` of them becomes `stride` in memory. */
typedef struct {
  int count, group, stride;
} Axis;

static int Place(Axis axis, int index)
{
  return index / axis.group * axis.stride + index % axis.group;
}

static bool IsIndex(double value, double end)
{
  return value >= 0 && value < end && value == floor(value);
}

static PetscErrorCode ReadArray(hid_t problem, const char *group, const char *name, Array *array)
{
  char path[32];

  PetscFunctionBeginUser;
  snprintf(path, sizeof(path), "%s%s%s", group, group[0] ? "/" : "", name);
  const hid_t dataset = H5Dopen2(problem, path, H5P_DEFAULT);

  Require(dataset >= 0, "the dataset %s is missing", path);
  const hid_t    space = H5Dget_space(dataset);
  const hssize_t count = H5Sget_simple_extent_npoints(space);

  Require(count >= 0 && count < INT_MAX / 3, "%s is damaged or too large", path);
  array->count = (int)count;
  PetscCall(PetscCalloc1(count + 1, &array->values));
  Require(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, array->values) >= 0,
          "%s cannot be read as numbers", path);
  H5Sclose(space);
  H5Dclose(dataset);
  PetscFunctionReturn(0);
}

static PetscErrorCode ReadInteger(hid_t problem, const char *group, const char *name, int *value)
{
  Array array;

  PetscFunctionBeginUser;
  PetscCall(ReadArray(problem, group, name, &array));
  Require(array.count == 1 && IsIndex(fabs(array.values[0]), INT_MAX), "%s/%s is not one integer", group, name);
  *value = (int)array.values[0];
  PetscCall(PetscFree(array.values));
  PetscFunctionReturn(0);
}

static PetscErrorCode ReadVector(hid_t problem, const char *name, Axis axis, Vec *vector)
{
  Array   array;
  double *values;

  PetscFunctionBeginUser;
  PetscCall(ReadArray(problem, "vectors", name, &array));
  Require(array.count == axis.count, "vectors/%s has %d entries, but the other sizes call for %d", name, array.count,
          axis.count);
  PetscCall(VecCreateSeq(PETSC_COMM_SELF, Place(axis, axis.count), vector));
  PetscCall(VecGetArray(*vector, &values));
  for (int k = 0; k < array.count; k++) {
    Require(isfinite(array.values[k]), "entry %d of vectors/%s is not finite", k, name);
    values[Place(axis, k)] = array.values[k];
  }
  PetscCall(VecRestoreArray(*vector, &values));
  PetscCall(PetscFree(array.values));
  PetscFunctionReturn(0);
}

/* Replaces the starts of compressed rows or columns by the row or column of each entry. */
static PetscErrorCode Decompress(const char *name, int lines, int most, Array *p)
{
  const double *start = p->values;
  double       *line;

  PetscFunctionBeginUser;
  Require(p->count > lines, "%s/p has %d entries, but needs %d", name, p->count, lines + 1);
  for (int k = 0; k <= lines; k++)
    Require(IsIndex(start[k], most + 1) && (k ? start[k] >= start[k - 1] : start[k] == 0),
            "%s/p does not rise from 0 to at most the %d entries stored", name, most);
  p->count = (int)start[lines];
  PetscCall(PetscCalloc1(p->count + 1, &line));
  for (int k = 0; k < lines; k++)
    for (int e = (int)start[k]; e < (int)start[k + 1]; e++) line[e] = k;
  PetscCall(PetscFree(p->values));
  p->values = line;
  PetscFunctionReturn(0);
}

static bool AllBelow(const double indices[], int count, int end)
{
  for (int e = 0; e < count; e++)
    if (!IsIndex(indices[e], end)) return false;
  return true;
}

/* Entries at the same place add up. */
static PetscErrorCode Assemble(Axis rows, Axis columns, int count, const double row[], const double column[],
                               const double value[], Mat *matrix)
{
  const int height = Place(rows, rows.count), width = Place(columns, columns.count);
  PetscInt *lengths;

  PetscFunctionBeginUser;
  PetscCall(PetscCalloc1(height + 1, &lengths));
  for (int e = 0; e < count; e++) lengths[Place(rows, (int)row[e])]++;
  for (int k = 0; k < height; k++) lengths[k] = PetscMin(lengths[k], width);
  PetscCall(MatCreateSeqAIJ(PETSC_COMM_SELF, height, width, 0, lengths, matrix));
  for (int e = 0; e < count; e++)
    PetscCall(MatSetValue(*matrix, Place(rows, (int)row[e]), Place(columns, (int)column[e]), value[e], ADD_VALUES));
  PetscCall(MatAssemblyBegin(*matrix, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(*matrix, MAT_FINAL_ASSEMBLY));
  PetscCall(PetscFree(lengths));
  PetscFunctionReturn(0);
}

static PetscErrorCode ReadMatrix(hid_t problem, const char *name, Axis rows, Axis columns, Mat *matrix)
{
  enum { COMPRESSED_ROWS = -2, COMPRESSED_COLUMNS = -1 };
  int   height, width, storage;
  Array p, i, x;

  PetscFunctionBeginUser;
  PetscCall(ReadInteger(problem, name, "m", &height));
  PetscCall(ReadInteger(problem, name, "n", &width));
  PetscCall(ReadInteger(problem, name, "nz", &storage));
  Require(height == rows.count && width == columns.count, "%s is %d x %d, but the other sizes call for %d x %d", name,
          height, width, rows.count, columns.count);
  Require(storage >= COMPRESSED_ROWS, "%s/nz is %d, which names no storage", name, storage);
  PetscCall(ReadArray(problem, name, "p", &p));
  PetscCall(ReadArray(problem, name, "i", &i));
  PetscCall(ReadArray(problem, name, "x", &x));
  const int stored = PetscMin(i.count, x.count);

  if (storage < 0) PetscCall(Decompress(name, storage == COMPRESSED_ROWS ? height : width, stored, &p));
  const int count = storage < 0 ? p.count : storage;

  Require(count <= PetscMin(stored, p.count), "%s has fewer than its %d triplets", name, count);
  for (int e = 0; e < count; e++) Require(isfinite(x.values[e]), "entry %d of %s/x is not finite", e, name);
  /* The collection's triplets have their rows in i, as in CSparse, although fclib.h says that they are in p. That
     reading is taken only if the other does not fit. */
  const bool fits_i = AllBelow(i.values, count, height) && AllBelow(p.values, count, width);
  const bool fits_p = AllBelow(p.values, count, height) && AllBelow(i.values, count, width);
  const bool rows_in_p = storage == COMPRESSED_ROWS || (storage >= 0 && !fits_i);

  Require(rows_in_p ? fits_p : fits_i, "%s has an index outside its %d x %d entries", name, height, width);
  PetscCall(Assemble(rows, columns, count, (rows_in_p ? p : i).values, (rows_in_p ? i : p).values, x.values, matrix));
  PetscCall(PetscFree(p.values));
  PetscCall(PetscFree(i.values));
  PetscCall(PetscFree(x.values));
  PetscFunctionReturn(0);
}

static PetscErrorCode Factorise(Mat M, Mat *factors)
{
  MatFactorInfo  info;
  MatFactorError failure;
  IS             rows, columns;
  Vec            diagonal;
  double         least;

  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(M, &diagonal, NULL));
  PetscCall(MatGetDiagonal(M, diagonal));
  PetscCall(VecMin(diagonal, NULL, &least));
  Require(least > 0, "M is not positive definite: it has %.7g on its diagonal", least);
  PetscCall(MatFactorInfoInitialize(&info));
  info.fill = 5, info.zeropivot = 1e-14 * least;
  PetscCall(MatGetOrdering(M, MATORDERINGND, &rows, &columns));
  PetscCall(MatGetFactor(M, MATSOLVERPETSC, MAT_FACTOR_LU, factors));
  PetscCall(MatLUFactorSymbolic(*factors, M, rows, columns, &info));
  PetscCall(MatLUFactorNumeric(*factors, M, &info));
  PetscCall(MatFactorGetError(*factors, &failure));
  Require(failure == MAT_FACTOR_NOERROR, "M is not positive definite: it is singular");
  /* PETSc's factors give their pivots as their diagonal. */
  PetscCall(MatGetDiagonal(*factors, diagonal));
  PetscCall(VecMin(diagonal, NULL, &least));
  Require(least > 0, "M is not positive definite: it has a pivot of %.7g", least);
  PetscCall(ISDestroy(&rows));
  PetscCall(ISDestroy(&columns));
  PetscCall(VecDestroy(&diagonal));
  PetscFunctionReturn(0);
}

static PetscInt FindBody(PetscInt body[], PetscInt k)
{
  while (body[k] != k) k = body[k] = body[body[k]];
  return k;
}

/* Names the velocities that M couples, directly or not, by one of their number. */
static PetscErrorCode FindBodies(Mat M, int size, PetscInt body[])
{
  const PetscInt *columns;
  PetscInt        length;

  PetscFunctionBeginUser;
  for (int k = 0; k < size; k++) body[k] = k;
  for (int k = 0; k < size; k++) {
    PetscCall(MatGetRow(M, k, &length, &columns, NULL));
    for (PetscInt e = 0; e < length; e++) {
      const PetscInt own = FindBody(body, k);

      body[FindBody(body, columns[e])] = own;
    }
    PetscCall(MatRestoreRow(M, k, &length, &columns, NULL));
  }
  for (int k = 0; k < size; k++) body[k] = FindBody(body, k);
  PetscFunctionReturn(0);
}

/* The inverse of M among the velocities that H touches. One solve gives a column of it for every body at once, so
   rigid bodies take six solves however many they are. */
static PetscErrorCode InvertWhereTouched(Mat M, Mat factors, Mat H, int size, Mat *inverse)
{
  PetscInt *body, *waiting, *next, *lengths, touches;
  Vec       push, response;

  PetscFunctionBeginUser;
  PetscCall(PetscCalloc4(size + 1, &body, size + 1, &waiting, size + 1, &next, size + 1, &lengths));
  PetscCall(FindBodies(M, size, body));
  /* Each body gets a rising list of its touched velocities. A row of the inverse is as long as that list. */
  for (int k = 0; k < size; k++) waiting[k] = -1;
  for (int k = size - 1; k >= 0; k--) {
    PetscCall(MatGetRow(H, k, &touches, NULL, NULL));
    if (touches) next[k] = waiting[body[k]], waiting[body[k]] = k, lengths[k] = next[k] < 0 ? 1 : lengths[next[k]] + 1;
    PetscCall(MatRestoreRow(H, k, &touches, NULL, NULL));
  }
  PetscInt solves = 0;

  for (int k = 0; k < size; k++) {
    if (lengths[k]) lengths[k] = lengths[waiting[body[k]]];
    solves = PetscMax(solves, lengths[k]);
  }
  PetscCall(MatCreateSeqAIJ(PETSC_COMM_SELF, size, size, 0, lengths, inverse));
  PetscCall(MatCreateVecs(M, &push, &response));
  while (solves--) {
    double *values;

    PetscCall(VecGetArray(push, &values));
    for (int k = 0; k < size; k++) values[k] = waiting[body[k]] == k;
    PetscCall(VecRestoreArray(push, &values));
    PetscCall(MatSolve(factors, push, response));
    PetscCall(VecGetArray(response, &values));
    /* PETSc skips the column -1 of a body that is done. */
    for (int k = 0; k < size; k++)
      if (lengths[k]) PetscCall(MatSetValue(*inverse, k, waiting[body[k]], values[k], INSERT_VALUES));
    PetscCall(VecRestoreArray(response, &values));
    for (int k = 0; k < size; k++)
      if (waiting[k] >= 0) waiting[k] = next[waiting[k]];
  }
  PetscCall(MatAssemblyBegin(*inverse, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(*inverse, MAT_FINAL_ASSEMBLY));
  PetscCall(VecDestroy(&push));
  PetscCall(VecDestroy(&response));
  PetscCall(PetscFree4(body, waiting, next, lengths));
  PetscFunctionReturn(0);
}

/* W = H' M^-1 H and q = H' M^-1 f + w. */
static PetscErrorCode ReadGlobal(hid_t group, Axis impulses, Problem *problem)
{
  Axis velocities = {0, 1, 1};
  Mat  M, H, factors, inverse;
  Vec  f, free_velocity;

  PetscFunctionBeginUser;
  PetscCall(ReadInteger(group, "M", "m", &velocities.count));
  Require(velocities.count > 0, "M has %d rows", velocities.count);
  PetscCall(ReadVector(group, "f", velocities, &f));
  PetscCall(ReadVector(group, "w", impulses, &problem->q));
  PetscCall(ReadMatrix(group, "M", velocities, velocities, &M));
  PetscCall(ReadMatrix(group, "H", velocities, impulses, &H));
  PetscCall(Factorise(M, &factors));
  PetscCall(InvertWhereTouched(M, factors, H, velocities.count, &inverse));
  PetscCall(MatPtAP(inverse, H, MAT_INITIAL_MATRIX, 2, &problem->W));
  PetscCall(VecDuplicate(f, &free_velocity));
  PetscCall(MatSolve(factors, f, free_velocity));
  PetscCall(MatMultTransposeAdd(H, free_velocity, problem->q, problem->q));
  PetscCall(VecDestroy(&free_velocity));
  PetscCall(VecDestroy(&f));
  Mat *matrices[] = {&M, &H, &factors, &inverse};

  for (int k = 0; k < 4; k++) PetscCall(MatDestroy(matrices[k]));
  PetscFunctionReturn(0);
}

static PetscErrorCode RefuseEqualities(hid_t group, const char *name)
{
  int equalities = 0;

  PetscFunctionBeginUser;
  if (H5Lexists(group, name, H5P_DEFAULT) > 0) PetscCall(ReadInteger(group, name, "n", &equalities));
  Require(!equalities, "it has equality constraints (the matrix %s), which this program does not solve", name);
  PetscFunctionReturn(0);
}

static PetscErrorCode ProblemRead(const char *path, Problem *problem)
{
  FILE *plain = fopen(path, "rb");
  Array mu;

  PetscFunctionBeginUser;
  Require(plain, "%s", strerror(errno));
  fclose(plain);
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
  const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);

  Require(file >= 0, "it is not an HDF5 file, or it is damaged");
  const bool  local = H5Lexists(file, "fclib_local", H5P_DEFAULT) > 0;
  const char *name = local ? "fclib_local" : "fclib_global";
  const hid_t group = H5Gopen2(file, name, H5P_DEFAULT);

  Require(group >= 0, "it has neither of the groups fclib_local and fclib_global");
  PetscCall(RefuseEqualities(group, local ? "V" : "G"));
  if (local) PetscCall(RefuseEqualities(group, "R"));
  PetscCall(ReadInteger(group, "", "spacedim", &problem->dimension));
  Require(problem->dimension == 2 || problem->dimension == 3, "spacedim is %d, not 2 or 3", problem->dimension);
  PetscCall(ReadArray(group, "vectors", "mu", &mu));
  for (int c = 0; c < mu.count; c++)
    Require(mu.values[c] >= 0 && isfinite(mu.values[c]), "entry %d of vectors/mu is %.7g", c, mu.values[c]);
  problem->contacts = mu.count, problem->mu = mu.values;
  const Axis impulses = {problem->dimension * mu.count, problem->dimension, 3};

  if (local) {
    PetscCall(ReadVector(group, "q", impulses, &problem->q));
    PetscCall(ReadMatrix(group, "W", impulses, impulses, &problem->W));
  } else PetscCall(ReadGlobal(group, impulses, problem));
  H5Gclose(group);
  H5Fclose(file);
  PetscFunctionReturn(0);
}

static PetscErrorCode ProblemDestroy(Problem *problem)
{
  PetscFunctionBeginUser;
  PetscCall(MatDestroy(&problem->W));
  PetscCall(VecDestroy(&problem->q));
  PetscCall(PetscFree(problem->mu));
  PetscFunctionReturn(0);
}

#endif
