/* A mock of NVIDIA's nvcudart_hybrid64.dll, with a runtime that has 13 GPUs and does nothing else. */

#include <stdint.h>
#include <stdio.h>

#define GET_DEVICE_COUNT 3 /* the function's number in CUPTI */

struct request
{
    uint64_t size, number, version;
};

static int get_device_count(int *count)
{
    *count = 13;
    return 0;
}

static int do_nothing(void)
{
    return 0;
}

__declspec(dllexport) void *__cudaGetProcAddress(const struct request *request)
{
    printf("asked for %llu\n", request->number);
    return (uint32_t)request->number == GET_DEVICE_COUNT ? (void *)get_device_count : (void *)do_nothing;
}
