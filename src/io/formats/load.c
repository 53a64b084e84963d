/* Loads a body file. Rank 0 reads it and sends batches to the ranks in turn, so that no rank holds all of it. */
#include "io/formats/reader.h"
#include "io/formats/tables.h"

enum { BATCH = 4096 }; /* records in a message */

typedef struct {
  Bodies     *bodies;
  const char *path;
  Reader     *reader; /* open on rank 0; the others have only the names of its extra columns */
  int         rank, size;
  List        records;
} Load;

static PetscErrorCode ShareHeader(Load *load)
{
  const MPI_Comm comm = load->bodies->comm;
  Reader        *reader = load->reader;

  PetscFunctionBegin;
  if (load->rank == 0 && ReaderOpen(reader, load->path) && reader->settings.columns && !reader->has_columns)
    ReaderNote(reader, "-relcp_bodies_columns is not used, since this format fixes what its columns are");
  PetscCall(MessageRaise(comm, PETSC_ERR_USER_INPUT, reader->error));
  PetscCallMPI(MPI_Bcast(&reader->box, sizeof(reader->box), MPI_BYTE, 0, comm));
  PetscCallMPI(MPI_Bcast(&reader->in_parts, sizeof(reader->in_parts), MPI_BYTE, 0, comm));
  PetscCallMPI(MPI_Bcast(&reader->user_count, 1, MPI_INT, 0, comm));
  PetscCallMPI(MPI_Bcast(reader->user_names, reader->user_count * MAX_NAME, MPI_CHAR, 0, comm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Only the end of the file tells which of its extra columns hold text, and need no field. */
static PetscErrorCode CheckFields(const Load *load)
{
  const MPI_Comm comm = load->bodies->comm;
  Reader        *reader = load->reader;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Bcast(reader->user_is_text, reader->user_count, MPI_C_BOOL, 0, comm));
  for (int k = 0; k < reader->user_count && load->bodies->swarm; k++) {
    PetscBool has;

    if (reader->user_is_text[k]) continue;
    PetscCall(SwarmHasField(load->bodies->swarm, reader->user_names[k], 1, PETSC_REAL, &has));
    PetscCheck(has, comm, PETSC_ERR_USER_INPUT,
               "%s: %s: the swarm exists already, and has no real field for this column; -relcp_bodies_columns "
               "'%s=skip' passes over it",
               load->path, reader->user_names[k], reader->user_names[k]);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static int ReadBatch(Reader *reader, void *batch)
{
  int count = 0;

  for (; count < BATCH; count++, reader->bodies++) {
    Record *record = RecordAt(batch, reader->user_count, count);

    *record = (Record){.parent = -1};
    if (!reader->next(reader, record)) break;
    record->line = reader->line;
  }
  return count;
}

static PetscErrorCode Distribute(Load *load)
{
  const MPI_Comm comm = load->bodies->comm;
  Reader        *reader = load->reader;
  const size_t   size = RecordSize(reader->user_count);
  void          *batch;
  PetscMPIInt    tag;

  PetscFunctionBegin;
  PetscCall(PetscCommGetNewTag(comm, &tag));
  PetscCall(PetscCalloc(size * BATCH, &batch));
  for (int target = 0, count = BATCH; count == BATCH; target = (target + 1) % load->size) {
    if (load->rank == 0) count = ReadBatch(reader, batch);
    PetscCallMPI(MPI_Bcast(&count, 1, MPI_INT, 0, comm));
    if (target && load->rank == 0) PetscCallMPI(MPI_Send(batch, count * (int)size, MPI_BYTE, target, tag, comm));
    if (target && load->rank == target)
      PetscCallMPI(MPI_Recv(batch, count * (int)size, MPI_BYTE, 0, tag, comm, MPI_STATUS_IGNORE));
    for (int k = 0; k < count && load->rank == target; k++)
      ListAppend(&load->records, RecordAt(batch, reader->user_count, k), size);
  }
  PetscCall(PetscFree(batch));
  PetscCall(ListCheck(&load->records));
  PetscCall(MessageRaise(comm, PETSC_ERR_USER_INPUT, reader->error));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Sends all partial records of a body to the rank IdDirectoryRank(), and merges them there. */
static PetscErrorCode MergeParts(Load *load)
{
  const int fields = load->reader->user_count;
  List     *records = &load->records;
  void     *parts;
  int      *homes, count;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(records->count + 1, &homes));
  for (int k = 0; k < records->count; k++)
    homes[k] = IdDirectoryRank(RecordAt(records->items, fields, k)->body.id, load->size);
  PetscCall(
      Exchange(load->bodies->comm, records->count, homes, RecordSize(fields), records->items, &count, &parts, NULL));
  PetscCall(PetscFree(homes));
  ListFree(records);
  load->reader->path = load->path;
  LammpsDataMerge(load->reader, &count, parts);
  for (int k = 0; k < count; k++) ListAppend(records, RecordAt(parts, fields, k), RecordSize(fields));
  PetscCall(PetscFree(parts));
  PetscCall(ListCheck(records));
  PetscCall(MessageRaise(load->bodies->comm, PETSC_ERR_USER_INPUT, load->reader->error));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckIds(const Load *load)
{
  IdLocation *ids, first, repeat;
  PetscBool   found;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(load->records.count + 1, &ids));
  for (int i = 0; i < load->records.count; i++) {
    const Record *record = RecordAt(load->records.items, load->reader->user_count, i);

    ids[i] = (IdLocation){record->body.id, record->line};
  }
  PetscCall(FindRepeatedId(load->bodies->comm, load->records.count, ids, &found, &first, &repeat));
  PetscCall(PetscFree(ids));
  PetscCheck(!found, load->bodies->comm, PETSC_ERR_USER_INPUT, "%s:%lld: id: %lld is already the id of line %lld",
             load->path, (long long)repeat.place, (long long)repeat.id, (long long)first.place);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Store(const Load *load)
{
  Bodies       *bodies = load->bodies;
  const Reader *reader = load->reader;
  Fields        fields;
  int           first;

  PetscFunctionBegin;
  for (int k = 0; k < reader->user_count; k++)
    if (!reader->user_is_text[k]) PetscCall(UserFieldsAdd(&bodies->user, reader->user_names[k]));
  if (!bodies->swarm) PetscCall(SwarmCreate(bodies->comm, &bodies->user, &bodies->swarm));
  PetscCall(SwarmGrow(bodies->swarm, load->records.count, &first));
  PetscCall(FieldsGet(bodies->swarm, &fields));
  for (int i = 0; i < load->records.count; i++) {
    const Record *record = RecordAt(load->records.items, reader->user_count, i);

    FieldsWrite(&fields, first + i, &record->body);
    fields.parent[first + i] = record->parent;
    for (int k = 0; k < 3; k++) fields.image[first + i][k] = record->image[k];
  }
  PetscCall(FieldsRestore(bodies->swarm, &fields));
  PetscCall(BodiesNoteAdded(bodies, first));
  PetscCall(PetscPrintf(bodies->comm, "%s", reader->notes));
  for (int k = 0; k < reader->user_count; k++) {
    double *values;

    if (reader->user_is_text[k]) {
      PetscCall(PetscPrintf(bodies->comm, "%s: passing over the column '%s', which holds text\n", load->path,
                            reader->user_names[k]));
      continue;
    }
    PetscCall(DMSwarmGetField(bodies->swarm, reader->user_names[k], NULL, NULL, (void **)&values));
    for (int i = 0; i < load->records.count; i++)
      values[first + i] = RecordAt(load->records.items, reader->user_count, i)->user[k];
    PetscCall(DMSwarmRestoreField(bodies->swarm, reader->user_names[k], NULL, NULL, (void **)&values));
    PetscCall(
        PetscPrintf(bodies->comm, "%s: keeping the column '%s' as a user field\n", load->path, reader->user_names[k]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TableLoad(Bodies *bodies, Joints *joints, const char *path, const ReadSettings *settings, FileBox *box)
{
  Load load = {.bodies = bodies, .path = path};

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(bodies->comm, &load.rank));
  PetscCallMPI(MPI_Comm_size(bodies->comm, &load.size));
  PetscCall(PetscNew(&load.reader));
  load.reader->settings = *settings;
  load.reader->settings.density = bodies->density, load.reader->settings.planar = bodies->planar;
  if (settings->columns && !settings->columns[0]) load.reader->settings.columns = NULL;
  /* A refused file leaves the swarm as it was, and nothing open. */
  PetscErrorCode error = ShareHeader(&load);

  if (!error) error = Distribute(&load);
  if (!error) error = CheckFields(&load);
  if (!error && load.reader->in_parts) error = MergeParts(&load);
  if (!error) error = CheckIds(&load);
  if (!error) error = Store(&load);
  if (!error) error = ListCheck(&load.reader->joints);
  if (!error) error = JointsAdd(joints, load.reader->joints.count, load.reader->joints.items, path);
  *box = load.reader->box;
  ListFree(&load.reader->joints);
  ReaderClose(load.reader);
  ListFree(&load.records);
  PetscCall(PetscFree(load.reader));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}
