/* The live blocks and the last freed ones, for the memory peaks and the pointer check. */

#include "hooks.h"

struct allocations allocations = {.lock = STATIC_CRITICAL_SECTION, .live = MAP_OF(struct block)};

static struct block take(uint64_t address)
{
    struct block block;

    EnterCriticalSection(&allocations.lock);
    map_remove(&allocations.live, address, &block);
    allocations.bytes[block.tag] -= block.size;
    stats_memory(allocations.bytes[DEVICE_BLOCK], allocations.bytes[PINNED_BLOCK]);
    LeaveCriticalSection(&allocations.lock);
    return block;
}

static void add(struct block block)
{
    struct block *entry;

    EnterCriticalSection(&allocations.lock);
    take(block.address);
    if ((entry = map_add(&allocations.live, block.address)))
        allocations.bytes[block.tag] += (*entry = block).size;
    stats_memory(allocations.bytes[DEVICE_BLOCK], allocations.bytes[PINNED_BLOCK]);
    LeaveCriticalSection(&allocations.lock);
}

static void remember_freed(struct block block, bool with_context)
{
    if (!block.address) return;
    EnterCriticalSection(&allocations.lock);
    allocations.freed[allocations.freed_count++ % FREED_HISTORY] =
        (struct freed_block){block, GetTickCount64(), GetCurrentThreadId(), with_context};
    LeaveCriticalSection(&allocations.lock);
}

/* Finds the parameter that names the block which the call allocates or frees. */
static const struct param_info *find_block(const struct call *call)
{
    const struct param_info *param = function_of(call)->params;

    while (!(ROLE_BIT(param->role) & BLOCK_ROLES)) param++;
    return param;
}

static CUresult track_free(struct call *call, uint64_t address, uint64_t size)
{
    /* Remove the block first: once it is freed, another thread may be given the same address. */
    struct block block = take(address);
    CUresult result = function_of(call)->body(call);

    if (result) add(block);
    /* One cuMemUnmap can cover several mappings. */
    for (uint64_t end = address + size; !result && block.size; block = take(address))
    {
        remember_freed(block, false);
        if ((address += block.size) >= end) break;
    }
    return result;
}

CUresult track_allocations(struct call *call)
{
    const struct param_info *block = find_block(call);
    uint64_t address = argument_value(call, block), size = get_argument(call, ARG_SIZE);
    const size_t *pitch = (const size_t *)get_argument(call, ARG_PITCH);
    CUresult result;

    if (block->role == ARG_TO_FREE || block->role == ARG_TO_UNPIN) return track_free(call, address, size);
    if ((result = function_of(call)->body(call)) || !address) return result;
    add((struct block){
        block->direction == DIRECTION_OUT ? *(uint64_t *)address : address, pitch ? size * *pitch : size,
        block->role == ARG_NEW_PINNED || block->role == ARG_TO_PIN ? PINNED_BLOCK : DEVICE_BLOCK});
    return result;
}

static void forget_with_context(uint64_t address)
{
    remember_freed(take(address), true);
}

void forget_vanished_allocations(bool (*exists)(uint64_t address))
{
    sweep_blocks(&allocations.live, &allocations.lock, exists, forget_with_context);
}
