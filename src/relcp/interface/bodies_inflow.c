/* Bodies that enter and leave by a rule. */
#include "bodies/inflow.h"
#include "relcp/interface/access.h"

/*@
  ReLCPSetInflow - Inserts copies of a model at random, free of overlaps, at the start of each step

  Logically Collective

  Input Parameters:
+ lcp    - the contact solver
. model  - gives all but the id and the pose; may be NULL if the rate is 0
. region - x0, x1, y0, y1, z0, z1: where the centres lie; may be NULL if the rate is 0
- rate   - bodies per unit of time; 0 ends the inflow

  Options Database Keys:
+ -relcp_inflow_rate <rate>         - the rate
. -relcp_inflow_region <x0,...,z1>  - the region
. -relcp_inflow_shape <shape>       - the model's shape
. -relcp_inflow_size <sizes>        - its sizes
. -relcp_inflow_parameters <p,q>    - its shape's parameters
. -relcp_inflow_velocity <vx,vy,vz> - its velocity
- -relcp_inflow_material <material> - its material

  Level: intermediate

  Notes:
  They get the ids after the largest so far. Bodies that find no room are inserted later.

  In planar mode the model's orientation is turned about z.

.seealso: `ReLCPGetInflow()`
@*/
PetscErrorCode ReLCPSetInflow(ReLCP lcp, const ReLCPBody *model, const PetscReal region[6], PetscReal rate)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  PetscCall(InflowSet(lcp, model, region, rate));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetInflow - Gets the model, the region and the rate of the inflow

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameters:
+ model  - optional: the body that is copied
. region - optional: x0, x1, y0, y1, z0, z1: where the centres lie
- rate   - optional: bodies per unit of time; 0 if there is no inflow

  Level: intermediate

.seealso: `ReLCPSetInflow()`
@*/
PetscErrorCode ReLCPGetInflow(ReLCP lcp, ReLCPBody *model, PetscReal region[6], PetscReal *rate)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  if (model) *model = lcp->inflow->model;
  if (rate) *rate = lcp->inflow->rate;
  if (region) PetscCall(PetscArraycpy(region, lcp->inflow->inlet, 6));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetRemoveOutside - Removes, at the start of each step, the bodies whose centres are outside a region

  Logically Collective

  Input Parameters:
+ lcp    - the contact solver
- region - x0, x1, y0, y1, z0, z1; or NULL to remove nothing

  Options Database Key:
. -relcp_remove_outside <x0,x1,y0,y1,z0,z1> - the region

  Level: intermediate

  Note:
  Fixed bodies stay.

.seealso: `ReLCPGetRemoveOutside()`
@*/
PetscErrorCode ReLCPSetRemoveOutside(ReLCP lcp, const PetscReal region[6])
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  PetscCall(InflowSetBounds(lcp, region));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetRemoveOutside - Gets the region outside which bodies are removed

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameters:
+ removes - optional: whether there is such a region
- region  - optional: x0, x1, y0, y1, z0, z1, if there is one

  Level: intermediate

.seealso: `ReLCPSetRemoveOutside()`
@*/
PetscErrorCode ReLCPGetRemoveOutside(ReLCP lcp, PetscBool *removes, PetscReal region[6])
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  if (removes) *removes = lcp->inflow->bounded ? PETSC_TRUE : PETSC_FALSE;
  if (region) PetscCall(PetscArraycpy(region, lcp->inflow->bounds, 6));
  PetscFunctionReturn(PETSC_SUCCESS);
}
