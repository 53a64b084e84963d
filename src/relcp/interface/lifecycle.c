/* Create, SetType, SetUp and Destroy. */
#include <relcp/private/relcpimpl.h>

/*@
  ReLCPCreate - Creates a contact solver of type `RELCPRECURSIVE`, with no bodies

  Collective

.seealso: `ReLCPSetFromOptions()`, `ReLCPAddBodies()`, `ReLCPStep()`, `ReLCPDestroy()`
@*/
PetscErrorCode ReLCPCreate(MPI_Comm comm, ReLCP *created)
{
  ReLCP lcp;

  PetscFunctionBegin;
  PetscAssertPointer(created, 2);
  PetscCall(ReLCPInitializePackage());
  PetscCall(ThreadsChoose(comm));
  PetscCall(PetscHeaderCreate(lcp, RELCP_CLASSID, "ReLCP", "Contact between smooth rigid bodies", "ReLCP", comm,
                              ReLCPDestroy, ReLCPView));
  lcp->tolerance = 1e-5;
  lcp->warm = lcp->raise_failure = PETSC_TRUE;
  lcp->max_recursions = 50;
  lcp->max_retries = 10;
  lcp->bodies.comm = lcp->qp.jacobian.comm = lcp->output.comm = ReLCPComm(lcp);
  lcp->qp.owner = (PetscObject)lcp;
  lcp->qp.prefix = "relcp_";
  lcp->qp.jacobian.kernels = &tuned_kernels;
  lcp->dynamics.drag = lcp->dynamics.density = 1;
  lcp->dynamics.fluid = (Fluid){&lcp->bodies, 1};
  lcp->contacts.bodies = &lcp->bodies;
  lcp->joints = (Joints){.bodies = &lcp->bodies, .link_stiffness = 100, .link_gap = 0.01};
  lcp->output.interval = 1;
  lcp->reading.frame = -1;
  lcp->checkpoints.began = MPI_Wtime();
  lcp->bodies.last_id = -1;
  lcp->growth.division_turn = 0.01;
  lcp->adapt = (Adaptation){.motion = 0.1, .recursions = 6};
  lcp->contacts.friction = (Friction){.wanted = RELCP_FRICTION_DEFAULT, .directions = 8};
  PetscCall(ReLCPCreateRebound(lcp));
  PetscCall(BoxPlaceWalls(&lcp->bodies.box, &lcp->bodies.walls));
  PetscCall(ReLCPAddSource(lcp, ReLCPInspectContacts, lcp, NULL));
  PetscCall(ReLCPAddSource(lcp, ReLCPInspectJoints, lcp, NULL));
  for (ReLCPSource source = lcp->sources; source; source = source->next) source->built_in = true;
  PetscCall(ReLCPSetType(lcp, RELCPRECURSIVE));
  *created = lcp;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetType - Chooses `RELCPRECURSIVE`, which bounds the overlap, `RELCPSINGLE`, `RELCPMULTISPHERE`, or a registered
type

  Logically Collective

  Options Database Key:
. -relcp_type <type> - the type
@*/
PetscErrorCode ReLCPSetType(ReLCP lcp, ReLCPType type)
{
  PetscErrorCode (*create)(ReLCP);
  PetscBool same;

  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCall(PetscObjectTypeCompare((PetscObject)lcp, type, &same));
  if (same) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscFunctionListFind(relcp_types, type, &create));
  PetscCheck(create, ReLCPComm(lcp), PETSC_ERR_ARG_UNKNOWN_TYPE, "'%s' is not a ReLCP type", type);
  PetscTryTypeMethod(lcp, destroy);
  *lcp->ops = (struct _ReLCPOps){0};
  lcp->data = NULL;
  lcp->bounds_overlap = lcp->unstabilised = false;
  PetscCall(PetscObjectChangeTypeName((PetscObject)lcp, type));
  PetscCall(create(lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetType - Gets the name of the type

  Not Collective
@*/
PetscErrorCode ReLCPGetType(ReLCP lcp, ReLCPType *type)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  *type = ((PetscObject)lcp)->type_name;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void ChooseColumns(ReLCP lcp)
{
  const Box *box = &lcp->bodies.box;
  Output    *output = &lcp->output;

  output->with_proxies = lcp->bodies.proxies;
  output->with_joints = lcp->joints.added > 0;
  output->with_impacts = ReLCPBounces(lcp);
  output->with_shift = box->period[1] > 0 && (box->shear_rate != 0 || box->shift != 0);
  output->with_shrinking = BoxShrinks(box, lcp->bodies.planar);
}

/*@
  ReLCPSetUp - Reads and checks the bodies, spreads them over the ranks, and opens the output files

  Collective

  The first `ReLCPStep()` calls it. Afterwards the box, the planar mode and the output files are fixed.
@*/
PetscErrorCode ReLCPSetUp(ReLCP lcp)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  if (lcp->set_up) PetscFunctionReturn(PETSC_SUCCESS);
  const char *restart = lcp->checkpoints.restart;

  if (restart) PetscCall(CheckpointRestore(lcp));
  PetscCall(ReLCPChooseSolver(lcp, &(TaoType){NULL}));
  PetscCall(ReLCPCheckRestitution(lcp));
  PetscCall(
      OutputCheck(&lcp->output, (const char *[INPUTS]){lcp->bodies_path, lcp->joints_path, lcp->walls_path, restart}));
  PetscCall(ReLCPEnsureSwarm(lcp));
  PetscCall(ReLCPPlanMotions(lcp, 0));
  if (lcp->joints_path && !lcp->joints_path_loaded) PetscCall(ReLCPLoadJoints(lcp, lcp->joints_path));
  lcp->joints_path_loaded = true;
  PetscCall(ReLCPCheckJoints(lcp));
  PetscCall(ReLCPCheckMedium(lcp));
  PetscCall(ReLCPCheckDeformation(lcp));
  if (!restart) {
    PetscCall(ReLCPRefreshBodies(lcp, false));
    lcp->checkpoints.first_box = lcp->bodies.box;
  }
  if (!lcp->output.continues[OUTPUT_STEPS]) ChooseColumns(lcp);
  PetscCall(OutputOpen(&lcp->output, &lcp->bodies, lcp->statistics.bodies, ((PetscObject)lcp)->options));
  lcp->checkpoints.any_saved = lcp->output.continues[OUTPUT_CHECKPOINT];
  PetscCall(CheckpointCatchSignals(&lcp->checkpoints, lcp->output.path[OUTPUT_CHECKPOINT]));
  lcp->set_up = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPDestroy - Destroys a contact solver, after `ReLCPFinish()` if there is output still to write

  Collective
@*/
PetscErrorCode ReLCPDestroy(ReLCP *destroyed)
{
  ReLCP lcp = *destroyed;

  PetscFunctionBegin;
  if (!lcp) PetscFunctionReturn(PETSC_SUCCESS);
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  *destroyed = NULL;
  if (--((PetscObject)lcp)->refct > 0) PetscFunctionReturn(PETSC_SUCCESS);
  if (lcp->output.pending) PetscCall(ReLCPFinish(lcp));
  PetscTryTypeMethod(lcp, destroy);
  for (ReLCPSource source = lcp->sources, next; source; source = next) {
    next = source->next;
    PetscCall(SourceDestroy(&source));
  }
  PetscCall(OutputDestroy(&lcp->output));
  PetscCall(QpDestroy(&lcp->qp));
  PetscCall(ReLCPDestroyRebound(lcp));
  PetscCall(ContactsDestroy(&lcp->contacts));
  PetscCall(DynamicsDestroy(&lcp->dynamics));
  PetscCall(KSPDestroy(&lcp->dynamics.coupling.ksp));
  PetscCall(BodiesDestroy(&lcp->bodies));
  PetscCall(MatDestroy(&lcp->problem.W));
  ListFree(&lcp->monitors);
  ListFree(&lcp->forces);
  PetscCall(PetscFree(lcp->bodies_path));
  PetscCall(PetscFree(lcp->walls_path));
  PetscCall(PetscFree(lcp->joints_path));
  PetscCall(PetscFree(lcp->reading.columns));
  PetscCall(PetscFree(lcp->checkpoints.restart));
  PetscCall(CheckpointCatchSignals(&lcp->checkpoints, false));
  PetscCall(JointsDestroy(&lcp->joints));
  ListFree(&lcp->dynamics.convoys);
  PetscCall(PetscHeaderDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}
