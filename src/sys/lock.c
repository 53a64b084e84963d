/* The locks of this process: which names an output needs, and who holds each. */
#include "sys/lock.h"
#include "sys/files.h"
#include "sys/lock_file.h"
#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Lock {
  struct Lock *next;
  LockHolder  *holder;
  LockFile     file;
} Lock;

static Lock *locks;

static bool TakeWithinProcess(LockHolder *holder, Lock *lock, char why[MESSAGE_SIZE])
{
  if (lock->holder == holder) return true;
  if (lock->holder->running == holder->running || *lock->holder->running) {
    snprintf(why, MESSAGE_SIZE, "%s",
             lock->holder->running == holder->running ? "another output goes to the same file"
                                                      : "another solver of this program is writing it");
    return false;
  }
  lock->holder->displaced = true;
  lock->holder = holder;
  return true;
}

static bool TakeName(LockHolder *holder, const char *folder, const char *name, char why[MESSAGE_SIZE])
{
  Lock       made = {.holder = holder, .next = locks}, *lock;
  LockRecord other = {""};

  if (snprintf(made.file.path, sizeof(made.file.path), "%s/%s" LOCK_SUFFIX, folder, name) >=
      (int)sizeof(made.file.path))
    return true;
  for (lock = locks; lock; lock = lock->next)
    if (FileIsSame(lock->file.path, made.file.path)) return TakeWithinProcess(holder, lock, why);
  if ((lock = malloc(sizeof(*lock)))) *lock = made;
  const LockOutcome outcome = lock ? LockFileTake(&lock->file, &other) : LOCK_FAILED;

  if (outcome == LOCK_TAKEN) {
    locks = lock;
    holder->from_silent = holder->from_silent || lock->file.from_silent;
    return true;
  }
  const int  error = errno;
  const bool exists = !access(made.file.path, F_OK);

  free(lock);
  if (outcome != LOCK_FAILED) LockRecordDescribe(&other, "is writing it", why);
  else if (exists) snprintf(why, MESSAGE_SIZE, "its lock file %.600s: %s", made.file.path, strerror(error));
  else if (error == EACCES || error == EPERM || error == EROFS || error == ENAMETOOLONG) return true;
  else snprintf(why, MESSAGE_SIZE, "%s", strerror(error));
  return false;
}

/* The folder is made absolute, since the application may change its own. */
static bool TakePath(LockHolder *holder, const char *path, bool with_hard_links, char why[MESSAGE_SIZE])
{
  const char *slash = strrchr(path, '/');
  char        folder[PETSC_MAX_PATH_LEN], other[2 * PETSC_MAX_PATH_LEN];

  snprintf(other, sizeof(other), "%s", path);
  FileResolve(dirname(other), folder);
  bool taken = TakeName(holder, folder, slash ? slash + 1 : path, why);
  DIR *listing = with_hard_links ? opendir(folder) : NULL;

  for (const struct dirent *entry; taken && listing && (entry = readdir(listing));) {
    struct stat status;

    snprintf(other, sizeof(other), "%s/%s", folder, entry->d_name);
    if (!lstat(other, &status) && S_ISREG(status.st_mode) && FileIsSame(other, path))
      taken = TakeName(holder, folder, entry->d_name, why);
  }
  if (listing) closedir(listing);
  return taken;
}

bool LockTake(LockHolder *holder, const char *path, bool replaces_link, char why[MESSAGE_SIZE])
{
  char        target[PETSC_MAX_PATH_LEN];
  struct stat status;

  if (!stat(path, &status) && !S_ISREG(status.st_mode)) return true;
  FileResolve(path, target);
  const bool taken =
      TakePath(holder, target, FileHasHardLinks(target), why) && (!replaces_link || TakePath(holder, path, false, why));

  if (!taken) LockRelease(holder);
  return taken;
}

enum { LOCK_NAME_SIZE = PETSC_MAX_PATH_LEN + sizeof(LOCK_SUFFIX) };

static void NameLock(const char *path, char name[LOCK_NAME_SIZE])
{
  char target[PETSC_MAX_PATH_LEN];

  FileResolve(path, target);
  snprintf(name, LOCK_NAME_SIZE, "%s" LOCK_SUFFIX, target);
}

bool LockExists(const char *path)
{
  char name[LOCK_NAME_SIZE];

  NameLock(path, name);
  return !access(name, F_OK);
}

bool LockCovers(const LockHolder *holder, const char *path)
{
  char name[LOCK_NAME_SIZE];

  NameLock(path, name);
  for (const Lock *lock = locks; lock; lock = lock->next)
    if (lock->holder == holder && FileIsSame(lock->file.path, name)) return true;
  return false;
}

/* NULL releases those of all holders. */
static void Release(const LockHolder *holder)
{
  for (Lock **link = &locks, *lock; (lock = *link);) {
    if (holder && lock->holder != holder) {
      link = &lock->next;
      continue;
    }
    *link = lock->next;
    LockFileRelease(&lock->file);
    free(lock);
  }
}

void LockRelease(LockHolder *holder)
{
  Release(holder);
  holder->displaced = holder->from_silent = false;
}

bool LockIsKept(LockHolder *holder, char why[MESSAGE_SIZE])
{
  const double now = MPI_Wtime();
  LockRecord   record;

  if (holder->displaced) {
    snprintf(why, MESSAGE_SIZE, "another solver of this program has taken it over");
    return false;
  }
  /* Nobody takes a lock over without a much longer silence. */
  if (fabs(now - holder->checked_at) < RENEWAL_SECONDS) return true;
  for (const Lock *lock = locks; lock; lock = lock->next) {
    if (lock->holder != holder || LockFileIsOwn(&lock->file, &record)) continue;
    LockRecordDescribe(&record, "has taken it over", why);
    return false;
  }
  holder->checked_at = now;
  return true;
}

/* MPI_Finalize() starts by deleting the attributes of MPI_COMM_SELF. At exit() it would be too late, since the launcher
   kills the other ranks once one has ended with an error. */
static int finalize_key = MPI_KEYVAL_INVALID;

static int ReleaseAll(PETSC_UNUSED MPI_Comm comm, PETSC_UNUSED int key, PETSC_UNUSED void *value,
                      PETSC_UNUSED void *context)
{
  Release(NULL);
  return MPI_SUCCESS;
}

/* PETSc may unload this library before MPI ends. */
static PetscErrorCode DeleteAttribute(void)
{
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_delete_attr(MPI_COMM_SELF, finalize_key));
  PetscCallMPI(MPI_Comm_free_keyval(&finalize_key));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode LockReleaseAtFinalize(void)
{
  PetscFunctionBegin;
  if (finalize_key != MPI_KEYVAL_INVALID) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCallMPI(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, ReleaseAll, &finalize_key, NULL));
  PetscCallMPI(MPI_Comm_set_attr(MPI_COMM_SELF, finalize_key, NULL));
  PetscCall(PetscRegisterFinalize(DeleteAttribute));
  PetscFunctionReturn(PETSC_SUCCESS);
}
