/* Steps a scene, and prints the largest load, traffic and gain in memory of any rank, from PETSc's own counters. */
#include <relcp.h>
#include <unistd.h>

enum { WARM_UP = 10, STEPS = 10 }; /* steps before and during the measurement */
static const double dt = 0.2;
enum { MESSAGES, BYTES, REDUCTIONS, COUNTERS };
enum {
  ROWS,
  IMBALANCE,
  ITERATIONS,
  PER_ITERATION,
  PER_STEP = PER_ITERATION + COUNTERS,
  MEMORY = PER_STEP + COUNTERS,
  FIGURES
};

/* Adds `factor` times an event's counters. PETSc counts what is sent and what is received as half each. */
static PetscErrorCode AddCounters(const char *name, double factor, double counters[COUNTERS])
{
  PetscLogEvent      event;
  PetscEventPerfInfo info;

  PetscFunctionBeginUser;
  PetscCall(PetscLogEventGetId(name, &event));
  PetscCall(PetscLogEventGetPerfInfo(0, event, &info));
  counters[MESSAGES] += factor * info.numMessages / 2;
  counters[BYTES] += factor * info.messageLength / 2;
  counters[REDUCTIONS] += factor * info.numReductions;
  PetscFunctionReturn(0);
}

/* Without the shared pages, among which are MPI's buffers for every other rank of the node. */
static double PrivateMebibytes(void)
{
  FILE *file = fopen("/proc/self/statm", "r");
  long  resident = 0, shared = 0;

  if (file && fscanf(file, "%*d %ld %ld", &resident, &shared) != 2) resident = shared;
  if (file) fclose(file);
  return (double)(resident - shared) * (double)sysconf(_SC_PAGESIZE) / (1 << 20);
}

static PetscErrorCode Measure(ReLCP lcp, double figures[FIGURES])
{
  const ReLCPStatistics *statistics = NULL;
  Vec                    forces;
  PetscInt               rows;
  double                 in_iterations[COUNTERS] = {0}, in_steps[COUNTERS] = {0};
  int                    size;

  PetscFunctionBeginUser;
  for (int step = -WARM_UP; step < STEPS; step++) {
    if (step == 0) PetscCall(AddCounters("ReLCPSweep", -1, in_iterations));
    if (step == 0) PetscCall(AddCounters("ReLCPStep", -1, in_steps));
    PetscCall(ReLCPStep(lcp, dt));
    PetscCall(ReLCPGetStatistics(lcp, &statistics));
    figures[MEMORY] = PetscMax(figures[MEMORY], PrivateMebibytes());
    if (step >= 0) figures[ITERATIONS] += (double)statistics->qp_iterations / STEPS;
  }
  PetscCall(AddCounters("ReLCPSweep", 1, in_iterations));
  PetscCall(AddCounters("ReLCPStep", 1, in_steps));
  for (int k = 0; k < COUNTERS; k++) {
    figures[PER_ITERATION + k] = in_iterations[k] / (figures[ITERATIONS] * STEPS);
    figures[PER_STEP + k] = (in_steps[k] - in_iterations[k]) / STEPS;
  }
  PetscCall(ReLCPGetForces(lcp, &forces));
  PetscCall(VecGetLocalSize(forces, &rows));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &size));
  figures[ROWS] = rows;
  figures[IMBALANCE] = (double)rows * size / (double)statistics->constraints;
  PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
  double figures[FIGURES] = {0};
  ReLCP  lcp;

  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(PetscLogDefaultBegin());
  PetscCall(ReLCPCreate(PETSC_COMM_WORLD, &lcp));
  const double before = PrivateMebibytes();

  PetscCall(ReLCPSetFromOptions(lcp));
  PetscCall(Measure(lcp, figures));
  figures[MEMORY] -= before;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, figures, FIGURES, MPI_DOUBLE, MPI_MAX, PETSC_COMM_WORLD));
  for (int k = 0; k < FIGURES; k++) PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%.7g\n", figures[k]));
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(PetscFinalize());
  return 0;
}
