/* The box that shears and shrinks, in the public interface. */
#include <relcp/private/relcpimpl.h>

/*@
  ReLCPGetBox - Gets the present bounds of the box, and what happens at them; either may be NULL

  Not Collective
@*/
PetscErrorCode ReLCPGetBox(ReLCP lcp, PetscReal bounds[6], ReLCPBoundary boundary[3])
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  if (bounds) PetscCall(PetscArraycpy(bounds, lcp->bodies.box.bounds, 6));
  if (boundary) PetscCall(PetscArraycpy(boundary, lcp->bodies.box.boundary, 3));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetShearShift - Gets the present shift of the box's images along y, from 0 to below the period along x

  Not Collective
@*/
PetscErrorCode ReLCPGetShearShift(ReLCP lcp, PetscReal *shift)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  *shift = BoxWrappedShift(&lcp->bodies.box);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetShearRate - Makes the fluid flow along x, at the rate times the height along y above the box's centre

  Logically Collective

  Options Database Key:
. -relcp_shear_rate <rate> - the default is 0

  If y is periodic, its images slide along x as Lees and Edwards have it, and x must be periodic too. That alone drives
  inertial bodies, which feel no fluid. The rate may change between steps.

.seealso: `ReLCPSetShearShift()`
@*/
PetscErrorCode ReLCPSetShearRate(ReLCP lcp, PetscReal rate)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck(isfinite(rate), ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE, "The shear rate cannot be %.7g", rate);
  lcp->bodies.box.shear_rate = rate;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetShearShift - Sets how far along x the image of the box one period up y lies at the start

  Logically Collective

  Options Database Key:
. -relcp_shear_shift <shift> - the default is 0

.seealso: `ReLCPSetShearRate()`, `ReLCPGetShearShift()`
@*/
PetscErrorCode ReLCPSetShearShift(ReLCP lcp, PetscReal shift)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck(!lcp->set_up, ReLCPComm(lcp), PETSC_ERR_ORDER, "The shift cannot be set after ReLCPSetUp()");
  PetscCheck(isfinite(shift), ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE, "The shift cannot be %.7g", shift);
  lcp->bodies.box.shift = shift;
  lcp->unchecked = lcp->unsettled = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetShrinkRate - Makes each side of the box shrink about its centre, by the factor exp(-rate t)

  Logically Collective

  Options Database Key:
. -relcp_shrink_rate <rate> - one for all axes, or one for each; the default is 0

  Open axes stay as they are, and so does z in planar mode. A negative rate expands the box. Overdamped bodies are
carried along, as by a fluid. Once they are packed, the step fails with `RELCP_DIVERGED_JAMMED`.
@*/
PetscErrorCode ReLCPSetShrinkRate(ReLCP lcp, const PetscReal rates[3])
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck(isfinite(Norm(rates)), ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE,
             "The box cannot shrink at the rates %.7g, %.7g, %.7g", rates[0], rates[1], rates[2]);
  for (int w = 0; w < BOX_SIDES && lcp->set_up; w++)
    if (rates[w / 2] != 0 && WallOf(&lcp->bodies, -1 - w)->present && !WallOf(&lcp->bodies, -1 - w)->course.moves)
      PetscCall(ReLCPNoteSceneChange(lcp));
  Copy(rates, lcp->bodies.box.shrink_rate);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPReadDeformationOptions(ReLCP lcp, Options o)
{
  const PetscObject object = (PetscObject)lcp;
  Box              *box = &lcp->bodies.box;
  double            rates[3], shift = box->shift;
  const char       *text;
  PetscBool         set;

  PetscFunctionBegin;
  PetscCall(OptionReals(o, "-relcp_shear_rate", "Rate of the flow along x over the height along y", 1, ANY_SIGN,
                        &box->shear_rate, NULL));
  PetscCall(
      OptionReals(o, "-relcp_shear_shift", "Initial shift along x of the images along y", 1, ANY_SIGN, &shift, &set));
  if (set && !lcp->set_up) PetscCall(ReLCPSetShearShift(lcp, shift));
  PetscCall(PetscOptionsFindPair(object->options, object->prefix, "-relcp_shrink_rate", &text, &set));
  const bool each = set && text && strchr(text, ',');

  Copy(box->shrink_rate, rates);
  PetscCall(OptionReals(o, "-relcp_shrink_rate", "Each side shrinks by exp(-rate t); one rate, or three", each ? 3 : 1,
                        ANY_SIGN, rates, NULL));
  if (set) PetscCall(ReLCPSetShrinkRate(lcp, each ? rates : (double[3]){rates[0], rates[0], rates[0]}));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPCheckDeformation(ReLCP lcp)
{
  const MPI_Comm comm = ReLCPComm(lcp);
  const Box     *box = &lcp->bodies.box;
  const bool     slides = box->period[0] > 0 && box->period[1] > 0;

  PetscFunctionBegin;
  PetscCheck(box->shift == 0 || slides, comm, PETSC_ERR_USER_INPUT,
             "-relcp_shear_shift: %.7g needs -relcp_boundary to be periodic along x and y", box->shift);
  PetscCheck(box->shear_rate == 0 || slides || (box->period[1] == 0 && lcp->dynamics.law == RELCP_OVERDAMPED), comm,
             PETSC_ERR_USER_INPUT, "-relcp_shear_rate: %.7g needs -relcp_boundary to be periodic along x and y, %s",
             box->shear_rate, box->period[1] > 0 ? "or not along y" : "since inertial bodies feel no fluid");
  PetscCheck(
      Norm(box->shrink_rate) == 0 || BoxShrinks(box, lcp->bodies.planar), comm, PETSC_ERR_USER_INPUT,
      "-relcp_shrink_rate: %.7g,%.7g,%.7g needs -relcp_boundary to be wall or periodic along an axis that shrinks",
      box->shrink_rate[0], box->shrink_rate[1], box->shrink_rate[2]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPMeasureFraction(ReLCP lcp)
{
  const Bodies *bodies = &lcp->bodies;
  const double *bounds = bodies->box.bounds;
  double        content = 0;

  PetscFunctionBegin;
  for (const Body *body = bodies->body; body < bodies->body + bodies->owned; body++)
    content += bodies->planar ? SolidShadow(&body->solid) : SolidVolume(&body->solid);
  PetscCall(Reduce(bodies->comm, MPI_SUM, 1, &content));
  lcp->statistics.volume_fraction =
      content / BoxVolume(&bodies->box) * (bodies->planar && bounds[5] > bounds[4] ? bounds[5] - bounds[4] : 1);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Next to a jam, the shortest substep may be too hard to solve rather than impossible. */
PetscErrorCode ReLCPRecogniseJam(ReLCP lcp, bool met_jam)
{
  const char *cause = strchr(lcp->failure, ' ');
  char        detail[MESSAGE_SIZE];

  PetscFunctionBegin;
  if (!met_jam || (lcp->reason != RELCP_DIVERGED_JAMMED && lcp->reason != RELCP_DIVERGED_QP &&
                   lcp->reason != RELCP_DIVERGED_MAX_IT))
    PetscFunctionReturn(PETSC_SUCCESS);
  snprintf(detail, sizeof(detail), "the bodies are jammed at %s fraction of %.6g, since%.800s",
           lcp->bodies.planar ? "an area" : "a volume", lcp->statistics.volume_fraction, cause);
  PetscCall(ReLCPFail(lcp, RELCP_DIVERGED_JAMMED, detail));
  PetscFunctionReturn(PETSC_SUCCESS);
}
