/* Writes the body table. The ranks sort it among themselves, and rank 0 writes their text piece by piece. */
#include <errno.h>
#include <relcp/private/tables.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIECE = 1 << 20 };

static PetscErrorCode CollectSorted(const Bodies *bodies, int *count, void **records)
{
  const UserFields *user = &bodies->user;
  Fields            fields;

  PetscFunctionBegin;
  PetscCall(FieldsGet(bodies->swarm, &fields));
  *count = fields.count;
  PetscCall(PetscCalloc(RecordSize(user->count) * (size_t)(*count + 1), records));
  for (int i = 0; i < *count; i++) {
    FieldsRead(&fields, i, &RecordAt(*records, user->count, i)->body);
    RecordAt(*records, user->count, i)->parent = fields.parent[i];
  }
  PetscCall(FieldsRestore(bodies->swarm, &fields));
  for (int k = 0; k < user->count; k++) {
    double *values;

    PetscCall(DMSwarmGetField(bodies->swarm, user->names[k], NULL, NULL, (void **)&values));
    for (int i = 0; i < *count; i++) RecordAt(*records, user->count, i)->user[k] = values[i];
    PetscCall(DMSwarmRestoreField(bodies->swarm, user->names[k], NULL, NULL, (void **)&values));
  }
  PetscCall(SortByIdAcrossRanks(bodies->comm, RecordSize(user->count), count, records));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CountColumns(const Bodies *bodies, int count, void *records, int *columns)
{
  bool any = false;

  PetscFunctionBegin;
  for (int i = 0; i < count; i++)
    for (int k = 0; k < 2; k++) any = any || RecordAt(records, bodies->user.count, i)->body.parameters[k] != 0;
  PetscCall(Anywhere(bodies->comm, &any));
  *columns = any ? KNOWN_COLUMNS : COLUMN_PARAMETERS;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void WriteHeader(FILE *file, int columns, const UserFields *user)
{
  for (int c = 0; c < columns; c++) fprintf(file, "%s%s", c ? "," : "", column_names[c]);
  for (int k = 0; k < user->count; k++) {
    const char *quote = strpbrk(user->names[k], ",\"") ? "\"" : "";

    fprintf(file, ",%s", quote);
    for (const char *c = user->names[k]; *c; c++) fprintf(file, *c == '"' ? "\"%c" : "%c", *c);
    fputs(quote, file);
  }
  fputc('\n', file);
}

static int FormatRecord(char *text, Record *record, int columns, int user_count)
{
  enum { CELL = 32 };
  ReLCPBody *body = &record->body;
  int        used = snprintf(text, (size_t)2 * CELL, "%lld,%s", (long long)body->id,
                      ShapeKindOf(body->shape) ? ShapeKindOf(body->shape)->name : "?");

  for (int c = COLUMN_POSITION; c <= COLUMN_MASS; c++) {
    const double *member = ColumnMember(body, c);

    /* A body that has not been through a set-up has no mass yet. */
    if (c == COLUMN_MASS && body->mass == 0) used += snprintf(text + used, CELL, ",");
    else used += snprintf(text + used, CELL, ",%.17g", member ? *member : 0);
  }
  used += snprintf(text + used, (size_t)2 * CELL, ",%d,%lld,%lld", body->fixed ? 1 : 0, (long long)record->parent,
                   (long long)body->material);
  for (int c = COLUMN_PARAMETERS; c < columns; c++)
    used += snprintf(text + used, CELL, ",%.17g", *ColumnMember(body, c));
  for (int k = 0; k < user_count; k++) used += snprintf(text + used, CELL, ",%.17g", record->user[k]);
  text[used++] = '\n';
  return used;
}

/* `file` is rank 0's, and may be NULL. An empty piece ends a rank's text. */
static PetscErrorCode WriteRecords(const Bodies *bodies, int count, void *records, int columns, FILE *file)
{
  const int   users = bodies->user.count, longest_line = 32 * (KNOWN_COLUMNS + users + 2);
  int         rank, size, used;
  PetscMPIInt tag;
  char       *piece;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(bodies->comm, &rank));
  PetscCallMPI(MPI_Comm_size(bodies->comm, &size));
  PetscCall(PetscCommGetNewTag(bodies->comm, &tag));
  PetscCall(PetscMalloc1(PIECE + longest_line, &piece));
  for (int i = 0, more = 1; more; more = used > 0) {
    for (used = 0; i < count && used < PIECE; i++)
      used += FormatRecord(piece + used, RecordAt(records, users, i), columns, users);
    if (rank) PetscCallMPI(MPI_Ssend(piece, used, MPI_CHAR, 0, tag, bodies->comm));
    else if (file) fwrite(piece, 1, (size_t)used, file);
  }
  for (int sender = 1; rank == 0 && sender < size; sender += used == 0) {
    MPI_Status status;

    PetscCallMPI(MPI_Recv(piece, PIECE + longest_line, MPI_CHAR, sender, tag, bodies->comm, &status));
    PetscCallMPI(MPI_Get_count(&status, MPI_CHAR, &used));
    if (file) fwrite(piece, 1, (size_t)used, file);
  }
  PetscCall(PetscFree(piece));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* An ordinary file is replaced only by a complete one, since it may be this run's input. Clears `draft` otherwise. */
static FILE *OpenDraft(const char *path, char draft[PETSC_MAX_PATH_LEN])
{
  struct stat existing;
  FILE       *file = NULL;

  snprintf(draft, PETSC_MAX_PATH_LEN, "%s.%ld.part", path, (long)getpid());
  if (!lstat(path, &existing) && S_ISREG(existing.st_mode)) file = fopen(draft, "wx");
  if (file) fchmod(fileno(file), existing.st_mode);
  else draft[0] = '\0';
  return file ? file : fopen(path, "w");
}

PetscErrorCode TableSave(const Bodies *bodies, const char *path)
{
  char  draft[PETSC_MAX_PATH_LEN] = "", message[MESSAGE_SIZE] = "";
  int   rank, count, columns, error = 0;
  void *records;
  FILE *file = NULL;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(bodies->comm, &rank));
  PetscCall(CollectSorted(bodies, &count, &records));
  PetscCall(CountColumns(bodies, count, records, &columns));
  if (rank == 0 && !(file = OpenDraft(path, draft))) error = errno;
  if (file) WriteHeader(file, columns, &bodies->user);
  PetscCall(WriteRecords(bodies, count, records, columns, file));
  if (file) {
    const bool failed = ferror(file);

    if (fclose(file) || failed || (draft[0] && rename(draft, path))) error = errno ? errno : EIO;
    if (error && draft[0]) remove(draft);
  }
  PetscCall(PetscFree(records));
  if (error) snprintf(message, sizeof(message), "%s: cannot be written: %s", path, strerror(error));
  PetscCall(MessageRaise(bodies->comm, PETSC_ERR_FILE_WRITE, message));
  PetscFunctionReturn(PETSC_SUCCESS);
}
