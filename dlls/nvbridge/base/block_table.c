/* Open addressing with linear probing, kept between an eighth and a half full. */

#include <stdlib.h>

#include "block_table.h"

#define MIN_CAPACITY 64

/* The low bits: by the high ones, taking blocks in table order would crowd the rest at each shrinking. */
static size_t home(const struct block_table *table, uint64_t address)
{
    uint64_t mixed = address * 0x9e3779b97f4a7c15ull;

    return __builtin_bswap64((mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15ull) & (table->capacity - 1);
}

static size_t next(const struct block_table *table, size_t index)
{
    return (index + 1) & (table->capacity - 1);
}

/* The block's entry, or the unused one where it would go. */
static struct block *probe(const struct block_table *table, uint64_t address)
{
    size_t index = home(table, address);

    while (table->entries[index].address && table->entries[index].address != address)
        index = next(table, index);
    return &table->entries[index];
}

static bool resize(struct block_table *table, size_t capacity)
{
    struct block_table resized = {calloc(capacity, sizeof(struct block)), capacity, table->count};

    if (!resized.entries) return false;
    for (size_t i = 0; i < table->capacity; i++)
        if (table->entries[i].address) *probe(&resized, table->entries[i].address) = table->entries[i];
    free(table->entries);
    *table = resized;
    return true;
}

bool block_table_add(struct block_table *table, struct block block)
{
    if (table->count >= table->capacity / 2 &&
        !resize(table, table->capacity ? table->capacity * 2 : MIN_CAPACITY))
        return false;
    *probe(table, block.address) = block;
    table->count++;
    return true;
}

const struct block *block_table_find(const struct block_table *table, uint64_t address)
{
    const struct block *entry = table->count ? probe(table, address) : NULL;

    return entry && entry->address ? entry : NULL;
}

struct block block_table_take(struct block_table *table, uint64_t address)
{
    const struct block *entry = block_table_find(table, address);
    struct block taken = {0};
    size_t index;

    if (!entry) return taken;
    taken = *entry;
    index = entry - table->entries;
    table->entries[index].address = 0;
    table->count--;
    /* The entries that follow may have probed past this one. */
    for (index = next(table, index); table->entries[index].address; index = next(table, index))
    {
        struct block moved = table->entries[index];

        table->entries[index].address = 0;
        *probe(table, moved.address) = moved;
    }
    if (table->capacity > MIN_CAPACITY && table->count < table->capacity / 8)
        resize(table, table->capacity / 2);
    return taken;
}
