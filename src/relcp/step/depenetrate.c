/* Removes overlaps and joint errors that a step did not make. It changes only poses, so it adds no velocity.

   Rows from deep overlaps can contradict each other without any real jam. So each pass takes fresh rows and makes them
   slightly soft, which is the Levenberg-Marquardt method on the sum of squared overlaps. */
#include "bodies/drift.h"
#include "contact/contacts.h"
#include "dynamics/dynamics.h"
#include "joints/joints.h"
#include "relcp/step/step.h"
#include "relcp/step/tuning.h"
#include "sys/random.h"

typedef struct {
  double depth, squares;
  double relative; /* the depth over the smallest inner radius, at most 1 */
} Penetration;

static PetscErrorCode MeasurePenetration(ReLCP lcp, double last_depth, Penetration *penetration)
{
  Bodies        *bodies = lcp->bodies;
  double         smallest = INFINITY;
  StartViolation violation;

  PetscFunctionBegin;
  for (Body *body = bodies->body; body < bodies->body + bodies->owned; body++) {
    body->contact_margin = Min(last_depth, pass_margin * SolidInnerRadius(&body->solid));
    body->solid.stretch = body->free_stretch = 0;
    smallest = Min(smallest, SolidInnerRadius(&body->solid));
  }
  bool expired = NeighbourListExpired(&lcp->contacts->neighbours, bodies);

  PetscCall(AllreduceOr(bodies->comm, &expired));
  if (expired) PetscCall(NeighbourListClear(&lcp->contacts->neighbours, bodies, NULL));
  PetscCall(HaloBroadcast(bodies, HALO_BODY, bodies->body));
  PetscCall(ContactsExtendNeighbours(lcp, NULL));
  if (lcp->reason < 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(RecursionStart(lcp, &violation));
  double extremes[2] = {violation.largest, -smallest};

  penetration->squares = violation.squares;
  PetscCall(Reduce(bodies->comm, MPI_MAX, 2, extremes));
  PetscCall(Reduce(bodies->comm, MPI_SUM, 1, &penetration->squares));
  penetration->depth = extremes[0];
  penetration->relative = Min(penetration->depth / -extremes[1], 1);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Limits each motion to where the linearisation holds. A perturbation, which is numbered from 1, breaks symmetries that
   balance the forces, as in a straight chain. */
static PetscErrorCode LimitMotion(ReLCP lcp, const Penetration *penetration, int perturbation)
{
  const Bodies *bodies = lcp->bodies;
  double(*motion)[MOTION];
  bool has_sheets = false; /* which a longer motion could carry a body through */

  PetscFunctionBegin;
  ListForEach(wall, &bodies->walls) has_sheets = has_sheets || (wall->present && wall->surface.mesh);
  PetscCall(VecGetArray(lcp->dynamics->motion, (double **)&motion));
  for (int i = 0; i < bodies->owned; i++) {
    const Body  *body = &bodies->body[i];
    const double radius = SolidInnerRadius(&body->solid), displacement = SolidDisplacement(&body->solid, motion[i]);
    const double turn = Norm(motion[i] + 3), limit = ShapeIsConvex(body->solid.shape) && !has_sheets
                                                         ? Max(radius, penetration->depth)
                                                         : pass_nonconvex_motion * radius;
    const double factor = Min(displacement > limit ? limit / displacement : 1, turn > pass_turn ? pass_turn / turn : 1);
    double       direction[3];

    if (perturbation && displacement > 0) {
      RandomDirection(RandomKey((uint64_t)body->id, (uint64_t)perturbation), bodies->planar, direction);
      AddScaled(motion[i], perturbation_size * Min(radius, penetration->depth), direction, motion[i]);
    }
    for (int k = 0; k < MOTION; k++) motion[i][k] *= factor;
  }
  PetscCall(VecRestoreArray(lcp->dynamics->motion, (double **)&motion));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Bodies count as entangled if they are this many times as long as thick, if STALL_PASSES have not brought the squared
   overlaps down to this share, and if their own overlap has this share of the deepest. They then jump by so many inner
   radii, which is enough to get through a neighbour, up to so many times. */
static const double slender_aspect = 8, entangled_progress = 0.8, entangled_depth = 0.5, disentangling_jump = 6;
enum { MAX_JUMPS = 40 };

/* In inner radii. A shallower overlap is no reason to move a body so far. */
static const double least_entangled_depth = 0.01;

static bool IsSlender(const Body *body)
{
  return !body->fixed && ShapeIsConvex(body->solid.shape) &&
         SolidOuterRadius(&body->solid) >= slender_aspect * SolidInnerRadius(&body->solid);
}

/* Slender bodies that are twisted around each other could part only by sliding along most of their length. So one body
   of each deep overlap among them jumps aside, which may take it through its neighbours. */
static PetscErrorCode Disentangle(ReLCP lcp, double depth, int round, bool *moved)
{
  Bodies *bodies = lcp->bodies;
  double(*motion)[MOTION];

  PetscFunctionBegin;
  *moved = false;
  PetscCall(VecSet(lcp->dynamics->motion, 0));
  PetscCall(VecGetArray(lcp->dynamics->motion, (double **)&motion));
  ListForEach(pair, &lcp->contacts->neighbours.list) {
    const Body *body = &bodies->body[pair->i];

    if (pair->j < 0 || !IsSlender(body) || !IsSlender(&bodies->body[pair->j])) continue;
    if (-pair->gap < Max(entangled_depth * depth, least_entangled_depth * SolidInnerRadius(&body->solid))) continue;
    RandomDirection(RandomKey((uint64_t)body->id, (uint64_t)-round), bodies->planar, motion[pair->i]);
    Scale(disentangling_jump * SolidInnerRadius(&body->solid), motion[pair->i], motion[pair->i]);
    *moved = true;
  }
  PetscCall(VecRestoreArray(lcp->dynamics->motion, (double **)&motion));
  PetscCall(AllreduceOr(bodies->comm, moved));
  PetscCall(BodiesSetTrialPoses(bodies, lcp->dynamics->motion));
  BodiesAccept(bodies);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DepenetrationPass(ReLCP lcp, const Penetration *penetration, int perturbation)
{
  Dynamics *dynamics = lcp->dynamics;
  QpProblem problem = {
      .W = dynamics->W, .free_motion = dynamics->free_motion, .motion = dynamics->motion, .bodies = lcp->bodies};
  Rows    *rows = RecursionRows(lcp);
  QpResult result;

  PetscFunctionBegin;
  problem.softness = Max(pass_softness * penetration->relative, min_pass_softness);
  problem.accuracy = pass_accuracy * penetration->depth;
  problem.stuck_accuracy = INFINITY;
  PetscCall(DynamicsGeometricMobility(dynamics, lcp->bodies));
  PetscCall(RecursionAppendStartRows(lcp));

  /* With this, a pair that touches nothing else parts exactly, despite the softness. */
  for (int r = 0; r < rows->count; r++)
    rows->offset[r] *= rows->offset[r] < 0 || rows->kind[r] == RELCP_BLOCK_FREE ? 1 + problem.softness : 1;
  PetscCall(QpSolve(&lcp->recursion->qp, &problem, &result));
  lcp->statistics.qp_iterations += result.iterations;
  /* An inexact pass still helps, and a useless one ends in a stall. */
  if (result.outcome == QP_NOT_FINITE || !isfinite(result.residual)) PetscCall(VecSet(dynamics->motion, 0));
  PetscCall(LimitMotion(lcp, penetration, perturbation));
  PetscCall(BodiesSetTrialPoses(lcp->bodies, dynamics->motion));
  BodiesAccept(lcp->bodies);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Counts the passes since the squared overlaps last fell to a share of their best. */
typedef struct {
  double best;
  int    passes;
} Stagnation;

static bool Stagnates(Stagnation *stagnation, double squares, double share)
{
  if (squares < share * stagnation->best) *stagnation = (Stagnation){squares, 0};
  else stagnation->passes++;
  if (stagnation->passes < STALL_PASSES) return false;
  stagnation->passes = 0;
  return true;
}

static PetscErrorCode RunPasses(ReLCP lcp, double depth, double goal)
{
  Penetration penetration = {.depth = depth};
  Stagnation  stall = {INFINITY, 0}, creep = stall;
  bool        stop = false, moved = false;

  PetscFunctionBegin;
  for (int pass = 0, perturbations = 0, jumps = 0;; pass++) {
    PetscCall(MeasurePenetration(lcp, moved ? INFINITY : penetration.depth, &penetration));
    if (lcp->recursion->print_solves)
      PetscCall(PetscPrintf(ReLCPComm(lcp), "%3d ReLCP initial overlap %.6e\n", pass, penetration.depth));
    if (lcp->reason < 0 || penetration.depth <= goal) break;
    PetscCall(
        ComponentsPoll(lcp, (Activity){"removing initial overlaps", "passes", pass, penetration.depth, goal}, &stop));
    if (stop) break;
    moved = false;
    if (Stagnates(&creep, penetration.squares, entangled_progress) && penetration.depth > lcp->tolerance &&
        jumps < MAX_JUMPS)
      PetscCall(Disentangle(lcp, penetration.depth, ++jumps, &moved));
    if (moved) {
      stall = creep = (Stagnation){INFINITY, 0};
      continue;
    }
    const bool stalled = Stagnates(&stall, penetration.squares, pass_progress);

    if (stalled && penetration.depth <= lcp->tolerance) break;
    if (stalled && perturbations == MAX_PERTURBATIONS) {
      lcp->progress.violation = penetration.depth;
      PetscCall(
          ReLCPFailOnViolation(lcp, RELCP_DIVERGED_JAMMED, "at best: there is no room to remove the initial overlaps"));
      PetscCall(JointsExplainOverlap(lcp));
      break;
    }
    perturbations += stalled;
    PetscCall(DepenetrationPass(lcp, &penetration, stalled ? perturbations : 0));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Depenetrate(ReLCP lcp, double depth, double goal)
{
  PetscFunctionBegin;
  PetscCall(PetscLogEventBegin(relcp_events.depenetrate, 0, 0, 0, 0));
  lcp->attempt.depenetrating = true;
  ComponentsCall(prescribe, lcp, 0);
  BodiesClearDrifts(lcp->bodies);
  PetscCall(RunPasses(lcp, depth, goal));
  lcp->attempt.depenetrating = false;
  if (lcp->reason >= 0) BodiesStore(lcp->bodies);
  PetscCall(PetscLogEventEnd(relcp_events.depenetrate, 0, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}
