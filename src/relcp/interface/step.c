/* One step of the bodies, and its retries. */
#include <petsctime.h>
#include <relcp/private/relcpimpl.h>

/* The skins of the neighbour list allow for no more than this. */
static const double most_deformation = 0.25;

static PetscErrorCode FindFreeMotion(ReLCP lcp)
{
  Dynamics    *dynamics = &lcp->dynamics;
  const Force *forces = lcp->forces.items;
  MotionFault  fault;
  PetscInt64   id = 0;
  char         detail[MESSAGE_SIZE] = "";

  PetscFunctionBegin;
  PetscCall(PetscLogEventBegin(relcp_events.dynamics, 0, 0, 0, 0));
  if (ReLCPGrows(lcp) || lcp->grew)
    PetscCall(GrowthSetStretches(&lcp->growth, lcp, &lcp->bodies, lcp->statistics.time, lcp->dt));
  lcp->grew = ReLCPGrows(lcp);
  PetscCall(ReLCPPlanMotions(lcp, lcp->dt));
  PetscCall(DynamicsForces(dynamics, &lcp->bodies));
  for (int k = 0; k < lcp->forces.count; k++)
    PetscCall(forces[k].function(lcp, lcp->statistics.time, lcp->bodies.swarm, dynamics->force, forces[k].context));
  if (DynamicsCouples(dynamics)) PetscCall(ReLCPUpdateCoupling(lcp));
  PetscCall(DynamicsFreeMotion(dynamics, &lcp->bodies, lcp->statistics.time, lcp->dt, &fault, &id));
  PetscCall(PetscLogEventEnd(relcp_events.dynamics, 0, 0, 0, 0));
  double worst = fault;

  PetscCall(Reduce(ReLCPComm(lcp), MPI_MAX, 1, &worst));
  if (lcp->bodies.box.frame.size > most_deformation)
    PetscCall(ReLCPFail(lcp, RELCP_DIVERGED_TOO_FAST, (char[MESSAGE_SIZE]){"the box deforms too far in one step"}));
  if (worst == MOTION_SOUND) PetscFunctionReturn(PETSC_SUCCESS);
  const bool spins = worst == MOTION_SPINS_TOO_FAST;

  if (fault == worst)
    snprintf(detail, sizeof(detail), "body %lld %s", (long long)id,
             spins ? "spins too far in one step" : "has a force or a velocity that is not finite");
  PetscCall(ReLCPFail(lcp, spins ? RELCP_DIVERGED_TOO_FAST : RELCP_DIVERGED_NOT_FINITE, detail));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Division, forces and growth, free motion, neighbours and first rows. Gives the largest overlap or joint error of the
 * start pose. */
static PetscErrorCode Prepare(ReLCP lcp, bool new_step, double *overlap)
{
  Dynamics *dynamics = &lcp->dynamics;

  PetscFunctionBegin;
  *overlap = 0;
  PetscCall(ReLCPRefreshBodies(lcp, new_step));
  PetscCall(FindFreeMotion(lcp));
  PetscCall(ReLCPSetProblem(lcp, &lcp->bodies, DynamicsCouples(dynamics) ? dynamics->coupling.W : dynamics->W,
                            dynamics->free_motion, dynamics->motion));
  if (lcp->reason < 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(HaloShare(&lcp->bodies, HALO_BODY, lcp->bodies.body));
  PetscCall(ReLCPCoverMotion(lcp, dynamics->free_motion));
  if (lcp->reason < 0) PetscFunctionReturn(PETSC_SUCCESS);
  lcp->contacts.rules = (ContactRules){.warm = lcp->warm,
                                       .last_solve = !lcp->bounds_overlap,
                                       .body_frame = dynamics->law == RELCP_INERTIAL,
                                       .stressed_growth = lcp->growth.sensitivity > 0,
                                       .friction = FrictionIsOn(&lcp->contacts.friction),
                                       .unstabilised = lcp->unstabilised,
                                       .dt = lcp->dt,
                                       .tolerance = lcp->tolerance,
                                       .adaptive = lcp->adapt.on,
                                       .relaxation = lcp->relaxation};
  PetscCall(ContactsFindFirst(&lcp->contacts));
  lcp->joints.rules = (JointRules){.warm = lcp->warm,
                                   .unstabilised = lcp->unstabilised,
                                   .time = lcp->statistics.time,
                                   .dt = lcp->dt,
                                   .relaxation = lcp->relaxation};
  JointsSurvey(&lcp->joints, false);
  *overlap = Max(lcp->contacts.survey.worst.depth, lcp->joints.error);
  PetscCall(Reduce(ReLCPComm(lcp), MPI_MAX, 1, overlap));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The stress is the mean over the substeps. */
static PetscErrorCode ReportContacts(ReLCP lcp)
{
  enum { LOADED = 9, BLOWS, SUMS };
  ReLCPStatistics *statistics = &lcp->statistics;
  const Box       *box = &lcp->bodies.box;
  double           sums[SUMS] = {[BLOWS] = lcp->contacts.blows.count};

  PetscFunctionBegin;
  PetscCall(ContactsReport(&lcp->contacts, &lcp->qp.jacobian.rows, sums, &sums[LOADED]));
  PetscCall(Reduce(ReLCPComm(lcp), MPI_SUM, SUMS, sums));
  for (int e = 0; e < 9 && BoxIsPeriodic(box); e++)
    statistics->stress[e] -= sums[e] / BoxVolume(box) * (lcp->dt / statistics->dt);
  statistics->pressure = (0 - statistics->stress[0] - statistics->stress[4] - statistics->stress[8]) / 3;
  statistics->contacts = (PetscInt64)sums[LOADED];
  statistics->impacts += (PetscInt64)sums[BLOWS];
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Commit(ReLCP lcp, bool collided)
{
  PetscFunctionBegin;
  PetscCall(ReportContacts(lcp));
  if (lcp->bodies.proxies) {
    double depth = lcp->contacts.survey.true_depth;

    PetscCall(Reduce(ReLCPComm(lcp), MPI_MAX, 1, &depth));
    lcp->statistics.max_overlap = Max(lcp->statistics.max_overlap, depth);
  }
  JointsReport(&lcp->joints, &lcp->qp.jacobian.rows);
  PetscCall(collided ? DynamicsStoreRebound(&lcp->bodies, lcp->rebound.velocity, lcp->dt)
                     : DynamicsStoreVelocities(&lcp->dynamics, &lcp->bodies, lcp->dt));
  BodiesAccept(&lcp->bodies);
  BoxAccept(&lcp->bodies.box);
  WallsAccept(&lcp->bodies.walls, lcp->dt / lcp->statistics.dt);
  lcp->left_violation = lcp->progress.violation;
  BodiesStore(&lcp->bodies);
  lcp->unsettled = lcp->divided = false;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The deepest overlap that a step may start with. Anything more is untangled first. */
static double AllowedOverlap(ReLCP lcp, double *goal)
{
  /* An inertial body would keep the speed at which a step removes an overlap, so it must start with next to none. */
  const bool inertial = lcp->dynamics.law == RELCP_INERTIAL;

  /* What the last step left is no reason to disturb a whole heap when a body is added to it or taken from it. */
  const double left = lcp->left_violation * (1 + 1e-6);

  *goal = (inertial ? 1e-4 : 0.5) * lcp->tolerance;
  if (inertial && lcp->unsettled) return Max(*goal, lcp->bounds_overlap ? Min(left, lcp->tolerance) : left);
  /* Daughters made of spheres have those where their mother had gaps. */
  if (!lcp->unsettled && !lcp->bounds_overlap && !(lcp->divided && lcp->bodies.proxies)) return INFINITY;
  /* The turn of a daughter is a small motion like any other of an overdamped step. */
  return Max(lcp->tolerance * (1 + 1e-6), lcp->divided && !inertial ? 0.025 * lcp->diameter : 0);
}

/* Tries a step of size lcp->dt. Sets `hopeless` if it fails in a way that a shorter one would too. */
static PetscErrorCode Attempt(ReLCP lcp, bool first, bool *hopeless)
{
  double overlap, goal;
  bool   collided = false;

  PetscFunctionBegin;
  lcp->reason = RELCP_CONVERGED_ITERATING;
  lcp->progress = (Progress){0};
  *hopeless = false;
  PetscCall(Prepare(lcp, first, &overlap));
  if (overlap > AllowedOverlap(lcp, &goal)) {
    PetscCall(ReLCPUntangle(lcp, overlap, goal));
    *hopeless = lcp->reason < 0;
    lcp->unsettled = *hopeless;
    if (!*hopeless) PetscCall(Prepare(lcp, false, &overlap));
  }
  if (lcp->reason >= 0) PetscCall(ReLCPRecurse(lcp));
  if (lcp->reason > 0) PetscCall(ReLCPRebound(lcp, &collided));
  if (lcp->reason > 0) PetscCall(Commit(lcp, collided));
  *hopeless = *hopeless || lcp->reason == RELCP_DIVERGED_NOT_FINITE || lcp->reason == RELCP_DIVERGED_IMPACT;
  PetscCall(ReLCPPrintReason(lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Covers the nominal step with substeps, which are halved after each failure. Says if any had no solution. */
static PetscErrorCode Substeps(ReLCP lcp, double dt, bool *met_jam)
{
  ReLCPStatistics *statistics = &lcp->statistics;
  const double     start = statistics->time;
  bool             hopeless;
  /* Friction cycles by a share of the step's motion, so its first halvings help only if the accuracy stays as it is. */
  const int spared = FrictionIsOn(&lcp->contacts.friction) && !lcp->contacts.friction.relaxed ? 4 : 0;

  PetscFunctionBegin;
  lcp->relaxation_time = Max(lcp->relaxation_time, dt);
  for (PetscInt64 done = 0; done < (PetscInt64)1 << statistics->retries;) {
    lcp->dt = ldexp(dt, -(int)statistics->retries);
    /* Removing a longer step's overlap all at once would take a force, and give a speed, out of all proportion. */
    lcp->relaxation = Clamp(ldexp(lcp->dt, PetscMin((int)statistics->retries, spared)) / lcp->relaxation_time, 1e-6, 1);
    /* Beyond those, an impact is the same problem at any step, and a Tao that cycles on it needs another method. */
    if (statistics->retries > spared) lcp->contacts.friction.in_tao = false;
    lcp->dynamics.medium.substep = (Substep){statistics->step, done, (int)statistics->retries};
    PetscCall(Attempt(lcp, statistics->retries == 0, &hopeless));
    *met_jam = *met_jam || lcp->reason == RELCP_DIVERGED_JAMMED;
    if (lcp->reason > 0) {
      statistics->time = start + (double)++done * lcp->dt;
      lcp->relaxation_time = Max(lcp->relaxation_time - lcp->dt, lcp->dt);
    } else if (hopeless || statistics->retries == lcp->max_retries) break;
    else statistics->retries++, done *= 2;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

double ReLCPNextTime(ReLCP lcp, double dt)
{
  return lcp->statistics.time + (dt + lcp->time_error);
}

PetscErrorCode ReLCPAdvance(ReLCP lcp, double dt, double end)
{
  ReLCPStatistics *statistics = &lcp->statistics;
  const double     start = statistics->time;
  PetscLogDouble   began, ended;
  bool             met_jam = false;

  PetscFunctionBegin;
  PetscCheck(dt > 0 && isfinite(dt), ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
             "The time step (-ts_dt) must be positive and finite, not %.7g", dt);
  PetscCheck(!lcp->checkpoints.interruption, ReLCPComm(lcp), PETSC_ERR_ORDER,
             "%s has ended the run after step %" PetscInt_FMT "%s", lcp->checkpoints.interruption, statistics->step,
             lcp->output.path[OUTPUT_CHECKPOINT] ? "; -relcp_restart goes on from its checkpoint" : "");
  PetscCall(ReLCPSetUp(lcp));
  PetscCall(ReLCPRecord(lcp, BEFORE_STEP));
  PetscCall(ReLCPChooseSolver(lcp, &(TaoType){NULL}));
  PetscCall(ReLCPCheckJoints(lcp));
  PetscCall(ReLCPCheckRestitution(lcp));
  PetscCall(ReLCPCheckMedium(lcp));
  PetscCall(ReLCPCheckDeformation(lcp));
  WallsClearLoads(&lcp->bodies.walls);
  *statistics = (ReLCPStatistics){.step = statistics->step, .time = start, .dt = dt, .bodies = statistics->bodies};
  PetscCall(PetscTime(&began));
  PetscCall(PetscLogEventBegin(relcp_events.step, 0, 0, 0, 0));
  PetscCall(Substeps(lcp, dt, &met_jam));
  if (BoxShrinks(&lcp->bodies.box, lcp->bodies.planar)) {
    PetscCall(ReLCPMeasureFraction(lcp));
    PetscCall(ReLCPRecogniseJam(lcp, met_jam));
  }
  PetscCall(PetscLogEventEnd(relcp_events.step, 0, 0, 0, 0));
  PetscCall(PetscTime(&ended));
  statistics->seconds = ended - began;
  if (lcp->reason < 0) PetscFunctionReturn(PETSC_SUCCESS);
  statistics->step++;
  statistics->time = end;
  lcp->time_error = (dt + lcp->time_error) - (end - start);
  PetscCall(ReLCPAdaptStep(lcp));
  PetscCall(ReLCPRecord(lcp, AFTER_STEP));
  for (int k = 0; k < lcp->monitors.count; k++) {
    const Monitor *monitor = (const Monitor *)lcp->monitors.items + k;

    PetscCall(monitor->function(lcp, statistics, monitor->context));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPStep - Advances the bodies by dt

  Collective

  An attempt that fails changes nothing, and is retried at half the size. If the retries run out, the bodies stay
  where the last good substep left them, the output files are completed, and an error is raised.

.seealso: `ReLCPSetLimits()`, `ReLCPSetErrorIfNotConverged()`, `ReLCPFinish()`, `TSRELCP`
@*/
PetscErrorCode ReLCPStep(ReLCP lcp, PetscReal dt)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscValidLogicalCollectiveReal(lcp, dt, 2);
  PetscCall(ReLCPSetUp(lcp));
  PetscCall(CheckpointIfDue(lcp, false));
  PetscCall(ReLCPAdvance(lcp, dt, ReLCPNextTime(lcp, dt)));
  if (lcp->reason > 0) PetscCall(CheckpointIfDue(lcp, true));
  if (lcp->reason > 0 || !lcp->raise_failure) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ReLCPFinish(lcp));
  PetscCall(ReLCPRaiseFailure(lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}
