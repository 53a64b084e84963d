/* Bodies from files, and a run's output. */
#include <relcp/private/relcpimpl.h>

PetscErrorCode ReLCPReadBodyOptions(ReLCP lcp, Options o)
{
  static const char *const styles[] = {"auto", "sphere", "ellipsoid", "capsule", NULL};
  ReadSettings            *reading = &lcp->reading;
  int                      style = reading->style;

  PetscFunctionBegin;
  PetscCall(OptionString(o, "-relcp_bodies", "Initial bodies: a table, a trajectory, or a LAMMPS, XYZ or aLENS file",
                         &lcp->bodies_path));
  PetscCall(OptionInt(o, "-relcp_bodies_frame", "Its frame, from 0; or from the end if negative", INT_MIN + 1, INT_MAX,
                      &reading->frame));
  PetscCall(
      OptionChoices(o, "-relcp_bodies_style", "What its particles are, where it does not say", styles, 1, &style));
  reading->style = (FileStyle)style;
  PetscCall(OptionReals(o, "-relcp_bodies_radius", "Radius of its particles that have no size", 1, POSITIVE,
                        &reading->radius, NULL));
  PetscCall(OptionString(o, "-relcp_bodies_columns", "Other names for its columns, as OLD=NEW,...", &reading->columns));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A box that the user has set wins over the file's, and so does -relcp_boundary. */
static PetscErrorCode TakeBox(ReLCP lcp, const char *path, const FileBox *file)
{
  static const ReLCPBoundary open[3] = {RELCP_BOUNDARY_NONE};
  const ReLCPBoundary       *boundary = lcp->has_boundary_option ? lcp->boundary_option
                                        : file->has_boundary     ? file->boundary
                                                                 : open;
  const double              *b = file->bounds;

  PetscFunctionBegin;
  if (lcp->set_up || BoxIsSet(&lcp->bodies.box) || lcp->recipe.wanted) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ReLCPCheckBoundary(lcp, file->has_bounds ? b : lcp->bodies.box.bounds, boundary));
  if (!file->has_bounds) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ReLCPSetBox(lcp, b, boundary));
  if (file->shift != 0 && lcp->bodies.box.shift == 0 && lcp->bodies.box.period[1] > 0)
    PetscCall(ReLCPSetShearShift(lcp, file->shift));
  if (BoxIsSet(&lcp->bodies.box))
    PetscCall(PetscPrintf(ReLCPComm(lcp),
                          "%s: taking the box %.7g,%.7g,%.7g,%.7g,%.7g,%.7g, with the boundary %s,%s,%s\n", path, b[0],
                          b[1], b[2], b[3], b[4], b[5], boundary_names[boundary[0]], boundary_names[boundary[1]],
                          boundary_names[boundary[2]]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPLoadBodies - Adds the bodies of a table, a frame of a trajectory, or a LAMMPS, extended XYZ or aLENS file

  Collective

  Options Database Key:
. -relcp_bodies <file> - loads a file at the set-up

  The file's extra columns become real fields of the swarm. If a swarm exists already, it must have those fields. Before
  the set-up, a solver that has no box takes the file's.
@*/
PetscErrorCode ReLCPLoadBodies(ReLCP lcp, const char path[])
{
  FileBox box;

  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCall(TableLoad(&lcp->bodies, &lcp->joints, path, &lcp->reading, &box));
  PetscCall(TakeBox(lcp, path, &box));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSaveBodies - Writes the bodies, sorted by id, and replaces the file if it exists

  Collective

  Options Database Key:
. -relcp_final <file> - writes it in `ReLCPFinish()`

  The file is extended XYZ if its name ends in .xyz, a LAMMPS dump if in .dump, and otherwise a CSV table.
@*/
PetscErrorCode ReLCPSaveBodies(ReLCP lcp, const char path[])
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCall(ReLCPEnsureSwarm(lcp));
  PetscCall(TableSave(&lcp->bodies, &lcp->statistics, path));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPRecord(ReLCP lcp, OutputMoment moment)
{
  const Snapshot snapshot = {&lcp->bodies, &lcp->statistics, lcp->reason > 0 ? &lcp->contacts : NULL,
                             &lcp->qp.jacobian.rows, &lcp->joints};

  PetscFunctionBegin;
  PetscCall(PetscLogEventBegin(relcp_events.output, 0, 0, 0, 0));
  PetscCall(OutputWrite(&lcp->output, moment, &snapshot));
  PetscCall(PetscLogEventEnd(relcp_events.output, 0, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPFinish - Writes the final table, the trajectory's last frame and the checkpoint

  Collective

  `TSSolve()` and `ReLCPDestroy()` call it. More steps may follow it.
@*/
PetscErrorCode ReLCPFinish(ReLCP lcp)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  char *const *paths = lcp->output.path;

  PetscCall(ReLCPSetUp(lcp));
  if (paths[OUTPUT_FINAL]) PetscCall(ReLCPSaveBodies(lcp, paths[OUTPUT_FINAL]));
  /* An interrupted run has its checkpoint already, and a frame out of turn would stay in the trajectory when it goes
   * on. */
  if (!lcp->checkpoints.interruption) {
    PetscCall(ReLCPRecord(lcp, AT_END));
    if (paths[OUTPUT_CHECKPOINT]) PetscCall(ReLCPSaveCheckpoint(lcp, paths[OUTPUT_CHECKPOINT]));
  }
  lcp->output.pending = false;
  PetscCall(PetscObjectViewFromOptions((PetscObject)lcp, NULL, "-relcp_view"));
  PetscFunctionReturn(PETSC_SUCCESS);
}
