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
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments form a declaration */
#define FOR_EACH_ENTRY(type, entry, map) for (type *entry = NULL; (entry = map_next(map, entry));)

void *map_find(const struct map *map, uint64_t key);
/* Finds or adds the key's entry. A new entry is zeroed but for its key. NULL when out of memory. */
void *map_add(struct map *map, uint64_t key);
/* Copies the entry to removed, which may be NULL. If there is no entry, zeroes removed and returns false. */
bool map_remove(struct map *map, uint64_t key, void *removed);
void *map_next(const struct map *map, const void *entry);
