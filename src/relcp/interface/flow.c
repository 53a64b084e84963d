/* Bodies that enter and leave, in the public interface. */
#include <relcp/private/relcpimpl.h>

static PetscErrorCode CheckRegion(ReLCP lcp, const char *option, const double region[6])
{
  PetscFunctionBegin;
  for (size_t k = 0; k < 3; k++)
    PetscCheck(region[2 * k] <= region[2 * k + 1], ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
               "%s: %c runs from %.7g to %.7g, but the second bound cannot be below the first", option, "xyz"[k],
               region[2 * k], region[2 * k + 1]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPRemoveBodies - Removes bodies and their joints, at any time between steps

  Collective

  Each rank passes any ids, wherever those bodies are, or none. An id that no body has is an error.

.seealso: `ReLCPAddBodies()`, `ReLCPSetRemoveOutside()`
@*/
PetscErrorCode ReLCPRemoveBodies(ReLCP lcp, PetscInt count, const PetscInt64 ids[])
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck(count >= 0 && (ids || !count), PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "Cannot remove %" PetscInt_FMT " bodies named at %p", count, (const void *)ids);
  PetscCall(ReLCPEnsureSwarm(lcp));
  PetscCall(PairsRemember(&lcp->contacts.pairs, &lcp->bodies));
  PetscCall(FlowRemove(&lcp->bodies, (int)count, ids));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetRemoveOutside - Removes, at the start of each step, the bodies whose centres are outside a region

  Logically Collective

  Options Database Key:
. -relcp_remove_outside <x0,x1,y0,y1,z0,z1> - the region

  Fixed bodies stay. NULL ends the removal.
@*/
PetscErrorCode ReLCPSetRemoveOutside(ReLCP lcp, const PetscReal region[6])
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  if (region) PetscCall(CheckRegion(lcp, "-relcp_remove_outside", region));
  if (region) PetscCall(PetscArraycpy(lcp->flow.bounds, region, 6));
  lcp->flow.bounded = region;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetInflow - Inserts copies of a model at random, free of overlaps, at the start of each step

  Logically Collective

  Input Parameters:
+ model  - gives all but the id and the pose; in planar mode its orientation is turned about z
. region - x0, x1, y0, y1, z0, z1: where their centres lie
- rate   - bodies per unit of time; with 0 the inflow ends, and the other two may be NULL

  Options Database Key:
. -relcp_inflow_rate <rate> - does the same from options

  They get the ids after the largest so far. Bodies that find no room are inserted later.
@*/
PetscErrorCode ReLCPSetInflow(ReLCP lcp, const ReLCPBody *model, const PetscReal region[6], PetscReal rate)
{
  Flow *flow = &lcp->flow;
  char  why[WHY_SIZE];

  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck(rate >= 0 && isfinite(rate), ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE,
             "The rate of an inflow cannot be %.7g", rate);
  if (rate == 0) {
    flow->rate = flow->owed = 0;
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCheck(ShapeCheck(model->shape, model->size, model->shape_parameters, why), ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
             "-relcp_inflow_%s: %s", strncmp(why, "shape", 5) ? "size" : "parameters", why);
  PetscCall(CheckRegion(lcp, "-relcp_inflow_region", region));
  PetscCall(PetscArraycpy(flow->inlet, region, 6));
  flow->model = *model;
  flow->rate = rate;
  /* In the plane, a long body lies flat unless it is told otherwise. */
  const bool is_long = model->shape == RELCP_SPHEROCYLINDER || (ShapeKindOf(model->shape)->size_names[2] &&
                                                                model->size[2] > Min(model->size[0], model->size[1]));

  if (model->orientation[0] == 0 && Norm(model->orientation + 1) == 0)
    QuatAlong((double[3]){is_long, 0, !is_long}, flow->model.orientation);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPReadFlowOptions(ReLCP lcp, Options o)
{
  const bool flowing = lcp->flow.rate > 0;
  ReLCPBody  model = lcp->flow.model;
  double     region[6] = {0}, rate = lcp->flow.rate;
  PetscBool  has_region, has_rate;

  PetscFunctionBegin;
  PetscCall(OptionReals(o, "-relcp_remove_outside", "Remove the bodies that leave x0,x1,y0,y1,z0,z1", 6, ANY_SIGN,
                        region, &has_region));
  if (has_region) PetscCall(ReLCPSetRemoveOutside(lcp, region));
  PetscCall(PetscArraycpy(region, lcp->flow.inlet, 6));
  PetscCall(
      OptionReals(o, "-relcp_inflow_rate", "Bodies to insert per unit of time", 1, NOT_NEGATIVE, &rate, &has_rate));
  PetscCall(OptionReals(o, "-relcp_inflow_region", "Where their centres lie: x0,x1,y0,y1,z0,z1", 6, ANY_SIGN, region,
                        &has_region));
  PetscCall(ReLCPReadShapeOptions(
      o, (const char *[3]){"-relcp_inflow_shape", "-relcp_inflow_size", "-relcp_inflow_parameters"}, &model));
  PetscCall(OptionReals(o, "-relcp_inflow_velocity", "Their velocity", 3, ANY_SIGN, model.velocity, NULL));
  PetscCall(OptionInt(o, "-relcp_inflow_material", "Their material", INT_MIN + 1, INT_MAX, &model.material));
  PetscCheck(flowing || has_rate == has_region, ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
             "-relcp_inflow_rate and -relcp_inflow_region need each other");
  if (has_rate || flowing) PetscCall(ReLCPSetInflow(lcp, &model, region, rate));
  PetscFunctionReturn(PETSC_SUCCESS);
}
