/* A run's output files. Writing them changes no state of the run. */
#ifndef RELCP_OUTPUT_H
#define RELCP_OUTPUT_H

#include <relcp/private/trajectory.h>

/* Checkpoints store arrays in this order, so it grows only at its end. */
typedef enum { OUTPUT_FINAL, OUTPUT_STEPS, OUTPUT_WALLS, OUTPUT_TRAJECTORY, OUTPUT_CHECKPOINT, OUTPUTS } OutputKind;
typedef enum { BEFORE_STEP, AFTER_STEP, AT_END } OutputMoment;

/* How far the files that grow had got. A text file is known by its length, and a hash of its end; the final table by
 * its name. */
typedef struct {
  int64_t lengths[OUTPUTS], hashes[OUTPUTS];
  Frames  frames;
} Marks;

typedef struct {
  MPI_Comm    comm;
  char       *path[OUTPUTS]; /* NULL where not wanted */
  PetscInt    interval;
  PetscBool   with_contacts, overwrite;
  FILE       *table[OUTPUTS]; /* the text files that grow, on rank 0 */
  bool        has_table[OUTPUTS], with_proxies, with_joints, with_impacts, with_shift, with_shrinking;
  Trajectory *trajectory;
  Marks       marks;
  bool        continues[OUTPUTS]; /* from the marks of a checkpoint */
  bool        pending;            /* the end of the run has still to be written */
} Output;

extern const char *const output_options[OUTPUTS];

/* Refuses outputs that cannot be written, or would be lost, and changes no file. The inputs are optional. */
enum { INPUT_BODIES, INPUT_JOINTS, INPUT_WALLS, INPUT_RESTART, INPUTS };
PetscErrorCode OutputCheck(Output *output, const char *const inputs[INPUTS]);
PetscErrorCode OutputOpen(Output *output, const Bodies *bodies, PetscInt64 count, PetscOptions options);
PetscErrorCode OutputWrite(Output *output, OutputMoment moment, const Snapshot *snapshot);
PetscErrorCode OutputDestroy(Output *output);

/* Puts the text files on the disk, and sets rank 0's marks. */
PetscErrorCode OutputMark(Output *output);

#endif
