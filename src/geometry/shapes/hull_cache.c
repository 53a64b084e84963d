/* The cache of the hulls' mass properties: a hash table, keyed by shape and parameters. */
#include "geometry/shapes/hull.h"
#include "sys/random.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 16 }; /* most scenes have only a few different hulls */

typedef struct {
  uint64_t key[3]; /* the shape, which is 0 in an empty entry; and the bits of its parameters */
  Hull     hull;
} Entry;

static Entry *entries;
static size_t capacity, count;

/* The entry with this key, or the empty one where it belongs. The table is at most half full. */
static Entry *PlaceOf(const uint64_t key[3])
{
  size_t place = RandomKey(RandomKey(key[0], key[1]), key[2]) % capacity;

  while (entries[place].key[0] && memcmp(entries[place].key, key, sizeof(entries->key)) != 0)
    place = (place + 1) % capacity;
  return &entries[place];
}

static bool Enlarge(void)
{
  Entry       *old = entries, *larger = calloc(2 * capacity + FIRST_CAPACITY, sizeof(Entry));
  const size_t old_capacity = capacity;

  if (!larger) return false;
  entries = larger, capacity = 2 * capacity + FIRST_CAPACITY;
  for (size_t k = 0; k < old_capacity; k++)
    if (old[k].key[0]) *PlaceOf(old[k].key) = old[k];
  free(old);
  return true;
}

bool HullFind(ReLCPShape shape, const double parameters[2], Hull *hull, char why[WHY_SIZE])
{
  const ShapeKind *kind = ShapeKindOf(shape);
  Entry            entry = {.key = {shape}};

  memcpy(entry.key + 1, parameters, sizeof(double[2]));
  const Entry *known = count ? PlaceOf(entry.key) : NULL;

  if (known && known->key[0]) {
    *hull = known->hull;
    return true;
  }
  if (!kind->mass_properties(kind, parameters, hull, why)) return false;
  if (2 * count >= capacity && !Enlarge()) {
    snprintf(why, WHY_SIZE, "shape: out of memory after %zu different ones", count);
    return false;
  }
  entry.hull = *hull;
  *PlaceOf(entry.key) = entry;
  count++;
  return true;
}

void HullsForget(void)
{
  free(entries);
  entries = NULL, capacity = count = 0;
}
