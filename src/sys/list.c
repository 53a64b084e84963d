#include "sys/list.h"
#include <limits.h>
#include <stdlib.h>

void ListReserve(List *list, int count, size_t size)
{
  if (count <= list->capacity) return;
  const size_t grown = 16 + (size_t)list->capacity * 3 / 2, capacity = grown > (size_t)count ? grown : (size_t)count;
  void        *items = capacity < INT_MAX ? realloc(list->items, capacity * size) : NULL;

  if (items) list->items = items, list->capacity = (int)capacity;
  else list->failed = true;
}

void ListResize(List *list, int count, size_t size)
{
  ListReserve(list, count, size);
  if (count <= list->capacity) list->count = count;
}

void ListFree(List *list)
{
  free(list->items);
  *list = (List){0};
}
