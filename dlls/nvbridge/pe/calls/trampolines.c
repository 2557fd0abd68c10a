/* One permanent native trampoline for each distinct Windows function.
 *
 * The driver gives no notice when it drops a callback: graphs copy it, and a context error discards it.
 * So nothing is kept for a single registration, and the program's data pointer goes to the driver as is. */

#include <string.h>

#include "calls.h"

#define TRAMPOLINES_PER_BLOCK 1024
#define BUCKETS 4096

struct trampoline
{
    void *deliver;
    uint64_t (*function)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);
    callback_adapter adapter;
    struct trampoline *next;
};

/* Passes the trampoline as a sixth System V argument, and jumps to its first member. */
struct __attribute__((packed)) trampoline_code
{
    uint8_t lea_r9[3];
    int32_t distance;
    uint8_t jmp_r9[3];
    uint8_t padding[sizeof(struct trampoline) - 10];
};

struct trampoline_block
{
    struct trampoline_code code[TRAMPOLINES_PER_BLOCK];
    struct trampoline trampolines[TRAMPOLINES_PER_BLOCK];
    struct trampoline_block *older;
    size_t used;
};

static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
static struct trampoline_block *newest;
static struct trampoline *buckets[BUCKETS];

static bool add_block(void)
{
    static const struct trampoline_code code = {
        .lea_r9 = {0x4c, 0x8d, 0x0d},
        .distance = offsetof(struct trampoline_block, trampolines) - offsetof(struct trampoline_code, jmp_r9),
        .jmp_r9 = {0x41, 0xff, 0x21},
    };
    struct trampoline_block *block =
        VirtualAlloc(NULL, sizeof(*block), MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE);
    DWORD old_protection;

    if (!block) return false;
    for (size_t i = 0; i < TRAMPOLINES_PER_BLOCK; i++) block->code[i] = code;
    if (!VirtualProtect(block->code, sizeof(block->code), PAGE_EXECUTE_READ, &old_protection))
    {
        VirtualFree(block, 0, MEM_RELEASE);
        return false;
    }
    block->older = newest;
    newest = block;
    return true;
}

static struct trampoline *find_or_add(void *function, callback_adapter adapter)
{
    struct trampoline **bucket = &buckets[((uintptr_t)function * 0x9e3779b97f4a7c15ull >> 32) % BUCKETS],
                      *trampoline;

    for (trampoline = *bucket; trampoline; trampoline = trampoline->next)
        if (trampoline->function == function && trampoline->adapter == adapter) return trampoline;
    if ((!newest || newest->used == TRAMPOLINES_PER_BLOCK) && !add_block()) return NULL;
    trampoline = &newest->trampolines[newest->used++];
    *trampoline = (struct trampoline){unixlib.deliver_callback, function, adapter, *bucket};
    return *bucket = trampoline;
}

api_status use_trampoline(const struct call *call, void *function)
{
    struct trampoline *trampoline;
    char *address;

    memcpy(&address, function, sizeof(address));
    if (!address) return 0;
    EnterCriticalSection(&lock);
    trampoline = find_or_add(address, function_of(call)->adapter);
    LeaveCriticalSection(&lock);
    if (!trampoline)
    {
        ERR("cannot allocate executable memory for a callback (error %lu)", GetLastError());
        return own_error(library_of(call), library_of(call)->errors.no_memory);
    }
    address = (char *)trampoline - offsetof(struct trampoline_block, trampolines);
    memcpy(function, &address, sizeof(address));
    return 0;
}

void restore_function(void *function)
{
    uintptr_t address;

    memcpy(&address, function, sizeof(address));
    EnterCriticalSection(&lock);
    for (struct trampoline_block *block = newest; block; block = block->older)
    {
        size_t index = (address - (uintptr_t)block->code) / sizeof(struct trampoline_code);

        if (index < block->used) memcpy(function, &block->trampolines[index].function, sizeof(void *));
    }
    LeaveCriticalSection(&lock);
}

void run_callback(struct callback *callback)
{
    const struct trampoline *trampoline = callback->trampoline;
    const uint64_t *args = callback->args;

    /* On Linux, the output of earlier kernels appears before a stream callback runs. */
    write_kernel_output();
    if (!trampoline && args[0] == TOUCH_PAGE)
        callback->result = touch_page((void *)args[1], args[2]);
    else if (!trampoline)
        callback->result = library_of((void *)args[1])->serve_linux((void *)args[1]);
    else if (trampoline->adapter)
        callback->result = trampoline->adapter(trampoline->function, args);
    else
        callback->result = trampoline->function(args[0], args[1], args[2], args[3], args[4]);
}
