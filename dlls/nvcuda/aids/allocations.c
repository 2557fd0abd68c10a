/* The live blocks and the last freed ones, for the memory peaks and the pointer check. */

#include <stdlib.h>

#include "aids.h"

struct allocations allocations = {.lock = STATIC_CRITICAL_SECTION};

/* How a function changes the set of blocks, by the names of its parameters. */
struct effect
{
    enum
    {
        NO_EFFECT,
        STORES_ADDRESS,
        TAKES_ADDRESS,
        FREES
    } action;
    enum block_kind kind;
    const char *address, *size;
};

static const struct effect effects[call_count] = {
    [call_cuMemAlloc_v2] = {STORES_ADDRESS, DEVICE_BLOCK, "dptr", "bytesize"},
    [call_cuMemAllocPitch_v2] = {STORES_ADDRESS, DEVICE_BLOCK, "dptr", "Height"},
    [call_cuMemAllocManaged] = {STORES_ADDRESS, DEVICE_BLOCK, "dptr", "bytesize"},
    [call_cuMemAllocAsync] = {STORES_ADDRESS, DEVICE_BLOCK, "dptr", "bytesize"},
    [call_cuMemAllocAsync_ptsz] = {STORES_ADDRESS, DEVICE_BLOCK, "dptr", "bytesize"},
    [call_cuMemAllocFromPoolAsync] = {STORES_ADDRESS, DEVICE_BLOCK, "dptr", "bytesize"},
    [call_cuMemAllocFromPoolAsync_ptsz] = {STORES_ADDRESS, DEVICE_BLOCK, "dptr", "bytesize"},
    [call_cuMemMap] = {TAKES_ADDRESS, DEVICE_BLOCK, "ptr", "size"},
    [call_cuMemAllocHost_v2] = {STORES_ADDRESS, PINNED_BLOCK, "pp", "bytesize"},
    [call_cuMemHostAlloc] = {STORES_ADDRESS, PINNED_BLOCK, "pp", "bytesize"},
    [call_cuMemHostRegister] = {TAKES_ADDRESS, PINNED_BLOCK, "p", "bytesize"},
    [call_cuMemHostRegister_v2] = {TAKES_ADDRESS, PINNED_BLOCK, "p", "bytesize"},
    [call_cuMemFree_v2] = {FREES, DEVICE_BLOCK, "dptr", ""},
    [call_cuMemFreeAsync] = {FREES, DEVICE_BLOCK, "dptr", ""},
    [call_cuMemFreeAsync_ptsz] = {FREES, DEVICE_BLOCK, "dptr", ""},
    [call_cuMemUnmap] = {FREES, DEVICE_BLOCK, "ptr", "size"},
    [call_cuMemFreeHost] = {FREES, PINNED_BLOCK, "p", ""},
    [call_cuMemHostUnregister] = {FREES, PINNED_BLOCK, "p", ""},
};

static struct block take(uint64_t address)
{
    struct block block;

    EnterCriticalSection(&allocations.lock);
    block = block_table_take(&allocations.live, address);
    allocations.bytes[block.tag] -= block.size;
    stats_memory(allocations.bytes[DEVICE_BLOCK], allocations.bytes[PINNED_BLOCK]);
    LeaveCriticalSection(&allocations.lock);
    return block;
}

static void add(struct block block)
{
    if (!block.address) return;
    EnterCriticalSection(&allocations.lock);
    take(block.address);
    if (block_table_add(&allocations.live, block)) allocations.bytes[block.tag] += block.size;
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

bool changes_allocations(const struct call *call)
{
    return effects[call->id].action != NO_EFFECT;
}

static CUresult track_free(struct call *call, uint64_t address, uint64_t size)
{
    /* Unlist it first: once it is free, another thread may be given the same address. */
    struct block block = take(address);
    CUresult result = functions[call->id].body(call);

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
    const struct effect *effect = &effects[call->id];
    uint64_t address = named_argument(call, effect->address, 0), size = named_argument(call, effect->size, 0);
    CUresult result;

    if (effect->action == FREES) return track_free(call, address, size);
    if ((result = functions[call->id].body(call)) || !address) return result;
    if (call->id == call_cuMemAllocPitch_v2) size *= *((struct cuMemAllocPitch_v2_params *)call)->pPitch;
    add((struct block){effect->action == STORES_ADDRESS ? *(uint64_t *)address : address, size,
                       effect->kind});
    return result;
}

void forget_vanished_allocations(void)
{
    struct block *list;
    size_t count;

    EnterCriticalSection(&allocations.lock);
    list = block_table_list(&allocations.live);
    count = list ? allocations.live.count : 0;
    LeaveCriticalSection(&allocations.lock);
    for (size_t i = 0; i < count; i++)
        if (!driver_knows_address(list[i].address)) remember_freed(take(list[i].address), true);
    free(list);
}
