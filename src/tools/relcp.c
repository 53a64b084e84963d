#include <relcp.h>

static const char help[] = "Moves smooth rigid bodies so that they never overlap by more than -relcp_tol.\n\n"
                           "  relcp -relcp_bodies FILE -ts_dt DT -ts_max_time T -relcp_final FILE.csv [options]\n\n";

static PetscErrorCode Run(TS ts)
{
  static const char *const starts[] = {"-relcp_bodies", "-relcp_generate", "-relcp_inflow_rate", "-relcp_restart"};
  PetscBool                has_bodies = PETSC_FALSE, still_ours;

  PetscFunctionBeginUser;
  PetscCall(PetscObjectTypeCompare((PetscObject)ts, TSRELCP, &still_ours));
  PetscCheck(still_ours, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT, "-ts_type: only " TSRELCP " can move bodies");
  PetscCall(TSReLCPCheckOptions(ts));
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(starts) && !has_bodies; k++)
    PetscCall(PetscOptionsHasName(NULL, NULL, starts[k], &has_bodies));
  PetscCheck(has_bodies, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "-relcp_bodies FILE is missing, and so are -relcp_generate and -relcp_restart; -help lists the options");
  PetscCall(TSSolve(ts, NULL));
  PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
  PetscBool wants_help;
  TS        ts;

  PetscCall(PetscPushErrorHandler(ReLCPPlainErrorHandler, NULL));
  PetscCall(PetscInitialize(&argc, &argv, NULL, help));
  PetscCall(ReLCPInitializePackage());
  PetscCall(TSCreate(PETSC_COMM_WORLD, &ts));
  PetscCall(TSSetType(ts, TSRELCP));
  PetscCall(TSReLCPSetProgress(ts, PETSC_TRUE));
  PetscCall(TSSetFromOptions(ts));
  PetscCall(PetscOptionsHasHelp(NULL, &wants_help));
  if (!wants_help) PetscCall(Run(ts));
  PetscCall(TSDestroy(&ts));
  PetscCall(PetscFinalize());
  return 0;
}
