/* Shows how much of an untouched block is in RAM after a copy that the driver refuses, and so never writes.
 */

#include "scenarios.h"

#include <psapi.h>

#define PAGE_BYTES 4096
#define BLOCK (8 * MIB)
#define NO_SOURCE 0x10

static char *fresh_block(size_t size, DWORD flags, DWORD protection)
{
    return VirtualAlloc(NULL, size, MEM_COMMIT | MEM_RESERVE | flags, protection);
}

static void show(const char *name, char *block, size_t size)
{
    size_t resident = 0;

    for (size_t offset = 0; offset < size; offset += PAGE_BYTES)
    {
        PSAPI_WORKING_SET_EX_INFORMATION page = {.VirtualAddress = block + offset};

        ok(QueryWorkingSetEx(GetCurrentProcess(), &page, sizeof(page)), "error %lu\n", GetLastError());
        resident += page.VirtualAttributes.Valid ? PAGE_BYTES : 0;
    }
    printf("%s = %zu\n", name, resident);
    VirtualFree(block, 0, MEM_RELEASE);
}

static void copy(const char *name, char *block, size_t block_size, size_t size)
{
    EXPECT(CUDA_ERROR_INVALID_VALUE, cuMemcpyDtoH_v2(block, NO_SOURCE, size));
    show(name, block, block_size);
}

static void copy_rows(const char *name, size_t width)
{
    CUDA_MEMCPY2D rows = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                          .srcDevice = NO_SOURCE,
                          .srcPitch = width,
                          .dstMemoryType = CU_MEMORYTYPE_HOST,
                          .dstHost = fresh_block(BLOCK, 0, PAGE_READWRITE),
                          .dstPitch = PAGE_BYTES,
                          .WidthInBytes = width,
                          .Height = BLOCK / PAGE_BYTES};

    EXPECT(CUDA_ERROR_INVALID_VALUE, cuMemcpy2D_v2(&rows));
    show(name, rows.dstHost, BLOCK);
}

START_TEST(refused_copies)
{
    if (!start_cuda()) return;
    copy("whole", fresh_block(BLOCK, 0, PAGE_READWRITE), BLOCK, BLOCK);
    copy("an eighth", fresh_block(8 * BLOCK, 0, PAGE_READWRITE), 8 * BLOCK, BLOCK);
    copy("huge", fresh_block(32 * BLOCK, 0, PAGE_READWRITE), 32 * BLOCK, 32 * BLOCK);
    copy("small", fresh_block(BLOCK, 0, PAGE_READWRITE), BLOCK, MIB / 2);
    copy("too long", fresh_block(BLOCK, 0, PAGE_READWRITE), BLOCK, BLOCK + PAGE_BYTES);
    copy("wrapping around", fresh_block(BLOCK, 0, PAGE_READWRITE), BLOCK, SIZE_MAX);
    copy("read-only", fresh_block(BLOCK, 0, PAGE_READONLY), BLOCK, BLOCK);
    copy("watched", fresh_block(BLOCK, MEM_WRITE_WATCH, PAGE_READWRITE), BLOCK, BLOCK);
    copy_rows("rows", PAGE_BYTES - 256);
    copy_rows("a column", PAGE_BYTES / 4);
}

const struct test winetest_testlist[] = {LIST(refused_copies), {NULL, NULL}};
