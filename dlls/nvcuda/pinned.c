/* The pinned-memory budget. Windows refuses to pin more than about half of RAM and Linux never
 * refuses, so a program that pins until it fails would be killed. */

#include <stdlib.h>

#include "nvcuda_private.h"

#include "block_table.h"

#define MIB (1024.0 * 1024.0)

/* Never held across a driver call, which may block or call back. */
static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
static struct block_table blocks; /* the tag is a serial number */
static volatile uint32_t last_serial;
static uint64_t limit;

static void open_budget(void)
{
    WCHAR *wide = read_setting(L"NVCUDA_PINNED_LIMIT");
    char *setting = wide ? narrow(CP_UTF8, wide) : NULL;
    struct open_budget_params params = {.setting = setting};

    unix_call(unix_open_budget, &params);
    limit = params.limit;
    if (params.bad_setting)
        ERR("NVCUDA_PINNED_LIMIT is %s, not a size like 4G, a percentage or none; using the default of %.0f "
            "MiB",
            debugstr(setting), limit / MIB);
    if (*params.account_error)
        ERR("this process keeps a pinned-memory budget of its own, since the shared one cannot be opened: %s",
            params.account_error);
    free(setting);
    free(wide);
}

static bool try_reserve(uint64_t bytes, uint64_t *in_use)
{
    static bool opened;
    bool granted;

    EnterCriticalSection(&lock);
    if (!opened) open_budget();
    opened = true;
    granted = unixlib.direct->reserve_pinned(bytes, in_use);
    LeaveCriticalSection(&lock);
    return granted;
}

/* Needs the lock. */
static void release(uint64_t bytes)
{
    if (bytes) unixlib.direct->release_pinned(bytes);
}

/* With no address, the reservation is returned. */
static void remember(uint64_t address, uint64_t bytes)
{
    EnterCriticalSection(&lock);
    /* A block still listed here has just been freed by another thread. */
    release(block_table_take(&blocks, address).size);
    if (!address || !block_table_add(&blocks, (struct block){address, bytes, ++last_serial})) release(bytes);
    LeaveCriticalSection(&lock);
}

void return_vanished_pinned_memory(void)
{
    struct block *list;
    size_t count;

    EnterCriticalSection(&lock);
    list = block_table_list(&blocks);
    count = list ? blocks.count : 0;
    LeaveCriticalSection(&lock);

    for (size_t i = 0; i < count; i++)
    {
        const struct block *now;

        if (driver_knows_address(list[i].address)) continue;
        EnterCriticalSection(&lock);
        if ((now = block_table_find(&blocks, list[i].address)) && now->tag == list[i].tag)
            release(block_table_take(&blocks, list[i].address).size);
        LeaveCriticalSection(&lock);
    }
    free(list);
}

/* The address is read after the call, which may be what stores it. */
static CUresult pin(struct call *call, void *const *address, uint64_t bytes)
{
    uint64_t in_use = 0;
    CUresult result;

    if (!address || !bytes || !driver_is_open()) return forward(call);
    if (!try_reserve(bytes, &in_use))
    {
        ERR("%s of %.1f MiB refused: %.1f MiB of the pinned-memory budget of %.1f MiB are in use. Set "
            "NVCUDA_PINNED_LIMIT to a size, a percentage or none to change it",
            functions[call->id].name, bytes / MIB, in_use / MIB, limit / MIB);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    result = forward(call);
    remember(result ? 0 : (uintptr_t)*address, bytes);
    return result;
}

static CUresult unpin(struct call *call, const void *address)
{
    uint32_t serial_before = last_serial;
    CUresult result = forward(call);
    const struct block *block;

    if (result) return result;
    EnterCriticalSection(&lock);
    /* Another thread may already have been given the same address, and then has unlisted the old block. */
    if ((block = block_table_find(&blocks, (uintptr_t)address)) &&
        last_serial - block->tag >= last_serial - serial_before)
        release(block_table_take(&blocks, (uintptr_t)address).size);
    LeaveCriticalSection(&lock);
    return result;
}

CUresult wrap_cuMemHostAlloc(struct cuMemHostAlloc_params *params)
{
    return pin(&params->call, params->pp, params->bytesize);
}

CUresult wrap_cuMemAllocHost(struct cuMemAllocHost_params *params)
{
    return pin(&params->call, params->pp, params->bytesize);
}

CUresult wrap_cuMemAllocHost_v2(struct cuMemAllocHost_v2_params *params)
{
    return pin(&params->call, params->pp, params->bytesize);
}

CUresult wrap_cuMemHostRegister(struct cuMemHostRegister_params *params)
{
    return pin(&params->call, &params->p, params->bytesize);
}

CUresult wrap_cuMemFreeHost(struct cuMemFreeHost_params *params)
{
    return unpin(&params->call, params->p);
}

CUresult wrap_cuMemHostUnregister(struct cuMemHostUnregister_params *params)
{
    return unpin(&params->call, params->p);
}
