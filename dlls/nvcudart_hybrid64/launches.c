/* The Linux runtime's launch only looks up the kernel and calls the driver, and the way to it and back costs
 * as much again. So a thread that has launched a kernel once goes straight to the driver with it. */

#include <stdlib.h>

#include "pe_calls.h"

#define REMEMBERED_BITS 10

struct launched
{
    const void *key;
    CUkernel kernel;
    LONG generation;
};

/* Changes when a key may come to stand for another kernel. */
static volatile LONG generation = 1;
static DWORD thread_table = FLS_OUT_OF_INDEXES;

static BOOL CALLBACK allocate_index(UNUSED INIT_ONCE *once, UNUSED void *argument, UNUSED void **context)
{
    thread_table = FlsAlloc(free);
    return TRUE;
}

/* The place for the key in this thread's table; NULL if there is no table. */
static struct launched *place_of(const void *key, bool makes_table)
{
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    DWORD error = GetLastError();
    struct launched *table;

    if (makes_table) InitOnceExecuteOnce(&once, allocate_index, NULL, NULL);
    if (!(table = FlsGetValue(thread_table)) && makes_table &&
        !FlsSetValue(thread_table, table = calloc(1 << REMEMBERED_BITS, sizeof(*table))))
    {
        free(table);
        table = NULL;
    }
    SetLastError(error);
    return table ? &table[(uintptr_t)key * 0x9e3779b97f4a7c15ull >> (64 - REMEMBERED_BITS)] : NULL;
}

static void remember(const void *key, bool is_handle, LONG now)
{
    struct launched *place = place_of(key, true);
    CUkernel kernel = (CUkernel)key;

    /* The look-up fails for a key that is a handle already, which must not replace the program's last error.
     */
    if (!place || (!is_handle && driver_cudaPeekAtLastError())) return;
    if (!is_handle && driver_cudaGetKernel(&kernel, key))
    {
        driver_cudaGetLastError();
        kernel = (CUkernel)key;
    }
    *place = (struct launched){key, kernel, now};
}

/* All four forms have the same block. */
cudaError_t launch(struct call *call)
{
    const struct cudaLaunchKernel_params *params = (const void *)call;
    const struct launched *known = place_of(params->func, false);
    LONG now = generation;
    CUresult direct = CUDA_SUCCESS;
    cudaError_t result;

    if (known && known->key == params->func && known->generation == now && params->sharedMem <= UINT_MAX &&
        !(direct = (function_of_this(call)->per_thread ? cuLaunchKernel_ptsz : cuLaunchKernel)(
              (CUfunction)known->kernel, params->gridDim.x, params->gridDim.y, params->gridDim.z,
              params->blockDim.x, params->blockDim.y, params->blockDim.z, params->sharedMem, params->stream,
              params->args, NULL)))
        return cudaSuccess;
    /* After a failure, the runtime makes the context that was missing, or gives its own error. */
    if (!(result = forward(call)))
        remember(params->func,
                 call->id == call___cudaLaunchKernel || call->id == call___cudaLaunchKernel_ptsz, now);
    /* Then the first try spoiled the capture. The two APIs number their errors alike. */
    if (direct && result == cudaErrorStreamCaptureInvalidated) return own_error(&this_library, direct);
    return result;
}

cudaError_t forget_launches(struct call *call)
{
    cudaError_t result = forward(call);

    InterlockedIncrement(&generation);
    return result;
}
