/* The hash table against a plain array. */

#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "unit.h"

#define KEYS 5000

struct entry
{
    uint64_t key, value, unused;
};

static uint64_t take(struct map *map, uint64_t key)
{
    struct entry removed;

    return map_remove(map, key, &removed) ? removed.value : removed.key;
}

START_TEST(it_agrees_with_an_array_and_shrinks_again)
{
    static uint64_t values[KEYS];
    struct map map = MAP_OF(struct entry);
    size_t wrong = 0, listed = 0;

    for (int step = 1; step <= 100000; step++)
    {
        size_t index = next_random() % KEYS;
        uint64_t key = (index + 1) << 21;
        struct entry *entry;

        wrong += !map_find(&map, key) != !values[index];
        if (next_random() % 3)
        {
            wrong += (entry = map_add(&map, key))->value != values[index];
            entry->value = values[index] = step;
            continue;
        }
        wrong += take(&map, key) != values[index];
        values[index] = 0;
    }
    FOR_EACH_ENTRY (const struct entry, entry, &map) listed += entry->value == values[(entry->key >> 21) - 1];
    ck_assert(listed == map.count && !map_add(&map, 0) && !map_find(&map, 0));
    for (size_t i = 0; i < KEYS; i++) wrong += take(&map, (i + 1) << 21) != values[i];
    ck_assert(!wrong && !map.count && map.capacity <= 64);
    free(map.entries);
}
END_TEST

static size_t longest_run(const struct map *map)
{
    size_t longest = 0;

    for (size_t i = 0, run = 0; i < map->capacity; i++)
        if ((run = ((const uint64_t *)map->entries)[i] ? run + 1 : 0) > longest) longest = run;
    return longest;
}

/* The end of a context removes keys in table order. Long runs of full slots would make that quadratic. */
START_TEST(removing_keys_in_its_own_order_does_not_crowd_it)
{
    static const uint64_t strides[] = {512, 4096, 2 * MIB};
    struct map map = MAP_OF(uint64_t);
    uint64_t *keys;

    for (uint64_t i = 1; i <= 100000; i++) map_add(&map, i * strides[_i]);
    keys = memcpy(malloc(map.capacity * sizeof(*keys)), map.entries, map.capacity * sizeof(*keys));
    for (size_t i = 0; map.count; i++)
    {
        if (i % 5000 == 0) ck_assert_uint_lt(longest_run(&map), 200);
        map_remove(&map, keys[i], NULL);
    }
    free(keys);
    free(map.entries);
}
END_TEST

void add_map_tests(TCase *tests)
{
    tcase_add_test(tests, it_agrees_with_an_array_and_shrinks_again);
    tcase_add_loop_test(tests, removing_keys_in_its_own_order_does_not_crowd_it, 0, 3);
}
