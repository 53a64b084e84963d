/* The life of a solver, from its creation to its destruction. */
#include "io/output/output.h"
#include "relcp/impls/types.h"
#include "relcp/interface/access.h"
#include "relcp/step/step.h"

static void DoNothing(PETSC_UNUSED Chunk chunk, PETSC_UNUSED void *context)
{
}

/*@
  ReLCPCreate - Creates a contact solver of type `RELCPRECURSIVE`, with no bodies

  Collective

  Input Parameter:
. comm - the communicator

  Output Parameter:
. created - the new solver

  Level: beginner

.seealso: `ReLCPSetFromOptions()`, `ReLCPAddBodies()`, `ReLCPStep()`, `ReLCPDestroy()`
@*/
PetscErrorCode ReLCPCreate(MPI_Comm comm, ReLCP *created)
{
  ReLCP lcp;

  PetscFunctionBegin;
  CheckNotNull(created);
  PetscCall(ReLCPInitializePackage());
  PetscCall(ThreadsChoose(comm));
  /* The threads start now, while there is memory for their stacks. OpenMP ends the program if there is none. */
  ForChunks(ThreadsGet(), ThreadsGet(), DoNothing, NULL);
  PetscCall(PetscHeaderCreate(lcp, RELCP_CLASSID, "ReLCP", "Contact between smooth rigid bodies", "ReLCP", comm,
                              ReLCPDestroy, ReLCPView));
  PetscCall(ComponentsCreate(lcp, relcp_components));
  *created = lcp;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetType - Chooses `RELCPRECURSIVE`, `RELCPSINGLE`, `RELCPMULTISPHERE` or a registered type

  Logically Collective

  Input Parameters:
+ lcp  - the contact solver
- type - the name of the type

  Options Database Key:
. -relcp_type <type> - the type

  Level: intermediate

.seealso: `ReLCPGetType()`, `ReLCPRegister()`, `RELCPRECURSIVE`
@*/
PetscErrorCode ReLCPSetType(ReLCP lcp, ReLCPType type)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(type);
  PetscCall(TypeSet(lcp, type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetType - Gets the name of the type

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. type - the name of the type

  Level: intermediate

.seealso: `ReLCPSetType()`
@*/
PetscErrorCode ReLCPGetType(ReLCP lcp, ReLCPType *type)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(type);
  *type = ((PetscObject)lcp)->type_name;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetOptionsPrefix - Sets the prefix of the solver's options: with "fine_", -relcp_tol becomes -fine_relcp_tol

  Logically Collective

  Input Parameters:
+ lcp    - the contact solver
- prefix - the prefix, without the leading hyphen; or NULL for none

  Level: advanced

.seealso: `ReLCPGetOptionsPrefix()`, `ReLCPAppendOptionsPrefix()`, `ReLCPSetFromOptions()`
@*/
PetscErrorCode ReLCPSetOptionsPrefix(ReLCP lcp, const char prefix[])
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  PetscCall(PetscObjectSetOptionsPrefix((PetscObject)lcp, prefix));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPAppendOptionsPrefix - Appends to the prefix of the solver's options

  Logically Collective

  Input Parameters:
+ lcp    - the contact solver
- prefix - the prefix, without the leading hyphen; or NULL for none

  Level: advanced

.seealso: `ReLCPSetOptionsPrefix()`
@*/
PetscErrorCode ReLCPAppendOptionsPrefix(ReLCP lcp, const char prefix[])
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  PetscCall(PetscObjectAppendOptionsPrefix((PetscObject)lcp, prefix));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetOptionsPrefix - Gets the prefix of the solver's options

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. prefix - the prefix, or NULL

  Level: advanced

.seealso: `ReLCPSetOptionsPrefix()`
@*/
PetscErrorCode ReLCPGetOptionsPrefix(ReLCP lcp, const char *prefix[])
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(prefix);
  PetscCall(PetscObjectGetOptionsPrefix((PetscObject)lcp, prefix));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetFromOptions - Reads the `-relcp_` options, which docs/options.md and `-help` list

  Collective

  Input Parameter:
. lcp - the contact solver

  Level: beginner

  Note:
  An option that starts with the solver's prefix and `relcp_`, and that nothing has read, is an error.

.seealso: `ReLCPSetOptionsPrefix()`, `ReLCPSetUp()`
@*/
PetscErrorCode ReLCPSetFromOptions(ReLCP lcp)
{
  OptionNames    known = {0};
  Options        o = {.object = (PetscObject)lcp, .known = &known};
  PetscErrorCode error = PETSC_SUCCESS;

  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  PetscObjectOptionsBegin((PetscObject)lcp);
  o.items = PetscOptionsObject;
  /* An error waits for the end of the block, which frees memory. */
  ComponentsForEach(component, lcp)
    if (!error) error = SettingsReadOptions(o, component->settings, component->state(lcp), lcp->set_up);
  if (!error) error = PetscObjectProcessOptionsHandlers((PetscObject)lcp, PetscOptionsObject);
  PetscOptionsEnd();
  PetscCall(error);
  o.items = NULL;
  ComponentsCall(setfromoptions, lcp, o);
  PetscCall(OptionsRefuseUnknown((PetscObject)lcp, "relcp_", &known));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetUp - Reads and checks the bodies, spreads them over the ranks, and opens the output files

  Collective

  Input Parameter:
. lcp - the contact solver

  Level: intermediate

  Note:
  The first `ReLCPStep()` calls it. Afterwards the box, the planar mode, the step tables and the trajectory are fixed.

.seealso: `ReLCPStep()`, `ReLCPReset()`
@*/
PetscErrorCode ReLCPSetUp(ReLCP lcp)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  if (lcp->set_up) PetscFunctionReturn(PETSC_SUCCESS);
  ComponentsCall(presetup, lcp);
  ComponentsCall(prescribe, lcp, 0);
  ComponentsCall(check, lcp);
  if (!lcp->restart) PetscCall(StepRefreshBodies(lcp, false));
  ComponentsCall(setup, lcp);
  lcp->set_up = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPView - Describes the solver on an ASCII viewer, or on standard output if that is NULL

  Collective

  Input Parameters:
+ lcp    - the contact solver
- viewer - the viewer, or NULL for standard output

  Options Database Key:
. -relcp_view - does so in `ReLCPFinish()` and after `ReLCPSolve()`

  Level: beginner

  Note:
  It writes nothing to a viewer of another type than ASCII.

.seealso: `ReLCPViewFromOptions()`
@*/
PetscErrorCode ReLCPView(ReLCP lcp, PetscViewer viewer)
{
  PetscBool ascii;

  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  if (!viewer) PetscCall(PetscViewerASCIIGetStdout(ReLCPComm(lcp), &viewer));
  CheckObject(viewer, PETSC_VIEWER_CLASSID);
  PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &ascii));
  if (!ascii) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscObjectPrintClassNamePrefixType((PetscObject)lcp, viewer));
  PetscCall(PetscViewerASCIIPushTab(viewer));
  ComponentsCall(view, lcp, viewer);
  PetscCall(PetscViewerASCIIPopTab(viewer));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPViewFromOptions - Views the solver if an option asks for it

  Collective

  Input Parameters:
+ lcp    - the contact solver
. object - gives the options prefix; or NULL for the viewed object's own
- name   - the option, such as "-my_view"

  Level: intermediate

.seealso: `ReLCPView()`
@*/
PetscErrorCode ReLCPViewFromOptions(ReLCP lcp, PetscObject object, const char name[])
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(name);
  PetscCall(PetscObjectViewFromOptions((PetscObject)lcp, object, name));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPReset - Takes a solver back to before `ReLCPSetUp()`, and frees what its steps have made

  Collective

  Input Parameter:
. lcp - the contact solver

  Level: intermediate

  Notes:
  It completes and closes the output files, and destroys the operators, the inner solvers and the neighbour list. The
  settings, the application's functions, the bodies, joints and walls, and the time all stay.

  The box, the planar mode and the output files can then be changed again, or a restart set. A file that keeps its name
  goes on where it ended.

.seealso: `ReLCPSetUp()`, `ReLCPFinish()`, `ReLCPDestroy()`
@*/
PetscErrorCode ReLCPReset(ReLCP lcp)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  if (lcp->output->pending) PetscCall(ReLCPFinish(lcp));
  ComponentsCall(reset, lcp);
  lcp->reason = RELCP_CONVERGED_ITERATING;
  lcp->set_up = false;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPDestroy - Destroys a contact solver, after `ReLCPFinish()` if there is output still to write

  Collective

  Input Parameter:
. destroyed - the address of the solver, which is cleared

  Level: beginner

.seealso: `ReLCPCreate()`, `ReLCPReset()`
@*/
PetscErrorCode ReLCPDestroy(ReLCP *destroyed)
{
  PetscFunctionBegin;
  CheckNotNull(destroyed);
  ReLCP lcp = *destroyed;

  if (!lcp) PetscFunctionReturn(PETSC_SUCCESS);
  CheckObject(lcp, RELCP_CLASSID);
  *destroyed = NULL;
  if (--((PetscObject)lcp)->refct > 0) PetscFunctionReturn(PETSC_SUCCESS);
  if (lcp->output->pending) PetscCall(ReLCPFinish(lcp));
  PetscTryTypeMethod(lcp, destroy);
  PetscCall(ComponentsDestroy(lcp));
  PetscCall(PetscHeaderDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}
