/* The Direct3D entry points that choose a GPU or make a context on it. */

#define COBJMACROS
#include "interop.h"

#include <stdlib.h>

#include "base/com.h"
#include "tables/export_tables.h"

/* An address for each version of Direct3D, under which a context stores its device. */
static char *storage_key(const struct call *call)
{
    static char keys[3];

    return &keys[strtol(function_of(call)->name + strlen("cuD3D"), NULL, 10) - 9];
}

CUresult list_direct3d_devices(struct call *call)
{
    unsigned int *count = (void *)get_argument(call, ARG_COUNT), capacity = get_argument(call, ARG_SIZE),
                 list = get_argument(call, ARG_KIND);
    CUdevice *devices = (void *)get_argument(call, ARG_DEVICE_OUT);
    CUdevice device;
    CUresult result;

    /* Without SLI, the current frame, the next frame and all frames have the same one GPU. */
    if (!count || (capacity && !devices) || list < CU_D3D11_DEVICE_LIST_ALL ||
        list > CU_D3D11_DEVICE_LIST_NEXT_FRAME)
        return CUDA_ERROR_INVALID_VALUE;
    result = device_of_direct3d((void *)get_argument(call, ARG_DIRECT3D), &device);
    *count = !result;
    if (!result && capacity) *devices = device;
    return result;
}

static void release_direct3d(UNUSED CUcontext context, UNUSED void *key, void *direct3d)
{
    release_object(direct3d);
}

/* The context holds a reference to the Direct3D device until it is destroyed. */
CUresult create_context(struct call *call)
{
    CUcontext *context = (void *)get_argument(call, ARG_CONTEXT_OUT);
    const CUdevice *required = argument_place(call, ARG_DEVICE);
    CUdevice *chosen = (void *)get_argument(call, ARG_DEVICE_OUT);
    void *direct3d = (void *)get_argument(call, ARG_DIRECT3D);
    unsigned int flags = get_argument(call, ARG_FLAGS);
    bool legacy = call->id == call_cuD3D9CtxCreate || call->id == call_cuD3D10CtxCreate ||
                  call->id == call_cuD3D11CtxCreate;
    const struct context_storage_table *storage;
    CUdevice device;
    CUresult result;

    if ((result = device_of_direct3d(direct3d, &device)) || (result = get_context_storage(&storage)))
        return result;
    if (required && *required != device)
    {
        ERR("%s: the Direct3D device is on CUDA device %d, not %d", function_of(call)->name, device,
            *required);
        return CUDA_ERROR_INVALID_DEVICE;
    }
    if ((result = (legacy ? driver_cuCtxCreate : driver_cuCtxCreate_v2)(context, flags, device)))
        return result;
    if ((result = storage->put(*context, storage_key(call), direct3d, release_direct3d)))
    {
        driver_cuCtxDestroy_v2(*context);
        *context = NULL;
        return result;
    }
    IUnknown_AddRef((IUnknown *)direct3d);
    if (chosen) *chosen = device;
    return CUDA_SUCCESS;
}

CUresult get_direct3d(struct call *call)
{
    void **direct3d = (void **)get_argument(call, ARG_DIRECT3D);
    const struct context_storage_table *storage;
    CUcontext context;
    CUresult result;

    if (!direct3d) return CUDA_ERROR_INVALID_VALUE;
    *direct3d = NULL;
    if ((result = driver_cuCtxGetCurrent(&context)) || (result = get_context_storage(&storage)))
        return result;
    if (!context) return CUDA_ERROR_INVALID_CONTEXT;
    return storage->get(direct3d, context, storage_key(call)) ? CUDA_ERROR_INVALID_GRAPHICS_CONTEXT
                                                              : CUDA_SUCCESS;
}

CUresult wrap_cuD3D9GetDevice(struct cuD3D9GetDevice_params *params)
{
    return device_of_display(params->pszAdapterName, params->pCudaDevice);
}

CUresult get_adapter_device(struct call *call)
{
    return device_of_dxgi_adapter((void *)get_argument(call, ARG_DIRECT3D),
                                  (void *)get_argument(call, ARG_DEVICE_OUT));
}
