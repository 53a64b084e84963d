#include <relcp.h>
#include <stdlib.h>

static const char help[] = "Moves smooth rigid bodies so that they never overlap by more than -relcp_tol.\n\n"
                           "  relcp -relcp_bodies FILE -ts_dt DT -ts_max_time T -relcp_final FILE.csv [options]\n\n";

/* One plain line instead of a stack from every rank. */
static PetscErrorCode PrintError(MPI_Comm comm, int line, const char *function, const char *file, PetscErrorCode code,
                                 PetscErrorType type, const char *message, void *context)
{
  int started, rank = 0, sharing = 1, world = 1;

  (void)line, (void)function, (void)file, (void)context;
  if (type != PETSC_ERROR_INITIAL) return code;
  MPI_Initialized(&started);
  if (started) {
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &sharing);
    MPI_Comm_size(MPI_COMM_WORLD, &world);
  }
  if (rank == 0) fprintf(stderr, "relcp: error: %s\n", message);
  /* The other ranks do not know of this error, and would wait for ever. */
  if (sharing < world) MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  return code;
}

static PetscErrorCode Run(TS *ts)
{
  PetscBool has_bodies, wants_help, still_ours;

  PetscFunctionBeginUser;
  PetscCall(ReLCPInitializePackage());
  PetscCall(TSCreate(PETSC_COMM_WORLD, ts));
  PetscCall(TSSetType(*ts, TSRELCP));
  PetscCall(TSReLCPSetProgress(*ts, PETSC_TRUE));
  PetscCall(TSSetFromOptions(*ts));
  PetscCall(PetscOptionsHasHelp(NULL, &wants_help));
  if (wants_help) PetscFunctionReturn(0);
  PetscCall(PetscObjectTypeCompare((PetscObject)*ts, TSRELCP, &still_ours));
  PetscCheck(still_ours, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT, "-ts_type: only " TSRELCP " can move bodies");
  PetscCall(PetscOptionsHasName(NULL, NULL, "-relcp_bodies", &has_bodies));
  if (!has_bodies) PetscCall(PetscOptionsHasName(NULL, NULL, "-relcp_generate", &has_bodies));
  if (!has_bodies) PetscCall(PetscOptionsHasName(NULL, NULL, "-relcp_inflow_rate", &has_bodies));
  PetscCheck(has_bodies, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "-relcp_bodies FILE is missing, and so is -relcp_generate; -help lists the options");
  PetscCall(TSSolve(*ts, NULL));
  PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
  TS  ts = NULL;
  int started;

  /* This comes first because PetscInitialize() reads the options files. */
  if (PetscPushErrorHandler(PrintError, NULL)) return EXIT_FAILURE;
  if (!PetscInitialize(&argc, &argv, NULL, help) && !Run(&ts))
    return TSDestroy(&ts) || PetscFinalize() ? EXIT_FAILURE : EXIT_SUCCESS;
  /* Every frame and row is in its file already, and PetscFinalize() would only list the options that went unread. */
  MPI_Initialized(&started);
  if (started) MPI_Finalize();
  return EXIT_FAILURE;
}
