/* Reads HDF5 files on one rank, without HDF5's own error messages. */
#include "io/hdf5/h5.h"
#include "sys/lock.h"
#include <sys/stat.h>
#include <time.h>

static char system_failure[NAME_SIZE];

/* HDF5 gives a system call's errno only within the text of its error. */
static herr_t NoteSystemFailure(PETSC_UNUSED unsigned depth, const H5E_error2_t *error, PETSC_UNUSED void *context)
{
  const char *number = error->desc ? strstr(error->desc, "errno = ") : NULL;
  const bool  locking = error->func_name && strstr(error->func_name, "_lock");

  if (number && !system_failure[0])
    snprintf(system_failure, sizeof(system_failure), "%s%s",
             locking ? "HDF5_USE_FILE_LOCKING asks for a lock, which is refused: " : "",
             strerror((int)strtol(strchr(number, '=') + 1, NULL, 10)));
  return 0;
}

static herr_t InspectErrors(hid_t stack, PETSC_UNUSED void *context)
{
  return H5Ewalk2(stack, H5E_WALK_UPWARD, NoteSystemFailure, NULL);
}

const char *H5SystemFailure(void)
{
  return system_failure[0] ? system_failure : NULL;
}

H5ErrorGuard H5ErrorGuardBegin(void)
{
  H5ErrorGuard guard;

  H5Eget_auto2(H5E_DEFAULT, &guard.printer, &guard.data);
  H5Eset_auto2(H5E_DEFAULT, InspectErrors, NULL);
  return guard;
}

void H5ErrorGuardEnd(H5ErrorGuard guard)
{
  H5Eset_auto2(H5E_DEFAULT, guard.printer, guard.data);
}

/* HDF5's own lock is left out: some file systems refuse it, and any reader holds it. sys/lock.h keeps writers apart. */
static hid_t Open(const char *path, unsigned mode)
{
  struct stat status;

  system_failure[0] = '\0';
  if (!stat(path, &status) && !S_ISREG(status.st_mode)) {
    snprintf(system_failure, sizeof(system_failure), "this is %s",
             S_ISDIR(status.st_mode) ? "a folder" : "not an ordinary file");
    return -1;
  }
  const H5ErrorGuard guard = H5ErrorGuardBegin();
  const hid_t        access = H5Pcreate(H5P_FILE_ACCESS);

  H5Pset_file_locking(access, false, true);
  hid_t file = H5Fopen(path, mode, access);

  /* If the application has the file open too, HDF5 insists on the same choice of locking. */
  if (file < 0 && !system_failure[0]) {
    file = H5Fopen(path, mode, H5P_DEFAULT);
    system_failure[0] = '\0';
  }
  H5Pclose(access);
  H5ErrorGuardEnd(guard);
  return file;
}

hid_t H5OpenToRead(const char *path)
{
  return Open(path, H5F_ACC_RDONLY);
}

hid_t H5OpenToChange(const char *path)
{
  return Open(path, H5F_ACC_RDWR);
}

bool H5Reopen(const char *path, hid_t *file, int *attempts)
{
  enum { MAX_ATTEMPTS = 40, PAUSE_NANOSECONDS = 50000000 }; /* 2 s in all, for a writer to finish its frame */

  /* The job may just have ended, so the first attempt needs no lock. */
  if (H5SystemFailure() || *attempts == MAX_ATTEMPTS || (*attempts && !LockExists(path))) return false;
  if ((*attempts)++) nanosleep(&(struct timespec){.tv_nsec = PAUSE_NANOSECONDS}, NULL);
  if (*file >= 0) H5Fclose(*file);
  *file = H5OpenToRead(path);
  return true;
}

bool H5Has(hid_t file, const char *name)
{
  const H5ErrorGuard guard = H5ErrorGuardBegin();
  const bool         has = H5Lexists(file, name, H5P_DEFAULT) > 0;

  H5ErrorGuardEnd(guard);
  return has;
}

bool H5MemberName(hid_t file, const char *group, int index, char *name, size_t size)
{
  const H5ErrorGuard guard = H5ErrorGuardBegin();
  const ssize_t      length =
      H5Lget_name_by_idx(file, group, H5_INDEX_NAME, H5_ITER_INC, (hsize_t)index, name, size, H5P_DEFAULT);

  H5ErrorGuardEnd(guard);
  return length > 0;
}

bool H5ReadRows(hid_t file, const char *name, hid_t type, int width, int64_t first, int64_t count, void *rows)
{
  const H5ErrorGuard guard = H5ErrorGuardBegin();
  const hsize_t      start[2] = {first, 0}, size[2] = {count, width};
  const hid_t        dataset = H5Dopen2(file, name, H5P_DEFAULT), in_file = H5Dget_space(dataset),
              in_memory = H5Screate_simple(2, size, NULL);
  hsize_t    extent[H5S_MAX_RANK] = {0, 1};
  const int  axes = H5Sget_simple_extent_dims(in_file, extent, NULL);
  const bool fits = (axes == 1 || axes == 2) && extent[1] == size[1] && first >= 0 && start[0] + size[0] <= extent[0];
  const bool read = fits && (!count || (H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, size, NULL) >= 0 &&
                                        H5Dread(dataset, type, in_memory, in_file, H5P_DEFAULT, rows) >= 0));

  H5Sclose(in_memory);
  H5Sclose(in_file);
  H5Dclose(dataset);
  H5ErrorGuardEnd(guard);
  return read;
}

bool H5ReadAttribute(hid_t file, const char *owner, const char *name, hid_t type, int count, void *values)
{
  const H5ErrorGuard guard = H5ErrorGuardBegin();
  const hid_t attribute = H5Aopen_by_name(file, owner, name, H5P_DEFAULT, H5P_DEFAULT), space = H5Aget_space(attribute);
  const bool  read = H5Sget_simple_extent_npoints(space) == count && H5Aread(attribute, type, values) >= 0;

  H5Sclose(space);
  H5Aclose(attribute);
  H5ErrorGuardEnd(guard);
  return read;
}

bool H5ReadText(hid_t file, const char *owner, const char *name, char *text, size_t size)
{
  const hid_t type = H5Tcopy(H5T_C_S1);
  const bool  read = H5Tset_size(type, size) >= 0 && H5ReadAttribute(file, owner, name, type, 1, text);

  H5Tclose(type);
  return read;
}
