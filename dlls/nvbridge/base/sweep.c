/* Finds the blocks that went with their owner. Only the driver knows which those are. */

#include <stdlib.h>

#include "base.h"

void sweep_blocks(const struct block_table *table, CRITICAL_SECTION *lock, bool (*exists)(uint64_t address),
                  void (*drop)(uint64_t address))
{
    const struct block *now;
    struct block *list;
    size_t count = 0;

    EnterCriticalSection(lock);
    list = calloc(table->count, sizeof(*list));
    for (size_t i = 0; list && i < table->capacity; i++)
        if (table->entries[i].address) list[count++] = table->entries[i];
    LeaveCriticalSection(lock);

    for (size_t i = 0; i < count; i++)
    {
        if (exists(list[i].address)) continue;
        EnterCriticalSection(lock);
        if ((now = block_table_find(table, list[i].address)) && now->tag == list[i].tag) drop(now->address);
        LeaveCriticalSection(lock);
    }
    free(list);
}
