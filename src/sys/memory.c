/* Arrays that change their size, and integers of any. */
#include <relcp/private/sys.h>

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

bool StoreWhole(int64_t value, size_t size, void *place)
{
  const int32_t word = (int32_t)value;
  const int8_t  byte = (int8_t)value;

  memcpy(place, size == 8 ? (const void *)&value : size == 4 ? (const void *)&word : &byte, size);
  return LoadWhole(size, place) == value;
}

int64_t LoadWhole(size_t size, const void *place)
{
  int64_t value = 0;
  int32_t word = 0;
  int8_t  byte = 0;

  memcpy(size == 8 ? (void *)&value : size == 4 ? (void *)&word : &byte, place, size);
  return value + word + byte;
}
