/* Open addressing with linear probing, kept between an eighth and a half full. */

#include <stdlib.h>
#include <string.h>

#include "map.h"

#define MIN_CAPACITY 64

static uint64_t key_of(const char *entry)
{
    uint64_t key;

    return *(uint64_t *)memcpy(&key, entry, sizeof(key));
}

static char *following(const struct map *map, char *entry)
{
    return entry + map->entry_size == map->entries + map->capacity * map->entry_size
               ? map->entries
               : entry + map->entry_size;
}

/* Returns the key's entry, or the unused entry where the key would go. The index is the hash's low bits: with
 * the high bits, removing keys in table order would crowd the rest each time the table shrinks. */
static char *probe(const struct map *map, uint64_t key)
{
    uint64_t mixed = key * 0x9e3779b97f4a7c15ull,
             hash = __builtin_bswap64((mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15ull);
    char *entry = map->entries + (hash & (map->capacity - 1)) * map->entry_size;

    while (key_of(entry) && key_of(entry) != key) entry = following(map, entry);
    return entry;
}

static bool resize(struct map *map, size_t capacity)
{
    struct map resized = {map->entry_size, capacity, map->count, calloc(capacity, map->entry_size)};

    if (!resized.entries) return false;
    FOR_EACH_ENTRY (char, entry, map) memcpy(probe(&resized, key_of(entry)), entry, map->entry_size);
    free(map->entries);
    *map = resized;
    return true;
}

void *map_find(const struct map *map, uint64_t key)
{
    char *entry = map->count ? probe(map, key) : NULL;

    return entry && key_of(entry) ? entry : NULL;
}

void *map_add(struct map *map, uint64_t key)
{
    char *entry = map_find(map, key);

    if (entry || !key) return entry;
    if (map->count >= map->capacity / 2 && !resize(map, map->capacity ? map->capacity * 2 : MIN_CAPACITY))
        return NULL;
    map->count++;
    return memcpy(probe(map, key), &key, sizeof(key));
}

bool map_remove(struct map *map, uint64_t key, void *removed)
{
    char *entry = map_find(map, key), moved[map->entry_size];

    if (removed) memset(removed, 0, map->entry_size);
    if (!entry) return false;
    if (removed) memcpy(removed, entry, map->entry_size);
    memset(entry, 0, map->entry_size);
    map->count--;
    /* The entries that follow may have probed past this one. */
    while (key_of(entry = following(map, entry)))
    {
        memcpy(moved, entry, map->entry_size);
        memset(entry, 0, map->entry_size);
        memcpy(probe(map, key_of(moved)), moved, map->entry_size);
    }
    if (map->capacity > MIN_CAPACITY && map->count < map->capacity / 8) resize(map, map->capacity / 2);
    return true;
}

void *map_next(const struct map *map, const void *entry)
{
    size_t offset = entry ? (size_t)((const char *)entry - map->entries) + map->entry_size : 0;

    for (; offset < map->capacity * map->entry_size; offset += map->entry_size)
        if (key_of(map->entries + offset)) return map->entries + offset;
    return NULL;
}
