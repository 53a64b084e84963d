/* Reads a checkpoint's tables, and refuses those that are damaged. */
#include "io/hdf5/archive.h"
#include <sys/stat.h>

enum { NAME = 256, MAX_WRITERS = 1 << 24 };

/* A table's rows as they are stored. */
typedef struct {
  hid_t  type;
  size_t size;
  int    count;
  char  *rows;
} Stored;

/* Leaves the message alone unless the system is to blame. */
static void DescribeSystemFailure(const Archive *archive, char message[MESSAGE_SIZE])
{
  if (H5SystemFailure())
    snprintf(message, MESSAGE_SIZE, "-relcp_restart: %.800s cannot be read: %s", archive->path, H5SystemFailure());
}

static PetscErrorCode RefuseIf(Archive *archive, bool failed, const char *what)
{
  char message[MESSAGE_SIZE] = "";

  PetscFunctionBegin;
  PetscCall(AllreduceOr(archive->comm, &failed));
  if (!failed) PetscFunctionReturn(PETSC_SUCCESS);
  DescribeSystemFailure(archive, message);
  ArchiveClose(archive);
  PetscCall(MessageRaise(archive->comm, PETSC_ERR_FILE_READ, message));
  SETERRQ(archive->comm, PETSC_ERR_FILE_READ, "-relcp_restart: %s is damaged, in %s", archive->path, what);
}

/* A running job may replace its checkpoint while the ranks open it, and parts of two would look like a damaged one. */
static PetscErrorCode OpenOnAllRanks(Archive *archive)
{
  enum { ATTEMPTS = 10 };
  bool replaced = true;

  PetscFunctionBegin;
  for (int attempt = 0; attempt < ATTEMPTS && replaced; attempt++) {
    struct stat before = {0}, after = {0};

    ArchiveClose(archive);
    stat(archive->path, &before);
    PetscCallMPI(MPI_Barrier(archive->comm));
    archive->in = H5OpenToRead(archive->path);
    PetscCallMPI(MPI_Barrier(archive->comm));
    stat(archive->path, &after);
    replaced = before.st_ino != after.st_ino || before.st_mtim.tv_nsec != after.st_mtim.tv_nsec;
    PetscCall(AllreduceOr(archive->comm, &replaced));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ArchiveOpen(MPI_Comm comm, const char *path, Archive *archive)
{
  char message[MESSAGE_SIZE] = "";
  int  version = 0;

  PetscFunctionBegin;
  *archive = (Archive){.comm = comm, .path = path, .in = -1};
  PetscCallMPI(MPI_Comm_rank(comm, &archive->rank));
  PetscCallMPI(MPI_Comm_size(comm, &archive->size));
  PetscCall(OpenOnAllRanks(archive));
  if (H5Has(archive->in, "/VTKHDF"))
    snprintf(message, sizeof(message), "-relcp_restart: %.800s is a trajectory; -relcp_bodies starts from its frames",
             path);
  else if (!H5ReadAttribute(archive->in, "/Checkpoint", "FormatVersion", H5T_NATIVE_INT, 1, &version) || version < 1)
    snprintf(message, sizeof(message), "-relcp_restart: %.800s is damaged, or is no checkpoint", path);
  else if (version > CHECKPOINT_FORMAT)
    snprintf(
        message, sizeof(message),
        "-relcp_restart: %.800s has the format version %d, but this ReLCP knows only those up to %d; use a newer one",
        path, version, CHECKPOINT_FORMAT);
  if (message[0]) DescribeSystemFailure(archive, message);
  PetscCall(MessageShare(comm, message));
  if (message[0]) ArchiveClose(archive);
  PetscCheck(!message[0], comm, PETSC_ERR_FILE_READ, "%s", message);
  PetscCall(RefuseIf(archive,
                     !H5ReadAttribute(archive->in, "/Checkpoint", "Ranks", H5T_NATIVE_INT, 1, &archive->writers) ||
                         archive->writers < 1 || archive->writers > MAX_WRITERS,
                     "its header"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void ArchiveClose(Archive *archive)
{
  if (archive->in >= 0) H5Fclose(archive->in);
  archive->in = -1;
}

static PetscErrorCode FindShare(const Archive *archive, const char *name, ReadMode mode, int64_t *first, int64_t *count)
{
  int64_t total = 0, before = 0;
  int    *counts;

  PetscFunctionBegin;
  PetscCall(PetscCalloc1(archive->writers, &counts));
  bool sound = H5ReadAttribute(archive->in, name, "Counts", H5T_NATIVE_INT, archive->writers, counts);

  for (int r = 0; r < archive->writers; r++)
    total += counts[r], before += r < archive->rank ? counts[r] : 0, sound = sound && counts[r] >= 0;
  if (mode == READ_ALL) *first = 0, *count = total;
  else if (archive->writers == archive->size) *first = before, *count = counts[archive->rank];
  else *first = total * archive->rank / archive->size, *count = total * (archive->rank + 1) / archive->size - *first;
  if (!sound || *count > INT_MAX) *count = -1;
  PetscCall(PetscFree(counts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Fetch(Archive *archive, const char *table, ReadMode mode, Stored *stored)
{
  char    name[NAME + 16];
  int64_t first = 0, count = 0, expected;

  PetscFunctionBegin;
  snprintf(name, sizeof(name), "/Checkpoint/%s", table);
  PetscCall(FindShare(archive, name, mode, &first, &count));
  const H5ErrorGuard guard = H5ErrorGuardBegin();
  const hid_t        dataset = H5Dopen2(archive->in, name, H5P_DEFAULT);

  *stored = (Stored){.type = H5Dget_type(dataset), .count = (int)count};
  stored->size = H5Tget_size(stored->type);
  H5Dclose(dataset);
  H5ErrorGuardEnd(guard);
  /* Reading no rows at the end shows that there are so many, before memory is spent on them. */
  bool sound = count >= 0 && stored->size && H5ReadRows(archive->in, name, stored->type, 1, first + count, 0, NULL);

  if (sound) PetscCall(PetscMalloc(stored->size * (size_t)count + 1, &stored->rows));
  sound = sound && H5ReadRows(archive->in, name, stored->type, 1, first, count, stored->rows) &&
          H5ReadAttribute(archive->in, name, "Checksum", H5T_NATIVE_INT64, 1, &expected);
  int64_t checksum = sound ? RowsChecksum(first, count, stored->size, stored->rows) : 0;

  if (mode == READ_SHARE) PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &checksum, 1, MPI_UINT64_T, MPI_SUM, archive->comm));
  bool damaged = !sound || checksum != expected;

  PetscCall(AllreduceOr(archive->comm, &damaged));
  if (damaged) PetscCall(PetscFree(stored->rows));
  if (damaged && stored->type >= 0) H5Tclose(stored->type);
  PetscCall(RefuseIf(archive, damaged, table));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ArchiveVerify(Archive *archive)
{
  char   name[NAME];
  Stored stored;

  PetscFunctionBegin;
  for (int k = 0; H5MemberName(archive->in, "/Checkpoint", k, name, sizeof(name)); k++) {
    PetscCall(Fetch(archive, name, READ_SHARE, &stored));
    PetscCall(PetscFree(stored.rows));
    H5Tclose(stored.type);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Returns false if the file's member is longer, or has a number that does not fit. */
static bool Unpack(const Stored *stored, const Datum *datum, size_t item_size, char *items)
{
  const H5ErrorGuard guard = H5ErrorGuardBegin();
  const int          index = H5Tget_member_index(stored->type, datum->name);

  H5ErrorGuardEnd(guard);
  if (index < 0 || !stored->rows) return true;
  const hid_t  type = H5Tget_member_type(stored->type, (unsigned)index);
  const size_t offset = H5Tget_member_offset(stored->type, (unsigned)index), each = datum->size / (size_t)datum->count;
  const size_t count = H5Tget_size(type) / (datum->kind == DATUM_BYTE ? 1 : 8);
  bool         fits = count <= (size_t)datum->count;

  H5Tclose(type);
  for (size_t i = 0; i < (size_t)stored->count && fits; i++) {
    const char *from = stored->rows + stored->size * i + offset;
    char       *to = items + item_size * i + datum->offset;

    if (datum->kind != DATUM_INTEGER) memcpy(to, from, each * count);
    for (size_t k = 0; datum->kind == DATUM_INTEGER && k < count; k++)
      fits = StoreInteger(LoadInteger(8, from + 8 * k), each, to + each * k) && fits;
  }
  return fits;
}

static PetscErrorCode ReadFromFile(Archive *archive, Table table, ReadMode mode, List *items)
{
  Datum     raw[2];
  const int old = items->count;
  Stored    stored;
  bool      fits = true;

  PetscFunctionBegin;
  PetscCall(Fetch(archive, table.name, mode, &stored));
  ListResize(items, stored.count, table.size);
  PetscCall(ListCheck(items));
  if (stored.count > old)
    memset((char *)items->items + table.size * (size_t)old, 0, table.size * (size_t)(stored.count - old));
  for (const Datum *datum = TableData(table, raw); datum->name; datum++)
    fits = fits && Unpack(&stored, datum, table.size, items->items);
  H5Tclose(stored.type);
  PetscCall(PetscFree(stored.rows));
  PetscCall(RefuseIf(archive, !fits, table.name));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadFromMemory(MemoryArchive *memory, Table table, List *items)
{
  const void *stored = NULL;
  int         count = 0;

  PetscFunctionBegin;
  PetscCall(MemoryArchiveRead(memory, table, &count, &stored));
  ListResize(items, count, table.size);
  PetscCall(ListCheck(items));
  PetscCall(PetscMemcpy(items->items, stored, table.size * (size_t)count));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ArchiveRead(Archive *archive, Table table, ReadMode mode, List *items)
{
  return archive->memory ? ReadFromMemory(archive->memory, table, items) : ReadFromFile(archive, table, mode, items);
}

PetscErrorCode ArchiveReadOne(Archive *archive, Table table, ReadMode mode, void *item)
{
  List one = {0};

  PetscFunctionBegin;
  ListAppend(&one, item, table.size);
  PetscCall(ArchiveRead(archive, table, mode, &one));
  const bool found = one.count == 1;

  if (found) memcpy(item, one.items, table.size);
  ListFree(&one);
  PetscCall(RefuseIf(archive, !found, table.name));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ArchiveReadMembers(Archive *archive, const char *table, const Datum data[], void *item)
{
  size_t size = 0;

  for (const Datum *datum = data; datum->name; datum++) size = PetscMax(size, datum->offset + datum->size);
  return ArchiveReadOne(archive, (Table){table, size, data}, READ_ALL, item);
}

bool ArchiveHas(const Archive *archive, Table table)
{
  char name[NAME];

  snprintf(name, sizeof(name), "/Checkpoint/%s", table.name);
  return H5Has(archive->in, name);
}

PetscErrorCode ArchiveTransfer(Archive *archive, Table table, List *items)
{
  if (ArchiveIsWriting(archive)) return ArchiveWrite(archive, table, items->count, items->items);
  ListFree(items);
  return ArchiveRead(archive, table, READ_SHARE, items);
}

PetscErrorCode ArchiveTransferOne(Archive *archive, Table table, void *item)
{
  return ArchiveIsWriting(archive) ? ArchiveWrite(archive, table, 1, item)
                                   : ArchiveReadOne(archive, table, READ_SHARE, item);
}
