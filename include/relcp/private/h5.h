/* A parallel HDF5 file of datasets that grow by rows. Every call is collective. A failure is only recorded, so that
   the ranks stay in step until H5FileFlush() reports it on all of them. */
#ifndef RELCP_H5_H
#define RELCP_H5_H

#include <relcp/private/sys.h>

#include <hdf5.h>

#ifndef H5_HAVE_PARALLEL
#error "ReLCP needs a parallel HDF5, built with the same MPI as PETSc"
#endif

typedef struct {
  MPI_Comm    comm;
  const char *path;
  hid_t       id, transfer, links;
  List        datasets; /* kept open, in the order of their first use */
  bool        failed;
  H5E_auto2_t printer; /* the application's, while ours is silenced */
  void       *printer_data;
} H5File;

/* This rank's rows among those that one call appends. */
typedef struct {
  hsize_t first, count, total;
} Share;

PetscErrorCode H5FileCreate(MPI_Comm comm, const char *path, H5File *file);
PetscErrorCode H5FileFlush(H5File *file);
void           H5FileClose(H5File *file);

PetscErrorCode H5FileShare(const H5File *file, int count, Share *share);

/* Creates the dataset and its groups at the first call. A width of 0 makes it one-dimensional. */
void H5FileAppend(H5File *file, const char *name, hid_t type, int width, hsize_t chunk_rows, Share share,
                  const void *rows);

/* Creates or replaces an attribute of a group. A count of 0 makes it a scalar. */
void H5FileSetNumbers(H5File *file, const char *group, const char *name, hid_t type, int count, const void *values);
void H5FileSetText(H5File *file, const char *group, const char *name, const char *text);

#endif
