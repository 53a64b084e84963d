/* A growing array that threads may fill: it uses the C allocator, and records a failure instead of raising it. */
#ifndef RELCP_LIST_H
#define RELCP_LIST_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  void *items;
  int   count, capacity;
  bool  failed; /* memory ran out, and an item was lost */
} List;

void ListAppend(List *list, const void *item, size_t size);
void ListFree(List *list);

#endif
