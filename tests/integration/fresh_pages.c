/* Shows how much of an untouched block is in RAM after a copy that the driver refuses, and so never writes.
 */

#include "scenarios.h"

#include <psapi.h>

#define PAGE_BYTES 4096
#define BLOCK (8 * MIB)
#define NO_SOURCE 0x10
#define THREADS 8

static char *fresh_block(size_t size, DWORD flags, DWORD protection)
{
    return VirtualAlloc(NULL, size, MEM_COMMIT | MEM_RESERVE | flags, protection);
}

static bool is_resident(char *address)
{
    PSAPI_WORKING_SET_EX_INFORMATION page = {.VirtualAddress = address};

    return QueryWorkingSetEx(GetCurrentProcess(), &page, sizeof(page)) && page.VirtualAttributes.Valid;
}

/* The first page is there when the call returns, or none will be. Other threads bring the rest. */
static void show(const char *name, char *block, size_t size, size_t awaited)
{
    size_t resident = 0;

    for (size_t offset = 0; offset < size; offset += PAGE_BYTES)
    {
        while (offset < awaited && resident && !is_resident(block + offset)) Sleep(1);
        resident += is_resident(block + offset) ? PAGE_BYTES : 0;
    }
    printf("%s = %zu\n", name, resident);
    VirtualFree(block, 0, MEM_RELEASE);
}

static char *after_a_copy(char *block, size_t size)
{
    EXPECT(CUDA_ERROR_INVALID_VALUE, cuMemcpyDtoH_v2(block, NO_SOURCE, size));
    return block;
}

static char *after_rows(char *block, size_t width)
{
    CUDA_MEMCPY2D rows = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                          .srcDevice = NO_SOURCE,
                          .srcPitch = width,
                          .dstMemoryType = CU_MEMORYTYPE_HOST,
                          .dstHost = block,
                          .dstPitch = PAGE_BYTES,
                          .WidthInBytes = width,
                          .Height = BLOCK / PAGE_BYTES};

    EXPECT(CUDA_ERROR_INVALID_VALUE, cuMemcpy2D_v2(&rows));
    return block;
}

static char *plain(size_t size)
{
    return fresh_block(size, 0, PAGE_READWRITE);
}

START_TEST(unprepared)
{
    if (!start_cuda()) return;
    show("small", after_a_copy(plain(BLOCK), MIB / 2), BLOCK, 0);
    show("too long", after_a_copy(plain(BLOCK), BLOCK + PAGE_BYTES), BLOCK, 0);
    show("wrapping around", after_a_copy(plain(BLOCK), SIZE_MAX), BLOCK, 0);
    show("read-only", after_a_copy(fresh_block(BLOCK, 0, PAGE_READONLY), BLOCK), BLOCK, 0);
    show("watched", after_a_copy(fresh_block(BLOCK, MEM_WRITE_WATCH, PAGE_READWRITE), BLOCK), BLOCK, 0);
    show("a column", after_rows(plain(BLOCK), PAGE_BYTES / 4), BLOCK, 0);
}

/* prepared SIZE AWAITED [WIDTH]: one copy of BLOCK bytes, since a second might find the helpers busy. */
START_TEST(prepared)
{
    size_t size = number_argument(0);
    char *block = plain(size);

    if (!start_cuda()) return;
    block = argument(2) ? after_rows(block, number_argument(2)) : after_a_copy(block, BLOCK);
    show("resident", block, size, number_argument(1));
}

static void copy_and_free(void *source)
{
    CHECK(cuCtxSetCurrent(context));
    for (int round = 0; round < 20; round++)
    {
        char *block = plain(2 * BLOCK);

        block[2 * BLOCK - 1] = 1;
        CHECK(cuMemcpyDtoH_v2(block, (CUdeviceptr)source, BLOCK));
        ok(block[0] == 7 && !memcmp(block, block + 1, BLOCK - 1), "the copy is wrong\n");
        ok(!block[BLOCK] && block[2 * BLOCK - 1] == 1, "the rest has changed\n");
        VirtualFree(block, 0, MEM_RELEASE);
    }
}

/* Blocks are freed, and the process ends, while their pages are still being prepared. */
START_TEST(hurried)
{
    struct thread *threads[THREADS];
    CUdeviceptr source = 0;

    if (!start_cuda()) return;
    CHECK(cuMemAlloc_v2(&source, BLOCK));
    CHECK(cuMemsetD8_v2(source, 7, BLOCK));
    for (int i = 0; i < THREADS; i++) threads[i] = start_thread(copy_and_free, (void *)source);
    for (int i = 0; i < THREADS; i++) join_thread(threads[i]);
    after_a_copy(plain(GIB), GIB);
}

const struct test winetest_testlist[] = {LIST(unprepared), LIST(prepared), LIST(hurried), {NULL, NULL}};
