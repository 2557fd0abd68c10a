/* Write-watched memory, as .NET's heap can be, and untouched memory work wherever plain memory does.
 * Linux has no watches. */

#include "common.h"

#define SIZE (4 * MIB)
#define PAGE_BYTES 4096
#define PATTERN 0x5a

static CUdeviceptr source;
static CUstream stream;
static char *memory;

/* Every page is then watched again. */
static void *untouched_memory(void)
{
#ifdef _WIN32
    if (!memory)
        memory = VirtualAlloc(NULL, SIZE, MEM_COMMIT | MEM_RESERVE | MEM_WRITE_WATCH, PAGE_READWRITE);
    memset(memory, 0, SIZE);
    ResetWriteWatch(memory, SIZE);
#else
    if (!memory) memory = aligned_alloc(PAGE_BYTES, SIZE);
    memset(memory, 0, SIZE);
#endif
    return memory;
}

/* A garbage collector relies on the watch to report them. */
static void expect_written(const char *what, size_t pages)
{
#ifdef _WIN32
    static void *written[SIZE / PAGE_BYTES];
    ULONG_PTR count = ARRAY_SIZE(written);
    DWORD granularity;

    GetWriteWatch(0, memory, SIZE, written, &count, &granularity);
    ok(count == pages, "%s: the watch reports %zu pages, not %zu\n", what, (size_t)count, pages);
#else
    (void)what, (void)pages;
#endif
}

static void expect_copy(const char *what)
{
    size_t wrong = 0;

    CHECK(cuCtxSynchronize());
    for (size_t i = 0; i < SIZE; i++) wrong += memory[i] != PATTERN;
    ok(!wrong, "%s: %zu wrong bytes\n", what, wrong);
    expect_written(what, SIZE / PAGE_BYTES);
}

static void get_version(void *what)
{
    int *version = untouched_memory();

    CHECK(cuDriverGetVersion(version));
    ok(*version == driver_version, "%s: got %d\n", (char *)what, *version);
    expect_written(what, 1);
}

static size_t get_version_for_occupancy(UNUSED int block_size)
{
    get_version("in a callback on the caller's thread");
    return 0;
}

static void test_outputs(void)
{
    int grid, block;

    get_version("an output");
    CHECK(cuLaunchHostFunc(stream, get_version, "in a stream's callback"));
    CHECK(cuStreamSynchronize(stream));
    CHECK(cuOccupancyMaxPotentialBlockSize(&grid, &block, load_kernel("fill"), get_version_for_occupancy, 0,
                                           0));
}

static void test_copies(void)
{
    CUmemcpyAttributes attributes = {.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
    CUdeviceptr target;

    CHECK(cuMemcpyDtoH_v2(untouched_memory(), source, SIZE));
    expect_copy("a copy");
    CHECK(cuMemcpyDtoHAsync_v2(untouched_memory(), source, SIZE, stream));
    expect_copy("an asynchronous copy");

    CHECK(cuMemHostRegister_v2(untouched_memory(), SIZE, 0));
    CHECK(cuMemcpyDtoHAsync_v2(memory, source, SIZE, stream));
    expect_copy("a copy to registered memory");
    CHECK(cuMemHostUnregister(memory));

    /* One of the driver's own threads writes these. */
    if (!need_version(13000, "batched copies")) return;
    target = (CUdeviceptr)untouched_memory();
    CHECK(cuMemcpyBatchAsync_v2(&target, &source, &(size_t){SIZE}, 1, &attributes, &(size_t){0}, 1, stream));
    expect_copy("a batched copy");
}

/* Blocks this large come from the kernel each time, on both systems. */
static void test_fresh_block(void)
{
    size_t size = 64 * MIB, offset = 3 * MIB + 1, wrong = 0;
    char *block = calloc(1, size);

    block[offset - 1] = 1;
    CHECK(cuMemcpyDtoHAsync_v2(block + offset, source, SIZE, stream));
    CHECK(cuStreamSynchronize(stream));
    for (size_t i = 0; i < size; i++) wrong += block[i] != (i - offset < SIZE ? PATTERN : i == offset - 1);
    ok(!wrong, "%zu wrong bytes\n", wrong);
    free(block);
}

START_TEST(page)
{
    if (!start_cuda()) return;
    CHECK(cuStreamCreate(&stream, CU_STREAM_DEFAULT));
    CHECK(cuMemAlloc_v2(&source, SIZE));
    CHECK(cuMemsetD8_v2(source, PATTERN, SIZE));
    test_copies(); /* first, while no callback has started a callback thread */
    test_outputs();
    test_fresh_block();
}
