#include <limits.h>
#include <relcp/private/list.h>
#include <stdlib.h>
#include <string.h>

void ListAppend(List *list, const void *item, size_t size)
{
  if (list->count == list->capacity) {
    const size_t capacity = 16 + (size_t)list->capacity * 3 / 2;
    void        *items = capacity < INT_MAX ? realloc(list->items, capacity * size) : NULL;

    if (!items) {
      list->failed = true;
      return;
    }
    list->items = items;
    list->capacity = (int)capacity;
  }
  memcpy((char *)list->items + size * (size_t)list->count++, item, size);
}

void ListFree(List *list)
{
  free(list->items);
  *list = (List){0};
}
