/* Outputs that options name during a run, two solvers on one file, and the ranks' shares of a node's CPUs. */
#include "../support/harness.h"
#include "sys/cores.h"
#include <signal.h>
#include <unistd.h>

static PetscErrorCode CreateSphere(MPI_Comm comm, const char *options, ReLCP *lcp)
{
  const ReLCPBody sphere = Sphere(0, 0, 0, 0);

  return CreateScene(comm, options, 1, &sphere, lcp);
}

static PetscErrorCode ReadAgain(ReLCP lcp, const char *options)
{
  PetscFunctionBeginUser;
  PetscCall(PetscOptionsClear(((PetscObject)lcp)->options));
  PetscCall(PetscOptionsInsertString(((PetscObject)lcp)->options, options));
  PetscCall(ReLCPSetFromOptions(lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void WriteText(MPI_Comm comm, const char *path, const char *text)
{
  int rank;

  MPI_Comm_rank(comm, &rank);
  FILE *file = rank ? NULL : fopen(path, "w");

  if (file) fputs(text, file), fclose(file);
  MPI_Barrier(comm);
}

static bool StartsWith(MPI_Comm comm, const char *path, const char *text)
{
  char start[64] = "";

  MPI_Barrier(comm);
  FILE      *file = fopen(path, "r");
  const bool found = file && fgets(start, sizeof(start), file) && !strncmp(start, text, strlen(text));

  if (file) fclose(file);
  MPI_Barrier(comm);
  return found;
}

static PetscErrorCode TestOptionsThatAreReadAgainAreChecked(MPI_Comm comm)
{
  ReLCP lcp;

  PetscFunctionBeginUser;
  WriteText(comm, "old", "precious");
  WriteText(comm, "inserted", "# read by the application\n-relcp_drag 2\n");
  PetscCall(CreateSphere(comm, "", &lcp));
  PetscCall(Run(lcp, 1, 0.1));
  ExpectRefusal(ReadAgain(lcp, "-relcp_final old"), "the file exists");
  ExpectRefusal(ReadAgain(lcp, "-relcp_checkpoint old"), "the file exists");
  ExpectRefusal(ReadAgain(lcp, "-relcp_stats late.csv"), "cannot change after ReLCPSetUp()");
  ExpectRefusal(ReadAgain(lcp, "-relcp_wall_forces late.csv"), "cannot change after ReLCPSetUp()");
  ExpectRefusal(ReadAgain(lcp, "-relcp_trajectory late.h5"), "cannot change after ReLCPSetUp()");
  ExpectRefusal(ReLCPSaveCheckpoint(lcp, "inserted"), "an options file");
  ExpectRefusal(ReLCPSaveBodies(lcp, "inserted"), "an options file");
  PetscCall(ReLCPFinish(lcp));
  Expect(StartsWith(comm, "old", "precious"));
  ExpectRefusal(ReadAgain(lcp, "-relcp_final inserted -relcp_overwrite"), "an options file");
  PetscCall(ReadAgain(lcp, "-relcp_overwrite 0"));
  PetscCall(ReadAgain(lcp, "-relcp_final old -relcp_overwrite"));
  ExpectRefusal(ReadAgain(lcp, "-relcp_checkpoint ./old"), "another output");
  PetscCall(ReLCPDestroy(&lcp));
  Expect(StartsWith(comm, "old", "id,") && StartsWith(comm, "inserted", "# read"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestLateCheckpointsAreWritten(MPI_Comm comm)
{
  PetscBool interrupted;
  ReLCP     lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateSphere(comm, "", &lcp));
  PetscCall(Run(lcp, 1, 0.1));
  PetscCall(ReadAgain(lcp, "-relcp_checkpoint late.h5 -relcp_checkpoint_interval 100"));
  PetscCall(Run(lcp, 1, 0.1));
  Expect(StartsWith(comm, "late.h5", "\211HDF") && !raise(SIGUSR1));
  PetscCall(Run(lcp, 1, 0.1));
  PetscCall(ReLCPGetInterrupted(lcp, &interrupted));
  Expect(interrupted);
  PetscCall(ReLCPSetCheckpointFile(lcp, "later.h5", 0));
  PetscCall(ReLCPDestroy(&lcp));
  Expect(StartsWith(comm, "later.h5", "\211HDF"));
  Expect(access("late.h5.relcp-lock", F_OK) && access("later.h5.relcp-lock", F_OK));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestSolverTakesOnlyTheFilesOfOneThatHasFinished(MPI_Comm comm)
{
  ReLCP first, second;

  PetscFunctionBeginUser;
  PetscCall(CreateSphere(comm, "-relcp_stats shared.csv -relcp_checkpoint own.h5", &first));
  PetscCall(CreateSphere(comm, "-relcp_stats ./shared.csv -relcp_overwrite", &second));
  PetscCall(Run(first, 1, 0.1));
  PetscCall(ReLCPSaveCheckpoint(first, "./own.h5"));
  ExpectRefusal(ReLCPSetUp(second), "another solver of this program is writing it");
  PetscCall(ReLCPFinish(first));
  PetscCall(Run(second, 1, 0.1));
  ExpectRefusal(ReLCPStep(first, 0.1), "has taken it over");
  PetscCall(ReLCPDestroy(&first));
  Expect(StartsWith(comm, "shared.csv.relcp-lock", "process "));
  PetscCall(ReLCPDestroy(&second));
  Expect(!StartsWith(comm, "shared.csv.relcp-lock", ""));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectShare(MPI_Comm comm, int first, int count, int expected)
{
  int own[MAX_CPUS] = {0}, cores;

  PetscFunctionBeginUser;
  for (int k = 0; k < count; k++) own[first + k] = 1;
  PetscCall(CoresShare(comm, own, &cores));
  Expect(cores == expected);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestRanksShareTheirCpus(MPI_Comm comm)
{
  int rank, size;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCallMPI(MPI_Comm_size(comm, &size));
  PetscCall(ExpectShare(comm, 2000, 12, 12 / size));                          /* one set for all */
  PetscCall(ExpectShare(comm, 8 * rank, 1 + rank, 1 + rank));                 /* a set for each */
  PetscCall(ExpectShare(comm, 6 * (rank / 2), 6, (rank | 1) < size ? 3 : 6)); /* two to a socket */
  PetscCall(ExpectShare(comm, 5, 1, 1));                                      /* more ranks than CPUs */
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(TestOptionsThatAreReadAgainAreChecked),
                      TEST(TestLateCheckpointsAreWritten),
                      TEST(TestSolverTakesOnlyTheFilesOfOneThatHasFinished),
                      TEST(TestRanksShareTheirCpus),
                      {0}};
