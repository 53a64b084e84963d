/* Which file is written when, and the tables that grow with each step. */
#include <errno.h>
#include <fcntl.h>
#include <relcp/private/output.h>
#include <relcp/private/reader.h>
#include <relcp/private/tables.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const option_names[OUTPUTS] = {"-relcp_final", "-relcp_stats", "-relcp_wall_forces",
                                                  "-relcp_trajectory"};

static bool SameFile(const char *first, const char *second)
{
  struct stat a, b;

  return first && second && !stat(first, &a) && !stat(second, &b) && S_ISREG(a.st_mode) && a.st_dev == b.st_dev &&
         a.st_ino == b.st_ino;
}

/* Returns what is wrong with a path, or NULL. To find out whether it can be written, it creates a missing file. */
static const char *Probe(const Output *output, int kind, const char *const inputs[INPUTS], bool *created)
{
  const char *path = output->path[kind];
  const bool  frames = HasExtension(path, ".vtkhdf") || HasExtension(path, ".h5");
  struct stat existing;

  if (kind == OUTPUT_TRAJECTORY && !frames) return "the extension must be .vtkhdf or .h5";
  if (kind != OUTPUT_TRAJECTORY && (frames || HasExtension(path, ".dat")))
    return "this is a CSV table, so give it the extension .csv";
  for (int other = 0; other < kind; other++)
    if (SameFile(path, output->path[other])) return "another output goes to the same file";
  for (int input = kind == OUTPUT_FINAL; input < INPUTS; input++)
    if (SameFile(path, inputs[input])) return "this is the input file";
  if (stat(path, &existing)) {
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL, 0666);

    *created = descriptor >= 0 && !close(descriptor);
    return *created ? NULL : strerror(errno);
  }
  if (S_ISDIR(existing.st_mode)) return "this is a folder";
  if (S_ISREG(existing.st_mode) && !output->overwrite) return "the file exists; add -relcp_overwrite to replace it";
  return access(path, W_OK) ? strerror(errno) : NULL;
}

PetscErrorCode OutputCheck(const Output *output, const char *const inputs[INPUTS])
{
  char message[MESSAGE_SIZE] = "";
  bool created[OUTPUTS] = {false};
  int  rank;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(output->comm, &rank));
  for (int kind = 0; rank == 0 && kind < OUTPUTS && !message[0]; kind++) {
    const char *problem = output->path[kind] ? Probe(output, kind, inputs, &created[kind]) : NULL;

    if (problem)
      snprintf(message, sizeof(message), "%s: cannot write %s: %s", option_names[kind], output->path[kind], problem);
  }
  for (int kind = 0; kind < OUTPUTS; kind++)
    if (created[kind]) remove(output->path[kind]);
  PetscCall(MessageRaise(output->comm, PETSC_ERR_FILE_OPEN, message));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Each row is flushed, so that the table can be watched, and is whole after a crash. */
static PetscErrorCode Flush(const Output *output, OutputKind kind)
{
  FILE *table = output->table[kind];
  char  message[MESSAGE_SIZE] = "";
  int   rank;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(output->comm, &rank));
  if (rank == 0 && (!table || fflush(table) || ferror(table)))
    snprintf(message, sizeof(message), "%s: cannot write %s: %s", option_names[kind], output->path[kind],
             strerror(errno));
  PetscCall(MessageRaise(output->comm, PETSC_ERR_FILE_WRITE, message));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode OpenTable(Output *output, OutputKind kind, const char *header)
{
  int rank;

  PetscFunctionBegin;
  if (!output->path[kind]) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCallMPI(MPI_Comm_rank(output->comm, &rank));
  if (rank == 0 && !output->table[kind]) output->table[kind] = fopen(output->path[kind], "w");
  if (output->table[kind]) fprintf(output->table[kind], "%s\n", header);
  PetscCall(Flush(output, kind));
  output->has_table[kind] = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OutputOpen(Output *output, const Bodies *bodies, PetscInt64 count, PetscOptions options)
{
  char header[MESSAGE_SIZE];

  PetscFunctionBegin;
  output->with_proxies = bodies->proxies;
  output->with_shift = bodies->box.period[1] > 0 && (bodies->box.shear_rate != 0 || bodies->box.shift != 0);
  output->with_shrinking = BoxShrinks(&bodies->box, bodies->planar);
  snprintf(
      header, sizeof(header),
      "step,time,dt,bodies,constraints,recursions,qp_iterations,max_overlap,seconds,contacts,retries%s%s%s%s%s%s%s",
      BoxIsPeriodic(&bodies->box) ? ",pressure" : "", bodies->proxies ? ",proxy_overlap" : "",
      output->with_joints ? ",joint_error" : "", output->with_impacts ? ",impacts,impact_rounds" : "",
      BoxIsPeriodic(&bodies->box)
          ? ",stress_xx,stress_xy,stress_xz,stress_yx,stress_yy,stress_yz,stress_zx,stress_zy,stress_zz"
          : "",
      output->with_shift ? ",shear_shift" : "", output->with_shrinking ? ",volume_fraction,x0,x1,y0,y1,z0,z1" : "");
  PetscCall(OpenTable(output, OUTPUT_STEPS, header));
  PetscCall(OpenTable(output, OUTPUT_WALLS, "step,time,wall,x,y,z,fx,fy,fz,tx,ty,tz"));
  if (output->path[OUTPUT_TRAJECTORY])
    PetscCall(TrajectoryCreate(output->path[OUTPUT_TRAJECTORY], bodies, count, options, output->with_contacts,
                               &output->trajectory));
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
  for (int kind = 0; kind < OUTPUTS; kind++)
    if (output->has_table[kind]) PetscCall(Flush(output, (OutputKind)kind));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OutputWrite(Output *output, OutputMoment moment, const Snapshot *snapshot)
{
  const ReLCPStatistics *statistics = snapshot->statistics;
  const bool             due = moment == AFTER_STEP
                                   ? statistics->step % output->interval == 0
                                   : !output->frames || (moment == AT_END && statistics->time != output->frame_time);

  PetscFunctionBegin;
  output->pending = moment != AT_END;
  if (moment == AT_END && output->path[OUTPUT_FINAL])
    PetscCall(TableSave(snapshot->bodies, output->path[OUTPUT_FINAL]));
  if (moment == AFTER_STEP) PetscCall(WriteTables(output, snapshot));
  if (!output->trajectory || !due) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(TrajectoryAppend(output->trajectory, snapshot));
  output->frames++;
  output->frame_time = statistics->time;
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
