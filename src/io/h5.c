#include <relcp/private/h5.h>

typedef struct {
  char    name[192];
  hid_t   id;
  hsize_t rows;
} Dataset;

static hid_t Note(H5File *file, hid_t result)
{
  file->failed = file->failed || result < 0;
  return result;
}

/* HDF5 would print a stack on every rank. */
static void Silence(H5File *file)
{
  H5Eget_auto2(H5E_DEFAULT, &file->printer, &file->printer_data);
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

static void Unsilence(const H5File *file)
{
  H5Eset_auto2(H5E_DEFAULT, file->printer, file->printer_data);
}

static PetscErrorCode Report(H5File *file)
{
  PetscFunctionBegin;
  PetscCall(Anywhere(file->comm, &file->failed));
  PetscCheck(!file->failed, file->comm, PETSC_ERR_FILE_WRITE,
             "%s: HDF5 cannot write the file; is the disk full, or is the file open in another program?", file->path);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode H5FileCreate(MPI_Comm comm, const char *path, H5File *file)
{
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);

  PetscFunctionBegin;
  *file = (H5File){
      .comm = comm, .path = path, .transfer = H5Pcreate(H5P_DATASET_XFER), .links = H5Pcreate(H5P_LINK_CREATE)};
  Silence(file);
  Note(file, H5Pset_fapl_mpio(access, comm, MPI_INFO_NULL));
  /* So that readers with HDF5 1.10 can open what a later one wrote. */
  Note(file, H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  Note(file, H5Pset_dxpl_mpio(file->transfer, H5FD_MPIO_COLLECTIVE));
  Note(file, H5Pset_create_intermediate_group(file->links, 1));
  file->id = Note(file, H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access));
  H5Pclose(access);
  Unsilence(file);
  PetscCall(Report(file));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode H5FileFlush(H5File *file)
{
  PetscFunctionBegin;
  Silence(file);
  Note(file, H5Fflush(file->id, H5F_SCOPE_LOCAL));
  Unsilence(file);
  PetscCall(Report(file));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void H5FileClose(H5File *file)
{
  Silence(file);
  for (int k = 0; k < file->datasets.count; k++) H5Dclose(((Dataset *)file->datasets.items)[k].id);
  H5Pclose(file->transfer);
  H5Pclose(file->links);
  H5Fclose(file->id);
  Unsilence(file);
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

static Dataset *FindDataset(H5File *file, const char *name, hid_t type, int width, hsize_t chunk_rows)
{
  const hsize_t empty[2] = {0, width}, most[2] = {H5S_UNLIMITED, width}, chunk[2] = {chunk_rows, width};
  Dataset       made = {0};

  for (int k = 0; k < file->datasets.count; k++)
    if (!strcmp(((Dataset *)file->datasets.items)[k].name, name)) return (Dataset *)file->datasets.items + k;
  const hid_t space = H5Screate_simple(width ? 2 : 1, empty, most), layout = H5Pcreate(H5P_DATASET_CREATE);

  Note(file, H5Pset_chunk(layout, width ? 2 : 1, chunk));
  Note(file, H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER));
  snprintf(made.name, sizeof(made.name), "%s", name);
  made.id = Note(file, H5Dcreate2(file->id, name, type, space, file->links, layout, H5P_DEFAULT));
  H5Pclose(layout);
  H5Sclose(space);
  ListAppend(&file->datasets, &made, sizeof(made));
  return file->datasets.failed ? NULL : (Dataset *)file->datasets.items + file->datasets.count - 1;
}

void H5FileAppend(H5File *file, const char *name, hid_t type, int width, hsize_t chunk_rows, Share share,
                  const void *rows)
{
  Silence(file);
  Dataset *dataset = FindDataset(file, name, type, width, chunk_rows);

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
  Unsilence(file);
}

void H5FileSetNumbers(H5File *file, const char *group, const char *name, hid_t type, int count, const void *values)
{
  const hsize_t extent = count;

  Silence(file);
  const hid_t owner = H5Lexists(file->id, group, H5P_DEFAULT) > 0
                          ? H5Gopen2(file->id, group, H5P_DEFAULT)
                          : H5Gcreate2(file->id, group, file->links, H5P_DEFAULT, H5P_DEFAULT);
  const hid_t space = count ? H5Screate_simple(1, &extent, NULL) : H5Screate(H5S_SCALAR);
  const hid_t attribute = H5Aexists(owner, name) > 0 ? H5Aopen(owner, name, H5P_DEFAULT)
                                                     : H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT);

  Note(file, H5Awrite(attribute, type, values));
  H5Aclose(attribute);
  H5Sclose(space);
  H5Gclose(owner);
  Unsilence(file);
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
