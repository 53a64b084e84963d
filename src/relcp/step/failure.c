/* The messages of a failed step. */
#include "growth/growth.h"
#include "relcp/step/step.h"

/* Next to a jam, the shortest substep may be too hard to solve rather than impossible. */
PetscErrorCode StepRecogniseJam(ReLCP lcp, bool met_jam)
{
  const char *cause = strchr(lcp->failure, ' ');
  char        detail[MESSAGE_SIZE];

  PetscFunctionBegin;
  if (!met_jam || (lcp->reason != RELCP_DIVERGED_JAMMED && lcp->reason != RELCP_DIVERGED_QP &&
                   lcp->reason != RELCP_DIVERGED_MAX_IT))
    PetscFunctionReturn(PETSC_SUCCESS);
  snprintf(detail, sizeof(detail), "the bodies are jammed at %s fraction of %.6g, since%.800s",
           lcp->bodies->planar ? "an area" : "a volume", lcp->statistics.volume_fraction, cause);
  PetscCall(ReLCPFail(lcp, RELCP_DIVERGED_JAMMED, detail));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* For bodies that a step has wedged. Initial overlaps have a message of their own. */
static const char *JamAdvice(ReLCP lcp)
{
  if (lcp->reason != RELCP_DIVERGED_JAMMED || !lcp->recursion->nudges) return "";
  if (BoxShrinks(&lcp->bodies->box, lcp->bodies->planar))
    return ". The final table and the checkpoint hold the last packing";
  if (GrowthIsOn(lcp->growth) && lcp->growth->max_force == 0)
    return ". Give the cells room, or let them stall with -relcp_growth_max_force";
  return ". A wall, a fixed body or a joint leaves them no room";
}

PetscErrorCode StepRaiseFailure(ReLCP lcp)
{
  const ReLCPStatistics *statistics = &lcp->statistics;
  char                   halved[64] = "";

  PetscFunctionBegin;
  if (statistics->retries) snprintf(halved, sizeof(halved), ", even at 1/%lld of its size", 1LL << statistics->retries);
  SETERRQ(ReLCPComm(lcp), PETSC_ERR_NOT_CONVERGED, "Step %" PetscInt_FMT " failed at time %.7g%s. %s%s",
          statistics->step + 1, statistics->time, halved, lcp->failure, JamAdvice(lcp));
}
