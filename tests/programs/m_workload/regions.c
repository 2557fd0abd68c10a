/* TensorFlow's pool inside M: device regions that double past 4 GiB, where a 32-bit size wraps. */

#include <cuda.h>
#include <string.h>

#include "common/runtime.h"
#include "steps.h"

#define THREAD_COUNT 4
/* No size is a multiple of 4 GiB: a wrapped one would be 0, and fail too plainly. */
#define FIRST_SIZE ((size_t)10 << 20)
#define LAST_SIZE ((size_t)5 << 30)
#define WHOLE_COPY_SIZE (((size_t)4 << 30) + FIRST_SIZE)
#define WINDOW ((size_t)4096)

static __typeof__(cuMemGetAddressRange) *get_address_range;

static bool has_free_memory(size_t needed)
{
    size_t free_bytes, total;

    must(cudart.cudaMemGetInfo(&free_bytes, &total));
    if (free_bytes < needed) skip("%zu bytes are needed, and the GPU has %zu free\n", needed, free_bytes);
    return free_bytes >= needed;
}

static void expect_window(const char *what, const char *device, const void *expected)
{
    char actual[WINDOW];

    download(actual, device, WINDOW);
    ok(!memcmp(actual, expected, WINDOW), "%s: wrong bytes at %p\n", what, (const void *)device);
}

/* Touches only a few pages, so that the mock driver need not back the region. */
static void check_region(char *region, size_t size, int filler)
{
    char *tail = region + size - WINDOW;
    /* Past 4 GiB, where the tail would be if its offset wrapped. */
    char *wrapped = size > UINT32_MAX ? region + (uint32_t)(tail - region) : region;
    float noise[WINDOW / sizeof(float)];
    char filled[WINDOW];
    CUdeviceptr base = 0;
    size_t range = 0;

    must(get_address_range(&base, &range, (CUdeviceptr)(uintptr_t)tail));
    ok(base == (uintptr_t)region && range == size, "%zu bytes at %p read back as %zu at %#llx\n", size,
       (void *)region, range, base);

    memset(filled, filler, WINDOW);
    fill_with_noise(noise, ARRAY_SIZE(noise), filler);
    must(cudart.cudaMemset(tail, filler, WINDOW));
    must(cudart.cudaMemcpy(wrapped, noise, WINDOW, cudaMemcpyHostToDevice));
    expect_window("memset", tail, filled);
    must(cudart.cudaMemcpy(tail, wrapped, WINDOW, cudaMemcpyDeviceToDevice));
    expect_window("copy", tail, noise);
}

static void grow_region(void *filler)
{
    must(cudart.cudaSetDevice(0));
    for (size_t size = FIRST_SIZE; size <= LAST_SIZE; size *= 2)
    {
        char *region;

        must(cudart.cudaMalloc((void **)&region, size));
        check_region(region, size, ++*(int *)filler);
        must(cudart.cudaFree(region));
    }
}

static void grow_regions(void)
{
    struct thread *threads[THREAD_COUNT];
    int fillers[THREAD_COUNT];

    for (int i = 0; i < THREAD_COUNT; i++)
    {
        fillers[i] = 32 * i;
        threads[i] = start_thread(grow_region, &fillers[i]);
    }
    for (int i = 0; i < THREAD_COUNT; i++) join_thread(threads[i]);
}

START_TEST(regions)
{
    load_cudart();
    get_address_range = required_symbol(load_driver(), "cuMemGetAddressRange_v2");
    if (has_free_memory(THREAD_COUNT * LAST_SIZE)) time_step("regions", grow_regions);
}

/* Single calls that each cover more than 4 GiB. Only the whole length carries a byte to the far end. */
static void copy_whole_regions(void)
{
    const size_t size = WHOLE_COPY_SIZE, tail = size - WINDOW;
    char *host = allocate(size, 1), *first, *second, expected[WINDOW];

    must(cudart.cudaMalloc((void **)&first, size));
    must(cudart.cudaMalloc((void **)&second, size));
    must(cudart.cudaMemset(first + tail, 0, WINDOW));
    must(cudart.cudaMemset(second + tail, 0, WINDOW));

    memset(expected, 0x11, WINDOW);
    must(cudart.cudaMemset(first, 0x11, size));
    expect_window("memset", first + tail, expected);
    must(cudart.cudaMemcpy(second, first, size, cudaMemcpyDeviceToDevice));
    expect_window("device to device", second + tail, expected);
    download(host, second, size);
    ok(!memcmp(host + tail, expected, WINDOW), "device to host: the last byte is %#x\n", host[size - 1]);

    memset(host + tail, 0x22, WINDOW);
    must(cudart.cudaMemcpy(first, host, size, cudaMemcpyHostToDevice));
    expect_window("host to device", first + tail, host + tail);

    must(cudart.cudaFree(first));
    must(cudart.cudaFree(second));
    free(host);
}

START_TEST(whole_copies)
{
    load_cudart();
    if (has_free_memory(2 * WHOLE_COPY_SIZE)) time_step("whole_copies", copy_whole_regions);
}
