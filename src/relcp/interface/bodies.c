/* How bodies get into the solver and out of it. */
#include <relcp/private/relcpimpl.h>

/*@
  ReLCPSetSwarm - Makes the solver keep its bodies in the application's swarm

  Collective

  The swarm needs the fields of `ReLCPSwarmRegisterFields()`, and may have others, which follow their bodies. The
  solver reorders its points and migrates them. Call this before anything else that concerns bodies.
@*/
PetscErrorCode ReLCPSetSwarm(ReLCP lcp, DM swarm)
{
  PetscBool   suitable;
  PetscMPIInt likeness;

  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscValidHeaderSpecific(swarm, DM_CLASSID, 2);
  PetscCheck(!lcp->bodies.swarm, ReLCPComm(lcp), PETSC_ERR_ORDER, "The solver already has a swarm");
  PetscCallMPI(MPI_Comm_compare(ReLCPComm(lcp), PetscObjectComm((PetscObject)swarm), &likeness));
  PetscCheck(likeness == MPI_IDENT || likeness == MPI_CONGRUENT, ReLCPComm(lcp), PETSC_ERR_ARG_NOTSAMECOMM,
             "The swarm has another communicator");
  PetscCall(PetscObjectTypeCompare((PetscObject)swarm, DMSWARM, &suitable));
  /* PETSc refuses to use a swarm that has never been given a size. */
  if (suitable) PetscCall(SwarmGrow(swarm, 0, &(int){0}));
  if (suitable) PetscCall(SwarmHasField(swarm, RELCP_FIELD_ID, 1, PETSC_INT64, &suitable));
  PetscCheck(suitable, ReLCPComm(lcp), PETSC_ERR_ARG_WRONG,
             "The DM must be a DMSwarm with the fields of ReLCPSwarmRegisterFields()");
  PetscCall(PetscObjectReference((PetscObject)swarm));
  lcp->bodies.swarm = swarm;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPEnsureSwarm(ReLCP lcp)
{
  PetscFunctionBegin;
  if (lcp->bodies_path && !lcp->bodies_path_loaded) {
    lcp->bodies_path_loaded = true;
    PetscCall(ReLCPLoadBodies(lcp, lcp->bodies_path));
  }
  if (!lcp->bodies.swarm && lcp->checkpoints.restart) PetscCall(CheckpointCreateSwarm(lcp));
  if (!lcp->bodies.swarm) PetscCall(SwarmCreate(ReLCPComm(lcp), &lcp->bodies.user, &lcp->bodies.swarm));
  if (lcp->recipe.wanted) {
    lcp->recipe.wanted = false;
    lcp->generated = true;
    PetscCall(ReLCPGenerate(lcp, &lcp->recipe));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetSwarm - Gets the swarm that holds the bodies, borrowed

  Collective

  Between steps, an application may change its fields and add or remove points. Each step may reorder and migrate the
  points, so only `RELCP_FIELD_ID` identifies a body.
@*/
PetscErrorCode ReLCPGetSwarm(ReLCP lcp, DM *swarm)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCall(ReLCPEnsureSwarm(lcp));
  *swarm = lcp->bodies.swarm;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPAddBodies - Adds bodies, at any time between steps

  Collective

  Each rank passes its own, wherever they lie, or none. They are checked at the set-up or the next step.
@*/
PetscErrorCode ReLCPAddBodies(ReLCP lcp, PetscInt count, const ReLCPBody bodies[])
{
  Fields fields;
  int    first;

  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck(count >= 0 && (bodies || !count), PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "Cannot add %" PetscInt_FMT " bodies from %p", count, (const void *)bodies);
  PetscCall(ReLCPEnsureSwarm(lcp));
  PetscCall(PairsRemember(&lcp->contacts.pairs, &lcp->bodies));
  PetscCall(SwarmGrow(lcp->bodies.swarm, (int)count, &first));
  PetscCall(FieldsGet(lcp->bodies.swarm, &fields));
  for (int i = 0; i < count; i++) FieldsWrite(&fields, first + i, &bodies[i]);
  PetscCall(FieldsRestore(lcp->bodies.swarm, &fields));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetBody - Gives every rank a copy of one body

  Collective

  It searches all bodies. To visit many, use the fields of `ReLCPGetSwarm()`.
@*/
PetscErrorCode ReLCPGetBody(ReLCP lcp, PetscInt64 id, ReLCPBody *body)
{
  Fields fields;
  int    owner = -1;

  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCall(ReLCPEnsureSwarm(lcp));
  PetscCall(FieldsGet(lcp->bodies.swarm, &fields));
  for (int i = 0; i < fields.count && owner < 0; i++) {
    if (fields.id[i] != id) continue;
    FieldsRead(&fields, i, body);
    PetscCallMPI(MPI_Comm_rank(ReLCPComm(lcp), &owner));
  }
  PetscCall(FieldsRestore(lcp->bodies.swarm, &fields));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &owner, 1, MPI_INT, MPI_MAX, ReLCPComm(lcp)));
  PetscCheck(owner >= 0, ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE, "No body has the id %lld", (long long)id);
  PetscCallMPI(MPI_Bcast(body, sizeof(*body), MPI_BYTE, owner, ReLCPComm(lcp)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetKineticEnergy - Gets the energies of translation and of rotation of all bodies that are not fixed

  Collective

  Bodies get their default masses in `ReLCPSetUp()`, or in the first step after they were added.
@*/
PetscErrorCode ReLCPGetKineticEnergy(ReLCP lcp, PetscReal *translation, PetscReal *rotation)
{
  Fields fields;
  double sums[2] = {0}, moments[3], inertia[6];
  Solid  solid;

  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCall(ReLCPEnsureSwarm(lcp));
  PetscCall(FieldsGet(lcp->bodies.swarm, &fields));
  for (int i = 0; i < fields.count; i++) {
    if (fields.fixed[i]) continue;
    FieldsSolid(&fields, i, &solid);
    SolidInertia(&solid, fields.mass[i], moments);
    QuatTensor(solid.q, moments, inertia);
    sums[0] += fields.mass[i] * Dot(fields.v[i], fields.v[i]) / 2;
    sums[1] += SymForm(inertia, fields.w[i]) / 2;
  }
  PetscCall(FieldsRestore(lcp->bodies.swarm, &fields));
  PetscCall(Reduce(ReLCPComm(lcp), MPI_SUM, 2, sums));
  *translation = sums[0], *rotation = sums[1];
  PetscFunctionReturn(PETSC_SUCCESS);
}
