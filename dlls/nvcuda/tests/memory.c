/* Sizes, offsets and addresses beyond 4 GiB, and the legacy 32-bit forms. */

#include "common.h"

#define GRANULE (2 * MIB)
#define GUARD 0xa5a5a5a5u

static const size_t sizes[] = {4 * GIB - 1, 4 * GIB, 5 * GIB + MIB, 8000000000, 8 * GIB};

static size_t free_memory(void)
{
    size_t free_bytes = 0, total = 0;

    CHECK(cuMemGetInfo_v2(&free_bytes, &total));
    ok(free_bytes <= total, "%zu bytes free of %zu\n", free_bytes, total);
    return free_bytes;
}

/* Marks that differ at places 4 GiB apart show any offset that wraps. */
static void check_round_trips(CUdeviceptr base, size_t size)
{
    const size_t offsets[] = {0, (size - 64) % (4 * GIB), size / 2, size - 64};
    uint64_t mark[2], got[2];

    for (size_t i = 0; i < ARRAY_SIZE(offsets); i++)
    {
        mark[0] = offsets[i];
        mark[1] = ~offsets[i];
        CHECK(cuMemcpyHtoD_v2(base + offsets[i], mark, sizeof(mark)));
    }
    for (size_t i = 0; i < ARRAY_SIZE(offsets); i++)
    {
        CHECK(cuMemcpyDtoH_v2(got, base + offsets[i], sizeof(got)));
        ok(got[0] == offsets[i] && got[1] == ~offsets[i], "offset %zu holds the mark of %zu\n", offsets[i],
           (size_t)got[0]);
    }
}

static void check_fills(CUdeviceptr end)
{
    static const uint8_t expected[16] = {0xf1, 0xf1, 0xf1, 0xf1, 0xf3, 0xf2, 0xf3, 0xf2,
                                         0xf7, 0xf6, 0xf5, 0xf4, 0xf1, 0xf1, 0xf1, 0xf1};
    CUdeviceptr start = (end - sizeof(expected)) & ~3ull;
    uint8_t got[sizeof(expected)];

    CHECK(cuMemsetD8_v2(start, 0xf1, 4));
    CHECK(cuMemsetD16_v2(start + 4, 0xf2f3, 2));
    CHECK(cuMemsetD32_v2(start + 8, 0xf4f5f6f7, 1));
    CHECK(cuMemcpyDtoD_v2(start + 12, start, 4));
    CHECK(cuMemcpyDtoH_v2(got, start, sizeof(got)));
    ok(!memcmp(got, expected, sizeof(got)), "wrong bytes at the end of the block\n");
}

static void check_block(const char *kind, CUdeviceptr base, size_t size, size_t free_before)
{
    size_t taken = free_before - free_memory(), range_size = 0;
    CUdeviceptr range_base = 0;

    ok(taken >= size && taken < size + 256 * MIB, "%s: %zu bytes took %zu\n", kind, size, taken);
    CHECK(cuMemGetAddressRange_v2(&range_base, &range_size, base + size - 1));
    ok(range_base == base && range_size == size, "%s: %zu bytes have a range of %zu\n", kind, size,
       range_size);
    observe("%s %zu = range of %zu", kind, size, range_size);
    check_round_trips(base, size);
    check_fills(base + size);
}

static void test_plain(size_t size)
{
    size_t before = free_memory();
    CUdeviceptr base = 0;

    CHECK(cuMemAlloc_v2(&base, size));
    check_block("plain", base, size, before);
    CHECK(cuMemFree_v2(base));
    ok(free_memory() + 64 * MIB > before, "freeing %zu bytes gave too little back\n", size);
}

static void test_pitched(size_t size)
{
    size_t before = free_memory(), pitch = 0, width = MIB - 100, height = (size + MIB - 1) / MIB;
    uint8_t corner[4] = {0};
    CUdeviceptr base = 0;

    CHECK(cuMemAllocPitch_v2(&base, &pitch, width, height, 4));
    observe("pitch for %zu = %zu", size, pitch);
    check_round_trips(base, pitch * height);
    ok(before - free_memory() >= pitch * height, "%zu rows took too little\n", height);
    CHECK(cuMemsetD2D8_v2(base + (height - 2) * pitch + width - 2, pitch, 0xc3, 2, 2));
    CHECK(cuMemcpy2D_v2(&(CUDA_MEMCPY2D){.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                                         .srcDevice = base,
                                         .srcPitch = pitch,
                                         .srcXInBytes = width - 2,
                                         .srcY = height - 2,
                                         .dstMemoryType = CU_MEMORYTYPE_HOST,
                                         .dstHost = corner,
                                         .dstPitch = 2,
                                         .WidthInBytes = 2,
                                         .Height = 2}));
    ok(!memcmp(corner, "\xc3\xc3\xc3\xc3", sizeof(corner)), "wrong bytes in the last rows\n");
    CHECK(cuMemFree_v2(base));
}

static void test_pooled(size_t size)
{
    CUmemPoolProps props = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                            .location.type = CU_MEM_LOCATION_TYPE_DEVICE};
    size_t before = free_memory();
    CUmemoryPool pool = NULL;
    CUdeviceptr base = 0;

    if (!need_version(11020, "pools")) return;
    CHECK(cuMemPoolCreate(&pool, &props));
    CHECK(cuMemAllocFromPoolAsync(&base, size, pool, NULL));
    CHECK(cuStreamSynchronize(NULL));
    check_block("pooled", base, size, before);
    CHECK(cuMemFreeAsync(base, NULL));
    CHECK(cuStreamSynchronize(NULL));
    CHECK(cuMemPoolDestroy(pool));
}

static void test_virtual(size_t asked)
{
    CUmemAllocationProp prop = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                .location.type = CU_MEM_LOCATION_TYPE_DEVICE};
    size_t before = free_memory(), size = (asked + GRANULE - 1) / GRANULE * GRANULE;
    CUmemGenericAllocationHandle handle = 0;
    CUdeviceptr base = 0;
    char kind[64];

    if (!need_version(10020, "virtual memory")) return;
    snprintf(kind, sizeof(kind), "virtual %zu, rounded to", asked);
    CHECK(cuMemAddressReserve(&base, size, 0, 0, 0));
    CHECK(cuMemCreate(&handle, size, &prop, 0));
    CHECK(cuMemMap(base, size, 0, handle, 0));
    CHECK(
        cuMemSetAccess(base, size, &(CUmemAccessDesc){prop.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE}, 1));
    check_block(kind, base, size, before);
    CHECK(cuMemUnmap(base, size));
    CHECK(cuMemRelease(handle));
    CHECK(cuMemAddressFree(base, size));
}

static void expect_byte(CUdeviceptr address, uint8_t expected)
{
    uint8_t got = 0;

    CHECK(cuMemcpyDtoH_v2(&got, address, 1));
    ok(got == expected, "got %#x, expected %#x\n", got, expected);
}

static void test_long_transfers(void)
{
    const size_t length = 4 * GIB + MIB;
    CUdeviceptr base = 0;
    uint8_t *host;

    if (!need_gpu("one fill or copy of more than 4 GiB")) return;
    if (free_memory() < 2 * length + GIB || !(host = calloc(1, length)))
    {
        skip("not enough memory for copies of more than 4 GiB\n");
        return;
    }
    CHECK(cuMemAlloc_v2(&base, 2 * length + 1));
    CHECK(cuMemsetD8_v2(base, 0x11, 2 * length + 1));
    CHECK(cuMemsetD8_v2(base, 0xe2, length));
    expect_byte(base + length - 1, 0xe2);
    expect_byte(base + length, 0x11);
    CHECK(cuMemcpyDtoD_v2(base + length, base, length));
    expect_byte(base + 2 * length - 1, 0xe2);
    expect_byte(base + 2 * length, 0x11);
    CHECK(cuMemcpyDtoH_v2(host, base, length));
    ok(host[length - 1] == 0xe2, "the copy to the host ended early\n");
    host[length - 1] = 0x33;
    CHECK(cuMemcpyHtoD_v2(base, host, length));
    expect_byte(base + length - 1, 0x33);
    CHECK(cuMemFree_v2(base));
    free(host);
}

/* Each 32-bit output sits between guards. */
static void observe_legacy(const char *key, CUresult result, unsigned int *words, bool with_value)
{
    ok(words[0] == GUARD && words[2] == GUARD && words[4] == GUARD, "%s wrote outside its outputs\n", key);
    observe("%s = %d, %#x", key, result, with_value ? words[1] : words[1] != GUARD);
    words[1] = words[3] = GUARD;
}

static void test_legacy(void)
{
    unsigned int words[5] = {GUARD, GUARD, GUARD, GUARD, GUARD};
    CUcontext legacy = NULL;
    CUresult result;

    observe_legacy("legacy total", cuDeviceTotalMem(&words[1], 0), words, true);
    observe_legacy("legacy info", cuMemGetInfo(&words[1], &words[3]), words, false);
    observe_legacy("legacy allocation", cuMemAlloc(&words[1], MIB), words, false);
    if (!need_gpu("a 32-bit context")) return;
    OBSERVE("legacy context", result = cuCtxCreate(&legacy, 0, 0));
    if (result) return;
    observe_legacy("legacy context's info", cuMemGetInfo(&words[1], &words[3]), words, false);
    observe_legacy("legacy context's pitch", cuMemAllocPitch(&words[3], &words[1], 100, 4, 4), words, true);
    observe_legacy("legacy context's allocation", cuMemAlloc(&words[1], MIB), words, false);
    CHECK(cuCtxDestroy_v2(legacy));
}

START_TEST(memory)
{
    CUdeviceptr base;

    if (!start_cuda()) return;
    for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
    {
        if (free_memory() < sizes[i] + 256 * MIB)
        {
            skip("%zu bytes do not fit this GPU\n", sizes[i]);
            continue;
        }
        test_plain(sizes[i]);
        test_pitched(sizes[i]);
        test_pooled(sizes[i]);
        test_virtual(sizes[i]);
    }
    test_long_transfers();
    EXPECT(CUDA_ERROR_OUT_OF_MEMORY, cuMemAlloc_v2(&base, (1ull << 40) + MIB));
    OBSERVE("no bytes", cuMemAlloc_v2(&base, 0));
    OBSERVE("free of a stray pointer", cuMemFree_v2(0x123456789000));
    test_legacy();
}
