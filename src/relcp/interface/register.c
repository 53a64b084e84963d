/* Package start-up and the plugin entry. */
#include <relcp/private/relcpimpl.h>

PetscClassId      RELCP_CLASSID;
PetscFunctionList relcp_types;
static bool       initialized;

static PetscErrorCode FinalizePackage(void)
{
  PetscFunctionBegin;
  PetscCall(PetscFunctionListDestroy(&relcp_types));
  initialized = false;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPInitializePackage - Registers the ReLCP class, our Tao types and `TSRELCP`

  Not Collective

  `ReLCPCreate()` calls it. Call it yourself before asking for one of our types on a TS or a Tao.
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

  `create` fills in the operations that relcp/private/relcpimpl.h declares.
@*/
PetscErrorCode ReLCPRegister(const char name[], PetscErrorCode (*create)(ReLCP))
{
  PetscFunctionBegin;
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
