/* The pinned-memory budget. Windows refuses to pin more than about half of RAM and Linux never
 * refuses, so a program that pins until it fails would be killed. */

#include <stdlib.h>

#include "nvcuda_private.h"

#include "block_table.h"

#define MIB (1 << 20)
#define POLL_MS 2
#define GRACE_MS 100
#define TEARDOWN_MS 20000

/* Never held across a wait, or a driver call, which may block or call back. */
static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
static struct block_table blocks; /* the tag is a serial number */
static volatile uint32_t last_serial;
static uint64_t limit;

#define in_mib(bytes) debugstr_quotient(bytes, MIB, 1)

static void open_budget(void)
{
    WCHAR *wide = read_setting(L"NVCUDA_PINNED_LIMIT");
    char *setting = wide ? narrow(CP_UTF8, wide) : NULL;
    struct open_budget_params params = {.setting = setting};

    unix_call(unix_open_budget, &params);
    limit = params.limit;
    if (params.bad_setting)
        ERR("NVCUDA_PINNED_LIMIT is %s, not a size like 4G, a percentage or none; using the default of %llu "
            "MiB",
            debugstr(setting), (limit + MIB / 2) / MIB);
    if (*params.account_error)
        ERR("this process keeps a pinned-memory budget of its own, since the shared one cannot be opened: %s",
            params.account_error);
    free(setting);
    free(wide);
}

static void try_reserve(struct reserve_pinned_params *request)
{
    static bool opened;

    EnterCriticalSection(&lock);
    if (!opened) open_budget();
    opened = true;
    unix_call(unix_reserve_pinned, request);
    LeaveCriticalSection(&lock);
}

/* Wine reports a process as ended just before Linux starts on it, and unpinning its memory takes seconds.
 * M pins again as soon as its testers are reported. */
static bool reserve(struct reserve_pinned_params *request)
{
    for (int waited = 0, quiet = 0;; waited += POLL_MS)
    {
        try_reserve(request);
        if (request->outcome == RESERVATION_GRANTED) return true;
        quiet = request->outcome == RESERVATION_BEHIND_AN_EXIT ? 0 : quiet + POLL_MS;
        if (request->outcome == RESERVATION_EXCEEDS_BUDGET || quiet > GRACE_MS || waited > TEARDOWN_MS)
            return false;
        Sleep(POLL_MS);
    }
}

/* Needs the lock. */
static void release(uint64_t bytes)
{
    if (bytes) unix_call(unix_release_pinned, &bytes);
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
    struct reserve_pinned_params request = {.bytes = bytes};
    CUresult result;

    if (!address || !bytes || !driver_is_open()) return forward(call);
    if (!reserve(&request))
    {
        ERR("%s of %s MiB refused: %s MiB of the pinned-memory budget of %s MiB are in use. Set "
            "NVCUDA_PINNED_LIMIT to a size, a percentage or none to change it",
            functions[call->id].name, in_mib(bytes), in_mib(request.in_use), in_mib(limit));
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
    lift_write_watch(params->p, params->bytesize);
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
