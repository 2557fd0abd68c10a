/* The calls that may end a context. */

#include "private.h"

static CUresult sweep(CUresult result)
{
    sweep_modules();
    sweep_pinned();
    sweep_blocks(NULL);
    return result;
}

/* Every runtime ends its context as it detaches. The process's end does that without waiting for kernels. */
#define END(call) (shared->has_detached ? CUDA_SUCCESS : sweep(call))

CUresult wrap_cuCtxDestroy(__typeof__(cuCtxDestroy) *driver, CUcontext context)
{
    return END(driver(context));
}

CUresult wrap_cuCtxDetach(__typeof__(cuCtxDetach) *driver, CUcontext context)
{
    return END(driver(context));
}

CUresult wrap_cuDevicePrimaryCtxRelease(__typeof__(cuDevicePrimaryCtxRelease) *driver, CUdevice device)
{
    return END(driver(device));
}

CUresult wrap_cuDevicePrimaryCtxReset(__typeof__(cuDevicePrimaryCtxReset) *driver, CUdevice device)
{
    return END(driver(device));
}
