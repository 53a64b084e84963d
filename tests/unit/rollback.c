/* A step that fails, or is interrupted, changes nothing. */
#include "component/rollback.h"
#include "../support/harness.h"
#include "bodies/inflow.h"
#include "joints/joints.h"
#include <signal.h>

#define GENERATED "-relcp_generate random -relcp_generate_count 16 "

/* In each step of the first, cells divide, enter and leave. The second has joints, noise and a box that deforms. The
   third has friction, impacts and walls that move. */
enum { CELLS, JOINTED, GRAINS, SCENES };
static const char *const scenes[SCENES] = {
    "-relcp_planar -relcp_growth_rate 4 -relcp_division_length 2.4 -relcp_division_noise 0.1 -relcp_tol 1e-5 "
    "-relcp_inflow_rate 50 -relcp_inflow_region -9,9,6,7,0,0 -relcp_inflow_size 0.2 -relcp_growth_max_force 40 "
    "-relcp_remove_outside -20,20,-20,6.5,-1,1",
    GENERATED
    "-relcp_generate_shape ellipsoid -relcp_generate_size 0.7,0.5,0.4 -relcp_box 0,3.6,0,3.6,0,3.6 -relcp_kt 0.05 "
    "-relcp_boundary periodic,periodic,wall -relcp_shear_rate 1 -relcp_shrink_rate 0.1 -relcp_tol 1e-5",
    GENERATED "-relcp_box 0,3.1,0,3.1,0,3.1 -relcp_boundary wall,wall,wall -relcp_shrink_rate 0.1 -relcp_friction 0.2 "
              "-relcp_dynamics inertial -relcp_gravity 1,0,-10 -relcp_restitution 0.3 -relcp_tol 1e-4"};

static const double dt = 0.05;
enum { STEPS_BEFORE = 4, STEPS_AFTER = 3, CELL_COUNT = 12 };

/* What each of the next attempts meets: '.' nothing, 'h' a failure that halves it, 'f' one that ends the step, and 's'
   a signal, late enough to end the step from within. */
typedef struct {
  const char *events;
} Script;

static PetscErrorCode Play(ReLCP lcp, PETSC_UNUSED PetscReal time, PETSC_UNUSED DM swarm, PETSC_UNUSED Vec force,
                           void *context)
{
  Script    *script = context;
  const char event = *script->events ? *script->events++ : '.';

  PetscFunctionBeginUser;
  if (event == 'h') PetscCall(ReLCPFail(lcp, RELCP_DIVERGED_MAX_IT, "as scripted"));
  if (event == 'f') PetscCall(ReLCPFail(lcp, RELCP_DIVERGED_NOT_FINITE, "as scripted"));
  if (event == 's') Expect(!raise(SIGUSR1));
  if (event == 's') PetscCall(PetscSleep(0.26));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* It writes to a field of the application's, whether or not the cell divides. */
static PetscErrorCode CountCalls(PETSC_UNUSED ReLCP lcp, DM swarm, PetscInt point, PETSC_UNUSED const ReLCPBody *mother,
                                 PETSC_UNUSED PetscBool *divides, PETSC_UNUSED ReLCPBody daughters[2],
                                 PETSC_UNUSED void *context)
{
  double *calls;

  PetscFunctionBeginUser;
  PetscCall(DMSwarmGetField(swarm, "calls", NULL, NULL, (void **)&calls));
  calls[point]++;
  PetscCall(DMSwarmRestoreField(swarm, "calls", NULL, NULL, (void **)&calls));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Create(MPI_Comm comm, int scene, const char *more, Script *script, ReLCP *lcp)
{
  char      options[1024];
  ReLCPBody bodies[CELL_COUNT];
  DM        swarm;
  int       rank;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  snprintf(options, sizeof(options), "%s -relcp_overwrite %s", scenes[scene], more);
  PetscCall(CreateScene(comm, options, 0, NULL, lcp));
  if (scene == CELLS) {
    PetscCall(SwarmCreate(comm, &(UserFields){1, (char *[]){"calls"}}, &swarm));
    PetscCall(ReLCPSetSwarm(*lcp, swarm));
    PetscCall(DMDestroy(&swarm));
    for (int k = 0; k < CELL_COUNT; k++)
      bodies[k] = Rod(k, 0.25, 1 + 0.1 * k, (double[3]){2.5 * (k % 3), 0.3 * k, 0}, (double[3]){1, 0, 0});
    PetscCall(ReLCPAddBodies(*lcp, rank ? 0 : CELL_COUNT, bodies));
    if (strstr(more, "-relcp_seed")) PetscCall(ReLCPSetDivisionFunction(*lcp, CountCalls, NULL));
  }
  if (scene == JOINTED && !strstr(more, "-relcp_restart")) {
    ReLCPJoint joint = {
        .type = RELCP_JOINT_SPRING, .id = {3, 4}, .stiffness = 2, .rest_length = 1, .collide = PETSC_TRUE};

    for (int k = 0; k < 2; k++) PetscCall(ReLCPGetBody(*lcp, joint.id[k], &bodies[k]));
    Copy(bodies[0].position, joint.anchor);
    Copy(bodies[1].position, joint.second_anchor);
    PetscCall(ReLCPAddJoints(*lcp, rank ? 0 : 1, &joint));
  }
  script->events = "";
  PetscCall(ReLCPAddForce(*lcp, Play, script));
  PetscCall(ReLCPSetErrorIfNotConverged(*lcp, PETSC_FALSE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static uint64_t Hash(uint64_t hash, size_t size, const void *bytes)
{
  for (size_t k = 0; k < size; k++) hash = RandomKey(hash, ((const unsigned char *)bytes)[k]);
  return hash;
}

/* Of all that an application can see of the state, whatever the order and the ranks of the bodies. */
static PetscErrorCode Digest(ReLCP lcp, uint64_t *digest)
{
  const Bodies     *bodies = lcp->bodies;
  ListOf(FieldInfo) fields = {0};
  IdLocation       *ids;
  int               count;
  char             *values;

  PetscFunctionBeginUser;
  *digest = 0;
  PetscCall(SwarmSortedIds(bodies->swarm, &count, &ids));
  PetscCall(SwarmListFields(bodies->swarm, &fields.untyped));
  ListForEach(field, &fields) {
    PetscCall(DMSwarmGetField(bodies->swarm, field->name, NULL, NULL, (void **)&values));
    for (int i = 0; i < count && !FieldIsPetscs(field->name); i++)
      *digest += Hash(RandomKey((uint64_t)ids[i].id, (uint64_t)(field - fields.items)), (size_t)field->bytes,
                      values + field->bytes * ids[i].place);
    PetscCall(DMSwarmRestoreField(bodies->swarm, field->name, NULL, NULL, (void **)&values));
  }
  ListForEach(joint, &lcp->joints->list) *digest += Hash(0, sizeof(joint->force), joint->force);
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, digest, 1, MPI_UINT64_T, MPI_SUM, bodies->comm));
  ListForEach(wall, &bodies->walls)
    *digest = Hash(Hash(*digest, sizeof(wall->mean_load), wall->mean_load), sizeof(double[3]), wall->surface.point);
  *digest = Hash(*digest, sizeof(bodies->box.bounds), bodies->box.bounds) +
            HASH_NUMBERS(bodies->box.shift, lcp->statistics.time, lcp->statistics.step, (double)lcp->statistics.bodies,
                         (double)bodies->last_id, lcp->inflow->backlog, (double)lcp->inflow->draws, lcp->tolerance);
  ListFree(&fields.untyped);
  PetscCall(PetscFree(ids));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectDigest(ReLCP lcp, uint64_t expected)
{
  uint64_t digest;

  PetscFunctionBeginUser;
  PetscCall(Digest(lcp, &digest));
  Expect(digest == expected);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The digests of a run without events: where the others meet theirs, and at its end. */
static PetscErrorCode RunUnbroken(MPI_Comm comm, int scene, const char *options, uint64_t digests[2])
{
  Script script;
  ReLCP  lcp;

  PetscFunctionBeginUser;
  PetscCall(Create(comm, scene, options, &script, &lcp));
  for (int k = 0; k < 2; k++) {
    PetscCall(Run(lcp, k ? STEPS_AFTER : STEPS_BEFORE, dt));
    Expect(lcp->reason > 0 && lcp->statistics.contacts > 0);
    PetscCall(Digest(lcp, &digests[k]));
  }
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* With a seed, the cells get a function for division. A run that writes checkpoints goes on to the same bits as if it
   had never failed. */
static PetscErrorCode FailedStepChangesNothing(MPI_Comm comm)
{
  static const char *const options[] = {"", "-relcp_seed 1", "-relcp_checkpoint state.h5"};
  static const char *const failures[] = {"f", "h.f", "h.hh..f"};
  uint64_t                 unbroken[2], before;
  Script                   script;
  ReLCP                    lcp;

  PetscFunctionBeginUser;
  for (int k = 0; k < 3 * SCENES; k++) {
    if (k % 3 == 1 && k / 3 != CELLS) continue;
    PetscCall(Create(comm, k / 3, options[k % 3], &script, &lcp));
    for (int step = 0; step < STEPS_BEFORE + STEPS_AFTER; step++) {
      PetscCall(ReLCPSetUp(lcp));
      PetscCall(Digest(lcp, &before));
      script.events = failures[(step + 2) % 3];
      PetscCall(ReLCPStep(lcp, 2 * dt));
      Expect(lcp->reason == RELCP_DIVERGED_NOT_FINITE);
      PetscCall(ExpectDigest(lcp, before));
      PetscCall(ReLCPStep(lcp, dt));
      Expect(lcp->reason > 0 && lcp->statistics.max_overlap <= lcp->tolerance);
    }
    PetscCall(Digest(lcp, &before));
    PetscCall(ReLCPDestroy(&lcp));
    if (k % 3 < 2) continue;
    PetscCall(RunUnbroken(comm, k / 3, "", unbroken));
    Expect(before == unbroken[1]);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode InterruptedStepRestartsToTheSameBits(MPI_Comm comm)
{
  uint64_t  unbroken[2];
  Script    script;
  PetscBool interrupted;
  ReLCP     lcp;

  PetscFunctionBeginUser;
  for (int scene = 0; scene < SCENES; scene++) {
    PetscCall(RunUnbroken(comm, scene, "", unbroken));
    PetscCall(Create(comm, scene, "-relcp_checkpoint state.h5", &script, &lcp));
    PetscCall(ReLCPSetErrorIfNotConverged(lcp, PETSC_TRUE));
    PetscCall(Run(lcp, STEPS_BEFORE, dt));
    script.events = "hh.s";
    PetscCall(ReLCPStep(lcp, dt));
    PetscCall(ReLCPGetInterrupted(lcp, &interrupted));
    Expect(interrupted && lcp->reason == RELCP_DIVERGED_INTERRUPTED);
    PetscCall(ExpectDigest(lcp, unbroken[0]));
    PetscCall(ReLCPDestroy(&lcp));

    PetscCall(Create(comm, scene, "-relcp_restart state.h5", &script, &lcp));
    PetscCall(Run(lcp, STEPS_AFTER, dt));
    PetscCall(ExpectDigest(lcp, unbroken[1]));
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WeakenSolver(PETSC_UNUSED ReLCP lcp, Tao tao, PETSC_UNUSED void *context)
{
  return ReLCPTaoPGSSetOmega(tao, 3e-3);
}

/* Takes the step after STEPS_BEFORE through a TS, with a solver that is slow enough to be polled. */
static PetscErrorCode TakeSlowStep(ReLCP lcp, PetscInt *steps)
{
  TS ts;

  PetscFunctionBeginUser;
  PetscCall(ReLCPSetTaoType(lcp, TAOPGS));
  PetscCall(ReLCPSetTaoConfigure(lcp, WeakenSolver, NULL));
  PetscCall(TSCreate(ReLCPComm(lcp), &ts));
  PetscCall(TSSetType(ts, TSRELCP));
  PetscCall(TSReLCPSetReLCP(ts, lcp));
  PetscCall(TSSetTimeStep(ts, dt));
  PetscCall(TSSetMaxSteps(ts, STEPS_BEFORE + 1));
  PetscCall(TSSolve(ts, NULL));
  PetscCall(TSGetStepNumber(ts, steps));
  PetscCall(TSDestroy(&ts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Nothing but the lists has changed while the first attempt is in its QP. */
static PetscErrorCode FirstAttemptIsInterruptedInItsSolve(MPI_Comm comm)
{
  enum { UNBROKEN, INTERRUPTED, RESTARTED, RUNS };
  static const char *const options[RUNS] = {"", "-relcp_checkpoint state.h5", "-relcp_restart state.h5"};
  uint64_t                 digests[RUNS];
  Script                   script;
  ReLCP                    lcp;
  PetscInt                 steps;

  PetscFunctionBeginUser;
  for (int run = 0; run < RUNS; run++) {
    PetscCall(Create(comm, JOINTED, options[run], &script, &lcp));
    if (run != RESTARTED) PetscCall(Run(lcp, STEPS_BEFORE, dt));
    if (run == INTERRUPTED) script.events = "s";
    PetscCall(TakeSlowStep(lcp, &steps));
    Expect((lcp->reason == RELCP_DIVERGED_INTERRUPTED) == (run == INTERRUPTED));
    Expect(steps == STEPS_BEFORE + (run != INTERRUPTED));
    PetscCall(Digest(lcp, &digests[run]));
    PetscCall(ReLCPDestroy(&lcp));
  }
  Expect(digests[RESTARTED] == digests[UNBROKEN]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode OrdinaryStepsCopyNoBodies(MPI_Comm comm)
{
  Script script;
  ReLCP  lcp;

  PetscFunctionBeginUser;
  PetscCall(Create(comm, JOINTED, "", &script, &lcp));
  script.events = "h";
  PetscCall(Run(lcp, 1, dt));
  Expect(lcp->rollback->state.tables.count > 0);
  for (int step = 0; step < 10; step++) {
    PetscCall(Run(lcp, 1, dt / 5));
    Expect(!lcp->rollback->state.tables.count && !lcp->rollback->lists.tables.count);
  }
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* After one hard moment the substeps get long again, and still add up to the nominal step's Brownian displacement. */
static PetscErrorCode SubstepsGrowBack(MPI_Comm comm)
{
  static const char hard_moment[] = "hhhhhhhhhh.......................................";
  ReLCPBody         balls[2];
  Script            script;
  ReLCP             lcp;

  PetscFunctionBeginUser;
  for (int k = 0; k < 2; k++) {
    balls[k] = Sphere(0, 0, 0, 0);
    script.events = k ? hard_moment : "";
    PetscCall(CreateScene(comm, "-relcp_kt 1", 1, &balls[k], &lcp));
    PetscCall(ReLCPAddForce(lcp, Play, &script));
    PetscCall(ReLCPStep(lcp, dt));
    PetscCall(ReLCPGetBody(lcp, 0, &balls[k]));
    Expect(lcp->statistics.retries == 10 * k && lcp->statistics.time == dt && (!k || *script.events));
    PetscCall(ReLCPDestroy(&lcp));
  }
  for (int k = 0; k < 3; k++) ExpectNear(balls[1].position[k], balls[0].position[k], 1e-14);
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(FailedStepChangesNothing),
                      TEST(InterruptedStepRestartsToTheSameBits),
                      TEST(FirstAttemptIsInterruptedInItsSolve),
                      TEST(OrdinaryStepsCopyNoBodies),
                      TEST(SubstepsGrowBack),
                      {0}};
