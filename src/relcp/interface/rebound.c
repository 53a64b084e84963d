/* The velocities after a step with impacts: the steady motion, and the impact from that. See blows.h. */
#include <relcp/private/relcpimpl.h>

static PetscErrorCode SplitFreeMotion(ReLCP lcp, Judge *judge)
{
  const Bodies *bodies = &lcp->bodies;
  const double(*force)[MOTION], (*free_motion)[MOTION];

  PetscFunctionBegin;
  PetscCall(VecGetArrayRead(lcp->dynamics.force, (const double **)&force));
  PetscCall(VecGetArrayRead(lcp->dynamics.free_motion, (const double **)&free_motion));
  for (int i = 0; i < bodies->owned; i++) {
    MobilityApply(&judge->mobility[i], force[i], force[i] + 3, judge->pull[i], judge->pull[i] + 3);
    for (int k = 0; k < MOTION; k++) judge->coast[i][k] = free_motion[i][k] - judge->pull[i][k];
  }
  PetscCall(VecRestoreArrayRead(lcp->dynamics.free_motion, (const double **)&free_motion));
  PetscCall(VecRestoreArrayRead(lcp->dynamics.force, (const double **)&force));
  PetscCall(HaloShare(bodies, HALO_MOTION, judge->coast));
  PetscCall(HaloShare(bodies, HALO_MOTION, judge->pull));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Sets bodies->motion to the steady motion, and `held` to what the constraints add to the free one. */
static PetscErrorCode TakeSteadyMotion(ReLCP lcp, double (*held)[MOTION])
{
  const double(*free_motion)[MOTION];

  PetscFunctionBegin;
  PetscCall(BodiesSetMotions(&lcp->bodies, lcp->rebound.velocity));
  PetscCall(VecGetArrayRead(lcp->dynamics.free_motion, (const double **)&free_motion));
  for (int i = 0; i < lcp->bodies.owned; i++)
    for (int k = 0; k < MOTION; k++) held[i][k] = lcp->bodies.motion[i][k] - free_motion[i][k];
  PetscCall(VecRestoreArrayRead(lcp->dynamics.free_motion, (const double **)&free_motion));
  PetscCall(HaloShare(&lcp->bodies, HALO_MOTION, held));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Solves again without the parked contacts. A spring or a motor may turn out to press on one, which then rests. */
static PetscErrorCode FindSteadyMotion(ReLCP lcp, bool again, double (*held)[MOTION])
{
  const Progress progress = lcp->progress;
  const bool     pressed = lcp->joints.added || lcp->qp.jacobian.sparse;

  PetscFunctionBegin;
  PetscCall(VecCopy(lcp->dynamics.motion, lcp->rebound.velocity));
  lcp->problem.motion = lcp->rebound.velocity;
  do {
    if (again) PetscCall(ReLCPSolveRows(lcp));
    if (lcp->reason < 0) break;
    PetscCall(TakeSteadyMotion(lcp, held));
    again = pressed && JudgeAgain(&lcp->rebound.judge, (const double(*)[MOTION])held);
    if (pressed) PetscCall(Anywhere(ReLCPComm(lcp), &again));
  } while (again);
  lcp->problem.motion = lcp->dynamics.motion;
  lcp->progress = progress;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A spinning body's velocity is not the mean of its step. It stays in the frame of the start pose, as W does. */
static PetscErrorCode AddSpinGains(ReLCP lcp)
{
  double(*velocity)[MOTION];

  PetscFunctionBegin;
  PetscCall(VecGetArray(lcp->rebound.velocity, (double **)&velocity));
  for (int i = 0; i < lcp->bodies.owned; i++)
    AddScaled(velocity[i] + 3, lcp->dt, lcp->dynamics.spin_gain[i], velocity[i] + 3);
  PetscCall(VecRestoreArray(lcp->rebound.velocity, (double **)&velocity));
  PetscCall(BodiesSetMotions(&lcp->bodies, lcp->rebound.velocity));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Collide(ReLCP lcp, bool loaded, double (*held)[MOTION])
{
  PetscFunctionBegin;
  PetscCall(VecEnsure(ReLCPComm(lcp), MOTION * lcp->bodies.owned, &lcp->rebound.velocity));
  PetscCall(FindSteadyMotion(lcp, loaded, held));
  if (lcp->reason < 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(JudgeFindBlows(&lcp->rebound.judge, (const double(*)[MOTION])held));
  PetscCall(AddSpinGains(lcp));
  PetscCall(ReLCPStrike(lcp));
  PetscCall(BodiesSetMotions(&lcp->bodies, lcp->dynamics.motion));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPRebound(ReLCP lcp, bool *happened)
{
  Judge    *judge = &lcp->rebound.judge;
  Mobility *copy;
  double(*held)[MOTION];
  bool loaded;

  PetscFunctionBegin;
  *happened = false;
  if (!ReLCPBounces(lcp) || !lcp->progress.rows) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscLogEventBegin(relcp_events.impact, 0, 0, 0, 0));
  const size_t total = (size_t)lcp->bodies.total + 1;

  judge->contacts = &lcp->contacts;
  judge->rows = &lcp->qp.jacobian.rows;
  PetscCall(PetscMalloc3(total, &judge->coast, total, &judge->pull, total, &held));
  PetscCall(JacobianShareMobility(&lcp->qp.jacobian, lcp->dynamics.W, &judge->mobility, &copy));
  PetscCall(SplitFreeMotion(lcp, judge));
  PetscCall(JudgeContacts(judge, happened, &loaded));
  double anywhere[2] = {*happened, loaded};

  PetscCall(Reduce(ReLCPComm(lcp), MPI_MAX, 2, anywhere));
  *happened = anywhere[0] > 0;
  if (*happened) PetscCall(Collide(lcp, anywhere[1] > 0, held));
  PetscCall(PetscFree(copy));
  PetscCall(PetscFree3(judge->coast, judge->pull, held));
  PetscCall(PetscLogEventEnd(relcp_events.impact, 0, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}
