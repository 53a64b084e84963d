/* Takes one lock file. A file system may refuse flock(), or honour it only within one host, so a holder gives three
   signs of life: flock(), the process that its record names, and a modification time that it keeps renewing. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): the name that enables flock() */
#include "sys/lock_file.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* A lock that has not changed in 100 looks, 0.1 s apart, counts as abandoned. That outlasts a busy file server's usual
   delays, and is little beside a job's wait in the queue. */
enum { LOOKS = 100, LOOK_NANOSECONDS = 100000000 };

/* Only a lock file that has just been removed needs another attempt, so a few are enough. */
enum { ATTEMPTS = 8 };

/* A thread does this, since a step or the set-up may take any time. */
static void *Renew(void *context)
{
  LockFile       *lock = context;
  struct timespec next;

  do {
    futimens(lock->descriptor, NULL);
    clock_gettime(CLOCK_REALTIME, &next);
    next.tv_sec += RENEWAL_SECONDS;
  } while (sem_timedwait(&lock->stop, &next));
  return NULL;
}

/* The thread takes no signals, which belong to the application. */
static int StartRenewing(LockFile *lock)
{
  sigset_t all, before;

  if (sem_init(&lock->stop, 0, 0)) return errno;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const int error = pthread_create(&lock->renewer, NULL, Renew, lock);

  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return error;
}

static void Pause(void)
{
  nanosleep(&(struct timespec){.tv_nsec = LOOK_NANOSECONDS}, NULL);
}

/* Opens the file anew, which makes NFS ask its server. Returns false if there is none. */
static bool Look(const char *path, struct stat *status, LockRecord *record)
{
  const int  descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  const bool found = descriptor >= 0 && !fstat(descriptor, status);

  *record = LockRecordRead(descriptor);
  if (descriptor >= 0) close(descriptor);
  return found;
}

/* For a holder whose process cannot be seen from here. No clocks are compared, since those of two hosts may differ. */
static LockOutcome Watch(const char *path, const struct stat *first, LockRecord *record)
{
  static LockRecord silent; /* so that a job's other files need no second wait */
  const LockRecord  before = *record;
  struct stat       now;

  if (LockRecordsNameOneProcess(&silent, record)) return LOCK_TAKEN;
  for (int look = 0; look < LOOKS; look++) {
    Pause();
    if (!Look(path, &now, record) || now.st_ino != first->st_ino) return LOCK_REMOVED;
    if (now.st_mtim.tv_sec != first->st_mtim.tv_sec || now.st_mtim.tv_nsec != first->st_mtim.tv_nsec ||
        strcmp(record->text, before.text) != 0)
      return LOCK_HELD;
  }
  silent = *record;
  return LOCK_TAKEN;
}

/* With the lock file open. */
static LockOutcome Acquire(LockFile *lock, bool created, LockRecord *other)
{
  const bool  flocked = !flock(lock->descriptor, LOCK_EX | LOCK_NB), contested = !flocked && errno == EWOULDBLOCK;
  struct stat own, named;

  if (fstat(lock->descriptor, &own)) return LOCK_FAILED;
  if (!Look(lock->path, &named, other)) return errno == ENOENT ? LOCK_REMOVED : LOCK_FAILED;
  if (named.st_ino != own.st_ino) return LOCK_REMOVED;
  if (contested) return LOCK_HELD;
  const ProcessState state = created ? PROCESS_GONE : LockRecordProcess(other, own.st_ino);
  const LockOutcome  found = state == PROCESS_UNKNOWN ? Watch(lock->path, &named, other)
                             : state == PROCESS_GONE  ? LOCK_TAKEN
                                                      : LOCK_HELD;

  if (found != LOCK_TAKEN) return found;
  lock->from_silent = state == PROCESS_UNKNOWN;
  lock->record = LockRecordOfThisProcess(own.st_ino);
  const ssize_t length = (ssize_t)strlen(lock->record.text);

  errno = ENOSPC; /* the cause of a short write */
  if (pwrite(lock->descriptor, lock->record.text, (size_t)length, 0) != length || ftruncate(lock->descriptor, length))
    return LOCK_FAILED;
  /* Where flock() does not decide, two successors may both have come this far. The later record wins. */
  if (!created && !(flocked && state == PROCESS_GONE)) fdatasync(lock->descriptor), Pause();
  if (!Look(lock->path, &named, other)) return LOCK_REMOVED;
  return strcmp(other->text, lock->record.text) != 0 ? LOCK_HELD : LOCK_TAKEN;
}

static LockOutcome OpenAndAcquire(LockFile *lock, LockRecord *other)
{
  const int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;

  lock->descriptor = open(lock->path, flags | O_CREAT | O_EXCL, 0666);
  const bool created = lock->descriptor >= 0;

  if (!created && errno != EEXIST) return LOCK_FAILED;
  if (!created && (lock->descriptor = open(lock->path, flags)) < 0) return errno == ENOENT ? LOCK_REMOVED : LOCK_FAILED;
  LockOutcome outcome = Acquire(lock, created, other);

  if (outcome == LOCK_TAKEN && (errno = StartRenewing(lock))) outcome = LOCK_FAILED;
  if (outcome == LOCK_TAKEN) return LOCK_TAKEN;
  const int error = errno;

  if (outcome == LOCK_FAILED && created) unlink(lock->path);
  close(lock->descriptor);
  errno = error;
  return outcome;
}

LockOutcome LockFileTake(LockFile *lock, LockRecord *other)
{
  LockOutcome outcome = LOCK_REMOVED;

  for (int attempt = 0; attempt < ATTEMPTS && outcome == LOCK_REMOVED; attempt++) outcome = OpenAndAcquire(lock, other);
  return outcome;
}

/* A lock file that somebody has merely removed is still this job's. */
bool LockFileIsOwn(const LockFile *lock, LockRecord *other)
{
  if (!Look(lock->path, &(struct stat){0}, other)) *other = LockRecordRead(lock->descriptor);
  return !strcmp(other->text, lock->record.text);
}

void LockFileRelease(LockFile *lock)
{
  sem_post(&lock->stop);
  pthread_join(lock->renewer, NULL);
  sem_destroy(&lock->stop);
  /* It is removed while still locked, so that nobody can lock a file that is about to lose its name. */
  if (LockFileIsOwn(lock, &(LockRecord){""})) unlink(lock->path);
  close(lock->descriptor);
}
