/* A parallel HDF5 file of datasets that grow by rows.

   Every call that writes is collective. A failure is only recorded, so that the ranks stay in step until H5FileFlush()
   reports it on all of them. */
#ifndef RELCP_IO_HDF5_H5_H
#define RELCP_IO_HDF5_H5_H

#include "sys/sys.h"

#include <hdf5.h>

#ifndef H5_HAVE_PARALLEL
#error "ReLCP needs a parallel HDF5, built with the same MPI as PETSc"
#endif

typedef struct {
  char    name[192];
  hid_t   id;
  hsize_t rows, chunk_rows;
} H5OpenDataset;

typedef struct {
  MPI_Comm              comm;
  int                   rank;
  char                  path[PETSC_MAX_PATH_LEN];
  hid_t                 id, transfer, links;
  ListOf(H5OpenDataset) datasets; /* kept open, in the order of their first use */
  bool                  failed;
  bool                  has_spare;     /* on rank 0: a file beside it holds blocks for the next flush */
  bool                  allocated;     /* on rank 0: the file system has set blocks aside for every reservation */
  int                   reserve_errno; /* the errno of a reservation that failed; nothing is appended after that */
} H5File;

/* This rank's rows among those that one call appends. */
typedef struct {
  hsize_t first, count, total;
} RowRange;

/* Appending to a dataset never moves what it has, so a kill leaves its earlier rows readable. */
PetscErrorCode H5FileOpen(MPI_Comm comm, const char *path, bool create, H5File *file);
PetscErrorCode H5FileFlush(H5File *file);
void           H5FileClose(H5File *file);

/* Once the ranks have closed it and shared `failed`: an errno if the file may be incomplete, or else 0. */
int H5FileError(const H5File *file);

PetscErrorCode H5FileRowRange(const H5File *file, int count, RowRange *share);

/* Creates the dataset and its groups at the first call. A width of 0 makes it one-dimensional. */
void H5FileAppend(H5File *file, const char *name, hid_t type, int width, hsize_t chunk_rows, RowRange share,
                  const void *rows);

/* Creates or replaces an attribute of a group or a dataset. A count of 0 makes it a scalar. */
void H5FileSetNumbers(H5File *file, const char *group, const char *name, hid_t type, int count, const void *values);
void H5FileSetText(H5File *file, const char *group, const char *name, const char *text);

/* Reading is not collective. These accept a file that failed to open, print nothing, and return whether they succeeded.
   A dataset or an attribute must have the width that is asked for. */
hid_t H5OpenToRead(const char *path);
hid_t H5OpenToChange(const char *path);
bool  H5Has(hid_t file, const char *name);
bool  H5MemberName(hid_t file, const char *group, int index, char *name, size_t size);
bool  H5ReadRows(hid_t file, const char *name, hid_t type, int width, int64_t first, int64_t count, void *rows);
bool  H5ReadAttribute(hid_t file, const char *owner, const char *name, hid_t type, int count, void *values);
bool  H5ReadText(hid_t file, const char *owner, const char *name, char *text, size_t size);

/* For a read that has failed. HDF5 keeps parts of a file from earlier reads, which need not fit what a running job has
   written since. Returns true if it has opened the file anew, and the read is worth another attempt. */
bool H5Reopen(const char *path, hid_t *file, int *attempts);

/* Why the system has failed HDF5 since a file was last opened; or NULL, and then a failure is due to the content. */
const char *H5SystemFailure(void);

/* Between these two calls, HDF5 does not print its error stack. */
typedef struct {
  H5E_auto2_t printer;
  void       *data;
} H5ErrorGuard;

H5ErrorGuard H5ErrorGuardBegin(void);
void         H5ErrorGuardEnd(H5ErrorGuard guard);

#endif
