/* A sheet of European four-in-one mail is pulled taut by a radial field.

     build/examples/chainmail -relcp_final mail.csv && build/bin/relcp-plot mail.csv
     build/examples/chainmail -columns 6 -rows 7 -ts_dt 1e-3        (the published step)

   For the baselines, add -relcp_type single -relcp_warm_start 0, or
   -relcp_type multisphere -relcp_multisphere_count 32. */
#include <relcp.h>

static const char help[] = "Pulls chainmail taut.\n"
                           "  -columns <5>, -rows <5>: the size of the sheet\n";

int main(int argc, char **argv)
{
  const ReLCPBody ring = {.shape = RELCP_TORUS, .size = {0.1, 1}};
  PetscInt        columns = 5, rows = 5;
  ReLCP           lcp;
  TS              ts;

  PetscCall(PetscPushErrorHandler(ReLCPPlainErrorHandler, NULL));
  PetscCall(PetscInitialize(&argc, &argv, NULL, help));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-columns", &columns, NULL));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-rows", &rows, NULL));
  PetscCall(ReLCPCreate(PETSC_COMM_WORLD, &lcp));
  PetscCall(ReLCPSetRadialForce(lcp, 1));
  PetscCall(ReLCPSetOverlapTolerance(lcp, 1e-5));

  PetscCall(TSCreate(PETSC_COMM_WORLD, &ts));
  PetscCall(TSSetType(ts, TSRELCP));
  PetscCall(TSReLCPSetReLCP(ts, lcp));
  PetscCall(TSReLCPSetProgress(ts, PETSC_TRUE));
  PetscCall(TSSetTimeStep(ts, 0.01));
  PetscCall(TSSetMaxTime(ts, 10));
  PetscCall(TSSetFromOptions(ts));

  PetscCall(ReLCPGenerateChainmail(lcp, &ring, columns, rows));
  PetscCall(TSSolve(ts, NULL));
  PetscCall(TSDestroy(&ts));
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(PetscFinalize());
  return 0;
}
