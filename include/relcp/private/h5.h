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
  int         shortage; /* the errno of a reservation that failed; nothing is appended after that */

} H5File;

/* This rank's rows among those that one call appends. */
typedef struct {
  hsize_t first, count, total;
} Share;

/* Appending to a dataset never moves what it has, so a kill leaves its earlier rows readable. */
PetscErrorCode H5FileOpen(MPI_Comm comm, const char *path, bool create, H5File *file);
PetscErrorCode H5FileFlush(H5File *file);
void           H5FileClose(H5File *file);

PetscErrorCode H5FileShare(const H5File *file, int count, Share *share);

/* Creates the dataset and its groups at the first call. A width of 0 makes it one-dimensional. */
void H5FileAppend(H5File *file, const char *name, hid_t type, int width, hsize_t chunk_rows, Share share,
                  const void *rows);

/* Creates or replaces an attribute of a group or a dataset. A count of 0 makes it a scalar. */
void H5FileSetNumbers(H5File *file, const char *group, const char *name, hid_t type, int count, const void *values);
void H5FileSetText(H5File *file, const char *group, const char *name, const char *text);

/* Reading, by each rank for itself. All of these take a file that did not open, print nothing, and return whether they
   succeeded. A dataset or an attribute must have the width that is asked for. */
hid_t H5OpenToRead(const char *path);
bool  H5Has(hid_t file, const char *name);
bool  H5MemberName(hid_t file, const char *group, int index, char *name, size_t size);
bool  H5ReadRows(hid_t file, const char *name, hid_t type, int width, int64_t first, int64_t count, void *rows);
bool  H5ReadAttribute(hid_t file, const char *owner, const char *name, hid_t type, int count, void *values);
bool  H5ReadText(hid_t file, const char *owner, const char *name, char *text, size_t size);

/* Between these two, HDF5 prints no stack. */
typedef struct {
  H5E_auto2_t printer;
  void       *data;
} Hush;

Hush H5Silence(void);
void H5Unsilence(Hush hush);

#endif
