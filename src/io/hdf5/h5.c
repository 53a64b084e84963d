/* Writes parallel HDF5 files so that a full disk or a kill leaves the earlier rows readable. */
#include "io/hdf5/h5.h"
#include "sys/files.h"
#include <errno.h>

/* Bytes that are reserved beyond the data, for HDF5's metadata: with each reservation, and for each chunk's index
   entry. */
enum { METADATA_ROOM = 1 << 15, CHUNK_INDEX_ROOM = 64 };

static hid_t RecordFailure(H5File *file, hid_t result)
{
  file->failed = file->failed || result < 0;
  return result;
}

static PetscErrorCode RaiseFailure(H5File *file)
{
  PetscFunctionBegin;
  PetscCall(AllreduceOr(file->comm, &file->failed));
  PetscCheck(!file->reserve_errno, file->comm, PETSC_ERR_FILE_WRITE, "%s: cannot be written: %s", file->path,
             strerror(file->reserve_errno));
  PetscCheck(!file->failed, file->comm, PETSC_ERR_FILE_WRITE, "%s: HDF5 cannot write the file; is the disk full?",
             file->path);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Where blocks cannot be allocated, a quota may still fail a write. HDF5 survives that for data, but hangs or crashes
   if it cannot flush its metadata. So a spare file holds real blocks, and gives them up just before each flush:
   METADATA_ROOM, and this many bytes for each new dataset. */
enum { SPARE_FOR_DATASET = 1 << 12 };
enum { SPARE_NAME_SIZE = PETSC_MAX_PATH_LEN + NAME_SIZE };

static void NameSpare(const H5File *file, char spare[SPARE_NAME_SIZE])
{
  snprintf(spare, SPARE_NAME_SIZE, "%s.spare" TEMPORARY_SUFFIX, file->path);
}

static int GrowSpare(H5File *file, bool for_dataset)
{
  const int64_t bytes = (file->has_spare ? 0 : METADATA_ROOM) + (for_dataset ? SPARE_FOR_DATASET : 0);
  char          spare[SPARE_NAME_SIZE];

  NameSpare(file, spare);
  file->has_spare = true;
  return bytes ? FileAppendZeros(spare, bytes) : 0;
}

/* Preallocates disk space before HDF5 writes: for so many bytes of data, or with 0 for a new dataset. HDF5 cannot
   recover from a full disk, and after a kill the file could be shorter than its superblock says. A flush releases the
   unused space. */
static bool Reserve(H5File *file, hsize_t bytes)
{
  if (file->rank == 0 && !file->reserve_errno) {
    file->reserve_errno = FileReserve(file->path, (int64_t)(bytes + METADATA_ROOM), &file->allocated);
    if (!file->reserve_errno && !file->allocated) file->reserve_errno = GrowSpare(file, !bytes);
  }
  MPI_Bcast(&file->reserve_errno, 1, MPI_INT, 0, file->comm);
  return !file->reserve_errno;
}

/* Space that could not be allocated may have run out since, and MPI-IO does not report every write that fails. So once
   all ranks have written, the file counts as whole only if it could still grow. This also removes the spare file. */
static void ConfirmSpace(H5File *file)
{
  char spare[SPARE_NAME_SIZE];

  MPI_Barrier(file->comm);
  if (file->rank == 0 && !file->reserve_errno && !file->allocated) file->reserve_errno = FileProbeSpace(file->path);
  NameSpare(file, spare);
  if (file->has_spare) remove(spare);
  file->has_spare = false;
  MPI_Bcast(&file->reserve_errno, 1, MPI_INT, 0, file->comm);
}

/* ROMIO's data sieving locks the file, and aborts where locks are refused. */
static void UseMpiIo(H5File *file, hid_t access)
{
  MPI_Info hints;

  MPI_Info_create(&hints);
  MPI_Info_set(hints, "romio_ds_write", "disable");
  RecordFailure(file, H5Pset_fapl_mpio(access, file->comm, hints));
  MPI_Info_free(&hints);
}

/* The superblock is that of HDF5 1.8, because a later one marks the file as open, which locks readers out after a kill.
   The datasets use the chunk index of HDF5 1.10, because the earlier B-tree moves its entries as it grows. */
PetscErrorCode H5FileOpen(MPI_Comm comm, const char *path, bool create, H5File *file)
{
  const hid_t        access = H5Pcreate(H5P_FILE_ACCESS);
  const H5ErrorGuard guard = H5ErrorGuardBegin();

  PetscFunctionBegin;
  *file = (H5File){.comm = comm,
                   .id = -1,
                   .allocated = true,
                   .transfer = H5Pcreate(H5P_DATASET_XFER),
                   .links = H5Pcreate(H5P_LINK_CREATE)};
  MPI_Comm_rank(comm, &file->rank);
  snprintf(file->path, sizeof(file->path), "%s", path);
  UseMpiIo(file, access);
  RecordFailure(file, H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V110));
  RecordFailure(file, H5Pset_dxpl_mpio(file->transfer, H5FD_MPIO_COLLECTIVE));
  RecordFailure(file, H5Pset_create_intermediate_group(file->links, 1));
  if (Reserve(file, METADATA_ROOM))
    file->id = create ? H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access) : H5Fopen(path, H5F_ACC_RDWR, access);
  RecordFailure(file, H5Fset_libver_bounds(file->id, H5F_LIBVER_V110, H5F_LIBVER_V110));
  H5Pclose(access);
  H5ErrorGuardEnd(guard);
  if (file->id < 0) ConfirmSpace(file);
  PetscCall(RaiseFailure(file));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode H5FileFlush(H5File *file)
{
  PetscFunctionBegin;
  const H5ErrorGuard guard = H5ErrorGuardBegin();

  ConfirmSpace(file);
  RecordFailure(file, H5Fflush(file->id, H5F_SCOPE_LOCAL));
  H5ErrorGuardEnd(guard);
  ConfirmSpace(file);
  PetscCall(RaiseFailure(file));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void H5FileClose(H5File *file)
{
  const H5ErrorGuard guard = H5ErrorGuardBegin();

  ConfirmSpace(file);
  ListForEach(dataset, &file->datasets) H5Dclose(dataset->id);
  H5Pclose(file->transfer);
  H5Pclose(file->links);
  RecordFailure(file, H5Fclose(file->id));
  ConfirmSpace(file);
  H5ErrorGuardEnd(guard);
  ListFree(&file->datasets.untyped);
}

int H5FileError(const H5File *file)
{
  return file->reserve_errno || !file->failed ? file->reserve_errno : EIO;
}

PetscErrorCode H5FileRowRange(const H5File *file, int count, RowRange *share)
{
  int64_t own = count, end, total;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Scan(&own, &end, 1, MPI_INT64_T, MPI_SUM, file->comm));
  PetscCallMPI(MPI_Allreduce(&own, &total, 1, MPI_INT64_T, MPI_SUM, file->comm));
  *share = (RowRange){end - own, own, total};
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void OpenDataset(H5File *file, H5OpenDataset *dataset)
{
  hsize_t extent[H5S_MAX_RANK] = {0}, chunk[2] = {1};

  dataset->id = RecordFailure(file, H5Dopen2(file->id, dataset->name, H5P_DEFAULT));
  const hid_t space = H5Dget_space(dataset->id), layout = H5Dget_create_plist(dataset->id);

  RecordFailure(file, H5Sget_simple_extent_dims(space, extent, NULL));
  RecordFailure(file, H5Pget_chunk(layout, 2, chunk));
  dataset->rows = extent[0], dataset->chunk_rows = chunk[0];
  H5Pclose(layout);
  H5Sclose(space);
}

static void CreateDataset(H5File *file, hid_t type, int width, H5OpenDataset *dataset)
{
  const hsize_t empty[2] = {0, width}, most[2] = {H5S_UNLIMITED, width}, chunk[2] = {dataset->chunk_rows, width};
  const hid_t   space = H5Screate_simple(width ? 2 : 1, empty, most), layout = H5Pcreate(H5P_DATASET_CREATE);

  RecordFailure(file, H5Pset_chunk(layout, width ? 2 : 1, chunk));
  RecordFailure(file, H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER));
  dataset->id = RecordFailure(file, H5Dcreate2(file->id, dataset->name, type, space, file->links, layout, H5P_DEFAULT));
  H5Pclose(layout);
  H5Sclose(space);
}

/* Opens or creates a dataset, and reserves disk space for more rows. Returns NULL if there is none. */
static H5OpenDataset *Prepare(H5File *file, const char *name, hid_t type, int width, hsize_t chunk_rows, hsize_t rows)
{
  H5OpenDataset made = {.chunk_rows = chunk_rows}, *dataset = NULL;

  for (int k = 0; k < file->datasets.count && !dataset; k++)
    if (!strcmp(file->datasets.items[k].name, name)) dataset = file->datasets.items + k;
  if (file->reserve_errno) return NULL;
  if (!dataset) {
    snprintf(made.name, sizeof(made.name), "%s", name);
    if (H5Has(file->id, name)) OpenDataset(file, &made);
    else if (Reserve(file, 0)) CreateDataset(file, type, width, &made);
    else return NULL;
    ListPush(&file->datasets, &made);
    if (file->datasets.untyped.failed) return NULL;
    dataset = file->datasets.items + file->datasets.count - 1;
  }
  const hsize_t size = dataset->chunk_rows,
                chunks = (dataset->rows + rows + size - 1) / size - (dataset->rows + size - 1) / size;

  return !chunks || Reserve(file, chunks * (size * H5Tget_size(type) * (hsize_t)PetscMax(width, 1) + CHUNK_INDEX_ROOM))
             ? dataset
             : NULL;
}

void H5FileAppend(H5File *file, const char *name, hid_t type, int width, hsize_t chunk_rows, RowRange share,
                  const void *rows)
{
  const H5ErrorGuard guard = H5ErrorGuardBegin();

  H5OpenDataset *dataset = Prepare(file, name, type, width, chunk_rows, share.total);

  file->failed = file->failed || !dataset;
  if (dataset && share.total) {
    const hsize_t extent[2] = {dataset->rows + share.total, width}, start[2] = {dataset->rows + share.first, 0},
                  count[2] = {share.count, width};

    RecordFailure(file, H5Dset_extent(dataset->id, extent));
    const hid_t in_file = H5Dget_space(dataset->id), in_memory = H5Screate_simple(width ? 2 : 1, count, NULL);

    RecordFailure(file, share.count ? H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, count, NULL)
                                    : H5Sselect_none(in_file));
    RecordFailure(file, H5Dwrite(dataset->id, type, in_memory, in_file, file->transfer, share.count ? rows : &share));
    H5Sclose(in_memory);
    H5Sclose(in_file);
    dataset->rows += share.total;
  }
  H5ErrorGuardEnd(guard);
}

void H5FileSetNumbers(H5File *file, const char *group, const char *name, hid_t type, int count, const void *values)
{
  const hsize_t extent = count;

  if (file->reserve_errno) return;
  const H5ErrorGuard guard = H5ErrorGuardBegin();

  const hid_t owner = H5Has(file->id, group) ? H5Oopen(file->id, group, H5P_DEFAULT)
                                             : H5Gcreate2(file->id, group, file->links, H5P_DEFAULT, H5P_DEFAULT);
  const hid_t space = count ? H5Screate_simple(1, &extent, NULL) : H5Screate(H5S_SCALAR);
  const hid_t attribute = H5Aexists(owner, name) > 0 ? H5Aopen(owner, name, H5P_DEFAULT)
                                                     : H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT);

  RecordFailure(file, H5Awrite(attribute, type, values));
  H5Aclose(attribute);
  H5Sclose(space);
  H5Oclose(owner);
  H5ErrorGuardEnd(guard);
}

/* VTK wants fixed-length ASCII. */
void H5FileSetText(H5File *file, const char *group, const char *name, const char *text)
{
  const hid_t type = H5Tcopy(H5T_C_S1);

  RecordFailure(file, H5Tset_size(type, PetscMax(strlen(text), 1)));
  RecordFailure(file, H5Tset_strpad(type, H5T_STR_NULLPAD));
  H5FileSetNumbers(file, group, name, type, 0, text);
  H5Tclose(type);
}
