/* Whether an output file may be written, and whether it goes on from a checkpoint. */
#include <errno.h>
#include <fcntl.h>
#include <relcp/private/output.h>
#include <relcp/private/reader.h>
#include <sys/stat.h>
#include <unistd.h>

const char *const output_options[OUTPUTS] = {"-relcp_final", "-relcp_stats", "-relcp_wall_forces", "-relcp_trajectory",
                                             "-relcp_checkpoint"};

static bool SameFile(const char *first, const char *second)
{
  struct stat a, b;

  return first && second && !stat(first, &a) && !stat(second, &b) && S_ISREG(a.st_mode) && a.st_dev == b.st_dev &&
         a.st_ino == b.st_ino;
}

static const char *CheckExtension(const char *path, int kind)
{
  const bool hdf5 = IsHdf5Path(path), frames = TextFormatOf(path) != &csv_format;

  if (kind == OUTPUT_TRAJECTORY)
    return hdf5 || frames ? NULL : "the extension must be .vtkhdf or .h5, or .xyz or .dump";
  if (kind == OUTPUT_CHECKPOINT)
    return frames || HasExtension(path, ".csv") ? "this is an HDF5 file, so give it the extension .h5" : NULL;
  return hdf5 || HasExtension(path, ".dat") || (frames && kind != OUTPUT_FINAL)
             ? "this is a CSV table, so give it the extension .csv"
             : NULL;
}

/* Whether a restart is meant to write to this file, which exists. */
static bool Continues(const Output *output, int kind, const char *restart)
{
  const char  *path = output->path[kind];
  const Marks *marks = &output->marks;

  if (kind == OUTPUT_FINAL) return marks->hashes[kind] == TextHash(path);
  if (kind == OUTPUT_CHECKPOINT) return SameFile(path, restart);
  if (kind == OUTPUT_TRAJECTORY && IsHdf5Path(path)) return TrajectoryStartsWith(path, &marks->frames);
  return marks->hashes[kind] && FileHash(path, marks->lengths[kind]) == marks->hashes[kind];
}

/* The checkpoint's own name must never belong to an empty file, which a kill could leave for a restart to find. */
static const char *ProbeDraft(const char *path)
{
  char draft[PETSC_MAX_PATH_LEN];

  snprintf(draft, sizeof(draft), "%s" DRAFT_SUFFIX, path);
  const int descriptor = open(draft, O_WRONLY | O_CREAT | O_NONBLOCK, 0666);

  return descriptor < 0 || close(descriptor) || remove(draft) ? strerror(errno) : NULL;
}

/* Returns what is wrong with a path, or NULL. To find out whether it can be written, it creates a missing file. */
static const char *Probe(Output *output, int kind, const char *const inputs[INPUTS], bool *created)
{
  const char *path = output->path[kind], *restart = inputs[INPUT_RESTART];
  struct stat existing;

  if (CheckExtension(path, kind)) return CheckExtension(path, kind);
  for (int other = 0; other < kind; other++)
    if (SameFile(path, output->path[other])) return "another output goes to the same file";
  for (int input = kind == OUTPUT_FINAL; input < INPUTS - (kind == OUTPUT_CHECKPOINT); input++)
    if (SameFile(path, inputs[input])) return "this is the input file";
  if (stat(path, &existing)) {
    if (kind == OUTPUT_CHECKPOINT) return ProbeDraft(path);
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL, 0666);

    *created = descriptor >= 0 && !close(descriptor);
    return *created ? NULL : strerror(errno);
  }
  if (S_ISDIR(existing.st_mode)) return "this is a folder";
  if (kind == OUTPUT_CHECKPOINT && !S_ISREG(existing.st_mode)) return "this is not an ordinary file";
  output->continues[kind] = restart && S_ISREG(existing.st_mode) && Continues(output, kind, restart);
  if (S_ISREG(existing.st_mode) && !output->overwrite && !output->continues[kind])
    return restart ? "the file exists, and is not that of the checkpoint's run; add -relcp_overwrite to replace it"
                   : "the file exists; add -relcp_overwrite to replace it";
  if (access(path, W_OK)) return strerror(errno);
  return kind == OUTPUT_CHECKPOINT ? ProbeDraft(path) : NULL;
}

PetscErrorCode OutputCheck(Output *output, const char *const inputs[INPUTS])
{
  char message[MESSAGE_SIZE] = "";
  bool created[OUTPUTS] = {false};
  int  rank;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(output->comm, &rank));
  for (int kind = 0; rank == 0 && kind < OUTPUTS && !message[0]; kind++) {
    const char *problem = output->path[kind] ? Probe(output, kind, inputs, &created[kind]) : NULL;

    if (problem)
      snprintf(message, sizeof(message), "%s: cannot write %s: %s", output_options[kind], output->path[kind], problem);
  }
  for (int kind = 0; kind < OUTPUTS; kind++)
    if (created[kind]) remove(output->path[kind]);
  PetscCall(MessageRaise(output->comm, PETSC_ERR_FILE_OPEN, message));
  PetscCallMPI(MPI_Bcast(output->continues, sizeof(output->continues), MPI_BYTE, 0, output->comm));
  PetscFunctionReturn(PETSC_SUCCESS);
}
