/* Reads the table of the motions of fixed bodies. */
#include "io/formats/small_table.h"

enum {
  FIRST,
  LAST,
  PIVOT,
  VELOCITY = PIVOT + 3,
  SPIN = VELOCITY + 3,
  AMPLITUDE = SPIN + 3,
  FREQUENCY = AMPLITUDE + 3,
  COLUMNS
};
enum { MAX_MOTIONS = 10000 };

static const char *const names[COLUMNS] = {"first_id", "last_id",     "x",           "y",           "z",
                                           "vx",       "vy",          "vz",          "wx",          "wy",
                                           "wz",       "amplitude_x", "amplitude_y", "amplitude_z", "frequency"};

static bool ReadGroup(Reader *reader, const char *const text[], int count, void *items)
{
  KinematicGroup *group = (KinematicGroup *)items + count - 1;
  ReLCPMotion    *law = &group->prescribed.law;
  double          values[COLUMNS] = {0};

  if (!text[FIRST]) return ReaderFail(reader, "first_id: it is missing");
  if (!ReaderInteger(reader, names[FIRST], text[FIRST], &group->first) ||
      !ReaderInteger(reader, names[LAST], text[text[LAST] ? LAST : FIRST], &group->last))
    return false;
  if (group->last < group->first) return ReaderFail(reader, "last_id: %.60s is below the first_id", text[LAST]);
  for (int c = PIVOT; c < COLUMNS; c++)
    if (text[c] && !ReaderReal(reader, names[c], text[c], &values[c])) return false;
  if (Norm(values + AMPLITUDE) > 0 && values[FREQUENCY] == 0)
    return ReaderFail(reader, "frequency: it is 0 or missing, but there is an amplitude");
  Copy(values + PIVOT, law->pivot);
  Copy(values + VELOCITY, law->velocity);
  Copy(values + SPIN, law->angular_velocity);
  Copy(values + AMPLITUDE, law->amplitude);
  law->frequency = values[FREQUENCY];
  return isfinite(Norm(law->pivot) + Norm(law->velocity) + Norm(law->angular_velocity) + Norm(law->amplitude)) ||
         ReaderFail(reader, "a number is too large");
}

PetscErrorCode BodyMotionsLoad(MPI_Comm comm, const char *path, double time, Dynamics *dynamics)
{
  ListOf(KinematicGroup) groups = {0};

  PetscFunctionBegin;
  PetscCall(SmallTableLoad(comm, path, &(SmallTable){COLUMNS, names, MAX_MOTIONS, sizeof(KinematicGroup), ReadGroup},
                           &groups.untyped));
  ListForEach(group, &groups) {
    PetscCall(PrescribedMotionSet(comm, &group->prescribed, &group->prescribed.law, time));
    ListPush(&dynamics->kinematic_groups, group);
  }
  ListFree(&groups.untyped);
  PetscCall(ListCheck(&dynamics->kinematic_groups.untyped));
  PetscFunctionReturn(PETSC_SUCCESS);
}
