/* Preloaded to imitate a cluster. Each variable of the environment turns one thing on:
   MOCK_LOCKS      the errno with which flock() and the locks of fcntl() fail
   MOCK_FALLOCATE  the errno with which fallocate() fails; posix_fallocate(), which would write instead, aborts
   MOCK_QUOTA      the count of free blocks stays high, however full the disk is
   MOCK_READ       the errno with which state.h5 and run.h5 fail to open
   MOCK_SLOW       reading what follows HDF5's superblock twice takes 0.1 s, in which a job can write more
   MOCK_HOST       the host's name
   MOCK_HURRY      sleeps are a hundred times shorter */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): the name that enables RTLD_NEXT */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's own names are reserved */
#define REAL(name) (__extension__(__typeof__(&(name))) dlsym(RTLD_NEXT, #name))

static int Fails(const char *variable)
{
  const char *number = getenv(variable);

  if (number) errno = (int)strtol(number, NULL, 10);
  return number != NULL;
}

int flock(int descriptor, int operation)
{
  return Fails("MOCK_LOCKS") ? -1 : REAL(flock)(descriptor, operation);
}

int fcntl(int descriptor, int command, ...)
{
  va_list rest;

  va_start(rest, command);
  void *argument = va_arg(rest, void *);

  va_end(rest);
  if ((command == F_SETLK || command == F_SETLKW || command == F_OFD_SETLK || command == F_OFD_SETLKW) &&
      Fails("MOCK_LOCKS"))
    return -1;
  return REAL(fcntl)(descriptor, command, argument);
}

int fcntl64(int descriptor, int command, ...) __attribute__((alias("fcntl")));

int open(const char *path, int flags, ...)
{
  va_list rest;

  va_start(rest, flags);
  const int mode = va_arg(rest, int);

  va_end(rest);
  if ((!strcmp(path, "state.h5") || !strcmp(path, "run.h5")) && Fails("MOCK_READ")) return -1;
  return REAL(open)(path, flags, mode);
}

int open64(const char *path, int flags, ...) __attribute__((alias("open")));

ssize_t pread(int descriptor, void *bytes, size_t size, off_t offset)
{
  enum { SUPERBLOCK = 48 }; /* bytes */
  static int    delays = 2;
  const ssize_t result = REAL(pread)(descriptor, bytes, size, offset);

  if (getenv("MOCK_SLOW") && offset == SUPERBLOCK && delays-- > 0) usleep(100000);
  return result;
}

ssize_t pread64(int descriptor, void *bytes, size_t size, off64_t offset) __attribute__((alias("pread")));

int fallocate(int descriptor, int mode, off_t offset, off_t length)
{
  return Fails("MOCK_FALLOCATE") ? -1 : REAL(fallocate)(descriptor, mode, offset, length);
}

int posix_fallocate(int descriptor, off_t offset, off_t length)
{
  Dl_info caller;

  if (getenv("MOCK_FALLOCATE") && dladdr(__builtin_return_address(0), &caller) && strstr(caller.dli_fname, "librelcp"))
    abort();
  return REAL(posix_fallocate)(descriptor, offset, length);
}

int fstatvfs(int descriptor, struct statvfs *disk)
{
  const int result = REAL(fstatvfs)(descriptor, disk);

  if (getenv("MOCK_QUOTA")) disk->f_bfree = disk->f_bavail = 1 << 30;
  return result;
}

int gethostname(char *name, size_t size)
{
  const char *host = getenv("MOCK_HOST");

  return host ? snprintf(name, size, "%s", host) < 0 : REAL(gethostname)(name, size);
}

int nanosleep(const struct timespec *duration, struct timespec *left)
{
  const struct timespec shorter = {duration->tv_sec / 100, duration->tv_nsec / 100};

  return REAL(nanosleep)(getenv("MOCK_HURRY") ? &shorter : duration, left);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
