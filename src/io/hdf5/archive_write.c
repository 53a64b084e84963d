/* Writes a checkpoint's tables to a draft, which then takes the place of the last checkpoint. */
#include "io/hdf5/archive.h"
#include <relcp.h>

enum { CHUNK_BYTES = 1 << 22 };

static size_t StoredSize(const Datum *datum)
{
  return (size_t)datum->count * (datum->kind == DATUM_BYTE ? 1 : 8);
}

static hid_t RowType(Table table)
{
  Datum        raw[2];
  const Datum *data = TableData(table, raw);
  size_t       size = 0;

  for (const Datum *datum = data; datum->name; datum++) size += StoredSize(datum);
  const hid_t row = H5Tcreate(H5T_COMPOUND, size);

  size = 0;
  for (const Datum *datum = data; datum->name; size += StoredSize(datum++)) {
    const hid_t base = datum->kind == DATUM_REAL      ? H5T_NATIVE_DOUBLE
                       : datum->kind == DATUM_INTEGER ? H5T_NATIVE_INT64
                                                      : H5T_NATIVE_UINT8;
    const hid_t type = datum->count > 1 ? H5Tarray_create2(base, 1, &(hsize_t){(hsize_t)datum->count}) : H5Tcopy(base);

    H5Tinsert(row, datum->name, size, type);
    H5Tclose(type);
  }
  return row;
}

static void Pack(Table table, int count, const char *item, char *row)
{
  if (!table.data && count) memcpy(row, item, table.size * (size_t)count);
  for (int i = 0; i < count && table.data; i++, item += table.size) {
    for (const Datum *datum = table.data; datum->name; row += StoredSize(datum++)) {
      const size_t each = datum->size / (size_t)datum->count;

      if (datum->kind != DATUM_INTEGER) memcpy(row, item + datum->offset, datum->size);
      for (size_t k = 0; datum->kind == DATUM_INTEGER && k < (size_t)datum->count; k++)
        StoreInteger(LoadInteger(each, item + datum->offset + each * k), 8, row + 8 * k);
    }
  }
}

PetscErrorCode ArchiveCreate(MPI_Comm comm, const char *path, Archive *archive)
{
  PetscFunctionBegin;
  *archive = (Archive){.comm = comm, .path = path};
  PetscCallMPI(MPI_Comm_rank(comm, &archive->rank));
  PetscCallMPI(MPI_Comm_size(comm, &archive->size));
  snprintf(archive->draft, sizeof(archive->draft), "%s" TEMPORARY_SUFFIX, path);
  PetscCall(H5FileOpen(comm, archive->draft, true, &archive->out));
  H5FileSetNumbers(&archive->out, "/Checkpoint", "FormatVersion", H5T_NATIVE_INT, 0, &(int){CHECKPOINT_FORMAT});
  H5FileSetNumbers(&archive->out, "/Checkpoint", "Ranks", H5T_NATIVE_INT, 0, &archive->size);
  H5FileSetText(&archive->out, "/Checkpoint", "Version", RELCP_VERSION);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WriteToFile(Archive *archive, Table table, int count, const void *items)
{
  const hid_t  type = RowType(table);
  const size_t size = H5Tget_size(type);
  char         name[256], *rows;
  int         *counts;
  RowRange     share;

  PetscFunctionBegin;
  PetscCall(PetscMalloc2(size * (size_t)count + 1, &rows, archive->size, &counts));
  Pack(table, count, items, rows);
  PetscCall(H5FileRowRange(&archive->out, count, &share));
  int64_t       checksum = RowsChecksum((int64_t)share.first, count, size, rows);
  const hsize_t chunks = 1 + share.total * size / CHUNK_BYTES;

  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &checksum, 1, MPI_UINT64_T, MPI_SUM, archive->comm));
  PetscCallMPI(MPI_Allgather(&count, 1, MPI_INT, counts, 1, MPI_INT, archive->comm));
  snprintf(name, sizeof(name), "/Checkpoint/%s", table.name);
  H5FileAppend(&archive->out, name, type, 0, PetscMax((share.total + chunks - 1) / chunks, 1), share, rows);
  H5FileSetNumbers(&archive->out, name, "Counts", H5T_NATIVE_INT, archive->size, counts);
  H5FileSetNumbers(&archive->out, name, "Checksum", H5T_NATIVE_INT64, 0, &checksum);
  H5Tclose(type);
  PetscCall(PetscFree2(rows, counts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ArchiveWrite(Archive *archive, Table table, int count, const void *items)
{
  return archive->memory ? MemoryArchiveWrite(archive->memory, table, count, items)
                         : WriteToFile(archive, table, count, items);
}

PetscErrorCode ArchiveAddMembers(Archive *archive, const char *table, const Datum data[], const void *item)
{
  int index = 0;

  PetscFunctionBegin;
  while (index < archive->shared.count && strcmp(archive->shared.items[index].name, table) != 0) index++;
  if (index == archive->shared.count) ListPush(&archive->shared, &(SharedRow){.name = table});
  PetscCall(ListCheck(&archive->shared.untyped));
  SharedRow *row = &archive->shared.items[index];

  for (const Datum *datum = data; datum->name; datum++) {
    Datum copy = *datum;

    copy.offset = (size_t)row->bytes.count;
    ListSetCount(&row->bytes, row->bytes.count + (int)datum->size);
    PetscCall(ListCheck(&row->bytes.untyped));
    memcpy(row->bytes.items + copy.offset, (const char *)item + datum->offset, datum->size);
    ListPush(&row->data, &copy);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WriteSharedRows(Archive *archive)
{
  PetscFunctionBegin;
  ListForEach(row, &archive->shared) {
    ListPush(&row->data, &(Datum){0});
    PetscCall(ListCheck(&row->data.untyped));
    PetscCall(
        ArchiveWriteOnce(archive, (Table){row->name, (size_t)row->bytes.count, row->data.items}, 1, row->bytes.items));
    ListFree(&row->data.untyped);
    ListFree(&row->bytes.untyped);
  }
  ListFree(&archive->shared.untyped);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ArchiveCommit(Archive *archive)
{
  char message[MESSAGE_SIZE] = "";

  PetscFunctionBegin;
  PetscCall(WriteSharedRows(archive));
  H5FileClose(&archive->out);
  PetscCall(AllreduceOr(archive->comm, &archive->out.failed));
  if (archive->rank == 0) {
    int error = H5FileError(&archive->out);

    if (!error) error = FileReplace(archive->draft, archive->path);
    if (error) remove(archive->draft);
    if (error)
      snprintf(message, sizeof(message),
               "-relcp_checkpoint: cannot write %.800s: %s. Any earlier checkpoint is still there.", archive->path,
               strerror(error));
  }
  PetscCall(MessageRaise(archive->comm, PETSC_ERR_FILE_WRITE, message));
  PetscFunctionReturn(PETSC_SUCCESS);
}
