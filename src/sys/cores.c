/* How many threads to run. More threads than cores costs milliseconds in every loop. */
#include <dlfcn.h>
#include <relcp/private/sys.h>
#include <unistd.h>
#ifdef _OPENMP
#include <omp.h>
#else
#define omp_get_max_threads() 1
#endif

/* OpenBLAS's own pool spins against OpenMP's, which makes PETSc's Tao types forty times slower. */
static void QuietenOpenBlas(void)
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

PetscErrorCode ThreadsChoose(MPI_Comm comm)
{
  static bool chosen;
  int         threads = omp_get_max_threads(), size, world, neighbours;
  MPI_Comm    node;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(comm, &size));
  PetscCallMPI(MPI_Comm_size(MPI_COMM_WORLD, &world));
  PetscCallMPI(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
  PetscCallMPI(MPI_Comm_size(node, &neighbours));
  PetscCallMPI(MPI_Comm_free(&node));
  if (chosen) PetscFunctionReturn(PETSC_SUCCESS);
  chosen = true;
  /* On a sub-communicator, other ranks may share the node unseen. */
  if (!getenv("OMP_NUM_THREADS"))
    threads = size < world ? 1 : PetscMin(threads, (int)sysconf(_SC_NPROCESSORS_ONLN) / neighbours);
  ThreadsSet(threads);
  if (threads > 1 || world > 1) QuietenOpenBlas();
  PetscFunctionReturn(PETSC_SUCCESS);
}
