/* Rank 0 reads a file and deals it out in batches, so that no rank holds all of it. */
#include <relcp/private/reader.h>
#include <relcp/private/tables.h>

enum { BATCH = 4096 };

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
  if (load->rank == 0) ReaderOpen(reader, load->path);
  PetscCall(MessageRaise(comm, PETSC_ERR_USER_INPUT, reader->error));
  PetscCallMPI(MPI_Bcast(&reader->box, sizeof(reader->box), MPI_BYTE, 0, comm));
  PetscCallMPI(MPI_Bcast(&reader->in_parts, sizeof(reader->in_parts), MPI_BYTE, 0, comm));
  PetscCallMPI(MPI_Bcast(&reader->user_count, 1, MPI_INT, 0, comm));
  PetscCallMPI(MPI_Bcast(reader->user_names, reader->user_count * MAX_NAME, MPI_CHAR, 0, comm));
  for (int k = 0; k < reader->user_count && load->bodies->swarm; k++) {
    PetscBool has;

    PetscCall(SwarmHasField(load->bodies->swarm, reader->user_names[k], 1, PETSC_REAL, &has));
    PetscCheck(has, comm, PETSC_ERR_USER_INPUT,
               "%s: %s: the swarm exists already, and has no real field for this column", load->path,
               reader->user_names[k]);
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

static PetscErrorCode Deal(Load *load)
{
  const MPI_Comm comm = load->bodies->comm;
  Reader        *reader = load->reader;
  const size_t   size = RecordSize(reader->user_count);
  void          *batch;
  PetscMPIInt    tag;

  PetscFunctionBegin;
  PetscCall(PetscCommGetNewTag(comm, &tag));
  PetscCall(PetscCalloc(size * BATCH, &batch));
  for (int turn = 0, count = BATCH; count == BATCH; turn = (turn + 1) % load->size) {
    if (load->rank == 0) count = ReadBatch(reader, batch);
    PetscCallMPI(MPI_Bcast(&count, 1, MPI_INT, 0, comm));
    if (turn && load->rank == 0) PetscCallMPI(MPI_Send(batch, count * (int)size, MPI_BYTE, turn, tag, comm));
    if (turn && load->rank == turn)
      PetscCallMPI(MPI_Recv(batch, count * (int)size, MPI_BYTE, 0, tag, comm, MPI_STATUS_IGNORE));
    for (int k = 0; k < count && load->rank == turn; k++)
      ListAppend(&load->records, RecordAt(batch, reader->user_count, k), size);
  }
  PetscCall(PetscFree(batch));
  PetscCall(ListCheck(&load->records));
  PetscCall(MessageRaise(comm, PETSC_ERR_USER_INPUT, reader->error));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* All parts of a body meet on the rank that looks after its id. */
static PetscErrorCode JoinParts(Load *load)
{
  List *records = &load->records;
  void *parts;
  int  *homes, count;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(records->count + 1, &homes));
  for (int k = 0; k < records->count; k++) homes[k] = IdHome(RecordAt(records->items, 0, k)->body.id, load->size);
  PetscCall(Exchange(load->bodies->comm, records->count, homes, sizeof(Record), records->items, &count, &parts, NULL));
  PetscCall(PetscFree(homes));
  ListFree(records);
  load->reader->path = load->path;
  LammpsDataMerge(load->reader, &count, parts);
  for (int k = 0; k < count; k++) ListAppend(records, RecordAt(parts, 0, k), sizeof(Record));
  PetscCall(PetscFree(parts));
  PetscCall(ListCheck(records));
  PetscCall(MessageRaise(load->bodies->comm, PETSC_ERR_USER_INPUT, load->reader->error));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckIds(const Load *load)
{
  PlacedId *ids, first, repeat;
  PetscBool found;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(load->records.count + 1, &ids));
  for (int i = 0; i < load->records.count; i++) {
    const Record *record = RecordAt(load->records.items, load->reader->user_count, i);

    ids[i] = (PlacedId){record->body.id, record->line};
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
  for (int k = 0; k < reader->user_count; k++) PetscCall(UserFieldsAdd(&bodies->user, reader->user_names[k]));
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
  PetscCall(PetscPrintf(bodies->comm, "%s", reader->notes));
  for (int k = 0; k < reader->user_count; k++) {
    double *values;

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
  /* A refused file leaves the swarm as it was, and nothing open. */
  PetscErrorCode refusal = ShareHeader(&load);

  if (!refusal) refusal = Deal(&load);
  if (!refusal && load.reader->in_parts) refusal = JoinParts(&load);
  if (!refusal) refusal = CheckIds(&load);
  if (!refusal) refusal = Store(&load);
  if (!refusal) refusal = ListCheck(&load.reader->joints);
  if (!refusal) refusal = JointsAdd(joints, load.reader->joints.count, load.reader->joints.items, path);
  *box = load.reader->box;
  ListFree(&load.reader->joints);
  ReaderClose(load.reader);
  ListFree(&load.records);
  PetscCall(PetscFree(load.reader));
  PetscCall(refusal);
  PetscFunctionReturn(PETSC_SUCCESS);
}
