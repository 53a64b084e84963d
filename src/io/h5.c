#include <errno.h>
#include <fcntl.h>
#include <relcp/private/h5.h>
#include <sys/stat.h>
#include <unistd.h>

enum { METADATA_ROOM = 1 << 15 };

typedef struct {
  char    name[192];
  hid_t   id;
  hsize_t rows, chunk_rows;
} Dataset;

static hid_t Note(H5File *file, hid_t result)
{
  file->failed = file->failed || result < 0;
  return result;
}

static PetscErrorCode Report(H5File *file)
{
  PetscFunctionBegin;
  PetscCall(Anywhere(file->comm, &file->failed));
  PetscCheck(!file->shortage, file->comm, PETSC_ERR_FILE_WRITE, "%s: cannot be written: %s", file->path,
             strerror(file->shortage));
  PetscCheck(!file->failed, file->comm, PETSC_ERR_FILE_WRITE,
             "%s: HDF5 cannot write the file; is the disk full, or is the file open in another program?", file->path);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Lengthens the file before HDF5 does. It could not recover from a full disk, and after a kill the file might be
   shorter than it says. A flush gives back what is left. */
static bool Reserve(H5File *file, hsize_t bytes)
{
  struct stat status;
  int         rank;

  MPI_Comm_rank(file->comm, &rank);
  const int descriptor = rank || file->shortage ? -1 : open(file->path, O_WRONLY | O_CREAT, 0666);

  if (descriptor >= 0 && !fstat(descriptor, &status) && S_ISREG(status.st_mode)) {
    const int error = posix_fallocate(descriptor, status.st_size, (off_t)(bytes + METADATA_ROOM));

    if (error == ENOSPC || error == EDQUOT || error == EFBIG) file->shortage = error;
  }
  if (descriptor >= 0) close(descriptor);
  MPI_Bcast(&file->shortage, 1, MPI_INT, 0, file->comm);
  return !file->shortage;
}

/* A later superblock would mark the file as open, which locks readers out after a kill. The datasets get the index of
   HDF5 1.10 all the same, because the earlier one moves its entries as it grows. */
PetscErrorCode H5FileOpen(MPI_Comm comm, const char *path, bool create, H5File *file)
{
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  const Hush  hush = H5Silence();

  PetscFunctionBegin;
  *file = (H5File){.comm = comm,
                   .path = path,
                   .id = -1,
                   .transfer = H5Pcreate(H5P_DATASET_XFER),
                   .links = H5Pcreate(H5P_LINK_CREATE)};
  Note(file, H5Pset_fapl_mpio(access, comm, MPI_INFO_NULL));
  Note(file, H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V110));
  Note(file, H5Pset_dxpl_mpio(file->transfer, H5FD_MPIO_COLLECTIVE));
  Note(file, H5Pset_create_intermediate_group(file->links, 1));
  if (!create) file->id = H5Fopen(path, H5F_ACC_RDWR, access);
  else if (Reserve(file, METADATA_ROOM)) file->id = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access);
  Note(file, H5Fset_libver_bounds(file->id, H5F_LIBVER_V110, H5F_LIBVER_V110));
  H5Pclose(access);
  H5Unsilence(hush);
  PetscCall(Report(file));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode H5FileFlush(H5File *file)
{
  PetscFunctionBegin;
  const Hush hush = H5Silence();

  Note(file, H5Fflush(file->id, H5F_SCOPE_LOCAL));
  H5Unsilence(hush);
  PetscCall(Report(file));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void H5FileClose(H5File *file)
{
  const Hush hush = H5Silence();

  for (int k = 0; k < file->datasets.count; k++) H5Dclose(((Dataset *)file->datasets.items)[k].id);
  H5Pclose(file->transfer);
  H5Pclose(file->links);
  Note(file, H5Fclose(file->id));
  H5Unsilence(hush);
  ListFree(&file->datasets);
}

PetscErrorCode H5FileShare(const H5File *file, int count, Share *share)
{
  int64_t own = count, end, total;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Scan(&own, &end, 1, MPI_INT64_T, MPI_SUM, file->comm));
  PetscCallMPI(MPI_Allreduce(&own, &total, 1, MPI_INT64_T, MPI_SUM, file->comm));
  *share = (Share){end - own, own, total};
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void OpenDataset(H5File *file, Dataset *dataset)
{
  hsize_t extent[H5S_MAX_RANK] = {0}, chunk[2] = {1};

  dataset->id = Note(file, H5Dopen2(file->id, dataset->name, H5P_DEFAULT));
  const hid_t space = H5Dget_space(dataset->id), layout = H5Dget_create_plist(dataset->id);

  Note(file, H5Sget_simple_extent_dims(space, extent, NULL));
  Note(file, H5Pget_chunk(layout, 2, chunk));
  dataset->rows = extent[0], dataset->chunk_rows = chunk[0];
  H5Pclose(layout);
  H5Sclose(space);
}

static void CreateDataset(H5File *file, hid_t type, int width, Dataset *dataset)
{
  const hsize_t empty[2] = {0, width}, most[2] = {H5S_UNLIMITED, width}, chunk[2] = {dataset->chunk_rows, width};
  const hid_t   space = H5Screate_simple(width ? 2 : 1, empty, most), layout = H5Pcreate(H5P_DATASET_CREATE);

  Note(file, H5Pset_chunk(layout, width ? 2 : 1, chunk));
  Note(file, H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER));
  dataset->id = Note(file, H5Dcreate2(file->id, dataset->name, type, space, file->links, layout, H5P_DEFAULT));
  H5Pclose(layout);
  H5Sclose(space);
}

/* Returns NULL if there is no room for the rows. */
static Dataset *Prepare(H5File *file, const char *name, hid_t type, int width, hsize_t chunk_rows, hsize_t rows)
{
  Dataset made = {.chunk_rows = chunk_rows}, *dataset = NULL;

  for (int k = 0; k < file->datasets.count && !dataset; k++)
    if (!strcmp(((Dataset *)file->datasets.items)[k].name, name)) dataset = (Dataset *)file->datasets.items + k;
  if (file->shortage) return NULL;
  if (!dataset) {
    snprintf(made.name, sizeof(made.name), "%s", name);
    if (H5Has(file->id, name)) OpenDataset(file, &made);
    else if (Reserve(file, 0)) CreateDataset(file, type, width, &made);
    else return NULL;
    ListAppend(&file->datasets, &made, sizeof(made));
    if (file->datasets.failed) return NULL;
    dataset = (Dataset *)file->datasets.items + file->datasets.count - 1;
  }
  const hsize_t size = dataset->chunk_rows,
                chunks = (dataset->rows + rows + size - 1) / size - (dataset->rows + size - 1) / size;

  return !chunks || Reserve(file, chunks * (size * H5Tget_size(type) * (hsize_t)PetscMax(width, 1) + 64)) ? dataset
                                                                                                          : NULL;
}

void H5FileAppend(H5File *file, const char *name, hid_t type, int width, hsize_t chunk_rows, Share share,
                  const void *rows)
{
  const Hush hush = H5Silence();

  Dataset *dataset = Prepare(file, name, type, width, chunk_rows, share.total);

  file->failed = file->failed || !dataset;
  if (dataset && share.total) {
    const hsize_t extent[2] = {dataset->rows + share.total, width}, start[2] = {dataset->rows + share.first, 0},
                  count[2] = {share.count, width};

    Note(file, H5Dset_extent(dataset->id, extent));
    const hid_t in_file = H5Dget_space(dataset->id), in_memory = H5Screate_simple(width ? 2 : 1, count, NULL);

    Note(file, share.count ? H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, count, NULL)
                           : H5Sselect_none(in_file));
    Note(file, H5Dwrite(dataset->id, type, in_memory, in_file, file->transfer, share.count ? rows : &share));
    H5Sclose(in_memory);
    H5Sclose(in_file);
    dataset->rows += share.total;
  }
  H5Unsilence(hush);
}

void H5FileSetNumbers(H5File *file, const char *group, const char *name, hid_t type, int count, const void *values)
{
  const hsize_t extent = count;

  if (file->shortage) return;
  const Hush hush = H5Silence();

  const hid_t owner = H5Has(file->id, group) ? H5Oopen(file->id, group, H5P_DEFAULT)
                                             : H5Gcreate2(file->id, group, file->links, H5P_DEFAULT, H5P_DEFAULT);
  const hid_t space = count ? H5Screate_simple(1, &extent, NULL) : H5Screate(H5S_SCALAR);
  const hid_t attribute = H5Aexists(owner, name) > 0 ? H5Aopen(owner, name, H5P_DEFAULT)
                                                     : H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT);

  Note(file, H5Awrite(attribute, type, values));
  H5Aclose(attribute);
  H5Sclose(space);
  H5Oclose(owner);
  H5Unsilence(hush);
}

/* VTK wants fixed-length ASCII. */
void H5FileSetText(H5File *file, const char *group, const char *name, const char *text)
{
  const hid_t type = H5Tcopy(H5T_C_S1);

  Note(file, H5Tset_size(type, PetscMax(strlen(text), 1)));
  Note(file, H5Tset_strpad(type, H5T_STR_NULLPAD));
  H5FileSetNumbers(file, group, name, type, 0, text);
  H5Tclose(type);
}
