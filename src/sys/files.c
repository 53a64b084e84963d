/* Atomic replacement of files, disk space, and the hashes that recognise files and their contents. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): the name that enables fallocate() */
#include "sys/files.h"
#include "sys/random.h"
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#ifndef __linux__
#define fallocate(...) (errno = ENOSYS, -1)
#endif

/* Bytes in one write. So far beyond a file's end, a write needs a new block on most file systems. */
enum { PIECE = 1 << 16 };

/* Free bytes that other programs are unlikely to use up while one frame or checkpoint is written. */
static const double ample_space = 1 << 28;

int64_t TextHash(const char *text)
{
  uint64_t hash = 0;

  for (; *text; text++) hash = RandomKey(hash, (unsigned char)*text);
  return (int64_t)hash;
}

int64_t FileHash(const char *path, int64_t length)
{
  unsigned char end[256];
  const size_t  size = (size_t)PetscMin(length, (int64_t)sizeof(end));
  const int     descriptor = length > 0 ? open(path, O_RDONLY | O_NONBLOCK) : -1;
  const bool read = descriptor >= 0 && pread(descriptor, end, size, (off_t)(length - (int64_t)size)) == (ssize_t)size;
  uint64_t   hash = 0;

  for (size_t k = 0; read && k < size; k++) hash = RandomKey(hash, end[k]) | 1;
  if (descriptor >= 0) close(descriptor);
  return (int64_t)hash;
}

static int Synchronise(const char *path)
{
  const int descriptor = open(path, O_RDONLY), error = descriptor < 0 || fsync(descriptor) ? errno : 0;

  if (descriptor >= 0) close(descriptor);
  return error == EINVAL ? 0 : error;
}

int FileReplace(const char *draft, const char *path)
{
  char folder[PETSC_MAX_PATH_LEN];
  int  error = Synchronise(draft);

  if (!error && rename(draft, path)) error = errno;
  if (error) remove(draft);
  snprintf(folder, sizeof(folder), "%s", path);
  Synchronise(dirname(folder));
  return error;
}

bool FileIsSame(const char *first, const char *second)
{
  struct stat a, b;

  return first && second && !stat(first, &a) && !stat(second, &b) && S_ISREG(a.st_mode) && a.st_dev == b.st_dev &&
         a.st_ino == b.st_ino;
}

bool FileResolve(const char *path, char resolved[PETSC_MAX_PATH_LEN])
{
  char      *real = realpath(path, NULL);
  const bool found = real;

  snprintf(resolved, PETSC_MAX_PATH_LEN, "%s", found ? real : path);
  free(real);
  return found;
}

bool FileHasHardLinks(const char *path)
{
  struct stat status;

  return !stat(path, &status) && S_ISREG(status.st_mode) && status.st_nlink > 1;
}

bool FileHasReader(const char *path)
{
  const int  descriptor = FileIsSame(path, path) ? open(path, O_RDWR) : -1;
  const bool locked = descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK;

  if (descriptor >= 0) close(descriptor);
  return locked;
}

static int CopyStart(const char *path, const char *copy, int64_t length)
{
  FILE *from = fopen(path, "rb"), *to = from ? fopen(copy, "wb") : NULL;
  char  piece[PIECE];
  int   error = to ? 0 : errno;

  for (int64_t done = 0; to && !error && done < length; done += PIECE) {
    const size_t size = (size_t)PetscMin(length - done, PIECE);

    if (fread(piece, 1, size, from) != size) error = EIO;
    else if (fwrite(piece, 1, size, to) != size) error = errno;
  }
  if (to && fclose(to) && !error) error = errno;
  if (from) fclose(from);
  return error;
}

int FileCut(const char *path, int64_t length, bool prefers_copy)
{
  char       target[PETSC_MAX_PATH_LEN], draft[PETSC_MAX_PATH_LEN + sizeof(TEMPORARY_SUFFIX)];
  const bool must_copy = FileHasHardLinks(path);

  if (must_copy || prefers_copy) {
    FileResolve(path, target);
    snprintf(draft, sizeof(draft), "%s" TEMPORARY_SUFFIX, target);
    const int error = CopyStart(target, draft, length);

    if (!error) return FileReplace(draft, target);
    remove(draft);
    if (must_copy) return error;
  }
  return truncate(path, (off_t)length) ? errno : 0;
}

static int KeepIfOutOfSpace(int error)
{
  return error == ENOSPC || error == EDQUOT || error == EFBIG ? error : 0;
}

/* Some file systems give no size at all. */
static bool IsNearlyFull(int descriptor, int64_t bytes)
{
  struct statvfs disk;

  return !fstatvfs(descriptor, &disk) && disk.f_blocks &&
         (double)disk.f_bavail * (double)disk.f_frsize < (double)bytes + ample_space;
}

static int AppendZeros(int descriptor, off_t size, int64_t bytes)
{
  static const char zeros[PIECE];

  for (int64_t done = 0, written; done < bytes; done += written) {
    written = pwrite(descriptor, zeros, (size_t)PetscMin(bytes - done, PIECE), size + (off_t)done);
    if (written > 0) continue;
    const int error = written ? errno : ENOSPC;

    return ftruncate(descriptor, size) ? errno : error;
  }
  return 0;
}

int FileAppendZeros(const char *path, int64_t bytes)
{
  const int descriptor = open(path, O_WRONLY | O_CREAT, 0666);

  if (descriptor < 0) return KeepIfOutOfSpace(errno);
  int error = AppendZeros(descriptor, lseek(descriptor, 0, SEEK_END), bytes);

  if (close(descriptor) && !error) error = errno;
  return KeepIfOutOfSpace(error);
}

/* posix_fallocate() would not do: where the file system lacks the call, glibc always writes to every block. */
int FileReserve(const char *path, int64_t bytes, bool *allocated)
{
  const int   descriptor = open(path, O_WRONLY | O_CREAT, 0666);
  struct stat status;
  int         error = 0;

  if (descriptor < 0) return errno;
  if (!fstat(descriptor, &status) && S_ISREG(status.st_mode) &&
      fallocate(descriptor, 0, status.st_size, (off_t)bytes) && !(error = KeepIfOutOfSpace(errno))) {
    *allocated = false;
    if (IsNearlyFull(descriptor, bytes)) error = AppendZeros(descriptor, status.st_size, bytes);
    else if (ftruncate(descriptor, status.st_size + (off_t)bytes)) error = errno;
  }
  if (close(descriptor) && !error) error = errno;
  return KeepIfOutOfSpace(error);
}

/* NFS reports a full disk only when the file is closed. */
int FileProbeSpace(const char *path)
{
  const int   descriptor = open(path, O_WRONLY);
  struct stat status;
  int         error = 0;

  if (descriptor < 0) return KeepIfOutOfSpace(errno);
  const bool ordinary = !fstat(descriptor, &status) && S_ISREG(status.st_mode);

  if (ordinary && pwrite(descriptor, "x", 1, status.st_size + PIECE) < 0) error = errno;
  if (close(descriptor) && !error) error = errno;
  if (ordinary && truncate(path, status.st_size) && !error) error = errno;
  return error;
}

int64_t RowsChecksum(int64_t first, int64_t count, size_t size, const void *rows)
{
  uint64_t sum = 0;

  for (int64_t r = 0; r < count; r++) {
    uint64_t hash = (uint64_t)(first + r);

    for (size_t k = 0; k < size; k += 8) {
      uint64_t word = 0;

      memcpy(&word, (const char *)rows + size * (size_t)r + k, PetscMin(size - k, 8));
      hash = RandomKey(hash, word);
    }
    sum += hash;
  }
  return (int64_t)sum;
}
