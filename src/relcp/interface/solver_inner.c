/* The inner solver, and the form of its operators. */
#include "lcp/recursion.h"
#include "relcp/interface/access.h"

/*@
  ReLCPSetTaoType - Chooses the inner solver, or with NULL leaves the choice to the problem

  Logically Collective

  Input Parameters:
+ lcp  - the contact solver
- type - a bound-constrained `TaoType`, or NULL to choose one for each solve

  Options Database Key:
. -relcp_tao_type <type> - the type

  Level: advanced

  Note:
  The Tao is created again whenever the number of rows changes, so its other settings come from options that start with
  `-relcp_`, or from `ReLCPSetTaoConfigure()`.

.seealso: `ReLCPGetTaoType()`, `ReLCPSetTaoConfigure()`
@*/
PetscErrorCode ReLCPSetTaoType(ReLCP lcp, TaoType type)
{
  return SetText(lcp, "-relcp_tao_type", type);
}

/*@
  ReLCPGetTaoType - Gets the type of inner solver that has been chosen

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. type - the type, or NULL if it is chosen for each solve; see `ReLCPGetTao()`

  Level: advanced

.seealso: `ReLCPSetTaoType()`
@*/
PetscErrorCode ReLCPGetTaoType(ReLCP lcp, TaoType *type)
{
  return GetSetting(lcp, "-relcp_tao_type", type);
}

/*@
  ReLCPSetTaoConfigure - Sets the function that is called on each new inner Tao

  Logically Collective

  Input Parameters:
+ lcp       - the contact solver
. configure - the function, or NULL
- context   - passed to the function; may be NULL

  Level: advanced

  Note:
  The solver creates a new Tao whenever the number of rows or the type changes, so this is the place for monitors and
  settings that must last. The function runs after the options are read, and must keep the Tao's type. The Taos that
  exist are destroyed, so that every later solve has the new settings. The Taos of impacts take only options.

.seealso: `ReLCPGetTaoConfigure()`
@*/
PetscErrorCode ReLCPSetTaoConfigure(ReLCP lcp, ReLCPTaoFn *configure, void *context)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  Qp *qp = &lcp->recursion->qp;

  PetscCall(QpDestroyTaos(qp));
  qp->configure = configure;
  qp->configure_context = context;
  PetscCall(CallbacksReleaseUnused(lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetTaoConfigure - Gets the function that is called on each new inner Tao

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameters:
+ configure - optional: the function, or NULL
- context   - optional: its context

  Level: advanced

.seealso: `ReLCPSetTaoConfigure()`
@*/
PetscErrorCode ReLCPGetTaoConfigure(ReLCP lcp, ReLCPTaoFn **configure, void **context)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  if (configure) *configure = lcp->recursion->qp.configure;
  if (context) *context = lcp->recursion->qp.configure_context;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetMatType - Sets the form of the operators D and A

  Logically Collective

  Input Parameters:
+ lcp  - the contact solver
- type - matrix-free, assembled, or matrix-free on the reference kernels

  Options Database Key:
. -relcp_mat_type <matfree|aij|reference> - the default is matfree

  Level: advanced

  Note:
  After the first solve, a change to or from `RELCP_MAT_AIJ` is an error, until `ReLCPReset()`.

.seealso: `ReLCPGetMatType()`
@*/
PetscErrorCode ReLCPSetMatType(ReLCP lcp, ReLCPMatType type)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  PetscCall(RecursionSetMatType(lcp, type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetMatType - Gets the form of the operators D and A

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. type - matrix-free, assembled, or matrix-free on the reference kernels

  Level: advanced

.seealso: `ReLCPSetMatType()`
@*/
PetscErrorCode ReLCPGetMatType(ReLCP lcp, ReLCPMatType *type)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(type);
  *type = RecursionMatType(lcp);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetTao - Gets the inner Tao of the last LCP

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. tao - the Tao, borrowed until the next step or solve; NULL if there is none

  Level: advanced

  Note:
  There is none before the first solve, and there may be none after an LCP that needed no iteration. It works on the
  scaled problem. Since the next solve may create another, change its settings through `ReLCPSetTaoConfigure()`.

.seealso: `ReLCPSetTaoConfigure()`, `ReLCPSetTaoType()`
@*/
PetscErrorCode ReLCPGetTao(ReLCP lcp, Tao *tao)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(tao);
  *tao = lcp->recursion->qp.tao;
  PetscFunctionReturn(PETSC_SUCCESS);
}
