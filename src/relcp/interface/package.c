/* The start of the package, its registries, and the plugin entry. */
#include "impact/impact.h"
#include "relcp/impls/types.h"
#include "relcp/interface/access.h"
#include "relcp/ts/ts.h"
#include "sys/memory.h"
#include "tao/taotypes.h"

PetscClassId RELCP_CLASSID;
static bool  initialized;

static PetscErrorCode FinalizePackage(void)
{
  PetscFunctionBegin;
  PetscCall(PetscFunctionListDestroy(&relcp_types));
  PetscCall(RegisteredShapesDestroy());
  initialized = false;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPInitializePackage - Registers the ReLCP class, its Tao types and `TSRELCP`

  Not Collective

  Level: advanced

  Note:
  `ReLCPCreate()` calls it. Call it yourself before asking for one of these types on a TS or a Tao.

.seealso: `ReLCPCreate()`, `ReLCPRegister()`
@*/
PetscErrorCode ReLCPInitializePackage(void)
{
  PetscFunctionBegin;
  if (initialized) PetscFunctionReturn(PETSC_SUCCESS);
  initialized = true;
  PetscCall(PetscClassIdRegister("ReLCP", &RELCP_CLASSID));
  PetscCall(LogEventsRegister(RELCP_CLASSID));
  PetscCall(ReLCPRegister(RELCPRECURSIVE, ReLCPCreate_Recursive));
  PetscCall(ReLCPRegister(RELCPSINGLE, ReLCPCreate_Single));
  PetscCall(ReLCPRegister(RELCPMULTISPHERE, ReLCPCreate_Multisphere));
  PetscCall(TaoRegister(TAOBBPGD, TaoCreate_BBPGD));
  PetscCall(TaoRegister(TAOPROJCG, TaoCreate_ProjCG));
  PetscCall(TaoRegister(TAOPGS, TaoCreate_PGS));
  PetscCall(TaoRegister(TAOAPGD, TaoCreate_APGD));
  PetscCall(TaoRegister(TAOINTERIOR, TaoCreate_Interior));
  PetscCall(TSRegister(TSRELCP, TSCreate_ReLCP));
  PetscCall(ImpactInitializePackage());
  PetscCall(PetscRegisterFinalize(FinalizePackage));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPRegister - Adds a type that `ReLCPSetType()` and `-relcp_type` can choose

  Not Collective

  Input Parameters:
+ name   - the name of the type
- create - creates an instance of the type

  Level: advanced

  Note:
  `create` fills in the operations that relcp/private/relcpimpl.h declares.

.seealso: `ReLCPSetType()`, `ReLCPAppendFirstRows()`, `ReLCPSolveRows()`, `ReLCPInspect()`
@*/
PetscErrorCode ReLCPRegister(const char name[], PetscErrorCode (*create)(ReLCP))
{
  PetscFunctionBegin;
  CheckNotNull(name);
  CheckNotNull(create);
  PetscCall(ReLCPInitializePackage());
  PetscCall(PetscFunctionListAdd(&relcp_types, name, create));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* What -dll_append calls. */
PETSC_EXTERN PetscErrorCode PetscDLLibraryRegister_relcp(void);

PetscErrorCode PetscDLLibraryRegister_relcp(void)
{
  return ReLCPInitializePackage();
}

/*@
  ReLCPPlainErrorHandler - Prints an error as one line, in place of a stack from every rank, and ends the program

  Collective

  Input Parameters:
+ comm     - the communicator of the error
. line     - unused
. function - where the error was raised; may be NULL
. file     - unused; may be NULL
. code     - PETSc's error code
. type     - unused
. message  - the text, or NULL
- context  - unused; may be NULL

  Level: intermediate

  Note:
  Give it to `PetscPushErrorHandler()` before `PetscInitialize()`, which reads the options files. The exit code is 1.
  An allocation that has failed is reported as "out of memory".

.seealso: `ReLCPSetErrorIfNotConverged()`
@*/
PetscErrorCode ReLCPPlainErrorHandler(MPI_Comm comm, PETSC_UNUSED int line, const char *function,
                                      PETSC_UNUSED const char *file, PetscErrorCode code,
                                      PETSC_UNUSED PetscErrorType type, const char *message, PETSC_UNUSED void *context)
{
  const bool out_of_memory = IsOutOfMemory(code, function);
  int        started, ended, rank = 0, sharing = 1, world_rank = 0, world = 1;

  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (started && !ended) {
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &sharing);
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world);
  }
  if (rank == 0 && out_of_memory) ReportOutOfMemory(world_rank, world);
  else if (rank == 0 && message && message[0]) fprintf(stderr, "relcp: error: %s\n", message);
  else if (rank == 0) fprintf(stderr, "relcp: error: PETSc's code %d\n", (int)code);
  /* The other ranks do not know of this error, and would wait for ever. */
  if (sharing < world) MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  /* Every frame and row is in its file already, and PetscFinalize() would only list the options that went unread. */
  if (started && !ended) MPI_Finalize();
  exit(EXIT_FAILURE);
}
