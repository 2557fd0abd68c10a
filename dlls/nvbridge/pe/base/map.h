/* A hash table of structs. Each starts with its key, which is a 64-bit number or a pointer, and never 0.
 * The caller does the locking. Adding or removing an entry may move the others. */

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct map
{
    size_t entry_size, capacity, count;
    char *entries;
};

#define MAP_OF(type)                                                                                         \
    {                                                                                                        \
        .entry_size = sizeof(type)                                                                           \
    }
#define FOR_EACH_ENTRY(type, entry, map) for (type *entry = NULL; (entry = map_next(map, entry));)

void *map_find(const struct map *map, uint64_t key);
/* The key's entry, which is otherwise zeroed if it is new. NULL when out of memory. */
void *map_add(struct map *map, uint64_t key);
/* Unless it is NULL, removed gets the entry, or zeroes if there was none. */
bool map_remove(struct map *map, uint64_t key, void *removed);
void *map_next(const struct map *map, const void *entry);
