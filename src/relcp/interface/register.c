/* Package start-up and the plugin entry. */
#include <relcp/private/relcpimpl.h>

PetscClassId      RELCP_CLASSID;
PetscFunctionList relcp_types;
static bool       initialized;

static PetscErrorCode FinalizePackage(void)
{
  PetscFunctionBegin;
  PetscCall(PetscFunctionListDestroy(&relcp_types));
  ShapesForget();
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

/*@
  ReLCPShapeRegister - Adds a convex shape that is given by its support function

  Not Collective

  Input Parameters:
+ name    - for the shape column of tables and for options: up to 31 small letters, digits and underscores
. support - gives the furthest point along a direction
- context - is passed to it

  Output Parameter:
. shape - optional: its number, for `ReLCPBody`

  Every rank must register the same shapes in the same order, before `ReLCPSetFromOptions()`. The shape's centroid must
  be the origin, and its principal axes the body axes. Its volume and inertia are found from the support function, once
  for each pair of parameters.
@*/
PetscErrorCode ReLCPShapeRegister(const char name[], ReLCPSupportFn *support, void *context, ReLCPShape *shape)
{
  const MPI_Comm self = PETSC_COMM_SELF;

  PetscFunctionBegin;
  PetscCall(ReLCPInitializePackage());
  PetscCheck(name && support, self, PETSC_ERR_ARG_NULL, "A shape needs a name and a support function");
  PetscCheck(name[0] && strlen(name) < SHAPE_NAME_SIZE && !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")],
             self, PETSC_ERR_ARG_WRONG,
             "The name of a shape has 1 to %d small letters, digits and underscores, unlike '%s'", SHAPE_NAME_SIZE - 1,
             name);
  const int number = ShapeFind(name) < 0 ? ShapeAdd(name, support, context) : ShapeFind(name);

  PetscCheck(number >= 0, self, PETSC_ERR_ARG_OUTOFRANGE, "There is no room for '%s' after %d registered shapes", name,
             MOST_SHAPES - RELCP_FIRST_REGISTERED_SHAPE);
  PetscCheck(ShapeKindOf(number)->support == support && ShapeKindOf(number)->context == context, self,
             PETSC_ERR_ARG_WRONG, "Another shape has the name '%s'", name);
  if (shape) *shape = (ReLCPShape)number;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* What -dll_append calls. */
PETSC_EXTERN PetscErrorCode PetscDLLibraryRegister_relcp(void);

PetscErrorCode PetscDLLibraryRegister_relcp(void)
{
  return ReLCPInitializePackage();
}
