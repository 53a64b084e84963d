/* Which file is written when, and the tables that grow with each step. */
#include <errno.h>
#include <relcp/private/output.h>
#include <relcp/private/tables.h>
#include <unistd.h>

/* Each row is flushed, so that the table can be watched, and is whole after a crash. */
static PetscErrorCode Flush(const Output *output, OutputKind kind)
{
  FILE *table = output->table[kind];
  char  message[MESSAGE_SIZE] = "";
  int   rank;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(output->comm, &rank));
  if (rank == 0 && (!table || fflush(table) || ferror(table)))
    snprintf(message, sizeof(message), "%s: cannot write %s: %s", output_options[kind], output->path[kind],
             strerror(errno));
  PetscCall(MessageRaise(output->comm, PETSC_ERR_FILE_WRITE, message));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool StartsWithLine(const char *path, const char *line)
{
  char  first[MESSAGE_SIZE + 1] = "";
  FILE *file = fopen(path, "r");

  if (file && fgets(first, sizeof(first), file)) first[strcspn(first, "\n")] = '\0';
  if (file) fclose(file);
  return !strcmp(first, line);
}

/* What follows the mark is cut off, and will be written again. The header is optional. */
static PetscErrorCode OpenTable(Output *output, OutputKind kind, const char *header)
{
  const char *path = output->path[kind];
  const bool  continues = output->continues[kind];
  char        message[MESSAGE_SIZE] = "";
  int         rank;

  PetscFunctionBegin;
  if (!path) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCallMPI(MPI_Comm_rank(output->comm, &rank));
  if (rank == 0 && continues && header && !StartsWithLine(path, header))
    snprintf(message, sizeof(message),
             "%s: cannot continue %s, since the new settings give it other columns; name another file",
             output_options[kind], path);
  PetscCall(MessageRaise(output->comm, PETSC_ERR_USER_INPUT, message));
  if (rank == 0 && !output->table[kind] && !(continues && truncate(path, (off_t)output->marks.lengths[kind])))
    output->table[kind] = fopen(path, continues ? "a" : "w");
  if (output->table[kind] && header && !continues) fprintf(output->table[kind], "%s\n", header);
  PetscCall(Flush(output, kind));
  output->has_table[kind] = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode OpenTrajectory(Output *output, const Bodies *bodies, PetscInt64 count, PetscOptions options)
{
  const char *path = output->path[OUTPUT_TRAJECTORY];
  Frames     *frames = &output->marks.frames;
  char        message[MESSAGE_SIZE] = "";
  int         rank;

  PetscFunctionBegin;
  if (!path) PetscFunctionReturn(PETSC_SUCCESS);
  if (!output->continues[OUTPUT_TRAJECTORY]) *frames = (Frames){0};
  if (!IsHdf5Path(path)) {
    PetscCall(OpenTable(output, OUTPUT_TRAJECTORY, NULL));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCallMPI(MPI_Comm_rank(output->comm, &rank));
  if (rank == 0 && frames->frames) PetscCall(TrajectoryCut(path, frames, message));
  PetscCall(MessageRaise(output->comm, PETSC_ERR_FILE_WRITE, message));
  PetscCall(TrajectoryOpen(path, bodies, count, options, output->with_contacts, frames, &output->trajectory));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OutputMark(Output *output)
{
  PetscFunctionBegin;
  if (output->path[OUTPUT_FINAL]) output->marks.hashes[OUTPUT_FINAL] = TextHash(output->path[OUTPUT_FINAL]);
  for (int kind = 0; kind < OUTPUTS; kind++) {
    FILE *table = output->table[kind];

    if (!table) continue;
    fsync(fileno(table));
    output->marks.lengths[kind] = lseek(fileno(table), 0, SEEK_END);
    output->marks.hashes[kind] = FileHash(output->path[kind], output->marks.lengths[kind]);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OutputOpen(Output *output, const Bodies *bodies, PetscInt64 count, PetscOptions options)
{
  char header[MESSAGE_SIZE];

  PetscFunctionBegin;
  snprintf(
      header, sizeof(header),
      "step,time,dt,bodies,constraints,recursions,qp_iterations,max_overlap,seconds,contacts,retries%s%s%s%s%s%s%s",
      BoxIsPeriodic(&bodies->box) ? ",pressure" : "", output->with_proxies ? ",proxy_overlap" : "",
      output->with_joints ? ",joint_error" : "", output->with_impacts ? ",impacts,impact_rounds" : "",
      BoxIsPeriodic(&bodies->box)
          ? ",stress_xx,stress_xy,stress_xz,stress_yx,stress_yy,stress_yz,stress_zx,stress_zy,stress_zz"
          : "",
      output->with_shift ? ",shear_shift" : "", output->with_shrinking ? ",volume_fraction,x0,x1,y0,y1,z0,z1" : "");
  PetscCall(OpenTable(output, OUTPUT_STEPS, header));
  PetscCall(OpenTable(output, OUTPUT_WALLS, "step,time,wall,x,y,z,fx,fy,fz,tx,ty,tz"));
  PetscCall(OpenTrajectory(output, bodies, count, options));
  output->pending = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void WriteStep(FILE *table, const Output *output, const Snapshot *snapshot)
{
  const ReLCPStatistics *s = snapshot->statistics;
  const Box             *box = &snapshot->bodies->box;

  fprintf(table, "%" PetscInt_FMT ",%.17g,%.17g,%lld,%lld,%lld,%lld,%.17g,%.6g,%lld,%" PetscInt_FMT, s->step, s->time,
          s->dt, (long long)s->bodies, (long long)s->constraints, (long long)s->recursions, (long long)s->qp_iterations,
          s->max_overlap, s->seconds, (long long)s->contacts, s->retries);
  if (BoxIsPeriodic(box)) fprintf(table, ",%.17g", s->pressure);
  if (output->with_proxies) fprintf(table, ",%.17g", s->proxy_overlap);
  if (output->with_joints) fprintf(table, ",%.17g", s->joint_error);
  if (output->with_impacts) fprintf(table, ",%lld,%lld", (long long)s->impacts, (long long)s->impact_rounds);
  for (int e = 0; e < 9 && BoxIsPeriodic(box); e++) fprintf(table, ",%.17g", s->stress[e]);
  if (output->with_shift) fprintf(table, ",%.17g", BoxWrappedShift(box));
  for (int k = -1; k < 6 && output->with_shrinking; k++)
    fprintf(table, ",%.17g", k < 0 ? s->volume_fraction : box->bounds[k]);
  fputc('\n', table);
}

static void WriteWalls(FILE *table, const Snapshot *snapshot)
{
  for (int w = 0; w < snapshot->bodies->walls.count; w++) {
    const Wall *wall = WallOf(snapshot->bodies, -1 - w);

    if (!wall->present) continue;
    fprintf(table, "%" PetscInt_FMT ",%.17g,%d", snapshot->statistics->step, snapshot->statistics->time, w);
    for (int k = 0; k < 3 + MOTION; k++)
      fprintf(table, ",%.17g", k < 3 ? wall->surface.point[k] : wall->mean_load[k - 3]);
    fputc('\n', table);
  }
}

static PetscErrorCode WriteTables(const Output *output, const Snapshot *snapshot)
{
  PetscFunctionBegin;
  if (output->table[OUTPUT_STEPS]) WriteStep(output->table[OUTPUT_STEPS], output, snapshot);
  if (output->table[OUTPUT_WALLS]) WriteWalls(output->table[OUTPUT_WALLS], snapshot);
  for (int kind = OUTPUT_STEPS; kind <= OUTPUT_WALLS; kind++)
    if (output->has_table[kind]) PetscCall(Flush(output, (OutputKind)kind));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OutputWrite(Output *output, OutputMoment moment, const Snapshot *snapshot)
{
  const ReLCPStatistics *statistics = snapshot->statistics;
  const char            *path = output->path[OUTPUT_TRAJECTORY];
  Frames                *frames = &output->marks.frames;
  const bool             due = moment == AFTER_STEP ? statistics->step % output->interval == 0
                                                    : !frames->frames || (moment == AT_END && statistics->time != frames->time);

  PetscFunctionBegin;
  output->pending = moment != AT_END;
  if (moment == AFTER_STEP) PetscCall(WriteTables(output, snapshot));
  if (!path || !due) PetscFunctionReturn(PETSC_SUCCESS);
  if (output->trajectory) PetscCall(TrajectoryAppend(output->trajectory, snapshot));
  else {
    PetscCall(TextWrite(snapshot->bodies, statistics, TextFormatOf(path), output->table[OUTPUT_TRAJECTORY]));
    PetscCall(Flush(output, OUTPUT_TRAJECTORY));
    frames->frames++;
  }
  frames->time = statistics->time;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OutputDestroy(Output *output)
{
  PetscFunctionBegin;
  for (int kind = 0; kind < OUTPUTS; kind++)
    if (output->table[kind]) fclose(output->table[kind]);
  PetscCall(TrajectoryDestroy(&output->trajectory));
  for (int kind = 0; kind < OUTPUTS; kind++) PetscCall(PetscFree(output->path[kind]));
  PetscFunctionReturn(PETSC_SUCCESS);
}
