/* Saving a checkpoint, and starting from one. */
#include <relcp/private/relcpimpl.h>

/*@
  ReLCPSaveCheckpoint - Writes the whole state to an HDF5 file, which takes the place of any earlier one atomically

  Collective

  Options Database Keys:
+ -relcp_checkpoint <file>           - writes it in `ReLCPFinish()`, and when the run is interrupted
- -relcp_checkpoint_interval <steps> - and so often on the way

  It changes nothing in the run. The application's fields of the swarm are saved too, but not its functions.

.seealso: `ReLCPSetRestart()`, `ReLCPGetInterrupted()`
@*/
PetscErrorCode ReLCPSaveCheckpoint(ReLCP lcp, const char path[])
{
  Archive archive;

  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCall(ReLCPSetUp(lcp));
  PetscCall(PetscLogEventBegin(relcp_events.output, 0, 0, 0, 0));
  PetscCall(OutputMark(&lcp->output));
  PetscCall(ArchiveCreate(ReLCPComm(lcp), path, &archive));
  PetscCall(SettingsWrite(&archive, lcp));
  PetscCall(StateWrite(&archive, lcp));
  PetscCall(LayoutWrite(&archive, lcp));
  PetscCall(ArchiveCommit(&archive));
  PetscCall(PetscLogEventEnd(relcp_events.output, 0, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetRestart - Makes the run go on from a checkpoint

  Collective

  Options Database Key:
. -relcp_restart <file> - the checkpoint

  The settings come back at once, so later options and calls override them. The state comes back in `ReLCPSetUp()`, and
  replaces the bodies, joints and walls that have been added by then. So a program can set its scene up as usual,
  functions included, and then finds the step and the time in `ReLCPGetStatistics()`.

.seealso: `ReLCPSaveCheckpoint()`
@*/
PetscErrorCode ReLCPSetRestart(ReLCP lcp, const char path[])
{
  Archive archive;

  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck(!lcp->set_up, ReLCPComm(lcp), PETSC_ERR_ORDER, "A restart must be set before ReLCPSetUp()");
  PetscCall(ArchiveOpen(ReLCPComm(lcp), path, &archive));
  PetscCall(ArchiveVerify(&archive));
  PetscCall(SettingsRead(&archive, lcp));
  ArchiveClose(&archive);
  PetscCall(PetscFree(lcp->checkpoints.restart));
  PetscCall(PetscStrallocpy(path, &lcp->checkpoints.restart));
  lcp->bodies_path_loaded = lcp->joints_path_loaded = lcp->generated = true;
  lcp->recipe.wanted = false;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CheckpointRestore(ReLCP lcp)
{
  const char *path = lcp->checkpoints.restart, *inputs[] = {lcp->bodies_path, lcp->joints_path, lcp->walls_path};
  Archive     archive;
  bool        unchanged, restored = false;

  PetscFunctionBegin;
  PetscCall(ReLCPEnsureSwarm(lcp));
  PetscCall(ArchiveOpen(ReLCPComm(lcp), path, &archive));
  PetscCall(StateRead(&archive, lcp, &unchanged));
  lcp->reason = RELCP_CONVERGED_ITERATING;
  if (unchanged) PetscCall(LayoutRead(&archive, lcp, &restored));
  ArchiveClose(&archive);
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(inputs); k++)
    if (inputs[k]) PetscCall(PetscPrintf(ReLCPComm(lcp), "%s: not used, since %s holds the scene\n", inputs[k], path));
  if (restored) PetscFunctionReturn(PETSC_SUCCESS);
  const bool unsettled = lcp->unsettled || !unchanged;

  lcp->unchecked = true;
  PetscCall(ReLCPRefreshBodies(lcp, false));
  lcp->unsettled = unsettled;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CheckpointCreateSwarm(ReLCP lcp)
{
  Archive archive;

  PetscFunctionBegin;
  PetscCall(ArchiveOpen(ReLCPComm(lcp), lcp->checkpoints.restart, &archive));
  PetscCall(ArchiveCreateSwarm(&archive, &lcp->bodies.swarm));
  ArchiveClose(&archive);
  PetscFunctionReturn(PETSC_SUCCESS);
}
