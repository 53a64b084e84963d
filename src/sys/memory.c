/* Resizes arrays, recognises a failed allocation, and loads and stores integers of any width. */
#include "sys/memory.h"
#include <errno.h>
#include <unistd.h>

/* Ranks tend to run out together. So each waits this long for every rank before it, whose abort then ends it before it
   speaks; Open MPI takes up to two seconds for that. The limit keeps a large job from idling. */
enum { SECONDS_PER_RANK = 3, MAX_RANKS_AWAITED = 3 };

bool IsOutOfMemory(PetscErrorCode code, const char *function)
{
  /* HDF5 and MPI say only that a call has failed. */
  const bool of_library = code == PETSC_ERR_FILE_OPEN || code == PETSC_ERR_FILE_READ || code == PETSC_ERR_FILE_WRITE ||
                          code == PETSC_ERR_LIB || code == PETSC_ERR_MPI;
  /* The allocators of PETSc 3.18 give a line number as the code, and their caller's name as the message. */
  const bool of_allocator =
      function && (!strcmp(function, "PetscMallocAlign") || !strcmp(function, "PetscReallocAlign"));

  return code == PETSC_ERR_MEM || of_allocator || (of_library && errno == ENOMEM);
}

void ReportOutOfMemory(int rank, int ranks)
{
  /* A signal that is caught ends a sleep early. */
  for (unsigned left = SECONDS_PER_RANK * (unsigned)PetscMin(rank, MAX_RANKS_AWAITED); left;) left = sleep(left);
  fprintf(stderr, "relcp: error: out of memory on rank %d of %d; use fewer bodies, more memory or more nodes\n", rank,
          ranks);
}

PetscErrorCode Resize(void *pointer, size_t size, int keep, int count)
{
  void **array = pointer, *resized;

  PetscFunctionBegin;
  if (!keep) PetscCall(PetscFree(*array));
  PetscCall(PetscMalloc(size * (size_t)PetscMax(count, 1), &resized));
  AdviseLargePages(resized, size * (size_t)count);
  if (keep) PetscCall(PetscMemcpy(resized, *array, size * (size_t)keep));
  PetscCall(PetscFree(*array));
  *array = resized;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ListZeroed(List *list, int count, size_t size, void *pointer)
{
  PetscFunctionBegin;
  ListResize(list, count + 1, size);
  PetscCall(ListCheck(list));
  memset(list->items, 0, size * (size_t)list->count);
  memcpy(pointer, &list->items, sizeof(list->items));
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool StoreInteger(int64_t value, size_t size, void *place)
{
  const int32_t word = (int32_t)value;
  const int8_t  byte = (int8_t)value;

  memcpy(place, size == 8 ? (const void *)&value : size == 4 ? (const void *)&word : &byte, size);
  return LoadInteger(size, place) == value;
}

int64_t LoadInteger(size_t size, const void *place)
{
  int64_t value = 0;
  int32_t word = 0;
  int8_t  byte = 0;

  memcpy(size == 8 ? (void *)&value : size == 4 ? (void *)&word : &byte, place, size);
  return value + word + byte;
}
