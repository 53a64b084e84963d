/* Checkpoints in an application: its fields, its functions and its own loop. */
#include "../support/harness.h"
#include <signal.h>

enum { COUNT = 12 };

static const char *const path = "unit_checkpoint.h5";

static PetscErrorCode Remove(MPI_Comm comm)
{
  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Barrier(comm));
  remove(path);
  PetscCallMPI(MPI_Barrier(comm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Pulls each body towards the origin, as strongly as its second tag says; and fails from the time in the context. */
static PetscErrorCode Pull(PETSC_UNUSED ReLCP lcp, PetscReal time, DM swarm, Vec force, void *context)
{
  PetscInt(*tags)[2];
  double(*f)[MOTION];
  Fields fields;

  PetscFunctionBeginUser;
  PetscCall(FieldsGet(swarm, &fields));
  PetscCall(DMSwarmGetField(swarm, "tags", NULL, NULL, (void **)&tags));
  PetscCall(VecGetArray(force, (double **)&f));
  for (int i = 0; i < fields.count; i++) {
    AddScaled(f[i], -0.1 * (double)tags[i][1], fields.x[i], f[i]);
    if (fields.id[i] == 5 && time >= *(const double *)context) f[i][0] = NAN;
  }
  PetscCall(VecRestoreArray(force, (double **)&f));
  PetscCall(DMSwarmRestoreField(swarm, "tags", NULL, NULL, (void **)&tags));
  PetscCall(FieldsRestore(swarm, &fields));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The same code sets up the first run and the restart. Only the first gives the tags their values. */
static PetscErrorCode CreateApplication(MPI_Comm comm, const char *options, double *breakdown, ReLCP *lcp)
{
  ReLCPBody bodies[COUNT];
  PetscInt(*tags)[2];
  DM  swarm;
  int rank;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCall(CreateScene(comm, options, 0, NULL, lcp));
  PetscCall(DMCreate(comm, &swarm));
  PetscCall(DMSetType(swarm, DMSWARM));
  PetscCall(DMSwarmInitializeFieldRegister(swarm));
  PetscCall(DMSwarmRegisterPetscDatatypeField(swarm, "tags", 2, PETSC_INT));
  PetscCall(ReLCPSwarmRegisterFields(swarm));
  PetscCall(DMSwarmFinalizeFieldRegister(swarm));
  PetscCall(ReLCPSetSwarm(*lcp, swarm));
  DrawBodies(&(Stream){1, 0}, COUNT, 6, bodies);
  for (int i = 0; i < COUNT; i++) bodies[i].id = i;
  PetscCall(ReLCPAddBodies(*lcp, rank ? 0 : COUNT, bodies));
  PetscCall(DMSwarmGetField(swarm, "tags", NULL, NULL, (void **)&tags));
  for (int i = 0; i < COUNT && !rank; i++) tags[i][0] = i, tags[i][1] = strstr(options, "restart") ? 0 : 10 + i;
  PetscCall(DMSwarmRestoreField(swarm, "tags", NULL, NULL, (void **)&tags));
  PetscCall(DMDestroy(&swarm));
  PetscCall(ReLCPAddForce(*lcp, Pull, breakdown));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectRestartToReach(MPI_Comm comm, int saved_step, int steps, const ReLCPBody expected[COUNT])
{
  const ReLCPStatistics *statistics;
  ReLCPBody              found[COUNT];
  double                 never = INFINITY;
  ReLCP                  lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateApplication(comm, "-relcp_restart unit_checkpoint.h5", &never, &lcp));
  PetscCall(ReLCPSetUp(lcp));
  PetscCall(ReLCPGetStatistics(lcp, &statistics));
  Expect(statistics->step == saved_step && statistics->time == 0.125 * saved_step && statistics->bodies == COUNT);
  PetscCall(Run(lcp, steps, 0.125));
  PetscCall(GatherBodies(lcp, COUNT, found));
  for (int i = 0; i < COUNT; i++)
    for (int k = 0; k < 3; k++) ExpectNear(found[i].position[k], expected[i].position[k], 0);
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(Remove(comm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RestartKeepsFieldsAndChangesBetweenSteps(MPI_Comm comm)
{
  double    never = INFINITY;
  ReLCPBody expected[COUNT];
  ReLCP     lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateApplication(comm, "", &never, &lcp));
  PetscCall(Run(lcp, 6, 0.125));
  PetscCall(ReLCPSetDrag(lcp, 2));
  PetscCall(ReLCPAddWall(lcp, &(ReLCPWall){.point = {0, 0, -1}}, NULL));
  PetscCall(ReLCPSaveCheckpoint(lcp, path));
  PetscCall(Run(lcp, 6, 0.125));
  PetscCall(GatherBodies(lcp, COUNT, expected));
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(ExpectRestartToReach(comm, 6, 6, expected));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ForceThatIsNotFiniteSavesTheLastGoodState(MPI_Comm comm)
{
  double    breakdown = 0.5;
  ReLCPBody expected[COUNT];
  ReLCP     lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateApplication(comm, "-relcp_checkpoint unit_checkpoint.h5 -relcp_overwrite", &breakdown, &lcp));
  PetscCall(Run(lcp, 4, 0.125));
  PetscCall(GatherBodies(lcp, COUNT, expected));
  ExpectRefusal(ReLCPStep(lcp, 0.125), "body 5 has a force or a velocity that is not finite");
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(ExpectRestartToReach(comm, 4, 0, expected));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SignalEndsAnApplicationsLoop(MPI_Comm comm)
{
  double    never = INFINITY;
  ReLCPBody expected[COUNT];
  PetscBool interrupted;
  ReLCP     lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateApplication(comm, "-relcp_checkpoint unit_checkpoint.h5 -relcp_overwrite", &never, &lcp));
  for (int step = 0; step < 3; step++) {
    if (step == 2) raise(SIGTERM);
    PetscCall(ReLCPStep(lcp, 0.125));
    PetscCall(ReLCPGetInterrupted(lcp, &interrupted));
    Expect(interrupted == (step == 2));
  }
  ExpectRefusal(ReLCPStep(lcp, 0.125), "SIGTERM has ended the run after step 3");
  PetscCall(GatherBodies(lcp, COUNT, expected));
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(ExpectRestartToReach(comm, 3, 0, expected));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(RestartKeepsFieldsAndChangesBetweenSteps),
                      TEST(ForceThatIsNotFiniteSavesTheLastGoodState),
                      TEST(SignalEndsAnApplicationsLoop),
                      {0}};
