/* The back end that works everywhere: the bytes travel through pinned host memory, and the CPU waits for each
 * copy. */

#include <stdlib.h>

#include "cuda_copy.h"
#include "staging.h"

struct host_copy
{
    struct staging staging;
    struct cuda_copy cuda;
};

static CUresult direct3d_error(const struct call *call, HRESULT failure)
{
    bool is_lost = failure == DXGI_ERROR_DEVICE_REMOVED || failure == DXGI_ERROR_DEVICE_RESET ||
                   failure == DXGI_ERROR_DEVICE_HUNG;

    if (failure == DIRECT3D_HAS_EXITED)
        return reject(call, CUDA_ERROR_DEINITIALIZED, "the process is exiting");
    ERR("%s: %s, with error %#lx", function_of(call)->name,
        is_lost ? "the Direct3D device is lost" : "Direct3D failed", failure);
    return failure == E_OUTOFMEMORY ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_ERROR_UNKNOWN;
}

static CUresult open_host_copy(const struct call *call, struct resource *resource)
{
    struct host_copy *copy = resource->state = calloc(1, sizeof(*copy));
    HRESULT failure;

    if (!copy) return CUDA_ERROR_OUT_OF_MEMORY;
    failure = open_staging(&copy->staging, resource->direct3d, &resource->shape);
    return failure ? direct3d_error(call, failure) : open_cuda_copy(&copy->cuda, resource);
}

static void close_host_copy(struct resource *resource)
{
    struct host_copy *copy = resource->state;

    if (!copy) return;
    close_cuda_copy(&copy->cuda, !resource->has_lost_context);
    close_staging(&copy->staging);
    free(copy);
}

static CUresult copy_in(const struct call *call, struct resource *resource)
{
    bool is_discarded = resource->map_flags == CU_GRAPHICS_MAP_RESOURCE_FLAGS_WRITE_DISCARD;
    struct host_copy *copy = resource->state;
    HRESULT failure = check_device(&copy->staging);

    if (!failure && !is_discarded) failure = read_resource(&copy->staging, &resource->shape, copy->cuda.host);
    return failure ? direct3d_error(call, failure) : fill_views(&copy->cuda, is_discarded);
}

static CUresult wait_for_stream(UNUSED struct resource *resource, CUstream stream)
{
    return driver_cuStreamSynchronize(stream);
}

static CUresult copy_out(const struct call *call, struct resource *resource)
{
    struct host_copy *copy = resource->state;
    HRESULT failure = check_device(&copy->staging);
    CUresult result;

    if (!failure && resource->map_flags != CU_GRAPHICS_MAP_RESOURCE_FLAGS_READ_ONLY)
    {
        if ((result = read_views(&copy->cuda))) return result;
        failure = write_resource(&copy->staging, &resource->shape, copy->cuda.host);
    }
    return failure ? direct3d_error(call, failure) : CUDA_SUCCESS;
}

static CUresult get_view(struct resource *resource, enum view_kind kind, const struct view **view)
{
    return find_or_add_view(&((struct host_copy *)resource->state)->cuda, kind, view);
}

const struct backend host_copy_backend = {open_host_copy,  close_host_copy, copy_in,
                                          wait_for_stream, copy_out,        get_view};
