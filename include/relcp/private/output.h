/* A run's output files. Writing them changes no state of the run. */
#ifndef RELCP_OUTPUT_H
#define RELCP_OUTPUT_H

#include <relcp/private/contacts.h>
#include <relcp/private/joints.h>

typedef struct {
  const Bodies          *bodies;
  const ReLCPStatistics *statistics;
  const Contacts        *contacts; /* NULL if no step has just succeeded */
  const Rows            *rows;
  const Joints          *joints;
} Snapshot;

typedef struct Trajectory Trajectory;

PetscErrorCode TrajectoryCreate(const char *path, const Bodies *bodies, PetscInt64 count, PetscOptions options,
                                bool with_contacts, Trajectory **trajectory);
PetscErrorCode TrajectoryAppend(Trajectory *trajectory, const Snapshot *snapshot);
PetscErrorCode TrajectoryDestroy(Trajectory **trajectory);

typedef enum { OUTPUT_FINAL, OUTPUT_STEPS, OUTPUT_WALLS, OUTPUT_TRAJECTORY, OUTPUTS } OutputKind;
typedef enum { BEFORE_STEP, AFTER_STEP, AT_END } OutputMoment;

typedef struct {
  MPI_Comm    comm;
  char       *path[OUTPUTS]; /* NULL where not wanted */
  PetscInt    interval;
  PetscBool   with_contacts, overwrite;
  FILE       *table[OUTPUTS]; /* those that grow with each step, on rank 0 */
  bool        has_table[OUTPUTS], with_proxies, with_joints, with_impacts, with_shift, with_shrinking;
  Trajectory *trajectory;
  PetscInt64  frames;
  double      frame_time; /* of the last one */
  bool        pending;    /* the end of the run has still to be written */
} Output;

/* Refuses outputs that exist or cannot be written, and changes no file. The inputs are optional; the first is the
 * bodies'. */
enum { INPUTS = 3 };
PetscErrorCode OutputCheck(const Output *output, const char *const inputs[INPUTS]);
PetscErrorCode OutputOpen(Output *output, const Bodies *bodies, PetscInt64 count, PetscOptions options);
PetscErrorCode OutputWrite(Output *output, OutputMoment moment, const Snapshot *snapshot);
PetscErrorCode OutputDestroy(Output *output);

#endif
