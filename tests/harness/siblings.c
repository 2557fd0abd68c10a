/* See siblings.h. */

#include "siblings.h"

#include <malloc.h>
#ifndef _WIN32
#include <sys/mman.h>
#include <unistd.h>
#endif

#define EDGE 0x10000
/* The C library's heap grows in steps, and the real libraries keep some memory on Linux too. */
#define RESIDENT_SLACK ((on_mock_driver ? 1 : 32) * MIB)
/* The real decoder's threads take 100 MiB in the first few, on Linux too. */
#define SETTLING_ROUNDS 4

struct holdings
{
    int64_t device, resident, windows_heap, next_handle;
};

bool start_context(void)
{
    const char *runtime = getenv("NVCUDA_TEST_CUDART");
    CUcontext made = NULL;

    if (runtime)
    {
        CHECK(((int (*)(void *))library_symbol(open_library(runtime), "cudaFree"))(NULL));
        CHECK(cuCtxGetCurrent(&made));
    }
    if (!start_cuda()) return false;
    if (runtime) ok(made == context, "the runtime made the context %p\n", (void *)made);
    return true;
}

static struct holdings count_holdings(void)
{
    struct holdings now = {.resident = (int64_t)resident_bytes()};
    size_t available = 0, total = 0;
#ifdef _WIN32
    HANDLE handle = CreateEventA(NULL, FALSE, FALSE, NULL);

    now.next_handle = (intptr_t)handle;
    CloseHandle(handle);
    for (_HEAPINFO block = {0}; _heapwalk(&block) == _HEAPOK;)
        if (block._useflag == _USEDENTRY) now.windows_heap += (int64_t)block._size;
#else
    close((int)(now.next_handle = dup(STDOUT_FILENO)));
#endif
    CHECK(cuMemGetInfo_v2(&available, &total));
    now.device = (int64_t)(total - available);
    return now;
}

static struct holdings holdings_after(int rounds, void (*run_round)(void))
{
    for (int i = 0; i < rounds && !winetest_get_failures(); i++) run_round();
    return count_holdings();
}

/* Wine 10's heap sets blocks aside, once, for each size in heavy use. Only a leak never levels off. */
static bool heap_levels_off(int rounds, void (*run_round)(void))
{
    for (int i = 0; i < 20; i++)
    {
        int64_t before = count_holdings().windows_heap;

        if (holdings_after(rounds, run_round).windows_heap - before < rounds) return true;
    }
    return false;
}

/* Once more, in case the real libraries had not settled. */
static bool resident_levels_off(int rounds, void (*run_round)(void))
{
    int64_t before = count_holdings().resident;

    return holdings_after(rounds, run_round).resident - before < (int64_t)RESIDENT_SLACK;
}

int64_t check_no_host_leak(const char *what, int rounds, void (*run_round)(void))
{
    struct holdings before = holdings_after(rounds / 10 + SETTLING_ROUNDS, run_round);
    struct holdings after = holdings_after(rounds, run_round);

    trace("%d rounds of %s: %+d KiB resident\n", rounds, what,
          (int)((after.resident - before.resident) / 1024));
    ok(after.windows_heap - before.windows_heap < rounds || heap_levels_off(rounds, run_round),
       "%s: leaked %d heap bytes\n", what, (int)(after.windows_heap - before.windows_heap));
    ok(after.next_handle <= before.next_handle, "%s: leaked handles\n", what);
    /* The debug options keep a record of each call. */
    if (!getenv("NVCUDA_TIMELINE"))
        ok(after.resident - before.resident < (int64_t)RESIDENT_SLACK ||
               resident_levels_off(rounds, run_round),
           "%s: leaked memory\n", what);
    return after.device - before.device;
}

void check_no_leak(const char *what, int rounds, void (*run_round)(void))
{
    long long taken = check_no_host_leak(what, rounds, run_round);

    ok(taken <= 0, "%s: leaked %lld device bytes\n", what, taken);
}

void *at_edge(const void *data, size_t size)
{
    static char *pages;
#ifdef _WIN32
    DWORD old;

    if (!pages) pages = VirtualAlloc(NULL, 2 * EDGE, MEM_RESERVE, PAGE_NOACCESS);
    VirtualAlloc(pages, EDGE, MEM_COMMIT, PAGE_READWRITE);
    memcpy(pages + EDGE - size, data, size);
    VirtualProtect(pages, EDGE, PAGE_READONLY, &old);
#else
    if (!pages) pages = mmap(NULL, 2 * EDGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages, EDGE, PROT_READ | PROT_WRITE);
    memcpy(pages + EDGE - size, data, size);
    mprotect(pages, EDGE, PROT_READ);
#endif
    return pages + EDGE - size;
}
