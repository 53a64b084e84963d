/* A growing array that threads may fill: it uses the C allocator, and records a failure instead of raising it. */
#ifndef RELCP_SYS_LIST_H
#define RELCP_SYS_LIST_H

#include <stdbool.h>
#include <string.h>

typedef struct {
  void *items;
  int   count, capacity;
  bool  failed; /* memory ran out, and an item was lost */
} List;

/* A List whose items have a type, so that they need no cast. The functions below take its `untyped` member. */
#define ListOf(type)                                                                                                   \
  union {                                                                                                              \
    List untyped;                                                                                                      \
    struct {                                                                                                           \
      __typeof__(type) *items;                                                                                         \
      int               count;                                                                                         \
    };                                                                                                                 \
  }

/* These take the address of a ListOf(). The first appends a copy of *item, whose type the compiler checks. */
#define ListPush(list, ...) ListAppend(&(list)->untyped, 1 ? (__VA_ARGS__) : (list)->items, sizeof(*(list)->items))
#define ListSetCount(list, count) ListResize(&(list)->untyped, count, sizeof(*(list)->items))
#define ListForEach(item, list)                                                                                        \
  for (__typeof__((list)->items + 0)(item) = (list)->items; (list)->count && (item) != (list)->items + (list)->count;  \
       (item)++)

typedef ListOf(int) IntList;

/* Make room for `count` items in all; and set the count too, without touching the items. */
void ListReserve(List *list, int count, size_t size);
void ListResize(List *list, int count, size_t size);
void ListFree(List *list);

/* For memory that loops stream through, before its first use. Small pages cost them a third of the bandwidth. */
void AdviseLargePages(void *memory, size_t size);

static inline void ListAppend(List *list, const void *item, size_t size)
{
  if (list->count == list->capacity) ListReserve(list, list->count + 1, size);
  if (list->count < list->capacity) memcpy((char *)list->items + size * (size_t)list->count++, item, size);
}

#endif
