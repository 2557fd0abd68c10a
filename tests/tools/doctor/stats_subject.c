/* Makes a known set of calls. With an argument it then hangs in cuStreamSynchronize. */

#include <stdlib.h>
#include <windows.h>

#include "nvcuda/cuda_api.h"

#define MIB (1 << 20)

static void require(CUresult result)
{
    if (result) exit(1);
}

static void CUDA_CB block(__attribute__((unused)) void *data)
{
    Sleep(INFINITE);
}

int main(int argc, __attribute__((unused)) char **argv)
{
    CUdeviceptr first, second;
    CUcontext context;
    CUdevice device;
    CUstream stream;
    void *pinned;

    require(cuInit(0));
    require(cuDeviceGet(&device, 0));
    require(cuDevicePrimaryCtxRetain(&context, device));
    require(cuCtxSetCurrent(context));
    require(cuMemAlloc_v2(&first, 3 * MIB));
    require(cuMemAlloc_v2(&second, 5 * MIB));
    require(cuMemFree_v2(second));
    require(cuMemHostAlloc(&pinned, 2 * MIB, 0));
    require(cuMemFreeHost(pinned));
    /* More failures than the file keeps, and a last one that differs. */
    for (int i = 0; i < 20; i++) cuDeviceGet(&device, 1000);
    cuInit(1);
    if (argc < 2) return 0;
    require(cuStreamCreate(&stream, 0));
    require(cuLaunchHostFunc(stream, block, NULL));
    return cuStreamSynchronize(stream);
}
