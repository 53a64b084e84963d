/* Replacing a file safely, and recognising one. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <relcp/private/random.h>
#include <relcp/private/sys.h>
#include <unistd.h>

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
