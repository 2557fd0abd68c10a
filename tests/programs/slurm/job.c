/* A job's program: names its GPUs, pins until it is refused, and holds on until a file appears.
 * Argument: that file. */

#include <stdio.h>
#include <windows.h>

#include "nvcuda/cuda_api.h"

#define BLOCK_MIB 64
#define SAFETY_STOP_MIB 4096
#define PATIENCE_MS 300000

#define REQUIRE(condition)                                                                                   \
    do                                                                                                       \
    {                                                                                                        \
        if (!(condition)) return printf("failed: %s\n", #condition), 1;                                      \
    } while (0)

static CUresult pin_block(void)
{
    void *block;

    return cuMemHostAlloc(&block, (size_t)BLOCK_MIB << 20, 0);
}

int main(int argc, char **argv)
{
    ULONGLONG deadline = GetTickCount64() + PATIENCE_MS;
    int count, pinned = 0;
    CUcontext context;
    char name[256];

    setvbuf(stdout, NULL, _IONBF, 0);
    REQUIRE(argc == 2 && !cuInit(0) && !cuDeviceGetCount(&count));
    for (int device = 0; device < count; device++)
    {
        REQUIRE(!cuDeviceGetName(name, sizeof(name), device));
        REQUIRE(!cuDevicePrimaryCtxRetain(&context, device) && !cuCtxSetCurrent(context));
        printf("sees %s\n", name);
    }
    while (pinned < SAFETY_STOP_MIB && !pin_block()) pinned += BLOCK_MIB;
    printf("holds %d MiB\n", pinned);

    while (GetFileAttributesA(argv[1]) == INVALID_FILE_ATTRIBUTES)
    {
        REQUIRE(GetTickCount64() < deadline);
        Sleep(100);
    }
    REQUIRE(!cuCtxSynchronize());
    printf("finished\n");
    return 0;
}
