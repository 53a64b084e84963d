/* The last way out of a false jam. The rows of joints and of proxy spheres cannot be taken at another pose, as those of
   true surfaces are. So wedged bodies are really moved a little, and the removal of initial overlaps then leaves a
   straight chain slightly bent. */
#include "dynamics/dynamics.h"
#include "joints/joints.h"
#include "relcp/step/step.h"

bool StepMayNudge(ReLCP lcp)
{
  return lcp->reason == RELCP_DIVERGED_JAMMED && lcp->recursion->nudges > 0 &&
         (lcp->joints->added || lcp->bodies->proxies);
}

PetscErrorCode StepNudgeWedged(ReLCP lcp, int count)
{
  Bodies *bodies = lcp->bodies;
  double *marks, (*motion)[MOTION];

  PetscFunctionBegin;
  PetscCall(PetscInfo(lcp, "Nudging the wedged bodies at time %g\n", lcp->statistics.time));
  PetscCall(PetscCalloc1(bodies->total + 1, &marks));
  PetscCall(JamMarkBodies(lcp, marks));
  PetscCall(VecSet(lcp->dynamics->motion, 0));
  PetscCall(VecGetArray(lcp->dynamics->motion, (double **)&motion));
  for (int i = 0; i < bodies->owned; i++) {
    bodies->body[i].solid.stretch = 0;
    if (marks[i] > 0) JamAddNudge(lcp, &bodies->body[i], count, motion[i]);
  }
  PetscCall(VecRestoreArray(lcp->dynamics->motion, (double **)&motion));
  PetscCall(PetscFree(marks));
  PetscCall(BodiesSetTrialPoses(bodies, lcp->dynamics->motion));
  BodiesAccept(bodies);
  BodiesStore(bodies);
  bodies->may_overlap = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}
