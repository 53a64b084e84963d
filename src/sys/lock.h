/* Keeps two jobs from writing one file. These act on one rank. docs/long-runs.md says what holds where.

   The lock is on a small file beside the output, since a lock on the output itself would shut out HDF5's readers, and
   would be lost when a new checkpoint takes the old one's place. */
#ifndef RELCP_SYS_LOCK_H
#define RELCP_SYS_LOCK_H

#include "sys/sys.h"

#define LOCK_SUFFIX ".relcp-lock"

typedef struct {
  /* Holders with the same pointer belong to one solver. While the flag is false, another solver of this process may
     take their locks. */
  const bool *running;
  bool        displaced;   /* that has happened */
  bool        from_silent; /* the last holder was not seen to end, and may still have the file open */
  double      checked_at;  /* by MPI_Wtime() */
} LockHolder;

/* Locks an ordinary file, which need not exist, under its true name and its hard links in the same folder. With
   `replaces_link`, a symbolic link is locked too. A file in a folder that takes no new files stays unlocked. If the
   result is false, `why` says why, and the holder has no locks. */
bool LockTake(LockHolder *holder, const char *path, bool replaces_link, char why[MESSAGE_SIZE]);
void LockRelease(LockHolder *holder);

/* Whether this file has a lock file, perhaps a killed job's; and whether that is the holder's. */
bool LockExists(const char *path);
bool LockCovers(const LockHolder *holder, const char *path);

/* False if the locks have been taken over, as those of a job that stood still may be. It is cheap to call often. */
bool LockIsKept(LockHolder *holder, char why[MESSAGE_SIZE]);

/* Makes the end of PETSc or of MPI release what is still locked, as after an error. */
PetscErrorCode LockReleaseAtFinalize(void);

#endif
