/* Removes overlaps and joint errors that a step did not make. It changes only poses, so it launches nothing.

   Rows from deep overlaps can contradict each other without any real jam. So each pass takes fresh rows and makes them
   slightly soft, which is the Levenberg-Marquardt method on the sum of squared overlaps. */
#include <relcp/private/random.h>
#include <relcp/private/relcpimpl.h>

/* Passes without a gain of 2% before the bodies are shaken, and shakes before the overlap is called a jam. */
enum { PATIENCE = 12, SHAKES = 4 };

typedef struct {
  double depth, squares;
  double relative; /* the depth over the smallest inner radius, at most 1 */
} Tangle;

static PetscErrorCode Measure(ReLCP lcp, double last_depth, Tangle *tangle)
{
  Bodies *bodies = &lcp->bodies;
  double  smallest = INFINITY;

  PetscFunctionBegin;
  for (Body *body = bodies->body; body < bodies->body + bodies->owned; body++) {
    body->pace = Min(last_depth, 0.25 * SolidInnerRadius(&body->solid));
    body->solid.stretch = body->free_stretch = 0;
    smallest = Min(smallest, SolidInnerRadius(&body->solid));
  }
  bool expired = PairsExpired(&lcp->contacts.pairs, bodies);

  PetscCall(Anywhere(bodies->comm, &expired));
  if (expired) PetscCall(PairsRetire(&lcp->contacts.pairs, bodies, NULL));
  PetscCall(HaloShare(bodies, HALO_BODY, bodies->body));
  PetscCall(ReLCPCoverMotion(lcp, NULL));
  if (lcp->reason < 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ContactsFindFirst(&lcp->contacts));
  JointsSurvey(&lcp->joints, false);
  double extremes[2] = {Max(lcp->contacts.survey.worst.depth, lcp->joints.error), -smallest};

  tangle->squares = lcp->contacts.survey.squares + lcp->joints.squares;
  PetscCall(Reduce(bodies->comm, MPI_MAX, 2, extremes));
  PetscCall(Reduce(bodies->comm, MPI_SUM, 1, &tangle->squares));
  tangle->depth = extremes[0];
  tangle->relative = Min(tangle->depth / -extremes[1], 1);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Keeps each motion where the rows hold. A shake breaks symmetries that balance the pushes, as in a straight chain. */
static PetscErrorCode Temper(ReLCP lcp, const Tangle *tangle, int shake)
{
  const Bodies *bodies = &lcp->bodies;
  double(*motion)[MOTION];

  PetscFunctionBegin;
  PetscCall(VecGetArray(lcp->dynamics.motion, (double **)&motion));
  for (int i = 0; i < bodies->owned; i++) {
    const Body  *body = &bodies->body[i];
    const double radius = SolidInnerRadius(&body->solid), travel = SolidTravel(&body->solid, motion[i]);
    /* A ring moves in such short steps that it cannot jump through the one that it is linked with. */
    const double turn = Norm(motion[i] + 3),
                 limit = body->solid.shape == RELCP_TORUS ? 0.25 * radius : Max(radius, tangle->depth);
    const double factor = Min(travel > limit ? limit / travel : 1, turn > 0.5 ? 0.5 / turn : 1);
    double       direction[3];

    if (shake && travel > 0) {
      RandomDirection(RandomKey((uint64_t)body->id, (uint64_t)shake), bodies->planar, direction);
      AddScaled(motion[i], 0.5 * Min(radius, tangle->depth), direction, motion[i]);
    }
    for (int k = 0; k < MOTION; k++) motion[i][k] *= factor;
  }
  PetscCall(VecRestoreArray(lcp->dynamics.motion, (double **)&motion));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Pass(ReLCP lcp, const Tangle *tangle, int shake)
{
  Dynamics *dynamics = &lcp->dynamics;
  QpProblem problem = {
      .W = dynamics->W, .free_motion = dynamics->free_motion, .motion = dynamics->motion, .bodies = &lcp->bodies};
  Rows    *rows = &lcp->qp.jacobian.rows;
  QpResult result;
  PetscInt unknowns;

  PetscFunctionBegin;
  problem.softness = Max(0.1 * tangle->relative, 1e-6);
  problem.accuracy = 0.02 * tangle->depth;
  problem.stuck_accuracy = INFINITY;
  PetscCall(DynamicsGeometricMobility(dynamics, &lcp->bodies));
  PetscCall(VecGetSize(dynamics->free_motion, &unknowns));
  RowsClear(rows, unknowns);
  PetscCall(ContactsAppend(&lcp->contacts, rows));
  PetscCall(JointsAppend(&lcp->joints, rows));
  /* With this, a pair that touches nothing else parts exactly, despite the softness. */
  for (int r = 0; r < rows->count; r++)
    rows->offset[r] *= rows->offset[r] < 0 || rows->kind[r] == RELCP_BLOCK_FREE ? 1 + problem.softness : 1;
  PetscCall(QpSolve(&lcp->qp, &problem, &result));
  lcp->statistics.qp_iterations += result.iterations;
  /* An inexact pass still helps, and a useless one ends in a stall. */
  if (result.outcome == QP_NOT_FINITE || !isfinite(result.residual)) PetscCall(VecSet(dynamics->motion, 0));
  PetscCall(Temper(lcp, tangle, shake));
  PetscCall(BodiesTry(&lcp->bodies, dynamics->motion));
  BodiesAccept(&lcp->bodies);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPUntangle(ReLCP lcp, double depth, double goal)
{
  Tangle tangle = {.depth = depth};
  double best = INFINITY;

  PetscFunctionBegin;
  PetscCall(PetscLogEventBegin(relcp_events.untangle, 0, 0, 0, 0));
  lcp->contacts.rules = (ContactRules){.warm = true, .untangling = true, .tolerance = lcp->tolerance, .relaxation = 1};
  lcp->joints.rules = (JointRules){.untangling = true, .time = lcp->statistics.time, .relaxation = 1};
  PetscCall(ReLCPPlanMotions(lcp, 0));
  for (int pass = 0, idle = 0, shakes = 0;; pass++) {
    PetscCall(Measure(lcp, tangle.depth, &tangle));
    if (lcp->print_solves)
      PetscCall(PetscPrintf(ReLCPComm(lcp), "%3d ReLCP initial overlap %.6e\n", pass, tangle.depth));
    if (lcp->reason < 0 || tangle.depth <= goal) break;
    idle = tangle.squares < 0.98 * best ? 0 : idle + 1;
    if (!idle) best = tangle.squares;
    const bool stalled = idle == PATIENCE;

    if (stalled && tangle.depth <= lcp->tolerance) break;
    if (stalled && shakes == SHAKES) {
      lcp->progress.violation = tangle.depth;
      PetscCall(
          ReLCPFailOnOverlap(lcp, RELCP_DIVERGED_JAMMED, "at best: there is no room to remove the initial overlaps"));
      break;
    }
    if (stalled) shakes++, idle = 0;
    PetscCall(Pass(lcp, &tangle, stalled ? shakes : 0));
  }
  if (lcp->reason >= 0) BodiesStore(&lcp->bodies);
  PetscCall(PetscLogEventEnd(relcp_events.untangle, 0, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}
