/* What a run says of its own accord. */
#include "relcp/interface/access.h"

/*@
  ReLCPSetLongStepReport - Sets the wall time after which a step says what it is doing

  Logically Collective

  Input Parameters:
+ lcp     - the contact solver
- seconds - counted from the start of each step; 0 means never

  Options Database Key:
. -relcp_long_step_report <seconds> - the default is 5

  Level: intermediate

  Note:
  A report is a line on standard output with the step, the substep, the activity, its count and its error. Another
  follows whenever the step's time has doubled, and at least every ten minutes. A generator's removal of overlaps
  reports likewise.

.seealso: `ReLCPGetLongStepReport()`, `ReLCPSetMaxWallTime()`, `ReLCPSetPrintSolves()`
@*/
PetscErrorCode ReLCPSetLongStepReport(ReLCP lcp, PetscReal seconds)
{
  return SetReals(lcp, "-relcp_long_step_report", &seconds);
}

/*@
  ReLCPGetLongStepReport - Gets the wall time after which a step says what it is doing

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. seconds - counted from the start of each step; 0 means never

  Level: intermediate

.seealso: `ReLCPSetLongStepReport()`
@*/
PetscErrorCode ReLCPGetLongStepReport(ReLCP lcp, PetscReal *seconds)
{
  return GetSetting(lcp, "-relcp_long_step_report", seconds);
}

/*@
  ReLCPSetAdvice - Sets whether a run says when another tolerance or step would be better

  Logically Collective

  Input Parameters:
+ lcp    - the contact solver
- advise - whether it does

  Options Database Key:
. -relcp_advice <bool> - the default is true

  Level: intermediate

  Note:
  Advice is a line on standard output that ends with the option to try. It comes when a tight tolerance makes the solves
  slow, when a loose one makes the forces noise, or when most steps are halved. Each kind comes once in a run and its
  restarts, and changes nothing.

.seealso: `ReLCPGetAdvice()`, `ReLCPSetOverlapTolerance()`
@*/
PetscErrorCode ReLCPSetAdvice(ReLCP lcp, PetscBool advise)
{
  return SetInteger(lcp, "-relcp_advice", advise);
}

/*@
  ReLCPGetAdvice - Gets whether a run says when another tolerance or step would be better

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. advise - whether it does

  Level: intermediate

.seealso: `ReLCPSetAdvice()`
@*/
PetscErrorCode ReLCPGetAdvice(ReLCP lcp, PetscBool *advise)
{
  return GetSetting(lcp, "-relcp_advice", advise);
}
