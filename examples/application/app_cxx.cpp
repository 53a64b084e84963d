/* From C++: one sphere pushes another along. */
#include <relcp.h>
#include <vector>

int main(int argc, char **argv)
{
  std::vector<ReLCPBody> spheres;
  ReLCP                  lcp;
  ReLCPBody              pushed;
  PetscMPIInt            rank;

  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  for (int k = 0; k < 2 && rank == 0; k++) {
    ReLCPBody sphere{};

    sphere.id = k, sphere.size[0] = 0.5, sphere.position[0] = k, sphere.force[0] = k ? 0 : 2;
    spheres.push_back(sphere);
  }
  PetscCall(ReLCPCreate(PETSC_COMM_WORLD, &lcp));
  PetscCall(ReLCPSetFromOptions(lcp));
  PetscCall(ReLCPAddBodies(lcp, static_cast<PetscInt>(spheres.size()), spheres.data()));
  for (int step = 0; step < 10; step++) PetscCall(ReLCPStep(lcp, 0.1));
  PetscCall(ReLCPGetBody(lcp, 1, &pushed));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "position %.4f\n", pushed.position[0]));
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(PetscFinalize());
  return 0;
}
