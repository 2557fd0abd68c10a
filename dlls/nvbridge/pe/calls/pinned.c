/* The pinned-memory budget. Windows refuses to pin more than about half of RAM and Linux never
 * refuses, so a program that pins until it fails would be killed. */

#include <stdlib.h>

#include "calls.h"

#define MIB (1 << 20)
#define POLL_MS 2
#define GRACE_MS 100
#define TEARDOWN_MS 20000

/* Never held across a wait, or a driver call, which may block or call back. */
static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
static struct map blocks = MAP_OF(struct block); /* the tag is a serial number */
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
    else if (setting && limit < MIB)
        ERR("NVCUDA_PINNED_LIMIT is %s, which is %llu bytes and too small to be meant", debugstr(setting),
            limit);
    if (*params.counter_error)
        ERR("this process keeps a pinned-memory budget of its own, since the shared one cannot be opened: %s",
            params.counter_error);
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

/* Waits for an exiting process's memory: Wine reports the exit before Linux has unpinned anything, which
 * takes seconds, and a program may pin again as soon as it sees its children end. */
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

/* Needs the lock. */
static void forget(uint64_t address)
{
    struct block block;

    if (map_remove(&blocks, address, &block)) release(block.size);
}

/* Lists a pinned block. An address of 0 means that pinning failed, and releases the reservation. */
static void remember(uint64_t address, uint64_t bytes)
{
    struct block *block;

    EnterCriticalSection(&lock);
    forget(address); /* a block still listed here has just been freed by another thread */
    if ((block = map_add(&blocks, address)))
        *block = (struct block){address, bytes, ++last_serial};
    else
        release(bytes);
    LeaveCriticalSection(&lock);
}

void return_vanished_pinned_memory(bool (*exists)(uint64_t address))
{
    sweep_blocks(&blocks, &lock, exists, forget);
}

/* *address is read after the call, since an allocation only then has an address. */
static api_status pin(struct call *call, void *const *address, uint64_t bytes)
{
    struct reserve_pinned_params request = {.bytes = bytes};
    api_status result;

    if (!address || !bytes || !is_open(library_of(call))) return forward_call(call);
    if (!reserve(&request))
    {
        ERR("%s of %s MiB refused: %s MiB of the pinned-memory budget of %s MiB are in use. Set "
            "NVCUDA_PINNED_LIMIT to a size, a percentage or none to change it",
            function_of(call)->name, in_mib(bytes), in_mib(request.in_use), in_mib(limit));
        return library_of(call)->errors.no_memory;
    }
    result = forward_call(call);
    remember(result ? 0 : (uintptr_t)*address, bytes);
    return result;
}

/* Older wineservers keep each shared section in a file. */
static void explain_disk_mapping(const struct call *call, uintptr_t address, uint64_t bytes)
{
    struct find_disk_mapping_params params = {.start = address, .end = address + bytes};

    if (unix_call(unix_find_disk_mapping, &params) || !*params.folder) return;
    ERR("%s failed: the memory is a view of a file in %s, and Linux pins such pages only on tmpfs. Put that "
        "folder on tmpfs; for a section with no file of its own it is the wineserver's",
        function_of(call)->name, debugstr(params.folder));
}

api_status forward_pinning(struct call *call)
{
    uint64_t bytes = get_argument(call, ARG_SIZE);
    void **given = argument_place(call, ARG_TO_PIN);
    api_status result;

    if (!given) return pin(call, (void *)get_argument(call, ARG_NEW_PINNED), bytes);
    lift_write_watch(*given, bytes);
    result = pin(call, given, bytes);
    if (result && result != library_of(call)->errors.no_memory)
        explain_disk_mapping(call, (uintptr_t)*given, bytes);
    return result;
}

api_status forward_unpinning(struct call *call)
{
    uint64_t address = get_argument(call, ARG_TO_UNPIN);
    uint32_t serial_before = last_serial;
    api_status result = forward_call(call);
    const struct block *block;

    if (result) return result;
    EnterCriticalSection(&lock);
    /* If another thread has pinned the same address meanwhile, the listed block is that thread's. */
    if ((block = map_find(&blocks, address)) && last_serial - block->tag >= last_serial - serial_before)
        forget(address);
    LeaveCriticalSection(&lock);
    return result;
}
