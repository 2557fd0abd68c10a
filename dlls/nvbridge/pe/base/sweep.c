/* Finds the memory blocks that were freed along with their context. Only the driver knows which they are. */

#include <stdlib.h>

#include "base.h"

void sweep_blocks(const struct map *blocks, CRITICAL_SECTION *lock, bool (*exists)(uint64_t address),
                  void (*drop)(uint64_t address))
{
    const struct block *now;
    struct block *list;
    size_t count = 0;

    EnterCriticalSection(lock);
    if ((list = calloc(blocks->count, sizeof(*list))))
        FOR_EACH_ENTRY (const struct block, block, blocks) list[count++] = *block;
    LeaveCriticalSection(lock);

    for (size_t i = 0; i < count; i++)
    {
        if (exists(list[i].address)) continue;
        EnterCriticalSection(lock);
        if ((now = map_find(blocks, list[i].address)) && now->tag == list[i].tag) drop(now->address);
        LeaveCriticalSection(lock);
    }
    free(list);
}
