/* PETSc has no call that lists a swarm's fields, so this reads its records of them. */
#include <petsc/private/dmswarmimpl.h>
#include <relcp/private/swarm.h>

/* How those records begin. Not every version installs their header. */
typedef struct {
  const char *registered_by;
  PetscInt    length, components;
  PetscBool   active;
  size_t      bytes;
  const char *name;
} FieldRecord;

typedef struct {
  PetscInt            length, spare, allocated;
  PetscBool           finalised;
  PetscInt            count;
  const FieldRecord **fields;
} Bucket;

PetscErrorCode SwarmListFields(DM swarm, List *fields)
{
  const Bucket *bucket = (const Bucket *)((const DM_Swarm *)swarm->data)->db;
  PetscInt      length;
  void         *values;

  PetscFunctionBegin;
  PetscCall(DMSwarmGetLocalSize(swarm, &length));
  PetscCheck(bucket->length == length && bucket->count > 2 && bucket->count < 100000, PETSC_COMM_SELF, PETSC_ERR_SUP,
             "This PETSc keeps the fields of a swarm in a way that ReLCP does not know");
  for (int k = 0; k < bucket->count; k++) {
    const FieldRecord *record = bucket->fields[k];
    FieldInfo          info = {.bytes = (PetscInt64)record->bytes};

    PetscCheck(strlen(record->name) < sizeof(info.name), PetscObjectComm((PetscObject)swarm), PETSC_ERR_USER_INPUT,
               "The field '%s' has too long a name for a checkpoint, which takes %zu characters", record->name,
               sizeof(info.name) - 1);
    snprintf(info.name, sizeof(info.name), "%s", record->name);
    PetscCall(DMSwarmGetField(swarm, info.name, &info.components, &info.type, &values));
    PetscCall(DMSwarmRestoreField(swarm, info.name, NULL, NULL, &values));
    ListAppend(fields, &info, sizeof(info));
  }
  PetscCall(ListCheck(fields));
  PetscFunctionReturn(PETSC_SUCCESS);
}
