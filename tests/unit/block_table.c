/* The block table against a plain array. */

#include <stdlib.h>
#include <string.h>

#include "base/block_table.h"
#include "unit.h"

#define ADDRESSES 5000

START_TEST(it_agrees_with_an_array_and_shrinks_again)
{
    static uint64_t sizes[ADDRESSES];
    struct block_table table = {0};
    size_t wrong = 0;

    for (int step = 1; step <= 100000; step++)
    {
        size_t index = next_random() % ADDRESSES;
        uint64_t address = (index + 1) << 21;

        wrong += !block_table_find(&table, address) != !sizes[index];
        wrong += block_table_take(&table, address).size != sizes[index];
        sizes[index] = next_random() % 3 ? step : 0;
        if (sizes[index]) wrong += !block_table_add(&table, (struct block){address, sizes[index], 0});
    }
    for (size_t i = 0; i < ADDRESSES; i++) wrong += block_table_take(&table, (i + 1) << 21).size != sizes[i];
    ck_assert(!wrong && !table.count && table.capacity <= 64 && !block_table_find(&table, 0));
    free(table.entries);
}
END_TEST

static size_t longest_run(const struct block_table *table)
{
    size_t longest = 0;

    for (size_t i = 0, run = 0; i < table->capacity; i++)
        if ((run = table->entries[i].address ? run + 1 : 0) > longest) longest = run;
    return longest;
}

/* As the end of a context does. Each search walks a run, so long ones would make that quadratic. */
START_TEST(taking_blocks_in_its_own_order_does_not_crowd_it)
{
    static const uint64_t strides[] = {512, 4096, 2 * MIB};
    struct block_table table = {0};
    struct block *list;

    for (uint64_t i = 1; i <= 100000; i++) block_table_add(&table, (struct block){i * strides[_i], 1, 0});
    list = memcpy(malloc(table.capacity * sizeof(*list)), table.entries, table.capacity * sizeof(*list));
    for (size_t i = 0; table.count; i++)
    {
        if (i % 5000 == 0) ck_assert_uint_lt(longest_run(&table), 200);
        block_table_take(&table, list[i].address);
    }
    free(list);
    free(table.entries);
}
END_TEST

void add_block_table_tests(TCase *tests)
{
    tcase_add_test(tests, it_agrees_with_an_array_and_shrinks_again);
    tcase_add_loop_test(tests, taking_blocks_in_its_own_order_does_not_crowd_it, 0, 3);
}
