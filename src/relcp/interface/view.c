/* What an application can see of the solver and its last step. */
#include <relcp/private/relcpimpl.h>

static PetscErrorCode ViewScene(ReLCP lcp, PetscViewer viewer)
{
  const Dynamics *dynamics = &lcp->dynamics;
  const Box      *box = &lcp->bodies.box;

  PetscFunctionBegin;
  PetscCall(PetscViewerASCIIPrintf(viewer, "%lld bodies, %s%s, drag %.7g, density %.7g\n",
                                   (long long)lcp->statistics.bodies, dynamics_names[dynamics->law],
                                   lcp->bodies.planar ? ", planar" : "", dynamics->drag, dynamics->density));
  PetscCall(PetscViewerASCIIPrintf(viewer, "gravity %.7g,%.7g,%.7g, radial force %.7g, %d force functions\n",
                                   dynamics->gravity[0], dynamics->gravity[1], dynamics->gravity[2],
                                   dynamics->radial_force, lcp->forces.count));
  if (ReLCPGrows(lcp))
    PetscCall(PetscViewerASCIIPrintf(viewer, "growth rate %.7g, stress sensitivity %.7g, division length %.7g\n",
                                     lcp->growth.rate, lcp->growth.sensitivity, lcp->growth.division_length));
  for (size_t k = 0; k < 3; k++)
    if (box->boundary[k] != RELCP_BOUNDARY_NONE)
      PetscCall(PetscViewerASCIIPrintf(viewer, "%c: %s from %.7g to %.7g\n", "xyz"[k], boundary_names[box->boundary[k]],
                                       box -> bounds[2 * k], box -> bounds[2 * k + 1]));
  for (int j = -1 - BOX_SIDES; j >= -lcp->bodies.walls.count; j--) {
    const Wall *wall = WallOf(&lcp->bodies, j);

    if (wall->present)
      PetscCall(PetscViewerASCIIPrintf(viewer, "wall %d: a %s%s of material %d\n", -1 - j,
                                       wall->course.moves ? "moving " : "", wall_shape_names[wall->surface.shape],
                                       wall->material));
  }
  if (box->shear_rate != 0 || box->shift != 0 || Norm(box->shrink_rate) > 0)
    PetscCall(PetscViewerASCIIPrintf(viewer, "shear rate %.7g, shift %.7g, shrink rates %.7g,%.7g,%.7g\n",
                                     box->shear_rate, BoxWrappedShift(box), box->shrink_rate[0], box->shrink_rate[1],
                                     box->shrink_rate[2]));
  PetscCall(ReLCPViewMedium(lcp, viewer));
  PetscCall(ReLCPViewFriction(lcp, viewer));
  if (ReLCPBounces(lcp)) PetscCall(ReLCPImpactView(lcp->rebound.impact, viewer));
  if (lcp->joints.added) PetscCall(PetscViewerASCIIPrintf(viewer, "%lld joints\n", (long long)lcp->joints.added));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPView - Describes the solver on an ASCII viewer, or on standard output if that is NULL

  Collective

  Options Database Key:
. -relcp_view - does so in `ReLCPFinish()` and after `ReLCPSolve()`
@*/
PetscErrorCode ReLCPView(ReLCP lcp, PetscViewer viewer)
{
  PetscBool ascii;
  TaoType   tao_type;

  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  if (!viewer) PetscCall(PetscViewerASCIIGetStdout(ReLCPComm(lcp), &viewer));
  PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &ascii));
  PetscCheck(ascii, ReLCPComm(lcp), PETSC_ERR_SUP, "A ReLCP can be viewed only as ASCII text");
  PetscCall(ReLCPChooseSolver(lcp, &tao_type));
  if (lcp->qp.tao) tao_type = ((PetscObject)lcp->qp.tao)->type_name;

  PetscCall(PetscObjectPrintClassNamePrefixType((PetscObject)lcp, viewer));
  PetscCall(PetscViewerASCIIPushTab(viewer));
  PetscTryTypeMethod(lcp, view, viewer);
  PetscCall(PetscViewerASCIIPrintf(
      viewer, "overlap tolerance %.7g, at most %" PetscInt_FMT " recursions and %" PetscInt_FMT " retries\n",
      lcp->tolerance, lcp->max_recursions, lcp->max_retries));
  PetscCall(PetscViewerASCIIPrintf(viewer, "inner solver %s, %s start, %s operators, %d threads\n", tao_type,
                                   lcp->warm ? "warm" : "cold", lcp->qp.assembled ? "assembled" : "matrix-free",
                                   ThreadsGet()));
  if (lcp->bodies.swarm) PetscCall(ViewScene(lcp, viewer));
  PetscCall(PetscViewerASCIIPopTab(viewer));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetConvergedReason - Gets why the last step or solve ended

  Not Collective

  Options Database Key:
. -relcp_converged_reason - prints it for each attempt
@*/
PetscErrorCode ReLCPGetConvergedReason(ReLCP lcp, ReLCPConvergedReason *reason)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  *reason = lcp->reason;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetConvergedReasonString - Gets the name of the reason, and after a failure also the bodies involved

  Not Collective

  The text is valid until the next step or solve.
@*/
PetscErrorCode ReLCPGetConvergedReasonString(ReLCP lcp, const char *text[])
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  *text = lcp->reason < 0 ? lcp->failure : ReLCPReasonName(lcp->reason);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetStatistics - Gets a pointer to the figures of the last step, which the solver keeps up to date

  Not Collective
@*/
PetscErrorCode ReLCPGetStatistics(ReLCP lcp, const ReLCPStatistics **statistics)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  *statistics = &lcp->statistics;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckSolved(ReLCP lcp)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck(lcp->reason > 0, ReLCPComm(lcp), PETSC_ERR_ORDER, "This needs a step or a solve that has succeeded");
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetOperators - Gets D, W and A = D'WD + C of the last LCP; pass NULL for those that you do not need

  Collective

  They are borrowed, and valid until the next step or solve. D has a column for each row of the LCP. `MatConvert()`
  turns D and the built-in W into AIJ.

.seealso: `ReLCPGetForces()`
@*/
PetscErrorCode ReLCPGetOperators(ReLCP lcp, Mat *D, Mat *W, Mat *A)
{
  PetscFunctionBegin;
  PetscCall(CheckSolved(lcp));
  if (D) *D = lcp->qp.jacobian.D;
  if (W) *W = lcp->problem.W;
  if (A) PetscCall(QpGetPlainOperator(&lcp->qp, lcp->problem.W, A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetForces - Gets the force of each row of the last LCP, borrowed until the next step or solve

  Not Collective
@*/
PetscErrorCode ReLCPGetForces(ReLCP lcp, Vec *forces)
{
  PetscFunctionBegin;
  PetscCall(CheckSolved(lcp));
  *forces = lcp->qp.forces;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetContactCount - Gets the number of contact points that this rank held in the last step, loaded or not

  Not Collective

  Each contact is on exactly one rank.
@*/
PetscErrorCode ReLCPGetContactCount(ReLCP lcp, PetscInt *count)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  *count = lcp->reason > 0 ? ContactsCount(&lcp->contacts) : 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetContact - Gets one of this rank's contacts

  Not Collective

.seealso: `ReLCPGetContactCount()`
@*/
PetscErrorCode ReLCPGetContact(ReLCP lcp, PetscInt index, ReLCPContact *contact)
{
  PetscInt count;

  PetscFunctionBegin;
  PetscCall(ReLCPGetContactCount(lcp, &count));
  PetscCheck(index >= 0 && index < count, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "Contact %" PetscInt_FMT " is not one of this rank's %" PetscInt_FMT, index, count);
  ContactsDescribe(&lcp->contacts, &lcp->qp.jacobian.rows, (int)index, contact);
  PetscFunctionReturn(PETSC_SUCCESS);
}
