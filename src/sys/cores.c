/* Chooses the number of threads. Having more threads than cores costs milliseconds in every loop. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): the name that enables sched_getaffinity() */
#include "sys/cores.h"
#include <dlfcn.h>
#include <sched.h>
#include <unistd.h>
#ifdef _OPENMP
#include <omp.h>
#else
#define omp_get_max_threads() 1
#endif

/* OpenBLAS's pthread pool competes with OpenMP's spinning threads, which makes PETSc's Tao types forty times slower. */
static void DisableOpenBlasThreads(void)
{
  void *program = dlopen(NULL, RTLD_LAZY);
  int (*kind)(void);
  void (*set_threads)(int);

  if (!program) return;
  *(void **)&kind = dlsym(program, "openblas_get_parallel");
  *(void **)&set_threads = dlsym(program, "openblas_set_num_threads");
  if (kind && set_threads && kind() == 1 && !getenv("OPENBLAS_NUM_THREADS")) set_threads(1);
  dlclose(program);
}

/* Sets the entries of the CPUs that this rank may use. Linux's affinity reflects taskset, cpusets and MPI's binding. */
static void FindOwnCpus(int own[MAX_CPUS])
{
#ifdef _OPENMP
  /* With OMP_PROC_BIND or OMP_PLACES, OpenMP has already bound this thread to the first of its places. */
  for (int place = 0; place < omp_get_num_places(); place++) {
    int       cpus[MAX_CPUS];
    const int count = omp_get_place_num_procs(place);

    if (count > MAX_CPUS) continue;
    omp_get_place_proc_ids(place, cpus);
    for (int k = 0; k < count; k++) own[cpus[k] % MAX_CPUS] = 1;
  }
  if (omp_get_num_places() > 0) return;
#endif
#ifdef __linux__
  cpu_set_t set[MAX_CPUS / CPU_SETSIZE];

  if (!sched_getaffinity(0, sizeof(set), set)) {
    for (size_t cpu = 0; cpu < MAX_CPUS; cpu++) own[cpu] = CPU_ISSET_S(cpu, sizeof(set), set) != 0;
    return;
  }
#endif
  for (long cpu = PetscMin(sysconf(_SC_NPROCESSORS_ONLN), MAX_CPUS); cpu-- > 0;) own[cpu] = 1;
}

PetscErrorCode CoresShare(MPI_Comm node, const int own[MAX_CPUS], int *cores)
{
  const double rounding = 1e-9; /* of a sum of fractions */
  int          users[MAX_CPUS];
  double       share = 0;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Allreduce(own, users, MAX_CPUS, MPI_INT, MPI_SUM, node));
  for (int cpu = 0; cpu < MAX_CPUS; cpu++)
    if (own[cpu]) share += 1.0 / users[cpu];
  *cores = PetscMax((int)(share + rounding), 1);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ThreadsChoose(MPI_Comm comm)
{
  static bool chosen;
  const char *requested = getenv("OMP_NUM_THREADS");
  int         threads = omp_get_max_threads(), size, world, cores;
  bool        needed = !chosen;
  MPI_Comm    node;

  PetscFunctionBegin;
  PetscCall(AllreduceOr(comm, &needed));
  if (!needed) PetscFunctionReturn(PETSC_SUCCESS);
  int own[MAX_CPUS] = {0};

  FindOwnCpus(own);
  PetscCallMPI(MPI_Comm_size(comm, &size));
  PetscCallMPI(MPI_Comm_size(MPI_COMM_WORLD, &world));
  PetscCallMPI(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
  PetscCall(CoresShare(node, own, &cores));
  PetscCallMPI(MPI_Comm_free(&node));
  if (chosen) PetscFunctionReturn(PETSC_SUCCESS);
  chosen = true;
  /* On a sub-communicator, other ranks may share the node unseen. */
  if (!requested || !requested[0]) threads = size < world ? 1 : PetscMin(threads, cores);
  ThreadsSet(threads);
  if (threads > 1 || world > 1) DisableOpenBlasThreads();
  PetscFunctionReturn(PETSC_SUCCESS);
}
