/* Runs the calls that test_public_interface.py writes to null_cases.h, each on fresh objects. */
#include <relcp/private/relcpimpl.h>

static struct {
  ReLCP       lcp;
  ReLCPImpact impact;
  ReLCPSource source;
  TS          ts;
  Tao         tao;
  DM          swarm;
  Mat         mat;
  Vec         vec;
  double      zeros[256];
} f;

static PetscErrorCode DoNothing(PETSC_UNUSED void *context)
{
  return PETSC_SUCCESS;
}

/* The name comes first, so that the log ends with it if the call crashes. */
static PetscErrorCode Begin(const char *name)
{
  const MPI_Comm comm = PETSC_COMM_SELF;

  PetscFunctionBeginUser;
  memset(&f, 0, sizeof(f));
  PetscCall(ReLCPCreate(comm, &f.lcp));
  PetscCall(ReLCPSetBox(f.lcp, (PetscReal[6]){0, 1, 0, 1, 0, 1}, (ReLCPBoundary[3]){RELCP_BOUNDARY_WALL}));
  PetscCall(ReLCPAddSource(f.lcp, (ReLCPSourceFn *)(void (*)(void))DoNothing, NULL, &f.source));
  PetscCall(ReLCPImpactCreate(comm, &f.impact));
  PetscCall(TSCreate(comm, &f.ts));
  PetscCall(TSSetType(f.ts, TSRELCP));
  PetscCall(TaoCreate(comm, &f.tao));
  PetscCall(TaoSetType(f.tao, TAOPGS));
  PetscCall(DMCreate(comm, &f.swarm));
  PetscCall(MatCreateSeqAIJ(comm, 1, 1, 1, NULL, &f.mat));
  PetscCall(MatSetValue(f.mat, 0, 0, 1, INSERT_VALUES));
  PetscCall(MatAssemblyBegin(f.mat, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(f.mat, MAT_FINAL_ASSEMBLY));
  PetscCall(MatCreateVecs(f.mat, &f.vec, NULL));
  printf("%s ", name);
  fflush(stdout);
  PetscCall(PetscPushErrorHandler(PetscReturnErrorHandler, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A call with an optional argument may still fail for another reason. */
static PetscErrorCode End(bool optional, PetscErrorCode code)
{
  PetscFunctionBeginUser;
  PetscCall(PetscPopErrorHandler());
  if (optional == (code != PETSC_ERR_ARG_NULL)) printf(" ok\n");
  else printf("WRONG: the code is %d\n", (int)code);
  PetscCall(VecDestroy(&f.vec));
  PetscCall(MatDestroy(&f.mat));
  PetscCall(DMDestroy(&f.swarm));
  PetscCall(TaoDestroy(&f.tao));
  PetscCall(TSDestroy(&f.ts));
  PetscCall(ReLCPImpactDestroy(&f.impact));
  PetscCall(ReLCPDestroy(&f.lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

#define CASE(name, optional, call)                                                                                     \
  PetscCall(Begin(name));                                                                                              \
  PetscCall(End(optional, call))

int main(int argc, char **argv)
{
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  /* The linters see this file without the generated cases. */
#if __has_include("null_cases.h")
#include "null_cases.h"
#else
  CASE("ReLCPStep: lcp", false, ReLCPStep(NULL, 1));
#endif
  PetscCall(PetscFinalize());
  return 0;
}
