/* The Direct3D entry points that choose a GPU or make a context on it. */

#define COBJMACROS
#include "interop.h"

#include "base/com.h"
#include "contexts/attachments.h"

/* The address of each element is the key under which a context holds its Direct3D 9, 10 or 11 device. */
static const char device_keys[3];

CUresult list_devices(UNUSED struct call *call, unsigned int *count, CUdevice *devices, unsigned int capacity,
                      void *direct3d, int list)
{
    CUdevice device;
    CUresult result;

    /* Without SLI, the current frame, the next frame and all frames have the same one GPU. */
    if (!count || (capacity && !devices) || list < CU_D3D11_DEVICE_LIST_ALL ||
        list > CU_D3D11_DEVICE_LIST_NEXT_FRAME)
        return CUDA_ERROR_INVALID_VALUE;
    result = device_of_direct3d(direct3d, &device);
    *count = !result;
    if (!result && capacity) *devices = device;
    return result;
}

static void release_direct3d(void *direct3d, UNUSED bool has_context)
{
    release_object(direct3d);
}

/* The context holds a reference to the Direct3D device until it is destroyed. */
CUresult create_context(struct call *call, int version, CUcontext *context, unsigned int flags,
                        void *direct3d, CUdevice *chosen, const CUdevice *required)
{
    bool legacy = call->id == call_cuD3D9CtxCreate || call->id == call_cuD3D10CtxCreate ||
                  call->id == call_cuD3D11CtxCreate;
    CUdevice device;
    CUresult result;

    if ((result = device_of_direct3d(direct3d, &device))) return result;
    if (required && *required != device)
        return reject(call, CUDA_ERROR_INVALID_DEVICE, "the Direct3D device is on CUDA device %d, not %d",
                      device, *required);
    if ((result = (legacy ? driver_cuCtxCreate : driver_cuCtxCreate_v2)(context, flags, device)))
        return result;
    if ((result = attach_to_context(*context, &device_keys[version - 9], direct3d, release_direct3d)))
    {
        driver_cuCtxDestroy_v2(*context);
        *context = NULL;
        return result;
    }
    IUnknown_AddRef((IUnknown *)direct3d);
    if (chosen) *chosen = device;
    return CUDA_SUCCESS;
}

CUresult get_direct3d(UNUSED struct call *call, int version, void *place)
{
    void **direct3d = place;
    CUcontext context;
    CUresult result;

    if (!direct3d) return CUDA_ERROR_INVALID_VALUE;
    *direct3d = NULL;
    if ((result = driver_cuCtxGetCurrent(&context))) return result;
    if (!context) return CUDA_ERROR_INVALID_CONTEXT;
    *direct3d = find_attachment(context, &device_keys[version - 9]);
    return *direct3d ? CUDA_SUCCESS : CUDA_ERROR_INVALID_GRAPHICS_CONTEXT;
}
