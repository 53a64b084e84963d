#include <relcp/private/sys.h>
#include <relcp/solver.h>

/*@
  ReLCPPlainErrorHandler - Prints an error as one line, in place of a stack from every rank, and ends the program

  Collective

  Give it to `PetscPushErrorHandler()` before `PetscInitialize()`, which reads the options files. The exit code is 1.
@*/
PetscErrorCode ReLCPPlainErrorHandler(MPI_Comm comm, PETSC_UNUSED int line, PETSC_UNUSED const char *function,
                                      PETSC_UNUSED const char *file, PetscErrorCode code,
                                      PETSC_UNUSED PetscErrorType type, const char *message, PETSC_UNUSED void *context)
{
  int started, ended, rank = 0, sharing = 1, world = 1;

  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (started && !ended) {
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &sharing);
    MPI_Comm_size(MPI_COMM_WORLD, &world);
  }
  if (rank == 0 && message && message[0]) fprintf(stderr, "relcp: error: %s\n", message);
  else if (rank == 0) fprintf(stderr, "relcp: error: PETSc's code %d\n", (int)code);
  /* The other ranks do not know of this error, and would wait for ever. */
  if (sharing < world) MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  /* Every frame and row is in its file already, and PetscFinalize() would only list the options that went unread. */
  if (started && !ended) MPI_Finalize();
  exit(EXIT_FAILURE);
}
