/* What the file system can tell and do beyond reading and writing. These act on one rank. */
#ifndef RELCP_SYS_FILES_H
#define RELCP_SYS_FILES_H

#include "sys/sys.h"

/* Whether both paths lead to one ordinary file. Either may be NULL. */
bool FileIsSame(const char *first, const char *second);

/* The absolute path without links; or the path as it is, with the result false, if there is no such file. */
bool FileResolve(const char *path, char resolved[PETSC_MAX_PATH_LEN]);

/* Whether a change in place would also reach another name of the file; or a program that has locked it, as HDF5's
   readers do. */
bool FileHasHardLinks(const char *path);
bool FileHasReader(const char *path);

/* The rest return an errno, or 0. */

/* Cuts a file to a length. It goes on in a copy if it has hard links, or if `prefers_copy` and there is room. */
int FileCut(const char *path, int64_t length, bool prefers_copy);

/* Lengthens a file, which it creates if needed. Where the file system cannot allocate blocks without writing them, it
   clears `allocated`, and writes them only if the disk is nearly full. */
int FileReserve(const char *path, int64_t bytes, bool *allocated);

/* Appends zeros to a file, which it creates if needed. */
int FileAppendZeros(const char *path, int64_t bytes);

/* Finds out whether a file can still grow, by writing a byte well beyond its end. Unlike the count of free blocks, this
   notices a quota. */
int FileProbeSpace(const char *path);

#endif
