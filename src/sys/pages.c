/* Asks Linux for transparent huge pages. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier): madvise() is not in POSIX */
#define _DEFAULT_SOURCE
#include "sys/list.h"
#include <stdint.h>
#include <sys/mman.h>

void AdviseLargePages(void *memory, size_t size)
{
#ifdef MADV_HUGEPAGE
  /* Huge pages have 2 MiB. A block of twice that contains an aligned one. */
  const size_t page = (size_t)2 << 20, skipped = (page - (uintptr_t)memory % page) % page;

  if (size >= 2 * page) madvise((char *)memory + skipped, (size - skipped) / page * page, MADV_HUGEPAGE);
#else
  (void)memory, (void)size;
#endif
}
