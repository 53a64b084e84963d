/* Adaptive steps. */
#include <relcp/private/relcpimpl.h>

PetscErrorCode ReLCPReadAdaptOptions(ReLCP lcp, Options o)
{
  Adaptation *adapt = &lcp->adapt;

  PetscFunctionBegin;
  PetscCall(OptionBool(o, "-relcp_adapt", "Let the step follow the motion and the recursions", &adapt->on));
  PetscCall(OptionReals(o, "-relcp_adapt_motion", "Relative motion of neighbours per step, in radii", 1, POSITIVE,
                        &adapt->motion, NULL));
  PetscCall(OptionInt(o, "-relcp_adapt_recursions", "The step shrinks beyond this many LCPs", 1, PETSC_MAX_INT,
                      &adapt->recursions));
  PetscCall(OptionReals(o, "-relcp_adapt_dt_min", "Smallest step (by default 1e-3 of the first)", 1, POSITIVE,
                        &adapt->smallest, NULL));
  PetscCall(OptionReals(o, "-relcp_adapt_dt_max", "Largest step (by default 100 times the first)", 1, POSITIVE,
                        &adapt->largest, NULL));
  PetscCheck(adapt->largest == 0 || adapt->smallest <= adapt->largest, ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
             "-relcp_adapt_dt_min: %.7g is above -relcp_adapt_dt_max, %.7g", adapt->smallest, adapt->largest);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPAdaptStep(ReLCP lcp)
{
  Adaptation            *adapt = &lcp->adapt;
  const ReLCPStatistics *statistics = &lcp->statistics;
  double                 motion = lcp->contacts.survey.relative_motion;

  PetscFunctionBegin;
  adapt->next = statistics->dt;
  if (adapt->first == 0) adapt->first = statistics->dt;
  if (!adapt->on) PetscFunctionReturn(PETSC_SUCCESS);
  /* A growing rod's two ends are neighbours too. */
  for (const Body *body = lcp->bodies.body; body < lcp->bodies.body + lcp->bodies.owned; body++)
    motion = Max(motion, body->solid.stretch / SolidInnerRadius(&body->solid));
  PetscCall(Reduce(ReLCPComm(lcp), MPI_MAX, 1, &motion));
  const double by_motion = motion > 0 ? adapt->motion / motion : INFINITY,
               by_recursions = (double)adapt->recursions / (double)lcp->progress.solves;
  const double largest = adapt->largest > 0 ? adapt->largest : Max(100 * adapt->first, adapt->smallest);
  const double smallest = adapt->smallest > 0 ? adapt->smallest : 1e-3 * adapt->first;

  /* lcp->dt is the last substep, so a step that had to be halved stays so. */
  adapt->next = Clamp(lcp->dt * Clamp(Min(by_motion, by_recursions), 0.25, 1.2), smallest, largest);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetNextTimeStep - Gets the size that the next step should have

  Not Collective

  Options Database Key:
. -relcp_adapt - without it, this is the size of the last step

  `TSRELCP` follows it by itself. An application's own loop may pass it to `ReLCPStep()`.
@*/
PetscErrorCode ReLCPGetNextTimeStep(ReLCP lcp, PetscReal *dt)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck(lcp->adapt.next > 0, PETSC_COMM_SELF, PETSC_ERR_ORDER, "This needs a step that has succeeded");
  *dt = lcp->adapt.next;
  PetscFunctionReturn(PETSC_SUCCESS);
}
