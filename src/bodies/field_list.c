/* Lists a swarm's fields. PETSc has no call for that, so this reads its private structs. */
#include "bodies/swarm.h"
#include <petsc/private/dmswarmimpl.h>

/* The leading members of PETSc's DMSwarmDataField and DMSwarmDataBucket, whose header not every version installs. */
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

/* A count of fields outside this range means that the structs above no longer match PETSc's. */
enum { MIN_FIELDS = 3, MAX_FIELDS = 100000 };

static PetscErrorCode GetBucket(DM swarm, const Bucket **bucket)
{
  PetscInt length;

  PetscFunctionBegin;
  *bucket = (const Bucket *)((const DM_Swarm *)swarm->data)->db;
  PetscCall(DMSwarmGetLocalSize(swarm, &length));
  PetscCheck((*bucket)->length == length && (*bucket)->count >= MIN_FIELDS && (*bucket)->count < MAX_FIELDS,
             PETSC_COMM_SELF, PETSC_ERR_SUP,
             "This PETSc keeps the fields of a swarm in a way that ReLCP does not know");
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SwarmListFields(DM swarm, List *fields)
{
  const Bucket *bucket;
  void         *values;

  PetscFunctionBegin;
  PetscCall(GetBucket(swarm, &bucket));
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

PetscErrorCode SwarmListArrays(DM swarm, FieldArrays *arrays)
{
  const Bucket *bucket;
  void         *values;

  PetscFunctionBegin;
  PetscCall(GetBucket(swarm, &bucket));
  arrays->count = 0;
  for (int k = 0; k < bucket->count; k++) {
    const FieldRecord *record = bucket->fields[k];

    PetscCall(DMSwarmGetField(swarm, record->name, NULL, NULL, &values));
    ListPush(arrays, &(FieldArray){values, record->bytes});
    PetscCall(DMSwarmRestoreField(swarm, record->name, NULL, NULL, &values));
  }
  PetscCall(ListCheck(&arrays->untyped));
  PetscFunctionReturn(PETSC_SUCCESS);
}
