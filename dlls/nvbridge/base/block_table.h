/* A set of memory blocks, found by their start address. Plain C, and the caller does the locking. */

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct block
{
    uint64_t address; /* never 0 */
    uint64_t size;
    uint32_t tag;
};

/* All zeroes is an empty table. Entries with address 0 are unused. */
struct block_table
{
    struct block *entries;
    size_t capacity, count;
};

/* The address must not be in the table. False when out of memory. */
bool block_table_add(struct block_table *table, struct block block);
const struct block *block_table_find(const struct block_table *table, uint64_t address);
/* Removes and returns the block; all zeroes if there is none. */
struct block block_table_take(struct block_table *table, uint64_t address);
