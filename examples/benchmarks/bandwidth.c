/* Times the product with A and a STREAM triad in turns. Each line has the rows, the bytes that a product moves, and the
   bytes per second of both. */
#include <petsctime.h>
#include <relcp.h>

/* An array counts once in each pass that uses it, as in STREAM. A row's 9 coefficients and 3 indices are read twice,
   beside x and y. A body's 8 numbers are in all three passes, and its 12 of mobility in one. */
enum { ROW_BYTES = 2 * (72 + 12) + 16, BODY_BYTES = 3 * 64 + 96, TRIAD_BYTES = 24, REPEATS = 15 };

static PetscErrorCode TimeTriad(size_t count, double a[], const double b[], const double c[], double *seconds)
{
  double began;

  PetscFunctionBeginUser;
  PetscCall(PetscTime(&began));
  for (size_t i = 0; i < count; i++) a[i] = b[i] + 3 * c[i];
  PetscCall(PetscTime(seconds));
  *seconds -= began;
  PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
  ReLCP    lcp;
  Mat      D, A;
  Vec      x, y;
  PetscInt unknowns, rows;
  double  *arrays, began, product, triad = 0;

  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(ReLCPCreate(PETSC_COMM_SELF, &lcp));
  PetscCall(ReLCPSetFromOptions(lcp));
  PetscCall(ReLCPStep(lcp, 1));
  PetscCall(ReLCPGetOperators(lcp, &D, NULL, &A));
  PetscCall(MatGetSize(D, &unknowns, &rows));
  PetscCall(MatCreateVecs(A, &x, &y));
  PetscCall(VecSetRandom(x, NULL));
  const double bytes = (double)ROW_BYTES * rows + BODY_BYTES / 6.0 * unknowns;
  const size_t count = (size_t)(bytes / TRIAD_BYTES);

  PetscCall(PetscMalloc1(3 * count, &arrays));
  for (size_t i = 0; i < 3 * count; i++) arrays[i] = 1;
  for (int k = 0; k < REPEATS; k++) {
    PetscCall(PetscTime(&began));
    PetscCall(MatMult(A, x, y));
    PetscCall(PetscTime(&product));
    PetscCall(TimeTriad(count, arrays, arrays + count, arrays + 2 * count, &triad));
    PetscCall(PetscPrintf(PETSC_COMM_SELF, "%" PetscInt_FMT " %.7g %.7g %.7g\n", rows, bytes, bytes / (product - began),
                          bytes / triad));
  }
  PetscCall(PetscFree(arrays));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(PetscFinalize());
  return 0;
}
